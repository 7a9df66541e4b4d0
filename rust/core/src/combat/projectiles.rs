//! Spawns units that are moving from the start: those that a script fires, and those that attacks do.

use glam::Vec2;

use super::{homing, targeting};
use crate::base::hash::any_direction;
use crate::base::id::UnitId;
use crate::base::limits::{self, LimitError, MAGNITUDE};
use crate::storage::list::{Effect, FOREVER, RecentHit};
use crate::storage::{Prefab, Source, Storage, Unit, UnitMut};

/// A projectile that has no lifetime of its own gets this many seconds, beyond the time that it needs to reach its aim.
const DEFAULT_LIFETIME: f64 = 10.0;

/// A projectile that an attack has fired, and that has yet to be spawned.
#[derive(Debug)]
struct Shot {
    prefab: u64,
    shooter: UnitId,
    muzzle: Vec2,
    aim_point: Vec2,
    /// The teams that it hits. With none, it hits those of its own contact.
    teams: u32,
    engage_distance: f32,
    effect: Option<Effect>,
}

#[derive(Debug, Default)]
pub(crate) struct Projectiles {
    queued: Vec<Shot>,
    /// Whether a limit has been reported. A chain reaction meets it again in every step.
    limit_reported: bool,
}

/// Gives a new unit its velocity.
pub(crate) fn launch(unit: &mut UnitMut, velocity: Vec2) {
    unit.set_velocity(velocity);
    if unit.kind.contact().is_some_and(|contact| contact.rotate_to_velocity) {
        homing::rotate_to_velocity(unit);
    }
}

impl Projectiles {
    /// Forgets the shots of an earlier step, which were not fired.
    pub(super) fn clear(&mut self) {
        self.queued.clear();
    }

    /// Notes a shot at what the shooter aims at, which need not be a unit.
    pub(super) fn queue(&mut self, shooter: Unit, target: Option<Unit>) {
        let Some((spec, prefab)) = shooter.kind.attack().and_then(|spec| Some((spec, spec.projectile?))) else {
            return;
        };
        let values = &shooter.rows.values;
        let side = if shooter.rows.heading[shooter.row].left() { -1.0 } else { 1.0 };
        let muzzle = shooter.position() + shooter.basis() * (spec.muzzle * Vec2::new(side, 1.0));
        self.queued.push(Shot {
            prefab,
            shooter: shooter.id(),
            muzzle: muzzle.clamp(Vec2::splat(-MAGNITUDE), Vec2::splat(MAGNITUDE)),
            aim_point: target.map_or(shooter.position() + values.aim.get(shooter.row), Unit::position),
            teams: values.engage_teams.get(shooter.row) | target.map_or(0, |target| 1 << target.team()),
            engage_distance: values.engage_distance.get(shooter.row),
            effect: spec.effect.as_ref().map(Effect::from),
        });
    }

    /// Spawns the queued shots, and adds their ids to `spawned`. Shots past a limit are dropped; only the first time
    /// that happens gives an error.
    pub fn fire<'a>(
        &mut self,
        storage: &mut Storage,
        prefab_of: impl Fn(u64) -> Option<&'a Prefab>,
        spawned: &mut Vec<UnitId>,
    ) -> Result<(), LimitError> {
        let mut result = Ok(());
        for shots in self.queued.chunk_by(|a, b| a.prefab == b.prefab) {
            if let Some(prefab) = prefab_of(shots[0].prefab) {
                result = result.and(spawn(storage, prefab, shots, spawned));
            }
        }
        self.queued.clear();
        if result.is_err() && std::mem::replace(&mut self.limit_reported, true) { Ok(()) } else { result }
    }
}

fn spawn(storage: &mut Storage, prefab: &Prefab, shots: &[Shot], spawned: &mut Vec<UnitId>) -> Result<(), LimitError> {
    let table = storage.tables().iter().find(|table| table.source == Source::Baked(prefab.key));
    let present: usize = table.iter().flat_map(|table| &table.chunks).map(|&at| storage.chunk(at).rows.live()).sum();
    let allowed = &shots[..shots.len().min(limits::PROJECTILES.saturating_sub(present))];
    let positions: Vec<Vec2> = allowed.iter().map(|shot| shot.muzzle).collect();
    let mut ids = vec![UnitId::NONE; allowed.len()];
    storage.spawn(prefab, &positions, &mut ids)?;
    for (shot, &id) in allowed.iter().zip(&ids) {
        if let Some(mut unit) = storage.unit_mut(id) {
            set_up(&mut unit, shot);
        }
    }
    spawned.extend(ids);
    if allowed.len() < shots.len() { Err(LimitError::Projectiles) } else { Ok(()) }
}

/// No script sees a projectile's id as it is fired, so it is given here all that keeps it from harming its own side,
/// from being pushed about, and from staying for ever.
fn set_up(unit: &mut UnitMut, shot: &Shot) {
    let row = unit.row;
    let speed = unit.read().move_speed();
    let offset = shot.aim_point - shot.muzzle;
    launch(unit, offset.try_normalize().unwrap_or_else(|| any_direction(shot.shooter.0 as u64)) * speed);
    if shot.teams != 0 {
        unit.set_hit_teams(shot.teams);
    }
    unit.rows.lists.recent_hits.set(row, &[RecentHit { victim: shot.shooter, time_left: FOREVER }]);
    unit.rows.lists.carried_effects.set(row, shot.effect.as_slice());
    unit.rows.values.is_projectile.set(row, true);
    unit.set_mass(0.0);
    if unit.read().lifetime() < 0.0 {
        let flight = if speed > 0.0 { offset.length() / speed } else { 0.0 };
        unit.set_lifetime(DEFAULT_LIFETIME + f64::from(flight));
    }
    if unit.read().corpse_time() < 0.0 {
        unit.set_corpse_time(0.0);
    }
    if unit.kind.attack().is_some() && unit.read().attack_range() >= 0.0 {
        targeting::engage(unit, unit.read().hit_teams(), shot.engage_distance, f32::INFINITY);
        unit.rows.steered = true;
    }
}
