//! A hash grid of moving circles, sorted by cell so that the neighbors of each lie in three short runs.
//!
//! Circles of similar size share a level, whose cells are as wide as its largest circle. A level's cells wrap round a
//! ring of buckets, in which each row of cells starts 0.618 of the ring after the last. That spreads a crowd of any
//! shape evenly over the buckets, and keeps the cells of a row side by side.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::Vec2;

use crate::base::round::ROUND_F64;
use crate::base::simd::{BLOCK, add_up, prefetch, vectorised};

/// How many blank entries follow the last body, so that a whole vector can be loaded from any body on.
pub(crate) const PADDING: usize = 8;

/// A grid with fewer bodies is read on the core that filled it.
const MIN_SHARED_BODIES: usize = 8192;

/// The most levels. The last one takes every circle that is too small for the others.
const LEVELS: usize = 6;

/// A size is a radius's exponent and top two bits, so there are four to each doubling. A level spans this many.
const SIZES_PER_LEVEL: usize = 5;
const SIZES: usize = 1024;

/// Looking across levels is slow. So the largest level that has one in this many of the circles takes in the smaller
/// ones, unless a circle would then share its bucket with more than [`MAX_MERGED_OCCUPANCY`] on average.
const MERGED_SHARE: usize = 32;
const MAX_MERGED_OCCUPANCY: u64 = 16;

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
    /// How many buckets after one row of cells the next starts.
    pub stride: u32,
    /// Whether it holds circles of very different sizes. A bucket may then be full with no heap in it, but a search of
    /// every circle's neighbors is known to be cheap.
    pub is_merged: bool,
}

impl Level {
    /// The low bits of the cell's number.
    #[inline(always)]
    fn cell(&self, along: f32) -> u32 {
        (f64::from(along) * self.cells_per_pixel + ROUND_F64).to_bits() as u32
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

/// What a circle's neighbors need to know of it.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Body {
    pub centre: Vec2,
    pub radius: f32,
    pub inverse_mass: f32,
}

impl Body {
    #[inline(always)]
    pub fn overlaps(&self, centre: Vec2, radius: f32) -> bool {
        let apart = radius + self.radius;
        self.centre.distance_squared(centre) < apart * apart
    }
}

/// Circles to put in a grid, as slices of one length. One whose radius is 0 is in no level.
#[derive(Clone, Copy)]
pub(crate) struct Circles<'a> {
    pub centres: &'a [Vec2],
    /// Empty, if none are wanted.
    pub velocities: &'a [Vec2],
    pub radii: &'a [f32],
    pub inverse_masses: &'a [f32],
}

#[derive(Debug, Default)]
pub(crate) struct HashGrid {
    /// Largest first.
    pub levels: Vec<Level>,
    /// Where each bucket's bodies start. The last bucket holds those that are in no level.
    starts: Vec<u32>,
    /// In the order of their buckets, and within a bucket in the order of the input.
    pub bodies: Vec<Body>,
    pub velocities: Vec<Vec2>,
    /// For each circle of the input, its index in `bodies`. During [`Self::fill`], its bucket at first.
    pub indexes: Vec<u32>,
    sizes: Sizes,
}

/// For each size, how many circles have it and the largest radius among them.
#[derive(Debug, Default)]
struct Sizes {
    all: Vec<(usize, f32)>,
    /// The others have no circles.
    used: Range<usize>,
}

impl Sizes {
    fn clear(&mut self) {
        self.all.resize(SIZES, (0, 0.0));
        self.all[std::mem::take(&mut self.used)].fill((0, 0.0));
    }

    #[inline(always)]
    fn add(&mut self, radius: f32, count: usize) {
        let at = size_of(radius);
        let size = &mut self.all[at];
        if size.0 == 0 {
            self.used =
                if self.used.is_empty() { at..at + 1 } else { self.used.start.min(at)..self.used.end.max(at + 1) };
        }
        *size = (size.0 + count, if radius > size.1 { radius } else { size.1 });
    }
}

impl HashGrid {
    /// Replaces its content, by a counting sort.
    pub fn fill<'a>(&mut self, input: impl Iterator<Item = Circles<'a>> + Clone) {
        self.sizes.clear();
        input.clone().for_each(|circles| count_sizes(circles.radii, &mut self.sizes));
        self.choose_levels();
        self.merge_common_levels();
        self.count(input.clone());
        if self.is_merged_level_crowded() {
            self.choose_levels();
            self.count(input.clone());
        }
        add_up(&mut self.starts);

        // If other cores read these last, clearing them in order brings them into this core's cache sooner than the
        // scattered writes would.
        let kept = if self.indexes.len() < MIN_SHARED_BODIES { self.indexes.len() } else { 0 };
        self.bodies.truncate(kept);
        self.velocities.truncate(kept);
        self.bodies.resize(self.indexes.len() + PADDING, Body::default());
        if input.clone().any(|circles| !circles.velocities.is_empty()) {
            self.velocities.resize(self.indexes.len() + PADDING, Vec2::ZERO);
        }
        let mut indexes = &mut self.indexes[..];
        for circles in input {
            let own = indexes.split_off_mut(..circles.radii.len()).unwrap_or_default();
            scatter(circles, own, &mut self.starts[1..], &mut self.bodies, &mut self.velocities);
        }
    }

    /// Finds each circle's bucket, and counts the circles of each.
    fn count<'a>(&mut self, input: impl Iterator<Item = Circles<'a>>) {
        let last_bucket = self.allot_buckets();
        self.indexes.clear();
        input.for_each(|circles| find_buckets(circles, &self.levels, last_bucket, &mut self.indexes));
        // Bucket b is counted at b + 1. Scattering then raises that entry from the start of b to the start of b + 1.
        self.starts.clear();
        self.starts.resize((last_bucket as usize + 2).next_multiple_of(8), 0);
        let counts = &mut self.starts[1..];
        self.indexes.iter().for_each(|&bucket| counts[bucket as usize] += 1);
    }

    /// Has the first level that is not rare take in all the smaller ones.
    fn merge_common_levels(&mut self) {
        let total: usize = self.levels.iter().map(|level| level.count).sum();
        let first = self.levels.iter().position(|level| level.count * MERGED_SHARE >= total).unwrap_or(0);
        while self.levels.len() > first + 1 {
            let Some(Level { size, count, .. }) = self.levels.pop() else { break };
            let merged = &mut self.levels[first];
            *merged = Level { size: size.min(merged.size), count: merged.count + count, is_merged: true, ..*merged };
        }
    }

    /// It comes between counting and adding up.
    fn is_merged_level_crowded(&self) -> bool {
        self.levels.last().filter(|level| level.is_merged).is_some_and(|level| {
            let counts = &self.starts[1 + level.first_bucket as usize..][..=level.mask as usize];
            counts.iter().map(|&count| u64::from(count).pow(2)).sum::<u64>() > MAX_MERGED_OCCUPANCY * level.count as u64
        })
    }

    /// Groups the sizes into levels.
    fn choose_levels(&mut self) {
        self.levels.clear();
        let mut top = 0;
        let sizes = self.sizes.used.clone().rev().map(|size| (size, self.sizes.all[size]));
        for (size, (count, radius)) in sizes.filter(|&(_, (count, _))| count > 0) {
            if self.levels.is_empty() || size + SIZES_PER_LEVEL <= top && self.levels.len() < LEVELS {
                self.levels.push(Level { radius, cells_per_pixel: 0.5 / f64::from(radius), ..Level::default() });
                top = size;
            }
            if let Some(level) = self.levels.last_mut() {
                level.size = size;
                level.count += count;
            }
        }
    }

    /// Gives each level its ring, and gives the number of all their buckets.
    fn allot_buckets(&mut self) -> u32 {
        let mut buckets = 0;
        for level in &mut self.levels {
            let ring = (level.count as u32 * 3 / 2).next_power_of_two().max(256);
            level.first_bucket = buckets;
            level.mask = ring - 1;
            level.stride = (f64::from(ring) * 0.618_034) as u32 | 1;
            buckets += ring;
        }
        buckets
    }

    #[inline(always)]
    pub fn ring(&self, level: usize) -> Ring<'_> {
        let level = self.levels[level];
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
    /// The bodies in `count` buckets from `first` on: those before the ring's end, and those after it.
    #[inline(always)]
    pub fn runs(&self, first: u32, count: u32) -> [Range<usize>; 2] {
        let start = |bucket: usize| self.starts[bucket] as usize;
        let first = (first & self.level.mask) as usize;
        let buckets = self.starts.len() - 1;
        match first + count as usize {
            end if end < self.starts.len() => [start(first)..start(end), 0..0],
            end => [start(first)..start(buckets), start(0)..start(end - buckets)],
        }
    }

    /// The bodies in `count` buckets from `first` on, and in those of the next rows of cells. `None` if any of the rows
    /// passes the ring's end.
    #[inline(always)]
    pub fn rows<const ROWS: usize>(&self, mut first: u32, count: u32) -> Option<[Range<usize>; ROWS]> {
        let mut runs = [const { 0..0 }; ROWS];
        for run in &mut runs {
            let bucket = (first & self.level.mask) as usize;
            let end = *self.starts.get(bucket + count as usize)?;
            *run = self.starts[bucket] as usize..end as usize;
            first = first.wrapping_add(self.level.stride);
        }
        Some(runs)
    }

    /// The index of the first body that is in a bucket, or after it.
    #[inline(always)]
    pub fn start_of(&self, bucket: u32) -> u32 {
        self.starts[(bucket & self.level.mask) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, bucket: u32) {
        prefetch(self.starts.as_ptr().wrapping_add((bucket & self.level.mask) as usize));
    }

    /// Visits each of [`Self::runs_round`] that is not empty, with how many rows of cells it covers.
    #[inline(always)]
    pub fn visit_runs(&self, point: Vec2, reach: u32, mut visit: impl FnMut(Range<usize>, usize)) {
        let runs = self.runs_round(point, reach);
        let rows_each = (2 * reach + 1) / runs.rows;
        for run in runs.filter(|run| !run.is_empty()) {
            visit(run, rows_each as usize);
        }
    }

    /// The runs of the bodies that lie within `reach` cells of a point.
    #[inline(always)]
    pub fn runs_round(&self, point: Vec2, reach: u32) -> Runs<'_> {
        let level = &self.level;
        let side = 2 * reach + 1;
        let buckets = level.mask + 1;
        // In a larger square, two rows could overlap in the ring and give a body twice. The whole ring is one run then.
        let whole = 4 * u64::from(side) * u64::from(side) >= u64::from(buckets);
        let (rows, width) = if whole { (1, buckets) } else { (side, side) };
        let corner = level.bucket(point).wrapping_sub(level.stride.wrapping_add(1).wrapping_mul(reach));
        Runs { ring: self, first: corner, rows, width, wrapped: 0..0 }
    }
}

pub(crate) struct Runs<'a> {
    ring: &'a Ring<'a>,
    /// The first bucket of the next row, the rows that are left, and the buckets in each.
    first: u32,
    rows: u32,
    width: u32,
    /// The part of the last row that lay past the ring's end.
    wrapped: Range<usize>,
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        if !self.wrapped.is_empty() {
            return Some(std::mem::take(&mut self.wrapped));
        }
        self.rows = self.rows.checked_sub(1)?;
        let [run, wrapped] = self.ring.runs(self.first, self.width);
        self.first = self.first.wrapping_add(self.ring.level.stride);
        self.wrapped = wrapped;
        Some(run)
    }
}

vectorised! {
    fn count_sizes(radii: &[f32], sizes: &mut Sizes) {
        for radii in radii.chunks(4 * BLOCK) {
            let largest = f32::from_bits(radii.iter().fold(0, |largest, radius| radius.to_bits().max(largest)));
            let count = |wanted: f32| radii.iter().map(|&radius| u32::from(radius == wanted)).sum::<u32>() as usize;
            if largest > 0.0 && count(largest) + count(0.0) == radii.len() {
                sizes.add(largest, count(largest));
            } else {
                radii.iter().filter(|&&radius| radius > 0.0).for_each(|&radius| sizes.add(radius, 1));
            }
        }
    }
}

vectorised! {
    /// Appends each circle's bucket to `buckets`: `last_bucket` for one that is in no level.
    fn find_buckets(circles: Circles, levels: &[Level], last_bucket: u32, buckets: &mut Vec<u32>) {
        let first = buckets.len();
        let bucket_in = |level: &Level, (&radius, &centre): (&f32, &Vec2), otherwise: u32| {
            let fits = (radius > 0.0) & (radius.to_bits() >> 21 >= level.size as u32);
            select_unpredictable(fits, level.first_bucket + (level.bucket(centre) & level.mask), otherwise)
        };
        let circles = circles.radii.iter().zip(circles.centres);
        let mut levels = levels.iter().rev().copied();
        // With no levels, no circle has a radius.
        let smallest = levels.next().unwrap_or_default();
        buckets.extend(circles.clone().map(|circle| bucket_in(&smallest, circle, last_bucket)));
        for level in levels {
            for (found, circle) in buckets[first..].iter_mut().zip(circles.clone()) {
                *found = bucket_in(&level, circle, *found);
            }
        }
    }
}

vectorised! {
    /// Copies each circle to the next free index of its bucket, and replaces the bucket in `indexes` by that index.
    fn scatter(circles: Circles, indexes: &mut [u32], next: &mut [u32], bodies: &mut [Body], velocities: &mut [Vec2]) {
        let mut take = |bucket: u32| {
            next[bucket as usize] += 1;
            next[bucket as usize] - 1
        };
        // Four buckets are loaded before any count is stored, so that no load waits for the address of a store.
        let (fours, rest) = indexes.as_chunks_mut::<4>();
        fours.iter_mut().for_each(|four| *four = four.map(&mut take));
        rest.iter_mut().for_each(|index| *index = take(*index));
        let sizes = circles.radii.iter().zip(circles.inverse_masses);
        for ((&index, &centre), (&radius, &inverse_mass)) in indexes.iter().zip(circles.centres).zip(sizes) {
            bodies[index as usize] = Body { centre, radius, inverse_mass };
        }
        for (&index, &velocity) in indexes.iter().zip(circles.velocities) {
            velocities[index as usize] = velocity;
        }
    }
}
