//! Takes a throng's draw list to the canvas: batches it, and hands the batches to canvas items.

use godot::builtin::Rid;
use throng_core::Storage;
use throng_core::render::{Batch, Cut, DrawList, Encoder, Rect};

use super::items::{BatchItems, BatchSource, ItemSettings, MaterialSettings};
use super::y_sort::SortContext;
use crate::atlas::FrameAtlas;

/// Figures for profiling.
#[derive(Debug, Clone, Copy, Default)]
pub struct DrawStats {
    /// The sprites now in the buffers.
    pub drawn: usize,
    pub batches: usize,
    /// The buffers uploaded so far.
    pub uploads: usize,
}

/// What was read from the throng's node when its draw list was last brought up to date.
#[derive(Clone, Copy)]
pub struct HostState {
    /// `None` unless the throng is y-sorted.
    pub sort: Option<SortContext>,
    pub item_settings: ItemSettings,
}

/// One throng's draw list, and all that is needed to submit it. See [`super::sort_group`] for when that happens.
#[derive(Default)]
pub struct Submission {
    pub list: DrawList,
    pub encoder: Encoder,
    /// Rises when `list` is built again, or its layout changes.
    pub revision: u64,
    pub host: Option<HostState>,
    /// The bounds of the point lights in view, if they are too many for one batch.
    pub lights: Vec<Rect>,
    /// By [`throng_core::render::BatchKey::material`].
    pub materials: Vec<MaterialSettings>,
    /// As in [`super::Scene`].
    pub run_parents: Vec<Rid>,
    pub items: BatchItems,
    pub stats: DrawStats,
    batches: Vec<Batch>,
}

impl Submission {
    /// Draws nothing, as its list is part of a [`super::joint::Joint`].
    pub fn leave_to_joint(&mut self) {
        self.items.free_items();
        self.stats.drawn = self.list.len();
        self.stats.batches = 0;
    }

    /// `cuts` ascend by key. `storage` is what the list was built from, unless the throng is
    /// y-sorted: then it is not read.
    pub fn submit(&mut self, storage: &Storage, atlas: &FrameAtlas, cuts: &[Cut]) {
        let Some(host) = &self.host else { return };
        self.list.batch(cuts, &self.lights, self.encoder.layout().batch_sprites(), &mut self.batches);
        let breaks = self
            .batches
            .windows(2)
            .filter(|pair| pair[0].key.page != pair[1].key.page && pair[0].key.material == pair[1].key.material);
        atlas.note_page_breaks(self.batches.iter().map(|batch| batch.key.page), breaks.count());

        let source = BatchSource {
            storage,
            list: &self.list,
            encoder: &self.encoder,
            revision: self.revision,
            batches: &self.batches,
            atlas,
            materials: &self.materials,
            run_parents: &self.run_parents,
        };
        self.stats.uploads += self.items.update(&source, &host.item_settings);
        self.stats.drawn = self.list.len();
        self.stats.batches = self.batches.len();
    }
}
