//! The classes that GDScript sees.

pub mod active_animation;
pub mod controller;
pub mod inspector;
pub mod monitors;
pub mod spawner;
pub mod throng;

pub use inspector::BUILT_IN_STATES;
