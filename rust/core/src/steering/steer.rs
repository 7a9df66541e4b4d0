//! Carries orders out: each unit chooses what to go for, and moves as far as the crowd and the walls let it.

use glam::Vec2;

use super::ChaseTarget;
use super::contacts::SeparationForce;
use super::pursuit::{self, SeparationForces};
use crate::base::id::UnitId;
use crate::base::limits::MAGNITUDE;
use crate::base::simd::{BLOCK, ones, vectorised};
use crate::base::time::{Ticks, scaled, seconds};
use crate::clip::{Heading, STILL};
use crate::events::What;
use crate::sim::crowd::Crowd;
use crate::spatial::bvh::{Nearest, among};
use crate::steering::movement;
use crate::storage::Command;
use crate::storage::{Chunk, Rows, UnitMut, flags::unit};

/// The most of its stride that the crowd denies a unit bound for a point. It wades on, so that a jam clears.
const WADING: f32 = 0.4;

/// How much of what it is denied it turns into a step to its right, so that two who meet pass each other.
const SIDESTEP: f32 = 0.4;

/// A unit that gains less than this part of its stride looks whether there is room for it at its goal.
const HELD_UP: f32 = 0.3;

/// How far round the goal it looks, as a part of its own distance.
const SURROUNDINGS: f32 = 0.6;

/// What a unit goes for.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub centre: Vec2,
    pub radius: f32,
    pub id: UnitId,
}

/// One chunk's step.
struct Pass<'a> {
    crowd: &'a Crowd,
    time: Ticks,
    seconds: f32,
    /// The quarry that was last looked up: neighbouring rows mostly share one.
    quarry: Option<(u64, ChaseTarget, f32)>,
}

vectorised! {
    /// Says whether anything moved.
    pub(crate) fn run(crowd: &Crowd, index: usize, chunk: &mut Chunk, time: Ticks) -> bool {
        if !chunk.rows.steered && !crowd.parting && crowd.obstacles.is_none() {
            return movement::run(chunk, time);
        }
        let mut pass = Pass { crowd, time, seconds: seconds(time) as f32, quarry: None };
        let (steered, mut moved) = (std::mem::take(&mut chunk.rows.steered), false);
        let (mut jostles, mut starts) = (SeparationForces::NONE, [Vec2::ZERO; BLOCK]);
        for first in (0..chunk.rows.len()).step_by(BLOCK) {
            let block = first..chunk.rows.len().min(first + BLOCK);
            let starts = &mut starts[..block.len()];
            starts.copy_from_slice(&chunk.rows.position[block.clone()]);
            if crowd.parting {
                for (at, jostle) in (0..BLOCK).zip(crowd.separation.jostles(index, first)) {
                    (jostles.push[at], jostles.blocked[at]) = (jostle.push, jostle.blocked);
                }
            }
            let walked = if steered { pass.pursue(&mut chunk.rows, first, &jostles) } else { 0 };
            if crowd.obstacles.is_some() {
                for at in ones(walked) {
                    let end = std::mem::replace(&mut chunk.rows.position[first + at], starts[at]);
                    chunk.rows.position[first + at] = pass.slide(&chunk.unit_mut(first + at), end);
                }
            }
            for at in ones(!walked & u64::MAX >> (BLOCK - block.len())) {
                let (mut unit, jostle) = (chunk.unit_mut(first + at), jostles.get(at));
                if !unit.has(unit::DESPAWNED) {
                    let end = if steered { pass.obey(&mut unit, jostle) } else { pass.drift(&unit, jostle) };
                    unit.rows.position[unit.row] = end;
                }
            }
            moved = moved || *starts != chunk.rows.position[block];
        }
        moved
    }
}

/// A unit's speed under orders.
#[inline(always)]
pub(crate) fn pace(move_speed: f32) -> f32 {
    move_speed.clamp(0.0, MAGNITUDE)
}

#[inline(always)]
pub(crate) fn velocity_along(way: Vec2, distance: f32, speed: f32) -> Vec2 {
    way * if distance > 1e-12 { speed / distance } else { 0.0 } + Vec2::ZERO
}

/// Whether a change of velocity could change a unit's facing or state.
#[inline(always)]
pub(crate) fn turns_by(heading: Heading, before: Vec2, now: Vec2) -> bool {
    let moves = |velocity: Vec2| velocity.length_squared() > STILL * STILL;
    (moves(before) != moves(now)) | moves(now) & (heading.turned(now) != heading)
}

impl Pass<'_> {
    /// Moves the rows of a block that just walk after the quarry of its first chaser, and gives a bit for each.
    #[inline(always)]
    fn pursue(&mut self, rows: &mut Rows, first: usize, jostles: &SeparationForces) -> u64 {
        let chased = |row| if let Command::Chase(key) = rows.values.command.get(row) { Some(key) } else { None };
        let Some(key) = (first..rows.len().min(first + BLOCK)).find_map(chased) else { return 0 };
        let (ChaseTarget::At { position, unit }, radius) = self.follow(key) else { return 0 };
        let walked =
            pursuit::run(rows, first, key, Target { centre: position, radius, id: unit }, jostles, self.seconds);
        rows.steered |= walked != 0;
        walked
    }

    /// Where the unit ends up by its velocity alone.
    #[inline(always)]
    fn drift(&self, unit: &UnitMut, jostle: SeparationForce) -> Vec2 {
        let velocity = if unit.has(unit::MOVES) { unit.rows.velocity[unit.row] } else { Vec2::ZERO };
        match self.time {
            0 => unit.rows.position[unit.row],
            _ => self.displaced(unit, velocity * self.seconds + jostle.push),
        }
    }

    #[inline(always)]
    fn displaced(&self, unit: &UnitMut, by: Vec2) -> Vec2 {
        self.slide(unit, unit.rows.position[unit.row] + by)
    }

    #[inline(always)]
    fn slide(&self, unit: &UnitMut, to: Vec2) -> Vec2 {
        match &self.crowd.obstacles {
            Some(walls) if unit.read().blocked_by_obstacles() => walls.slide(unit.rows.position[unit.row], to),
            _ => to,
        }
    }

    /// Where the unit ends up under its orders.
    #[inline(always)]
    fn obey(&mut self, unit: &mut UnitMut, jostle: SeparationForce) -> Vec2 {
        let (order, enemies) = (unit.rows.values.command.get(unit.row), unit.rows.values.engage_teams.get(unit.row));
        if order == Command::None && enemies == 0 {
            return self.drift(unit, jostle);
        }
        unit.rows.steered = true;
        let (quarry, radius) =
            if let Command::Chase(key) = order { self.follow(key) } else { (ChaseTarget::Away, 0.0) };
        if quarry == ChaseTarget::Gone {
            unit.rows.values.command.set(unit.row, Command::None);
        }
        let alive = !unit.has(unit::DEAD);
        let enemy = if enemies != 0 && alive { self.choose_enemy(unit, enemies) } else { None };
        match (enemy, quarry, order) {
            (Some(enemy), ..) => self.go_for(unit, enemy, jostle),
            (_, ChaseTarget::At { position, unit: id }, _) if alive => {
                self.go_for(unit, Target { centre: position, radius, id }, jostle)
            }
            (.., Command::MoveTo(goal)) if alive => self.go_to(unit, goal, jostle),
            _ => {
                // Until an enemy comes, a unit with no order keeps the velocity that the game gave it.
                if order != Command::None || unit.read().target() != UnitId::NONE {
                    unit.stand_down();
                }
                self.drift(unit, jostle)
            }
        }
    }

    #[inline(always)]
    fn follow(&mut self, key: u64) -> (ChaseTarget, f32) {
        let (_, quarry, radius) = self.quarry.filter(|known| known.0 == key).unwrap_or_else(|| {
            let (quarry, radius) = self.crowd.chase_targets.follow(key);
            *self.quarry.insert((key, quarry, radius))
        });
        (quarry, radius)
    }

    #[inline(never)]
    fn choose_enemy(&self, unit: &mut UnitMut, teams: u32) -> Option<Target> {
        let (view, index) = (unit.read(), &self.crowd.index);
        let (position, id, last_id) = (view.position(), view.id(), view.target());
        let last = index.get(last_id).filter(|last| among(teams, last.team));
        let as_target = |circle: crate::spatial::hilbert::Circle| Target {
            centre: circle.centre,
            radius: circle.radius,
            id: circle.id,
        };
        let swinging = last_id != UnitId::NONE && unit.goes_on_swinging(self.time);
        if swinging {
            let kept = last.map(as_target);
            if unit.has(unit::IN_PASS) {
                // The swing cannot be cut short, so it ends on the target that it began on, even one that has died.
                return Some(kept.unwrap_or(Target { centre: Vec2::NAN, radius: 0.0, id: last_id }));
            }
            if kept.is_some_and(|kept| unit.reaches(position.distance(kept.centre), kept.radius)) {
                return kept;
            }
        }
        let mut nearest = Nearest::new(position, unit.rows.values.engage_distance.get(unit.row), teams, id);
        last.into_iter().for_each(|last| nearest.offer(last));
        index.approach(&mut nearest);
        if swinging && unit.has(unit::ATTACKS) {
            // The next target gets a whole swing of its own.
            unit.set_flag(unit::ATTACKS, false);
            unit.set_flag(unit::AWAITING_STATE, true);
            unit.rows.mark_dirty(unit.row);
        }
        nearest.found.map(as_target)
    }

    #[inline(always)]
    fn go_for(&self, unit: &mut UnitMut, target: Target, jostle: SeparationForce) -> Vec2 {
        let way = target.centre - unit.rows.position[unit.row];
        let distance = way.length();
        unit.rows.values.target.set(unit.row, target.id);
        let attacks = unit.reaches(distance, target.radius);
        unit.attack(attacks.then_some(way));
        if attacks || distance.is_nan() {
            unit.steer(Vec2::ZERO);
            return self.displaced(unit, jostle.push);
        }
        let mut speed = pace(unit.read().move_speed());
        if speed * self.seconds > distance {
            speed = distance / self.seconds;
        }
        let stride = self.stride(unit, way, distance, speed);
        self.displaced(unit, stride * (1.0 - jostle.blocked) + jostle.push)
    }

    #[inline(always)]
    fn go_to(&self, unit: &mut UnitMut, goal: Vec2, jostle: SeparationForce) -> Vec2 {
        let start = unit.rows.position[unit.row];
        let (distance, speed) = (start.distance(goal), pace(unit.read().move_speed()));
        unit.rows.values.target.set(unit.row, UnitId::NONE);
        unit.attack(None);
        let stride = self.stride(unit, goal - start, distance, speed);
        let lands = distance == 0.0 || unit.has(unit::MOVES) && distance <= speed * self.seconds;
        let lost = jostle.blocked * WADING;
        let step = stride * (1.0 - lost) + stride.perp() * (lost * SIDESTEP) + jostle.push;
        let end = self.slide(unit, if lands { goal } else { start + step });
        let held_up = lost > 0.0 && self.time > 0 && (end - start).dot(stride) < HELD_UP * stride.length_squared();
        if end == goal || held_up && self.has_no_room(unit, goal) {
            unit.rows.values.command.set(unit.row, Command::None);
            unit.steer(Vec2::ZERO);
            unit.rows.report(unit.row, 0, What::DestinationReached);
        }
        end
    }

    /// Sets the velocity, and gives the step that it makes if nothing is in the way.
    #[inline(always)]
    fn stride(&self, unit: &mut UnitMut, way: Vec2, distance: f32, speed: f32) -> Vec2 {
        let velocity = velocity_along(way, distance, speed);
        unit.steer(velocity);
        if unit.has(unit::MOVES) { velocity * self.seconds } else { Vec2::ZERO }
    }

    /// Whether others fill the goal and the ground all round it, so that the unit is as near as it can get.
    #[inline(never)]
    fn has_no_room(&self, unit: &UnitMut, goal: Vec2) -> bool {
        let (start, radius) = (unit.read().position(), unit.read().radius());
        let walls = self.crowd.obstacles.as_ref().filter(|_| unit.read().blocked_by_obstacles());
        let walled_off = |spot: Vec2| walls.is_some_and(|walls| walls.slide(goal, spot) != spot);
        let taken = |spot: Vec2| self.crowd.separation.is_taken(spot, radius, start);
        let (back, aside) = ((start - goal) * SURROUNDINGS, (start - goal).perp() * SURROUNDINGS);
        let slanted = [back + aside, back - aside].map(|spot| spot * std::f32::consts::FRAC_1_SQRT_2);
        let mut ring = [back, slanted[0], slanted[1], aside].into_iter().flat_map(|spot| [goal - spot, goal + spot]);
        taken(goal) && ring.all(|spot| taken(spot) || walled_off(spot)) && !walled_off(start)
    }
}

impl UnitMut<'_> {
    /// Halts, and lets go of its target.
    pub(crate) fn stand_down(&mut self) {
        self.rows.values.target.set(self.row, UnitId::NONE);
        self.attack(None);
        self.steer(Vec2::ZERO);
    }

    /// Whether a target is in range. An attack that has begun has some slack, so that jostling does not break it off.
    #[inline(always)]
    fn reaches(&self, distance: f32, radius: f32) -> bool {
        let (range, own) = (self.read().attack_range(), self.read().radius());
        let slack = if self.has(unit::ATTACKS) { 0.5 * own } else { 0.0 };
        range >= 0.0 && distance <= range + own + radius + slack
    }

    /// Attacks along a way, or ceases to.
    #[inline(always)]
    fn attack(&mut self, way: Option<Vec2>) {
        let aim = way.unwrap_or_default() + Vec2::ZERO;
        if way.is_some() != self.has(unit::ATTACKS) || aim != self.rows.values.aim.get(self.row) {
            self.rows.values.aim.set(self.row, aim);
            self.set_flag(unit::ATTACKS, way.is_some());
            self.rows.mark_dirty(self.row);
        }
    }

    /// Sets the velocity, and has facing and state chosen again only if that could change them.
    #[inline(always)]
    fn steer(&mut self, velocity: Vec2) {
        let before = std::mem::replace(&mut self.rows.velocity[self.row], velocity);
        if turns_by(self.rows.heading[self.row], before, velocity) || self.has(unit::HAND_FLIP) && before != velocity {
            self.rows.mark_dirty(self.row);
        }
    }

    /// Whether it is in the same pass of its attack as in the last step. Remembers how far that pass has got.
    fn goes_on_swinging(&mut self, step: Ticks) -> bool {
        let (kind, row) = (self.kind, self.row);
        let attacking = kind.states.as_ref().is_some_and(|states| self.rows.state[row] == states.attack);
        let Some((track, clips)) = self.read().layer(kind.lead).filter(|_| attacking) else {
            self.rows.values.swing_time.set(row, 0);
            return false;
        };
        let (length, played) = (clips.clip_at(track.frame_index[row]).length, scaled(step, track.speed(row)));
        let time = track.time(row, clips).clamp(0, length);
        let now = if played < 0 { length - time } else { time };
        let goes_on = now >= self.rows.values.swing_time.get(row) && now < length && played.abs() < length;
        self.rows.values.swing_time.set(row, if goes_on { now } else { 0 });
        goes_on
    }
}
