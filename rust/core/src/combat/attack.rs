//! A unit in range of its target stands, faces it and wants the attack state.

use glam::Vec2;

use crate::base::simd::{BLOCK, mask, ones, passing, vectorised};
use crate::base::time::{Ticks, scaled};
use crate::steering::Goals;
use crate::storage::flags::{self, unit};
use crate::storage::{Rows, Unit, UnitMut};

/// How much farther an attack that has begun reaches, in the attacker's radii, so that a push does not break it off.
const SLACK: f32 = 0.5;

#[inline(always)]
fn in_range(flags: u16, range: f32, radius: f32, distance: f32, target_radius: f32) -> bool {
    let slack = if flags & unit::ATTACKS != 0 { SLACK * radius } else { 0.0 };
    (range >= 0.0) & (distance <= range + radius + target_radius + slack)
}

/// Whether a target of this radius, whose centre is this far away, is in range.
pub(crate) fn reaches(unit: Unit, distance: f32, radius: f32) -> bool {
    in_range(unit.rows.flags[unit.row], unit.attack_range(), unit.radius(), distance, radius)
}

vectorised! {
    /// Starts or continues the attack of each chaser in range, which then stands still, and ends the others' attacks.
    pub(crate) fn update(rows: &mut Rows, goals: &mut Goals) {
        let steered = goals.chasing | goals.walking | goals.halted;
        let attacked = passing(&rows.flags[goals.rows.clone()], |flags| flags & unit::ATTACKS != 0);
        let may_attack = goals.chasing != 0 && rows.values.attack_range.uniform().is_none_or(|range| range >= 0.0);
        let attacking = if may_attack { goals.chasing & find_in_range(rows, goals) } else { 0 };
        for at in ones(attacking) {
            let row = goals.row(at);
            aim(rows, row, Some(goals.point[at] - rows.position[row]));
        }
        for at in ones(steered & attacked & !attacking) {
            aim(rows, goals.row(at), None);
        }
        // A target that died in mid swing has no position.
        let lost = ones(goals.engaged & goals.chasing).filter(|&at| goals.point[at].is_nan());
        let lost = lost.fold(0, |lost, at| lost | 1 << at);
        goals.hold_still(attacking | lost);
    }
}

#[inline(always)]
fn find_in_range(rows: &Rows, goals: &Goals) -> u64 {
    let [spare_ranges, spare_radii] = &mut [[0.0; BLOCK]; 2];
    let ranges = rows.values.attack_range.block(goals.rows.start, spare_ranges);
    let radii = rows.values.radius.block(goals.rows.start, spare_radii);
    let count = goals.rows.len().min(BLOCK);
    let flags = &rows.flags[goals.rows.start..][..count];
    let positions = &rows.position[goals.rows.start..][..count];
    let mut found = [0; BLOCK];
    for at in 0..count {
        let distance = goals.point[at].distance(positions[at]);
        found[at] = u8::from(in_range(flags[at], ranges[at], radii[at], distance, goals.target_radius[at]));
    }
    mask(&found)
}

/// Attacks a target at this offset, or with `None` stops attacking.
#[inline(always)]
pub(crate) fn aim(rows: &mut Rows, row: usize, offset: Option<Vec2>) {
    // Adding zero turns -0 into 0.
    let aim = offset.unwrap_or_default() + Vec2::ZERO;
    if offset.is_some() != rows.has(row, unit::ATTACKS) || aim != rows.values.aim.get(row) {
        rows.values.aim.set(row, aim);
        flags::set(&mut rows.flags[row], unit::ATTACKS, offset.is_some());
        rows.mark_dirty(row);
    }
}

/// Ends a swing early, so that the next target gets a whole one.
pub(crate) fn break_off(unit: &mut UnitMut) {
    if unit.has(unit::ATTACKS) {
        aim(unit.rows, unit.row, None);
        unit.set_flag(unit::AWAITING_STATE, true);
    }
}

/// Whether a unit is in the same pass of its attack clip as in the last step. Remembers how far that pass has got.
pub(crate) fn continues_swing(unit: &mut UnitMut, step: Ticks) -> bool {
    let kind = unit.kind;
    let row = unit.row;
    let attacking = kind.states.as_ref().is_some_and(|states| unit.rows.state[row] == states.attack);
    let Some((track, clips)) = unit.read().layer(kind.lead).filter(|_| attacking) else {
        unit.rows.values.swing_time.set(row, 0);
        return false;
    };
    let length = clips.clip_at(track.frame_index[row]).length;
    let played = scaled(step, track.speed(row));
    let time = track.time(row, clips).clamp(0, length);
    let now = if played < 0 { length - time } else { time };
    let continues = now >= unit.rows.values.swing_time.get(row) && now < length && played.abs() < length;
    unit.rows.values.swing_time.set(row, if continues { now } else { 0 });
    continues
}
