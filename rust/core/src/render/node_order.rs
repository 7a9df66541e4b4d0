//! The order of batched nodes, which the scene tree decides, in the form that sorting and batching read.

use glam::Vec2;

use super::cull::marked_rows;
use super::{DrawSettings, Rect};
use crate::base::simd::{BLOCK, ones};
use crate::storage::{Chunk, DrawOrder};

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
        let spawn_indexes = &chunk.rows.spawn_index;
        let rank =
            |order: &Option<DrawOrder>, index| order.map_or(index, |order| first_rank.saturating_add(order.rank));
        let batched_run = |order: &Option<DrawOrder>| order.filter(|order| !order.self_drawn).map(|order| order.run);
        let first_run = batched_run(orders.get_ref(0));
        let mut is_one_run = orders.own().len() == spawn_indexes.len();
        self.ranks.extend(orders.own().iter().zip(spawn_indexes).map(|(order, &index)| {
            is_one_run &= batched_run(order) == first_run;
            rank(order, index)
        }));
        // Most chunks are batched whole, in one run, and need no second look at their orders.
        let only_run = first_run.filter(|_| is_one_run);
        self.ranks.extend(spawn_indexes[self.ranks.len()..].iter().map(|&index| rank(&orders.shared(), index)));
        let draws_itself = |order: &Option<DrawOrder>| order.is_some_and(|order| order.self_drawn);
        if !settings.with_self_drawn && only_run.is_none() && orders.stored().any(draws_itself) {
            for row in (0..positions.len()).filter(|&row| draws_itself(orders.get_ref(row))) {
                visible[row / BLOCK] &= !(1 << (row % BLOCK));
            }
        }
        if settings.sort_axis.is_some() {
            let sort_position = |row: usize| orders.get(row).map_or(positions[row], |order| order.sort_position);
            self.sort_positions.extend((0..positions.len()).map(sort_position));
            self.sort_bounds = Rect::around(marked_rows(visible).map(|row| self.sort_positions[row]));
            self.offsets = Rect::around(marked_rows(visible).map(|row| positions[row] - self.sort_positions[row]));
            return;
        }
        if let Some(run) = only_run {
            let lowest_in_block = |(ranks, &visible): (&[u32], &u64)| match visible {
                u64::MAX => Some(ranks.iter().fold(u32::MAX, |lowest, &rank| lowest.min(rank))),
                _ => ones(visible).map(|at| ranks[at]).min(),
            };
            let lowest = self.ranks.chunks(BLOCK).zip(&*visible).filter_map(lowest_in_block).min();
            return self.run_starts.extend(lowest.map(|rank| RunStart { rank, run }));
        }
        let mut starts = marked_rows(visible)
            .filter_map(|row| Some(RunStart { rank: self.ranks[row], run: orders.get_ref(row).as_ref()?.run }));
        let Some(first) = starts.next() else { return };
        let last = starts.fold(first, |last, next| {
            if next.run == last.run {
                return RunStart { rank: last.rank.min(next.rank), ..last };
            }
            self.run_starts.push(last);
            next
        });
        self.run_starts.push(last);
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
