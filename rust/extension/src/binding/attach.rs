//! Gives a node's unit a row when it enters the tree, moves it when its kind or throng changes, and takes the values
//! back when it leaves.
//!
//! Handlers of the tree's signals can make Godot repeat or skip a notification. So each step here may be taken twice,
//! and a unit that was never told of leaving the tree still gives up its row when its node is freed.

use std::rc::Rc;

use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use rustc_hash::FxHashSet;
use throng_core::render::scene::Unbatched;
use throng_core::{KindSpec, LayerRecord, LimitError, NodeSignal, UnitId};

use super::node_unit::Attachment;
use super::{Layer, NodeUnit, controller_of, find_throng, in_editor, layer_of, runtime_of};
use crate::context;
use crate::runtime::{NewSprite, NodeEvents, NodeOwner, Runtime};
use crate::support::node_handle::NodeHandle;

impl NodeUnit {
    /// The layers that it has now, back to front.
    pub fn layers(&self) -> Vec<Rc<Layer>> {
        if let Some(layer) = self.own_layer() {
            return vec![layer.clone()];
        }
        let children = self.node.get().map(|node| node.get_children()).unwrap_or_default();
        children.iter_shared().filter_map(|child| layer_of(&child)).collect()
    }

    /// What sprites and controllers alike do on a notification. `None` for the many that they ignore.
    pub fn handler_of(what: Notification) -> Option<fn(&Rc<Self>)> {
        Some(match what {
            Notification::ENTER_TREE => Self::enter_tree,
            Notification::EXIT_TREE | Notification::UNPARENTED => |unit| unit.detach(),
            Notification::VISIBILITY_CHANGED => |unit| {
                unit.in_use().read_visibility_and_pause();
                if let Some(layer) = unit.own_layer() {
                    layer.with_state(|state, id, index| state.nodes.recheck_sprite(id, index));
                }
            },
            Notification::PAUSED | Notification::UNPAUSED | Notification::DISABLED | Notification::ENABLED => {
                |unit| unit.in_use().read_visibility_and_pause()
            }
            // A node enters the canvas anew when its `top_level` changes.
            Notification::RESET_PHYSICS_INTERPOLATION | Notification::ENTER_CANVAS => |unit| unit.in_use().read_now(),
            _ => return None,
        })
    }

    /// The unit whose row the node is in: its controller's if it is a layer of one, and else its own.
    fn in_use(self: &Rc<Self>) -> Rc<Self> {
        self.own_layer().and_then(|layer| layer.unit()).unwrap_or_else(|| self.clone())
    }

    fn enter_tree(self: &Rc<Self>) {
        if let Some(controller) = self.own_layer().and_then(|layer| layer.controller()) {
            controller.follow_children();
            controller.read_visibility_and_pause();
        } else {
            self.active.set(true);
            self.reattach();
            if self.row(|unit| unit.playhead(0)).flatten().is_some_and(|head| head.playing) {
                self.note_playing(true);
            }
        }
    }

    /// The engine lists the nodes to process before a frame's callbacks, so an `AnimatedSprite2D` that starts to play
    /// during them first advances in the next frame. A sprite with no controller does the same.
    pub(super) fn note_playing(self: &Rc<Self>, playing: bool) {
        let Some(runtime) = self.runtime().filter(|_| !self.is_controller()) else { return };
        let Some(frame) = runtime.processing_frame() else { return };
        let is_listed =
            || self.stopped_in.get() == Some(frame) || self.node.get().is_some_and(|node| node.is_processing());
        if !playing {
            self.stopped_in.set(Some(frame).filter(|_| !self.waiting.get()));
        } else if !is_listed() && !self.waiting.replace(true) {
            runtime.resume_after_step(Rc::<Self>::downgrade(self));
            self.read_visibility_and_pause();
        }
    }

    /// Gives up the row, after reading its values back. It calls none of its nodes, which may have been freed.
    pub fn detach(&self) {
        self.active.set(false);
        self.waiting.set(false);
        if let Some(attachment) = self.read_back() {
            attachment.release();
        }
    }

    /// Gives an active unit a new row for what its nodes now say. It keeps its id while it stays in one runtime.
    pub fn reattach(self: &Rc<Self>) {
        self.reattach_with(|_, _| {});
    }

    /// As [`Self::reattach`]. `adjust` sees each layer's values on their way to the new row.
    pub(super) fn reattach_with(self: &Rc<Self>, adjust: impl Fn(&Layer, &mut LayerRecord)) {
        if !self.active.get() {
            return;
        }
        let Some(node) = self.node.in_tree() else { return self.detach() };
        let before = self.read_back();
        let runtime = self.choose_runtime(node);
        let id = match before {
            Some(before) if Rc::ptr_eq(&before.runtime, &runtime) => before.id,
            Some(before) => {
                before.release();
                UnitId::NONE
            }
            None => UnitId::NONE,
        };
        let layers = self.layers();
        let mut records = Vec::with_capacity(layers.len());
        for layer in &layers {
            layer.leave_other_unit();
            let mut record = self.record_for(layer);
            adjust(layer, &mut record);
            records.push(record);
        }
        let attachment = Attachment { fingerprint: self.fingerprint(&layers), runtime, id, layers };
        match self.take_row(node, &attachment, &records) {
            Ok(id) => {
                self.finish_attach(Attachment { id, ..attachment });
                self.warn_of_guessed_clips();
            }
            Err(limit) => {
                attachment.release();
                godot_error!("Throng cannot animate {}: {limit}.", node.get_path());
            }
        }
    }

    fn choose_runtime(&self, node: &Gd<Node2D>) -> Rc<Runtime> {
        let context = context::get();
        let of_throng = find_throng(node, self.throng.get()).and_then(|throng| runtime_of(&throng));
        of_throng.unwrap_or_else(|| context.lone_nodes.runtime(&node.get_tree(), || context.new_frames_registry()))
    }

    fn take_row(
        self: &Rc<Self>,
        node: &Gd<Node2D>,
        attachment: &Attachment,
        records: &[LayerRecord],
    ) -> Result<UnitId, LimitError> {
        let Attachment { runtime, layers, .. } = attachment;
        // A `SpriteFrames` that was edited since the last step would otherwise start with its old clips.
        for (layer, record) in layers.iter().zip(records) {
            if self.is_controller() && !record.started || record.playhead.playing {
                layer.poll_frames();
            }
        }
        let state = &mut *runtime.state();
        // Names are left out of the kind, or nodes with generated names would never share a table.
        let mut spec = KindSpec {
            layers: layers.iter().map(|layer| layer.spec("", &mut state.frames)).collect(),
            controller: self.control().map(|control| control.borrow().spec()),
            ..KindSpec::default()
        };
        let mut sprites = Vec::with_capacity(layers.len());
        for (layer, spec) in layers.iter().zip(&mut spec.layers) {
            // With no controller, the unit's tint and rotation are the sprite's own.
            spec.inherit_effects |= !self.is_controller();
            sprites.extend(layer.node.get().map(|node| NewSprite {
                node: node.clone(),
                status: layer.status.clone(),
                has_live_texture: state.frames.sheet(&spec.clips).is_some_and(|sheet| sheet.has_live_texture),
                inherits_effects: spec.inherit_effects,
            }));
        }
        let record = self.preview_record().unwrap_or_else(|| self.starting_record());
        let id = state.world.attach_node(attachment.id, spec, &record, records)?;
        state.needs_eviction |= id == attachment.id;
        // Reading the resources above may have run their scripts.
        if node.is_instance_valid() && sprites.len() == layers.len() {
            state.nodes.insert(id, self.clone(), node, sprites, runtime.throng());
        }
        if let Some(throng) = runtime.throng() {
            state.place_node(throng, id);
        }
        Ok(id)
    }

    fn finish_attach(self: &Rc<Self>, attachment: Attachment) {
        for resource in self.rule_resources(&attachment.layers) {
            attachment.runtime.rules.borrow_mut().watch(&resource);
        }
        for (index, layer) in attachment.layers.iter().enumerate() {
            layer.attachment.replace(Some((self.clone(), index)));
            context::get().render.recheck_node(layer.node.id());
            layer.node.change(|node| node.queue_redraw());
        }
        self.attachment.replace(Some(attachment));
        if !self.previews {
            self.record.take();
        }
        self.read_visibility_and_pause();
    }

    /// Copies the row's values into the nodes' records, and hands over the row, which is still in its world.
    fn read_back(&self) -> Option<Attachment> {
        self.attachment.borrow().as_ref()?;
        self.dirty.set(false);
        for layer in self.attached_layers().iter().filter(|layer| layer.is_in(self)) {
            layer.read_back();
        }
        if let Some(record) = self.row(|unit| unit.record()).filter(|_| !self.previews) {
            self.record.replace(Some(Box::new(record)));
        }
        self.attachment.take()
    }

    /// Copies visibility and pausing into the row. Godot says when they change, so they are never polled.
    fn read_visibility_and_pause(&self) {
        let attachment = self.attachment.borrow();
        let Some(attachment) = attachment.as_ref() else { return };
        let is_paused = |node: &NodeHandle| node.in_tree().is_some_and(|node| !node.can_process()) && !in_editor();
        self.row_mut(|unit| {
            unit.set_visible(self.node.get().is_some_and(|node| node.is_visible_in_tree()));
            unit.set_paused(is_paused(&self.node));
            for (index, layer) in attachment.layers.iter().enumerate() {
                unit.set_layer_visible(index, layer.node.get().is_some_and(|node| node.is_visible()));
                unit.set_layer_paused(index, self.waiting.get() || is_paused(&layer.node));
            }
        });
    }

    /// Reads its nodes into the row, as a jump that is not interpolated.
    fn read_now(&self) {
        if let Some((runtime, id)) = self.runtime().zip(self.id_in_throng())
            && let Some(throng) = runtime.throng()
        {
            runtime.state().place_node(throng, id);
        }
    }

    /// Reattaches a controller whose children are no longer its row's layers.
    pub fn follow_children(self: &Rc<Self>) {
        if self.active.get() && !self.attached_layers().iter().map(Rc::as_ptr).eq(self.layers().iter().map(Rc::as_ptr))
        {
            self.reattach();
        }
    }

    /// Changes when an element of an array property is added, removed or replaced.
    fn fingerprint(&self, layers: &[Rc<Layer>]) -> u32 {
        let states = self.control().map_or(0, |control| control.borrow().states.fingerprint());
        layers.iter().fold(states, |sum, layer| sum.rotate_left(3) ^ layer.fingerprint())
    }

    /// The resources that its kind is made from, apart from the `SpriteFrames`.
    fn rule_resources(&self, layers: &[Rc<Layer>]) -> Vec<Gd<Resource>> {
        let mut resources = Vec::new();
        if let Some(control) = self.control() {
            resources.extend(control.borrow().states.resources());
            resources.extend(control.borrow().profiles.resources());
        }
        for layer in layers {
            resources.extend(layer.rules.borrow().events.resources());
        }
        resources
    }

    /// Notes that an array was handed to a script, which may change it in place.
    pub fn mark_dirty(self: &Rc<Self>) {
        if let Some(runtime) = self.runtime()
            && !self.dirty.replace(true)
        {
            runtime.mark_dirty(Rc::<Self>::downgrade(self));
        }
    }

    /// Reattaches the unit if one of its arrays was changed in place.
    pub(super) fn follow_array_edits(self: &Rc<Self>) {
        self.dirty.set(false);
        let is_stale = |attachment: &Attachment| attachment.fingerprint != self.fingerprint(&attachment.layers);
        if self.attachment.borrow().as_ref().is_some_and(is_stale) {
            self.reattach();
        }
    }
}

impl NodeOwner for NodeUnit {
    fn check_for_edits(self: Rc<Self>) {
        self.follow_array_edits();
        self.replay_preview();
    }

    fn follow_resource_edits(self: Rc<Self>, edited: &FxHashSet<InstanceId>) {
        let layers = self.attached_layers();
        if self.rule_resources(&layers).iter().any(|resource| edited.contains(&resource.instance_id())) {
            self.reattach();
            for node in layers.iter().map(|layer| &layer.node).chain([&self.node]) {
                node.change(|node| node.update_configuration_warnings());
            }
        }
    }

    fn emit_changes(&self, change: Box<dyn FnOnce() + '_>) {
        let layers = self.attached_layers();
        let before: Vec<_> = layers.iter().map(|layer| layer.playhead()).collect();
        change();
        let mut events = NodeEvents::default();
        for (layer, before) in layers.iter().zip(before) {
            let now = layer.playhead();
            if now.frame != before.frame {
                events.push(&layer.node, NodeSignal::FrameChanged);
            }
            if now.clip != before.clip {
                events.push(&layer.node, NodeSignal::AnimationChanged);
            }
        }
        events.emit();
    }

    fn resume(&self) {
        self.waiting.set(false);
        self.read_visibility_and_pause();
    }

    fn is_previewing(&self) -> bool {
        self.attachment.borrow().iter().flat_map(|attachment| &attachment.layers).any(|layer| layer.previewing.get())
    }

    fn leave_throng(self: Rc<Self>) {
        self.throng.set(None);
        self.reattach();
    }
}

impl Layer {
    /// The unit of its parent, if that is a controller.
    pub fn controller(&self) -> Option<Rc<NodeUnit>> {
        controller_of(&self.node.get()?.get_parent()?)
    }

    /// Takes its values out of a row that it is still in, because the notification of its move there has not come yet.
    fn leave_other_unit(&self) {
        if self.unit().is_some() {
            self.read_back();
        }
    }
}

impl Attachment {
    fn release(&self) {
        for layer in self.layers.iter().filter(|layer| layer.unit().is_none()) {
            layer.status.unbatched.set(Some(Unbatched::OutOfTree));
        }
        let mut state = self.runtime.state();
        state.world.detach_node(self.id);
        state.nodes.remove(self.id);
        state.needs_eviction = true;
    }
}
