//! The draw list: the sprites of one throng that are in view, in drawing order.

use std::ops::Range;

use glam::{Mat2, Vec2};

use super::bins::{self, SortedSprites, ZLevel};
use super::cull::{CulledChunk, CulledLayer};
use super::node_order::RunStart;
use super::sink::SpriteSink;
use super::sort_item::{AlongAxis, ByRank, ByY};
use super::spans::Spans;
use super::template::{SharedTemplates, TemplateBuilder};
use super::{BatchKey, DrawSettings, LayerStyle, Rect};
use crate::base::threads;
use crate::kind::Kind;
use crate::storage::{Chunk, Source, Storage};

/// The most sprites in one draw list.
pub const MAX_SPRITES: usize = 1 << 24;

/// The result of culling, with the tables that it refers to.
#[derive(Clone, Copy)]
pub(super) struct Culled<'a> {
    pub storage: &'a Storage,
    pub chunks: &'a [CulledChunk],
    pub settings: &'a DrawSettings,
}

impl<'a> Culled<'a> {
    pub fn chunk(self, drawn: &CulledChunk) -> &'a Chunk {
        self.storage.chunk(drawn.chunk)
    }

    /// The chunks that have something to draw.
    pub fn drawn_chunks(self) -> impl Iterator<Item = (&'a CulledChunk, &'a Chunk)> {
        self.chunks.iter().filter(|drawn| drawn.count > 0).map(move |drawn| (drawn, self.chunk(drawn)))
    }
}

/// Keeps its memory from one [`Self::build`] to the next.
#[derive(Debug, Default)]
pub struct DrawList {
    pub(super) settings: DrawSettings,
    pub(super) chunks: Vec<CulledChunk>,
    pub(super) shared: SharedTemplates,
    pub(super) levels: Vec<ZLevel>,
    /// Whether the drawing order is in `spans`. Otherwise it is in `sorted`.
    pub(super) in_spans: bool,
    pub(super) spans: Spans,
    pub(super) sorted: SortedSprites,
    /// The bounds of the drawn units' sort positions.
    pub(super) position_bounds: Rect,
    /// The bounds of any sprite, relative to its unit's sort position.
    pub(super) sprite_bounds: Rect,
    /// How many sprites have their own template.
    pub(super) own_count: usize,
    /// Whether any of those is not white.
    pub(super) own_tinted: bool,
    /// The batch key of every sprite, if they all have the same.
    pub(super) sole_key: Option<BatchKey>,
    /// In an unsorted throng, where each run of nodes begins, by rank.
    pub(super) run_starts: Vec<RunStart>,
    left_out: usize,
}

impl DrawList {
    /// Culls and orders the sprites. `style_of` is asked about each layer of each table, by the layer's index.
    pub fn build(
        &mut self,
        storage: &Storage,
        settings: &DrawSettings,
        style_of: &mut dyn FnMut(Source, &Kind, usize) -> LayerStyle,
    ) {
        self.settings.copy_from(settings);
        self.list_chunks(storage, style_of);
        let threads = threads::choose(settings.max_threads, storage.len() / 2);
        threads::for_each_from_both_ends(threads, self.chunks.iter_mut(), |drawn| {
            drawn.cull(storage.chunk(drawn.chunk), settings, storage.next_spawn_index());
        });
        self.apply_limit();
        self.share_templates(storage);
        self.sum_up();
        self.order(storage);
    }

    fn list_chunks(&mut self, storage: &Storage, style_of: &mut dyn FnMut(Source, &Kind, usize) -> LayerStyle) {
        self.chunks.resize_with(storage.tables().iter().map(|table| table.chunks.len()).sum(), CulledChunk::default);
        let mut rest = &mut self.chunks[..];
        for table in storage.tables() {
            let chunks = rest.split_off_mut(..table.chunks.len()).unwrap_or_default();
            for (drawn, &chunk) in chunks.iter_mut().zip(&table.chunks) {
                drawn.chunk = chunk;
                drawn.layers.clear();
            }
            for layer in 0..table.kind.layers.len() {
                let style = style_of(table.source, &table.kind, layer);
                for drawn in &mut *chunks {
                    drawn.layers.push(CulledLayer::new(style.clone()));
                }
            }
        }
    }

    /// Drops the chunks that would take the list past [`MAX_SPRITES`].
    fn apply_limit(&mut self) {
        self.left_out = 0;
        let mut count = 0;
        for drawn in &mut self.chunks {
            if count + drawn.count > MAX_SPRITES {
                self.left_out += std::mem::take(&mut drawn.count);
                drawn.layers.clear();
            }
            count += drawn.count;
        }
    }

    fn share_templates(&mut self, storage: &Storage) {
        self.shared.clear();
        for drawn in self.chunks.iter_mut().filter(|drawn| drawn.count > 0) {
            let chunk = storage.chunk(drawn.chunk);
            // The chunks of one table are listed together, and mostly have equal templates.
            let recent = drawn.layers.len();
            for (index, layer) in drawn.layers.iter_mut().enumerate().filter(|(_, layer)| layer.count > layer.own_count)
            {
                let variants = TemplateBuilder::new(chunk, index, &layer.style, &self.settings).shared();
                let frames = chunk.kind.layers[index].clips.all_frames().len();
                match self.shared.add(variants, &layer.style.sheet.pages, frames, recent) {
                    Some(first_number) => layer.first_number = first_number,
                    None => layer.share_nothing(),
                }
            }
        }
    }

    fn sum_up(&mut self) {
        self.own_tinted = self.chunks.iter().any(|drawn| drawn.tinted);
        let drawn = self.chunks.iter().filter(|drawn| drawn.count > 0);
        self.position_bounds = Rect::EMPTY;
        self.sprite_bounds = Rect::EMPTY;
        self.run_starts.clear();
        for CulledChunk { node_order, position_bounds, sprite_bounds, .. } in drawn.clone() {
            let (positions, sprites) = if node_order.sort_positions.is_empty() {
                (*position_bounds, *sprite_bounds)
            } else {
                (node_order.sort_bounds, node_order.offsets.swept(*sprite_bounds))
            };
            self.position_bounds = self.position_bounds.union(positions);
            self.sprite_bounds = self.sprite_bounds.union(sprites);
            self.run_starts.extend(&node_order.run_starts);
        }
        self.run_starts.sort_unstable();
        self.run_starts.dedup_by_key(|start| start.run);
        let layers = drawn.flat_map(|drawn| &drawn.layers).filter(|layer| layer.count > 0);
        self.own_count = layers.clone().map(|layer| layer.own_count).sum();
        let mut keys = layers.map(|layer| layer.style.sole_key());
        self.sole_key = keys.next().filter(|&first| keys.all(|other| other == first)).flatten();
    }

    fn order(&mut self, storage: &Storage) {
        let settings = &self.settings;
        let culled = Culled { storage, chunks: &self.chunks, settings };
        bins::find_levels(culled, &mut self.levels);
        let spans_may_do = settings.sort_axis.is_none()
            && !settings.many_lights
            && self.levels.len() == 1
            && self.run_starts.len() <= 1;
        self.in_spans = self.levels.is_empty() || spans_may_do && self.spans.merge(culled);
        if self.in_spans {
            self.sorted = SortedSprites::default();
            return;
        }
        let keys = self.key_range();
        match settings.sort_axis {
            Some(Vec2::Y) => self.sorted.sort(culled, &mut self.levels, ByY, keys),
            Some(axis) => self.sorted.sort(culled, &mut self.levels, AlongAxis(axis), keys),
            None => {
                let (lowest, highest) = rank_range(culled);
                self.sorted.sort(culled, &mut self.levels, ByRank { lowest }, (0.0, (highest - lowest) as f32));
            }
        }
    }

    /// Whether building from unchanged tables and styles, but with `settings`, would give the same list.
    pub fn is_valid_for(&self, settings: &DrawSettings) -> bool {
        let built = &self.settings;
        let blends = |of: &DrawSettings| (of.baked_blend, of.node_blend);
        let others = |of: &DrawSettings| (of.sort_axis, of.z, of.snap, of.linear, of.many_lights);
        let stays_in_view = |drawn: &CulledChunk| {
            let shows_all = |view: &Rect| view.touched_by(drawn.sprite_bounds).contains(drawn.position_bounds);
            !drawn.any_culled && settings.views.iter().any(shows_all)
        };
        others(built) == others(settings)
            && (blends(built) == blends(settings) || !self.chunks.iter().any(|drawn| drawn.interpolated))
            && (built.views == settings.views || self.chunks.iter().all(stays_in_view))
    }

    /// How many sprites are drawn.
    pub fn len(&self) -> usize {
        self.levels.last().map_or(0, |level| level.sprites.end)
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// How many more sprites would be drawn, but for [`MAX_SPRITES`].
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    /// The bounds of everything that is drawn.
    pub fn bounds(&self) -> Rect {
        self.position_bounds.swept(self.sprite_bounds)
    }

    /// The lowest and highest sort key that a drawn unit may have.
    pub fn key_range(&self) -> (f32, f32) {
        let axis = self.settings.sort_axis.unwrap_or_default();
        let from = axis * self.position_bounds.min;
        let to = axis * self.position_bounds.max;
        (from.min(to).element_sum(), from.max(to).element_sum())
    }

    /// Whether the basis of any sprite's own template passes a test. `storage` is as for [`Self::visit`].
    pub(super) fn any_own_basis(&self, storage: &Storage, test: impl Fn(Mat2) -> bool) -> bool {
        if !self.in_spans {
            return self.sorted.own_templates.iter().any(|template| test(template.basis));
        }
        let culled = Culled { storage, chunks: &self.chunks, settings: &self.settings };
        culled.drawn_chunks().filter(|(drawn, _)| drawn.layers[0].own_count > 0).any(|(drawn, chunk)| {
            let layer = &drawn.layers[0];
            let builder = TemplateBuilder::new(chunk, 0, &layer.style, &self.settings);
            // The rows after these have the basis of a shared template.
            let differing = chunk.rows.values.basis.own().len().max(chunk.rows.tracks[0].pose.own().len());
            let mut rows = layer.blocks(0..differing).flat_map(|block| block.rows(block.own));
            builder.shared().iter().any(|template| test(template.basis))
                || rows.any(|row| test(builder.own(row, 0).basis))
        })
    }

    /// Hands the sprites at these places of the drawing order to `sink`. `storage` is what the list was built
    /// from, unchanged. A list with a sort axis does not read it.
    #[inline(always)]
    pub(super) fn visit(&self, storage: &Storage, sprites: Range<usize>, sink: &mut impl SpriteSink) {
        if self.in_spans {
            self.spans.visit(Culled { storage, chunks: &self.chunks, settings: &self.settings }, sprites, sink);
        } else {
            self.sorted.visit(sprites, sink);
        }
    }
}

/// The lowest and highest rank in the chunks that are drawn.
fn rank_range(culled: Culled) -> (u32, u32) {
    let widen = |(lowest, highest): (u32, u32), &rank: &u32| (lowest.min(rank), highest.max(rank));
    culled.drawn_chunks().fold((u32::MAX, 0), |range, (drawn, chunk)| match drawn.ranks(chunk) {
        [first, .., last] if !chunk.is_nodes() => widen(widen(range, first), last),
        ranks => ranks.iter().fold(range, widen),
    })
}
