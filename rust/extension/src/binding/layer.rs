//! The state behind one `ActiveAnimation`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::SpriteFrames;
use godot::prelude::*;
use throng_core::{LayerRecord, LayerSpec, Playhead, Pose, Unit, UnitMut};

use super::NodeUnit;
use super::lists::Items;
use crate::context;
use crate::frames::FramesRegistry;

/// What goes into the layer's kind.
pub struct Rules {
    pub frames: Option<Gd<SpriteFrames>>,
    pub autoplay: GString,
    pub can_flip: bool,
    pub faces_left: bool,
    pub follows_state: bool,
    pub unflipped: Items,
    pub events: Items,
}

pub struct Layer {
    pub node: Gd<Node2D>,
    pub rules: RefCell<Rules>,
    /// The layer's values while it has no row. While it has one, only the clip's name is kept, in case the art loses it.
    pub record: RefCell<LayerRecord>,
    /// The unit whose row it is in, and its place among that unit's layers.
    pub seat: RefCell<Option<(Rc<NodeUnit>, usize)>>,
    /// In the editor: the row plays for the picture only, and the properties stay as they were authored.
    pub previewing: Cell<bool>,
    /// The cel and flip that it last drew by itself.
    pub drawn: Cell<Option<(u32, bool)>>,
}

impl Layer {
    pub fn new(node: Gd<Node2D>) -> Rc<Self> {
        let rules = Rules {
            frames: None,
            autoplay: GString::new(),
            can_flip: true,
            faces_left: false,
            follows_state: true,
            unflipped: Items::default(),
            events: Items::default(),
        };
        Rc::new(Self {
            node,
            rules: RefCell::new(rules),
            record: RefCell::default(),
            seat: RefCell::default(),
            previewing: Cell::new(false),
            drawn: Cell::new(None),
        })
    }

    pub fn frames(&self) -> Option<Gd<SpriteFrames>> {
        self.rules.borrow().frames.clone()
    }

    pub fn body(&self) -> Option<Rc<NodeUnit>> {
        self.seat.borrow().as_ref().map(|(body, _)| body.clone())
    }

    pub fn spec(&self, name: &str, shelf: &mut FramesRegistry) -> LayerSpec {
        let rules = self.rules.borrow();
        LayerSpec {
            can_flip: rules.can_flip,
            faces_left: rules.faces_left,
            follows_state: rules.follows_state,
            unflipped: rules.unflipped.names(),
            ..shelf.layer(name, rules.frames.as_ref(), rules.events.events())
        }
    }

    pub fn fingerprint(&self) -> u32 {
        let rules = self.rules.borrow();
        rules.unflipped.fingerprint().rotate_left(1) ^ rules.events.fingerprint()
    }

    /// The values that it would start from, were it to enter the tree now.
    pub fn starting_record(&self) -> LayerRecord {
        let mut record = self.record.borrow().clone();
        if let Some((clip, frames)) = self.autoplay() {
            record.playhead.play(&clip, false, 1.0, false, frames);
            record.started = true;
        }
        record
    }

    /// Changes the rules, and moves the unit to the kind that they now make.
    pub fn change_rules(&self, change: impl FnOnce(&mut Rules)) {
        change(&mut self.rules.borrow_mut());
        self.body().inspect(|body| body.seat());
        self.node.clone().update_configuration_warnings();
    }

    /// Reads the layer's row, previewing or not.
    pub fn row<T>(&self, read: impl FnOnce(Unit, usize) -> Option<T>) -> Option<T> {
        let seat = self.seat.borrow();
        let (body, index) = seat.as_ref()?;
        body.row(|unit| read(unit, *index)).flatten()
    }

    fn read<T>(&self, row: impl FnOnce(Unit, usize) -> Option<T>, record: impl FnOnce(&LayerRecord) -> T) -> T {
        let live = if self.previewing.get() { None } else { self.row(row) };
        live.unwrap_or_else(|| record(&self.record.borrow()))
    }

    /// Writes the row if there is one. A layer that draws itself is redrawn.
    pub fn write_row(&self, write: impl FnOnce(&mut UnitMut, usize)) {
        let Some((body, index)) = self.seat.borrow().clone() else { return };
        body.row_mut(|unit| write(unit, index));
        self.redraw_if_changed();
    }

    pub fn playhead(&self) -> Playhead {
        let mut head = self.read(|unit, index| unit.playhead(index), |record| record.playhead.clone());
        if head.clip.is_empty() {
            let kept = &self.record.borrow().playhead;
            (head.clip, head.frame) = (kept.clip.clone(), kept.frame);
        }
        head
    }

    pub fn set_playhead(&self, head: &Playhead) {
        let before = std::mem::replace(&mut self.record.borrow_mut().playhead, head.clone());
        self.record.borrow_mut().started |= head.playing;
        let known = self.row(|unit, index| Some(unit.kind().spec().layers[index].clips.has(&head.clip)));
        if let Some(frames) = self.frames().filter(|_| known == Some(false)) {
            context::get().frames.poll(&frames);
        }
        self.previewing.set(self.previewing.get() && !head.playing);
        let mut shown = head.clone();
        if self.previewing.get() {
            // Picking a clip in the editor plays it, and picking a frame holds it.
            let scrubbed = before.clip == head.clip && before.frame != head.frame;
            if before.clip == head.clip && !scrubbed {
                shown = self.row(|unit, index| unit.playhead(index)).unwrap_or(shown);
            }
            (shown.playing, shown.speed_scale) = (!scrubbed, head.speed_scale);
        }
        self.write_row(|unit, index| unit.set_playhead(index, &shown));
    }

    pub fn flip_h(&self) -> bool {
        self.read(|unit, index| Some(unit.layer_flip(index)), |record| record.flip)
    }

    pub fn set_flip_h(&self, flip: bool) {
        let mut record = self.record.borrow_mut();
        (record.flip, record.hand_flip) = (flip, true);
        drop(record);
        self.write_row(|unit, index| unit.flip_by_hand(index, flip));
    }

    /// Its `offset`, `centered` and `flip_v`. The rest is read from the node when it is drawn.
    pub fn pose(&self) -> Pose {
        self.record.borrow().pose
    }

    pub fn change_pose(&self, change: impl Fn(&mut Pose)) {
        change(&mut self.record.borrow_mut().pose);
        self.drawn.set(None);
        self.write_row(|unit, index| {
            let mut pose = unit.read().pose(index).unwrap_or_default();
            change(&mut pose);
            unit.set_pose(index, &pose);
        });
    }

    /// Takes the row's values back, and leaves it.
    pub fn read_back(&self) {
        if !self.previewing.replace(false) {
            let playhead = self.playhead();
            if let Some(live) = self.row(|unit, index| unit.layer_record(index)) {
                self.record.replace(LayerRecord { playhead, pose: self.pose(), ..live });
            }
        }
        self.seat.take();
    }
}
