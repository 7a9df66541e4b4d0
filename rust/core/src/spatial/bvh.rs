//! A bounding volume hierarchy over circles, with a root per team. It is built in one pass from sorted circles, and a
//! search tests all the children of a branch at once.

use glam::Vec2;

use super::shape::{Bounds, Shape};
use crate::base::id::UnitId;
use crate::base::simd::{ones, vectorised};

/// Circles in a leaf.
pub(crate) const LEAF: usize = 16;
/// Children of a branch.
pub(super) const FAN: usize = 8;

/// With this many circles of a leaf near a shape, all of it is tested in one go.
const MIN_TESTED_AT_ONCE: u32 = 8;

/// A unit as queries see it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Circle {
    pub centre: Vec2,
    pub radius: f32,
    /// Its team, plus [`PROJECTILE`] if it is one. Projectiles so get roots of their own, and still match their team.
    pub team: u8,
    pub id: UnitId,
}

/// One more than the highest team.
pub(crate) const PROJECTILE: u8 = 32;

impl Circle {
    /// Whether it can be engaged and homed in on.
    #[inline]
    pub fn is_target(self) -> bool {
        self.team < PROJECTILE
    }
}

/// Unlike `f32::max`, it is one instruction. NaN gives `least`.
#[inline(always)]
fn at_least(least: f32, value: f32) -> f32 {
    if value > least { value } else { least }
}

/// An empty place has NaN for `x`, which fails every comparison.
#[derive(Debug, Clone)]
pub(crate) struct Leaf {
    pub(super) x: [f32; LEAF],
    pub(super) y: [f32; LEAF],
    pub(super) radius: [f32; LEAF],
    team: [u8; LEAF],
    id: [UnitId; LEAF],
}

impl Leaf {
    pub const EMPTY: Self =
        Self { x: [f32::NAN; _], y: [0.0; _], radius: [0.0; _], team: [0; _], id: [UnitId::NONE; _] };

    #[inline(always)]
    pub fn get(&self, at: usize) -> Circle {
        let centre = Vec2::new(self.x[at], self.y[at]);
        Circle { centre, radius: self.radius[at], team: self.team[at], id: self.id[at] }
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, circle: Circle) {
        (self.x[at], self.y[at], self.radius[at]) = (circle.centre.x, circle.centre.y, circle.radius);
        (self.team[at], self.id[at]) = (circle.team, circle.id);
    }

    pub fn erase(&mut self, at: usize) {
        (self.x[at], self.id[at]) = (f32::NAN, UnitId::NONE);
    }

    #[inline(always)]
    fn meets(&self, at: usize, bounds: Bounds) -> bool {
        let centre = Vec2::new(self.x[at], self.y[at]);
        bounds.meets(centre, centre, self.radius[at])
    }

    #[inline(always)]
    fn find(&self, search: &mut Search<impl Shape>) {
        let near = bits::<LEAF>(
            #[inline(always)]
            |at| self.meets(at, search.bounds),
        );
        if near.count_ones() < MIN_TESTED_AT_ONCE {
            return ones(near).for_each(|at| search.offer(self.get(at)));
        }
        let wanted = bits::<LEAF>(
            #[inline(always)]
            |at| among(search.teams, self.team[at]),
        );
        // Every id is written, and only those found are kept, so that no branch depends on which they are.
        let found = near & wanted & self.touching(search.shape);
        let mut kept = search.found.len();
        search.found.extend_from_slice(&self.id);
        for at in 0..LEAF {
            search.found[kept] = self.id[at];
            kept += (found >> at & 1) as usize;
        }
        search.found.truncate(kept);
    }

    /// A bit for each circle that touches a shape.
    #[inline(always)]
    fn touching(&self, shape: &impl Shape) -> u64 {
        bits::<LEAF>(
            #[inline(always)]
            |at| shape.touches(Vec2::new(self.x[at], self.y[at]).as_dvec2(), self.radius[at].into()),
        )
    }

    #[inline(always)]
    pub fn find_nearest(&self, nearest: &mut Nearest) {
        let distance = |at: usize| nearest.point.distance_squared(Vec2::new(self.x[at], self.y[at]));
        for at in ones(bits::<LEAF>(
            #[inline(always)]
            |at| distance(at) <= nearest.best.0,
        )) {
            nearest.offer(self.get(at));
        }
    }
}

/// A bit for each lane that passes.
#[inline(always)]
pub(super) fn bits<const LANES: usize>(test: impl Fn(usize) -> bool) -> u64 {
    let mut bits = 0u32;
    for at in 0..LANES {
        bits |= u32::from(test(at)) << at;
    }
    bits.into()
}

/// Whether a team is in a mask of teams.
#[inline(always)]
pub(crate) fn among(teams: u32, team: u8) -> bool {
    teams.wrapping_shr(team.into()) & 1 != 0
}

/// A search for all that touch a shape.
pub(crate) struct Search<'a, S> {
    pub shape: &'a S,
    pub bounds: Bounds,
    pub teams: u32,
    pub found: &'a mut Vec<UnitId>,
}

impl<S: Shape> Search<'_, S> {
    #[inline(always)]
    pub fn offer(&mut self, circle: Circle) {
        if among(self.teams, circle.team) && self.shape.touches(circle.centre.as_dvec2(), circle.radius.into()) {
            self.found.push(circle.id);
        }
    }
}

/// A search for the nearest centre. Of two as near, the lower id wins.
pub(crate) struct Nearest<'a> {
    pub point: Vec2,
    pub teams: u32,
    /// It is asked only about circles that would be the nearest so far.
    accepts: &'a dyn Fn(Circle) -> bool,
    /// The squared distance and the id to beat.
    pub best: (f32, UnitId),
    pub found: Option<Circle>,
}

impl<'a> Nearest<'a> {
    pub fn new(point: Vec2, max_distance: f32, teams: u32, accepts: &'a dyn Fn(Circle) -> bool) -> Self {
        Self { point, teams, accepts, best: (max_distance * max_distance, UnitId(i64::MAX)), found: None }
    }

    #[inline(always)]
    pub fn offer(&mut self, circle: Circle) {
        let rank = (self.point.distance_squared(circle.centre), circle.id);
        if rank < self.best && among(self.teams, circle.team) && (self.accepts)(circle) {
            (self.best, self.found) = (rank, Some(circle));
        }
    }
}

/// What a parent knows of a child.
#[derive(Clone, Copy)]
struct Summary {
    /// The bounds of the centres.
    min: Vec2,
    max: Vec2,
    /// The largest radius.
    radius: f32,
    /// The lowest id. With it, a search for the nearest need not visit every circle of a heap on one spot.
    id: UnitId,
}

impl Summary {
    const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY, radius: 0.0, id: UnitId(i64::MAX) };

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        let radius = at_least(self.radius, other.radius);
        Self { min: self.min.min(other.min), max: self.max.max(other.max), radius, id: self.id.min(other.id) }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Branch {
    pub min_x: [f32; FAN],
    pub min_y: [f32; FAN],
    pub max_x: [f32; FAN],
    pub max_y: [f32; FAN],
    pub radius: [f32; FAN],
    id: [UnitId; FAN],
    pub children: [u32; FAN],
    /// A bit per child.
    pub used: u8,
    pub holds_leaves: bool,
}

impl Branch {
    /// A bit for each child that may hold a circle within the bounds.
    #[inline(always)]
    fn meeting(&self, bounds: Bounds) -> u64 {
        let met = bits::<FAN>(
            #[inline(always)]
            |at| bounds.meets(self.corners(at).0, self.corners(at).1, self.radius[at]),
        );
        met & u64::from(self.used)
    }

    #[inline(always)]
    fn corners(&self, at: usize) -> (Vec2, Vec2) {
        (Vec2::new(self.min_x[at], self.min_y[at]), Vec2::new(self.max_x[at], self.max_y[at]))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bvh {
    /// Leaves that are added after building belong to no branch.
    pub leaves: Vec<Leaf>,
    pub(super) branches: Vec<Branch>,
    /// Each team that has units, and its branch.
    roots: Vec<(u8, usize)>,
}

impl Bvh {
    /// `circles` are sorted by team.
    pub fn build(&mut self, mut circles: &[Circle]) {
        self.leaves.clear();
        self.branches.clear();
        self.roots.clear();
        while let Some(&Circle { team, .. }) = circles.first() {
            let (own, rest) = circles.split_at(circles.partition_point(|circle| circle.team == team));
            let mut per_child = LEAF;
            while per_child * FAN < own.len() {
                per_child *= FAN;
            }
            self.add_branch(own, per_child);
            self.roots.push((team, self.branches.len() - 1));
            circles = rest;
        }
    }

    /// Each child takes `per_child` circles.
    fn add_branch(&mut self, circles: &[Circle], per_child: usize) -> Summary {
        let mut branch = Branch { holds_leaves: per_child == LEAF, ..Branch::default() };
        let mut all = Summary::EMPTY;
        for (at, part) in circles.chunks(per_child).enumerate() {
            let child = if branch.holds_leaves { self.add_leaf(part) } else { self.add_branch(part, per_child / FAN) };
            branch.children[at] = if branch.holds_leaves { self.leaves.len() } else { self.branches.len() } as u32 - 1;
            (branch.min_x[at], branch.min_y[at]) = child.min.into();
            (branch.max_x[at], branch.max_y[at]) = child.max.into();
            (branch.radius[at], branch.id[at]) = (child.radius, child.id);
            branch.used |= 1 << at;
            all = all.union(child);
        }
        self.branches.push(branch);
        all
    }

    fn add_leaf(&mut self, circles: &[Circle]) -> Summary {
        let mut leaf = Leaf::EMPTY;
        let mut all = Summary::EMPTY;
        for (at, &circle) in (0..LEAF).zip(circles) {
            leaf.set(at, circle);
            all = all.union(Summary { min: circle.centre, max: circle.centre, radius: circle.radius, id: circle.id });
        }
        self.leaves.push(leaf);
        all
    }

    pub(super) fn root_indexes(&self, teams: u32) -> impl Iterator<Item = usize> {
        self.roots.iter().filter(move |&&(team, _)| among(teams, team)).map(|&(_, root)| root)
    }

    fn roots(&self, teams: u32) -> impl Iterator<Item = &Branch> {
        self.root_indexes(teams).map(|root| &self.branches[root])
    }

    pub fn find(&self, search: &mut Search<impl Shape>) {
        self.roots(search.teams).for_each(|root| find(self, root, search));
    }

    pub fn find_nearest(&self, nearest: &mut Nearest) {
        self.roots(nearest.teams).for_each(|root| find_nearest(self, root, nearest));
    }
}

vectorised! {
    fn find<S: Shape>(bvh: &Bvh, branch: &Branch, search: &mut Search<S>) {
        for at in ones(branch.meeting(search.bounds)) {
            let (min, max) = branch.corners(at);
            let child = branch.children[at] as usize;
            match (search.shape.may_touch(min, max, branch.radius[at]), branch.holds_leaves) {
                (true, true) => bvh.leaves[child].find(search),
                (true, false) => find(bvh, &bvh.branches[child], search),
                (false, _) => {}
            }
        }
    }
}

vectorised! {
    /// Searches leaves that belong to no branch. Most hold nothing near, which is quicker to tell than what they hold.
    pub(super) fn find_in_leaves<S: Shape>(leaves: &[Leaf], search: &mut Search<S>) {
        let bounds = search.bounds;
        for leaf in leaves {
            if (0..LEAF).fold(false, |any, at| any | leaf.meets(at, bounds)) {
                leaf.find(search);
            }
        }
    }
}

vectorised! {
    /// Visits the nearest child first, as what is found there rules out most of the others.
    fn find_nearest(bvh: &Bvh, branch: &Branch, nearest: &mut Nearest) {
        // Squared distances are compared by their bits, which sort alike. u32::MAX marks a child as absent or visited.
        let mut distances = [u32::MAX; FAN];
        for (at, distance) in distances.iter_mut().enumerate() {
            let (min, max) = branch.corners(at);
            let gap = |point: f32, min: f32, max: f32| at_least(0.0, at_least(min - point, point - max));
            let (x, y) = (gap(nearest.point.x, min.x, max.x), gap(nearest.point.y, min.y, max.y));
            *distance = (x * x + y * y).to_bits() | (u32::from(branch.used) >> at & 1).wrapping_sub(1);
        }
        loop {
            let least = distances.into_iter().fold(u32::MAX, u32::min);
            if least > nearest.best.0.to_bits() {
                return;
            }
            let ties = bits::<FAN>(#[inline(always)] |at| distances[at] == least);
            let mut at = ties.trailing_zeros() as usize % FAN;
            for other in ones(ties & (ties - 1)) {
                at = if branch.id[other] < branch.id[at] { other } else { at };
            }
            if (least, branch.id[at]) >= (nearest.best.0.to_bits(), nearest.best.1) {
                return;
            }
            for (other, distance) in distances.iter_mut().enumerate() {
                *distance |= u32::from(other as u32 == at as u32).wrapping_neg();
            }
            match branch.holds_leaves {
                true => bvh.leaves[branch.children[at] as usize].find_nearest(nearest),
                false => find_nearest(bvh, &bvh.branches[branch.children[at] as usize], nearest),
            }
        }
    }
}
