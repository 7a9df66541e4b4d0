//! One ranking of every circle of the BVH, with the best under each branch. A search for the best few in an area then
//! opens only the branches that could hold one.

use super::bvh::{Branch, Bvh, FAN, LEAF, Leaf, among, bits};
use super::shape::{Bounds, Shape};
use crate::base::id::UnitId;
use crate::base::simd::{ones, vectorised};

/// The lowest is the best. Of two as good, the lower id wins.
pub(super) type Rank = (f32, UnitId);

const WORST: Rank = (f32::INFINITY, UnitId(i64::MAX));

#[inline(always)]
fn is_better(rank: Rank, other: Rank) -> bool {
    (rank.0 < other.0) | (rank.0 == other.0) & (rank.1 < other.1)
}

#[derive(Debug, Default)]
pub(super) struct RankedBvh {
    /// Each circle's value.
    leaves: Vec<[f32; LEAF]>,
    /// The best under each child.
    branches: Vec<([f32; FAN], [UnitId; FAN])>,
}

pub(super) struct BestSearch<'a, S> {
    shape: &'a S,
    bounds: Bounds,
    teams: u32,
    count: usize,
    /// What a circle has to beat.
    limit: Rank,
    /// Best first.
    found: &'a mut Vec<Rank>,
}

impl<'a, S: Shape> BestSearch<'a, S> {
    /// `count` is not 0.
    pub fn new(shape: &'a S, teams: u32, count: usize, found: &'a mut Vec<Rank>) -> Self {
        found.clear();
        Self { shape, bounds: shape.bounds(), teams, count, limit: WORST, found }
    }

    #[inline(always)]
    fn offer_all(&mut self, leaf: &Leaf, values: &[f32; LEAF]) {
        let may_win = bits::<LEAF>(
            #[inline(always)]
            |at| values[at] <= self.limit.0,
        );
        let mut open = may_win & leaf.touching(self.shape);
        while let Some(at) = best_of(open, values, |at| leaf.get(at).id) {
            let circle = leaf.get(at);
            let rank = (values[at], circle.id);
            if !is_better(rank, self.limit) {
                return;
            }
            open &= !(1 << at);
            if among(self.teams, circle.team) {
                self.found.truncate(self.count - 1);
                self.found.insert(self.found.partition_point(|&other| is_better(other, rank)), rank);
                self.limit = self.found.get(self.count - 1).copied().unwrap_or(WORST);
                if self.count == 1 {
                    return;
                }
            }
        }
    }
}

/// The place of the best among those that have a bit in `open`.
#[inline(always)]
fn best_of<const LANES: usize>(open: u64, values: &[f32; LANES], id: impl Fn(usize) -> UnitId) -> Option<usize> {
    // As integers that sort as the floats do, since a minimum of those is vectorised. Adding 0 turns -0 into 0.
    let mut keys = [0; LANES];
    for at in 0..LANES {
        let bits = (values[at] + 0.0).to_bits() as i32;
        keys[at] = if open as u32 & 1 << at != 0 { bits ^ (bits >> 31 & i32::MAX) } else { i32::MAX };
    }
    let least = keys.into_iter().fold(i32::MAX, i32::min);
    let ties = bits::<LANES>(
        #[inline(always)]
        |at| keys[at] == least,
    );
    ones(ties & open)
        .reduce(|best, other| if id(other % LANES) < id(best % LANES) { other } else { best })
        .map(|at| at % LANES)
}

impl RankedBvh {
    pub fn build(&mut self, bvh: &Bvh, value: impl Fn(UnitId) -> f32) {
        let value = |id| if id == UnitId::NONE { f32::INFINITY } else { value(id) };
        self.leaves.clear();
        self.leaves.extend(bvh.leaves.iter().map(|leaf| std::array::from_fn(|at| value(leaf.get(at).id))));
        self.branches.clear();
        // A branch comes after its children.
        for branch in &bvh.branches {
            let mut best = ([WORST.0; FAN], [WORST.1; FAN]);
            for at in ones(branch.used.into()) {
                let child = branch.children[at] as usize;
                let better = |best, rank| if is_better(rank, best) { rank } else { best };
                (best.0[at], best.1[at]) = if branch.holds_leaves {
                    (0..LEAF).map(|at| (self.leaves[child][at], bvh.leaves[child].get(at).id)).fold(WORST, better)
                } else {
                    std::iter::zip(self.branches[child].0, self.branches[child].1).fold(WORST, better)
                };
            }
            self.branches.push(best);
        }
    }

    /// `bvh` is as it was for [`Self::build`]. Its leaves from `first_loose` on belong to no branch.
    pub fn find(&self, bvh: &Bvh, first_loose: usize, search: &mut BestSearch<impl Shape>) {
        bvh.root_indexes(search.teams).for_each(|root| find(self, bvh, root, search));
        for (leaf, values) in bvh.leaves.iter().zip(&self.leaves).skip(first_loose) {
            search.offer_all(leaf, values);
        }
    }
}

vectorised! {
    fn find<S: Shape>(ranked: &RankedBvh, bvh: &Bvh, index: usize, search: &mut BestSearch<S>) {
        let branch: &Branch = &bvh.branches[index];
        let (values, ids) = &ranked.branches[index];
        let mut open = branch.meeting(search.bounds);
        while let Some(at) = best_of(open, values, |at| ids[at]).filter(|&at| is_better((values[at], ids[at]), search.limit)) {
            open &= !(1 << at);
            let child = branch.children[at] as usize;
            match branch.holds_leaves {
                true => search.offer_all(&bvh.leaves[child], &ranked.leaves[child]),
                false => find(ranked, bvh, child, search),
            }
        }
    }
}
