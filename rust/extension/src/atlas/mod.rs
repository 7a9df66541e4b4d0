//! The frames of every sheet in use: the pages that they are drawn from, and a table that tells the shader where on
//! its page each one is. All throngs share it, and it outlives them.
//!
//! [`FrameAtlas::update`] runs as each throng is drawn. It adds frames, and follows edits. Anything else that moves a
//! frame waits for [`FrameAtlas::maintain`], which runs before any throng has built its batches.

mod entry;
mod frame;
mod packed_page;
mod pages;
mod source;
mod source_page;

use std::cell::OnceCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use entry::{Entry, EntryKey};
pub use frame::FrameRegion;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
use pages::{PageSet, texture_of};
use rustc_hash::{FxHashMap, FxHashSet};
use throng_core::ClipSet;
use throng_core::render::SheetLayout;
use throng_core::render::atlas::{FrameTable, PageId, TABLE_FRAMES};

use crate::frames::Sheet;
use crate::support::watcher::Watcher;

/// Unused entries are looked for once in this many frames.
const FRAMES_PER_SWEEP: u32 = 120;
/// An unused entry whose textures the game still holds is kept for this many sweeps, for the next level or wave.
const MAX_IDLE_SWEEPS: u32 = 30;

/// Where a sheet's frames may be drawn from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Placement {
    /// Wherever takes the fewest draw calls.
    Packed,
    /// Only from its own textures, for a shader that expects `TEXTURE` and `UV` to be those.
    Source,
}

type EntryId = u64;

struct AdmittedSheet {
    sheet: Weak<Sheet>,
    /// Keeps the address that the sheet is found by from being used again.
    _clips: std::sync::Weak<ClipSet>,
    entry: EntryId,
}

pub struct FrameAtlas {
    /// By the address of their clips.
    sheets: FxHashMap<(*const ClipSet, Placement), AdmittedSheet>,
    entry_ids: FxHashMap<Rc<EntryKey>, EntryId>,
    entries: FxHashMap<EntryId, (Rc<EntryKey>, Entry)>,
    last_entry_id: EntryId,
    /// The entries whose frames are to be read and placed.
    dirty: Vec<EntryId>,
    pages: PageSet,
    pages_to_merge: OnceCell<FxHashSet<PageId>>,
    has_normals: bool,
    table: FrameTable,
    table_texture: Gd<ImageTexture>,
    watcher: Watcher,
    /// The textures whose lack of pixels has been reported.
    unreadable: FxHashSet<InstanceId>,
    frames_since_sweep: u32,
    revision: u64,
}

impl Default for FrameAtlas {
    fn default() -> Self {
        let mut atlas = Self {
            sheets: FxHashMap::default(),
            entry_ids: FxHashMap::default(),
            entries: FxHashMap::default(),
            last_entry_id: 0,
            dirty: Vec::new(),
            pages: PageSet::default(),
            pages_to_merge: OnceCell::new(),
            has_normals: false,
            table: FrameTable::default(),
            table_texture: ImageTexture::new_gd(),
            watcher: Watcher::default(),
            unreadable: FxHashSet::default(),
            frames_since_sweep: 0,
            revision: 0,
        };
        atlas.upload_table();
        atlas
    }
}

impl FrameAtlas {
    /// Rises when the [`SheetLayout`] of a sheet may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn texture(&self, page: PageId) -> Rid {
        self.pages.rid(page)
    }

    /// The frame table. It keeps its RID for life.
    pub fn table(&self) -> Rid {
        self.table_texture.get_rid()
    }

    /// Whether any page has a normal map.
    pub fn has_normals(&self) -> bool {
        self.has_normals
    }

    /// A sheet that has not been admitted shows nothing.
    pub fn layout(&self, clips: &Arc<ClipSet>, placement: Placement) -> SheetLayout {
        let entry = self.sheets.get(&(Arc::as_ptr(clips), placement)).and_then(|sheet| self.entries.get(&sheet.entry));
        entry.map(|(_, entry)| entry.layout.clone()).unwrap_or_default()
    }

    /// Has the next update add a sheet. It stays for at least as long as it exists.
    pub fn admit(&mut self, sheet: &Rc<Sheet>, placement: Placement) {
        self.sheets.entry((Arc::as_ptr(&sheet.clips), placement)).or_insert_with(|| {
            let key = Rc::new(EntryKey::of(sheet, placement));
            let entry = *self.entry_ids.entry(key.clone()).or_insert_with(|| {
                self.last_entry_id += 1;
                self.entries.insert(self.last_entry_id, (key, Entry::default()));
                self.dirty.push(self.last_entry_id);
                self.last_entry_id
            });
            AdmittedSheet { sheet: Rc::downgrade(sheet), _clips: Arc::downgrade(&sheet.clips), entry }
        });
    }

    /// Tells of a throng that needs `breaks` more draw calls than it would if `pages` were one.
    pub fn note_page_breaks(&self, pages: impl Iterator<Item = PageId>, breaks: usize) {
        if let Some(pages) = self.pages.worth_merging(pages, breaks) {
            self.pages_to_merge.get_or_init(|| pages);
        }
    }

    /// Adds the sheets that were admitted, and follows edits of their textures.
    pub fn update(&mut self) {
        let mut edited = self.watcher.take_changed();
        if !edited.is_empty() {
            edited.extend(self.pages.remove_edited(&edited));
            self.mark_dirty(|entry| entry.uses_any(&edited));
            // The pages that were to be merged may be gone.
            self.pages_to_merge.take();
        }
        self.place_dirty();
    }

    /// Runs once a frame, whether or not there is a throng. It merges pages, and frees what is no longer used.
    pub fn maintain(&mut self) {
        if let Some(merged) = self.pages_to_merge.take() {
            let cutouts = self.used_cutouts().into_iter().filter(|(cutout, placement)| {
                self.pages.page_of(cutout, *placement).is_some_and(|page| merged.contains(&page))
            });
            let mut cutouts: Vec<_> = cutouts.map(|(cutout, _)| cutout).collect();
            cutouts.sort_unstable();
            self.pages.merge(&merged, cutouts.into_iter());
            self.pages.keep_only(&self.used_cutouts());
            self.mark_dirty(|_| true);
        }
        self.frames_since_sweep += 1;
        if self.frames_since_sweep == FRAMES_PER_SWEEP {
            self.frames_since_sweep = 0;
            if self.evict_entries(MAX_IDLE_SWEEPS) {
                let dropped_page = self.pages.keep_only(&self.used_cutouts());
                let dirty = self.entries.iter().filter(|(_, (key, entry))| {
                    let lacks_page = |cutout| self.pages.page_of(&cutout, key.placement).is_none();
                    entry.rows.is_none() || dropped_page && entry.cutouts().any(lacks_page)
                });
                self.dirty.extend(dirty.map(|(&id, _)| id));
                self.unreadable.retain(|id| id.lookup_validity());
                self.upload_table();
            }
        }
        self.place_dirty();
    }

    fn mark_dirty(&mut self, is_dirty: impl Fn(&Entry) -> bool) {
        self.dirty.extend(self.entries.iter().filter(|(_, (_, entry))| is_dirty(entry)).map(|(&id, _)| id));
    }

    fn used_cutouts(&self) -> FxHashSet<(frame::Cutout, Placement)> {
        let placed = self.entries.values().filter(|(_, entry)| entry.rows.is_some());
        placed.flat_map(|(key, entry)| entry.cutouts().map(|cutout| (cutout, key.placement))).collect()
    }

    /// Drops the entries that no sheet has used for more than `max_idle_sweeps`, or that none can use again. Returns
    /// whether there were any.
    fn evict_entries(&mut self, max_idle_sweeps: u32) -> bool {
        self.sheets.retain(|_, admitted| admitted.sheet.strong_count() > 0);
        let used: FxHashSet<EntryId> = self.sheets.values().map(|admitted| admitted.entry).collect();
        let before = self.entries.len();
        let evicted = self.entries.extract_if(|id, (key, entry)| {
            entry.idle_sweeps = if used.contains(id) { 0 } else { entry.idle_sweeps + 1 };
            entry.idle_sweeps > max_idle_sweeps || entry.idle_sweeps > 0 && key.has_freed_texture()
        });
        for (_, (key, entry)) in evicted {
            self.entry_ids.remove(&key);
            if let Some(rows) = entry.rows {
                self.table.free(rows);
            }
        }
        self.entries.len() < before
    }

    fn place_dirty(&mut self) {
        if self.dirty.is_empty() {
            return;
        }
        let mut dirty = std::mem::take(&mut self.dirty);
        dirty.sort_unstable();
        dirty.dedup();
        if !self.read_entries(&dirty) && self.evict_entries(0) {
            self.read_entries(&dirty);
        }
        for placement in [Placement::Packed, Placement::Source] {
            let entries = dirty.iter().filter_map(|id| self.entries.get(id));
            let entries = entries.filter(|(key, entry)| key.placement == placement && entry.rows.is_some());
            self.pages.add(entries.flat_map(|(_, entry)| entry.cutouts()), placement);
        }
        for id in dirty {
            if let Some((key, entry)) = self.entries.get_mut(&id) {
                entry.write(key.placement, &self.pages, &mut self.table);
                report_problems(entry, key.placement, &self.pages, &mut self.unreadable);
            }
        }
        self.upload_table();
        self.revision += 1;
    }

    /// Reads the entries' frames, and gives them rows. Returns false if the table has no room for some.
    fn read_entries(&mut self, ids: &[EntryId]) -> bool {
        let mut all_fit = true;
        for id in ids {
            let Some((key, entry)) = self.entries.get_mut(id) else { continue };
            entry.read_frames(key, &mut self.watcher);
            entry.rows = entry.rows.take().or_else(|| self.table.allocate(key.frame_count()));
            all_fit &= entry.rows.is_some();
        }
        all_fit
    }

    fn upload_table(&mut self) {
        let (size, bytes) = self.table.image();
        if let Some(image) = Image::create_from_data(size.x as i32, size.y as i32, false, Format::RGBAH, &bytes.into())
        {
            self.table_texture.set_image(&image);
        }
        self.has_normals = self.pages.has_normals();
    }
}

/// Tells, once for each cause, why some of an entry's frames are not drawn.
fn report_problems(entry: &mut Entry, placement: Placement, pages: &PageSet, unreadable: &mut FxHashSet<InstanceId>) {
    if entry.rows.is_none() {
        if !std::mem::replace(&mut entry.refusal_reported, true) {
            let name = entry.cutouts().next().map(|cutout| name_of(cutout.texture)).unwrap_or_default();
            godot_error!(
                "Throng2D cannot draw the SpriteFrames that shows {name}: all sheets in use may have {TABLE_FRAMES} \
                 frames at most. Use fewer at a time."
            );
        }
        return;
    }
    for cutout in entry.cutouts().filter(|cutout| pages.page_of(cutout, placement).is_none()) {
        // These have no image yet, or none by design.
        let is_excused = texture_of(cutout.texture)
            .is_none_or(|texture| texture.is_class("NoiseTexture2D") || texture.is_class("PlaceholderTexture2D"));
        if !is_excused && unreadable.insert(cutout.texture) {
            godot_warn!(
                "Throng2D cannot read the pixels of {}, and draws nothing for it. Use a texture that has an image.",
                name_of(cutout.texture)
            );
        }
    }
}

fn name_of(id: InstanceId) -> String {
    texture_of(id).map_or_else(String::new, |texture| match texture.get_path() {
        path if path.is_empty() => {
            format!("a {} by {} {}", texture.get_width(), texture.get_height(), texture.get_class())
        }
        path => format!("\"{path}\""),
    })
}
