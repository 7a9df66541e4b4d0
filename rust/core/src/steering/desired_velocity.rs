//! Sets the velocity of each unit that has a goal: its `move_speed`, as its effects change it, towards that.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::goals::{Goals, bytes_of_mask};
use crate::base::limits::MAGNITUDE;
use crate::base::simd::{BLOCK, ones, vectorised};
use crate::clip::{Heading, STILL};
use crate::storage::Rows;
use crate::storage::flags::unit;

#[inline(always)]
fn speed(move_speed: f32) -> f32 {
    move_speed.clamp(0.0, MAGNITUDE)
}

/// A row's speed under a command, as its effects change it.
#[inline(always)]
pub(crate) fn speed_of(rows: &Rows, row: usize) -> f32 {
    speed(rows.values.move_speed.get(row) * rows.values.speed_factor.get(row))
}

vectorised! {
    /// A unit slows so as not to overshoot a target, or a point on its way.
    pub(crate) fn set(rows: &mut Rows, goals: &Goals, seconds: f32) {
        for at in ones(goals.halted) {
            set_one(rows, goals.row(at), Vec2::ZERO);
        }
        if goals.chasing | goals.walking == 0 {
            return;
        }
        let moving = bytes_of_mask(goals.chasing | goals.walking);
        let brakes = bytes_of_mask(goals.chasing | goals.passing);
        let spare = &mut [0.0; BLOCK];
        let speeds = rows.values.move_speed.block(goals.rows.start, spare);
        let spare = &mut [0.0; BLOCK];
        let factors = rows.values.speed_factor.block(goals.rows.start, spare);
        let count = goals.rows.len().min(BLOCK);
        let flags = &mut rows.flags[goals.rows.start..][..count];
        let velocities = &mut rows.velocity[goals.rows.start..][..count];
        let positions = &rows.position[goals.rows.start..][..count];
        let headings = &rows.heading[goals.rows.start..][..count];
        // Roots and divisions are slow, and overlap best in a short loop of their own.
        let mut scales = [0.0; BLOCK];
        for at in 0..count {
            let distance = goals.point[at].distance(positions[at]);
            let full_speed = speed(speeds[at] * factors[at]);
            let overshoots = (brakes[at] != 0) & (full_speed * seconds > distance);
            let scale = select_unpredictable(overshoots, seconds.recip(), full_speed / distance);
            scales[at] = select_unpredictable(distance > 1e-12, scale, 0.0);
        }
        let mut any_flags = 0;
        for at in 0..count {
            // Adding zero turns -0 into 0.
            let desired = (goals.point[at] - positions[at]) * scales[at] + Vec2::ZERO;
            let before = velocities[at];
            let moves = moving[at] != 0;
            velocities[at].x = select_unpredictable(moves, desired.x, before.x);
            velocities[at].y = select_unpredictable(moves, desired.y, before.y);
            flags[at] |= u16::from(moves & is_visible_change(flags[at], headings[at], before, desired)) * unit::DIRTY;
            any_flags |= flags[at];
        }
        rows.dirty |= any_flags & unit::DIRTY != 0;
    }
}

/// Sets a velocity, and has facing and state chosen again only if that could change them.
#[inline(always)]
pub(crate) fn set_one(rows: &mut Rows, row: usize, velocity: Vec2) {
    let before = std::mem::replace(&mut rows.velocity[row], velocity);
    if is_visible_change(rows.flags[row], rows.heading[row], before, velocity) {
        rows.mark_dirty(row);
    }
}

/// Whether a change of velocity could change a unit's facing or state.
#[inline(always)]
fn is_visible_change(flags: u16, heading: Heading, before: Vec2, now: Vec2) -> bool {
    let moves = |velocity: Vec2| velocity.length_squared() > STILL * STILL;
    let ends_manual_flip = (flags & unit::HAND_FLIP != 0) & ((before.x != now.x) | (before.y != now.y));
    (moves(before) != moves(now)) | moves(now) & (heading.flipped_by(now) != 0) | ends_manual_flip
}
