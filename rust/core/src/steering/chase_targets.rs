//! What units chase: other units, and things outside the table.

use std::collections::BTreeMap;

use glam::Vec2;

use super::used::UsedFlag;
use crate::base::id::UnitId;
use crate::storage::flags::unit;
use crate::storage::{Command, Storage, Unit};

/// Something that units chase, as a step finds it. The caller knows it by a key of its own choosing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ChaseTarget {
    /// `unit` is the unit that it is, if any, whose radius then counts.
    At { position: Vec2, unit: UnitId },
    /// Nowhere just now. Its chasers stand and wait.
    #[default]
    Away,
    /// Its chasers' commands end.
    Gone,
}

#[derive(Debug, Default)]
struct Entry {
    target: ChaseTarget,
    radius: f32,
    used: UsedFlag,
}

#[derive(Debug, Default)]
pub(crate) struct ChaseTargets {
    /// Those that the caller locates, by its keys.
    outside: BTreeMap<u64, Entry>,
    units: BTreeMap<UnitId, Entry>,
}

impl ChaseTargets {
    pub fn add(&mut self, key: u64) {
        self.outside.entry(key).or_default();
    }

    pub fn add_unit(&mut self, id: UnitId) {
        self.units.entry(id).or_default();
    }

    /// Adds the units that loaded commands chase.
    pub fn add_loaded_units(&mut self, storage: &Storage) {
        for command in storage.ordered_chunks().flat_map(|chunk| chunk.rows.values.command.stored()) {
            if let Command::ChaseUnit(id) = *command {
                self.add_unit(id);
            }
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.outside.keys().copied()
    }

    pub fn locate(&mut self, storage: &Storage, mut locate: impl FnMut(u64) -> ChaseTarget) {
        for (&key, entry) in &mut self.outside {
            entry.target = locate(key);
            let unit = if let ChaseTarget::At { unit, .. } = entry.target { storage.unit(unit) } else { None };
            entry.radius = unit.map_or(0.0, Unit::radius);
        }
    }

    /// Notes where the chased units are, as no chunk may read another during the step. The dead are gone.
    pub fn locate_units(&mut self, storage: &Storage) {
        for (&id, entry) in &mut self.units {
            let unit = storage.unit(id).filter(|unit| !unit.rows.has(unit.row, unit::DEAD));
            entry.target =
                unit.map_or(ChaseTarget::Gone, |unit| ChaseTarget::At { position: unit.position(), unit: id });
            entry.radius = unit.map_or(0.0, Unit::radius);
        }
    }

    /// The target of a command and its radius, if the command is to chase. Looking it up keeps it for another step.
    pub fn look_up(&self, command: Command) -> Option<(ChaseTarget, f32)> {
        let entry = match command {
            Command::Chase(key) => self.outside.get(&key),
            Command::ChaseUnit(id) => self.units.get(&id),
            _ => return None,
        };
        let Some(entry) = entry else { return Some((ChaseTarget::Gone, 0.0)) };
        entry.used.set();
        Some((entry.target, entry.radius))
    }

    pub fn drop_unused(&mut self) {
        self.outside.retain(|_, entry| entry.used.take());
        self.units.retain(|_, entry| entry.used.take());
    }
}
