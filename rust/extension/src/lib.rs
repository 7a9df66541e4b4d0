//! The Godot side of Throng: nodes, baking, drawing and the editor.

mod atlas;
mod bake;
mod binding;
mod classes;
mod context;
mod editor;
mod frames;
mod import;
mod node_sync;
mod render2d;
mod runtime;
mod support;

use godot::prelude::*;

struct Throng;

#[gdextension]
unsafe impl ExtensionLibrary for Throng {
    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            classes::monitors::shut_down();
            context::shut_down();
            throng_core::threads::shut_down();
        }
    }
}
