//! Decides, each rendered frame, which of a throng's sprites are batched, and gives their rows their drawing order.
//!
//! The deciding is the core's ([`ScenePlan`]). This file keeps its copy of the canvas items below the throng complete.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Affine2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::render::scene::{Run, SceneHost, ScenePlan};
use throng_core::{DrawOrder, World};

use super::node_registry::{add_chain, chain_below};
use super::{NodeRegistry, RuntimeState};
use crate::node_sync::{ItemIndex, ItemPoller, Poll};
use crate::support::connection::Connection;

/// What batching needs to know of items other than the throng's own sprites.
pub trait Surroundings {
    /// False only for an item that is sure to draw nothing itself.
    fn may_draw(&self, item: &Gd<CanvasItem>) -> bool;

    /// Gives `add` each y in the sort root, within `range`, at which a y-sorted item draws apart from its own.
    fn rows(&mut self, item: Gd<CanvasItem>, to_root: Affine2, range: (f32, f32), add: &mut dyn FnMut(f32));

    /// Takes note that a sprite has begun or ceased to draw itself.
    fn recheck(&self, sprite: InstanceId);
}

pub(super) struct Batching {
    plan: ScenePlan,
    /// What the plan was made for. Its transform and blend are those that blocks were last located with.
    host: Option<SceneHost>,
    /// The items below the throng that may draw.
    others: FxHashMap<InstanceId, ItemIndex>,
    /// How many of those were left when the ones that have gone were last dropped.
    others_after_pruning: usize,
    /// The nodes that have entered the tree since the last frame.
    added: Rc<RefCell<Vec<InstanceId>>>,
    /// Whether any node has been added, moved or removed since then.
    tree_changed: Rc<Cell<bool>>,
    /// Whether an item that is no childless sprite has a material that its children could use.
    has_parent_materials: bool,
    /// The slots of the units that have a sprite which draws itself.
    pub self_drawn: Vec<u32>,
    self_drawn_sprites: usize,
    _connections: [Connection; 2],
}

impl Batching {
    fn new(throng: &Gd<Node2D>) -> Self {
        let below = throng.find_children_ex("").type_("CanvasItem").owned(false).done();
        let added = Rc::new(RefCell::new(below.iter_shared().map(|node| node.instance_id()).collect::<Vec<_>>()));
        let tree_changed = Rc::new(Cell::new(true));
        let list = added.clone();
        let on_added = Callable::from_fn("Throng: note a node that may draw", move |nodes| {
            list.borrow_mut().extend(nodes.first().and_then(|node| node.object_id()));
        });
        let flag = tree_changed.clone();
        let on_change = Callable::from_fn("Throng: note a change of tree order", move |_| flag.set(true));
        let tree = throng.get_tree();
        Self {
            plan: ScenePlan::default(),
            host: None,
            others: FxHashMap::default(),
            others_after_pruning: 0,
            added,
            tree_changed,
            has_parent_materials: false,
            self_drawn: Vec::new(),
            self_drawn_sprites: 0,
            _connections: [
                Connection::new(&tree, "node_added", on_added),
                Connection::new(&tree, "tree_changed", on_change),
            ],
        }
    }

    /// Treats a node as if it had just been added.
    pub fn recheck(&self, node: InstanceId) {
        self.added.borrow_mut().push(node);
    }

    fn forget(poller: &mut ItemPoller, index: ItemIndex) {
        poller.change_role(index, |role| role.draws = false);
        poller.release(index);
    }

    fn take_added(&mut self, throng: &Gd<Node2D>, poller: &mut ItemPoller, surroundings: &impl Surroundings) {
        for id in self.added.take() {
            if let Some(index) = self.others.remove(&id) {
                Self::forget(poller, index);
            }
            let Ok(item) = Gd::<CanvasItem>::try_from_instance_id(id) else { continue };
            if !throng.is_ancestor_of(&item) || !surroundings.may_draw(&item) {
                continue;
            }
            let (chain, under_throng) = chain_below(throng, item);
            let Some(index) = under_throng.then(|| add_chain(poller, &chain, true)).flatten() else { continue };
            if !poller[index].role.sprite {
                poller.retain(index);
                poller.change_role(index, |role| role.draws = true);
                self.others.insert(id, index);
            }
        }
    }

    /// Drops the items that have left the tree.
    fn prune(&mut self, poller: &mut ItemPoller) {
        self.others.retain(|_, &mut index| {
            let stays = poller.is_in_tree(index);
            if !stays {
                Self::forget(poller, index);
            }
            stays
        });
        self.others_after_pruning = self.others.len();
    }

    /// Brings the plan up to date, and gives whether it may have changed.
    fn update_plan(&mut self, poller: &mut ItemPoller, host: &SceneHost, surroundings: &mut impl Surroundings) -> bool {
        let changes = poller.take_scene_changes();
        let before = self.host.replace(*host);
        let same_settings = before.is_some_and(|before| {
            before.to_sort_root.is_some() == host.to_sort_root.is_some()
                && *host == SceneHost { to_sort_root: host.to_sort_root, blend: host.blend, ..before }
        });
        let moved = changes.moved || before != Some(*host) || host.blend < 1.0;
        let items = poller.items();
        if changes.rearranged || !same_settings || moved && !self.plan.survives_movement(items) {
            self.plan.rebuild(items, host);
            let mut parents = items.iter().filter_map(|item| item.parent);
            self.has_parent_materials = parents.any(|parent| poller[parent].style.has_material);
        } else if host.to_sort_root.is_none() || !(moved || self.plan.has_rows()) {
            return false;
        }
        self.plan.locate(items, host, |item, to_root, range, add| {
            if let Some(item) = poller.node(item) {
                surroundings.rows(item, to_root, range, add);
            }
        }) || changes.rearranged
            || !same_settings
            || moved
    }
}

impl NodeRegistry {
    /// How many of its sprites drew themselves in the last rendered frame.
    pub fn self_drawn_sprites(&self) -> usize {
        self.batching.as_ref().map_or(0, |batching| batching.self_drawn_sprites)
    }

    /// Where each run of batched sprites has to be drawn, with the item that is its parent unless the throng is.
    pub fn runs(&self) -> impl Iterator<Item = Option<(&Run, Option<Gd<CanvasItem>>)>> {
        let runs = self.batching.iter().filter(|_| self.len() > 0).flat_map(|batching| batching.plan.runs());
        runs.map(|run| run.map(|run| (run, run.parent.and_then(|parent| self.poller.node(parent)))))
    }

    /// Forgets the other items below a throng that is leaving the tree.
    pub fn stop_batching(&mut self) {
        for index in self.batching.take().into_iter().flat_map(|batching| batching.others.into_values()) {
            Batching::forget(&mut self.poller, index);
        }
    }

    /// Tells each sprite and each row what the plan says.
    fn apply_plan(&mut self, batching: &mut Batching, surroundings: &impl Surroundings, world: &mut World) {
        batching.self_drawn.clear();
        batching.self_drawn_sprites = 0;
        for (slot, entry) in (0..).zip(&mut self.entries) {
            let Some(entry) = entry else { continue };
            let mut batched = None;
            let before = batching.self_drawn_sprites;
            for sprite in entry.split_mut().1 {
                let placement = batching.plan.placement(sprite.node.item);
                if sprite.follow_plan(&placement) {
                    surroundings.recheck(sprite.node.object.id());
                }
                match placement.reason {
                    None => batched = batched.or(Some(placement)),
                    Some(_) => batching.self_drawn_sprites += 1,
                }
            }
            if batching.self_drawn_sprites > before {
                batching.self_drawn.push(slot);
            }
            let self_drawn = batched.is_none();
            let batched = batched.unwrap_or_default();
            let order =
                DrawOrder { sort_position: batched.sort_position, rank: batched.rank, run: batched.group, self_drawn };
            if entry.order.replace(order) != Some(order)
                && let Some(mut unit) = world.unit_mut(entry.id)
            {
                unit.set_draw_order(order);
            }
        }
    }
}

impl RuntimeState {
    /// Whether [`Self::plan_batches`] has anything to do.
    pub fn has_had_nodes(&self) -> bool {
        self.nodes.len() > 0 || self.nodes.batching.is_some()
    }

    /// Reads the nodes into their rows, and decides which are batched. The throng must be in the tree, and `z` is
    /// its z on the canvas.
    pub fn plan_batches(
        &mut self,
        throng: &Gd<Node2D>,
        host: &SceneHost,
        z: i32,
        surroundings: &mut impl Surroundings,
    ) {
        let nodes = &mut self.nodes;
        let mut batching = nodes.batching.take().unwrap_or_else(|| Box::new(Batching::new(throng)));
        batching.take_added(throng, &mut nodes.poller, surroundings);
        if nodes.len() > 0 {
            let tree_changed = batching.tree_changed.take();
            if tree_changed {
                batching.prune(&mut nodes.poller);
            }
            nodes.poller.has_inherited_z = z != 0;
            let uses_details = tree_changed || batching.has_parent_materials || host.has_other_material;
            nodes.read_all(throng, if uses_details { Poll::Everything } else { Poll::Drawing }, &mut self.world);
            let mut changed = batching.update_plan(&mut nodes.poller, host, surroundings);
            if !uses_details && batching.has_parent_materials {
                // The first such material has just been found, and any sprite may be set to use it.
                nodes.read_all(throng, Poll::Everything, &mut self.world);
                changed |= batching.update_plan(&mut nodes.poller, host, surroundings);
            }
            if changed {
                nodes.apply_plan(&mut batching, surroundings, &mut self.world);
            }
        } else {
            batching.self_drawn.clear();
            batching.self_drawn_sprites = 0;
            if batching.others.len() > 2 * batching.others_after_pruning + 64 {
                batching.prune(&mut nodes.poller);
            }
        }
        nodes.batching = Some(batching);
    }
}
