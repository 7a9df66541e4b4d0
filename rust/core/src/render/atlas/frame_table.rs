//! The texture from which the shader reads where each frame is in the atlas. `throng_read_frame` in
//! `throng.gdshaderinc` is its reader.

use std::ops::Range;

use glam::{UVec2, Vec2};
use range_alloc::RangeAllocator;

use super::crop::MIPMAP_STEP;
use crate::base::rect::Rect;

/// The most frames in all the sheets in use.
pub const TABLE_FRAMES: usize = 1 << 20;
const FRAMES_PER_LINE: usize = 256;
const TEXELS_PER_FRAME: usize = 4;

type Texels = [[f32; 4]; TEXELS_PER_FRAME];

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
        [
            corner_and_size(self.region),
            corner_and_size(trimmed),
            [size.x, size.y, anchor.x, anchor.y],
            [self.has_normal.into(), self.has_specular.into(), mipmap_step, pivot.is_some().into()],
        ]
    }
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

    /// The texture's size in texels, and its bytes as RGBA of 32-bit floats.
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
    fn bounds_hold_a_trimmed_image_under_every_flip() {
        let rect = |left, top, right, bottom| Rect { min: Vec2::new(left, top), max: Vec2::new(right, bottom) };
        let plain = FrameGeometry { size: Vec2::new(20.0, 10.0), trimmed: rect(2.0, 4.0, 12.0, 8.0), pivot: None };
        assert_eq!(plain.bounds(true), rect(-8.0, -3.0, 8.0, 3.0));
        assert_eq!(plain.bounds(false), rect(2.0, 2.0, 18.0, 8.0));
        let pivoted = FrameGeometry { pivot: Some(Vec2::new(3.0, 10.0)), ..plain };
        assert_eq!(pivoted.bounds(false), rect(-9.0, -6.0, 9.0, 6.0));
    }
}
