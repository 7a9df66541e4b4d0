//! Queries, damage, orders, separation and obstacles.

use godot::prelude::*;
use throng_core::{Obstacles, UnitId, World};

use super::field_access::Location;
use super::values::Values;
use super::{Throng2D, attempt};
use crate::runtime::StateMut;
use crate::support::checks::{self, ApiError, Checked};
use crate::support::convert::{ToCore, packed_ids, unit_ids};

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

/// The 32 teams' bits of a mask.
pub(super) fn mask(teams: i64) -> u32 {
    teams as u32
}

impl Throng2D {
    /// Hands a new `separation` to the world.
    pub(super) fn separation_changed(&mut self) {
        self.runtime.state().world.set_separation(self.separation);
    }

    /// The world, with nodes' rows where the nodes are.
    pub(super) fn world_for_query(&self) -> StateMut<'_, World> {
        let mut state = self.runtime.state();
        if let Some(throng) = (state.nodes.len() > 0).then(|| self.runtime.throng()).flatten() {
            state.read_nodes_for_query(throng);
        }
        state.map(|state| &mut state.world)
    }

    pub(super) fn query(
        &self,
        call: &str,
        query: impl FnOnce(&mut World, &mut Vec<UnitId>) -> Checked,
    ) -> PackedInt64Array {
        let mut found = Vec::with_capacity(64);
        attempt(call, || query(&mut self.world_for_query(), &mut found));
        packed_ids(&found)
    }
}

#[godot_api(secondary)]
impl Throng2D {
    /// The living units that touch a circle, lowest id first.
    ///
    /// Queries see each unit as a circle of its `radius`, where it is now, and never see one whose radius is 0. `teams`
    /// is a mask with the bit `1 << team` for each team wanted; -1 is all.
    #[func]
    fn query_circle(&self, center: Vector2, radius: f32, #[opt(default = -1)] teams: i64) -> PackedInt64Array {
        self.query("query_circle", |world, found| {
            let (center, radius) = (checks::vector("center", center)?, checks::not_negative("radius", radius)?);
            world.query_circle(center.core(), radius, mask(teams), found);
            Ok(())
        })
    }

    /// The living units that touch a rectangle, lowest id first. See `query_circle`.
    #[func]
    fn query_rect(&self, rect: Rect2, #[opt(default = -1)] teams: i64) -> PackedInt64Array {
        self.query("query_rect", |world, found| {
            let corner = checks::vector("rect.position", rect.position)?;
            let size = (rect.size.x, rect.size.y);
            checks::require(rect.size.is_finite(), "rect.size", size, "finite numbers")?;
            world.query_rect(corner.core(), rect.end().core(), mask(teams), found);
            Ok(())
        })
    }

    /// The living units that a beam of this `radius` touches on its way between two points, the one whose centre is
    /// nearest to `from` first. See `query_circle`.
    #[func]
    fn query_segment(
        &self,
        from: Vector2,
        to: Vector2,
        #[opt(default = 0.0)] radius: f32,
        #[opt(default = -1)] teams: i64,
    ) -> PackedInt64Array {
        self.query("query_segment", |world, found| {
            let (from, to) = (checks::vector("from", from)?, checks::vector("to", to)?);
            world.query_segment(from.core(), to.core(), checks::not_negative("radius", radius)?, mask(teams), found);
            Ok(())
        })
    }

    /// The living unit whose centre is nearest to `point`, or 0 if none is within `max_distance`, which may be `INF`.
    /// Of two as near, it gives the lower id. See `query_circle`.
    #[func]
    fn query_nearest(&self, point: Vector2, max_distance: f32, #[opt(default = -1)] teams: i64) -> i64 {
        attempt("query_nearest", || {
            let (point, reach) = (checks::vector("point", point)?, checks::not_negative("max_distance", max_distance)?);
            Ok(self.world_for_query().query_nearest(point.core(), reach, mask(teams)).0)
        })
    }

    /// Takes health from living units, and gives those that it killed, once each. `amounts` has a float per id, or is
    /// one for all. The amounts of a repeated id add up. A negative one heals up to `health_cap`, but does not revive.
    #[func]
    fn damage_many(&self, ids: PackedInt64Array, amounts: Variant) -> PackedInt64Array {
        attempt("damage_many", || {
            let amounts = Values::<f32>::read("amounts", &amounts, ids.len(), checks::number)?;
            let mut killed = Vec::new();
            self.runtime.state().world.damage(unit_ids(&ids).iter().copied().zip(amounts.iter()), &mut killed);
            Ok(packed_ids(&killed))
        })
    }

    /// Knocks baked units `distance` straight away from `from`, at once and in any state. A negative distance pulls.
    /// They slide along obstacles. Nodes, and units of infinite `mass`, stay where they are.
    #[func]
    fn push_many(&self, ids: PackedInt64Array, from: Vector2, distance: f32) {
        attempt("push_many", || {
            let (from, distance) = (checks::vector("from", from)?.core(), checks::finite("distance", distance)?);
            let mut state = self.runtime.state();
            unit_ids(&ids).iter().for_each(|&id| state.world.push(id, from, distance));
            Ok(())
        });
    }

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
    /// by `destinations_reached` when it gets there, or as near as the crowd there lets it. It replaces their last order.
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
    #[func]
    fn engage_many(&self, ids: PackedInt64Array, teams: i64, #[opt(default = f32::INFINITY)] max_distance: f32) {
        attempt("engage_many", || {
            checks::not_negative("max_distance", max_distance)?;
            let mut state = self.runtime.state();
            unit_ids(&ids).iter().for_each(|&id| state.world.engage(id, mask(teams), max_distance));
            Ok(())
        });
    }

    /// For each id, the unit that it went for in the last step, or 0. That is the enemy it engages, or the chased node
    /// if that is a unit of this throng. Pass the result to `damage_many` when an attack's frame event fires.
    #[func]
    fn get_unit_target_many(&self, ids: PackedInt64Array) -> PackedInt64Array {
        Location::Row.get_many("get_unit_target_many", &self.runtime, &ids, |unit| unit.target().0)
    }

    /// Sets the walls: a grid `width` cells wide with its top left corner at `origin`. `solid` has a byte per cell, row
    /// by row, and any but 0 is solid; an empty one removes the walls. A baked unit's origin never enters a solid cell,
    /// however it is moved or pushed. It slides along them, and does not find a way round.
    #[func]
    fn set_obstacles(
        &self,
        solid: PackedByteArray,
        width: i64,
        cell_size: Vector2,
        #[opt(default = Vector2::ZERO)] origin: Vector2,
    ) {
        attempt("set_obstacles", || {
            let origin = checks::vector("origin", origin)?.core();
            let walls = (!solid.is_empty()).then(|| Obstacles::new(solid.as_slice(), width, cell_size.core(), origin));
            self.runtime.state().world.set_obstacles(walls.transpose()?);
            Ok(())
        });
    }
}
