//! Divides a draw list into batches. A batch ends where z or the material changes, where the engine draws something
//! else between two units, and where it would touch too many lights.

use std::ops::Range;

use glam::Vec2;

use super::sort_item::SortItem;
use super::{DrawList, Rect};

/// The most sprites in a batch. Its buffer is then still in cache when it is uploaded.
pub const BATCH_SPRITES: usize = 4096;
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
}

/// Sprites that one canvas item draws in one call.
#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    pub z: i32,
    pub key: BatchKey,
    /// Their places in the drawing order.
    pub sprites: Range<usize>,
    /// The canvas item's position. In a sorted throng it is the first unit's, so that the engine sorts the item there.
    pub origin: Vec2,
    /// The bounds of its sprites, in the throng's space.
    pub bounds: Rect,
}

impl DrawList {
    /// Lists the batches, back to front. `cuts` ascend by key. `lights` are the bounds of the point lights in view, and
    /// count only with [`super::DrawSettings::many_lights`].
    pub fn batch(&self, cuts: &[Cut], lights: &[Rect], batches: &mut Vec<Batch>) {
        batches.clear();
        let is_sorted = self.settings.sort_axis.is_some();
        for level in &self.levels {
            let Range { mut start, end } = level.sprites;
            for cut in cuts.iter().filter(|cut| is_sorted && cut.z.is_none_or(|z| z == level.z)) {
                let behind = self.count_behind(&self.sorted.items[start..end], cut.key);
                self.add_batches(level.z, start..start + behind, lights, batches);
                start += behind;
            }
            self.add_batches(level.z, start..end, lights, batches);
        }
    }

    /// Adds the batches of sprites that have no cut between them.
    fn add_batches(&self, z: i32, sprites: Range<usize>, lights: &[Rect], batches: &mut Vec<Batch>) {
        let mut start = sprites.start;
        while start < sprites.end {
            let (key, end) = self.first_key(start..sprites.end.min(start + BATCH_SPRITES));
            let (end, bounds) = self.limit_lights(start..end, lights);
            let origin = if self.settings.sort_axis.is_some() { self.sorted.items[start].position } else { Vec2::ZERO };
            batches.push(Batch { z, key, sprites: start..end, origin, bounds });
            start = end;
        }
    }

    /// The key of the first of `sprites`, and the place of the first that has another.
    fn first_key(&self, sprites: Range<usize>) -> (BatchKey, usize) {
        if let Some(material) = self.sole_material {
            return (BatchKey { material }, sprites.end);
        }
        if self.in_runs {
            let (material, end) = self.runs.first_material(&self.chunks, sprites);
            return (BatchKey { material }, end);
        }
        let items = &self.sorted.items[sprites.clone()];
        let key = self.batch_key(&items[0]);
        (key, sprites.start + items.iter().take_while(|item| self.batch_key(item) == key).count())
    }

    #[inline]
    fn batch_key(&self, item: &SortItem) -> BatchKey {
        let template = match item.code.own_index() {
            Some(index) => &self.sorted.own_templates[index],
            None => &self.shared.layers[self.shared.layer_of(item.code)].variants[0],
        };
        BatchKey { material: template.material }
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
