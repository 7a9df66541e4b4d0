//! What a step has to report, as data. The caller emits it with nothing borrowed.

use crate::base::id::UnitId;
use crate::clip::{Motion, Name};
use crate::kind::StateId;
use crate::storage::Chunk;

/// A throng's batched signals, in the order in which they are emitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    StateExited,
    StateEntered,
    FrameEvent,
    Looped,
    Finished,
    DestinationReached,
}

impl Signal {
    pub const ALL: [Self; 6] = [
        Self::StateExited,
        Self::StateEntered,
        Self::FrameEvent,
        Self::Looped,
        Self::Finished,
        Self::DestinationReached,
    ];
}

/// The signals that someone is connected to. The others cost nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Listening(u8);

impl Listening {
    pub const ALL: Self = Self(u8::MAX);

    #[inline]
    pub fn to(self, signal: Signal) -> bool {
        self.0 >> signal as u8 & 1 != 0
    }
}

impl FromIterator<Signal> for Listening {
    fn from_iter<I: IntoIterator<Item = Signal>>(signals: I) -> Self {
        Self(signals.into_iter().fold(0, |bits, signal| bits | 1 << signal as u8))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum What {
    StateChanged {
        from: StateId,
        to: StateId,
    },
    ClipChanged,
    FrameChanged,
    FrameEvent(u16),
    Looped(Motion),
    /// `None`: a death that has no clip.
    Finished(Option<Motion>),
    DestinationReached,
    /// Its lifetime or its corpse's time ran out.
    Expired,
}

/// Something that happened to a row of a chunk.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Event {
    pub row: u16,
    pub layer: u8,
    pub what: What,
    /// Its place in the chunk's list, which keeps one row's events in order when the list is sorted by row.
    sequence: u32,
}

impl crate::storage::Rows {
    #[inline]
    pub fn report(&mut self, row: usize, layer: usize, what: What) {
        self.events.push(Event { row: row as u16, layer: layer as u8, what, sequence: self.events.len() as u32 });
    }

    /// Sorts the events by row, so that a report does not depend on where chunks begin.
    pub fn sort_events(&mut self) {
        self.events.sort_unstable_by_key(|event| u64::from(event.row) << 32 | u64::from(event.sequence));
    }
}

/// One emission of a throng's signal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignalBatch {
    pub signal: Signal,
    /// The clip, state or event. Empty for [`Signal::DestinationReached`].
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

/// The events of one step. Handing the same report to every step reuses its memory.
#[derive(Debug, Default)]
pub struct Report {
    /// The first `used` are this step's; the rest are kept for their memory.
    batches: Vec<SignalBatch>,
    used: usize,
    /// Which batch an event went to, while one kind is read: names are compared once per kind, not once per unit.
    routes: Vec<((Signal, What), usize)>,
    pub nodes: Vec<NodeEvent>,
}

impl Report {
    /// Each signal and name once.
    pub fn batches(&self) -> &[SignalBatch] {
        &self.batches[..self.used]
    }

    pub(crate) fn clear(&mut self) {
        self.used = 0;
        self.nodes.clear();
    }

    /// Starts on the chunks of another kind.
    pub(crate) fn next_kind(&mut self) {
        self.routes.clear();
    }

    /// Puts the batches in the order of their signals, and otherwise leaves them in the order they first occurred.
    pub(crate) fn finish(&mut self) {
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
    fn add(&mut self, route: (Signal, What), units: impl Iterator<Item = UnitId>, name: impl FnOnce() -> Name) {
        let known = self.routes.iter().find(|(other, _)| *other == route).map(|&(_, batch)| batch);
        let batch = known.unwrap_or_else(|| {
            let batch = self.batch_for(route.0, name());
            self.routes.push((route, batch));
            batch
        });
        let ids = &mut self.batches[batch].ids;
        // Two layers of one unit may reach the same event.
        let mut last = ids.last().copied();
        ids.extend(units.filter(|&id| last.replace(id) != Some(id)));
    }

    /// Takes in a chunk's events, which are sorted by row.
    pub(crate) fn collect(&mut self, chunk: &Chunk, listening: Listening, expired: &mut Vec<UnitId>) {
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
                What::Expired => expired.extend(ids()),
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
                    What::DestinationReached | What::Expired => continue,
                };
                self.nodes.extend(ids().map(|unit| NodeEvent { unit, layer, signal: signal.clone() }));
            }
        }
    }
}
