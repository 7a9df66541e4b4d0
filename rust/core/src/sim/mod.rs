//! A world, and the step that advances it.

mod crowd;
mod step;
mod world;

pub use step::Step;
pub use world::World;
