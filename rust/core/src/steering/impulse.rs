//! Knock-back: a velocity that is added to a unit's own, in any state, and dies away.

use glam::Vec2;

use super::Goals;
use super::integration::Ends;
use crate::base::simd::ones;
use crate::storage::{Rows, UnitMut};

/// The seconds in which an impulse falls to 1/e. After a quarter of a second, 4% of it is left.
const DECAY_TIME: f32 = 0.08;

/// An impulse ends once it would carry the unit less than this many pixels farther.
const SPENT: f32 = 0.05;

/// Adds to a baked unit's knock-back. One of infinite mass is not moved.
pub(crate) fn add(unit: &mut UnitMut, velocity: Vec2) {
    if !unit.read().id().is_node() && unit.read().mass().is_finite() {
        let impulses = &mut unit.rows.values.impulse;
        impulses.set(unit.row, super::within_limits(impulses.get(unit.row) + velocity));
        super::places::release(unit.rows, unit.row);
        unit.rows.steered = true;
    }
}

/// Each impulse carries its unit `DECAY_TIME` times its velocity in all, however that is cut into steps.
#[inline]
pub(crate) fn apply(rows: &mut Rows, goals: &Goals, seconds: f32, ends: &mut Ends) {
    // The series of e^x, as `exp` differs from one platform to the next.
    let x = seconds.abs() / DECAY_TIME;
    let kept = 1.0 / (1.0 + x * (1.0 + x / 2.0 * (1.0 + x / 3.0)));
    for at in ones(goals.all() & !rows.values.impulse.holding(goals.rows.start, Vec2::ZERO)) {
        let before = rows.values.impulse.get(goals.row(at));
        let after = if before.length() * kept * DECAY_TIME < SPENT { Vec2::ZERO } else { before * kept };
        ends[at] += (before - after) * DECAY_TIME;
        rows.values.impulse.set(goals.row(at), after);
        rows.steered = true;
    }
}
