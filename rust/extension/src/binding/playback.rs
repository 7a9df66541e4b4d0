//! `AnimatedSprite2D`'s calls, with its signals in its order. A handler may call any of them again.

use godot::classes::SpriteFrames;
use godot::prelude::*;
use throng_core::{Name, Playhead};

use super::Layer;
use crate::context;
use crate::support::checks::{self, ApiError, Checked};
use crate::support::convert::{ToCore, ToEngine};

impl Layer {
    fn emit(&self, signal: &str) {
        self.node.change(|node| _ = node.emit_signal(signal, &[]));
    }

    /// `None` if its `SpriteFrames` has no such clip.
    pub fn frame_count(&self, clip: &StringName) -> Option<u32> {
        let rules = self.rules.borrow();
        rules
            .frames
            .as_ref()
            .filter(|frames| frames.has_animation(clip))
            .map(|frames| frames.get_frame_count(clip) as u32)
    }

    /// The clip that `autoplay` starts, and its frame count.
    pub fn autoplay(&self) -> Option<(Name, u32)> {
        let clip = StringName::from(&self.rules.borrow().autoplay);
        self.frame_count(&clip).filter(|&frames| frames > 0).map(|frames| (clip.core(), frames))
    }

    /// The clip that a name stands for, its frame count, and whether it follows the heading.
    fn find(&self, name: &StringName) -> Checked<(Name, u32, bool)> {
        let directional = || {
            self.poll_frames();
            let clip = self.row(|unit, index| Some(unit.resolve(index, &name.to_string())?.0.clone()));
            let clip = clip.or_else(|| self.directional_outside_tree(name))?;
            Some((clip.clone(), self.frame_count(&clip.engine())?, true))
        };
        self.frame_count(name)
            .map(|frames| (name.core(), frames, false))
            .or_else(directional)
            .ok_or_else(|| self.unknown_clip(name))
    }

    /// Under a controller that is not in the tree yet, any direction will do: the first step picks the right one.
    fn directional_outside_tree(&self, name: &StringName) -> Option<Name> {
        self.controller()?;
        let spec = self.spec("", &mut context::get().new_frames_registry());
        spec.clips.first_directional(&name.to_string()).cloned()
    }

    fn unknown_clip(&self, name: &StringName) -> ApiError {
        let known = self.frames().map(|frames| frames.get_animation_names()).unwrap_or_default();
        checks::unknown("animation", &name.to_string(), known.as_slice().iter().map(GString::to_string))
    }

    /// Edits the playhead, and emits `frame_changed` if the frame is now another.
    fn edit(&self, edit: impl FnOnce(&mut Playhead)) {
        let before = self.playhead();
        let mut head = before.clone();
        edit(&mut head);
        if head != before {
            self.set_playhead(&head);
        }
        if let Some(unit) = self.unit().filter(|_| head.playing != before.playing) {
            unit.note_playing(head.playing);
        }
        if head.frame != before.frame {
            self.emit("frame_changed");
        }
    }

    pub fn play(&self, name: &StringName, custom_speed: f32, from_end: bool) -> Checked {
        checks::finite("custom_speed", custom_speed)?;
        let before = self.playhead();
        let (clip, frames, turns) = self.find(&if name.is_empty() { before.clip.engine() } else { name.clone() })?;
        if frames > 0 {
            let turns = turns || name.is_empty() && before.turns;
            self.edit(|head| head.play(&clip, turns, custom_speed, from_end, frames));
            if clip != before.clip {
                self.emit("animation_changed");
            }
        }
        Ok(())
    }

    pub fn pause(&self) {
        self.edit(|head| head.playing = false);
    }

    pub fn stop(&self) {
        let has_frames = self.rules.borrow().frames.is_some();
        self.edit(|head| {
            head.playing = false;
            head.custom_speed = 1.0;
            if has_frames {
                head.seek(0, 0.0, 1);
            }
        });
    }

    pub fn set_animation(&self, name: &StringName) -> Checked {
        let before = self.playhead();
        let (clip, frames, turns) = if name.is_empty() { (Name::default(), 0, false) } else { self.find(name)? };
        if clip == before.clip {
            return Ok(());
        }
        let mut head = before.clone();
        head.switch(clip, turns, head.plays_backwards() && frames > 0, frames);
        if frames == 0 {
            head.playing = false;
            head.custom_speed = 1.0;
        }
        self.set_playhead(&head);
        self.emit("animation_changed");
        if head.frame != before.frame {
            self.emit("frame_changed");
        }
        Ok(())
    }

    /// Without a progress, the frame starts from the end that playback enters it at.
    pub fn set_frame(&self, frame: i64, progress: Option<f64>) {
        if self.rules.borrow().frames.is_none() {
            return;
        }
        let mut head = self.playhead();
        // Asking for a frame past the end emits even where the frame stays, as in the engine.
        let asked_for_another = frame != i64::from(head.frame);
        let frames = self.frame_count(&head.clip.engine()).unwrap_or(i32::MAX as u32);
        match progress {
            Some(progress) => head.seek(frame, progress, frames),
            None => head.set_frame(frame, frames),
        }
        self.set_playhead(&head);
        if asked_for_another {
            self.emit("frame_changed");
        }
    }

    pub fn set_progress(&self, progress: f64) {
        self.edit(|head| head.progress = progress);
    }

    pub fn set_speed_scale(&self, speed_scale: f32) {
        self.edit(|head| head.speed_scale = speed_scale);
    }

    pub fn set_sprite_frames(&self, frames: Option<Gd<SpriteFrames>>) {
        if frames == self.frames() {
            return;
        }
        // Under a controller, a new `SpriteFrames` plays the state's clip: stopping would leave the unit still until its next state.
        let follows = self.unit().is_some_and(|unit| unit.is_controller()) && self.rules.borrow().follows_state;
        if !follows {
            self.stop();
        }
        let before = self.playhead();
        self.rules.borrow_mut().frames = frames.clone();
        if let Some(unit) = self.unit() {
            unit.reattach_with(|layer, record| record.started &= !std::ptr::eq(layer, self));
        }
        if let Some(frames) = frames {
            // A preview leaves the properties as they were authored, but `animation` must name a clip that exists.
            if follows
                && !frames.has_animation(&before.clip.engine())
                && let Some(shown) = self.row(|unit, index| unit.playhead(index)).filter(|head| !head.clip.is_empty())
            {
                self.record.borrow_mut().playhead.clip = shown.clip;
            }
            if follows && self.playhead().clip != before.clip {
                self.emit("animation_changed");
            } else if !follows && !frames.has_animation(&before.clip.engine()) {
                let _ = self.set_animation(&context::get().frames.first_clip(&frames));
            }
            let mut rules = self.rules.borrow_mut();
            if !frames.has_animation(&StringName::from(&rules.autoplay)) {
                rules.autoplay = GString::new();
            }
        }
        self.emit("sprite_frames_changed");
    }
}
