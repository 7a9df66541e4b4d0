//! A world with its step and its signals, which a throng shares with its nodes. The nodes with no throng share one.
//!
//! Signals are emitted, and nodes are changed, only while the state is not borrowed. Game code that runs under a borrow
//! all the same, such as a `Texture2D`'s script, is kept out of our classes by [`Busy`].

mod batching;
mod lone;
mod node_entry;
mod node_registry;
mod prefabs;
mod self_drawing;
mod signals;
mod sprite_status;
mod state;
mod walls;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Instant;

use godot::classes::{Engine, Os};
use godot::prelude::*;
use throng_core::{Report, SignalBatch, Step, UnitId, UnitMut};

pub use self::batching::Surroundings;
pub use self::lone::LoneNodes;
pub use self::node_entry::NodeOwner;
pub use self::node_registry::{NewSprite, NodeRegistry};
pub use self::prefabs::{PrefabCache, key_of};
pub use self::self_drawing::LentMaterials;
pub use self::signals::{NodeEvents, SignalEmitter};
pub use self::sprite_status::SpriteStatus;
pub use self::state::{RuntimeState, StateMut, chased_node};
use crate::frames::FramesRegistry;
use crate::node_sync::call_guard::Busy;
use crate::support::checks::{ApiError, Checked};
use crate::support::device::is_headless;
use crate::support::watcher::Watcher;

/// How many nodes each step checks for arrays that a script has changed through a reference that it kept.
const EDIT_CHECKS_PER_STEP: usize = 16;

/// Implemented by the sprite class, for the folders that cannot name it.
pub trait BatchedSprite {
    /// Whether a throng draws it, so that its own canvas item is empty.
    fn is_batched(&self) -> bool;
}

/// Whether `frame_pre_draw` can be relied on. It never comes with no window, nor while Godot waits for a change.
pub fn renders_every_frame() -> bool {
    !is_headless() && !Os::singleton().is_in_low_processor_usage_mode()
}

pub struct Runtime {
    state: RefCell<RuntimeState>,
    /// `None` for the nodes that have no throng.
    emitter: Option<SignalEmitter>,
    /// The nodes whose arrays may have been changed in place.
    dirty: RefCell<Vec<Weak<dyn NodeOwner>>>,
    /// Watches the `AnimatorState` and `AnimatorEvent` resources of its nodes.
    pub rules: RefCell<Watcher>,
    /// Kept between steps for its memory.
    report: Cell<Report>,
    stepping: Cell<bool>,
    /// The engine's frame, from the start of its `_process` callbacks until the step that follows them.
    processing_frame: Cell<Option<u64>>,
    /// The nodes that sit out that step.
    waiting: RefCell<Vec<Weak<dyn NodeOwner>>>,
    /// The last step's time, without its handlers.
    pub step_usec: Cell<u64>,
}

impl Runtime {
    /// The runtime of a throng.
    pub fn of_throng(throng: Gd<Node2D>, frames: FramesRegistry) -> Rc<Self> {
        Self::new(RuntimeState::new(0, frames), Some(SignalEmitter::new(throng)))
    }

    fn without_throng(frames: FramesRegistry) -> Rc<Self> {
        Self::new(RuntimeState::new(0, frames), None)
    }

    fn new(state: RuntimeState, emitter: Option<SignalEmitter>) -> Rc<Self> {
        Rc::new(Self {
            state: RefCell::new(state),
            emitter,
            dirty: RefCell::default(),
            rules: RefCell::default(),
            report: Cell::default(),
            stepping: Cell::new(false),
            processing_frame: Cell::new(None),
            waiting: RefCell::default(),
            step_usec: Cell::new(0),
        })
    }

    /// Borrows the state, after applying the edits of `SpriteFrames` that have been announced.
    #[inline]
    pub fn state(&self) -> StateMut<'_> {
        let mut state = StateMut::new(self.state.borrow_mut(), Busy::new());
        state.apply_frames_edits();
        state
    }

    /// Whether it was made for a throng, which may since have been freed.
    pub fn has_throng(&self) -> bool {
        self.emitter.is_some()
    }

    /// The throng, unless it has been freed.
    pub fn throng(&self) -> Option<&Gd<Node2D>> {
        self.emitter.as_ref()?.throng()
    }

    /// Call it on the tree's `process_frame` if a step will follow this frame's callbacks.
    pub fn begin_frame(self: &Rc<Self>) {
        let this = Rc::downgrade(self);
        // The engine makes its deferred calls between that signal and the first callback.
        let begin = Callable::from_fn("Throng: begin the callbacks", move |_| {
            if let Some(this) = this.upgrade() {
                this.processing_frame.set(Some(Engine::singleton().get_process_frames()));
            }
        });
        begin.call_deferred(&[]);
    }

    /// The number of the frame whose `_process` callbacks have begun, if its step is still to come.
    pub fn processing_frame(&self) -> Option<u64> {
        self.processing_frame.get()
    }

    /// Has a node resumed after the next step.
    pub fn resume_after_step(&self, owner: Weak<dyn NodeOwner>) {
        self.waiting.borrow_mut().push(owner);
    }

    /// Has a node checked for edits before the next step or call that depends on its rules.
    pub fn mark_dirty(&self, owner: Weak<dyn NodeOwner>) {
        self.dirty.borrow_mut().push(owner);
    }

    /// Brings the nodes whose rules were edited in place up to date.
    pub fn flush_dirty(&self) {
        let edited = self.rules.borrow().take_changed();
        if !edited.is_empty() {
            let owners = self.state().nodes.owners();
            for owner in owners {
                owner.follow_resource_edits(&edited);
            }
        }
        for owner in self.dirty.take().iter().filter_map(Weak::upgrade) {
            owner.check_for_edits();
        }
    }

    /// Changes a unit. If it is a node, its sprites then emit the signals for what has changed.
    #[inline]
    pub fn change_unit(&self, id: UnitId, change: impl FnOnce(&mut UnitMut)) {
        let owner = self.state().nodes.get(id).map(|entry| entry.owner.clone());
        let change = || {
            if let Some(mut unit) = self.state().world.unit_mut(id) {
                change(&mut unit);
            }
        };
        match owner {
            Some(owner) => owner.emit_changes(Box::new(change)),
            None => change(),
        }
    }

    /// One whole step, and then with `emits` its signals. The editor's preview emits none.
    pub fn step(&self, mut step: Step, emits: bool) -> Checked {
        if self.stepping.replace(true) {
            return Err(ApiError(
                "a step is still emitting its signals. Call it later, for example with call_deferred.".into(),
            ));
        }
        let _end = StepEnd(self);
        let started = Instant::now();
        self.look_for_edits();
        step.listening = self.emitter.as_ref().filter(|_| emits).map(SignalEmitter::listening).unwrap_or_default();

        let mut report = self.report.take();
        let mut state = self.state();
        if let Some(throng) = self.throng().filter(|_| state.world.has_crowd()) {
            state.read_nodes(throng);
            state.locate_chase_targets(throng);
        }
        state.world.step(&step, &mut report);
        let RuntimeState { world, prefabs, .. } = &mut *state;
        let fired = world.fire_projectiles(|key| prefabs.prefab(key));
        let node_events = if emits { state.nodes.events_of(&report) } else { NodeEvents::default() };
        drop(state);
        self.processing_frame.set(None);
        for owner in self.waiting.take().iter().filter_map(Weak::upgrade) {
            owner.resume();
        }
        self.step_usec.set(started.elapsed().as_micros() as u64);

        node_events.emit();
        self.emit_batches(&report, emits);
        self.report.set(report);
        Ok(fired?)
    }

    /// Looks for the edits that nothing announces.
    fn look_for_edits(&self) {
        let checks = EDIT_CHECKS_PER_STEP.min(self.state().nodes.len());
        for _ in 0..checks {
            let owner = self.state().nodes.next_in_turn();
            if let Some(owner) = owner {
                owner.check_for_edits();
            }
        }
        self.flush_dirty();
        // A throng may be advanced many times within a frame, and polls each time.
        let frame = (!self.has_throng()).then(|| Engine::singleton().get_process_frames());
        self.state().frames.poll(frame);
    }

    fn emit_batches(&self, report: &Report, emits: bool) {
        let Some(emitter) = self.emitter.as_ref().filter(|_| emits) else { return };
        if !self.state().world.is_reloaded() {
            emitter.emit_hits(&report.hits);
        }
        for batch in report.batches() {
            // Once a handler has loaded a snapshot, only the nodes in a batch are still there.
            if !self.state().world.is_reloaded() {
                emitter.emit(batch);
            } else if batch.ids.iter().any(|id| id.is_node()) {
                let ids = batch.ids.iter().copied().filter(|id| id.is_node()).collect();
                emitter.emit(&SignalBatch { ids, ..batch.clone() });
            }
        }
    }

    /// Releases the rows and art of the nodes that have left. A step does so itself; call this where none may come.
    pub fn evict_unused(&self) {
        if !self.stepping.get() {
            self.state().evict_unused();
        }
    }
}

/// Ends a step however it is left, so that one failed step cannot stop the throng for good.
struct StepEnd<'a>(&'a Runtime);

impl Drop for StepEnd<'_> {
    fn drop(&mut self) {
        self.0.stepping.set(false);
        if !std::thread::panicking() {
            let mut state = self.0.state();
            state.world.end_step();
            state.evict_unused();
        }
    }
}
