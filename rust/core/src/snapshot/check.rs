//! Refuses rows that play could not have made and later steps could not bear, and works out what is not saved.

use glam::{Mat2, Vec2};

use super::cells::Cells;
use super::format_v1::{Header, LAYER_FLAGS, UNIT_FLAGS};
use super::{SnapshotError, require};
use crate::base::limits::MAGNITUDE;
use crate::base::time::Ticks;
use crate::clip::Heading;
use crate::kind::Kind;
use crate::storage::Command;
use crate::storage::flags::unit;
use crate::storage::{Column, Rows};

/// No span in the table is longer, and the sum of a few cannot overflow.
const LONGEST: Ticks = 1 << 60;

/// Steps may carry a unit past the limit on what can be set, but nowhere near this.
const FARTHEST: f32 = 1e30;

/// It looks at every value, with no early way out, and so is vectorised.
#[inline(always)]
fn all<C: Cells>(column: &C, holds: impl Fn(C::Value) -> bool) -> bool {
    let (own, shared) = column.parts();
    own.iter().fold(shared.is_none_or(&holds), |all, &value| all & holds(value))
}

#[inline(always)]
fn within(limit: f32) -> impl Fn(Vec2) -> bool + Copy {
    move |vector| (vector.x.abs() <= limit) & (vector.y.abs() <= limit)
}

pub(super) fn table(chunks: &mut [Rows], kind: &Kind, header: &Header) -> Result<(), SnapshotError> {
    let mut before = None;
    for rows in chunks {
        let ascends = before < rows.order.first().copied() && rows.order.is_sorted_by(|a, b| a < b);
        before = rows.order.last().copied();
        require(ascends && before < Some(header.next_order), "its units are out of order")?;
        require(numbers_are_sound(rows), "a number is out of range")?;
        require(times_are_sound(rows), "a time is out of range")?;
        require(states_are_sound(rows, kind), "a state or a flag is unknown")?;
        require(layers_are_sound(rows, kind), "a frame is out of range")?;
        let known = |order| match order {
            Command::None => true,
            Command::MoveTo(goal) => within(FARTHEST)(goal),
            Command::Chase(place) => place < header.chase_targets.len() as u64,
        };
        require(all(&rows.values.command, known), "an order is unknown")?;
        derive(rows, kind);
    }
    Ok(())
}

fn numbers_are_sound(rows: &Rows) -> bool {
    let values = &rows.values;
    let numbers = [&values.health, &values.custom, &values.move_speed, &values.attack_range];
    all(&rows.position, within(FARTHEST))
        && all(&rows.velocity, within(2.0 * MAGNITUDE))
        && [&values.facing, &values.scale, &values.aim].into_iter().all(|column| all(column, Vec2::is_finite))
        && numbers.into_iter().all(|column| all(column, |number| !number.is_nan()))
        && [&values.radius, &values.mass, &values.sight].into_iter().all(|column| all(column, |size| size >= 0.0))
        && all(&values.rotation, f32::is_finite)
        && all(&values.tint, |tint| !tint.is_nan())
        && all(&values.team, |team| team < 32)
}

fn times_are_sound(rows: &Rows) -> bool {
    let values = &rows.values;
    let from = |least: Ticks| move |column: &Column<Ticks>| all(column, |time| (least..=LONGEST).contains(&time));
    [&values.lifetime, &values.corpse_time, &values.decay].into_iter().all(from(-LONGEST))
        && [&values.flash, &values.swing].into_iter().chain(&rows.hold_timers).all(from(0))
}

fn states_are_sound(rows: &Rows, kind: &Kind) -> bool {
    let count = kind.state_names().count() as u32;
    let known = |states: u64| states.checked_shr(count).is_none_or(|unknown| unknown == 0);
    all(&rows.state, |state| u32::from(state.0) < count.max(1))
        && all(&rows.values.held, known)
        && all(&rows.values.triggered, known)
        && all(&rows.heading, |heading| usize::from(heading.0) < Heading::COUNT)
        && all(&rows.flags, |flags| flags & !UNIT_FLAGS == 0)
}

fn layers_are_sound(rows: &Rows, kind: &Kind) -> bool {
    rows.tracks.iter().zip(&kind.layers).all(|(track, layer)| {
        let cels = layer.clips.cels().len() as u32;
        all(&track.cel, |cel| cel < cels)
            && all(&track.left, |left| (-LONGEST / 8..=LONGEST / 8).contains(&left))
            && all(&track.flags, |flags| flags & !LAYER_FLAGS == 0)
            && all(&track.speed_scale, f32::is_finite)
            && all(&track.custom_speed, f32::is_finite)
    })
}

/// Sets a flag in the rows whose value calls for it.
#[inline(always)]
fn mark<C: Cells>(flags: &mut [u16], flag: u16, column: &C, wanted: impl Fn(C::Value) -> bool) {
    let (own, shared) = column.parts();
    flags.iter_mut().zip(own).for_each(|(flags, &value)| *flags |= u16::from(wanted(value)) * flag);
    if shared.is_some_and(wanted) {
        flags[own.len()..].iter_mut().for_each(|flags| *flags |= flag);
    }
}

fn derive(rows: &mut Rows, kind: &Kind) {
    let ranked = kind.states.as_ref().map(|states| &states.ranked);
    let Rows { flags, values, .. } = rows;
    mark(flags, unit::MOVES, &rows.state, |state| ranked.is_none_or(|ranked| ranked[state.index()].can_move));
    mark(flags, unit::DEAD, &values.health, |health| health <= 0.0);
    mark(flags, unit::FLASHING, &values.flash, |flash| flash > 0);
    let basis = |row: usize| Mat2::from_scale_angle(values.scale.get(row), values.rotation.get(row));
    let differing = values.scale.own.len().max(values.rotation.own.len());
    values.basis = Column { shared: basis(differing), own: (0..differing).map(basis).collect() };
    for (track, layer) in rows.tracks.iter_mut().zip(&kind.layers) {
        flags.iter().enumerate().for_each(|(row, &flags)| track.derive(row, layer, flags));
    }
    rows.steered = !all(&values.command, |order| order == Command::None) || !all(&values.enemies, |teams| teams == 0);
    rows.written = true;
}
