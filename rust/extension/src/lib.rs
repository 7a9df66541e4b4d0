//! The Godot side of Throng: nodes, baking, drawing and the editor.

mod art;
mod bake;
mod checks;
mod convert;
mod draw;
mod editor;
mod monitors;
mod nodes;
mod sheets;
mod spawner;
mod stage;
mod throng;

use godot::prelude::*;

struct Throng;

#[gdextension]
unsafe impl ExtensionLibrary for Throng {
    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            monitors::shut_down();
            throng_core::threads::shut_down();
        }
    }
}
