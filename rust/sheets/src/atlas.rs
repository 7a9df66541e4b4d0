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

    /// Cuts out `region`, and turns it a quarter anticlockwise.
    fn crop_turned(&self, Rect { at, size }: Rect) -> Self {
        let mut upright = Self::blank([size[1], size[0]]);
        for y in 0..size[1] {
            let column = upright.pixels[y as usize..].iter_mut().step_by(size[1] as usize);
            for (to, from) in column.zip(self.row([at[0], at[1] + y], size[0]).iter().rev()) {
                *to = *from;
            }
        }
        upright
    }
}

/// Packs pictures on shelves, tallest first. Gives the pages, and each picture's page and place.
pub fn pack(pictures: &[Bitmap]) -> (Vec<Bitmap>, Vec<(usize, Rect)>) {
    let total: u64 = pictures.iter().map(|picture| area(picture.size.map(|side| side + GAP))).sum();
    let width = (total.isqrt() as u32).next_power_of_two().min(PAGE_SIDE);
    let mut order: Vec<usize> = (0..pictures.len()).collect();
    order.sort_by_key(|&index| Reverse(pictures[index].size[1]));

    let mut places = vec![(0, Rect::default()); pictures.len()];
    let mut sizes: Vec<[u32; 2]> = Vec::new();
    let mut cursor = [0, 0];
    for index in order {
        let size = pictures[index].size;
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

    let mut pages: Vec<Bitmap> = sizes.into_iter().map(Bitmap::blank).collect();
    for (picture, &(page, Rect { at, size })) in pictures.iter().zip(&places) {
        for y in 0..size[1] {
            pages[page].row_mut([at[0], at[1] + y], size[0]).copy_from_slice(picture.row([0, y], size[0]));
        }
    }
    (pages, places)
}

impl Sheet {
    /// Moves turned and empty frames to new pages at the end, so that every frame is a plain, non-empty rectangle.
    ///
    /// `pixels_of` is asked once for each page that has turned frames.
    pub fn turn_upright(&mut self, mut pixels_of: impl FnMut(usize) -> Bitmap) -> Result<()> {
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

        let mut pictures = Vec::with_capacity(sources.len());
        let mut decoded = (usize::MAX, Bitmap::default());
        for source in sources {
            let Some((page, region)) = source else {
                pictures.push(Bitmap::blank([1, 1]));
                continue;
            };
            if decoded.0 != page {
                decoded = (page, pixels_of(page));
            }
            let bitmap = &decoded.1;
            if bitmap.size != self.pages[page].size() || bitmap.pixels.len() as u64 != area(bitmap.size) {
                return Err(Error::damaged("an image is not of the size that its header gives"));
            }
            pictures.push(bitmap.crop_turned(region));
        }

        let (pages, places) = pack(&pictures);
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
