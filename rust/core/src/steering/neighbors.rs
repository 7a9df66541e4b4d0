//! Takes a group of units past its neighbors. Their runs are first copied end to end, so that one loop meets them all.

use std::ops::Range;

use fearless_simd::Simd;

use super::contacts::Contacts;
use super::lanes::{Bodies, LANES, Movers, NOBODY};
use crate::spatial::hash_grid::{Body, Grid};

/// Once this many neighbors wait, they are met.
const MOST_WAITING: usize = 64;

pub(crate) type Queue = [Body; MOST_WAITING + LANES];

pub(crate) struct NeighborBatch<'a, S: Simd> {
    simd: S,
    bodies: &'a [Body],
    group: Movers<S>,
    contacts: Contacts<S>,
    queue: &'a mut Queue,
    waiting: usize,
}

impl<'a, S: Simd> NeighborBatch<'a, S> {
    /// For the group that starts at `first`.
    #[inline(always)]
    pub fn new(simd: S, grid: &'a Grid, first: usize, queue: &'a mut Queue) -> Self {
        let group = Movers::from_halves(simd, grid, first, first);
        Self { simd, bodies: &grid.bodies, group, contacts: Contacts::none(simd), queue, waiting: 0 }
    }

    /// Copies more than the run holds, as a fixed amount is quicker. The grid has that many to spare at its end.
    #[inline(always)]
    pub fn add(&mut self, mut run: Range<usize>) {
        loop {
            if self.waiting >= MOST_WAITING {
                std::hint::cold_path();
                self.meet();
            }
            self.queue[self.waiting..][..LANES].copy_from_slice(&self.bodies[run.start..run.start + LANES]);
            self.waiting += LANES.min(run.end - run.start);
            run.start += LANES;
            if run.start >= run.end {
                return;
            }
        }
    }

    #[inline(always)]
    fn meet(&mut self) {
        let count = std::mem::take(&mut self.waiting);
        self.queue[count] = NOBODY;
        // Left in memory, the group leaves enough registers for the sums.
        let group = std::hint::black_box(self.group);
        for others in &self.queue.as_chunks().0[..count.div_ceil(2)] {
            self.contacts.add(&group, &Bodies::two(self.simd, others));
        }
    }

    #[inline(always)]
    pub fn finish(mut self) -> Contacts<S> {
        self.meet();
        self.contacts
    }
}
