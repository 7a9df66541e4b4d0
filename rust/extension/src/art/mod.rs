//! `SpriteFrames` as the core and the painter need it: read once, shared, and read again when it is edited.

mod shared;
mod sheet;
mod shelf;

pub use sheet::{Picture, Sheet};
pub use shelf::Shelf;
