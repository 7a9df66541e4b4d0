//! What each unit of a block is going for in the current step.

use std::ops::Range;

use glam::Vec2;

use crate::base::id::UnitId;
use crate::base::simd::BLOCK;

/// Something that a unit goes for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Target {
    pub centre: Vec2,
    pub radius: f32,
    /// The unit that it is, if any.
    pub id: UnitId,
}

/// Arrays have an entry, and masks a bit, for each row of the block. A row is in at most one of `chasing`, `walking`
/// and `halted`. One that is in none keeps its velocity.
pub(crate) struct Goals {
    /// The block's rows in their chunk.
    pub rows: Range<usize>,
    /// The rows that follow a target, and attack it when in range.
    pub chasing: u64,
    /// The rows that walk to a point, and stop there.
    pub walking: u64,
    /// The rows that must stand still.
    pub halted: u64,
    /// The rows that look for enemies.
    pub engaged: u64,
    /// The rows whose goal is that of their command, and not an enemy or the way back from a fight.
    pub commanded: u64,
    /// The rows whose `point` is only one on their way.
    pub passing: u64,
    /// The rows whose `point` is the last of their route. One of them that is `passing` waits there for a way on.
    pub ending: u64,
    /// The rows whose `point` is known to be in sight, and so need no route.
    pub in_sight: u64,
    /// The rows that push through those ahead, where others would wait.
    pub pushing: u64,
    /// The rows that check their route and their progress in this step.
    pub due: u64,
    pub point: [Vec2; BLOCK],
    pub target_radius: [f32; BLOCK],
    pub target_id: [UnitId; BLOCK],
}

impl Goals {
    pub const EMPTY: Self = Self {
        rows: 0..0,
        chasing: 0,
        walking: 0,
        halted: 0,
        engaged: 0,
        commanded: 0,
        passing: 0,
        ending: 0,
        in_sight: 0,
        pushing: 0,
        due: 0,
        point: [Vec2::ZERO; BLOCK],
        target_radius: [0.0; BLOCK],
        target_id: [UnitId::NONE; BLOCK],
    };

    /// Starts on another block, in which no row has a goal yet.
    #[inline(always)]
    pub fn reset(&mut self, rows: Range<usize>, due: u64) {
        self.rows = rows;
        self.due = due;
        self.clear(u64::MAX);
        self.commanded = 0;
        self.ending = 0;
        self.pushing = 0;
        self.engaged = 0;
    }

    /// The row in the chunk of the block's entry `at`.
    #[inline(always)]
    pub fn row(&self, at: usize) -> usize {
        self.rows.start + at
    }

    /// A bit for every row.
    #[inline(always)]
    pub fn all(&self) -> u64 {
        u64::MAX >> (BLOCK - self.rows.len())
    }

    #[inline(always)]
    pub fn chase(&mut self, at: usize, target: Target) {
        self.point[at] = target.centre;
        self.target_radius[at] = target.radius;
        self.target_id[at] = target.id;
        self.clear(1 << at);
        self.chasing |= 1 << at;
        self.commanded &= !(1 << at);
    }

    /// Has all the rows in a mask chase one target. It overwrites the other rows' goals, so it comes first.
    #[inline(always)]
    pub fn chase_all(&mut self, rows: u64, target: Target) {
        self.point = [target.centre; BLOCK];
        self.target_radius = [target.radius; BLOCK];
        self.target_id = [target.id; BLOCK];
        self.chasing = rows;
    }

    #[inline(always)]
    pub fn walk(&mut self, at: usize, point: Vec2) {
        self.point[at] = point;
        self.target_id[at] = UnitId::NONE;
        self.clear(1 << at);
        self.walking |= 1 << at;
        self.commanded &= !(1 << at);
    }

    /// As [`Self::walk`], but the row does not arrive there.
    #[inline(always)]
    pub fn walk_through(&mut self, at: usize, point: Vec2) {
        self.walk(at, point);
        self.passing |= 1 << at;
    }

    /// Has a row that keeps its goal head for a point on the way to it.
    #[inline(always)]
    pub fn pass_through(&mut self, at: usize, point: Vec2) {
        self.point[at] = point;
        self.passing |= 1 << at;
    }

    /// Stops a row, which lets go of its target.
    #[inline(always)]
    pub fn halt(&mut self, at: usize) {
        self.target_id[at] = UnitId::NONE;
        self.hold_still(1 << at);
    }

    /// Stops the rows in a mask, which keep their targets.
    #[inline(always)]
    pub fn hold_still(&mut self, rows: u64) {
        self.clear(rows);
        self.halted |= rows;
    }

    #[inline(always)]
    fn clear(&mut self, rows: u64) {
        self.chasing &= !rows;
        self.walking &= !rows;
        self.halted &= !rows;
        self.passing &= !rows;
        self.in_sight &= !rows;
    }
}

/// A byte for each bit of a mask, 0 or 1, which a vectorised loop can read.
#[inline(always)]
pub(crate) fn bytes_of_mask(mask: u64) -> [u8; BLOCK] {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    // Byte n keeps bit n of its copy. Adding 0x7f then carries into its top bit if that is set.
    let spread =
        |bits: u8| (((u64::from(bits) * EACH_BYTE) & 0x8040_2010_0804_0201) + 0x7f * EACH_BYTE) >> 7 & EACH_BYTE;
    bytemuck::cast(mask.to_le_bytes().map(|bits| spread(bits).to_le_bytes()))
}
