//! All the rows of one world: a table per kind, each a list of chunks, and the slots that find a row by its id.

mod despawn;
mod node_table_index;
mod spawn;
mod velocities;

use std::sync::Arc;

use node_table_index::NodeTableIndex;
pub use spawn::Prefab;

use super::flags::unit;
use super::{Chunk, Source, Unit, UnitMut, What};
use crate::base::id::{Place, Slots, UnitId};
use crate::base::simd::prefetch;
use crate::kind::Kind;

/// The chunks of one kind, oldest first. A table lasts as long as it has units.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub source: Source,
    pub kind: Arc<Kind>,
    pub chunks: Vec<usize>,
}

/// Units are always listed in one order: baked tables, then nodes' tables, each oldest first, and within a table in
/// the order of spawning. Neither threads nor the borders between chunks affect it.
#[derive(Debug, Clone)]
pub struct Storage {
    tables: Vec<Table>,
    /// A chunk keeps its index for life.
    chunks: Vec<Option<Chunk>>,
    /// No index below this is free.
    first_free_chunk: usize,
    node_tables: NodeTableIndex,
    baked_slots: Slots,
    node_slots: Slots,
    baked_count: usize,
    node_count: usize,
    /// The most layers of baked units for which a memory probe has succeeded.
    probed_layers: usize,
    next_spawn_index: u32,
    seed: u64,
    /// True from a step's start until its report has been emitted.
    reporting: bool,
    /// Units whose time ran out in this step. They are despawned at its end.
    expired: Vec<UnitId>,
    /// Units despawned while reporting. Their rows can be read until the step's end.
    pending_free: Vec<UnitId>,
    /// Whether a chunk may have enough despawned rows to be worth compacting.
    needs_compaction: bool,
    revision: u64,
    /// Counts the accesses that may change a unit without raising the revision.
    undrawn_changes: u64,
    /// Whether a snapshot was loaded since the last step began.
    reloaded: bool,
}

impl Storage {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            tables: Vec::new(),
            chunks: Vec::new(),
            first_free_chunk: 0,
            node_tables: NodeTableIndex::default(),
            baked_slots: Slots::new(false),
            node_slots: Slots::new(true),
            baked_count: 0,
            node_count: 0,
            probed_layers: 0,
            next_spawn_index: 0,
            seed,
            reporting: false,
            expired: Vec::new(),
            pending_free: Vec::new(),
            needs_compaction: false,
            revision: 0,
            undrawn_changes: 0,
            reloaded: false,
        }
    }

    /// How many units there are, baked and nodes.
    pub fn len(&self) -> usize {
        self.baked_count + self.node_count
    }

    pub(crate) fn baked_len(&self) -> usize {
        self.baked_count
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn next_spawn_index(&self) -> u32 {
        self.next_spawn_index
    }

    pub(crate) fn baked_slots(&self) -> &Slots {
        &self.baked_slots
    }

    pub(crate) fn node_slots(&self) -> &Slots {
        &self.node_slots
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Rises whenever what is drawn may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Rises whenever anything of any unit may have changed.
    pub(crate) fn version(&self) -> u64 {
        self.revision + self.undrawn_changes
    }

    /// Whether a step's report is being emitted.
    pub fn is_reporting(&self) -> bool {
        self.reporting
    }

    /// The kinds that have units.
    pub fn kinds(&self) -> impl Iterator<Item = (Source, &Arc<Kind>)> {
        self.tables.iter().map(|table| (table.source, &table.kind))
    }

    pub(crate) fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The chunk with an index that a table lists.
    #[inline]
    pub(crate) fn chunk(&self, index: usize) -> &Chunk {
        self.chunks[index].as_ref().expect("a table lists only chunks that exist")
    }

    /// As [`Self::chunk`]. A change to what is drawn must set the chunk's `changed` flag.
    #[inline]
    pub(crate) fn chunk_mut(&mut self, index: usize) -> &mut Chunk {
        self.undrawn_changes += 1;
        self.chunks[index].as_mut().expect("a table lists only chunks that exist")
    }

    /// Every chunk and its index, in no fixed order.
    pub(crate) fn chunks_mut(&mut self) -> impl DoubleEndedIterator<Item = (usize, &mut Chunk)> {
        self.undrawn_changes += 1;
        self.chunks.iter_mut().enumerate().filter_map(|(index, chunk)| Some((index, chunk.as_mut()?)))
    }

    /// The index of every chunk, in the order in which units are listed.
    pub(crate) fn chunk_indexes(&self) -> impl Iterator<Item = usize> + Clone {
        self.tables.iter().flat_map(|table| table.chunks.iter().copied())
    }

    /// Every chunk, in the order in which units are listed.
    pub(crate) fn ordered_chunks(&self) -> impl Iterator<Item = &Chunk> + Clone {
        self.chunk_indexes().map(|index| self.chunk(index))
    }

    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.ordered_chunks().flat_map(|chunk| chunk.rows.live_rows().map(|row| chunk.unit(row)))
    }

    fn slots_of(&mut self, id: UnitId) -> &mut Slots {
        if id.is_node() { &mut self.node_slots } else { &mut self.baked_slots }
    }

    #[inline]
    fn place(&self, id: UnitId) -> Option<Place> {
        if id.is_node() { &self.node_slots } else { &self.baked_slots }.place(id)
    }

    /// As [`Self::unit`], but a unit that a handler of the current step despawned can still be read.
    #[inline]
    pub fn readable(&self, id: UnitId) -> Option<Unit<'_>> {
        let place = self.place(id)?;
        Some(self.chunks[place.chunk as usize].as_ref()?.unit(place.row as usize))
    }

    #[inline]
    pub fn unit(&self, id: UnitId) -> Option<Unit<'_>> {
        self.readable(id).filter(|unit| !unit.rows.has(unit.row, unit::DESPAWNED))
    }

    #[inline(always)]
    pub(crate) fn unit_mut(&mut self, id: UnitId) -> Option<UnitMut<'_>> {
        let place = self.place(id)?;
        let unit = self.chunks[place.chunk as usize].as_mut()?.unit_mut(place.row as usize);
        self.revision += 1;
        (!unit.has(unit::DESPAWNED)).then_some(unit)
    }

    /// As [`Self::unit_mut`], for a change that alters nothing drawn, and so leaves the revision as it is.
    #[inline]
    pub(crate) fn unit_mut_undrawn(&mut self, id: UnitId) -> Option<UnitMut<'_>> {
        self.undrawn_changes += 1;
        let place = self.place(id)?;
        let unit = self.chunks[place.chunk as usize].as_mut()?.unit_mut(place.row as usize);
        (!unit.has(unit::DESPAWNED)).then_some(unit)
    }

    /// Has the processor fetch what damage to these units will read. In a loop this short, many loads overlap.
    pub(crate) fn prefetch_healths(&self, ids: &[UnitId]) {
        for Unit { rows, row, .. } in ids.iter().filter_map(|&id| self.readable(id)) {
            prefetch(rows.flags.as_ptr().wrapping_add(row));
            prefetch(rows.values.health.own().as_ptr().wrapping_add(row));
        }
    }

    /// Starts a physics tick: drawing blends from where the chosen units are now.
    pub(crate) fn remember_positions(&mut self, baked: bool, nodes: bool) {
        for chunk in self.chunks.iter_mut().flatten() {
            let chosen = if chunk.is_nodes() { nodes } else { baked };
            let rows = &mut chunk.rows;
            self.revision += u64::from(!rows.position.starts_with(&rows.previous));
            rows.previous.clear();
            if chosen {
                rows.previous.extend(&rows.position);
            }
        }
    }

    /// Moves units to changed versions of their kinds. `change` gives the new version, which has the same layers.
    pub(crate) fn change_kinds(&mut self, mut change: impl FnMut(Source, &Arc<Kind>) -> Option<Arc<Kind>>) {
        for table in &mut self.tables {
            let Some(kind) = change(table.source, &table.kind) else { continue };
            let origins: Vec<_> = (0..kind.layers.len()).map(Some).collect();
            for &chunk in &table.chunks {
                if let Some(chunk) = &mut self.chunks[chunk] {
                    chunk.migrate(kind.clone(), &origins, &[]);
                }
            }
            table.kind = kind;
            self.node_tables.clear();
            self.revision += 1;
        }
    }

    pub(crate) fn begin_step(&mut self) {
        (self.reporting, self.reloaded) = (true, false);
    }

    /// Empties each chunk's list of events, once they are in the report, and notes the units that expired.
    pub(crate) fn clear_events(&mut self) {
        for &index in self.tables.iter().flat_map(|table| &table.chunks) {
            let Some(Chunk { rows, .. }) = &mut self.chunks[index] else { continue };
            let expired = rows.events.drain(..).filter(|event| event.what == What::Expired);
            self.expired.extend(expired.map(|event| rows.ids[usize::from(event.row)]));
            self.revision += u64::from(std::mem::take(&mut rows.changed));
        }
    }

    /// Removes every baked unit, to load others that have these slots. Unlike [`Self::clear`], it leaves nothing for
    /// the step's end to do, as the ids will name the loaded units.
    pub(crate) fn begin_load(&mut self, slots: Slots, seed: u64, next_spawn_index: u32) {
        self.tables.retain(|table| table.source == Source::Nodes);
        self.node_tables.clear();
        self.first_free_chunk = 0;
        for chunk in &mut self.chunks {
            chunk.take_if(|chunk| !chunk.is_nodes());
        }
        self.expired.clear();
        self.pending_free.retain(|id| id.is_node());
        self.baked_count = 0;
        self.revision += 1;
        self.reloaded = true;
        let last_node = self.ordered_chunks().flat_map(|chunk| &chunk.rows.spawn_index).max();
        self.next_spawn_index = last_node.map_or(0, |index| index + 1).max(next_spawn_index);
        self.baked_slots = slots;
        self.seed = seed;
    }

    /// Adds a loaded table, whose units already have slots.
    pub(crate) fn load_table(&mut self, source: Source, kind: Arc<Kind>, chunks: impl IntoIterator<Item = Chunk>) {
        let table = self.tables.partition_point(|table| table.source != Source::Nodes);
        self.tables.insert(table, Table { source, kind, chunks: Vec::new() });
        self.node_tables.clear();
        for chunk in chunks {
            self.baked_count += chunk.rows.len();
            let index = self.add_chunk(table, chunk);
            self.relocate(index, 0);
        }
    }

    /// Whether a snapshot was loaded since the last step, so that the baked ids in its report mean nothing.
    pub(crate) fn is_reloaded(&self) -> bool {
        self.reloaded
    }
}
