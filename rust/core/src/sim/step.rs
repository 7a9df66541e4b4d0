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
use crate::combat::{attack, effects, recent_hits, swing, targeting, walls};
use crate::events::{Listening, Report};
use crate::kind::OnWall;
use crate::steering::separation::Forces;
use crate::steering::{
    Goals, Surroundings, arrival, commands, desired_velocity, impulse, integration, jams, leash, places, planning,
    routing,
};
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

/// What the later stages need to know of the work on the chunks.
struct Outcome {
    /// Whether any unit moved, or died of an effect.
    moved: bool,
    asks_for_route: bool,
}

pub(super) fn run(storage: &mut Storage, crowd: Option<&mut Crowd>, step: &Step, report: &mut Report) {
    let time = ticks(step.seconds);
    let mut crowd = crowd.filter(|_| step.baked);
    storage.begin_step();

    if let Some(crowd) = &mut crowd {
        look_across_chunks(storage, crowd, time, step.max_threads);
    }
    let outcome = step_chunks(storage, crowd.as_deref(), time, step);
    if let Some(crowd) = &mut crowd {
        plan_routes(storage, crowd, time, outcome.asks_for_route);
        if outcome.moved {
            crowd.index.invalidate();
        }
        settle_hits(storage, crowd, step);
    }

    report.gather(storage, step.listening);
    if let Some(crowd) = crowd {
        crowd.hits.move_to(&mut report.hits);
    }
    storage.clear_events();
}

fn look_across_chunks(storage: &Storage, crowd: &mut Crowd, time: Ticks, max_threads: usize) {
    crowd.contacts.begin(storage, time);
    crowd.chase_targets.locate_units(storage);
    if let Some((walls, pathfinder)) = crowd.pathfinding() {
        planning::prepare(storage, walls, pathfinder);
    }
    if storage.ordered_chunks().any(|chunk| chunk.rows.steered && targeting::any_engaged(&chunk.rows)) {
        crowd.index.prepare_for_many_queries(storage);
        crowd.far_search.run(storage, &mut crowd.index);
    }
    if separates(crowd, time) && storage.baked_len() > 0 {
        let threads = threads::choose(max_threads, storage.len() * CROWD_COST);
        let Crowd { separation, separation_strength, contacts, .. } = crowd;
        let mut separate = || separation.solve(storage, *separation_strength, seconds(time.abs()) as f32, threads);
        if threads > 1 && contacts.has_sources() {
            // Separation builds its grid on one thread, which leaves another free to build those of the victims.
            threads::for_each_beside(2, separate, std::iter::once(contacts), |contacts| {
                contacts.prepare_early(storage)
            });
        } else {
            separate();
        }
    }
}

/// Drops what no command uses any more, and works on the routes that the next step will follow.
fn plan_routes(storage: &mut Storage, crowd: &mut Crowd, time: Ticks, any_asks: bool) {
    crowd.chase_targets.drop_unused();
    crowd.lanes.drop_unused();
    let starts_period = groups_due(crowd, time) & 1 != 0;
    if let Some((walls, pathfinder)) = crowd.pathfinding() {
        planning::plan(storage, walls, pathfinder, any_asks);
        if starts_period {
            planning::drop_unused_paths(storage, pathfinder);
        }
    }
    if can_be_held_up(crowd) {
        crowd.clock = Surroundings::clock_after(crowd.clock, time);
    }
}

/// Finds and settles all the step's hits, once every unit is where the step leaves it.
fn settle_hits(storage: &mut Storage, crowd: &mut Crowd, step: &Step) {
    crowd.contacts.detect(storage, step.max_threads);
    crowd.hits.collect(storage, &mut crowd.projectiles);
    crowd.contacts.apply(storage, &mut crowd.hits);
    crowd.hits.settle(storage, &mut crowd.index, step.listening);
    crowd.contacts.turn(storage, &mut crowd.index, &crowd.hits);
}

/// Moves and animates every chunk.
fn step_chunks(storage: &mut Storage, crowd: Option<&Crowd>, time: Ticks, step: &Step) -> Outcome {
    let is_heavy = crowd.is_some_and(|crowd| storage.ordered_chunks().any(|chunk| needs_steering(chunk, crowd, time)));
    let threads = threads::choose(step.max_threads, storage.len() * if is_heavy { CROWD_COST } else { 1 });
    let any_moved = AtomicBool::new(false);
    let any_asks = AtomicBool::new(false);
    let chunks = storage.chunks_mut().filter(|(_, chunk)| step.baked || chunk.is_nodes());
    threads::for_each_from_both_ends(threads, chunks, |(index, chunk)| {
        let moved = match crowd.filter(|crowd| needs_steering(chunk, crowd, time)) {
            Some(crowd) => steer(index, chunk, crowd, time, &any_asks),
            // Nodes move themselves.
            None if chunk.is_nodes() => false,
            None => integration::move_freely(&mut chunk.rows, seconds(time) as f32),
        };
        chunk.rows.changed |= moved;
        if let Some(crowd) = crowd {
            crowd.contacts.note_moves(index, chunk);
        }
        let died = step.baked && effects::run_down(chunk, time.abs());
        if step.baked {
            recent_hits::run_down_intervals(chunk, time.abs());
        }
        if moved || died {
            any_moved.store(true, Ordering::Relaxed);
        }
        // Each node has signals of its own, whoever listens to the throng's.
        animate(chunk, time, if chunk.is_nodes() { Listening::ALL } else { step.listening });
    });
    Outcome { moved: any_moved.into_inner(), asks_for_route: any_asks.into_inner() }
}

/// Takes a chunk through the stages of movement, a block of rows at a time. Says whether any unit moved.
fn steer(index: usize, chunk: &mut Chunk, crowd: &Crowd, time: Ticks, any_asks: &AtomicBool) -> bool {
    let seconds = seconds(time) as f32;
    let around = Surroundings {
        seconds,
        due_groups: groups_due(crowd, time),
        chase_targets: &crowd.chase_targets,
        lanes: &crowd.lanes,
        separation: separates(crowd, time).then_some(&crowd.separation),
        terrain: crowd.terrain(),
    };
    // The stages set the flag again if any row still has a command, engages or is knocked back.
    let steered = std::mem::take(&mut chunk.rows.steered);
    if steered {
        commands::share(&mut chunk.rows);
    }
    let on_wall = chunk.kind.contact().map_or(OnWall::Slide, |contact| contact.on_wall);
    let mut goals = Goals::EMPTY;
    let mut forces = Forces::NONE;
    let mut ends = [Vec2::ZERO; BLOCK];
    let mut moved = false;
    for first in (0..chunk.rows.len()).step_by(BLOCK) {
        let block = first..chunk.rows.len().min(first + BLOCK);
        goals.reset(block.clone(), around.due_rows(&chunk.rows, block.clone()));
        if let Some(separation) = around.separation {
            separation.gather(index, &chunk.rows, block.clone(), &mut forces);
        }

        // What each unit goes for.
        if steered {
            commands::read(&mut chunk.rows, &around, &mut goals);
            let swinging = swing::find_swinging(chunk, block, time);
            targeting::choose(chunk, &crowd.index, &around, swinging, &mut goals);
            leash::apply(&mut chunk.rows, &mut goals);
            attack::update(chunk, &around, swinging, &mut goals);
        }

        // Which way it heads for that.
        let rows = &mut chunk.rows;
        if routing::follow(rows, &around, &mut goals) {
            any_asks.store(true, Ordering::Relaxed);
        }
        jams::resolve(rows, &around, &mut forces, &mut goals);
        desired_velocity::set(rows, &goals, seconds);

        // Where it gets to.
        integration::advance(rows, &goals, &forces, seconds, &mut ends);
        impulse::apply(rows, &goals, seconds, &mut ends);
        if around.separation.is_some() {
            places::ease_back(rows, &goals, seconds, &mut ends);
        }
        if let Some(terrain) = around.terrain {
            match on_wall {
                OnWall::Slide => integration::collide(rows, &goals, terrain, seconds, &mut ends),
                OnWall::Die | OnWall::Bounce => walls::collide(rows, on_wall, &goals, terrain, &mut ends),
            }
        }
        if around.separation.is_some() {
            places::track(rows, &goals, &ends);
        }
        arrival::report(rows, &around, &goals, &forces, &ends);
        moved |= integration::commit(rows, &goals, &ends);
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

/// Whether anything can keep a unit from its goal. If not, no unit checks its route or its progress.
fn can_be_held_up(crowd: &Crowd) -> bool {
    crowd.separation_strength > 0.0 || crowd.obstacles.is_some()
}

fn groups_due(crowd: &Crowd, time: Ticks) -> u16 {
    if can_be_held_up(crowd) { Surroundings::groups_due(crowd.clock, time) } else { 0 }
}

fn separates(crowd: &Crowd, time: Ticks) -> bool {
    crowd.separation_strength > 0.0 && time != 0
}

/// Whether anything but their velocities can move a chunk's units.
fn needs_steering(chunk: &Chunk, crowd: &Crowd, time: Ticks) -> bool {
    !chunk.is_nodes() && (chunk.rows.steered || separates(crowd, time) || crowd.obstacles.is_some())
}
