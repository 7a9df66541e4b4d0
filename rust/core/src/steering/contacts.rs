//! The arithmetic of touching circles, a pair to each lane. Every operation is exact, so every CPU gets the same result.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};
use glam::Vec2;

use super::lanes::{Bodies, LANES, Movers};
use crate::base::simd::ones;
use crate::sim::crowd::any_direction;

/// At full strength, an overlap is undone in a step of this many seconds.
const FULL_STEP: f32 = 1.0 / 60.0;

/// How deep a unit sinks into those ahead before it stops, in radii, at full strength.
const DEPTH: f32 = 0.2;

/// How much each contact weakens the others. With less, a unit that is held from all sides would swing to and fro.
pub(crate) const DAMPING: f32 = 0.65;
/// The same for a unit that walks, and so is also held by slowing down.
const WALKING_DAMPING: f32 = 1.1;

/// A push shorter than this part of the radius is none, so that a crowd comes fully to rest.
const REST: f32 = 1.0 / 2048.0;

/// The distance that two units on one spot count as having.
const NO_DISTANCE: f32 = 1e-10;

/// What the crowd does to one unit in one step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SeparationForce {
    pub push: Vec2,
    /// From 0, a free way, to 1.
    pub blocked: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Tuning {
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

/// Zero in the lanes where the condition fails.
#[inline(always)]
fn when<S: Simd>(condition: mask32x8<S>, value: f32x8<S>) -> f32x8<S> {
    (condition.to_vector() & value.bitcast::<i32x8<S>>()).bitcast()
}

/// Unlike `max`, it is the same on every CPU: NaN gives `least`.
#[inline(always)]
fn at_least<S: Simd>(least: impl SimdInto<f32x8<S>, S>, value: f32x8<S>) -> f32x8<S> {
    let least = least.simd_into(value.simd);
    value.simd_gt(least).select(value, least)
}

/// Sums over a unit's neighbors, of which it is one itself.
#[derive(Clone, Copy)]
pub(crate) struct Contacts<S: Simd> {
    push_x: f32x8<S>,
    push_y: f32x8<S>,
    /// Its shares of the overlaps, by mass.
    shares: f32x8<S>,
    /// The pushes against its velocity, times its speed.
    against: f32x8<S>,
    /// Its pushes over the distances. Only the units on its very spot add much to this.
    closeness: f32x8<S>,
}

impl<S: Simd> Contacts<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let [push_x, push_y, shares, against, closeness] = [f32x8::splat(simd, 0.0); 5];
        Self { push_x, push_y, shares, against, closeness }
    }

    #[inline(always)]
    pub fn add(&mut self, own: &Movers<S>, other: &Bodies<S>) {
        let Bodies { x, y, radius, give } = own.bodies;
        let (away_x, away_y) = (x - other.x, y - other.y);
        let distance = (away_x * away_x + away_y * away_y).max(NO_DISTANCE * NO_DISTANCE).sqrt();
        let along = away_x * own.velocity_x + away_y * own.velocity_y;
        let overlap = radius + other.radius - distance;
        // Its share over the distance. One that never gives way may get NaN, which settling drops.
        let yields = when(overlap.simd_gt(0.0), give / ((give + other.give) * distance));
        let strength = overlap * yields;
        self.push_x += away_x * strength;
        self.push_y += away_y * strength;
        self.shares += distance * yields;
        self.against -= along.min(0.0) * strength;
        self.closeness += strength;
    }

    #[inline(always)]
    fn merge(&mut self, other: &Self, merge: impl Fn(&mut f32x8<S>, f32x8<S>)) {
        merge(&mut self.push_x, other.push_x);
        merge(&mut self.push_y, other.push_y);
        merge(&mut self.shares, other.shares);
        merge(&mut self.against, other.against);
        merge(&mut self.closeness, other.closeness);
    }

    /// The sums of two groups side by side, from each one's two halves.
    #[inline(always)]
    pub fn of_groups([mut low, high]: [Self; 2]) -> Self {
        low.merge(
            &high,
            #[inline(always)]
            |sums, high| {
                let (low, high) = (sums.split(), high.split());
                *sums = low.0.combine(high.0) + low.1.combine(high.1);
            },
        );
        low
    }

    /// Adds all the lanes of `other` to one lane.
    #[inline(always)]
    pub fn add_to_lane(&mut self, lane: usize, other: &Self) {
        let chosen = mask32x8::from_bitmask(self.shares.simd, 1 << lane);
        self.merge(
            other,
            #[inline(always)]
            |sums, other| *sums += when(chosen, other.reduce_sum().simd_into(other.simd)),
        );
    }

    /// Turns the sums of the units from `first` on into their jostles.
    #[inline(always)]
    pub fn settle(&self, own: &Movers<S>, first: usize, tuning: Tuning, jostles: &mut [SeparationForce]) {
        let (radius, one) = (own.bodies.radius, f32x8::splat(self.shares.simd, 1.0));
        let speed = (own.velocity_x * own.velocity_x + own.velocity_y * own.velocity_y).sqrt();
        let depth = at_least(speed * tuning.seconds, radius * tuning.depth);
        let sunk = at_least(0.0, self.against / (speed * depth));
        let blocked = sunk.simd_lt(one).select(sunk, one);
        // Its own share, a half, and one like neighbor's make 1.
        let damping = speed.simd_gt(0.0).select(one * WALKING_DAMPING, one * DAMPING);
        let hold = one / at_least(one, one + damping * (self.shares - one));
        let (x, y, rest) = (self.push_x * hold, self.push_y * hold, radius * REST);
        // Units in one exact line would never step out of it.
        let aside = when(sunk.simd_gt(0.0) & (x.simd_eq(0.0) | y.simd_eq(0.0)), one * 0.01);
        let moves = (x * x + y * y).simd_gt(rest * rest);
        let (push_x, push_y) = (when(moves, (x - y * aside) * tuning.rate), when(moves, (y + x * aside) * tuning.rate));
        let (push_x, push_y, blocked) = (push_x.to_array(), push_y.to_array(), blocked.to_array());
        for (lane, jostle) in (0..LANES).zip(&mut *jostles) {
            *jostle = SeparationForce { push: Vec2::new(push_x[lane], push_y[lane]), blocked: blocked[lane] };
        }
        let heaped = self.closeness.simd_gt(radius * (1.001 / NO_DISTANCE)).to_bitmask();
        for lane in ones(heaped & ((1 << jostles.len()) - 1)) {
            std::hint::cold_path();
            let spot: u64 = bytemuck::cast([own.bodies.x[lane], own.bodies.y[lane]]);
            let way = any_direction(spot.wrapping_add((first + lane) as u64));
            jostles[lane].push += way * (radius * hold * tuning.rate)[lane];
        }
    }
}
