//! A spawner's crowd in the editor: real units in its throng, which play their clips and stay where they are.

use std::rc::{Rc, Weak};

use glam::Vec2;
use godot::prelude::*;
use throng_core::{UnitId, ticks};

use crate::checks::{self, Checked, Refusal};
use crate::convert::ToCore;
use crate::spawner::Scatter;
use crate::stage::{Hub, Stage};

const MOST_UNITS: usize = 2_000;

/// In pixels a second: enough to choose the move clip and a direction, and too little to see within a frame.
const CREEP: f32 = 0.5;

type Version = (InstanceId, u32);

#[derive(Default)]
pub struct CrowdPreview {
    hub: Weak<Hub>,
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
    pub fn show(&mut self, owner: InstanceId, kind: &Gd<Resource>, hub: &Rc<Hub>, mut scatter: Scatter) -> bool {
        scatter.count = scatter.count.min(MOST_UNITS);
        let now = (version(kind), scatter);
        let same_crowd = self.shown.is_some_and(|(version, was)| (version, was.count) == (now.0, scatter.count))
            && self.hub.as_ptr() == Rc::as_ptr(hub)
            && self.ids.first().is_none_or(|&id| hub.stage().world.unit(id).is_some());
        if !same_crowd {
            self.clear();
            self.hub = Rc::downgrade(hub);
        }
        if self.shown.replace(now) != Some(now) {
            self.places = scatter.places().map(|at| checks::vector("", at).unwrap_or_default().core()).collect();
        }
        let stage = &mut *hub.stage();
        if !same_crowd && let Err(Refusal(reason)) = self.spawn(owner, kind, stage) {
            self.warnings.push(format!("Kind: {reason}"));
        }
        for (&id, &place) in self.ids.iter().zip(&self.places) {
            if let Some(mut unit) = stage.world.unit_mut(id).filter(|unit| unit.read().position() != place) {
                unit.set_position(place);
            }
        }
        !same_crowd
    }

    /// The blueprint is the preview's own, and so is its table: the throng's bakery would keep a scene as it first was.
    fn spawn(&mut self, owner: InstanceId, kind: &Gd<Resource>, stage: &mut Stage) -> Checked {
        stage.cluttered = true;
        let mut blueprint = crate::bake::examine(kind, &mut stage.shelf, &mut |loss| self.warnings.push(loss))?;
        blueprint.key = owner.to_i64() as u64;
        let unit = &mut blueprint.unit;
        unit.velocity = unit.velocity.clamp_length_max(CREEP);
        (unit.values.mass, unit.values.lifetime, unit.values.corpse_time) = (0.0, ticks(-1.0), ticks(-1.0));
        let mut ids = vec![UnitId::NONE; self.places.len()];
        stage.world.spawn(&blueprint, &self.places, &mut ids)?;
        self.ids = ids;
        Ok(())
    }

    /// Gives whether anything was shown.
    pub fn clear(&mut self) -> bool {
        let before = std::mem::take(self);
        if let Some(hub) = before.hub.upgrade() {
            let mut stage = hub.stage();
            before.ids.iter().for_each(|&id| stage.world.despawn(id));
            stage.cluttered = true;
        }
        before.shown.is_some()
    }
}
