//! One step, stage by stage.
//!
//! Stages that look across chunks come first, and see every unit where the step found it. Each chunk then goes through
//! movement and animation while it is in cache, on any thread, and writes only its own rows. Hits are settled last, in
//! the order in which units are listed. So no result depends on the number of threads.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec2;

use super::crowd::Crowd;
use crate::animation::{advance, state, timers, turning};
use crate::base::simd::BLOCK;
use crate::base::threads;
use crate::base::time::{Ticks, seconds, ticks};
use crate::combat::{attack, contact, effects, swing, targeting};
use crate::events::{Listening, Report};
use crate::steering::arrival::{self, Surroundings};
use crate::steering::separation::Forces;
use crate::steering::{Goals, commands, desired_velocity, integration};
use crate::storage::{Chunk, Storage};

/// How many rows of a plain step cost as much as one row of a crowd's.
const CROWD_COST: usize = 3;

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

pub(super) fn run(storage: &mut Storage, crowd: Option<&mut Crowd>, step: &Step, report: &mut Report) {
    let time = ticks(step.seconds);
    let mut crowd = crowd.filter(|_| step.baked);
    storage.begin_step();

    if let Some(crowd) = &mut crowd {
        look_across_chunks(storage, crowd, time, step.max_threads);
    }
    let moved = step_chunks(storage, crowd.as_deref(), time, step);
    if let Some(crowd) = &mut crowd {
        crowd.chase_targets.drop_unused();
        if moved {
            crowd.index.invalidate();
        }
        settle_hits(storage, crowd, time, step);
    }

    report.gather(storage, step.listening);
    if let Some(crowd) = crowd {
        crowd.hits.move_to(&mut report.hits);
    }
    storage.clear_events();
}

fn look_across_chunks(storage: &Storage, crowd: &mut Crowd, time: Ticks, max_threads: usize) {
    crowd.contacts.begin(storage, time);
    if storage.ordered_chunks().any(|chunk| chunk.rows.steered && targeting::any_engaged(&chunk.rows)) {
        crowd.index.prepare_for_many_queries(storage);
    }
    if separates(crowd, time) && storage.baked_len() > 0 {
        let threads = threads::choose(max_threads, storage.len() * CROWD_COST);
        crowd.separation.solve(storage, crowd.separation_strength, seconds(time.abs()) as f32, threads);
    }
}

/// Finds and settles all the step's hits, once every unit is where the step leaves it.
fn settle_hits(storage: &mut Storage, crowd: &mut Crowd, time: Ticks, step: &Step) {
    crowd.contacts.detect(storage, step.max_threads);
    crowd.hits.collect(storage, &mut crowd.projectiles);
    crowd.contacts.apply(storage, &mut crowd.hits);
    crowd.hits.settle(storage, &mut crowd.index, step.listening);
    crowd.contacts.turn(storage, &mut crowd.index, time);
}

/// Moves and animates every chunk. Says whether any unit moved, or died of an effect.
fn step_chunks(storage: &mut Storage, crowd: Option<&Crowd>, time: Ticks, step: &Step) -> bool {
    let is_heavy = crowd.is_some_and(|crowd| storage.ordered_chunks().any(|chunk| needs_steering(chunk, crowd, time)));
    let threads = threads::choose(step.max_threads, storage.len() * if is_heavy { CROWD_COST } else { 1 });
    let any_moved = AtomicBool::new(false);
    let chunks = storage.chunks_mut().filter(|(_, chunk)| step.baked || chunk.is_nodes());
    threads::for_each_from_both_ends(threads, chunks, |(index, chunk)| {
        let moved = match crowd.filter(|crowd| needs_steering(chunk, crowd, time)) {
            Some(crowd) => steer(index, chunk, crowd, time),
            // Nodes move themselves.
            None if chunk.is_nodes() => false,
            None => integration::move_freely(&mut chunk.rows, seconds(time) as f32),
        };
        chunk.rows.changed |= moved;
        let died = step.baked && effects::run_down(chunk, time.abs());
        if step.baked {
            contact::run_down_intervals(chunk, time.abs());
        }
        if moved || died {
            any_moved.store(true, Ordering::Relaxed);
        }
        // Each node has signals of its own, whoever listens to the throng's.
        animate(chunk, time, if chunk.is_nodes() { Listening::ALL } else { step.listening });
    });
    any_moved.into_inner()
}

/// Takes a chunk through the stages of movement, a block of rows at a time. Says whether any unit moved.
fn steer(index: usize, chunk: &mut Chunk, crowd: &Crowd, time: Ticks) -> bool {
    let seconds = seconds(time) as f32;
    let walls = crowd.obstacles.as_ref();
    let around = Surroundings { separation: &crowd.separation, walls };
    // The stages set the flag again if any row still has a command or engages.
    let steered = std::mem::take(&mut chunk.rows.steered);
    let mut goals = Goals::EMPTY;
    let mut forces = Forces::NONE;
    let mut ends = [Vec2::ZERO; BLOCK];
    let mut moved = false;
    for first in (0..chunk.rows.len()).step_by(BLOCK) {
        goals.reset(first..chunk.rows.len().min(first + BLOCK));
        if steered {
            commands::read(&mut chunk.rows, &crowd.chase_targets, &mut goals);
            let swinging = swing::find_swinging(chunk, goals.rows.clone(), time);
            targeting::choose(chunk, &crowd.index, swinging, &mut goals);
            attack::update(chunk, swinging, &mut goals);
            desired_velocity::set(&mut chunk.rows, &goals, seconds);
        }
        if separates(crowd, time) {
            crowd.separation.gather(index, goals.rows.clone(), &mut forces);
        }
        integration::advance(&chunk.rows, &goals, &forces, seconds, &mut ends);
        if let Some(walls) = walls {
            integration::collide(&chunk.rows, &goals, walls, &mut ends);
        }
        arrival::report(&mut chunk.rows, &goals, &forces, &around, seconds, &ends);
        moved |= integration::commit(&mut chunk.rows, &goals, &ends);
    }
    moved
}

/// Takes a chunk through the stages of animation.
fn animate(chunk: &mut Chunk, time: Ticks, listening: Listening) {
    turning::follow_velocities(chunk);
    state::choose(chunk, listening);
    timers::release(chunk, time.abs());
    swing::land(chunk, time);
    advance::run(chunk, time, listening);
    timers::expire(chunk, time.abs());
    chunk.rows.sort_events();
}

fn separates(crowd: &Crowd, time: Ticks) -> bool {
    crowd.separation_strength > 0.0 && time != 0
}

/// Whether anything but their velocities can move a chunk's units.
fn needs_steering(chunk: &Chunk, crowd: &Crowd, time: Ticks) -> bool {
    !chunk.is_nodes() && (chunk.rows.steered || separates(crowd, time) || crowd.obstacles.is_some())
}
