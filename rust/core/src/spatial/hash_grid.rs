//! The units that part, sorted into cells so that the neighbors of each lie in three short runs.
//!
//! Units of like size share a level, whose cells are as wide as its largest. Cells wrap round a ring of buckets, in
//! which each row of cells starts a golden section after the last. That spreads a crowd of any shape and place
//! evenly, and keeps the cells of a row side by side.

use std::ops::Range;

use glam::Vec2;

use crate::base::limits::MAGNITUDE;
use crate::base::simd::{BLOCK, add_up, vectorised};
use crate::steering::lanes::LANES;
use crate::storage::Storage;
use crate::storage::{Chunk, flags::unit};

/// The last level takes all that are smaller still.
const LEVELS: usize = 6;

/// Sizes are counted in quarters of an octave, and a level spans this many.
const SIZES_PER_LEVEL: usize = 5;
const SIZES: usize = 1024;

#[inline(always)]
fn size_of(radius: f32) -> usize {
    (radius.to_bits() >> 21) as usize % SIZES
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Level {
    /// The largest of its radii.
    pub radius: f32,
    pub count: usize,
    /// Its smallest size.
    size: usize,
    cells_per_pixel: f64,
    first_bucket: u32,
    /// One less than its number of buckets.
    pub mask: u32,
    pub stride: u32,
}

impl Level {
    /// The low bits of the cell's number. Adding 1.5 × 2^52 leaves the nearest whole number in a float's low bits.
    #[inline(always)]
    fn cell(&self, along: f32) -> u32 {
        (f64::from(along) * self.cells_per_pixel + 6_755_399_441_055_744.0).to_bits() as u32
    }

    /// Where in the ring a point falls, before wrapping.
    #[inline(always)]
    pub fn bucket(&self, point: Vec2) -> u32 {
        self.cell(point.y).wrapping_mul(self.stride).wrapping_add(self.cell(point.x))
    }

    /// How many cells from its own a circle may touch one of this level's.
    pub fn reach(&self, radius: f32) -> u32 {
        ((f64::from(radius + self.radius) * self.cells_per_pixel) as u32).min(self.mask / 2 - 1) + 1
    }
}

/// What a unit's neighbors need to know of it.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Body {
    pub centre: Vec2,
    pub radius: f32,
    /// The inverse of mass.
    pub give: f32,
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    /// Largest first.
    pub levels: Vec<Level>,
    /// Where each bucket's units start. The last bucket holds the rows that take no part.
    starts: Vec<u32>,
    /// The units in the order of their buckets, and within one in the order in which the world lists them.
    pub bodies: Vec<Body>,
    pub velocity: Vec<Vec2>,
    /// For each row of each chunk, its bucket and then its place among the units.
    places: Vec<u32>,
    /// By a chunk's index, where its rows start in `places`.
    chunks: Vec<usize>,
    /// For each size, how many units have it and the largest radius among them.
    sizes: Vec<(usize, f32)>,
}

/// Calls `visit` with each block's first row and its radii, which are 0 for the rows that take no part.
#[inline(always)]
fn radii(chunk: &Chunk, mut visit: impl FnMut(usize, &[f32])) {
    let (rows, mut spare) = (&chunk.rows, [[0.0; BLOCK]; 3]);
    let [spare_radii, spare_masses, parting] = &mut spare;
    for (first, flags) in (0..).step_by(BLOCK).zip(rows.flags.chunks(BLOCK)) {
        let bodies =
            rows.values.radius.block(first, spare_radii).iter().zip(rows.values.mass.block(first, spare_masses));
        for ((parting, flags), (&radius, &mass)) in parting.iter_mut().zip(flags).zip(bodies) {
            let parts = (flags & (unit::DESPAWNED | unit::DEAD) == 0) & (mass > 0.0) & (radius > 0.0);
            *parting = if parts { radius.min(MAGNITUDE) } else { 0.0 };
        }
        visit(first, &parting[..flags.len()]);
    }
}

impl Grid {
    pub fn fill(&mut self, world: &Storage) {
        self.sizes.clear();
        self.sizes.resize(SIZES, (0, 0.0));
        world.ordered_chunks().for_each(|chunk| count_sizes(chunk, &mut self.sizes));
        let idle = self.choose_levels();

        self.places.clear();
        self.chunks.resize(world.chunk_indexes().max().map_or(0, |last| last + 1), 0);
        for index in world.chunk_indexes() {
            self.chunks[index] = self.places.len();
            find_buckets(world.chunk(index), &self.levels, idle, &mut self.places);
        }
        // Counts go one place up, so that each start is right once its bucket has been filled from there.
        self.starts.clear();
        self.starts.resize((idle as usize + 2).next_multiple_of(4), 0);
        let counts = &mut self.starts[1..];
        self.places.iter().for_each(|&bucket| counts[bucket as usize] += 1);
        add_up(&mut self.starts);

        // Writing them in order first takes their memory back from the other cores sooner than scattered writes would.
        self.bodies.clear();
        self.velocity.clear();
        self.bodies.resize(self.places.len() + LANES, Body::default());
        self.velocity.resize(self.places.len() + LANES, Vec2::ZERO);
        let mut places = &mut self.places[..];
        for chunk in world.ordered_chunks() {
            let own = places.split_off_mut(..chunk.rows.len()).unwrap_or_default();
            deal(chunk, own, &mut self.starts[1..], &mut self.bodies, &mut self.velocity);
        }
    }

    /// Gives the number of buckets.
    fn choose_levels(&mut self) -> u32 {
        self.levels.clear();
        let mut top = 0;
        for (size, &(count, radius)) in self.sizes.iter().enumerate().rev().filter(|(_, (count, _))| *count > 0) {
            if self.levels.is_empty() || size + SIZES_PER_LEVEL <= top && self.levels.len() < LEVELS {
                self.levels.push(Level { radius, cells_per_pixel: 0.5 / f64::from(radius), ..Level::default() });
                top = size;
            }
            self.levels
                .last_mut()
                .into_iter()
                .for_each(|level| (level.size, level.count) = (size, level.count + count));
        }
        let mut buckets = 0;
        for level in &mut self.levels {
            let ring = (level.count as u32 * 3 / 2).next_power_of_two().max(256);
            (level.first_bucket, level.mask, level.stride) =
                (buckets, ring - 1, (f64::from(ring) * 0.618_034) as u32 | 1);
            buckets += ring;
        }
        buckets
    }

    /// Where among the units each row is, from a chunk's first on. One that takes no part comes after every level.
    #[inline(always)]
    pub fn places(&self, chunk: usize) -> &[u32] {
        &self.places[self.chunks[chunk]..]
    }

    #[inline(always)]
    pub fn ring(&self, rank: usize) -> Ring<'_> {
        let level = self.levels[rank];
        Ring { level, starts: &self.starts[level.first_bucket as usize..][..level.mask as usize + 2] }
    }
}

/// A level and its buckets.
pub(crate) struct Ring<'a> {
    pub level: Level,
    /// Where each bucket starts, and where the last ends.
    starts: &'a [u32],
}

impl Ring<'_> {
    /// The units in `count` buckets from `first` on: those before the ring's end, and those after it.
    #[inline(always)]
    pub fn runs(&self, first: u32, count: u32) -> [Range<usize>; 2] {
        let start = |bucket: usize| self.starts[bucket] as usize;
        let (first, buckets) = ((first & self.level.mask) as usize, self.starts.len() - 1);
        match first + count as usize {
            end if end < self.starts.len() => [start(first)..start(end), 0..0],
            end => [start(first)..start(buckets), start(0)..start(end - buckets)],
        }
    }
}

vectorised! {
    fn count_sizes(chunk: &Chunk, sizes: &mut [(usize, f32)]) {
        let mut add = |radius: f32, count: usize| {
            let size = &mut sizes[size_of(radius)];
            *size = (size.0 + count, size.1.max(radius));
        };
        radii(chunk, #[inline(always)] |_, radii| {
            let largest = f32::from_bits(radii.iter().fold(0, |largest, radius| radius.to_bits().max(largest)));
            let count = |wanted: f32| radii.iter().map(|&radius| u32::from(radius == wanted)).sum::<u32>() as usize;
            if largest > 0.0 && count(largest) + count(0.0) == radii.len() {
                add(largest, count(largest));
            } else {
                radii.iter().filter(|&&radius| radius > 0.0).for_each(|&radius| add(radius, 1));
            }
        });
    }
}

vectorised! {
    /// Adds each row's bucket to `buckets`: `idle` for one that takes no part.
    fn find_buckets(chunk: &Chunk, levels: &[Level], idle: u32, buckets: &mut Vec<u32>) {
        radii(chunk, #[inline(always)] |first, radii| {
            let mut found = [idle; BLOCK];
            for level in levels.iter().rev() {
                for ((found, &radius), &centre) in found.iter_mut().zip(radii).zip(&chunk.rows.position[first..]) {
                    let bucket = level.first_bucket + (level.bucket(centre) & level.mask);
                    let fits = (radius > 0.0) & (radius.to_bits() >> 21 >= level.size as u32);
                    *found = if fits { bucket } else { *found };
                }
            }
            buckets.extend_from_slice(&found[..radii.len()]);
        });
    }
}

vectorised! {
    /// Copies each row to the next place in its bucket, and replaces the bucket in `places` by that place.
    fn deal(chunk: &Chunk, places: &mut [u32], next: &mut [u32], bodies: &mut [Body], velocities: &mut [Vec2]) {
        let (rows, mut spare, velocities) = (&chunk.rows, [[0.0; BLOCK]; 2], &mut velocities[..bodies.len()]);
        let ([spare_radii, spare_masses], nodes) = (&mut spare, chunk.is_nodes());
        for (first, places) in (0..).step_by(BLOCK).zip(places.chunks_mut(BLOCK)) {
            let (radii, masses) =
                (rows.values.radius.block(first, spare_radii), rows.values.mass.block(first, spare_masses));
            let mut builds = [[0.0; 2]; BLOCK];
            for ((build, radius), mass) in builds.iter_mut().zip(radii).zip(masses) {
                let fixed = nodes | mass.is_infinite();
                *build = [radius.min(MAGNITUDE), if fixed { 0.0 } else { mass.clamp(1e-9, 1e9).recip() }];
            }
            // The buckets are read before any count is written, so that no read waits to learn where a write goes.
            let mut take = |bucket: u32| {
                next[bucket as usize] += 1;
                next[bucket as usize] - 1
            };
            let (fours, rest) = places.as_chunks_mut::<4>();
            fours.iter_mut().for_each(|four| *four = four.map(&mut take));
            rest.iter_mut().for_each(|place| *place = take(*place));
            let motions = rows.position[first..].iter().zip(&rows.velocity[first..]);
            for ((&place, (&centre, &velocity)), &[radius, give]) in places.iter().zip(motions).zip(&builds) {
                (bodies[place as usize], velocities[place as usize]) = (Body { centre, radius, give }, velocity);
            }
        }
    }
}
