//! All the units of one throng: a table per kind, each a list of chunks.

pub(crate) mod crowd;
mod despawn;
mod query;
mod spawn;
mod step;

use std::sync::Arc;

pub use spawn::Prefab;
pub use step::Step;

use crate::base::id::{Place, Slots, UnitId};
use crate::events::{Listening, Report};
use crate::kind::Kind;
use crate::sim::crowd::Crowd;
use crate::storage::flags::unit;
use crate::storage::{Chunk, Source, Unit, UnitMut};

/// The chunks of one kind, oldest first. A table lasts as long as it has units.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub source: Source,
    pub kind: Arc<Kind>,
    pub chunks: Vec<usize>,
}

/// Units are always listed in one order: baked tables, then nodes' tables, each oldest first, and within a table in
/// the order of spawning. Neither threads nor the borders between chunks affect it.
#[derive(Debug)]
pub struct World {
    pub(crate) tables: Vec<Table>,
    /// A chunk keeps its index for life.
    pub(crate) chunks: Vec<Option<Chunk>>,
    pub(crate) baked_slots: Slots,
    pub(crate) node_slots: Slots,
    pub(crate) baked_count: usize,
    pub(crate) node_count: usize,
    /// How many layers of baked units memory has been found to allow.
    pub(crate) afforded: usize,
    pub(crate) next_order: u32,
    pub(crate) seed: u64,
    /// Between a step and its end, while its report is being emitted.
    pub(crate) reporting: bool,
    /// Units whose time ran out in this step. They last until its end.
    pub(crate) expired: Vec<UnitId>,
    /// Units despawned while reporting. Their rows can be read until the step's end.
    pub(crate) pending_free: Vec<UnitId>,
    /// Whether a chunk may have enough gone rows to be worth compacting.
    pub(crate) needs_compaction: bool,
    pub(crate) revision: u64,
    /// Whether a snapshot was loaded since the last step began.
    pub(crate) reloaded: bool,
    /// Absent until a query, an order, separation or walls are first used.
    pub(crate) crowd: Option<Box<Crowd>>,
}

impl Default for World {
    fn default() -> Self {
        Self::new(0)
    }
}

impl World {
    /// Worlds with different seeds give their units different phases under `random_start`.
    pub fn new(seed: u64) -> Self {
        Self {
            tables: Vec::new(),
            chunks: Vec::new(),
            baked_slots: Slots::new(false),
            node_slots: Slots::new(true),
            baked_count: 0,
            node_count: 0,
            afforded: 0,
            next_order: 0,
            seed,
            reporting: false,
            expired: Vec::new(),
            pending_free: Vec::new(),
            needs_compaction: false,
            revision: 0,
            reloaded: false,
            crowd: None,
        }
    }

    /// How many units there are, baked and nodes.
    pub fn len(&self) -> usize {
        self.baked_count + self.node_count
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Rises whenever the picture may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether a step's report is being emitted.
    pub fn is_reporting(&self) -> bool {
        self.reporting
    }

    /// The kinds that have units.
    pub fn kinds(&self) -> impl Iterator<Item = (Source, &Arc<Kind>)> {
        self.tables.iter().map(|table| (table.source, &table.kind))
    }

    /// Every chunk, in the order in which units are listed.
    pub(crate) fn ordered_chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.tables.iter().flat_map(|table| &table.chunks).flat_map(|&chunk| &self.chunks[chunk])
    }

    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.ordered_chunks().flat_map(|chunk| chunk.rows.live_rows().map(|row| chunk.unit(row)))
    }

    pub(crate) fn slots_of(&mut self, id: UnitId) -> &mut Slots {
        if id.is_node() { &mut self.node_slots } else { &mut self.baked_slots }
    }

    #[inline]
    pub(crate) fn place(&self, id: UnitId) -> Option<Place> {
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
    pub fn unit_mut(&mut self, id: UnitId) -> Option<UnitMut<'_>> {
        let place = self.place(id)?;
        self.note(&[id]);
        let unit = self.chunks[place.chunk as usize].as_mut()?.unit_mut(place.row as usize);
        self.revision += 1;
        (!unit.has(unit::DESPAWNED)).then_some(unit)
    }

    /// Starts a physics tick: drawing blends from where the chosen units are now.
    pub fn remember_positions(&mut self, baked: bool, nodes: bool) {
        for chunk in self.chunks.iter_mut().flatten() {
            let (chosen, rows) = (if chunk.is_nodes() { nodes } else { baked }, &mut chunk.rows);
            self.revision += u64::from(!rows.position.starts_with(&rows.previous));
            rows.previous.clear();
            if chosen {
                rows.previous.extend(&rows.position);
            }
        }
    }

    /// Moves units to changed versions of their kinds. `change` gives the new version, which has the same layers.
    pub fn change_kinds(&mut self, mut change: impl FnMut(Source, &Arc<Kind>) -> Option<Arc<Kind>>) {
        for table in &mut self.tables {
            let Some(kind) = change(table.source, &table.kind) else { continue };
            let origins: Vec<_> = (0..kind.layers.len()).map(Some).collect();
            for &chunk in &table.chunks {
                self.chunks[chunk].iter_mut().for_each(|chunk| chunk.migrate(kind.clone(), &origins, &[]));
            }
            table.kind = kind;
            self.revision += 1;
        }
    }

    pub(crate) fn begin_step(&mut self) {
        self.end_step();
        (self.reporting, self.reloaded) = (true, false);
    }

    pub(crate) fn collect(&mut self, listening: Listening, report: &mut Report) {
        report.clear();
        for table in &self.tables {
            report.next_kind();
            for &chunk in &table.chunks {
                let Some(chunk) = &mut self.chunks[chunk] else { continue };
                report.collect(chunk, listening, &mut self.expired);
                chunk.rows.events.clear();
                self.revision += u64::from(std::mem::take(&mut chunk.rows.changed));
            }
        }
        report.finish();
    }
}
