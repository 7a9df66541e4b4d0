//! Saving. The bytes depend only on the units, not on where chunks begin or gone rows lie.

use std::collections::BTreeMap;
use std::convert::identity;
use std::ops::Range;

use bytemuck::{Pod, bytes_of};

use super::cells::{Cells, Stored};
use super::envelope;
use super::format_v1::{self, Header, INDEX_BITS, Outline, layer_columns, unit_columns};
use crate::base::id::Place;
use crate::storage::Command;
use crate::storage::Storage;
use crate::storage::{Rows, Source, flags::unit};

/// Says what a snapshot calls the things that a world knows by keys.
pub trait Namer {
    fn kind(&mut self, key: u64) -> String;
    fn quarry(&mut self, key: u64) -> String;
}

/// Writes its bytes into a place of the right size.
type Piece<'a> = (usize, Box<dyn FnOnce(&mut [u8]) + 'a>);

/// The columns, measured but not yet written, so that each goes straight to its place.
#[derive(Default)]
struct Plan<'a> {
    pieces: Vec<Piece<'a>>,
}

/// A table's living rows, as runs with no gone row in them.
struct Runs<'a>(Vec<(&'a Rows, Range<usize>)>);

impl Storage {
    /// Saves every baked unit into a buffer from `allocate`, which is told its length. While a step's report is being
    /// emitted, that is the world as the step will leave it.
    pub(crate) fn save<B: AsMut<[u8]>>(&self, namer: &mut impl Namer, allocate: impl FnOnce(usize) -> B) -> B {
        if self.has_pending_despawns() {
            let mut ended = self.clone();
            ended.end_step();
            return ended.save(namer, allocate);
        }
        let tables: Vec<_> = self.tables().iter().filter(|table| table.source != Source::Nodes).collect();
        let runs: Vec<_> = tables.iter().map(|table| Runs::of(self, &table.chunks)).collect();
        let chase_targets = number_chase_targets(&runs);
        let mut by_place: Vec<_> = chase_targets.keys().copied().collect();
        by_place.sort_by_key(|key| chase_targets[key]);

        let slots = self.baked_slots();
        let mut retired: Vec<u32> = Vec::new();
        if slots.slots.len() > self.baked_len() + slots.free.len() {
            let mut unused: Vec<bool> = slots.slots.iter().map(|slot| slot.place == Place::NOWHERE).collect();
            slots.free.iter().for_each(|&index| unused[index as usize] = false);
            retired.extend((0..).zip(unused).filter_map(|(index, unused)| unused.then_some(index)));
        }
        let mut header = Header {
            seed: self.seed(),
            next_order: self.next_spawn_index(),
            first_version: slots.first_version,
            free_slots: slots.free.len() as u32,
            retired_slots: retired,
            chase_targets: by_place.into_iter().map(|key| namer.quarry(key)).collect(),
            tables: Vec::new(),
        };
        let mut plan = Plan::default();
        let next_id = |&index: &u32| i64::from(slots.slots[index as usize].version) << INDEX_BITS | i64::from(index);
        plan.add(8 * slots.free.len(), move |out| put(out, slots.free.iter().map(next_id)));
        for (table, runs) in tables.iter().zip(&runs) {
            let name = if let Source::Baked(key) = table.source { namer.kind(key) } else { continue };
            header.tables.push(format_v1::Table { name, units: runs.len() as u32, outline: Outline::of(&table.kind) });
            plan.table(runs, table.kind.state_names().count(), table.kind.layers.len(), &chase_targets);
        }
        // Postcard refuses only sequences of unknown length, and the header has none.
        plan.write(&postcard::to_extend(&header, Vec::new()).unwrap_or_default(), allocate)
    }
}

/// Each chased key's place in the order in which the units first name it.
fn number_chase_targets(tables: &[Runs]) -> BTreeMap<u64, u64> {
    let (mut places, mut last) = (BTreeMap::new(), Command::None);
    for (rows, run) in tables.iter().flat_map(|runs| &runs.0).filter(|(rows, _)| rows.steered) {
        for order in run.clone().map(|row| rows.values.command.get(row)) {
            if let (Command::Chase(key), true) = (order, std::mem::replace(&mut last, order) != order) {
                let next = places.len() as u64;
                places.entry(key).or_insert(next);
            }
        }
    }
    places
}

#[inline(always)]
fn put<W: Pod>(out: &mut [u8], values: impl Iterator<Item = W>) {
    out.chunks_exact_mut(size_of::<W>()).zip(values).for_each(|(out, value)| out.copy_from_slice(bytes_of(&value)));
}

/// The values that a run's rows hold themselves, and then the shared one with how many rows have it.
type Part<'a, T> = (&'a [T], Option<(T, usize)>);

impl<'a> Runs<'a> {
    fn of(world: &'a Storage, chunks: &[usize]) -> Self {
        let mut runs = Vec::new();
        for rows in chunks.iter().map(|&index| world.chunk(index)).map(|chunk| &chunk.rows) {
            let mut start = 0;
            let gone = (0..if rows.gone > 0 { rows.len() } else { 0 }).filter(|&row| rows.has(row, unit::DESPAWNED));
            for end in gone.chain([rows.len()]) {
                if start < end {
                    runs.push((rows, start..end));
                }
                start = end + 1;
            }
        }
        Self(runs)
    }

    fn len(&self) -> usize {
        self.0.iter().map(|(_, run)| run.len()).sum()
    }

    fn parts<C: Cells + 'a>(&self, column: impl Fn(&'a Rows) -> &'a C) -> impl Iterator<Item = Part<'a, C::Value>> {
        self.0.iter().map(move |(rows, run)| {
            let (own, shared) = column(rows).parts();
            let own = &own[run.start.min(own.len())..run.end.min(own.len())];
            (own, shared.zip((own.len() < run.len()).then_some(run.len() - own.len())))
        })
    }
}

impl<'a> Plan<'a> {
    fn add(&mut self, size: usize, write: impl FnOnce(&mut [u8]) + 'a) {
        self.pieces.push((size, Box::new(write)));
    }

    fn table(&mut self, runs: &'a Runs, states: usize, layers: usize, chase_targets: &'a BTreeMap<u64, u64>) {
        let numbered =
            move |order| if let Command::Chase(key) = order { Command::Chase(chase_targets[&key]) } else { order };
        self.each::<i64, _>(runs, |rows| &rows.ids, identity);
        macro_rules! of_units {
            ($wire:ty, values.command) => { self.column::<$wire, _>(runs, |rows| &rows.values.command, numbered) };
            ($wire:ty, $($name:ident).+ $(, $mask:expr)?) => {
                self.column::<$wire, _>(runs, |rows| &rows.$($name).+, |value| value $(& $mask)?)
            };
        }
        unit_columns!(of_units);
        (0..states).for_each(|state| self.column::<i64, _>(runs, move |rows| &rows.hold_timers[state], identity));
        for layer in 0..layers {
            self.each::<u32, _>(runs, move |rows| &rows.tracks[layer].cel, identity);
            macro_rules! of_layer {
                ($wire:ty, $name:ident $(, $mask:expr)?) => {
                    self.column::<$wire, _>(runs, move |rows| &rows.tracks[layer].$name, |value| value $(& $mask)?)
                };
            }
            layer_columns!(of_layer);
        }
    }

    /// One value if all rows share it, and else one for each. `saved` gives what is saved of a value.
    fn column<W: Pod, C: Cells<Value: Stored<W>> + 'a>(
        &mut self,
        runs: &'a Runs,
        column: impl Fn(&'a Rows) -> &'a C + Copy + 'a,
        saved: impl Fn(C::Value) -> C::Value + Copy + 'a,
    ) {
        let first = runs.parts(column).find_map(|(own, shared)| own.first().copied().or(shared.map(|shared| shared.0)));
        let first = first.map_or(W::zeroed(), |first| saved(first).store());
        let same = |value: C::Value| bytes_of(&saved(value).store()) == bytes_of(&first);
        let alike = |own: &[C::Value]| own.iter().fold(true, |alike, &value| alike & same(value));
        if runs.parts(column).all(|(own, shared)| alike(own) && shared.is_none_or(|shared| same(shared.0))) {
            self.add(1 + size_of::<W>(), move |out| out.copy_from_slice(&[&[0], bytes_of(&first)].concat()));
        } else {
            self.add(1, |out| out.fill(1));
            self.each(runs, column, saved);
        }
    }

    fn each<W: Pod, C: Cells<Value: Stored<W>> + 'a>(
        &mut self,
        runs: &'a Runs,
        column: impl Fn(&'a Rows) -> &'a C + 'a,
        saved: impl Fn(C::Value) -> C::Value + 'a,
    ) {
        self.add(runs.len() * size_of::<W>(), move |mut out| {
            let mut next = |rows: usize| out.split_off_mut(..rows * size_of::<W>()).unwrap_or_default();
            for (own, shared) in runs.parts(column) {
                put(next(own.len()), own.iter().map(|&value| saved(value).store()));
                if let Some((value, rows)) = shared {
                    put(next(rows), std::iter::repeat(saved(value).store()));
                }
            }
        });
    }

    fn write<B: AsMut<[u8]>>(self, header: &[u8], allocate: impl FnOnce(usize) -> B) -> B {
        let mut at = envelope::SIZE + header.len();
        let mut buffer = allocate(at + self.pieces.iter().map(|(size, _)| size).sum::<usize>());
        let bytes = buffer.as_mut();
        // A buffer that could not be had comes back empty, and stays so.
        if bytes.is_empty() {
            return buffer;
        }
        bytes[envelope::SIZE..at].copy_from_slice(header);
        for (size, write) in self.pieces {
            write(&mut bytes[at..at + size]);
            at += size;
        }
        envelope::seal(bytes);
        buffer
    }
}
