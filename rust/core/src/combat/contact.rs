//! Contact: finds whom each bullet, aura, spike or pick-up touches during a step.
//!
//! Both units' moves count, so no speed skips a victim. Each source sees the victims that were alive before any of the
//! step's hits, so sources do not depend on each other, and are searched for on any thread.

use std::ops::Range;

use glam::Vec2;

use super::effects::{self, after_step, time_left};
use super::victims::{MovingCircle, Victims};
use super::{Hits, homing};
use crate::base::hash::any_direction;
use crate::base::id::UnitId;
use crate::base::simd::vectorised;
use crate::base::threads;
use crate::base::time::{Ticks, seconds};
use crate::kind::ContactSpec;
use crate::spatial::QueryIndex;
use crate::steering::impulse;
use crate::storage::flags::unit;
use crate::storage::list::{Effect, RecentHit};
use crate::storage::{Chunk, Rows, Storage, Unit};

/// How many sources one thread takes at a time.
const JOB_ROWS: usize = 256;

/// How many rows of a plain step cost as much as one source.
const SOURCE_COST: usize = 40;

/// A source's list of recent hits is cleared of despawned units each time it grows past a multiple of this.
const PRUNE_EVERY: usize = 64;

#[derive(Debug, Clone, Copy)]
struct Touch {
    /// The source's row.
    row: usize,
    victim: UnitId,
    /// How far through the step they met.
    fraction: f64,
    /// Where the source's centre was then, and the offset from there to the victim's.
    point: Vec2,
    offset: Vec2,
}

/// Some rows of one chunk of sources, and what was found for them.
#[derive(Debug, Default)]
struct Job {
    chunk: usize,
    rows: Range<usize>,
    /// By row, and for each row in the order met.
    touches: Vec<Touch>,
    /// Each homing row, and what it turns to.
    searches: Vec<(usize, homing::Search)>,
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
}

/// Whether a row's contact is active.
#[inline(always)]
fn is_source(rows: &Rows, row: usize) -> bool {
    !rows.has(row, unit::DESPAWNED | unit::DEAD | unit::PAUSED)
}

/// Whether a source may hit this unit, if that is on the right team.
#[inline]
pub(super) fn may_hit(source: Unit, victim: UnitId) -> bool {
    let recent = source.rows.lists.recent_hits.get(source.row);
    victim != source.id() && recent.binary_search_by_key(&victim, |hit| hit.victim).is_err()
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
        for index in storage.chunk_indexes().filter(|_| step != 0) {
            let chunk = storage.chunk(index);
            let Some(contact) = chunk.kind.contact() else { continue };
            let teams = chunk.rows.values.hit_teams.stored().map(|teams| teams.unwrap_or(contact.teams));
            self.teams |= teams.fold(0, |all, teams| all | teams);
            for first in (0..chunk.rows.len()).step_by(JOB_ROWS) {
                self.add_job(index, first..chunk.rows.len().min(first + JOB_ROWS));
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

    fn add_job(&mut self, chunk: usize, rows: Range<usize>) {
        self.jobs.resize_with(self.jobs.len().max(self.used + 1), Job::default);
        let job = &mut self.jobs[self.used];
        job.chunk = chunk;
        job.rows = rows;
        job.touches.clear();
        job.searches.clear();
        self.used += 1;
    }

    /// Finds the step's touches, and what homing units turn to. It comes after all units have moved.
    pub fn detect(&mut self, storage: &Storage, max_threads: usize) {
        if self.teams == 0 {
            return;
        }
        self.victims.clear(self.teams);
        for index in storage.chunk_indexes() {
            self.victims.add(&storage.chunk(index).rows, &self.starts[index], self.teams);
        }
        self.victims.build_grids();
        let jobs = &mut self.jobs[..self.used];
        let sources: usize = jobs.iter().map(|job| job.rows.len()).sum();
        threads::for_each(threads::choose(max_threads, sources * SOURCE_COST), jobs.iter_mut(), |job| {
            let chunk = job.chunk;
            run_job(job, storage.chunk(chunk), &self.starts[chunk], &self.victims);
        });
    }

    /// Adds each touch to the step's hits, with its knock-back and its effects, and kills the sources that are used up.
    pub fn apply(&self, storage: &mut Storage, hits: &mut Hits) {
        for job in &self.jobs[..self.used] {
            let kind = storage.chunk(job.chunk).kind.clone();
            let Some(spec) = kind.contact() else { continue };
            let effect = spec.effect.as_ref().map(Effect::from);
            for touches in job.touches.chunk_by(|a, b| a.row == b.row) {
                let source = storage.chunk(job.chunk).rows.ids[touches[0].row];
                hit_victims(storage, source, spec, effect.as_ref(), touches, hits);
                remember(storage, source, spec, touches);
                count_hits(storage, source, spec, touches, hits);
            }
        }
    }

    /// Turns the homing units, and rotates those that point along their velocity. It comes after the step's deaths.
    pub fn turn(&self, storage: &mut Storage, index: &mut QueryIndex, hits: &Hits, step: Ticks) {
        for job in &self.jobs[..self.used] {
            let Some(most) = storage.chunk(job.chunk).kind.contact().map(|spec| homing::largest_turn(spec, step))
            else {
                continue;
            };
            for &(row, search) in &job.searches {
                if let Some(target) = homing::finish_search(storage, index, hits, job.chunk, row, search) {
                    homing::turn(&mut storage.chunk_mut(job.chunk).unit_mut(row), target, most);
                }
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

vectorised! {
    fn run_job(job: &mut Job, chunk: &Chunk, starts: &[Vec2], victims: &Victims) {
        job.detect(chunk, starts, victims);
    }
}

impl Job {
    #[inline(always)]
    fn detect(&mut self, chunk: &Chunk, starts: &[Vec2], victims: &Victims) {
        let Some(spec) = chunk.kind.contact() else { return };
        for row in self.rows.clone().filter(|&row| is_source(&chunk.rows, row)) {
            let source = chunk.unit(row);
            let circle =
                MovingCircle { id: source.id(), start: starts[row], end: source.position(), radius: source.radius() };
            let first = self.touches.len();
            for team in victims.of(source.hit_teams()) {
                team.visit_near(
                    &circle,
                    #[inline(always)]
                    |victim| {
                        if let Some(fraction) = circle.first_touch(victim).filter(|_| may_hit(source, victim.id)) {
                            let point = circle.at(fraction);
                            let offset = victim.at(fraction) - point;
                            self.touches.push(Touch { row, victim: victim.id, fraction, point, offset });
                        }
                    },
                );
            }
            if self.touches.len() == first && spec.turn_rate == 0.0 {
                continue;
            }
            // Neither number is negative, so their bits sort as they do.
            self.touches[first..].sort_unstable_by_key(|touch| {
                (touch.fraction.to_bits(), touch.offset.length_squared().to_bits(), touch.victim)
            });
            if spec.max_hits > 0 {
                let hits_left = spec.max_hits.saturating_sub(chunk.rows.values.hit_count.get(row)).max(1);
                self.touches.truncate(first + hits_left as usize);
            }
            if spec.turn_rate > 0.0 && !chunk.is_nodes() && source.velocity() != Vec2::ZERO {
                let touched = |victim| self.touches[first..].iter().any(|touch| touch.victim == victim);
                let accepts = |victim| may_hit(source, victim) && !(spec.interval > 0.0 && touched(victim));
                self.searches.push((row, homing::search_nearby(source, victims, accepts)));
            }
        }
    }
}

fn hit_victims(
    storage: &mut Storage,
    source: UnitId,
    spec: &ContactSpec,
    effect: Option<&Effect>,
    touches: &[Touch],
    hits: &mut Hits,
) {
    let Some(unit) = storage.unit(source) else { return };
    let damage = unit.contact_damage();
    let carried = unit.rows.lists.carried_effects.get(unit.row).first().cloned();
    for touch in touches {
        hits.add(source, touch.victim, damage);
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
fn remember(storage: &mut Storage, source: UnitId, spec: &ContactSpec, touches: &[Touch]) {
    let time_left = time_left(spec.interval);
    let Some(unit) = storage.unit_mut(source).filter(|_| time_left > 0) else { return };
    let mut recent = std::mem::take(unit.rows.lists.recent_hits.get_mut(unit.row));
    if (recent.len() + touches.len()) / PRUNE_EVERY > recent.len() / PRUNE_EVERY {
        recent.retain(|hit| storage.unit(hit.victim).is_some());
    }
    recent.extend(touches.iter().map(|touch| RecentHit { victim: touch.victim, time_left }));
    recent.sort_by_key(|hit| hit.victim);
    if let Some(unit) = storage.unit_mut(source) {
        *unit.rows.lists.recent_hits.get_mut(unit.row) = recent;
    }
}

/// A source that has made its last hit goes back to where it made it, and dies there. If revived, it starts afresh.
fn count_hits(storage: &mut Storage, source: UnitId, spec: &ContactSpec, touches: &[Touch], hits: &mut Hits) {
    let Some(mut unit) = storage.unit_mut(source).filter(|_| spec.max_hits > 0) else { return };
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
