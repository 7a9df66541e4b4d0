//! A world with its step and its signals, which a throng shares with its nodes. A node with no throng has its own.
//!
//! Signals are emitted, and nodes are changed, only while the state is not borrowed. Game code that runs under a borrow
//! all the same, such as a `Texture2D`'s script, is kept out of our classes by [`Busy`].

mod node_registry;
mod prefabs;
mod signals;
mod state;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use throng_core::{Report, SignalBatch, Step, UnitId, UnitMut};

pub use self::node_registry::{NodeOwner, NodeRegistry};
pub use self::prefabs::{PrefabCache, key_of};
pub use self::signals::{NodeEvents, SignalEmitter};
pub use self::state::{RuntimeState, StateMut, chased_node};
use crate::frames::FramesRegistry;
use crate::node_sync::call_guard::Busy;
use crate::support::checks::{ApiError, Checked};
use crate::support::watcher::Watcher;

/// How many nodes each step checks for arrays that a script has changed through a reference that it kept.
const EDIT_CHECKS_PER_STEP: usize = 16;

/// Implemented by the sprite class, for the folders that cannot name it.
pub trait BatchedSprite {
    /// Whether a throng draws it, so that its own canvas item is empty.
    fn is_batched(&self) -> bool;
}

pub struct Runtime {
    state: RefCell<RuntimeState>,
    /// `None` for a node that steps and draws itself.
    emitter: Option<SignalEmitter>,
    /// The nodes whose arrays may have been changed in place.
    dirty: RefCell<Vec<Weak<dyn NodeOwner>>>,
    /// Watches the `AnimatorState` and `AnimatorEvent` resources of its nodes.
    pub rules: RefCell<Watcher>,
    /// Kept between steps for its memory.
    report: Cell<Report>,
    stepping: Cell<bool>,
    /// The last step's time, without its handlers.
    pub step_usec: Cell<u64>,
}

impl Runtime {
    /// The runtime of a throng.
    pub fn of_throng(throng: Gd<Node2D>, frames: FramesRegistry) -> Rc<Self> {
        Self::new(RuntimeState::new(0, frames), Some(SignalEmitter::new(throng)))
    }

    /// The runtime of one node that has no throng.
    pub fn alone(node: InstanceId, frames: FramesRegistry) -> Rc<Self> {
        Self::new(RuntimeState::new(node.to_i64() as u64, frames), None)
    }

    fn new(state: RuntimeState, emitter: Option<SignalEmitter>) -> Rc<Self> {
        Rc::new(Self {
            state: RefCell::new(state),
            emitter,
            dirty: RefCell::default(),
            rules: RefCell::default(),
            report: Cell::default(),
            stepping: Cell::new(false),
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
            state.read_nodes(throng, false);
            state.locate_chase_targets(throng);
        }
        state.world.step(&step, &mut report);
        let RuntimeState { world, prefabs, .. } = &mut *state;
        let fired = world.fire_projectiles(|key| prefabs.prefab(key));
        let node_events = if emits { state.nodes.events_of(&report) } else { NodeEvents::default() };
        drop(state);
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
        // Nodes that step themselves share one poll per frame. A throng may be advanced many times within one.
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
