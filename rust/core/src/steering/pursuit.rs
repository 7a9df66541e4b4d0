//! The usual step of a chaser, for a block of rows at once: it walks on, far from its quarry.
//!
//! Which rows go this way depends on where blocks begin, so the arithmetic must be that of the general case, to the
//! last bit.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::contacts::SeparationForce;
use super::steer::{Target, pace, turns_by, velocity_along};
use crate::base::simd::{BLOCK, mask, ones, vectorised};
use crate::storage::Command;
use crate::storage::Rows;
use crate::storage::flags::unit;

/// The jostles of a block of rows.
pub(crate) struct SeparationForces {
    pub push: [Vec2; BLOCK],
    pub blocked: [f32; BLOCK],
}

impl SeparationForces {
    /// Only negative zero leaves every sum as it was, to the last bit.
    pub const NONE: Self = Self { push: [Vec2::splat(-0.0); BLOCK], blocked: [0.0; BLOCK] };

    #[inline(always)]
    pub fn get(&self, at: usize) -> SeparationForce {
        SeparationForce { push: self.push[at], blocked: self.blocked[at] }
    }
}

vectorised! {
    /// Steers and moves those of the rows from `first` on that just walk after the quarry `key`, heedless of walls.
    /// Gives a bit for each of them.
    pub(crate) fn run(rows: &mut Rows, first: usize, key: u64, quarry: Target, jostles: &SeparationForces, seconds: f32) -> u64 {
        let Rows { values, flags, position, velocity, heading, .. } = rows;
        let count = BLOCK.min(flags.len() - first);
        let chasers = values.command.holding(first, Command::Chase(key))
            & values.engage_teams.holding(first, 0)
            & values.target.holding(first, quarry.id);
        let mut walks = [1; BLOCK];
        ones(!chasers).for_each(|at| walks[at] = 0);
        let [speeds, ranges, radii] = &mut [[0.0; BLOCK]; 3];
        let (speeds, ranges) = (values.move_speed.block(first, speeds), values.attack_range.block(first, ranges));
        let radii = values.radius.block(first, radii);

        let (flags, heading) = (&mut flags[first..][..count], &heading[first..][..count]);
        let (position, velocity) = (&mut position[first..][..count], &mut velocity[first..][..count]);
        let mut written = 0;
        for at in 0..count {
            let (start, before, own) = (position[at], velocity[at], flags[at]);
            let (way, speed) = (quarry.centre - start, pace(speeds[at]));
            let distance = way.length();
            let usual = own & (unit::DESPAWNED | unit::DEAD | unit::ATTACKS | unit::HAND_FLIP | unit::MOVES) == unit::MOVES;
            let in_range = (ranges[at] >= 0.0) & (distance <= ranges[at] + radii[at] + quarry.radius);
            let walking = (walks[at] != 0) & usual & !in_range & (speed * seconds <= distance);
            let now = velocity_along(way, distance, speed);
            let end = start + (now * seconds * (1.0 - jostles.blocked[at]) + jostles.push[at]);
            let choose = |new: Vec2, old: Vec2| {
                Vec2::new(select_unpredictable(walking, new.x, old.x), select_unpredictable(walking, new.y, old.y))
            };
            (position[at], velocity[at], walks[at]) = (choose(end, start), choose(now, before), u8::from(walking));
            flags[at] = own | (u16::from(walking & turns_by(heading[at], before, now)) * unit::DIRTY);
            written |= flags[at];
        }
        walks[count..].fill(0);
        rows.dirty |= written & unit::DIRTY != 0;
        mask(&walks)
    }
}
