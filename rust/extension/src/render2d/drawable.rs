//! What a canvas item may draw, as far as its class tells.

use glam::Affine2;
use godot::classes::{AnimatedSprite2D, CanvasItem, MultiMeshInstance2D, Sprite2D, TileMapLayer};
use godot::prelude::*;
use throng_core::render::Rect;

use super::tiles::TileRows;
use super::view::is_parallax;
use crate::runtime::BatchedSprite;
use crate::support::ancestors::item_chain;
use crate::support::convert::ToCore;

/// Classes that draw nothing in a game, in order. Those that draw their debug shapes may then be sorted roughly.
const DRAW_NOTHING: [&str; 27] = [
    "AnimatableBody2D",
    "AnimatorController",
    "Area2D",
    "AudioListener2D",
    "AudioStreamPlayer2D",
    "Bone2D",
    "Camera2D",
    "CanvasModulate",
    "CharacterBody2D",
    "CollisionPolygon2D",
    "CollisionShape2D",
    "DirectionalLight2D",
    "LightOccluder2D",
    "Marker2D",
    "NavigationObstacle2D",
    "Node2D",
    "Path2D",
    "PathFollow2D",
    "PointLight2D",
    "RayCast2D",
    "RemoteTransform2D",
    "RigidBody2D",
    "ShapeCast2D",
    "Skeleton2D",
    "StaticBody2D",
    "ThrongSpawner2D",
    "VisibleOnScreenNotifier2D",
];

pub fn draws_by_script(item: &Gd<CanvasItem>) -> bool {
    item.has_method("_draw") || item.has_connections("draw")
}

/// False only for an item that is sure to draw nothing itself.
pub fn may_draw(item: &Gd<CanvasItem>) -> bool {
    let class = item.get_class().to_string();
    // Asking for a trait is slow, and this runs for every node that a game adds.
    let sprite = (class == "ActiveAnimation").then(|| item.clone().try_dynify::<dyn BatchedSprite>().ok()).flatten();
    let blank = match sprite {
        Some(sprite) => sprite.dyn_bind().is_batched(),
        None => DRAW_NOTHING.binary_search(&&*class).is_ok(),
    };
    !blank || draws_by_script(item)
}

pub enum Drawable {
    Sprite(Sprite),
    /// It may draw anywhere, on its own z.
    Anywhere,
    /// It may be a throng, which draws on any z.
    MultiMesh,
    Tiles(Box<TileRows>),
}

impl Drawable {
    /// `None` for an item that draws nothing.
    pub fn of(item: &Gd<CanvasItem>) -> Option<Self> {
        if !may_draw(item) {
            return None;
        }
        let sprite = item.clone().try_cast().map(Sprite::Still).or_else(|item| item.try_cast().map(Sprite::Animated));
        // A parallax node may draw its children again elsewhere.
        Some(
            if let Ok(sprite) = sprite
                && !draws_by_script(item)
                && !item_chain(item.clone()).any(|above| is_parallax(&above))
            {
                Self::Sprite(sprite)
            } else if item.is_dynamic_class_of::<TileMapLayer>() {
                Self::Tiles(Box::default())
            } else if item.is_dynamic_class_of::<MultiMeshInstance2D>() {
                Self::MultiMesh
            } else {
                Self::Anywhere
            },
        )
    }
}

/// A node that draws nothing but one rectangle. It may have been freed.
pub enum Sprite {
    Still(Gd<Sprite2D>),
    Animated(Gd<AnimatedSprite2D>),
}

impl Sprite {
    /// The box round it, after `from_global`. `None` if it is not in the tree, or shows nothing.
    ///
    /// This runs the script of a texture that has one, so the texture is asked last.
    pub fn bounds(&self, from_global: Affine2) -> Option<Rect> {
        let place = |node: &CanvasItem| node.is_inside_tree().then(|| from_global * node.get_global_transform().core());
        match self {
            Self::Still(sprite) if sprite.is_instance_valid() => {
                let transform = place(sprite)?;
                Some(sprite.get_rect().abs().core().under(transform))
            }
            Self::Animated(sprite) if sprite.is_instance_valid() => {
                let transform = place(sprite)?;
                let offset = sprite.get_offset().core();
                let centered = sprite.is_centered();
                let clip = sprite.get_animation();
                let frames = sprite.get_sprite_frames().filter(|frames| frames.has_animation(&clip))?;
                let size = frames.get_frame_texture(&clip, sprite.get_frame())?.get_size().core();
                Some(Rect::at(if centered { offset - size / 2.0 } else { offset }, size).under(transform))
            }
            _ => None,
        }
    }
}
