//! What a canvas item may draw, as far as its class tells.

use glam::Vec2;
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
    let blank = match item.clone().try_dynify::<dyn BatchedSprite>() {
        Ok(sprite) => sprite.dyn_bind().is_batched(),
        Err(other) => DRAW_NOTHING.binary_search(&&*other.get_class().to_string()).is_ok(),
    };
    !blank || draws_by_script(item)
}

pub enum Drawable {
    /// It draws within the rectangle that [`sprite_rect`] gives.
    Sprite,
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
        let is_sprite = item.is_dynamic_class_of::<Sprite2D>() || item.is_dynamic_class_of::<AnimatedSprite2D>();
        // A parallax node may draw its children again elsewhere.
        Some(if is_sprite && !draws_by_script(item) && !item_chain(item.clone()).any(|above| is_parallax(&above)) {
            Self::Sprite
        } else if item.is_dynamic_class_of::<TileMapLayer>() {
            Self::Tiles(Box::default())
        } else if item.is_dynamic_class_of::<MultiMeshInstance2D>() {
            Self::MultiMesh
        } else {
            Self::Anywhere
        })
    }
}

/// What a `Sprite2D` or an `AnimatedSprite2D` covers in its own space. This runs the script of a texture that has one.
pub fn sprite_rect(item: Gd<CanvasItem>) -> Rect {
    let sprite = match item.try_cast::<Sprite2D>() {
        Ok(sprite) => return sprite.get_rect().abs().core(),
        Err(item) => item.try_cast::<AnimatedSprite2D>(),
    };
    let Ok(sprite) = sprite else { return Rect::ALL };
    let offset = sprite.get_offset().core();
    let centered = sprite.is_centered();
    let clip = sprite.get_animation();
    let frames = sprite.get_sprite_frames().filter(|frames| frames.has_animation(&clip));
    let texture = frames.and_then(|frames| frames.get_frame_texture(&clip, sprite.get_frame()));
    let size = texture.map_or(Vec2::ZERO, |texture| texture.get_size().core());
    Rect::at(if centered { offset - size / 2.0 } else { offset }, size)
}
