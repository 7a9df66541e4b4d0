//! Throng's entity table and the systems that step it. Nothing here knows Godot.
//!
//! Data goes one way: art is validated into a [`ClipSet`], baked with its rules into a read-only [`Kind`], spawned
//! into a [`World`], stepped, and packed for drawing.

mod art;
mod crowd;
pub mod draw;
mod events;
mod id;
mod kind;
pub mod limits;
mod simd;
mod snapshot;
mod systems;
mod table;
pub mod threads;
mod time;
mod world;

pub use art::{Cel, Clip, ClipSet, ClipSpec, Name};
pub use crowd::{Obstacles, ObstaclesError, Quarry};
pub use events::{Batch, Listening, NodeEvent, NodeSignal, Report, Signal};
pub use id::UnitId;
pub use kind::{ControllerSpec, EventSpec, Kind, KindSpec, LayerSpec, Playback, StateId, StateSpec};
pub use limits::LimitError;
pub use simd::prefetch;
pub use snapshot::{Missing, Namer, Snapshot, SnapshotError};
pub use systems::Step;
pub use table::{Hold, LayerRecord, Playhead, Pose, Source, Unit, UnitMut, UnitRecord, Values};
pub use time::{Ticks, seconds, ticks};
pub use world::{Blueprint, World};
