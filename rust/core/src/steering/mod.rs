//! Moving units: commands, desired velocity, separation and integration.
//!
//! Each stage works on a block of up to 64 rows, and hands the next its [`Goals`]. `sim/step.rs` has their order.

pub(crate) mod arrival;
mod chase_targets;
pub(crate) mod commands;
pub(crate) mod desired_velocity;
mod goals;
pub(crate) mod integration;
pub(crate) mod separation;

pub use chase_targets::ChaseTarget;
pub(crate) use chase_targets::ChaseTargets;
pub(crate) use goals::{Goals, Target};
