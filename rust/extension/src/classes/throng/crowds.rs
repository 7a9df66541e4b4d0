//! Queries, damage and knock-back.

use godot::prelude::*;
use throng_core::{UnitId, World};

use super::field_access::Location;
use super::values::Values;
use super::{Throng2D, attempt};
use crate::runtime::StateMut;
use crate::support::checks::{self, Checked};
use crate::support::convert::{ToCore, packed_ids, unit_ids};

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

    /// Knocks baked units back, in any state. `velocities` has a Vector2 per id or is one for all. Each is added to the
    /// unit's own movement, and dies away in about a quarter of a second, having carried it 0.08 times its length. It
    /// changes neither `velocity` nor the way that the unit faces. Nodes, and units of infinite `mass`, stay.
    #[func]
    fn impulse_many(&self, ids: PackedInt64Array, velocities: Variant) {
        attempt("impulse_many", || {
            let velocities = Values::<Vector2>::read("velocities", &velocities, ids.len(), checks::vector)?;
            let mut state = self.runtime.state();
            unit_ids(&ids)
                .iter()
                .zip(velocities.iter())
                .for_each(|(&id, velocity)| state.world.impulse(id, velocity.core()));
            Ok(())
        });
    }

    /// For each id, the unit that it went for in the last step, or 0. That is the enemy it engages, or the chased node
    /// if that is a unit of this throng. Pass the result to `damage_many` when an attack's frame event fires.
    #[func]
    fn get_unit_target_many(&self, ids: PackedInt64Array) -> PackedInt64Array {
        Location::Row.get_many("get_unit_target_many", &self.runtime, &ids, |unit| unit.target().0)
    }
}
