//! What makes units a crowd: queries, orders, separation and walls. A world that uses none of it holds none of it.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec2;

use crate::nav::Obstacles;

use crate::base::limits::MAGNITUDE;
use crate::base::threads;
use crate::base::time::{Ticks, seconds};
use crate::spatial::index::Index;
use crate::steering::commands::ChaseTargets;
use crate::steering::commands::{self};
use crate::steering::separation::Separation;
use crate::steering::steer;
use crate::storage::Chunk;
use crate::storage::Storage;

/// How many rows of a plain step cost as much as one row of a crowd's.
pub(crate) const WEIGHT: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Crowd {
    pub index: Index,
    pub chase_targets: ChaseTargets,
    /// From 0 to 1.
    pub strength: f32,
    pub separation: Separation,
    pub obstacles: Option<Obstacles>,
    /// Whether the step now running parts units.
    pub parting: bool,
    /// Whether the step now running has moved any.
    moved: AtomicBool,
}

impl Crowd {
    /// Does the part of a step that looks across chunks, on the units as the step finds them. Says whether the rest
    /// is heavier than plain movement.
    pub fn survey(&mut self, storage: &Storage, time: Ticks, max_threads: usize) -> bool {
        let steered = || storage.ordered_chunks().map(|chunk| &chunk.rows).filter(|rows| rows.steered);
        if steered().any(commands::any_engaged) {
            self.index.make_exact(storage);
        }
        self.parting = self.strength > 0.0 && time != 0 && storage.baked_len() > 0;
        if self.parting {
            let threads = threads::choose(max_threads, storage.len() * WEIGHT);
            self.separation.solve(storage, self.strength, seconds(time.abs()) as f32, threads);
        }
        self.parting || self.obstacles.is_some() || steered().next().is_some()
    }

    /// Steers, parts and moves the rows of the chunk with this index. Says whether any moved.
    pub fn travel(&self, index: usize, chunk: &mut Chunk, time: Ticks) -> bool {
        let moved = !chunk.is_nodes() && steer::run(self, index, chunk, time);
        self.moved.fetch_or(moved, Ordering::Relaxed);
        moved
    }

    /// Follows the last [`Self::travel`] of a step.
    pub fn finish_step(&mut self) {
        self.chase_targets.drop_unchased();
        if std::mem::take(self.moved.get_mut()) {
            self.index.outdate();
        }
    }

    /// Gives back the memory that grows with the units.
    pub fn shrink(&mut self) {
        (self.index, self.separation) = Default::default();
    }
}

/// A direction that depends only on the bits given, for two things on one spot.
pub(crate) fn any_direction(bits: u64) -> Vec2 {
    let mixed = (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    Vec2::new(f32::from((mixed >> 48) as i16) + 0.5, f32::from((mixed >> 32) as i16) + 0.5).normalize()
}

pub(crate) fn within_limits(position: Vec2) -> Vec2 {
    position.clamp(Vec2::splat(-MAGNITUDE), Vec2::splat(MAGNITUDE))
}

/// Unlike `f32::max`, it is one instruction. NaN gives `least`.
#[inline(always)]
pub(crate) fn at_least(least: f32, value: f32) -> f32 {
    if value > least { value } else { least }
}
