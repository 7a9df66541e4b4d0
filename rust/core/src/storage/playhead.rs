//! A layer's playback with its clip by name, and the calls through which scripts change it.

use super::flags::{self, track::*, unit};
use super::{Unit, UnitMut};
use crate::clip::{NO_CLIP, Name};
use crate::kind::Playback;

/// Where a layer is in which clip, in a form that outlives the row and the art.
#[derive(Debug, Clone, PartialEq)]
pub struct Playhead {
    /// The clip's full name. One that the art lacks draws nothing.
    pub clip: Name,
    /// Whether the clip is swapped for its other directions as the unit turns.
    pub turns: bool,
    pub frame: u32,
    pub progress: f64,
    pub playing: bool,
    /// `Loop` or `Once` where a state overrides the clip's flag.
    pub playback: Playback,
    pub speed_scale: f32,
    /// The speed given to `play`.
    pub custom_speed: f32,
    /// Whether the frame's events have yet to fire.
    pub entering: bool,
}

impl Default for Playhead {
    fn default() -> Self {
        Self {
            clip: "default".into(),
            turns: false,
            frame: 0,
            progress: 0.0,
            playing: false,
            playback: Playback::Clip,
            speed_scale: 1.0,
            custom_speed: 1.0,
            entering: true,
        }
    }
}

impl Playhead {
    /// Goes to a frame of a clip of `frames` frames, or to the nearest there is. At either end, that starts a pass.
    pub fn seek(&mut self, frame: i64, progress: f64, frames: u32) {
        let last = frames.saturating_sub(1);
        let frame = frame.clamp(0, last.into()) as u32;
        if (frame, progress) != (self.frame, self.progress) {
            self.entering = (frame == 0 && progress <= 0.0) || (frame == last && progress >= 1.0);
        }
        self.frame = frame;
        self.progress = progress;
    }

    /// Changes to another clip, at one of its ends.
    pub fn switch(&mut self, clip: Name, turns: bool, from_end: bool, frames: u32) {
        self.clip = clip;
        self.turns = turns;
        self.playback = Playback::Clip;
        self.rewind(from_end, frames);
        self.entering = true;
    }

    fn rewind(&mut self, to_end: bool, frames: u32) {
        if to_end { self.seek(i64::MAX, 1.0, frames) } else { self.seek(0, 0.0, frames) }
    }

    /// As `AnimatedSprite2D.play`: another clip starts, the same one goes on, and a finished one plays again.
    pub fn play(&mut self, clip: &Name, turns: bool, custom_speed: f32, from_end: bool, frames: u32) {
        self.playing = true;
        self.custom_speed = custom_speed;
        if *clip != self.clip {
            return self.switch(clip.clone(), turns, from_end, frames);
        }
        self.turns = turns;
        let at_far_end = match from_end {
            true => self.frame == 0 && self.progress <= 0.0,
            false => self.frame + 1 >= frames && self.progress >= 1.0,
        };
        if at_far_end && from_end == self.plays_backwards() {
            self.rewind(from_end, frames);
        }
    }

    /// As `AnimatedSprite2D.get_playing_speed`.
    pub fn playing_speed(&self) -> f32 {
        if self.playing { self.speed_scale * self.custom_speed } else { 0.0 }
    }

    pub fn plays_backwards(&self) -> bool {
        self.playing_speed().is_sign_negative()
    }

    /// As `AnimatedSprite2D.set_frame`: the whole frame is still to be played.
    pub fn set_frame(&mut self, frame: i64, frames: u32) {
        self.seek(frame, if self.plays_backwards() { 1.0 } else { 0.0 }, frames);
    }
}

/// The layer flags by which a state overrides its clip's loop flag.
pub(crate) fn forced(playback: Playback) -> u16 {
    match playback {
        Playback::Loop => FORCE_LOOP,
        Playback::Once => FORCE_ONCE,
        Playback::Clip | Playback::Freeze => 0,
    }
}

impl Unit<'_> {
    pub fn playhead(self, layer: usize) -> Option<Playhead> {
        let (track, clips) = self.layer(layer)?;
        let row = self.row;
        Some(Playhead {
            clip: clips.clip_at(track.frame_index[row]).spec.name.clone(),
            turns: track.has(row, TURNS),
            frame: track.frame(row, clips),
            progress: track.progress(row, clips),
            playing: track.has(row, PLAYING),
            playback: match track.flags[row] & (FORCE_LOOP | FORCE_ONCE) {
                FORCE_LOOP => Playback::Loop,
                FORCE_ONCE => Playback::Once,
                _ => Playback::Clip,
            },
            speed_scale: track.speed_scale.get(row),
            custom_speed: track.custom_speed.get(row),
            entering: track.has(row, ENTERING),
        })
    }

    pub fn layer_flip(self, layer: usize) -> bool {
        self.layer(layer).is_some_and(|(track, _)| track.has(self.row, FLIP))
    }
}

impl UnitMut<'_> {
    pub(crate) fn restore_playhead(&mut self, layer: usize, head: &Playhead) {
        let row = self.row;
        let clips = &self.kind.layers[layer].clips;
        let track = &mut self.rows.tracks[layer];
        let clip = clips.exact(&head.clip).map_or(NO_CLIP, |motion| motion.clip);
        track.seek_frame(row, clips, clip, head.frame, head.progress);
        track.speed_scale.set(row, head.speed_scale);
        track.custom_speed.set(row, head.custom_speed);
        let own = &mut track.flags[row];
        *own = *own & !(FORCE_LOOP | FORCE_ONCE) | forced(head.playback);
        flags::set(own, TURNS, head.turns && self.kind.states.is_some());
        flags::set(own, PLAYING, head.playing);
        flags::set(own, ENTERING, head.entering);
        self.update_flags(layer);
    }

    pub fn set_layer_paused(&mut self, layer: usize, paused: bool) {
        flags::set(&mut self.rows.tracks[layer].flags[self.row], PAUSED, paused);
        self.update_flags(layer);
    }

    /// Sets a layer's playback as a script asks.
    pub fn set_playhead(&mut self, layer: usize, head: &Playhead) {
        let before = self.rows.tracks[layer].motion(self.row, &self.kind.layers[layer].clips);
        self.restore_playhead(layer, head);
        if self.kind.states.is_none() {
            return;
        }
        if before != self.rows.tracks[layer].motion(self.row, &self.kind.layers[layer].clips) {
            self.face_layer(layer, true);
        }
        // A clip that was stopped, or that time does not move, would never end its pass.
        let stopped = !head.playing && head.frame == 0 && head.progress == 0.0;
        let runs = self.kind.layers[layer].clips.clip_at(self.rows.tracks[layer].frame_index[self.row]).runs;
        if layer == self.kind.lead && (stopped || !runs) {
            self.set_flag(unit::IN_PASS, false);
            self.rows.mark_dirty(self.row);
        }
    }

    fn edit_playhead(&mut self, layer: usize, edit: impl FnOnce(&mut Playhead)) {
        if let Some(mut head) = self.read().playhead(layer) {
            edit(&mut head);
            self.set_playhead(layer, &head);
        }
    }

    /// Plays a clip on every driven layer that has it, from the end that its speed starts at.
    pub fn play(&mut self, name: &str) {
        let kind = self.kind;
        for layer in kind.driven_layers() {
            let Some(motion) = kind.motion_for_play(layer, name) else { continue };
            let clips = &kind.layers[layer].clips;
            let clip = clips.clip(clips.facing(motion, self.rows.heading[self.row]).0);
            self.edit_playhead(layer, |head| {
                head.play(&clip.spec.name, motion.turns, 1.0, head.speed_scale < 0.0, clip.frames());
            });
        }
    }

    /// Sets the frame of every driven layer.
    pub fn set_frame(&mut self, frame: i64) {
        self.kind.driven_layers().for_each(|layer| self.set_layer_frame(layer, frame));
    }

    /// As [`Playhead::set_frame`], without leaving the columns: a game may call it for every unit in every frame.
    pub fn set_layer_frame(&mut self, layer: usize, frame: i64) {
        let row = self.row;
        let clips = &self.kind.layers[layer].clips;
        let track = &mut self.rows.tracks[layer];
        let backwards = track.has(row, PLAYING) && track.speed(row).is_sign_negative();
        let before = (track.frame_index[row], track.time_left[row]);
        let clip = track.motion(row, clips).clip;
        track.seek_frame(row, clips, clip, frame.clamp(0, u32::MAX.into()) as u32, if backwards { 1.0 } else { 0.0 });
        if before != (track.frame_index[row], track.time_left[row]) {
            let range = clips.clip(clip).frame_range();
            let starts_pass = track.frame_index[row] as usize == if backwards { range.end - 1 } else { range.start };
            flags::set(&mut track.flags[row], ENTERING, starts_pass);
        }
        self.update_flags(layer);
    }
}
