//! Questions about the units round one unit, on its separation layer, as the step found them.

use glam::Vec2;

use super::anchored::{AnchoredBounds, anchored_limit};
use super::{Layer, solver};
use crate::spatial::hash_grid::Body;

pub(crate) struct Neighborhood<'a> {
    pub(super) layer: &'a Layer,
    pub(super) anchored: &'a AnchoredBounds,
    /// Of the unit that asks, which no answer includes.
    pub position: Vec2,
    pub radius: f32,
    pub(super) inverse_mass: f32,
}

impl Neighborhood<'_> {
    /// Whether any unit overlaps a circle.
    pub fn is_taken(&self, centre: Vec2, radius: f32) -> bool {
        self.any(centre, radius, |_| true)
    }

    /// Whether a node, or a unit of infinite mass, overlaps a circle.
    pub fn has_immovable(&self, centre: Vec2, radius: f32) -> bool {
        self.any(centre, radius, |index| self.layer.grid.bodies[index].inverse_mass == 0.0)
    }

    /// Whether a circle overlaps a unit that this one can hardly push: one that cannot move, or a far heavier one.
    pub fn has_anchored(&self, centre: Vec2, radius: f32) -> bool {
        self.any_anchored(centre, radius, |_| true)
    }

    /// The units in a circle that this one can hardly push.
    pub fn anchored_in(&self, centre: Vec2, radius: f32) -> Vec<Body> {
        let mut found = Vec::new();
        self.any_anchored(centre, radius, |body| {
            found.push(*body);
            false
        });
        found
    }

    /// The move that takes this unit, put on a spot, off each of the bodies in turn.
    pub fn push_off(&self, bodies: &[Body], spot: Vec2) -> Vec2 {
        bodies.iter().fold(Vec2::ZERO, |push, body| {
            let (away, apart) = (spot + push - body.centre, self.radius + body.radius);
            if body.overlaps(spot + push, self.radius) { push + away.normalize_or_zero() * apart - away } else { push }
        })
    }

    /// Whether a circle overlaps a unit that walks within 60 degrees of a direction, and is ahead along the mean of the
    /// two directions. So of two that walk side by side, only one waits for the other.
    pub fn has_mover_along(&self, centre: Vec2, radius: f32, direction: Vec2) -> bool {
        self.any(centre, radius, |index| {
            let heading = self.layer.grid.velocities[index].normalize_or_zero();
            let offset = self.layer.grid.bodies[index].centre - self.position;
            heading.dot(direction) > 0.5 && offset.dot(heading + direction) > 0.0
        })
    }

    /// Whether a circle overlaps a unit that walks more than 90 degrees off a direction.
    pub fn has_mover_against(&self, centre: Vec2, radius: f32, direction: Vec2) -> bool {
        self.any(centre, radius, |index| self.layer.grid.velocities[index].dot(direction) < 0.0)
    }

    /// Whether a circle overlaps a unit that walks.
    pub fn has_mover(&self, centre: Vec2, radius: f32) -> bool {
        self.any(centre, radius, |index| self.layer.grid.velocities[index] != Vec2::ZERO)
    }

    /// Whether a circle overlaps a unit that stands still.
    pub fn has_still(&self, centre: Vec2, radius: f32) -> bool {
        self.any(centre, radius, |index| self.layer.grid.velocities[index] == Vec2::ZERO)
    }

    /// Whether a circle overlaps a unit that was sent to a destination, and may have arrived.
    pub fn has_bound_for(&self, destination: Vec2, centre: Vec2, radius: f32) -> bool {
        self.any(centre, radius, |index| self.layer.destinations.get(index) == Some(&destination))
    }

    /// Whether a circle overlaps a unit that was sent to a destination, and stands still.
    pub fn has_arrived_at(&self, destination: Vec2, centre: Vec2, radius: f32) -> bool {
        let Layer { destinations, grid, .. } = self.layer;
        self.any(centre, radius, |index| {
            destinations.get(index) == Some(&destination) && grid.velocities[index] == Vec2::ZERO
        })
    }

    fn any_anchored(&self, centre: Vec2, radius: f32, mut test: impl FnMut(&Body) -> bool) -> bool {
        let (bodies, most) = (&self.layer.grid.bodies, anchored_limit(self.inverse_mass));
        self.inverse_mass > 0.0
            && self.anchored.may_overlap(centre, radius)
            && self.any(centre, radius, |index| bodies[index].inverse_mass <= most && test(&bodies[index]))
    }

    /// Looks at a bounded number of units, as separation does.
    fn any(&self, centre: Vec2, radius: f32, mut test: impl FnMut(usize) -> bool) -> bool {
        let grid = &self.layer.grid;
        let overlaps = |index: usize| {
            let body = &grid.bodies[index];
            body.centre != self.position && body.overlaps(centre, radius)
        };
        let mut found = false;
        for (index, level) in grid.levels.iter().enumerate() {
            let reach = level.reach(radius * 0.999).min(8);
            let most = if level.is_merged { 4 } else { 1 } * 2 * solver::PER_RUN * reach as usize;
            grid.ring(index).visit_runs(centre, reach, |run, rows| {
                found = found || run.take(most * rows).any(|at| overlaps(at) && test(at));
            });
        }
        found
    }
}
