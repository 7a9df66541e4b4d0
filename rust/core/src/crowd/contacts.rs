//! The arithmetic of touching circles, a pair to each lane. Lanes never mix, so every CPU gets the same result.

use std::array::from_fn;

use glam::Vec2;

use super::grid::Grid;
use super::{any_direction, at_least};

pub(super) const LANES: usize = 8;

type Lanes = [f32; LANES];

/// At full strength, an overlap is undone in a step of this many seconds.
const FULL_STEP: f32 = 1.0 / 60.0;

/// How deep a unit sinks into those ahead before it stops, in radii, at full strength.
const DEPTH: f32 = 0.2;

/// How much each contact weakens the others. With less, a unit that is held from all sides would swing to and fro.
const DAMPING: f32 = 0.65;
/// The same for a unit that walks, and so is also held by slowing down.
const WALKING_DAMPING: f32 = 1.1;

/// A push shorter than this part of the radius is none, so that a crowd comes fully to rest.
const REST: f32 = 1.0 / 2048.0;

/// The distance that two units on one spot count as having.
const NO_DISTANCE: f32 = 1e-10;

/// What the crowd does to one unit in one step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Jostle {
    pub push: Vec2,
    /// From 0, a free way, to 1.
    pub blocked: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// The part of an overlap that this step undoes.
    rate: f32,
    depth: f32,
    seconds: f32,
}

impl Tuning {
    pub fn new(strength: f32, seconds: f32) -> Self {
        Self { rate: strength * (seconds / FULL_STEP).min(1.0), depth: DEPTH / strength.sqrt(), seconds }
    }
}

pub(super) struct Bodies {
    x: Lanes,
    y: Lanes,
    radius: Lanes,
    give: Lanes,
    velocity_x: Lanes,
    velocity_y: Lanes,
}

impl Bodies {
    /// A unit of the grid in each lane. Those past the first `count` touch nothing.
    #[inline(always)]
    pub fn from(grid: &Grid, first: usize, count: usize) -> Self {
        let lanes = |column: &[f32]| -> Lanes {
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&column[first..first + LANES]))
        };
        let (radius, velocity) = (lanes(&grid.radius), &grid.velocity[first..first + LANES]);
        Self {
            x: lanes(&grid.x),
            y: lanes(&grid.y),
            radius: from_fn(|lane| if (lane as i32) < count as i32 { radius[lane] } else { f32::NEG_INFINITY }),
            give: lanes(&grid.give),
            velocity_x: from_fn(|lane| velocity[lane].x),
            velocity_y: from_fn(|lane| velocity[lane].y),
        }
    }

    /// The part of an overlap that each moves. One that never gives way may get NaN, which settling drops.
    #[inline(always)]
    pub fn shares(&self, other: &Self) -> Lanes {
        from_fn(|lane| self.give[lane] / (self.give[lane] + other.give[lane]))
    }

    /// One unit in every lane.
    #[inline(always)]
    pub fn all(grid: &Grid, place: usize) -> Self {
        let velocity = grid.velocity.get(place).copied().unwrap_or_default();
        Self {
            x: [grid.x[place]; LANES],
            y: [grid.y[place]; LANES],
            radius: [grid.radius[place]; LANES],
            give: [grid.give[place]; LANES],
            velocity_x: [velocity.x; LANES],
            velocity_y: [velocity.y; LANES],
        }
    }
}

#[inline(always)]
fn when(condition: bool, value: f32) -> f32 {
    if condition { value } else { 0.0 }
}

/// Sums over a unit's neighbours, of which it is one itself.
#[derive(Default)]
pub(super) struct Contacts {
    push_x: Lanes,
    push_y: Lanes,
    /// Its shares of the overlaps, by mass.
    shares: Lanes,
    /// The pushes against its velocity, times its speed.
    against: Lanes,
    /// Its pushes over the distances. Only the units on its very spot add much to this.
    closeness: Lanes,
}

impl Contacts {
    /// `shares` are from [`Bodies::shares`]. As little as can be waits for the root and the division.
    #[inline(always)]
    pub fn add(&mut self, own: &Bodies, other: &Bodies, shares: &Lanes) {
        for (lane, &share) in shares.iter().enumerate() {
            let (away_x, away_y) = (own.x[lane] - other.x[lane], own.y[lane] - other.y[lane]);
            let squared = at_least(NO_DISTANCE * NO_DISTANCE, away_x * away_x + away_y * away_y);
            let along = away_x * own.velocity_x[lane] + away_y * own.velocity_y[lane];
            let overlap = at_least(0.0, (own.radius[lane] + other.radius[lane]) / squared.sqrt() - 1.0);
            let strength = overlap * share;
            self.push_x[lane] += away_x * strength;
            self.push_y[lane] += away_y * strength;
            self.shares[lane] += when(overlap > 0.0, share);
            self.against[lane] -= when(along < 0.0, along) * strength;
            self.closeness[lane] += strength;
        }
    }

    #[inline(always)]
    fn merge(&mut self, other: &Self, merge: impl Fn(&mut Lanes, &Lanes)) {
        merge(&mut self.push_x, &other.push_x);
        merge(&mut self.push_y, &other.push_y);
        merge(&mut self.shares, &other.shares);
        merge(&mut self.against, &other.against);
        merge(&mut self.closeness, &other.closeness);
    }

    #[inline(always)]
    pub fn join(&mut self, other: &Self) {
        self.merge(other, |own, other| *own = from_fn(|lane| own[lane] + other[lane]));
    }

    #[inline(always)]
    pub fn sum_into(&self, lane: usize, into: &mut Self) {
        into.merge(self, |into, own| into[lane] = own.iter().sum());
    }

    /// Turns the sums of the units from `first` on into their jostles.
    #[inline(always)]
    pub fn settle(&self, own: &Bodies, first: usize, tuning: Tuning, jostles: &mut [Jostle]) {
        let [mut push_x, mut push_y, mut blocked, mut heaped] = [[0.0; LANES]; 4];
        for lane in 0..LANES {
            let speed = Vec2::new(own.velocity_x[lane], own.velocity_y[lane]).length();
            let depth = at_least(speed * tuning.seconds, own.radius[lane] * tuning.depth);
            let sunk = at_least(0.0, self.against[lane] / (speed * depth));
            blocked[lane] = if sunk < 1.0 { sunk } else { 1.0 };
            // Its own share, a half, and one like neighbour's make 1.
            let damping = if speed > 0.0 { WALKING_DAMPING } else { DAMPING };
            let hold = 1.0 / at_least(1.0, 1.0 + damping * (self.shares[lane] - 1.0));
            let (x, y, rest) = (self.push_x[lane] * hold, self.push_y[lane] * hold, REST * own.radius[lane]);
            // Units in one exact line would never step out of it.
            let aside = when((sunk > 0.0) & ((x == 0.0) | (y == 0.0)), 0.01);
            let moves = x * x + y * y > rest * rest;
            push_x[lane] = when(moves, (x - y * aside) * tuning.rate);
            push_y[lane] = when(moves, (y + x * aside) * tuning.rate);
            let alone = own.radius[lane] * (1.001 / NO_DISTANCE);
            heaped[lane] = when(self.closeness[lane] > alone, own.radius[lane] * hold * tuning.rate);
        }
        // Stored as whole vectors, or the compiler would work the loop above out lane by lane.
        let sums = std::hint::black_box([push_x, push_y, blocked, heaped, own.x, own.y]);
        let [push_x, push_y, blocked, heaped, x, y] = &sums;
        for (lane, jostle) in (0..LANES).zip(jostles) {
            *jostle = Jostle { push: Vec2::new(push_x[lane], push_y[lane]), blocked: blocked[lane] };
            if heaped[lane] > 0.0 {
                let spot: u64 = bytemuck::cast([x[lane], y[lane]]);
                jostle.push += any_direction(spot.wrapping_add((first + lane) as u64)) * heaped[lane];
            }
        }
    }
}
