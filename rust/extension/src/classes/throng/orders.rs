//! Orders: where units go, and whom they go for.

use godot::prelude::*;
use throng_core::UnitId;

use super::crowds::mask;
use super::field_access::Location;
use super::values::Values;
use super::{Throng2D, attempt};
use crate::support::checks::{self, ApiError, Checked};
use crate::support::convert::{ToCore, unit_ids};

/// The key by which the world knows a chased node.
pub(super) fn chase_key(node: &Gd<Node2D>) -> u64 {
    node.instance_id().to_i64() as u64
}

/// Goes by the instance id, as a typed argument would have touched a freed object before it got here.
fn living_node(target: &Variant) -> Checked<Gd<Node2D>> {
    let id = target.object_id_unchecked();
    id.and_then(|id| Gd::try_from_instance_id(id).ok()).ok_or_else(|| {
        let what = match id.map(Gd::<Object>::try_from_instance_id) {
            Some(Ok(object)) => format!("a {}", object.get_class()),
            Some(Err(_)) => "a freed object".into(),
            None if matches!(target.get_type(), VariantType::NIL | VariantType::OBJECT) => "null".into(),
            None => target.to_string(),
        };
        ApiError(format!(
            "target is {what}. Give a Node2D, or use move_to_many for a point and stop_many to end a chase."
        ))
    })
}

#[godot_api(secondary)]
impl Throng2D {
    /// Orders baked units after `target`, a [Node2D], at their `move_speed`. Within `attack_range` they stand, face it
    /// and attack. They wait while it is out of the tree, and stop when it is freed. It replaces their last order.
    #[func]
    fn chase_many(&self, ids: PackedInt64Array, target: Variant) {
        attempt("chase_many", || {
            let key = chase_key(&living_node(&target)?);
            self.runtime.state().world.chase(unit_ids(&ids).iter().copied(), key);
            Ok(())
        });
    }

    /// Orders baked units to walk to `points`, which has a Vector2 per id or is one for all. Each stops and is reported
    /// by `destinations_reached` when it gets there. Units that share a point gather round it, and are reported once they
    /// are as near as the others let them get. It replaces their last order.
    #[func]
    fn move_to_many(&self, ids: PackedInt64Array, points: Variant) {
        attempt("move_to_many", || {
            let points = Values::<Vector2>::read("points", &points, ids.len(), checks::vector)?;
            let mut state = self.runtime.state();
            unit_ids(&ids).iter().zip(points.iter()).for_each(|(&id, point)| state.world.move_to(id, point.core()));
            Ok(())
        });
    }

    /// Ends the orders of baked units, and sets their velocity to zero. Those that engage go on doing so.
    #[func]
    fn stop_many(&self, ids: PackedInt64Array) {
        let mut state = self.runtime.state();
        unit_ids(&ids).iter().for_each(|&id| state.world.stop(id));
    }

    /// Has baked units go for the nearest living unit in the mask `teams` whose centre is within `max_distance`, and
    /// attack it within `attack_range`. While there is none, they follow their order. A `teams` of 0 ends it.
    ///
    /// A unit that is drawn more than `leash` from where its fight began walks back there, and ignores enemies on the
    /// way. With a leash and no order, it also walks back when the fight is over.
    #[func]
    fn engage_many(
        &self,
        ids: PackedInt64Array,
        teams: i64,
        #[opt(default = f32::INFINITY)] max_distance: f32,
        #[opt(default = f32::INFINITY)] leash: f32,
    ) {
        attempt("engage_many", || {
            checks::not_negative("max_distance", max_distance)?;
            checks::not_negative("leash", leash)?;
            let mut state = self.runtime.state();
            unit_ids(&ids).iter().for_each(|&id| state.world.engage_on_leash(id, mask(teams), max_distance, leash));
            Ok(())
        });
    }

    /// Orders baked units after other units, as `chase_many` does after a node. `targets` has an id per id or is one
    /// for all. The order ends when the target dies or is despawned. It replaces their last order.
    #[func]
    fn chase_unit_many(&self, ids: PackedInt64Array, targets: Variant) {
        attempt("chase_unit_many", || {
            let targets = Values::<i64>::read("targets", &targets, ids.len(), checks::any)?;
            let mut state = self.runtime.state();
            unit_ids(&ids)
                .iter()
                .zip(targets.iter())
                .for_each(|(&id, target)| state.world.chase_unit(id, UnitId(target)));
            Ok(())
        });
    }

    /// Orders living baked units to a square block round `point`, a slot each, as `move_to_many` does. Slots are
    /// `spacing` apart, and 0 means 2.5 times the largest radius. They are clear of the walls, and are given out so that
    /// paths seldom cross.
    #[func]
    fn move_group(&self, ids: PackedInt64Array, point: Vector2, #[opt(default = 0.0)] spacing: f32) {
        attempt("move_group", || {
            let point = checks::vector("point", point)?.core();
            let spacing = checks::size("spacing", spacing)?;
            self.follow_obstacle_layers(false);
            self.runtime.state().world.move_group(unit_ids(&ids), point, spacing);
            Ok(())
        });
    }

    /// Orders baked units along a lane through `points`, spread over its `width`. `destinations_reached` reports them at
    /// its end, and `get_unit_progress` tells how far they have come. It replaces their last order.
    #[func]
    fn follow_path_many(&self, ids: PackedInt64Array, points: PackedVector2Array, #[opt(default = 0.0)] width: f32) {
        attempt("follow_path_many", || {
            if points.is_empty() {
                return Err(ApiError("points is empty. Give at least one point.".into()));
            }
            let points = Values::<Vector2>::read("points", &points.to_variant(), points.len(), checks::vector)?;
            let points: Vec<_> = points.iter().map(|point| point.core()).collect();
            let width = checks::size("width", width)?;
            self.runtime.state().world.follow_lane(unit_ids(&ids), &points, width);
            Ok(())
        });
    }

    /// Has baked units walk to one random point after another, within `radius` of where each stands now, and wait
    /// `pause` seconds at each. They are never reported. It replaces their last order.
    #[func]
    fn wander_many(&self, ids: PackedInt64Array, radius: f32, #[opt(default = 1.0)] pause: f32) {
        attempt("wander_many", || {
            let radius = checks::size("radius", radius)?;
            let pause = checks::size("pause", pause)?;
            let mut state = self.runtime.state();
            unit_ids(&ids).iter().for_each(|&id| state.world.wander(id, radius, pause));
            Ok(())
        });
    }

    /// How many pixels a unit has come along the lane that `follow_path_many` last gave it.
    #[func]
    fn get_unit_progress(&self, id: i64) -> f64 {
        let mut progress = [0.0];
        Location::Row.get_all("get_unit_progress", &self.runtime, &[UnitId(id)], &mut progress, |unit| unit.progress());
        progress[0].into()
    }

    /// Gives one value per id. How many pixels a unit has come along the lane that `follow_path_many` last gave it.
    #[func]
    fn get_unit_progress_many(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        Location::Row.get_many("get_unit_progress_many", &self.runtime, &ids, |unit| unit.progress())
    }
}
