//! Bodies of the hash grid, loaded into SIMD vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use glam::Vec2;

use super::hash_grid::{Body, PADDING};
use crate::base::limits::MAGNITUDE;

pub(crate) const LANES: usize = PADDING;
const HALF: usize = LANES / 2;

/// Fills an unused lane: it overlaps nothing.
pub(crate) const NO_BODY: Body = Body { centre: Vec2::ZERO, radius: -2.0 * MAGNITUDE, inverse_mass: 0.0 };

/// A [`Body`] in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Bodies<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub radius: f32x8<S>,
    pub inverse_mass: f32x8<S>,
}

impl<S: Simd> Bodies<S> {
    /// The [`HALF`] bodies from `low` on, and then those from `high` on.
    #[inline(always)]
    pub fn from_halves(simd: S, bodies: &[Body], low: usize, high: usize) -> Self {
        let fields = |first: usize| -> &[f32; 4 * HALF] { &bytemuck::cast_slice(&bodies[first..first + HALF])[0] };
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

    /// The bodies from `first` on.
    #[inline(always)]
    pub fn starting_at(simd: S, bodies: &[Body], first: usize) -> Self {
        Self::from_halves(simd, &bodies[first..first + LANES], 0, HALF)
    }

    #[inline(always)]
    pub fn with_halves_swapped(self) -> Self {
        let swap = |lanes: f32x8<S>| lanes.split().1.combine(lanes.split().0);
        Self { x: swap(self.x), y: swap(self.y), radius: swap(self.radius), inverse_mass: swap(self.inverse_mass) }
    }

    /// The bodies from `first` on. Those past the first `count` touch nothing.
    #[inline(always)]
    pub fn some(simd: S, bodies: &[Body], first: usize, count: usize) -> Self {
        let all = Self::starting_at(simd, bodies, first);
        let kept = first_lanes(simd, count);
        Self { radius: kept.select(all.radius, f32x8::splat(simd, NO_BODY.radius)), ..all }
    }
}

/// True in the first `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    u32x8::from_fn(simd, |lane| lane as u32).simd_lt(count as u32)
}

/// Fills each half of a vector with that half's value at `at`.
#[inline(always)]
fn spread<S: Simd>(halves: f32x8<S>, at: u32) -> f32x8<S> {
    halves.swizzle_dyn_within_blocks(u32x8::splat(halves.simd, 0x0302_0100 + 0x0404_0404 * at).to_bytes())
}
