//! Bodies of the hash grid, loaded into SIMD vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u32x8};
use glam::Vec2;

use crate::base::limits::MAGNITUDE;
use crate::spatial::hash_grid::{Body, HashGrid, PADDING};

pub(super) const LANES: usize = PADDING;
/// How many units are tested together. They fill the lanes twice, and so are tested against two neighbors at a time.
pub(super) const GROUP: usize = LANES / 2;

/// Fills an unused lane: it overlaps nothing.
pub(super) const NO_BODY: Body = Body { centre: Vec2::ZERO, radius: -2.0 * MAGNITUDE, inverse_mass: 0.0 };

/// A [`Body`] in each lane.
#[derive(Clone, Copy)]
pub(super) struct Bodies<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub radius: f32x8<S>,
    pub inverse_mass: f32x8<S>,
}

impl<S: Simd> Bodies<S> {
    /// The [`GROUP`] bodies from `low` on, and then those from `high` on.
    #[inline(always)]
    fn from_halves(simd: S, bodies: &[Body], low: usize, high: usize) -> Self {
        let fields = |first: usize| -> &[f32; 4 * GROUP] { &bytemuck::cast_slice(&bodies[first..first + GROUP])[0] };
        let (low, high) =
            (simd.load_four_interleaved_f32x4(fields(low)), simd.load_four_interleaved_f32x4(fields(high)));
        let (x, y) = (low[0].combine(high[0]), low[1].combine(high[1]));
        Self { x, y, radius: low[2].combine(high[2]), inverse_mass: low[3].combine(high[3]) }
    }

    /// One body in the low half of the lanes, and the other in the high half.
    #[inline(always)]
    pub fn two(simd: S, bodies: &[Body; 2]) -> Self {
        let both = f32x8::load_array_ref(simd, bytemuck::cast_ref(bodies));
        let (x, y) = (spread(both, 0), spread(both, 1));
        Self { x, y, radius: spread(both, 2), inverse_mass: spread(both, 3) }
    }

    /// The bodies from `first` on. Those past the first `count` touch nothing.
    #[inline(always)]
    pub fn some(simd: S, bodies: &[Body], first: usize, count: usize) -> Self {
        let all = Self::from_halves(simd, bodies, first, first + GROUP);
        let kept = u32x8::from_fn(simd, |lane| lane as u32).simd_lt(count as u32);
        Self { radius: kept.select(all.radius, f32x8::splat(simd, NO_BODY.radius)), ..all }
    }
}

/// Fills each half of a vector with that half's value at `at`.
#[inline(always)]
fn spread<S: Simd>(halves: f32x8<S>, at: u32) -> f32x8<S> {
    halves.swizzle_dyn_within_blocks(u32x8::splat(halves.simd, 0x0302_0100 + 0x0404_0404 * at).to_bytes())
}

/// A body and its velocity in each lane.
#[derive(Clone, Copy)]
pub(super) struct Movers<S: Simd> {
    pub bodies: Bodies<S>,
    pub velocity_x: f32x8<S>,
    pub velocity_y: f32x8<S>,
}

impl<S: Simd> Movers<S> {
    /// The [`GROUP`] units from `low` on, and then those from `high` on.
    #[inline(always)]
    pub fn from_halves(simd: S, grid: &HashGrid, low: usize, high: usize) -> Self {
        let (low_x, low_y) = velocities(simd, grid, low);
        let (high_x, high_y) = velocities(simd, grid, high);
        let bodies = Bodies::from_halves(simd, &grid.bodies, low, high);
        Self { bodies, velocity_x: low_x.combine(high_x), velocity_y: low_y.combine(high_y) }
    }

    /// One unit in every lane.
    #[inline(always)]
    pub fn one(simd: S, grid: &HashGrid, index: usize) -> Self {
        let (bodies, Vec2 { x, y }) = (Bodies::two(simd, &[grid.bodies[index]; 2]), grid.velocities[index]);
        Self { bodies, velocity_x: x.simd_into(simd), velocity_y: y.simd_into(simd) }
    }
}

#[inline(always)]
fn velocities<S: Simd>(simd: S, grid: &HashGrid, first: usize) -> (f32x4<S>, f32x4<S>) {
    let pairs: &[[f32; 4]] = bytemuck::cast_slice(&grid.velocities[first..first + GROUP]);
    f32x4::load_array_ref(simd, &pairs[0]).deinterleave(f32x4::load_array_ref(simd, &pairs[1]))
}
