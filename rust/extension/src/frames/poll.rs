//! Finds the edits for which `SpriteFrames` emits no `changed`: a clip's speed or loop, metadata, and adding, renaming
//! or removing a clip.

use godot::classes::SpriteFrames;
use godot::prelude::*;

use super::loop_mode::{LoopMode, LoopModeReader};
use super::sheet::{EVENTS, PIVOTS, metadata};

#[derive(PartialEq)]
struct ClipTiming {
    /// As bits, so that NaN equals itself.
    fps: u64,
    loop_mode: LoopMode,
    frame_count: i32,
}

impl ClipTiming {
    fn read(frames: &Gd<SpriteFrames>, clip: &StringName, loop_reader: &LoopModeReader) -> Self {
        Self {
            fps: frames.get_animation_speed(clip).to_bits(),
            loop_mode: loop_reader.read(frames, clip),
            frame_count: frames.get_frame_count(clip),
        }
    }
}

/// A copy of all that can change in a `SpriteFrames` without a signal.
pub(super) struct PolledValues {
    loop_reader: LoopModeReader,
    names: PackedStringArray,
    clips: Vec<(StringName, ClipTiming)>,
    /// Each key that Throng reads, with the hash of its value.
    metadata: [(StringName, u32); 2],
}

impl PolledValues {
    pub fn read(frames: &Gd<SpriteFrames>) -> Self {
        let loop_reader = LoopModeReader::of(frames);
        let names = frames.get_animation_names();
        let with_timing = |name: StringName| (name.clone(), ClipTiming::read(frames, &name, &loop_reader));
        let clips = names.as_slice().iter().map(StringName::from).map(with_timing).collect();
        let metadata = [PIVOTS, EVENTS].map(|key| (key.into(), metadata(frames, key).hash_u32()));
        Self { loop_reader, names, clips, metadata }
    }

    /// The time that [`Self::matches`] takes, counted in clips.
    pub fn cost(&self) -> usize {
        self.clips.len() + 2
    }

    pub fn matches(&self, frames: &Gd<SpriteFrames>) -> bool {
        frames.get_animation_names() == self.names
            && self.clips.iter().all(|(name, timing)| ClipTiming::read(frames, name, &self.loop_reader) == *timing)
            && self.metadata.iter().all(|(key, hash)| metadata(frames, key).hash_u32() == *hash)
    }
}
