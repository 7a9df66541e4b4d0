//! Stops or bounces, at a wall, the units whose contact says so.

use crate::base::simd::ones;
use crate::kind::OnWall;
use crate::nav::Terrain;
use crate::steering::Goals;
use crate::steering::integration::Ends;
use crate::storage::{Rows, What};

/// Ends each move that meets a wall at that wall, so that the step's path stays one straight line.
pub(crate) fn collide(rows: &mut Rows, on_wall: OnWall, goals: &Goals, terrain: Terrain, ends: &mut Ends) {
    for at in ones(goals.all() & rows.values.blocked_by_obstacles.holding(goals.rows.start, true)) {
        let row = goals.row(at);
        let start = rows.position[row];
        let Some(hit) = terrain.cast(start, ends[at], rows.values.radius.get(row)) else { continue };
        // Without pathfinding, sliding keeps the origin outside the wall whatever the rounding.
        let point = hit.point(start, ends[at]);
        ends[at] = if terrain.pathfinder.is_some() { point } else { terrain.walls.slide(start, point) };
        if on_wall == OnWall::Die {
            rows.report(row, 0, What::HitWall);
        } else if rows.velocity[row].dot(hit.normal) < 0.0 {
            rows.velocity[row] = rows.velocity[row].reflect(hit.normal);
            rows.mark_dirty(row);
        }
    }
}
