//! Reads how a clip loops. Godot 4.7 added ping-pong clips, which the interface that we are built against lacks.

use godot::classes::SpriteFrames;
use godot::prelude::*;

/// The value of `SpriteFrames.LOOP_PINGPONG`.
const PING_PONG: i64 = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoopMode {
    None,
    Linear,
    PingPong,
}

pub(super) struct LoopModeReader {
    /// `None` in a Godot that has no such method.
    method: Option<StringName>,
}

impl LoopModeReader {
    pub fn of(frames: &Gd<SpriteFrames>) -> Self {
        Self { method: Some(StringName::from("get_animation_loop_mode")).filter(|method| frames.has_method(method)) }
    }

    pub fn read(&self, frames: &Gd<SpriteFrames>, clip: &StringName) -> LoopMode {
        // This is false for a ping-pong clip.
        if frames.get_animation_loop(clip) {
            return LoopMode::Linear;
        }
        let mode = self.method.as_ref().map(|method| frames.clone().call(method, vslice![*clip]));
        if mode.is_some_and(|mode| mode.try_to::<i64>().ok() == Some(PING_PONG)) {
            LoopMode::PingPong
        } else {
            LoopMode::None
        }
    }
}
