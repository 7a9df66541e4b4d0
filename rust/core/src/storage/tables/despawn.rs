//! Removing units. A row is only marked as despawned, so that the rest keep their order; chunks are compacted later.

use super::Storage;
use super::node_table_index::FEW_TABLES;
use crate::base::id::{Place, UnitId};
use crate::storage::flags::{track, unit};
use crate::storage::{CHUNK_ROWS, Source};

impl Storage {
    /// Removes a baked unit. Any other id is left alone.
    #[inline]
    pub(crate) fn despawn(&mut self, id: UnitId) {
        if !id.is_node() && self.remove(id) {
            self.baked_count -= 1;
        }
    }

    /// Removes a node's unit. Any other id is left alone.
    pub(crate) fn detach(&mut self, id: UnitId) {
        if id.is_node() && self.remove(id) {
            self.node_count -= 1;
        }
    }

    /// Removes every baked unit, and gives their memory back.
    pub(crate) fn clear(&mut self) {
        let baked: Vec<UnitId> = self.units().map(|unit| unit.id()).filter(|id| !id.is_node()).collect();
        baked.into_iter().for_each(|id| self.despawn(id));
        if !self.reporting {
            self.compact_all();
        }
    }

    #[inline]
    fn remove(&mut self, id: UnitId) -> bool {
        let Some(place) = self.unit(id).and(self.place(id)) else { return false };
        if self.reporting {
            self.pending_free.push(id);
        } else {
            self.slots_of(id).release(id);
        }
        self.mark_despawned(place);
        true
    }

    #[inline]
    pub(super) fn mark_despawned(&mut self, place: Place) {
        let Some(chunk) = &mut self.chunks[place.chunk as usize] else { return };
        let mut row = chunk.unit_mut(place.row as usize);
        row.set_flag(unit::MOVES, false);
        row.set_flag(unit::DESPAWNED, true);
        for own in &mut chunk.rows.tracks {
            own.flags[place.row as usize] &= !(track::TICKING | track::ANNOUNCES);
        }
        chunk.rows.despawned += 1;
        self.revision += 1;
        self.needs_compaction = true;
        // An emptied table goes at once, so that the order of tables depends only on the units that live.
        // That takes a pass over all tables, so if there are many, those of nodes wait for the next compaction.
        let may_wait = chunk.source == Source::Nodes && self.tables.len() > FEW_TABLES;
        if chunk.rows.live() == 0 && !self.reporting && !may_wait {
            self.drop_empty();
        }
    }

    /// Ends a step once its report has been emitted: units whose time ran out go, and despawned ids stop being
    /// readable.
    pub(crate) fn end_step(&mut self) {
        self.reporting = false;
        for at in 0..self.pending_free.len() {
            let id = self.pending_free[at];
            self.slots_of(id).release(id);
        }
        self.pending_free.clear();
        for at in 0..self.expired.len() {
            self.despawn(self.expired[at]);
        }
        self.expired.clear();
        self.compact_all();
    }

    /// The units that [`Self::end_step`] will despawn.
    pub(crate) fn expired(&self) -> &[UnitId] {
        &self.expired
    }

    /// Whether [`Self::end_step`] has any id to release.
    pub(crate) fn has_pending_despawns(&self) -> bool {
        !self.pending_free.is_empty() || !self.expired.is_empty()
    }

    /// Compacts the tables of nodes only.
    pub(crate) fn compact_nodes(&mut self) {
        if !self.reporting {
            self.drop_empty_chunks(|source| source == Source::Nodes);
            self.compact_tables(|source| source == Source::Nodes);
        }
    }

    fn drop_empty_chunks(&mut self, of: impl Fn(Source) -> bool) {
        for table in self.tables.iter_mut().filter(|table| of(table.source)) {
            table.chunks.retain(|&index| {
                self.chunks[index].take_if(|chunk| chunk.rows.live() == 0);
                self.chunks[index].is_some()
            });
        }
        let before = self.tables.len();
        self.tables.retain(|table| !table.chunks.is_empty());
        if self.tables.len() < before {
            self.node_tables.clear();
        }
        self.first_free_chunk = 0;
    }

    fn drop_empty(&mut self) {
        self.drop_empty_chunks(|_| true);
        if self.tables.iter().all(|table| table.source == Source::Nodes) {
            self.baked_slots.reset();
        }
    }

    fn compact_all(&mut self) {
        if !std::mem::take(&mut self.needs_compaction) {
            return;
        }
        self.drop_empty();
        // Freed memory may be taken by others, so growing again must probe again.
        self.probed_layers = self.probed_layers.min(2 * self.baked_count);
        self.compact_tables(|_| true);
    }

    /// Compacts the chunks that are a quarter despawned, and joins neighbors that together fill half a chunk.
    fn compact_tables(&mut self, of: impl Fn(Source) -> bool) {
        for table in 0..self.tables.len() {
            if !of(self.tables[table].source) {
                continue;
            }
            let mut kept: usize = 0;
            for at in 0..self.tables[table].chunks.len() {
                let index = self.tables[table].chunks[at];
                self.compact(index, |rows, gone| gone * 4 >= rows);
                let before = kept.checked_sub(1).map(|before| self.tables[table].chunks[before]);
                if !before.is_some_and(|before| self.join(before, index)) {
                    self.tables[table].chunks[kept] = index;
                    kept += 1;
                }
            }
            self.tables[table].chunks.truncate(kept);
        }
    }

    fn compact(&mut self, index: usize, worth_it: impl Fn(usize, usize) -> bool) {
        if let Some(chunk) =
            self.chunks[index].as_mut().filter(|chunk| worth_it(chunk.rows.len(), chunk.rows.despawned))
        {
            chunk.rows.compact();
            self.relocate(index, 0);
        }
    }

    /// Moves the rows of one chunk to the end of the one before it, if both are small.
    fn join(&mut self, into: usize, from: usize) -> bool {
        let live = |index: usize| self.chunks[index].as_ref().map_or(0, |chunk| chunk.rows.live());
        if live(into) + live(from) > CHUNK_ROWS / 2 {
            return false;
        }
        self.compact(into, |_, gone| gone > 0);
        let (Some(mut moved), Some(chunk)) = (self.chunks[from].take(), &mut self.chunks[into]) else { return false };
        let first = chunk.rows.len();
        moved.rows.compact();
        chunk.rows.append(&moved.rows);
        self.relocate(into, first);
        self.first_free_chunk = self.first_free_chunk.min(from);
        true
    }

    /// Points the slots at a chunk's rows from `first` on, none of which is despawned.
    pub(super) fn relocate(&mut self, index: usize, first: usize) {
        let Some(chunk) = &self.chunks[index] else { return };
        let slots = if chunk.is_nodes() { &mut self.node_slots } else { &mut self.baked_slots };
        for (row, &id) in chunk.rows.ids.iter().enumerate().skip(first) {
            slots.relocate(id, Place::new(index, row));
        }
    }
}
