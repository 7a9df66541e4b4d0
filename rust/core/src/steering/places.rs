//! A unit that has arrived on a point of its own keeps that place: it gives way to others, and then goes back.
//!
//! It remembers how far it has been pushed, and not the point, so a game that moves it moves its place too.

use glam::Vec2;

use super::integration::Ends;
use super::{Goals, desired_velocity};
use crate::base::simd::ones;
use crate::storage::flags::unit;
use crate::storage::{Command, Rows};

/// It eases back at this part of its speed, which is too little to hold up a unit that is passing.
const EASE_SPEED: f32 = 0.2;

/// Once it has been pushed this many of its radii away, it walks back.
const WALK_DISTANCE: f32 = 3.0;

/// Nearer than this many pixels counts as back.
const CLOSE_ENOUGH: f32 = 0.02;

#[inline(always)]
fn holding(rows: &Rows, goals: &Goals) -> u64 {
    goals.all() & rows.values.holds_place.holding(goals.rows.start, true)
}

pub(super) fn release(rows: &mut Rows, row: usize) {
    rows.values.holds_place.set(row, false);
    rows.values.displacement.set(row, Vec2::ZERO);
}

/// Moves each unit a little towards its place. One that has been given somewhere else to be gives its place up.
#[inline]
pub(crate) fn ease_back(rows: &mut Rows, goals: &Goals, seconds: f32, ends: &mut Ends) {
    for at in ones(holding(rows, goals)) {
        let row = goals.row(at);
        let has_goal = (goals.chasing | goals.walking | goals.halted) >> at & 1 != 0;
        let displacement = rows.values.displacement.get(row);
        if has_goal || rows.velocity[row] != Vec2::ZERO || rows.has(row, unit::DEAD | unit::DESPAWNED) {
            release(rows, row);
        } else if displacement.length() > CLOSE_ENOUGH && rows.has(row, unit::MOVES) {
            let most = desired_velocity::speed_of(rows, row) * EASE_SPEED * seconds.abs();
            ends[at] -= displacement.clamp_length_max(most);
        }
    }
}

/// Adds this step's move to each one's displacement.
#[inline]
pub(crate) fn track(rows: &mut Rows, goals: &Goals, ends: &Ends) {
    for at in ones(holding(rows, goals)) {
        let row = goals.row(at);
        let displacement = rows.values.displacement.get(row) + (ends[at] - rows.position[row]);
        rows.values.displacement.set(row, displacement);
        if displacement.length() > WALK_DISTANCE * rows.values.radius.get(row) {
            rows.values.command.set(row, Command::Return(super::within_limits(ends[at] - displacement)));
            rows.steered = true;
            release(rows, row);
        }
    }
}
