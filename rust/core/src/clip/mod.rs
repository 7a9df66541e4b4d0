//! Clips and their timing, and the states and directions that their names imply.

mod clips;
mod direction_words;
mod directional_set;
mod grouping;
mod guess;
mod heading;
mod lookup;
mod words;

pub(crate) use clips::NO_CLIP;
pub use clips::{Clip, ClipSet, ClipSpec, Frame};
pub(crate) use directional_set::Mirror;
pub(crate) use guess::STATE_WORDS;
pub(crate) use heading::{Heading, STILL};
pub(crate) use lookup::Motion;
pub use lookup::Naming;

/// The name of a clip, state, layer or event.
pub type Name = std::sync::Arc<str>;
