//! The bits of the two flag columns.

/// One set for each row.
pub(crate) mod unit {
    /// Despawned. The row keeps its place, so that the others keep their order, until its chunk is compacted.
    pub const DESPAWNED: u16 = 1 << 0;
    /// Something that facing or state depends on was written since they were last chosen.
    pub const DIRTY: u16 = 1 << 1;
    /// Its state lets it move.
    pub const MOVES: u16 = 1 << 2;
    /// Its state is wanted until the clip's current pass ends. A pass is one play through a clip.
    pub const IN_PASS: u16 = 1 << 3;
    /// Its state's last pass has ended. Its clips stay on their last frames until the next step chooses a state.
    pub const AWAITING_STATE: u16 = 1 << 4;
    /// A node that may not process: its state and timers wait. Each layer has a flag of its own.
    pub const PAUSED: u16 = 1 << 5;
    pub const HIDDEN: u16 = 1 << 6;
    pub const FLASHING: u16 = 1 << 7;
    /// Health is at or below 0.
    pub const DEAD: u16 = 1 << 8;
    /// Its death has played to the end.
    pub const CORPSE: u16 = 1 << 9;
    /// It has a target in range, and so wants to attack.
    pub const ATTACKS: u16 = 1 << 10;
    /// Some layer has [`super::track::HAND_FLIP`].
    pub const HAND_FLIP: u16 = 1 << 11;
    /// Derived: its basis, tint or custom value is not its column's shared one. Drawing looks only at such rows.
    pub const STYLED: u16 = 1 << 15;
}

/// One set for each layer of each row. The derived ones are kept by `Track::update_flags`.
pub(crate) mod track {
    /// Drawn mirrored.
    pub const FLIP: u16 = 1 << 0;
    pub const PLAYING: u16 = 1 << 1;
    /// Derived: the layer is playing, and time advances its clip.
    pub const TICKING: u16 = 1 << 2;
    /// A script set the flip, and stays until the unit next points left or right.
    pub const HAND_FLIP: u16 = 1 << 3;
    /// The state overrides the clip's loop flag.
    pub const FORCE_LOOP: u16 = 1 << 4;
    pub const FORCE_ONCE: u16 = 1 << 5;
    /// Derived from the two above and the clip.
    pub const LOOPS: u16 = 1 << 6;
    /// The clip has just started, and its first frame's events have yet to fire.
    pub const ENTERING: u16 = 1 << 7;
    /// Derived: the next step fires those events.
    pub const ANNOUNCES: u16 = 1 << 8;
    /// The clip is swapped for its other directions as the unit turns.
    pub const TURNS: u16 = 1 << 9;
    pub const HIDDEN: u16 = 1 << 10;
    /// Derived: the clip has no frames.
    pub const BLANK: u16 = 1 << 11;
    /// A node's layer that may not process.
    pub const PAUSED: u16 = 1 << 12;
}

#[inline(always)]
pub(crate) fn set(flags: &mut u16, bits: u16, on: bool) {
    *flags = *flags & !bits | if on { bits } else { 0 };
}
