//! Keeps small circles out of the walls, for a block of rows at once.
//!
//! A circle no wider than a cell touches only the four cells round the nearest corner of the grid, and a move of less than
//! half its radius cannot carry it through one. So on an upright grid it is enough to push its end out of those cells.

use glam::{BVec2, Vec2};

use super::Obstacles;
use crate::base::round::{ROUND, whole};
use crate::base::simd::{BLOCK, ones, passing};

/// What the end of a move meets, as bits: a wall beside it along an axis, or only the one across the corner.
const MEETS_X: u32 = 1;
const MEETS_Y: u32 = 2;
const MEETS_CORNER: u32 = 4;
/// The move is long, or ends in a wall or at the grid's edge.
const UNSETTLED: u32 = 8;

impl Obstacles {
    /// Pushes out the ends of those wanted moves that are short, and leaves the others as they are. Gives a bit for each
    /// that it has dealt with, and one for each of those that it has pushed.
    #[inline(always)]
    pub(crate) fn settle_short_moves(
        &self,
        starts: &[Vec2],
        radii: &[f32; BLOCK],
        wanted: u64,
        ends: &mut [Vec2; BLOCK],
    ) -> (u64, u64) {
        let layout = self.layout();
        if !layout.is_upright() {
            return (0, 0);
        }
        let cell = layout.cell_width();
        let (first, end) = (self.first().as_vec2(), self.end().as_vec2());
        let nearest_corner = |point: Vec2| layout.to_grid(point) + ROUND - ROUND;

        let mut places = [0; BLOCK];
        let [mut xs, mut ys, mut leasts] = [[0.0; BLOCK]; 3];
        for at in 0..starts.len().min(BLOCK) {
            let (corner, radius) = (nearest_corner(ends[at]), self.body_radius(radii[at]));
            let is_inside = (corner.x > first.x) & (corner.x < end.x) & (corner.y > first.y) & (corner.y < end.y);
            let is_short = (starts[at].distance_squared(ends[at]) <= 0.25 * radius * radius) & (2.0 * radius <= cell);
            let place = self.solid().place(whole(corner.x - first.x - 1.0), whole(corner.y - first.y - 1.0));
            // Past the grid all four cells count as solid, which leaves the move unsettled.
            places[at] = place | u32::from(is_inside & is_short).wrapping_sub(1);
            (xs[at], ys[at]) = (ends[at] - layout.to_world(corner)).into();
            leasts[at] = radius - self.tolerance(ends[at]);
        }
        let squares = self.solid().squares(&places);

        let mut tests = [0u32; BLOCK];
        for at in 0..BLOCK {
            let (offset, least) = (Vec2::new(xs[at], ys[at]), leasts[at]);
            let own = u32::from(offset.x >= 0.0) + 2 * u32::from(offset.y >= 0.0);
            let is_solid = |other: u32| squares[at] >> (own ^ other) & 1 != 0;
            let distance_squared = offset.length_squared();
            let is_at_corner = (least > 0.0) & (distance_squared < least * least);
            let bit = |holds: bool, bit: u32| u32::from(holds) * bit;
            tests[at] = bit(is_solid(1) & (offset.x.abs() < least), MEETS_X)
                | bit(is_solid(2) & (offset.y.abs() < least), MEETS_Y)
                | bit(is_solid(3) & !is_solid(1) & !is_solid(2) & is_at_corner, MEETS_CORNER)
                | bit(is_solid(0) | (distance_squared == 0.0), UNSETTLED);
        }
        let (mut settled, mut pushed) = (wanted, 0);
        for at in ones(passing(&tests, |test| test != 0) & wanted) {
            let (offset, radius) = (Vec2::new(xs[at], ys[at]), self.body_radius(radii[at]));
            let corner = layout.to_world(nearest_corner(ends[at]));
            if tests[at] & UNSETTLED != 0 {
                settled &= !(1 << at);
                continue;
            }
            pushed |= 1 << at;
            ends[at] = if tests[at] == MEETS_CORNER {
                corner + offset * (radius / offset.length())
            } else {
                let beside = corner + Vec2::splat(radius).copysign(offset + Vec2::ZERO);
                Vec2::select(BVec2::new(tests[at] & MEETS_X != 0, tests[at] & MEETS_Y != 0), beside, ends[at])
            };
        }
        (settled, pushed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_move_ends_where_one_circle_is_pushed_to() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut pushed = 0;
        for _ in 0..300 {
            let solid: Vec<u8> = (0..70 * 6).map(|_| u8::from(rng.u8(..4) == 0)).collect();
            let walls = Obstacles::new(&solid, 70, Vec2::new(16.0, 20.0), Vec2::new(-300.0, 7.0)).unwrap();
            let starts = [(); BLOCK].map(|()| Vec2::new(rng.f32() * 1200.0 - 340.0, rng.f32() * 140.0));
            let radii = [(); BLOCK].map(|()| rng.f32() * 9.0);
            let (wanted, mut ends) = (starts.map(|start| start + 0.5), starts.map(|start| start + 0.5));
            let (settled, moved) = walls.settle_short_moves(&starts, &radii, u64::MAX, &mut ends);
            for at in ones(settled) {
                let one = walls.push_out(wanted[at], walls.body_radius(radii[at])).unwrap();
                assert!(ends[at].distance(one) < 1e-3, "{} is not {one}", ends[at]);
            }
            assert!(moved & !settled == 0 && ones(!moved).all(|at| ends[at] == wanted[at]));
            pushed += ones(moved).filter(|&at| ends[at] != wanted[at]).count();
        }
        assert!(pushed > 1000, "{pushed}");
    }
}
