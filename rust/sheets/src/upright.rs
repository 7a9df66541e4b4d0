//! Copies the frames that an `AtlasTexture` cannot show in place: rotated, polygon-packed and empty ones.

use std::collections::HashMap;

use crate::limits::{self, Budget};
use crate::sheet::area;
use crate::{Bitmap, Error, Frame, Page, Rect, Result, Sheet, atlas, polygon};

impl Sheet {
    /// Moves such frames to new pages at the end, so that every frame is a plain, non-empty rectangle.
    ///
    /// `pixels_of` is asked once for the RGBA bytes of each page that has rotated or polygon-packed frames.
    pub fn turn_upright<P: AsRef<[u8]>>(&mut self, mut pixels_of: impl FnMut(usize) -> P) -> Result<()> {
        let must_move = |frame: &Frame| frame.quarter_turns != 0 || !frame.polygon.is_empty() || is_empty(frame);
        let mut moving: Vec<usize> = (0..self.frames.len()).filter(|&frame| must_move(&self.frames[frame])).collect();
        moving.sort_by_key(|&frame| self.frames[frame].page);
        let (sources, copy_of) = distinct_sources(moving.iter().map(|&frame| &self.frames[frame]))?;

        let size = |source: &&Frame| if is_empty(source) { [1, 1] } else { source.trimmed_size() };
        let (mut pages, places) = atlas::lay_out(&sources.iter().map(size).collect::<Vec<_>>());
        let copies: Vec<_> = sources.into_iter().zip(&places).filter(|(source, _)| !is_empty(source)).collect();
        let mut polygon_budget = Budget::new(limits::PIXELS, "pixels in polygons");
        for from_one_page in copies.chunk_by(|(a, _), (b, _)| a.page == b.page) {
            let page = from_one_page[0].0.page;
            let bytes = pixels_of(page);
            let image = bytes.as_ref().as_chunks().0;
            let size = self.pages[page].size();
            if image.len() as u64 != area(size) {
                return Err(Error::damaged("an image is not of the size that its header gives"));
            }
            for &(source, &(to_page, Rect { at, .. })) in from_one_page {
                copy_upright(source, image, size[0], &mut pages[to_page], at, &mut polygon_budget)?;
            }
        }

        for (frame, copy) in moving.into_iter().zip(copy_of) {
            let frame = &mut self.frames[frame];
            if is_empty(frame) {
                frame.offset = [0, 0];
            }
            let (page, region) = places[copy];
            frame.page = self.pages.len() + page;
            frame.region = region;
            frame.quarter_turns = 0;
            frame.polygon = Vec::new();
        }
        self.pages.extend(pages.into_iter().map(Page::Pixels));
        Ok(())
    }
}

fn is_empty(frame: &Frame) -> bool {
    area(frame.region.size) == 0
}

/// The frames with different pixels, and for each of `frames` which of those it shows.
fn distinct_sources<'a>(frames: impl Iterator<Item = &'a Frame>) -> Result<(Vec<&'a Frame>, Vec<usize>)> {
    let mut budget = Budget::pixels();
    let mut sources = Vec::new();
    let mut known = HashMap::new();
    let mut copy_of = Vec::new();
    for frame in frames {
        let outline: Vec<u64> = frame.polygon.as_flattened().as_flattened().iter().map(|part| part.to_bits()).collect();
        let key = (!is_empty(frame)).then_some((frame.page, frame.region, frame.quarter_turns, outline));
        let copy = *known.entry(key).or_insert(sources.len());
        if copy == sources.len() {
            budget.spend(area(frame.region.size))?;
            sources.push(frame);
        }
        copy_of.push(copy);
    }
    Ok((sources, copy_of))
}

/// Copies a frame from its `image`, which is `image_width` wide, to `at` in `page`.
fn copy_upright(
    frame: &Frame,
    image: &[[u8; 4]],
    image_width: u32,
    page: &mut Bitmap,
    at: [u32; 2],
    polygon_budget: &mut Budget,
) -> Result<()> {
    let has_polygon = !frame.polygon.is_empty();
    let covered = has_polygon.then(|| polygon::coverage(&frame.polygon, frame.region, polygon_budget)).transpose()?;
    let [left, top] = frame.region.at.map(|start| start as usize);
    let [stored_width, stored_height] = frame.region.size.map(|side| side as usize);
    let [width, height] = frame.trimmed_size();
    for y in 0..height as usize {
        for (x, pixel) in page.row_mut([at[0], at[1] + y as u32], width).iter_mut().enumerate() {
            let (column, row) = match frame.quarter_turns {
                0 => (x, y),
                1 => (stored_width - 1 - y, x),
                2 => (stored_width - 1 - x, stored_height - 1 - y),
                _ => (y, stored_height - 1 - x),
            };
            if covered.as_ref().is_none_or(|covered| covered[row * stored_width + column]) {
                *pixel = image[(top + row) * image_width as usize + left + column];
            }
        }
    }
    Ok(())
}
