//! Keeps the tree true to the table, and builds it only once that is cheaper than going without.
//!
//! A few queries after a step just scan the table. Many build the tree. Units that change after that are struck from
//! it and kept in loose leaves at its end, until scanning those has cost as much as building it again.

use super::bvh::{LEAF, Leaf, Nearest, Search, Tree};
use super::hilbert::{Circle, Sorter};
use super::shape::Shape;
use crate::base::id::UnitId;
use crate::storage::Storage;
use crate::storage::{Rows, flags::unit};

/// How many scans of the table cost about as much as building the tree.
const SCANS_PER_BUILD: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Index {
    tree: Tree,
    /// Whether the tree holds every unit that is not in `noted` as it is now.
    built: bool,
    noted: Vec<UnitId>,
    /// By slot, for baked units and for nodes: where in the leaves it was last put.
    places: [Vec<u32>; 2],
    /// The leaves from this one on are loose.
    packed: usize,
    loose: usize,
    erased: usize,
    /// Circles that were looked at since the last build, and that a fresh tree would have spared.
    wasted: usize,
    /// Queries since units last moved, and in the step before.
    asked: [usize; 2],
    circles: Vec<Circle>,
    sorter: Sorter,
}

/// A row as queries see it, if they do.
#[inline(always)]
pub(crate) fn circle(rows: &Rows, row: usize) -> Option<Circle> {
    let (radius, team) = (rows.values.radius.get(row), rows.values.team.get(row));
    let seen = radius > 0.0 && !rows.has(row, unit::DESPAWNED | unit::DEAD);
    seen.then_some(Circle { centre: rows.position[row], radius, team, id: rows.ids[row] })
}

impl Index {
    pub fn outdate(&mut self) {
        (self.built, self.wasted, self.asked) = (false, 0, [0, self.asked[0]]);
        self.noted.clear();
    }

    #[inline]
    pub fn note(&mut self, ids: &[UnitId]) {
        if !self.built {
            return;
        }
        if self.noted.len() + ids.len() > 64 + self.circles.len() / 4 {
            self.outdate();
        } else {
            self.noted.extend_from_slice(ids);
        }
    }

    /// Gets ready for one query. False: scan the table instead.
    pub fn consult(&mut self, storage: &Storage) -> bool {
        self.asked[0] += 1;
        self.catch_up(storage);
        self.wasted += if self.built { self.loose + self.erased / LEAF } else { storage.len() };
        // A game that asked much after the last step will do so again.
        if self.wasted > SCANS_PER_BUILD * storage.len() || !self.built && self.asked[1] > SCANS_PER_BUILD {
            self.build(storage);
        }
        self.built
    }

    /// Gets ready for a query by every unit.
    pub fn make_exact(&mut self, storage: &Storage) {
        self.catch_up(storage);
        if !self.built || self.loose + self.erased / LEAF > LEAF {
            self.build(storage);
        }
    }

    fn build(&mut self, storage: &Storage) {
        self.circles.clear();
        for rows in storage.ordered_chunks().map(|chunk| &chunk.rows) {
            self.circles.reserve(rows.len());
            for row in 0..rows.len() {
                self.circles.extend(circle(rows, row));
            }
        }
        self.sorter.sort(&mut self.circles);
        self.tree.pack(&self.circles);
        self.places[0].resize(storage.baked_slots().slots.len(), 0);
        self.places[1].resize(storage.node_slots().slots.len(), 0);
        for (first, leaf) in (0..).step_by(LEAF).zip(&self.tree.leaves) {
            for (at, id) in (0..LEAF).map(|at| (at, leaf.get(at).id)).filter(|&(_, id)| id != UnitId::NONE) {
                self.places[usize::from(id.is_node())][id.index()] = (first + at) as u32;
            }
        }
        (self.built, self.packed, self.loose, self.erased, self.wasted) = (true, self.tree.leaves.len(), 0, 0, 0);
    }

    fn catch_up(&mut self, storage: &Storage) {
        // Oldest first: a unit must be struck out before the next one in its slot takes over its entry in `places`.
        for at in 0..self.noted.len() {
            let id = self.noted[at];
            let now = storage.unit(id).and_then(|unit| circle(unit.rows, unit.row));
            match (self.place(id), now) {
                (Some((leaf, at)), Some(now)) if leaf >= self.packed || self.tree.leaves[leaf].get(at) == now => {
                    self.tree.leaves[leaf].set(at, now);
                }
                (place, _) => {
                    if let Some((leaf, at)) = place {
                        self.tree.leaves[leaf].erase(at);
                        self.erased += 1;
                    }
                    now.into_iter().for_each(|now| self.add_loose(now));
                }
            }
        }
        self.noted.clear();
    }

    fn add_loose(&mut self, circle: Circle) {
        let place = self.packed * LEAF + self.loose;
        self.loose += 1;
        self.tree.leaves.resize(place / LEAF + 1, Leaf::EMPTY);
        self.tree.leaves[place / LEAF].set(place % LEAF, circle);
        let places = &mut self.places[usize::from(circle.id.is_node())];
        places.resize(places.len().max(circle.id.index() + 1), 0);
        places[circle.id.index()] = place as u32;
    }

    /// The leaf that holds a unit, and where in it.
    #[inline]
    fn place(&self, id: UnitId) -> Option<(usize, usize)> {
        let place = *self.places[usize::from(id.is_node())].get(id.index())? as usize;
        let (leaf, at) = (place / LEAF, place % LEAF);
        (id != UnitId::NONE && self.tree.leaves.get(leaf)?.get(at).id == id).then_some((leaf, at))
    }

    #[inline]
    pub fn get(&self, id: UnitId) -> Option<Circle> {
        self.place(id).map(|(leaf, at)| self.tree.leaves[leaf].get(at))
    }

    pub fn find(&self, search: &mut Search<impl Shape>) {
        self.tree.find(search);
        self.tree.leaves[self.packed..].iter().for_each(|leaf| leaf.find(search));
    }

    pub fn approach(&self, nearest: &mut Nearest) {
        self.tree.approach(nearest);
        self.tree.leaves[self.packed..].iter().for_each(|leaf| leaf.approach(nearest));
    }
}
