//! The units that part, sorted into cells so that the neighbours of each lie in three short runs.
//!
//! Units of like size share a level, whose cells are as wide as its largest. Cells wrap round a ring of buckets, in
//! which each row of cells starts a golden section after the last. That spreads a crowd of any shape and place
//! evenly, and keeps the cells of a row side by side.

use std::ops::Range;

use glam::Vec2;

use super::contacts::LANES;
use crate::limits::MAGNITUDE;
use crate::simd::{BLOCK, vectorised};
use crate::table::{Chunk, Column, flags::unit};
use crate::world::World;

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
pub(super) struct Level {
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

#[derive(Debug, Default)]
pub(super) struct Grid {
    /// Largest first.
    pub levels: Vec<Level>,
    /// Where each bucket's units start. The last bucket holds the rows that take no part.
    starts: Vec<u32>,
    /// The units in the order of their buckets, and within one in the order in which the world lists them.
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub radius: Vec<f32>,
    /// The inverse of mass.
    pub give: Vec<f32>,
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
            let parts = (flags & (unit::GONE | unit::DEAD) == 0) & (mass > 0.0) & (radius > 0.0);
            *parting = if parts { radius.min(MAGNITUDE) } else { 0.0 };
        }
        visit(first, &parting[..flags.len()]);
    }
}

/// Writes what each row's value stands for to the row's place.
fn spread(column: &Column<f32>, meaning: impl Fn(f32) -> f32, places: &[u32], into: &mut [f32]) {
    places.iter().zip(&column.own).for_each(|(&place, &value)| into[place as usize] = meaning(value));
    let shared = meaning(column.shared);
    places.iter().skip(column.own.len()).for_each(|&place| into[place as usize] = shared);
}

impl Grid {
    pub fn fill(&mut self, world: &World) {
        self.sizes.clear();
        self.sizes.resize(SIZES, (0, 0.0));
        world.ordered_chunks().for_each(|chunk| count_sizes(chunk, &mut self.sizes));
        let idle = self.choose_levels();

        self.places.clear();
        self.chunks.resize(world.chunks.len(), 0);
        for &index in world.tables.iter().flat_map(|table| &table.chunks) {
            self.chunks[index] = self.places.len();
            world.chunks[index].iter().for_each(|chunk| find_buckets(chunk, &self.levels, idle, &mut self.places));
        }
        // Counts go two places up, so that each start is right once its bucket has been filled from one place up.
        self.starts.clear();
        self.starts.resize(idle as usize + 3, 0);
        self.places.iter().for_each(|&bucket| self.starts[bucket as usize + 2] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for place in &mut self.places {
            let next = &mut self.starts[*place as usize + 1];
            *place = *next;
            *next += 1;
        }
        self.copy_units(world);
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

    fn copy_units(&mut self, world: &World) {
        let count = self.places.len() + LANES;
        [&mut self.x, &mut self.y, &mut self.radius, &mut self.give].into_iter().for_each(|own| own.resize(count, 0.0));
        self.velocity.resize(count, Vec2::ZERO);
        let mut places = &self.places[..];
        for chunk in world.ordered_chunks() {
            let (rows, own) = (&chunk.rows, places.split_off(..chunk.rows.len()).unwrap_or_default());
            let (x, y, velocities) = (&mut self.x[..count], &mut self.y[..count], &mut self.velocity[..count]);
            for ((&place, position), &velocity) in own.iter().zip(&rows.position).zip(&rows.velocity) {
                (x[place as usize], y[place as usize], velocities[place as usize]) = (position.x, position.y, velocity);
            }
            let fixed = |mass: f32| chunk.is_nodes() || mass.is_infinite();
            let give = |mass: f32| if fixed(mass) { 0.0 } else { mass.clamp(1e-9, 1e9).recip() };
            spread(&rows.values.mass, give, own, &mut self.give);
            spread(&rows.values.radius, |radius| radius.min(MAGNITUDE), own, &mut self.radius);
        }
    }

    /// Where among the units each row is, from a chunk's first on. One that takes no part comes after every level.
    #[inline(always)]
    pub fn places(&self, chunk: usize) -> &[u32] {
        &self.places[self.chunks[chunk]..]
    }

    #[inline(always)]
    pub fn centre(&self, place: usize) -> Vec2 {
        Vec2::new(self.x[place], self.y[place])
    }

    /// The units in `count` buckets of a level from `first` on: those before the ring's end, and those after it.
    #[inline(always)]
    pub fn run(&self, level: &Level, first: u32, count: u32) -> [Range<usize>; 2] {
        let start = |bucket: u32| self.starts[(level.first_bucket + bucket) as usize] as usize;
        let (first, ring) = (first & level.mask, level.mask + 1);
        match first + count <= ring {
            true => [start(first)..start(first + count), 0..0],
            false => [start(first)..start(ring), start(0)..start(first + count - ring)],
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
