//! Reads a tree of nodes into a prefab.

use std::sync::Arc;

use glam::{Affine2, Mat2};
use godot::classes::{Sprite2D, SpriteFrames};
use godot::prelude::*;
use throng_core::{ControllerSpec, Inherited, Kind, KindSpec, LayerRecord, LayerSpec, Prefab};

use super::{scene, still};
use crate::binding::{controller_of, layer_of};
use crate::context;
use crate::frames::FramesRegistry;
use crate::node_sync::own_inherited;
use crate::runtime::key_of;
use crate::support::checks::{self, ApiError, Checked};
use crate::support::convert::ToCore;

/// Classes that show and do nothing, so that nothing is lost with them.
const INERT: [&str; 3] = ["Node", "Node2D", "Marker2D"];

pub(super) fn of(resource: &Gd<Resource>, registry: &mut FramesRegistry) -> Checked<Prefab> {
    examine(resource, registry, &mut |loss| godot_warn!("{loss}"))
}

/// Makes a prefab, and tells `warn` what it leaves out.
pub fn examine(
    resource: &Gd<Resource>,
    registry: &mut FramesRegistry,
    warn: &mut dyn FnMut(String),
) -> Checked<Prefab> {
    let title = match resource.get_path() {
        path if path.is_empty() => format!("this {}", resource.get_class()),
        path => format!("'{path}'"),
    };
    let baked = if let Ok(frames) = resource.clone().try_cast::<SpriteFrames>() {
        context::get().frames.poll(&frames);
        let layers = vec![registry.layer("ActiveAnimation", Some(&frames), Vec::new())];
        let spec = KindSpec { layers, controller: Some(ControllerSpec::default()), ..KindSpec::default() };
        Kind::new(spec).map(|kind| Prefab::new(0, kind)).map_err(ApiError::from)
    } else if let Ok(scene) = resource.clone().try_cast::<PackedScene>() {
        scene::copy(&scene).and_then(|copy| of_tree(copy.root(), &title, registry, warn))
    } else {
        Err(ApiError("it is neither a PackedScene nor a SpriteFrames. Give one of those.".into()))
    };
    let prefab = baked.map_err(|ApiError(reason)| ApiError(format!("{title} cannot be spawned: {reason}")))?;
    Ok(Prefab { key: key_of(resource), ..prefab })
}

/// A node and all below it, in the order in which Godot draws them.
fn tree(node: &Gd<Node>) -> Vec<Gd<Node>> {
    let (mut all, mut pending) = (Vec::new(), vec![node.clone()]);
    while let Some(node) = pending.pop() {
        pending.extend((0..node.get_child_count()).rev().filter_map(|index| node.get_child(index)));
        all.push(node);
    }
    all
}

fn class_of(node: &Gd<Node>) -> String {
    if node.has_meta(scene::ORIGINAL_CLASS) {
        node.get_meta(scene::ORIGINAL_CLASS).to_string()
    } else {
        node.get_class().to_string()
    }
}

fn is_sprite(node: &Gd<Node>) -> bool {
    layer_of(node).is_some() || node.is_dynamic_class_of::<Sprite2D>()
}

/// What baking would lose of a node, given whether it becomes a layer.
fn loss(node: &Gd<Node>, is_layer: bool) -> Option<String> {
    let has_material = node.clone().try_cast::<Node2D>().is_ok_and(|node| node.get_material().is_some());
    match (is_layer, class_of(node)) {
        (true, _) => has_material.then(|| format!("the material of {}", node.get_name())),
        (false, class) => (!INERT.contains(&class.as_str())).then(|| format!("{} ({class})", node.get_name())),
    }
}

/// What baking would lose below a controller.
pub fn left_out(controller: &Gd<Node>) -> Vec<String> {
    tree(controller).iter().skip(1).filter_map(|node| loss(node, is_sprite(node))).collect()
}

/// The nodes from just below `top` down to `node`.
fn chain(top: &Gd<Node>, node: &Gd<Node>) -> Vec<Gd<Node2D>> {
    let upwards = std::iter::successors(Some(node.clone()), |node| node.get_parent()).take_while(|node| node != top);
    let mut chain: Vec<Gd<Node2D>> = upwards.filter_map(|node| node.try_cast().ok()).collect();
    chain.reverse();
    chain
}

fn transform(chain: &[Gd<Node2D>]) -> Affine2 {
    chain.iter().fold(Affine2::IDENTITY, |above, node| above * node.get_transform().core())
}

fn of_tree(
    root: &Gd<Node>,
    title: &str,
    registry: &mut FramesRegistry,
    warn: &mut dyn FnMut(String),
) -> Checked<Prefab> {
    let all = tree(root);
    let controller = all.iter().find(|node| controller_of(node).is_some()).cloned();
    let lone = || all.iter().find(|node| layer_of(node).is_some()).cloned();
    let Some(unit) = controller.clone().or_else(lone) else {
        return Err(ApiError("it holds no AnimatorController and no ActiveAnimation. Add one.".into()));
    };
    let sprites =
        if controller.is_some() { tree(&unit).into_iter().filter(is_sprite).collect() } else { vec![unit.clone()] };

    let others = all.iter().filter(|&node| *node != unit || controller.is_none());
    let lost = others.filter(|node| !node.is_ancestor_of(&unit) || is_sprite(node));
    let lost: Vec<String> = lost.filter_map(|node| loss(node, sprites.contains(node))).collect();
    if !lost.is_empty() {
        warn(format!(
            "Throng2D bakes {title} without {}: a baked unit has only its controller and pictures. Remove them, or add \
             the scene as nodes instead.",
            lost.join(", ")
        ));
    }

    let node_unit = controller.as_ref().and_then(controller_of);
    let mut record = node_unit.as_ref().map(|node_unit| node_unit.starting_record()).unwrap_or_default();
    let mut mount = transform(&chain(root, &unit));
    let mut top = Inherited::NOTHING;
    if let Ok(root) = root.clone().try_cast::<Node2D>() {
        let values = &mut record.values;
        values.scale = checks::vector("its scale", root.get_scale())?.core();
        values.rotation = checks::finite("its rotation", root.get_rotation())?;
        values.tint = checks::color("its modulate", root.get_modulate())?.core();
        record.hidden = !root.is_visible();
        top = own_inherited(&root).colorless();
        let skew =
            Mat2::from_scale_angle(values.scale, values.rotation).inverse() * root.get_transform().core().matrix2;
        if root.get_skew() != 0.0 && skew.is_finite() {
            mount = Affine2::from_mat2(skew) * mount;
        }
    }

    let layer = |sprite: &Gd<Node>| {
        let (spec, mut record, flip) = own_part(sprite, &unit, registry);
        let from_root = chain(root, sprite);
        let above = from_root.iter().fold(top, |above, node| above.through(own_inherited(node)));
        let at = transform(&chain(&unit, sprite)) * flip;
        record.pose = above.pose(sprite.clone().cast::<Node2D>().get_self_modulate().core(), at, record.pose);
        record.hidden = from_root.iter().any(|node| !node.is_visible());
        (spec, record)
    };
    let (layers, records) = sprites.iter().map(layer).unzip();
    let controller =
        node_unit.as_ref().and_then(|node_unit| node_unit.control()).map(|control| control.borrow().spec());
    let kind = Arc::new(Kind::new(KindSpec { layers, controller, mount })?);
    Ok(Prefab { key: 0, kind, unit: record, layers: records })
}

/// A sprite's layer, without what it inherits. Only the controller's own `ActiveAnimation` children follow it, as
/// they do as nodes.
fn own_part(sprite: &Gd<Node>, unit: &Gd<Node>, registry: &mut FramesRegistry) -> (LayerSpec, LayerRecord, Affine2) {
    let (spec, record, flip) = match layer_of(sprite) {
        Some(layer) => {
            if let Some(frames) = layer.frames() {
                context::get().frames.poll(&frames);
            }
            (layer.spec(&sprite.get_name().to_string(), registry), layer.starting_record(), Affine2::IDENTITY)
        }
        None => still::layer(&sprite.clone().cast(), registry),
    };
    let driven = layer_of(sprite).is_some() && (sprite == unit || sprite.get_parent().as_ref() == Some(unit));
    (if driven { spec } else { LayerSpec { follows_state: false, can_flip: false, ..spec } }, record, flip)
}
