//! Packs new pages, for frames that no image file holds upright: flattened Aseprite frames, and rotated ones.

use std::cmp::Reverse;
use std::collections::HashMap;

use etagere::{AtlasAllocator, size2};

use crate::limits::Budget;
use crate::sheet::area;
use crate::{Bitmap, Error, Page, Rect, Result, Sheet};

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

    /// Copies `region` of an image that is `width` wide to `at`, turning it a quarter anticlockwise.
    fn put_rotated(&mut self, at: [u32; 2], image: &[[u8; 4]], width: u32, region: Rect) {
        for y in 0..region.size[0] {
            let top = region.at[1] as usize * width as usize + (region.at[0] + region.size[0] - 1 - y) as usize;
            let column = image[top..].iter().step_by(width as usize);
            self.row_mut([at[0], at[1] + y], region.size[1]).iter_mut().zip(column).for_each(|(to, from)| *to = *from);
        }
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
fn lay_out(sizes: &[[u32; 2]]) -> (Vec<Bitmap>, Vec<(usize, Rect)>) {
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

impl Sheet {
    /// Moves rotated and empty frames to new pages at the end, so that every frame is a plain, non-empty rectangle.
    ///
    /// `pixels_of` is asked once for the RGBA bytes of each page that has rotated frames.
    pub fn turn_upright<P: AsRef<[u8]>>(&mut self, mut pixels_of: impl FnMut(usize) -> P) -> Result<()> {
        let is_empty = |region: Rect| area(region.size) == 0;
        let mut moving: Vec<_> = self.frames.iter_mut().filter(|f| f.rotated || is_empty(f.region)).collect();
        moving.sort_by_key(|frame| frame.page);

        let mut budget = Budget::pixels();
        let mut sources = Vec::new();
        let mut known = HashMap::new();
        let mut bitmap_of = Vec::with_capacity(moving.len());
        for frame in &moving {
            let source = (!is_empty(frame.region)).then_some((frame.page, frame.region));
            let bitmap = *known.entry(source).or_insert(sources.len());
            if bitmap == sources.len() {
                budget.spend(area(frame.region.size))?;
                sources.push(source);
            }
            bitmap_of.push(bitmap);
        }

        let upright = |source: &Option<(usize, Rect)>| source.map_or([1, 1], |(_, Rect { size: [w, h], .. })| [h, w]);
        let (mut pages, places) = lay_out(&sources.iter().map(upright).collect::<Vec<_>>());
        let rotated: Vec<_> =
            sources.iter().zip(&places).filter_map(|(source, place)| source.zip(Some(place))).collect();
        for of_one_page in rotated.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let ((page, _), _) = of_one_page[0];
            let (bytes, size) = (pixels_of(page), self.pages[page].size());
            let image = bytes.as_ref().as_chunks().0;
            if image.len() as u64 != area(size) {
                return Err(Error::damaged("an image is not of the size that its header gives"));
            }
            for &((_, region), &(to, Rect { at, .. })) in of_one_page {
                pages[to].put_rotated(at, image, size[0], region);
            }
        }

        for (frame, bitmap) in moving.into_iter().zip(bitmap_of) {
            if is_empty(frame.region) {
                frame.offset = [0, 0];
            }
            let (page, region) = places[bitmap];
            (frame.page, frame.region, frame.rotated) = (self.pages.len() + page, region, false);
        }
        self.pages.extend(pages.into_iter().map(Page::Pixels));
        Ok(())
    }
}
