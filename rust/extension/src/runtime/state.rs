//! What a runtime keeps behind its one borrow: the world, and the engine's objects that its units refer to.

use std::cell::RefMut;
use std::ops::{Deref, DerefMut};

use godot::classes::Engine;
use godot::prelude::*;
use throng_core::limits::MAGNITUDE;
use throng_core::{ChaseTarget, UnitId, World};

use super::walls::Walls;
use super::{NodeRegistry, PrefabCache};
use crate::frames::FramesRegistry;
use crate::node_sync::call_guard::Busy;
use crate::node_sync::{Painter, Poll};
use crate::support::convert::ToCore;

pub struct RuntimeState {
    pub world: World,
    pub frames: FramesRegistry,
    pub nodes: NodeRegistry,
    pub prefabs: PrefabCache,
    pub(super) painter: Painter,
    pub walls: Option<Box<Walls>>,
    /// Whether a kind may have gone out of use since unused `SpriteFrames` were last released.
    pub needs_eviction: bool,
}

impl RuntimeState {
    pub(super) fn new(seed: u64, frames: FramesRegistry) -> Self {
        Self {
            world: World::new(seed),
            frames,
            nodes: NodeRegistry::default(),
            prefabs: PrefabCache::default(),
            painter: Painter::default(),
            walls: None,
            needs_eviction: false,
        }
    }

    /// Moves units and prefabs over to the `SpriteFrames` that were edited.
    #[inline]
    pub(super) fn apply_frames_edits(&mut self) {
        for edit in self.frames.take_edits() {
            self.world.change_kinds(|_, kind| edit.apply(kind));
            self.prefabs.change_kinds(|kind| edit.apply(kind));
            self.invalidate_drawings();
        }
    }

    /// Releases the `SpriteFrames` that no unit or prefab uses any more.
    pub(super) fn evict_unused(&mut self) {
        if std::mem::take(&mut self.needs_eviction) {
            self.world.compact_nodes();
            self.frames.keep_only(self.world.kinds().map(|(_, kind)| kind).chain(self.prefabs.kinds()));
        }
    }

    /// Releases unused prefabs once there are many. Call it when every prefab that matters has its units.
    pub fn evict_prefabs(&mut self) {
        self.needs_eviction |= self.prefabs.evict_unused(&self.world);
    }

    /// Copies every node's transform into its row.
    pub fn read_nodes(&mut self, throng: &Gd<Node2D>) {
        self.nodes.read_all(throng, Poll::Transforms, &mut self.world);
    }

    /// Copies all that decides which node is drawn on top.
    pub fn read_nodes_for_picking(&mut self, throng: &Gd<Node2D>) {
        let frame = Some(Engine::singleton().get_process_frames());
        // Drawing reads little of a sprite that draws itself.
        if self.nodes.self_drawn_sprites() > 0 && std::mem::replace(&mut self.nodes.picked_in, frame) != frame {
            self.nodes.read_all(throng, Poll::Everything, &mut self.world);
        }
        self.read_nodes_for_query(throng);
    }

    /// As [`Self::read_nodes`], at the start of a physics tick that nodes are interpolated from.
    pub fn read_nodes_for_tick(&mut self, throng: &Gd<Node2D>) {
        self.nodes.read_all(throng, Poll::PhysicsTick, &mut self.world);
    }

    /// As [`Self::read_nodes`], but many nodes are read only for the first query of a frame.
    pub fn read_nodes_for_query(&mut self, throng: &Gd<Node2D>) {
        if self.nodes.is_due_for_query() {
            self.read_nodes(throng);
        }
    }

    /// Copies all of one node into its row, as a jump that is not interpolated.
    pub fn place_node(&mut self, throng: &Gd<Node2D>, id: UnitId) {
        self.nodes.read_one(throng, id, &mut self.world);
    }

    /// Tells the world where the chased nodes are.
    pub fn locate_chase_targets(&mut self, throng: &Gd<Node2D>) {
        let nodes = &self.nodes;
        self.world.locate_chase_targets(|key| {
            let Some(node) = chased_node(key) else { return ChaseTarget::Gone };
            if node.is_inside_tree() != throng.is_inside_tree() {
                return ChaseTarget::Away;
            }
            let from_global = throng.get_global_transform().core().inverse();
            let position = from_global.transform_point2(node.get_global_position().core());
            if !position.is_finite() || position.abs().max_element() > MAGNITUDE {
                return ChaseTarget::Away;
            }
            // A body whose child is a unit counts as having that unit's radius.
            let child_count = if nodes.len() > 0 { node.get_child_count() } else { 0 };
            let children = (0..child_count).filter_map(|at| Some(node.get_child(at)?.instance_id()));
            let unit = std::iter::once(node.instance_id()).chain(children).find_map(|node| nodes.unit_of(node));
            ChaseTarget::At { position, unit: unit.unwrap_or_default() }
        });
    }
}

/// The node that the world knows by this key, unless it has been freed.
pub fn chased_node(key: u64) -> Option<Gd<Node2D>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(key as i64)?).ok()
}

/// A borrow of the state, or of a part of it. No game code can enter our classes while it lasts.
pub struct StateMut<'a, T = RuntimeState> {
    value: RefMut<'a, T>,
    busy: Busy,
}

impl<'a, T> StateMut<'a, T> {
    #[inline]
    pub(super) fn new(value: RefMut<'a, T>, busy: Busy) -> Self {
        Self { value, busy }
    }

    #[inline]
    pub fn map<U>(self, part: impl FnOnce(&mut T) -> &mut U) -> StateMut<'a, U> {
        StateMut::new(RefMut::map(self.value, part), self.busy)
    }
}

impl<T> Deref for StateMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for StateMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
