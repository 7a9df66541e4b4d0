//! One step: the systems, in order.

use super::crowd::{self, Crowd};
use crate::animation::animate;
use crate::base::threads;
use crate::base::time::ticks;
use crate::events::{Listening, Report};
use crate::steering::movement;
use crate::storage::Storage;

/// What to step, and by how much.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// Negative plays clips and movement backwards; timers still run down.
    pub seconds: f64,
    /// False while the throng is paused: only nodes that process anyway are stepped.
    pub baked: bool,
    pub listening: Listening,
    /// 0: chosen from the cores and the load.
    pub max_threads: usize,
}

impl Step {
    /// A step of everything, with every signal reported.
    pub fn of(seconds: f64) -> Self {
        Self { seconds, baked: true, listening: Listening::ALL, max_threads: 0 }
    }
}

pub(super) fn run(storage: &mut Storage, mut crowd: Option<&mut Crowd>, step: &Step, report: &mut Report) {
    storage.begin_step();
    let time = ticks(step.seconds);
    let heavy = step.baked && crowd.as_mut().is_some_and(|crowd| crowd.survey(storage, time, step.max_threads));
    let threads = threads::choose(step.max_threads, storage.len() * if heavy { crowd::WEIGHT } else { 1 });
    let chunks = storage.chunks_mut().filter(|(_, chunk)| step.baked || chunk.is_nodes());
    threads::for_each_from_both_ends(threads, chunks, |(index, chunk)| {
        let listening = if chunk.is_nodes() { Listening::ALL } else { step.listening };
        let moved = match &crowd {
            Some(crowd) => crowd.travel(index, chunk, time),
            None => movement::run(chunk, time),
        };
        chunk.rows.changed |= moved;
        animate(chunk, time, listening);
    });
    if let Some(crowd) = crowd.filter(|_| step.baked) {
        crowd.finish_step();
    }
    report.gather(storage, step.listening);
    storage.clear_events();
}
