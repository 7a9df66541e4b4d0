//! What happened to a chunk's rows in the current step. Each chunk has its own list, so threads share nothing.

use super::Rows;
use crate::clip::Motion;
use crate::kind::StateId;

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
    DestinationUnreachable,
    /// Its attack has reached the moment at which it lands.
    SwingLanded,
    /// It has met a wall, at which it dies.
    HitWall,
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

impl Rows {
    #[inline]
    pub fn report(&mut self, row: usize, layer: usize, what: What) {
        self.events.push(Event { row: row as u16, layer: layer as u8, what, sequence: self.events.len() as u32 });
    }

    /// Sorts the events by row, so that a report does not depend on where chunks begin.
    pub fn sort_events(&mut self) {
        self.events.sort_unstable_by_key(|event| u64::from(event.row) << 32 | u64::from(event.sequence));
    }
}
