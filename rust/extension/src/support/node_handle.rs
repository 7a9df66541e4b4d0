//! A reference to a node that game code may free at any time.

use godot::prelude::*;

/// Keep one of these, never a bare `Gd`, across anything that can run a script.
pub struct NodeHandle(Gd<Node2D>);

impl NodeHandle {
    pub fn new(node: Gd<Node2D>) -> Self {
        Self(node)
    }

    /// `None` once the node has been freed.
    #[inline]
    pub fn get(&self) -> Option<&Gd<Node2D>> {
        self.0.is_instance_valid().then_some(&self.0)
    }

    /// `None` while the node is out of the tree, or once it has been freed.
    pub fn in_tree(&self) -> Option<&Gd<Node2D>> {
        self.get().filter(|node| node.is_inside_tree())
    }

    /// Changes the node, unless it has been freed.
    pub fn change(&self, change: impl FnOnce(&mut Gd<Node2D>)) {
        if let Some(node) = self.get() {
            change(&mut node.clone());
        }
    }

    pub fn id(&self) -> InstanceId {
        self.0.instance_id_unchecked()
    }

    /// Emits one of the node's signals, unless it has been freed.
    pub fn emit(&self, signal: &StringName, arguments: &[Variant]) {
        if let Some(node) = self.get().filter(|node| node.has_connections(signal)) {
            node.clone().emit_signal(signal, arguments);
        }
    }
}
