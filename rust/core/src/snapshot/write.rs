//! Writes a snapshot. The bytes depend only on the units, not on where chunks begin or despawned rows lie.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::{Pod, bytes_of};

use super::format::{self, ColumnEntry, Counters, Header, INDEX_BITS, Layout, SlotSummary, TableInfo};
use super::outline::Outline;
use super::{Sections, columns, envelope};
use crate::base::id::{Place, Slots};
use crate::kind::Kind;
use crate::storage::encoding::{AnyColumn, ColumnVisitor, Encode, Presence, SavedColumn, SavedList};
use crate::storage::flags::unit;
use crate::storage::list::Entry;
use crate::storage::{Command, Rows, Source, Storage};

/// Says what a snapshot calls the things that a world knows by keys.
pub trait Namer {
    fn kind(&mut self, key: u64) -> String;
    fn chase_target(&mut self, key: u64) -> String;
}

/// The units of one kind, to be saved.
struct SavedTable<'a> {
    key: u64,
    kind: &'a Kind,
    /// The stretches of rows between despawned ones.
    runs: Vec<(&'a Rows, Range<usize>)>,
}

impl<'a> SavedTable<'a> {
    /// `key` is that of the kind's prefab.
    fn new(key: u64, kind: &'a Kind, chunks: impl Iterator<Item = &'a Rows>) -> Self {
        let mut runs = Vec::new();
        for rows in chunks {
            let mut start = 0;
            let searched = if rows.live() < rows.len() { rows.len() } else { 0 };
            let despawned = (0..searched).filter(|&row| rows.has(row, unit::DESPAWNED));
            for end in despawned.chain([rows.len()]) {
                if start < end {
                    runs.push((rows, start..end));
                }
                start = end + 1;
            }
        }
        Self { key, kind, runs }
    }

    fn len(&self) -> usize {
        self.runs.iter().map(|(_, run)| run.len()).sum()
    }

    /// A column's values in each run.
    fn parts<C: AnyColumn>(&self, column: &SavedColumn<C>) -> impl Iterator<Item = Part<'a, C::Value>> {
        self.runs.iter().map(move |(rows, run)| {
            let (own, shared) = (column.get)(rows, column.index).parts();
            let own = &own[run.start.min(own.len())..run.end.min(own.len())];
            let sharing = run.len() - own.len();
            Part { own, shared: shared.filter(|_| sharing > 0), sharing }
        })
    }
}

/// A column's values in one run: those that rows hold themselves, and then the one that `sharing` more rows have.
struct Part<'a, T> {
    own: &'a [T],
    shared: Option<T>,
    sharing: usize,
}

/// Writes a snapshot into a buffer from `allocate`, which is told its length. A buffer that comes back empty, for want
/// of memory, is returned as it is.
pub(crate) fn write<B: AsMut<[u8]>>(
    storage: &Storage,
    mut sections: Sections,
    namer: &mut impl Namer,
    allocate: impl FnOnce(usize) -> B,
) -> B {
    let tables = &baked_tables(storage);
    let slots = storage.baked_slots();
    let counters = Counters { seed: storage.seed(), next_spawn_index: storage.next_spawn_index() };
    let chase_keys = chase_keys(tables);
    let chase_indexes: BTreeMap<u64, u64> = chase_keys.iter().copied().zip(0..).collect();
    sections.chase_targets.0 = chase_keys.iter().map(|&key| namer.chase_target(key)).collect();
    let summary = summarize(slots, storage.baked_len());
    let mut header = Header { counters, slots: summary, tables: Vec::new(), sections: sections.encode() };

    let next_id = |&index: &u32| i64::from(slots.slots[index as usize].version) << INDEX_BITS | i64::from(index);
    let mut pieces = vec![Piece::new(8 * slots.free.len(), move |out| put(out, slots.free.iter().map(next_id)))];
    for table in tables {
        let mut writer = TableWriter { table, chase_indexes: &chase_indexes, entries: Vec::new(), pieces: &mut pieces };
        columns::visit_all(table.kind, &mut writer);
        let name = namer.kind(table.key);
        let info = TableInfo { name, units: table.len() as u32, outline: Outline::of(table.kind) };
        header.tables.push((info, writer.entries));
    }

    let header = format::to_bytes(&header);
    let mut end = envelope::SIZE + header.len();
    let mut buffer = allocate(end + pieces.iter().map(|piece| piece.length).sum::<usize>());
    let bytes = buffer.as_mut();
    if !bytes.is_empty() {
        bytes[envelope::SIZE..end].copy_from_slice(&header);
        for piece in pieces {
            (piece.write)(&mut bytes[end..end + piece.length]);
            end += piece.length;
        }
        envelope::seal(bytes);
    }
    buffer
}

fn baked_tables(storage: &Storage) -> Vec<SavedTable<'_>> {
    let mut tables = Vec::new();
    for table in storage.tables() {
        if let Source::Baked(key) = table.source {
            let chunks = table.chunks.iter().map(|&index| &storage.chunk(index).rows);
            tables.push(SavedTable::new(key, &table.kind, chunks));
        }
    }
    tables
}

fn summarize(slots: &Slots, units: usize) -> SlotSummary {
    let mut retired = Vec::new();
    if slots.slots.len() > units + slots.free.len() {
        let mut unused: Vec<bool> = slots.slots.iter().map(|slot| slot.place == Place::NOWHERE).collect();
        slots.free.iter().for_each(|&index| unused[index as usize] = false);
        retired.extend((0..).zip(unused).filter_map(|(index, unused)| unused.then_some(index)));
    }
    SlotSummary { first_version: slots.first_version, free_count: slots.free.len() as u32, retired }
}

/// The key of each chase target, in the order in which the units first name it.
fn chase_keys(tables: &[SavedTable]) -> Vec<u64> {
    let mut keys = Vec::new();
    let mut seen = BTreeSet::new();
    let mut previous = Command::None;
    for (rows, run) in tables.iter().flat_map(|table| &table.runs).filter(|(rows, _)| rows.steered) {
        for command in run.clone().map(|row| rows.values.command.get(row)) {
            if let Command::Chase(key) = command
                && command != previous
                && seen.insert(key)
            {
                keys.push(key);
            }
            previous = command;
        }
    }
    keys
}

/// Bytes that are measured before they are written, so that they can go straight into the snapshot's buffer.
struct Piece<'a> {
    length: usize,
    write: WriteBytes<'a>,
}

type WriteBytes<'a> = Box<dyn FnOnce(&mut [u8]) + 'a>;

impl<'a> Piece<'a> {
    fn new(length: usize, write: impl FnOnce(&mut [u8]) + 'a) -> Self {
        Self { length, write: Box::new(write) }
    }
}

#[inline(always)]
fn put<T: Pod>(out: &mut [u8], values: impl Iterator<Item = T>) {
    for (out, value) in out.chunks_exact_mut(size_of::<T>()).zip(values) {
        out.copy_from_slice(bytes_of(&value));
    }
}

/// Chooses the layout of each of a table's columns, and adds its entry and its piece.
struct TableWriter<'a, 'b> {
    table: &'a SavedTable<'a>,
    chase_indexes: &'a BTreeMap<u64, u64>,
    entries: Vec<ColumnEntry>,
    pieces: &'b mut Vec<Piece<'a>>,
}

impl ColumnVisitor for TableWriter<'_, '_> {
    fn visit<C: AnyColumn>(
        &mut self,
        column: SavedColumn<C>,
        to_saved: impl Fn(C::Value) -> C::Value + Copy + 'static,
    ) {
        let Self { table, chase_indexes, .. } = *self;
        let encode = move |value: C::Value| to_saved(value).map_chase_key(|key| chase_indexes[&key]).encode();
        let Some(first) = table.parts(&column).find_map(|part| part.own.first().copied().or(part.shared)) else {
            return;
        };
        let first = encode(first);
        let is_first = |value: C::Value| bytes_of(&encode(value)) == bytes_of(&first);
        let is_alike = |part: Part<C::Value>| {
            part.own.iter().fold(part.shared.is_none_or(is_first), |alike, &value| alike & is_first(value))
        };
        let uniform = !matches!(column.presence, Presence::PerUnit) && table.parts(&column).all(is_alike);
        if uniform && matches!(column.presence, Presence::UnlessAll(default) if is_first(default)) {
            return;
        }
        let tag = column.tag.to_string();
        let size = size_of_val(&first);
        let (layout, piece) = if uniform {
            (Layout::Uniform, Piece::new(size, move |out| out.copy_from_slice(bytes_of(&first))))
        } else {
            let write = move |mut out: &mut [u8]| {
                let mut next = |rows: usize| out.split_off_mut(..rows * size).unwrap_or_default();
                for part in table.parts(&column) {
                    put(next(part.own.len()), part.own.iter().map(|&value| encode(value)));
                    if let Some(shared) = part.shared {
                        put(next(part.sharing), std::iter::repeat(encode(shared)));
                    }
                }
            };
            (Layout::PerUnit, Piece::new(table.len() * size, write))
        };
        self.entries.push(ColumnEntry { tag, layout, length: piece.length as u64 });
        self.pieces.push(piece);
    }

    fn visit_list<T: Entry>(&mut self, list: SavedList<T>) {
        let mut lists: Vec<(usize, &[T])> = Vec::new();
        let mut first = 0;
        for (rows, run) in &self.table.runs {
            let column = (list.get)(rows);
            let entries = (run.start..run.end.min(column.len())).map(|row| column.get(row));
            lists.extend((first..).zip(entries).filter(|(_, entries)| !entries.is_empty()));
            first += run.len();
        }
        if !lists.is_empty() {
            let bytes = format::to_bytes(&lists);
            self.entries.push(ColumnEntry { tag: list.tag.into(), layout: Layout::Lists, length: bytes.len() as u64 });
            self.pieces.push(Piece::new(bytes.len(), move |out| out.copy_from_slice(&bytes)));
        }
    }
}
