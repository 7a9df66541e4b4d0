//! The small stand-in for an instance that is sorted, and what it is sorted by.

use std::cmp::Ordering;

use fearless_simd::Simd;
use glam::Vec2;

use super::instance::{CEL_BITS, InstanceTemplate, InstanceWriter};

/// Set in the code of a record that has a look of its own. The other bits are that look's index.
pub(super) const OWN_LOOK: u32 = 1 << 31;
/// How many shared looks a code can name.
pub(super) const SHARED_LOOKS: usize = 1 << (31 - CEL_BITS);

#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct SortItem {
    pub position: Vec2,
    /// A shared look above [`CEL_BITS`] and a cel below, or see [`OWN_LOOK`]. It rises with a unit's layers.
    pub code: u32,
    pub order: u32,
}

/// What comes after z in the order of drawing, and before the order of spawning.
pub(super) trait Key: Copy + Sync {
    fn of(self, record: &SortItem) -> f32;

    #[inline(always)]
    fn compare(self, a: &SortItem, b: &SortItem) -> Ordering {
        // Adding zero makes the two zeros one.
        (self.of(a) + 0.0).total_cmp(&(self.of(b) + 0.0)).then((a.order, a.code).cmp(&(b.order, b.code)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Down;

impl Key for Down {
    #[inline(always)]
    fn of(self, record: &SortItem) -> f32 {
        record.position.y
    }
}

/// Distance along an axis.
impl Key for Vec2 {
    #[inline(always)]
    fn of(self, record: &SortItem) -> f32 {
        self.dot(record.position)
    }
}

/// The order of spawning, from the first that is drawn. Rounding only makes ties, which the exact order then breaks.
#[derive(Clone, Copy)]
pub(super) struct SpawnedAfter(pub u32);

impl Key for SpawnedAfter {
    #[inline(always)]
    fn of(self, record: &SortItem) -> f32 {
        (record.order - self.0) as f32
    }
}

#[inline(always)]
pub(super) fn write<S: Simd, const N: usize>(
    simd: S,
    records: &[SortItem],
    shared: &[InstanceTemplate],
    own: &[InstanceTemplate],
    origin: Vec2,
    out: &mut [[f32; N]],
) {
    let pen = InstanceWriter::new(simd, origin);
    for (SortItem { position, code, .. }, out) in records.iter().zip(out) {
        // An own look's code names none of the shared ones.
        match shared.get((code >> CEL_BITS) as usize) {
            Some(look) => pen.write_cel(look, position, code % (1 << CEL_BITS), out),
            None => pen.write(&own[(code & !OWN_LOOK) as usize], position, out),
        }
    }
}
