//! Cuts the ordered instances into batches, so that the engine can draw other things between them.

use std::ops::Range;

use glam::Vec2;

use super::sort_item::SortItem;
use super::{BATCH, LIGHTS_PER_BATCH, Packer, Rect};

/// Past this many changes from one crowd to the other on one z, two crowds are interleaved in slices instead.
pub const MOST_ALTERNATIONS: usize = 1024;
/// How many slices those are, over the depth that both crowds cover.
const SLICES: usize = 512;
/// Cutting for lights adds about this many batches at most.
const LIGHT_BANDS: usize = 512;

/// Where something else is drawn. Units whose key is at least `key` are in front of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cut {
    /// `None` cuts every z.
    pub z: Option<i32>,
    pub key: f32,
}

/// Instances that one canvas item draws.
#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    pub z: i32,
    pub instances: Range<usize>,
    /// Where the item stands: in a sorted crowd, at its first unit.
    pub origin: Vec2,
    /// Holds its pictures, in the crowd's space.
    pub bounds: Rect,
}

/// Turns one crowd's keys into depths in a space that it shares with other things.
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

    /// The key from which units are in front of something at `depth`. The engine takes depths that are nearly equal
    /// for a tie, which the later in the tree wins.
    pub fn cut(self, depth: f32, wins_ties: bool) -> f32 {
        let tolerance = (depth.abs() * 1e-5).max(1e-5);
        let key = (depth + if wins_ties { tolerance } else { -tolerance } - self.offset) / self.scale;
        if wins_ties { key.next_up() } else { key }
    }
}

impl Packer {
    fn key(&self, record: &SortItem) -> f32 {
        self.setup.sort_axis.map_or(0.0, |axis| axis.dot(record.position))
    }

    fn before(&self, records: &[SortItem], key: f32) -> usize {
        records.partition_point(|record| self.key(record) < key)
    }

    /// The lowest and highest key that a drawn unit may have.
    pub fn keys(&self) -> (f32, f32) {
        let axis = self.setup.sort_axis.unwrap_or_default();
        let (a, b) = (axis * self.places.min, axis * self.places.max);
        (a.min(b).element_sum(), a.max(b).element_sum())
    }

    /// Lists the batches, back to front. `cuts` ascend by key. With [`super::Setup::many_lights`], batches are also kept
    /// small enough to touch few of `lights`.
    pub fn cut(&self, cuts: &[Cut], lights: &[Rect], batches: &mut Vec<Batch>) {
        batches.clear();
        let sorted = self.setup.sort_axis.is_some();
        for level in &self.levels {
            let Range { mut start, end } = level.instances;
            let own = cuts.iter().filter(|cut| sorted && cut.z.is_none_or(|z| z == level.z));
            for cut in own.map(Some).chain([None]) {
                let stop = cut.map_or(end, |cut| start + self.before(&self.strips.sorted[start..end], cut.key));
                while start < stop {
                    let (next, bounds) = self.lit_together(start..stop.min(start + BATCH), lights);
                    let origin = if sorted { self.strips.sorted[start].position } else { Vec2::ZERO };
                    batches.push(Batch { z: level.z, instances: start..next, origin, bounds });
                    start = next;
                }
            }
        }
    }

    /// Where a batch that starts with `instances` has to end for the sake of the lights, and its bounds.
    fn lit_together(&self, instances: Range<usize>, lights: &[Rect]) -> (usize, Rect) {
        if !self.setup.many_lights {
            return (instances.end, self.bounds());
        }
        let touched = |bounds: Rect| lights.iter().filter(|light| light.touches(bounds)).count();
        let (mut end, mut bounds) = (instances.start, Rect::EMPTY);
        for block in self.strips.sorted[instances].chunks(self.len().div_ceil(LIGHT_BANDS)) {
            let own = Rect::around(block.iter().map(|record| record.position)).swept(self.reach);
            let joined = touched(bounds.union(own));
            if joined > LIGHTS_PER_BATCH && !bounds.is_empty() && joined > touched(own).min(touched(bounds)) {
                break;
            }
            (end, bounds) = (end + block.len(), bounds.union(own));
        }
        (end, bounds)
    }

    /// Adds the cuts that let another sorted crowd's units come between this one's. `wins_ties` speaks of the other.
    pub fn cuts_for(&self, depth: Depth, other: &Self, other_depth: Depth, wins_ties: bool, cuts: &mut Vec<Cut>) {
        for level in &self.levels {
            let Some(facing) = other.levels.iter().find(|other| other.z == level.z) else { continue };
            let mut own = &self.strips.sorted[level.instances.clone()];
            let mut theirs = &other.strips.sorted[facing.instances.clone()];
            let ends = |packer: &Self, depth: Depth, records: &[SortItem]| {
                [records.first(), records.last()].map(|end| end.map_or(0.0, |end| depth.of(packer.key(end))))
            };
            let (ours, others) = (ends(self, depth, own), ends(other, other_depth, theirs));
            let key_of = |record: &SortItem| depth.cut(other_depth.of(other.key(record)), wins_ties);
            let (z, first) = (Some(level.z), cuts.len());
            while let Some(front) = own.first().filter(|_| cuts.len() - first <= MOST_ALTERNATIONS) {
                theirs = &theirs[theirs.partition_point(|record| key_of(record) <= self.key(front))..];
                let Some(key) = theirs.first().map(key_of) else { break };
                cuts.push(Cut { z, key });
                own = &own[self.before(own, key).max(1)..];
            }
            if cuts.len() - first > MOST_ALTERNATIONS {
                let (low, high) = (ours[0].max(others[0]), ours[1].min(others[1]));
                let border = |slice: usize| low + (high - low) * slice as f32 / SLICES as f32;
                cuts.truncate(first);
                cuts.extend((0..=SLICES).map(|slice| Cut { z, key: depth.cut(border(slice), wins_ties) }));
            }
        }
    }
}
