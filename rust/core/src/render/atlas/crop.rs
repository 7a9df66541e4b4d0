//! The whole pixels that a frame takes from its source image, and copying them with padding.

use glam::{IVec2, Vec2};

use crate::base::rect::Rect;

/// An RGBA8 pixel.
pub type Pixel = [u8; 4];

/// Pixels on each side of a crop that repeat its edge, so that filtering never reads its neighbor.
const PADDING: i32 = 2;
/// The most texels in a row that a mipmap may merge. A mipmapped crop has padding this wide, and keeps the alignment to
/// this grid that it has in its source, so that the page's mipmaps equal the source's.
pub const MIPMAP_STEP: i32 = 16;
/// Regions are clamped to this, so that sums of coordinates cannot overflow.
const MAX_COORDINATE: f32 = 1e6;

/// A region of a source image, rounded outwards to whole pixels. It may overhang the image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crop {
    pub(super) region: Rect,
    pub(super) corner: IVec2,
    size: IVec2,
    pub mipmapped: bool,
}

impl Crop {
    pub fn new(region: Rect, mipmapped: bool) -> Self {
        let whole = |point: Vec2| point.clamp(Vec2::splat(-MAX_COORDINATE), Vec2::splat(MAX_COORDINATE)).as_ivec2();
        let corner = whole(region.min.floor());
        let size = (whole(region.max.ceil()) - corner).max(IVec2::ONE);
        Self { region, corner, size, mipmapped }
    }

    pub(super) fn padding(&self) -> i32 {
        if self.mipmapped { MIPMAP_STEP } else { PADDING }
    }

    /// The room that it needs on a page, with its padding and the slack for aligning it to the mipmap grid.
    pub fn padded_size(&self) -> IVec2 {
        self.size + 2 * self.padding() + if self.mipmapped { MIPMAP_STEP - 1 } else { 0 }
    }

    pub fn padded_area(&self) -> u64 {
        self.padded_size().as_u64vec2().element_product()
    }

    /// Copies the crop to `to` on a page. Its padding, and any part outside the source, repeat the nearest pixel.
    pub(super) fn copy(&self, source: &[Pixel], source_size: IVec2, page: &mut [Pixel], page_width: usize, to: IVec2) {
        let padding = self.padding();
        let within_source = |point: IVec2| point.clamp(IVec2::ZERO, source_size - 1);
        let first = within_source(self.corner);
        let last = within_source(self.corner + self.size - 1);
        let width = (self.size.x + 2 * padding) as usize;
        let left_fill = ((first.x - self.corner.x + padding).max(0) as usize).min(width - 1);
        for y in -padding..self.size.y + padding {
            let row_start = (self.corner.y + y).clamp(first.y, last.y) as usize * source_size.x as usize;
            let row = &source[row_start + first.x as usize..=row_start + last.x as usize];
            let out = &mut page[(to.y + y) as usize * page_width + (to.x - padding) as usize..][..width];
            out[..left_fill].fill(row[0]);
            out[left_fill..left_fill + row.len()].copy_from_slice(row);
            out[left_fill + row.len()..].fill(row[row.len() - 1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fractional_region_is_rounded_outwards() {
        let crop = Crop::new(Rect { min: Vec2::new(1.5, 2.0), max: Vec2::new(4.25, 2.0) }, false);
        assert_eq!((crop.corner, crop.size), (IVec2::new(1, 2), IVec2::new(4, 1)));
    }

    #[test]
    fn every_copied_pixel_is_the_nearest_one_within_both_crop_and_source() {
        let source_size = IVec2::new(7, 5);
        let source: Vec<Pixel> = (0..35).map(|at| [at % 7, at / 7, 0, 255]).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let corner = IVec2::new(random.i32(-12..12), random.i32(-12..12));
            let size = IVec2::new(random.i32(1..12), random.i32(1..12));
            let crop = Crop::new(Rect::at(corner.as_vec2(), size.as_vec2()), false);
            let width = crop.padded_size().x;
            let mut page = vec![[0; 4]; crop.padded_area() as usize];
            crop.copy(&source, source_size, &mut page, width as usize, IVec2::splat(PADDING));
            for (at, pixel) in (0..).zip(page) {
                let in_source = corner + IVec2::new(at % width, at / width) - PADDING;
                let nearest = in_source.clamp(corner, corner + size - 1).clamp(IVec2::ZERO, source_size - 1);
                assert_eq!(pixel, [nearest.x as u8, nearest.y as u8, 0, 255], "{crop:?}");
            }
        }
    }
}
