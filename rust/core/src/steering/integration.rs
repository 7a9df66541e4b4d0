//! Moves each baked unit by its velocity, if the state that the last step chose lets it, and by its neighbors' push.

use std::hint::select_unpredictable;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use glam::Vec2;

use super::Goals;
use super::desired_velocity::speed_of;
use super::separation::Forces;
use crate::base::simd::{BLOCK, ones, vectorised};
use crate::nav::Terrain;
use crate::storage::Rows;
use crate::storage::flags::unit;

/// The most of its step that a unit loses to those ahead. One that walks straight to its point pushes through them,
/// and one that is on its way along a route or a lane queues. Any other may lose all, and so waits.
const PUSHING_SLOWDOWN: f32 = 0.4;
const QUEUEING_SLOWDOWN: f32 = 0.75;

/// How much of the lost distance it turns into a step to its right, so that two who meet head on pass each other.
const SIDESTEP: f32 = 0.4;

/// Rows whose velocities are masked at once.
const RUN: usize = 512;

/// Where each row of a block will be after this step.
pub(crate) type Ends = [Vec2; BLOCK];

/// The step that a unit would take with nothing in its way.
#[inline(always)]
pub(crate) fn free_step(flags: u16, velocity: Vec2, seconds: f32) -> Vec2 {
    let moves = flags & unit::MOVES != 0;
    Vec2::new(select_unpredictable(moves, velocity.x, 0.0), select_unpredictable(moves, velocity.y, 0.0)) * seconds
}

vectorised! {
    /// Finds where each row would end up if there were no walls.
    pub(crate) fn advance(rows: &Rows, goals: &Goals, forces: &Forces, seconds: f32, ends: &mut Ends) {
        let count = goals.rows.len().min(BLOCK);
        let flags = &rows.flags[goals.rows.start..][..count];
        let positions = &rows.position[goals.rows.start..][..count];
        let velocities = &rows.velocity[goals.rows.start..][..count];
        if seconds == 0.0 {
            return ends[..count].copy_from_slice(positions);
        }
        for at in 0..count {
            let step = free_step(flags[at], velocities[at], seconds);
            ends[at] = positions[at] + (step * (1.0 - forces.blocked[at]) + forces.push[at]);
        }
        // A goal's velocity has the speed factor in it already. The game's own is left as it was set.
        let unsteered = goals.all() & !(goals.chasing | goals.walking);
        for at in ones(unsteered & !rows.values.speed_factor.holding(goals.rows.start, 1.0)) {
            let seconds = seconds * rows.values.speed_factor.get(goals.row(at)) * (1.0 - forces.blocked[at]);
            ends[at] = positions[at] + (free_step(flags[at], velocities[at], seconds) + forces.push[at]);
        }
        let waiting = goals.walking & rows.values.waits_its_turn.holding(goals.rows.start, true);
        let pushing = goals.pushing | goals.walking & !goals.passing & !waiting;
        for at in ones(pushing | goals.walking & !waiting) {
            let step = free_step(flags[at], velocities[at], seconds);
            let lost = forces.blocked[at] * if pushing >> at & 1 != 0 { PUSHING_SLOWDOWN } else { QUEUEING_SLOWDOWN };
            let sidestep = SIDESTEP * lost.min(1.0 - lost);
            ends[at] = positions[at] + (step * (1.0 - lost) + step.perp() * sidestep + forces.push[at]);
        }
        for at in ones(goals.walking & !goals.passing) {
            let distance = positions[at].distance(goals.point[at]);
            let unhindered = if waiting >> at & 1 != 0 { 1.0 - forces.blocked[at] } else { 1.0 };
            let reach = speed_of(rows, goals.row(at)) * seconds * unhindered;
            if distance == 0.0 || flags[at] & unit::MOVES != 0 && distance <= reach {
                ends[at] = goals.point[at];
            }
        }
    }
}

vectorised! {
    /// Shortens the moves that a wall stops.
    pub(crate) fn collide(rows: &Rows, goals: &Goals, terrain: Terrain, seconds: f32, ends: &mut Ends) {
        let blocked = goals.all() & rows.values.blocked_by_obstacles.holding(goals.rows.start, true);
        let spare = &mut [0.0; BLOCK];
        let radii = rows.values.radius.block(goals.rows.start, spare);
        let positions = &rows.position[goals.rows.clone()];
        let wanted = *ends;
        let (settled, pushed) = match terrain.pathfinder {
            Some(_) => terrain.walls.settle_short_moves(positions, radii, blocked, ends),
            None => (0, 0),
        };
        for at in ones(blocked & !settled) {
            ends[at] = terrain.slide(positions[at], wanted[at], radii[at]);
        }
        for at in ones((pushed | blocked & !settled) & goals.passing) {
            let step = rows.velocity[goals.row(at)] * seconds;
            if (wanted[at] - ends[at]).dot(step) > step.length_squared() / 4.0 {
                ends[at] = round_corner(rows, goals.row(at), terrain, seconds, wanted[at], ends[at]);
            }
        }
    }
}

/// A route is the way from the middle of a node, so a unit beside that line may catch on a corner. It then spends what
/// the wall took of its step on heading for the line.
#[inline(never)]
fn round_corner(rows: &Rows, row: usize, terrain: Terrain, seconds: f32, wanted: Vec2, reached: Vec2) -> Vec2 {
    let step = free_step(rows.flags[row], rows.velocity[row], seconds);
    let direction = step.normalize_or_zero();
    let lost = (wanted - reached).dot(direction).min(step.length());
    let Some(pathfinder) = terrain.pathfinder.filter(|_| lost > step.length() / 4.0) else { return reached };
    let radius = terrain.walls.body_radius(rows.values.radius.get(row));
    let Some(clearance) = pathfinder.clearance(terrain.walls, radius) else { return reached };
    let aim = clearance.position(clearance.node_at(reached)) + direction * terrain.walls.layout().cell_width() / 2.0;
    terrain.slide(reached, reached.move_towards(aim, lost), radius)
}

/// Writes the new positions. Says whether any changed.
#[inline(always)]
pub(crate) fn commit(rows: &mut Rows, goals: &Goals, ends: &Ends) -> bool {
    let positions = &mut rows.position[goals.rows.clone()];
    let ends = &ends[..positions.len()];
    let moved = positions != ends;
    positions.copy_from_slice(ends);
    moved
}

/// All of this stage for rows with no goals, no separation and no walls. Says whether anything moved.
pub(crate) fn move_freely(rows: &mut Rows, seconds: f32) -> bool {
    if rows.values.speed_factor.uniform() == Some(1.0) {
        return seconds != 0.0 && add_velocities(&mut rows.position, &rows.velocity, &rows.flags, seconds);
    }
    let mut moved = false;
    for (row, position) in rows.position.iter_mut().enumerate() {
        let step = free_step(rows.flags[row], rows.velocity[row], seconds * rows.values.speed_factor.get(row));
        *position += step;
        moved |= step != Vec2::ZERO;
    }
    moved
}

vectorised! {
    /// Velocities are masked as 64-bit words and added as a flat list of floats, which needs no shuffles.
    fn add_velocities(positions: &mut [Vec2], velocities: &[Vec2], flags: &[u16], seconds: f32) -> bool {
        let mut any = 0;
        let mut allowed = None;
        for ((positions, velocities), flags) in positions.chunks_mut(RUN).zip(velocities.chunks(RUN)).zip(flags.chunks(RUN)) {
            let all_move = flags.iter().fold(unit::MOVES, |all, flags| all & flags) != 0;
            let velocities = if all_move {
                velocities
            } else {
                let allowed = allowed.get_or_insert([Vec2::ZERO; RUN]);
                for ((allowed, &velocity), flags) in allowed.iter_mut().zip(velocities).zip(flags) {
                    *allowed = cast(cast::<Vec2, u64>(velocity) & if flags & unit::MOVES != 0 { u64::MAX } else { 0 });
                }
                allowed
            };
            let speeds = cast_slice::<Vec2, f32>(velocities);
            for (lane, speed) in cast_slice_mut::<Vec2, f32>(positions).iter_mut().zip(speeds) {
                *lane += speed * seconds;
                any |= speed.to_bits();
            }
        }
        any << 1 != 0
    }
}
