//! Works out how far each unit's neighbours push it, and how much of its stride they deny it.
//!
//! Every unit reads the others where the step found them, so no result depends on the order of the work. Pushes alone
//! cannot hold a deep crowd apart, as the pressure of those who walk in adds up towards its middle. So a unit under
//! orders also slows as it sinks into those ahead, and the crowd comes to rest at about its proper size.

use std::ops::Range;

use glam::Vec2;

use super::any_direction;
use super::grid::{Grid, LANES, Level};
use crate::simd::vectorised;
use crate::threads;
use crate::world::World;

/// The most neighbours that a unit looks at in a row of three cells.
const PER_RUN: usize = 2 * LANES;

/// Units per job.
const SHARE: usize = 2048;

/// At full strength, overlaps are undone in a step of this many seconds.
const FULL_STEP: f32 = 1.0 / 60.0;

/// A push shorter than this part of the radius is none, so that a crowd comes fully to rest.
const REST: f32 = 1.0 / 1024.0;

/// What the crowd does to one unit in one step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Jostle {
    pub push: Vec2,
    /// From 0, a free way, to 1.
    pub blocked: f32,
}

#[derive(Debug, Default)]
pub(super) struct Separation {
    grid: Grid,
    /// For each unit of the grid.
    jostles: Vec<Jostle>,
}

#[derive(Clone, Copy)]
struct Tuning {
    /// The part of an overlap that this step undoes.
    rate: f32,
    /// How deep a unit sinks into those ahead before it stops, in radii.
    depth: f32,
    seconds: f32,
}

impl Separation {
    pub fn solve(&mut self, world: &World, strength: f32, seconds: f32, threads: usize) {
        self.grid.fill(world);
        let grid = &self.grid;
        let tuning = Tuning { rate: strength * (seconds / FULL_STEP).min(1.0), depth: 0.25 / strength, seconds };
        self.jostles.resize(grid.levels.iter().map(|level| level.count).sum(), Jostle::default());
        let mut first = 0;
        for (level, count) in grid.levels.iter().map(|level| level.count).enumerate() {
            let jobs = (first..).step_by(SHARE).zip(self.jostles[first..first + count].chunks_mut(SHARE));
            let threads = if count > SHARE { threads } else { 1 };
            threads::for_each(threads, jobs, |(first, jostles)| jostle(grid, level, first, tuning, jostles));
            first += count;
        }
    }

    #[inline(always)]
    pub fn jostle(&self, chunk: usize, row: usize) -> Jostle {
        self.jostles.get(self.grid.place(chunk, row)).copied().unwrap_or_default()
    }

    /// Whether a circle on this spot would overlap a unit other than the one at `own`.
    pub fn is_taken(&self, spot: Vec2, radius: f32, own: Vec2) -> bool {
        let (grid, mut taken) = (&self.grid, false);
        for level in &grid.levels {
            let reach = level.reach(radius * 0.999).min(8);
            around(grid, level, spot, reach, |run| {
                taken = taken
                    || run.take(PER_RUN * reach as usize).any(|at| {
                        let (centre, apart) = (Vec2::new(grid.x[at], grid.y[at]), radius + grid.radius[at]);
                        centre != own && centre.distance_squared(spot) < apart * apart
                    });
            });
        }
        taken
    }
}

/// Visits the runs of units that lie within `reach` cells of a point, and that are not empty.
#[inline(always)]
fn around(grid: &Grid, level: &Level, point: Vec2, reach: u32, mut visit: impl FnMut(Range<usize>)) {
    let (side, ring) = (2 * reach + 1, level.mask + 1);
    let whole = u64::from(side) * u64::from(side) >= u64::from(ring);
    let (rows, width) = if whole { (1, ring) } else { (side, side) };
    let corner = level.bucket(point).wrapping_sub(level.stride.wrapping_add(1).wrapping_mul(reach));
    for row in 0..rows {
        for run in grid.run(level, corner.wrapping_add(row.wrapping_mul(level.stride)), width) {
            if !run.is_empty() {
                visit(run);
            }
        }
    }
}

/// At most `most` units of a run, about the one at `middle`.
#[inline(always)]
fn window(run: Range<usize>, middle: usize, most: usize) -> Range<usize> {
    if run.len() <= most {
        return run;
    }
    let middle = if run.contains(&middle) { middle } else { run.start + middle % run.len() };
    let start = middle.saturating_sub(most / 2).clamp(run.start, run.end - most);
    start..start + most
}

/// One unit, and its sums over its neighbours. They are kept a lane each, so they add up alike on every CPU.
struct Contacts {
    centre: Vec2,
    radius: f32,
    give: f32,
    velocity: Vec2,
    push_x: [f32; LANES],
    push_y: [f32; LANES],
    /// Its shares of the overlaps, by mass.
    shares: [f32; LANES],
    /// The pushes against its velocity, times its speed.
    against: [f32; LANES],
    /// How many lie on its very spot, itself included.
    heaped: [f32; LANES],
}

impl Contacts {
    #[inline(always)]
    fn add(&mut self, grid: &Grid, run: Range<usize>) {
        let mut at = run.start;
        loop {
            self.add_lanes(grid, at, (run.end - at) as i32);
            at += LANES;
            if at >= run.end {
                return;
            }
        }
    }

    #[inline(always)]
    fn add_lanes(&mut self, grid: &Grid, first: usize, count: i32) {
        let lanes = |column: &[f32]| *column[first..].first_chunk::<LANES>().unwrap_or(&[0.0; LANES]);
        let (x, y, radius, give) = (lanes(&grid.x), lanes(&grid.y), lanes(&grid.radius), lanes(&grid.give));
        for lane in 0..LANES {
            let (away_x, away_y) = (self.centre.x - x[lane], self.centre.y - y[lane]);
            let squared = away_x * away_x + away_y * away_y;
            let distance = (squared + 1e-20).sqrt();
            let overlap = self.radius + radius[lane] - distance;
            let touches = (overlap > 0.0) & ((lane as i32) < count);
            let when = |condition: bool, value: f32| if condition { value } else { 0.0 };
            let share_per_pixel = self.give / ((self.give + give[lane]) * distance);
            let strength = when(touches, overlap * share_per_pixel);
            let (push_x, push_y) = (away_x * strength, away_y * strength);
            let along = push_x * self.velocity.x + push_y * self.velocity.y;
            self.push_x[lane] += push_x;
            self.push_y[lane] += push_y;
            self.shares[lane] += when(touches, share_per_pixel * distance);
            self.against[lane] -= when(along < 0.0, along);
            self.heaped[lane] += when(touches & (squared == 0.0), 1.0);
        }
    }

    #[inline(always)]
    fn outcome(&self, place: usize, tuning: Tuning) -> Jostle {
        let sum =
            |lanes: [f32; LANES]| (glam::Vec4::from_slice(&lanes) + glam::Vec4::from_slice(&lanes[4..])).element_sum();
        let mut push = Vec2::new(sum(self.push_x), sum(self.push_y));
        if sum(self.heaped) > 1.0 {
            push += any_direction(bytemuck::cast::<Vec2, u64>(self.centre).wrapping_add(place as u64)) * self.radius;
        }
        // The more hold it, the less each may move it, or it would overshoot. Its own share, a half, is in the sum.
        push /= sum(self.shares).max(1.0);
        let speed = self.velocity.length();
        let depth = (self.radius * tuning.depth).max(speed * tuning.seconds);
        let blocked = (sum(self.against) / (speed * depth + f32::MIN_POSITIVE)).min(1.0);
        if blocked > 0.0 && push.x * push.y == 0.0 {
            // Units in one exact line would never step out of it.
            push += push.perp() * 0.01;
        }
        let rests = push.length_squared() < (REST * self.radius).powi(2);
        Jostle { push: if rests { Vec2::ZERO } else { push * tuning.rate }, blocked }
    }
}

vectorised! {
    /// Works out the jostles of the units from `first` on, which are all of one level.
    fn jostle(grid: &Grid, rank: usize, first: usize, tuning: Tuning, jostles: &mut [Jostle]) {
        let own = &grid.levels[rank];
        for (place, jostle) in (first..).zip(jostles) {
            let (centre, radius, give) = (Vec2::new(grid.x[place], grid.y[place]), grid.radius[place], grid.give[place]);
            if give == 0.0 {
                *jostle = Jostle::default();
                continue;
            }
            let [push_x, push_y, shares, against, heaped] = [[0.0; LANES]; 5];
            let velocity = grid.velocity[place];
            let mut contacts = Contacts { centre, radius, give, velocity, push_x, push_y, shares, against, heaped };
            let left = own.bucket(centre).wrapping_sub(1);
            for row in [left.wrapping_sub(own.stride), left, left.wrapping_add(own.stride)] {
                let [run, wrapped] = grid.run(own, row, 3);
                contacts.add(grid, window(run, place, PER_RUN));
                if !wrapped.is_empty() {
                    contacts.add(grid, window(wrapped, place, PER_RUN));
                }
            }
            for (other, level) in grid.levels.iter().enumerate().filter(|&(other, _)| other != rank) {
                // A few giants may look at many; all of them together look at each small unit only a few times.
                let reach = if other < rank { 1 } else { level.reach(radius) };
                let most = PER_RUN + if other < rank { 0 } else { 4 * level.count / own.count };
                around(grid, level, centre, reach, #[inline(always)] |run| contacts.add(grid, window(run, place, most)));
            }
            *jostle = contacts.outcome(place, tuning);
        }
    }
}
