//! The texture that cutouts are copied to, with its normal and specular maps.

use std::collections::{HashMap, HashSet};

use godot::classes::image::Format;
use godot::classes::{CanvasTexture, Image, ImageTexture, Os, Texture2D};
use godot::prelude::*;
use throng_core::limits::memory_allows;
use throng_core::render::atlas::{Crop, FrameGeometry, FrameRecord, PageLayout, Slot};

use super::frame::Cutout;
use super::source::SourceImage;

/// The textures read so far in one update. `None` for one that has no pixels to read.
pub type SourceImages = HashMap<InstanceId, Option<SourceImage>>;

/// The longest side that a page may have.
pub fn max_side() -> i32 {
    let os = Os::singleton();
    if os.has_feature("mobile") || os.has_feature("web") { 4096 } else { 16_384 }
}

struct Placed {
    slot: Slot,
    has_normal: bool,
    has_specular: bool,
}

/// The diffuse, normal or specular map. It is empty until a cutout has one.
struct Map {
    pixels: PackedByteArray,
    texture: Gd<ImageTexture>,
    dirty: bool,
}

pub struct Page {
    layout: PageLayout,
    placed: HashMap<Cutout, Placed>,
    maps: [Map; 3],
    /// Keeps its RID for life.
    pub texture: Gd<CanvasTexture>,
}

impl Default for Page {
    fn default() -> Self {
        let map = |_| Map { pixels: PackedByteArray::new(), texture: ImageTexture::new_gd(), dirty: false };
        Self {
            layout: PageLayout::default(),
            placed: HashMap::new(),
            maps: std::array::from_fn(map),
            texture: CanvasTexture::new_gd(),
        }
    }
}

/// Reads the cutouts' textures. Lists each cutout that has pixels once, and its crop.
fn read_crops(cutouts: impl Iterator<Item = Cutout>, sources: &mut SourceImages) -> (Vec<Cutout>, Vec<Crop>) {
    let mut listed = HashSet::new();
    let with_crop = |cutout: Cutout| {
        let read = || SourceImage::read(&Gd::try_from_instance_id(cutout.texture).ok()?);
        Some((cutout, sources.entry(cutout.texture).or_insert_with(read).as_ref()?.crop(cutout.region())))
    };
    cutouts.filter(|cutout| listed.insert(*cutout)).filter_map(with_crop).unzip()
}

impl Page {
    /// `None` if the cutout is not on the page.
    pub fn record(&self, cutout: &Cutout, geometry: FrameGeometry) -> Option<FrameRecord> {
        let &Placed { slot, has_normal, has_specular } = self.placed.get(cutout)?;
        Some(FrameRecord { region: slot.region(), geometry, has_normal, has_specular, mipmapped: slot.crop.mipmapped })
    }

    pub fn has_normals(&self) -> bool {
        !self.maps[1].pixels.is_empty()
    }

    fn area(&self) -> u64 {
        self.layout.size().as_u64vec2().element_product()
    }

    /// Whether these cutouts fill less than a quarter of it.
    pub fn is_oversized_for(&self, cutouts: impl Iterator<Item = Cutout>) -> bool {
        let cutouts: HashSet<Cutout> = cutouts.collect();
        let used: u64 =
            cutouts.iter().filter_map(|cutout| Some(self.placed.get(cutout)?.slot.crop.padded_area())).sum();
        used * 4 < self.area()
    }

    /// Frees the room of every cutout of the textures that have changed.
    pub fn remove(&mut self, has_changed: impl Fn(InstanceId) -> bool) {
        for (_, placed) in self.placed.extract_if(|cutout, _| has_changed(cutout.texture)) {
            self.layout.remove(&placed.slot);
        }
    }

    /// Adds the cutouts that it lacks. If they do not all fit, it adds none and returns false.
    pub fn add(&mut self, cutouts: impl Iterator<Item = Cutout>, sources: &mut SourceImages) -> bool {
        let (cutouts, crops) = read_crops(cutouts.filter(|cutout| !self.placed.contains_key(cutout)), sources);
        let Some(slots) = self.layout.place_all(&crops) else { return false };
        self.copy_in(cutouts, slots, sources);
        true
    }

    /// Starts again with just these cutouts, at the smallest size that holds them. If none does, it returns false and
    /// nothing changes.
    pub fn repack(&mut self, cutouts: impl Iterator<Item = Cutout>, sources: &mut SourceImages) -> bool {
        let (cutouts, crops) = read_crops(cutouts, sources);
        let Some((layout, slots)) = PageLayout::smallest_for(&crops, max_side()) else { return false };
        if !memory_allows(layout.size().as_u64vec2().element_product() as usize * 8) {
            return false;
        }
        self.layout = layout;
        self.placed.clear();
        for map in &mut self.maps {
            map.dirty |= !std::mem::take(&mut map.pixels).is_empty();
        }
        self.copy_in(cutouts, slots, sources);
        true
    }

    fn copy_in(&mut self, cutouts: Vec<Cutout>, slots: Vec<Slot>, sources: &SourceImages) {
        let bytes = self.area() as usize * 4;
        let width = self.layout.size().x as usize;
        for (cutout, slot) in cutouts.into_iter().zip(slots) {
            let Some(source) = &sources[&cutout.texture] else { continue };
            for (map, from) in self.maps.iter_mut().zip(&source.maps) {
                let Some(from) = from else { continue };
                map.pixels.resize(bytes);
                map.dirty = true;
                slot.copy(
                    from.as_slice().as_chunks().0,
                    source.size,
                    map.pixels.as_mut_slice().as_chunks_mut().0,
                    width,
                );
            }
            let [_, has_normal, has_specular] = source.maps.each_ref().map(Option::is_some);
            self.placed.insert(cutout, Placed { slot, has_normal, has_specular });
        }
    }

    /// Sends the maps that have changed to the renderer.
    pub fn upload(&mut self) {
        if !self.maps.iter().any(|map| map.dirty) {
            return;
        }
        let size = self.layout.size();
        let mipmapped = self.placed.values().any(|placed| placed.slot.crop.mipmapped);
        // The renderer keeps the old size until a map is set anew. That must come before a map is replaced, or
        // Forward+ and Mobile free its uniform sets twice.
        self.texture.set_diffuse_texture(Gd::<Texture2D>::null_arg());
        for map in &mut self.maps {
            let dirty = std::mem::take(&mut map.dirty);
            if map.pixels.is_empty() {
                map.texture = ImageTexture::new_gd();
            } else if dirty
                && let Some(mut image) = Image::create_from_data(size.x, size.y, false, Format::RGBA8, &map.pixels)
            {
                if mipmapped {
                    image.generate_mipmaps();
                }
                map.texture.set_image(&image);
            }
        }
        let [diffuse, normal, specular] =
            self.maps.each_ref().map(|map| (!map.pixels.is_empty()).then_some(&map.texture));
        self.texture.set_diffuse_texture(diffuse);
        self.texture.set_normal_texture(normal);
        self.texture.set_specular_texture(specular);
    }
}
