//! Notices which of some resources emit `changed`.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use godot::prelude::*;

use crate::support::convert::connect;

#[derive(Default)]
pub struct Changes {
    watched: HashMap<InstanceId, Callable>,
    /// How many were left when the freed ones were last dropped.
    living: usize,
    changed: Arc<Mutex<HashSet<InstanceId>>>,
}

impl Changes {
    /// Does not keep the resource alive.
    pub fn watch(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        let id = resource.instance_id();
        if self.watched.len() > 2 * self.living + 64 {
            self.watched.retain(|id, _| id.lookup_validity());
            self.living = self.watched.len();
        }
        self.watched.entry(id).or_insert_with(|| {
            let changed = self.changed.clone();
            let note = Callable::from_fn("note_change", move |_| {
                changed.lock().iter_mut().for_each(|changed| _ = changed.insert(id));
            });
            connect(resource.clone().upcast::<Resource>(), "changed", &note);
            note
        });
    }

    /// Those that changed since the last call.
    pub fn take(&mut self) -> HashSet<InstanceId> {
        self.changed.lock().map(|mut changed| std::mem::take(&mut *changed)).unwrap_or_default()
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        for (&id, note) in &self.watched {
            if let Ok(mut resource) = Gd::<Resource>::try_from_instance_id(id)
                && resource.is_connected("changed", note)
            {
                resource.disconnect("changed", note);
            }
        }
    }
}
