//! Adding units: baked ones from a prefab, and nodes one by one.

use std::sync::Arc;

use glam::Vec2;

use super::{Storage, Table};
use crate::base::id::{Place, UnitId};
use crate::base::limits::{self, LimitError, at_most};
use crate::kind::{Kind, KindSpec};
use crate::storage::{CHUNK_ROWS, Chunk, LayerRecord, Rows, Source, UnitRecord};

/// Roughly what a row takes, what each of its layers adds, and what drawing a layer takes.
const ROW_BYTES: usize = 48;
const LAYER_BYTES: usize = 16;
const INSTANCE_BYTES: usize = 128;

/// A kind with the values that its units start from.
#[derive(Debug, Clone)]
pub struct Prefab {
    /// Names the table. While units of one key live, every prefab with that key must have their layers.
    pub key: u64,
    pub kind: Arc<Kind>,
    pub unit: UnitRecord,
    /// One per layer of the kind.
    pub layers: Vec<LayerRecord>,
}

impl Prefab {
    /// A prefab with default values, whose layers start on their states' clips.
    pub fn new(key: u64, kind: Kind) -> Self {
        let layers = vec![LayerRecord::default(); kind.layers.len()];
        Self { key, kind: Arc::new(kind), unit: UnitRecord::default(), layers }
    }
}

impl Storage {
    /// Adds a unit at each position and writes its id to the same place in `ids`, which is as long.
    pub(crate) fn spawn(&mut self, prefab: &Prefab, positions: &[Vec2], ids: &mut [UnitId]) -> Result<(), LimitError> {
        let source = Source::Baked(prefab.key);
        let count = positions.len();
        if count == 0 {
            return Ok(());
        }
        at_most(self.baked_count + count, limits::UNITS, LimitError::Units)?;
        if !self.has_memory_for(count, prefab.layers.len()) || !self.baked_slots.reserve(count) {
            return Err(LimitError::Memory(count));
        }
        let table = match self.tables.iter().position(|table| table.source == source) {
            Some(table) => table,
            None => self.add_baked_table(source, prefab.kind.clone())?,
        };
        let mut order = self.take_spawn_indexes(count);
        let mut done = 0;
        while done < count {
            let (index, first) = self.open_chunk(table, &prefab.unit, &prefab.layers);
            let Some(chunk) = &mut self.chunks[index] else { break };
            let batch = done..count.min(done + CHUNK_ROWS - first);
            for (row, id) in (first..).zip(&mut ids[batch.clone()]) {
                *id = self.baked_slots.take(Place::new(index, row));
            }
            chunk.fill(prefab, &ids[batch.clone()], &positions[batch.clone()], order);
            order += batch.len() as u32;
            done = batch.end;
        }
        self.baked_count += count;
        self.revision += 1;
        Ok(())
    }

    /// Probes for the memory of the new rows, and for that of drawing all units, as earlier ones may not be drawn yet.
    fn has_memory_for(&mut self, count: usize, layers: usize) -> bool {
        let all = (self.baked_count + count) * layers.max(1);
        if all > self.probed_layers + CHUNK_ROWS {
            let rows = count.saturating_mul(ROW_BYTES + layers * LAYER_BYTES);
            if !limits::memory_allows(rows.saturating_add(all.saturating_mul(INSTANCE_BYTES))) {
                return false;
            }
            self.probed_layers = all;
        }
        true
    }

    fn add_baked_table(&mut self, source: Source, kind: Arc<Kind>) -> Result<usize, LimitError> {
        let at = self.tables.partition_point(|table| table.source != Source::Nodes);
        at_most(at + 1, limits::KINDS, |_| LimitError::Kinds)?;
        self.tables.insert(at, Table { source, kind, chunks: Vec::new() });
        self.node_tables.clear();
        Ok(at)
    }

    /// Gives a node's unit a row. With the id of a node that has one, that row is replaced, and its id and its place
    /// in the drawing order are kept. `layers` has one record per layer of `spec`.
    pub(crate) fn attach(
        &mut self,
        attached: UnitId,
        spec: KindSpec,
        record: &UnitRecord,
        layers: &[LayerRecord],
    ) -> Result<UnitId, LimitError> {
        let old = self.unit(attached).filter(|_| attached.is_node());
        let old = old.map(|unit| (unit.rows.spawn_index[unit.row], unit.position()));
        if old.is_none() {
            at_most(self.node_count + 1, limits::UNITS, LimitError::Units)?;
            self.node_slots.reserve(1).then_some(()).ok_or(LimitError::Memory(1))?;
        }
        let table = match self.node_tables.find(&self.tables, &spec) {
            Some(table) => table,
            None => {
                self.tables.push(Table { source: Source::Nodes, kind: Arc::new(Kind::new(spec)?), chunks: Vec::new() });
                self.tables.len() - 1
            }
        };
        let (order, position) = old.unwrap_or_else(|| (self.take_spawn_indexes(1), Vec2::ZERO));
        let (index, row) = self.open_chunk(table, record, layers);
        let left = old.and_then(|_| self.place(attached));
        let id = if left.is_some() { attached } else { self.node_slots.take(Place::NOWHERE) };
        self.node_slots.relocate(id, Place::new(index, row));
        if let Some(chunk) = &mut self.chunks[index] {
            chunk.rows.push_blank(id, order, position);
            chunk.unit_mut(row).restore(record, layers);
        }
        match left {
            Some(place) => self.mark_despawned(place),
            None => self.node_count += 1,
        }
        self.revision += 1;
        Ok(id)
    }

    /// The table's last chunk, or a new one if that is full, and its next row.
    fn open_chunk(&mut self, table: usize, record: &UnitRecord, layers: &[LayerRecord]) -> (usize, usize) {
        let Table { source, kind, chunks } = &self.tables[table];
        let last = chunks.last().and_then(|&index| Some((index, self.chunks[index].as_ref()?.rows.len())));
        if let Some(open) = last.filter(|&(_, rows)| rows < CHUNK_ROWS) {
            return open;
        }
        let rows = Rows::sharing_values_of(kind, record, layers, self.seed);
        (self.add_chunk(table, Chunk { kind: kind.clone(), source: *source, rows }), 0)
    }

    /// Puts a chunk at the end of a table, and gives its index.
    pub(super) fn add_chunk(&mut self, table: usize, chunk: Chunk) -> usize {
        let index = (self.first_free_chunk..self.chunks.len()).find(|&index| self.chunks[index].is_none());
        let index = index.unwrap_or(self.chunks.len());
        self.first_free_chunk = index + 1;
        if index == self.chunks.len() {
            // A chunk is large, and many worlds have only one.
            if index == 0 {
                self.chunks.reserve_exact(1);
            }
            self.chunks.push(None);
        }
        self.chunks[index] = Some(chunk);
        self.tables[table].chunks.push(index);
        index
    }

    /// The first of `count` new spawn indexes. When the counter runs out, the living are renumbered.
    fn take_spawn_indexes(&mut self, count: usize) -> u32 {
        if self.next_spawn_index.checked_add(count as u32).is_none() {
            let mut all: Vec<u32> = self.ordered_chunks().flat_map(|chunk| &chunk.rows.spawn_index).copied().collect();
            all.sort_unstable();
            for order in self.chunks.iter_mut().flatten().flat_map(|chunk| &mut chunk.rows.spawn_index) {
                *order = all.partition_point(|earlier| earlier < order) as u32;
            }
            self.next_spawn_index = all.len() as u32;
        }
        self.next_spawn_index += count as u32;
        self.next_spawn_index - count as u32
    }
}

impl Chunk {
    /// Adds rows from a prefab: the first is worked out, and the rest are copies of it.
    fn fill(&mut self, prefab: &Prefab, ids: &[UnitId], positions: &[Vec2], order: u32) {
        let first = self.rows.len();
        let more = ids.len() - 1;
        self.rows.push_blank(ids[0], order, positions[0]);
        self.unit_mut(first).restore(&prefab.unit, &prefab.layers);
        if more == 0 {
            return;
        }
        self.rows.ids.extend(&ids[1..]);
        self.rows.position.extend(&positions[1..]);
        self.rows.spawn_index.extend(order + 1..order + ids.len() as u32);
        self.rows.repeat_last(more);
        if self.kind.states.as_ref().is_some_and(|states| states.random_start) {
            for (index, record) in prefab.layers.iter().enumerate() {
                if self.kind.layers[index].follows_state && !record.started {
                    self.unit_mut(first + 1).scatter(index, more);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_spawning_survives_its_counter_running_out() {
        let prefab = Prefab::new(1, Kind::new(KindSpec::default()).unwrap());
        let mut storage = Storage { next_spawn_index: u32::MAX - 3, ..Storage::new(0) };
        for _ in 0..3 {
            storage.spawn(&prefab, &[Vec2::ZERO; 2], &mut [UnitId::NONE; 2]).unwrap();
        }
        assert_eq!(storage.ordered_chunks().next().unwrap().rows.spawn_index, [0, 1, 2, 3, 4, 5]);
    }
}
