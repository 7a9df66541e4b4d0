//! When a throng steps and draws.
//!
//! Steps run deferred, which is after every callback of the frame, and with no object's call on the stack, so that a
//! handler may free the throng. A paused throng gets no callbacks but must still draw, and step the nodes that ignore
//! the pause, so it listens to the tree as well.

use godot::classes::RenderingServer;
use godot::prelude::*;
use throng_core::{Listening, Step};

use super::{Throng2D, attempt};
use crate::binding::in_editor;
use crate::support::checks::{self, Checked};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tick {
    Idle,
    Physics,
}

impl Throng2D {
    fn clock_signals(&self) -> Vec<(Gd<Object>, &'static str, Callable)> {
        let Some(tree) = self.base().get_tree_or_null() else { return Vec::new() };
        let method = |name: &str| self.to_gd().callable(name);
        vec![
            (tree.clone().upcast(), "process_frame", method("_on_process_frame")),
            (tree.upcast(), "physics_frame", method("_on_physics_frame")),
            (RenderingServer::singleton().upcast(), "frame_pre_draw", method("_on_frame_pre_draw")),
        ]
    }

    pub(super) fn start_clock(&mut self) {
        for (mut source, signal, method) in self.clock_signals() {
            if !source.is_connected(signal, &method) {
                source.connect(signal, &method);
            }
        }
        let mut node = self.base_mut();
        node.set_process_internal(true);
        node.set_physics_process_internal(true);
    }

    pub(super) fn stop_clock(&mut self) {
        for (mut source, signal, method) in self.clock_signals() {
            if source.is_connected(signal, &method) {
                source.disconnect(signal, &method);
            }
        }
    }

    /// The tick that steps it. The editor previews every throng.
    fn stepping_tick(&self) -> Option<Tick> {
        match self.process_callback {
            _ if in_editor() => Some(Tick::Idle),
            Self::PROCESS_IDLE => Some(Tick::Idle),
            Self::PROCESS_PHYSICS => Some(Tick::Physics),
            _ => None,
        }
    }

    /// Whether baked units are drawn between their last two physics ticks.
    pub(super) fn interpolates(&self) -> bool {
        self.stepping_tick() == Some(Tick::Physics) && self.base().is_physics_interpolated_and_enabled()
    }

    pub(super) fn schedule(&self, tick: Tick) {
        if tick == Tick::Idle || self.stepping_tick() == Some(tick) {
            let id = self.id;
            let run = move |_: &[&Variant]| {
                if let Ok(this) = Gd::try_from_instance_id(id) {
                    Self::run(&this, tick);
                }
            };
            Callable::from_fn("Throng2D step", run).call_deferred(&[]);
        }
    }

    fn run(this: &Gd<Self>, tick: Tick) {
        if this.is_inside_tree() && this.bind().stepping_tick() == Some(tick) {
            let delta =
                if tick == Tick::Idle { this.get_process_delta_time() } else { this.get_physics_process_delta_time() };
            attempt("advance", || Self::step(this, delta, this.can_process(), !in_editor()));
        }
        if tick == Tick::Idle && this.is_instance_valid() && this.is_inside_tree() {
            let runtime = this.bind().runtime.clone();
            runtime.evict_unused();
            this.bind().draw_navigation();
            Self::after_frame(this);
        }
    }

    /// Without `baked`, only nodes are stepped. Without `emits`, no signal is emitted.
    fn step(this: &Gd<Self>, delta: f64, baked: bool, emits: bool) -> Checked {
        let throng = this.bind();
        throng.follow_obstacle_layers(true);
        let step = Step {
            seconds: delta * throng.speed_scale,
            baked,
            listening: Listening::default(),
            max_threads: throng.max_threads as usize,
        };
        let runtime = throng.runtime.clone();
        drop(throng);
        runtime.step(step, emits)
    }
}

#[godot_api(secondary)]
impl Throng2D {
    /// Runs one whole step of `delta` seconds now, signals included, whatever `process_callback` is and even while the
    /// tree is paused. `speed_scale` applies. It cannot be called from a handler of its own step.
    #[func(gd_self)]
    fn advance(this: Gd<Self>, delta: f64) {
        attempt("advance", || Self::step(&this, checks::size("delta", delta)?, true, true));
    }

    #[func]
    fn _on_process_frame(&self) {
        if self.stepping_tick() == Some(Tick::Idle) {
            self.runtime.begin_frame();
        }
        if !self.base().can_process() {
            self.schedule(Tick::Idle);
        }
    }

    #[func]
    fn _on_physics_frame(&self) {
        let node = self.base();
        let interpolating = node.get_tree_or_null().is_some_and(|tree| tree.is_physics_interpolation_enabled());
        let mut state = self.runtime.state();
        if let Some(throng) = self.runtime.throng().filter(|_| interpolating) {
            state.read_nodes_for_tick(throng);
        }
        state.world.remember_positions(self.interpolates(), interpolating);
        if !node.can_process() {
            self.schedule(Tick::Physics);
        }
    }

    #[func(gd_self)]
    fn _on_frame_pre_draw(this: Gd<Self>) {
        Self::draw(&this);
    }
}
