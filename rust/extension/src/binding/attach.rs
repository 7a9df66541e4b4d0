//! Gives a node's unit a row when it enters the tree, moves it when its kind or throng changes, and takes the values
//! back when it leaves.

use std::rc::Rc;

use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use throng_core::{KindSpec, LayerRecord, UnitId, UnitRecord};

use super::node_unit::{Place, Role};
use super::{Layer, NodeUnit, in_editor};
use crate::classes::ActiveAnimation;
use crate::classes::throng::Throng2D;
use crate::context;
use crate::runtime::Runtime;

impl NodeUnit {
    /// The layers that it has now, back to front.
    pub fn layers(&self) -> Vec<Rc<Layer>> {
        match &self.role {
            Role::Picture(layer) => vec![layer.clone()],
            Role::Controller(_) => {
                let children = self.node.get_children();
                let pictures = children.iter_shared().filter_map(|child| child.try_cast::<ActiveAnimation>().ok());
                pictures.map(|picture| picture.bind().layer().clone()).collect()
            }
        }
    }

    fn fingerprint(&self, layers: &[Rc<Layer>]) -> u32 {
        let states = self.control().map_or(0, |control| control.borrow().states.fingerprint());
        layers.iter().fold(states, |sum, layer| sum.rotate_left(3) ^ layer.fingerprint())
    }

    /// The chosen throng's runtime, or else that of the nearest one above on the same canvas.
    fn throng_runtime(&self) -> Option<Rc<Runtime>> {
        self.chosen_throng().or_else(|| Throng2D::above(&self.node)).map(|throng| throng.bind().runtime.clone())
    }

    /// Gives the unit a row, or a new one for what its nodes now say.
    pub fn seat(self: &Rc<Self>) {
        self.seat_with(|_, _| {});
    }

    /// As [`Self::seat`], if it has a row.
    pub fn reseat(self: &Rc<Self>) {
        if self.place.borrow().is_some() {
            self.seat();
        }
    }

    /// As [`Self::seat`]. `adjust` sees each layer's values on their way to the new row.
    pub fn seat_with(self: &Rc<Self>, adjust: impl Fn(&Layer, &mut LayerRecord)) {
        let before = self.read_back();
        let own = || before.as_ref().map(|place| place.runtime.clone()).filter(|runtime| runtime.emitter.is_none());
        let runtime = self
            .throng_runtime()
            .or_else(own)
            .unwrap_or_else(|| Runtime::alone(self.node.instance_id(), context::get().new_frames_registry()));
        let (kept, left) = match before {
            Some(place) if Rc::ptr_eq(&place.runtime, &runtime) => (place.id, None),
            place => (UnitId::NONE, place),
        };
        left.inspect(Place::give_up);

        let layers = self.layers();
        let mut records: Vec<LayerRecord> = layers.iter().map(|layer| self.record_for(layer)).collect();
        layers.iter().zip(&mut records).for_each(|(layer, record)| adjust(layer, record));
        let place = Place { fingerprint: self.fingerprint(&layers), runtime, id: kept, layers };
        match self.take_row(&place, &records) {
            Ok(id) => self.finish_attach(Place { id, ..place }),
            Err(limit) => {
                godot_error!("Throng cannot animate {}: {limit}.", self.node.get_path());
                place.give_up();
            }
        }
    }

    fn record_for(&self, layer: &Layer) -> LayerRecord {
        let authored = layer.record.borrow().clone();
        let driven = self.is_controller() && layer.rules.borrow().follows_state;
        layer.previewing.set(in_editor() && !authored.playhead.playing && (driven || layer.autoplay().is_some()));
        match (layer.previewing.get(), driven) {
            (false, _) => authored,
            (true, true) => LayerRecord { started: false, ..authored },
            (true, false) => layer.starting_record(),
        }
    }

    /// In the editor, a controller shows the state and facing that were picked for the preview.
    fn preview(&self) -> Option<UnitRecord> {
        let control = self.control().filter(|_| self.previews)?.borrow();
        let mut record = self.starting_record();
        if !control.preview_state.is_empty() {
            (record.velocity, record.values.health, record.holds) = (glam::Vec2::ZERO, 1.0, Vec::new());
            record.hold(&control.preview_state, f64::INFINITY);
        }
        if let Some(eighths) = control.preview_facing.checked_sub(1) {
            record.values.facing = glam::Vec2::from_angle(f32::from(eighths) * std::f32::consts::FRAC_PI_4);
        }
        Some(record)
    }

    fn take_row(self: &Rc<Self>, place: &Place, records: &[LayerRecord]) -> Result<UnitId, throng_core::LimitError> {
        // Art that no step has looked at since it was edited would otherwise start with its old clips.
        for (layer, record) in place.layers.iter().zip(records) {
            let unsure = self.is_controller() && !record.started || record.playhead.playing;
            if let Some(frames) = layer.frames().filter(|_| unsure) {
                context::get().frames.poll(&frames);
            }
        }
        let stage = &mut *place.runtime.state();
        // Names are left out of the kind, or nodes with generated names would never share a table.
        let spec = KindSpec {
            layers: place.layers.iter().map(|layer| layer.spec("", &mut stage.frames)).collect(),
            controller: self.control().map(|control| control.borrow().spec()),
            ..KindSpec::default()
        };
        let record = self.preview().unwrap_or_else(|| self.starting_record());
        let id = stage.world.seat(place.id, spec, &record, records)?;
        let nodes = self.is_controller().then(|| place.layers.iter().map(|layer| layer.node.clone()).collect());
        stage.nodes.insert(id, self.clone(), nodes, place.runtime.throng());
        stage.needs_eviction |= id == place.id;
        if let Some(throng) = place.runtime.throng() {
            stage.place_node(throng, id);
        }
        Ok(id)
    }

    fn finish_attach(self: &Rc<Self>, place: Place) {
        let alone = place.runtime.emitter.is_none();
        self.control().inspect(|control| control.borrow().states.watch(&self.node));
        for (index, layer) in place.layers.iter().enumerate() {
            layer.seat.replace(Some((self.clone(), index)));
            layer.rules.borrow().events.watch(&layer.node);
            context::get().render.recheck_node(layer.node.instance_id());
            let mut node = layer.node.clone();
            if alone && self.is_controller() {
                node.set_notify_local_transform(true);
            }
            node.queue_redraw();
        }
        self.place.replace(Some(place));
        if !self.previews {
            self.record.take();
        }
        self.node.clone().set_process_internal(alone);
        self.read_switches();
    }

    /// Copies the row's values into the nodes. The row itself is still there, and is given back.
    fn read_back(&self) -> Option<Place> {
        self.suspected.set(false);
        self.seated_layers().iter().for_each(|layer| layer.read_back());
        if let Some(record) = self.row(|unit| unit.record()).filter(|_| !self.previews) {
            self.record.replace(Some(Box::new(record)));
        }
        self.place.take()
    }

    pub fn leave(&self) {
        self.read_back().inspect(Place::give_up);
    }

    /// Copies visibility and pausing into the row. Godot says when they change, so they are never polled.
    pub fn read_switches(&self) {
        let place = self.place.borrow();
        let Some(place) = place.as_ref() else { return };
        let paused = |node: &Gd<Node2D>| node.is_inside_tree() && !node.can_process() && !in_editor();
        self.row_mut(|unit| {
            unit.set_visible(self.node.is_visible_in_tree());
            unit.set_paused(paused(&self.node));
            for (index, layer) in place.layers.iter().enumerate() {
                unit.set_layer_visible(index, layer.node.is_visible());
                unit.set_layer_paused(index, paused(&layer.node));
            }
        });
    }

    /// Reseats a controller whose children are no longer its row's layers.
    pub fn follow_children(self: &Rc<Self>) {
        let (seated, now) = (self.seated_layers(), self.layers());
        if self.node.is_inside_tree() && !seated.iter().map(Rc::as_ptr).eq(now.iter().map(Rc::as_ptr)) {
            self.seat();
        }
    }

    /// Notes that an array was handed to a script, or that a resource in one was edited.
    pub fn suspect(self: &Rc<Self>, edited: bool) {
        let mut place = self.place.borrow_mut();
        let Some(place) = place.as_mut() else { return };
        if edited {
            place.fingerprint = !self.fingerprint(&place.layers);
        }
        if !self.suspected.replace(true) {
            place.runtime.suspect(self);
        }
    }

    /// Follows up on [`Self::suspect`].
    #[inline]
    pub fn settle(self: &Rc<Self>) {
        if self.suspected.take() {
            self.audit();
        }
    }

    /// Reseats the unit if its arrays were changed in place.
    pub fn audit(self: &Rc<Self>) {
        let stale =
            self.place.borrow().as_ref().is_some_and(|place| place.fingerprint != self.fingerprint(&place.layers));
        if stale {
            self.seat();
        }
        self.replay_preview();
    }

    /// The notifications that a unit's root and its layers have in common.
    pub fn notice(self: &Rc<Self>, what: Notification) {
        match what {
            Notification::VISIBILITY_CHANGED
            | Notification::PAUSED
            | Notification::UNPAUSED
            | Notification::DISABLED
            | Notification::ENABLED => self.read_switches(),
            Notification::RESET_PHYSICS_INTERPOLATION => {
                if let Some((runtime, id)) = self.runtime().zip(self.batched_id())
                    && let Some(throng) = runtime.throng()
                {
                    runtime.state().place_node(throng, id);
                }
            }
            _ => {}
        }
    }

    /// The throng is about to be freed, and this node is not below it.
    pub fn lose_throng(self: &Rc<Self>) {
        self.throng.set(None);
        self.reseat();
    }
}

impl Place {
    fn give_up(&self) {
        let mut stage = self.runtime.state();
        stage.world.unseat(self.id);
        stage.nodes.remove(self.id);
        stage.needs_eviction = true;
    }
}
