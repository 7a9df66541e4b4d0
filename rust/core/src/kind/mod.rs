//! A kind of unit: its layers and states, as authored and as baked.

mod baked;
mod combat;
mod spec;
mod state_clips;
mod states;

pub use baked::Kind;
pub(crate) use baked::Layer;
pub use combat::{AttackSpec, ContactSpec, EffectSpec, OnWall};
pub use spec::{ControllerSpec, EventSpec, KindSpec, LayerCanvas, LayerSpec, Playback, StateSpec};
pub use state_clips::StateAnimation;
pub use states::StateId;
pub(crate) use states::States;
