//! The units whose forces are being worked out, loaded into SIMD vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::Vec2;

use crate::spatial::body_lanes::{Bodies, LANES};
use crate::spatial::hash_grid::{Body, HashGrid};

/// How many units are tested together. They fill the lanes twice, and so are tested against two neighbors at a time.
pub(super) const GROUP: usize = LANES / 2;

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
        Self::load(simd, &grid.bodies, &grid.velocities, low, high)
    }

    /// The units at these indexes.
    #[inline(always)]
    pub fn gather(simd: S, grid: &HashGrid, indexes: [u32; LANES]) -> Self {
        let (mut bodies, mut own_velocities) = ([Body::default(); LANES], [Vec2::ZERO; LANES]);
        for lane in 0..LANES {
            bodies[lane] = grid.bodies[indexes[lane] as usize];
            own_velocities[lane] = grid.velocities[indexes[lane] as usize];
        }
        Self::load(simd, &bodies, &own_velocities, 0, GROUP)
    }

    #[inline(always)]
    fn load(simd: S, bodies: &[Body], all_velocities: &[Vec2], low: usize, high: usize) -> Self {
        let (low_x, low_y) = velocities(simd, all_velocities, low);
        let (high_x, high_y) = velocities(simd, all_velocities, high);
        let bodies = Bodies::from_halves(simd, bodies, low, high);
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
fn velocities<S: Simd>(simd: S, all: &[Vec2], first: usize) -> (f32x4<S>, f32x4<S>) {
    let pairs: &[[f32; 4]] = bytemuck::cast_slice(&all[first..first + GROUP]);
    f32x4::load_array_ref(simd, &pairs[0]).deinterleave(f32x4::load_array_ref(simd, &pairs[1]))
}
