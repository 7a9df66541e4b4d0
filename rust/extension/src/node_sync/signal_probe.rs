//! Asks many objects whether a signal is connected.

use godot::prelude::*;
use godot::sys;
use throng_core::prefetch;

use super::raw::RawMethod;

/// How many objects are prefetched at a time. Each is on a page of its own, and the waits for those overlap.
const PREFETCH_GROUP: usize = 16;

/// Has the processor fetch the part of an object that holds its signals.
#[inline(always)]
fn prefetch_signals(object: sys::GDExtensionObjectPtr) {
    for offset in [0x18, 0x58, 0x98, 0xd8] {
        prefetch(object.cast::<u8>().wrapping_add(offset));
    }
}

pub struct SignalProbe {
    signal: StringName,
    has_connections: RawMethod<bool>,
}

impl SignalProbe {
    pub fn new(signal: &str) -> Self {
        // SAFETY: the method gives a bool.
        let has_connections = unsafe { RawMethod::find("Object", "has_connections", 2_619_796_661) };
        Self { signal: signal.into(), has_connections }
    }

    /// Whether each object's signal is connected. False for a null pointer.
    ///
    /// # Safety
    /// Each other pointer must be to a living object.
    pub(super) unsafe fn are_connected(&self, objects: &[sys::GDExtensionObjectPtr]) -> Vec<bool> {
        let arguments = [self.signal.string_sys().cast()];
        let mut connected = vec![false; objects.len()];
        for (at, (&object, connected)) in objects.iter().zip(&mut connected).enumerate() {
            if at % PREFETCH_GROUP == 0 {
                objects.iter().skip(at + PREFETCH_GROUP).take(PREFETCH_GROUP).copied().for_each(prefetch_signals);
            }
            if !object.is_null() {
                // SAFETY: by the contract. The method takes one `StringName`, and runs no game code.
                unsafe { self.has_connections.call(object, arguments.as_ptr(), connected) };
            }
        }
        connected
    }
}
