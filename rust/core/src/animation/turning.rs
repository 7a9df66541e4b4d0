//! Follows velocities that were written in bulk: turns the units that only changed direction, a block at a time, and
//! marks dirty those that may need another state.

use glam::Vec2;

use crate::base::simd::{BLOCK, mask, ones, passing, vectorised};
use crate::clip::{Heading, STILL};
use crate::kind::{Playback, StateId, States};
use crate::storage::Chunk;
use crate::storage::flags::{track, unit};

/// A row with any of these needs the general path to turn.
const IRREGULAR: u16 =
    unit::DIRTY | unit::DESPAWNED | unit::IN_PASS | unit::AWAITING_STATE | unit::DEAD | unit::HAND_FLIP;

vectorised! {
    pub(crate) fn follow_velocities(chunk: &mut Chunk) {
        let Some(states) = chunk.kind.states.as_ref().filter(|_| chunk.rows.velocities_written) else { return };
        let moving = states.moving;
        let by_velocity = turns_by_velocity_alone(chunk, states);
        chunk.rows.velocities_written = false;
        for first in (0..chunk.rows.len()).step_by(BLOCK) {
            let rows = &mut chunk.rows;
            let mut turned = [0; BLOCK];
            rows.dirty |= turn_block(
                &mut rows.flags[first..],
                &mut rows.heading[first..],
                &rows.velocity[first..],
                &rows.state[first..],
                (moving, by_velocity),
                &mut turned,
            );
            if mask(&turned) != 0 {
                rows.changed = true;
                for layer in 0..chunk.kind.layers.len() {
                    face_block(chunk, layer, first, &turned);
                }
            }
        }
    }
}

/// Whether every unit of the chunk that is in the move state faces the way of its velocity.
fn turns_by_velocity_alone(chunk: &Chunk, states: &States) -> bool {
    let values = &chunk.rows.values;
    values.facing.stored().chain(values.aim.stored()).all(|&way| way == Vec2::ZERO)
        && states.get(states.moving).playback != Playback::Freeze
        && states.death.0 > states.moving.0
}

vectorised! {
    /// Gives new headings to the rows that stay in the state `moving`, and sets `turned` for those that changed. Marks
    /// dirty any other row whose facing or state may change. Says whether any row is dirty.
    fn turn_block(
        flags: &mut [u16],
        headings: &mut [Heading],
        velocities: &[Vec2],
        states: &[StateId],
        rule: (StateId, bool),
        turned: &mut [u8; BLOCK],
    ) -> bool {
        let (moving, by_velocity) = rule;
        let mut all = 0;
        let rows = flags.iter_mut().zip(headings).zip(velocities.iter().zip(states));
        for (((flags, heading), (&velocity, &state)), turned) in rows.zip(turned) {
            let moves = velocity.length_squared() > STILL * STILL;
            let new = heading.turned(velocity);
            let turns = moves & (new != *heading);
            let regular = by_velocity & (state == moving) & (*flags & IRREGULAR == 0);
            let changes_state = moves & (state.0 < moving.0) | !moves & (state == moving);
            let dirty = changes_state | turns & !regular | moves & (*flags & unit::HAND_FLIP != 0);
            *flags |= u16::from(dirty) * unit::DIRTY;
            *heading = if turns & regular { new } else { *heading };
            *turned = u8::from(turns & regular);
            all |= *flags;
        }
        all & unit::DIRTY != 0
    }
}

/// Shows the new headings in one layer. A clip with no directions needs only its flip set.
#[inline(always)]
fn face_block(chunk: &mut Chunk, index: usize, first: usize, turned: &[u8; BLOCK]) {
    let layer = &chunk.kind.layers[index];
    let flags = &mut chunk.rows.tracks[index].flags[first..];
    let mut general = mask(turned);
    if !layer.keeps_any_flip() {
        general &= passing(flags, |flags| flags & track::TURNS != 0);
        let flip = u16::from(layer.can_flip) * track::FLIP;
        for ((flags, heading), &turned) in flags.iter_mut().zip(&chunk.rows.heading[first..]).zip(turned) {
            let changed = flip * u16::from((turned != 0) & (*flags & (track::TURNS | track::HAND_FLIP) == 0));
            *flags = *flags & !changed | (changed * u16::from(heading.left() != layer.faces_left));
        }
    }
    for at in ones(general) {
        chunk.unit_mut(first + at).face_layer(index, false);
    }
}
