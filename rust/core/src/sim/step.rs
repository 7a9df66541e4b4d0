//! One step: the systems, in order.

use crate::animation::animate;
use crate::base::threads;
use crate::base::time::ticks;
use crate::events::{Listening, Report};
use crate::sim::World;
use crate::sim::crowd;
use crate::steering::movement;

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

impl World {
    /// Runs one step and fills `report`. Emit that, then call [`Self::end_step`].
    pub fn step(&mut self, step: &Step, report: &mut Report) {
        self.begin_step();
        let time = ticks(step.seconds);
        let weight = if step.baked && self.survey(time, step.max_threads) { crowd::WEIGHT } else { 1 };
        let threads = threads::choose(step.max_threads, self.len() * weight);
        let crowd = self.crowd.as_deref();
        let chunks = self.chunks.iter_mut().enumerate().filter_map(|(index, chunk)| Some((index, chunk.as_mut()?)));
        let chunks = chunks.filter(|(_, chunk)| step.baked || chunk.is_nodes());
        threads::for_each_from_both_ends(threads, chunks, |(index, chunk)| {
            let listening = if chunk.is_nodes() { Listening::ALL } else { step.listening };
            let moved = match crowd {
                Some(crowd) => crowd.travel(index, chunk, time),
                None => movement::run(chunk, time),
            };
            chunk.rows.changed |= moved;
            animate(chunk, time, listening);
        });
        if let Some(crowd) = self.crowd.as_mut().filter(|_| step.baked) {
            crowd.finish_step();
        }
        self.collect(step.listening, report);
    }
}
