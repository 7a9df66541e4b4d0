//! Keeps a BVH in step with the rows, and builds it only once that is cheaper than scanning them.
//!
//! The first few queries after a step scan the rows. More than that build the BVH. A unit that changes after that is
//! erased from it and appended to overflow leaves, until scanning those has cost as much as a rebuild.

use super::batch_nearest::{BatchNearest, Seeker};
use super::bvh::{Bvh, Circle, LEAF, Leaf, Nearest, PROJECTILE, Search, among, find_in_leaves};
use super::hilbert::Sorter;
use super::rank::Rankings;
use super::shape::Shape;
use crate::base::id::UnitId;
use crate::storage::Storage;
use crate::storage::{Rows, flags::unit};

/// How many scans of the table cost about as much as building the BVH.
const SCANS_PER_BUILD: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct QueryIndex {
    pub(super) bvh: Bvh,
    /// Whether the BVH holds every unit that is not in `dirty` as it is now.
    built: bool,
    dirty: Vec<UnitId>,
    /// By slot, for baked units and for nodes: where in the leaves it was last put.
    places: [Vec<u32>; 2],
    pub(super) first_overflow_leaf: usize,
    /// How many circles are in overflow leaves.
    overflow: usize,
    /// How many circles have been erased since the last build.
    erased: usize,
    /// Circles that were looked at since the last build, and that a fresh BVH would have spared.
    wasted: usize,
    /// Queries since units last moved, and in the step before.
    queries: [usize; 2],
    circles: Vec<Circle>,
    /// This and the batch are made on first use, so that a world that asks little holds little.
    sorter: Option<Box<Sorter>>,
    batch: Option<Box<BatchNearest>>,
    pub(super) rankings: Rankings,
}

/// A row as queries see it. They do not see the dead, nor a radius of 0.
#[inline(always)]
pub(crate) fn circle(rows: &Rows, row: usize) -> Option<Circle> {
    let radius = rows.values.radius.get(row);
    let team = rows.values.team.get(row) + u8::from(rows.values.is_projectile.get(row)) * PROJECTILE;
    let seen = radius > 0.0 && !rows.has(row, unit::DESPAWNED | unit::DEAD);
    seen.then_some(Circle { centre: rows.position[row], radius, team, id: rows.ids[row] })
}

impl QueryIndex {
    /// Forgets where every unit is.
    pub fn invalidate(&mut self) {
        self.built = false;
        self.wasted = 0;
        self.queries = [0, self.queries[0]];
        self.dirty.clear();
    }

    /// Notes that these units may come, go, move, or change their radius, team or health.
    #[inline]
    pub fn mark_dirty(&mut self, ids: &[UnitId]) {
        if !self.built {
            return;
        }
        if self.dirty.len() + ids.len() > 64 + self.circles.len() / 4 {
            self.invalidate();
        } else {
            self.dirty.extend_from_slice(ids);
        }
    }

    /// False: scan the rows instead.
    pub fn prepare_for_one_query(&mut self, storage: &Storage) -> bool {
        self.queries[0] += 1;
        self.flush_dirty(storage);
        self.wasted += if self.built { self.overflow + self.erased / LEAF } else { storage.len() };
        // A game that asked much after the last step will do so again.
        if self.wasted > SCANS_PER_BUILD * storage.len() || !self.built && self.queries[1] > SCANS_PER_BUILD {
            self.build(storage);
        }
        self.built
    }

    /// Builds the BVH unless it is nearly as good as new.
    pub fn prepare_for_many_queries(&mut self, storage: &Storage) {
        self.flush_dirty(storage);
        if !self.built || self.overflow + self.erased / LEAF > LEAF {
            self.build(storage);
        }
    }

    fn build(&mut self, storage: &Storage) {
        self.circles.clear();
        for rows in storage.ordered_chunks().map(|chunk| &chunk.rows) {
            self.circles.reserve(rows.len());
            for row in 0..rows.len() {
                if let Some(circle) = circle(rows, row) {
                    self.circles.push(circle);
                }
            }
        }
        self.sorter.get_or_insert_default().sort(&mut self.circles);
        self.bvh.build(&self.circles);
        self.places[0].resize(storage.baked_slots().slots.len(), 0);
        self.places[1].resize(storage.node_slots().slots.len(), 0);
        for (first, leaf) in (0..).step_by(LEAF).zip(&self.bvh.leaves) {
            for at in 0..LEAF {
                let id = leaf.get(at).id;
                if id != UnitId::NONE {
                    self.places[usize::from(id.is_node())][id.index()] = (first + at) as u32;
                }
            }
        }
        self.built = true;
        self.rankings.invalidate();
        self.first_overflow_leaf = self.bvh.leaves.len();
        self.overflow = 0;
        self.erased = 0;
        self.wasted = 0;
    }

    fn flush_dirty(&mut self, storage: &Storage) {
        // Oldest first: a unit must be erased before the next one in its slot takes over its entry in `places`.
        for at in 0..self.dirty.len() {
            let id = self.dirty[at];
            let now = storage.unit(id).and_then(|unit| circle(unit.rows, unit.row));
            match (self.place(id), now) {
                (Some((leaf, at)), Some(now))
                    if leaf >= self.first_overflow_leaf || self.bvh.leaves[leaf].get(at) == now =>
                {
                    self.bvh.leaves[leaf].set(at, now);
                }
                (place, _) => {
                    if let Some((leaf, at)) = place {
                        self.bvh.leaves[leaf].erase(at);
                        self.erased += 1;
                    }
                    if let Some(now) = now {
                        self.add_to_overflow(now);
                    }
                }
            }
        }
        self.dirty.clear();
    }

    fn add_to_overflow(&mut self, circle: Circle) {
        let place = self.first_overflow_leaf * LEAF + self.overflow;
        self.overflow += 1;
        self.bvh.leaves.resize(place / LEAF + 1, Leaf::EMPTY);
        self.bvh.leaves[place / LEAF].set(place % LEAF, circle);
        let places = &mut self.places[usize::from(circle.id.is_node())];
        places.resize(places.len().max(circle.id.index() + 1), 0);
        places[circle.id.index()] = place as u32;
    }

    /// The leaf that holds a unit, and where in it.
    #[inline]
    fn place(&self, id: UnitId) -> Option<(usize, usize)> {
        let place = *self.places[usize::from(id.is_node())].get(id.index())? as usize;
        let (leaf, at) = (place / LEAF, place % LEAF);
        (id != UnitId::NONE && self.bvh.leaves.get(leaf)?.get(at).id == id).then_some((leaf, at))
    }

    #[inline]
    pub fn get(&self, id: UnitId) -> Option<Circle> {
        self.place(id).map(|(leaf, at)| self.bvh.leaves[leaf].get(at))
    }

    pub fn find(&self, search: &mut Search<impl Shape>) {
        self.bvh.find(search);
        find_in_leaves(&self.bvh.leaves[self.first_overflow_leaf..], search);
    }

    /// Works out the nearest target of many units at once, for [`Self::find_nearest_to`]. Each group is the seekers of
    /// one mask of teams. The answers last until the next call, so it belongs just before they are asked for.
    pub fn search_in_batches<'a>(&mut self, groups: impl Iterator<Item = (u32, &'a mut [Seeker])>) {
        if let Some(batch) = &mut self.batch {
            batch.clear();
        }
        for (teams, seekers) in groups {
            let circles = self.bvh.leaves.iter().flat_map(|leaf| (0..LEAF).map(|at| leaf.get(at)));
            let is_wanted =
                |circle: &Circle| circle.id != UnitId::NONE && circle.is_target() && among(teams, circle.team);
            self.batch.get_or_insert_default().search(seekers, circles.filter(is_wanted));
        }
    }

    /// As [`Self::find_nearest`] from where a baked unit is, and at once if a batch has the answer.
    #[inline]
    pub fn find_nearest_to(&self, seeker: UnitId, nearest: &mut Nearest) {
        if let Some(circle) = self.batch.as_ref().and_then(|batch| batch.get(seeker)) {
            nearest.offer(circle);
            // Only a search that refused the circle has farther ones to look at.
            if nearest.best <= (nearest.point.distance_squared(circle.centre), circle.id) {
                return;
            }
        }
        self.find_nearest(nearest);
    }

    pub fn find_nearest(&self, nearest: &mut Nearest) {
        self.bvh.find_nearest(nearest);
        self.bvh.leaves[self.first_overflow_leaf..].iter().for_each(|leaf| leaf.find_nearest(nearest));
    }
}
