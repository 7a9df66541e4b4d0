//! Reads a `SpriteFrames` or a tree of nodes into a prefab.

use std::sync::Arc;

use glam::{Affine2, Mat2};
use godot::classes::{CollisionShape2D, SpriteFrames};
use godot::prelude::*;
use throng_core::{ControllerSpec, Inherited, Kind, KindSpec, LayerRecord, LayerSpec, Prefab, UnitRecord};

use super::players::Player;
use super::scene::{self, was_class};
use super::sprites::{Sprite, SpriteClass, is_sprite};
use super::{losses, roles, tree};
use crate::binding::{controller_of, layer_of};
use crate::context;
use crate::frames::FramesRegistry;
use crate::node_sync::own_inherited;
use crate::runtime::key_of;
use crate::support::checks::{self, ApiError, Checked};
use crate::support::convert::ToCore;

/// The sprites below these are drawn on another canvas, or placed by a layout.
const OTHER_CANVASES: [&str; 3] = ["Viewport", "CanvasLayer", "Control"];

pub(super) fn of(resource: &Gd<Resource>, registry: &mut FramesRegistry) -> Checked<Prefab> {
    examine(resource, registry, &mut |warning| godot_warn!("{warning}"))
}

/// Makes a prefab, and tells `warn` what it leaves out and which clips it had to guess.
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
        of_frames(&frames, registry).map(|prefab| (prefab, Vec::new()))
    } else if let Ok(scene) = resource.clone().try_cast::<PackedScene>() {
        scene::copy(&scene).and_then(|copy| of_tree(copy.root(), registry))
    } else {
        Err(ApiError("it is neither a PackedScene nor a SpriteFrames. Give one of those.".into()))
    };
    let (prefab, lost) = baked.map_err(|ApiError(reason)| ApiError(format!("{title} cannot be spawned: {reason}")))?;
    if !lost.is_empty() {
        warn(format!(
            "Throng2D bakes {title} without {}: a baked unit has only its controller and sprites. Remove them, or add \
             the scene as nodes instead.",
            lost.join(", ")
        ));
    }
    if let Some(warning) = prefab.kind.clip_warning() {
        warn(format!("In {title}, {warning}"));
    }
    Ok(Prefab { key: key_of(resource), ..prefab })
}

fn of_frames(frames: &Gd<SpriteFrames>, registry: &mut FramesRegistry) -> Checked<Prefab> {
    context::get().frames.poll(frames);
    let layers = vec![registry.layer("ActiveAnimation", Some(frames), Vec::new())];
    let spec = KindSpec { layers, controller: Some(ControllerSpec::default()), ..KindSpec::default() };
    Ok(Prefab::new(0, Kind::new(spec)?))
}

/// What a scene gives its unit besides the layers.
struct UnitParts {
    /// The node about whose origin the layers are mirrored.
    origin: Gd<Node>,
    controller: Option<ControllerSpec>,
    record: UnitRecord,
    /// The nodes that these come from.
    used: Vec<Gd<Node>>,
}

/// Also gives what is left out.
fn of_tree(root: &Gd<Node>, registry: &mut FramesRegistry) -> Checked<(Prefab, Vec<String>)> {
    let nodes = tree::descendants(root);
    let players = nodes.iter().filter_map(|node| node.clone().try_cast().ok()).map(|node| Player::read(node, root));
    let players: Vec<Player> = players.collect();
    let controller = nodes.iter().find(|node| controller_of(node).is_some());
    let unit_node = controller.or_else(|| nodes.iter().find(|node| layer_of(node).is_some()));
    let holds_unit = |node: &Gd<Node>| unit_node.is_some_and(|unit| node.is_ancestor_of(unit));
    let is_other_canvas =
        |node: Gd<Node>| OTHER_CANVASES.iter().any(|class| was_class(&node, class)) && !holds_unit(&node);
    let is_layer = |node: &Gd<Node>| is_sprite(node) && !tree::upwards(root, node).any(is_other_canvas);
    let layer_nodes = tree::draw_order(root).into_iter().filter(is_layer);
    let mut sprites: Vec<Sprite> = layer_nodes.map(|node| Sprite::read(node.cast(), &players, registry)).collect();

    let UnitParts { origin, controller, mut record, used } = unit_parts(root, controller, &mut sprites)?;
    roles::drop_unused_keys(&mut sprites, registry);
    let lost = losses::of_scene(root, &used, &sprites, &players);
    let mount = read_root(root, &mut record)? * tree::transform(root, &origin);
    let records = sprites.iter_mut().map(|sprite| {
        let is_mirrored_as_node = sprite.class == SpriteClass::ActiveAnimation
            && (controller.is_none() || sprite.node.get_parent().as_ref() == Some(&origin));
        let flip = if is_mirrored_as_node { Affine2::IDENTITY } else { sprite.take_flip(registry) };
        layer_record(sprite, flip, root, &origin)
    });
    let records = records.collect();
    let canvases = &context::get().render.layer_canvases;
    let layer = |sprite: Sprite| LayerSpec { canvas: canvases.read(sprite.node.upcast()), ..sprite.spec };
    let layers = sprites.into_iter().map(layer).collect();
    let kind = Arc::new(Kind::new(KindSpec { layers, controller, mount })?);
    Ok((Prefab { key: 0, kind, unit: record, layers: records }, lost))
}

/// A scene has its own controller, or an `ActiveAnimation` and so no states, or else it gets a default controller.
fn unit_parts(root: &Gd<Node>, controller: Option<&Gd<Node>>, sprites: &mut [Sprite]) -> Checked<UnitParts> {
    if let Some((node, unit)) = controller.and_then(|node| Some((node, controller_of(node)?))) {
        let mut spec = unit.control().map(|control| control.borrow().spec()).unwrap_or_default();
        roles::assign_under_controller(sprites, node, root, &mut spec);
        let record = unit.starting_record();
        return Ok(UnitParts { origin: node.clone(), controller: Some(spec), record, used: vec![node.clone()] });
    }
    let mut record = UnitRecord::default();
    if let Some(first) = sprites.iter().find(|sprite| sprite.class == SpriteClass::ActiveAnimation) {
        let origin: Gd<Node> = first.node.clone().upcast();
        roles::assign_without_controller(sprites);
        return Ok(UnitParts { used: vec![origin.clone()], origin, controller: None, record });
    }
    if sprites.is_empty() {
        let reason =
            "it holds no AnimatorController and no ActiveAnimation. Add one, an AnimatedSprite2D or a Sprite2D.";
        return Err(ApiError(reason.into()));
    }
    if sprites.iter().flat_map(|sprite| sprite.spec.clips.clips()).all(|clip| clip.frames() == 0) {
        let reason = "none of its sprites has a texture, and its scripts do not run. Set the art in the scene.";
        return Err(ApiError(reason.into()));
    }
    let mut spec = ControllerSpec::default();
    roles::assign_by_names(sprites, root, &mut spec);
    let mut used = vec![root.clone()];
    if let Some((shape, radius)) = body_radius(root) {
        record.values.radius = radius;
        used.push(shape);
    }
    Ok(UnitParts { origin: root.clone(), controller: Some(spec), record, used })
}

/// The first enabled shape of the root or else of a physics body, and half its width or height, whichever is less.
fn body_radius(root: &Gd<Node>) -> Option<(Gd<Node>, f32)> {
    let nodes = tree::descendants(root);
    let shapes = nodes.iter().filter_map(|node| node.clone().try_cast::<CollisionShape2D>().ok());
    let mut shapes = shapes.filter(|shape| !shape.is_disabled() && shape.get_shape().is_some());
    let is_in_body =
        |shape: &Gd<CollisionShape2D>| shape.get_parent().is_some_and(|it| was_class(&it, "PhysicsBody2D"));
    let of_root = shapes.clone().find(|shape| shape.get_parent().as_ref() == Some(root));
    let shape = of_root.or_else(|| shapes.find(is_in_body))?;
    let size = shape.get_shape()?.get_rect().size.core();
    let node: Gd<Node> = shape.upcast();
    let own = root.clone().try_cast::<Node2D>().map_or(Affine2::IDENTITY, |root| root.get_transform().core());
    let basis = (own * tree::transform(root, &node)).matrix2;
    let radius = (basis.x_axis.length() * size.x).min(basis.y_axis.length() * size.y) / 2.0;
    (radius > 0.0 && radius.is_finite()).then_some((node, radius))
}

/// The root's scale, rotation, colour and visibility become the unit's own. Gives the rest of its transform, its skew.
fn read_root(root: &Gd<Node>, record: &mut UnitRecord) -> Checked<Affine2> {
    let Ok(root) = root.clone().try_cast::<Node2D>() else { return Ok(Affine2::IDENTITY) };
    let values = &mut record.values;
    values.scale = checks::vector("its scale", root.get_scale())?.core();
    values.rotation = checks::finite("its rotation", root.get_rotation())?;
    values.tint = checks::color("its modulate", root.get_modulate())?.core();
    record.hidden = !root.is_visible();
    let skew = Mat2::from_scale_angle(values.scale, values.rotation).inverse() * root.get_transform().core().matrix2;
    Ok(if root.get_skew() != 0.0 && skew.is_finite() { Affine2::from_mat2(skew) } else { Affine2::IDENTITY })
}

/// A sprite's record, with what it inherits from the nodes above it.
fn layer_record(sprite: &Sprite, flip: Affine2, root: &Gd<Node>, origin: &Gd<Node>) -> LayerRecord {
    let node: Gd<Node> = sprite.node.clone().upcast();
    let from_root =
        root.clone().try_cast::<Node2D>().map_or(Inherited::NOTHING, |root| own_inherited(&root).colorless());
    let inherited = tree::chain(root, &node).iter().fold(from_root, |above, node| above.through(own_inherited(node)));
    let to_origin = match *origin == node || origin.is_ancestor_of(&node) {
        true => tree::transform(origin, &node),
        false => tree::transform(root, origin).inverse() * tree::transform(root, &node),
    };
    // An origin that is scaled to nothing has no inverse.
    let to_origin = if to_origin.is_finite() { to_origin } else { Affine2::ZERO };
    let pose = inherited.pose(sprite.node.get_self_modulate().core(), to_origin * flip, sprite.record.pose);
    LayerRecord { pose, hidden: roles::is_hidden(sprite, root), ..sprite.record.clone() }
}
