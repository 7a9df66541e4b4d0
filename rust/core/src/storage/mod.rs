//! The entity table: runs of rows that share a kind, stored as columns.

mod chunk;
mod column;
mod command;
mod event;
pub(crate) mod flags;
mod migrate;
mod playhead;
mod pose;
mod record;
mod tables;
mod track;
mod unit;
mod unit_mut;
mod values;

pub use chunk::Source;
pub(crate) use chunk::{CHUNK_ROWS, Chunk, Rows};
pub(crate) use column::Column;
pub(crate) use command::Command;
pub(crate) use event::What;
pub use playhead::Playhead;
pub(crate) use playhead::forced;
pub use pose::Pose;
pub use record::{Hold, LayerRecord, UnitRecord};
pub use tables::{Prefab, Storage};
pub(crate) use track::Track;
pub use unit::Unit;
pub use unit_mut::UnitMut;
pub use values::Values;
