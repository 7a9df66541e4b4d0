//! Y-sorting a throng together with other things: from their depths to cuts in its draw list.

use super::sort_item::SortItem;
use super::{Cut, DrawList};

/// If two throngs' units alternate more often than this on one z, they are interleaved in slices instead.
pub const MAX_ALTERNATIONS: usize = 1024;
/// How many slices those are, over the depths that both throngs cover.
const SLICES: usize = 512;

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

impl DrawList {
    /// Adds the cuts that let the units of another sorted throng come between this one's. `wins_ties` tells whether the
    /// other is later in the tree.
    pub fn cuts_for(&self, depth: Depth, other: &Self, other_depth: Depth, wins_ties: bool, cuts: &mut Vec<Cut>) {
        for level in &self.levels {
            let Some(other_level) = other.levels.iter().find(|other| other.z == level.z) else { continue };
            let mut ours = &self.sorted.items[level.sprites.clone()];
            let mut theirs = &other.sorted.items[other_level.sprites.clone()];
            let our_depths = self.depth_range(depth, ours);
            let their_depths = other.depth_range(other_depth, theirs);
            let cut_key = |item: &SortItem| depth.cut(other_depth.of(other.sort_key(item)), wins_ties);
            let z = Some(level.z);
            let first = cuts.len();
            while let Some(next) = ours.first().filter(|_| cuts.len() - first <= MAX_ALTERNATIONS) {
                theirs = &theirs[theirs.partition_point(|item| cut_key(item) <= self.sort_key(next))..];
                let Some(key) = theirs.first().map(cut_key) else { break };
                cuts.push(Cut { z, key });
                ours = &ours[self.count_behind(ours, key).max(1)..];
            }
            if cuts.len() - first > MAX_ALTERNATIONS {
                let low = our_depths[0].max(their_depths[0]);
                let high = our_depths[1].min(their_depths[1]);
                let border = |slice: usize| low + (high - low) * slice as f32 / SLICES as f32;
                cuts.truncate(first);
                cuts.extend((0..=SLICES).map(|slice| Cut { z, key: depth.cut(border(slice), wins_ties) }));
            }
        }
    }

    /// The depths of the first and last of the sorted `items`.
    fn depth_range(&self, depth: Depth, items: &[SortItem]) -> [f32; 2] {
        [items.first(), items.last()].map(|item| item.map_or(0.0, |item| depth.of(self.sort_key(item))))
    }
}
