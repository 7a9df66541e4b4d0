//! The boundary with the engine: polling canvas items, and guarding the engine's calls into our classes.
//!
//! All of the extension's raw engine calls are here. What this folder exports is safe whatever a game does.

pub mod call_guard;
mod getters;
mod painter;
mod poll_job;
mod poller;
mod raw;
mod signal_probe;
mod slot;
mod transform_reader;

pub use painter::Painter;
pub use poll_job::Poll;
pub use poller::{ItemIndex, ItemPoller, own_inherited};
pub use raw::ObjectRef;
pub use signal_probe::SignalProbe;
pub use transform_reader::{ItemRef, READ_GROUP, TransformReader, TransformReading};
