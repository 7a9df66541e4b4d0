//! A world, and the step that advances it.

pub(crate) mod crowd;
mod step;
mod world;

pub use step::Step;
pub use world::World;
