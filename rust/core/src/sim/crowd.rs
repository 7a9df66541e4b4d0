//! What makes units a crowd: queries, orders, separation and walls. A world that uses none of it holds none of it.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec2;

use crate::nav::Obstacles;

use crate::base::id::UnitId;
use crate::base::limits::MAGNITUDE;
use crate::base::threads;
use crate::base::time::{Ticks, seconds};
use crate::sim::World;
use crate::spatial::index::Index;
use crate::steering::commands::ChaseTargets;
use crate::steering::commands::{self};
use crate::steering::separation::Separation;
use crate::steering::steer;
use crate::storage::Chunk;

/// How many rows of a plain step cost as much as one row of a crowd's.
pub(crate) const WEIGHT: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Crowd {
    pub index: Index,
    pub chase_targets: ChaseTargets,
    /// From 0 to 1.
    strength: f32,
    pub separation: Separation,
    pub obstacles: Option<Obstacles>,
    /// Whether the step now running parts units.
    pub parting: bool,
    /// Whether the step now running has moved any.
    moved: AtomicBool,
}

impl Crowd {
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

    /// Forgets where every unit is.
    pub fn outdate(&mut self) {
        self.index.outdate();
    }

    /// Gives back the memory that grows with the units.
    pub fn shrink(&mut self) {
        (self.index, self.separation) = Default::default();
    }
}

impl World {
    /// Whether a step may depend on where nodes are.
    pub fn has_crowd(&self) -> bool {
        self.crowd.is_some()
    }

    /// How hard overlapping units part, from 0 to 1.
    pub fn separation(&self) -> f32 {
        self.crowd.as_ref().map_or(0.0, |crowd| crowd.strength)
    }

    pub fn set_separation(&mut self, strength: f32) {
        if strength > 0.0 {
            self.crowd_mut().strength = strength.min(1.0);
        } else if let Some(crowd) = &mut self.crowd {
            (crowd.strength, crowd.separation) = Default::default();
        }
    }

    pub fn set_obstacles(&mut self, obstacles: Option<Obstacles>) {
        self.crowd_mut().obstacles = obstacles;
    }

    pub(crate) fn crowd_mut(&mut self) -> &mut Crowd {
        self.crowd.get_or_insert_default()
    }

    /// Tells the index that a unit may be about to come, go, move or change size, team or life.
    #[inline]
    pub(crate) fn note(&mut self, ids: &[UnitId]) {
        if let Some(crowd) = &mut self.crowd {
            crowd.index.note(ids);
        }
    }

    /// Does the part of a step that looks across chunks, on the units as the step finds them. Says whether the rest
    /// is heavier than plain movement.
    pub(crate) fn survey(&mut self, time: Ticks, max_threads: usize) -> bool {
        let Some(mut crowd) = self.crowd.take() else { return false };
        let steered = || self.ordered_chunks().map(|chunk| &chunk.rows).filter(|rows| rows.steered);
        if steered().any(commands::any_engaged) {
            crowd.index.make_exact(self);
        }
        crowd.parting = crowd.strength > 0.0 && time != 0 && self.baked_count > 0;
        if crowd.parting {
            let threads = threads::choose(max_threads, self.len() * WEIGHT);
            crowd.separation.solve(self, crowd.strength, seconds(time.abs()) as f32, threads);
        }
        let heavy = crowd.parting || crowd.obstacles.is_some() || steered().next().is_some();
        self.crowd = Some(crowd);
        heavy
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
