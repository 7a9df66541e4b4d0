//! `SpriteFrames` as the core and the renderer need it: read once, shared, and read again when it is edited.

mod first_clip;
mod registry;
mod shared;
mod sheet;

pub use first_clip::first_clip;
pub use registry::FramesRegistry;
pub use sheet::{Picture, Sheet};
