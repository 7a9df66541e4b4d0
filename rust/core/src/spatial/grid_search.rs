//! Searches a hash grid round many points.
//!
//! One search is a chain of loads, each of which waits for the last. So the packets of all the searches are listed
//! first, and tested afterwards, which lets the processor work on many at once. A packet is tested as one vector, with
//! no branch on its length.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use glam::Vec2;

use super::body_lanes::{Bodies, LANES, first_lanes};
use super::hash_grid::{HashGrid, Level};
use crate::base::simd::{ones, prefetch};

/// Up to [`LANES`] bodies that lie side by side in a grid, and that one search must look at.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Packet {
    /// The caller's number for the search.
    pub search: u16,
    first: u32,
    count: u8,
    /// A bit for each body that [`Self::mark_touching`] has found.
    marks: u8,
}

impl Packet {
    /// Marks the bodies that touch a circle.
    #[inline(always)]
    pub fn mark_touching<S: Simd>(&mut self, simd: S, grid: &HashGrid, centre: Vec2, radius: f32) {
        let bodies = self.load(simd, grid);
        let reach = bodies.radius + radius;
        let touching = distances_squared(&bodies, centre).simd_le(reach * reach).to_bitmask();
        self.marks = (touching & !(u64::MAX << self.count)) as u8;
    }

    #[inline(always)]
    pub fn has_marks(self) -> bool {
        self.marks != 0
    }

    /// The indexes in the grid of the marked bodies.
    #[inline(always)]
    pub fn marked(self) -> impl Iterator<Item = usize> {
        ones(self.marks.into()).map(move |lane| self.first as usize + lane)
    }

    #[inline(always)]
    fn load<S: Simd>(self, simd: S, grid: &HashGrid) -> Bodies<S> {
        Bodies::starting_at(simd, &grid.bodies, self.first as usize)
    }
}

/// Adds the packets that hold every body which touches a circle.
#[inline(always)]
pub(crate) fn list_touching(grid: &HashGrid, centre: Vec2, radius: f32, search: u16, packets: &mut Vec<Packet>) {
    list(grid, centre, |level| level.reach(radius), search, packets);
}

/// Adds the packets that hold every body whose centre is within `distance` of a point.
#[inline(always)]
pub(crate) fn list_within(grid: &HashGrid, point: Vec2, distance: f32, search: u16, packets: &mut Vec<Packet>) {
    list(grid, point, |level| level.reach((distance - level.radius).max(0.0)), search, packets);
}

/// Adds the packets within `reach` cells of a point. Even an empty run gets one, which spares a branch.
#[inline(always)]
fn list(grid: &HashGrid, point: Vec2, reach: impl Fn(&Level) -> u32, search: u16, packets: &mut Vec<Packet>) {
    let mut add = |run: Range<usize>| {
        let mut first = run.start;
        loop {
            packets.push(Packet { search, first: first as u32, count: LANES.min(run.end - first) as u8, marks: 0 });
            prefetch(grid.bodies.as_ptr().wrapping_add(first));
            prefetch(grid.bodies.as_ptr().wrapping_add(first + LANES / 2));
            first += LANES;
            if first >= run.end {
                return;
            }
        }
    };
    for level in 0..grid.levels.len() {
        let ring = grid.ring(level);
        let reach = reach(&ring.level);
        let corner = ring.level.bucket(point).wrapping_sub(ring.level.stride + 1);
        if let Some(runs) = (reach == 1).then(|| ring.three_rows(corner, 3)).flatten() {
            for run in runs {
                add(run);
            }
        } else {
            for run in ring.runs_round(point, reach) {
                add(run);
            }
        }
    }
}

/// Stands for a lane that holds no body. It is greater than the bits of any distance.
const ABSENT: i32 = i32::MAX;

/// The bodies of some packets, to be taken in the order of their distance from a point.
#[derive(Debug, Default)]
pub(crate) struct ByDistance {
    /// The first body of each packet, and the bits of its squared distances, which sort as those do.
    packets: Vec<(u32, [i32; LANES])>,
}

impl ByDistance {
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, grid: &HashGrid, packets: &[Packet], point: Vec2) {
        self.packets.resize(packets.len(), Default::default());
        for (listed, packet) in self.packets.iter_mut().zip(packets) {
            let bits = distances_squared(&packet.load(simd, grid), point).bitcast::<i32x8<S>>();
            let is_used = first_lanes(simd, packet.count.into());
            *listed = (packet.first, is_used.select(bits, i32x8::splat(simd, ABSENT)).to_array());
        }
    }

    /// The indexes in the grid of those that are left and whose squared distance is at most `limit`, in no order.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, limit: f32) -> impl Iterator<Item = usize> {
        self.packets.iter().flat_map(
            #[inline(always)]
            move |(first, bits)| {
                let is_within = i32x8::load_array_ref(simd, bits).simd_le(limit.to_bits() as i32);
                ones(is_within.to_bitmask()).map(|lane| *first as usize + lane)
            },
        )
    }

    /// Takes out the nearest, if its squared distance is at most `limit`. Gives that, and its index in the grid.
    #[inline(always)]
    pub fn take_nearest<S: Simd>(&mut self, simd: S, limit: f32) -> Option<(f32, usize)> {
        let mut least = i32x8::splat(simd, ABSENT);
        let mut holders = i32x8::splat(simd, 0);
        for (index, (_, bits)) in (0..).zip(&self.packets) {
            let bits = i32x8::load_array_ref(simd, bits);
            holders = bits.simd_lt(least).select(i32x8::splat(simd, index), holders);
            least = least.min(bits);
        }
        let nearest = least.reduce_min();
        if nearest > limit.to_bits() as i32 {
            return None;
        }
        let lane = least.simd_eq(nearest).to_bitmask().trailing_zeros() as usize % LANES;
        let (first, bits) = &mut self.packets[holders[lane] as usize];
        let is_taken = i32x8::from_fn(simd, |other| other as i32).simd_eq(lane as i32);
        *bits = is_taken.select(i32x8::splat(simd, ABSENT), i32x8::load_array_ref(simd, bits)).to_array();
        Some((f32::from_bits(nearest as u32), *first as usize + lane))
    }
}

#[inline(always)]
fn distances_squared<S: Simd>(bodies: &Bodies<S>, point: Vec2) -> f32x8<S> {
    let (x, y) = (bodies.x - point.x, bodies.y - point.y);
    x * x + y * y
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level as Instructions, dispatch};

    use super::*;
    use crate::spatial::hash_grid::Circles;

    fn random_point(rng: &mut fastrand::Rng, across: f32) -> Vec2 {
        (Vec2::new(rng.f32(), rng.f32()) - 0.5) * across
    }

    /// From heaped to sparse, and with several levels.
    fn random_grid(rng: &mut fastrand::Rng, across: f32) -> HashGrid {
        let centres: Vec<Vec2> = (0..rng.usize(1..600)).map(|_| random_point(rng, across).round()).collect();
        let radii: Vec<f32> =
            centres.iter().map(|_| [90.0, 8.0, 7.0, 1.0][rng.usize(..100).min(rng.usize(1..4))]).collect();
        let mut grid = HashGrid::default();
        grid.fill([Circles { centres: &centres, velocities: &[], radii: &radii, inverse_masses: &radii }].into_iter());
        grid
    }

    #[test]
    fn searches_find_what_a_scan_finds() {
        let mut found_any = 0;
        for seed in 0..600 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let across = [20.0, 400.0, 3000.0][seed as usize % 3];
            let grid = random_grid(&mut rng, across);
            let (point, radius) = (random_point(&mut rng, across), rng.f32().powi(3) * 500.0);
            let distance_squared = |index: usize| point.distance_squared(grid.bodies[index].centre);
            let scan = |reach: &dyn Fn(usize) -> f32| -> Vec<usize> {
                (0..grid.indexes.len())
                    .filter(|&index| distance_squared(index) <= reach(index) * reach(index))
                    .collect()
            };
            let (mut touching, mut within, mut by_distance) = (Vec::new(), Vec::new(), ByDistance::default());
            list_touching(&grid, point, radius, 0, &mut touching);
            list_within(&grid, point, radius, 0, &mut within);
            for instructions in [Instructions::baseline(), Instructions::new()] {
                let mut found = Vec::new();
                for packet in &mut touching {
                    dispatch!(instructions, simd => packet.mark_touching(simd, &grid, point, radius));
                    found.extend(packet.marked());
                }
                found.sort_unstable();
                assert_eq!(found, scan(&|index| grid.bodies[index].radius + radius), "seed {seed}");
                found_any += usize::from(!found.is_empty());

                dispatch!(instructions, simd => by_distance.fill(simd, &grid, &within, point));
                let listed: Vec<_> =
                    dispatch!(instructions, simd => by_distance.within(simd, radius * radius).collect());
                let take = || dispatch!(instructions, simd => by_distance.take_nearest(simd, radius * radius));
                let (distances, mut found): (Vec<f32>, Vec<usize>) = std::iter::from_fn(take).unzip();
                assert!(distances.is_sorted(), "seed {seed}");
                assert!(listed.len() == found.len() && listed.iter().all(|index| found.contains(index)), "seed {seed}");
                assert!(found.iter().map(|&index| distance_squared(index)).eq(distances), "seed {seed}");
                found.sort_unstable();
                assert_eq!(found, scan(&|_| radius), "seed {seed}");
            }
        }
        assert!(found_any > 600, "{found_any}");
    }
}
