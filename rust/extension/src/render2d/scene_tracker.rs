//! Keeps track of the nodes that drawing depends on, so that no frame has to search the tree.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::{PointLight2D, Viewport};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::support::connection::Connection;

/// The nodes that have entered the tree since their subscriber last emptied it.
pub type Inbox = Rc<RefCell<Vec<InstanceId>>>;

/// The nodes of one class that have entered the tree. Those that have left are dropped when it is next read.
pub struct NodeSet<T: GodotClass>(FxHashMap<InstanceId, Gd<T>>);

impl<T: GodotClass> Default for NodeSet<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Inherits<Node>> NodeSet<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn in_tree(&mut self) -> impl Iterator<Item = &Gd<T>> {
        self.0.retain(|id, node| id.lookup_validity() && node.upcast_ref::<Node>().is_inside_tree());
        self.0.values()
    }

    fn add(&mut self, node: Gd<Node>) -> Result<(), Gd<Node>> {
        let node = node.try_cast::<T>()?;
        if self.0.len() == self.0.capacity() {
            self.in_tree().count();
        }
        self.0.insert(node.instance_id(), node);
        Ok(())
    }
}

#[derive(Default)]
pub struct SceneTracker {
    /// Present while it is tracking.
    node_added: Option<Connection>,
    added: Inbox,
    subscribers: Vec<Weak<RefCell<Vec<InstanceId>>>>,
    pub viewports: NodeSet<Viewport>,
    pub lights: NodeSet<PointLight2D>,
}

/// The nodes of a class below `top`, internal ones too.
pub fn descendants(top: &Node, class: &str) -> Array<Gd<Node>> {
    top.find_children_ex("").type_(class).owned(false).done()
}

impl SceneTracker {
    /// Finds the nodes that are in the tree, and follows those that enter it. Does nothing if it is doing so already.
    pub fn start(&mut self, tree: &Gd<SceneTree>) {
        if self.node_added.is_some() {
            return;
        }
        if let Some(root) = tree.get_root() {
            let found = [descendants(&root, "Viewport"), descendants(&root, "PointLight2D")];
            let found = found.iter().flat_map(Array::iter_shared).map(|node| node.instance_id());
            self.added.borrow_mut().extend(found.chain([root.instance_id()]));
        }
        let added = self.added.clone();
        let note_node = Callable::from_fn("Throng: note an added node", move |nodes| {
            added.borrow_mut().extend(nodes.first().and_then(|node| node.object_id()));
        });
        self.node_added = Some(Connection::new(tree, "node_added", note_node));
    }

    /// Forgets all nodes, so that a game pays nothing for those that it adds while it has no throng.
    pub fn stop(&mut self) {
        if self.node_added.is_some() {
            *self = Self::default();
        }
    }

    /// Treats a node as if it had just been added.
    pub fn recheck(&self, node: InstanceId) {
        if self.node_added.is_some() {
            self.added.borrow_mut().push(node);
        }
    }

    /// An inbox that is filled for as long as it exists.
    pub fn subscribe(&mut self) -> Inbox {
        let inbox = Inbox::default();
        self.subscribers.push(Rc::downgrade(&inbox));
        inbox
    }

    /// Files the nodes that have been added, and passes them on to the subscribers.
    pub fn catch_up(&mut self) {
        let mut added = self.added.borrow_mut();
        self.subscribers.retain(|inbox| inbox.strong_count() > 0);
        for inbox in self.subscribers.iter().filter_map(Weak::upgrade) {
            inbox.borrow_mut().extend(&*added);
        }
        for node in added.drain(..).filter_map(|id| Gd::<Node>::try_from_instance_id(id).ok()) {
            _ = self.viewports.add(node).or_else(|node| self.lights.add(node));
        }
        added.shrink_to(256);
    }
}
