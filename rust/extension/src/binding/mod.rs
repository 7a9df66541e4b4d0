//! `ActiveAnimation` and `AnimatorController`.
//!
//! Each class is a thin shell. Its state lives in a [`Layer`] or a [`NodeUnit`], which other nodes and the throng share
//! without binding the class, and which hold a unit's values only while it has no row.

mod attach;
mod layer;
pub mod lists;
pub mod node_unit;
mod playback;
mod self_drawing;

pub use layer::Layer;
pub use node_unit::NodeUnit;

pub fn in_editor() -> bool {
    use godot::obj::Singleton;
    godot::classes::Engine::singleton().is_editor_hint()
}

/// Whether a node that gets this notification is neither half made nor half destroyed, and so may be called.
pub fn is_whole(what: godot::classes::notify::CanvasItemNotification) -> bool {
    use godot::classes::notify::CanvasItemNotification::{POSTINITIALIZE, PREDELETE, Unknown};
    !matches!(what, POSTINITIALIZE | PREDELETE | Unknown(_))
}
