//! The textures that a `Sprite2D` shows, as frames.

use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, ImageTexture, Sprite2D, Texture2D};
use godot::prelude::*;

/// How a `Sprite2D` cuts its texture.
#[derive(Clone, PartialEq)]
pub struct CellGrid {
    pub texture: Option<Gd<Texture2D>>,
    /// `hframes` and `vframes`.
    pub counts: Vector2i,
    pub region_enabled: bool,
    pub region: Rect2,
}

impl CellGrid {
    pub fn of(sprite: &Gd<Sprite2D>) -> Self {
        Self {
            texture: sprite.get_texture(),
            counts: Vector2i::new(sprite.get_hframes(), sprite.get_vframes()),
            region_enabled: sprite.is_region_enabled(),
            region: sprite.get_region_rect(),
        }
    }

    pub fn len(&self) -> i32 {
        self.counts.x.saturating_mul(self.counts.y)
    }

    /// `None` if there is no texture.
    pub fn cell(&self, index: i32) -> Option<Gd<Texture2D>> {
        let texture = self.texture.as_ref()?;
        if self.counts == Vector2i::ONE && !self.region_enabled {
            return Some(texture.clone());
        }
        let area = if self.region_enabled { self.region } else { Rect2::new(Vector2::ZERO, texture.get_size()) };
        let size = area.size / self.counts.to_vector2();
        let place = Vector2i::new(index % self.counts.x, index / self.counts.x);
        let mut cell = AtlasTexture::new_gd();
        cell.set_atlas(texture);
        cell.set_region(Rect2::new(area.position + place.to_vector2() * size, size));
        Some(cell.upcast())
    }
}

/// A mirrored copy of a texture's pixels, with its margins. `None` if they cannot be read.
pub fn flipped(texture: &Gd<Texture2D>, flip_h: bool, flip_v: bool) -> Option<Gd<Texture2D>> {
    let mut pixels = texture.get_image()?.duplicate_resource();
    pixels.decompress();
    pixels.convert(Format::RGBA8);
    let margin = texture.clone().try_cast::<AtlasTexture>().map(|part| part.get_margin().position).unwrap_or_default();
    let mut whole = Image::create_empty(texture.get_width(), texture.get_height(), false, Format::RGBA8)?;
    whole.blit_rect(&pixels, Rect2i::new(Vector2i::ZERO, pixels.get_size()), margin.to_vector2i());
    if flip_h {
        whole.flip_x();
    }
    if flip_v {
        whole.flip_y();
    }
    ImageTexture::create_from_image(&whole).map(Gd::upcast)
}
