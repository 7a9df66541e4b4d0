//! The texture from which the shader reads where each frame is in the atlas. `throng_read_frame` in
//! `throng.gdshaderinc` is its reader.
//!
//! Its texels are half floats, which every GPU has. A half float is exact only for whole numbers up to 2,048, so each
//! measure is stored with what rounding it has lost:
//!
//! ```text
//! 0  the region on the page: x, y, width, height      4  the remainder of texel 0
//! 1  the trimmed rectangle: x, y, width, height       5  the remainder of texel 1
//! 2  width, height, pivot x, pivot y                  6  the remainder of texel 2
//! 3  has normal, has specular, mipmap step, flags     7  unused
//! ```

use std::ops::Range;

use glam::{UVec2, Vec2};
use half::f16;
use range_alloc::RangeAllocator;

use super::crop::MIPMAP_STEP;
use crate::base::rect::Rect;

/// The most frames in all the sheets in use.
pub const TABLE_FRAMES: usize = 1 << 20;
const FRAMES_PER_LINE: usize = 256;
const TEXELS_PER_FRAME: usize = 8;
/// The flags of texel 3. The shader reads the remainders only of a frame that has some.
const HAS_PIVOT: u8 = 1;
const HAS_REMAINDERS: u8 = 2;

type Texels = [[f16; 4]; TEXELS_PER_FRAME];

/// Where a frame's image lies about its anchor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FrameGeometry {
    /// The untrimmed frame's.
    pub size: Vec2,
    /// The part of the untrimmed frame that the image covers.
    pub trimmed: Rect,
    /// From the untrimmed frame's top left. It takes the place of `centered`.
    pub pivot: Option<Vec2>,
}

impl FrameGeometry {
    /// The box round the image under any flip, measured from the anchor.
    pub fn bounds(&self, centered: bool) -> Rect {
        let flip_axis = self.pivot.unwrap_or(self.size / 2.0);
        let half = (self.trimmed.min - flip_axis).abs().max((self.trimmed.max - flip_axis).abs());
        let middle = if centered || self.pivot.is_some() { Vec2::ZERO } else { flip_axis };
        Rect { min: middle - half, max: middle + half }
    }
}

/// All that the shader knows of one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FrameRecord {
    /// In the pixels of its page.
    pub region: Rect,
    pub geometry: FrameGeometry,
    pub has_normal: bool,
    pub has_specular: bool,
    pub mipmapped: bool,
}

impl FrameRecord {
    fn texels(&self) -> Texels {
        let corner_and_size = |rect: Rect| [rect.min.x, rect.min.y, rect.size().x, rect.size().y];
        let FrameGeometry { size, trimmed, pivot } = self.geometry;
        let mipmap_step = if self.mipmapped { MIPMAP_STEP as f32 } else { 1.0 };
        let anchor = pivot.unwrap_or_default();
        let measures = [corner_and_size(self.region), corner_and_size(trimmed), [size.x, size.y, anchor.x, anchor.y]];
        let mut texels = Texels::default();
        for (index, measure) in measures.into_iter().enumerate() {
            texels[index] = measure.map(nearest_half);
            texels[index + 4] = measure.map(|value| nearest_half(value - nearest_half(value).to_f32()));
        }
        let has_remainders = texels[4..].as_flattened().iter().any(|&remainder| remainder != f16::ZERO);
        let flags = u8::from(pivot.is_some()) * HAS_PIVOT + u8::from(has_remainders) * HAS_REMAINDERS;
        texels[3] = [self.has_normal.into(), self.has_specular.into(), mipmap_step, flags.into()].map(f16::from_f32);
        texels
    }
}

fn nearest_half(value: f32) -> f16 {
    f16::from_f32(value).clamp(f16::MIN, f16::MAX)
}

/// Each sheet has a run of rows, one for each of its frames. An instance names its frame by that row.
pub struct FrameTable {
    allocator: RangeAllocator<usize>,
    /// Whole lines of the texture, as far as rows have been allocated.
    rows: Vec<Texels>,
}

impl Default for FrameTable {
    fn default() -> Self {
        Self { allocator: RangeAllocator::new(0..TABLE_FRAMES), rows: vec![Texels::default(); FRAMES_PER_LINE] }
    }
}

impl FrameTable {
    /// Rows for a sheet's frames, of which there is at least one. `None` if the table is full.
    pub fn allocate(&mut self, frames: usize) -> Option<Range<usize>> {
        let rows = self.allocator.allocate_range(frames).ok()?;
        if rows.end > self.rows.len() {
            self.rows.resize(rows.end.next_multiple_of(FRAMES_PER_LINE), Texels::default());
        }
        Some(rows)
    }

    pub fn free(&mut self, rows: Range<usize>) {
        self.allocator.free_range(rows);
    }

    /// `None` is a frame that shows nothing.
    pub fn write(&mut self, row: usize, record: Option<&FrameRecord>) {
        self.rows[row] = record.map(FrameRecord::texels).unwrap_or_default();
    }

    /// The texture's size in texels, and its bytes as RGBA of half floats.
    pub fn image(&mut self) -> (UVec2, &[u8]) {
        let used = self.allocator.allocated_ranges().last().map_or(1, |rows| rows.end);
        self.rows.truncate(used.next_multiple_of(FRAMES_PER_LINE));
        self.rows.shrink_to(2 * self.rows.len());
        let size = UVec2::new((FRAMES_PER_LINE * TEXELS_PER_FRAME) as u32, (self.rows.len() / FRAMES_PER_LINE) as u32);
        (size, bytemuck::cast_slice(&self.rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_rows_are_used_again_and_the_image_shrinks() {
        let mut table = FrameTable::default();
        let first = table.allocate(10).unwrap();
        let second = table.allocate(1000).unwrap();
        assert_eq!(table.image().0.y, 4);
        assert_eq!(table.allocate(TABLE_FRAMES), None);
        table.free(first);
        assert_eq!(table.allocate(8), Some(0..8));
        table.free(second);
        assert_eq!(table.image().0.y, 1);
    }

    #[test]
    fn measures_that_a_half_float_cannot_hold_are_kept() {
        let geometry =
            FrameGeometry { size: Vec2::splat(129.0), trimmed: Rect::at(Vec2::ZERO, Vec2::ONE), pivot: None };
        for x in [0.0, 7.5, 2047.0, 2049.0, 4097.25, 16_383.5] {
            let region = Rect::at(Vec2::new(x, 0.0), Vec2::ONE);
            let texels =
                FrameRecord { region, geometry, has_normal: false, has_specular: false, mipmapped: false }.texels();
            assert_eq!(texels[0][0].to_f32() + texels[4][0].to_f32(), x);
            assert_eq!(texels[3][3].to_f32(), if x > 2048.0 { HAS_REMAINDERS.into() } else { 0.0 });
        }
    }

    #[test]
    fn bounds_hold_a_trimmed_image_under_every_flip() {
        let rect = |left, top, right, bottom| Rect { min: Vec2::new(left, top), max: Vec2::new(right, bottom) };
        let plain = FrameGeometry { size: Vec2::new(20.0, 10.0), trimmed: rect(2.0, 4.0, 12.0, 8.0), pivot: None };
        assert_eq!(plain.bounds(true), rect(-8.0, -3.0, 8.0, 3.0));
        assert_eq!(plain.bounds(false), rect(2.0, 2.0, 18.0, 8.0));
        let pivoted = FrameGeometry { pivot: Some(Vec2::new(3.0, 10.0)), ..plain };
        assert_eq!(pivoted.bounds(false), rect(-9.0, -6.0, 9.0, 6.0));
    }
}
