//! A throng's signals, and which of them have listeners.

/// A throng's batched signals, in the order in which they are emitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    StateExited,
    StateEntered,
    FrameEvent,
    Looped,
    Finished,
    DestinationReached,
    DestinationUnreachable,
    Expired,
}

impl Signal {
    pub const ALL: [Self; 8] = [
        Self::StateExited,
        Self::StateEntered,
        Self::FrameEvent,
        Self::Looped,
        Self::Finished,
        Self::DestinationReached,
        Self::DestinationUnreachable,
        Self::Expired,
    ];
}

/// The signals that someone is connected to. The others cost nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Listening(u16);

impl Listening {
    pub const ALL: Self = Self(u16::MAX);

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
