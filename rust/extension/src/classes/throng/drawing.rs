//! Hands the world to the renderer, once per rendered frame.

use godot::classes::Engine;
use godot::prelude::*;
use throng_core::Unit;

use super::crowds::mask;
use super::{Throng2D, attempt};
use crate::context;
use crate::node_sync::call_guard::Busy;
use crate::render2d::Scene;
use crate::runtime::{LentMaterials, RuntimeState, renders_every_frame};
use crate::support::checks;
use crate::support::convert::ToCore;

impl Throng2D {
    /// With a window, batches are filled just before Godot renders. That moment never comes with no window, nor while
    /// Godot waits for something to change, so then they are filled at the end of the frame's processing.
    pub(super) fn after_frame(this: &Gd<Self>) {
        if !renders_every_frame() {
            return Self::draw(this);
        }
        // A node that a script draws on is redrawn by a deferred call, and just before rendering is too late for that.
        let throng = this.bind();
        let mut state = throng.runtime.state();
        if state.has_script_drawing() {
            let materials = throng.lent_materials(&state);
            state.update_self_drawn(materials);
        }
    }

    fn lent_materials(&self, state: &RuntimeState) -> LentMaterials {
        let flash = || self.node_host.borrow_mut().flash_material(self.flash_color);
        LentMaterials {
            usual: self.renderer.borrow().node_material(),
            flash: (state.nodes.self_drawn_sprites() > 0).then(flash),
        }
    }

    pub(super) fn draw(this: &Gd<Self>) {
        let throng = this.bind();
        let runtime = throng.runtime.clone();
        let renderer = throng.renderer.clone();
        let node_host = throng.node_host.clone();
        let interpolating = this.get_tree_or_null().is_some_and(|tree| tree.is_physics_interpolation_enabled());
        let blend = |on: bool| if on { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let baked_blend = blend(throng.interpolates());
        let node_blend = blend(interpolating);
        let cull = throng.cull_offscreen;
        let max_threads = throng.max_threads as usize;
        let flash_color = throng.flash_color;
        drop(throng);

        let mut state = runtime.state();
        let batch_material = renderer.borrow().node_material();
        let mut nodes = node_host.borrow_mut();
        if state.has_had_nodes() {
            nodes.plan(&this.clone().upcast(), &mut state, &context::get().render, batch_material, node_blend);
        }
        let scene = Scene {
            world: &state.world,
            frames: &state.frames,
            cull,
            max_threads,
            flash_color,
            baked_blend,
            node_blend,
            run_parents: nodes.run_parents(),
        };
        renderer.borrow_mut().draw(&scene);
        drop(nodes);
        if this.is_instance_valid() {
            let materials = this.bind().lent_materials(&state);
            state.update_self_drawn(materials);
        }
    }

    pub(super) fn start_drawing(&mut self) {
        let _busy = Busy::new();
        self.renderer.borrow_mut().enter(self.to_gd().upcast(), &context::get().render);
    }

    pub(super) fn release_batches(&mut self) {
        let renderer = self.renderer.clone();
        let mut host = self.to_gd().upcast();
        self.runtime.state().nodes.stop_batching();
        let _reentrant = self.base_mut();
        let _busy = Busy::new();
        renderer.borrow_mut().release(&mut host);
    }

    pub(super) fn on_native_draw(&self) {
        self.renderer.borrow().on_host_draw(&self.base());
    }
}

#[godot_api(secondary)]
impl Throng2D {
    /// The living unit that is drawn topmost at a point, or 0: the one under a click. A frame counts as its rectangle,
    /// transparent pixels included, and hidden layers do not count. See `query_circle` for `teams`.
    #[func]
    fn query_picture(&self, point: Vector2, #[opt(default = -1)] teams: i64) -> i64 {
        attempt("query_picture", || {
            let point = checks::vector("point", point)?.core();
            let accept = |unit: Unit| unit.health() > 0.0 && mask(teams) >> unit.team() & 1 != 0;
            let mut state = self.runtime.state();
            if let Some(throng) = self.runtime.throng() {
                state.read_nodes_for_picking(throng);
            }
            let found = self.renderer.borrow().pick(&self.to_gd().upcast(), &state.world, &state.frames, point, accept);
            Ok(found.map_or(0, |id| id.0))
        })
    }

    /// Figures for profiling: `units`; `drawn`, the sprites now in the buffers; `batches`, the buffers that hold them;
    /// `unbatched`, the sprite nodes that draw themselves; `uploads`, how many buffers have been sent so far; and
    /// `step_usec`, the last step's time without its handlers.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let drawing = self.renderer.try_borrow().map(|renderer| renderer.stats()).unwrap_or_default();
        let state = self.runtime.state();
        vdict! {
            "units" => state.world.len() as i64,
            "unbatched" => state.nodes.self_drawn_sprites() as i64,
            "drawn" => drawing.drawn as i64,
            "batches" => drawing.batches as i64,
            "uploads" => drawing.uploads as i64,
            "step_usec" => self.runtime.step_usec.get() as i64,
        }
    }
}
