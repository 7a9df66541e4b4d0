//! Builds the nodes of a `PackedScene` that baking reads, without its scripts, outside any tree.

use godot::classes::{ClassDb, SceneState};
use godot::prelude::*;

use crate::checks::{Checked, Refusal};

/// Scenes within scenes, and scenes that inherit.
const DEEPEST: usize = 64;

/// The classes that are built as they are. Any other is only a transform on the way to them.
const BAKED: [&str; 3] = ["AnimatorController", "ActiveAnimation", "Sprite2D"];

/// The metadata in which a stand-in names the class that it stands for.
pub(super) const STANDS_FOR: &str = "_throng_stands_for";

/// A tree of nodes that is freed with this value.
pub(super) struct Copy(pub Gd<Node>);

impl Drop for Copy {
    fn drop(&mut self) {
        self.0.clone().free();
    }
}

pub(super) fn copy(scene: &Gd<PackedScene>) -> Checked<Copy> {
    let state = scene.get_state().filter(|state| state.get_node_count() > 0);
    build(&state.ok_or_else(|| Refusal("the scene is empty. Pack or load one first.".into()))?, 0).map(Copy)
}

fn build(state: &Gd<SceneState>, depth: usize) -> Checked<Gd<Node>> {
    if depth > DEEPEST {
        return Err(Refusal(format!("its scenes nest more than {DEEPEST} deep. Flatten them.")));
    }
    let root = Copy(create(state, 0, depth)?.unwrap_or_else(Node::new_alloc));
    apply(state, 0, root.0.clone());
    for index in 1..state.get_node_count() {
        let parent = root.0.get_node_or_null(&state.get_node_path_ex(index).for_parent(true).done());
        let Some(mut parent) = parent else { continue };
        let node = match create(state, index, depth)? {
            Some(mut node) => {
                node.set_name(&GString::from(&state.get_node_name(index)));
                parent.add_child(&node);
                Some(node)
            }
            // Only changes to a node that an inherited or instanced scene brought.
            None => root.0.get_node_or_null(&state.get_node_path(index)),
        };
        let Some(node) = node else { continue };
        if (0..parent.get_child_count()).contains(&state.get_node_index(index))
            && node.get_parent() == Some(parent.clone())
        {
            parent.move_child(&node, state.get_node_index(index));
        }
        apply(state, index, node);
    }
    let mut root = std::mem::ManuallyDrop::new(root);
    root.0.set_name(&GString::from(&state.get_node_name(0)));
    Ok(root.0.clone())
}

/// `None` if the entry creates no node.
fn create(state: &Gd<SceneState>, index: i32, depth: usize) -> Checked<Option<Gd<Node>>> {
    if let Some(inner) = state.get_node_instance(index).and_then(|scene| scene.get_state()) {
        return if inner.get_node_count() > 0 { build(&inner, depth + 1).map(Some) } else { Ok(None) };
    }
    let (class, classes) = (state.get_node_type(index), ClassDb::singleton());
    if class.is_empty() {
        return Ok(None);
    }
    if BAKED.iter().any(|&baked| class == baked) {
        return Ok(classes.instantiate(&class).try_to().ok());
    }
    let is_2d = classes.class_exists(&class) && classes.is_parent_class(&class, "Node2D");
    let mut node = if is_2d { Node2D::new_alloc().upcast() } else { Node::new_alloc() };
    node.set_meta(STANDS_FOR, &class.to_variant());
    Ok(Some(node))
}

fn apply(state: &Gd<SceneState>, index: i32, mut node: Gd<Node>) {
    for property in 0..state.get_node_property_count(index) {
        let (name, value) =
            (state.get_node_property_name(index, property), state.get_node_property_value(index, property));
        // A reference to another node is stored as a path, and means nothing to a baked unit.
        if name != "script" && name != "unique_name_in_owner" && value.get_type() != VariantType::NODE_PATH {
            node.set(&name, &value);
        }
    }
}
