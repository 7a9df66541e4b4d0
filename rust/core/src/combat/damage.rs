//! Damage and knock-back.

use glam::Vec2;

use crate::base::id::UnitId;
use crate::sim::World;
use crate::sim::crowd::{any_direction, within_limits};
use crate::storage::flags::unit;

impl World {
    /// Takes health from living units, blow by blow, and adds those that it kills to `killed`. A negative amount heals.
    pub fn damage(&mut self, blows: impl IntoIterator<Item = (UnitId, f32)>, killed: &mut Vec<UnitId>) {
        let first = killed.len();
        // Death is settled last, so that the blows on one unit add up whatever their order.
        for (id, amount) in blows {
            let Some(unit) = self.unit_mut(id).filter(|unit| !unit.has(unit::DEAD)) else { continue };
            let before = unit.read().health();
            let after = if before.is_finite() { (before - amount).clamp(f32::MIN, f32::MAX) } else { before };
            unit.rows.values.health.set(unit.row, after);
            if before > 0.0 && after <= 0.0 {
                killed.push(id);
            }
        }
        let mut kept = first;
        for at in first..killed.len() {
            let Some(mut unit) = self.unit_mut(killed[at]).filter(|unit| !unit.has(unit::DEAD)) else { continue };
            unit.set_health(unit.read().health());
            killed[kept] = killed[at];
            kept += usize::from(unit.has(unit::DEAD));
        }
        killed.truncate(kept);
    }

    /// Moves a baked unit away from a point, as far as walls let it. One of infinite mass stays.
    pub fn push(&mut self, id: UnitId, from: Vec2, distance: f32) {
        let Some(unit) = self.unit(id).filter(|unit| !id.is_node() && unit.mass().is_finite()) else { return };
        let start = unit.position();
        let away = (start.as_dvec2() - from.as_dvec2()).try_normalize().map(|away| away.as_vec2());
        let mut end = within_limits(start + away.unwrap_or_else(|| any_direction(id.0 as u64)) * distance);
        let walls = self.crowd.as_ref().and_then(|crowd| crowd.obstacles.as_ref());
        if let Some(walls) = walls.filter(|_| unit.blocked_by_obstacles()) {
            end = walls.slide(start, end);
        }
        if let Some(mut unit) = self.unit_mut(id) {
            unit.slide_to(end);
        }
    }
}
