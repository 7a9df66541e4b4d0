//! Version 2 of the format, which is the one that is written. Saved games hold these bytes: change nothing here.
//!
//! The body is a [`Header`] in postcard's encoding, then the next id of each free slot, then the bytes of each column
//! that the header lists, in its order. Numbers are little-endian.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::outline::Outline;
use super::sections::Sections;
use super::{SnapshotError, require};
use crate::kind::Kind;

pub(super) const VERSION: u32 = 2;

const _: () = assert!(cfg!(target_endian = "little"), "columns are copied as they lie in memory");

/// An id is its slot's index, and above that a version from 1 to [`LAST_VERSION`].
pub(super) const INDEX_BITS: u32 = 24;
pub(super) const LAST_VERSION: u32 = (1 << 28) - 1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub counters: Counters,
    pub slots: SlotSummary,
    pub tables: Vec<(TableInfo, Vec<ColumnEntry>)>,
    /// The tag and the bytes of each of the [`Sections`] that is in use.
    pub sections: Vec<(String, Vec<u8>)>,
}

/// What decides the phases and the drawing order of units that have yet to be spawned.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Counters {
    pub seed: u64,
    pub next_spawn_index: u32,
}

/// What decides the ids of units that have yet to be spawned.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SlotSummary {
    /// The version that a new slot starts at.
    pub first_version: u32,
    pub free_count: u32,
    /// The slots that have used up their versions.
    pub retired: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TableInfo {
    /// What the kind is found by.
    pub name: String,
    pub units: u32,
    pub outline: Outline,
}

impl TableInfo {
    /// The kind as it was when the table was saved.
    pub fn saved_kind(&self) -> Result<Kind, SnapshotError> {
        self.outline.to_kind().map_err(|_| SnapshotError::Damaged("a kind passes a limit"))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ColumnEntry {
    pub tag: String,
    pub layout: Layout,
    /// In bytes.
    pub length: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Layout {
    /// One value, which all units share.
    Uniform,
    /// One value for each unit.
    PerUnit,
    /// In postcard's encoding: the place in the table and the entries of each unit that has any.
    Lists,
}

/// A table's columns by tag, not yet decoded.
pub(super) type RawColumns<'a> = BTreeMap<String, (Layout, &'a [u8])>;

/// A body of any version, split into its parts.
pub(super) struct Contents<'a> {
    pub counters: Counters,
    pub slots: SlotSummary,
    pub free_ids: &'a [u8],
    pub tables: Vec<(TableInfo, RawColumns<'a>)>,
    pub sections: Sections,
}

pub(super) fn split(body: &[u8]) -> Result<Contents<'_>, SnapshotError> {
    let (header, mut rest) = read_header::<Header>(body)?;
    let free_ids = take(&mut rest, u64::from(header.slots.free_count) * 8)?;
    let mut tables = Vec::new();
    for (info, entries) in header.tables {
        let mut columns = RawColumns::new();
        for entry in entries {
            let bytes = take(&mut rest, entry.length)?;
            require(columns.insert(entry.tag, (entry.layout, bytes)).is_none(), "a column is listed twice")?;
        }
        tables.push((info, columns));
    }
    require(rest.is_empty(), "more bytes follow its last column")?;
    let sections = Sections::decode(header.sections)?;
    Ok(Contents { counters: header.counters, slots: header.slots, free_ids, tables, sections })
}

/// The header at the start of a body, and the bytes after it.
pub(super) fn read_header<'a, H: Deserialize<'a>>(body: &'a [u8]) -> Result<(H, &'a [u8]), SnapshotError> {
    postcard::take_from_bytes(body).map_err(|_| SnapshotError::Damaged("its header cannot be read"))
}

/// Removes the first `length` bytes from `rest`, and gives them.
pub(super) fn take<'a>(rest: &mut &'a [u8], length: u64) -> Result<&'a [u8], SnapshotError> {
    let taken = usize::try_from(length).ok().and_then(|length| rest.split_off(..length));
    taken.ok_or(SnapshotError::Damaged("a column is too short"))
}

/// A value in postcard's encoding.
pub(super) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    // Postcard refuses only sequences of unknown length, and nothing that is saved has one.
    postcard::to_extend(value, Vec::new()).unwrap_or_default()
}
