//! The nodes that have rows in a world, and the copying of what was polled from them into those rows.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use glam::Affine2;
use godot::classes::Engine;
use godot::prelude::*;
use throng_core::limits::MAGNITUDE;
use throng_core::{Inherited, NodeEvent, NodeSignal, Report, UnitId, World, prefetch};

use super::NodeEvents;
use crate::node_sync::{ItemIndex, ItemPoller, ObjectRef, SignalProbe};
use crate::support::ancestors::item_chain;
use crate::support::convert::ToCore;
use crate::support::node_handle::NodeHandle;

/// Up to this many nodes are read again before every query. More are read once a frame.
const READ_PER_QUERY: usize = 256;
/// An event's node is prefetched this many events before its turn, and its entry twice as many.
const PREFETCH_DISTANCE: usize = 6;

/// What a runtime needs of the nodes that own a row.
pub trait NodeOwner {
    /// Gives the unit a new kind if a script has changed one of its arrays in place.
    fn check_for_edits(self: Rc<Self>);

    /// Gives the unit a new kind if it uses one of these resources.
    fn follow_resource_edits(self: Rc<Self>, edited: &HashSet<InstanceId>);

    /// Makes a change to the row, and then emits the sprites' signals for what it changed.
    fn emit_changes(&self, change: Box<dyn FnOnce() + '_>);

    /// Moves the unit elsewhere, as its throng has been freed.
    fn leave_throng(self: Rc<Self>);
}

struct PolledNode {
    handle: NodeHandle,
    object: ObjectRef,
    item: ItemIndex,
}

impl PolledNode {
    fn new(node: &Gd<Node2D>, item: ItemIndex) -> Self {
        Self { handle: NodeHandle::new(node.clone()), object: ObjectRef::of(node), item }
    }
}

/// The nodes of one unit.
pub struct NodeEntry {
    id: UnitId,
    pub owner: Rc<dyn NodeOwner>,
    /// The controller, or the sprite that is a unit by itself. Its polled ancestors stop short of the throng.
    root: PolledNode,
    /// A controller's sprites.
    layers: Option<Box<[PolledNode]>>,
    /// Whether the throng is the parent of the topmost of those ancestors.
    under_throng: bool,
}

impl NodeEntry {
    /// The controller, or the sprite that is a unit by itself. `None` once it has been freed.
    pub fn root(&self) -> Option<&Gd<Node2D>> {
        self.root.handle.get()
    }

    pub fn layer_node(&self, layer: usize) -> Option<&Gd<Node2D>> {
        self.layer(layer)?.handle.get()
    }

    fn layer(&self, layer: usize) -> Option<&PolledNode> {
        self.layers.as_ref().map_or(Some(&self.root), |layers| layers.get(layer))
    }

    /// Every polled item that it uses.
    fn items(&self, poller: &ItemPoller) -> Vec<ItemIndex> {
        self.layers.iter().flatten().map(|layer| layer.item).chain(poller.path(self.root.item)).collect()
    }

    /// Writes to the row whatever has changed, or with `all` everything.
    #[inline(always)]
    fn write_row(&self, poller: &ItemPoller, space: &ThrongSpace, all: bool, world: &mut World) {
        let root = &poller[self.root.item];
        let mut top = root;
        let mut moved = all | root.moved;
        let mut restyled = all | root.restyled;
        let mut transform = root.transform.core();
        for parent in poller.ancestors(root) {
            top = parent;
            moved |= parent.moved;
            restyled |= parent.restyled;
            transform = parent.transform.core() * transform;
        }
        let outside_throng = top.top_level || !self.under_throng;
        if outside_throng {
            transform = space.from_global * transform;
            moved |= space.moved;
        }
        restyled |= self.layers.iter().flatten().any(|layer| poller[layer.item].moved | poller[layer.item].restyled);
        if !(moved | restyled) {
            return;
        }
        let Some(mut unit) = world.unit_mut(self.id) else { return };

        // A node that a script has put at no finite place stays where it was.
        if transform.is_finite() && transform.translation.abs().max_element() <= MAGNITUDE {
            unit.set_basis(transform.matrix2);
            if space.interpolating && self.root().is_some_and(|root| root.is_physics_interpolated()) {
                unit.slide_to(transform.translation);
            } else {
                unit.set_position(transform.translation);
            }
        }
        if restyled {
            self.write_poses(poller, outside_throng, world);
        }
    }

    /// Writes colours, z indices and the layers' transforms to the row.
    #[inline(never)]
    fn write_poses(&self, poller: &ItemPoller, outside_throng: bool, world: &mut World) {
        let Some(mut unit) = world.unit_mut(self.id) else { return };
        let root = &poller[self.root.item];
        // The root's own colour is the unit's tint.
        unit.set_tint(root.inherited.color);
        let own = root.inherited.colorless();
        let mut above = poller.ancestors(root).fold(own, |below, parent| parent.inherited.through(below));
        above.z_relative &= !outside_throng;
        let mut write = |layer: usize, inherited: Inherited, item: ItemIndex, transform: Affine2| {
            let pose = unit.read().pose(layer).unwrap_or_default();
            unit.set_pose(layer, &inherited.pose(poller[item].self_modulate, transform, pose));
        };
        let Some(layers) = &self.layers else { return write(0, above, self.root.item, Affine2::IDENTITY) };
        for (index, layer) in layers.iter().enumerate() {
            let item = &poller[layer.item];
            write(index, above.through(item.inherited), layer.item, item.transform.core());
        }
    }
}

/// How the canvas maps to a throng's own space.
struct ThrongSpace {
    /// Not finite for a throng that is scaled to nothing.
    from_global: Affine2,
    moved: bool,
    interpolating: bool,
}

impl ThrongSpace {
    const UNKNOWN: Self = Self { from_global: Affine2::NAN, moved: true, interpolating: false };

    /// `None` while the throng is out of the tree.
    fn of(throng: &Gd<Node2D>, before: Affine2) -> Option<Self> {
        let interpolating = throng.get_tree_or_null()?.is_physics_interpolation_enabled();
        let from_global = throng.get_global_transform().core().inverse();
        Some(Self { from_global, moved: from_global != before, interpolating })
    }
}

/// Most steps change many nodes' frames, and few nodes have a handler for that.
struct FrequentSignals {
    frame_changed: SignalProbe,
    looped: SignalProbe,
}

#[derive(Default)]
pub struct NodeRegistry {
    /// By the slot of each unit's id.
    entries: Vec<Option<NodeEntry>>,
    units_by_root: HashMap<InstanceId, UnitId>,
    poller: ItemPoller,
    /// From the canvas to the throng, as it was when every node was last read.
    from_global: Affine2,
    /// The slot that [`Self::next_in_turn`] gave last.
    turn: usize,
    /// The process and physics frames in which nodes were last read for a query.
    queried: Option<(u64, u64)>,
    frequent_signals: Option<Box<FrequentSignals>>,
}

impl NodeRegistry {
    pub fn len(&self) -> usize {
        self.units_by_root.len()
    }

    #[inline]
    pub fn get(&self, id: UnitId) -> Option<&NodeEntry> {
        self.entries.get(id.node_index()?)?.as_ref().filter(|entry| entry.id == id)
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

    /// Adds a unit's nodes, or replaces them. `layers` are a controller's sprites.
    pub fn insert(
        &mut self,
        id: UnitId,
        owner: Rc<dyn NodeOwner>,
        root: &Gd<Node2D>,
        layers: Option<&[Gd<Node2D>]>,
        throng: Option<&Gd<Node2D>>,
    ) {
        let Some(slot) = id.node_index() else { return };
        self.remove(id);
        let mut parent = None;
        let mut under_throng = false;
        if let Some(throng) = throng {
            let ancestors = item_chain(root.clone().upcast()).skip(1).take_while(|item| {
                under_throng = item.instance_id() == throng.instance_id();
                !under_throng
            });
            for ancestor in ancestors.collect::<Vec<_>>().iter().rev() {
                parent = Some(self.poller.add(ancestor, parent));
            }
        }
        let root = PolledNode::new(root, self.poller.add(root, parent));
        let layer = |node| PolledNode::new(node, self.poller.add(node, Some(root.item)));
        let layers = layers.map(|layers| layers.iter().map(layer).collect());
        if self.entries.len() <= slot {
            self.entries.resize_with(slot + 1, || None);
        }
        self.units_by_root.insert(root.object.id(), id);
        self.entries[slot] = Some(NodeEntry { id, owner, root, layers, under_throng });
    }

    pub fn remove(&mut self, id: UnitId) {
        let entry = id.node_index().and_then(|slot| self.entries.get_mut(slot)?.take_if(|entry| entry.id == id));
        let Some(entry) = entry else { return };
        for item in entry.items(&self.poller) {
            self.poller.remove(item);
        }
        self.units_by_root.remove(&entry.root.object.id());
        if self.units_by_root.is_empty() {
            *self = Self::default();
        }
    }

    pub(super) fn read_all(&mut self, throng: &Gd<Node2D>, styles: bool, world: &mut World) {
        let Some(space) = (self.len() > 0).then(|| ThrongSpace::of(throng, self.from_global)).flatten() else { return };
        if self.poller.read_all(styles) || space.moved {
            for entry in self.entries.iter().flatten() {
                entry.write_row(&self.poller, &space, false, world);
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
        for item in self.get(id).map(|entry| entry.items(&self.poller)).unwrap_or_default() {
            self.poller.read_one(item);
        }
        let Some(entry) = self.get(id) else { return };
        let space = ThrongSpace::of(throng, Affine2::NAN).unwrap_or(ThrongSpace::UNKNOWN);
        entry.write_row(&self.poller, &space, true, world);
        if let Some(mut unit) = world.unit_mut(id) {
            // Setting a position ends its interpolation.
            unit.set_position(unit.read().position());
        }
        // If the throng has moved since the others were read, they must all be read again, even if it moves back.
        if space.from_global != self.from_global {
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
        for (at, event) in report.nodes.iter().enumerate() {
            if let Some(slot) = report.nodes.get(at + 2 * PREFETCH_DISTANCE).and_then(|later| later.unit.node_index()) {
                prefetch(self.entries.as_ptr().wrapping_add(slot));
                prefetch(self.entries.as_ptr().wrapping_add(slot + 1));
            }
            if let Some(later) = report.nodes.get(at + PREFETCH_DISTANCE).and_then(|later| self.emitter_of(later)) {
                later.object.prefetch();
            }
            let Some(node) = self.emitter_of(event) else { continue };
            let wanted = match event.signal {
                NodeSignal::FrameChanged => frequent.frame_changed.is_connected(node.object),
                NodeSignal::Looped => frequent.looped.is_connected(node.object),
                _ => true,
            };
            if wanted {
                events.push(&node.handle, event.signal.clone());
            }
        }
        self.frequent_signals = Some(frequent);
        events
    }

    fn emitter_of(&self, event: &NodeEvent) -> Option<&PolledNode> {
        let entry = self.get(event.unit)?;
        if let NodeSignal::StateChanged { .. } = event.signal { Some(&entry.root) } else { entry.layer(event.layer) }
    }
}
