//! The nodes that have rows, and the reading of what they send no notification for.
//!
//! A seat exists only while its node is in the tree, so its node and ancestors are alive and are read unchecked.

use std::rc::Rc;

use glam::Affine2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::{Pose, UnitId, UnitMut};

use super::Stage;
use crate::convert::ToCore;
use crate::nodes::Body;

/// Up to this many nodes are read again before every query. More are read once a frame.
const READ_PER_QUERY: usize = 256;

/// A colour and a depth, handed down a chain of canvas items as Godot does.
#[derive(Clone, Copy, PartialEq)]
pub struct Inherited {
    pub color: Color,
    pub z: i32,
    pub z_relative: bool,
}

impl Inherited {
    pub const NOTHING: Self = Self { color: Color::WHITE, z: 0, z_relative: true };

    /// What a child of `item` inherits, if `item` inherits `self`.
    #[inline]
    pub fn through(self, item: &CanvasItem) -> Self {
        Self { color: self.color * item.get_modulate(), ..self.depth_through(item) }
    }

    #[inline]
    pub fn depth_through(self, item: &CanvasItem) -> Self {
        match item.is_z_relative() {
            true => Self { z: self.z + item.get_z_index(), ..self },
            false => Self { z: item.get_z_index(), z_relative: false, ..self },
        }
    }

    /// How `item` itself is drawn. `self` already holds its `modulate` and depth.
    #[inline]
    pub fn pose(self, item: &CanvasItem, at: Affine2, base: Pose) -> Pose {
        let color = (self.color * item.get_self_modulate()).core();
        Pose { at, color, z: self.z, z_relative: self.z_relative, ..base }
    }
}

pub struct Seat {
    id: UnitId,
    /// The controller, or the picture that is a unit by itself.
    pub root: Gd<Node2D>,
    pub body: Rc<Body>,
    /// A controller's layers.
    layers: Option<Box<[Gd<Node2D>]>>,
    /// The canvas items above the root, topmost first, up to but without the throng.
    ancestors: Box<[Gd<CanvasItem>]>,
    /// Whether the throng is the next one up, and so hands down its own depth.
    under_throng: bool,
}

impl Seat {
    pub fn new(id: UnitId, body: Rc<Body>, layers: Option<Box<[Gd<Node2D>]>>, throng: Option<&Gd<Node2D>>) -> Self {
        let root = body.node.clone();
        let (mut ancestors, mut under_throng) = (Vec::new(), false);
        let mut item = root.clone().upcast::<CanvasItem>();
        while let Some(throng) = throng.filter(|_| !item.is_set_as_top_level()) {
            let Some(parent) = item.get_parent().and_then(|parent| parent.try_cast::<CanvasItem>().ok()) else { break };
            under_throng = parent.instance_id() == throng.instance_id();
            if under_throng {
                break;
            }
            ancestors.push(parent.clone());
            item = parent;
        }
        ancestors.reverse();
        Self { id, root, body, layers, ancestors: ancestors.into(), under_throng }
    }

    pub fn layer_node(&self, layer: usize) -> Option<&Gd<Node2D>> {
        self.layers.as_ref().map_or(Some(&self.root), |layers| layers.get(layer))
    }

    /// Godot draws a node that it does not interpolate where it is, with no slide.
    fn put(&self, unit: &mut UnitMut, position: glam::Vec2, interpolating: bool) {
        if interpolating && self.root.is_physics_interpolated() {
            unit.slide_to(position);
        } else {
            unit.set_position(position);
        }
    }
}

#[derive(Default)]
pub struct Seats {
    /// By the slot of each unit's id.
    slots: Vec<Option<Seat>>,
    count: usize,
    audited: usize,
    /// The process and physics frames in which positions were last read for a query.
    queried: Option<(u64, u64)>,
}

impl Seats {
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn get(&self, id: UnitId) -> Option<&Seat> {
        self.slots.get(id.node_index()?)?.as_ref().filter(|seat| seat.id == id)
    }

    pub fn bodies(&self) -> Vec<Rc<Body>> {
        self.slots.iter().flatten().map(|seat| seat.body.clone()).collect()
    }

    pub fn insert(&mut self, seat: Seat) {
        let Some(index) = seat.id.node_index() else { return };
        if self.slots.len() <= index {
            self.slots.resize_with(index + 1, || None);
        }
        self.count += usize::from(self.slots[index].replace(seat).is_none());
    }

    pub fn remove(&mut self, id: UnitId) {
        if let Some(index) = id.node_index().filter(|_| self.get(id).is_some()) {
            self.slots[index] = None;
            self.count -= 1;
        }
        if self.count == 0 {
            self.slots = Vec::new();
        }
    }

    pub(super) fn next_to_audit(&mut self) -> Option<Rc<Body>> {
        self.audited = (self.audited + 1).checked_rem(self.slots.len())?;
        self.slots[self.audited].as_ref().map(|seat| seat.body.clone())
    }
}

/// From the canvas to a throng's own space.
struct Space {
    from_global: Affine2,
    interpolating: bool,
}

impl Space {
    /// `None` while the throng is out of the tree or scaled to nothing.
    fn of(throng: &Gd<Node2D>) -> Option<Self> {
        let tree = throng.get_tree_or_null()?;
        let from_global = throng.get_global_transform().core().inverse();
        from_global.is_finite().then(|| Self { from_global, interpolating: tree.is_physics_interpolation_enabled() })
    }

    /// `None` for a node that a script has put at no finite place: its row stays as it was.
    #[inline]
    fn locate(&self, node: &Gd<Node2D>) -> Option<Affine2> {
        let at = self.from_global * node.get_global_transform().core();
        (at.is_finite() && at.translation.abs().max_element() <= throng_core::limits::MAGNITUDE).then_some(at)
    }
}

impl Stage {
    /// Copies every node's position into its row.
    pub fn read_positions(&mut self, throng: &Gd<Node2D>) {
        let Some(space) = (self.seats.count > 0).then(|| Space::of(throng)).flatten() else { return };
        for seat in self.seats.slots.iter().flatten() {
            let Some(at) = space.locate(&seat.root) else { continue };
            if self.world.unit(seat.id).is_some_and(|unit| unit.position() != at.translation)
                && let Some(mut unit) = self.world.unit_mut(seat.id)
            {
                seat.put(&mut unit, at.translation, space.interpolating);
            }
        }
    }

    /// As [`Self::read_positions`], but many nodes are read only for the first query of a frame.
    pub fn read_positions_for_query(&mut self, throng: &Gd<Node2D>) {
        if self.seats.count > READ_PER_QUERY {
            let engine = godot::classes::Engine::singleton();
            let now = Some((engine.get_process_frames(), engine.get_physics_frames()));
            if std::mem::replace(&mut self.seats.queried, now) == now {
                return;
            }
        }
        self.read_positions(throng);
    }

    /// Puts one node's row where the node is, with no slide.
    pub fn place_node(&mut self, throng: &Gd<Node2D>, id: UnitId) {
        let at = self.seats.get(id).zip(Space::of(throng)).and_then(|(seat, space)| space.locate(&seat.root));
        if let Some((mut unit, at)) = self.world.unit_mut(id).zip(at) {
            unit.set_position(at.translation);
        }
    }

    /// Copies all that drawing needs from every node into its row. Only what has changed is written.
    pub fn read_nodes(&mut self, throng: &Gd<Node2D>) {
        let Some(space) = (self.seats.count > 0).then(|| Space::of(throng)).flatten() else { return };
        for seat in self.seats.slots.iter().flatten() {
            let Some(unit) = self.world.unit(seat.id).filter(|unit| unit.visible()) else { continue };
            let Some(at) = space.locate(&seat.root) else { continue };
            let tint = seat.root.get_modulate().core();
            if (unit.position(), unit.basis(), unit.tint()) != (at.translation, at.matrix2, tint)
                && let Some(mut unit) = self.world.unit_mut(seat.id)
            {
                if unit.read().position() != at.translation {
                    seat.put(&mut unit, at.translation, space.interpolating);
                }
                unit.set_basis(at.matrix2);
                unit.set_tint(tint);
            }

            let top = Inherited { z_relative: seat.under_throng, ..Inherited::NOTHING };
            let above = seat.ancestors.iter().fold(top, |above, item| above.through(item)).depth_through(&seat.root);
            let mut show = |layer: usize, pose: &dyn Fn(Pose) -> Pose| {
                let Some(before) = self.world.unit(seat.id).and_then(|unit| unit.pose(layer)) else { return };
                let now = pose(before);
                if now != before
                    && let Some(mut unit) = self.world.unit_mut(seat.id)
                {
                    unit.set_pose(layer, &now);
                }
            };
            match &seat.layers {
                None => show(0, &|base| above.pose(&seat.root, Affine2::IDENTITY, base)),
                Some(layers) => layers.iter().enumerate().for_each(|(index, node)| {
                    show(index, &|base| above.through(node).pose(node, node.get_transform().core(), base));
                }),
            }
        }
    }
}
