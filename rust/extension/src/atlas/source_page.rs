//! A page that is the game's own texture. Its frames are drawn from where they are, and nothing is copied.

use godot::classes::{CanvasTexture, CompressedTexture2D, ImageTexture, Texture2D};
use godot::prelude::*;
use throng_core::render::atlas::{FrameGeometry, FrameRecord};

use super::frame::{Cutout, maps_of};

/// Textures whose pixels change on the GPU, with no signal. A copy of one would soon be out of date.
const LIVE_CLASSES: [&str; 5] =
    ["AnimatedTexture", "CameraTexture", "ExternalTexture", "Texture2DRD", "ViewportTexture"];

pub fn is_live(texture: &Gd<Texture2D>) -> bool {
    let is_live = |map: &Gd<Texture2D>| {
        let is_common = map.is_dynamic_class_of::<CompressedTexture2D>() || map.is_dynamic_class_of::<ImageTexture>();
        !is_common && LIVE_CLASSES.iter().any(|&class| map.is_class(class))
    };
    maps_of(texture).iter().flatten().any(is_live)
}

/// It does not keep the texture alive.
pub struct SourcePage {
    pub rid: Rid,
    pub area: u64,
    pub has_normal: bool,
    has_specular: bool,
}

impl SourcePage {
    /// `None` if the renderer has no texture for it, as for a `MeshTexture`.
    pub fn of(texture: &Gd<Texture2D>) -> Option<Self> {
        let [diffuse, normal, specular] = maps_of(texture);
        let size = diffuse?.get_size();
        let lit = texture.clone().try_cast::<CanvasTexture>().ok().filter(|_| normal.is_some());
        // The engine takes full shininess to mean no specular light.
        let has_specular = specular.is_some() && lit.is_some_and(|maps| maps.get_specular_shininess() < 0.999);
        let rid = texture.get_rid();
        rid.is_valid().then_some(Self {
            rid,
            area: (size.x * size.y) as u64,
            has_normal: normal.is_some(),
            has_specular,
        })
    }

    pub fn record(&self, cutout: &Cutout, geometry: FrameGeometry) -> FrameRecord {
        // Allowing mipmaps is harmless if the texture has none.
        let Self { has_normal, has_specular, .. } = *self;
        FrameRecord { region: cutout.region(), geometry, has_normal, has_specular, mipmapped: true }
    }
}
