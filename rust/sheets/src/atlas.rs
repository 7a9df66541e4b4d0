//! New pages, for pictures that no image holds as they are to be shown.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::limits::Budget;
use crate::sheet::area;
use crate::{Bitmap, Error, Page, Rect, Result, Sheet};

/// Every GPU takes a page this large. Only a larger picture makes a larger one.
const PAGE_SIDE: u32 = 4096;
const GAP: u32 = 1;

impl Bitmap {
    pub(crate) fn blank(size: [u32; 2]) -> Self {
        Self { size, pixels: vec![[0; 4]; area(size) as usize] }
    }

    fn span(&self, at: [u32; 2], width: u32) -> std::ops::Range<usize> {
        let start = at[1] as usize * self.size[0] as usize + at[0] as usize;
        start..start + width as usize
    }

    pub(crate) fn row(&self, at: [u32; 2], width: u32) -> &[[u8; 4]] {
        &self.pixels[self.span(at, width)]
    }

    pub(crate) fn row_mut(&mut self, at: [u32; 2], width: u32) -> &mut [[u8; 4]] {
        let span = self.span(at, width);
        &mut self.pixels[span]
    }

    pub(crate) fn crop(&self, Rect { at, size }: Rect) -> Self {
        let rows: Vec<_> = (0..size[1]).map(|y| self.row([at[0], at[1] + y], size[0])).collect();
        Self { size, pixels: rows.concat() }
    }

    /// Copies `region` of an image that is `width` wide to `at`, turning it a quarter anticlockwise.
    fn put_turned(&mut self, at: [u32; 2], image: &[[u8; 4]], width: u32, region: Rect) {
        for y in 0..region.size[0] {
            let top = region.at[1] as usize * width as usize + (region.at[0] + region.size[0] - 1 - y) as usize;
            let column = image[top..].iter().step_by(width as usize);
            self.row_mut([at[0], at[1] + y], region.size[1]).iter_mut().zip(column).for_each(|(to, from)| *to = *from);
        }
    }
}

/// Gives the pages, and each picture's page and place.
pub fn pack(pictures: &[Bitmap]) -> (Vec<Bitmap>, Vec<(usize, Rect)>) {
    let (mut pages, places) = lay_out(&pictures.iter().map(|picture| picture.size).collect::<Vec<_>>());
    for (picture, &(page, Rect { at, size })) in pictures.iter().zip(&places) {
        for y in 0..size[1] {
            pages[page].row_mut([at[0], at[1] + y], size[0]).copy_from_slice(picture.row([0, y], size[0]));
        }
    }
    (pages, places)
}

/// Finds places on shelves, tallest first, in pages that are still blank.
fn lay_out(pictures: &[[u32; 2]]) -> (Vec<Bitmap>, Vec<(usize, Rect)>) {
    let total: u64 = pictures.iter().map(|size| area(size.map(|side| side + GAP))).sum();
    let width = (total.isqrt() as u32).next_power_of_two().min(PAGE_SIDE);
    let mut order: Vec<usize> = (0..pictures.len()).collect();
    order.sort_by_key(|&index| Reverse(pictures[index][1]));

    let mut places = vec![(0, Rect::default()); pictures.len()];
    let mut sizes: Vec<[u32; 2]> = Vec::new();
    let mut cursor = [0, 0];
    for index in order {
        let size = pictures[index];
        if cursor[0] + size[0] > width {
            cursor = [0, sizes.last().map_or(0, |page| page[1] + GAP)];
        }
        if sizes.is_empty() || (cursor[1] > 0 && cursor[1] + size[1] > PAGE_SIDE) {
            sizes.push([0, 0]);
            cursor = [0, 0];
        }
        let page = sizes.len() - 1;
        sizes[page] = [0, 1].map(|axis| sizes[page][axis].max(cursor[axis] + size[axis]));
        places[index] = (page, Rect { at: cursor, size });
        cursor[0] += size[0] + GAP;
    }
    (sizes.into_iter().map(Bitmap::blank).collect(), places)
}

impl Sheet {
    /// Moves turned and empty frames to new pages at the end, so that every frame is a plain, non-empty rectangle.
    ///
    /// `pixels_of` is asked once for the RGBA bytes of each page that has turned frames.
    pub fn turn_upright<P: AsRef<[u8]>>(&mut self, mut pixels_of: impl FnMut(usize) -> P) -> Result<()> {
        let is_empty = |region: Rect| area(region.size) == 0;
        let mut moving: Vec<_> = self.frames.iter_mut().filter(|f| f.turned || is_empty(f.region)).collect();
        moving.sort_by_key(|frame| frame.page);

        let mut budget = Budget::pixels();
        let mut sources = Vec::new();
        let mut known = HashMap::new();
        let mut picture_of = Vec::with_capacity(moving.len());
        for frame in &moving {
            let source = (!is_empty(frame.region)).then_some((frame.page, frame.region));
            let picture = *known.entry(source).or_insert(sources.len());
            if picture == sources.len() {
                budget.spend(area(frame.region.size))?;
                sources.push(source);
            }
            picture_of.push(picture);
        }

        let upright = |source: &Option<(usize, Rect)>| source.map_or([1, 1], |(_, Rect { size: [w, h], .. })| [h, w]);
        let (mut pages, places) = lay_out(&sources.iter().map(upright).collect::<Vec<_>>());
        let turned: Vec<_> =
            sources.iter().zip(&places).filter_map(|(source, place)| source.zip(Some(place))).collect();
        for of_one_page in turned.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let ((page, _), _) = of_one_page[0];
            let (bytes, size) = (pixels_of(page), self.pages[page].size());
            let image = bytes.as_ref().as_chunks().0;
            if image.len() as u64 != area(size) {
                return Err(Error::damaged("an image is not of the size that its header gives"));
            }
            for &((_, region), &(to, Rect { at, .. })) in of_one_page {
                pages[to].put_turned(at, image, size[0], region);
            }
        }

        for (frame, picture) in moving.into_iter().zip(picture_of) {
            if is_empty(frame.region) {
                frame.offset = [0, 0];
            }
            let (page, region) = places[picture];
            (frame.page, frame.region, frame.turned) = (self.pages.len() + page, region, false);
        }
        self.pages.extend(pages.into_iter().map(Page::Pixels));
        Ok(())
    }
}
