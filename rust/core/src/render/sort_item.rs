//! The 16 bytes that stand for a sprite while it is sorted, and the keys that it can be sorted by.

use std::cmp::Ordering;

use glam::Vec2;

use super::template::SpriteCode;

#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct SortItem {
    /// The point that it is sorted by. Its template's offset counts from here.
    pub position: Vec2,
    /// Leads to its template, and so to its material.
    pub code: SpriteCode,
    /// Orders units with equal keys: a baked unit's spawn index, or a node's place in the tree.
    pub rank: u32,
}

impl SortItem {
    /// Orders items with equal keys: by unit, then by layer.
    #[inline(always)]
    pub fn tie_break(&self) -> (u32, SpriteCode) {
        (self.rank, self.code)
    }
}

/// What the sprites on one z are sorted by.
pub(super) trait SortKey: Copy + Sync {
    fn of(self, item: &SortItem) -> f32;

    #[inline(always)]
    fn compare(self, a: &SortItem, b: &SortItem) -> Ordering {
        // Adding 0.0 turns -0.0 into 0.0, which `total_cmp` would otherwise tell apart.
        (self.of(a) + 0.0).total_cmp(&(self.of(b) + 0.0)).then(a.tie_break().cmp(&b.tie_break()))
    }
}

/// The usual y-sort, which needs no dot product.
#[derive(Clone, Copy)]
pub(super) struct ByY;

impl SortKey for ByY {
    #[inline(always)]
    fn of(self, item: &SortItem) -> f32 {
        item.position.y
    }
}

/// The y-sort of a throng that is turned within its y-sorted parent.
#[derive(Clone, Copy)]
pub(super) struct AlongAxis(pub Vec2);

impl SortKey for AlongAxis {
    #[inline(always)]
    fn of(self, item: &SortItem) -> f32 {
        self.0.dot(item.position)
    }
}

/// The order of an unsorted throng. Ranks that round to one float tie, and the tie-break then orders them exactly.
#[derive(Clone, Copy)]
pub(super) struct ByRank {
    pub lowest: u32,
}

impl SortKey for ByRank {
    #[inline(always)]
    fn of(self, item: &SortItem) -> f32 {
        (item.rank - self.lowest) as f32
    }
}
