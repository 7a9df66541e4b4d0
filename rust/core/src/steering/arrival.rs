//! Ends the command of each unit that has reached its point, or is as near as the crowd there lets it get.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec2;

use super::integration::{Ends, free_step};
use super::separation::{Forces, Separation};
use super::{Goals, desired_velocity};
use crate::base::simd::ones;
use crate::nav::Obstacles;
use crate::storage::{Command, Rows, What};

/// A unit that makes less than this part of its step checks whether there is room for it at its point.
const HELD_UP: f32 = 0.3;

/// How far round the point it checks, as a part of its own distance.
const CHECK_RADIUS: f32 = 0.6;

pub(crate) struct Surroundings<'a> {
    pub separation: &'a Separation,
    pub walls: Option<&'a Obstacles>,
}

#[inline]
pub(crate) fn report(
    rows: &mut Rows,
    goals: &Goals,
    forces: &Forces,
    around: &Surroundings,
    seconds: f32,
    ends: &Ends,
) {
    for at in ones(goals.walking) {
        let row = goals.row(at);
        let step = free_step(rows.flags[row], rows.velocity[row], seconds);
        let is_slow = (ends[at] - rows.position[row]).dot(step) < HELD_UP * step.length_squared();
        let is_held_up = forces.blocked[at] > 0.0 && seconds > 0.0 && is_slow;
        if ends[at] == goals.point[at] || is_held_up && has_no_room(rows, row, goals.point[at], around) {
            rows.values.command.set(row, Command::None);
            desired_velocity::set_one(rows, row, Vec2::ZERO);
            rows.report(row, 0, What::DestinationReached);
        }
    }
}

/// Whether others fill the point and eight spots round it.
#[inline(never)]
fn has_no_room(rows: &Rows, row: usize, point: Vec2, around: &Surroundings) -> bool {
    let start = rows.position[row];
    let radius = rows.values.radius.get(row);
    let walls = around.walls.filter(|_| rows.values.blocked_by_obstacles.get(row));
    let walled_off = |spot: Vec2| walls.is_some_and(|walls| walls.slide(point, spot) != spot);
    let taken = |spot: Vec2| around.separation.is_taken(spot, radius, start);
    let back = (start - point) * CHECK_RADIUS;
    let aside = back.perp();
    let offsets = [back, (back + aside) * FRAC_1_SQRT_2, (back - aside) * FRAC_1_SQRT_2, aside];
    let mut ring = offsets.into_iter().flat_map(|offset| [point - offset, point + offset]);
    taken(point) && ring.all(|spot| taken(spot) || walled_off(spot)) && !walled_off(start)
}
