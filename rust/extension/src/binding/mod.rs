//! Binds `ActiveAnimation` and `AnimatorController` nodes to rows of a world.
//!
//! A node's state is a [`Layer`] or a [`NodeUnit`], which other nodes and the throng share without binding its class.
//! Each keeps a record of its values. While the node has a row, the row holds the values that a step can change, and
//! they are read back into the record when it leaves.

mod attach;
mod drawing;
mod layer;
pub mod lists;
pub mod node_unit;
mod playback;
mod preview;
pub mod profiles;
mod state_clips;

use std::rc::Rc;

use godot::prelude::*;
pub use layer::Layer;
pub use node_unit::NodeUnit;

use crate::runtime::Runtime;
use crate::support::ancestors::on_same_canvas;

/// Implemented by the sprite and controller classes, which this folder does not import.
pub trait HasUnit {
    /// A controller's unit, or the one that a sprite is while it has no controller.
    fn unit(&self) -> Rc<NodeUnit>;
}

/// Implemented by the throng class.
pub trait HasRuntime {
    fn runtime(&self) -> Rc<Runtime>;
}

/// `None` unless the node is an `ActiveAnimation` or an `AnimatorController`.
pub fn unit_of(node: &Gd<Node>) -> Option<Rc<NodeUnit>> {
    // A failed `try_dynify` writes out an error message, so other classes are ruled out first.
    if !matches!(&*node.get_class().to_string(), "ActiveAnimation" | "AnimatorController") {
        return None;
    }
    Some(node.clone().try_dynify::<dyn HasUnit>().ok()?.dyn_bind().unit())
}

/// `None` unless the node is an `AnimatorController`.
pub fn controller_of(node: &Gd<Node>) -> Option<Rc<NodeUnit>> {
    unit_of(node).filter(|unit| unit.is_controller())
}

/// `None` unless the node is an `ActiveAnimation`.
pub fn layer_of(node: &Gd<Node>) -> Option<Rc<Layer>> {
    unit_of(node)?.own_layer().cloned()
}

/// `None` unless the node is a `Throng2D`.
pub fn runtime_of(node: &Gd<Node>) -> Option<Rc<Runtime>> {
    Some(node.clone().try_dynify::<dyn HasRuntime>().ok()?.dyn_bind().runtime())
}

/// The throng that a node belongs to: the one that its `throng` property names, or else the nearest above it on the
/// same canvas.
pub fn find_throng(node: &Node, chosen: Option<InstanceId>) -> Option<Gd<Node>> {
    let chosen = chosen.and_then(|id| Gd::try_from_instance_id(id).ok());
    chosen.or_else(|| on_same_canvas(node).find(|node| node.get_class() == "Throng2D"))
}

pub fn in_editor() -> bool {
    godot::classes::Engine::singleton().is_editor_hint()
}
