//! `SpriteFrames` as the core and the painter need it: read once, shared, and read again when it is edited.

mod first_clip;
mod shared;
mod sheet;
mod shelf;

pub use first_clip::first_clip;
pub use sheet::{Picture, Sheet};
pub use shelf::Shelf;
