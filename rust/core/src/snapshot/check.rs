//! Refuses loaded rows that contradict their kind or the rest of the snapshot, and works out what is not saved.
//!
//! Each column has passed its own range by now.

use super::format::Counters;
use super::sections::Sections;
use super::{SnapshotError, require};
use crate::base::trig;
use crate::kind::Kind;
use crate::storage::encoding::AnyColumn;
use crate::storage::flags::unit;
use crate::storage::{Column, Command, Rows};

pub(super) fn check_table(
    chunks: &[Rows],
    kind: &Kind,
    counters: Counters,
    sections: &Sections,
) -> Result<(), SnapshotError> {
    let chase_targets = sections.chase_targets.0.len() as u64;
    let mut previous = None;
    for rows in chunks {
        let ascends = previous < rows.spawn_index.first().copied() && rows.spawn_index.is_sorted_by(|a, b| a < b);
        previous = rows.spawn_index.last().copied();
        require(ascends && previous < Some(counters.next_spawn_index), "its units are out of order")?;
        require(states_exist(rows, kind), "a state is unknown")?;
        require(frames_exist(rows, kind), "a frame is out of range")?;
        let is_listed = |command| !matches!(command, Command::Chase(index) if index >= chase_targets);
        require(rows.values.command.all(is_listed), "a unit chases something that is not listed")?;
    }
    Ok(())
}

fn states_exist(rows: &Rows, kind: &Kind) -> bool {
    let count = kind.state_names().count() as u32;
    let all_exist = |states: u64| states.checked_shr(count).is_none_or(|unknown| unknown == 0);
    rows.state.all(|state| u32::from(state.0) < count.max(1))
        && rows.values.held.all(all_exist)
        && rows.values.triggered.all(all_exist)
}

fn frames_exist(rows: &Rows, kind: &Kind) -> bool {
    rows.tracks.iter().zip(&kind.layers).all(|(track, layer)| {
        let count = layer.clips.all_frames().len() as u32;
        track.frame_index.all(|frame| frame < count)
    })
}

/// Sets a flag in the rows whose value calls for it.
#[inline(always)]
fn set_flag_where<C: AnyColumn>(flags: &mut [u16], flag: u16, column: &C, wanted: impl Fn(C::Value) -> bool) {
    let (own, shared) = column.parts();
    for (flags, &value) in flags.iter_mut().zip(own) {
        *flags |= u16::from(wanted(value)) * flag;
    }
    if shared.is_some_and(wanted) {
        flags[own.len()..].iter_mut().for_each(|flags| *flags |= flag);
    }
}

/// Fills in the flags and columns that follow from the saved ones.
pub(super) fn derive_unsaved(rows: &mut Rows, kind: &Kind) {
    let Rows { flags, values, .. } = rows;
    let can_move = |state| kind.states.as_ref().is_none_or(|states| states.get(state).can_move);
    set_flag_where(flags, unit::MOVES, &rows.state, can_move);
    set_flag_where(flags, unit::DEAD, &values.health, |health| health <= 0.0);
    set_flag_where(flags, unit::FLASHING, &values.flash, |flash| flash > 0);
    let basis = |row: usize| trig::basis(values.scale.get(row), values.rotation.get(row));
    let differing = values.scale.own().len().max(values.rotation.own().len());
    values.basis = Column::from_parts((0..differing).map(basis).collect(), basis(differing));
    for (track, layer) in rows.tracks.iter_mut().zip(&kind.layers) {
        for (row, &flags) in flags.iter().enumerate() {
            track.update_flags(row, layer, flags);
        }
    }
    rows.steered = !values.command.all(|command| command == Command::None)
        || !values.engage_teams.all(|teams| teams == 0)
        || !values.impulse.all(|impulse| impulse == glam::Vec2::ZERO);
    rows.dirty = true;
    rows.velocities_written = true;
    rows.update_styled_flags(0);
}
