//! Moving units: commands, routes, desired velocity, separation and integration.
//!
//! Each stage works on a block of up to 64 rows, and hands the next its [`Goals`]. `sim/step.rs` has their order.

pub(crate) mod arrival;
mod bypass;
mod chase_targets;
pub(crate) mod commands;
pub(crate) mod desired_velocity;
mod detour;
mod flow_following;
pub(crate) mod formation;
mod goals;
pub(crate) mod impulse;
pub(crate) mod integration;
pub(crate) mod jams;
mod lanes;
pub(crate) mod leash;
pub(crate) mod places;
pub(crate) mod planning;
pub(crate) mod routing;
pub(crate) mod separation;
mod surroundings;
mod used;
pub(crate) mod wander;

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec2;

pub use chase_targets::ChaseTarget;
pub(crate) use chase_targets::ChaseTargets;
pub(crate) use goals::{Goals, Target};
pub(crate) use lanes::Lanes;
pub(crate) use surroundings::{CHECK_PERIOD, Surroundings};

use crate::base::limits::MAGNITUDE;

/// Eight spots evenly round a centre, of which one is at this offset.
fn ring(centre: Vec2, offset: Vec2) -> impl Iterator<Item = Vec2> {
    let aside = offset.perp();
    let offsets = [offset, (offset + aside) * FRAC_1_SQRT_2, (offset - aside) * FRAC_1_SQRT_2, aside];
    offsets.into_iter().flat_map(move |offset| [centre - offset, centre + offset])
}

fn within_limits(vector: Vec2) -> Vec2 {
    vector.clamp(Vec2::splat(-MAGNITUDE), Vec2::splat(MAGNITUDE))
}
