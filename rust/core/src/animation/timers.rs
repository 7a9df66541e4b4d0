//! Runs down timed holds, flashes, lifetimes and corpses. A chunk that has none pays nothing.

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

/// Calls `ended` for each row whose timer reaches 0, which means stopped. Once all are stopped,
/// the column goes back to one shared value and keeps its memory.
fn run_down(timer: &mut Column<Ticks>, rows: &mut Rows, time: Ticks, mut ended: impl FnMut(&mut Rows, usize)) {
    timer.set_shared(0, rows.len());
    let mut running = 0;
    for (row, left) in timer.own_mut().iter_mut().enumerate().filter(|(_, left)| **left != 0) {
        if !rows.has(row, unit::PAUSED) {
            *left = (*left - time).max(0);
            if *left == 0 {
                ended(rows, row);
            }
        }
        running |= *left;
    }
    if running == 0 {
        timer.reset(0);
    }
}

fn run_down_lifetimes(rows: &mut Rows, time: Ticks) {
    if rows.values.lifetime.shared() >= 0 {
        let count = rows.len();
        rows.values.lifetime.dense(count);
    }
    for row in 0..rows.values.lifetime.own().len() {
        let left = &mut rows.values.lifetime.own_mut()[row];
        if *left >= 0 {
            *left = (*left - time).max(0);
            if *left == 0 && !rows.has(row, unit::DESPAWNED) {
                rows.report(row, 0, What::Expired);
            }
        }
    }
}

fn age_corpses(rows: &mut Rows, time: Ticks) {
    if rows.values.corpse_time.uniform().is_some_and(|time| time < 0) {
        return;
    }
    for row in 0..rows.len() {
        let corpse_time = rows.values.corpse_time.get(row);
        if rows.flags[row] & (unit::CORPSE | unit::DESPAWNED) == unit::CORPSE && corpse_time >= 0 {
            let age = (rows.values.corpse_age.get(row) + time).min(corpse_time);
            rows.values.corpse_age.set(row, age);
            rows.changed = true;
            if age == corpse_time {
                rows.report(row, 0, What::Expired);
            }
        }
    }
}
