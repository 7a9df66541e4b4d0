//! Ends the command of each unit that has reached its point, or that shares it and is as near as the others let it get.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec2;

use super::integration::{Ends, free_step};
use super::separation::{Forces, Neighborhood};
use super::{Goals, Surroundings, desired_velocity, jams, wander};
use crate::base::simd::ones;
use crate::storage::{Command, Jam, NO_POINT, Rows, What};

/// A unit that makes less than this part of its step checks whether there is room for it at its point.
const HELD_UP: f32 = 0.3;

/// How far round the point it checks, as a part of its own distance.
const CHECK_RADIUS: f32 = 0.6;

/// For how many checks a unit that cannot see its point is stuck before it stops behind those that have arrived.
const WAIT_CHECKS: u8 = 2;

#[inline]
pub(crate) fn report(rows: &mut Rows, around: &Surroundings, goals: &Goals, forces: &Forces, ends: &Ends) {
    for at in ones(goals.walking & goals.commanded) {
        let row = goals.row(at);
        let is_passing = goals.passing >> at & 1 != 0;
        let lands = !is_passing && ends[at] == goals.point[at];
        let step = free_step(rows.flags[row], rows.velocity[row], around.seconds);
        let is_slow = (ends[at] - rows.position[row]).dot(step) < HELD_UP * step.length_squared();
        let squeezes = || around.pathfinding().is_some() && rows.values.jam.get(row) == Jam::Squeezing;
        let is_held_up = forces.blocked[at] > 0.0 && around.seconds > 0.0 && (is_slow || squeezes());
        if !lands && !is_held_up {
            continue;
        }
        let destination = rows.values.destination.get(row);
        let near = around.neighborhood(rows, row).filter(|_| destination != NO_POINT);
        // A group that is too large for a room or a corridor comes to rest behind those that have arrived.
        let has_waited = squeezes() || is_passing && rows.values.stuck_checks.get(row) >= WAIT_CHECKS;
        let has_no_room = |near: &Neighborhood| {
            !is_passing && has_no_room(rows, row, around, near, goals.point[at])
                || has_waited && has_arrival(rows, row, near, near.position + step.normalize_or_zero() * near.radius)
        };
        if lands || near.as_ref().is_some_and(has_no_room) {
            let is_own = |near: Neighborhood| !near.has_bound_for(destination, near.position, 3.0 * near.radius);
            arrive(rows, row, lands && !rows.values.route.get(row).unreachable && near.is_some_and(is_own));
        }
    }
}

fn arrive(rows: &mut Rows, row: usize, is_on_own_point: bool) {
    desired_velocity::set_one(rows, row, Vec2::ZERO);
    jams::set_stuck_checks(rows, row, 0);
    match rows.values.command.get(row) {
        Command::Wander(_) => return wander::pause(rows, row),
        Command::Return(_) => {}
        _ if rows.values.route.get(row).unreachable => {}
        _ => rows.report(row, 0, What::DestinationReached),
    }
    rows.values.command.set(row, Command::None);
    rows.values.holds_place.set(row, is_on_own_point);
}

/// Whether the point is taken for good, by a unit that cannot move or by one with the same destination, and eight spots
/// round it are taken too.
#[inline(never)]
fn has_no_room(rows: &Rows, row: usize, around: &Surroundings, near: &Neighborhood, point: Vec2) -> bool {
    let walls = around.terrain.map(|terrain| terrain.walls).filter(|_| rows.values.blocked_by_obstacles.get(row));
    let walled_off = |spot: Vec2| walls.is_some_and(|walls| walls.slide(point, spot) != spot);
    let back = (near.position - point) * CHECK_RADIUS;
    let aside = back.perp();
    let offsets = [back, (back + aside) * FRAC_1_SQRT_2, (back - aside) * FRAC_1_SQRT_2, aside];
    let ring = || offsets.into_iter().flat_map(|offset| [point - offset, point + offset]);
    let destination = rows.values.destination.get(row);
    let is_taken_for_good = |spot: Vec2| has_arrival(rows, row, near, spot) || near.has_immovable(spot, near.radius);
    (near.has_bound_for(destination, point, near.radius) || is_taken_for_good(point))
        && ring().all(|spot| near.is_taken(spot, near.radius) || walled_off(spot))
        && !walled_off(near.position)
        // Where walls take up the ring, a queue on its way in would fill the rest. So those ahead must have arrived.
        && (!ring().any(walled_off) || is_taken_for_good(point + back))
}

/// Whether the row's circle, put on a spot, overlaps a unit that has arrived at its point. Units with no way to their
/// points all end at about one place, so for those any unit that stands counts.
#[inline(never)]
fn has_arrival(rows: &Rows, row: usize, near: &Neighborhood, spot: Vec2) -> bool {
    match rows.values.route.get(row).unreachable {
        true => near.has_still(spot, near.radius),
        false => near.has_arrived_at(rows.values.destination.get(row), spot, near.radius),
    }
}
