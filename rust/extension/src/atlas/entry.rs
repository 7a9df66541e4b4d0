//! One list of frames in the atlas. Sheets that show the same textures in the same order share an entry.

use std::ops::Range;

use glam::Vec2;
use godot::classes::Texture2D;
use godot::prelude::*;
use rustc_hash::FxHashSet;
use throng_core::render::atlas::FrameTable;
use throng_core::render::{Pages, SheetLayout};

use super::Placement;
use super::frame::{Cutout, FrameRegion};
use super::pages::{PageSet, texture_of};
use crate::frames::Sheet;
use crate::support::convert::ToCore;
use crate::support::watcher::Watcher;

/// All that an entry is made from. It keeps no texture alive.
#[derive(PartialEq, Eq, Hash)]
pub struct EntryKey {
    pub placement: Placement,
    /// Each frame's texture, and the bits of its pivot.
    frames: Vec<(Option<InstanceId>, Option<[u32; 2]>)>,
}

impl EntryKey {
    pub fn of(sheet: &Sheet, placement: Placement) -> Self {
        let frames = sheet.textures.iter().map(|frame| {
            let pivot = frame.pivot.map(|pivot| pivot.core().to_array().map(f32::to_bits));
            (frame.texture.as_ref().map(Gd::instance_id), pivot)
        });
        Self { placement, frames: frames.collect() }
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    pub fn has_freed_texture(&self) -> bool {
        self.frames.iter().any(|(texture, _)| texture.is_some_and(|texture| !texture.lookup_validity()))
    }
}

#[derive(Default)]
pub struct Entry {
    /// `None` for a frame that shows nothing.
    frames: Vec<Option<FrameRegion>>,
    /// Every texture on the way from its frames to their images.
    textures: FxHashSet<InstanceId>,
    /// Its place in the frame table, which it keeps for life. `None` while the table has no room for it.
    pub rows: Option<Range<usize>>,
    pub layout: SheetLayout,
    /// How many sweeps in a row have found no sheet that uses it.
    pub idle_sweeps: u32,
    pub refusal_reported: bool,
}

impl Entry {
    /// Works out what each frame shows, and watches the textures for edits.
    pub fn read_frames(&mut self, key: &EntryKey, watcher: &mut Watcher) {
        self.textures.clear();
        self.frames.clear();
        for &(texture, pivot) in &key.frames {
            let pivot = pivot.map(|bits| Vec2::from(bits.map(f32::from_bits)));
            let watch = |texture: &Gd<Texture2D>| {
                watcher.watch(texture);
                self.textures.insert(texture.instance_id());
            };
            self.frames.push(texture.and_then(texture_of).and_then(|texture| FrameRegion::of(texture, pivot, watch)));
        }
    }

    pub fn cutouts(&self) -> impl Iterator<Item = Cutout> {
        self.frames.iter().flatten().map(|frame| frame.cutout)
    }

    pub fn uses_any(&self, textures: &FxHashSet<InstanceId>) -> bool {
        !self.textures.is_disjoint(textures)
    }

    /// Writes where its frames now are to its rows, and to its layout.
    pub fn write(&mut self, placement: Placement, pages: &PageSet, table: &mut FrameTable) {
        self.layout = SheetLayout::default();
        let Some(rows) = self.rows.clone() else { return };
        self.layout.first_frame = rows.start as u32;
        let mut frame_pages = Vec::with_capacity(rows.len());
        for (frame, row) in self.frames.iter().zip(rows) {
            let page = frame.and_then(|frame| pages.page_of(&frame.cutout, placement));
            let record = frame.zip(page).and_then(|(frame, page)| pages.record(page, &frame.cutout, frame.geometry));
            table.write(row, record.as_ref());
            frame_pages.push(page);
            if let Some(record) = record {
                self.layout.centered = self.layout.centered.union(record.geometry.bounds(true));
                self.layout.cornered = self.layout.cornered.union(record.geometry.bounds(false));
            }
        }
        // A frame that shows nothing may be on any page.
        let first = frame_pages.iter().find_map(|&page| page).unwrap_or_default();
        self.layout.pages = if frame_pages.iter().flatten().all(|&page| page == first) {
            Pages::One(first)
        } else {
            Pages::PerFrame(frame_pages.into_iter().map(|page| page.unwrap_or(first)).collect())
        };
    }
}
