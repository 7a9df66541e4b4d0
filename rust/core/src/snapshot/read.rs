//! Reading: builds the rows, and trusts nothing. Each row and layer takes bytes of the file, which bounds the memory.

use std::sync::Arc;

use bytemuck::{Pod, pod_read_unaligned};

use super::cells::{Cells, Stored};
use super::format_v1::{self, Header, INDEX_BITS, LAST_VERSION, layer_columns, unit_columns};
use super::{SnapshotError, check, envelope, require};
use crate::base::id::{Place, Slot, Slots, UnitId};
use crate::base::limits;
use crate::kind::Kind;
use crate::storage::{CHUNK_ROWS, Pose, Rows, Track, Values};

/// The fewest bytes of the file that a row, and each of its layers, takes.
const ROW_BYTES: usize = 8;
const LAYER_BYTES: usize = 4;

/// Roughly how many bytes of memory those stand for, drawing included.
const GROWTH: usize = 16;

/// A snapshot that has passed every check.
#[derive(Debug)]
pub struct Snapshot {
    pub(super) header: Header,
    /// Each table's kind as it was saved, and its chunks.
    pub(super) tables: Vec<(Arc<Kind>, Vec<Rows>)>,
    /// Those of the units have yet to be pointed at their rows.
    pub(super) slots: Slots,
}

impl Snapshot {
    pub fn read(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let header = postcard::take_from_bytes::<Header>(envelope::open(bytes)?);
        let (header, columns) = header.map_err(|_| SnapshotError::Damaged("its header cannot be read"))?;
        let units: u64 = header.tables.iter().map(|table| u64::from(table.units)).sum();
        require(
            header.tables.len() <= limits::KINDS && units <= limits::UNITS as u64,
            "it has too many units or kinds",
        )?;
        require(header.chase_targets.len() as u64 <= units, "it lists more chased nodes than units")?;
        let mut reader = Reader(columns);
        let free = reader.take::<i64>(header.free_slots as usize)?;
        let mut tables = Vec::new();
        for table in &header.tables {
            let kind = table.outline.to_kind().map_err(|_| SnapshotError::Damaged("a kind passes a limit"))?;
            let mut chunks = reader.table(table, &kind, header.seed)?;
            check::table(&mut chunks, &kind, &header)?;
            tables.push((Arc::new(kind), chunks));
        }
        require(reader.0.is_empty(), "more bytes follow its last column")?;
        let living = tables.iter().flat_map(|(_, chunks)| chunks).map(|rows| &rows.ids[..]);
        let slots = slots(&header, units as usize, living, values(free).map(UnitId))?;
        Ok(Self { header, tables, slots })
    }

    /// The names that its kinds were saved under.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.header.tables.iter().map(|table| table.name.as_str())
    }

    /// The names of what its units chase.
    pub fn chase_targets(&self) -> impl Iterator<Item = &str> {
        self.header.chase_targets.iter().map(String::as_str)
    }
}

/// Every slot belongs to one unit, or is free, or is retired.
fn slots<'a>(
    header: &Header,
    units: usize,
    living: impl Iterator<Item = &'a [UnitId]>,
    free: impl Iterator<Item = UnitId>,
) -> Result<Slots, SnapshotError> {
    let count = units + header.free_slots as usize + header.retired_slots.len();
    require(
        count <= 1 << INDEX_BITS && (1..=LAST_VERSION).contains(&header.first_version),
        "its ids are out of range",
    )?;
    let mut slots = Slots::new(false);
    slots.first_version = header.first_version;
    slots.slots.resize(count, Slot { version: 0, place: Place::NOWHERE });
    let mut sound = true;
    let mut claim = |id: UnitId| match slots.slots.get_mut(id.index()) {
        Some(slot) if slot.version == 0 && (1..=LAST_VERSION.into()).contains(&(id.0 >> INDEX_BITS)) => {
            slot.version = (id.0 >> INDEX_BITS) as u32;
        }
        _ => sound = false,
    };
    living.for_each(|ids| ids.iter().copied().for_each(&mut claim));
    slots.free.extend(free.inspect(|&id| claim(id)).map(|id| id.index() as u32));
    header
        .retired_slots
        .iter()
        .for_each(|&index| claim(UnitId((i64::from(LAST_VERSION) << INDEX_BITS) + i64::from(index))));
    require(sound, "an id is out of range, or is used twice").map(|()| slots)
}

#[inline(always)]
fn values<W: Pod>(bytes: &[u8]) -> impl Iterator<Item = W> {
    bytes.chunks_exact(size_of::<W>()).map(pod_read_unaligned)
}

/// The columns that have yet to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take<W>(&mut self, count: usize) -> Result<&'a [u8], SnapshotError> {
        let taken = count.checked_mul(size_of::<W>()).and_then(|size| self.0.split_off(..size));
        taken.ok_or(SnapshotError::Damaged("a column is too short"))
    }

    fn table(&mut self, table: &format_v1::Table, kind: &Kind, seed: u64) -> Result<Vec<Rows>, SnapshotError> {
        let units = table.units as usize;
        let least = units.saturating_mul(ROW_BYTES + kind.layers.len() * LAYER_BYTES);
        require(units > 0 && least <= self.0.len(), "a table has the wrong number of units")?;
        // Running out halfway would abort the game, so a large table asks for its memory in one piece first.
        let mut probe = Vec::<u8>::new();
        if least > 1 << 22 && probe.try_reserve_exact(least.saturating_mul(GROWTH)).is_err() {
            return Err(SnapshotError::Memory(units));
        }
        drop(std::hint::black_box(probe));

        let tracks = vec![Track::new(1.0, Pose::default()); kind.layers.len()];
        let mut chunks = vec![Rows::new(kind, &Values::default(), tracks, seed); units.div_ceil(CHUNK_ROWS)];
        self.each::<i64, _>(units, &mut chunks, |rows| &mut rows.ids)?;
        macro_rules! of_units {
            ($wire:ty, $($name:ident).+ $(, $mask:expr)?) => {
                self.column::<$wire, _>(units, &mut chunks, |rows| &mut rows.$($name).+)?
            };
        }
        unit_columns!(of_units);
        for state in 0..kind.state_names().count() {
            self.column::<i64, _>(units, &mut chunks, |rows| &mut rows.hold_timers[state])?;
        }
        for layer in 0..kind.layers.len() {
            self.each::<u32, _>(units, &mut chunks, |rows| &mut rows.tracks[layer].cel)?;
            macro_rules! of_layer {
                ($wire:ty, $name:ident $(, $mask:expr)?) => {
                    self.column::<$wire, _>(units, &mut chunks, |rows| &mut rows.tracks[layer].$name)?
                };
            }
            layer_columns!(of_layer);
        }
        Ok(chunks)
    }

    fn column<W: Pod, C: Cells<Value: Stored<W>>>(
        &mut self,
        units: usize,
        chunks: &mut [Rows],
        column: impl Fn(&mut Rows) -> &mut C,
    ) -> Result<(), SnapshotError> {
        match self.take::<u8>(1)? {
            [0] => {
                let shared = Stored::load(pod_read_unaligned(self.take::<W>(1)?));
                for rows in chunks {
                    let count = rows.len();
                    column(rows).share(shared, count);
                }
                Ok(())
            }
            [1] => self.each(units, chunks, column),
            _ => Err(SnapshotError::Damaged("a column is of no known form")),
        }
    }

    fn each<W: Pod, C: Cells<Value: Stored<W>>>(
        &mut self,
        units: usize,
        chunks: &mut [Rows],
        column: impl Fn(&mut Rows) -> &mut C,
    ) -> Result<(), SnapshotError> {
        for (rows, bytes) in chunks.iter_mut().zip(self.take::<W>(units)?.chunks(CHUNK_ROWS * size_of::<W>())) {
            column(rows).own().extend(values(bytes).map(<C::Value>::load));
        }
        Ok(())
    }
}
