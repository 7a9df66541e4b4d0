//! Builds the nodes of a `PackedScene` that baking reads, without its scripts, outside any tree.

use godot::classes::{ClassDb, SceneState};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::support::checks::{ApiError, Checked};

/// Scenes within scenes, and scenes that inherit.
const MAX_NESTING: usize = 64;

/// The classes that are built as they are. Any other is only a transform on the way to them.
const BAKED: [&str; 6] =
    ["AnimatorController", "ActiveAnimation", "Sprite2D", "AnimatedSprite2D", "AnimationPlayer", "CollisionShape2D"];

/// The metadata in which a placeholder node names the class that it replaces.
const ORIGINAL_CLASS: &str = "_throng_original_class";

/// A tree of nodes that is freed with this value.
pub(super) struct SceneCopy {
    /// `None` once another tree has taken the nodes.
    root: Option<Gd<Node>>,
    /// By their paths in the scene. Generated names (`@Node2D@2`) cannot be given to a node, so its own path may differ.
    nodes: FxHashMap<String, Gd<Node>>,
}

impl SceneCopy {
    fn of(root: Gd<Node>) -> Self {
        Self { nodes: FxHashMap::from_iter([(String::new(), root.clone())]), root: Some(root) }
    }

    pub fn root(&self) -> &Gd<Node> {
        &self.nodes[""]
    }

    fn attach(&mut self, parent: &mut Gd<Node>, path: &str, mut branch: Self) {
        if let Some(root) = branch.root.take() {
            parent.add_child(&root);
        }
        self.nodes.extend(branch.nodes.drain().map(|(below, node)| (format!("{path}{below}"), node)));
    }
}

impl Drop for SceneCopy {
    fn drop(&mut self) {
        if let Some(root) = self.root.take() {
            root.free();
        }
    }
}

pub(super) fn copy(scene: &Gd<PackedScene>) -> Checked<SceneCopy> {
    build(scene, 0)?.ok_or_else(|| ApiError("the scene is empty. Pack or load one first.".into()))
}

/// The class that a node of a copy has in its scene.
pub(super) fn class_of(node: &Gd<Node>) -> String {
    if node.has_meta(ORIGINAL_CLASS) { node.get_meta(ORIGINAL_CLASS).to_string() } else { node.get_class().to_string() }
}

/// Whether a node of a copy is of this class in its scene, or of one that inherits it.
pub(super) fn was_class(node: &Gd<Node>, class: &str) -> bool {
    let own = class_of(node);
    ClassDb::singleton().class_exists(&own) && ClassDb::singleton().is_parent_class(&own, class)
}

/// Empty for the root, and `/a/b` below it.
fn key(path: &NodePath) -> String {
    path.to_string().split('/').filter(|&name| name != "." && !name.is_empty()).flat_map(|name| ["/", name]).collect()
}

fn build(scene: &Gd<PackedScene>, depth: usize) -> Checked<Option<SceneCopy>> {
    if depth > MAX_NESTING {
        return Err(ApiError(format!("its scenes nest more than {MAX_NESTING} deep. Flatten them.")));
    }
    let Some(state) = scene.get_state().filter(|state| state.get_node_count() > 0) else { return Ok(None) };
    let Some(mut copy) = create(&state, 0, depth)? else { return Ok(None) };
    apply(&state, 0, copy.root().clone());
    for index in 1..state.get_node_count() {
        let path = key(&state.get_node_path(index));
        let parent = copy.nodes.get(&key(&state.get_node_path_ex(index).for_parent(true).done()));
        let Some(mut parent) = parent.cloned() else { continue };
        // An entry that creates no node changes one that an inherited or instanced scene brought.
        if let Some(branch) = create(&state, index, depth)? {
            copy.attach(&mut parent, &path, branch);
        }
        let Some(node) = copy.nodes.get(&path).cloned() else { continue };
        let place = state.get_node_index(index);
        if (0..parent.get_child_count()).contains(&place) && node.get_parent().as_ref() == Some(&parent) {
            parent.move_child(&node, place);
        }
        apply(&state, index, node);
    }
    Ok(Some(copy))
}

fn create(state: &Gd<SceneState>, index: i32, depth: usize) -> Checked<Option<SceneCopy>> {
    let made = match state.get_node_instance(index) {
        Some(inner) => build(&inner, depth + 1)?,
        None => node_of(&state.get_node_type(index)).map(SceneCopy::of),
    };
    let name = state.get_node_name(index);
    if let Some(made) = made.as_ref().filter(|_| !name.is_empty()) {
        made.root().clone().set_name(&GString::from(&name));
    }
    Ok(made)
}

fn node_of(class: &StringName) -> Option<Gd<Node>> {
    let classes = ClassDb::singleton();
    if class.is_empty() {
        return None;
    }
    if BAKED.iter().any(|&baked| *class == baked) {
        return classes.instantiate(class).try_to().ok();
    }
    let is_2d = classes.class_exists(class) && classes.is_parent_class(class, "Node2D");
    let mut node = if is_2d { Node2D::new_alloc().upcast() } else { Node::new_alloc() };
    node.set_meta(ORIGINAL_CLASS, &class.to_variant());
    Some(node)
}

fn apply(state: &Gd<SceneState>, index: i32, mut node: Gd<Node>) {
    for property in 0..state.get_node_property_count(index) {
        let name = state.get_node_property_name(index, property);
        let value = state.get_node_property_value(index, property);
        // A reference to another node is stored as a path, and means nothing to a baked unit.
        let is_reference = value.get_type() == VariantType::NODE_PATH && name != "root_node";
        if name != "script" && name != "unique_name_in_owner" && !is_reference {
            node.set(&name, &value);
        }
    }
}
