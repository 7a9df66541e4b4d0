//! Groups the events of every chunk into one emission per signal and name.

use super::{Listening, Signal};
use crate::base::id::UnitId;
use crate::clip::{Motion, Name};
use crate::kind::StateId;
use crate::storage::{Chunk, Storage, What};

/// One emission of a throng's signal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignalBatch {
    pub signal: Signal,
    /// The clip, state or event. Empty for a signal that has none.
    pub name: Name,
    pub ids: Vec<UnitId>,
}

/// A signal of a controller, or of one of its layers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NodeSignal {
    StateChanged { from: Name, to: Name },
    AnimationChanged,
    FrameChanged,
    FrameEvent(Name),
    Looped,
    Finished,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NodeEvent {
    pub unit: UnitId,
    pub layer: usize,
    pub signal: NodeSignal,
}

/// A step's hits, in the order in which they were settled. The three lists have one entry for each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct HitReport {
    pub sources: Vec<UnitId>,
    pub targets: Vec<UnitId>,
    pub amounts: Vec<f32>,
}

impl HitReport {
    pub(crate) fn clear(&mut self) {
        self.sources.clear();
        self.targets.clear();
        self.amounts.clear();
    }
}

/// The events of one step. Handing the same report to every step reuses its memory.
#[derive(Debug, Default)]
pub struct Report {
    /// The first `used` are this step's; the rest are kept for their memory.
    batches: Vec<SignalBatch>,
    used: usize,
    /// The batch of each event seen in the current table, so that names are compared once per kind and not per unit.
    batch_of_event: Vec<((Signal, What), usize)>,
    pub nodes: Vec<NodeEvent>,
    pub hits: HitReport,
}

impl Report {
    /// Each signal and name once.
    pub fn batches(&self) -> &[SignalBatch] {
        &self.batches[..self.used]
    }

    /// Replaces its content by the events of the step that has just run.
    pub(crate) fn gather(&mut self, storage: &Storage, listening: Listening) {
        self.used = 0;
        self.nodes.clear();
        self.hits.clear();
        for table in storage.tables() {
            self.batch_of_event.clear();
            for &chunk in &table.chunks {
                self.add_chunk(storage.chunk(chunk), listening);
            }
        }
        self.sort_batches();
    }

    /// Puts the batches in the order of their signals, and otherwise leaves them in the order they first occurred.
    fn sort_batches(&mut self) {
        for next in 1..self.used {
            let to = self.batches[..next].partition_point(|batch| batch.signal <= self.batches[next].signal);
            self.batches[to..=next].rotate_right(1);
        }
    }

    fn batch_for(&mut self, signal: Signal, name: Name) -> usize {
        self.batches().iter().position(|batch| batch.signal == signal && batch.name == name).unwrap_or_else(|| {
            match self.batches.get_mut(self.used) {
                Some(spare) => {
                    (spare.signal, spare.name) = (signal, name);
                    spare.ids.clear();
                }
                None => self.batches.push(SignalBatch { signal, name, ids: Vec::new() }),
            }
            self.used += 1;
            self.used - 1
        })
    }

    #[inline]
    fn add(&mut self, key: (Signal, What), units: impl Iterator<Item = UnitId>, name: impl FnOnce() -> Name) {
        let known = self.batch_of_event.iter().find(|(other, _)| *other == key).map(|&(_, batch)| batch);
        let batch = known.unwrap_or_else(|| {
            let batch = self.batch_for(key.0, name());
            self.batch_of_event.push((key, batch));
            batch
        });
        let ids = &mut self.batches[batch].ids;
        // Two layers of one unit may reach the same event.
        let mut last = ids.last().copied();
        ids.extend(units.filter(|&id| last.replace(id) != Some(id)));
    }

    /// Adds a chunk's events, which are sorted by row.
    fn add_chunk(&mut self, chunk: &Chunk, listening: Listening) {
        let kind = &*chunk.kind;
        let state = |id: StateId| kind.states.as_ref().map(|states| states.get(id).name.clone()).unwrap_or_default();
        let event_name = |event: u16| kind.event_names[usize::from(event)].clone();
        let clip = |motion: Option<Motion>| match (motion, &kind.states) {
            (Some(motion), _) => kind.layers[kind.lead].clips.name(motion).clone(),
            (None, states) => states.as_ref().map(|states| state(states.death)).unwrap_or_default(),
        };
        for alike in chunk.rows.events.chunk_by(|a, b| (a.layer, a.what) == (b.layer, b.what)) {
            let (layer, what) = (usize::from(alike[0].layer), alike[0].what);
            let ids = || alike.iter().map(|event| chunk.rows.ids[usize::from(event.row)]);
            let mut add = |signal: Signal, key: What, name: &dyn Fn() -> Name| {
                if listening.to(signal) {
                    self.add((signal, key), ids(), name);
                }
            };
            match what {
                What::StateChanged { from, to } => {
                    add(Signal::StateExited, What::StateChanged { from, to: from }, &|| state(from));
                    add(Signal::StateEntered, What::StateChanged { from: to, to }, &|| state(to));
                }
                What::FrameEvent(event) => add(Signal::FrameEvent, what, &|| event_name(event)),
                What::Looped(motion) if layer == kind.lead => add(Signal::Looped, what, &|| clip(Some(motion))),
                What::Finished(motion) if layer == kind.lead => add(Signal::Finished, what, &|| clip(motion)),
                What::DestinationReached => add(Signal::DestinationReached, what, &Name::default),
                What::DestinationUnreachable => add(Signal::DestinationUnreachable, what, &Name::default),
                What::Expired => add(Signal::Expired, what, &Name::default),
                _ => {}
            }
            if chunk.is_nodes() {
                let signal = match what {
                    What::StateChanged { from, to } => NodeSignal::StateChanged { from: state(from), to: state(to) },
                    What::ClipChanged => NodeSignal::AnimationChanged,
                    What::FrameChanged => NodeSignal::FrameChanged,
                    What::FrameEvent(event) => NodeSignal::FrameEvent(event_name(event)),
                    What::Looped(_) => NodeSignal::Looped,
                    What::Finished(_) => NodeSignal::Finished,
                    _ => continue,
                };
                self.nodes.extend(ids().map(|unit| NodeEvent { unit, layer, signal: signal.clone() }));
            }
        }
    }
}
