//! Searches a hash grid round many points.
//!
//! One search is a chain of loads, each of which waits for the last. So the packets of all the searches are listed
//! first, and tested afterwards, which lets the processor work on many at once. A packet is tested as one vector, with
//! no branch on its length.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use glam::Vec2;

use super::body_lanes::{Bodies, LANES, first_lanes};
use super::hash_grid::{HashGrid, Level, Ring};
use crate::base::simd::{ones, prefetch};

/// How many searches can be made together.
pub(crate) const SEARCHES: usize = 64;

/// The most bodies of a level whose buckets are likely to be in cache.
const CACHED_BODIES: usize = 32_768;

/// A search's number, below [`SEARCHES`], and the index of a body in a grid.
#[derive(Debug, Clone, Copy, Default)]
#[repr(transparent)]
struct Entry(u32);

impl Entry {
    const INDEX_BITS: u32 = u32::BITS - SEARCHES.ilog2();

    #[inline(always)]
    fn new(search: usize, index: usize) -> Self {
        Self((search as u32) << Self::INDEX_BITS | index as u32)
    }

    #[inline(always)]
    fn search(self) -> usize {
        (self.0 >> Self::INDEX_BITS) as usize
    }

    #[inline(always)]
    fn index(self) -> usize {
        (self.0 % (1 << Self::INDEX_BITS)) as usize
    }
}

/// Up to [`LANES`] bodies that lie side by side in a grid, and that one search must look at.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Packet {
    first: Entry,
    count: u32,
}

impl Packet {
    /// It also has the processor fetch the bodies.
    #[inline(always)]
    fn new(grid: &HashGrid, search: usize, bodies: Range<usize>) -> Self {
        prefetch(grid.bodies.as_ptr().wrapping_add(bodies.start));
        prefetch(grid.bodies.as_ptr().wrapping_add(bodies.start + LANES / 2));
        Self { first: Entry::new(search, bodies.start), count: (bodies.end - bodies.start) as u32 }
    }

    #[inline(always)]
    pub fn search(self) -> usize {
        self.first.search()
    }

    /// The squares of each lane's distance from a circle's centre, and of the distance at which it touches that circle.
    #[inline(always)]
    fn measure<S: Simd>(self, simd: S, grid: &HashGrid, (centre, radius): (Vec2, f32)) -> (f32x8<S>, f32x8<S>) {
        let bodies = Bodies::starting_at(simd, &grid.bodies, self.first.index());
        let (x, y, reach) = (bodies.x - centre.x, bodies.y - centre.y, bodies.radius + radius);
        (x * x + y * y, reach * reach)
    }
}

/// The memory for finding the bodies that touch some circles.
#[derive(Debug, Default)]
pub(crate) struct Touching(Vec<u32>);

impl Touching {
    /// Gives each search's number with the index of each body of its packets that touches its circle.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        grid: &HashGrid,
        packets: &[Packet],
        circles: &[(Vec2, f32); SEARCHES],
    ) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.0.resize(self.0.len().max(packets.len() * LANES), 0);
        let found = &mut self.0[..];
        let mut count = 0;
        for packet in packets {
            let (distances, reaches) = packet.measure(simd, grid, circles[packet.search()]);
            let touching = distances.simd_le(reaches) & first_lanes(simd, packet.count as usize);
            // Every lane is written, and the next packet overwrites those that are not counted.
            let entries = u32x8::from_fn(simd, |lane| lane as u32) + packet.first.0;
            entries.compress(touching).store_slice(&mut found[count..count + LANES]);
            count += touching.to_bitmask().count_ones() as usize;
        }
        found[..count].iter().map(|&entry| (Entry(entry).search(), Entry(entry).index()))
    }
}

/// Has the processor fetch the buckets round some points, in these rows of cells from each one's own. It does nothing
/// for a level that is small enough to stay in cache.
#[inline(always)]
pub(crate) fn prefetch_buckets<const ROWS: usize>(
    grid: &HashGrid,
    points: impl Iterator<Item = Vec2>,
    rows: [i32; ROWS],
) {
    let Some(level) = grid.levels.iter().position(|level| level.count > CACHED_BODIES) else { return };
    let ring = grid.ring(level);
    for point in points {
        let bucket = ring.level.bucket(point);
        for row in rows {
            ring.prefetch(bucket.wrapping_add(ring.level.stride.wrapping_mul(row as u32)));
        }
    }
}

/// Adds the packets that hold every body which touches a circle.
#[inline(always)]
pub(crate) fn list_touching(grid: &HashGrid, centre: Vec2, radius: f32, search: usize, packets: &mut Vec<Packet>) {
    list(grid, centre, |level| level.reach(radius), search, packets);
}

/// Adds the packets that hold every body whose centre is within `distance` of a point.
#[inline(always)]
pub(crate) fn list_within(grid: &HashGrid, point: Vec2, distance: f32, search: usize, packets: &mut Vec<Packet>) {
    list(grid, point, |level| level.reach((distance - level.radius).max(0.0)), search, packets);
}

/// Adds the packets within `reach` cells of a point.
#[inline(always)]
fn list(grid: &HashGrid, point: Vec2, reach: impl Fn(&Level) -> u32, search: usize, packets: &mut Vec<Packet>) {
    for level in 0..grid.levels.len() {
        let ring = grid.ring(level);
        let reach = reach(&ring.level);
        let is_listed = match reach {
            1 => list_short_rows::<3>(grid, &ring, point, search, packets),
            2 => list_short_rows::<5>(grid, &ring, point, search, packets),
            _ => false,
        };
        if !is_listed {
            for run in ring.runs_round(point, reach) {
                for first in run.clone().step_by(LANES) {
                    packets.push(Packet::new(grid, search, first..run.end.min(first + LANES)));
                }
            }
        }
    }
}

/// Adds one packet for each row of the square of cells round a point, even an empty one, which spares a branch. It adds
/// none, and gives false, unless each row fits in one.
#[inline(always)]
fn list_short_rows<const SIDE: usize>(
    grid: &HashGrid,
    ring: &Ring,
    point: Vec2,
    search: usize,
    packets: &mut Vec<Packet>,
) -> bool {
    let corner = ring.level.bucket(point).wrapping_sub((ring.level.stride + 1) * (SIDE / 2) as u32);
    let runs = ring.rows::<SIDE>(corner, SIDE as u32);
    let runs = runs.filter(|runs| runs.iter().all(|run| run.end.wrapping_sub(run.start) <= LANES));
    runs.map(|runs| packets.extend_from_slice(&runs.map(|run| Packet::new(grid, search, run)))).is_some()
}

/// Circles overlap by more than rounding can explain if their squared distance is below this part of that at a touch.
const CLEAR_OVERLAP: f32 = 0.9999;

/// Stands for a lane that holds no body. It is greater than the bits of any distance.
const ABSENT: i32 = i32::MAX;

/// The bodies of some packets, to be taken in the order of their distance from a point.
#[derive(Debug, Default)]
pub(crate) struct ByDistance {
    /// The first body of each packet, and the bits of its squared distances, which sort as those do.
    packets: Vec<(u32, [i32; LANES])>,
}

impl ByDistance {
    /// The point is the centre of a circle. It leaves out the bodies that have a [`CLEAR_OVERLAP`] with that.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, grid: &HashGrid, packets: &[Packet], circle: (Vec2, f32)) {
        self.packets.resize(packets.len(), Default::default());
        for (listed, packet) in self.packets.iter_mut().zip(packets) {
            let (distances, reaches) = packet.measure(simd, grid, circle);
            let is_used = first_lanes(simd, packet.count as usize) & distances.simd_ge(reaches * CLEAR_OVERLAP);
            let bits = is_used.select(distances.bitcast::<i32x8<S>>(), i32x8::splat(simd, ABSENT));
            *listed = (packet.first.index() as u32, bits.to_array());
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
                let mut found: Vec<usize> = dispatch!(instructions, simd => {
                    Touching::default().find(simd, &grid, &touching, &[(point, radius); _]).map(|(_, index)| index).collect()
                });
                found.sort_unstable();
                assert_eq!(found, scan(&|index| grid.bodies[index].radius + radius), "seed {seed}");
                found_any += usize::from(!found.is_empty());

                dispatch!(instructions, simd => by_distance.fill(simd, &grid, &within, (point, 3.0)));
                let listed: Vec<_> =
                    dispatch!(instructions, simd => by_distance.within(simd, radius * radius).collect());
                let take = || dispatch!(instructions, simd => by_distance.take_nearest(simd, radius * radius));
                let (distances, mut found): (Vec<f32>, Vec<usize>) = std::iter::from_fn(take).unzip();
                assert!(distances.is_sorted(), "seed {seed}");
                assert!(listed.len() == found.len() && listed.iter().all(|index| found.contains(index)), "seed {seed}");
                assert!(found.iter().map(|&index| distance_squared(index)).eq(distances), "seed {seed}");
                found.sort_unstable();
                let at_touch = |index: usize| (grid.bodies[index].radius + 3.0).powi(2);
                let is_outside = |&index: &usize| distance_squared(index) >= at_touch(index) * CLEAR_OVERLAP;
                let outside = scan(&|_| radius).into_iter().filter(is_outside);
                assert_eq!(found, outside.collect::<Vec<_>>(), "seed {seed}");
            }
        }
        assert!(found_any > 600, "{found_any}");
    }
}
