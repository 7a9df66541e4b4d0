//! Turns a scene or a `SpriteFrames` into a prefab, once per throng.

mod prefab;
mod scene;
mod still;

use std::collections::HashMap;
use std::sync::Arc;

use godot::prelude::*;
use throng_core::{Kind, Prefab, Source, World};

pub use self::prefab::{examine, left_out};
use crate::frames::FramesRegistry;
use crate::runtime::RuntimeState;
use crate::support::checks::{ApiError, Checked};

/// Kinds without units are kept until there are at least this many, so that respawning does not bake again.
const KEPT: usize = 64;

struct Baked {
    resource: Gd<Resource>,
    prefab: Prefab,
    /// A snapshot refers to it, and could not find it again by path.
    pinned: bool,
}

/// A throng's prefabs. Each one's key is its resource's instance id.
#[derive(Default)]
pub struct PrefabCache {
    kinds: HashMap<u64, Baked>,
    /// How many were left after the last clearing out.
    kept: usize,
}

pub fn key_of(resource: &Gd<Resource>) -> u64 {
    resource.instance_id().to_i64() as u64
}

impl PrefabCache {
    pub fn prefab(&self, key: u64) -> Option<&Prefab> {
        self.kinds.get(&key).map(|baked| &baked.prefab)
    }

    pub fn resource(&self, key: u64) -> Option<&Gd<Resource>> {
        self.kinds.get(&key).map(|baked| &baked.resource)
    }

    /// Keeps a kind for as long as the throng lives.
    pub fn pin(&mut self, key: u64) {
        self.kinds.entry(key).and_modify(|baked| baked.pinned = true);
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Arc<Kind>> {
        self.kinds.values().map(|baked| &baked.prefab.kind)
    }

    pub fn change_kinds(&mut self, change: impl Fn(&Kind) -> Option<Arc<Kind>>) {
        for prefab in self.kinds.values_mut().map(|baked| &mut baked.prefab) {
            prefab.kind = change(&prefab.kind).unwrap_or_else(|| prefab.kind.clone());
        }
    }

    /// Drops the kinds that no unit and no snapshot uses. Spawning one bakes it again.
    pub fn forget_unused(&mut self, world: &World) {
        let used: std::collections::HashSet<u64> = world
            .kinds()
            .filter_map(|(source, _)| if let Source::Baked(key) = source { Some(key) } else { None })
            .collect();
        self.kinds.retain(|key, baked| baked.pinned || used.contains(key));
        self.kept = self.kinds.len();
    }

    fn bake(&mut self, resource: &Gd<Resource>, shelf: &mut FramesRegistry) -> Checked {
        let prefab = prefab::of(resource, shelf)?;
        self.kinds.insert(prefab.key, Baked { resource: resource.clone(), prefab, pinned: false });
        Ok(())
    }
}

impl RuntimeState {
    /// Bakes a kind unless that has been done, and gives its key. No script runs.
    pub fn bake(&mut self, kind: Option<&Gd<Resource>>) -> Checked<u64> {
        let Some(resource) = kind else {
            return Err(ApiError("kind is null. Give a PackedScene or a SpriteFrames.".into()));
        };
        let key = key_of(resource);
        if !self.prefabs.kinds.contains_key(&key) {
            self.needs_eviction = true;
            self.prefabs.bake(resource, &mut self.frames)?;
        }
        Ok(key)
    }

    /// Lets go of unused kinds once they have piled up. Call it when every baked kind that matters has its units.
    pub fn evict_prefabs(&mut self) {
        if self.prefabs.kinds.len() > KEPT.max(2 * self.prefabs.kept) {
            self.prefabs.forget_unused(&self.world);
            self.needs_eviction = true;
        }
    }
}
