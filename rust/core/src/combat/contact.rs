//! Contact: finds whom each bullet, aura, spike or pick-up touches during a step.
//!
//! Both units' moves count, so no speed skips a victim. Each source sees the victims that were alive before any of the
//! step's hits, so sources do not depend on each other, and are searched for on any thread.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, Simd, dispatch};
use glam::Vec2;

use super::effects;
use super::homing::Turns;
use super::nearest_victim::NearestSearch;
use super::recent_hits::{RecentHits, is_source, remembers_hits};
use super::touches::{SourceMove, Touch, TouchSearch};
use super::victims::{Moves, Victims};
use super::{Hits, homing};
use crate::base::hash::any_direction;
use crate::base::threads;
use crate::base::time::{Ticks, seconds};
use crate::kind::ContactSpec;
use crate::spatial::QueryIndex;
use crate::spatial::grid_search::SEARCHES;
use crate::steering::impulse;
use crate::storage::list::{Effect, ListColumn, RecentHit};
use crate::storage::{Chunk, Storage, UnitMut};

/// How many sources one thread takes at a time.
const JOB_ROWS: usize = 128;

/// How many rows of a plain step cost as much as one source.
const SOURCE_COST: usize = 40;

/// Some rows of one chunk of sources, and what was found for them.
#[derive(Debug, Default)]
struct Job {
    chunk: usize,
    rows: Range<usize>,
    /// By row, and for each row in the order met.
    touches: Vec<Touch>,
    /// See [`homing::largest_turn`].
    largest_turn: Vec2,
    turns: Turns,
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
    /// During the search: each chunk of sources' index, its number of rows, and its recent hits.
    taken: Vec<(usize, usize, ListColumn<RecentHit>)>,
    /// What no thread is using.
    scratch: Mutex<Vec<Scratch>>,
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

    /// Finds and remembers the step's touches, and what homing units turn to. It comes after all units have moved.
    pub fn detect(&mut self, storage: &mut Storage, max_threads: usize) {
        if !self.has_sources() {
            return;
        }
        let jobs = &mut self.jobs[..self.used];
        let take_lists = |job: &Job| {
            let rows = &mut storage.chunk_mut(job.chunk).rows;
            (job.chunk, rows.len(), std::mem::take(&mut rows.lists.recent_hits))
        };
        self.taken.extend(jobs.iter().filter(|job| job.rows.start == 0).map(take_lists));

        let moves = Moves { storage, starts: &self.starts };
        self.victims.fill(moves, self.teams);
        let threads = threads::choose(max_threads, jobs.iter().map(|job| job.rows.len() * SOURCE_COST).sum());
        let lists = self.taken.iter_mut().flat_map(|(_, rows, lists)| lists.dense(*rows).chunks_mut(JOB_ROWS));
        threads::for_each(threads, jobs.iter_mut().zip(lists), |(job, lists)| {
            let spare = || self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
            let mut scratch = spare().pop().unwrap_or_default();
            let recent = RecentHits { first_row: job.rows.start, lists };
            dispatch!(Level::new(), simd => job.detect(simd, &self.victims, moves, recent, &mut scratch));
            spare().push(scratch);
        });
        for (chunk, _, lists) in self.taken.drain(..) {
            storage.chunk_mut(chunk).rows.lists.recent_hits = lists;
        }
    }

    /// Adds each touch to the step's hits, with its knock-back and its effects, and kills the sources that are used up.
    pub fn apply(&self, storage: &mut Storage, hits: &mut Hits) {
        for job in &self.jobs[..self.used] {
            let kind = storage.chunk(job.chunk).kind.clone();
            let Some(spec) = kind.contact() else { continue };
            let effect = spec.effect.as_ref().map(Effect::from);
            for touches in job.touches.chunk_by(|a, b| a.row == b.row) {
                hit_victims(storage, job.chunk, spec, effect.as_ref(), touches, hits);
                count_hits(&mut storage.chunk_mut(job.chunk).unit_mut(touches[0].row), spec, touches, hits);
            }
        }
    }

    /// Turns the homing units, and rotates those that point along their velocity. It comes after the step's deaths.
    pub fn turn(&self, storage: &mut Storage, index: &mut QueryIndex, hits: &Hits) {
        for job in &self.jobs[..self.used] {
            let mut is_turned = [false; JOB_ROWS];
            job.turns
                .apply(storage, index, hits, (job.chunk, job.largest_turn), |row| is_turned[row % JOB_ROWS] = true);
            let chunk = storage.chunk_mut(job.chunk);
            if !chunk.is_nodes() && chunk.kind.contact().is_some_and(|spec| spec.rotate_to_velocity) {
                for row in job.rows.clone().filter(|row| !is_turned[row % JOB_ROWS]) {
                    homing::rotate_to_velocity(&mut chunk.unit_mut(row));
                }
            }
        }
    }
}

impl Job {
    #[inline(always)]
    fn detect<S: Simd>(
        &mut self,
        simd: S,
        victims: &Victims,
        moves: Moves,
        mut recent: RecentHits,
        scratch: &mut Scratch,
    ) {
        let chunk = moves.storage.chunk(self.chunk);
        let Some(spec) = chunk.kind.contact() else { return };
        let homes = spec.turn_rate > 0.0 && !chunk.is_nodes();
        let sources = &mut scratch.sources;
        sources.clear();
        for row in self.rows.clone().filter(|&row| is_source(&chunk.rows, row)) {
            recent.prefetch(row);
            sources.push(SourceMove::new(chunk.unit(row), &moves.starts[self.chunk], homes));
        }
        for sources in sources.chunks(SEARCHES) {
            scratch.touches.run(simd, (chunk, &recent), sources, victims, moves, &mut self.touches);
            if homes {
                for (row, search) in scratch.nearest.run(simd, &recent, sources, &scratch.touches, victims, moves) {
                    self.turns.add(chunk.unit(row), search);
                }
            }
        }
        self.turns.work_out(self.largest_turn, spec.rotate_to_velocity);
        if remembers_hits(spec) {
            for touches in self.touches.chunk_by(|a, b| a.row == b.row) {
                recent.add(moves.storage, spec, touches[0].row, touches.iter().map(|touch| touch.victim));
            }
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
