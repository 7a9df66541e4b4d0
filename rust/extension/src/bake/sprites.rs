//! Reads one sprite node into a layer, without what it inherits from the nodes above it.

use glam::{Affine2, Vec2};
use godot::classes::{AnimatedSprite2D, Sprite2D, SpriteFrames};
use godot::prelude::*;
use throng_core::{LayerRecord, LayerSpec, Name, Playhead, Pose, limits};

use super::cells::CellGrid;
use super::keyed;
use super::players::Player;
use crate::binding::{Layer, layer_of};
use crate::context;
use crate::frames::{FramesRegistry, PIVOTS};
use crate::support::convert::ToCore;

pub fn is_sprite(node: &Gd<Node>) -> bool {
    layer_of(node).is_some() || node.is_dynamic_class_of::<Sprite2D>() || node.is_dynamic_class_of::<AnimatedSprite2D>()
}

pub struct Sprite {
    pub node: Gd<Node2D>,
    /// Its `follows_state` and `can_flip` are still to be decided, unless it is an `ActiveAnimation`.
    pub spec: LayerSpec,
    pub record: LayerRecord,
    pub class: SpriteClass,
    /// The index of the player whose animations are its clips.
    pub player: Option<usize>,
    /// Whether that player chooses its texture, and does not only move or hide it.
    pub keys_frames: bool,
    /// Whether the node's own `visible` is replaced by its frames.
    pub keys_visibility: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SpriteClass {
    ActiveAnimation,
    /// An `AnimatedSprite2D`, or a sprite that an `AnimationPlayer` keys.
    Animated,
    /// A `Sprite2D` that never plays. Its cells are frames, so that a game can pick one.
    Still,
}

impl Sprite {
    pub fn read(node: Gd<Node2D>, players: &[Player], registry: &mut FramesRegistry) -> Self {
        let plain: Gd<Node> = node.clone().upcast();
        if let Some(layer) = layer_of(&plain) {
            return Self::of_active_animation(node, &layer, registry);
        }
        let is_sprite_2d = node.is_dynamic_class_of::<Sprite2D>();
        let keys_frames = players.iter().position(|player| keyed::keys_frames(player, &plain));
        let keys_pose = || players.iter().position(|player| is_sprite_2d && keyed::keys_pose(player, &plain));
        match keys_frames.or_else(keys_pose) {
            Some(index) => {
                Self { keys_frames: keys_frames.is_some(), ..Self::of_keyed(node, players, index, registry) }
            }
            None => Self::unkeyed(node, registry),
        }
    }

    /// Reads an engine's sprite as if no player keyed it.
    pub fn unkeyed(node: Gd<Node2D>, registry: &mut FramesRegistry) -> Self {
        match node.clone().try_cast::<AnimatedSprite2D>() {
            Ok(animated) => Self::of_animated(&animated, registry),
            Err(_) => Self::of_still(&node.cast(), registry),
        }
    }

    fn of_active_animation(node: Gd<Node2D>, layer: &Layer, registry: &mut FramesRegistry) -> Self {
        layer.poll_frames();
        let spec = layer.spec(&node.get_name().to_string(), registry);
        let record = layer.starting_record();
        Self {
            node,
            spec,
            record,
            class: SpriteClass::ActiveAnimation,
            player: None,
            keys_frames: false,
            keys_visibility: false,
        }
    }

    /// `AnimatedSprite2D` and `Sprite2D` have these properties under the same names.
    fn of_engine_sprite(node: Gd<Node2D>, frames: Option<&Gd<SpriteFrames>>, registry: &mut FramesRegistry) -> Self {
        let pose = Pose {
            offset: node.get("offset").try_to::<Vector2>().unwrap_or_default().core(),
            centered: node.get("centered").booleanize(),
            flip_v: node.get("flip_v").booleanize(),
            ..Pose::default()
        };
        let record = LayerRecord { pose, flip: node.get("flip_h").booleanize(), ..LayerRecord::default() };
        let spec = registry.layer(&node.get_name().to_string(), frames, Vec::new());
        Self {
            node,
            spec,
            record,
            class: SpriteClass::Animated,
            player: None,
            keys_frames: false,
            keys_visibility: false,
        }
    }

    fn of_still(sprite: &Gd<Sprite2D>, registry: &mut FramesRegistry) -> Self {
        let grid = CellGrid::of(sprite);
        let mut frames = SpriteFrames::new_gd();
        frames.set_animation_speed("default", 0.0);
        for cell in (0..grid.len()).take(limits::FRAMES + 1).map_while(|index| grid.cell(index)) {
            frames.add_frame("default", &cell);
        }
        let mut still = Self::of_engine_sprite(sprite.clone().upcast(), Some(&frames), registry);
        still.record.playhead.frame = sprite.get_frame() as u32;
        Self { class: SpriteClass::Still, ..still }
    }

    fn of_animated(sprite: &Gd<AnimatedSprite2D>, registry: &mut FramesRegistry) -> Self {
        let frames = sprite.get_sprite_frames().map(without_pivots);
        if let Some(frames) = &frames {
            context::get().frames.poll(frames);
        }
        let mut animated = Self::of_engine_sprite(sprite.clone().upcast(), frames.as_ref(), registry);
        animated.record.playhead = Playhead {
            clip: sprite.get_animation().core(),
            frame: sprite.get_frame() as u32,
            progress: sprite.get_frame_progress().into(),
            speed_scale: sprite.get_speed_scale(),
            ..Playhead::default()
        };
        animated.autoplay(sprite.get_autoplay().to_string().into());
        animated
    }

    fn of_keyed(node: Gd<Node2D>, players: &[Player], index: usize, registry: &mut FramesRegistry) -> Self {
        let keyed = keyed::bake(&players[index], &node);
        let mut sprite = Self::of_engine_sprite(node, Some(&keyed.frames), registry);
        sprite.spec.events = keyed.calls;
        sprite.autoplay(players[index].node.get("autoplay").to_string().into());
        Self { player: Some(index), keys_visibility: keyed.keys_visibility, ..sprite }
    }

    fn autoplay(&mut self, name: Name) {
        let clip = self.spec.clips.clips().iter().find(|clip| clip.spec.name == name && clip.frames() > 0);
        if let Some(clip) = clip {
            self.record.playhead.play(&name, false, 1.0, false, clip.frames());
            self.record.started = true;
        }
    }

    /// Takes `flip_h` out of the record, and gives a transform with the same look. Under a controller, a layer's own
    /// flip would mirror it about the controller, and not in its place.
    pub fn take_flip(&mut self, registry: &FramesRegistry) -> Affine2 {
        self.record.hand_flip = false;
        if !std::mem::take(&mut self.record.flip) {
            return Affine2::IDENTITY;
        }
        let Pose { offset, centered, .. } = self.record.pose;
        let half_width = if centered { None } else { self.unpivoted_width(registry).map(|width| width / 2.0) };
        let axis = offset.x + half_width.unwrap_or(0.0);
        Affine2::from_scale_angle_translation(Vec2::new(-1.0, 1.0), 0.0, Vec2::X * 2.0 * axis)
    }

    /// The width of the frame that it starts on, unless that has a pivot.
    fn unpivoted_width(&self, registry: &FramesRegistry) -> Option<f32> {
        let mut drawn = self.spec.clips.clips().iter().filter(|clip| clip.frames() > 0);
        let clip = drawn.clone().find(|clip| clip.spec.name == self.record.playhead.clip).or_else(|| drawn.next())?;
        let index = clip.first + self.record.playhead.frame.min(clip.frames() - 1);
        let frame = registry.sheet(&self.spec.clips)?.textures.get(index as usize)?;
        Some(frame.texture.as_ref().filter(|_| frame.pivot.is_none())?.get_width() as f32)
    }
}

/// An `AnimatedSprite2D` does not know Throng's pivots, so its layer must not use them.
fn without_pivots(frames: Gd<SpriteFrames>) -> Gd<SpriteFrames> {
    if !frames.has_meta(PIVOTS) {
        return frames;
    }
    let mut copy = frames.duplicate_resource();
    copy.remove_meta(PIVOTS);
    copy
}
