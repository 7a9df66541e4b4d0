//! The nodes that have rows, and the copying of what was read from them into those rows.

use std::rc::Rc;

use glam::Affine2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::limits::MAGNITUDE;
use throng_core::{UnitId, World, prefetch};

use super::RuntimeState;
use crate::binding::NodeUnit;
use crate::node_sync::watch::{Inherited, Link, Watch};
use crate::support::convert::ToCore;

/// Up to this many nodes are read again before every query. More are read once a frame.
const READ_PER_QUERY: usize = 256;

type WatchedLayer = (Gd<Node2D>, Link);

/// It exists only while its node is in the tree.
pub struct Seat {
    id: UnitId,
    /// The controller, or the picture that is a unit by itself.
    pub root: Gd<Node2D>,
    pub body: Rc<NodeUnit>,
    /// A controller's layers.
    layers: Option<Box<[WatchedLayer]>>,
    /// The root, whose parents go up to but without the throng.
    link: Link,
    /// Whether the throng is the parent of the topmost of those.
    under_throng: bool,
}

impl Seat {
    pub fn layer_node(&self, layer: usize) -> Option<&Gd<Node2D>> {
        self.layers.as_ref().map_or(Some(&self.root), |layers| Some(&layers.get(layer)?.0))
    }

    fn links(&self, watch: &Watch) -> Vec<Link> {
        self.layers.iter().flatten().map(|&(_, link)| link).chain(watch.upwards(self.link)).collect()
    }

    /// Writes to the row whatever has changed, or with `all` everything.
    #[inline(always)]
    fn show(&self, watch: &Watch, space: &Space, all: bool, world: &mut World) {
        let root = &watch.seen[self.link];
        let (mut top, mut moved, mut restyled) = (root, all | root.moved, all | root.restyled);
        let mut at = root.transform.core();
        for parent in watch.ancestors(root) {
            (top, moved, restyled) = (parent, moved | parent.moved, restyled | parent.restyled);
            at = parent.transform.core() * at;
        }
        let outside_throng = top.top_level || !self.under_throng;
        if outside_throng {
            (at, moved) = (space.from_global * at, moved | space.moved);
        }
        let changed = |&(_, link): &WatchedLayer| watch.seen[link].moved | watch.seen[link].restyled;
        restyled |= self.layers.iter().flatten().any(changed);
        if !(moved | restyled) {
            return;
        }
        let Some(mut unit) = world.unit_mut(self.id) else { return };

        // A node that a script has put at no finite place stays where it was.
        if at.is_finite() && at.translation.abs().max_element() <= MAGNITUDE {
            unit.set_basis(at.matrix2);
            // Godot draws a node that it does not interpolate where it is, with no slide.
            if space.interpolating && self.root.is_physics_interpolated() {
                unit.slide_to(at.translation);
            } else {
                unit.set_position(at.translation);
            }
        }
        if restyled {
            self.restyle(watch, outside_throng, world);
        }
    }

    /// Writes colours, depths and the places of layers to the row.
    #[inline(never)]
    fn restyle(&self, watch: &Watch, outside_throng: bool, world: &mut World) {
        let Some(mut unit) = world.unit_mut(self.id) else { return };
        let root = &watch.seen[self.link];
        let mut above =
            watch.ancestors(root).fold(root.handed.colorless(), |below, parent| parent.handed.through(below));
        above.z_relative &= !outside_throng;
        unit.set_tint(root.handed.color);
        let mut pose = |layer: usize, above: Inherited, link: Link, at: Affine2| {
            let base = unit.read().pose(layer).unwrap_or_default();
            unit.set_pose(layer, &above.pose(watch.seen[link].self_modulate, at, base));
        };
        let Some(layers) = &self.layers else { return pose(0, above, self.link, Affine2::IDENTITY) };
        for (layer, &(_, link)) in layers.iter().enumerate() {
            pose(layer, above.through(watch.seen[link].handed), link, watch.seen[link].transform.core());
        }
    }
}

#[derive(Default)]
pub struct NodeRegistry {
    /// By the slot of each unit's id.
    slots: Vec<Option<Seat>>,
    count: usize,
    watch: Watch,
    /// From the canvas to the throng, as it was when every node was last read.
    from_global: Affine2,
    audited: usize,
    /// The process and physics frames in which positions were last read for a query.
    queried: Option<(u64, u64)>,
}

impl NodeRegistry {
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn get(&self, id: UnitId) -> Option<&Seat> {
        self.slots.get(id.node_index()?)?.as_ref().filter(|seat| seat.id == id)
    }

    /// Has a seat fetched, for a [`Self::get`] soon after.
    #[inline]
    pub fn fetch(&self, id: UnitId) {
        let seat = self.slots.as_ptr().wrapping_add(id.node_index().unwrap_or(0));
        prefetch(seat);
        prefetch(seat.wrapping_add(1));
    }

    pub fn bodies(&self) -> Vec<Rc<NodeUnit>> {
        self.slots.iter().flatten().map(|seat| seat.body.clone()).collect()
    }

    /// `layers` are a controller's.
    pub fn insert(
        &mut self,
        id: UnitId,
        body: Rc<NodeUnit>,
        layers: Option<Vec<Gd<Node2D>>>,
        throng: Option<&Gd<Node2D>>,
    ) {
        let Some(index) = id.node_index() else { return };
        self.remove(id);
        let root = body.node.clone();
        let parent = |item: &Gd<CanvasItem>| throng.and(item.get_parent())?.try_cast::<CanvasItem>().ok();
        let mut under_throng = false;
        let chain = std::iter::successors(Some(root.clone().upcast()), parent).take_while(|item| {
            under_throng = throng.is_some_and(|throng| throng.instance_id() == item.instance_id());
            !under_throng
        });
        let chain: Vec<_> = chain.collect();
        let Some(link) = chain.into_iter().rfold(None, |above, item| Some(self.watch.add(item, above))) else { return };
        let watched = |node: Gd<Node2D>| (node.clone(), self.watch.add(node.upcast(), Some(link)));
        let layers = layers.map(|layers| layers.into_iter().map(watched).collect());
        if self.slots.len() <= index {
            self.slots.resize_with(index + 1, || None);
        }
        self.slots[index] = Some(Seat { id, root, body, layers, link, under_throng });
        self.count += 1;
    }

    pub fn remove(&mut self, id: UnitId) {
        let Some(seat) = id.node_index().and_then(|index| self.slots.get_mut(index)?.take_if(|seat| seat.id == id))
        else {
            return;
        };
        seat.links(&self.watch).into_iter().for_each(|link| self.watch.remove(link));
        self.count -= 1;
        if self.count == 0 {
            *self = Self::default();
        }
    }

    pub fn next_to_audit(&mut self) -> Option<Rc<NodeUnit>> {
        self.audited = (self.audited + 1).checked_rem(self.slots.len())?;
        self.slots[self.audited].as_ref().map(|seat| seat.body.clone())
    }
}

/// From the canvas to a throng's own space. It is not finite for a throng that is scaled to nothing.
struct Space {
    from_global: Affine2,
    moved: bool,
    interpolating: bool,
}

impl Space {
    /// `None` while the throng is out of the tree.
    fn of(throng: &Gd<Node2D>, before: Affine2) -> Option<Self> {
        let interpolating = throng.get_tree_or_null()?.is_physics_interpolation_enabled();
        let from_global = throng.get_global_transform().core().inverse();
        Some(Self { from_global, moved: from_global != before, interpolating })
    }
}

impl RuntimeState {
    /// Copies every node's place into its row, and with `styles` all else that drawing needs.
    pub fn read_nodes(&mut self, throng: &Gd<Node2D>, styles: bool) {
        let NodeRegistry { slots, count, watch, from_global, .. } = &mut self.nodes;
        let Some(space) = (*count > 0).then(|| Space::of(throng, *from_global)).flatten() else { return };
        if watch.read_all(styles) || space.moved {
            for seat in slots.iter().flatten() {
                seat.show(watch, &space, false, &mut self.world);
            }
            watch.settle();
        }
        *from_global = space.from_global;
    }

    /// Many nodes are read only for the first query of a frame.
    pub fn read_nodes_for_query(&mut self, throng: &Gd<Node2D>) {
        if self.nodes.count > READ_PER_QUERY {
            let engine = godot::classes::Engine::singleton();
            let now = Some((engine.get_process_frames(), engine.get_physics_frames()));
            if std::mem::replace(&mut self.nodes.queried, now) == now {
                return;
            }
        }
        self.read_nodes(throng, false);
    }

    /// Copies all of one node into its row, with no slide.
    pub fn place_node(&mut self, throng: &Gd<Node2D>, id: UnitId) {
        let links = self.nodes.get(id).map(|seat| seat.links(&self.nodes.watch));
        links.into_iter().flatten().for_each(|link| self.nodes.watch.read_one(link));
        let Some(seat) = self.nodes.get(id) else { return };
        let space = Space::of(throng, Affine2::NAN);
        let space = space.unwrap_or(Space { from_global: Affine2::NAN, moved: true, interpolating: false });
        seat.show(&self.nodes.watch, &space, true, &mut self.world);
        if let Some(mut unit) = self.world.unit_mut(id) {
            unit.set_position(unit.read().position());
        }
        // It was placed for another transform than the rest were, so all are looked at again.
        if space.from_global != self.nodes.from_global {
            self.nodes.from_global = Affine2::NAN;
        }
    }
}
