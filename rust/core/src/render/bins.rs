//! The general way to order sprites: they are binned by z and by a range of keys, and each bin is sorted by itself.

use std::ops::Range;
use std::sync::Mutex;

use glam::Vec2;

use super::DrawSettings;
use super::capacity::resize_scratch;
use super::cull::{Block, CulledChunk, CulledLayer};
use super::draw_list::Culled;
use super::sink::{Mixed, SpriteSink};
use super::sort::{self, KeyScale, Scratch};
use super::sort_item::{SortItem, SortKey};
use super::template::{SpriteCode, Template, TemplateBuilder, variant};
use crate::base::simd::{BLOCK, bits_below, ones, passing, prefetch, vectorised};
use crate::base::threads;
use crate::storage::Chunk;

/// A bin of about this many items is sorted within the first-level cache.
const BIN_ITEMS: usize = 768;
/// With fewer bins than this, each item waits for the last that went to its bin. One bin is filled in bulk instead.
const MIN_BINS: usize = 8;
/// Writing to more bins than this at once costs more than larger bins do. It also lets a bin's index fit a byte.
const MAX_BINS: usize = 256;
/// Sorting one item costs about as much as stepping this many rows, which is what [`threads::choose`] counts in.
const ROWS_PER_ITEM: usize = 3;
/// Building a template costs about as much as binning this many sprites.
const OWN_TEMPLATE_COST: usize = 6;

/// The sprites on one z.
#[derive(Debug, Clone, Default)]
pub(super) struct ZLevel {
    pub z: i32,
    /// Their places in the drawing order.
    pub sprites: Range<usize>,
    bins: Range<usize>,
    /// From a key to one of `bins`.
    scale: KeyScale,
}

/// Lists the z indices that have sprites, lowest first.
pub(super) fn find_levels(culled: Culled, levels: &mut Vec<ZLevel>) {
    levels.clear();
    let mut add = |z: i32, count: usize| {
        let at = levels.partition_point(|level| level.z < z);
        if levels.get(at).is_none_or(|level| level.z != z) {
            levels.insert(at, ZLevel { z, ..ZLevel::default() });
        }
        levels[at].sprites.end += count;
    };
    for (drawn, chunk) in culled.drawn_chunks() {
        for (layer, track) in drawn.layers.iter().zip(&chunk.rows.tracks) {
            let shared_z = culled.settings.z_of(&track.pose.shared());
            let mut on_shared_z = layer.count;
            for row in layer.blocks(0..track.pose.own().len()).flat_map(|block| block.rows(block.own)) {
                let z = culled.settings.z_of(&track.pose.own()[row]);
                if z != shared_z {
                    add(z, 1);
                    on_shared_z -= 1;
                }
            }
            if on_shared_z > 0 {
                add(shared_z, on_shared_z);
            }
        }
    }
    let mut start = 0;
    for level in levels {
        level.sprites = start..start + level.sprites.end;
        start = level.sprites.end;
    }
}

/// Sprites in drawing order. Once sorted, they no longer refer to the tables.
#[derive(Debug, Default)]
pub(super) struct SortedSprites {
    pub items: Vec<SortItem>,
    /// The templates of the sprites that have their own.
    pub own_templates: Vec<Template>,
    /// For each thread, its part of every bin.
    bins: Vec<Vec<Vec<SortItem>>>,
    scratch: Vec<Scratch>,
}

fn own_count(chunks: &[CulledChunk]) -> usize {
    chunks.iter().flat_map(|chunk| &chunk.layers).map(|layer| layer.own_count).sum()
}

/// What it costs to bin a chunk, in sprites with shared templates.
fn work_of(chunk: &CulledChunk) -> usize {
    chunk.count + OWN_TEMPLATE_COST * own_count(std::slice::from_ref(chunk))
}

impl SortedSprites {
    /// `keys` is the range of all keys.
    pub fn sort(&mut self, culled: Culled, levels: &mut [ZLevel], key: impl SortKey, keys: (f32, f32)) {
        let count = levels.last().map_or(0, |level| level.sprites.end);
        let threads = threads::choose(culled.settings.max_threads, count * ROWS_PER_ITEM);
        let mut bin_count = 0;
        for level in &mut *levels {
            let wanted = (level.sprites.len() / BIN_ITEMS).next_power_of_two();
            let bins = if wanted < MIN_BINS { 1 } else { wanted.min(MAX_BINS) };
            level.bins = bin_count..bin_count + bins;
            level.scale = KeyScale::new(keys.0, keys.1, bins);
            bin_count += bins;
        }
        self.bins.resize_with(threads, Vec::new);
        self.scratch.resize_with(threads, Scratch::default);
        resize_scratch(&mut self.own_templates, own_count(culled.chunks));
        resize_scratch(&mut self.items, count);
        self.fill_bins(culled, levels, key, bin_count);
        self.sort_bins(levels, key);
    }

    /// Each thread takes consecutive chunks that hold about an equal share of the work.
    fn fill_bins(&mut self, culled: Culled, levels: &[ZLevel], key: impl SortKey, bin_count: usize) {
        let threads = self.bins.len();
        let total: usize = culled.chunks.iter().map(work_of).sum();
        let mut chunks_left = culled.chunks;
        let mut templates_left = &mut self.own_templates[..];
        let mut work_given = 0;
        let mut templates_given = 0;
        let jobs = self.bins.iter_mut().enumerate().map(|(thread, bins)| {
            let share = total * (thread + 1) / threads;
            let mut taken = 0;
            while let Some(work) = chunks_left.get(taken).map(work_of).filter(|work| work_given + work / 2 <= share) {
                work_given += work;
                taken += 1;
            }
            let chunks = chunks_left.split_off(..taken).unwrap_or_default();
            let templates = templates_left.split_off_mut(..own_count(chunks)).unwrap_or_default();
            let next_template = templates_given;
            templates_given += templates.len();
            (chunks, Binner { bins, levels, settings: culled.settings, templates, next_template })
        });
        threads::for_each(threads, jobs, |(chunks, mut binner)| {
            binner.bins.resize_with(bin_count, Vec::new);
            binner.bins.iter_mut().for_each(Vec::clear);
            for (drawn, chunk) in (Culled { chunks, ..culled }).drawn_chunks() {
                for (index, layer) in drawn.layers.iter().enumerate() {
                    if layer.count > layer.own_count {
                        bin_shared(&mut binner, chunk, drawn, index, key);
                    }
                    if layer.own_count > 0 {
                        bin_own(&mut binner, chunk, drawn, index, key);
                    }
                }
            }
            for bin in binner.bins.iter_mut().filter(|bin| bin.capacity() > 4 * bin.len() + BIN_ITEMS) {
                bin.shrink_to(2 * bin.len());
            }
        });
    }

    /// Threads take one bin at a time, with the part of `items` that it is sorted into.
    fn sort_bins(&mut self, levels: &[ZLevel], key: impl SortKey) {
        let parts = |bin: usize| self.bins.iter().map(move |bins| &bins[bin][..]);
        let sprites = self.items.len();
        let mut items_left = &mut self.items[..];
        let bins = levels.iter().flat_map(|level| level.bins.clone().map(move |bin| (level, bin)));
        let jobs = Mutex::new(bins.map(|(level, bin)| {
            (level, bin, items_left.split_off_mut(..parts(bin).map(<[_]>::len).sum()).unwrap_or_default())
        }));
        threads::for_each(self.bins.len(), self.scratch.iter_mut(), |scratch| {
            while let Some((level, bin, out)) = jobs.lock().ok().and_then(|mut jobs| jobs.next()) {
                // In a bin with far more than its share, the keys are likely bunched, so their range is measured.
                let is_even = out.len() * level.bins.len() < (level.bins.len().min(8) + 1) * level.sprites.len() / 2;
                let holds_all = out.len() == sprites;
                let keys = (is_even || holds_all && level.bins.len() == 1)
                    .then(|| level.scale.keys_of(bin - level.bins.start));
                sort::sort(parts(bin), key, keys, scratch, out);
            }
        });
    }

    /// How many of the sprites at these places of the drawing order have their own template.
    pub fn count_own(&self, sprites: Range<usize>) -> usize {
        if self.own_templates.len() == self.items.len() {
            return sprites.len();
        }
        count_own(&self.items[sprites])
    }

    /// Hands the sprites at these places of the drawing order to `sink`.
    #[inline(always)]
    pub fn visit(&self, sprites: Range<usize>, sink: &mut impl SpriteSink) {
        let mut positions = [Vec2::ZERO; BLOCK];
        let mut codes = [SpriteCode::default(); BLOCK];
        for items in self.items[sprites].chunks(BLOCK) {
            split_items(items, &mut positions, &mut codes);
            let own =
                if self.own_templates.is_empty() { 0 } else { passing(&codes, |code| code.own_index().is_some()) };
            let (positions, codes) = (&positions[..items.len()], &codes[..items.len()]);
            match own & bits_below(items.len()) {
                0 => sink.shared(positions, codes),
                own => sink.mixed(Mixed { positions, codes, own, templates: &self.own_templates }),
            }
        }
    }
}

#[inline(never)]
fn split_items(items: &[SortItem], positions: &mut [Vec2], codes: &mut [SpriteCode]) {
    for ((item, position), code) in items.iter().zip(positions).zip(codes) {
        *position = item.position;
        *code = item.code;
    }
}

vectorised! {
    fn count_own(items: &[SortItem]) -> usize {
        items.iter().map(|item| u32::from(item.code.own_index().is_some())).sum::<u32>() as usize
    }
}

/// One thread's state while it fills its bins.
struct Binner<'a> {
    bins: &'a mut Vec<Vec<SortItem>>,
    levels: &'a [ZLevel],
    settings: &'a DrawSettings,
    /// The own templates that it has yet to fill.
    templates: &'a mut [Template],
    /// The index of the first of them, among those of all threads.
    next_template: usize,
}

impl<'a> Binner<'a> {
    #[inline(always)]
    fn level(&self, z: i32) -> &'a ZLevel {
        &self.levels[self.levels.partition_point(|level| level.z < z)]
    }
}

/// There are more bins than the processor's prefetcher can follow, so this fetches a bin's next cache line.
#[inline(always)]
fn push(bin: &mut Vec<SortItem>, item: SortItem) {
    prefetch(bin.as_ptr_range().end.wrapping_add(4));
    bin.push(item);
}

vectorised! {
    /// Bins the sprites of a layer that share its templates.
    fn bin_shared<K: SortKey>(binner: &mut Binner, chunk: &Chunk, drawn: &CulledChunk, layer: usize, key: K) {
        let rows = &chunk.rows;
        let track = &rows.tracks[layer];
        let positions = drawn.positions(chunk);
        let ranks = drawn.ranks(chunk);
        let frames = drawn.layers[layer].frames(track);
        let CulledLayer { first_number, .. } = drawn.layers[layer];
        let level = binner.level(binner.settings.z_of(&track.pose.shared()));
        let bins = &mut binner.bins[level.bins.clone()];
        let scale = level.scale;
        let code = |unit_flags: u16, track_flags: u16, frame: u32| {
            SpriteCode::shared(layer, first_number + frame, variant(unit_flags, track_flags))
        };
        for block in drawn.layers[layer].blocks(0..rows.len()) {
            let Block { first_row, .. } = block;
            let shared = block.drawn & !block.own;
            if !Block::is_dense(shared) || block.first_row + BLOCK > rows.len() {
                for row in block.rows(shared) {
                    let code = code(rows.flags[row], track.flags[row], frames[row]);
                    let item = SortItem { position: positions[row], code, rank: ranks[row] };
                    push(&mut bins[scale.part(key.of(&item))], item);
                }
                continue;
            }
            let range = first_row..first_row + BLOCK;
            let positions = &positions[range.clone()];
            let ranks = &ranks[range.clone()];
            let unit_flags = &rows.flags[range.clone()];
            let track_flags = &track.flags[range.clone()];
            let frames = &frames[range];
            let mut items = [SortItem::default(); BLOCK];
            let mut targets = [0; BLOCK];
            for at in 0..BLOCK {
                let code = code(unit_flags[at], track_flags[at], frames[at]);
                items[at] = SortItem { position: positions[at], code, rank: ranks[at] };
                targets[at] = scale.part(key.of(&items[at])) as u8;
            }
            if let ([bin], u64::MAX) = (&mut *bins, shared) {
                bin.extend_from_slice(&items);
                continue;
            }
            // Eight targets are loaded at once, so that none of those loads waits for the address of a store.
            let eights = items.as_chunks::<8>().0.iter().zip(targets.as_chunks::<8>().0);
            for ((items, &targets), wanted) in eights.zip(shared.to_le_bytes()) {
                let targets = u64::from_le_bytes(targets);
                let target = |at: usize| usize::from((targets >> (8 * at)) as u8);
                if wanted == u8::MAX {
                    for (at, &item) in items.iter().enumerate() {
                        push(&mut bins[target(at)], item);
                    }
                } else {
                    for at in ones(wanted.into()) {
                        push(&mut bins[target(at)], items[at % 8]);
                    }
                }
            }
        }
    }
}

vectorised! {
    /// Bins the sprites of a layer that have their own templates, and builds those.
    fn bin_own<K: SortKey>(binner: &mut Binner, chunk: &Chunk, drawn: &CulledChunk, layer: usize, key: K) {
        let culled = &drawn.layers[layer];
        let poses = &chunk.rows.tracks[layer].pose;
        let positions = drawn.positions(chunk);
        let sort_positions = drawn.sort_positions(chunk);
        let ranks = drawn.ranks(chunk);
        let frames = culled.frames(&chunk.rows.tracks[layer]);
        let builder = TemplateBuilder::new(chunk, layer, &culled.style, binner.settings);
        let mut templates = binner.templates.split_off_mut(..culled.own_count).unwrap_or_default().iter_mut();
        for block in culled.blocks(0..chunk.rows.len()) {
            for (row, template) in block.rows(block.own).zip(&mut templates) {
                *template = builder.own(row, frames[row]);
                template.offset += positions[row] - sort_positions[row];
                let code = SpriteCode::own(layer, binner.next_template);
                let item = SortItem { position: sort_positions[row], code, rank: ranks[row] };
                let level = binner.level(binner.settings.z_of(poses.get_ref(row)));
                push(&mut binner.bins[level.bins.start + level.scale.part(key.of(&item))], item);
                binner.next_template += 1;
            }
        }
    }
}
