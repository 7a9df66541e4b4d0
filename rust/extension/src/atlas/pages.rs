//! Decides which page each cutout is drawn from.
//!
//! Godot can upload only a whole texture, and one draw call has only one. So there are three kinds of page:
//!
//! - Small cutouts are copied to the *open* page. It is small enough to be uploaded again for each new sheet.
//! - A large texture is a page by itself, which costs neither time nor memory.
//! - When sprites from several pages alternate so often that the draw calls cost more than a copy would, those pages
//!   are *merged* into one, as large as the device allows.

use glam::IVec2;
use godot::classes::rendering_device::Limit;
use godot::classes::{Os, ProjectSettings, Texture2D};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use throng_core::limits::memory_allows;
use throng_core::render::atlas::{Crop, FrameGeometry, FrameRecord, PageId, PageLayout};

use super::Placement;
use super::frame::{Cutout, maps_of};
use super::packed_page::PackedPage;
use super::source::SourceImage;
use super::source_page::{SourcePage, is_live};
use crate::support::device::rendering_device;

const MAX_SIDE_SETTING: &str = "throng/rendering/max_atlas_page_size";
const OPEN_PAGE_SIDE: i32 = 2048;
/// A texture from which more pixels than this are wanted at once is not copied.
const LARGE_AREA: f64 = 1024.0 * 1024.0;
/// A pixel that is being packed is in its source's copy, in the page and in the image that is uploaded.
const PACKING_BYTES_PER_PIXEL: u64 = 12;
/// So many extra draw calls in a frame are never worth a merge.
const TOLERATED_BREAKS: u64 = 64;
/// A merge is one long frame. It takes one more draw call in every frame to justify copying this many pixels.
const PIXELS_PER_BREAK: u64 = 100_000;

/// The longest side that a page of our own may have. It is a power of two.
fn max_side() -> i32 {
    let settings = ProjectSettings::singleton();
    let chosen = settings.has_setting(MAX_SIDE_SETTING).then(|| settings.get_setting_with_override(MAX_SIDE_SETTING));
    let os = Os::singleton();
    let default = if os.has_feature("mobile") || os.has_feature("web") { 4096 } else { 16_384 };
    let side = chosen.and_then(|side| side.try_to_relaxed::<i64>().ok()).unwrap_or(default);
    // The Compatibility renderer does not tell its limit.
    let device = rendering_device();
    let limit = device.map_or(i64::MAX, |device| device.limit_get(Limit::MAX_TEXTURE_SIZE_2D) as i64);
    1 << side.min(limit).clamp(64, 16_384).ilog2()
}

pub fn texture_of(id: InstanceId) -> Option<Gd<Texture2D>> {
    Gd::try_from_instance_id(id).ok()
}

enum Content {
    Packed(Box<PackedPage>),
    Source(SourcePage),
}

struct Page {
    content: Content,
    mergeable: bool,
}

impl Page {
    /// The pixels that merging it would copy.
    fn merge_area(&self) -> u64 {
        match &self.content {
            Content::Packed(page) => page.used_area(),
            Content::Source(page) => page.area,
        }
    }
}

/// Cutouts that are about to be copied, and their sources.
#[derive(Default)]
struct Copies {
    cutouts: Vec<Cutout>,
    crops: Vec<Crop>,
    sources: FxHashMap<InstanceId, SourceImage>,
}

impl Copies {
    /// Adds the cutouts of one texture, unless it cannot be read or one of them is longer than `max_side`.
    fn add(&mut self, texture: &Gd<Texture2D>, cutouts: &[Cutout], max_side: i32) {
        let Some(source) = SourceImage::read(texture) else { return };
        let crops = cutouts.iter().map(|cutout| source.crop(cutout.region()));
        if crops.clone().all(|crop| crop.padded_size().max_element() <= max_side) {
            self.crops.extend(crops);
            self.cutouts.extend(cutouts);
            self.sources.insert(texture.instance_id(), source);
        }
    }
}

/// Each cutout once, grouped by texture. The order depends only on that of `cutouts`.
fn by_texture(cutouts: impl Iterator<Item = Cutout>) -> Vec<(Gd<Texture2D>, Vec<Cutout>)> {
    let mut listed = FxHashSet::default();
    let mut cutouts: Vec<Cutout> = cutouts.filter(|cutout| listed.insert(*cutout)).collect();
    cutouts.sort_by_key(|cutout| cutout.texture);
    let groups = cutouts.chunk_by(|a, b| a.texture == b.texture);
    groups.filter_map(|group| Some((texture_of(group[0].texture)?, group.to_vec()))).collect()
}

#[derive(Default)]
pub struct PageSet {
    pages: FxHashMap<PageId, Page>,
    last_id: PageId,
    /// The page that each copied cutout is on.
    copies: FxHashMap<Cutout, PageId>,
    /// The textures that are pages. Each placement has its own, as only those of packed sheets may be merged.
    sources: FxHashMap<(InstanceId, Placement), PageId>,
    open: Option<PageId>,
    /// The textures that have been edited. They may be again, so they are left out of merges.
    edited: FxHashSet<InstanceId>,
}

impl PageSet {
    pub fn rid(&self, page: PageId) -> Rid {
        match self.pages.get(&page).map(|page| &page.content) {
            Some(Content::Packed(page)) => page.rid(),
            Some(Content::Source(page)) => page.rid,
            None => Rid::Invalid,
        }
    }

    pub fn has_normals(&self) -> bool {
        self.pages.values().any(|page| match &page.content {
            Content::Packed(page) => page.has_normals(),
            Content::Source(page) => page.has_normal,
        })
    }

    /// The page that a cutout is drawn from. `None` if it has not been added, or has no pixels.
    pub fn page_of(&self, cutout: &Cutout, placement: Placement) -> Option<PageId> {
        let copy = self.copies.get(cutout).filter(|_| placement == Placement::Packed);
        copy.or_else(|| self.sources.get(&(cutout.texture, placement))).copied()
    }

    pub fn record(&self, page: PageId, cutout: &Cutout, geometry: FrameGeometry) -> Option<FrameRecord> {
        match &self.pages.get(&page)?.content {
            Content::Packed(page) => page.record(cutout, geometry),
            Content::Source(page) => Some(page.record(cutout, geometry)),
        }
    }

    /// Gives a page to each of the cutouts that has none. It moves no other.
    pub fn add(&mut self, cutouts: impl Iterator<Item = Cutout>, placement: Placement) {
        let groups = by_texture(cutouts.filter(|cutout| self.page_of(cutout, placement).is_none()));
        if groups.is_empty() {
            return;
        }
        let max_side = max_side();
        let mut copies = Copies::default();
        for (texture, cutouts) in &groups {
            let area: f64 = cutouts.iter().map(|cutout| cutout.region().size().as_dvec2().element_product()).sum();
            if placement == Placement::Packed && area <= LARGE_AREA && !is_live(texture) {
                copies.add(texture, cutouts, max_side);
            }
        }
        if !self.copy_to_open_page(&copies, max_side.min(OPEN_PAGE_SIDE)) {
            self.copy_to_new_pages(&copies, max_side);
        }
        for (texture, cutouts) in &groups {
            // This one has no image yet. It emits `changed` when it has.
            let is_pending =
                placement == Placement::Packed && texture.is_class("NoiseTexture2D") && texture.get_image().is_none();
            if cutouts.iter().any(|cutout| self.page_of(cutout, placement).is_none())
                && !is_pending
                && !texture.is_class("PlaceholderTexture2D")
                && let Some(page) = SourcePage::of(texture)
            {
                let mergeable = placement == Placement::Packed
                    && !is_live(texture)
                    && !self.edited.contains(&texture.instance_id());
                if let Some(page) = self.insert(Content::Source(page), mergeable) {
                    self.sources.insert((texture.instance_id(), placement), page);
                }
            }
        }
    }

    /// `None` if every id is taken. Id 0 is left for sheets that show nothing.
    fn insert(&mut self, content: Content, mergeable: bool) -> Option<PageId> {
        let mut ids = (self.last_id..=PageId::MAX).skip(1).chain(1..=self.last_id);
        self.last_id = ids.find(|id| !self.pages.contains_key(id))?;
        self.pages.insert(self.last_id, Page { content, mergeable });
        Some(self.last_id)
    }

    fn packed_mut(&mut self, page: PageId) -> Option<&mut PackedPage> {
        match &mut self.pages.get_mut(&page)?.content {
            Content::Packed(page) => Some(page),
            Content::Source(_) => None,
        }
    }

    /// Starts a new open page if the present one is too full. Returns false if they fit on neither.
    fn copy_to_open_page(&mut self, copies: &Copies, side: i32) -> bool {
        if copies.crops.is_empty() {
            return true;
        }
        let mut slots = self.open.and_then(|open| self.packed_mut(open)?.reserve(&copies.crops));
        if slots.is_none() {
            let mut layout = PageLayout::new(IVec2::splat(side));
            slots = layout.place_all(&copies.crops);
            if slots.is_some() {
                let Some(new) = self.insert(Content::Packed(Box::new(PackedPage::new(layout))), true) else {
                    return false;
                };
                if let Some(full) = self.open.replace(new).and_then(|full| self.packed_mut(full)) {
                    full.close();
                    full.upload();
                }
            }
        }
        let Some((open, slots)) = self.open.zip(slots) else { return false };
        self.copies.extend(copies.cutouts.iter().map(|&cutout| (cutout, open)));
        if let Some(page) = self.packed_mut(open) {
            for (&cutout, slot) in copies.cutouts.iter().zip(slots) {
                page.fill(cutout, slot, &copies.sources[&cutout.texture]);
            }
            page.upload();
        }
        true
    }

    /// Copies as much as memory allows.
    fn copy_to_new_pages(&mut self, copies: &Copies, max_side: i32) {
        let packed = PageLayout::pack(&copies.crops, max_side);
        // If they took several pages, merging those could only give as many again.
        let mergeable = packed.len() == 1;
        for packed in packed {
            let mut page = PackedPage::new(packed.layout);
            if !memory_allows((page.area() * PACKING_BYTES_PER_PIXEL) as usize) {
                continue;
            }
            for &(index, slot) in &packed.slots {
                let cutout = copies.cutouts[index];
                page.fill(cutout, slot, &copies.sources[&cutout.texture]);
            }
            page.close();
            page.upload();
            let Some(id) = self.insert(Content::Packed(Box::new(page)), mergeable) else { return };
            for (index, _) in packed.slots {
                let cutout = copies.cutouts[index];
                if let Some(old) = self.copies.insert(cutout, id).and_then(|old| self.packed_mut(old)) {
                    old.remove(&cutout);
                }
            }
        }
    }

    /// Those of the pages that should be merged, given how many draw calls changing between them adds to a frame.
    pub fn worth_merging(&self, pages: impl Iterator<Item = PageId>, breaks: usize) -> Option<FxHashSet<PageId>> {
        if breaks as u64 <= TOLERATED_BREAKS {
            return None;
        }
        let mut pages: FxHashSet<PageId> = pages.collect();
        pages.retain(|page| self.pages.get(page).is_some_and(|page| page.mergeable));
        let area: u64 = pages.iter().map(|page| self.pages[page].merge_area()).sum();
        // Padding and gaps add about a quarter.
        let pages_after = (area + area / 4).div_ceil((max_side() as u64).pow(2)).max(1);
        let pays = breaks as u64 > TOLERATED_BREAKS + area / PIXELS_PER_BREAK;
        (pays && 2 * pages_after <= pages.len() as u64).then_some(pages)
    }

    /// Copies the cutouts, which are those in use on `pages`, to as few new pages as can hold them.
    pub fn merge(&mut self, pages: &FxHashSet<PageId>, cutouts: impl Iterator<Item = Cutout>) {
        let mut area = 0;
        for (_, page) in self.pages.iter_mut().filter(|(id, _)| pages.contains(id)) {
            area += page.merge_area();
            // Whatever stays on it could not be merged, and is not tried again.
            page.mergeable = false;
        }
        if memory_allows((area * PACKING_BYTES_PER_PIXEL) as usize) {
            let max_side = max_side();
            let mut copies = Copies::default();
            for (texture, cutouts) in by_texture(cutouts) {
                copies.add(&texture, &cutouts, max_side);
            }
            self.copy_to_new_pages(&copies, max_side);
        }
    }

    /// Takes the pages away from every cutout that shows one of the `edited` textures, directly or as a map.
    pub fn remove_edited(&mut self, edited: &FxHashSet<InstanceId>) -> FxHashSet<InstanceId> {
        let shows_edit = |&id: &InstanceId| {
            let mut maps = texture_of(id).into_iter().flat_map(|texture| maps_of(&texture)).flatten();
            edited.contains(&id) || maps.any(|map| edited.contains(&map.instance_id()))
        };
        let copied = self.copies.keys().map(|cutout| cutout.texture);
        let mut outdated: FxHashSet<InstanceId> = copied.chain(self.sources.keys().map(|&(id, _)| id)).collect();
        outdated.retain(shows_edit);
        self.remove_copies(|cutout| outdated.contains(&cutout.texture));
        for (_, page) in self.sources.extract_if(|(texture, _), _| outdated.contains(texture)) {
            self.pages.remove(&page);
        }
        self.edited.extend(&outdated);
        self.remove_sparse_pages(|page| page.used_area() == 0);
        outdated
    }

    /// Frees the room of all other cutouts. A large page that is then mostly empty is dropped, and true is returned:
    /// its cutouts have to be added again.
    pub fn keep_only(&mut self, used: &FxHashSet<(Cutout, Placement)>) -> bool {
        self.remove_copies(|cutout| !used.contains(&(*cutout, Placement::Packed)));
        let used_pages: FxHashSet<PageId> =
            used.iter().filter_map(|(cutout, placement)| self.page_of(cutout, *placement)).collect();
        self.pages.retain(|id, _| used_pages.contains(id));
        self.sources.retain(|_, page| used_pages.contains(page));
        self.edited.retain(|id| id.lookup_validity());
        self.open.take_if(|open| !used_pages.contains(open));
        let open_area = (OPEN_PAGE_SIDE as u64).pow(2);
        self.remove_sparse_pages(|page| page.area() >= open_area && page.used_area() * 4 < page.area())
    }

    fn remove_copies(&mut self, remove: impl Fn(&Cutout) -> bool) {
        for (cutout, page) in self.copies.extract_if(|cutout, _| remove(cutout)).collect::<Vec<_>>() {
            if let Some(page) = self.packed_mut(page) {
                page.remove(&cutout);
            }
        }
    }

    /// Returns whether there were any. The open page stays, as its free room will be used.
    fn remove_sparse_pages(&mut self, is_sparse: impl Fn(&PackedPage) -> bool) -> bool {
        let before = self.pages.len();
        self.pages.retain(|&id, page| {
            self.open == Some(id) || !matches!(&page.content, Content::Packed(page) if is_sparse(page))
        });
        self.copies.retain(|_, page| self.pages.contains_key(page));
        self.pages.len() < before
    }
}
