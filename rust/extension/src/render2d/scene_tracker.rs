//! Keeps track of the nodes that drawing depends on, so that no frame has to search the tree.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::classes::{PointLight2D, Viewport};
use godot::prelude::*;

use crate::support::convert::connect;

/// The nodes that have entered the tree since their subscriber last emptied it.
pub type Inbox = Rc<RefCell<Vec<InstanceId>>>;

/// The nodes of one class that have entered the tree. Those that have left are dropped when it is next read.
pub struct NodeSet<T: GodotClass>(HashMap<InstanceId, Gd<T>>);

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

pub struct SceneTracker {
    tree: InstanceId,
    on_added: Callable,
    pub added: Inbox,
    subscribers: Vec<Weak<RefCell<Vec<InstanceId>>>>,
    pub viewports: NodeSet<Viewport>,
    pub lights: NodeSet<PointLight2D>,
}

/// The nodes of a class below `top`, internal ones too.
pub fn descendants(top: &Node, class: &str) -> Array<Gd<Node>> {
    top.find_children_ex("").type_(class).owned(false).done()
}

impl SceneTracker {
    pub fn new(tree: Gd<SceneTree>) -> Self {
        let added = Inbox::default();
        if let Some(root) = tree.get_root() {
            let found = [descendants(&root, "Viewport"), descendants(&root, "PointLight2D")];
            let found = found.iter().flat_map(Array::iter_shared).map(|node| node.instance_id());
            added.borrow_mut().extend(found.chain([root.instance_id()]));
        }
        let inbox = added.clone();
        let on_added = Callable::from_fn("note_node", move |nodes| {
            inbox.borrow_mut().extend(nodes.first().and_then(|node| node.object_id()));
        });
        connect(tree.clone(), "node_added", &on_added);
        let viewports = NodeSet(HashMap::new());
        let lights = NodeSet(HashMap::new());
        Self { tree: tree.instance_id(), on_added, added, subscribers: Vec::new(), viewports, lights }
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

impl Drop for SceneTracker {
    fn drop(&mut self) {
        if let Ok(mut tree) = Gd::<SceneTree>::try_from_instance_id(self.tree)
            && tree.is_connected("node_added", &self.on_added)
        {
            tree.disconnect("node_added", &self.on_added);
        }
    }
}
