//! A cache-sized run of rows of one kind: the unit of storage and of parallel work.

use std::sync::Arc;

use glam::Vec2;

use super::column::keep;
use super::event::Event;
use super::flags::unit;
use super::{Column, Columns, ListColumns, Track, Unit, UnitMut, Values};
use crate::base::id::UnitId;
use crate::base::time::Ticks;
use crate::clip::Heading;
use crate::kind::{Kind, StateId};

/// The most rows in a chunk. Its hot columns then fit the second-level cache.
pub(crate) const CHUNK_ROWS: usize = 4096;

/// Where a table's units come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Spawned from the prefab with this key.
    Baked(u64),
    Nodes,
}

/// The columns of one chunk. Rows stay in the order in which they were added.
///
/// The columns are open to the crate, because a stage's loop borrows several at once. A stage may change their values,
/// but only this module changes their lengths.
#[derive(Debug, Clone)]
pub(crate) struct Rows {
    pub ids: Vec<UnitId>,
    /// When each was spawned, counted over the whole world. It ascends in baked chunks.
    pub spawn_index: Vec<u32>,
    pub flags: Vec<u16>,
    pub position: Vec<Vec2>,
    /// Where each was when the last physics tick began. A row past its end has not moved.
    pub previous: Vec<Vec2>,
    pub velocity: Vec<Vec2>,
    pub state: Vec<StateId>,
    pub heading: Vec<Heading>,
    pub values: Columns,
    pub lists: ListColumns,
    /// Per state, how long a timed hold has left. 0 where there is none.
    pub hold_timers: Vec<Column<Ticks>>,
    /// One for each layer.
    pub tracks: Vec<Track>,

    /// How many rows are [`unit::DESPAWNED`].
    pub(super) despawned: usize,
    /// Whether any row may be [`unit::DIRTY`].
    pub dirty: bool,
    /// Whether velocities were written since the last step without their rows being marked dirty.
    pub velocities_written: bool,
    /// Whether any row may have a command or be engaged.
    pub steered: bool,
    /// Whether the step now running changed anything that is drawn.
    pub changed: bool,
    /// What the step now running has to report.
    pub events: Vec<Event>,
    /// The world's seed, from which `random_start` works out each unit's phase.
    pub seed: u64,
}

impl Rows {
    /// `tracks` has one empty track per layer of `kind`.
    pub fn new(kind: &Kind, shared: &Values, tracks: Vec<Track>, seed: u64) -> Self {
        Self {
            ids: Vec::new(),
            spawn_index: Vec::new(),
            flags: Vec::new(),
            position: Vec::new(),
            previous: Vec::new(),
            velocity: Vec::new(),
            state: Vec::new(),
            heading: Vec::new(),
            values: Columns::new(shared),
            lists: ListColumns::default(),
            hold_timers: vec![Column::default(); kind.state_names().count()],
            tracks,
            despawned: 0,
            dirty: false,
            velocities_written: false,
            steered: false,
            changed: false,
            events: Vec::new(),
            seed,
        }
    }

    /// How many rows there are, despawned ones included.
    #[inline]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn live(&self) -> usize {
        self.len() - self.despawned
    }

    #[inline(always)]
    pub fn has(&self, row: usize, bits: u16) -> bool {
        self.flags[row] & bits != 0
    }

    pub fn live_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&row| !self.has(row, unit::DESPAWNED))
    }

    /// Has the next step choose this row's facing and state again.
    #[inline]
    pub fn mark_dirty(&mut self, row: usize) {
        self.flags[row] |= unit::DIRTY;
        self.dirty = true;
    }

    /// Drops the despawned rows.
    pub(super) fn compact(&mut self) {
        let mut kept = [0u16; CHUNK_ROWS + 1];
        let mut count = 0;
        for (row, flags) in (0..).zip(&self.flags) {
            kept[count] = row;
            count += usize::from(flags & unit::DESPAWNED == 0);
        }
        let kept = &kept[..count];
        keep(&mut self.ids, kept);
        keep(&mut self.spawn_index, kept);
        keep(&mut self.flags, kept);
        keep(&mut self.position, kept);
        let remembered = kept.partition_point(|&row| usize::from(row) < self.previous.len());
        keep(&mut self.previous, &kept[..remembered]);
        keep(&mut self.velocity, kept);
        keep(&mut self.state, kept);
        keep(&mut self.heading, kept);
        self.values.keep(kept);
        self.lists.keep(kept);
        self.hold_timers.iter_mut().for_each(|timer| timer.keep(kept));
        self.tracks.iter_mut().for_each(|track| track.keep(kept));
        self.despawned = 0;
    }

    /// Adds the rows of another chunk of the same kind.
    pub(super) fn append(&mut self, other: &Self) {
        let first = self.len();
        let count = other.len();
        if !other.previous.is_empty() {
            self.previous.extend_from_slice(&self.position[self.previous.len()..]);
            self.previous.extend(&other.previous);
        }
        self.ids.extend(&other.ids);
        self.spawn_index.extend(&other.spawn_index);
        self.flags.extend(&other.flags);
        self.position.extend(&other.position);
        self.velocity.extend(&other.velocity);
        self.state.extend(&other.state);
        self.heading.extend(&other.heading);
        self.values.append(first, &other.values, count);
        self.lists.append(first, &other.lists);
        self.hold_timers.iter_mut().zip(&other.hold_timers).for_each(|(own, more)| own.append(first, more, count));
        self.tracks.iter_mut().zip(&other.tracks).for_each(|(own, more)| own.append(more));
        self.despawned += other.despawned;
        self.dirty |= other.dirty;
        self.velocities_written |= other.velocities_written;
        self.steered |= other.steered;
        self.update_styled_flags(first);
    }

    /// Grows the columns that start as copies of the last row. The caller adds ids, spawn indexes and positions.
    pub(super) fn repeat_last(&mut self, count: usize) {
        let last = self.flags.len() - 1;
        let rows = self.flags.len() + count;
        self.flags.resize(rows, self.flags[last]);
        self.velocity.resize(rows, self.velocity[last]);
        self.state.resize(rows, self.state[last]);
        self.heading.resize(rows, self.heading[last]);
        self.values.fill(last + 1, count, &self.values.get(last));
        self.hold_timers.iter_mut().for_each(|timer| timer.fill(last + 1, count, timer.get(last)));
        self.tracks.iter_mut().for_each(|track| track.repeat_last(count));
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Chunk {
    pub kind: Arc<Kind>,
    pub source: Source,
    pub rows: Rows,
}

impl Chunk {
    pub fn is_nodes(&self) -> bool {
        self.source == Source::Nodes
    }

    #[inline]
    pub fn unit(&self, row: usize) -> Unit<'_> {
        Unit { kind: &self.kind, source: self.source, rows: &self.rows, row }
    }

    #[inline]
    pub fn unit_mut(&mut self, row: usize) -> UnitMut<'_> {
        UnitMut { kind: &self.kind, source: self.source, rows: &mut self.rows, row }
    }
}
