//! Giving orders, and the things outside the table that units chase.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec2;

use crate::base::id::UnitId;
use crate::sim::World;
use crate::storage::{Rows, Unit, UnitMut, flags::unit};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Order {
    #[default]
    None,
    MoveTo(Vec2),
    /// The key of a [`ChaseTarget`].
    Chase(u64),
}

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

    pub(crate) fn drop_unchased(&mut self) {
        self.0.retain(|_, chased| std::mem::take(chased.wanted.get_mut()));
    }
}

pub(crate) fn any_engaged(rows: &Rows) -> bool {
    rows.values.enemies.shared != 0 || rows.values.enemies.own.iter().any(|&teams| teams != 0)
}

impl World {
    /// Orders baked units after a quarry, which [`Self::locate_chase_targets`] asks about from then on.
    pub fn chase(&mut self, ids: impl IntoIterator<Item = UnitId>, key: u64) {
        self.crowd_mut().chase_targets.add(key);
        ids.into_iter().for_each(|id| self.order(id, Order::Chase(key)));
    }

    pub fn move_to(&mut self, id: UnitId, point: Vec2) {
        self.order(id, Order::MoveTo(point));
    }

    /// Ends a baked unit's order and halts it. It still engages.
    pub fn stop(&mut self, id: UnitId) {
        self.order(id, Order::None);
    }

    /// Has a baked unit go for the nearest unit of these teams, while there is one this near. No teams ends that.
    pub fn engage(&mut self, id: UnitId, teams: u32, max_distance: f32) {
        let Some(mut unit) = self.commanded(id) else { return };
        let (row, values) = (unit.row, &mut unit.rows.values);
        let ends = teams == 0 && values.enemies.get(row) != 0 && values.target.get(row) != UnitId::NONE;
        values.enemies.set(row, teams);
        values.sight.set(row, if teams == 0 { f32::INFINITY } else { max_distance });
        if ends {
            unit.stand_down();
        }
    }

    /// The keys of the chase_targets that units chase.
    pub fn chase_targets(&self) -> impl Iterator<Item = u64> {
        self.crowd.iter().flat_map(|crowd| crowd.chase_targets.0.keys().copied())
    }

    /// Says where each quarry is. It belongs before every step.
    pub fn locate_chase_targets(&mut self, mut locate: impl FnMut(u64) -> ChaseTarget) {
        let Some(mut crowd) = self.crowd.take() else { return };
        for (&key, chased) in &mut crowd.chase_targets.0 {
            chased.quarry = locate(key);
            let unit = if let ChaseTarget::At { unit, .. } = chased.quarry { self.unit(unit) } else { None };
            chased.radius = unit.map_or(0.0, Unit::radius);
        }
        self.crowd = Some(crowd);
    }

    fn order(&mut self, id: UnitId, order: Order) {
        let Some(mut unit) = self.commanded(id) else { return };
        unit.rows.values.order.set(unit.row, order);
        let fights = unit.rows.values.enemies.get(unit.row) != 0 && unit.read().target() != UnitId::NONE;
        if order == Order::None && !fights {
            unit.stand_down();
        }
    }

    /// An order changes nothing that is drawn or queried until the next step, so this is not [`Self::unit_mut`].
    fn commanded(&mut self, id: UnitId) -> Option<UnitMut<'_>> {
        let place = self.place(id).filter(|_| !id.is_node())?;
        self.crowd_mut();
        let unit = self.chunks[place.chunk as usize].as_mut()?.unit_mut(place.row as usize);
        unit.rows.steered = true;
        (!unit.has(unit::DESPAWNED)).then_some(unit)
    }
}

impl Unit<'_> {
    /// The unit that it went for in the last step, or none.
    pub fn target(self) -> UnitId {
        self.rows.values.target.get(self.row)
    }
}
