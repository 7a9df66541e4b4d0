//! Builds rows from a snapshot's bytes, and trusts none of them.

use std::sync::Arc;

use bytemuck::{Pod, pod_read_unaligned};

use super::format::{self, Contents, Counters, INDEX_BITS, LAST_VERSION, Layout, RawColumns, SlotSummary, TableInfo};
use super::restore::LoadedTable;
use super::{Sections, SnapshotError, check, columns, envelope, format_v1, require};
use crate::base::id::{Place, Slot, Slots, UnitId};
use crate::base::limits;
use crate::kind::Kind;
use crate::storage::encoding::{AnyColumn, ColumnVisitor, Encode, Presence, SavedColumn, SavedList};
use crate::storage::list::Entry;
use crate::storage::{CHUNK_ROWS, Pose, Rows, Track, Values};

/// The fewest bytes of a snapshot that a unit takes (its id), and that each of its layers takes (its frame).
const UNIT_BYTES: usize = 8;
const LAYER_BYTES: usize = 4;

/// Roughly how many bytes of memory each of those bytes becomes, drawing included.
const GROWTH: usize = 16;

/// A table that takes fewer bytes than this is loaded without asking first whether there is memory for it.
const SMALL_TABLE_BYTES: usize = 1 << 22;

/// A snapshot that has passed every check.
#[derive(Debug)]
pub struct Snapshot {
    pub(super) counters: Counters,
    pub(super) tables: Vec<LoadedTable>,
    /// The units' slots do not point at their rows yet.
    pub(super) slots: Slots,
    pub(super) sections: Sections,
}

impl Snapshot {
    pub fn read(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let Contents { counters, slots, free_ids, tables: raw_tables, sections } = match envelope::open(bytes)? {
            (1, body) => format_v1::split(body)?,
            (_, body) => format::split(body)?,
        };
        let units: u64 = raw_tables.iter().map(|(info, _)| u64::from(info.units)).sum();
        require(raw_tables.len() <= limits::KINDS && units <= limits::UNITS as u64, "it has too many units or kinds")?;
        sections.check(units as usize)?;
        let mut tables = Vec::new();
        for (info, columns) in raw_tables {
            let kind = info.saved_kind()?;
            let mut chunks = read_table(&info, &kind, columns, counters.seed)?;
            check::check_table(&chunks, &kind, counters, &sections)?;
            chunks.iter_mut().for_each(|rows| check::derive_unsaved(rows, &kind));
            tables.push(LoadedTable { name: info.name, kind: Arc::new(kind), chunks });
        }
        let slots = rebuild_slots(&slots, &tables, free_ids)?;
        Ok(Self { counters, tables, slots, sections })
    }

    /// The names that its kinds were saved under.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.tables.iter().map(|table| table.name.as_str())
    }

    /// The names of what its units chase.
    pub fn chase_targets(&self) -> impl Iterator<Item = &str> {
        self.sections.chase_targets.0.iter().map(String::as_str)
    }
}

/// Every slot must belong to one unit, or be free, or be retired.
fn rebuild_slots(summary: &SlotSummary, tables: &[LoadedTable], free_ids: &[u8]) -> Result<Slots, SnapshotError> {
    let units: usize = tables.iter().map(LoadedTable::len).sum();
    let count = units + summary.free_count as usize + summary.retired.len();
    let in_range = count <= 1 << INDEX_BITS && (1..=LAST_VERSION).contains(&summary.first_version);
    require(in_range, "its ids are out of range")?;
    let mut slots = Slots::new(false);
    slots.first_version = summary.first_version;
    slots.slots.resize(count, Slot { version: 0, place: Place::NOWHERE });
    let mut valid = true;
    let mut claim = |id: UnitId| match slots.slots.get_mut(id.index()) {
        Some(slot) if slot.version == 0 && (1..=LAST_VERSION.into()).contains(&(id.0 >> INDEX_BITS)) => {
            slot.version = (id.0 >> INDEX_BITS) as u32;
        }
        _ => valid = false,
    };
    for rows in tables.iter().flat_map(|table| &table.chunks) {
        rows.ids.iter().copied().for_each(&mut claim);
    }
    for id in unaligned(free_ids).map(UnitId) {
        claim(id);
        slots.free.push(id.index() as u32);
    }
    for &index in &summary.retired {
        claim(UnitId((i64::from(LAST_VERSION) << INDEX_BITS) + i64::from(index)));
    }
    require(valid, "an id is out of range, or is used twice")?;
    Ok(slots)
}

#[inline(always)]
fn unaligned<T: Pod>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned)
}

fn read_table(info: &TableInfo, kind: &Kind, columns: RawColumns, seed: u64) -> Result<Vec<Rows>, SnapshotError> {
    let units = info.units as usize;
    let least_bytes = units.saturating_mul(UNIT_BYTES + kind.layers.len() * LAYER_BYTES);
    let bytes: usize = columns.values().map(|(_, bytes)| bytes.len()).sum();
    require(units > 0 && least_bytes <= bytes, "a table has the wrong number of units")?;
    if least_bytes > SMALL_TABLE_BYTES && !limits::memory_allows(least_bytes.saturating_mul(GROWTH)) {
        return Err(SnapshotError::Memory(units));
    }
    let tracks = vec![Track::new(1.0, Pose::default()); kind.layers.len()];
    let chunks = vec![Rows::new(kind, &Values::default(), tracks, seed); units.div_ceil(CHUNK_ROWS)];
    let mut reader = TableReader { units, chunks, unread: columns, result: Ok(()) };
    columns::visit_all(kind, &mut reader);
    reader.result?;
    match reader.unread.into_keys().next() {
        Some(tag) => Err(SnapshotError::UnknownTag(tag)),
        None => Ok(reader.chunks),
    }
}

/// Fills a table's chunks, one column at a time.
struct TableReader<'a> {
    units: usize,
    chunks: Vec<Rows>,
    unread: RawColumns<'a>,
    /// The first failure. No column is read after it.
    result: Result<(), SnapshotError>,
}

impl ColumnVisitor for TableReader<'_> {
    fn visit<C: AnyColumn>(&mut self, column: SavedColumn<C>, _to_saved: impl Fn(C::Value) -> C::Value) {
        if self.result.is_ok() {
            self.result = self.read(&column);
        }
    }

    fn visit_list<T: Entry>(&mut self, list: SavedList<T>) {
        if self.result.is_ok() {
            self.result = self.read_list(&list);
        }
    }
}

impl TableReader<'_> {
    fn read_list<T: Entry>(&mut self, list: &SavedList<T>) -> Result<(), SnapshotError> {
        let Some((layout, bytes)) = self.unread.remove(list.tag) else { return Ok(()) };
        let lists = postcard::from_bytes::<Vec<(usize, Vec<T>)>>(bytes).ok().filter(|_| layout == Layout::Lists);
        for (unit, entries) in lists.ok_or(SnapshotError::Damaged("a list cannot be read"))? {
            require(unit < self.units && T::is_valid(&entries), "a list is not valid")?;
            *(list.get_mut)(&mut self.chunks[unit / CHUNK_ROWS]).get_mut(unit % CHUNK_ROWS) = entries;
        }
        Ok(())
    }

    fn read<C: AnyColumn>(&mut self, column: &SavedColumn<C>) -> Result<(), SnapshotError> {
        let Some((layout, bytes)) = self.unread.remove(&*column.tag) else {
            return require(matches!(column.presence, Presence::UnlessAll(_)), "a column is missing");
        };
        let size = size_of::<<C::Value as Encode>::Encoded>();
        let count = if layout == Layout::Uniform { 1 } else { self.units };
        let allowed =
            layout == Layout::PerUnit || layout == Layout::Uniform && !matches!(column.presence, Presence::PerUnit);
        require(allowed && bytes.len() == size * count, "a column has the wrong length")?;
        for (first, rows) in (0..).step_by(CHUNK_ROWS).zip(&mut self.chunks) {
            let end = self.units.min(first + CHUNK_ROWS);
            let loaded = (column.get_mut)(rows, column.index);
            match layout {
                Layout::Uniform => loaded.load_uniform(Encode::decode(pod_read_unaligned(bytes)), end - first),
                _ => loaded.load_each(unaligned(&bytes[first * size..end * size]).map(Encode::decode)),
            }
            let (own, shared) = loaded.parts();
            if !column.range.contains_all(own) || !column.range.contains_all(shared.as_slice()) {
                return Err(SnapshotError::OutOfRange { tag: column.tag.to_string(), expected: column.range.expected });
            }
        }
        Ok(())
    }
}
