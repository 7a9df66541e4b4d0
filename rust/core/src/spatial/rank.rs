//! Queries that rank or count units.

use glam::{UVec2, Vec2};

use super::bvh::among;
use super::index::circle;
use super::ranked_bvh::{BestSearch, Rank, RankedBvh};
use super::shape::{Rounded, Shape};
use super::{Circle, QueryIndex};
use crate::base::id::UnitId;
use crate::storage::Storage;

/// What [`QueryIndex::query_best`] ranks units by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RankBy<'a> {
    Health,
    Progress,
    /// From the query's centre to the unit's.
    Distance,
    /// The game's own number with this key.
    Data(&'a str),
}

/// Which units to choose among those that touch a circle.
#[derive(Debug, Clone, Copy)]
pub struct Ranking<'a> {
    pub by: RankBy<'a>,
    pub count: usize,
    pub lowest: bool,
}

/// The most rankings that are kept, and the most units that one is asked for.
const MAX_RANKINGS: usize = 8;
const MAX_RANKED_COUNT: usize = 32;

/// Ranking every unit costs about as much as choosing among this part of them.
const RANKING_COST: usize = 3;

impl Ranking<'_> {
    /// The lowest is the best.
    #[inline(always)]
    fn value(&self, storage: &Storage, id: UnitId, centre: Vec2) -> f32 {
        let value = storage.readable(id).map_or(0.0, |unit| match self.by {
            RankBy::Health => unit.health(),
            RankBy::Progress => unit.progress(),
            RankBy::Distance => unit.position().distance_squared(centre),
            RankBy::Data(key) => unit.data(key),
        });
        if self.lowest { value } else { -value }
    }
}

/// One way to rank, which queries have asked for.
#[derive(Debug, Default)]
struct KeptRanking {
    /// The field, or else the key of the game's own number; and whether the lowest is best.
    name: (Option<RankBy<'static>>, Option<String>, bool),
    /// How many units they have chosen among, since units last changed.
    candidates: usize,
    is_built: bool,
    ranked: RankedBvh,
}

/// Many queries in a row, with no change of any unit between them, share one ranking of all units.
#[derive(Debug, Default)]
pub(super) struct Rankings {
    /// The [`Storage::version`] that they hold for.
    version: u64,
    kept: Vec<KeptRanking>,
    found: Vec<Rank>,
}

impl Rankings {
    pub fn invalidate(&mut self) {
        for kept in &mut self.kept {
            (kept.candidates, kept.is_built) = (0, false);
        }
    }

    /// Its place in `kept`. `None` for a ranking that cannot be shared.
    fn find(&mut self, storage: &Storage, ranking: Ranking) -> Option<usize> {
        let (field, key) = match ranking.by {
            _ if !(1..=MAX_RANKED_COUNT).contains(&ranking.count) => return None,
            RankBy::Distance => return None,
            RankBy::Health => (Some(RankBy::Health), None),
            RankBy::Progress => (Some(RankBy::Progress), None),
            RankBy::Data(key) => (None, Some(key)),
        };
        if std::mem::replace(&mut self.version, storage.version()) != storage.version() {
            self.invalidate();
        }
        let is_it =
            |kept: &KeptRanking| (kept.name.0, kept.name.1.as_deref(), kept.name.2) == (field, key, ranking.lowest);
        self.kept.iter().position(is_it).or_else(|| {
            self.kept.truncate(MAX_RANKINGS - 1);
            self.kept
                .push(KeptRanking { name: (field, key.map(str::to_owned), ranking.lowest), ..KeptRanking::default() });
            Some(self.kept.len() - 1)
        })
    }
}

impl QueryIndex {
    /// Fills `found` with the best of the units that touch a circle, best first. Of two as good, the lower id is first.
    pub fn query_best(
        &mut self,
        storage: &Storage,
        centre: Vec2,
        radius: f32,
        teams: u32,
        ranking: Ranking,
        found: &mut Vec<UnitId>,
    ) {
        let shape = Rounded::circle(centre, radius);
        let value = |id| ranking.value(storage, id, centre);
        let is_built = self.prepare_for_one_query(storage);
        let place = is_built.then(|| self.rankings.find(storage, ranking)).flatten();
        if let Some(kept) = place.map(|place| &mut self.rankings.kept[place])
            && kept.candidates > storage.len() / RANKING_COST
        {
            if !std::mem::replace(&mut kept.is_built, true) {
                kept.ranked.build(&self.bvh, value);
            }
            let mut search = BestSearch::new(centre, radius, teams, ranking.count, &mut self.rankings.found);
            kept.ranked.find(&self.bvh, self.first_overflow_leaf, &mut search);
            found.clear();
            return found.extend(self.rankings.found.iter().map(|&(_, id)| id));
        }
        self.query_prepared(storage, is_built, &shape, teams, found);
        if let Some(place) = place {
            self.rankings.kept[place].candidates += found.len();
        }
        keep_best(ranking, found, value);
    }
}

#[inline(always)]
fn keep_best(ranking: Ranking, ids: &mut Vec<UnitId>, value: impl Fn(UnitId) -> f32) {
    let rank = |&id: &UnitId| (value(id), id);
    if ranking.count == 1 {
        let best = ids.iter().map(rank).reduce(|best, next| if next < best { next } else { best });
        ids.clear();
        return ids.extend(best.map(|(_, id)| id));
    }
    let mut ranked: Vec<(f32, UnitId)> = ids.iter().map(rank).collect();
    let order = |a: &(f32, UnitId), b: &(f32, UnitId)| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal);
    if ranking.count < ranked.len() {
        ranked.select_nth_unstable_by(ranking.count, order);
        ranked.truncate(ranking.count);
    }
    ranked.sort_unstable_by(order);
    ids.clear();
    ids.extend(ranked.into_iter().map(|(_, id)| id));
}

/// Visits every unit of these teams that queries see.
#[inline(always)]
fn for_each_circle(storage: &Storage, teams: u32, mut visit: impl FnMut(Circle)) {
    for rows in storage.ordered_chunks().map(|chunk| &chunk.rows) {
        for row in 0..rows.len() {
            if let Some(circle) = circle(rows, row).filter(|circle| among(teams, circle.team)) {
                visit(circle);
            }
        }
    }
}

/// Fills `found` with the units that do not touch a circle, lowest id first.
pub(crate) fn query_outside(storage: &Storage, centre: Vec2, radius: f32, teams: u32, found: &mut Vec<UnitId>) {
    let shape = Rounded::circle(centre, radius);
    found.clear();
    for_each_circle(storage, teams, |circle| {
        if !shape.touches(circle.centre.as_dvec2(), circle.radius.into()) {
            found.push(circle.id);
        }
    });
    found.sort_unstable();
}

/// Counts, up to 255, the units whose centre is in each cell of a grid that lies between two corners. `counts` has a
/// byte for each cell, row by row. A cell includes its top and left edges.
pub(crate) fn count_density(storage: &Storage, min: Vec2, max: Vec2, size: UVec2, teams: u32, counts: &mut [u8]) {
    let cells = size.as_dvec2();
    let extent = max.as_dvec2() - min.as_dvec2();
    for_each_circle(storage, teams, |circle| {
        if circle.centre.cmpge(min).all() && circle.centre.cmplt(max).all() {
            let cell = ((circle.centre.as_dvec2() - min.as_dvec2()) * cells / extent).as_uvec2().min(size - 1);
            let count = &mut counts[cell.y as usize * size.x as usize + cell.x as usize];
            *count = count.saturating_add(1);
        }
    });
}
