//! Clips and their timing, and the directions that their names imply.

mod clips;
mod family;
mod heading;
mod words;

pub use clips::{Cel, Clip, ClipSet, ClipSpec};
pub(crate) use clips::{Motion, NO_CLIP};
pub(crate) use family::Mirror;
pub(crate) use heading::{Heading, STILL};

/// The name of a clip, state, layer or event.
pub type Name = std::sync::Arc<str>;
