//! Starts a state's clip, and ends its pass: one playing of the clip from start to end.

use crate::base::hash::mix;
use crate::base::time::{Ticks, scaled};
use crate::clip::ClipSet;
use crate::events::What;
use crate::kind::{Playback, StateId, States};
use crate::storage::flags::{self, track::*, unit};
use crate::storage::{Source, Track, UnitMut, forced};

impl UnitMut<'_> {
    pub(super) fn enter(&mut self, states: &States, state: StateId) {
        let Self { kind, row, .. } = *self;
        let spec = states.get(state);
        self.rows.state[row] = state;
        self.rows.values.corpse_age.set(row, 0);
        self.set_flag(unit::AWAITING_STATE | unit::CORPSE, false);
        self.set_flag(unit::MOVES, spec.can_move);
        self.set_flag(unit::IN_PASS, spec.play_to_end);
        for (index, layer) in kind.layers.iter().enumerate() {
            if layer.follows_state {
                self.start_layer(index);
            } else {
                self.face_layer(index, false);
            }
        }
        let lead = kind.layers.get(kind.lead).filter(|lead| lead.follows_state);
        let drawn = |lead: &crate::kind::Layer| Some(lead.clips.clip(lead.motions[state.index()]?.clip).frames() > 0);
        if state == states.death && lead.and_then(drawn) != Some(true) {
            self.set_flag(unit::CORPSE, true);
            self.rows.report(row, kind.lead, What::Finished(None));
        }
    }

    /// Starts the state's clip on one layer, or stops the layer where it is if the state has none.
    pub(crate) fn start_layer(&mut self, index: usize) {
        let Some(states) = &self.kind.states else { return };
        let layer = &self.kind.layers[index];
        let row = self.row;
        let state = self.rows.state[row];
        let track = &mut self.rows.tracks[index];
        let Some(motion) = layer.motions[state.index()] else {
            track.flags[row] &= !(PLAYING | ENTERING);
            return self.update_flags(index);
        };
        let first = layer.clips.clip(layer.clips.facing(motion, self.rows.heading[row]).0).first;
        (track.frame_index[row], track.time_left[row]) = (first, layer.clips.all_frames()[first as usize].ticks);
        track.custom_speed.set(row, 1.0);
        let bits = &mut track.flags[row];
        *bits = *bits & !(FORCE_LOOP | FORCE_ONCE) | forced(states.get(state).playback) | PLAYING;
        flags::set(bits, TURNS, motion.turns);
        flags::set(bits, ENTERING, !layer.has_events.is_empty());
        if track.speed(row) < 0.0 {
            track.seek_frame(row, &layer.clips, track.motion(row, &layer.clips).clip, u32::MAX, 1.0);
        }
        self.face_layer(index, true);
        self.update_flags(index);
        if states.random_start && (state == states.idle || state == states.moving) {
            self.scatter(index, 1);
        }
    }

    /// For `random_start`: moves a layer to a time that comes from the unit's id, and so is the same for all its layers.
    /// It does so for `count` rows from this one on, which must have the same state, heading and clip.
    pub(crate) fn scatter(&mut self, index: usize, count: usize) {
        let Self { kind, row, .. } = *self;
        let lead = &kind.layers[kind.lead];
        let Some(motion) = lead.motions[self.rows.state[row].index()] else { return };
        let pass = lead.clips.clip(lead.clips.facing(motion, self.rows.heading[row]).0).length;
        let seed = self.rows.seed;
        let times = self.rows.ids[row..row + count].iter().map(|id| {
            let phase = (mix(id.0 as u64 ^ seed) >> 40) as f64 / (1 << 24) as f64;
            scaled(pass, phase)
        });
        skip_to(&mut self.rows.tracks[index], &kind.layers[index].clips, row, times);
    }

    /// Whether a layer plays what its state gave it, and not a clip that a script chose.
    pub(crate) fn plays_state_clip(&self, index: usize) -> bool {
        let layer = &self.kind.layers[index];
        let given = layer.motions.get(self.rows.state[self.row].index()).copied().flatten();
        given.is_some_and(|given| {
            layer.clips.name(given) == layer.clips.name(self.rows.tracks[index].motion(self.row, &layer.clips))
        })
    }

    /// Moves a layer that has just started to the time that another has reached.
    pub(crate) fn fall_in_step(&mut self, index: usize, model: usize) {
        let time = self.rows.tracks[model].time(self.row, &self.kind.layers[model].clips);
        if time > 0 && self.rows.tracks[index].has(self.row, PLAYING) {
            skip_to(&mut self.rows.tracks[index], &self.kind.layers[index].clips, self.row, [time]);
        }
    }

    /// A pass that nothing would ever end is over at once: a freeze, a clip of 0 fps, or no clip at all.
    pub(crate) fn end_pass_unless_running(&mut self) {
        let Some(states) = self.kind.states.as_ref().filter(|_| self.has(unit::IN_PASS)) else { return };
        let runs = self.kind.layers.get(self.kind.lead).is_some_and(|lead| {
            lead.follows_state && lead.clips.clip_at(self.rows.tracks[self.kind.lead].frame_index[self.row]).runs
        });
        let state = self.rows.state[self.row];
        let has_clip = || self.kind.layers[self.kind.lead].motions[state.index()].is_some();
        if !runs || states.get(state).playback == Playback::Freeze || !has_clip() {
            self.set_flag(unit::IN_PASS, false);
            self.rows.mark_dirty(self.row);
        }
    }

    /// The lead layer has reached the end of its clip, `after` into the step. If nothing wants another pass, the
    /// layers wait on their last frames for the next state.
    pub(super) fn end_pass(&mut self, loops: bool, after: Ticks) {
        let Some(states) = &self.kind.states else { return };
        let state = self.rows.state[self.row];
        if state == states.death && !self.has(unit::CORPSE) {
            self.set_flag(unit::CORPSE, true);
            if self.source != Source::Nodes && self.rows.values.corpse_time.get(self.row) >= 0 {
                // The timers add the whole step next, but only the part after the clip's end counts.
                self.rows.values.corpse_age.set(self.row, -after);
            }
        }
        if !self.has(unit::IN_PASS) {
            return;
        }
        let outranks_the_rest = StateId::highest(self.rows.wanted_states(self.row, states)) == state;
        self.set_flag(unit::IN_PASS, loops && outranks_the_rest && states.get(state).play_to_end);
        self.set_flag(unit::AWAITING_STATE, loops && !outranks_the_rest);
        self.rows.mark_dirty(self.row);
    }
}

/// Moves the rows from `first` on, which all play one clip, each to its own time into that clip.
#[inline]
fn skip_to(track: &mut Track, clips: &ClipSet, first: usize, times: impl IntoIterator<Item = Ticks>) {
    let clip = clips.clip_at(track.frame_index[first]);
    let loops = track.has(first, LOOPS);
    let rows = track.frame_index[first..].iter_mut().zip(&mut track.time_left[first..]).zip(&mut track.flags[first..]);
    for (((frame, left), flags), time) in rows.zip(times) {
        let time = if loops && time >= clip.length { time % clip.length } else { time.min(clip.length - 1) };
        (*frame, *left) = clips.seek(clip, time);
        *flags &= !(ENTERING | ANNOUNCES);
    }
}
