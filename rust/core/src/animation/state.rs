//! Chooses facing and state, for the dirty rows.

use crate::base::limits;
use crate::base::simd::{BLOCK, matching_few, ones, vectorised};
use crate::clip::STILL;
use crate::events::{Listening, Signal, What};
use crate::kind::{StateId, States};
use crate::storage::flags::{track, unit};
use crate::storage::{Chunk, Rows, Source, UnitMut};

vectorised! {
    pub(crate) fn choose(chunk: &mut Chunk, listening: Listening) {
        let Chunk { kind, source, rows } = chunk;
        let Some(states) = kind.states.as_ref().filter(|_| rows.dirty) else { return };
        rows.dirty = false;
        let reports = listening.to(Signal::StateEntered) || listening.to(Signal::StateExited);
        for first in (0..rows.len()).step_by(BLOCK) {
            let due = matching_few(&rows.flags[first..], unit::DIRTY | unit::DESPAWNED | unit::PAUSED, unit::DIRTY);
            for row in ones(due) {
                UnitMut { kind, source: *source, rows, row: first + row }.choose(states, reports);
            }
        }
    }
}

/// Chooses one unit's state at once, outside the stage that does so for its whole chunk.
pub(crate) fn choose_state(unit: &mut UnitMut, listening: Listening) {
    if let Some(states) = unit.kind.states.as_ref().filter(|_| !unit.has(unit::PAUSED)) {
        unit.choose(states, listening.to(Signal::StateEntered) || listening.to(Signal::StateExited));
    }
}

impl Rows {
    /// A bit for each state that the row's fields ask for. Triggers and unfinished passes are not included.
    #[inline]
    pub(super) fn wanted_states(&self, row: usize, states: &States) -> u64 {
        let when = |wanted: bool, state: StateId| u64::from(wanted) << state.0;
        states.idle.bit()
            | self.values.held.get(row)
            | when(
                self.velocity[row].length_squared() > STILL * STILL && !self.values.is_blocked_idle.get(row),
                states.moving,
            )
            | when(self.has(row, unit::ATTACKS), states.attack)
            | when(self.has(row, unit::DEAD), states.death)
    }
}

impl UnitMut<'_> {
    #[inline(always)]
    fn choose(&mut self, states: &States, reports: bool) {
        let row = self.row;
        self.set_flag(unit::DIRTY, false);
        let turned = self.turn(states);
        let current = self.rows.state[row];
        let triggered = self.rows.values.triggered.get(row);
        let passing = if self.has(unit::IN_PASS) { current.bit() } else { 0 };
        let winner = StateId::highest(self.rows.wanted_states(row, states) | triggered | passing);
        if !turned && winner == current && triggered == 0 && !self.has(unit::AWAITING_STATE) {
            return;
        }
        self.rows.values.triggered.set(row, 0);
        self.rows.changed = true;
        if winner != current && reports {
            self.rows.report(row, 0, What::StateChanged { from: current, to: winner });
        }
        let triggered = triggered & winner.bit() != 0;
        if self.source == Source::Nodes {
            self.apply_for_nodes(states, winner, turned, triggered);
        } else {
            self.apply(states, winner, turned, triggered);
        }
    }

    fn apply(&mut self, states: &States, winner: StateId, turned: bool, triggered: bool) {
        let changes = winner != self.rows.state[self.row];
        // A unit frozen in this step keeps the frame and flip that it had, whichever way it turned meanwhile.
        if turned && states.get(winner).playback != crate::kind::Playback::Freeze {
            (0..self.kind.layers.len()).for_each(|layer| self.face_layer(layer, false));
        }
        let lead = self.rows.tracks.get(self.kind.lead);
        let finished = lead.is_some_and(|lead| !lead.has(self.row, track::PLAYING)) && !self.has(unit::IN_PASS);
        if changes || self.has(unit::AWAITING_STATE) || triggered && finished {
            self.enter(states, winner);
        }
        if triggered {
            self.set_flag(unit::IN_PASS, true);
        }
        self.end_pass_unless_running();
    }

    /// As [`Self::apply`], and reports what a script watching each layer would see change.
    #[inline(never)]
    fn apply_for_nodes(&mut self, states: &States, winner: StateId, turned: bool, triggered: bool) {
        let kind = self.kind;
        let row = self.row;
        let shown = |rows: &Rows, layer: usize| {
            let (track, clips) = (&rows.tracks[layer], &kind.layers[layer].clips);
            (track.motion(row, clips).clip, track.frame(row, clips))
        };
        let mut before = [(0, 0); limits::LAYERS];
        (0..kind.layers.len()).for_each(|layer| before[layer] = shown(self.rows, layer));
        self.apply(states, winner, turned, triggered);
        for (layer, &(clip, frame)) in before.iter().enumerate().take(kind.layers.len()) {
            let now = shown(self.rows, layer);
            if now.1 != frame {
                self.rows.report(row, layer, What::FrameChanged);
            }
            if now.0 != clip {
                self.rows.report(row, layer, What::ClipChanged);
            }
        }
    }
}
