//! The world that a throng and its nodes share. A node with no throng has one to itself.
//!
//! Nothing that can run a script is called while the stage is borrowed: signals are emitted, and nodes are changed,
//! only after the borrow has ended.

mod node_registry;
mod signals;

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use throng_core::{Report, SignalBatch, Step, UnitId, UnitMut, World};

pub use self::node_registry::NodeRegistry;
pub use self::signals::{SignalEmitter, emit_changes};
use crate::bake::PrefabCache;
use crate::binding::NodeUnit;
use crate::frames::FramesRegistry;
pub use crate::node_sync::watch::Inherited;
use crate::support::checks::{ApiError, Checked};

/// How many nodes have their arrays checked per step, for changes made through a reference that a script kept.
const AUDITS_PER_STEP: usize = 16;

pub struct RuntimeState {
    pub world: World,
    pub frames: FramesRegistry,
    pub nodes: NodeRegistry,
    pub prefabs: PrefabCache,
    /// Whether a kind may have gone out of use since the shelf was last cleared out.
    pub needs_eviction: bool,
}

impl RuntimeState {
    /// Moves units and prefabs over to art that was edited.
    #[inline]
    fn follow_art(&mut self) {
        for edit in self.frames.take_edits() {
            self.world.change_kinds(|_, kind| edit.apply(kind));
            self.prefabs.change_kinds(|kind| edit.apply(kind));
        }
    }
}

pub struct Runtime {
    stage: RefCell<RuntimeState>,
    /// `None` for a node that steps and draws itself.
    pub emitter: Option<SignalEmitter>,
    /// Nodes whose rules may have been edited in place.
    suspects: RefCell<Vec<Weak<NodeUnit>>>,
    report: Cell<Report>,
    stepping: Cell<bool>,
    pub step_usec: Cell<u64>,
}

impl Runtime {
    /// The runtime of a throng.
    pub fn of_throng(throng: Gd<Node2D>, frames: FramesRegistry) -> Rc<Self> {
        Self::new(0, Some(SignalEmitter::new(throng)), frames)
    }

    /// The runtime of one node that has no throng.
    pub fn alone(node: InstanceId, frames: FramesRegistry) -> Rc<Self> {
        Self::new(node.to_i64() as u64, None, frames)
    }

    fn new(seed: u64, emitter: Option<SignalEmitter>, frames: FramesRegistry) -> Rc<Self> {
        let stage = RuntimeState {
            world: World::new(seed),
            frames,
            nodes: NodeRegistry::default(),
            prefabs: PrefabCache::default(),
            needs_eviction: false,
        };
        Rc::new(Self {
            stage: RefCell::new(stage),
            emitter,
            suspects: RefCell::default(),
            report: Cell::default(),
            stepping: Cell::new(false),
            step_usec: Cell::new(0),
        })
    }

    /// The stage, with announced edits of art applied.
    #[inline]
    pub fn state(&self) -> RefMut<'_, RuntimeState> {
        let mut stage = self.stage.borrow_mut();
        stage.follow_art();
        stage
    }

    /// The stage as it is, for a reader that may not be the only one.
    pub fn peek(&self) -> Option<Ref<'_, RuntimeState>> {
        self.stage.try_borrow().ok()
    }

    /// The throng, unless it has been freed.
    pub fn throng(&self) -> Option<&Gd<Node2D>> {
        self.emitter.as_ref()?.throng()
    }

    pub fn suspect(&self, body: &Rc<NodeUnit>) {
        self.suspects.borrow_mut().push(Rc::downgrade(body));
    }

    /// Brings nodes whose rules were edited in place up to date.
    pub fn flush_dirty(&self) {
        self.suspects.take().iter().filter_map(Weak::upgrade).for_each(|body| body.settle());
    }

    /// Changes a unit. If it is a node, its layers then emit what a script would see change.
    #[inline]
    pub fn change_unit(&self, id: UnitId, change: impl FnOnce(&mut UnitMut)) {
        let body = self.state().nodes.get(id).map(|seat| seat.body.clone());
        let change = || self.state().world.unit_mut(id).map_or((), |mut unit| change(&mut unit));
        match body {
            Some(body) => emit_changes(&body.seated_layers(), change),
            None => change(),
        }
    }

    /// One whole step, signals included. Without `audible`, nothing is emitted: that is the editor's preview.
    pub fn step(&self, mut step: Step, audible: bool) -> Checked {
        if self.stepping.replace(true) {
            return Err(ApiError(
                "a step is still emitting its signals. Call it later, for example with call_deferred.".into(),
            ));
        }
        let _ends = StepEnd(self);
        let started = Instant::now();
        let audits = AUDITS_PER_STEP.min(self.stage.borrow().nodes.len());
        for _ in 0..audits {
            let body = self.stage.borrow_mut().nodes.next_to_audit();
            body.inspect(|body| body.audit());
        }
        self.flush_dirty();
        // Nodes that step themselves share one poll per frame. A throng may be advanced many times within one.
        self.stage.borrow().frames.poll(self.emitter.is_none().then(|| Engine::singleton().get_process_frames()));
        step.listening = self.emitter.as_ref().filter(|_| audible).map(SignalEmitter::listening).unwrap_or_default();

        let mut report = self.report.take();
        let mut stage = self.state();
        if let Some(throng) = self.throng().filter(|_| stage.world.has_crowd()) {
            stage.read_nodes(throng, false);
            stage.locate_chase_targets(throng);
        }
        stage.world.step(&step, &mut report);
        let addressed = if audible { signals::address(&stage.nodes, &report) } else { Vec::new() };
        drop(stage);
        self.step_usec.set(started.elapsed().as_micros() as u64);

        signals::emit_for_nodes(addressed);
        if let Some(emitter) = &self.emitter {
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
        self.report.set(report);
        Ok(())
    }
}

/// Ends a step however it is left, so that one failed step cannot stop the throng for good.
struct StepEnd<'a>(&'a Runtime);

impl Drop for StepEnd<'_> {
    fn drop(&mut self) {
        self.0.stepping.set(false);
        if std::thread::panicking() {
            return;
        }
        let stage = &mut *self.0.state();
        stage.world.end_step();
        if std::mem::take(&mut stage.needs_eviction) {
            stage.frames.keep_only(stage.world.kinds().map(|(_, kind)| kind).chain(stage.prefabs.kinds()));
        }
    }
}
