//! Hands the world to the renderer, once per picture.

use godot::classes::{DisplayServer, Engine, Os};
use godot::prelude::*;

use super::Throng2D;
use crate::render2d::Scene;

impl Throng2D {
    /// With a window, the picture is made just before Godot draws. That moment never comes with no window, nor while
    /// Godot waits for something to change, so then it is made at the end of the frame's processing.
    pub(super) fn after_frame(this: &Gd<Self>) {
        if Os::singleton().is_in_low_processor_usage_mode() || DisplayServer::singleton().get_name() == "headless" {
            Self::draw_picture(this);
        }
    }

    pub(super) fn draw_picture(this: &Gd<Self>) {
        let throng = this.bind();
        let (runtime, renderer) = (throng.runtime.clone(), throng.renderer.clone());
        let interpolating = this.get_tree_or_null().is_some_and(|tree| tree.is_physics_interpolation_enabled());
        let blend = |on: bool| if on { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let (baked_blend, node_blend) = (blend(throng.interpolates()), blend(interpolating));
        let (cull, max_threads, flash_color) = (throng.cull_offscreen, throng.max_threads as usize, throng.flash_color);
        drop(throng);

        runtime.state().read_nodes(&this.clone().upcast(), true);
        let Some(stage) = runtime.peek() else { return };
        let scene = Scene {
            context: &crate::context::get().render,
            world: &stage.world,
            frames: &stage.frames,
            cull,
            max_threads,
            flash_color,
            baked_blend,
            node_blend,
        };
        renderer.borrow_mut().draw(&this.clone().upcast(), &scene);
    }

    pub(super) fn release_picture(&mut self) {
        let renderer = self.renderer.clone();
        let _reentrant = self.base_mut();
        renderer.borrow_mut().release();
    }
}

#[godot_api(secondary)]
impl Throng2D {
    /// Figures for profiling: `units`; `drawn`, the instances now in the buffers; `batches`, the buffers that hold them;
    /// `uploads`, how many buffers have been sent so far; and `step_usec`, the last step's time without its handlers.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let drawing = self.renderer.try_borrow().map(|renderer| renderer.stats()).unwrap_or_default();
        let units = self.runtime.peek().map_or(0, |stage| stage.world.len());
        vdict! {
            "units" => units as i64,
            "drawn" => drawing.drawn as i64,
            "batches" => drawing.batches as i64,
            "uploads" => drawing.uploads as i64,
            "step_usec" => self.runtime.step_usec.get() as i64,
        }
    }
}
