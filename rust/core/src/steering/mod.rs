//! Moving units: commands, desired velocity, separation and integration.

pub(crate) mod commands;
pub(crate) mod contacts;
pub(crate) mod lanes;
pub(crate) mod movement;
pub(crate) mod neighbors;
pub(crate) mod pursuit;
pub(crate) mod separation;
pub(crate) mod steer;

pub use commands::ChaseTarget;
