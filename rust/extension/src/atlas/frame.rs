//! Works out which part of which texture a frame shows, as `AnimatedSprite2D` would draw it.

use glam::Vec2;
use godot::classes::{AtlasTexture, CanvasTexture, Texture2D};
use godot::prelude::*;
use throng_core::render::Rect;
use throng_core::render::atlas::FrameGeometry;

use crate::support::convert::ToCore;

/// How deeply `AtlasTexture`s may nest. The limit ends a loop of them.
const MAX_NESTING: usize = 32;

/// A part of a texture, which is copied to the atlas once however many frames show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

/// What a frame shows, and where.
#[derive(Debug, Clone, Copy)]
pub struct FrameRegion {
    pub cutout: Cutout,
    pub geometry: FrameGeometry,
}

impl FrameRegion {
    /// Follows the frame's `AtlasTexture`s down to the image, and visits every texture on the way. `None` if the frame
    /// shows nothing.
    pub fn of(mut texture: Gd<Texture2D>, pivot: Option<Vec2>, mut visit: impl FnMut(&Gd<Texture2D>)) -> Option<Self> {
        let size = texture.get_size().core();
        // The part of `texture` that is shown, and where that starts in the untrimmed frame.
        let mut region = Rect::at(Vec2::ZERO, size);
        let mut corner = Vec2::ZERO;
        for _ in 0..MAX_NESTING {
            visit(&texture);
            let part = match texture.try_cast::<AtlasTexture>() {
                Ok(part) => part,
                Err(whole) => {
                    maps_of(&whole).iter().flatten().for_each(&mut visit);
                    let corners = [region.min.x, region.min.y, region.max.x, region.max.y].map(f32::to_bits);
                    let cutout = Cutout { texture: whole.instance_id(), corners };
                    let geometry = FrameGeometry { size, trimmed: Rect::at(corner, region.size()), pivot };
                    let has_area = region.size().is_finite() && region.size().min_element() > 0.0;
                    return has_area.then_some(Self { cutout, geometry });
                }
            };
            texture = part.get_atlas()?;
            let stated = part.get_region().core();
            // A side of 0 stands for the whole texture's.
            let sides = Vec2::select(stated.size().cmpeq(Vec2::ZERO), texture.get_size().core(), stated.size().floor());
            let wanted = Rect::at(region.min + stated.min - part.get_margin().position.core(), region.size());
            region = wanted.intersection(Rect::at(stated.min, sides));
            corner += region.min - wanted.min;
        }
        None
    }
}

/// The diffuse, normal and specular maps that a texture draws with.
pub fn maps_of(texture: &Gd<Texture2D>) -> [Option<Gd<Texture2D>>; 3] {
    match texture.clone().try_cast::<CanvasTexture>() {
        Ok(maps) => [maps.get_diffuse_texture(), maps.get_normal_texture(), maps.get_specular_texture()],
        Err(plain) => [Some(plain), None, None],
    }
}
