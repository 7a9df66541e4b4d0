//! Rays and circles against the walls.

use glam::{IVec2, Vec2};

use super::Obstacles;
use super::bit_grid::low_bits;

/// The most walls that one move slides along.
const MAX_SLIDES: usize = 8;

/// The most times that a circle is pushed out of a wall before it counts as not fitting.
const MAX_PUSHES: usize = 4;

/// Where a move first touches a wall.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WallHit {
    /// How far along the move, from 0 to 1.
    pub fraction: f32,
    /// A unit vector out of the wall.
    pub normal: Vec2,
}

impl WallHit {
    /// Where the move from `from` to `to` touches the wall.
    pub fn point(self, from: Vec2, to: Vec2) -> Vec2 {
        from + (to - from) * self.fraction
    }
}

impl Obstacles {
    /// The radius with which a unit meets walls. It is never 0, so that no unit slips between two cells that meet at
    /// a corner, and at most 32 cells, which bounds the cost of a move.
    #[inline(always)]
    pub(crate) fn body_radius(&self, radius: f32) -> f32 {
        let cell = self.layout().cell_width();
        let radius = if radius > cell / 32.0 { radius } else { cell / 32.0 };
        if radius < cell * 32.0 { radius } else { cell * 32.0 }
    }

    /// The first wall on a line. One that starts in a wall hits it at once.
    pub fn raycast(&self, from: Vec2, to: Vec2) -> Option<WallHit> {
        self.cast_circle(from, to, 0.0)
    }

    /// Whether a circle can go straight between two points. Just touching a wall does not stop it.
    #[inline]
    pub(crate) fn is_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        self.cast_circle(from, to, self.reduced(radius)).is_none()
    }

    /// A radius that is a little less, for casts that must pass the walls that a unit just touches.
    #[inline(always)]
    pub(super) fn reduced(&self, radius: f32) -> f32 {
        radius - self.layout().cell_width() / 256.0
    }

    /// The first wall that a moving circle runs into. A wall that it overlaps at the start counts only if it moves
    /// deeper in, or has its centre inside.
    pub fn cast_circle(&self, from: Vec2, to: Vec2, radius: f32) -> Option<WallHit> {
        let layout = self.layout();
        let start = layout.to_grid(from);
        let way = layout.to_grid(to) - start;
        let reach = radius.max(0.0) / layout.heights() + 1e-4;
        let first = self.first().as_vec2();
        let last = self.end().as_vec2() - 1.0;
        let top = (start.y + way.y.min(0.0) - reach.y).floor().max(first.y) as i32;
        let bottom = (start.y + way.y.max(0.0) + reach.y).floor().min(last.y) as i32;

        let mut nearest: Option<WallHit> = None;
        let per_row = way.y.recip();
        for index in 0..bottom.saturating_sub(top).saturating_add(1) {
            let y = if way.y >= 0.0 { top + index } else { bottom - index };
            // The part of the move in which the circle reaches into this row.
            let [above, below] = [y as f32 - reach.y, y as f32 + 1.0 + reach.y].map(|y| (y - start.y) * per_row);
            let (enters, leaves) =
                if per_row.is_finite() { (above.min(below).max(0.0), above.max(below).min(1.0)) } else { (0.0, 1.0) };
            if nearest.is_some_and(|hit| hit.fraction < enters) {
                break;
            }
            let [entry_x, exit_x] = [enters, leaves].map(|fraction| start.x + way.x * fraction);
            let left = (entry_x.min(exit_x) - reach.x).floor().max(first.x).min(last.x + 1.0) as i32;
            let right = (entry_x.max(exit_x) + reach.x).floor().min(last.x).max(first.x - 1.0) as i32;
            for cell in self.solid_in(y, left..right + 1) {
                let near_edge = if way.x >= 0.0 { cell.x as f32 - reach.x } else { cell.x as f32 + 1.0 + reach.x };
                if nearest.is_some_and(|hit| (near_edge - start.x) * way.x > hit.fraction * way.x * way.x) {
                    continue;
                }
                if cell == start.floor().as_ivec2() && self.is_inside(start) {
                    return Some(WallHit { fraction: 0.0, normal: (from - to).normalize_or(Vec2::X) });
                }
                let hit = cast_at_cell(layout.corners(cell), from, to - from, radius.max(0.0));
                nearest = [nearest, hit].into_iter().flatten().min_by(|a, b| a.fraction.total_cmp(&b.fraction));
            }
        }
        nearest
    }

    /// Whether a place in grid coordinates is within a wall, and not just on its outline.
    fn is_inside(&self, at: Vec2) -> bool {
        let last = at.floor().as_ivec2();
        let first = at.ceil().as_ivec2() - 1;
        [first, first.with_x(last.x), last.with_x(first.x), last].into_iter().all(|cell| self.is_solid(cell))
    }

    /// Whether any solid cell lies in the box of cells round a circle's move. If none does, the move is free.
    #[inline(always)]
    pub(crate) fn is_near_wall(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let (min, max) = self.cells_round(from, to, radius);
        // Most boxes are up to three rows high, so those are read with no branch.
        let row = |y: i32| self.word_at(min.with_y(y));
        let mut solid = row(min.y) | row(max.y.min(min.y + 1)) | row(max.y);
        for y in min.y + 2..max.y {
            solid |= row(y);
        }
        max.x - min.x >= 64 || solid & low_bits(max.x - min.x + 1) != 0
    }

    /// The first and last cells of the box round a circle's move, kept within one cell of the grid.
    #[inline(always)]
    fn cells_round(&self, from: Vec2, to: Vec2, radius: f32) -> (IVec2, IVec2) {
        let layout = self.layout();
        let [from, to] = [layout.to_grid(from), layout.to_grid(to)];
        let reach = radius / layout.heights();
        // Counted from before the grid, no coordinate is negative, so truncating rounds down. `floor` is a call on some CPUs.
        let before = self.first() - 1;
        let limit = (self.end() - before).as_vec2();
        let min = (from.min(to) - reach - before.as_vec2()).max(Vec2::ZERO).min(limit);
        let max = (from.max(to) + reach - before.as_vec2()).max(Vec2::ZERO).min(limit);
        (before + min.as_ivec2(), before + max.as_ivec2())
    }

    /// How far a circle at a point may overlap a wall, and not be pushed out.
    #[inline(always)]
    pub(super) fn tolerance(&self, centre: Vec2) -> f32 {
        self.layout().cell_width() / 32768.0 + centre.abs().max_element() * f32::EPSILON
    }

    /// The nearby place where a circle overlaps no wall: its own, if it overlaps none there. `None` if its centre is
    /// in a wall, or the gap is too narrow for it.
    #[inline]
    pub(crate) fn push_out(&self, mut centre: Vec2, radius: f32) -> Option<Vec2> {
        let tolerance = self.tolerance(centre);
        for _ in 0..MAX_PUSHES {
            // Only the nearest wall pushes, so a circle does not catch on the corners between cells in a line.
            let (min, max) = self.cells_round(centre, centre, radius);
            let mut offset = Vec2::splat(radius);
            for y in min.y..max.y + 1 {
                for cell in self.solid_in(y, min.x..max.x + 1) {
                    let own = self.offset_from_cell(cell, centre);
                    offset = if own.length_squared() < offset.length_squared() { own } else { offset };
                }
            }
            let distance = offset.length();
            if distance == 0.0 {
                return None;
            }
            if distance >= radius - tolerance {
                return Some(centre);
            }
            centre += offset * ((radius - distance) / distance);
        }
        None
    }

    /// The vector to a point from the nearest point of a cell.
    #[inline(always)]
    fn offset_from_cell(&self, cell: IVec2, point: Vec2) -> Vec2 {
        let layout = self.layout();
        if layout.is_upright() {
            return point - point.max(layout.to_world(cell.as_vec2())).min(layout.to_world(cell.as_vec2() + 1.0));
        }
        if layout.to_grid(point).floor().as_ivec2() == cell {
            return Vec2::ZERO;
        }
        let corners = layout.corners(cell);
        let from_edge = |index: usize| {
            let edge = corners[(index + 1) % 4] - corners[index];
            let offset = point - corners[index];
            offset - edge * (offset.dot(edge) / edge.length_squared()).clamp(0.0, 1.0)
        };
        (1..4).map(from_edge).fold(from_edge(0), |a, b| if a.length_squared() <= b.length_squared() { a } else { b })
    }

    /// Where a circle's move ends, sliding along the walls that it meets. It starts clear of them.
    pub(crate) fn slide_circle(&self, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
        let mut position = from;
        let mut goal = to;
        for _ in 0..MAX_SLIDES {
            // A move of less than half the radius cannot carry the centre into a wall.
            let is_short = position.distance_squared(goal) <= 0.25 * radius * radius;
            let Some(hit) = (!is_short).then(|| self.cast_circle(position, goal, self.reduced(radius))).flatten()
            else {
                return self.push_out(goal, radius).unwrap_or(position);
            };
            let way = goal - position;
            let Some(contact) = self.push_out(position + way * hit.fraction, radius) else { break };
            position = contact;
            goal = contact + (way * (1.0 - hit.fraction)).reject_from_normalized(hit.normal);
        }
        position
    }
}

/// The first touch of a moving circle on a parallelogram: on one of its edges, or on one of its corners.
fn cast_at_cell(corners: [Vec2; 4], from: Vec2, way: Vec2, radius: f32) -> Option<WallHit> {
    let outward = -(corners[1] - corners[0]).perp_dot(corners[3] - corners[0]).signum();
    let mut nearest: Option<WallHit> = None;
    let mut offer = |fraction: f32, normal: Vec2| {
        if fraction <= nearest.map_or(1.0, |hit| hit.fraction) {
            nearest = Some(WallHit { fraction, normal: normal.normalize_or(Vec2::X) });
        }
    };
    for (index, corner) in corners.into_iter().enumerate() {
        let offset = from - corner;
        let edge = corners[(index + 1) % 4] - corner;
        let normal = edge.perp() * outward;
        let closing = -way.dot(normal);
        if closing > 0.0 && offset.dot(normal) >= 0.0 {
            let fraction = ((offset.dot(normal) - radius * edge.length()) / closing).max(0.0);
            // The margin keeps rounding from letting a ray through where two cells meet.
            let along = (offset + way * fraction).dot(edge) / edge.length_squared();
            if (-1e-4..=1.0001).contains(&along) {
                offer(fraction, normal);
            }
        }
        let closing = -way.dot(offset);
        let miss = way.perp_dot(offset);
        let inside = radius * radius - miss * (miss / way.length_squared());
        if closing > 0.0 && inside > 0.0 {
            let fraction = (closing / way.length_squared() - (inside / way.length_squared()).sqrt()).max(0.0);
            offer(fraction, offset + way * fraction);
        }
    }
    nearest
}
