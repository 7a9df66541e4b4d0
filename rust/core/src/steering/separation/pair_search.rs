//! Lists the pairs of a sparse crowd that may touch.
//!
//! Each pair is found once: from the body that comes first in their row of cells, or from the one in the upper row.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use crate::base::simd::{BLOCK, bits_below, mask, ones, passing, vectorised};
use crate::spatial::body_lanes::LANES;
use crate::spatial::hash_grid::{Body, Level, Ring};

/// How many of the bodies that follow one in the grid are tested against it in vectors.
const AHEAD: usize = 4;

/// A crowd is not sparse if it has more pairs than this for each block of bodies.
const MAX_PAIRS_PER_BLOCK: usize = BLOCK / 2;

/// Nor is one with more bodies than this in three cells.
const MAX_NEIGHBORS: usize = 32;

/// Keeps its memory from one [`Self::run`] to the next.
#[derive(Debug, Default)]
pub(super) struct PairSearch {
    /// The bodies as columns, which are padded to whole blocks and one more.
    xs: Vec<f32>,
    ys: Vec<f32>,
    buckets: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}

/// What the vectors tell of a block of bodies: a mask for each, with a bit for each other body that it may touch.
struct Near {
    /// Counted from the body after it. They may lie past the next cell.
    beside: [u32; BLOCK],
    /// Counted from its entry of `first_below`. They may lie past the three cells below it.
    below: [u32; BLOCK],
    first_below: [u32; BLOCK],
}

impl PairSearch {
    /// The indexes of each two of a level's bodies that are nearer than its widest. `None` if the crowd is not sparse.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, bodies: &[Body], ring: &Ring) -> Option<&[[u32; 2]]> {
        let padded = bodies.len().next_multiple_of(BLOCK) + BLOCK;
        self.xs.resize(padded, 0.0);
        self.ys.resize(padded, 0.0);
        self.buckets.resize(padded, 0);
        split(bodies, &ring.level, &mut self.xs, &mut self.ys, &mut self.buckets);
        self.pairs.clear();
        self.pairs.reserve(padded);
        let reach_squared = (2.0 * ring.level.radius).powi(2);
        let mut near = Near { beside: [0; _], below: [0; _], first_below: [0; _] };
        for first in (0..bodies.len()).step_by(BLOCK) {
            let overflowing = self.test_block(simd, ring, first, reach_squared, &mut near);
            let Near { beside, below, first_below } = &near;
            let present = bits_below(bodies.len() - first);
            let has_any = |masks: &[u32; BLOCK]| passing(masks, |mask| mask != 0) & present & !overflowing;
            let mut add = |own: usize, others: u32, first_other: u32, last_bucket: u32| {
                let others = ones(others.into()).map(|lane| first_other + lane as u32);
                others
                    .filter(|&other| self.buckets[other as usize] <= last_bucket)
                    .for_each(|other| self.pairs.push([own as u32, other]));
            };
            for (at, own) in ones(has_any(beside)).map(|at| (at, first + at)) {
                add(own, beside[at], own as u32 + 1, self.buckets[own] + 1);
            }
            for (at, own) in ones(has_any(below)).map(|at| (at, first + at)) {
                add(own, below[at], first_below[at], left_below(&ring.level, self.buckets[own]) + 2);
            }
            for own in ones(overflowing & present).map(|at| first + at) {
                self.test_one(bodies, ring, own, reach_squared)?;
            }
            // The ring scatters a crowd, so its first few blocks are a fair sample.
            if self.pairs.len() > (first / BLOCK + 3) * MAX_PAIRS_PER_BLOCK {
                return None;
            }
        }
        Some(&self.pairs)
    }

    /// Gives a bit for each body whose neighbors do not all fit the masks of `near`.
    #[inline(always)]
    fn test_block<S: Simd>(&self, simd: S, ring: &Ring, first: usize, reach_squared: f32, near: &mut Near) -> u64 {
        let Near { beside, below, first_below } = near;
        let (xs, ys, buckets) = (window(&self.xs, first), window(&self.ys, first), window(&self.buckets, first));
        for (at, beside) in (0..).step_by(LANES).zip(beside.as_chunks_mut::<LANES>().0) {
            let load = |column: &[f32], first: usize| f32x8::from_slice(simd, &column[first..first + LANES]);
            let mut masks = u32x8::splat(simd, 0);
            for ahead in 0..AHEAD {
                let x = load(xs, at + 1 + ahead) - load(xs, at);
                let y = load(ys, at + 1 + ahead) - load(ys, at);
                masks = (x * x + y * y).simd_lt(reach_squared).select(masks | 1 << ahead, masks);
            }
            *beside = masks.to_array();
        }

        let lefts: [u32; BLOCK] = std::array::from_fn(|at| left_below(&ring.level, buckets[at]));
        let mut last_buckets = [0; BLOCK];
        let (all_xs, all_ys, all_buckets) = (&self.xs[..], &self.ys[..self.xs.len()], &self.buckets[..self.xs.len()]);
        for at in 0..BLOCK {
            first_below[at] = ring.start_of(lefts[at]);
        }
        for at in 0..BLOCK {
            let others = first_below[at] as usize..first_below[at] as usize + LANES;
            let x = f32x8::splat(simd, xs[at]) - f32x8::from_slice(simd, &all_xs[others.clone()]);
            let y = f32x8::splat(simd, ys[at]) - f32x8::from_slice(simd, &all_ys[others.clone()]);
            below[at] = (x * x + y * y).simd_lt(reach_squared).to_bitmask() as u32;
            last_buckets[at] = all_buckets[others][LANES - 1];
        }

        let mut overflows = [0; BLOCK];
        for at in 0..BLOCK {
            let wraps = (buckets[at] == ring.level.mask) | (lefts[at] + 2 > ring.level.mask);
            let is_crowded = (buckets[at + AHEAD + 1] <= buckets[at] + 1) | (last_buckets[at] <= lefts[at] + 2);
            overflows[at] = u8::from(wraps | is_crowded);
        }
        mask(&overflows)
    }

    /// Lists the pairs of any one body. `None` if it is in a heap.
    #[inline(never)]
    fn test_one(&mut self, bodies: &[Body], ring: &Ring, own: usize, reach_squared: f32) -> Option<()> {
        let [beside, wrapped] = ring.runs(self.buckets[own], 2);
        let [below, wrapped_below] = ring.runs(left_below(&ring.level, self.buckets[own]), 3);
        for run in [own + 1..beside.end, wrapped, below, wrapped_below] {
            if run.len() > MAX_NEIGHBORS {
                return None;
            }
            let near = run.filter(|&other| bodies[own].centre.distance_squared(bodies[other].centre) < reach_squared);
            self.pairs.extend(near.map(|other| [own as u32, other as u32]));
        }
        Some(())
    }
}

/// The first of the three buckets that hold the cells below those of a bucket.
#[inline(always)]
fn left_below(level: &Level, bucket: u32) -> u32 {
    (bucket + level.stride - 1) & level.mask
}

/// A block of a column, and a vector more.
#[inline(always)]
fn window<T>(column: &[T], first: usize) -> &[T; BLOCK + LANES] {
    &column[first..].as_chunks().0[0]
}

vectorised! {
    /// The padding gets a bucket that is far from any in the ring.
    fn split(bodies: &[Body], level: &Level, xs: &mut [f32], ys: &mut [f32], buckets: &mut [u32]) {
        let (buckets, padding) = buckets.split_at_mut(bodies.len());
        for (((body, x), y), bucket) in bodies.iter().zip(xs).zip(ys).zip(buckets) {
            (*x, *y) = body.centre.into();
            *bucket = level.bucket(body.centre) & level.mask;
        }
        padding.fill(2 * level.mask);
    }
}
