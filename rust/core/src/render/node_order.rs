//! The order of batched nodes, which the scene tree decides, in the form that sorting and batching read.

use glam::Vec2;

use super::cull::marked_rows;
use super::{DrawSettings, Rect};
use crate::base::simd::BLOCK;
use crate::storage::Chunk;

/// Where a run of nodes begins. See [`crate::DrawOrder::run`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RunStart {
    pub rank: u32,
    pub run: u32,
}

/// The [`crate::DrawOrder`]s of one chunk. Empty if its rows have none.
#[derive(Debug, Default)]
pub(super) struct NodeOrder {
    /// For each row. They follow the spawn indexes of all baked units.
    pub ranks: Vec<u32>,
    /// For each row, if the throng is y-sorted.
    pub sort_positions: Vec<Vec2>,
    /// The bounds of the offsets from the visible rows' sort positions to their positions. Empty without the former.
    pub offsets: Rect,
    /// The bounds of the visible rows' sort positions.
    pub sort_bounds: Rect,
    /// If the throng is not sorted, the lowest visible rank of each run. A run may be listed several times.
    pub run_starts: Vec<RunStart>,
}

impl NodeOrder {
    /// `positions` are where the rows are drawn. The rows that draw themselves are taken out of `visible`.
    pub fn read(
        &mut self,
        chunk: &Chunk,
        positions: &[Vec2],
        visible: &mut [u64],
        settings: &DrawSettings,
        first_rank: u32,
    ) {
        self.ranks.clear();
        self.sort_positions.clear();
        self.run_starts.clear();
        let orders = &chunk.rows.values.draw_order;
        if orders.uniform() == Some(None) {
            return;
        }
        let is_left_out =
            |row: usize| !settings.with_self_drawn && orders.get(row).is_some_and(|order| order.self_drawn);
        for row in (0..positions.len()).filter(|&row| is_left_out(row)) {
            visible[row / BLOCK] &= !(1 << (row % BLOCK));
        }
        let rank = |row: usize| orders.get(row).map(|order| first_rank.saturating_add(order.rank));
        self.ranks.extend(chunk.rows.spawn_index.iter().enumerate().map(|(row, &index)| rank(row).unwrap_or(index)));
        if settings.sort_axis.is_some() {
            let sort_position = |row: usize| orders.get(row).map_or(positions[row], |order| order.sort_position);
            self.sort_positions.extend((0..positions.len()).map(sort_position));
            self.sort_bounds = Rect::around(marked_rows(visible).map(|row| self.sort_positions[row]));
            self.offsets = Rect::around(marked_rows(visible).map(|row| positions[row] - self.sort_positions[row]));
            return;
        }
        for row in marked_rows(visible) {
            let Some(order) = orders.get(row) else { continue };
            match self.run_starts.last_mut() {
                Some(last) if last.run == order.run => last.rank = last.rank.min(self.ranks[row]),
                _ => self.run_starts.push(RunStart { rank: self.ranks[row], run: order.run }),
            }
        }
    }

    /// The rows that are not drawn at their sort position.
    pub fn displaced_rows(&self, positions: &[Vec2]) -> impl Iterator<Item = usize> {
        (0..self.sort_positions.len()).filter(|&row| self.sort_positions[row] != positions[row])
    }
}

/// The run that a rank is in, and the rank at which that ends. `None` is the run of baked units. `starts` ascend.
pub(super) fn run_at(starts: &[RunStart], rank: u32) -> (Option<u32>, Option<u32>) {
    let next = starts.partition_point(|start| start.rank <= rank);
    (next.checked_sub(1).map(|own| starts[own].run), starts.get(next).map(|next| next.rank))
}
