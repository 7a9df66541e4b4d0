//! Saves the baked units of a world, and loads them so that play goes on bit for bit.
//!
//! Loading has two parts. [`Snapshot::read`] checks everything and builds the rows, against the kinds as they were
//! saved. [`World::restore`](crate::World::restore) cannot fail, and carries them over to the kinds as they are now.

mod cells;
mod check;
mod envelope;
mod format_v1;
mod read;
mod restore;
mod write;

pub use read::Snapshot;
pub use restore::Missing;
pub use write::Namer;

/// Why a snapshot cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("these bytes are not a snapshot. Pass what save_state gave")]
    Foreign,
    #[error(
        "the snapshot has format version {0}, and this Throng reads up to version {latest}. Update Throng",
        latest = format_v1::VERSION
    )]
    Newer(u32),
    #[error("the snapshot is cut off after {0} bytes. Pass all that save_state gave")]
    CutOff(usize),
    #[error("the snapshot is damaged: {0}. Use another copy")]
    Damaged(&'static str),
    #[error("there is no memory for the snapshot's {0} units. Free some first")]
    Memory(usize),
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), SnapshotError> {
    if holds { Ok(()) } else { Err(SnapshotError::Damaged(otherwise)) }
}
