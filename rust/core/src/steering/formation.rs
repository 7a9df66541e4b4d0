//! A block of slots round a point, and which unit takes which.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use glam::{DVec2, IVec2, Vec2};

use crate::base::id::UnitId;
use crate::nav::Obstacles;
use crate::storage::flags::unit;
use crate::storage::{Storage, Unit};

/// The search for slots among walls looks at no more than this many for each that it needs.
const MAX_TRIED_PER_SLOT: usize = 32;

/// The spacing that is chosen for a group, in radii of its largest unit.
const SPACING: f32 = 2.5;

/// The spacing of units that have no radius.
const LEAST_SPACING: f32 = 4.0;

/// A slot for each living baked unit, clear of the walls. If those leave too few, the rest get the point itself.
pub(crate) fn assign(
    storage: &Storage,
    walls: Option<&Obstacles>,
    ids: &[UnitId],
    point: Vec2,
    spacing: f32,
) -> Vec<(UnitId, Vec2)> {
    let mut units: Vec<Unit> = ids.iter().filter(|id| !id.is_node()).filter_map(|&id| storage.unit(id)).collect();
    units.retain(|unit| !unit.rows.has(unit.row, unit::DEAD));
    units.sort_by_key(|unit| unit.id());
    units.dedup_by_key(|unit| unit.id());
    if units.is_empty() {
        return Vec::new();
    }
    let radius = units.iter().map(|unit| unit.radius()).fold(0.0, f32::max);
    let spacing = if spacing > 0.0 { spacing } else { (SPACING * radius).max(LEAST_SPACING) };
    let walls = walls.filter(|_| units.iter().any(|unit| unit.blocked_by_obstacles()));
    let mut slots = lay_out(units.len(), point, spacing, radius, walls);
    slots.resize(units.len(), point);

    let positions: Vec<Vec2> = units.iter().map(|unit| unit.position()).collect();
    let middle = positions.iter().map(|position| position.as_dvec2()).sum::<DVec2>() / positions.len() as f64;
    let forward = (point - middle.as_vec2()).normalize_or(Vec2::X);
    let pairs = in_files(&positions, forward).into_iter().zip(in_files(&slots, forward));
    pairs.map(|(unit, slot)| (units[unit].id(), slots[slot])).collect()
}

/// The indexes of points, cut into files from left to right, each from back to front. Units and slots that are paired
/// in this order keep their places in the group, so their paths seldom cross.
fn in_files(points: &[Vec2], forward: Vec2) -> Vec<usize> {
    let by = |axis: Vec2| move |&a: &usize, &b: &usize| points[a].dot(axis).total_cmp(&points[b].dot(axis));
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(by(forward.perp()));
    for file in order.chunks_mut(side(points.len()).max(1)) {
        file.sort_by(by(forward));
    }
    order
}

/// The side of the smallest square that has this many slots.
fn side(count: usize) -> usize {
    count.saturating_sub(1).isqrt() + 1
}

/// Takes slots in growing squares, spreading only between neighbors that no wall parts.
fn lay_out(count: usize, point: Vec2, spacing: f32, radius: f32, walls: Option<&Obstacles>) -> Vec<Vec2> {
    // Slots are counted in half spacings from the point, as a block with an even side has none on its middle.
    let columns = side(count);
    let first = IVec2::new(1 - columns as i32 % 2, 1 - count.div_ceil(columns) as i32 % 2);
    let place = |slot: IVec2| super::within_limits(point + slot.as_vec2() * (spacing / 2.0));
    let rank = |slot: IVec2| Reverse((slot.abs().max_element(), slot.as_i64vec2().length_squared(), slot.to_array()));
    let is_open =
        |from: Vec2, to: Vec2| walls.is_none_or(|walls| walls.covers(from) || walls.raycast(from, to).is_none());

    let nearest = [IVec2::ONE, IVec2::new(1, -1), IVec2::new(-1, 1), IVec2::NEG_ONE].map(|signs| first * signs);
    let mut seen: HashSet<IVec2> = nearest.into_iter().filter(|&slot| is_open(point, place(slot))).collect();
    let mut queue: BinaryHeap<_> = seen.iter().map(|&slot| rank(slot)).collect();
    let mut slots = Vec::with_capacity(count);
    while slots.len() < count && seen.len() <= MAX_TRIED_PER_SLOT * count + 1024 {
        let Some(Reverse((.., slot))) = queue.pop() else { break };
        let slot = IVec2::from(slot);
        let fits = |walls: &Obstacles| walls.push_out(place(slot), walls.body_radius(radius)) == Some(place(slot));
        if walls.is_none_or(fits) {
            slots.push(place(slot));
        }
        for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| slot + 2 * step) {
            if !seen.contains(&next) && is_open(place(slot), place(next)) {
                seen.insert(next);
                queue.push(rank(next));
            }
        }
    }
    slots
}
