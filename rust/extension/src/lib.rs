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
use godot::sys;

use crate::node_sync::call_guard;

struct Throng;

#[gdextension(entry_symbol = throng_unguarded_init)]
unsafe impl ExtensionLibrary for Throng {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            call_guard::start();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            call_guard::shut_down();
            classes::monitors::shut_down();
            context::shut_down();
            throng_core::threads::shut_down();
        }
    }
}

/// The entry point. It starts godot-rust on an interface that puts the call guard in front of our classes.
///
/// # Safety
/// Only the engine may call it.
#[unsafe(no_mangle)]
unsafe extern "C" fn gdext_rust_init(
    get_proc_address: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    // SAFETY: the arguments are the engine's. One too old to have what the guard wraps is refused by godot-rust.
    unsafe {
        let guarded = get_proc_address.and_then(|engine| call_guard::wrap_interface(engine));
        throng_unguarded_init(guarded.or(get_proc_address), library, initialization)
    }
}
