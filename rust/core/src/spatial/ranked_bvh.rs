//! One ranking of every circle of the BVH, with the best under each branch. A search for the best few in an area then
//! opens only the branches that could hold one.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8};
use glam::Vec2;

use super::bvh::{Bvh, Circle, FAN, LEAF, Leaf, among};
use super::shape::{Rounded, Shape};
use crate::base::id::UnitId;
use crate::base::simd::ones;

/// A value, as an integer that sorts as it does, and an id. The lowest is the best.
pub(super) type Rank = (i32, UnitId);

const WORST: Rank = (i32::MAX, UnitId(i64::MAX));

/// More than rounding can change the square of a distance by.
const MARGIN: f32 = 1.001;

/// The most branches from a root to a leaf.
const MAX_DEPTH: usize = 10;

fn key_of(value: f32) -> i32 {
    // Adding 0 turns -0 into 0.
    let bits = (value + 0.0).to_bits() as i32;
    bits ^ (bits >> 31 & i32::MAX)
}

#[derive(Debug, Default)]
pub(super) struct RankedBvh {
    /// Each circle's key.
    leaves: Vec<[i32; LEAF]>,
    branches: Vec<RankedBranch>,
}

/// The best circle under each child of a branch.
#[derive(Debug)]
struct RankedBranch {
    keys: [i32; FAN],
    ids: [UnitId; FAN],
    x: [f32; FAN],
    y: [f32; FAN],
    radius: [f32; FAN],
}

impl RankedBranch {
    const EMPTY: Self = Self { keys: [WORST.0; _], ids: [WORST.1; _], x: [f32::NAN; _], y: [0.0; _], radius: [0.0; _] };

    fn circle(&self, at: usize) -> Circle {
        let centre = Vec2::new(self.x[at], self.y[at]);
        Circle { centre, radius: self.radius[at], id: self.ids[at], ..Circle::default() }
    }

    /// Gives a child the best of some circles, which have these keys.
    fn set_best(&mut self, at: usize, keys: &[i32], circle: impl Fn(usize) -> Circle) {
        let least = keys.iter().fold(i32::MAX, |least, &key| least.min(key));
        let tied = (0..keys.len()).filter(|&other| keys[other] == least).map(circle);
        if let Some(Circle { centre, radius, id, .. }) = tied.min_by_key(|circle| circle.id).filter(|_| least < WORST.0)
        {
            (self.keys[at], self.ids[at], self.x[at], self.y[at], self.radius[at]) =
                (least, id, centre.x, centre.y, radius);
        }
    }

    /// The best of the children that have a bit in `open`, if it beats the search's limit.
    #[inline(always)]
    fn best<S: Simd>(&self, simd: S, open: u64, search: &BestSearch) -> Option<usize> {
        let open = open & search.may_win(simd, &self.keys);
        if open == 0 {
            return None;
        }
        let keys = i32x8::load_array_ref(simd, &self.keys);
        let least = mask32x8::from_bitmask(simd, open).select(keys, i32x8::splat(simd, i32::MAX)).reduce_min();
        let tied = ones(keys.simd_eq(least).to_bitmask() & open).map(|at| at % FAN);
        tied.min_by_key(|&at| self.ids[at]).filter(|&at| (least, self.ids[at]) < search.limit)
    }
}

/// A search for the best of those that touch a circle.
pub(super) struct BestSearch<'a> {
    centre: Vec2,
    radius: f32,
    teams: u32,
    count: usize,
    /// What a circle has to beat.
    limit: Rank,
    /// Best first.
    found: &'a mut Vec<Rank>,
}

impl<'a> BestSearch<'a> {
    /// `count` is not 0.
    pub fn new(centre: Vec2, radius: f32, teams: u32, count: usize, found: &'a mut Vec<Rank>) -> Self {
        found.clear();
        Self { centre, radius, teams, count, limit: WORST, found }
    }

    /// Keeps a rank that beats the limit.
    #[inline(always)]
    fn keep(&mut self, rank: Rank) {
        self.found.truncate(self.count - 1);
        self.found.insert(self.found.partition_point(|&other| other < rank), rank);
        self.limit = self.found.get(self.count - 1).copied().unwrap_or(WORST);
    }

    #[inline(always)]
    fn may_win<S: Simd>(&self, simd: S, keys: &[i32; FAN]) -> u64 {
        i32x8::load_array_ref(simd, keys).simd_le(self.limit.0).to_bitmask()
    }

    /// The squares of the lanes' distances from its centre, given along each axis, and of the distances at which
    /// circles of these radii touch its own.
    #[inline(always)]
    fn squares<S: Simd>(&self, x: f32x8<S>, y: f32x8<S>, radii: &[f32; FAN]) -> (f32x8<S>, f32x8<S>) {
        let reach = f32x8::load_array_ref(x.simd, radii) + self.radius;
        (x * x + y * y, reach * reach)
    }

    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, [x, y, radii]: [&[f32; FAN]; 3]) -> (f32x8<S>, f32x8<S>) {
        self.squares(
            f32x8::load_array_ref(simd, x) - self.centre.x,
            f32x8::load_array_ref(simd, y) - self.centre.y,
            radii,
        )
    }

    #[inline(always)]
    fn offer_leaf<S: Simd>(&mut self, simd: S, leaf: &Leaf, keys: &[i32; LEAF]) {
        let mut near = 0;
        for (part, keys) in keys.as_chunks::<FAN>().0.iter().enumerate() {
            let columns = [&leaf.x, &leaf.y, &leaf.radius].map(|column| &column.as_chunks::<FAN>().0[part]);
            near |= (may_touch(self.measure(simd, columns)) & self.may_win(simd, keys)) << (FAN * part);
        }
        for (circle, key) in ones(near).map(|at| (leaf.get(at % LEAF), keys[at % LEAF])) {
            if (key, circle.id) < self.limit
                && among(self.teams, circle.team)
                && Rounded::circle(self.centre, self.radius).touches(circle.centre.as_dvec2(), circle.radius.into())
            {
                self.keep((key, circle.id));
            }
        }
    }
}

/// A bit for each lane that rounding leaves any chance of touching.
#[inline(always)]
fn may_touch<S: Simd>((distances, reaches): (f32x8<S>, f32x8<S>)) -> u64 {
    distances.simd_le(reaches * MARGIN + f32::MIN_POSITIVE).to_bitmask()
}

impl RankedBvh {
    pub fn build(&mut self, bvh: &Bvh, value: impl Fn(UnitId) -> f32) {
        let key = |id| if id == UnitId::NONE { WORST.0 } else { key_of(value(id)) };
        self.leaves.clear();
        self.leaves.extend(bvh.leaves.iter().map(|leaf| std::array::from_fn(|at| key(leaf.get(at).id))));
        self.branches.clear();
        // A branch comes after its children.
        for branch in &bvh.branches {
            let mut best = RankedBranch::EMPTY;
            for at in ones(branch.used.into()) {
                let child = branch.children[at] as usize;
                if branch.holds_leaves {
                    best.set_best(at, &self.leaves[child], |at| bvh.leaves[child].get(at));
                } else {
                    best.set_best(at, &self.branches[child].keys, |at| self.branches[child].circle(at));
                }
            }
            self.branches.push(best);
        }
    }

    /// `bvh` is as it was for [`Self::build`]. Its leaves from `first_loose` on belong to no branch.
    pub fn find(&self, bvh: &Bvh, first_loose: usize, search: &mut BestSearch) {
        dispatch!(Level::new(), simd => {
            for root in bvh.root_indexes(search.teams) {
                self.find_under(simd, bvh, root, search);
            }
            for (leaf, keys) in bvh.leaves.iter().zip(&self.leaves).skip(first_loose) {
                search.offer_leaf(simd, leaf, keys);
            }
        });
    }

    /// Goes depth first, and opens the best child first.
    #[inline(always)]
    fn find_under<S: Simd>(&self, simd: S, bvh: &Bvh, root: usize, search: &mut BestSearch) {
        let mut parents = [(0, 0); MAX_DEPTH];
        let (mut depth, mut index, mut open) = (0, root, self.enter(simd, bvh, root, search));
        loop {
            let Some(at) = self.branches[index].best(simd, open, search) else {
                let Some(above) = usize::checked_sub(depth, 1) else { return };
                (depth, (index, open)) = (above, parents[above]);
                continue;
            };
            open &= !(1 << at);
            let child = bvh.branches[index].children[at] as usize;
            if bvh.branches[index].holds_leaves {
                search.offer_leaf(simd, &bvh.leaves[child], &self.leaves[child]);
            } else {
                parents[depth] = (index, open);
                (depth, index, open) = (depth + 1, child, self.enter(simd, bvh, child, search));
            }
        }
    }

    /// A bit for each child of a branch that may have to be opened. A search for one need not open a child whose best
    /// touches its circle, and takes the best of those at once.
    #[inline(always)]
    fn enter<S: Simd>(&self, simd: S, bvh: &Bvh, index: usize, search: &mut BestSearch) -> u64 {
        let (branch, ranked) = (&bvh.branches[index], &self.branches[index]);
        let gap = |min: &[f32; FAN], max: &[f32; FAN], centre: f32| {
            (f32x8::load_array_ref(simd, min) - centre).max(-f32x8::load_array_ref(simd, max) + centre).max(0.0)
        };
        let x = gap(&branch.min_x, &branch.max_x, search.centre.x);
        let y = gap(&branch.min_y, &branch.max_y, search.centre.y);
        if search.count == 1 {
            let (distances, reaches) = search.measure(simd, [&ranked.x, &ranked.y, &ranked.radius]);
            let touching = (distances * MARGIN + f32::MIN_POSITIVE).simd_lt(reaches).to_bitmask();
            if let Some(at) = ranked.best(simd, touching, search) {
                search.keep((ranked.keys[at], ranked.ids[at]));
            }
        }
        may_touch(search.squares(x, y, &branch.radius)) & u64::from(branch.used)
    }
}
