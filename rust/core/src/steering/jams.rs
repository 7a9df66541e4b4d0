//! Notices the units that are getting nowhere, and gets them going again.
//!
//! A unit slows or stops behind those ahead, which keeps a horde at its size. Two things end such a wait. The unit at
//! the front of a jam pushes through, so that a jam always drains. And one that is held by units that cannot move
//! walks round them.

use glam::Vec2;

use super::separation::{Forces, Neighborhood};
use super::{CHECK_PERIOD, Goals, Surroundings};
use crate::base::simd::ones;
use crate::storage::flags::unit;
use crate::storage::{Jam, Rows};

/// Between two checks, a unit that covers less than the first part of its usual distance is stuck, and one that covers
/// more than the second is not. In between it stays as it was, so that it does not flicker.
const STUCK_BELOW: f32 = 0.2;
const FREE_ABOVE: f32 = 0.4;

/// After this many checks at which it is stuck, a unit with `idle_when_blocked` is idle.
const IDLE_CHECKS: u8 = 2;

/// After this many checks on a detour, it stops looking for a way round.
const MAX_DETOUR_CHECKS: u8 = 80;

/// The turns that a detour tries, as cosine and sine: 0 to 120 degrees.
const TURNS: [Vec2; 5] =
    [Vec2::X, Vec2::new(0.866, 0.5), Vec2::new(0.5, 0.866), Vec2::new(0.0, 1.0), Vec2::new(-0.5, 0.866)];

/// Checks the rows that are due, and turns those that are on a detour aside.
#[inline]
pub(crate) fn resolve(rows: &mut Rows, around: &Surroundings, forces: &Forces, goals: &mut Goals) {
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
            rows.values.is_led.set(row, false);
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
    let covered = rows.position[row].distance(values.checked_position.get(row));
    let checks = match values.stuck_checks.get(row) {
        _ if !is_watched || covered >= FREE_ABOVE * usual => 0,
        0 if covered >= STUCK_BELOW * usual => 0,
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
    let near = (has_goal && (is_stuck && is_pressed || jam != Jam::None)).then(|| around.neighborhood(rows, row));
    let Some(near) = near.flatten() else {
        if !is_stuck {
            rows.values.detour_checks.set(row, 0);
        }
        return Jam::None;
    };
    let way = goals.point[at] - near.position;
    let direction = way.normalize_or_zero();
    let is_passing = goals.passing >> at & 1 != 0;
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
    let ahead = near.position + direction * 2.0 * near.radius;
    let may_push = match is_walking && !rows.values.is_led.get(row) {
        true => !near.has_mover_along(ahead, near.radius / 2.0, direction),
        false => {
            (is_passing || way.length() > 6.0 * near.radius)
                && !is_at_goal
                && around.terrain.is_some()
                && !near.is_taken(ahead, near.radius / 2.0)
        }
    };
    if may_push && is_pressed { Jam::Pushing } else { Jam::None }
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
