//! Notices the units that are getting nowhere, and gets them going again.
//!
//! A unit slows or stops behind those ahead, which keeps a horde at its size. Three things end such a wait. The unit at
//! the front of a jam pushes through. Where pushes cancel out, as when two queues meet in a door, it squeezes past: it
//! ignores the push of all that can move, so that a jam always drains. And one that is held by units that cannot move
//! takes a `detour` or a `bypass` round them.

use glam::Vec2;

use super::separation::{Forces, Neighborhood};
use super::{CHECK_PERIOD, Goals, Surroundings, bypass, detour, lanes};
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

/// After this many, one at the front of a jam squeezes past whoever holds it, and one on a bypass gives that up.
const DEADLOCK_CHECKS: u8 = 8;

/// Within this many of its radii of a point that is taken by a unit that cannot move, a walker looks for no way round.
pub(super) const GOAL_RADIUS: f32 = 16.0;

/// Checks the rows that are due, and changes the goal and the push of each that is in a jam.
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
        if around.terrain.is_none() && rows.values.jam.get(row) == Jam::Pushing {
            continue;
        }
        let Some(near) = around.neighborhood(rows, row) else { continue };
        let anchored = near.anchored_in(near.position, detour::REACH * near.radius);
        let mut ignores_crowd = false;
        match rows.values.jam.get(row) {
            Jam::Pushing | Jam::Squeezing if is_deadlocked(rows, around, row) => ignores_crowd = true,
            Jam::None | Jam::Pushing => {}
            Jam::DetourRight => detour::turn_aside(&near, &anchored, goals, at, 1.0),
            Jam::DetourLeft => detour::turn_aside(&near, &anchored, goals, at, -1.0),
            Jam::Squeezing => ignores_crowd = can_squeeze(rows, around, &near, goals, at),
            Jam::Bypassing => match bypass::follow(rows, row, around, &near, goals.due >> at & 1 != 0) {
                Some(point) => {
                    goals.pass_through(at, point);
                    ignores_crowd = true;
                }
                None => rows.values.jam.set(row, Jam::Pushing),
            },
        }
        // Among walls the crowd presses hard enough to drive a unit past a guard in a door.
        if ignores_crowd || around.terrain.is_some() {
            let push = if ignores_crowd { Vec2::ZERO } else { forces.push[at] };
            forces.push[at] = push + near.push_off(&anchored, near.position + push);
        }
    }
}

fn check_progress(rows: &mut Rows, around: &Surroundings, goals: &Goals, at: usize) {
    let row = goals.row(at);
    let (values, velocity) = (&rows.values, rows.velocity[row]);
    let has_goal = (goals.chasing | goals.walking) >> at & 1 != 0;
    let is_watched = (has_goal || values.idle_when_blocked.get(row)) && rows.flags[row] & unit::MOVES != 0;
    let usual = velocity.length() * CHECK_PERIOD.max(around.seconds.abs());
    let moved = rows.position[row] - values.checked_position.get(row);
    let is_among_walls = has_goal && around.terrain.is_some();
    // A stuck unit that is driven back stays stuck, or two could drive each other through a door in turns.
    let is_driven_back = is_among_walls && moved.dot(velocity) < 0.0;
    // Two that block each other bounce by a step or two, which looks like progress if steps are long.
    let is_bouncing = || {
        let is_opposed = |near: Neighborhood| near.has_mover_against(near.position, 2.0 * near.radius, velocity);
        is_among_walls
            && moved.length() < 2.5 * velocity.length() * around.seconds.abs()
            && around.neighborhood(rows, row).is_some_and(is_opposed)
    };
    let checks = values.stuck_checks.get(row);
    let gets_on = match checks {
        0 => moved.length() >= STUCK_BELOW * usual,
        _ => moved.length() >= FREE_ABOVE * usual && !is_driven_back,
    };
    let checks = if !is_watched || gets_on && !is_bouncing() { 0 } else { checks.saturating_add(1) };
    rows.values.checked_position.set(row, if is_watched { rows.position[row] } else { Vec2::ZERO });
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
            true => near.has_anchored(goals.point[at], near.radius) && way.length() < GOAL_RADIUS * near.radius,
            false => {
                way.length() < goals.target_radius[at] + rows.values.attack_range.get(row).max(0.0) + 6.0 * near.radius
            }
        };

    if jam == Jam::Bypassing && !is_at_goal && rows.values.stuck_checks.get(row) < DEADLOCK_CHECKS {
        return jam;
    }
    let is_far = is_passing || way.length() > 6.0 * near.radius;
    let squeezes = has_waited && !is_at_goal && (is_far || pushes_on) && can_squeeze(rows, around, &near, goals, at);
    if !is_at_goal && let Some(jam) = detour::choose(rows, row, around, &near, direction, squeezes) {
        return jam;
    }
    if squeezes {
        return Jam::Squeezing;
    }
    let ahead = near.position + direction * 2.0 * near.radius;
    let may_push = match pushes_on {
        true => !near.has_mover_along(ahead, near.radius / 2.0, direction),
        false => is_far && !is_at_goal && around.terrain.is_some() && !near.is_taken(ahead, near.radius / 2.0),
    };
    if may_push && is_pressed { Jam::Pushing } else { Jam::None }
}

/// Whether a row has a way on, and has long got nowhere. A unit that is pushed off its way at a door heads back and
/// forth, so that neither it nor the other can tell from one step that they block each other.
fn is_deadlocked(rows: &Rows, around: &Surroundings, row: usize) -> bool {
    rows.values.stuck_checks.get(row) >= DEADLOCK_CHECKS
        && around.pathfinding().is_some()
        && !rows.values.route.get(row).unreachable
}

/// Whether the units in a row's way will not clear it by going on themselves.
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
    // It squeezes until it is quite past, or two could drive each other out of a door in turns.
    let is_squeezing = rows.values.jam.get(goals.row(at)) == Jam::Squeezing;
    near.has_mover_against(ahead, reach, direction)
        || is_squeezing && near.has_mover_against(near.position, near.radius, direction)
        || leads_queue()
}

/// Whether a row walks to a point, and does not wait behind those in its way.
fn pushes_on(rows: &Rows, goals: &Goals, at: usize) -> bool {
    goals.walking >> at & 1 != 0 && !rows.values.waits_its_turn.get(goals.row(at))
}
