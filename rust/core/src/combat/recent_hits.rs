//! The units that each source has hit, and may not hit again yet.

use super::effects::{after_step, time_left};
use crate::base::id::UnitId;
use crate::base::simd::prefetch;
use crate::base::time::Ticks;
use crate::kind::ContactSpec;
use crate::storage::flags::unit;
use crate::storage::list::RecentHit;
use crate::storage::{Chunk, Rows, Storage};

/// A source's list is cleared of despawned units each time it grows past a multiple of this.
const PRUNE_EVERY: usize = 64;

/// Whether a row's contact is active.
#[inline(always)]
pub(super) fn is_source(rows: &Rows, row: usize) -> bool {
    !rows.has(row, unit::DESPAWNED | unit::DEAD | unit::PAUSED)
}

/// False for a contact that may hit the same victim again in the next step, however short that is.
pub(super) fn remembers_hits(spec: &ContactSpec) -> bool {
    time_left(spec.interval) > 0
}

/// Whether a source with these recent hits may hit a unit, if that is on the right team.
#[inline(always)]
pub(super) fn may_hit(source: UnitId, recent: &[RecentHit], victim: UnitId) -> bool {
    victim != source && recent.binary_search_by_key(&victim, |hit| hit.victim).is_err()
}

/// Lets each source hit again those whose interval has passed.
pub(crate) fn run_down_intervals(chunk: &mut Chunk, step: Ticks) {
    if chunk.kind.contact().is_none_or(|contact| contact.interval.is_infinite()) {
        return;
    }
    for row in 0..chunk.rows.lists.recent_hits.len() {
        if is_source(&chunk.rows, row) {
            chunk.rows.lists.recent_hits.get_mut(row).retain_mut(|hit| {
                hit.time_left = after_step(hit.time_left, step);
                hit.time_left > 0
            });
        }
    }
}

/// The lists of some consecutive rows. They are out of their chunk during the search, so that its thread can add to them.
pub(super) struct RecentHits<'a> {
    pub first_row: usize,
    pub lists: &'a mut [Vec<RecentHit>],
}

impl RecentHits<'_> {
    #[inline(always)]
    pub fn of(&self, row: usize) -> &[RecentHit] {
        &self.lists[row - self.first_row]
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(self.of(row).as_ptr());
    }

    pub fn add(
        &mut self,
        storage: &Storage,
        spec: &ContactSpec,
        row: usize,
        victims: impl ExactSizeIterator<Item = UnitId>,
    ) {
        let recent = &mut self.lists[row - self.first_row];
        if (recent.len() + victims.len()) / PRUNE_EVERY > recent.len() / PRUNE_EVERY {
            recent.retain(|hit| storage.unit(hit.victim).is_some());
        }
        let time_left = time_left(spec.interval);
        recent.extend(victims.map(|victim| RecentHit { victim, time_left }));
        recent.sort_by_key(|hit| hit.victim);
    }
}
