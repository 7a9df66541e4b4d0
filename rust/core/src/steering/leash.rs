//! Sends an engaged unit back to where its fight began, once it has been drawn too far from there or the fight is over.

use glam::Vec2;

use super::{Goals, desired_velocity};
use crate::base::id::UnitId;
use crate::base::simd::ones;
use crate::storage::flags::unit;
use crate::storage::{Command, NO_POINT, Rows, UnitMut};

/// After this many checks at which it has got nowhere, a unit counts as back.
const MAX_STUCK_CHECKS: u8 = 6;

/// An infinite length takes the leash off, and stops a unit that was on its way back.
pub(crate) fn set(unit: &mut UnitMut, length: f32) {
    let row = unit.row;
    unit.rows.values.leash.set(row, length);
    if length == f32::INFINITY && unit.rows.values.leash_anchor.get(row) != NO_POINT {
        unit.rows.values.leash_anchor.set(row, NO_POINT);
        unit.rows.values.is_called_back.set(row, false);
        desired_velocity::set_one(unit.rows, row, Vec2::ZERO);
    }
}

/// Comes after targeting, whose choice it may overrule.
#[inline]
pub(crate) fn apply(rows: &mut Rows, goals: &mut Goals) {
    for at in ones(goals.engaged & !rows.values.leash.holding(goals.rows.start, f32::INFINITY)) {
        let row = goals.row(at);
        if rows.has(row, unit::DEAD) {
            continue;
        }
        let position = rows.position[row];
        let values = &mut rows.values;
        let has_enemy = (goals.chasing & !goals.commanded) >> at & 1 != 0;
        let has_command = values.command.get(row) != Command::None;
        if values.leash_anchor.get(row) == NO_POINT {
            values.leash_anchor.set(row, if has_enemy { position } else { NO_POINT });
            continue;
        }

        values.resume_velocity.set(row, Vec2::ZERO);
        let anchor = values.leash_anchor.get(row);
        let distance = position.distance(anchor);
        let is_called_back = values.is_called_back.get(row) || has_enemy && distance > values.leash.get(row);
        if has_enemy && !is_called_back {
            continue;
        }
        // A unit whose fight ended by itself goes on with its command, if it has one.
        let cannot_get_back = values.stuck_checks.get(row) >= MAX_STUCK_CHECKS || values.route.get(row).unreachable;
        let is_back = distance <= values.radius.get(row) / 16.0 || cannot_get_back || has_command && !is_called_back;
        values.is_called_back.set(row, is_called_back && !is_back);
        if is_back {
            values.leash_anchor.set(row, NO_POINT);
        }
        if !is_back {
            goals.walk_through(at, anchor);
            values.target.set(row, UnitId::NONE);
        } else if !has_command && !has_enemy {
            goals.halt(at);
        }
    }
}
