//! Runs down timed holds, flashes, lifetimes and corpses. A chunk that has none pays nothing.

use crate::base::simd::{BLOCK, matching_few, ones, vectorised};
use crate::base::time::Ticks;
use crate::events::What;
use crate::storage::flags::unit;
use crate::storage::{Chunk, Column, Rows};

/// Comes before clips advance, so that a pass which ends in this step knows whether its state is still held.
pub(crate) fn release(chunk: &mut Chunk, time: Ticks) {
    let rows = &mut chunk.rows;
    for state in 0..rows.hold_timers.len() {
        let mut timer = std::mem::take(&mut rows.hold_timers[state]);
        run_down(&mut timer, rows, time, |rows, row| {
            rows.values.held.set(row, rows.values.held.get(row) & !(1 << state));
            rows.mark_dirty(row);
        });
        rows.hold_timers[state] = timer;
    }
    let mut flash = std::mem::take(&mut rows.values.flash);
    run_down(&mut flash, rows, time, |rows, row| {
        rows.flags[row] &= !unit::FLASHING;
        rows.changed = true;
    });
    rows.values.flash = flash;
}

/// Comes after clips advance, so that a corpse fades from the very moment at which its death ended.
pub(crate) fn expire(chunk: &mut Chunk, time: Ticks) {
    if !chunk.is_nodes() {
        run_down_lifetimes(&mut chunk.rows, time);
        age_corpses(&mut chunk.rows, time);
    }
}

/// Calls `ended` for each row whose timer reaches 0, which means stopped. Once all are stopped, the column goes back
/// to one shared value and keeps its memory.
fn run_down(timer: &mut Column<Ticks>, rows: &mut Rows, time: Ticks, mut ended: impl FnMut(&mut Rows, usize)) {
    if timer.uniform() == Some(0) {
        return;
    }
    timer.set_shared(0, rows.len());
    let mut running = 0;
    for (first, block) in (0..).step_by(BLOCK).zip(timer.own_mut().chunks_mut(BLOCK)) {
        for at in ones(at_least(block, 1)) {
            if !rows.has(first + at, unit::PAUSED) {
                block[at] = (block[at] - time).max(0);
                if block[at] == 0 {
                    ended(rows, first + at);
                }
            }
            running |= block[at];
        }
    }
    if running == 0 {
        timer.reset(0);
    }
}

vectorised! {
    /// A bit for each of a block's times that is `least` or more.
    fn at_least(block: &[Ticks], least: Ticks) -> u64 {
        block.iter().enumerate().fold(0, |bits, (at, &time)| bits | u64::from(time >= least) << at)
    }
}

vectorised! {
    fn run_down_lifetimes(rows: &mut Rows, time: Ticks) {
        if rows.values.lifetime.shared() >= 0 {
            let count = rows.len();
            rows.values.lifetime.dense(count);
        }
        for first in (0..rows.values.lifetime.own().len()).step_by(BLOCK) {
            let mut ended = 0;
            for (at, left) in rows.values.lifetime.own_mut()[first..].iter_mut().take(BLOCK).enumerate() {
                // A negative lifetime, which is none, stays as it is.
                *left -= time.min(*left).max(0);
                ended |= u64::from(*left == 0) << at;
            }
            for at in ones(ended) {
                if !rows.has(first + at, unit::DESPAWNED) {
                    rows.report(first + at, 0, What::Expired);
                }
            }
        }
    }
}

vectorised! {
    fn age_corpses(rows: &mut Rows, time: Ticks) {
        if rows.values.corpse_time.uniform().is_some_and(|time| time < 0) {
            return;
        }
        for first in (0..rows.len()).step_by(BLOCK) {
            let corpses = matching_few(&rows.flags[first..], unit::CORPSE | unit::DESPAWNED, unit::CORPSE);
            for row in ones(corpses).map(|at| first + at) {
                let corpse_time = rows.values.corpse_time.get(row);
                if corpse_time >= 0 {
                    let age = (rows.values.corpse_age.get(row) + time).min(corpse_time);
                    rows.values.corpse_age.set(row, age);
                    rows.changed = true;
                    if age == corpse_time {
                        rows.report(row, 0, What::Expired);
                    }
                }
            }
        }
    }
}
