//! Collects a step's hits, and then settles them together.

use super::{Projectiles, damage, effects};
use crate::animation::state;
use crate::base::id::UnitId;
use crate::events::{HitReport, Listening};
use crate::spatial::QueryIndex;
use crate::storage::flags::unit;
use crate::storage::list::Effect;
use crate::storage::{Storage, What};

#[derive(Debug, Default)]
pub(crate) struct Hits {
    report: HitReport,
    /// Units that die whatever their health: those that are used up, or have hit a wall.
    spent: Vec<UnitId>,
    /// The units whose swings landed, and after settling the units that died, lowest id first.
    scratch: Vec<UnitId>,
}

impl Hits {
    pub(super) fn add(&mut self, source: UnitId, target: UnitId, amount: f32) {
        self.report.sources.push(source);
        self.report.targets.push(target);
        self.report.amounts.push(amount);
    }

    pub(super) fn kill(&mut self, id: UnitId) {
        self.spent.push(id);
    }

    /// Starts a step's hits with what the chunks' events tell of: swings that landed, and units that died at a wall.
    pub fn collect(&mut self, storage: &mut Storage, projectiles: &mut Projectiles) {
        projectiles.clear();
        self.report.clear();
        self.spent.clear();
        self.scratch.clear();
        for chunk in storage.ordered_chunks().filter(|chunk| chunk.kind.fights()) {
            for event in &chunk.rows.events {
                let id = chunk.rows.ids[usize::from(event.row)];
                match event.what {
                    What::SwingLanded => self.scratch.push(id),
                    What::HitWall => self.spent.push(id),
                    _ => {}
                }
            }
        }
        for at in 0..self.scratch.len() {
            self.add_swing(storage, self.scratch[at], projectiles);
        }
    }

    fn add_swing(&mut self, storage: &mut Storage, id: UnitId, projectiles: &mut Projectiles) {
        let Some(attacker) = storage.unit(id) else { return };
        let Some(spec) = attacker.kind.attack() else { return };
        let target = storage.unit(attacker.target());
        if target.is_some_and(|target| target.rows.has(target.row, unit::DEAD)) {
            return;
        }
        if spec.projectile.is_some() {
            return projectiles.queue(attacker, target);
        }
        let effect = spec.effect.as_ref().map(Effect::from);
        let amount = spec.damage;
        let Some(mut target) = storage.unit_mut(attacker.target()) else { return };
        self.add(id, target.read().id(), amount);
        if let Some(effect) = effect {
            effects::apply(&mut target, &effect);
        }
    }

    /// Deals all the damage, and puts those that died in their death state, so that this step reports it.
    pub fn settle(&mut self, storage: &mut Storage, index: &mut QueryIndex, listening: Listening) {
        let died = &mut self.scratch;
        died.clear();
        storage.prefetch_healths(&self.report.targets);
        let amounts = self.report.targets.iter().copied().zip(self.report.amounts.iter().copied());
        damage::apply(storage, None, amounts, died);
        for &id in &self.spent {
            if let Some(mut unit) = storage.unit_mut(id).filter(|unit| !unit.has(unit::DEAD)) {
                unit.set_health(0.0);
                died.push(id);
            }
        }
        died.sort_unstable();
        index.mark_dirty(died);
        for &id in died.iter() {
            if let Some(mut unit) = storage.unit_mut(id) {
                state::choose_state(&mut unit, if id.is_node() { Listening::ALL } else { listening });
            }
        }
        if !died.is_empty() {
            storage.chunks_mut().for_each(|(_, chunk)| chunk.rows.sort_events());
        }
    }

    /// Whether settling this step's hits killed a unit.
    pub(super) fn has_killed(&self, id: UnitId) -> bool {
        self.scratch.binary_search(&id).is_ok()
    }

    /// Hands the step's hits over, and keeps the memory that `report` had.
    pub fn move_to(&mut self, report: &mut HitReport) {
        std::mem::swap(&mut self.report, report);
    }
}
