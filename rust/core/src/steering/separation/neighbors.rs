//! Tests a group of units against its neighbors. Their runs are first copied end to end, so that one loop tests all.

use std::ops::Range;

use fearless_simd::Simd;

use super::contacts::Contacts;
use super::vectors::Movers;
use crate::spatial::body_lanes::{Bodies, LANES, NO_BODY};
use crate::spatial::hash_grid::{Body, HashGrid};

/// The queue is flushed once it holds this many.
const MAX_QUEUED: usize = 64;

pub(super) type Queue = [Body; MAX_QUEUED + LANES];

pub(super) struct NeighborBatch<'a, S: Simd> {
    simd: S,
    bodies: &'a [Body],
    group: Movers<S>,
    contacts: Contacts<S>,
    queue: &'a mut Queue,
    queued: usize,
}

impl<'a, S: Simd> NeighborBatch<'a, S> {
    /// For the group that starts at `first`.
    #[inline(always)]
    pub fn new(simd: S, grid: &'a HashGrid, first: usize, queue: &'a mut Queue) -> Self {
        let group = Movers::from_halves(simd, grid, first, first);
        Self { simd, bodies: &grid.bodies, group, contacts: Contacts::none(simd), queue, queued: 0 }
    }

    /// Copies whole vectors, past the run's end, as that is quicker. The grid's padding allows it.
    #[inline(always)]
    pub fn add(&mut self, mut run: Range<usize>) {
        loop {
            if self.queued >= MAX_QUEUED {
                std::hint::cold_path();
                self.flush();
            }
            self.queue[self.queued..][..LANES].copy_from_slice(&self.bodies[run.start..run.start + LANES]);
            self.queued += LANES.min(run.end - run.start);
            run.start += LANES;
            if run.start >= run.end {
                return;
            }
        }
    }

    /// As [`Self::add`] for the batch's first three runs, but with no loops. It adds none, and gives false, unless each
    /// fits in two vectors.
    #[inline(always)]
    pub fn start_with_short(&mut self, runs: [Range<usize>; 3]) -> bool {
        let lengths = runs.clone().map(|run| run.end.wrapping_sub(run.start));
        if lengths.iter().any(|&length| length > 2 * LANES) {
            return false;
        }
        let mut queued = 0;
        for (run, length) in runs.into_iter().zip(lengths) {
            let mut copy = |offset: usize| {
                let from = run.start + offset;
                self.queue[queued + offset..][..LANES].copy_from_slice(&self.bodies[from..from + LANES]);
            };
            copy(0);
            if length > LANES {
                copy(LANES);
            }
            queued += length;
        }
        self.queued = queued;
        true
    }

    #[inline(always)]
    fn flush(&mut self) {
        let count = std::mem::take(&mut self.queued);
        self.queue[count] = NO_BODY;
        // Keeps the group in memory, which leaves enough registers for the sums.
        let group = std::hint::black_box(self.group);
        for others in &self.queue.as_chunks().0[..count.div_ceil(2)] {
            self.contacts.add(&group, &Bodies::two(self.simd, others));
        }
    }

    #[inline(always)]
    pub fn finish(mut self) -> Contacts<S> {
        self.flush();
        self.contacts
    }
}
