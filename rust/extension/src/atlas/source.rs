//! Reads a texture's pixels.

use glam::{IVec2, Vec2};
use godot::classes::image::Format;
use godot::classes::{CanvasTexture, Image, Texture2D};
use godot::prelude::*;
use throng_core::limits::memory_allows;
use throng_core::render::Rect;
use throng_core::render::atlas::Crop;

use super::frame::maps_of;
use crate::support::convert::ToCore;

/// The pixels of a texture's diffuse, normal and specular maps, all of one size, as RGBA8.
pub struct SourceImage {
    pub size: IVec2,
    /// The image's size over the size that the texture reports, which may be overridden.
    scale: Vec2,
    mipmapped: bool,
    pub maps: [Option<PackedByteArray>; 3],
}

impl SourceImage {
    /// `None` if the texture has no image that can be read, or there is no memory to read it into.
    pub fn read(texture: &Gd<Texture2D>) -> Option<Self> {
        let [diffuse, normal, specular] = maps_of(texture);
        let diffuse = diffuse?;
        let (image, mipmapped) = rgba8_image(&diffuse)?;
        let size = image.get_size();
        let fitted = |map: Option<Gd<Texture2D>>| {
            let (mut image, _) = rgba8_image(&map?)?;
            image.resize(size.x, size.y);
            Some(image.get_data())
        };
        let normal = fitted(normal);
        let lit = texture.clone().try_cast::<CanvasTexture>().ok().filter(|_| normal.is_some());
        let specular = lit.and_then(|maps| with_specular_factors(fitted(specular)?, &maps));
        let size = IVec2::new(size.x, size.y);
        let scale = size.as_vec2() / diffuse.get_size().core().max(Vec2::ONE);
        Some(Self { size, scale, mipmapped, maps: [Some(image.get_data()), normal, specular] })
    }

    /// The pixels of a region that is given in the texture's reported size.
    pub fn crop(&self, region: Rect) -> Crop {
        Crop::new(Rect { min: region.min * self.scale, max: region.max * self.scale }, self.mipmapped)
    }
}

/// A copy of the texture's image as RGBA8 without mipmaps, and whether it had them.
fn rgba8_image(texture: &Gd<Texture2D>) -> Option<(Gd<Image>, bool)> {
    // With no window this is the texture's own image, and must not be changed.
    let own = texture.get_image().filter(|image| !image.is_empty())?;
    memory_allows(own.get_width() as usize * own.get_height() as usize * 8).then_some(())?;
    let mut image = Image::new_gd();
    image.copy_from(&own);
    if image.is_compressed() {
        image.decompress();
    }
    if image.is_compressed() {
        return None;
    }
    image.clear_mipmaps();
    image.convert(Format::RGBA8);
    // Block compression pads an image to a multiple of four.
    let stated = texture.get_size().to_vector2i();
    let padded = image.get_size();
    if stated != padded && (0..4).contains(&(padded.x - stated.x)) && (0..4).contains(&(padded.y - stated.y)) {
        image.crop(stated.x, stated.y);
    }
    Some((image, own.has_mipmaps()))
}

/// Multiplies a specular map by its texture's colour and shininess, because a page has one of each for all its sheets.
/// `None` at full shininess, which the engine takes to mean no specular light.
fn with_specular_factors(mut pixels: PackedByteArray, maps: &Gd<CanvasTexture>) -> Option<PackedByteArray> {
    let color = maps.get_specular_color();
    let shininess = maps.get_specular_shininess();
    let factors = [color.r, color.g, color.b, shininess].into_iter().cycle();
    for (byte, factor) in pixels.as_mut_slice().iter_mut().zip(factors) {
        *byte = (f32::from(*byte) * factor).round() as u8;
    }
    (shininess < 0.999).then_some(pixels)
}
