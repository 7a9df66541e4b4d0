//! Timed effects. Each unit's are combined into two columns, which movement and drawing read.

use glam::Vec4;

use super::damage;
use crate::base::limits::MAGNITUDE;
use crate::base::range::MAX_SPEED_FACTOR;
use crate::base::time::{Ticks, seconds, ticks};
use crate::kind::EffectSpec;
use crate::storage::flags::unit;
use crate::storage::list::{Effect, FOREVER};
use crate::storage::{Chunk, UnitMut};

/// The time left at the start of a span of seconds that may be infinite.
pub(super) fn time_left(seconds: f64) -> Ticks {
    if seconds.is_finite() { ticks(seconds) } else { FOREVER }
}

/// The time left after a step.
#[inline(always)]
pub(super) fn after_step(time_left: Ticks, step: Ticks) -> Ticks {
    if time_left == FOREVER { FOREVER } else { (time_left - step).max(0) }
}

impl From<&EffectSpec> for Effect {
    fn from(spec: &EffectSpec) -> Self {
        let &EffectSpec { ref name, seconds, speed_factor, damage_per_second, tint } = spec;
        Self { name: name.clone(), time_left: time_left(seconds), speed_factor, damage_per_second, tint }
    }
}

/// Puts a living unit under an effect, which replaces any that it has of that name.
pub(crate) fn apply(unit: &mut UnitMut, effect: &Effect) {
    if unit.has(unit::DEAD) {
        return;
    }
    if effect.time_left == 0 {
        return remove(unit, &effect.name);
    }
    let effects = unit.rows.lists.effects.get_mut(unit.row);
    match effects.binary_search_by(|other| other.name.cmp(&effect.name)) {
        Ok(at) => effects[at] = effect.clone(),
        Err(at) => {
            effects.reserve_exact(1);
            effects.insert(at, effect.clone());
        }
    }
    combine(unit);
}

pub(crate) fn remove(unit: &mut UnitMut, name: &str) {
    if unit.read().has_effect(name) {
        unit.rows.lists.effects.get_mut(unit.row).retain(|effect| &*effect.name != name);
        combine(unit);
    }
}

fn combine(unit: &mut UnitMut) {
    let mut speed_factor = 1.0;
    let mut tint = Vec4::ONE;
    for effect in unit.rows.lists.effects.get(unit.row) {
        speed_factor = MAX_SPEED_FACTOR.min(speed_factor * effect.speed_factor);
        tint = (tint * effect.tint).clamp(Vec4::splat(-MAGNITUDE), Vec4::splat(MAGNITUDE));
    }
    unit.rows.values.speed_factor.set(unit.row, speed_factor);
    unit.set_effect_tint(tint);
}

/// Deals each effect's damage for a step, and ends those whose time is up. Says whether any unit died.
pub(crate) fn run_down(chunk: &mut Chunk, step: Ticks) -> bool {
    let affected = chunk.rows.lists.effects.trim();
    if affected == 0 {
        // Movement is quickest while the column is uniform.
        chunk.rows.values.speed_factor.reset(1.0);
    }
    let mut any_died = false;
    for row in 0..affected {
        if chunk.rows.has(row, unit::DESPAWNED | unit::PAUSED) {
            continue;
        }
        let effects = chunk.rows.lists.effects.get_mut(row);
        let count = effects.len();
        let mut amount = 0.0;
        effects.retain_mut(|effect| {
            amount += f64::from(effect.damage_per_second) * seconds(step.min(effect.time_left));
            effect.time_left = after_step(effect.time_left, step);
            effect.time_left > 0
        });
        let any_ended = effects.len() < count;
        let mut unit = chunk.unit_mut(row);
        if any_ended {
            combine(&mut unit);
        }
        if amount != 0.0 && !unit.has(unit::DEAD) {
            any_died |= damage::deal(&mut unit, amount as f32);
        }
        unit.rows.changed |= any_ended || amount != 0.0;
    }
    any_died
}
