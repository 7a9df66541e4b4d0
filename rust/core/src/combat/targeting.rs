//! Chooses each engaged unit's enemy, which takes the place of its command's goal.

use glam::Vec2;

use super::attack;
use super::sight::Sight;
use crate::base::id::UnitId;
use crate::base::simd::{BLOCK, mask, matching, ones, vectorised};
use crate::spatial::bvh::{Nearest, among};
use crate::spatial::{Circle, QueryIndex};
use crate::steering::{Goals, Surroundings, Target, desired_velocity, leash};
use crate::storage::flags::unit;
use crate::storage::{Chunk, Command, Rows, UnitMut};

/// Has a unit go for the nearest unit of these teams, while there is one this near. No teams ends that.
pub(crate) fn engage(unit: &mut UnitMut, teams: u32, max_distance: f32, leash: f32) {
    let stops_fighting = teams == 0 && is_fighting(unit);
    unit.rows.values.engage_teams.set(unit.row, teams);
    unit.rows.values.engage_distance.set(unit.row, if teams == 0 { f32::INFINITY } else { max_distance });
    leash::set(unit, if teams == 0 { f32::INFINITY } else { leash });
    if stops_fighting {
        end_fight(unit);
    }
}

/// Whether it is engaged, and has a target.
pub(crate) fn is_fighting(unit: &UnitMut) -> bool {
    unit.rows.values.engage_teams.get(unit.row) != 0 && unit.read().target() != UnitId::NONE
}

/// A unit lets go of its target, ends its attack, and takes up the velocity that it had before the fight, if any.
pub(crate) fn end_fight(unit: &mut UnitMut) {
    unit.rows.values.target.set(unit.row, UnitId::NONE);
    attack::stop(unit.rows, unit.row);
    desired_velocity::set_one(unit.rows, unit.row, unit.rows.values.resume_velocity.get(unit.row));
    unit.rows.values.resume_velocity.set(unit.row, Vec2::ZERO);
}

pub(crate) fn any_engaged(rows: &Rows) -> bool {
    rows.values.engage_teams.stored().any(|&teams| teams != 0)
}

vectorised! {
    /// Gives each engaged row that has an enemy that goal, and then stores every row's target. `swinging` has a bit
    /// for each row that is in mid swing.
    pub(crate) fn choose(chunk: &mut Chunk, index: &QueryIndex, around: &Surroundings, swinging: u64, goals: &mut Goals) {
        let present = matching(&chunk.rows.flags[goals.rows.clone()], unit::DESPAWNED, 0);
        goals.engaged = present & !chunk.rows.values.engage_teams.holding(goals.rows.start, 0);
        chunk.rows.steered |= goals.engaged != 0;
        for at in ones(goals.engaged) {
            let mut unit = chunk.unit_mut(goals.row(at));
            let mid_swing = swinging >> at & 1 != 0 && unit.read().target() != UnitId::NONE;
            let swings_at_chased = goals.chasing >> at & 1 != 0 && goals.target_id[at] == unit.read().target();
            if mid_swing && swings_at_chased {
                continue;
            }
            let is_due = goals.due >> at & 1 != 0;
            let sight = around.sight_blockers(unit.rows, unit.row).map(|terrain| Sight::new(terrain, is_due));
            let enemy = if unit.has(unit::DEAD) { None } else { choose_enemy(&mut unit, index, sight, mid_swing) };
            let has_command = unit.rows.values.command.get(unit.row) != Command::None;
            if let Some(enemy) = enemy {
                if !has_command && !is_fighting(&unit) {
                    unit.rows.values.resume_velocity.set(unit.row, unit.read().velocity());
                }
                goals.chase(at, enemy);
            } else if !has_command && is_fighting(&unit) {
                end_fight(&mut unit);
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
fn choose_enemy(unit: &mut UnitMut, index: &QueryIndex, sight: Option<Sight>, mid_swing: bool) -> Option<Target> {
    let as_target = |circle: Circle| Target { centre: circle.centre, radius: circle.radius, id: circle.id };
    let position = unit.read().position();
    let teams = unit.rows.values.engage_teams.get(unit.row);
    let last_id = unit.read().target();
    let last = index.get(last_id).filter(|last| among(teams, last.team));
    if mid_swing {
        let kept = last.map(as_target);
        if unit.has(unit::IN_PASS) {
            // The swing cannot be cut short, so it ends on the target that it began on, even one that has died.
            return Some(kept.unwrap_or(Target { centre: Vec2::NAN, radius: 0.0, id: last_id }));
        }
        if kept.is_some_and(|kept| attack::can_finish_swing(unit.read(), position.distance(kept.centre), kept.radius)) {
            return kept;
        }
    }
    let own_id = unit.read().id();
    let accepts = |circle: Circle| {
        circle.is_target()
            && circle.id != own_id
            && sight.as_ref().is_none_or(|sight| sight.accepts(unit.read(), circle))
    };
    let mut nearest = Nearest::new(position, unit.rows.values.engage_distance.get(unit.row), teams, &accepts);
    // The last target is likely to be nearest again, and starting from it prunes most of the search.
    if let Some(last) = last {
        nearest.offer(last);
    }
    // A batch knows nothing of walls.
    if sight.is_some() {
        index.find_nearest(&mut nearest)
    } else {
        index.find_nearest_to(unit.read().id(), &mut nearest)
    }
    let found = sight.as_ref().map_or(nearest.found, Sight::nearest);
    if mid_swing {
        // The next target gets a whole swing of its own.
        attack::end_swing(unit);
    }
    found.map(as_target)
}
