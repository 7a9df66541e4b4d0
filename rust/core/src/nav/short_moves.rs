//! Keeps small circles out of the walls, for a block of rows at once.
//!
//! A circle no wider than a cell touches only the four cells round the nearest corner of the grid, and a move of less than
//! half its radius cannot carry it through one. So on an upright grid it is enough to push its end out of those cells.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::Obstacles;
use crate::base::simd::{BLOCK, mask, ones};

/// Adding this rounds a small float to a whole number, which is then in its low bits.
const ROUND: f32 = 12_582_912.0;

impl Obstacles {
    /// Pushes out the ends of those wanted moves that are short, and gives a bit for each. The others are left as they are.
    #[inline(always)]
    pub(crate) fn settle_short_moves(
        &self,
        starts: &[Vec2],
        radii: &[f32; BLOCK],
        wanted: u64,
        ends: &mut [Vec2; BLOCK],
    ) -> u64 {
        let layout = self.layout();
        if !layout.is_upright() {
            return 0;
        }
        let count = starts.len().min(BLOCK);
        let cell = layout.cell_width();
        let (first, end) = (self.first().as_vec2(), self.end().as_vec2());

        // Each loop has one array to a value, and a fixed length, so that it is vectorised.
        let mut moves = [0.0; BLOCK];
        for at in 0..count {
            moves[at] = starts[at].distance_squared(ends[at]);
        }
        let [mut xs, mut ys, mut corner_xs, mut corner_ys] = [[0.0; BLOCK]; 4];
        let mut places = [0; BLOCK];
        for at in 0..BLOCK {
            let corner = layout.to_grid(ends[at]) + ROUND - ROUND;
            let is_inside = (corner.x > first.x) & (corner.x < end.x) & (corner.y > first.y) & (corner.y < end.y);
            let whole = |number: f32| (number + ROUND).to_bits().wrapping_sub(ROUND.to_bits());
            let place = self.solid().place(whole(corner.x - first.x - 1.0), whole(corner.y - first.y - 1.0));
            places[at] = place | u32::from(is_inside).wrapping_sub(1);
            (xs[at], ys[at]) = ends[at].into();
            (corner_xs[at], corner_ys[at]) = layout.to_world(corner).into();
        }
        let mut squares = [0; BLOCK];
        for at in 0..count {
            // At the grid's edge all four count as solid, which leaves the move unsettled.
            squares[at] = self.solid().square(places[at]).unwrap_or(0b1111);
        }
        if wanted != u64::MAX {
            ones(!wanted).for_each(|at| squares[at] = 0b1111);
        }

        let mut settled = [0; BLOCK];
        for at in 0..BLOCK {
            let radius = self.body_radius(radii[at]);
            let offset = Vec2::new(xs[at] - corner_xs[at], ys[at] - corner_ys[at]);
            let own = u32::from(offset.x >= 0.0) + 2 * u32::from(offset.y >= 0.0);
            let is_solid = |other: u32| squares[at] >> (own ^ other) & 1 != 0;
            let is_short = (moves[at] <= 0.25 * radius * radius) & (2.0 * radius <= cell);
            let distance = offset.length();
            let settles = is_short & !is_solid(0) & (distance > 0.0);
            let least = radius - self.tolerance(Vec2::new(xs[at], ys[at]));
            let meets_corner = settles & is_solid(3) & !is_solid(1) & !is_solid(2) & (distance < least);
            let scale = radius / distance;
            let pushed = |point: f32, corner: f32, offset: f32, has_wall: bool| {
                let meets_side = settles & has_wall & (offset.abs() < least);
                let from_side = select_unpredictable(offset >= 0.0, radius, -radius);
                let offset = select_unpredictable(meets_corner, offset * scale, from_side);
                select_unpredictable(meets_corner | meets_side, corner + offset, point)
            };
            xs[at] = pushed(xs[at], corner_xs[at], offset.x, is_solid(1));
            ys[at] = pushed(ys[at], corner_ys[at], offset.y, is_solid(2));
            settled[at] = u8::from(settles);
        }
        for at in 0..BLOCK {
            ends[at] = Vec2::new(xs[at], ys[at]);
        }
        mask(&settled)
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
            let settled = walls.settle_short_moves(&starts, &radii, u64::MAX, &mut ends);
            for at in ones(settled) {
                let one = walls.push_out(wanted[at], walls.body_radius(radii[at])).unwrap();
                assert!(ends[at].distance(one) < 1e-3, "{} is not {one}", ends[at]);
                pushed += usize::from(ends[at] != wanted[at]);
            }
            assert!(ones(!settled).all(|at| ends[at] == wanted[at]));
        }
        assert!(pushed > 1000, "{pushed}");
    }
}
