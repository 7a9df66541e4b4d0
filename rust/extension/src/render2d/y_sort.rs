//! The other things that the engine sorts a throng's batches among, and where they cut the crowd.
//!
//! Only nodes that may draw are followed, so that bodies, shapes and batched nodes cost nothing. A cut too many is
//! harmless: it costs one draw call at most.

use std::collections::HashMap;

use glam::{Affine2, Vec2};
use godot::classes::{CanvasItem, Engine, TileMapLayer};
use godot::prelude::*;
use throng_core::render::{Cut, Depth, Z_MAX};

use super::scene_tracker::{Inbox, SceneTracker, descendants};
use super::space::{Ticked, snapped_transform, z_under};
use super::tiles::TileRows;
use crate::runtime::BatchedSprite;
use crate::support::ancestors::item_chain;

/// Classes that draw nothing in a game, in order. Those that draw their debug shapes may then be sorted roughly.
const DRAW_NOTHING: [&str; 27] = [
    "AnimatableBody2D",
    "AnimatorController",
    "Area2D",
    "AudioListener2D",
    "AudioStreamPlayer2D",
    "Bone2D",
    "Camera2D",
    "CanvasModulate",
    "CharacterBody2D",
    "CollisionPolygon2D",
    "CollisionShape2D",
    "DirectionalLight2D",
    "LightOccluder2D",
    "Marker2D",
    "NavigationObstacle2D",
    "Node2D",
    "Path2D",
    "PathFollow2D",
    "PointLight2D",
    "RayCast2D",
    "RemoteTransform2D",
    "RigidBody2D",
    "ShapeCast2D",
    "Skeleton2D",
    "StaticBody2D",
    "ThrongSpawner2D",
    "VisibleOnScreenNotifier2D",
];

fn may_draw(item: &Gd<CanvasItem>) -> bool {
    let blank = match item.clone().try_dynify::<dyn BatchedSprite>() {
        Ok(sprite) => sprite.dyn_bind().is_batched(),
        Err(other) => DRAW_NOTHING.binary_search(&&*other.get_class().to_string()).is_ok(),
    };
    !blank || item.has_method("_draw") || item.has_connections("draw")
}

/// How the y of a sorted throng's units compares with that of the other items that the engine sorts with them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SortContext {
    /// The topmost of the y-sorted items above it, or itself.
    pub root: InstanceId,
    /// The direction, in the throng, in which the root's y rises.
    pub axis: Vec2,
    pub depth: Depth,
    root_z: i32,
    snap: bool,
}

impl SortContext {
    /// `None` unless the first of `ancestors` is y-sorted.
    pub fn of(ancestors: &[Gd<CanvasItem>], snap: bool) -> Option<Self> {
        let sorted = ancestors.iter().take_while(|item| item.is_y_sort_enabled()).count();
        let (below, above) = ancestors.split_at(sorted.checked_sub(1)?);
        let to_root = below.iter().rev().fold(Affine2::IDENTITY, |above, item| above * snapped_transform(item, snap));
        let down = to_root.matrix2.row(1);
        let scale = down.abs().max_element();
        let (axis, scale) = if scale.is_normal() { (down / scale, scale) } else { (Vec2::Y, 1.0) };
        let depth = Depth { scale, offset: to_root.translation.y };
        Some(Self { root: above[0].instance_id(), axis, depth, root_z: above.iter().rev().fold(0, z_under), snap })
    }
}

struct Neighbor {
    node: Gd<CanvasItem>,
    /// From the root's child down to the node. They live and stay put for as long as the node stays in the tree.
    path: Vec<Gd<CanvasItem>>,
    /// Whether it draws on z indices that cannot be seen from here.
    any_z: bool,
    tiles: Option<Box<(Gd<TileMapLayer>, TileRows)>>,
    depth: Option<Ticked>,
}

pub struct Neighbors {
    pub root: InstanceId,
    inbox: Inbox,
    all: HashMap<InstanceId, Neighbor>,
}

/// The crowd that is to be cut.
pub struct Crowd<'a> {
    pub host: &'a Gd<CanvasItem>,
    pub context: SortContext,
    /// The lowest and highest depth of its units.
    pub depths: (f32, f32),
}

impl Neighbors {
    pub fn new(root: InstanceId, scene_tracker: &mut SceneTracker) -> Self {
        let inbox = scene_tracker.subscribe();
        if let Ok(top) = Gd::<Node>::try_from_instance_id(root) {
            let below = descendants(&top, "CanvasItem");
            inbox.borrow_mut().extend(below.iter_shared().map(|node| node.instance_id()).chain([root]));
        }
        Self { root, inbox, all: HashMap::new() }
    }

    /// Takes in the nodes that have entered the tree, and lets go of those that have left.
    pub fn catch_up(&mut self, host: InstanceId) {
        for id in self.inbox.take().into_iter().filter(|&id| id != host) {
            self.all.remove(&id);
            let node = Gd::<CanvasItem>::try_from_instance_id(id).ok().filter(may_draw);
            self.all.extend(node.and_then(|node| Neighbor::under(self.root, node)).map(|neighbor| (id, neighbor)));
        }
        self.all.retain(|id, neighbor| id.lookup_validity() && neighbor.node.is_inside_tree());
    }

    /// Comes after [`Self::catch_up`], with no game code run in between.
    pub fn cut(&mut self, crowd: &Crowd, cuts: &mut Vec<Cut>) {
        let engine = Engine::singleton();
        let interpolating = !self.all.is_empty() && crowd.host.get_tree().is_physics_interpolation_enabled();
        let tick =
            interpolating.then(|| (engine.get_physics_frames(), engine.get_physics_interpolation_fraction() as f32));
        self.all.values_mut().for_each(|neighbor| neighbor.cut(crowd, tick, cuts));
    }
}

impl Neighbor {
    fn under(root: InstanceId, node: Gd<CanvasItem>) -> Option<Self> {
        let mut path: Vec<_> = item_chain(node.clone()).collect();
        path.truncate(path.iter().position(|item| item.instance_id() == root)?);
        path.reverse();
        let tiles = node.clone().try_cast().ok().map(|layer| Box::new((layer, TileRows::default())));
        Some(Self { any_z: node.is_class("MultiMeshInstance2D"), node, path, tiles, depth: None })
    }

    fn cut(&mut self, crowd: &Crowd, tick: Option<(u64, f32)>, cuts: &mut Vec<Cut>) {
        let Crowd { host, context, depths: (low, high) } = *crowd;
        // The engine sorts the first item on the way down that does not sort its own children, with all below it.
        let (mut transform, mut sorts_children) = (Affine2::IDENTITY, true);
        for item in &self.path {
            transform *= snapped_transform(item, context.snap);
            sorts_children = item.is_y_sort_enabled();
            if !sorts_children {
                break;
            }
        }
        let now = transform.translation.y;
        let drawn = tick.map_or(now, |(tick, fraction)| {
            let Ticked { before, now, .. } = Ticked::follow(&mut self.depth, tick, now);
            before + (now - before) * fraction
        });
        let slack = 1e-4 * (1.0 + low.abs().max(high.abs()));
        let among = |depth: f32| (low - slack..=high + slack).contains(&depth);
        if !(self.tiles.is_some() || among(now) || among(drawn)) || !self.node.is_visible_in_tree() {
            return;
        }
        let (own_z, wins_ties) = (self.path.iter().fold(context.root_z, z_under), self.node.is_greater_than(host));
        let mut add = |depth: f32, z: i32| {
            let z = (!self.any_z).then_some((own_z + z).clamp(-Z_MAX, Z_MAX));
            cuts.extend(among(depth).then(|| Cut { z, key: context.depth.cut(depth, wins_ties) }));
        };
        let Some((layer, rows)) = self.tiles.as_deref_mut() else {
            // It is at `now` if it does not interpolate, or has just been told to jump.
            add(now, 0);
            return if drawn != now {
                add(drawn, 0)
            };
        };
        rows.refresh(layer);
        let per_y = transform.matrix2.y_axis.y;
        if sorts_children && per_y.is_normal() {
            let (a, b) = ((low - now) / per_y, (high - now) / per_y);
            let snapped = |y: f32| if context.snap { (y + 0.5).floor() } else { y };
            rows.rows(layer, (a.min(b), a.max(b)), |y, z| add(drawn + snapped(y) * per_y, z));
        } else {
            rows.z_indices().for_each(|z| add(drawn, z));
        }
    }
}
