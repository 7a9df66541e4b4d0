//! One watcher per `SpriteFrames` in use, however many nodes and throngs use it.
//!
//! This is global state on purpose. `SpriteFrames` announces only some of its edits, so the rest have to be polled, and
//! a thousand nodes must not each poll, or each hold a copy of, the same art.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use godot::builtin::RustCallable;
use godot::classes::SpriteFrames;
use godot::prelude::*;

use super::sheet::{EVENTS, PIVOTS, Sheet, metadata};
use crate::support::convert::connect;

thread_local! {
    static IN_USE: RefCell<HashMap<InstanceId, Weak<Art>>> = RefCell::default();
}

static EDITS: AtomicU64 = AtomicU64::new(0);

/// Rises whenever any art is found to be edited, so that a shelf can tell at one glance that none was.
pub(super) fn edits() -> u64 {
    EDITS.load(Ordering::Relaxed)
}

/// Set by the resource's `changed` signal, on whichever thread emits it.
#[derive(Clone, Default)]
struct Stale(Arc<AtomicBool>);

impl Stale {
    fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
        EDITS.fetch_add(1, Ordering::Relaxed);
    }
}

impl PartialEq for Stale {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::hash::Hash for Stale {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Display for Stale {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Throng: art changed")
    }
}

impl RustCallable for Stale {
    fn invoke(&mut self, _: &[&Variant]) -> Variant {
        self.set();
        Variant::nil()
    }
}

/// What can change without a signal.
struct Quiet {
    names: PackedStringArray,
    /// Name, speed, loop and frame count.
    clips: Vec<(StringName, (f64, bool, i32))>,
    metadata: [(StringName, u32); 2],
}

impl Quiet {
    fn timing(frames: &Gd<SpriteFrames>, clip: &StringName) -> (f64, bool, i32) {
        (frames.get_animation_speed(clip), frames.get_animation_loop(clip), frames.get_frame_count(clip))
    }

    fn read(frames: &Gd<SpriteFrames>) -> Self {
        let names = frames.get_animation_names();
        let clip = |name: StringName| (name.clone(), Self::timing(frames, &name));
        let clips = names.as_slice().iter().map(StringName::from).map(clip).collect();
        let metadata = [PIVOTS, EVENTS].map(|key| (key.into(), metadata(frames, key).hash_u32()));
        Self { names, clips, metadata }
    }

    fn still_holds(&self, frames: &Gd<SpriteFrames>) -> bool {
        let same = |now: (f64, bool, i32), then: &(f64, bool, i32)| {
            (now.0.to_bits(), now.1, now.2) == (then.0.to_bits(), then.1, then.2)
        };
        frames.get_animation_names() == self.names
            && self.clips.iter().all(|(name, timing)| same(Self::timing(frames, name), timing))
            && self.metadata.iter().all(|(key, hash)| metadata(frames, key).hash_u32() == *hash)
    }
}

pub(super) struct Art {
    frames: Gd<SpriteFrames>,
    sheet: RefCell<Rc<Sheet>>,
    quiet: RefCell<Quiet>,
    stale: Stale,
    polled: Cell<Option<u64>>,
}

impl Art {
    pub fn in_use(frames: &Gd<SpriteFrames>) -> Option<Rc<Self>> {
        IN_USE.with_borrow(|arts| arts.get(&frames.instance_id()).and_then(Weak::upgrade))
    }

    pub fn of(frames: &Gd<SpriteFrames>) -> Rc<Self> {
        Self::in_use(frames).unwrap_or_else(|| {
            let art = Rc::new(Self {
                frames: frames.clone(),
                sheet: RefCell::new(Rc::new(Sheet::read(frames))),
                quiet: RefCell::new(Quiet::read(frames)),
                stale: Stale::default(),
                polled: Cell::new(None),
            });
            connect(frames.clone(), "changed", &Callable::from_custom(art.stale.clone()));
            IN_USE.with_borrow_mut(|arts| arts.insert(frames.instance_id(), Rc::downgrade(&art)));
            art
        })
    }

    /// Looks for unannounced edits. With a frame number, it looks only once in that frame.
    pub fn poll(&self, frame: Option<u64>) {
        let due = frame.is_none() || self.polled.replace(frame) != frame;
        if due && !self.quiet.borrow().still_holds(&self.frames) {
            self.stale.set();
        }
    }

    /// The art as it was when it last announced an edit or was polled.
    pub fn sheet(&self) -> Rc<Sheet> {
        if self.stale.0.swap(false, Ordering::Relaxed) {
            self.sheet.replace(Rc::new(Sheet::read(&self.frames)));
            self.quiet.replace(Quiet::read(&self.frames));
        }
        self.sheet.borrow().clone()
    }
}

impl Drop for Art {
    fn drop(&mut self) {
        self.frames.disconnect("changed", &Callable::from_custom(self.stale.clone()));
        // The list is gone only while the thread ends, and then there is nothing to take out of it.
        let _ = IN_USE.try_with(|arts| arts.borrow_mut().remove(&self.frames.instance_id()));
    }
}
