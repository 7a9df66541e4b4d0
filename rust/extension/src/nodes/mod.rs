//! `ActiveAnimation` and `AnimatorController`.
//!
//! Each class is a thin shell. Its state lives in a [`Layer`] or a [`Body`], which other nodes and the throng share
//! without binding the class, and which hold a unit's values only while it has no row.

mod active_animation;
mod body;
mod controller;
mod inspector;
mod layer;
mod lists;
mod playback;
mod seating;
mod self_drawing;

pub use active_animation::ActiveAnimation;
pub use body::Body;
pub use controller::AnimatorController;
pub use inspector::BUILT_IN_STATES;
pub use layer::Layer;

pub fn in_editor() -> bool {
    use godot::obj::Singleton;
    godot::classes::Engine::singleton().is_editor_hint()
}

/// Whether a node that gets this notification is neither half made nor half destroyed, and so may be called.
fn is_whole(what: godot::classes::notify::CanvasItemNotification) -> bool {
    use godot::classes::notify::CanvasItemNotification::{POSTINITIALIZE, PREDELETE, Unknown};
    !matches!(what, POSTINITIALIZE | PREDELETE | Unknown(_))
}
