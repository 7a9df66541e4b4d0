//! Asks many objects whether a signal is connected.

use godot::prelude::*;

use super::raw::{ObjectRef, ObjectTable, RawMethod};

/// How many objects are prefetched at a time. Each is on a page of its own, and the waits for those overlap.
const PREFETCH_GROUP: usize = 16;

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

    /// Whether each object's signal is connected. False for one that has been freed.
    pub fn are_connected(&self, objects: &[Option<ObjectRef>]) -> Vec<bool> {
        // Each look-up takes a lock, which would wait for every fetch under way. So they are all made first.
        let pointers: Vec<_> = objects.iter().map(|&object| self.objects.find(object?)).collect();
        let arguments = [self.signal.string_sys().cast()];
        let mut connected = vec![false; objects.len()];
        for (at, (pointer, connected)) in pointers.into_iter().zip(&mut connected).enumerate() {
            if at % PREFETCH_GROUP == 0 {
                let next = objects.iter().skip(at + PREFETCH_GROUP).take(PREFETCH_GROUP);
                next.flatten().for_each(|object| object.prefetch_signals());
            }
            if let Some(pointer) = pointer {
                // SAFETY: it has been found alive, no game code has run since, and the method takes one `StringName`.
                unsafe { self.has_connections.call(pointer, arguments.as_ptr(), connected) };
            }
        }
        connected
    }
}
