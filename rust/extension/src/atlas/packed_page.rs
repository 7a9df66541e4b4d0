//! A page of our own, that cutouts are copied to, with its normal and specular maps.

use glam::IVec2;
use godot::classes::image::Format;
use godot::classes::{CanvasTexture, Image, ImageTexture, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::render::atlas::{Crop, FrameGeometry, FrameRecord, PageLayout, Pixel, Slot};

use super::frame::Cutout;
use super::source::SourceImage;

struct Placed {
    slot: Slot,
    has_normal: bool,
    has_specular: bool,
}

/// The diffuse, normal or specular map.
#[derive(Default)]
struct Map {
    /// `None` until a cutout has this map.
    texture: Option<Gd<ImageTexture>>,
    pixels: PackedByteArray,
    /// The size of `pixels`.
    size: IVec2,
    dirty: bool,
}

impl Map {
    /// Its pixels, after growing to `size`.
    fn pixels_at(&mut self, size: IVec2) -> &mut [Pixel] {
        if self.size != size {
            let mut grown = PackedByteArray::new();
            grown.resize(size.as_usizevec2().element_product() * size_of::<Pixel>());
            let row_bytes = |size: IVec2| size.x.max(1) as usize * size_of::<Pixel>();
            let old_rows = self.pixels.as_slice().chunks(row_bytes(self.size));
            for (old, new) in old_rows.zip(grown.as_mut_slice().chunks_mut(row_bytes(size))) {
                new[..old.len()].copy_from_slice(old);
            }
            self.pixels = grown;
            self.size = size;
            self.dirty = true;
        }
        self.pixels.as_mut_slice().as_chunks_mut().0
    }

    fn upload(&mut self, mipmapped: bool) {
        let Some(texture) = &mut self.texture else { return };
        if std::mem::take(&mut self.dirty)
            && let Some(mut image) =
                Image::create_from_data(self.size.x, self.size.y, false, Format::RGBA8, &self.pixels)
        {
            if mipmapped {
                image.generate_mipmaps();
            }
            texture.set_image(&image);
        }
    }
}

pub struct PackedPage {
    layout: PageLayout,
    placed: FxHashMap<Cutout, Placed>,
    maps: [Map; 3],
    /// Whether it takes more cutouts. Only then does it keep a copy of its pixels once they are uploaded.
    open: bool,
    /// Keeps its RID for life.
    texture: Gd<CanvasTexture>,
}

impl PackedPage {
    pub fn new(layout: PageLayout) -> Self {
        Self {
            layout,
            placed: FxHashMap::default(),
            maps: Default::default(),
            open: true,
            texture: CanvasTexture::new_gd(),
        }
    }

    pub fn rid(&self) -> Rid {
        self.texture.get_rid()
    }

    /// `None` if the cutout is not on the page.
    pub fn record(&self, cutout: &Cutout, geometry: FrameGeometry) -> Option<FrameRecord> {
        let &Placed { slot, has_normal, has_specular } = self.placed.get(cutout)?;
        Some(FrameRecord { region: slot.region(), geometry, has_normal, has_specular, mipmapped: slot.crop.mipmapped })
    }

    pub fn has_normals(&self) -> bool {
        self.maps[1].texture.is_some()
    }

    pub fn area(&self) -> u64 {
        self.layout.size().as_u64vec2().element_product()
    }

    pub fn used_area(&self) -> u64 {
        self.layout.used_area()
    }

    /// Finds room for all the crops, or for none. Each slot is then passed to [`Self::fill`].
    pub fn reserve(&mut self, crops: &[Crop]) -> Option<Vec<Slot>> {
        self.layout.place_all(crops)
    }

    pub fn fill(&mut self, cutout: Cutout, slot: Slot, source: &SourceImage) {
        let size = self.layout.size();
        for (map, from) in self.maps.iter_mut().zip(&source.maps) {
            if from.is_some() {
                map.texture.get_or_insert_with(ImageTexture::new_gd);
            }
            // Every map in use grows with the page, as the shader reads them all at the same coordinates.
            if map.texture.is_some() {
                let pixels = map.pixels_at(size);
                if let Some(from) = from {
                    slot.copy(from.as_slice().as_chunks().0, source.size, pixels, size.x as usize);
                    map.dirty = true;
                }
            }
        }
        let [_, has_normal, has_specular] = source.maps.each_ref().map(Option::is_some);
        self.placed.insert(cutout, Placed { slot, has_normal, has_specular });
    }

    pub fn remove(&mut self, cutout: &Cutout) {
        if let Some(placed) = self.placed.remove(cutout) {
            self.layout.remove(&placed.slot);
        }
    }

    /// Takes no more cutouts, and frees its copy of the pixels after the next upload.
    pub fn close(&mut self) {
        self.open = false;
    }

    /// Sends the maps that have changed to the renderer.
    pub fn upload(&mut self) {
        if self.maps.iter().any(|map| map.dirty) {
            let mipmapped = self.placed.values().any(|placed| placed.slot.crop.mipmapped);
            // The renderer keeps the old size until a map is set anew. That must come before a map is replaced, or
            // Forward+ and Mobile free its uniform sets twice.
            self.texture.set_diffuse_texture(Gd::<Texture2D>::null_arg());
            self.maps.iter_mut().for_each(|map| map.upload(mipmapped));
            let [diffuse, normal, specular] = self.maps.each_ref().map(|map| map.texture.as_ref());
            self.texture.set_diffuse_texture(diffuse);
            self.texture.set_normal_texture(normal);
            self.texture.set_specular_texture(specular);
        }
        if !self.open {
            self.maps.iter_mut().for_each(|map| map.pixels.clear());
        }
    }
}
