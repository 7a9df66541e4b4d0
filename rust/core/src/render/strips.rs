//! Orders any crowd: records are dealt into strips by z and key, and each strip is sorted by itself.

use std::ops::Range;

use super::cull::Seen;
use super::instance::{CEL_BITS, InstanceTemplate, TemplateBuilder, VARIANTS, variant};
use super::sort::{self, Scale, Scratch};
use super::sort_item::{Key, OWN_LOOK, SortItem};
use super::{Setup, chunk_of, fit};
use crate::base::simd::{BLOCK, ones, prefetch, vectorised};
use crate::base::threads;
use crate::sim::World;
use crate::storage::Chunk;

/// A strip of about this many records is sorted within the first-level cache.
const STRIP: usize = 768;
/// Dealing to more places than this at once costs more than larger strips do. A strip's number fits a byte.
const MOST_STRIPS: usize = 256;

/// How many rows of a plain step cost as much as sorting one record.
const WEIGHT: usize = 3;

/// The instances on one z.
#[derive(Debug, Clone, Default)]
pub(super) struct Level {
    pub z: i32,
    pub instances: Range<usize>,
    strips: Range<usize>,
    scale: Scale,
}

/// Counts the instances on each z, lowest first.
pub(super) fn find_levels(world: &World, seen: &[Seen], setup: &Setup, levels: &mut Vec<Level>) {
    levels.clear();
    let mut add = |z: i32, count: usize| {
        let at = levels.partition_point(|level| level.z < z);
        if levels.get(at).is_none_or(|level| level.z != z) {
            levels.insert(at, Level { z, ..Level::default() });
        }
        levels[at].instances.end += count;
    };
    for seen in seen {
        let rows = &chunk_of(world, seen).rows;
        for (layer, track) in seen.layers.iter().zip(&rows.tracks).filter(|(layer, _)| layer.count > 0) {
            let shared = setup.z_of(&track.pose.shared());
            let mut others = 0;
            for (first, mask) in layer.blocks(0..track.pose.own().len()) {
                for z in ones(mask).map(|at| setup.z_of(&track.pose.own()[first + at])).filter(|&z| z != shared) {
                    add(z, 1);
                    others += 1;
                }
            }
            if others < layer.count {
                add(shared, layer.count - others);
            }
        }
    }
    let mut start = 0;
    for level in levels {
        level.instances = start..start + level.instances.end;
        start = level.instances.end;
    }
}

/// One thread's share of the work.
#[derive(Debug, Default)]
struct Share {
    strips: Vec<Vec<SortItem>>,
}

#[derive(Debug, Default)]
pub(super) struct Strips {
    shares: Vec<Share>,
    scratch: Vec<Scratch>,
    /// Every instance, in the order of drawing.
    pub sorted: Vec<SortItem>,
    /// The looks of the rows that differ from their neighbors.
    pub looks: Vec<InstanceTemplate>,
}

/// What records are made from.
#[derive(Clone, Copy)]
pub(super) struct Crowd<'a> {
    pub world: &'a World,
    pub seen: &'a [Seen],
    pub setup: &'a Setup,
}

pub(super) fn own_looks(seen: &[Seen]) -> usize {
    seen.iter().filter(|seen| seen.looks.is_none()).map(|seen| seen.count).sum()
}

impl Strips {
    /// `keys` holds every record's key.
    pub fn sort(&mut self, crowd: Crowd, levels: &mut [Level], key: impl Key, keys: (f32, f32)) {
        let count = levels.last().map_or(0, |level| level.instances.end);
        let threads = threads::choose(crowd.setup.max_threads, count * WEIGHT);
        let mut strips = 0;
        for level in &mut *levels {
            let own = (level.instances.len() / STRIP).next_power_of_two().min(MOST_STRIPS);
            (level.strips, level.scale) = (strips..strips + own, Scale::new(keys.0, keys.1, own));
            strips += own;
        }
        self.shares.resize_with(threads, Share::default);
        self.scratch.resize_with(threads, Scratch::default);
        fit(&mut self.looks, own_looks(crowd.seen));
        fit(&mut self.sorted, count);
        self.deal(crowd, levels, key, strips);
        self.sort_strips(levels, key);
    }

    fn deal(&mut self, crowd: Crowd, levels: &[Level], key: impl Key, strips: usize) {
        let (threads, count) = (self.shares.len(), self.sorted.len());
        let (mut rest, mut looks, mut first_look, mut dealt) = (crowd.seen, &mut self.looks[..], 0, 0);
        let jobs = self.shares.iter_mut().enumerate().map(|(index, share)| {
            let mut chunks = 0;
            while chunks < rest.len() && dealt < count * (index + 1) / threads {
                dealt += rest[chunks].count;
                chunks += 1;
            }
            let seen = rest.split_off(..chunks).unwrap_or_default();
            let own = looks.split_off_mut(..own_looks(seen)).unwrap_or_default();
            first_look += own.len();
            (share, seen, first_look - own.len(), own)
        });
        threads::for_each(threads, jobs, |(share, seen, first_look, looks)| {
            share.strips.resize_with(strips, Vec::new);
            share.strips.iter_mut().for_each(Vec::clear);
            let mut dealer = Dealer { strips: &mut share.strips, levels, looks, next_look: first_look as u32 };
            for seen in seen.iter().filter(|seen| seen.count > 0) {
                let chunk = chunk_of(crowd.world, seen);
                for layer in (0..seen.layers.len()).filter(|&layer| seen.layers[layer].count > 0) {
                    match seen.looks {
                        Some(first) => deal_alike(&mut dealer, chunk, seen, layer, first, crowd.setup, key),
                        None => deal_varied(&mut dealer, chunk, seen, layer, crowd.setup, key),
                    }
                }
            }
            for strip in share.strips.iter_mut().filter(|strip| strip.capacity() > 4 * strip.len() + STRIP) {
                strip.shrink_to(2 * strip.len());
            }
        });
    }

    /// Threads take strips one at a time, each with the part of the result that it fills.
    fn sort_strips(&mut self, levels: &[Level], key: impl Key) {
        let shares = &self.shares;
        let parts = |strip: usize| shares.iter().map(move |share| &share.strips[strip][..]);
        let mut rest = &mut self.sorted[..];
        let strips = levels.iter().flat_map(|level| level.strips.clone().map(move |strip| (level, strip)));
        let jobs = std::sync::Mutex::new(strips.map(|(level, strip)| {
            (level, strip, rest.split_off_mut(..parts(strip).map(<[_]>::len).sum()).unwrap_or_default())
        }));
        threads::for_each(shares.len(), self.scratch.iter_mut(), |scratch| {
            while let Some((level, strip, out)) = jobs.lock().ok().and_then(|mut jobs| jobs.next()) {
                // A strip with far more than its share has them bunched somewhere within it.
                let even = out.len() * level.strips.len() < 4 * level.instances.len() && level.strips.len() > 4;
                let keys = even.then(|| level.scale.keys_of(strip - level.strips.start));
                sort::sort(parts(strip), key, keys, scratch, out);
            }
        });
    }
}

/// There are more strips than the processor can follow by itself, so each has its next line fetched.
#[inline(always)]
fn add(strip: &mut Vec<SortItem>, record: SortItem) {
    prefetch(strip.as_ptr_range().end.wrapping_add(4));
    strip.push(record);
}

struct Dealer<'a> {
    strips: &'a mut [Vec<SortItem>],
    levels: &'a [Level],
    /// The own looks that are yet to be filled, and the index of the first.
    looks: &'a mut [InstanceTemplate],
    next_look: u32,
}

impl<'a> Dealer<'a> {
    #[inline(always)]
    fn level(&self, z: i32) -> &'a Level {
        &self.levels[self.levels.partition_point(|level| level.z < z)]
    }
}

vectorised! {
    fn deal_alike<K: Key>(
        dealer: &mut Dealer,
        chunk: &Chunk,
        seen: &Seen,
        layer: usize,
        first_look: usize,
        setup: &Setup,
        key: K,
    ) {
        let (rows, track, positions) = (&chunk.rows, &chunk.rows.tracks[layer], seen.positions(chunk));
        let level = dealer.level(setup.z_of(&track.pose.shared()));
        let (strips, scale) = (&mut dealer.strips[level.strips.clone()], level.scale);
        let look = (first_look + layer * VARIANTS) as u32;
        let code = |flags: u16, track_flags: u16, cel: u32| (look + variant(flags, track_flags)) << CEL_BITS | cel;
        for (first, mask) in seen.layers[layer].blocks(0..rows.len()) {
            if mask == u64::MAX {
                let block = first..first + BLOCK;
                let (positions, orders) = (&positions[block.clone()], &rows.spawn_index[block.clone()]);
                let (flags, track_flags) = (&rows.flags[block.clone()], &track.flags[block.clone()]);
                let cels = &track.frame_index[block];
                let (mut records, mut bins) = ([SortItem::default(); BLOCK], [0; BLOCK]);
                for at in 0..BLOCK {
                    let code = code(flags[at], track_flags[at], cels[at]);
                    records[at] = SortItem { position: positions[at], code, order: orders[at] };
                    bins[at] = scale.bin(key.of(&records[at])) as u8;
                }
                // Eight are read before any is written, so that no read waits to learn where a write goes.
                for (&records, &bins) in records.as_chunks::<8>().0.iter().zip(bins.as_chunks::<8>().0) {
                    let bins = u64::from_le_bytes(bins);
                    (0..8).for_each(|at| add(&mut strips[usize::from((bins >> (8 * at)) as u8)], records[at]));
                }
            } else {
                for row in ones(mask).map(|at| first + at) {
                    let code = code(rows.flags[row], track.flags[row], track.frame_index[row]);
                    let record = SortItem { position: positions[row], code, order: rows.spawn_index[row] };
                    add(&mut strips[scale.bin(key.of(&record))], record);
                }
            }
        }
    }
}

vectorised! {
    fn deal_varied<K: Key>(dealer: &mut Dealer, chunk: &Chunk, seen: &Seen, layer: usize, setup: &Setup, key: K) {
        let (poses, positions) = (&chunk.rows.tracks[layer].pose, seen.positions(chunk));
        let dresser = TemplateBuilder::new(chunk, layer, &seen.layers[layer].art, setup);
        let mut looks = dealer.looks.split_off_mut(..seen.layers[layer].count).unwrap_or_default().iter_mut();
        for (first, mask) in seen.layers[layer].blocks(0..chunk.rows.len()) {
            for (row, look) in ones(mask).map(|at| first + at).zip(&mut looks) {
                *look = dresser.look(row);
                let code = OWN_LOOK | dealer.next_look;
                let record = SortItem { position: positions[row], code, order: chunk.rows.spawn_index[row] };
                let level = dealer.level(setup.z_of(poses.get_ref(row)));
                add(&mut dealer.strips[level.strips.start + level.scale.bin(key.of(&record))], record);
                dealer.next_look += 1;
            }
        }
    }
}
