//! Ends the command of each unit that has reached its point, or that shares it and is as near as the others let it get.

use glam::Vec2;

use super::integration::{Ends, free_step};
use super::separation::{Forces, Neighborhood};
use super::{Goals, Surroundings, desired_velocity, jams, ring, wander};
use crate::base::simd::ones;
use crate::storage::{Command, Jam, NO_POINT, Rows, What};

/// A unit that makes less than this part of its step checks whether there is room for it at its point.
const HELD_UP: f32 = 0.3;

/// How far round the point it checks, as a part of its own distance.
const CHECK_RADIUS: f32 = 0.6;

/// For how many checks a unit that cannot see its point is stuck before it stops behind those that have arrived.
const WAIT_CHECKS: u8 = 2;

/// With pathfinding, a unit goes on while there is room within this part of its distance from the point. Otherwise a
/// crowd whose point is just past a door would stop in the door, and leave the rest outside.
const ROOM_RADIUS: f32 = 0.9;

/// After this many checks at which it is stuck before an immovable unit on its point, it stops whatever room is left.
const GIVE_UP_CHECKS: u8 = 12;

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
        let checks = rows.values.stuck_checks.get(row);
        let has_waited = squeezes() || is_passing && checks >= WAIT_CHECKS;
        let stops_short = |near: &Neighborhood| {
            let (point, ahead) = (goals.point[at], near.position + step.normalize_or_zero() * near.radius);
            let is_crowded = !is_passing && is_point_crowded(rows, row, around, near, point)
                || has_waited && has_arrival(rows, row, near, ahead);
            is_crowded && !has_room_nearer(rows, row, around, near)
                || checks >= GIVE_UP_CHECKS && is_before_immovable(near, destination, ahead)
        };
        if lands || near.as_ref().is_some_and(stops_short) {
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
fn is_point_crowded(rows: &Rows, row: usize, around: &Surroundings, near: &Neighborhood, point: Vec2) -> bool {
    let walls = around.terrain.map(|terrain| terrain.walls).filter(|_| rows.values.blocked_by_obstacles.get(row));
    let walled_off = |spot: Vec2| walls.is_some_and(|walls| walls.slide(point, spot) != spot);
    let back = (near.position - point) * CHECK_RADIUS;
    let destination = rows.values.destination.get(row);
    let is_taken_for_good = |spot: Vec2| has_arrival(rows, row, near, spot) || near.has_immovable(spot, near.radius);
    (near.has_bound_for(destination, point, near.radius) || is_taken_for_good(point))
        && ring(point, back).all(|spot| near.is_taken(spot, near.radius) || walled_off(spot))
        && !walled_off(near.position)
        // Where walls take up the ring, a queue on its way in would fill the rest. So those ahead must have arrived.
        && (!ring(point, back).any(walled_off) || is_taken_for_good(point + back))
}

/// Whether a row that finds its way could stand nearer to its point, in any of eight directions from that.
#[inline(never)]
fn has_room_nearer(rows: &Rows, row: usize, around: &Surroundings, near: &Neighborhood) -> bool {
    let terrain = around.sight_blockers(rows, row).filter(|_| !rows.values.route.get(row).unreachable);
    let Some(terrain) = terrain else { return false };
    let point = terrain.walls.push_out(rows.values.destination.get(row), terrain.walls.body_radius(near.radius));
    let Some(point) = point else { return false };
    ring(point, (near.position - point) * ROOM_RADIUS).any(|spot| {
        let spot = terrain.cast(point, spot, near.radius).map_or(spot, |hit| hit.point(point, spot));
        spot.distance(near.position) > 2.0 * near.radius && !near.is_taken(spot, near.radius)
    })
}

/// Whether an immovable unit stands on a nearby point, and that or another unit that stands still is on the spot ahead.
fn is_before_immovable(near: &Neighborhood, point: Vec2, ahead: Vec2) -> bool {
    near.position.distance(point) < jams::GOAL_RADIUS * near.radius
        && near.has_immovable(point, near.radius)
        && near.has_still(ahead, near.radius)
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
