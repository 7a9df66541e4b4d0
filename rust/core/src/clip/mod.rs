//! Clips and their timing, and the directions that their names imply.

mod clips;
mod direction_words;
mod directional_set;
mod heading;

pub use clips::{Clip, ClipSet, ClipSpec, Frame};
pub(crate) use clips::{Motion, NO_CLIP};
pub(crate) use directional_set::Mirror;
pub(crate) use heading::{Heading, STILL};

/// The name of a clip, state, layer or event.
pub type Name = std::sync::Arc<str>;
