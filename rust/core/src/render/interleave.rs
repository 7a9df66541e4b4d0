//! Y-sorting throngs together with other things: from their depths to cuts in each throng's draw list.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::sort_item::SortItem;
use super::{Cut, DrawList};

/// If the units of several throngs alternate too often on one z, they are interleaved in this many slices of their
/// depth.
const SLICES: usize = 512;
/// Two throngs are interleaved exactly up to this many batches on one z. More are up to as many as slices would take.
const MAX_EXACT_BATCHES: usize = 2048;

/// Converts a throng's sort keys to *depths*: y in the space of the topmost y-sorted ancestor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Depth {
    /// Positive.
    pub scale: f32,
    pub offset: f32,
}

impl Depth {
    pub fn of(self, key: f32) -> f32 {
        key * self.scale + self.offset
    }

    /// The lowest key of a unit that is in front of something at `depth`. The engine treats nearly equal depths as a
    /// tie, and draws the later in the tree in front. `wins_ties` tells whether that is the other thing.
    pub fn cut(self, depth: f32, wins_ties: bool) -> f32 {
        let tolerance = (depth.abs() * 1e-5).max(1e-5);
        let key = (depth + if wins_ties { tolerance } else { -tolerance } - self.offset) / self.scale;
        if wins_ties { key.next_up() } else { key }
    }
}

/// One throng's sorted sprites on one z.
#[derive(Clone, Copy)]
struct Sprites<'a> {
    /// The throng's place in the tree order.
    throng: usize,
    list: &'a DrawList,
    depth: Depth,
    items: &'a [SortItem],
}

impl Sprites<'_> {
    fn depth_of(&self, item: &SortItem) -> f32 {
        self.depth.of(self.list.sort_key(item))
    }

    fn front(&self, index: usize) -> Option<Reverse<Front>> {
        Some(Reverse(Front { depth: self.depth_of(self.items.first()?), index }))
    }
}

/// The depth of the first sprite that a layer has left, and the layer's index.
#[derive(PartialEq)]
struct Front {
    depth: f32,
    index: usize,
}

impl Eq for Front {}

impl Ord for Front {
    fn cmp(&self, other: &Self) -> Ordering {
        self.depth.total_cmp(&other.depth).then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Front {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Adds to each throng's cuts those that let the other throngs' units come between its own. The throngs are y-sorted,
/// and are given in tree order.
pub fn interleave(throngs: &[(&DrawList, Depth)], cuts: &mut [Vec<Cut>]) {
    let mut layers: Vec<(i32, Sprites)> = Vec::new();
    for (throng, &(list, depth)) in throngs.iter().enumerate() {
        for level in &list.levels {
            layers.push((level.z, Sprites { throng, list, depth, items: &list.sorted.items[level.sprites.clone()] }));
        }
    }
    layers.sort_by_key(|&(z, _)| z);
    for on_one_z in layers.chunk_by(|a, b| a.0 == b.0).filter(|layers| layers.len() > 1) {
        let z = Some(on_one_z[0].0);
        let layers: Vec<Sprites> = on_one_z.iter().map(|&(_, layer)| layer).collect();
        for (throng, key) in exact_cuts(layers.clone()).unwrap_or_else(|| sliced_cuts(&layers)) {
            cuts[throng].push(Cut { z, key });
        }
    }
}

/// Cuts wherever the drawing order passes from one throng to another. `None` if that takes too many batches.
fn exact_cuts(mut layers: Vec<Sprites>) -> Option<Vec<(usize, f32)>> {
    let max_cuts = MAX_EXACT_BATCHES.max(SLICES * layers.len());
    let mut cuts = Vec::new();
    let mut fronts: BinaryHeap<_> = layers.iter().enumerate().filter_map(|(index, layer)| layer.front(index)).collect();
    while let Some(Reverse(Front { index, .. })) = fronts.pop()
        && let Some(Reverse(next)) = fronts.peek()
    {
        let layer = &mut layers[index];
        // Its first unit goes in this batch even if it only ties with the next throng's, so that the loop advances.
        let end = layer.depth.cut(next.depth, next.index > index).max(layer.list.sort_key(&layer.items[0]).next_up());
        layer.items = &layer.items[layer.list.count_behind(layer.items, end).max(1)..];
        cuts.push((layer.throng, end));
        if cuts.len() > max_cuts {
            return None;
        }
        fronts.extend(layer.front(index));
    }
    Some(cuts)
}

/// Cuts the large throngs at the same evenly spaced depths. A throng with few units still has each in its exact place.
fn sliced_cuts(layers: &[Sprites]) -> Vec<(usize, f32)> {
    let (small, large): (Vec<&Sprites>, Vec<&Sprites>) = layers.iter().partition(|layer| layer.items.len() <= SLICES);
    let ends = |end: fn(&[SortItem]) -> Option<&SortItem>| {
        let mut depths: Vec<f32> = large.iter().filter_map(|layer| Some(layer.depth_of(end(layer.items)?))).collect();
        depths.sort_by(f32::total_cmp);
        depths
    };
    let mut cuts = Vec::new();
    // Slices cover the depths that at least two of them reach.
    if let ([_, low, ..], [.., high, _]) = (&ends(<[_]>::first)[..], &ends(<[_]>::last)[..]) {
        for layer in &large {
            let border = |slice: usize| low + (high - low) * slice as f32 / SLICES as f32;
            cuts.extend((0..=SLICES).map(|slice| (layer.throng, layer.depth.cut(border(slice), false))));
        }
    }
    for few in small {
        for item in few.items {
            cuts.push((few.throng, few.list.sort_key(item)));
            let depth = few.depth_of(item);
            cuts.extend(large.iter().map(|layer| (layer.throng, layer.depth.cut(depth, few.throng > layer.throng))));
        }
    }
    cuts
}
