//! Queries that rank or count units.

use glam::{UVec2, Vec2};

use super::bvh::among;
use super::index::circle;
use super::shape::{Rounded, Shape};
use super::{Circle, QueryIndex};
use crate::base::id::UnitId;
use crate::storage::{Storage, Unit};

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
        self.query(storage, &Rounded::circle(centre, radius), teams, found);
        match ranking.by {
            RankBy::Health => keep_best(storage, ranking, found, Unit::health),
            RankBy::Progress => keep_best(storage, ranking, found, Unit::progress),
            RankBy::Distance => keep_best(storage, ranking, found, |unit| unit.position().distance_squared(centre)),
            RankBy::Data(key) => keep_best(storage, ranking, found, |unit| unit.data(key)),
        }
    }
}

#[inline(always)]
fn keep_best<'a>(storage: &'a Storage, ranking: Ranking, ids: &mut Vec<UnitId>, value: impl Fn(Unit<'a>) -> f32) {
    let sign = if ranking.lowest { 1.0 } else { -1.0 };
    let rank = |&id: &UnitId| (storage.readable(id).map_or(0.0, &value) * sign, id);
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
