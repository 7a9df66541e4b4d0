//! Facing, state, playback and timers, as functions over one chunk.

pub(crate) mod advance;
mod clip;
mod facing;
pub(crate) mod state;
pub(crate) mod timers;
pub(crate) mod turning;
