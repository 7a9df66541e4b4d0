//! Turns a scene or a `SpriteFrames` into a prefab.

mod cells;
mod keyed;
mod losses;
mod players;
mod prefab;
mod roles;
mod scene;
mod sprites;
mod tree;

use godot::prelude::*;

pub use self::losses::left_out;
pub use self::prefab::examine;
use crate::runtime::{RuntimeState, key_of};
use crate::support::checks::{ApiError, Checked};

/// Bakes a kind unless the runtime has its prefab already, and gives the prefab's key. The scene's scripts do not run.
pub fn bake(state: &mut RuntimeState, kind: Option<&Gd<Resource>>) -> Checked<u64> {
    let Some(resource) = kind else {
        return Err(ApiError("kind is null. Give a PackedScene or a SpriteFrames.".into()));
    };
    let key = key_of(resource);
    if state.prefabs.prefab(key).is_none() {
        state.needs_eviction = true;
        let prefab = prefab::of(resource, &mut state.frames)?;
        state.prefabs.insert(resource.clone(), prefab);
        if let Err(ApiError(reason)) = bake_projectile(state, key) {
            state.prefabs.remove(key);
            return Err(ApiError(format!("its attack's projectile cannot be fired: {reason}")));
        }
    }
    Ok(key)
}

/// Bakes what a kind's attack fires, so that no step has to. A kind that fires itself is found in the cache.
fn bake_projectile(state: &mut RuntimeState, shooter: u64) -> Checked {
    if let Some(id) = state.prefabs.projectile_of(shooter).and_then(|key| InstanceId::try_from_i64(key as i64)) {
        bake(state, Gd::try_from_instance_id(id).ok().as_ref())?;
    }
    Ok(())
}
