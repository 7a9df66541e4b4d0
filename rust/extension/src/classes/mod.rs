//! The classes that GDScript sees.

pub mod active_animation;
pub mod controller;
pub mod inspector;
pub mod monitors;
pub mod spawner;
pub mod throng;

pub use active_animation::ActiveAnimation;
pub use controller::AnimatorController;
pub use inspector::BUILT_IN_STATES;
