//! Marks what units still use, so that the rest can be dropped after a step.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Set from any thread during a step, and taken at its end. Between steps it is clear, so all compare equal.
#[derive(Debug, Default)]
pub(super) struct UsedFlag(AtomicBool);

impl UsedFlag {
    #[inline]
    pub fn set(&self) {
        // Reading first leaves the cache line shared between the threads.
        if !self.0.load(Relaxed) {
            self.0.store(true, Relaxed);
        }
    }

    pub fn take(&mut self) -> bool {
        std::mem::take(self.0.get_mut())
    }
}

impl Clone for UsedFlag {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for UsedFlag {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
