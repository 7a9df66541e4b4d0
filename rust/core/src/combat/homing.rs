//! Turns a homing unit towards the nearest that it could hit, and points a unit's sprite along its velocity.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::Hits;
use super::nearest_victim::Search;
use super::recent_hits::may_hit;
use crate::base::id::UnitId;
use crate::base::simd::vectorised;
use crate::base::time::{Ticks, seconds};
use crate::base::trig;
use crate::kind::ContactSpec;
use crate::spatial::QueryIndex;
use crate::storage::flags::unit;
use crate::storage::{Storage, Unit, UnitMut};

/// A sprite that points within this many radians of its velocity is left as it is.
const ROTATION_TOLERANCE: f32 = 1e-5;

/// The turns of some homing units of one chunk, as columns. They are worked out on any thread, and take effect once the
/// step's deaths are known.
#[derive(Debug, Default)]
pub(super) struct Turns {
    /// Each one's row, and its victim: [`UnitId::NONE`] if the query index must find that.
    units: Vec<(usize, UnitId)>,
    /// From each to its victim.
    offsets: Vec<Vec2>,
    /// As they are, and after [`Self::work_out`] as they will be.
    velocities: Vec<Vec2>,
    /// The rotation that goes with each velocity, and that rotation's direction.
    angles: Vec<f32>,
    directions: Vec<Vec2>,
}

impl Turns {
    pub fn clear(&mut self) {
        self.units.clear();
        self.offsets.clear();
        self.velocities.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, unit: Unit, search: Search) {
        let (victim, centre) = match search {
            Search::Found(victim, centre) => (victim, centre),
            Search::TooFar => (UnitId::NONE, Vec2::ZERO),
            Search::NoVictims => return,
        };
        self.units.push((unit.row, victim));
        self.offsets.push(centre - unit.position());
        self.velocities.push(unit.velocity());
    }

    /// `most` is the units' [`largest_turn`]. Their rotations are found only if they rotate.
    pub fn work_out(&mut self, most: Vec2, rotates: bool) {
        self.angles.resize(self.units.len(), 0.0);
        self.directions.resize(self.units.len(), Vec2::ZERO);
        turn_all(&self.offsets, most, &mut self.velocities);
        if rotates {
            find_rotations(&self.velocities, &mut self.angles, &mut self.directions);
        }
    }

    /// Turns the living units, and tells `note_turned` of each one's row. The query index looks for a unit's victim if none
    /// is nearby, or the nearest has just been killed.
    pub fn apply(
        &self,
        storage: &mut Storage,
        index: &mut QueryIndex,
        hits: &Hits,
        (chunk, most): (usize, Vec2),
        mut note_turned: impl FnMut(usize),
    ) {
        let rotates = storage.chunk(chunk).kind.contact().is_some_and(|spec| spec.rotate_to_velocity);
        let results = self.velocities.iter().zip(&self.angles).zip(&self.directions);
        for (&(row, victim), ((&(mut velocity), &(mut angle)), &(mut direction))) in self.units.iter().zip(results) {
            let source = storage.chunk(chunk).unit(row);
            if source.rows.has(row, unit::DEAD) {
                continue;
            }
            if victim == UnitId::NONE || hits.has_killed(victim) {
                std::hint::cold_path();
                let accepts = |id| may_hit(source.id(), source.rows.lists.recent_hits.get(row), id);
                let found = index.nearest_target(storage, source.position(), source.hit_teams(), &accepts);
                let Some(found) = found else { continue };
                velocity = turned(source.velocity(), found.centre - source.position(), most);
                angle = trig::angle_of(velocity);
                direction = trig::direction(angle);
            }
            let mut unit = storage.chunk_mut(chunk).unit_mut(row);
            unit.set_velocity(velocity);
            if rotates {
                unit.set_rotation_along(angle, direction);
                unit.rows.changed = true;
            }
            note_turned(row);
        }
    }
}

vectorised! {
    fn turn_all(offsets: &[Vec2], most: Vec2, velocities: &mut [Vec2]) {
        for (velocity, &offset) in velocities.iter_mut().zip(offsets) {
            *velocity = turned(*velocity, offset, most);
        }
    }
}

vectorised! {
    fn find_rotations(velocities: &[Vec2], angles: &mut [f32], directions: &mut [Vec2]) {
        for (angle, &velocity) in angles.iter_mut().zip(velocities) {
            *angle = trig::angle_of(velocity);
        }
        for (direction, &angle) in directions.iter_mut().zip(&*angles) {
            *direction = trig::direction(angle);
        }
    }
}

/// The largest turn in one step, as its cosine and sine.
pub(super) fn largest_turn(spec: &ContactSpec, step: Ticks) -> Vec2 {
    trig::direction((spec.turn_rate * seconds(step.abs()) as f32).min(std::f32::consts::PI))
}

/// A velocity, turned towards an offset by the [`largest_turn`] at most. An offset of nothing leaves it as it is.
#[inline(always)]
fn turned(velocity: Vec2, offset: Vec2, most: Vec2) -> Vec2 {
    let choose = |first: bool, a: Vec2, b: Vec2| {
        Vec2::new(select_unpredictable(first, a.x, b.x), select_unpredictable(first, a.y, b.y))
    };
    let scale = offset.length_recip();
    let (wanted, speed) = (offset * scale, velocity.length());
    let partial = velocity.rotate(Vec2::new(most.x, most.y.abs().copysign(velocity.perp_dot(wanted))));
    let turned = choose(velocity.dot(wanted) >= most.x * speed, wanted * speed, partial);
    choose((scale > 0.0) & (scale < f32::INFINITY), turned, velocity)
}

/// Whether a living, moving unit's x axis does not point along its velocity.
#[inline(always)]
fn needs_rotation(unit: Unit) -> bool {
    let velocity = unit.velocity();
    let axis = unit.basis().x_axis * unit.scale().x.signum();
    let is_aligned = axis.perp_dot(velocity).abs() < ROTATION_TOLERANCE * axis.dot(velocity);
    !is_aligned && velocity != Vec2::ZERO && !unit.rows.has(unit.row, unit::DEAD | unit::DESPAWNED)
}

/// Rotates a living, moving unit so that its x axis points along its velocity.
#[inline]
pub(crate) fn rotate_to_velocity(unit: &mut UnitMut) {
    if needs_rotation(unit.read()) {
        unit.set_rotation(trig::angle_of(unit.read().velocity()));
        unit.rows.changed = true;
    }
}
