//! Culling: finds which sprites of a chunk are drawn, and which of those need their own template.

use std::ops::Range;

use glam::{Affine2, Mat2, Vec2, Vec4};

use super::template::layer_to_unit;
use super::{DrawSettings, LayerStyle, Rect, snapped};
use crate::base::simd::{BLOCK, ones, passing, vectorised};
use crate::storage::flags::{track, unit};
use crate::storage::{CHUNK_ROWS, Chunk, Column, Pose};

/// One bit for each row of a chunk, in blocks of [`BLOCK`] rows.
type RowMask = [u64; CHUNK_ROWS / BLOCK];

const NO_ROWS: RowMask = [0; _];

/// The drawn sprites among [`BLOCK`] rows of one layer.
#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    pub first_row: usize,
    /// A bit for each row that is drawn.
    pub drawn: u64,
    /// Those of them that need their own template.
    pub own: u64,
}

impl Block {
    /// The rows that have a bit in `mask`, in order.
    #[inline(always)]
    pub fn rows(self, mask: u64) -> impl Iterator<Item = usize> {
        ones(mask).map(move |at| self.first_row + at)
    }

    /// Whether it pays to process all [`BLOCK`] rows with vector instructions, to use only those in `mask`.
    #[inline(always)]
    pub fn is_dense(self, mask: u64, chunk_rows: usize) -> bool {
        mask.count_ones() as usize > BLOCK / 4 && self.first_row + BLOCK <= chunk_rows
    }
}

/// What is drawn of one layer of one chunk.
#[derive(Debug, Clone)]
pub(super) struct CulledLayer {
    pub style: LayerStyle,
    /// The sprite number of its first frame, among the draw list's shared templates.
    pub first_number: u32,
    drawn: RowMask,
    own: RowMask,
    pub count: usize,
    /// How many of `count` need their own template.
    pub own_count: usize,
}

impl CulledLayer {
    pub fn new(style: LayerStyle) -> Self {
        Self { style, first_number: 0, drawn: NO_ROWS, own: NO_ROWS, count: 0, own_count: 0 }
    }

    /// The blocks that overlap `rows`, with the bits of all other rows cleared.
    #[inline(always)]
    pub fn blocks(&self, rows: Range<usize>) -> impl Iterator<Item = Block> {
        let below = |row: usize, first: usize| !u64::MAX.unbounded_shl(row.saturating_sub(first).min(BLOCK) as u32);
        (rows.start / BLOCK..rows.end.div_ceil(BLOCK)).map(move |block| {
            let first_row = block * BLOCK;
            let within = below(rows.end, first_row) & !below(rows.start, first_row);
            Block { first_row, drawn: self.drawn[block] & within, own: self.own[block] & within }
        })
    }

    /// Gives every drawn sprite its own template.
    pub fn share_nothing(&mut self) {
        self.own = self.drawn;
        self.own_count = self.count;
    }
}

/// What is drawn of one chunk.
#[derive(Debug, Default)]
pub(super) struct CulledChunk {
    /// The chunk's index in the tables.
    pub chunk: usize,
    pub layers: Vec<CulledLayer>,
    /// Positions after interpolation and snapping. Empty when those change nothing.
    adjusted: Vec<Vec2>,
    /// The drawn sprites of all layers.
    pub count: usize,
    /// The bounds of the drawn rows' positions.
    pub position_bounds: Rect,
    /// The bounds of any of its sprites, relative to the unit's position.
    pub sprite_bounds: Rect,
    /// Whether a row may have been left out because no view shows it.
    pub any_culled: bool,
    /// Whether any row moved in the last physics tick, so that interpolation matters.
    pub interpolated: bool,
    /// Whether a sprite with its own template may have a color other than white.
    pub tinted: bool,
}

impl CulledChunk {
    /// Where each row is drawn.
    #[inline]
    pub fn positions<'a>(&'a self, chunk: &'a Chunk) -> &'a [Vec2] {
        if self.adjusted.is_empty() { &chunk.rows.position } else { &self.adjusted }
    }

    /// Fills in everything but `chunk` and the layers' styles.
    pub fn cull(&mut self, chunk: &Chunk, settings: &DrawSettings) {
        self.adjust_positions(chunk, settings);
        self.sprite_bounds = self.measure_sprites(chunk, settings);
        let blocks = chunk.rows.len().div_ceil(BLOCK);
        let mut visible = NO_ROWS;
        let visible = &mut visible[..blocks];
        self.mark_in_view(chunk, &settings.views, visible);
        unmark(&chunk.rows.flags, unit::DESPAWNED | unit::HIDDEN, visible);

        let mut styled = NO_ROWS;
        mark_styled(chunk, visible, &mut styled);
        for (track, layer) in chunk.rows.tracks.iter().zip(&mut self.layers) {
            if layer.style.sheet.centered.is_empty() {
                continue;
            }
            let drawn = &mut layer.drawn[..blocks];
            drawn.copy_from_slice(visible);
            layer.count = unmark(&track.flags, track::HIDDEN | track::BLANK, drawn);
            layer.own = styled;
            mark_differing(&track.pose, track.pose.shared(), drawn, &mut layer.own);
            layer.own_count = intersect(&mut layer.own, drawn);
        }
        self.count = self.layers.iter().map(|layer| layer.count).sum();
        self.tinted = self.layers.iter().any(|layer| layer.own_count > 0) && is_tinted(chunk);
    }

    fn adjust_positions(&mut self, chunk: &Chunk, settings: &DrawSettings) {
        let rows = &chunk.rows;
        let blend = if chunk.is_nodes() { settings.node_blend } else { settings.baked_blend };
        self.interpolated = !rows.position.starts_with(&rows.previous);
        self.adjusted.clear();
        if settings.snap || self.interpolated && blend < 1.0 {
            let moves = rows.previous.iter().zip(&rows.position);
            self.adjusted.extend(moves.map(|(&from, &to)| to + (from - to) * (1.0 - blend)));
            self.adjusted.extend(&rows.position[self.adjusted.len()..]);
        }
        if settings.snap {
            snap(&mut self.adjusted);
        }
    }

    fn measure_sprites(&self, chunk: &Chunk, settings: &DrawSettings) -> Rect {
        let layers = chunk.rows.tracks.iter().zip(&self.layers);
        let bounds = layers.map(|(track, layer)| layer_bounds(chunk, &track.pose, &layer.style, settings));
        under_any(bounds.fold(Rect::EMPTY, Rect::union), &chunk.rows.values.basis)
    }

    fn mark_in_view(&mut self, chunk: &Chunk, views: &[Rect], visible: &mut [u64]) {
        let positions = self.positions(chunk);
        let all = bounds(positions);
        let mut position_bounds = Rect::EMPTY;
        let mut any_culled = true;
        for view in views.iter().map(|view| view.touched_by(self.sprite_bounds)).filter(|view| view.touches(all)) {
            position_bounds = position_bounds.union(all.intersection(view));
            if view.contains(all) {
                visible.fill(u64::MAX);
                any_culled = false;
                break;
            }
            mark_inside(positions, view, visible);
        }
        if let Some(last) = visible.last_mut() {
            *last &= u64::MAX >> (positions.len().wrapping_neg() % BLOCK);
        }
        self.position_bounds = position_bounds;
        self.any_culled = any_culled;
    }
}

vectorised! {
    /// Marks the rows whose unit is turned, scaled, tinted or fading, or has a custom value, in the `visible` blocks.
    fn mark_styled(chunk: &Chunk, visible: &[u64], styled: &mut RowMask) {
        let values = &chunk.rows.values;
        mark_differing(&values.basis, values.basis.shared(), visible, styled);
        mark_differing(&values.tint, values.tint.shared(), visible, styled);
        mark_differing(&values.custom, values.custom.shared(), visible, styled);
        mark_differing(&values.corpse_age, 0, visible, styled);
    }
}

/// Marks the rows that do not hold `usual`. Blocks with no `visible` row are skipped.
#[inline(always)]
fn mark_differing<T: Copy + PartialEq>(column: &Column<T>, usual: T, visible: &[u64], marks: &mut RowMask) {
    if column.uniform() == Some(usual) {
        return;
    }
    for block in (0..visible.len()).filter(|&block| visible[block] != 0) {
        marks[block] |= !column.holding(block * BLOCK, usual);
    }
}

/// Clears the marks that `others` lacks, and counts those left.
fn intersect(marks: &mut RowMask, others: &[u64]) -> usize {
    let mut count = 0;
    for (mark, other) in marks.iter_mut().zip(others) {
        *mark &= other;
        count += mark.count_ones() as usize;
    }
    count
}

fn is_tinted(chunk: &Chunk) -> bool {
    chunk.rows.values.tint.stored().any(|&tint| tint != Vec4::ONE)
        || chunk.rows.values.corpse_age.stored().any(|&age| age != 0)
        || chunk.rows.tracks.iter().any(|track| track.pose.stored().any(|pose| pose.color != Vec4::ONE))
}

/// The bounds of a layer's sprites in their unit's space, whatever their frame, pose and flip.
fn layer_bounds(chunk: &Chunk, poses: &Column<Pose>, style: &LayerStyle, settings: &DrawSettings) -> Rect {
    let posed = poses.stored().fold(Rect::EMPTY, |all, pose| {
        let frames = if pose.centered { style.sheet.centered } else { style.sheet.cornered };
        all.union(frames.grown(style.margin).under(pose.at * Affine2::from_translation(pose.offset)))
    });
    let in_unit = |mirrored| posed.under(layer_to_unit(chunk, &Pose::default(), mirrored, false));
    let snapping_error = if settings.snap { 2.0 } else { 0.0 };
    in_unit(false).union(in_unit(chunk.kind.states.is_some())).grown(snapping_error)
}

/// A rectangle that holds `rect` under each of the bases.
fn under_any(rect: Rect, bases: &Column<Mat2>) -> Rect {
    if bases.own().is_empty() || rect.is_empty() {
        return rect.under(Affine2::from_mat2(bases.shared()));
    }
    let entries = bases.stored().map(|basis| Vec4::from(basis.to_cols_array()).abs());
    let largest = Mat2::from_cols_array(&entries.fold(Vec4::ZERO, Vec4::max).to_array());
    let half = largest * rect.min.abs().max(rect.max.abs());
    Rect { min: -half, max: half }
}

vectorised! {
    fn snap(positions: &mut [Vec2]) {
        for position in positions {
            *position = snapped(*position);
        }
    }
}

vectorised! {
    fn bounds(positions: &[Vec2]) -> Rect {
        const LANES: usize = 32;
        let (runs, rest) = bytemuck::cast_slice::<Vec2, f32>(positions).as_chunks::<LANES>();
        let mut low = [f32::INFINITY; LANES];
        let mut high = [f32::NEG_INFINITY; LANES];
        for run in runs {
            for lane in 0..LANES {
                low[lane] = if low[lane] < run[lane] { low[lane] } else { run[lane] };
                high[lane] = if high[lane] > run[lane] { high[lane] } else { run[lane] };
            }
        }
        let corners = bytemuck::cast_slice::<f32, Vec2>(&low).iter().zip(bytemuck::cast_slice(&high));
        let rest = Rect::around(bytemuck::cast_slice(rest).iter().copied());
        corners.fold(rest, |all, (&min, &max)| all.union(Rect { min, max }))
    }
}

vectorised! {
    fn mark_inside(positions: &[Vec2], view: Rect, marks: &mut [u64]) {
        let Rect { min, max } = view;
        for (block, mark) in positions.chunks(BLOCK).zip(marks) {
            *mark |= passing(block, |at| (at.x >= min.x) & (at.x <= max.x) & (at.y >= min.y) & (at.y <= max.y));
        }
    }
}

vectorised! {
    /// Clears the marks of the rows whose flags have any of `bits`, and counts those left.
    fn unmark(flags: &[u16], bits: u16, marks: &mut [u64]) -> usize {
        if marks.iter().any(|&mark| mark != 0) && flags.iter().fold(0, |all, flags| all | flags) & bits != 0 {
            for (block, mark) in flags.chunks(BLOCK).zip(&mut *marks) {
                *mark &= passing(block, |flags| flags & bits == 0);
            }
        }
        marks.iter().map(|mark| mark.count_ones() as usize).sum()
    }
}
