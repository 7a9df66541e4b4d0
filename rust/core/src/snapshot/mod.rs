//! Saves baked units as bytes, and loads them so that play goes on bit for bit.
//!
//! Loading has two parts. [`Snapshot::read`] checks everything and builds the rows, against the kinds as they were
//! saved. [`Snapshot::restore`] cannot fail, and carries the rows over to the kinds as they are now.
//!
//! | to save | add |
//! |---|---|
//! | a unit field | a `tag` to its declaration in `storage/fields.rs` |
//! | state that belongs to no one unit | a line to `sections.rs` |
//!
//! Neither needs a new format version: what an older snapshot lacks takes its default.

mod check;
mod columns;
mod envelope;
mod format;
mod format_v1;
mod outline;
mod read;
mod restore;
mod sections;
mod write;

pub use read::Snapshot;
pub use restore::Missing;
pub(crate) use sections::{CheckClock, Sections};
pub use write::Namer;
pub(crate) use write::write;

/// Why a snapshot cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("these bytes are not a snapshot. Pass what save_state gave")]
    Foreign,
    #[error(
        "the snapshot has format version {0}, and this Throng reads up to version {latest}. Update Throng",
        latest = format::VERSION
    )]
    Newer(u32),
    #[error("the snapshot holds {0:?}, which only a newer Throng knows. Update Throng")]
    UnknownTag(String),
    #[error("the snapshot is cut off after {0} bytes. Pass all that save_state gave")]
    CutOff(usize),
    #[error("the snapshot is damaged: {0}. Use another copy")]
    Damaged(&'static str),
    #[error("the snapshot is damaged: a unit's {tag} is out of range, and must be {expected}. Use another copy")]
    OutOfRange { tag: String, expected: &'static str },
    #[error("there is no memory for the snapshot's {0} units. Free some first")]
    Memory(usize),
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), SnapshotError> {
    if holds { Ok(()) } else { Err(SnapshotError::Damaged(otherwise)) }
}
