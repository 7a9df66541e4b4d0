//! Culling: finds which sprites of a chunk are drawn, and which of those need their own template.

use std::ops::Range;

use glam::{Affine2, Mat2, Vec2, Vec4};

use super::node_order::NodeOrder;
use super::template::layer_to_unit;
use super::{DrawSettings, LayerStyle, Rect, snapped};
use crate::base::rect::bounds_of;
use crate::base::simd::{BLOCK, bits_below, ones, passing, vectorised};
use crate::storage::flags::{track, unit};
use crate::storage::{CHUNK_ROWS, Chunk, Column, Pose, Track, upright};

/// One bit for each row of a chunk, in blocks of [`BLOCK`] rows.
type RowMask = [u64; CHUNK_ROWS / BLOCK];

const NO_ROWS: RowMask = [0; _];

/// The rows that have a bit in a mask, in order.
#[inline(always)]
pub(super) fn marked_rows(mask: &[u64]) -> impl Iterator<Item = usize> {
    mask.iter().enumerate().flat_map(|(block, &bits)| ones(bits).map(move |at| block * BLOCK + at))
}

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
    pub fn is_dense(mask: u64) -> bool {
        mask.count_ones() as usize > BLOCK / 4
    }
}

/// What is drawn of one layer of one chunk.
#[derive(Debug, Clone)]
pub(super) struct CulledLayer {
    pub style: LayerStyle,
    /// The sprite number of its first frame, among the draw list's shared templates.
    pub first_number: u32,
    /// For a layer that shows health, the frame of each drawn row. Otherwise empty.
    health_frames: Vec<u32>,
    drawn: RowMask,
    own: RowMask,
    pub count: usize,
    /// How many of `count` need their own template.
    pub own_count: usize,
}

impl CulledLayer {
    pub fn new(style: LayerStyle) -> Self {
        Self { style, first_number: 0, health_frames: Vec::new(), drawn: NO_ROWS, own: NO_ROWS, count: 0, own_count: 0 }
    }

    /// The blocks that overlap `rows`, with the bits of all other rows cleared.
    #[inline(always)]
    pub fn blocks(&self, rows: Range<usize>) -> impl Iterator<Item = Block> {
        let below = |row: usize, first: usize| bits_below(row.saturating_sub(first).min(BLOCK));
        (rows.start / BLOCK..rows.end.div_ceil(BLOCK)).map(move |block| {
            let first_row = block * BLOCK;
            let within = below(rows.end, first_row) & !below(rows.start, first_row);
            Block { first_row, drawn: self.drawn[block] & within, own: self.own[block] & within }
        })
    }

    /// The frame that each row shows, counted over the layer's clips.
    #[inline(always)]
    pub fn frames<'a>(&'a self, track: &'a Track) -> &'a [u32] {
        if self.health_frames.is_empty() { &track.frame_index } else { &self.health_frames }
    }

    /// Gives every drawn sprite its own template.
    pub fn share_nothing(&mut self) {
        self.own = self.drawn;
        self.own_count = self.count;
    }

    /// `visible` are the units that are drawn, and `own` those that need their own template in every layer.
    fn cull(&mut self, chunk: &Chunk, index: usize, visible: &[u64], own: &RowMask) {
        let track = &chunk.rows.tracks[index];
        let spec = &chunk.kind.spec().layers[index];
        let drawn = &mut self.drawn[..visible.len()];
        drawn.copy_from_slice(visible);
        if all_bits(&track.flags) & (track::HIDDEN | track::BLANK) != 0 {
            unmark_flagged(&track.flags, track::HIDDEN | track::BLANK, drawn);
        }
        if spec.hide_on_death {
            unmark_flagged(&chunk.rows.flags, unit::DEAD, drawn);
        }
        if spec.shows_health {
            self.health_frames.resize(chunk.rows.len(), 0);
            for row in marked_rows(drawn) {
                self.health_frames[row] = chunk.unit(row).shown_frame(index);
            }
        }
        for (block, &drawn) in drawn.iter().enumerate().filter(|(_, drawn)| **drawn != 0) {
            let has_poses = block * BLOCK < track.pose.own().len();
            let posed = if has_poses { !track.pose.holding(block * BLOCK, track.pose.shared()) } else { 0 };
            self.own[block] = (own[block] | posed) & drawn;
        }
        self.count = count_marks(drawn);
        self.own_count = count_marks(&self.own);
    }

    /// Whether a sprite with its own template may have a color other than white.
    fn is_tinted(&self, chunk: &Chunk, track: &Track) -> bool {
        let is_tinted = |row: usize| {
            let unit = chunk.unit(row);
            unit.drawn_tint() != Vec4::ONE || unit.opacity() != 1.0 || track.pose.get_ref(row).color != Vec4::ONE
        };
        let values = &chunk.rows.values;
        let are_alike = values.tint.uniform().is_some()
            && values.effect_tint.uniform().is_some()
            && track.pose.uniform().is_some()
            && values.corpse_age.uniform() == Some(0);
        self.own_count > 0 && marked_rows(&self.own).take(if are_alike { 1 } else { CHUNK_ROWS }).any(is_tinted)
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
    /// Empty but for a chunk of nodes.
    pub node_order: NodeOrder,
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

    /// The point that each row is sorted by.
    #[inline]
    pub fn sort_positions<'a>(&'a self, chunk: &'a Chunk) -> &'a [Vec2] {
        if self.node_order.sort_positions.is_empty() { self.positions(chunk) } else { &self.node_order.sort_positions }
    }

    /// What orders the rows of an unsorted throng, and breaks ties in a sorted one.
    #[inline]
    pub fn ranks<'a>(&'a self, chunk: &'a Chunk) -> &'a [u32] {
        if self.node_order.ranks.is_empty() { &chunk.rows.spawn_index } else { &self.node_order.ranks }
    }

    /// Fills in everything but `chunk` and the layers' styles. Nodes get ranks from `first_node_rank` on.
    pub fn cull(&mut self, chunk: &Chunk, settings: &DrawSettings, first_node_rank: u32) {
        let flags = &chunk.rows.flags;
        let blocks = flags.len().div_ceil(BLOCK);
        let any_flags = all_bits(flags);
        let mut own = NO_ROWS;
        if any_flags & unit::STYLED != 0 {
            mark_flagged(flags, unit::STYLED, &mut own);
        }
        debug_assert!(
            (0..flags.len()).all(|row| chunk.rows.has(row, unit::STYLED) == chunk.rows.differs_in_style(row))
        );
        self.adjust_positions(chunk, settings);
        self.sprite_bounds = self.measure_sprites(chunk, &own, settings);

        let mut visible = NO_ROWS;
        let visible = &mut visible[..blocks];
        self.mark_in_view(chunk, &settings.views, visible);
        if any_flags & (unit::DESPAWNED | unit::HIDDEN) != 0 {
            unmark_flagged(flags, unit::DESPAWNED | unit::HIDDEN, visible);
        }
        if any_flags & unit::CORPSE != 0 {
            mark_fading(chunk, visible, &mut own);
        }
        let positions = if self.adjusted.is_empty() { &chunk.rows.position } else { &self.adjusted };
        self.node_order.read(chunk, positions, visible, settings, first_node_rank);
        for row in self.node_order.displaced_rows(positions) {
            own[row / BLOCK] |= 1 << (row % BLOCK);
        }

        let any_visible = visible.iter().any(|&mask| mask != 0);
        for (index, layer) in self.layers.iter_mut().enumerate() {
            if any_visible && !layer.style.sheet.centered.is_empty() {
                layer.cull(chunk, index, visible, &own);
            }
        }
        self.count = self.layers.iter().map(|layer| layer.count).sum();
        self.tinted = self.layers.iter().zip(&chunk.rows.tracks).any(|(layer, track)| layer.is_tinted(chunk, track));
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

    /// `styled` marks the rows that may have a basis of their own.
    fn measure_sprites(&self, chunk: &Chunk, styled: &RowMask, settings: &DrawSettings) -> Rect {
        let mut inheriting = Rect::EMPTY;
        let mut not_inheriting = Rect::EMPTY;
        for ((track, layer), spec) in chunk.rows.tracks.iter().zip(&self.layers).zip(&chunk.kind.spec().layers) {
            let bounds = if spec.inherit_effects { &mut inheriting } else { &mut not_inheriting };
            *bounds = bounds.union(layer_bounds(chunk, &track.pose, &layer.style, settings));
        }
        let values = &chunk.rows.values;
        let styled = &styled[..values.basis.own().len().div_ceil(BLOCK)];
        let units = || marked_rows(styled).map(|row| chunk.unit(row));
        let shared = values.basis.shared();
        let shared_upright = upright(shared, values.scale.shared(), values.rotation.shared());
        // Reading every stored basis in a vector loop is quicker than picking out many.
        let turning = if count_marks(styled) > values.basis.own().len() / 8 {
            under_any(inheriting, shared, values.basis.own().iter().copied())
        } else {
            under_any(inheriting, shared, units().map(|unit| unit.basis()))
        };
        turning.union(under_any(not_inheriting, shared_upright, units().map(|unit| unit.upright_basis())))
    }

    fn mark_in_view(&mut self, chunk: &Chunk, views: &[Rect], visible: &mut [u64]) {
        let positions = self.positions(chunk);
        let all = bounds_of(positions);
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

/// Marks the `visible` corpses that have begun to fade.
fn mark_fading(chunk: &Chunk, visible: &[u64], marks: &mut RowMask) {
    let ages = &chunk.rows.values.corpse_age;
    if ages.uniform() == Some(0) {
        return;
    }
    let mut corpses = NO_ROWS;
    mark_flagged(&chunk.rows.flags, unit::CORPSE, &mut corpses);
    for (block, visible) in visible.iter().enumerate() {
        for at in ones(corpses[block] & visible) {
            marks[block] |= u64::from(chunk.unit(block * BLOCK + at).opacity() != 1.0) << at;
        }
    }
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

/// A rectangle that holds `rect` under the `shared` basis and each of the `others`.
fn under_any(rect: Rect, shared: Mat2, others: impl Iterator<Item = Mat2>) -> Rect {
    if rect.is_empty() {
        return rect;
    }
    let plain = rect.under(Affine2::from_mat2(shared));
    let entries = others.map(|basis| Vec4::from(basis.to_cols_array()).abs());
    let Some(largest) = entries.reduce(Vec4::max) else { return plain };
    let half = Mat2::from_cols_array(&largest.to_array()) * rect.min.abs().max(rect.max.abs());
    plain.union(Rect { min: -half, max: half })
}

vectorised! {
    fn snap(positions: &mut [Vec2]) {
        for position in positions {
            *position = snapped(*position);
        }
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
    /// The bits that any of the flags has.
    fn all_bits(flags: &[u16]) -> u16 {
        flags.iter().fold(0, |all, flags| all | flags)
    }
}

vectorised! {
    /// Marks the rows whose flags have any of `bits`.
    fn mark_flagged(flags: &[u16], bits: u16, marks: &mut [u64]) {
        for (block, mark) in flags.chunks(BLOCK).zip(marks) {
            *mark |= passing(block, |flags| flags & bits != 0);
        }
    }
}

vectorised! {
    /// Clears the marks of the rows whose flags have any of `bits`.
    fn unmark_flagged(flags: &[u16], bits: u16, marks: &mut [u64]) {
        for (block, mark) in flags.chunks(BLOCK).zip(marks).filter(|(_, mark)| **mark != 0) {
            *mark &= passing(block, |flags| flags & bits == 0);
        }
    }
}

vectorised! {
    fn count_marks(marks: &[u64]) -> usize {
        marks.iter().map(|mark| mark.count_ones() as usize).sum()
    }
}
