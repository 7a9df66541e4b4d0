//! Notices the units that are getting nowhere, and gets them going again.
//!
//! A unit slows or stops behind those ahead, which keeps a horde at its size. Three things end such a wait. The unit at
//! the front of a jam pushes through. Where pushes cancel out, as when two queues meet in a door, it squeezes past: it
//! ignores the others' push, so that a jam always drains. And one that is held by units that cannot move walks round
//! them.

use glam::Vec2;

use super::separation::{Forces, Neighborhood};
use super::{CHECK_PERIOD, Goals, Surroundings, lanes};
use crate::base::simd::ones;
use crate::storage::flags::unit;
use crate::storage::{Jam, Rows};

/// Between two checks, a unit that covers less than the first part of its usual distance is stuck, and one that covers
/// more than the second is not. In between it stays as it was, so that it does not flicker.
const STUCK_BELOW: f32 = 0.2;
const FREE_ABOVE: f32 = 0.4;

/// After this many checks at which it is stuck, a unit with `idle_when_blocked` is idle.
const IDLE_CHECKS: u8 = 2;

/// After this many, one that pushing has not freed squeezes past. Only walls make that necessary.
const SQUEEZE_CHECKS: u8 = 3;

/// After this many checks on a detour, it stops looking for a way round.
const MAX_DETOUR_CHECKS: u8 = 80;

/// The turns that a detour tries, as cosine and sine: 0 to 120 degrees.
const TURNS: [Vec2; 5] =
    [Vec2::X, Vec2::new(0.866, 0.5), Vec2::new(0.5, 0.866), Vec2::new(0.0, 1.0), Vec2::new(-0.5, 0.866)];

/// Checks the rows that are due, turns those that are on a detour aside, and takes the push off those that squeeze.
#[inline]
pub(crate) fn resolve(rows: &mut Rows, around: &Surroundings, forces: &mut Forces, goals: &mut Goals) {
    if around.separation.is_none() && around.terrain.is_none() && around.seconds != 0.0 {
        // No checks run while nothing can hold a unit up, so one that was held up is let go here.
        for at in ones(goals.all() & rows.values.is_blocked_idle.holding(goals.rows.start, true)) {
            set_stuck_checks(rows, goals.row(at), 0);
        }
    }
    for at in ones(goals.due) {
        check_progress(rows, around, goals, at);
        let row = goals.row(at);
        let new_point_checks = rows.values.new_point_checks.get(row).saturating_sub(1);
        rows.values.new_point_checks.set(row, new_point_checks);
        if new_point_checks == 0 {
            // Units that pushed on along a closed lane would be crushed against the wall.
            let is_cut_off = lanes::is_cut_off(rows, around, row);
            rows.values.waits_its_turn.set(row, is_cut_off);
        }
        let jam = choose(rows, around, goals, at, forces.blocked[at] > 0.0);
        rows.values.jam.set(row, jam);
    }
    let jammed = (goals.chasing | goals.walking) & !rows.values.jam.holding(goals.rows.start, Jam::None);
    goals.pushing = jammed;
    for at in ones(jammed) {
        let row = goals.row(at);
        let side = match rows.values.jam.get(row) {
            Jam::DetourRight => 1.0,
            Jam::DetourLeft => -1.0,
            Jam::Squeezing => {
                // It looks in every step, or it could pass through a guard between two checks.
                if around.neighborhood(rows, row).is_some_and(|near| can_squeeze(rows, around, &near, goals, at)) {
                    forces.push[at] = Vec2::ZERO;
                }
                continue;
            }
            Jam::None | Jam::Pushing => continue,
        };
        let Some(near) = around.neighborhood(rows, row) else { continue };
        let way = goals.point[at] - near.position;
        match first_free_turn(&near, way.normalize_or_zero(), side) {
            0 => {}
            turn => goals.pass_through(at, near.position + turned(way, turn.min(TURNS.len() - 1), side)),
        }
    }
}

fn check_progress(rows: &mut Rows, around: &Surroundings, goals: &Goals, at: usize) {
    let row = goals.row(at);
    let values = &mut rows.values;
    let has_goal = (goals.chasing | goals.walking) >> at & 1 != 0;
    let is_watched = (has_goal || values.idle_when_blocked.get(row)) && rows.flags[row] & unit::MOVES != 0;
    let usual = rows.velocity[row].length() * CHECK_PERIOD.max(around.seconds.abs());
    let moved = rows.position[row] - values.checked_position.get(row);
    // A stuck unit that is driven back stays stuck, or two could drive each other through a door in turns.
    let is_driven_back = has_goal && around.terrain.is_some() && moved.dot(rows.velocity[row]) < 0.0;
    let checks = match values.stuck_checks.get(row) {
        _ if !is_watched || moved.length() >= FREE_ABOVE * usual && !is_driven_back => 0,
        0 if moved.length() >= STUCK_BELOW * usual => 0,
        checks => checks.saturating_add(1),
    };
    values.checked_position.set(row, if is_watched { rows.position[row] } else { Vec2::ZERO });
    set_stuck_checks(rows, row, checks);
}

pub(super) fn set_stuck_checks(rows: &mut Rows, row: usize, checks: u8) {
    let values = &mut rows.values;
    values.stuck_checks.set(row, checks);
    let idles = checks >= IDLE_CHECKS && values.idle_when_blocked.get(row);
    if idles != values.is_blocked_idle.get(row) {
        values.is_blocked_idle.set(row, idles);
        rows.mark_dirty(row);
    }
}

/// How a row deals with those in its way until its next check. `is_pressed` says whether it overlaps any of them.
fn choose(rows: &mut Rows, around: &Surroundings, goals: &Goals, at: usize, is_pressed: bool) -> Jam {
    let row = goals.row(at);
    let jam = rows.values.jam.get(row);
    let is_stuck = rows.values.stuck_checks.get(row) > 0;
    let is_walking = goals.walking >> at & 1 != 0;
    let has_goal = is_walking || goals.chasing >> at & 1 != 0;
    let pushes_on = pushes_on(rows, goals, at);
    let has_waited =
        around.terrain.is_some() && (jam == Jam::Squeezing || rows.values.stuck_checks.get(row) >= SQUEEZE_CHECKS);
    let is_held = is_stuck && is_pressed || has_waited && pushes_on || jam != Jam::None;
    let Some(near) = (has_goal && is_held).then(|| around.neighborhood(rows, row)).flatten() else {
        if !is_stuck {
            rows.values.detour_checks.set(row, 0);
        }
        return Jam::None;
    };
    let way = goals.point[at] - near.position;
    let direction = way.normalize_or_zero();
    let is_passing = (goals.passing & !goals.ending) >> at & 1 != 0;
    // Those round a chaser's target are where it wants to be, and so is whatever stands on a walker's point.
    let is_at_goal = !is_passing
        && match is_walking {
            true => near.has_anchored(goals.point[at], near.radius) && way.length() < 16.0 * near.radius,
            false => {
                way.length() < goals.target_radius[at] + rows.values.attack_range.get(row).max(0.0) + 6.0 * near.radius
            }
        };

    let detour_checks = rows.values.detour_checks.get(row);
    if !is_at_goal && detour_checks < MAX_DETOUR_CHECKS {
        let [right, left] = [1.0, -1.0].map(|side| first_free_turn(&near, direction, side));
        // A detour keeps its side while there is anything left to go round, or the unit would turn back at each dent.
        let is_detouring = matches!(jam, Jam::DetourRight | Jam::DetourLeft);
        if right > 0 || is_detouring && near.has_anchored(near.position + direction * near.radius, 3.0 * near.radius) {
            rows.values.detour_checks.set(row, detour_checks + 1);
            let is_wedged = rows.values.stuck_checks.get(row) % 4 == 3;
            return match jam {
                Jam::DetourRight if is_wedged => Jam::DetourLeft,
                Jam::DetourLeft if is_wedged => Jam::DetourRight,
                Jam::DetourRight | Jam::DetourLeft => jam,
                _ if left < right => Jam::DetourLeft,
                _ => Jam::DetourRight,
            };
        }
    }
    let is_far = is_passing || way.length() > 6.0 * near.radius;
    if has_waited && !is_at_goal && (is_far || pushes_on) && can_squeeze(rows, around, &near, goals, at) {
        return Jam::Squeezing;
    }
    let ahead = near.position + direction * 2.0 * near.radius;
    let may_push = match pushes_on {
        true => !near.has_mover_along(ahead, near.radius / 2.0, direction),
        false => is_far && !is_at_goal && around.terrain.is_some() && !near.is_taken(ahead, near.radius / 2.0),
    };
    if may_push && is_pressed { Jam::Pushing } else { Jam::None }
}

/// Whether the units in a row's way will not clear it by going on themselves, and are not ones that it must go round.
fn can_squeeze(rows: &Rows, around: &Surroundings, near: &Neighborhood, goals: &Goals, at: usize) -> bool {
    let direction = (goals.point[at] - near.position).normalize_or_zero();
    let (ahead, reach) = (near.position + direction * near.radius, near.radius / 2.0);
    // Without pathfinding it may be a wall that holds the unit.
    let leads_queue = || {
        pushes_on(rows, goals, at)
            && around.pathfinding().is_some()
            && (rows.values.stuck_checks.get(goals.row(at)) > 0 || near.is_taken(near.position, 1.5 * near.radius))
            && !near.has_mover_along(ahead, reach, direction)
    };
    // It keeps well clear of units that cannot move, or it could drive the unit before it past one.
    let is_near_anchored = || near.has_anchored(ahead + direction * near.radius, 2.0 * near.radius);
    (near.has_mover_against(ahead, reach, direction) || leads_queue()) && !is_near_anchored()
}

/// Whether a row walks to a point, and does not wait behind those in its way.
fn pushes_on(rows: &Rows, goals: &Goals, at: usize) -> bool {
    goals.walking >> at & 1 != 0 && !rows.values.waits_its_turn.get(goals.row(at))
}

fn turned(way: Vec2, turn: usize, side: f32) -> Vec2 {
    way.rotate(TURNS[turn] * Vec2::new(1.0, side))
}

/// The index of the least of [`TURNS`] to one side that leads clear of units that cannot move.
fn first_free_turn(near: &Neighborhood, direction: Vec2, side: f32) -> usize {
    let is_free = |&turn: &usize| {
        !near.has_anchored(near.position + turned(direction, turn, side) * near.radius, near.radius * 0.8)
    };
    (0..TURNS.len()).find(is_free).unwrap_or(TURNS.len())
}
