//! The walls as units meet them: as circles with pathfinding, and as points without.

use glam::Vec2;

use super::{Obstacles, Pathfinder, WallHit};

#[derive(Clone, Copy)]
pub(crate) struct Terrain<'a> {
    pub walls: &'a Obstacles,
    /// `None` without pathfinding.
    pub pathfinder: Option<&'a Pathfinder>,
}

impl Terrain<'_> {
    /// The first wall that a unit's straight move runs into.
    pub fn cast(self, from: Vec2, to: Vec2, radius: f32) -> Option<WallHit> {
        let radius = self.pathfinder.map_or(0.0, |_| self.walls.reduced(self.walls.body_radius(radius)));
        self.walls.cast_circle(from, to, radius)
    }

    /// Where a unit's move ends, sliding along the walls. With pathfinding, one that starts in a wall is put out first.
    #[inline(always)]
    pub fn slide(self, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
        let Some(pathfinder) = self.pathfinder else { return self.walls.slide(from, to) };
        let radius = self.walls.body_radius(radius);
        if self.walls.is_near_wall(from, to, radius) { self.slide_circle(pathfinder, from, to, radius) } else { to }
    }

    #[inline(never)]
    fn slide_circle(self, pathfinder: &Pathfinder, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
        let walls = self.walls;
        let is_short = from.distance_squared(to) <= 0.25 * radius * radius;
        if let Some(end) = is_short.then(|| walls.push_out(to, radius)).flatten() {
            return end;
        }
        match walls.push_out(from, radius) {
            Some(start) => walls.slide_circle(start, to + (start - from), radius),
            None => pathfinder.clearance(walls, radius).map_or(from, |clearance| clearance.evict(walls, from, radius)),
        }
    }

    /// Whether no wall hides a target. One that stands in a wall, as a building does, is seen if its part of the wall is.
    pub fn sees(self, from: Vec2, target: Vec2, radius: f32) -> bool {
        let Some(hit) = self.walls.raycast(from, target) else { return true };
        let own_part = 1.5 * radius.max(self.walls.layout().cell_width() / 2.0);
        self.walls.covers(target) && (1.0 - hit.fraction) * from.distance(target) <= own_part
    }

    /// Whether a unit of this radius can walk to a point, or to just beside it.
    pub fn connects(self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let radius = self.walls.body_radius(radius);
        let clearance = self.pathfinder.and_then(|pathfinder| pathfinder.clearance(self.walls, radius));
        clearance.is_none_or(|clearance| clearance.region_at(from) == clearance.region_at(to))
    }
}
