//! What a step has to report, as data. The caller emits it with nothing borrowed.

mod report;
mod signal;

pub use report::{HitReport, NodeEvent, NodeSignal, Report, SignalBatch};
pub use signal::{Listening, Signal};

pub(crate) use crate::storage::What;
