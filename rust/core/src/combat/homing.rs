//! Turns a homing unit towards the nearest that it could hit, and points a unit's sprite along its velocity.

use glam::Vec2;

use super::Hits;
use super::contact::may_hit;
use super::victims::{Nearest, Victims};
use crate::base::id::UnitId;
use crate::base::time::{Ticks, seconds};
use crate::base::trig;
use crate::kind::ContactSpec;
use crate::spatial::QueryIndex;
use crate::storage::flags::unit;
use crate::storage::{Storage, Unit, UnitMut};

/// The distances, in grid cells, within which victims are looked for in turn. Beyond them the query index is quicker.
const SEARCH_CELLS: [f32; 3] = [1.99, 3.99, 9.99];

/// A team with no more victims than this is searched whole.
const FEW_VICTIMS: usize = 32;

/// A sprite that points within this many radians of its velocity is left as it is.
const ROTATION_TOLERANCE: f32 = 1e-5;

/// What the grids tell of the nearest victim.
#[derive(Debug, Clone, Copy)]
pub(super) enum Search {
    /// Its id, and where it is.
    Found(UnitId, Vec2),
    NoVictims,
    /// There is none nearby, but there may be one farther off.
    TooFar,
}

/// Looks in the grids for the victim whose centre is nearest. Of two as near, the lower id wins.
#[inline(always)]
pub(super) fn search_nearby(source: Unit, victims: &Victims, accepts: impl Fn(UnitId) -> bool) -> Search {
    let point = source.position();
    let mut best = Nearest { distance_squared: f32::INFINITY, id: UnitId::NONE, centre: Vec2::ZERO };
    // No victim that is nearer than this has been missed.
    let mut searched = f32::INFINITY;
    for team in victims.of(source.hit_teams()) {
        let mut distance = f32::INFINITY;
        for cells in SEARCH_CELLS {
            if team.len() > FEW_VICTIMS {
                distance = cells * team.cell_size();
            }
            team.find_nearest(point, distance, &accepts, &mut best);
            if best.distance_squared <= distance * distance {
                break;
            }
        }
        searched = searched.min(distance);
    }
    match best.id {
        _ if best.distance_squared > searched * searched => Search::TooFar,
        UnitId::NONE => Search::NoVictims,
        id => Search::Found(id, best.centre),
    }
}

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
