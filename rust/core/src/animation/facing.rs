//! Turns a unit, and shows that in each layer's clip and flip.

use glam::Vec2;

use crate::base::time::scaled;
use crate::clip::{Mirror, STILL};
use crate::kind::{Playback, States};
use crate::storage::UnitMut;
use crate::storage::flags::{self, track, unit};

impl UnitMut<'_> {
    /// Chooses the heading. Says whether the layers' clips and flips must be updated.
    #[inline]
    pub(super) fn turn(&mut self, states: &States) -> bool {
        let rows = &mut *self.rows;
        let row = self.row;
        let explicit =
            [rows.values.facing.get(row), rows.values.aim.get(row)].into_iter().find(|&way| way != Vec2::ZERO);
        let way = explicit.map_or(rows.velocity[row], |way| way / way.abs().max_element());
        let is_dead = rows.has(row, unit::DEAD) || rows.values.held.get(row) & states.death.bit() != 0;
        if is_dead || way.length_squared() <= STILL * STILL {
            return false;
        }
        let heading = rows.heading[row].turned(way);
        let turned = std::mem::replace(&mut rows.heading[row], heading) != heading;
        if !rows.has(row, unit::HAND_FLIP) || way.x.abs() <= STILL {
            return turned;
        }
        rows.tracks.iter_mut().for_each(|own| own.flags[row] &= !track::HAND_FLIP);
        self.set_flag(unit::HAND_FLIP, false);
        true
    }

    /// Gives one layer the clip and flip for the unit's heading, at the same phase. `starting`: its clip just began.
    pub(crate) fn face_layer(&mut self, index: usize, starting: bool) {
        let layer = &self.kind.layers[index];
        let row = self.row;
        let state = self.kind.states.as_ref().map(|states| states.get(self.rows.state[row]));
        if !starting && state.is_none_or(|state| state.playback == Playback::Freeze) {
            return;
        }
        let clips = &*layer.clips;
        let heading = self.rows.heading[row];
        let own = &mut self.rows.tracks[index];
        let motion = own.motion(row, clips);
        let (clip, mirror) = clips.facing(motion, heading);
        let flip = match mirror {
            Mirror::BySide => heading.left() != layer.faces_left,
            Mirror::Fixed(flip) => flip,
        };
        if layer.can_flip && !own.has(row, track::HAND_FLIP) && flip != own.has(row, track::FLIP) {
            // `keeps_flip` locks the flip during a clip, but a directional clip must still start facing the right way.
            if layer.keeps_flip(motion.clip) && !(starting && motion.turns) {
                return;
            }
            flags::set(&mut own.flags[row], track::FLIP, flip);
        }
        if clip == motion.clip {
            return;
        }
        let from = clips.clip(motion.clip);
        let to = clips.clip(clip);
        let time = own.time(row, clips);
        if from.frames() == to.frames() {
            own.seek_frame(row, clips, clip, own.frame(row, clips), own.progress(row, clips));
        } else if time >= from.length {
            own.seek_frame(row, clips, clip, u32::MAX, 1.0);
        } else {
            let time = scaled(time.max(0), to.length as f64 / from.length as f64);
            (own.frame_index[row], own.time_left[row]) = clips.seek(to, time.min(to.length - 1));
        }
        self.update_flags(index);
    }
}
