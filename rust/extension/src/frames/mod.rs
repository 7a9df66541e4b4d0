//! `SpriteFrames` as the core and the renderer need it: read once, shared, and read again when it is edited.
//!
//! A [`Sheet`] is one reading. The [`FramesCache`] has the current sheet of every `SpriteFrames` in use, and each
//! world's [`FramesRegistry`] has the sheets that its kinds were built from.

mod cache;
mod first_clip;
mod loop_mode;
mod poll;
mod registry;
mod sheet;

pub use cache::FramesCache;
pub use registry::FramesRegistry;
pub use sheet::Sheet;
pub use sheet::{EVENTS, PIVOTS};
