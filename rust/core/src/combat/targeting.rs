//! Chooses each engaged unit's enemy, which takes the place of its command's goal.

use glam::Vec2;

use super::attack;
use crate::base::id::UnitId;
use crate::base::simd::{BLOCK, mask, matching, ones, vectorised};
use crate::base::time::Ticks;
use crate::spatial::bvh::{Nearest, among};
use crate::spatial::{Circle, QueryIndex};
use crate::steering::{Goals, Target, desired_velocity};
use crate::storage::flags::unit;
use crate::storage::{Chunk, Command, Rows, UnitMut};

/// Has a unit go for the nearest unit of these teams, while there is one this near. No teams ends that.
pub(crate) fn engage(unit: &mut UnitMut, teams: u32, max_distance: f32) {
    let stops_fighting = teams == 0 && is_fighting(unit);
    unit.rows.values.engage_teams.set(unit.row, teams);
    unit.rows.values.engage_distance.set(unit.row, if teams == 0 { f32::INFINITY } else { max_distance });
    if stops_fighting {
        halt(unit);
    }
}

/// Whether it is engaged, and has a target.
pub(crate) fn is_fighting(unit: &UnitMut) -> bool {
    unit.rows.values.engage_teams.get(unit.row) != 0 && unit.read().target() != UnitId::NONE
}

/// Stops a unit at once: it lets go of its target, and ends its attack.
pub(crate) fn halt(unit: &mut UnitMut) {
    unit.rows.values.target.set(unit.row, UnitId::NONE);
    attack::aim(unit.rows, unit.row, None);
    desired_velocity::set_one(unit.rows, unit.row, Vec2::ZERO);
}

pub(crate) fn any_engaged(rows: &Rows) -> bool {
    rows.values.engage_teams.stored().any(|&teams| teams != 0)
}

vectorised! {
    /// Gives each engaged row that has an enemy that goal, and then stores every row's target.
    pub(crate) fn choose(chunk: &mut Chunk, index: &QueryIndex, time: Ticks, goals: &mut Goals) {
        let present = matching(&chunk.rows.flags[goals.rows.clone()], unit::DESPAWNED, 0);
        goals.engaged = present & !chunk.rows.values.engage_teams.holding(goals.rows.start, 0);
        chunk.rows.steered |= goals.engaged != 0;
        for at in ones(goals.engaged) {
            let mut unit = chunk.unit_mut(goals.row(at));
            let enemy = if unit.has(unit::DEAD) { None } else { choose_enemy(&mut unit, index, time) };
            match enemy {
                Some(enemy) => goals.chase(at, enemy),
                // Until its first enemy comes, a unit with no command keeps the velocity that the game gave it.
                None if is_fighting(&unit) && unit.rows.values.command.get(unit.row) == Command::None => goals.halt(at),
                None => {}
            }
        }
        store_targets(&mut chunk.rows, goals);
    }
}

#[inline(always)]
fn store_targets(rows: &mut Rows, goals: &Goals) {
    let spare = &mut [UnitId::NONE; BLOCK];
    let stored = rows.values.target.block(goals.rows.start, spare);
    let differing = mask(&std::array::from_fn(|at| u8::from(stored[at] != goals.target_id[at])));
    for at in ones(differing & (goals.chasing | goals.walking | goals.halted)) {
        rows.values.target.set(goals.row(at), goals.target_id[at]);
    }
}

#[inline(never)]
fn choose_enemy(unit: &mut UnitMut, index: &QueryIndex, time: Ticks) -> Option<Target> {
    let as_target = |circle: Circle| Target { centre: circle.centre, radius: circle.radius, id: circle.id };
    let position = unit.read().position();
    let teams = unit.rows.values.engage_teams.get(unit.row);
    let last_id = unit.read().target();
    let last = index.get(last_id).filter(|last| among(teams, last.team));
    let mid_swing = last_id != UnitId::NONE && attack::continues_swing(unit, time);
    if mid_swing {
        let kept = last.map(as_target);
        if unit.has(unit::IN_PASS) {
            // The swing cannot be cut short, so it ends on the target that it began on, even one that has died.
            return Some(kept.unwrap_or(Target { centre: Vec2::NAN, radius: 0.0, id: last_id }));
        }
        if kept.is_some_and(|kept| attack::reaches(unit.read(), position.distance(kept.centre), kept.radius)) {
            return kept;
        }
    }
    let mut nearest = Nearest::new(position, unit.rows.values.engage_distance.get(unit.row), teams, unit.read().id());
    // The last target is likely to be nearest again, and starting from it prunes most of the search.
    if let Some(last) = last {
        nearest.offer(last);
    }
    index.find_nearest(&mut nearest);
    if mid_swing {
        attack::break_off(unit);
    }
    nearest.found.map(as_target)
}
