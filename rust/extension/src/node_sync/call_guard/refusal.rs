//! The error for a call that cannot be made, and what the call gives instead.

use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::Engine;
use godot::prelude::*;
use godot::sys;

use super::Obstacle;
use crate::node_sync::raw::RawMethod;

/// Reads the number of the engine's frame on any thread.
#[derive(Clone, Copy)]
pub(super) struct FrameCounter {
    engine: sys::GDExtensionObjectPtr,
    method: RawMethod<u64>,
}

impl FrameCounter {
    pub fn new() -> Self {
        // SAFETY: the method takes no arguments and gives an integer.
        let method = unsafe { RawMethod::find("Engine", "get_process_frames", 3_905_245_786) };
        Self { engine: Engine::singleton().obj_sys(), method }
    }

    fn read(&self) -> u64 {
        let mut frame = 0;
        // SAFETY: the singleton outlives every extension.
        unsafe { self.method.call(self.engine, ptr::null(), &mut frame) };
        frame
    }
}

/// Reports the refusals of one method or constructor.
pub(super) struct Refusal {
    /// Such as `Throng2D.spawn`.
    call: String,
    frames: FrameCounter,
    /// The first frame in which a refusal is logged again.
    quiet_until: AtomicU64,
}

impl Refusal {
    pub fn new(call: String, frames: FrameCounter) -> Self {
        Self { call, frames, quiet_until: AtomicU64::new(0) }
    }

    /// A call that is refused frame after frame is logged once.
    #[cold]
    pub fn report(&self, obstacle: Obstacle) {
        let frame = self.frames.read();
        if frame < self.quiet_until.swap(frame + 2, Ordering::Relaxed) {
            return;
        }
        let reason = match obstacle {
            Obstacle::OtherThread => {
                "it was called off the main thread, and did nothing. Use call_deferred or set_deferred, or set \
                 process_thread_group to Main Thread on the node that calls it. Instantiate scenes on the main thread too."
            }
            Obstacle::Busy => {
                "it was called by a script that ran while Throng was baking, stepping or drawing, such as a Texture2D's \
                 or a Logger's, and did nothing. Use call_deferred."
            }
        };
        godot_error!("{}: {reason}", self.call);
    }
}

/// Writes the zero of a method's type as the result of a call through variants.
///
/// # Safety
/// `result` must point to a nil variant.
pub(super) unsafe fn write_zero_variant(kind: sys::GDExtensionVariantType, result: sys::GDExtensionVariantPtr) {
    let mut error = sys::default_call_error();
    if kind != sys::GDEXTENSION_VARIANT_TYPE_OBJECT {
        // SAFETY: every type has a constructor with no arguments, and a nil variant needs no drop.
        unsafe { (sys::thread_safe().variant_construct)(kind, result.cast(), ptr::null(), 0, &raw mut error) };
    }
}

/// Writes the zero of a method's type as the result of a typed call. The engine leaves only these types uninitialised.
///
/// # Safety
/// `result` must point to room for a value of type `kind`.
pub(super) unsafe fn write_zero_value(kind: sys::GDExtensionVariantType, result: sys::GDExtensionTypePtr) {
    let size = match kind {
        sys::GDEXTENSION_VARIANT_TYPE_BOOL => size_of::<bool>(),
        sys::GDEXTENSION_VARIANT_TYPE_INT => size_of::<i64>(),
        sys::GDEXTENSION_VARIANT_TYPE_FLOAT => size_of::<f64>(),
        _ => return,
    };
    // SAFETY: by the contract.
    unsafe { result.cast::<u8>().write_bytes(0, size) };
}
