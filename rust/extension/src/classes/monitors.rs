//! The debugger's monitors, summed over the throngs in the tree.
//!
//! They are added with the first throng and stay until the game ends, as the debugger drops its graphs whenever the
//! list of monitors changes.

use godot::classes::Performance;
use godot::prelude::*;

use crate::binding::in_editor;
use crate::context;

/// Each monitor, its key in `get_stats`, and what that is divided by.
const MONITORS: [(&str, &str, f64); 5] = [
    ("Throng/Units", "units", 1.0),
    ("Throng/Drawn", "drawn", 1.0),
    ("Throng/Batches", "batches", 1.0),
    ("Throng/Unbatched nodes", "unbatched", 1.0),
    ("Throng/Step (ms)", "step_usec", 1000.0),
];

fn sum(key: &str) -> i64 {
    let throngs = context::get().monitored_throngs.borrow().clone().unwrap_or_default();
    let throngs = throngs.into_iter().filter_map(|id| Gd::<Object>::try_from_instance_id(id).ok());
    let stats = throngs.filter_map(|mut throng| throng.call("get_stats", &[]).try_to::<VarDictionary>().ok());
    stats.filter_map(|stats| stats.get(key)?.try_to::<i64>().ok()).sum()
}

pub fn watch(throng: InstanceId) {
    if in_editor() {
        return;
    }
    if context::get().monitored_throngs.borrow().is_none() {
        for (name, key, per) in MONITORS {
            let read = Callable::from_fn(name, move |_| sum(key) as f64 / per);
            Performance::singleton().add_custom_monitor(name, &read);
        }
    }
    context::get().monitored_throngs.borrow_mut().get_or_insert_default().push(throng);
}

pub fn forget(throng: InstanceId) {
    if let Some(throngs) = &mut *context::get().monitored_throngs.borrow_mut() {
        throngs.retain(|&id| id != throng);
    }
}

/// Godot would otherwise drop the monitors after this library is gone.
pub fn shut_down() {
    if context::get().monitored_throngs.take().is_some() {
        let mut performance = Performance::singleton();
        for (name, ..) in MONITORS {
            if performance.has_custom_monitor(name) {
                performance.remove_custom_monitor(name);
            }
        }
    }
}
