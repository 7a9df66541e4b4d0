//! Works out how far each unit's neighbours push it, and how much of its stride they deny it.
//!
//! Every unit reads the others where the step found them, so no result depends on the order of the work. Pushes alone
//! cannot hold a deep crowd apart, as the pressure of those who walk in adds up towards its middle. So a unit under
//! orders also slows as it sinks into those ahead, and the crowd comes to rest at about its proper size.

use std::ops::Range;

use glam::Vec2;

use super::contacts::{Bodies, Contacts, Jostle, LANES, Tuning};
use super::grid::{Grid, Level};
use crate::simd::vectorised;
use crate::threads;
use crate::world::World;

/// The most neighbours that a unit looks at in a row of cells: this many, and [`PER_CELL`] more for each cell.
const PER_RUN: usize = 12;
const PER_CELL: usize = 5;

/// Groups of [`LANES`] units per job.
const SHARE: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Separation {
    grid: Grid,
    /// For each unit of the grid.
    jostles: Vec<Jostle>,
}

impl Separation {
    pub fn solve(&mut self, world: &World, strength: f32, seconds: f32, threads: usize) {
        self.grid.fill(world);
        let (grid, tuning) = (&self.grid, Tuning::new(strength, seconds));
        self.jostles.resize(grid.levels.iter().map(|level| level.count).sum(), Jostle::default());
        let mut first = 0;
        for (level, count) in grid.levels.iter().map(|level| level.count).enumerate() {
            let jobs = (first..).step_by(SHARE * LANES).zip(self.jostles[first..][..count].chunks_mut(SHARE * LANES));
            let threads = threads.min(count.div_ceil(SHARE * LANES));
            threads::for_each(threads, jobs, |(first, jostles)| jostle(grid, level, first, tuning, jostles));
            first += count;
        }
    }

    /// The jostles of a chunk's rows from `first` on.
    #[inline(always)]
    pub fn jostles(&self, chunk: usize, first: usize) -> impl Iterator<Item = Jostle> {
        let jostle = |&place: &u32| self.jostles.get(place as usize).copied().unwrap_or_default();
        self.grid.places(chunk)[first..].iter().map(jostle)
    }

    /// Whether a circle on this spot would overlap a unit other than the one at `own`.
    pub fn is_taken(&self, spot: Vec2, radius: f32, own: Vec2) -> bool {
        let (grid, mut taken) = (&self.grid, false);
        for level in &grid.levels {
            let reach = level.reach(radius * 0.999).min(8);
            around(grid, level, spot, reach, |run, rows| {
                taken = taken
                    || run.take(2 * PER_RUN * reach as usize * rows).any(|at| {
                        let (centre, apart) = (grid.centre(at), radius + grid.radius[at]);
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
fn around(grid: &Grid, level: &Level, point: Vec2, reach: u32, mut visit: impl FnMut(Range<usize>, usize)) {
    let (side, ring) = (2 * reach + 1, level.mask + 1);
    // Rows any wider and more than this could meet in the ring, and count a unit twice.
    let whole = 4 * u64::from(side) * u64::from(side) >= u64::from(ring);
    let (rows, width) = if whole { (1, ring) } else { (side, side) };
    let corner = level.bucket(point).wrapping_sub(level.stride.wrapping_add(1).wrapping_mul(reach));
    for row in 0..rows {
        for run in grid.run(level, corner.wrapping_add(row.wrapping_mul(level.stride)), width) {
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

vectorised! {
    /// Works out the jostles of the units from `first` on, which are all of one level. A group of units that follow
    /// each other in the grid shares its three runs of neighbours, so each neighbour meets the whole group at once.
    fn jostle(grid: &Grid, rank: usize, first: usize, tuning: Tuning, jostles: &mut [Jostle]) {
        let level = &grid.levels[rank];
        for (first, jostles) in (first..).step_by(LANES).zip(jostles.chunks_mut(LANES)) {
            let (group, mut contacts) = (Bodies::from(grid, first, LANES), Contacts::default());
            let left = level.bucket(grid.centre(first));
            let width = (level.bucket(grid.centre(first + jostles.len() - 1)).wrapping_sub(left) & level.mask) + 3;
            let (rows, width) = if width > level.mask / 5 { (1, level.mask + 1) } else { (3, width) };
            // Neighbours mostly weigh the same, which spares a division.
            let (mut give, mut shares) = (f32::NAN, [0.0; LANES]);
            for row in 0..rows {
                let start = left.wrapping_sub(level.stride + 1).wrapping_add(row * level.stride);
                for run in grid.run(level, start, width) {
                    for other in window(run, first + LANES / 2, PER_RUN + PER_CELL * width as usize) {
                        let neighbour = Bodies::all(grid, other);
                        if grid.give[other].to_bits() != give.to_bits() {
                            std::hint::cold_path();
                            (give, shares) = (grid.give[other], group.shares(&neighbour));
                        }
                        contacts.add(&group, &neighbour, &shares);
                    }
                }
            }
            if grid.levels.len() > 1 {
                let mut more = Contacts::default();
                (0..jostles.len()).for_each(|lane| meet_other_sizes(grid, rank, first + lane, lane, &mut more));
                contacts.join(&more);
            }
            contacts.settle(&group, first, tuning, jostles);
        }
    }
}

vectorised! {
    /// Sums one unit's contacts with the other levels into a lane of `into`.
    fn meet_other_sizes(grid: &Grid, rank: usize, place: usize, lane: usize, into: &mut Contacts) {
        let (unit, mut contacts, mut met) = (Bodies::all(grid, place), Contacts::default(), false);
        for (other, level) in grid.levels.iter().enumerate().filter(|&(other, _)| other != rank) {
            // A few giants may look at many; all of them together look at each small unit only a few times a row.
            let reach = if other < rank { 1 } else { level.reach(grid.radius[place]) };
            let most = 2 * PER_RUN + if other < rank { 0 } else { 4 * level.count / grid.levels[rank].count };
            around(grid, level, grid.centre(place), reach, #[inline(always)] |run, rows| {
                let run = window(run, place, most.saturating_mul(rows));
                met = true;
                for first in run.clone().step_by(LANES) {
                    let neighbours = Bodies::from(grid, first, run.end - first);
                    contacts.add(&unit, &neighbours, &unit.shares(&neighbours));
                }
            });
        }
        if met {
            contacts.sum_into(lane, into);
        }
    }
}
