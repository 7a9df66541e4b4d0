//! One texture that holds every cutout, each ringed with copies of its own edge so that none bleeds into another.

use std::collections::{HashMap, HashSet};

use etagere::{AllocId, AtlasAllocator, size2};
use glam::{IVec2, Vec2};
use godot::classes::image::Format;
use godot::classes::{CanvasTexture, Image, ImageTexture, Os, Texture2D};
use godot::prelude::*;
use throng_core::limits::memory_allows;
use throng_core::render::Rect;

use super::frame::Cutout;
use super::source::Source;

const SMALLEST: i32 = 64;
const RING: i32 = 2;
/// The most texels in a row that a mipmap may merge. Mipmapped cutouts have a ring this wide, and start on multiples.
const MIPMAP_STEP: i32 = 16;

/// The sources read so far in one update.
pub type Sources = HashMap<InstanceId, Option<Source>>;

/// The longest side that the atlas may have.
pub fn largest_side() -> i32 {
    let os = Os::singleton();
    if os.has_feature("mobile") || os.has_feature("web") { 4096 } else { 16_384 }
}

/// The whole pixels that a cutout takes from its source.
#[derive(Clone, Copy)]
struct Crop {
    exact: Rect,
    corner: IVec2,
    size: IVec2,
    ring: i32,
}

impl Crop {
    fn new(cutout: &Cutout, source: &Source) -> Self {
        let exact = Rect { min: cutout.region().min * source.scale, max: cutout.region().max * source.scale };
        let whole = |point: Vec2| point.clamp(Vec2::splat(-1e6), Vec2::splat(1e6)).as_ivec2();
        let corner = whole(exact.min.floor());
        let size = (whole(exact.max.ceil()) - corner).max(IVec2::ONE);
        Self { exact, corner, size, ring: if source.mipmapped { MIPMAP_STEP } else { RING } }
    }

    /// The room to ask for. It allows for moving a mipmapped cutout on to the grid of its source's mipmaps.
    fn room(&self) -> IVec2 {
        self.size + 2 * self.ring + if self.ring == MIPMAP_STEP { MIPMAP_STEP - 1 } else { 0 }
    }
}

/// A cutout in the atlas.
#[derive(Clone, Copy)]
pub struct Patch {
    allocation: AllocId,
    /// Where the crop's corner is.
    corner: IVec2,
    crop: Crop,
    pub has_normal: bool,
    pub has_specular: bool,
}

impl Patch {
    /// In the atlas's pixels.
    pub fn region(&self) -> Rect {
        Rect::at(self.crop.exact.min + (self.corner - self.crop.corner).as_vec2(), self.crop.exact.size())
    }

    pub fn mipmap_step(&self) -> i32 {
        if self.crop.ring == MIPMAP_STEP { MIPMAP_STEP } else { 1 }
    }
}

/// Where the cutouts are.
struct Layout {
    space: AtlasAllocator,
    patches: HashMap<Cutout, Patch>,
}

impl Layout {
    fn new(size: IVec2) -> Self {
        Self { space: AtlasAllocator::new(size2(size.x, size.y)), patches: HashMap::new() }
    }

    fn size(&self) -> IVec2 {
        IVec2::new(self.space.size().width, self.space.size().height)
    }

    /// Places all of them, or none.
    fn place(&mut self, wanted: &[(Cutout, Crop, &Source)]) -> bool {
        for (done, &(cutout, crop, source)) in wanted.iter().enumerate() {
            let Some(room) = self.space.allocate(size2(crop.room().x, crop.room().y)) else {
                wanted[..done].iter().for_each(|(cutout, ..)| self.remove(cutout));
                return false;
            };
            let mut corner = IVec2::new(room.rectangle.min.x, room.rectangle.min.y) + crop.ring;
            if source.mipmapped {
                corner += (crop.corner - corner).rem_euclid(IVec2::splat(MIPMAP_STEP));
            }
            let [_, has_normal, has_specular] = source.maps.each_ref().map(Option::is_some);
            self.patches.insert(cutout, Patch { allocation: room.id, corner, crop, has_normal, has_specular });
        }
        true
    }

    fn remove(&mut self, cutout: &Cutout) {
        if let Some(patch) = self.patches.remove(cutout) {
            self.space.deallocate(patch.allocation);
        }
    }
}

/// The diffuse, normal or specular map of the atlas.
struct Map {
    pixels: PackedByteArray,
    texture: Gd<ImageTexture>,
    stale: bool,
}

pub struct Atlas {
    layout: Layout,
    maps: [Map; 3],
    /// Keeps its RID for life.
    pub texture: Gd<CanvasTexture>,
}

impl Default for Atlas {
    fn default() -> Self {
        let map = |_| Map { pixels: PackedByteArray::new(), texture: ImageTexture::new_gd(), stale: false };
        let layout = Layout::new(IVec2::splat(SMALLEST));
        Self { layout, maps: std::array::from_fn(map), texture: CanvasTexture::new_gd() }
    }
}

/// Reads the sources of the cutouts, and lists those that have one, tallest first and each once.
fn measure(cutouts: impl Iterator<Item = Cutout>, sources: &mut Sources) -> Vec<(Cutout, Crop, &Source)> {
    let mut listed = HashSet::new();
    let cutouts: Vec<Cutout> = cutouts.filter(|cutout| listed.insert(*cutout)).collect();
    for &Cutout { texture, .. } in &cutouts {
        sources.entry(texture).or_insert_with(|| Source::read(&Gd::<Texture2D>::try_from_instance_id(texture).ok()?));
    }
    let read = cutouts.into_iter().filter_map(|cutout| Some((cutout, sources.get(&cutout.texture)?.as_ref()?)));
    let mut wanted: Vec<_> = read.map(|(cutout, source)| (cutout, Crop::new(&cutout, source), source)).collect();
    wanted.sort_by_key(|(_, crop, _)| -crop.room().y);
    wanted
}

fn area(size: IVec2) -> i64 {
    size.as_i64vec2().element_product()
}

impl Atlas {
    pub fn patch(&self, cutout: &Cutout) -> Option<&Patch> {
        self.layout.patches.get(cutout)
    }

    pub fn has_normals(&self) -> bool {
        !self.maps[1].pixels.is_empty()
    }

    /// Whether these cutouts would be better off in a smaller atlas.
    pub fn is_roomy_for(&self, cutouts: impl Iterator<Item = Cutout>) -> bool {
        let cutouts: HashSet<Cutout> = cutouts.collect();
        let used: i64 = cutouts.iter().filter_map(|cutout| Some(area(self.patch(cutout)?.crop.room()))).sum();
        used * 4 < area(self.layout.size())
    }

    /// Forgets the cutouts of the textures that have changed.
    pub fn forget(&mut self, changed: impl Fn(InstanceId) -> bool) {
        let stale: Vec<Cutout> = self.layout.patches.keys().filter(|cutout| changed(cutout.texture)).copied().collect();
        stale.iter().for_each(|cutout| self.layout.remove(cutout));
    }

    /// Adds the cutouts that it lacks to the room that is left, or says that there is too little.
    pub fn add(&mut self, cutouts: impl Iterator<Item = Cutout>, sources: &mut Sources) -> bool {
        let wanted = measure(cutouts.filter(|cutout| self.patch(cutout).is_none()), sources);
        let fits = self.layout.place(&wanted);
        if fits {
            self.paint(&wanted);
        }
        fits
    }

    /// Starts again with just these, at the smallest size that takes them. If none does, nothing changes.
    pub fn lay_out(&mut self, cutouts: impl Iterator<Item = Cutout>, sources: &mut Sources) -> bool {
        let wanted = measure(cutouts, sources);
        let needed: i64 = wanted.iter().map(|(_, crop, _)| area(crop.room())).sum();
        let doubled = |size: &IVec2| Some(*size * if size.x > size.y { IVec2::new(1, 2) } else { IVec2::new(2, 1) });
        let sizes = std::iter::successors(Some(IVec2::splat(SMALLEST)), doubled);
        let mut layouts = sizes.take_while(|size| size.x <= largest_side()).filter(|&size| area(size) >= needed);
        let fitting = layouts.find_map(|size| {
            let mut layout = Layout::new(size);
            layout.place(&wanted).then_some(layout)
        });
        let affordable = |layout: &Layout| memory_allows(area(layout.size()) as usize * 8);
        let Some(layout) = fitting.filter(affordable) else { return false };
        self.layout = layout;
        for map in &mut self.maps {
            map.stale |= !std::mem::take(&mut map.pixels).is_empty();
        }
        self.paint(&wanted);
        true
    }

    fn paint(&mut self, placed: &[(Cutout, Crop, &Source)]) {
        let size = self.layout.size();
        for (index, map) in self.maps.iter_mut().enumerate() {
            for (cutout, _, source) in placed {
                let Some(from) = &source.maps[index] else { continue };
                map.pixels.resize(area(size) as usize * 4);
                map.stale = true;
                let (from, to) = (from.as_slice().as_chunks().0, map.pixels.as_mut_slice().as_chunks_mut().0);
                copy(&self.layout.patches[cutout], from, source.size, to, size.x as usize);
            }
        }
    }

    /// Hands the maps that were painted to the renderer.
    pub fn upload(&mut self) {
        if !self.maps.iter().any(|map| map.stale) {
            return;
        }
        let size = self.layout.size();
        let mipmapped = self.layout.patches.values().any(|patch| patch.mipmap_step() > 1);
        // The renderer keeps the old size until a map is set anew. That must come before a map is replaced, or
        // Forward+ and Mobile free its uniform sets twice.
        self.texture.set_diffuse_texture(Gd::<Texture2D>::null_arg());
        for map in &mut self.maps {
            if map.pixels.is_empty() {
                (map.texture, map.stale) = (ImageTexture::new_gd(), false);
                continue;
            }
            if std::mem::take(&mut map.stale)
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

/// Copies a patch and its ring. Outside the crop, and outside the source, the nearest pixel inside is repeated.
fn copy(patch: &Patch, from: &[[u8; 4]], from_size: IVec2, to: &mut [[u8; 4]], to_width: usize) {
    let Crop { corner, size, ring, .. } = patch.crop;
    let inside = |point: IVec2| point.clamp(IVec2::ZERO, from_size - 1);
    let (first, last) = (inside(corner), inside(corner + size - 1));
    let width = (size.x + 2 * ring) as usize;
    let before = ((first.x - corner.x + ring).max(0) as usize).min(width - 1);
    for y in -ring..size.y + ring {
        let start = (corner.y + y).clamp(first.y, last.y) as usize * from_size.x as usize;
        let row = &from[start + first.x as usize..=start + last.x as usize];
        let out = &mut to[(patch.corner.y + y) as usize * to_width + (patch.corner.x - ring) as usize..][..width];
        out[..before].fill(row[0]);
        out[before..before + row.len()].copy_from_slice(row);
        out[before + row.len()..].fill(row[row.len() - 1]);
    }
}
