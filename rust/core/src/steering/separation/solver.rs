//! Finds each body's neighbors in the grid, and turns its contacts into a force.

use std::ops::Range;

use fearless_simd::{Level as Instructions, Simd, dispatch};

use super::contacts::{Contacts, SeparationForce, Tuning};
use super::neighbors::{NeighborBatch, Queue};
use super::vectors::{GROUP, Movers};
use crate::base::threads;
use crate::spatial::body_lanes::{Bodies, LANES};
use crate::spatial::hash_grid::{Body, HashGrid, Ring};

/// The most neighbors that a unit looks at in a row of cells: this many, and [`PER_CELL`] more for each cell.
pub(super) const PER_RUN: usize = 12;
const PER_CELL: usize = 5;

const BODIES_PER_JOB: usize = 128 * LANES;

/// Gives `forces` one entry for each body that is in a level.
pub(super) fn solve(
    grid: &HashGrid,
    instructions: Instructions,
    tuning: Tuning,
    threads: usize,
    forces: &mut Vec<SeparationForce>,
) {
    forces.resize(grid.levels.iter().map(|level| level.count).sum(), SeparationForce::default());
    let mut first = 0;
    for (level, count) in grid.levels.iter().map(|level| level.count).enumerate() {
        let jobs = (first..).step_by(BODIES_PER_JOB).zip(forces[first..][..count].chunks_mut(BODIES_PER_JOB));
        threads::for_each(threads.min(count.div_ceil(BODIES_PER_JOB)), jobs, |(first, forces)| {
            dispatch!(instructions, simd => solve_run(simd, grid, level, first, tuning, forces));
        });
        first += count;
    }
}

/// At most `most` bodies of a run: those round `middle` if the run holds it, and else a part chosen by `middle`, so
/// that different units of a heap sample different neighbors.
#[inline(always)]
fn window(run: Range<usize>, middle: usize, most: usize) -> Range<usize> {
    if run.len() <= most {
        return run;
    }
    let middle = if run.contains(&middle) { middle } else { run.start + middle % run.len() };
    let start = middle.saturating_sub(most / 2).clamp(run.start, run.end - most);
    start..start + most
}

/// Works out the forces of the units from `first` on, which are all of one level.
#[inline(always)]
fn solve_run<S: Simd>(
    simd: S,
    grid: &HashGrid,
    own_level: usize,
    first: usize,
    tuning: Tuning,
    forces: &mut [SeparationForce],
) {
    let ring = grid.ring(own_level);
    let mut queue = [Body::default(); _];
    for (first, forces) in (first..).step_by(LANES).zip(forces.chunks_mut(LANES)) {
        let end = first + forces.len();
        let middle = end.min(first + GROUP);
        let low = contacts_in_level(simd, grid, &ring, first..middle, &mut queue);
        let high = if middle < end {
            contacts_in_level(simd, grid, &ring, middle..end, &mut queue)
        } else {
            Contacts::none(simd)
        };
        let mut contacts = Contacts::of_groups([low, high]);
        if grid.levels.len() > 1 {
            for lane in 0..forces.len() {
                if let Some(more) = contacts_across_levels(simd, grid, own_level, first + lane) {
                    contacts.add_to_lane(lane, &more);
                }
            }
        }
        contacts.write_forces(&Movers::from_halves(simd, grid, first, first + GROUP), first, tuning, forces);
    }
}

/// Bodies that are adjacent in the grid share their three runs of neighbors, so a whole group is tested at once.
#[inline(always)]
fn contacts_in_level<S: Simd>(
    simd: S,
    grid: &HashGrid,
    ring: &Ring,
    group: Range<usize>,
    queue: &mut Queue,
) -> Contacts<S> {
    let level = &ring.level;
    let mut batch = NeighborBatch::new(simd, grid, group.start, queue);
    let left = level.bucket(grid.bodies[group.start].centre);
    let width = (level.bucket(grid.bodies[group.end - 1].centre).wrapping_sub(left) & level.mask) + 3;
    let corner = left.wrapping_sub(level.stride + 1);
    let is_whole_ring = width > level.mask / 5;
    if !is_whole_ring && ring.rows(corner, width).is_some_and(|runs| batch.start_with_short(runs)) {
        return batch.finish();
    }
    let (rows, width) = if is_whole_ring { (1, level.mask + 1) } else { (3, width) };
    let middle = group.start + GROUP / 2;
    let most = if level.is_merged { usize::MAX } else { PER_RUN + PER_CELL * width as usize };
    for row in 0..rows {
        let [run, wrapped] = ring.runs(corner.wrapping_add(row * level.stride), width);
        batch.add(window(run, middle, most));
        if !wrapped.is_empty() {
            std::hint::cold_path();
            batch.add(window(wrapped, middle, most));
        }
    }
    batch.finish()
}

/// One unit's contacts with the other levels, if any of their units is near.
#[inline(always)]
fn contacts_across_levels<S: Simd>(simd: S, grid: &HashGrid, own_level: usize, index: usize) -> Option<Contacts<S>> {
    let Body { centre, radius, .. } = grid.bodies[index];
    let mut found = None;
    for (other, level) in grid.levels.iter().enumerate().filter(|&(other, _)| other != own_level) {
        // The limit rises with how outnumbered the larger level is, so the total work stays linear in the count.
        let reach = if other < own_level { 1 } else { level.reach(radius) };
        let most = if level.is_merged { 4 } else { 1 } * 2 * PER_RUN
            + if other < own_level { 0 } else { 4 * level.count / grid.levels[own_level].count };
        grid.ring(other).visit_runs(
            centre,
            reach,
            #[inline(always)]
            |run, rows| {
                let unit = Movers::one(simd, grid, index);
                let contacts = found.get_or_insert(Contacts::none(simd));
                let run = window(run, index, most.saturating_mul(rows));
                for first in run.clone().step_by(LANES) {
                    contacts.add(&unit, &Bodies::some(simd, &grid.bodies, first, run.end - first));
                }
            },
        );
    }
    found
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::super::contacts::DAMPING;
    use super::*;
    use crate::spatial::hash_grid::Circles;

    /// Walkers of mixed sizes and weights, of which one in ten stands on another's very spot.
    fn mixed_crowd(seed: u64, count: usize, across: f32) -> HashGrid {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut centres, mut velocities, mut radii, mut inverse_masses) = (vec![], vec![], vec![], vec![]);
        let mut spot = Vec2::ZERO;
        for _ in 0..count {
            spot = if rng.u8(..10) == 0 { spot } else { (Vec2::new(rng.f32(), rng.f32()) - 0.5) * across };
            centres.push(spot);
            radii.push([8.0, 8.0, 7.0, 5.0, 2.0, 30.0][rng.usize(..6)]);
            inverse_masses.push([1.0, 1.0, 0.1, 7.0, f32::INFINITY][rng.usize(..5)].recip());
            velocities.push(Vec2::from_angle(rng.f32() * 7.0) * f32::from(rng.u8(..3)) * 50.0);
        }
        let mut grid = HashGrid::default();
        let circles =
            Circles { centres: &centres, velocities: &velocities, radii: &radii, inverse_masses: &inverse_masses };
        grid.fill([circles].into_iter());
        grid
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        for (seed, count, across) in [(1, 5, 20.0), (2, 3001, 2000.0), (3, 2000, 60.0)] {
            let grid = mixed_crowd(seed, count, across);
            let [plain, best] = [Instructions::baseline(), Instructions::new()].map(|instructions| {
                let mut forces = Vec::new();
                solve(&grid, instructions, Tuning::new(0.7, 0.02), 1, &mut forces);
                let bits = |force: &SeparationForce| [force.push.x, force.push.y, force.blocked].map(f32::to_bits);
                forces.iter().map(bits).collect::<Vec<_>>()
            });
            assert!(plain.iter().any(|bits| bits[0] != 0) && plain == best, "seed {seed}");
        }
    }

    #[test]
    fn each_contact_is_counted_once() {
        for seed in 0..200 {
            let count = 1 + seed as usize * 3;
            let grid = mixed_crowd(seed, count, 70.0 * (count as f32).sqrt());
            let mut forces = Vec::new();
            solve(&grid, Instructions::new(), Tuning::new(1.0, 1.0), 1, &mut forces);
            let bodies = &grid.bodies[..count];
            for ((own, force), velocity) in bodies.iter().zip(&forces).zip(&grid.velocities) {
                let (mut push, mut shares, mut heaped) = (Vec2::ZERO, 0.0, 0);
                for other in bodies.iter().filter(|other| own.centre.distance(other.centre) < own.radius + other.radius)
                {
                    let (away, share) =
                        (own.centre - other.centre, own.inverse_mass / (own.inverse_mass + other.inverse_mass));
                    push += away.normalize_or_zero() * (own.radius + other.radius - away.length()) * share;
                    (shares, heaped) = (shares + share, heaped + u32::from(away == Vec2::ZERO));
                }
                if own.inverse_mass == 0.0 {
                    assert_eq!(force.push, Vec2::ZERO, "seed {seed}");
                } else if heaped == 1 && *velocity == Vec2::ZERO {
                    let want = push / (1.0 + DAMPING * (shares - 1.0)).max(1.0);
                    assert!(force.push.distance(want) < 0.02, "seed {seed}: {} is not {want}", force.push);
                }
            }
        }
    }
}
