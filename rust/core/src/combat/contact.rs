//! Contact: finds whom each bullet, aura, spike or pick-up touches during a step.
//!
//! Both units' moves count, so no speed skips a victim. Each source sees the victims that were alive before any of the
//! step's hits, so sources do not depend on each other, and are searched for on any thread.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, Simd, dispatch};
use glam::Vec2;

use super::effects::{self, after_step, time_left};
use super::homing::Turn;
use super::nearest_victim::NearestSearch;
use super::touches::{SourceMove, Touch, TouchSearch, may_hit, remembers_hits};
use super::victims::{Moves, Victims};
use super::{Hits, homing};
use crate::base::hash::any_direction;
use crate::base::threads;
use crate::base::time::{Ticks, seconds};
use crate::kind::ContactSpec;
use crate::spatial::QueryIndex;
use crate::steering::impulse;
use crate::storage::flags::unit;
use crate::storage::list::{Effect, RecentHit};
use crate::storage::{Chunk, Rows, Storage, UnitMut};

/// How many sources one thread takes at a time.
const JOB_ROWS: usize = 128;

/// How many sources are searched for together: at most 64. More take more memory, as each may have a heap near it.
const SEARCHED_AT_ONCE: usize = 32;

/// How many rows of a plain step cost as much as one source.
const SOURCE_COST: usize = 40;

/// A source's list of recent hits is cleared of despawned units each time it grows past a multiple of this.
const PRUNE_EVERY: usize = 64;

/// Some rows of one chunk of sources, and what was found for them.
#[derive(Debug, Default)]
struct Job {
    chunk: usize,
    rows: Range<usize>,
    /// By row, and for each row in the order met.
    touches: Vec<Touch>,
    /// See [`homing::largest_turn`].
    largest_turn: Vec2,
    turns: Vec<Turn>,
}

/// The memory that one thread searches with.
#[derive(Debug, Default)]
struct Scratch {
    sources: Vec<SourceMove>,
    touches: TouchSearch,
    nearest: NearestSearch,
}

/// Memory that the contact stages share and reuse.
#[derive(Debug, Default)]
pub(crate) struct Contacts {
    /// The teams that any source hits, a bit each.
    teams: u32,
    /// By chunk index: where each row began the step.
    starts: Vec<Vec<Vec2>>,
    victims: Victims,
    /// The first `used` are this step's, in the order in which units are listed.
    jobs: Vec<Job>,
    used: usize,
    /// What no thread is using.
    scratch: Mutex<Vec<Scratch>>,
}

/// Whether a row's contact is active.
#[inline(always)]
fn is_source(rows: &Rows, row: usize) -> bool {
    !rows.has(row, unit::DESPAWNED | unit::DEAD | unit::PAUSED)
}

/// Lets each source hit again those whose interval has passed.
pub(crate) fn run_down_intervals(chunk: &mut Chunk, step: Ticks) {
    if chunk.kind.contact().is_none_or(|contact| contact.interval.is_infinite()) {
        return;
    }
    for row in 0..chunk.rows.lists.recent_hits.trim() {
        if is_source(&chunk.rows, row) {
            chunk.rows.lists.recent_hits.get_mut(row).retain_mut(|hit| {
                hit.time_left = after_step(hit.time_left, step);
                hit.time_left > 0
            });
        }
    }
}

impl Contacts {
    /// Remembers where units begin the step. It comes before they move.
    pub fn begin(&mut self, storage: &Storage, step: Ticks) {
        self.teams = 0;
        self.used = 0;
        self.victims.begin_step();
        for index in storage.chunk_indexes().filter(|_| step != 0) {
            let chunk = storage.chunk(index);
            let Some(contact) = chunk.kind.contact() else { continue };
            let teams = chunk.rows.values.hit_teams.stored().map(|teams| teams.unwrap_or(contact.teams));
            self.teams |= teams.fold(0, |all, teams| all | teams);
            let largest_turn = homing::largest_turn(contact, step);
            for first in (0..chunk.rows.len()).step_by(JOB_ROWS) {
                self.add_job(index, first..chunk.rows.len().min(first + JOB_ROWS), largest_turn);
            }
        }
        if self.used == 0 {
            return;
        }
        for index in storage.chunk_indexes() {
            let chunk = storage.chunk(index);
            self.starts.resize_with(self.starts.len().max(index + 1), Vec::new);
            let starts = &mut self.starts[index];
            starts.clone_from(&chunk.rows.position);
            // A script has moved a node already, and its velocity is all that tells a move from a jump.
            if chunk.is_nodes() {
                for (start, &velocity) in starts.iter_mut().zip(&chunk.rows.velocity) {
                    *start -= velocity * seconds(step) as f32;
                }
            }
        }
    }

    /// Whether any unit can hit others in this step.
    pub fn has_sources(&self) -> bool {
        self.teams != 0
    }

    /// Does part of [`Self::detect`] before units move, for a thread that would otherwise wait.
    pub fn prepare_early(&mut self, storage: &Storage) {
        self.victims.fill_early(Moves { storage, starts: &self.starts }, self.teams);
    }

    /// It comes after the units of the chunk with this index have moved.
    pub fn note_moves(&self, index: usize, chunk: &Chunk) {
        self.victims.note_moves(index, &chunk.rows, &self.starts, self.teams);
    }

    fn add_job(&mut self, chunk: usize, rows: Range<usize>, largest_turn: Vec2) {
        self.jobs.resize_with(self.jobs.len().max(self.used + 1), Job::default);
        let job = &mut self.jobs[self.used];
        job.chunk = chunk;
        job.rows = rows;
        job.largest_turn = largest_turn;
        job.touches.clear();
        job.turns.clear();
        self.used += 1;
    }

    /// Finds the step's touches, and what homing units turn to. It comes after all units have moved.
    pub fn detect(&mut self, storage: &Storage, max_threads: usize) {
        if !self.has_sources() {
            return;
        }
        let moves = Moves { storage, starts: &self.starts };
        self.victims.fill(moves, self.teams);
        let jobs = &mut self.jobs[..self.used];
        let sources: usize = jobs.iter().map(|job| job.rows.len()).sum();
        threads::for_each(threads::choose(max_threads, sources * SOURCE_COST), jobs.iter_mut(), |job| {
            let spare = || self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
            let mut scratch = spare().pop().unwrap_or_default();
            dispatch!(Level::new(), simd => job.detect(simd, &self.victims, moves, &mut scratch));
            spare().push(scratch);
        });
    }

    /// Adds each touch to the step's hits, with its knock-back and its effects, and kills the sources that are used up.
    pub fn apply(&self, storage: &mut Storage, hits: &mut Hits) {
        for job in &self.jobs[..self.used] {
            let kind = storage.chunk(job.chunk).kind.clone();
            let Some(spec) = kind.contact() else { continue };
            let effect = spec.effect.as_ref().map(Effect::from);
            for touches in job.touches.chunk_by(|a, b| a.row == b.row) {
                hit_victims(storage, job.chunk, spec, effect.as_ref(), touches, hits);
                remember(storage, job.chunk, spec, touches);
                count_hits(&mut storage.chunk_mut(job.chunk).unit_mut(touches[0].row), spec, touches, hits);
            }
        }
    }

    /// Turns the homing units, and rotates those that point along their velocity. It comes after the step's deaths.
    pub fn turn(&self, storage: &mut Storage, index: &mut QueryIndex, hits: &Hits) {
        for job in &self.jobs[..self.used] {
            for turn in &job.turns {
                turn.apply(storage, index, hits, job.chunk, job.largest_turn);
            }
            let chunk = storage.chunk_mut(job.chunk);
            if !chunk.is_nodes() && chunk.kind.contact().is_some_and(|spec| spec.rotate_to_velocity) {
                for row in job.rows.clone() {
                    homing::rotate_to_velocity(&mut chunk.unit_mut(row));
                }
            }
        }
    }
}

impl Job {
    #[inline(always)]
    fn detect<S: Simd>(&mut self, simd: S, victims: &Victims, moves: Moves, scratch: &mut Scratch) {
        let chunk = moves.storage.chunk(self.chunk);
        let Some(spec) = chunk.kind.contact() else { return };
        let homes = spec.turn_rate > 0.0 && !chunk.is_nodes();
        let sources = &mut scratch.sources;
        sources.clear();
        for row in self.rows.clone().filter(|&row| is_source(&chunk.rows, row)) {
            sources.push(SourceMove::new(chunk.unit(row), &moves.starts[self.chunk], homes));
        }
        for sources in sources.chunks(SEARCHED_AT_ONCE) {
            let first = self.touches.len();
            scratch.touches.run(simd, chunk, sources, victims, moves, &mut self.touches);
            if !homes {
                continue;
            }
            let just_touched = if remembers_hits(spec) { &self.touches[first..] } else { &[] };
            let accepts = |row: usize, victim| {
                let own = &just_touched[just_touched.partition_point(|touch| touch.row < row)..];
                own.iter().take_while(|touch| touch.row == row).all(|touch| touch.victim != victim)
                    && may_hit(chunk.unit(row), victim)
            };
            for (row, search) in scratch.nearest.run(simd, sources, &scratch.touches.pairs, victims, moves, accepts) {
                self.turns.push(Turn::new(chunk.unit(row), search, self.largest_turn));
            }
        }
        if spec.rotate_to_velocity {
            Turn::find_rotations(&mut self.turns);
        }
    }
}

/// The touches are all those of one source, which is in the chunk with this index.
fn hit_victims(
    storage: &mut Storage,
    chunk: usize,
    spec: &ContactSpec,
    effect: Option<&Effect>,
    touches: &[Touch],
    hits: &mut Hits,
) {
    let unit = storage.chunk(chunk).unit(touches[0].row);
    let source = unit.id();
    let damage = unit.contact_damage();
    let carried = unit.rows.lists.carried_effects.get(unit.row).first().cloned();
    for touch in touches {
        hits.add(source, touch.victim, damage);
        if effect.is_none() && carried.is_none() && spec.knockback == 0.0 {
            continue;
        }
        let Some(mut victim) = storage.unit_mut(touch.victim) else { continue };
        for effect in effect.into_iter().chain(&carried) {
            effects::apply(&mut victim, effect);
        }
        if spec.knockback != 0.0 && !touch.victim.is_node() {
            let away = touch.offset.try_normalize().unwrap_or_else(|| any_direction(touch.victim.0 as u64));
            impulse::add(&mut victim, away * spec.knockback);
        }
    }
}

/// Adds the victims to those that the source may not hit again yet.
fn remember(storage: &mut Storage, chunk: usize, spec: &ContactSpec, touches: &[Touch]) {
    if !remembers_hits(spec) {
        return;
    }
    let (row, time_left) = (touches[0].row, time_left(spec.interval));
    let mut recent = std::mem::take(storage.chunk_mut(chunk).rows.lists.recent_hits.get_mut(row));
    if (recent.len() + touches.len()) / PRUNE_EVERY > recent.len() / PRUNE_EVERY {
        recent.retain(|hit| storage.unit(hit.victim).is_some());
    }
    recent.extend(touches.iter().map(|touch| RecentHit { victim: touch.victim, time_left }));
    recent.sort_by_key(|hit| hit.victim);
    *storage.chunk_mut(chunk).rows.lists.recent_hits.get_mut(row) = recent;
}

/// A source that has made its last hit goes back to where it made it, and dies there. If revived, it starts afresh.
fn count_hits(unit: &mut UnitMut, spec: &ContactSpec, touches: &[Touch], hits: &mut Hits) {
    if spec.max_hits == 0 {
        return;
    }
    let source = unit.read().id();
    let count = unit.rows.values.hit_count.get(unit.row).saturating_add(touches.len() as u32);
    if count < spec.max_hits {
        return unit.rows.values.hit_count.set(unit.row, count);
    }
    unit.rows.values.hit_count.set(unit.row, 0);
    unit.rows.lists.recent_hits.set(unit.row, &[]);
    if let Some(last) = touches.last().filter(|_| !source.is_node()) {
        unit.slide_to(last.point);
    }
    hits.kill(source);
}
