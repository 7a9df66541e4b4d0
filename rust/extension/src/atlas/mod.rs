//! The images of every sheet in use: one atlas, and a table that tells the shader where each frame is in it.

mod frame;
mod page;
mod source;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use frame::{Cutout, FrameRegion, maps_of};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Texture2D};
use godot::prelude::*;
use page::{Page, SourceImages};
use throng_core::ClipSet;
use throng_core::render::SheetLayout;
use throng_core::render::atlas::{FrameTable, TABLE_FRAMES};

use crate::frames::Sheet;
use crate::support::watcher::Watcher;

/// The atlas shrinks this many updates after a sheet has gone, since one that comes and goes is soon back.
const SHRINK_DELAY: u32 = 240;

struct Entry {
    sheet: Weak<Sheet>,
    /// Keeps the address that the entry is found by from being used again.
    _clips: std::sync::Weak<ClipSet>,
    /// One for each frame of its clips.
    frames: Vec<Option<FrameRegion>>,
    /// Its place in the table, which it keeps for life. `None` while there is no room for it.
    rows: Option<Range<usize>>,
    layout: SheetLayout,
    /// Whether its frames are yet to be read and placed.
    dirty: bool,
    /// Whether its lack of room has been reported.
    refused: bool,
}

impl Entry {
    fn cutouts(&self) -> impl Iterator<Item = Cutout> {
        self.frames.iter().flatten().map(|frame| frame.cutout)
    }

    fn refuse(&mut self, table: &mut FrameTable, reason: &str) {
        if let Some(rows) = self.rows.take() {
            table.free(rows);
        }
        if !std::mem::replace(&mut self.refused, true) {
            let name = self.cutouts().next().map(|cutout| name_of(cutout.texture)).unwrap_or_default();
            godot_error!("Throng2D cannot draw the SpriteFrames that shows {name}: {reason}.");
        }
    }
}

fn pixels(cutouts: impl Iterator<Item = Cutout>) -> u64 {
    let distinct: HashSet<Cutout> = cutouts.collect();
    distinct.iter().map(|cutout| f64::from(cutout.region().size().element_product())).sum::<f64>() as u64
}

fn texture_of(id: InstanceId) -> Option<Gd<Texture2D>> {
    Gd::try_from_instance_id(id).ok()
}

fn name_of(id: InstanceId) -> String {
    texture_of(id).map_or_else(String::new, |texture| match texture.get_path() {
        path if path.is_empty() => {
            format!("a {} by {} {}", texture.get_width(), texture.get_height(), texture.get_class())
        }
        path => format!("\"{path}\""),
    })
}

pub struct FrameAtlas {
    /// By the address of their clips.
    entries: HashMap<usize, Entry>,
    page: Page,
    table: FrameTable,
    table_texture: Gd<ImageTexture>,
    watcher: Watcher,
    /// The textures whose lack of pixels has been reported.
    unreadable: HashSet<InstanceId>,
    shrink_in: Option<u32>,
    revision: u64,
}

impl Default for FrameAtlas {
    fn default() -> Self {
        let mut atlas = Self {
            entries: HashMap::new(),
            page: Page::default(),
            table: FrameTable::default(),
            table_texture: ImageTexture::new_gd(),
            watcher: Watcher::default(),
            unreadable: HashSet::new(),
            shrink_in: None,
            revision: 0,
        };
        atlas.write_table();
        atlas
    }
}

impl FrameAtlas {
    /// Rises when the [`SheetLayout`] of a sheet may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn texture(&self) -> Rid {
        self.page.texture.get_rid()
    }

    pub fn table(&self) -> Rid {
        self.table_texture.get_rid()
    }

    pub fn has_normals(&self) -> bool {
        self.page.has_normals()
    }

    /// A sheet that is not in the atlas shows nothing.
    pub fn layout(&self, clips: &Arc<ClipSet>) -> SheetLayout {
        self.entries.get(&Arc::as_ptr(clips).addr()).map(|entry| entry.layout.clone()).unwrap_or_default()
    }

    /// Has the next update take a sheet in. It stays for as long as it exists.
    pub fn admit(&mut self, sheet: &Rc<Sheet>) {
        let key = Arc::as_ptr(&sheet.clips).addr();
        if self.entries.get(&key).is_none_or(|entry| entry.sheet.as_ptr() != Rc::as_ptr(sheet)) {
            let (_clips, sheet, layout) = (Arc::downgrade(&sheet.clips), Rc::downgrade(sheet), SheetLayout::default());
            let entry = Entry { sheet, _clips, frames: Vec::new(), rows: None, layout, dirty: true, refused: false };
            self.entries.insert(key, entry);
        }
    }

    /// Brings the atlas and the table up to date with the sheets and their textures.
    pub fn update(&mut self) {
        let before = self.entries.len();
        for (_, gone) in self.entries.extract_if(|_, entry| entry.sheet.strong_count() == 0) {
            if let Some(rows) = gone.rows {
                self.table.free(rows);
            }
        }
        if self.entries.len() < before {
            self.shrink_in = Some(SHRINK_DELAY);
            self.entries.values_mut().for_each(|entry| entry.dirty |= entry.rows.is_none());
        }
        let changed = self.watcher.take_changed();
        if !changed.is_empty() {
            let within = |id| texture_of(id).into_iter().flat_map(|texture| maps_of(&texture)).flatten();
            self.page.remove(|id| changed.contains(&id) || within(id).any(|map| changed.contains(&map.instance_id())));
            self.entries.values_mut().for_each(|entry| entry.dirty = true);
        }
        let due = self.shrink_in == Some(0);
        self.shrink_in = self.shrink_in.and_then(|left| left.checked_sub(1));
        let shrink = due && self.page.is_oversized_for(shown(&self.entries));
        if shrink || self.entries.values().any(|entry| entry.dirty) {
            self.read_frames();
            self.fill_atlas(shrink);
            self.write_table();
        }
    }

    fn read_frames(&mut self) {
        for entry in self.entries.values_mut().filter(|entry| entry.dirty) {
            let Some(sheet) = entry.sheet.upgrade() else { continue };
            entry.frames = sheet.textures.iter().map(|frame| FrameRegion::of(frame, &mut self.watcher)).collect();
            entry.frames.resize(sheet.clips.all_frames().len(), None);
            entry.rows = entry.rows.take().or_else(|| self.table.allocate(entry.frames.len()));
            if entry.rows.is_none() {
                entry.refuse(
                    &mut self.table,
                    &format!("all sheets in use may have {TABLE_FRAMES} frames at most. Use fewer at a time"),
                );
            }
        }
    }

    /// When they do not all fit, the largest of the dirty sheets is left out, then the next.
    fn fill_atlas(&mut self, shrink: bool) {
        let mut sources = SourceImages::new();
        let side = page::max_side();
        // Their area alone may say so, before any is decoded.
        let may_fit = |entries: &HashMap<usize, Entry>| pixels(shown(entries)) <= u64::pow(side as u64, 2);
        if shrink || !may_fit(&self.entries) || !self.page.add(shown(&self.entries), &mut sources) {
            while !may_fit(&self.entries) || !self.page.repack(shown(&self.entries), &mut sources) {
                let dirty = self.entries.values_mut().filter(|entry| entry.dirty && entry.rows.is_some());
                let Some(largest) = dirty.max_by_key(|entry| pixels(entry.cutouts())) else { break };
                largest.refuse(&mut self.table, &format!(
                    "the frames of all sheets in use must fit in memory, and in one atlas of {side} by {side} pixels. \
                     Make them smaller, trim them, or use fewer at a time"
                ));
            }
        }
        self.page.upload();
        for (&id, _) in sources.iter().filter(|(_, source)| source.is_none()) {
            // These have no image yet, or none by design.
            let excused =
                |texture: Gd<Texture2D>| texture.is_class("NoiseTexture2D") || texture.is_class("PlaceholderTexture2D");
            if !texture_of(id).is_none_or(excused) && self.unreadable.insert(id) {
                godot_warn!(
                    "Throng2D cannot read the pixels of {}, and draws nothing for it. Use an image that fits in \
                     memory.",
                    name_of(id)
                );
            }
        }
    }

    fn write_table(&mut self) {
        for entry in self.entries.values_mut() {
            let rows = entry.rows.clone().unwrap_or_default();
            entry.dirty = false;
            entry.layout = SheetLayout { first_frame: rows.start as u32, ..SheetLayout::default() };
            for (frame, row) in entry.frames.iter().zip(rows) {
                let record = frame.and_then(|frame| self.page.record(&frame.cutout, frame.geometry));
                self.table.write(row, record.as_ref());
                if let Some(record) = record {
                    entry.layout.centered = entry.layout.centered.union(record.geometry.bounds(true));
                    entry.layout.cornered = entry.layout.cornered.union(record.geometry.bounds(false));
                }
            }
        }
        let (size, bytes) = self.table.image();
        if let Some(image) = Image::create_from_data(size.x as i32, size.y as i32, false, Format::RGBAF, &bytes.into())
        {
            self.table_texture.set_image(&image);
        }
        self.revision += 1;
    }
}

/// The cutouts of the sheets that have a place in the table.
fn shown(entries: &HashMap<usize, Entry>) -> impl Iterator<Item = Cutout> {
    let mut shown: Vec<&Entry> = entries.values().filter(|entry| entry.rows.is_some()).collect();
    shown.sort_by_key(|entry| entry.rows.as_ref().map(|rows| rows.start));
    shown.into_iter().flat_map(Entry::cutouts)
}
