//! Applies a changed state's clip, and ends its pass.

use crate::base::time::{Ticks, scaled};
use crate::events::What;
use crate::kind::{Playback, StateId, States};
use crate::storage::flags::{self, track::*, unit};
use crate::storage::{Source, UnitMut, forced};

impl UnitMut<'_> {
    pub(super) fn enter(&mut self, states: &States, state: StateId) {
        let (kind, row, spec) = (self.kind, self.row, states.get(state));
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
        let (layer, row) = (&self.kind.layers[index], self.row);
        let state = self.rows.state[row];
        let own = &mut self.rows.tracks[index];
        let Some(motion) = layer.motions[state.index()] else {
            own.flags[row] &= !(PLAYING | ENTERING);
            return self.update_flags(index);
        };
        let first = layer.clips.clip(layer.clips.facing(motion, self.rows.heading[row]).0).first;
        (own.frame_index[row], own.time_left[row]) = (first, layer.clips.cels()[first as usize].ticks);
        own.custom_speed.set(row, 1.0);
        let bits = &mut own.flags[row];
        *bits = *bits & !(FORCE_LOOP | FORCE_ONCE) | forced(states.get(state).playback) | PLAYING;
        flags::set(bits, TURNS, motion.turns);
        flags::set(bits, ENTERING, !layer.eventful.is_empty());
        if own.speed(row) < 0.0 {
            own.seek_frame(row, &layer.clips, own.motion(row, &layer.clips).clip, u32::MAX, 1.0);
        }
        self.face_layer(index, true);
        self.update_flags(index);
        if states.random_start && (state == states.idle || state == states.moving) {
            self.scatter(index);
        }
    }

    /// Moves a layer to the unit's own phase: the same time into the clip for every layer, so that they stay in step.
    pub(crate) fn scatter(&mut self, index: usize) {
        let (kind, row) = (self.kind, self.row);
        let lead = &kind.layers[kind.lead];
        let Some(motion) = lead.motions[self.rows.state[row].index()] else { return };
        let pass = lead.clips.clip(lead.clips.facing(motion, self.rows.heading[row]).0).length;
        let mut mixed = (self.rows.ids[row].0 as u64 ^ self.rows.seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let phase = (mixed >> 40) as f64 / (1 << 24) as f64;
        self.skip_to(index, scaled(pass, phase));
    }

    /// Whether a layer plays what its state gave it, and not a clip chosen by hand.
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
            self.skip_to(index, time);
        }
    }

    fn skip_to(&mut self, index: usize, time: Ticks) {
        let (own, clips, row) = (&mut self.rows.tracks[index], &self.kind.layers[index].clips, self.row);
        let clip = clips.clip_at(own.frame_index[row]);
        let time = if own.has(row, LOOPS) { time % clip.length } else { time.min(clip.length - 1) };
        (own.frame_index[row], own.time_left[row]) = clips.seek(clip, time);
        own.flags[row] &= !(ENTERING | ANNOUNCES);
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
    /// unit is spent.
    pub(super) fn end_pass(&mut self, loops: bool, after: Ticks) {
        let Some(states) = &self.kind.states else { return };
        let state = self.rows.state[self.row];
        if state == states.death && !self.has(unit::CORPSE) {
            self.set_flag(unit::CORPSE, true);
            if self.source != Source::Nodes && self.rows.values.corpse_time.get(self.row) >= 0 {
                // The whole step is about to be added.
                self.rows.values.corpse_age.set(self.row, -after);
            }
        }
        if !self.has(unit::IN_PASS) {
            return;
        }
        let outranks_the_rest = StateId::highest(self.rows.standing_wants(self.row, states)) == state;
        self.set_flag(unit::IN_PASS, loops && outranks_the_rest && states.get(state).play_to_end);
        self.set_flag(unit::AWAITING_STATE, loops && !outranks_the_rest);
        self.rows.mark_dirty(self.row);
    }
}
