//! Finds the clip that was added to a `SpriteFrames` first. The resource lists its clips only in order of name, so a
//! temporary `AnimatedSprite2D` is asked which one it falls back on.

use std::cell::RefCell;

use godot::classes::{AnimatedSprite2D, Engine, SpriteFrames};
use godot::prelude::*;

/// How many resources' answers are cached.
const CACHED: usize = 16;

#[derive(Clone, Copy, PartialEq)]
struct Key {
    frames: InstanceId,
    /// Clips can be removed and added again with no signal, so an answer lasts for one frame only.
    process_frame: u64,
    names_hash: u32,
}

/// Recent answers, newest first. Without them, a temporary sprite would be allocated between any two nodes of a crowd.
/// That spaces the nodes unevenly in memory, and a script then takes twice as long to go through them.
#[derive(Default)]
pub(super) struct FirstClips(RefCell<Vec<(Key, StringName)>>);

impl FirstClips {
    pub fn of(&self, frames: &Gd<SpriteFrames>) -> StringName {
        let key = Key {
            frames: frames.instance_id(),
            process_frame: Engine::singleton().get_process_frames(),
            names_hash: frames.get_animation_names().to_variant().hash_u32(),
        };
        if let Some((_, name)) = self.0.borrow().iter().find(|(cached, _)| *cached == key) {
            return name.clone();
        }
        let name = ask_engine(frames);
        let mut answers = self.0.borrow_mut();
        answers.retain(|(cached, _)| cached.frames != key.frames);
        answers.truncate(CACHED - 1);
        answers.insert(0, (key, name.clone()));
        name
    }
}

fn ask_engine(frames: &Gd<SpriteFrames>) -> StringName {
    let mut sprite = AnimatedSprite2D::new_alloc();
    // A resource with no clips takes the sprite off "default", which it would otherwise keep.
    let mut empty = SpriteFrames::new_gd();
    empty.remove_animation("default");
    sprite.set_sprite_frames(&empty);
    sprite.set_sprite_frames(frames);
    let name = sprite.get_animation();
    sprite.free();
    name
}
