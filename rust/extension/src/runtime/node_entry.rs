//! The nodes of one unit, and the copying of what was polled from them into its row.

use std::rc::Rc;

use glam::{Affine2, Vec2};
use godot::prelude::*;
use rustc_hash::FxHashSet;
use throng_core::limits::MAGNITUDE;
use throng_core::render::snapped;
use throng_core::{DrawOrder, Inherited, UnitId, UnitMut, World};

use super::SpriteStatus;
use super::self_drawing::SelfDrawing;
use crate::node_sync::{ItemIndex, ItemPoller, ObjectRef};
use crate::support::convert::ToCore;
use crate::support::node_handle::NodeHandle;

/// What a runtime needs of the nodes that own a row.
pub trait NodeOwner {
    /// Gives the unit a new kind if a script has changed one of its arrays in place.
    fn check_for_edits(self: Rc<Self>);

    /// Gives the unit a new kind if it uses one of these resources.
    fn follow_resource_edits(self: Rc<Self>, edited: &FxHashSet<InstanceId>);

    /// Makes a change to the row, and then emits the sprites' signals for what it changed.
    fn emit_changes(&self, change: Box<dyn FnOnce() + '_>);

    /// Lets a unit that sat out a step take part in the next.
    fn resume(&self);

    /// Whether the editor plays it for show, so that it emits nothing.
    fn is_previewing(&self) -> bool;

    /// Moves the unit elsewhere, as its throng has been freed.
    fn leave_throng(self: Rc<Self>);
}

pub(super) struct PolledNode {
    pub handle: NodeHandle,
    pub object: ObjectRef,
    pub item: ItemIndex,
}

impl PolledNode {
    pub fn new(node: &Gd<Node2D>, item: ItemIndex) -> Self {
        Self { handle: NodeHandle::new(node.clone()), object: ObjectRef::of(node), item }
    }
}

pub(super) struct Sprite {
    pub node: PolledNode,
    pub status: Rc<SpriteStatus>,
    pub drawing: SelfDrawing,
}

/// A sprite by itself is stored in place, since most units are, and every frame goes through them all.
pub(super) enum Nodes {
    Sprite(Sprite),
    Controller(PolledNode, Box<[Sprite]>),
}

pub struct NodeEntry {
    pub(super) id: UnitId,
    pub owner: Rc<dyn NodeOwner>,
    pub(super) nodes: Nodes,
    /// What its row was last given.
    pub(super) order: Option<DrawOrder>,
    /// Whether some layer is drawn without the unit's rotation, so that the row needs that apart from its basis.
    pub(super) has_upright_layer: bool,
}

/// How the canvas maps to a throng's own space.
pub(super) struct ThrongSpace {
    /// Not finite for a throng that is scaled to nothing.
    pub from_global: Affine2,
    pub moved: bool,
    pub interpolating: bool,
    /// Whether transforms are snapped to pixels.
    pub snap: bool,
}

impl NodeEntry {
    /// The controller, or the sprite that is a unit by itself. `None` once it has been freed.
    pub fn root(&self) -> Option<&Gd<Node2D>> {
        self.root_node().handle.get()
    }

    pub fn layer_node(&self, layer: usize) -> Option<&Gd<Node2D>> {
        self.sprites().get(layer)?.node.handle.get()
    }

    #[inline(always)]
    pub(super) fn root_node(&self) -> &PolledNode {
        match &self.nodes {
            Nodes::Sprite(sprite) => &sprite.node,
            Nodes::Controller(controller, _) => controller,
        }
    }

    #[inline(always)]
    pub(super) fn sprites(&self) -> &[Sprite] {
        match &self.nodes {
            Nodes::Sprite(sprite) => std::slice::from_ref(sprite),
            Nodes::Controller(_, layers) => layers,
        }
    }

    /// The controller, if there is one, and the sprites.
    #[inline(always)]
    pub(super) fn split_mut(&mut self) -> (Option<&PolledNode>, &mut [Sprite]) {
        match &mut self.nodes {
            Nodes::Sprite(sprite) => (None, std::slice::from_mut(sprite)),
            Nodes::Controller(controller, layers) => (Some(controller), layers),
        }
    }

    /// The sprites below a controller.
    #[inline(always)]
    pub(super) fn layer_items(&self) -> impl Iterator<Item = ItemIndex> {
        let layers = if let Nodes::Controller(_, layers) = &self.nodes { &**layers } else { &[] };
        layers.iter().map(|layer| layer.node.item)
    }

    /// Writes to the row whatever has changed, or with `all` everything.
    #[inline(always)]
    pub(super) fn write_row(&self, poller: &ItemPoller, space: &ThrongSpace, all: bool, world: &mut World) {
        let root = self.root_node().item;
        let mut top = root;
        let mut moved = all | poller.changes(root).moved;
        let mut restyled = all | poller.changes(root).restyled;
        let mut transform = poller[root].transform;
        for parent in poller.ancestors(root) {
            top = parent;
            moved |= poller.changes(parent).moved;
            restyled |= poller.changes(parent).restyled;
            transform = poller[parent].transform * transform;
        }
        let outside_throng = poller[top].details.top_level || poller[top].role.outside;
        if outside_throng {
            transform = space.from_global * transform;
            moved |= space.moved;
        }
        restyled |= self.layer_items().any(|layer| poller.changes(layer).moved | poller.changes(layer).restyled);
        if !(moved | restyled) {
            return;
        }
        let Some(mut unit) = world.unit_mut(self.id) else { return };

        // A node that a script has put at no finite place stays where it was.
        if transform.is_finite() && transform.translation.abs().max_element() <= MAGNITUDE {
            if self.has_upright_layer {
                self.write_rotation(&mut unit);
            }
            unit.set_basis(transform.matrix2);
            let is_snapped_in_steps = space.snap && top != root && !outside_throng;
            let position = transform.translation;
            let position = if is_snapped_in_steps { snapped_in_steps(poller, root, position) } else { position };
            if space.interpolating && poller[root].previous_origin.is_some() {
                unit.slide_to(position);
            } else {
                unit.set_position(position);
            }
        }
        if restyled {
            self.write_poses(poller, outside_throng, &mut unit);
        }
    }

    #[inline(never)]
    fn write_rotation(&self, unit: &mut UnitMut) {
        if let Some(root) = self.root().filter(|root| root.get_scale().core().abs().max_element() <= MAGNITUDE) {
            unit.set_scale(root.get_scale().core());
            unit.set_rotation(root.get_rotation());
        }
    }

    /// Writes colours, z indices and the layers' transforms to the row.
    #[inline(never)]
    fn write_poses(&self, poller: &ItemPoller, outside_throng: bool, unit: &mut UnitMut) {
        let root = self.root_node().item;
        // The root's own colour is the unit's tint.
        unit.set_tint(poller[root].inherited.color);
        let own = poller[root].inherited.colorless();
        let mut above = poller.ancestors(root).fold(own, |below, parent| poller[parent].inherited.through(below));
        above.z_relative &= !outside_throng;
        let mut write = |layer: usize, inherited: Inherited, item: ItemIndex, transform: Affine2| {
            let pose = unit.read().pose(layer).unwrap_or_default();
            unit.set_pose(layer, &inherited.pose(poller[item].self_modulate, transform, pose));
        };
        if let Nodes::Sprite(_) = self.nodes {
            write(0, above, root, Affine2::IDENTITY);
        }
        for (layer, item) in self.layer_items().enumerate() {
            write(layer, above.through(poller[item].inherited), item, poller[item].transform);
        }
    }
}

/// The engine snaps the origin of an item and of each ancestor, but a row's position is snapped once. This gives
/// `position` where the two agree, and else the engine's pixel.
#[inline(never)]
fn snapped_in_steps(poller: &ItemPoller, item: ItemIndex, position: Vec2) -> Vec2 {
    let pixel = poller.path(item).fold(Vec2::ZERO, |below, item| {
        let Affine2 { matrix2, translation } = poller[item].transform;
        matrix2 * below + snapped(translation)
    });
    if pixel == snapped(position) || pixel != snapped(pixel) { position } else { pixel }
}
