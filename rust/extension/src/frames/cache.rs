//! The current [`Sheet`] of each `SpriteFrames` in use. A thousand nodes that show one resource share one reading of
//! it, and one poll.
//!
//! Reading a resource can log, and releasing one can run its script. Either may call back in, so nothing here is
//! borrowed meanwhile.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::{Engine, SpriteFrames};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::first_clip::FirstClips;
use super::poll::PolledValues;
use super::sheet::Sheet;
use crate::support::watcher::Watcher;

/// A resource that was edited without a signal is polled in every step for this many frames, as it may be being
/// tweened.
const FRAMES_AFTER_EDIT: u64 = 60;

#[derive(Default)]
pub struct FramesCache {
    entries: RefCell<FxHashMap<InstanceId, Weak<CachedFrames>>>,
    watcher: RefCell<Watcher>,
    /// The watcher's revision when its edits were last marked on the entries.
    marked_revision: Cell<u64>,
    first_clips: FirstClips,
    /// The resources that are likely to be edited, each with the last process frame in which that is so.
    likely_edits: RefCell<FxHashMap<InstanceId, u64>>,
}

impl FramesCache {
    /// Looks now for unannounced edits of one resource, if it is in use.
    pub fn poll(&self, frames: &Gd<SpriteFrames>) {
        if let Some(entry) = self.find(frames.instance_id()) {
            entry.poll();
        }
    }

    /// Notes that a script has been handed the resource. It is polled in the next step, however many others there are.
    pub fn expect_edit(&self, frames: &Gd<SpriteFrames>) {
        if self.entries.borrow().contains_key(&frames.instance_id()) {
            self.expect_edits_for(frames.instance_id(), 1);
        }
    }

    fn expect_edits_for(&self, resource: InstanceId, frames: u64) {
        let until = Engine::singleton().get_process_frames() + frames;
        self.likely_edits.borrow_mut().entry(resource).and_modify(|last| *last = until.max(*last)).or_insert(until);
    }

    pub(super) fn poll_likely_edits(&self) {
        let now = Engine::singleton().get_process_frames();
        self.likely_edits.borrow_mut().retain(|_, until| *until >= now);
        let likely: Vec<InstanceId> = self.likely_edits.borrow().keys().copied().collect();
        for entry in likely.into_iter().filter_map(|id| self.find(id)) {
            entry.poll();
        }
    }

    /// The clip that `AnimatedSprite2D` falls back on: the one that was added first.
    pub fn first_clip(&self, frames: &Gd<SpriteFrames>) -> StringName {
        self.first_clips.of(frames)
    }

    /// Rises whenever any `SpriteFrames` in use is found to be edited.
    #[inline]
    pub(super) fn revision(&self) -> u64 {
        self.watcher.borrow().revision()
    }

    /// Reads the resource unless it is in use already. It stays cached for as long as the entry is held.
    pub(super) fn entry(self: &Rc<Self>, frames: &Gd<SpriteFrames>) -> Rc<CachedFrames> {
        if let Some(entry) = self.find(frames.instance_id()) {
            return entry;
        }
        let sheet = Rc::new(Sheet::read(frames));
        // A logger that the reading set off may have used the same resource.
        if let Some(entry) = self.find(frames.instance_id()) {
            return entry;
        }
        let entry = Rc::new(CachedFrames {
            cache: self.clone(),
            frames: frames.clone(),
            sheet: RefCell::new(sheet),
            polled_values: RefCell::new(PolledValues::read(frames)),
            dirty: Cell::new(false),
            polled_in_frame: Cell::new(None),
        });
        self.watcher.borrow_mut().watch(frames);
        self.entries.borrow_mut().insert(frames.instance_id(), Rc::downgrade(&entry));
        entry
    }

    fn find(&self, frames: InstanceId) -> Option<Rc<CachedFrames>> {
        self.entries.borrow().get(&frames).and_then(Weak::upgrade)
    }

    fn mark_edited_entries(&self) {
        let revision = self.revision();
        if self.marked_revision.replace(revision) == revision {
            return;
        }
        let changed = self.watcher.borrow().take_changed();
        for entry in changed.into_iter().filter_map(|id| self.find(id)) {
            entry.dirty.set(true);
        }
    }
}

pub(super) struct CachedFrames {
    cache: Rc<FramesCache>,
    frames: Gd<SpriteFrames>,
    sheet: RefCell<Rc<Sheet>>,
    polled_values: RefCell<PolledValues>,
    /// Whether the resource was edited after `sheet` was read.
    dirty: Cell<bool>,
    polled_in_frame: Cell<Option<u64>>,
}

impl CachedFrames {
    pub fn poll(&self) {
        if !self.polled_values.borrow().matches(&self.frames) {
            self.cache.watcher.borrow().mark_changed(self.frames.instance_id());
            self.cache.expect_edits_for(self.frames.instance_id(), FRAMES_AFTER_EDIT);
        }
    }

    /// The time that a poll takes, counted in clips.
    pub fn poll_cost(&self) -> usize {
        self.polled_values.borrow().cost()
    }

    /// Polls unless that has been done in this frame of the engine's.
    pub fn poll_once_in(&self, frame: u64) {
        if self.polled_in_frame.replace(Some(frame)) != Some(frame) {
            self.poll();
        }
    }

    /// The sheet, with every edit that was announced or that a poll has found.
    pub fn sheet(&self) -> Rc<Sheet> {
        self.cache.mark_edited_entries();
        if self.dirty.take() {
            self.polled_values.replace(PolledValues::read(&self.frames));
            self.sheet.replace(Rc::new(Sheet::read(&self.frames)));
        }
        self.sheet.borrow().clone()
    }
}

impl Drop for CachedFrames {
    fn drop(&mut self) {
        let id = self.frames.instance_id();
        self.cache.watcher.borrow_mut().unwatch(id);
        self.cache.entries.borrow_mut().remove(&id);
        self.cache.likely_edits.borrow_mut().remove(&id);
    }
}
