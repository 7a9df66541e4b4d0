//! What the stages of steering read besides a chunk's own rows.

use super::separation::{Neighborhood, Separation};
use super::{ChaseTargets, Lanes};
use crate::base::id::UnitId;
use crate::base::simd::{passing, vectorised};
use crate::base::time::{Ticks, ticks};
use crate::nav::{Obstacles, Pathfinder, Terrain};
use crate::storage::Rows;

/// The seconds between two checks of a unit's route and progress.
pub(crate) const CHECK_PERIOD: f32 = 0.25;

/// Units take turns to be checked, in this many groups by their ids.
const CHECK_GROUPS: i64 = 16;

vectorised! {
    /// A bit for each of a block's units that is in one of these groups.
    fn in_groups(ids: &[UnitId], groups: u32) -> u64 {
        passing(ids, |id| groups >> (id.0 as u32 % CHECK_GROUPS as u32) & 1 != 0)
    }
}

/// The same for every chunk of one step.
pub(crate) struct Surroundings<'a> {
    pub seconds: f32,
    /// A bit for each group of units that is checked in this step.
    pub due_groups: u16,
    pub chase_targets: &'a ChaseTargets,
    pub lanes: &'a Lanes,
    /// `None` if units do not separate in this step.
    pub separation: Option<&'a Separation>,
    /// `None` if there are no walls.
    pub terrain: Option<Terrain<'a>>,
}

impl<'a> Surroundings<'a> {
    /// The groups whose turn comes in a step of `time` from `clock`.
    pub fn groups_due(clock: Ticks, time: Ticks) -> u16 {
        let turn = ticks(CHECK_PERIOD.into()) / CHECK_GROUPS;
        let turns = (clock / turn..(clock + time.abs()) / turn).take(CHECK_GROUPS as usize);
        turns.fold(0, |groups, turn| groups | 1 << (turn % CHECK_GROUPS))
    }

    /// The clock after a step of `time`. It starts again once every group has had its turn.
    pub fn clock_after(clock: Ticks, time: Ticks) -> Ticks {
        (clock + time.abs()) % ticks(CHECK_PERIOD.into())
    }

    /// A bit for each of a block's rows that is checked in this step.
    #[inline]
    pub fn due_rows(&self, rows: &Rows, block: std::ops::Range<usize>) -> u64 {
        if self.due_groups == 0 { 0 } else { in_groups(&rows.ids[block], self.due_groups.into()) }
    }

    /// The walls, if units find their way round them.
    #[inline(always)]
    pub fn pathfinding(&self) -> Option<(&'a Obstacles, &'a Pathfinder)> {
        let terrain = self.terrain?;
        Some((terrain.walls, terrain.pathfinder?))
    }

    /// The walls that hide a row's enemies: none without pathfinding, or for a unit that flies.
    #[inline(always)]
    pub fn sight_blockers(&self, rows: &Rows, row: usize) -> Option<Terrain<'a>> {
        self.terrain.filter(|terrain| terrain.pathfinder.is_some() && rows.values.blocked_by_obstacles.get(row))
    }

    /// The units round a row, if it takes part in separation.
    pub fn neighborhood(&self, rows: &Rows, row: usize) -> Option<Neighborhood<'a>> {
        self.separation?.neighborhood(rows, row)
    }
}
