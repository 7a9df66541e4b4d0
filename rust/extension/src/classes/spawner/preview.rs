//! A spawner's crowd in the editor: real units in its throng, which play their clips and stay where they are.

use std::rc::{Rc, Weak};

use glam::Vec2;
use godot::prelude::*;
use throng_core::{UnitId, ticks};

use super::Scatter;
use crate::runtime::{Runtime, RuntimeState};
use crate::support::checks::{self, ApiError, Checked};
use crate::support::convert::ToCore;

const MAX_UNITS: usize = 2_000;

/// In pixels a second: enough to choose the move clip and a direction, and too little to see within a frame.
const MAX_SPEED: f32 = 0.5;

type Version = (InstanceId, u32);

#[derive(Default)]
pub struct CrowdPreview {
    runtime: Weak<Runtime>,
    /// The kind's version, and the scatter.
    shown: Option<(Version, Scatter)>,
    ids: Vec<UnitId>,
    places: Vec<Vec2>,
    warnings: Vec<String>,
}

/// A `PackedScene` is saved and reloaded in place, with no signal. Edits of art reach units by themselves.
fn version(kind: &Gd<Resource>) -> Version {
    (kind.instance_id(), kind.get("_bundled").hash_u32())
}

impl CrowdPreview {
    /// What spawning the kind would refuse or leave out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Call it every frame. Gives whether the warnings may have changed.
    pub(super) fn show(
        &mut self,
        owner: InstanceId,
        kind: &Gd<Resource>,
        runtime: &Rc<Runtime>,
        mut scatter: Scatter,
    ) -> bool {
        scatter.count = scatter.count.min(MAX_UNITS);
        let now = (version(kind), scatter);
        let same_crowd = self.shown.is_some_and(|(version, was)| (version, was.count) == (now.0, scatter.count))
            && self.runtime.as_ptr() == Rc::as_ptr(runtime)
            && self.ids.first().is_none_or(|&id| runtime.state().world.unit(id).is_some());
        if !same_crowd {
            self.clear();
            self.runtime = Rc::downgrade(runtime);
        }
        if self.shown.replace(now) != Some(now) {
            self.places = scatter.places().map(|at| checks::vector("", at).unwrap_or_default().core()).collect();
        }
        let state = &mut *runtime.state();
        if !same_crowd && let Err(ApiError(reason)) = self.spawn(owner, kind, state) {
            self.warnings.push(format!("Kind: {reason}"));
        }
        for (&id, &place) in self.ids.iter().zip(&self.places) {
            if let Some(mut unit) = state.world.unit_mut(id).filter(|unit| unit.read().position() != place) {
                unit.set_position(place);
            }
        }
        !same_crowd
    }

    /// The prefab is the preview's own, and so is its table: the throng's prefabs would keep a scene as it first was.
    fn spawn(&mut self, owner: InstanceId, kind: &Gd<Resource>, state: &mut RuntimeState) -> Checked {
        state.needs_eviction = true;
        let mut prefab = crate::bake::examine(kind, &mut state.frames, &mut |loss| self.warnings.push(loss))?;
        prefab.key = owner.to_i64() as u64;
        let unit = &mut prefab.unit;
        unit.set_hit_teams(0);
        unit.velocity = unit.velocity.clamp_length_max(MAX_SPEED);
        unit.values.mass = 0.0;
        unit.values.lifetime = ticks(-1.0);
        unit.values.corpse_time = ticks(-1.0);
        let mut ids = vec![UnitId::NONE; self.places.len()];
        state.world.spawn(&prefab, &self.places, &mut ids)?;
        self.ids = ids;
        Ok(())
    }

    /// Gives whether anything was shown.
    pub fn clear(&mut self) -> bool {
        let before = std::mem::take(self);
        if let Some(runtime) = before.runtime.upgrade() {
            let mut state = runtime.state();
            for &id in &before.ids {
                state.world.despawn(id);
            }
            state.needs_eviction = true;
        }
        before.shown.is_some()
    }
}
