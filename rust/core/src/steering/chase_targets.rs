//! The things outside the table that units chase.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec2;

use crate::base::id::UnitId;
use crate::storage::{Storage, Unit};

/// Something that units chase, as a step finds it. The caller knows it by a key of its own choosing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ChaseTarget {
    /// `unit` is the unit that it is, if any, whose radius then counts.
    At { position: Vec2, unit: UnitId },
    /// Nowhere just now. Its chasers stand and wait.
    #[default]
    Away,
    /// Its chasers' commands end.
    Gone,
}

#[derive(Debug, Default)]
struct Entry {
    target: ChaseTarget,
    radius: f32,
    /// Whether a unit has looked it up in the current step.
    used: AtomicBool,
}

#[derive(Debug, Default)]
pub(crate) struct ChaseTargets(BTreeMap<u64, Entry>);

impl ChaseTargets {
    pub fn add(&mut self, key: u64) {
        self.0.entry(key).or_default();
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.0.keys().copied()
    }

    pub fn locate(&mut self, storage: &Storage, mut locate: impl FnMut(u64) -> ChaseTarget) {
        for (&key, entry) in &mut self.0 {
            entry.target = locate(key);
            let unit = if let ChaseTarget::At { unit, .. } = entry.target { storage.unit(unit) } else { None };
            entry.radius = unit.map_or(0.0, Unit::radius);
        }
    }

    /// A target and its radius. Looking it up keeps it for another step.
    pub fn look_up(&self, key: u64) -> (ChaseTarget, f32) {
        let Some(entry) = self.0.get(&key) else { return (ChaseTarget::Gone, 0.0) };
        // Reading first leaves the cache line shared between the threads.
        if !entry.used.load(Ordering::Relaxed) {
            entry.used.store(true, Ordering::Relaxed);
        }
        (entry.target, entry.radius)
    }

    pub fn drop_unused(&mut self) {
        self.0.retain(|_, entry| std::mem::take(entry.used.get_mut()));
    }
}
