//! A column in which each row has a list of its own, and the entries that such lists hold.

use glam::Vec4;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::id::UnitId;
use crate::base::range::{COLOR, FINITE, NUMBER, SPEED_FACTOR, TIME};
use crate::base::time::Ticks;
use crate::clip::Name;

/// The time left of something that never ends.
pub(crate) const FOREVER: Ticks = Ticks::MAX;

/// Rows past the end have empty lists, so a column that no row uses takes no memory.
#[derive(Debug, Clone)]
pub(crate) struct ListColumn<T>(Vec<Vec<T>>);

impl<T> Default for ListColumn<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> ListColumn<T> {
    #[inline]
    pub fn get(&self, row: usize) -> &[T] {
        self.0.get(row).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn get_mut(&mut self, row: usize) -> &mut Vec<T> {
        &mut self.dense(row + 1)[row]
    }

    /// The lists of the first `rows` rows.
    #[inline]
    pub fn dense(&mut self, rows: usize) -> &mut [Vec<T>] {
        if self.0.len() < rows {
            self.0.resize(rows, Vec::new());
        }
        &mut self.0[..rows]
    }

    pub fn set(&mut self, row: usize, list: &[T]) {
        if !list.is_empty() || row < self.0.len() {
            list.clone_into(self.get_mut(row));
        }
    }

    /// How many rows may have entries.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Drops the empty lists at the end, and gives the new [`Self::len`].
    pub fn trim(&mut self) -> usize {
        while self.0.pop_if(|list| list.is_empty()).is_some() {}
        self.0.len()
    }

    /// Keeps the listed rows, which ascend.
    pub(super) fn keep(&mut self, rows: &[u16]) {
        let owned = rows.partition_point(|&row| usize::from(row) < self.0.len());
        for (to, &from) in rows[..owned].iter().enumerate() {
            self.0.swap(to, from.into());
        }
        self.0.truncate(owned);
    }

    /// Adds `other`'s rows after this one's `first`.
    pub(super) fn append(&mut self, first: usize, other: &Self) {
        if !other.0.is_empty() {
            self.0.resize(first, Vec::new());
            self.0.extend_from_slice(&other.0);
        }
    }
}

/// An entry of a list. Snapshots hold it in postcard's encoding, so a released type never changes.
pub(crate) trait Entry: Clone + Serialize + DeserializeOwned + 'static {
    /// Whether a list that came from a snapshot is safe to play on from.
    fn is_valid(list: &[Self]) -> bool;
}

fn is_time_left(time: Ticks) -> bool {
    time == FOREVER || TIME.contains(time)
}

/// An effect that a unit is under. A unit's effects are sorted by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Effect {
    #[serde(with = "name")]
    pub name: Name,
    pub time_left: Ticks,
    pub speed_factor: f32,
    pub damage_per_second: f32,
    pub tint: Vec4,
}

impl Entry for Effect {
    fn is_valid(list: &[Self]) -> bool {
        let in_range = |effect: &Self| {
            is_time_left(effect.time_left)
                && SPEED_FACTOR.contains(effect.speed_factor)
                && FINITE.contains(effect.damage_per_second)
                && COLOR.contains(effect.tint)
        };
        list.iter().all(in_range) && list.is_sorted_by(|a, b| a.name < b.name)
    }
}

/// A unit that a contact has hit, and may not hit again yet. A unit's recent hits are sorted by victim.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecentHit {
    pub victim: UnitId,
    pub time_left: Ticks,
}

impl Entry for RecentHit {
    fn is_valid(list: &[Self]) -> bool {
        list.iter().all(|hit| is_time_left(hit.time_left)) && list.is_sorted_by(|a, b| a.victim < b.victim)
    }
}

/// One of the game's own numbers. A unit's are sorted by key, and none is 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Datum {
    #[serde(with = "name")]
    pub key: Name,
    pub value: f32,
}

impl Entry for Datum {
    fn is_valid(list: &[Self]) -> bool {
        list.iter().all(|datum| NUMBER.contains(datum.value)) && list.is_sorted_by(|a, b| a.key < b.key)
    }
}

/// Serializes a [`Name`] as a string.
mod name {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::clip::Name;

    pub fn serialize<S: Serializer>(name: &Name, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(name)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        <&str>::deserialize(deserializer).map(Name::from)
    }
}
