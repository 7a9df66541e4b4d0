//! Decides which of a scene's sprites follow the unit's state, and which are mirrored with it.

use godot::prelude::*;
use throng_core::{ControllerSpec, Name};

use super::sprites::{Sprite, SpriteClass};
use super::tree;
use crate::frames::FramesRegistry;

/// Under an `AnimatorController` its own `ActiveAnimation` children follow it, as they do as nodes. If it has none,
/// it takes the scene's other sprites as a default controller does.
pub fn assign_under_controller(
    sprites: &mut [Sprite],
    controller: &Gd<Node>,
    root: &Gd<Node>,
    spec: &mut ControllerSpec,
) {
    let is_own_layer = |sprite: &Sprite| {
        sprite.class == SpriteClass::ActiveAnimation && sprite.node.get_parent().as_ref() == Some(controller)
    };
    if !sprites.iter().any(is_own_layer) && sprites.iter().any(|sprite| sprite.class == SpriteClass::Animated) {
        return assign_by_names(sprites, root, spec);
    }
    for sprite in sprites.iter_mut().filter(|sprite| !is_own_layer(sprite)) {
        sprite.spec.follows_state = false;
        sprite.spec.can_flip = false;
    }
}

/// With no controller there are no states, and the calls on a unit reach its `ActiveAnimation` layers.
pub fn assign_without_controller(sprites: &mut [Sprite]) {
    for sprite in sprites {
        sprite.spec.follows_state = sprite.class == SpriteClass::ActiveAnimation;
        sprite.spec.can_flip &= sprite.spec.follows_state;
    }
}

/// In a scene of the engine's sprites, those with a clip for some state follow it. If none has one, the sprites that
/// are on the same clip as the first that can play follow it, and that clip is every state's. All are mirrored.
pub fn assign_by_names(sprites: &mut [Sprite], root: &Gd<Node>, spec: &mut ControllerSpec) {
    let can_play = |sprite: &Sprite| sprite.class == SpriteClass::Animated && sprite.spec.clips.all_frames().len() > 1;
    let any_shown = sprites.iter().any(|sprite| can_play(sprite) && !is_hidden(sprite, root));
    let may_follow = |sprite: &Sprite| can_play(sprite) && !(any_shown && is_hidden(sprite, root));
    let is_named = |sprite: &Sprite| may_follow(sprite) && spec.finds_a_clip(&sprite.spec);
    let mut follows: Vec<bool> = sprites.iter().map(is_named).collect();
    if !follows.contains(&true) {
        let is_moving_art = |sprite: &&Sprite| may_follow(sprite) && (sprite.record.started || sprite.keys_frames);
        let first = sprites
            .iter()
            .find(is_moving_art)
            .or_else(|| sprites.iter().find(|it| may_follow(it) && it.player.is_none()));
        if let Some(first) = first {
            let is_alike = |sprite: &Sprite| own_clip(sprite) == own_clip(first) && sprite.player == first.player;
            follows = sprites.iter().map(|sprite| may_follow(sprite) && is_alike(sprite)).collect();
            spec.animations[0] = own_clip(first).unwrap_or_default();
        }
    }
    for (sprite, follows) in sprites.iter_mut().zip(follows) {
        sprite.spec.follows_state = follows;
        sprite.spec.can_flip = true;
    }
}

/// The clip that a sprite was authored to be on, if it has that clip.
fn own_clip(sprite: &Sprite) -> Option<Name> {
    let name = &sprite.record.playhead.clip;
    sprite.spec.clips.last_frame(name).filter(|_| sprite.spec.clips.has(name)).map(|_| name.clone())
}

pub fn is_hidden(sprite: &Sprite, root: &Gd<Node>) -> bool {
    let is_keyed = |node: &Gd<Node2D>| sprite.keys_visibility && *node == sprite.node;
    tree::chain(root, &sprite.node.clone().upcast()).iter().any(|node| !node.is_visible() && !is_keyed(node))
}

/// A keyed sprite that neither follows the state nor has an autoplay shows what it was authored to. Of the others, only
/// one for each player keeps the method keys, or each would be reported several times.
pub fn drop_unused_keys(sprites: &mut [Sprite], registry: &mut FramesRegistry) {
    for sprite in sprites.iter_mut().filter(|it| it.player.is_some() && !it.spec.follows_state && !it.record.started) {
        let can_flip = sprite.spec.can_flip;
        *sprite = Sprite::unkeyed(sprite.node.clone(), registry);
        sprite.spec.follows_state = false;
        sprite.spec.can_flip = can_flip;
    }
    let mut players_seen = Vec::new();
    for sprite in sprites {
        match sprite.player {
            Some(player) if players_seen.contains(&player) => sprite.spec.events.clear(),
            Some(player) => players_seen.push(player),
            None => {}
        }
    }
}
