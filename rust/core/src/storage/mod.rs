//! The entity table: runs of rows that share a kind, stored as columns.

mod chunk;
mod column;
mod command;
mod declare;
pub(crate) mod encoding;
mod event;
mod fields;
pub(crate) mod flags;
mod inherited;
mod migrate;
mod playhead;
mod pose;
pub mod range;
mod record;
mod tables;
mod track;
mod unit;
mod unit_mut;

pub use chunk::Source;
pub(crate) use chunk::{CHUNK_ROWS, Chunk, Rows};
pub(crate) use column::Column;
pub(crate) use command::Command;
pub(crate) use event::What;
pub(crate) use fields::Columns;
pub use fields::{RANGES, Ranges, Values};
pub use inherited::Inherited;
pub use playhead::Playhead;
pub(crate) use playhead::forced;
pub use pose::Pose;
pub use record::{Hold, LayerRecord, UnitRecord};
pub use tables::{Prefab, Storage};
pub(crate) use track::Track;
pub use unit::Unit;
pub use unit_mut::UnitMut;
