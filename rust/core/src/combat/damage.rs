//! Damage and knock-back.

use glam::Vec2;

use crate::base::hash::any_direction;
use crate::base::id::UnitId;
use crate::base::limits::MAGNITUDE;
use crate::nav::Terrain;
use crate::spatial::QueryIndex;
use crate::storage::flags::unit;
use crate::storage::{Storage, Unit, UnitMut};

/// Takes health from living units, and adds those that it kills to `killed`. A negative amount heals.
pub(crate) fn apply(
    storage: &mut Storage,
    index: Option<&mut QueryIndex>,
    hits: impl IntoIterator<Item = (UnitId, f32)>,
    killed: &mut Vec<UnitId>,
) {
    let first = killed.len();
    // Deaths are decided in a second pass, so that the hits on one unit add up whatever their order.
    for (id, amount) in hits {
        let Some(unit) = living(storage, id) else { continue };
        let before = unit.read().health();
        let after = health_after(unit.read(), amount);
        unit.rows.values.health.set(unit.row, after);
        if before > 0.0 && after <= 0.0 {
            killed.push(id);
        }
    }
    let mut kept = first;
    for at in first..killed.len() {
        let Some(mut unit) = living(storage, killed[at]) else { continue };
        unit.set_health(unit.read().health());
        killed[kept] = killed[at];
        kept += usize::from(unit.has(unit::DEAD));
    }
    killed.truncate(kept);
    if let Some(index) = index {
        index.mark_dirty(&killed[first..]);
    }
}

/// Takes health from one living unit. Says whether that killed it.
pub(super) fn deal(unit: &mut UnitMut, amount: f32) -> bool {
    let after = health_after(unit.read(), amount);
    if after > 0.0 {
        unit.rows.values.health.set(unit.row, after);
    } else {
        unit.set_health(after);
    }
    after <= 0.0
}

/// Healing stops at the cap, and does not lower health that is above it. Infinite health never changes.
#[inline]
fn health_after(unit: Unit, amount: f32) -> f32 {
    let before = unit.health();
    let after = (before - amount).clamp(f32::MIN, f32::MAX).min(unit.health_cap().max(before));
    if before.is_finite() { after } else { before }
}

fn living(storage: &mut Storage, id: UnitId) -> Option<UnitMut<'_>> {
    storage.unit_mut(id).filter(|unit| !unit.has(unit::DEAD))
}

/// Moves a baked unit away from a point, as far as walls let it. One of infinite mass stays.
pub(crate) fn push(storage: &mut Storage, terrain: Option<Terrain>, id: UnitId, from: Vec2, distance: f32) {
    let Some(unit) = storage.unit(id).filter(|unit| !id.is_node() && unit.mass().is_finite()) else { return };
    let start = unit.position();
    let away = (start.as_dvec2() - from.as_dvec2()).try_normalize().map(|away| away.as_vec2());
    let away = away.unwrap_or_else(|| any_direction(id.0 as u64));
    let mut end = (start + away * distance).clamp(Vec2::splat(-MAGNITUDE), Vec2::splat(MAGNITUDE));
    if let Some(terrain) = terrain.filter(|_| unit.blocked_by_obstacles()) {
        end = terrain.slide(start, end, unit.radius());
    }
    if let Some(mut unit) = storage.unit_mut(id) {
        unit.slide_to(end);
    }
}
