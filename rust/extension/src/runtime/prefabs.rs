//! A throng's prefabs, each with the resource that it was baked from.

use std::sync::Arc;

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use throng_core::{Kind, Prefab, Source, World};

/// Prefabs without units are kept until there are this many, so that respawning does not bake again.
const KEPT: usize = 64;

struct Entry {
    resource: Gd<Resource>,
    prefab: Prefab,
    /// A snapshot refers to it, and could not find it again by path.
    pinned: bool,
}

#[derive(Default)]
pub struct PrefabCache {
    entries: FxHashMap<u64, Entry>,
    /// How many were left after the last eviction.
    kept: usize,
}

/// The key of a resource's prefab.
pub fn key_of(resource: &Gd<Resource>) -> u64 {
    resource.instance_id().to_i64() as u64
}

impl PrefabCache {
    pub fn insert(&mut self, resource: Gd<Resource>, prefab: Prefab) {
        self.entries.insert(key_of(&resource), Entry { resource, prefab, pinned: false });
    }

    pub fn prefab(&self, key: u64) -> Option<&Prefab> {
        self.entries.get(&key).map(|entry| &entry.prefab)
    }

    pub fn remove(&mut self, key: u64) {
        self.entries.remove(&key);
    }

    /// The key of the prefab that a prefab's attack fires.
    pub fn projectile_of(&self, key: u64) -> Option<u64> {
        self.prefab(key)?.kind.attack()?.projectile
    }

    pub fn resource(&self, key: u64) -> Option<&Gd<Resource>> {
        self.entries.get(&key).map(|entry| &entry.resource)
    }

    /// Keeps a prefab for as long as the throng lives.
    pub fn pin(&mut self, key: u64) {
        if let Some(entry) = self.entries.get_mut(&key) {
            entry.pinned = true;
        }
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Arc<Kind>> {
        self.entries.values().map(|entry| &entry.prefab.kind)
    }

    pub(super) fn change_kinds(&mut self, change: impl Fn(&Kind) -> Option<Arc<Kind>>) {
        for entry in self.entries.values_mut() {
            if let Some(kind) = change(&entry.prefab.kind) {
                entry.prefab.kind = kind;
            }
        }
    }

    /// Once their number has doubled, drops the prefabs that no unit, attack or snapshot uses. Gives whether it did.
    pub(super) fn evict_unused(&mut self, world: &World) -> bool {
        if self.entries.len() <= KEPT.max(2 * self.kept) {
            return false;
        }
        let key = |(source, _)| if let Source::Baked(key) = source { Some(key) } else { None };
        let pinned = self.entries.iter().filter(|(_, entry)| entry.pinned).map(|(&key, _)| key);
        let mut used = FxHashSet::default();
        for mut key in world.kinds().filter_map(key).chain(pinned) {
            while used.insert(key)
                && let Some(projectile) = self.projectile_of(key)
            {
                key = projectile;
            }
        }
        self.entries.retain(|key, _| used.contains(key));
        self.kept = self.entries.len();
        true
    }
}
