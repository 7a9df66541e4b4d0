//! Finds which rows of a chunk are drawn, and where.

use std::ops::Range;

use glam::{Affine2, Mat2, Vec2, Vec4};

use super::instance::{mounted, snapped};
use super::{Art, Rect, Setup};
use crate::base::simd::{BLOCK, passing, vectorised};
use crate::storage::flags::{track, unit};
use crate::storage::{CHUNK_ROWS, Chunk, Column, Pose};

pub(super) const BLOCKS: usize = CHUNK_ROWS / BLOCK;

#[derive(Debug, Clone)]
pub(super) struct SeenLayer {
    pub art: Art,
    /// A bit per row that is drawn.
    pub masks: [u64; BLOCKS],
    pub count: usize,
}

impl SeenLayer {
    pub fn new(art: Art) -> Self {
        Self { art, masks: [0; BLOCKS], count: 0 }
    }

    /// The masks of the blocks that `rows` touches, cut down to it, each with its first row.
    #[inline(always)]
    pub fn blocks(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
        let below = |row: usize, first: usize| !u64::MAX.unbounded_shl(row.saturating_sub(first).min(BLOCK) as u32);
        (rows.start / BLOCK..rows.end.div_ceil(BLOCK)).map(move |block| {
            let first = block * BLOCK;
            (first, self.masks[block] & below(rows.end, first) & !below(rows.start, first))
        })
    }
}

/// What is drawn of one chunk.
#[derive(Debug, Default)]
pub(super) struct Seen {
    pub chunk: usize,
    pub layers: Vec<SeenLayer>,
    /// Positions after blending and snapping. Empty when those change nothing.
    placed: Vec<Vec2>,
    pub count: usize,
    /// Holds the position of every drawn row.
    pub places: Rect,
    /// Holds every picture, as seen from its unit's position.
    pub reach: Rect,
    /// Whether some row may have been left out because no view shows it.
    pub culled: bool,
    /// Whether the blend between two ticks moves anything.
    pub sliding: bool,
    pub tinted: bool,
    /// Where its layers' variants start among the packer's looks. `None` when each row has a look of its own.
    pub looks: Option<usize>,
}

impl Seen {
    #[inline]
    pub fn positions<'a>(&'a self, chunk: &'a Chunk) -> &'a [Vec2] {
        if self.placed.is_empty() { &chunk.rows.position } else { &self.placed }
    }

    pub fn survey(&mut self, chunk: &Chunk, setup: &Setup) {
        self.place(chunk, setup);
        let positions = if self.placed.is_empty() { &chunk.rows.position } else { &self.placed };
        let layers = chunk.rows.tracks.iter().zip(&self.layers);
        let mounted = layers.map(|(track, seen)| layer_reach(chunk, &track.pose, &seen.art, setup));
        self.reach = under_any(mounted.fold(Rect::EMPTY, Rect::union), &chunk.rows.values.basis);

        let all = bounds(positions);
        let mut shown = [0; BLOCKS];
        let shown = &mut shown[..positions.len().div_ceil(BLOCK)];
        (self.places, self.culled) = (Rect::EMPTY, true);
        for view in setup.views.iter().map(|view| view.touched_by(self.reach)).filter(|view| view.touches(all)) {
            self.places = self.places.union(all.intersection(view));
            if view.contains(all) {
                shown.fill(u64::MAX);
                self.culled = false;
                break;
            }
            mark_inside(positions, view, shown);
        }
        if let Some(last) = shown.last_mut() {
            *last &= u64::MAX >> (positions.len().wrapping_neg() % BLOCK);
        }
        unmark(&chunk.rows.flags, unit::DESPAWNED | unit::HIDDEN, shown);

        for (track, seen) in chunk.rows.tracks.iter().zip(&mut self.layers) {
            if !seen.art.centered.is_empty() {
                let masks = &mut seen.masks[..shown.len()];
                masks.copy_from_slice(shown);
                seen.count = unmark(&track.flags, track::HIDDEN | track::BLANK, masks);
            }
        }
        self.count = self.layers.iter().map(|layer| layer.count).sum();
        self.tinted = self.count > 0 && is_tinted(chunk);
    }

    fn place(&mut self, chunk: &Chunk, setup: &Setup) {
        let rows = &chunk.rows;
        let blend = if chunk.is_nodes() { setup.node_blend } else { setup.baked_blend };
        self.sliding = !rows.position.starts_with(&rows.previous);
        self.placed.clear();
        if setup.snap || self.sliding && blend < 1.0 {
            let slid = rows.previous.iter().zip(&rows.position).map(|(&from, &to)| to + (from - to) * (1.0 - blend));
            self.placed.extend(slid);
            self.placed.extend(&rows.position[self.placed.len()..]);
        }
        if setup.snap {
            snap(&mut self.placed);
        }
    }
}

/// Whether rows differ in more than position, cel, flip and flash.
pub(super) fn is_varied(chunk: &Chunk) -> bool {
    let values = &chunk.rows.values;
    let alike = values.basis.uniform().is_some()
        && values.tint.uniform().is_some()
        && values.custom.uniform().is_some()
        && values.corpse_age.uniform() == Some(0)
        && chunk.rows.tracks.iter().all(|track| track.pose.own().is_empty());
    !alike
}

fn is_tinted(chunk: &Chunk) -> bool {
    chunk.rows.values.tint.stored().any(|&tint| tint != Vec4::ONE)
        || chunk.rows.values.corpse_age.stored().any(|&decay| decay != 0)
        || chunk.rows.tracks.iter().any(|track| track.pose.stored().any(|pose| pose.color != Vec4::ONE))
}

/// Holds a layer's pictures in its unit's space, whatever their pose and flip.
fn layer_reach(chunk: &Chunk, poses: &Column<Pose>, art: &Art, setup: &Setup) -> Rect {
    let posed = poses.stored().fold(Rect::EMPTY, |all, pose| {
        let picture = if pose.centered { art.centered } else { art.cornered };
        all.union(picture.under(pose.at * Affine2::from_translation(pose.offset)))
    });
    let mount = |mirrored| posed.under(mounted(chunk, &Pose::default(), mirrored, false));
    mount(false).union(mount(chunk.kind.states.is_some())).grown(if setup.snap { 2.0 } else { 0.0 })
}

/// Holds `reach` under each of the bases.
fn under_any(reach: Rect, bases: &Column<Mat2>) -> Rect {
    if bases.own().is_empty() || reach.is_empty() {
        return reach.under(Affine2::from_mat2(bases.shared()));
    }
    let largest =
        bases.stored().fold(Vec4::ZERO, |largest, basis| largest.max(Vec4::from(basis.to_cols_array()).abs()));
    let half = Mat2::from_cols_array(&largest.to_array()) * reach.min.abs().max(reach.max.abs());
    Rect { min: -half, max: half }
}

vectorised! {
    fn snap(positions: &mut [Vec2]) {
        positions.iter_mut().for_each(|position| *position = snapped(*position));
    }
}

vectorised! {
    fn bounds(positions: &[Vec2]) -> Rect {
        const LANES: usize = 32;
        let (runs, rest) = bytemuck::cast_slice::<Vec2, f32>(positions).as_chunks::<LANES>();
        let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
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
    fn mark_inside(positions: &[Vec2], view: Rect, masks: &mut [u64]) {
        let Rect { min, max } = view;
        for (block, mask) in positions.chunks(BLOCK).zip(masks) {
            *mask |= passing(block, |at| (at.x >= min.x) & (at.x <= max.x) & (at.y >= min.y) & (at.y <= max.y));
        }
    }
}

vectorised! {
    /// Clears the bits of the rows that have any of `bits`, and counts those left.
    fn unmark(flags: &[u16], bits: u16, masks: &mut [u64]) -> usize {
        if masks.iter().any(|&mask| mask != 0) && flags.iter().fold(0, |all, flags| all | flags) & bits != 0 {
            for (block, mask) in flags.chunks(BLOCK).zip(&mut *masks) {
                *mask &= passing(block, |flags| flags & bits == 0);
            }
        }
        masks.iter().map(|mask| mask.count_ones() as usize).sum()
    }
}
