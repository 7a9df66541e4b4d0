//! A unit in range of its target stands, faces it and wants the attack state.

use glam::Vec2;

use crate::base::simd::{BLOCK, mask, ones, passing, vectorised};
use crate::steering::{Goals, Surroundings};
use crate::storage::flags::{self, unit};
use crate::storage::{Chunk, Rows, Unit, UnitMut};

/// How much farther a unit that is attacking reaches, in its own radii, so that a push does not make it walk again.
const SLACK: f32 = 0.5;

/// A target is long gone once it is out of reach by what the attacker walks in this many seconds, or by that reach.
const ESCAPE_SECONDS: f32 = 1.0;

#[inline(always)]
fn in_range(flags: u16, range: f32, radius: f32, distance: f32, target_radius: f32) -> bool {
    let slack = if flags & unit::ATTACKS != 0 { SLACK * radius } else { 0.0 };
    (range >= 0.0) & (distance <= range + radius + target_radius + slack)
}

/// Whether a swing that has begun still lands on a target of this radius, whose centre is this far away.
pub(crate) fn can_finish_swing(unit: Unit, distance: f32, radius: f32) -> bool {
    let reach = unit.attack_range() + unit.radius() + radius;
    unit.attack_range() >= 0.0 && distance <= reach + reach.max(unit.move_speed() * ESCAPE_SECONDS)
}

vectorised! {
    /// Each chaser that is in range or in mid swing stands still, and attacks unless it is waiting for its cooldown.
    /// The others' attacks end. `swinging` has a bit for each row that is in mid swing.
    pub(crate) fn update(chunk: &mut Chunk, around: &Surroundings, swinging: u64, goals: &mut Goals) {
        let rows = &chunk.rows;
        let first = goals.rows.start;
        let steered = goals.chasing | goals.walking | goals.halted;
        let attacked = passing(&rows.flags[goals.rows.clone()], |flags| flags & unit::ATTACKS != 0);
        let aimed = attacked | !rows.values.aim.holding(first, Vec2::ZERO);
        let may_attack = goals.chasing != 0 && rows.values.attack_range.uniform().is_none_or(|range| range >= 0.0);
        let in_range = if may_attack { goals.chasing & find_in_range(rows, goals) } else { 0 };
        let mut finishing = goals.chasing & attacked & swinging;
        for at in ones(finishing & !in_range) {
            let unit = chunk.unit(goals.row(at));
            if !can_finish_swing(unit, goals.point[at].distance(unit.position()), goals.target_radius[at]) {
                finishing ^= 1 << at;
            }
        }
        let aiming = in_sight(rows, around, goals, in_range | finishing);
        let attacking = aiming & (finishing | rows.values.cooldown.holding(first, 0));

        let rows = &mut chunk.rows;
        for at in ones(aiming) {
            let row = goals.row(at);
            aim(rows, row, goals.point[at] - rows.position[row], attacking >> at & 1 != 0);
        }
        for at in ones(steered & aimed & !aiming) {
            stop(rows, goals.row(at));
        }
        // A target that died in mid swing has no position.
        let lost = ones(goals.engaged & goals.chasing).filter(|&at| goals.point[at].is_nan());
        let lost = lost.fold(0, |lost, at| lost | 1 << at);
        goals.hold_still(aiming | lost);
    }
}

/// Those of the rows in a mask whose target no wall hides.
#[inline(always)]
fn in_sight(rows: &Rows, around: &Surroundings, goals: &Goals, mut mask: u64) -> u64 {
    for at in ones(if around.pathfinding().is_some() { mask } else { 0 }) {
        let row = goals.row(at);
        let Some(terrain) = around.sight_blockers(rows, row) else { continue };
        mask &= !(u64::from(!terrain.sees(rows.position[row], goals.point[at], goals.target_radius[at])) << at);
    }
    mask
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

/// Faces a target at this offset, and wants the attack state or not.
#[inline(always)]
fn aim(rows: &mut Rows, row: usize, offset: Vec2, attacks: bool) {
    // Adding zero turns -0 into 0.
    let aim = offset + Vec2::ZERO;
    if attacks != rows.has(row, unit::ATTACKS) || aim != rows.values.aim.get(row) {
        rows.values.aim.set(row, aim);
        flags::set(&mut rows.flags[row], unit::ATTACKS, attacks);
        rows.mark_dirty(row);
    }
}

/// Stops facing and attacking a target.
#[inline(always)]
pub(crate) fn stop(rows: &mut Rows, row: usize) {
    aim(rows, row, Vec2::ZERO, false);
}

/// Ends a swing, so that the next one starts its clip from the beginning.
pub(crate) fn end_swing(unit: &mut UnitMut) {
    if unit.has(unit::ATTACKS) {
        unit.set_flag(unit::ATTACKS, false);
        unit.set_flag(unit::AWAITING_STATE, true);
        unit.rows.values.swing_time.set(unit.row, 0);
        unit.mark_dirty();
    }
}
