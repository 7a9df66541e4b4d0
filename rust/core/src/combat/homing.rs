//! Turns a homing unit towards the nearest that it could hit, and points a unit's sprite along its velocity.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::Hits;
use super::nearest_victim::Search;
use super::touches::may_hit;
use crate::base::time::{Ticks, seconds};
use crate::base::trig;
use crate::kind::ContactSpec;
use crate::spatial::QueryIndex;
use crate::storage::flags::unit;
use crate::storage::{Storage, Unit, UnitMut};

/// A sprite that points within this many radians of its velocity is left as it is.
const ROTATION_TOLERANCE: f32 = 1e-5;

/// One homing unit's turn. It is worked out on any thread, and takes effect once the step's deaths are known.
#[derive(Debug, Clone, Copy)]
pub(super) struct Turn {
    row: usize,
    search: Search,
    /// `None` if it flies on.
    velocity: Option<Vec2>,
    /// The rotation that goes with that velocity, and its direction, once [`Self::find_rotations`] has found them.
    rotation: Option<(f32, Vec2)>,
}

impl Turn {
    /// `most` is the unit's [`largest_turn`].
    #[inline(always)]
    pub fn new(unit: Unit, search: Search, most: Vec2) -> Self {
        let velocity = if let Search::Found(_, centre) = search { turned(unit, centre, most) } else { None };
        Self { row: unit.row, search, velocity, rotation: None }
    }

    /// Spares [`Self::apply`] the trigonometry. Its branches are hard to predict, and cost least in loops of their own.
    pub fn find_rotations(turns: &mut [Self]) {
        for turn in &mut *turns {
            turn.rotation = turn.velocity.map(|velocity| (trig::angle_of(velocity), Vec2::ZERO));
        }
        for (angle, direction) in turns.iter_mut().filter_map(|turn| turn.rotation.as_mut()) {
            *direction = trig::direction(*angle);
        }
    }

    /// Turns a living unit. The query index looks for its victim if none is nearby, or the nearest has just been killed.
    pub fn apply(&self, storage: &mut Storage, index: &mut QueryIndex, hits: &Hits, chunk: usize, most: Vec2) {
        let source = storage.chunk(chunk).unit(self.row);
        let (velocity, rotation) = match self.search {
            _ if source.rows.has(self.row, unit::DEAD) => return,
            Search::NoVictims => return,
            Search::Found(id, _) if !hits.has_killed(id) => (self.velocity, self.rotation),
            Search::Found(..) | Search::TooFar => {
                let accepts = |id| may_hit(source, id);
                let found = index.nearest_target(storage, source.position(), source.hit_teams(), &accepts);
                (found.and_then(|victim| turned(source, victim.centre, most)), None)
            }
        };
        let Some(velocity) = velocity else { return };
        let mut unit = storage.chunk_mut(chunk).unit_mut(self.row);
        unit.set_velocity(velocity);
        if let Some((angle, direction)) = rotation.filter(|_| needs_rotation(unit.read())) {
            unit.set_rotation_along(angle, direction);
            unit.rows.changed = true;
        }
    }
}

/// The largest turn in one step, as its cosine and sine.
pub(super) fn largest_turn(spec: &ContactSpec, step: Ticks) -> Vec2 {
    trig::direction((spec.turn_rate * seconds(step.abs()) as f32).min(std::f32::consts::PI))
}

/// A unit's velocity, turned towards a point by its [`largest_turn`] at most. `None` if it is at that point.
#[inline(always)]
fn turned(unit: Unit, target: Vec2, most: Vec2) -> Option<Vec2> {
    let velocity = unit.velocity();
    let wanted = (target - unit.position()).try_normalize()?;
    let speed = velocity.length();
    let partial = velocity.rotate(Vec2::new(most.x, most.y.abs().copysign(velocity.perp_dot(wanted))));
    Some(select_unpredictable(velocity.dot(wanted) >= most.x * speed, wanted * speed, partial))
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
