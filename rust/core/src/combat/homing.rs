//! Turns a homing unit towards the nearest that it could hit, and points a unit's sprite along its velocity.

use glam::Vec2;

use super::Hits;
use super::nearest_victim::Search;
use super::touches::may_hit;
use crate::base::time::{Ticks, seconds};
use crate::base::trig;
use crate::kind::ContactSpec;
use crate::spatial::QueryIndex;
use crate::storage::flags::unit;
use crate::storage::{Storage, UnitMut};

/// A sprite that points within this many radians of its velocity is left as it is.
const ROTATION_TOLERANCE: f32 = 1e-5;

/// Where the victim that a living source turns to is. The query index looks for it if none is nearby, or if the nearest
/// has just been killed.
pub(super) fn finish_search(
    storage: &Storage,
    index: &mut QueryIndex,
    hits: &Hits,
    chunk: usize,
    row: usize,
    search: Search,
) -> Option<Vec2> {
    let source = Some(storage.chunk(chunk).unit(row)).filter(|source| !source.rows.has(row, unit::DEAD))?;
    let nearby = match search {
        Search::NoVictims => return None,
        Search::Found(id, centre) => (!hits.has_killed(id)).then_some(centre),
        Search::TooFar => None,
    };
    nearby.or_else(|| {
        let found = index.nearest_target(storage, source.position(), source.hit_teams(), &|id| may_hit(source, id));
        found.map(|circle| circle.centre)
    })
}

/// The largest turn in one step, as its cosine and sine.
pub(super) fn largest_turn(spec: &ContactSpec, step: Ticks) -> Vec2 {
    trig::direction((spec.turn_rate * seconds(step.abs()) as f32).min(std::f32::consts::PI))
}

/// Turns a unit's velocity towards a point, by its [`largest_turn`] at most.
pub(super) fn turn(unit: &mut UnitMut, target: Vec2, most: Vec2) {
    let velocity = unit.read().velocity();
    let Some(wanted) = (target - unit.read().position()).try_normalize() else { return };
    let speed = velocity.length();
    let turned = if velocity.dot(wanted) >= most.x * speed {
        wanted * speed
    } else {
        velocity.rotate(Vec2::new(most.x, most.y.abs().copysign(velocity.perp_dot(wanted))))
    };
    unit.set_velocity(turned);
}

/// Rotates a living, moving unit so that its x axis points along its velocity.
pub(crate) fn rotate_to_velocity(unit: &mut UnitMut) {
    let velocity = unit.read().velocity();
    let axis = unit.read().basis().x_axis * unit.read().scale().x.signum();
    let is_aligned = axis.perp_dot(velocity).abs() < ROTATION_TOLERANCE * axis.dot(velocity);
    if !is_aligned && velocity != Vec2::ZERO && !unit.has(unit::DEAD | unit::DESPAWNED) {
        unit.set_rotation(trig::angle_of(velocity));
        unit.rows.changed = true;
    }
}
