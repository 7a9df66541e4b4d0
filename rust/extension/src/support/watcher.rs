//! Notices which resources have been edited. Every part of the extension that follows a resource does so through this.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::connection::Connection;
use super::thread_callable::thread_callable;

/// The edits that a watcher has been told of. `changed` may be emitted on any thread, so this is shared with a lock.
#[derive(Default)]
struct EditLog {
    revision: AtomicU64,
    changed: Mutex<FxHashSet<InstanceId>>,
}

impl EditLog {
    fn changed(&self) -> MutexGuard<'_, FxHashSet<InstanceId>> {
        self.changed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, resource: InstanceId) {
        self.changed().insert(resource);
        self.revision.fetch_add(1, Ordering::Relaxed);
    }
}

/// Collects the ids of the watched resources that emit `changed`. It keeps none of them alive.
#[derive(Default)]
pub struct Watcher {
    connections: FxHashMap<InstanceId, Connection>,
    /// How many connections were left when those of freed resources were last dropped.
    connections_after_pruning: usize,
    log: Arc<EditLog>,
}

impl Watcher {
    /// Does nothing if the resource is watched already.
    pub fn watch(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        self.watch_object(&resource.clone().upcast::<Resource>().upcast());
    }

    /// As [`Self::watch`], for any object that has a `changed` signal.
    pub fn watch_object(&mut self, object: &Gd<Object>) {
        if self.connections.len() > 2 * self.connections_after_pruning + 64 {
            self.connections.retain(|id, _| id.lookup_validity());
            self.connections_after_pruning = self.connections.len();
        }
        let id = object.instance_id();
        self.connections.entry(id).or_insert_with(|| {
            let log = self.log.clone();
            let handler = thread_callable(move || log.add(id));
            Connection::new(object, "changed", handler)
        });
    }

    pub fn unwatch(&mut self, resource: InstanceId) {
        self.connections.remove(&resource);
    }

    /// Records an edit that the resource did not announce.
    pub fn mark_changed(&self, resource: InstanceId) {
        self.log.add(resource);
    }

    /// Rises with every edit. It is cheap enough to compare on each call of a game's.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.log.revision.load(Ordering::Relaxed)
    }

    /// The resources that have changed since the last call.
    pub fn take_changed(&self) -> FxHashSet<InstanceId> {
        std::mem::take(&mut *self.log.changed())
    }
}
