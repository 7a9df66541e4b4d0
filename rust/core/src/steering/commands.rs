//! Giving orders, and the things outside the table that units chase.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec2;

use crate::base::id::UnitId;
use crate::storage::{Command, Rows, Storage, Unit, UnitMut};

/// Something that units chase, as a step finds it. The caller knows it by a key of its own choosing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ChaseTarget {
    /// `unit` is the unit that it is, if any, whose radius then counts.
    At { position: Vec2, unit: UnitId },
    /// Nowhere just now. Its chasers stand and wait.
    #[default]
    Away,
    /// Its chasers' orders end.
    Gone,
}

#[derive(Debug, Default)]
struct Chased {
    quarry: ChaseTarget,
    radius: f32,
    /// Whether the step now running has met one of its chasers.
    wanted: AtomicBool,
}

#[derive(Debug, Default)]
pub(crate) struct ChaseTargets(BTreeMap<u64, Chased>);

impl ChaseTargets {
    pub fn add(&mut self, key: u64) {
        self.0.entry(key).or_default();
    }

    /// The quarry and its radius. Looking it up keeps it for another step.
    pub(crate) fn follow(&self, key: u64) -> (ChaseTarget, f32) {
        self.0.get(&key).map_or((ChaseTarget::Gone, 0.0), |chased| {
            chased.wanted.store(true, Ordering::Relaxed);
            (chased.quarry, chased.radius)
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.0.keys().copied()
    }

    pub fn locate(&mut self, storage: &Storage, mut locate: impl FnMut(u64) -> ChaseTarget) {
        for (&key, chased) in &mut self.0 {
            chased.quarry = locate(key);
            let unit = if let ChaseTarget::At { unit, .. } = chased.quarry { storage.unit(unit) } else { None };
            chased.radius = unit.map_or(0.0, Unit::radius);
        }
    }

    pub(crate) fn drop_unchased(&mut self) {
        self.0.retain(|_, chased| std::mem::take(chased.wanted.get_mut()));
    }
}

pub(crate) fn any_engaged(rows: &Rows) -> bool {
    rows.values.engage_teams.shared() != 0 || rows.values.engage_teams.own().iter().any(|&teams| teams != 0)
}

/// Replaces a unit's command. [`Command::None`] also halts it, unless it is fighting an enemy.
pub(crate) fn give(unit: &mut UnitMut, command: Command) {
    unit.rows.steered = true;
    unit.rows.values.command.set(unit.row, command);
    let fights = unit.rows.values.engage_teams.get(unit.row) != 0 && unit.read().target() != UnitId::NONE;
    if command == Command::None && !fights {
        unit.stand_down();
    }
}

/// Has a unit go for the nearest unit of these teams, while there is one this near. No teams ends that.
pub(crate) fn engage(unit: &mut UnitMut, teams: u32, max_distance: f32) {
    unit.rows.steered = true;
    let row = unit.row;
    let values = &mut unit.rows.values;
    let ends = teams == 0 && values.engage_teams.get(row) != 0 && values.target.get(row) != UnitId::NONE;
    values.engage_teams.set(row, teams);
    values.engage_distance.set(row, if teams == 0 { f32::INFINITY } else { max_distance });
    if ends {
        unit.stand_down();
    }
}

impl Unit<'_> {
    /// The unit that it went for in the last step, or none.
    pub fn target(self) -> UnitId {
        self.rows.values.target.get(self.row)
    }
}
