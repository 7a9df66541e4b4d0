//! The nodes that have rows in a world.

use std::rc::Rc;

use glam::Affine2;
use godot::classes::{CanvasItem, Control, Engine};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::render::scene::{ItemRole, Unbatched};
use throng_core::{NodeEvent, NodeSignal, Report, UnitId, World};

use super::batching::Batching;
use super::node_entry::{NodeEntry, Nodes, PolledNode, Sprite, ThrongSpace};
use super::self_drawing::SelfDrawing;
use super::{NodeEvents, NodeOwner, SpriteStatus};
use crate::node_sync::{ItemIndex, ItemPoller, Poll, SignalProbe};
use crate::support::ancestors::item_chain;
use crate::support::convert::ToCore;

/// Up to this many nodes are read again before every query. More are read once a frame.
const READ_PER_QUERY: usize = 256;

/// A sprite that is to be registered.
pub struct NewSprite {
    pub node: Gd<Node2D>,
    pub status: Rc<SpriteStatus>,
    /// Whether one of its frames is a texture that an atlas cannot stand for.
    pub has_live_texture: bool,
    pub inherits_effects: bool,
}

/// Most steps change many nodes' frames, and few nodes have a handler for that.
struct FrequentSignals {
    frame_changed: SignalProbe,
    looped: SignalProbe,
}

#[derive(Default)]
pub struct NodeRegistry {
    /// By the slot of each unit's id.
    pub(super) entries: Vec<Option<NodeEntry>>,
    /// The first sprite of each entry again, since a step asks about thousands and this is far less to fetch.
    first_sprites: Vec<Option<ItemIndex>>,
    units_by_root: FxHashMap<InstanceId, UnitId>,
    /// Their ancestors stop short of the throng.
    pub(super) poller: ItemPoller,
    /// The most threads that poll. 0 means no limit but the cores.
    pub max_threads: usize,
    /// Present once a throng has drawn nodes, until it leaves the tree.
    pub(super) batching: Option<Box<Batching>>,
    /// From the canvas to the throng, as it was when every node was last read.
    from_global: Affine2,
    snap: bool,
    /// Whether any sprite has been found to be drawn on by a script.
    pub(super) has_script_drawing: bool,
    /// The slot that [`Self::next_in_turn`] gave last.
    turn: usize,
    /// The process and physics frames in which nodes were last read for a query.
    queried: Option<(u64, u64)>,
    /// The process frame in which they were last read for picking.
    pub(super) picked_in: Option<u64>,
    frequent_signals: Option<Box<FrequentSignals>>,
}

fn groups_children(item: &Gd<CanvasItem>) -> bool {
    matches!(&*item.get_class().to_string(), "CanvasGroup" | "Parallax2D" | "ParallaxLayer")
        || item.clone().try_cast::<Control>().is_ok()
}

/// The unbroken line of canvas items from `item` up to the throng's child, and whether it does lead to the throng.
pub(super) fn chain_below(throng: &Gd<Node2D>, item: Gd<CanvasItem>) -> (Vec<Gd<CanvasItem>>, bool) {
    let mut under_throng = false;
    let chain = item_chain(item).take_while(|item| {
        under_throng = item.instance_id() == throng.instance_id();
        !under_throng
    });
    (chain.collect(), under_throng)
}

/// Adds what [`chain_below`] gave to a poller, and gives the index of the first.
pub(super) fn add_chain(poller: &mut ItemPoller, chain: &[Gd<CanvasItem>], under_throng: bool) -> Option<ItemIndex> {
    chain.iter().rfold(None, |parent, item| {
        let index = poller.add(item, parent, || ItemRole { groups: groups_children(item), ..ItemRole::default() });
        poller.change_role(index, |role| role.outside = parent.is_none() && !under_throng);
        Some(index)
    })
}

impl NodeRegistry {
    pub fn len(&self) -> usize {
        self.units_by_root.len()
    }

    #[inline]
    pub fn get(&self, id: UnitId) -> Option<&NodeEntry> {
        self.entries.get(id.node_index()?)?.as_ref().filter(|entry| entry.id == id)
    }

    pub(super) fn get_mut(&mut self, id: UnitId) -> Option<&mut NodeEntry> {
        self.entries.get_mut(id.node_index()?)?.as_mut().filter(|entry| entry.id == id)
    }

    /// The unit whose root is this node.
    pub fn unit_of(&self, node: InstanceId) -> Option<UnitId> {
        self.units_by_root.get(&node).copied()
    }

    pub fn owners(&self) -> Vec<Rc<dyn NodeOwner>> {
        self.entries.iter().flatten().map(|entry| entry.owner.clone()).collect()
    }

    /// The owner in the next slot, if it has one. Successive calls go round all the slots.
    pub(super) fn next_in_turn(&mut self) -> Option<Rc<dyn NodeOwner>> {
        self.turn = (self.turn + 1).checked_rem(self.entries.len())?;
        self.entries[self.turn].as_ref().map(|entry| entry.owner.clone())
    }

    /// Adds a unit's nodes, or replaces them. `root` is its controller, or else its one sprite.
    pub fn insert(
        &mut self,
        id: UnitId,
        owner: Rc<dyn NodeOwner>,
        root: &Gd<Node2D>,
        sprites: Vec<NewSprite>,
        throng: Option<&Gd<Node2D>>,
    ) {
        let Some(slot) = id.node_index() else { return };
        self.remove(id);
        let item: Gd<CanvasItem> = root.clone().upcast();
        let (chain, under_throng) =
            throng.map_or_else(|| (vec![item.clone()], false), |top| chain_below(top, item.clone()));
        let Some(root_item) = add_chain(&mut self.poller, &chain, under_throng) else { return };
        let has_upright_layer = sprites.iter().any(|sprite| !sprite.inherits_effects);
        let first_reason = if throng.is_some() { Unbatched::NotDrawnYet } else { Unbatched::NoThrong };
        let nodes = match <[NewSprite; 1]>::try_from(sprites) {
            Ok([sprite]) if sprite.node == *root => Nodes::Sprite(self.add_sprite(sprite, root_item, first_reason)),
            layers => {
                self.poller.retain(root_item);
                self.poller.change_role(root_item, |role| role.controller = true);
                let layers = layers.map_or_else(|layers| layers, Vec::from).into_iter().map(|layer| {
                    let item = self.poller.add(&layer.node, Some(root_item), ItemRole::default);
                    self.add_sprite(layer, item, first_reason)
                });
                Nodes::Controller(PolledNode::new(root, root_item), layers.collect())
            }
        };
        if self.entries.len() <= slot {
            self.entries.resize_with(slot + 1, || None);
            self.first_sprites.resize(slot + 1, None);
        }
        self.units_by_root.insert(root.instance_id(), id);
        let entry = self.entries[slot].insert(NodeEntry { id, owner, nodes, order: None, has_upright_layer });
        self.first_sprites[slot] = entry.sprites().first().map(|sprite| sprite.node.item);
    }

    fn add_sprite(&mut self, sprite: NewSprite, item: ItemIndex, first_reason: Unbatched) -> Sprite {
        let NewSprite { node, status, has_live_texture, .. } = sprite;
        self.poller.retain(item);
        self.poller.change_role(item, |role| {
            role.sprite = true;
            role.excluded = status.exclusion().or(has_live_texture.then_some(Unbatched::LiveTexture));
        });
        // One that only changes its kind is drawn as before until the next frame says otherwise.
        if matches!(status.unbatched.get(), Some(Unbatched::OutOfTree)) || first_reason == Unbatched::NoThrong {
            status.unbatched.set(Some(first_reason));
        }
        self.has_script_drawing |= status.drawn_by_script.get();
        let drawing = SelfDrawing::new(node.get_canvas_item(), first_reason == Unbatched::NoThrong, &status);
        Sprite { node: PolledNode::new(&node, item), status, drawing }
    }

    pub fn remove(&mut self, id: UnitId) {
        let Some(slot) = id.node_index() else { return };
        let entry = self.entries.get_mut(slot).and_then(|entry| entry.take_if(|entry| entry.id == id));
        let Some(mut entry) = entry else { return };
        self.first_sprites[slot] = None;
        self.units_by_root.remove(&entry.root_node().object.id());
        let (controller, sprites) = entry.split_mut();
        for sprite in sprites {
            sprite.restore_material();
            self.poller.change_role(sprite.node.item, |role| role.sprite = false);
            self.poller.release(sprite.node.item);
            // If it stays where it is, it is now one more item that draws.
            if let Some(batching) = &self.batching {
                batching.recheck(sprite.node.object.id());
            }
        }
        if let Some(controller) = controller {
            self.poller.change_role(controller.item, |role| role.controller = false);
            self.poller.release(controller.item);
        }
        if self.units_by_root.is_empty() {
            self.entries = Vec::new();
            self.first_sprites = Vec::new();
            self.units_by_root = FxHashMap::default();
        }
    }

    /// Takes note that a sprite's visibility, texture filter or script may have changed.
    pub fn recheck_sprite(&mut self, id: UnitId, layer: usize) {
        let Some(sprite) = self.get(id).and_then(|entry| entry.sprites().get(layer)) else { return };
        let item = sprite.node.item;
        let exclusion = sprite.status.exclusion();
        self.has_script_drawing |= sprite.status.drawn_by_script.get();
        self.poller.mark_stale(item);
        self.poller.change_role(item, |role| {
            role.excluded = exclusion.or(role.excluded.filter(|&reason| reason == Unbatched::LiveTexture));
        });
    }

    /// `None` while the throng is out of the tree.
    fn space(&self, throng: &Gd<Node2D>) -> Option<ThrongSpace> {
        let interpolating = throng.get_tree_or_null()?.is_physics_interpolation_enabled();
        let from_global = throng.get_global_transform().core().inverse();
        let snap = throng.get_viewport()?.is_snap_2d_transforms_to_pixel_enabled();
        Some(ThrongSpace { from_global, moved: from_global != self.from_global, interpolating, snap })
    }

    pub(super) fn read_all(&mut self, throng: &Gd<Node2D>, poll: Poll, world: &mut World) {
        let Some(space) = (self.len() > 0).then(|| self.space(throng)).flatten() else { return };
        self.poller.read_all(poll, self.max_threads);
        let all = std::mem::replace(&mut self.snap, space.snap) != space.snap;
        if self.poller.has_changes() || space.moved || all {
            for entry in self.entries.iter().flatten() {
                entry.write_row(&self.poller, &space, all, world);
            }
            self.poller.clear_changes();
        }
        self.from_global = space.from_global;
    }

    pub(super) fn is_due_for_query(&mut self) -> bool {
        if self.len() <= READ_PER_QUERY {
            return true;
        }
        let engine = Engine::singleton();
        let now = (engine.get_process_frames(), engine.get_physics_frames());
        self.queried.replace(now) != Some(now)
    }

    pub(super) fn read_one(&mut self, throng: &Gd<Node2D>, id: UnitId, world: &mut World) {
        let items = |entry: &NodeEntry| entry.layer_items().chain(self.poller.path(entry.root_node().item)).collect();
        let items: Vec<ItemIndex> = self.get(id).map(items).unwrap_or_default();
        for item in items {
            self.poller.read_one(item);
        }
        let Some(entry) = self.get(id) else { return };
        let unknown = ThrongSpace { from_global: Affine2::NAN, moved: true, interpolating: false, snap: false };
        let space = self.space(throng).unwrap_or(unknown);
        entry.write_row(&self.poller, &space, true, world);
        if let Some(mut unit) = world.unit_mut(id) {
            // Setting a position ends its interpolation.
            unit.set_position(unit.read().position());
        }
        // If the throng has moved since the others were read, they must all be read again, even if it moves back.
        if space.moved {
            self.from_global = Affine2::NAN;
        }
    }

    /// The signals that a step's report asks its nodes to emit.
    pub(super) fn events_of(&mut self, report: &Report) -> NodeEvents {
        let mut events = NodeEvents::default();
        if report.nodes.is_empty() {
            return events;
        }
        let frequent = self.frequent_signals.take().unwrap_or_else(|| {
            let frame_changed = SignalProbe::new("frame_changed");
            Box::new(FrequentSignals { frame_changed, looped: SignalProbe::new("animation_looped") })
        });
        let (mut changed_items, mut looped_items) = (Vec::with_capacity(report.nodes.len()), Vec::new());
        for event in &report.nodes {
            match event.signal {
                NodeSignal::FrameChanged => changed_items.push(self.sprite_item(event)),
                NodeSignal::Looped => looped_items.push(self.sprite_item(event)),
                _ => {}
            }
        }
        let mut frame_changed = self.poller.are_connected(&frequent.frame_changed, &changed_items).into_iter();
        let mut looped = self.poller.are_connected(&frequent.looped, &looped_items).into_iter();
        for event in &report.nodes {
            let wanted = match event.signal {
                NodeSignal::FrameChanged => frame_changed.next() == Some(true),
                NodeSignal::Looped => looped.next() == Some(true),
                _ => true,
            };
            if wanted
                && self.get(event.unit).is_some_and(|entry| !entry.owner.is_previewing())
                && let Some(node) = self.emitter_of(event)
            {
                events.push(&node.handle, event.signal.clone());
            }
        }
        self.frequent_signals = Some(frequent);
        events
    }

    #[inline]
    fn sprite_item(&self, event: &NodeEvent) -> Option<ItemIndex> {
        match event.layer {
            0 => *self.first_sprites.get(event.unit.node_index()?)?,
            _ => Some(self.emitter_of(event)?.item),
        }
    }

    fn emitter_of(&self, event: &NodeEvent) -> Option<&PolledNode> {
        let entry = self.get(event.unit)?;
        match event.signal {
            NodeSignal::StateChanged { .. } => Some(entry.root_node()),
            _ => Some(&entry.sprites().get(event.layer)?.node),
        }
    }
}
