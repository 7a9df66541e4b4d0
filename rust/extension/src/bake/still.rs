//! A `Sprite2D` as a layer that never plays. Its cells become frames, so a game can pick one.

use glam::{Affine2, Vec2};
use godot::classes::{AtlasTexture, Sprite2D, SpriteFrames, Texture2D};
use godot::prelude::*;
use throng_core::{LayerRecord, LayerSpec, Playhead, Pose, limits};

use crate::frames::FramesRegistry;
use crate::support::convert::ToCore;

fn cells(sprite: &Gd<Sprite2D>, texture: &Gd<Texture2D>) -> Vec<Gd<Texture2D>> {
    let grid = Vector2i::new(sprite.get_hframes(), sprite.get_vframes());
    if grid == Vector2i::ONE && !sprite.is_region_enabled() {
        return vec![texture.clone()];
    }
    let whole = Rect2::new(Vector2::ZERO, texture.get_size());
    let area = if sprite.is_region_enabled() { sprite.get_region_rect() } else { whole };
    let size = area.size / grid.to_vector2();
    let cell = |index: i32| {
        let mut cell = AtlasTexture::new_gd();
        cell.set_atlas(texture);
        cell.set_region(Rect2::new(
            area.position + Vector2i::new(index % grid.x, index / grid.x).to_vector2() * size,
            size,
        ));
        cell.upcast()
    };
    (0..grid.x.saturating_mul(grid.y)).take(limits::FRAMES + 1).map(cell).collect()
}

/// The layer, and the transform that stands for its `flip_h`: a layer's own flip would mirror it about the controller.
pub(super) fn layer(sprite: &Gd<Sprite2D>, registry: &mut FramesRegistry) -> (LayerSpec, LayerRecord, Affine2) {
    let mut frames = SpriteFrames::new_gd();
    frames.set_animation_speed("default", 0.0);
    for cell in sprite.get_texture().iter().flat_map(|texture| cells(sprite, texture)) {
        frames.add_frame("default", &cell);
    }
    let spec = registry.layer(&sprite.get_name().to_string(), Some(&frames), Vec::new());
    let pose = Pose {
        offset: sprite.get_offset().core(),
        centered: sprite.is_centered(),
        flip_v: sprite.is_flipped_v(),
        ..Pose::default()
    };
    let playhead = Playhead { frame: sprite.get_frame() as u32, ..Playhead::default() };
    let flip = match sprite.is_flipped_h() {
        true => Affine2::from_scale_angle_translation(
            Vec2::new(-1.0, 1.0),
            0.0,
            Vec2::X * 2.0 * sprite.get_rect().center().x,
        ),
        false => Affine2::IDENTITY,
    };
    (spec, LayerRecord { playhead, pose, ..LayerRecord::default() }, flip)
}
