//! The state behind one `ActiveAnimation`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::SpriteFrames;
use godot::prelude::*;
use throng_core::{LayerRecord, LayerSpec, Playhead, Pose, Unit, UnitId, UnitMut};

use super::NodeUnit;
use super::lists::Items;
use crate::context;
use crate::frames::FramesRegistry;
use crate::runtime::{Runtime, RuntimeState, SpriteStatus};
use crate::support::node_handle::NodeHandle;

/// What goes into the layer's kind.
pub struct Rules {
    pub frames: Option<Gd<SpriteFrames>>,
    pub autoplay: GString,
    pub can_flip: bool,
    pub faces_left: bool,
    pub follows_state: bool,
    pub inherit_effects: bool,
    pub hide_on_death: bool,
    pub shows_health: bool,
    pub unflipped: Items,
    pub events: Items,
}

pub struct Layer {
    pub node: NodeHandle,
    pub rules: RefCell<Rules>,
    /// The layer's values while it has no row. While it has one, only the clip's name is kept, in case that clip is removed.
    pub(super) record: RefCell<LayerRecord>,
    /// The unit whose row it is in, and its place among that unit's layers.
    pub(super) attachment: RefCell<Option<(Rc<NodeUnit>, usize)>>,
    /// In the editor: the row plays for show only, and the properties stay as they were authored.
    pub(super) previewing: Cell<bool>,
    pub status: Rc<SpriteStatus>,
}

impl Layer {
    pub fn new(node: Gd<Node2D>) -> Rc<Self> {
        let rules = Rules {
            frames: None,
            autoplay: GString::new(),
            can_flip: true,
            faces_left: false,
            follows_state: true,
            inherit_effects: true,
            hide_on_death: false,
            shows_health: false,
            unflipped: Items::default(),
            events: Items::default(),
        };
        Rc::new(Self {
            node: NodeHandle::new(node),
            rules: RefCell::new(rules),
            record: RefCell::default(),
            attachment: RefCell::default(),
            previewing: Cell::new(false),
            status: Rc::default(),
        })
    }

    pub fn frames(&self) -> Option<Gd<SpriteFrames>> {
        self.rules.borrow().frames.clone()
    }

    /// Looks for edits that its `SpriteFrames` has not announced.
    pub fn poll_frames(&self) {
        if let Some(frames) = self.frames() {
            context::get().frames.poll(&frames);
        }
    }

    /// The unit whose row it is in.
    pub fn unit(&self) -> Option<Rc<NodeUnit>> {
        self.attachment.borrow().as_ref().map(|(unit, _)| unit.clone())
    }

    /// Its unit's id and its index among that unit's layers, if its row is in this runtime.
    pub fn place_in(&self, runtime: &Runtime) -> Option<(UnitId, usize)> {
        let (unit, index) = self.attachment.borrow().clone()?;
        unit.runtime().filter(|own| std::ptr::eq(&**own, runtime))?;
        Some((unit.id_in_throng()?, index))
    }

    pub(super) fn is_in(&self, unit: &NodeUnit) -> bool {
        self.attachment.borrow().as_ref().is_some_and(|(own, _)| std::ptr::eq(&**own, unit))
    }

    pub fn spec(&self, name: &str, registry: &mut FramesRegistry) -> LayerSpec {
        let rules = self.rules.borrow();
        LayerSpec {
            can_flip: rules.can_flip,
            faces_left: rules.faces_left,
            follows_state: rules.follows_state,
            inherit_effects: rules.inherit_effects,
            hide_on_death: rules.hide_on_death,
            shows_health: rules.shows_health,
            unflipped: rules.unflipped.names(),
            ..registry.layer(name, rules.frames.as_ref(), rules.events.events())
        }
    }

    /// Changes when an element of one of its array properties is added, removed or replaced.
    pub(super) fn fingerprint(&self) -> u32 {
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
        if let Some(unit) = self.unit() {
            unit.reattach();
        }
        self.node.change(|node| node.update_configuration_warnings());
    }

    /// Reads the layer's row, previewing or not.
    pub fn row<T>(&self, read: impl FnOnce(Unit, usize) -> Option<T>) -> Option<T> {
        let attachment = self.attachment.borrow();
        let (unit, index) = attachment.as_ref()?;
        unit.row(|row| read(row, *index)).flatten()
    }

    fn read<T>(&self, row: impl FnOnce(Unit, usize) -> Option<T>, record: impl FnOnce(&LayerRecord) -> T) -> T {
        let live = if self.previewing.get() { None } else { self.row(row) };
        live.unwrap_or_else(|| record(&self.record.borrow()))
    }

    /// Writes the row if there is one.
    pub fn write_row(&self, write: impl FnOnce(&mut UnitMut, usize)) {
        let Some((unit, index)) = self.attachment.borrow().clone() else { return };
        unit.row_mut(|row| write(row, index));
        if self.status.drawn_by_script.get() {
            self.node.change(|node| node.queue_redraw());
        }
    }

    /// Calls its runtime with its unit's id and its index among that unit's layers, if it has a row.
    pub(super) fn with_state<T>(&self, call: impl FnOnce(&mut RuntimeState, UnitId, usize) -> T) -> Option<T> {
        let (unit, index) = self.attachment.borrow().clone()?;
        let attachment = unit.attachment.borrow();
        attachment.as_ref().map(|attachment| call(&mut attachment.runtime.state(), attachment.id, index))
    }

    pub fn playhead(&self) -> Playhead {
        let mut head = self.read(|unit, index| unit.playhead(index), |record| record.playhead.clone());
        if head.clip.is_empty() {
            let kept = &self.record.borrow().playhead;
            head.clip = kept.clip.clone();
            head.frame = kept.frame;
        }
        head
    }

    pub fn set_playhead(&self, head: &Playhead) {
        let before = std::mem::replace(&mut self.record.borrow_mut().playhead, head.clone());
        self.record.borrow_mut().started |= head.playing;
        let known = self.row(|unit, index| Some(unit.kind().spec().layers[index].clips.has(&head.clip)));
        if known == Some(false) {
            self.poll_frames();
        }
        self.previewing.set(self.previewing.get() && !head.playing);
        let mut shown = head.clone();
        if self.previewing.get() {
            // Picking a clip in the editor plays it, and picking a frame holds it.
            let scrubbed = before.clip == head.clip && before.frame != head.frame;
            if before.clip == head.clip && !scrubbed {
                shown = self.row(|unit, index| unit.playhead(index)).unwrap_or(shown);
            }
            shown.playing = !scrubbed;
            shown.speed_scale = head.speed_scale;
        }
        self.write_row(|unit, index| unit.set_playhead(index, &shown));
    }

    pub fn flip_h(&self) -> bool {
        self.read(|unit, index| Some(unit.layer_flip(index)), |record| record.flip)
    }

    pub fn set_flip_h(&self, flip: bool) {
        let mut record = self.record.borrow_mut();
        record.flip = flip;
        record.hand_flip = true;
        drop(record);
        self.write_row(|unit, index| unit.flip_by_hand(index, flip));
    }

    /// Its `offset`, `centered` and `flip_v`. The rest is read from the node when it is drawn.
    pub fn pose(&self) -> Pose {
        self.record.borrow().pose
    }

    pub fn change_pose(&self, change: impl Fn(&mut Pose)) {
        change(&mut self.record.borrow_mut().pose);
        self.with_state(RuntimeState::invalidate_drawing);
        self.write_row(|unit, index| {
            let mut pose = unit.read().pose(index).unwrap_or_default();
            change(&mut pose);
            unit.set_pose(index, &pose);
        });
    }

    /// Takes the row's values back, and leaves it.
    pub(super) fn read_back(&self) {
        if !self.previewing.replace(false) {
            let playhead = self.playhead();
            if let Some(live) = self.row(|unit, index| unit.layer_record(index)) {
                self.record.replace(LayerRecord { playhead, pose: self.pose(), ..live });
            }
        }
        self.attachment.take();
    }
}
