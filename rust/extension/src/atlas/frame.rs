//! Works out which part of which texture a frame shows, as `AnimatedSprite2D` would draw it.

use glam::Vec2;
use godot::classes::{AtlasTexture, CanvasTexture, Texture2D};
use godot::prelude::*;
use throng_core::render::Rect;

use crate::frames::FrameTexture;
use crate::render2d::space::rect;
use crate::support::convert::ToCore;
use crate::support::watcher::Watcher;

/// How many atlas textures may lie within each other. It ends a loop of them.
const DEPTH: usize = 32;

/// A part of a texture, which is copied to the atlas once however many frames show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cutout {
    pub texture: InstanceId,
    /// The bits of its corners, in the texture's pixels.
    corners: [u32; 4],
}

impl Cutout {
    pub fn region(&self) -> Rect {
        let [left, top, right, bottom] = self.corners.map(f32::from_bits);
        Rect { min: Vec2::new(left, top), max: Vec2::new(right, bottom) }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct FrameRegion {
    pub cutout: Cutout,
    /// Where the cutout lies within the untrimmed frame.
    pub trimmed: Rect,
    pub size: Vec2,
    pub pivot: Option<Vec2>,
}

impl FrameRegion {
    /// `None` if it shows nothing. Every texture on the way is watched.
    pub fn of(picture: &FrameTexture, watcher: &mut Watcher) -> Option<Self> {
        let mut texture = picture.texture.clone()?;
        let size = texture.get_size().core();
        let (mut region, mut corner) = (Rect::at(Vec2::ZERO, size), Vec2::ZERO);
        for _ in 0..DEPTH {
            watcher.watch(&texture);
            let part = match texture.try_cast::<AtlasTexture>() {
                Ok(part) => part,
                Err(whole) => {
                    maps_of(&whole).iter().flatten().for_each(|map| watcher.watch(map));
                    let corners = [region.min.x, region.min.y, region.max.x, region.max.y].map(f32::to_bits);
                    let cutout = Cutout { texture: whole.instance_id(), corners };
                    let (trimmed, pivot) = (Rect::at(corner, region.size()), picture.pivot.as_ref().map(ToCore::core));
                    let shows = region.size().is_finite() && region.size().min_element() > 0.0;
                    return shows.then_some(Self { cutout, trimmed, size, pivot });
                }
            };
            texture = part.get_atlas()?;
            let stated = rect(part.get_region());
            let own = Vec2::select(stated.size().cmpeq(Vec2::ZERO), texture.get_size().core(), stated.size().floor());
            let wanted = Rect::at(region.min + stated.min - part.get_margin().position.core(), region.size());
            region = wanted.intersection(Rect::at(stated.min, own));
            corner += region.min - wanted.min;
        }
        None
    }

    /// Holds the picture under any flip, as seen from its anchor.
    pub fn reach(&self, centered: bool) -> Rect {
        let axis = self.pivot.unwrap_or(self.size / 2.0);
        let half = (self.trimmed.min - axis).abs().max((self.trimmed.max - axis).abs());
        let middle = if centered || self.pivot.is_some() { Vec2::ZERO } else { axis };
        Rect { min: middle - half, max: middle + half }
    }
}

/// The diffuse, normal and specular maps that a texture draws with.
pub fn maps_of(texture: &Gd<Texture2D>) -> [Option<Gd<Texture2D>>; 3] {
    match texture.clone().try_cast::<CanvasTexture>() {
        Ok(maps) => [maps.get_diffuse_texture(), maps.get_normal_texture(), maps.get_specular_texture()],
        Err(plain) => [Some(plain), None, None],
    }
}
