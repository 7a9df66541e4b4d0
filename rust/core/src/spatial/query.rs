//! Finding units by where they are. Queries see living units as circles, and `teams` has a bit for each team wanted.

use glam::Vec2;

use super::Circle;
use super::bvh::{Nearest, Search};
use super::index::{QueryIndex, circle};
use super::shape::{Capsule, Rounded, Shape};
use crate::base::id::UnitId;
use crate::base::simd::{BLOCK, mask, ones, vectorised};
use crate::storage::Rows;
use crate::storage::Storage;

impl QueryIndex {
    /// Fills `found` with the units that touch a circle, lowest id first.
    pub fn query_circle(&mut self, storage: &Storage, centre: Vec2, radius: f32, teams: u32, found: &mut Vec<UnitId>) {
        self.query(storage, &Rounded::circle(centre, radius), teams, found);
        found.sort_unstable();
    }

    /// Fills `found` with the units that touch the rectangle between two corners, lowest id first.
    pub fn query_rect(&mut self, storage: &Storage, corner: Vec2, opposite: Vec2, teams: u32, found: &mut Vec<UnitId>) {
        let (min, max) = (corner.min(opposite).as_dvec2(), corner.max(opposite).as_dvec2());
        self.query(storage, &Rounded { min, max, radius: 0.0 }, teams, found);
        found.sort_unstable();
    }

    /// Fills `found` with the units that come within `radius` of a segment, the centre nearest to `from` first.
    pub fn query_segment(
        &mut self,
        storage: &Storage,
        from: Vec2,
        to: Vec2,
        radius: f32,
        teams: u32,
        found: &mut Vec<UnitId>,
    ) {
        let from = from.as_dvec2();
        self.query(storage, &Capsule { from, to: to.as_dvec2(), radius: radius.into() }, teams, found);
        let distance = |id| storage.unit(id).map_or(0.0, |unit| unit.position().as_dvec2().distance_squared(from));
        found.sort_by_cached_key(|&id| (distance(id).to_bits(), id));
    }

    /// The unit whose centre is nearest, and no farther than `max_distance`. Of two as near, the lower id.
    pub fn query_nearest(&mut self, storage: &Storage, point: Vec2, max_distance: f32, teams: u32) -> UnitId {
        self.nearest(storage, Nearest::new(point, max_distance, teams, &|_| true))
            .map_or(UnitId::NONE, |found| found.id)
    }

    /// The nearest unit that can be a target, among those that `accepts` takes.
    pub fn nearest_target(
        &mut self,
        storage: &Storage,
        point: Vec2,
        teams: u32,
        accepts: &dyn Fn(UnitId) -> bool,
    ) -> Option<Circle> {
        self.nearest(
            storage,
            Nearest::new(point, f32::INFINITY, teams, &|circle| circle.is_target() && accepts(circle.id)),
        )
    }

    fn nearest(&mut self, storage: &Storage, mut nearest: Nearest) -> Option<Circle> {
        match self.prepare_for_one_query(storage) {
            true => self.find_nearest(&mut nearest),
            false => storage.ordered_chunks().for_each(|chunk| scan(&chunk.rows, &mut nearest)),
        }
        nearest.found
    }

    /// Fills `found` in no fixed order.
    fn query(&mut self, storage: &Storage, shape: &impl Shape, teams: u32, found: &mut Vec<UnitId>) {
        let is_built = self.prepare_for_one_query(storage);
        self.query_prepared(storage, is_built, shape, teams, found);
    }

    /// `is_built` is what [`Self::prepare_for_one_query`] gave.
    pub(super) fn query_prepared(
        &self,
        storage: &Storage,
        is_built: bool,
        shape: &impl Shape,
        teams: u32,
        found: &mut Vec<UnitId>,
    ) {
        found.clear();
        let mut search = Search { shape, bounds: shape.bounds(), teams, found };
        match is_built {
            true => self.find(&mut search),
            false => storage.ordered_chunks().for_each(|chunk| scan(&chunk.rows, &mut search)),
        }
    }
}

/// A search that can do without the index.
trait Scan {
    fn may_match(&self, centre: Vec2, radius: f32) -> bool;
    fn offer(&mut self, circle: Circle);
}

impl<S: Shape> Scan for Search<'_, S> {
    #[inline(always)]
    fn may_match(&self, centre: Vec2, radius: f32) -> bool {
        self.bounds.meets(centre, centre, radius)
    }

    #[inline(always)]
    fn offer(&mut self, circle: Circle) {
        Self::offer(self, circle);
    }
}

impl Scan for Nearest<'_> {
    #[inline(always)]
    fn may_match(&self, centre: Vec2, _radius: f32) -> bool {
        self.point.distance_squared(centre) <= self.best.0
    }

    #[inline(always)]
    fn offer(&mut self, circle: Circle) {
        Self::offer(self, circle);
    }
}

vectorised! {
    fn scan<S: Scan>(rows: &Rows, search: &mut S) {
        let mut spare = [0.0; BLOCK];
        for (first, centres) in (0..).step_by(BLOCK).zip(rows.position.chunks(BLOCK)) {
            let radii = rows.values.radius.block(first, &mut spare);
            let mut near = [0; BLOCK];
            for ((near, &centre), &radius) in near.iter_mut().zip(centres).zip(radii) {
                *near = u8::from(search.may_match(centre, radius));
            }
            ones(mask(&near)).filter_map(|row| circle(rows, first + row)).for_each(|circle| search.offer(circle));
        }
    }
}
