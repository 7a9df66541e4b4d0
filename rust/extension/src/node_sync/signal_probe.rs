//! Asks many objects whether a signal is connected.

use godot::prelude::*;

use super::raw::{ObjectRef, ObjectTable, RawMethod};

pub struct SignalProbe {
    signal: StringName,
    objects: ObjectTable,
    has_connections: RawMethod<bool>,
}

impl SignalProbe {
    pub fn new(signal: &str) -> Self {
        // SAFETY: the method gives a bool.
        let has_connections = unsafe { RawMethod::find("Object", "has_connections", 2_619_796_661) };
        Self { signal: signal.into(), objects: ObjectTable::new(), has_connections }
    }

    /// False for an object that has been freed.
    #[inline]
    pub fn is_connected(&self, object: ObjectRef) -> bool {
        let mut connected = false;
        if let Some(object) = self.objects.find(object) {
            let arguments = [self.signal.string_sys().cast()];
            // SAFETY: the object has just been found alive, and the method takes one `StringName`.
            unsafe { self.has_connections.call(object, arguments.as_ptr(), &mut connected) };
        }
        connected
    }
}
