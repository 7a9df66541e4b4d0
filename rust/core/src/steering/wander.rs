//! Wandering: a unit walks to a random point near its home, pauses, and chooses another.

use glam::Vec2;

use super::{Goals, Surroundings};
use crate::base::hash::{any_direction, mix};
use crate::storage::{Command, NO_POINT, Rows, UnitMut};

/// How many points it tries, for one that no wall hides, before it takes the last as far as the wall.
const TRIES: u64 = 4;

/// After this many checks at which it has got nowhere, it gives a point up.
const MAX_STUCK_CHECKS: u8 = 3;

/// A number from 0 to 1.
fn random(bits: u64) -> f32 {
    (mix(bits) >> 40) as f32 / (1 << 24) as f32
}

/// Has a unit wander round where it stands. Its first pause is a random part of one, so that a crowd does
/// not set off all at once.
pub(crate) fn begin(unit: &mut UnitMut, radius: f32, pause: f32) {
    let row = unit.row;
    let home = super::within_limits(unit.read().position());
    super::commands::give(unit, Command::Wander(home));
    let first_pause = pause * random(unit.rows.ids[row].0 as u64);
    let values = &mut unit.rows.values;
    values.wander_radius.set(row, radius);
    values.wander_pause.set(row, pause);
    values.pause_left.set(row, first_pause);
}

/// Ends a walk, and starts the pause after it.
pub(super) fn pause(rows: &mut Rows, row: usize) {
    rows.values.destination.set(row, NO_POINT);
    rows.values.pause_left.set(row, rows.values.wander_pause.get(row));
}

pub(super) fn follow(rows: &mut Rows, around: &Surroundings, home: Vec2, goals: &mut Goals, at: usize) {
    let row = goals.row(at);
    let gives_up = rows.values.stuck_checks.get(row) >= MAX_STUCK_CHECKS || rows.values.route.get(row).unreachable;
    if gives_up && rows.values.destination.get(row) != NO_POINT {
        pause(rows, row);
        super::commands::forget_route(rows, row);
    }
    if rows.values.destination.get(row) == NO_POINT {
        let left = (rows.values.pause_left.get(row) - around.seconds.abs()).max(0.0);
        rows.values.pause_left.set(row, left);
        if left > 0.0 {
            return goals.halt(at);
        }
        let point = choose_point(rows, row, around, home);
        rows.values.destination.set(row, point);
    }
    goals.walk(at, rows.values.destination.get(row));
}

fn choose_point(rows: &Rows, row: usize, around: &Surroundings, home: Vec2) -> Vec2 {
    let position = rows.position[row];
    let range = rows.values.wander_radius.get(row);
    if position.distance(home) > range + rows.values.radius.get(row) {
        return home;
    }
    let seed = mix(rows.ids[row].0 as u64) ^ mix(bytemuck::cast(position)).rotate_left(32);
    let terrain = around.terrain.filter(|_| rows.values.blocked_by_obstacles.get(row));
    let mut reached = position;
    for attempt in 0..TRIES {
        let seed = mix(seed.wrapping_add(attempt)).rotate_left(32);
        let point = super::within_limits(home + any_direction(seed) * range * random(!seed).sqrt());
        let Some(hit) = terrain.and_then(|terrain| terrain.cast(position, point, rows.values.radius.get(row))) else {
            return point;
        };
        reached = position.lerp(point, hit.fraction * 0.9);
    }
    reached
}
