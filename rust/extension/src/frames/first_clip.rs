//! The clip that the engine falls back on: the one added first. `SpriteFrames` lists its clips only by name, so a spare
//! `AnimatedSprite2D` is asked.

use std::cell::RefCell;

use godot::classes::{AnimatedSprite2D, Engine, SpriteFrames};
use godot::prelude::*;

/// An art, the engine's frame, and a hash of the clips' names.
type Question = (InstanceId, u64, u32);

thread_local! {
    /// Each with its answer's place among the names.
    static ANSWERED: RefCell<Vec<(Question, usize)>> = RefCell::default();
}

/// How many arts a game may take turns with.
const KEPT: usize = 16;

/// The answer is kept for the rest of the frame. A spare for each node of a crowd would leave the nodes unevenly spaced
/// in memory, where a script takes twice as long to go through them.
pub fn first_clip(frames: &Gd<SpriteFrames>) -> StringName {
    let names = frames.get_animation_names();
    let question = (frames.instance_id(), Engine::singleton().get_process_frames(), names.to_variant().hash_u32());
    let known =
        ANSWERED.with_borrow(|answered| answered.iter().find(|(asked, _)| *asked == question).map(|&(_, at)| at));
    if let Some(name) = known.and_then(|at| names.get(at)) {
        return StringName::from(&name);
    }
    let first = ask(frames);
    ANSWERED.with_borrow_mut(|answered| {
        answered.retain(|((art, ..), _)| *art != question.0);
        answered.truncate(KEPT - 1);
        names.find(&GString::from(&first), None).inspect(|&at| answered.insert(0, (question, at)));
    });
    first
}

fn ask(frames: &Gd<SpriteFrames>) -> StringName {
    let (mut spare, mut nothing) = (AnimatedSprite2D::new_alloc(), SpriteFrames::new_gd());
    // Art with no clips takes the spare off "default", which it would otherwise keep.
    nothing.remove_animation("default");
    spare.set_sprite_frames(&nothing);
    spare.set_sprite_frames(frames);
    let first = spare.get_animation();
    spare.free();
    first
}
