//! Versioned ids, and the slots that say where each unit's row is.

/// Names one unit for its whole life, and no other after it.
///
/// ```text
/// bit 52    51 ........ 24   23 ....... 0
/// node?     version (from 1)  slot index
/// ```
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
    serde::Serialize,
    serde::Deserialize,
)]
#[repr(transparent)]
pub struct UnitId(pub i64);

const INDEX_BITS: u32 = 24;
const LAST_VERSION: u32 = (1 << 28) - 1;
const NODE: i64 = 1 << 52;

impl UnitId {
    /// No unit.
    pub const NONE: Self = Self(0);

    /// Whether the id lies in the range that nodes use.
    pub fn is_node(self) -> bool {
        self.0 & NODE != 0
    }

    pub(crate) fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }

    /// The slot of a node's id: small and dense, so it can index a list of nodes.
    pub fn node_index(self) -> Option<usize> {
        self.is_node().then(|| self.index())
    }
}

/// Where a row is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub chunk: u32,
    pub row: u32,
}

impl Place {
    pub const NOWHERE: Self = Self { chunk: u32::MAX, row: 0 };

    pub fn new(chunk: usize, row: usize) -> Self {
        Self { chunk: chunk as u32, row: row as u32 }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    pub version: u32,
    pub place: Place,
}

/// One range of ids. Releasing a slot raises its version and stacks it for reuse:
///
/// ```text
/// slots  [v1 row] [v3 free] [v1 row] [v2 free]
/// free   [3, 1]      the next id is slot 1 at version 3
/// ```
#[derive(Debug, Clone)]
pub(crate) struct Slots {
    range: i64,
    pub slots: Vec<Slot>,
    pub free: Vec<u32>,
    /// The version that a new slot starts at: above every id given out before the last [`Self::reset`].
    pub first_version: u32,
}

impl Slots {
    pub fn new(nodes: bool) -> Self {
        Self { range: if nodes { NODE } else { 0 }, slots: Vec::new(), free: Vec::new(), first_version: 1 }
    }

    /// Makes room for `count` more ids, or says that it cannot.
    pub fn reserve(&mut self, count: usize) -> bool {
        let fresh = count.saturating_sub(self.free.len());
        self.slots.len() + fresh <= 1 << INDEX_BITS && self.slots.try_reserve(fresh).is_ok()
    }

    pub fn take(&mut self, place: Place) -> UnitId {
        let index = self.free.pop().map_or(self.slots.len(), |index| index as usize);
        if index == self.slots.len() {
            self.slots.push(Slot { version: self.first_version, place });
        }
        let slot = &mut self.slots[index];
        slot.place = place;
        UnitId(self.range | i64::from(slot.version) << INDEX_BITS | index as i64)
    }

    #[inline]
    pub fn place(&self, id: UnitId) -> Option<Place> {
        let slot = self.slots.get(id.index())?;
        // Every bit above the index is compared, so an id of the other range or with a stray bit matches no slot.
        let current = (id.0 ^ self.range) >> INDEX_BITS == i64::from(slot.version);
        (current && slot.place.chunk != Place::NOWHERE.chunk).then_some(slot.place)
    }

    pub fn relocate(&mut self, id: UnitId, place: Place) {
        self.slots[id.index()].place = place;
    }

    /// A slot that has used up its versions is retired rather than wrapped.
    pub fn release(&mut self, id: UnitId) {
        let slot = &mut self.slots[id.index()];
        slot.place = Place::NOWHERE;
        if slot.version < LAST_VERSION {
            slot.version += 1;
            self.free.push(id.index() as u32);
        }
    }

    /// Gives the memory back once every slot is released, while there are versions to spare.
    pub fn reset(&mut self) {
        let next = self.slots.iter().map(|slot| slot.version).fold(self.first_version, u32::max);
        if next < LAST_VERSION / 2 {
            *self = Self { range: self.range, slots: Vec::new(), free: Vec::new(), first_version: next };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_out_of_versions_is_retired() {
        let mut slots = Slots::new(true);
        slots.first_version = LAST_VERSION;
        let last = slots.take(Place::new(0, 0));
        assert!(last.0 > 0 && last.0 < 1 << 53);
        slots.release(last);
        slots.reset();
        assert_ne!(slots.take(Place::new(0, 0)), last);
        assert_eq!(slots.place(last), None);
    }
}
