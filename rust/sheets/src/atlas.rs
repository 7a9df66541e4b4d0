//! Packs new pages, for frames that no image file holds upright: flattened Aseprite frames, and rotated ones.

use std::cmp::Reverse;

use etagere::{AtlasAllocator, size2};

use crate::sheet::area;
use crate::{Bitmap, Rect};

/// Every GPU takes a page this large. Only a larger bitmap makes a larger one.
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
}

/// Gives the pages, and each bitmap's page and place.
pub fn pack(bitmaps: &[Bitmap]) -> (Vec<Bitmap>, Vec<(usize, Rect)>) {
    let (mut pages, places) = lay_out(&bitmaps.iter().map(|bitmap| bitmap.size).collect::<Vec<_>>());
    for (bitmap, &(page, Rect { at, size })) in bitmaps.iter().zip(&places) {
        for y in 0..size[1] {
            pages[page].row_mut([at[0], at[1] + y], size[0]).copy_from_slice(bitmap.row([0, y], size[0]));
        }
    }
    (pages, places)
}

/// Gives blank pages, cropped to what they hold, and a page and a place for each size.
pub fn lay_out(sizes: &[[u32; 2]]) -> (Vec<Bitmap>, Vec<(usize, Rect)>) {
    let total: u64 = sizes.iter().map(|size| area(size.map(|side| side + GAP))).sum();
    let widest = sizes.iter().map(|size| size[0]).max().unwrap_or(0);
    let width = (total.isqrt() as u32).max(widest).next_power_of_two().min(PAGE_SIDE);
    let padded = |[width, height]: [u32; 2]| size2((width + GAP) as i32, (height + GAP) as i32);
    let mut tallest_first: Vec<usize> = (0..sizes.len()).collect();
    tallest_first.sort_by_key(|&index| Reverse(sizes[index][1]));

    let mut places = vec![(0, Rect::default()); sizes.len()];
    let mut page_sizes: Vec<[u32; 2]> = Vec::new();
    let mut last_page: Option<AtlasAllocator> = None;
    for index in tallest_first {
        let size = sizes[index];
        let allocation = last_page.as_mut().and_then(|page| page.allocate(padded(size))).or_else(|| {
            page_sizes.push([0, 0]);
            let page = AtlasAllocator::new(padded([width.max(size[0]), PAGE_SIDE.max(size[1])]));
            last_page.insert(page).allocate(padded(size))
        });
        let corner = allocation.expect("a new page is at least as large as the bitmap").rectangle.min;
        let at = [corner.x as u32, corner.y as u32];
        let page = page_sizes.len() - 1;
        page_sizes[page] = [0, 1].map(|axis| page_sizes[page][axis].max(at[axis] + size[axis]));
        places[index] = (page, Rect { at, size });
    }
    (page_sizes.into_iter().map(Bitmap::blank).collect(), places)
}
