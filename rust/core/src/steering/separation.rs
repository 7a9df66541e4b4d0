//! Works out how far each unit's neighbors push it, and how much of its stride they deny it.
//!
//! Every unit reads the others where the step found them, so no result depends on the order of the work. Pushes alone
//! cannot hold a deep crowd apart, as the pressure of those who walk in adds up towards its middle. So a unit under
//! orders also slows as it sinks into those ahead, and the crowd comes to rest at about its proper size.

use std::ops::Range;

use fearless_simd::{Level as Instructions, Simd, dispatch};
use glam::Vec2;

use super::contacts::{Contacts, SeparationForce, Tuning};
use super::lanes::{Bodies, GROUP, LANES, Movers};
use super::neighbors::{NeighborBatch, Queue};
use crate::base::threads;
use crate::spatial::hash_grid::{Body, Grid, Ring};
use crate::storage::Storage;

/// The most neighbors that a unit looks at in a row of cells: this many, and [`PER_CELL`] more for each cell.
const PER_RUN: usize = 12;
const PER_CELL: usize = 5;

/// Units per job.
const SHARE: usize = 128 * LANES;

#[derive(Debug, Default)]
pub(crate) struct Separation {
    grid: Grid,
    /// For each unit of the grid.
    jostles: Vec<SeparationForce>,
}

impl Separation {
    pub fn solve(&mut self, world: &Storage, strength: f32, seconds: f32, threads: usize) {
        self.grid.fill(world);
        self.jostle_all(Instructions::new(), Tuning::new(strength, seconds), threads);
    }

    fn jostle_all(&mut self, instructions: Instructions, tuning: Tuning, threads: usize) {
        let grid = &self.grid;
        self.jostles.resize(grid.levels.iter().map(|level| level.count).sum(), SeparationForce::default());
        let mut first = 0;
        for (level, count) in grid.levels.iter().map(|level| level.count).enumerate() {
            let jobs = (first..).step_by(SHARE).zip(self.jostles[first..][..count].chunks_mut(SHARE));
            let threads = threads.min(count.div_ceil(SHARE));
            threads::for_each(threads, jobs, |(first, jostles)| {
                dispatch!(instructions, simd => jostle(simd, grid, level, first, tuning, jostles));
            });
            first += count;
        }
    }

    /// The jostles of a chunk's rows from `first` on.
    #[inline(always)]
    pub fn jostles(&self, chunk: usize, first: usize) -> impl Iterator<Item = SeparationForce> {
        let jostle = |&place: &u32| self.jostles.get(place as usize).copied().unwrap_or_default();
        self.grid.places(chunk)[first..].iter().map(jostle)
    }

    /// Whether a circle on this spot would overlap a unit other than the one at `own`.
    pub fn is_taken(&self, spot: Vec2, radius: f32, own: Vec2) -> bool {
        let (grid, mut taken) = (&self.grid, false);
        for (rank, level) in grid.levels.iter().enumerate() {
            let reach = level.reach(radius * 0.999).min(8);
            around(&grid.ring(rank), spot, reach, |run, rows| {
                taken = taken
                    || run.take(2 * PER_RUN * reach as usize * rows).any(|at| {
                        let (centre, apart) = (grid.bodies[at].centre, radius + grid.bodies[at].radius);
                        centre != own && centre.distance_squared(spot) < apart * apart
                    });
            });
        }
        taken
    }
}

/// Visits the runs of units that lie within `reach` cells of a point, and that are not empty, each with how many
/// rows of cells it stands for.
#[inline(always)]
fn around(ring: &Ring, point: Vec2, reach: u32, mut visit: impl FnMut(Range<usize>, usize)) {
    let (level, side, buckets) = (&ring.level, 2 * reach + 1, ring.level.mask + 1);
    // Rows any wider and more than this could meet in the ring, and count a unit twice.
    let whole = 4 * u64::from(side) * u64::from(side) >= u64::from(buckets);
    let (rows, width) = if whole { (1, buckets) } else { (side, side) };
    let corner = level.bucket(point).wrapping_sub(level.stride.wrapping_add(1).wrapping_mul(reach));
    for row in 0..rows {
        for run in ring.runs(corner.wrapping_add(row.wrapping_mul(level.stride)), width) {
            if !run.is_empty() {
                visit(run, (side / rows) as usize);
            }
        }
    }
}

/// At most `most` units of a run: those about `middle`, or else a part that differs from one `middle` to the next.
#[inline(always)]
fn window(run: Range<usize>, middle: usize, most: usize) -> Range<usize> {
    if run.len() <= most {
        return run;
    }
    let middle = if run.contains(&middle) { middle } else { run.start + middle % run.len() };
    let start = middle.saturating_sub(most / 2).clamp(run.start, run.end - most);
    start..start + most
}

/// Works out the jostles of the units from `first` on, which are all of one level.
#[inline(always)]
fn jostle<S: Simd>(simd: S, grid: &Grid, rank: usize, first: usize, tuning: Tuning, jostles: &mut [SeparationForce]) {
    let (ring, mut queue) = (grid.ring(rank), [Body::default(); _]);
    for (first, jostles) in (first..).step_by(LANES).zip(jostles.chunks_mut(LANES)) {
        let (mut groups, end) = ([Contacts::none(simd); 2], first + jostles.len());
        for (first, contacts) in (first..end).step_by(GROUP).zip(&mut groups) {
            *contacts = meet_own_size(simd, grid, &ring, first..end.min(first + GROUP), &mut queue);
        }
        let mut contacts = Contacts::of_groups(groups);
        if grid.levels.len() > 1 {
            for lane in 0..jostles.len() {
                if let Some(more) = meet_other_sizes(simd, grid, rank, first + lane) {
                    contacts.add_to_lane(lane, &more);
                }
            }
        }
        contacts.settle(&Movers::from_halves(simd, grid, first, first + GROUP), first, tuning, jostles);
    }
}

/// Units that follow each other in the grid share their three runs of neighbors, which meet the whole group at once.
#[inline(always)]
fn meet_own_size<S: Simd>(simd: S, grid: &Grid, ring: &Ring, group: Range<usize>, queue: &mut Queue) -> Contacts<S> {
    let (level, mut meeting) = (&ring.level, NeighborBatch::new(simd, grid, group.start, queue));
    let left = level.bucket(grid.bodies[group.start].centre);
    let width = (level.bucket(grid.bodies[group.end - 1].centre).wrapping_sub(left) & level.mask) + 3;
    let (rows, width) = if width > level.mask / 5 { (1, level.mask + 1) } else { (3, width) };
    let (middle, most) = (group.start + GROUP / 2, PER_RUN + PER_CELL * width as usize);
    for row in 0..rows {
        let [run, wrapped] = ring.runs(left.wrapping_sub(level.stride + 1).wrapping_add(row * level.stride), width);
        meeting.add(window(run, middle, most));
        if !wrapped.is_empty() {
            std::hint::cold_path();
            meeting.add(window(wrapped, middle, most));
        }
    }
    meeting.finish()
}

/// One unit's contacts with the other levels, if any of their units is near.
#[inline(always)]
fn meet_other_sizes<S: Simd>(simd: S, grid: &Grid, rank: usize, place: usize) -> Option<Contacts<S>> {
    let (Body { centre, radius, .. }, mut met) = (grid.bodies[place], None);
    for (other, level) in grid.levels.iter().enumerate().filter(|&(other, _)| other != rank) {
        // A few giants may look at many; all of them together look at each small unit only a few times a row.
        let reach = if other < rank { 1 } else { level.reach(radius) };
        let most = 2 * PER_RUN + if other < rank { 0 } else { 4 * level.count / grid.levels[rank].count };
        around(
            &grid.ring(other),
            centre,
            reach,
            #[inline(always)]
            |run, rows| {
                let (unit, contacts) = (Movers::one(simd, grid, place), met.get_or_insert(Contacts::none(simd)));
                let run = window(run, place, most.saturating_mul(rows));
                for first in run.clone().step_by(LANES) {
                    contacts.add(&unit, &Bodies::some(simd, &grid.bodies, first, run.end - first));
                }
            },
        );
    }
    met
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steering::contacts::DAMPING;
    use crate::{Kind, KindSpec, Prefab, UnitId};

    /// Walkers of mixed sizes and weights, of which one in ten stands on another's very spot.
    fn mixed_crowd(seed: u64, count: usize, across: f32) -> Storage {
        let (mut rng, mut world) = (fastrand::Rng::with_seed(seed), Storage::new(0));
        let prefab = Prefab::new(1, Kind::new(KindSpec::default()).unwrap());
        let (mut spot, mut id) = (Vec2::ZERO, [UnitId::NONE]);
        for _ in 0..count {
            spot = if rng.u8(..10) == 0 { spot } else { (Vec2::new(rng.f32(), rng.f32()) - 0.5) * across };
            world.spawn(&prefab, &[spot], &mut id).unwrap();
            let mut unit = world.unit_mut(id[0]).unwrap();
            unit.set_radius([8.0, 8.0, 7.0, 5.0, 2.0, 30.0][rng.usize(..6)]);
            unit.set_mass([1.0, 1.0, 0.1, 7.0, f32::INFINITY][rng.usize(..5)]);
            unit.set_velocity(Vec2::from_angle(rng.f32() * 7.0) * f32::from(rng.u8(..3)) * 50.0);
        }
        world
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        for (seed, count, across) in [(1, 5, 20.0), (2, 3001, 2000.0), (3, 2000, 60.0)] {
            let mut separation = Separation::default();
            separation.grid.fill(&mixed_crowd(seed, count, across));
            let [plain, best] = [Instructions::baseline(), Instructions::new()].map(|instructions| {
                separation.jostle_all(instructions, Tuning::new(0.7, 0.02), 1);
                let bits = |jostle: &SeparationForce| [jostle.push.x, jostle.push.y, jostle.blocked].map(f32::to_bits);
                separation.jostles.iter().map(bits).collect::<Vec<_>>()
            });
            assert!(plain.iter().any(|bits| bits[0] != 0) && plain == best, "seed {seed}");
        }
    }

    #[test]
    fn each_contact_is_counted_once() {
        for seed in 0..200 {
            let count = 1 + seed as usize * 3;
            let mut separation = Separation::default();
            separation.solve(&mixed_crowd(seed, count, 70.0 * (count as f32).sqrt()), 1.0, 1.0, 1);
            let bodies = &separation.grid.bodies[..count];
            for ((own, jostle), velocity) in bodies.iter().zip(&separation.jostles).zip(&separation.grid.velocity) {
                let (mut push, mut shares, mut heaped) = (Vec2::ZERO, 0.0, 0);
                for other in bodies.iter().filter(|other| own.centre.distance(other.centre) < own.radius + other.radius)
                {
                    let (away, share) = (own.centre - other.centre, own.give / (own.give + other.give));
                    push += away.normalize_or_zero() * (own.radius + other.radius - away.length()) * share;
                    (shares, heaped) = (shares + share, heaped + u32::from(away == Vec2::ZERO));
                }
                if own.give == 0.0 {
                    assert_eq!(jostle.push, Vec2::ZERO, "seed {seed}");
                } else if heaped == 1 && *velocity == Vec2::ZERO {
                    let want = push / (1.0 + DAMPING * (shares - 1.0)).max(1.0);
                    assert!(jostle.push.distance(want) < 0.02, "seed {seed}: {} is not {want}", jostle.push);
                }
            }
        }
    }
}
