//! Throng's entity table and the systems that step it. Nothing here knows Godot.
//!
//! Data goes one way: art is validated into a [`ClipSet`], baked with its rules into a read-only [`Kind`], spawned
//! into a [`World`], stepped, and packed for drawing.

mod animation;
mod base;
mod clip;
mod combat;
mod events;
mod kind;
mod nav;
pub mod render;
mod sim;
mod snapshot;
mod spatial;
mod steering;
mod storage;

pub use base::id::UnitId;
pub use base::limits::LimitError;
pub use base::simd::prefetch;
pub use base::time::{Ticks, seconds, ticks};
pub use base::{limits, range, threads};
pub use clip::{Clip, ClipSet, ClipSpec, Frame, Name, Naming};
pub use events::{HitReport, Listening, NodeEvent, NodeSignal, Report, Signal, SignalBatch};
pub use kind::{
    AttackSpec, ContactSpec, ControllerSpec, EffectSpec, EventSpec, Kind, KindSpec, LayerCanvas, LayerSpec, OnWall,
    Playback, StateAnimation, StateId, StateSpec,
};
pub use nav::{GridLayout, Obstacles, ObstaclesError, WallHit};
pub use sim::{Step, World};
pub use snapshot::{Missing, Namer, Snapshot, SnapshotError};
pub use spatial::{RankBy, Ranking};
pub use steering::ChaseTarget;
pub use storage::{
    DrawOrder, Hold, Inherited, LayerRecord, Playhead, Pose, Prefab, RANGES, Ranges, Source, Storage, Unit, UnitMut,
    UnitRecord, Values,
};
