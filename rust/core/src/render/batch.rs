//! Divides a draw list into batches. A batch ends where z, the material or the page changes, where the engine draws something
//! else between two units, and where it would touch too many lights.

use std::ops::Range;

use glam::Vec2;

use super::node_order::run_at;
use super::sort_item::SortItem;
use super::{DrawList, Rect};

/// The most point lights that the engine applies to one canvas item.
pub const LIGHTS_PER_BATCH: usize = 15;
/// Roughly the most batches that are added for the sake of lights.
const MAX_LIGHT_BATCHES: usize = 512;

/// A place where the engine draws something else. Units whose sort key is at least `key` are in front of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cut {
    /// `None` cuts every z.
    pub z: Option<i32>,
    pub key: f32,
}

/// What sprites must have in common to share a draw call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BatchKey {
    /// As in their [`super::LayerStyle`].
    pub material: u32,
    /// The atlas's texture that holds their frames.
    pub page: u16,
}

/// Sprites that one canvas item draws in one call.
#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    pub z: i32,
    pub key: BatchKey,
    /// For the nodes of an unsorted throng, their [`crate::DrawOrder::run`].
    pub run: Option<u32>,
    /// Their places in the drawing order.
    pub sprites: Range<usize>,
    /// How many of them have their own template.
    pub(super) own_count: usize,
    /// The canvas item's position. In a sorted throng it is the first unit's, so that the engine sorts the item there.
    pub origin: Vec2,
    /// The bounds of its sprites, in the throng's space.
    pub bounds: Rect,
}

impl DrawList {
    /// Lists the batches, back to front. `cuts` ascend by key. `lights` are the bounds of the point lights in view, and
    /// count only with [`super::DrawSettings::many_lights`]. No batch has more than `max_sprites`.
    pub fn batch(&self, cuts: &[Cut], lights: &[Rect], max_sprites: usize, batches: &mut Vec<Batch>) {
        batches.clear();
        let is_sorted = self.settings.sort_axis.is_some();
        for level in &self.levels {
            let Range { mut start, end } = level.sprites;
            for cut in cuts.iter().filter(|cut| is_sorted && cut.z.is_none_or(|z| z == level.z)) {
                let behind = self.count_behind(&self.sorted.items[start..end], cut.key);
                self.add_batches(level.z, start..start + behind, lights, max_sprites, batches);
                start += behind;
            }
            self.add_batches(level.z, start..end, lights, max_sprites, batches);
        }
    }

    /// Adds the batches of sprites that have no cut between them.
    fn add_batches(
        &self,
        z: i32,
        sprites: Range<usize>,
        lights: &[Rect],
        max_sprites: usize,
        batches: &mut Vec<Batch>,
    ) {
        let mut start = sprites.start;
        while start < sprites.end {
            let (key, run, end) = self.first_key(start..sprites.end.min(start + max_sprites));
            let (end, bounds) = self.limit_lights(start..end, lights);
            let origin = if self.settings.sort_axis.is_some() { self.sorted.items[start].position } else { Vec2::ZERO };
            let own_count = self.count_own(start..end);
            batches.push(Batch { z, key, run, sprites: start..end, own_count, origin, bounds });
            start = end;
        }
    }

    /// The key and run of the first of `sprites`, and the place of the first that differs in either.
    fn first_key(&self, sprites: Range<usize>) -> (BatchKey, Option<u32>, usize) {
        if self.in_spans {
            let (key, is_nodes, end) = self.spans.first_key(&self.chunks, sprites);
            return (key, self.run_starts.first().filter(|_| is_nodes).map(|start| start.run), end);
        }
        let mut items = &self.sorted.items[sprites.clone()];
        let (run, next_run) = run_at(&self.run_starts, items[0].rank);
        if let Some(rank) = next_run {
            items = &items[..items.partition_point(|item| item.rank < rank)];
        }
        if let Some(key) = self.sole_key {
            return (key, run, sprites.start + items.len());
        }
        let key = self.batch_key(&items[0]);
        (key, run, sprites.start + items.iter().take_while(|item| self.batch_key(item) == key).count())
    }

    #[inline]
    fn batch_key(&self, item: &SortItem) -> BatchKey {
        match item.code.own_index() {
            Some(index) => self.sorted.own_templates[index].key,
            None => self.shared.key_of(item.code),
        }
    }

    fn count_own(&self, sprites: Range<usize>) -> usize {
        match self.own_count {
            0 => 0,
            _ if self.in_spans => self.spans.count_own(&self.chunks, sprites),
            _ => self.sorted.count_own(sprites),
        }
    }

    /// Where a batch of `sprites` has to end to touch no more than [`LIGHTS_PER_BATCH`] lights, and its bounds.
    fn limit_lights(&self, sprites: Range<usize>, lights: &[Rect]) -> (usize, Rect) {
        if !self.settings.many_lights {
            return (sprites.end, self.bounds());
        }
        let touched = |bounds: Rect| lights.iter().filter(|light| light.touches(bounds)).count();
        let mut end = sprites.start;
        let mut bounds = Rect::EMPTY;
        for group in self.sorted.items[sprites].chunks(self.len().div_ceil(MAX_LIGHT_BATCHES)) {
            let added = Rect::around(group.iter().map(|item| item.position)).swept(self.sprite_bounds);
            let together = touched(bounds.union(added));
            // Ending the batch helps only if one of the two parts touches fewer lights by itself.
            if together > LIGHTS_PER_BATCH && !bounds.is_empty() && together > touched(added).min(touched(bounds)) {
                break;
            }
            end += group.len();
            bounds = bounds.union(added);
        }
        (end, bounds)
    }

    pub(super) fn sort_key(&self, item: &SortItem) -> f32 {
        self.settings.sort_axis.map_or(0.0, |axis| axis.dot(item.position))
    }

    /// How many of the sorted `items` have a sort key below `key`.
    pub(super) fn count_behind(&self, items: &[SortItem], key: f32) -> usize {
        items.partition_point(|item| self.sort_key(item) < key)
    }
}
