//! The arithmetic of touching circles, a pair to each SIMD lane. Every operation is correctly rounded, so every CPU
//! gets the same result.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};
use glam::Vec2;

use super::vectors::Movers;
use crate::base::hash::any_direction;
use crate::base::simd::ones;
use crate::spatial::body_lanes::{Bodies, LANES};

/// At full strength, an overlap is undone in a step of this many seconds.
const FULL_STEP: f32 = 1.0 / 60.0;

/// The overlap with those ahead at which a walking unit stops, in radii, at full strength.
const DEPTH: f32 = 0.2;

/// How much each contact weakens the others. With less, a unit that is pushed from all sides would oscillate.
pub(super) const DAMPING: f32 = 0.65;
/// The same for a walking unit, which needs more as it also reacts to overlaps by slowing down.
const WALKING_DAMPING: f32 = 1.1;

/// A push shorter than this part of the radius is dropped, so that a crowd comes fully to rest.
const REST: f32 = 1.0 / 2048.0;

/// The distance that two units on one spot count as having.
const NO_DISTANCE: f32 = 1e-10;

/// What its neighbors do to one unit in one step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SeparationForce {
    /// How far it is displaced.
    pub push: Vec2,
    /// How far those ahead bar its way, from 0 (not at all) to 1.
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

/// One lane of [`Contacts`].
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sums([f32; 5]);

impl Sums {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.0 = std::array::from_fn(|at| self.0[at] + other.0[at]);
    }
}

/// Sums over the bodies that overlap a unit. The unit itself is among them, at [`NO_DISTANCE`].
#[derive(Clone, Copy)]
pub(super) struct Contacts<S: Simd> {
    push_x: f32x8<S>,
    push_y: f32x8<S>,
    /// The part of each overlap that is this unit's to undo, by mass.
    shares: f32x8<S>,
    /// The components of the pushes that oppose its velocity, times its speed.
    against: f32x8<S>,
    /// Each push divided by its distance. It is huge only if another unit is on the very same spot.
    closeness: f32x8<S>,
}

impl<S: Simd> Contacts<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let [push_x, push_y, shares, against, closeness] = [f32x8::splat(simd, 0.0); 5];
        Self { push_x, push_y, shares, against, closeness }
    }

    #[inline(always)]
    pub fn from_sums(simd: S, lanes: &[Sums; LANES]) -> Self {
        let sum = |at: usize| f32x8::from_fn(simd, |lane| lanes[lane].0[at]);
        Self { push_x: sum(0), push_y: sum(1), shares: sum(2), against: sum(3), closeness: sum(4) }
    }

    #[inline(always)]
    pub fn to_sums(self) -> [Sums; LANES] {
        let Self { push_x, push_y, shares, against, closeness } = self;
        std::array::from_fn(|lane| Sums([push_x[lane], push_y[lane], shares[lane], against[lane], closeness[lane]]))
    }

    #[inline(always)]
    pub fn add(&mut self, own: &Movers<S>, other: &Bodies<S>) {
        let Bodies { x, y, radius, inverse_mass } = own.bodies;
        let (away_x, away_y) = (x - other.x, y - other.y);
        let distance = (away_x * away_x + away_y * away_y).max(NO_DISTANCE * NO_DISTANCE).sqrt();
        let along = away_x * own.velocity_x + away_y * own.velocity_y;
        let overlap = radius + other.radius - distance;
        // The unit's share of the overlap, divided by the distance. Two immovable units give NaN, which
        // `write_forces` turns into no push.
        let share_per_pixel =
            when(overlap.simd_gt(0.0), inverse_mass / ((inverse_mass + other.inverse_mass) * distance));
        let strength = overlap * share_per_pixel;
        self.push_x += away_x * strength;
        self.push_y += away_y * strength;
        self.shares += distance * share_per_pixel;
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

    /// Each group has its units in both halves of the lanes. Adds the halves, and puts the two groups side by side.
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

    /// Turns the sums into forces. The units are numbered from `first`, which sends those on one spot different ways.
    #[inline(always)]
    pub fn write_forces(&self, own: &Movers<S>, first: usize, tuning: Tuning, forces: &mut [SeparationForce]) {
        let radius = own.bodies.radius;
        let one = f32x8::splat(self.shares.simd, 1.0);
        let speed = (own.velocity_x * own.velocity_x + own.velocity_y * own.velocity_y).sqrt();
        let depth = at_least(speed * tuning.seconds, radius * tuning.depth);
        let pressed = at_least(0.0, self.against / (speed * depth));
        let blocked = pressed.simd_lt(one).select(pressed, one);
        // `shares` is 1 for a unit with one neighbor of its own mass (a half for itself, a half for the other), so a
        // lone pair is not damped.
        let damping = speed.simd_gt(0.0).select(one * WALKING_DAMPING, one * DAMPING);
        let damped = one / at_least(one, one + damping * (self.shares - one));
        let x = self.push_x * damped;
        let y = self.push_y * damped;
        let rest = radius * REST;
        // Units exactly in line along an axis would push each other for ever, so turn such a push slightly.
        let aside = when(pressed.simd_gt(0.0) & (x.simd_eq(0.0) | y.simd_eq(0.0)), one * 0.01);
        let moves = (x * x + y * y).simd_gt(rest * rest);
        let push_x = when(moves, (x - y * aside) * tuning.rate).to_array();
        let push_y = when(moves, (y + x * aside) * tuning.rate).to_array();
        let blocked = blocked.to_array();
        for (lane, force) in (0..LANES).zip(&mut *forces) {
            *force = SeparationForce { push: Vec2::new(push_x[lane], push_y[lane]), blocked: blocked[lane] };
        }
        let heaped = self.closeness.simd_gt(radius * (1.001 / NO_DISTANCE)).to_bitmask();
        for lane in ones(heaped & ((1 << forces.len()) - 1)) {
            std::hint::cold_path();
            let spot: u64 = bytemuck::cast([own.bodies.x[lane], own.bodies.y[lane]]);
            let way = any_direction(spot.wrapping_add((first + lane) as u64));
            forces[lane].push += way * (radius * damped * tuning.rate)[lane];
        }
    }
}
