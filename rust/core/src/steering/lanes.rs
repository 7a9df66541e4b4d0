//! Lanes: lines of points that units follow, each at its own place across the lane's width.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::used::UsedFlag;
use super::{Goals, Surroundings, desired_velocity};
use crate::base::hash::mix;
use crate::base::range::{SIZE, VECTOR};
use crate::storage::{Command, Rows, Way};

/// How far along the lane a unit aims, in its radii. The nearer, the sooner it steers back to its line.
const LOOK_AHEAD: f32 = 4.0;

/// How far outside the lane's width a unit still counts as on it, in its radii. A crowd spills over by that much.
const SPILL: f32 = 16.0;

/// How many of the newest lanes a new one is compared with, so that units sent off one by one share theirs.
const COMPARED: usize = 16;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Lane {
    /// Each point, and its distance along the lane. No point equals the one before it.
    points: Vec<(Vec2, f32)>,
    width: f32,
    #[serde(skip)]
    used: UsedFlag,
}

/// The lanes that units follow, by their keys.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lanes(BTreeMap<u32, Lane>);

impl Lanes {
    /// Gives a lane's key. `points` is not empty.
    pub fn add(&mut self, points: &[Vec2], width: f32) -> u32 {
        let mut lane = Lane { points: Vec::new(), width, used: UsedFlag::default() };
        for &point in points {
            match lane.points.last() {
                Some(&(last, _)) if last.distance(point) < 1e-3 => {}
                Some(&(last, along)) => lane.points.push((point, along + last.distance(point))),
                None => lane.points.push((point, 0.0)),
            }
        }
        if let Some((&key, _)) = self.0.iter().rev().take(COMPARED).find(|(_, known)| **known == lane) {
            return key;
        }
        let mut key = self.0.last_key_value().map_or(0, |(last, _)| last.wrapping_add(1));
        while self.0.contains_key(&key) {
            key += 1;
        }
        self.0.insert(key, lane);
        key
    }

    /// Keeps a lane for another step. Says whether there is one.
    pub fn keep(&self, key: u32) -> bool {
        self.0.get(&key).map(|lane| lane.used.set()).is_some()
    }

    pub fn drop_unused(&mut self) {
        self.0.retain(|_, lane| lane.used.take());
    }

    pub fn is_valid(&self) -> bool {
        let is_point = |&(point, along): &(Vec2, f32)| VECTOR.contains(point) && along.is_finite();
        self.0.values().all(|lane| {
            let is_apart = lane.points.windows(2).all(|pair| pair[0].0.distance(pair[1].0) >= 1e-3);
            !lane.points.is_empty() && lane.points.iter().all(is_point) && is_apart && SIZE.contains(lane.width)
        })
    }
}

/// The stretch of a lane that ends at one of its points.
struct Segment {
    start: Vec2,
    end: Vec2,
    direction: Vec2,
    /// The distances of its ends along the lane.
    start_progress: f32,
    end_progress: f32,
}

impl Lane {
    /// `index` is that of the segment's last point, from 1.
    fn segment(&self, index: usize) -> Segment {
        let (start, start_progress) = self.points[index - 1];
        let (end, end_progress) = self.points[index];
        Segment { start, end, direction: (end - start).normalize(), start_progress, end_progress }
    }

    /// How far a position is past the end of a segment, and negative before it. On the inside of a turn the end is the
    /// line that halves the turn, so that a unit there turns before it comes level with the point.
    fn past_end(&self, index: usize, position: Vec2) -> f32 {
        let segment = self.segment(index);
        let past = (position - segment.end).dot(segment.direction);
        let Some(&(next, _)) = self.points.get(index + 1) else { return past };
        let onward = (next - segment.end).normalize();
        let is_hairpin = onward.dot(segment.direction) < -0.5;
        if is_hairpin { past } else { past.max((position - segment.end).dot((segment.direction + onward).normalize())) }
    }
}

/// Whether a row follows a lane, and has no way to its next point or to its end.
pub(super) fn is_cut_off(rows: &Rows, around: &Surroundings, row: usize) -> bool {
    let Command::FollowLane(key) = rows.values.command.get(row) else { return false };
    let is_cut_off = || {
        let (walls, pathfinder) = around.pathfinding().filter(|_| rows.values.blocked_by_obstacles.get(row))?;
        let radius = walls.body_radius(rows.values.radius.get(row));
        let clearance = pathfinder.clearance(walls, radius)?;
        let end = walls.push_out(around.lanes.0.get(&key)?.points.last()?.0, radius)?;
        Some(clearance.region_at(end) != clearance.region_at(rows.position[row]))
    };
    rows.values.route.get(row).unreachable || is_cut_off() == Some(true)
}

/// Sets the goal and the progress of a row that follows the lane with this key.
pub(super) fn follow(rows: &mut Rows, around: &Surroundings, key: u32, goals: &mut Goals, at: usize) {
    let Some(lane) = around.lanes.0.get(&key) else { return };
    let row = goals.row(at);
    let position = rows.position[row];
    let last = lane.points.len() - 1;
    if last == 0 {
        return goals.walk(at, lane.points[0].0);
    }
    let stride = desired_velocity::speed_of(rows, row) * around.seconds.abs();
    let radius = rows.values.radius.get(row).max(1.0);
    let on_lane = lane.width / 2.0 + SPILL * radius + stride;
    let walls = around.pathfinding().map(|(walls, _)| walls).filter(|_| rows.values.blocked_by_obstacles.get(row));
    let sees = |point: Vec2| walls.is_none_or(|walls| walls.is_clear(position, point, walls.body_radius(radius)));
    let is_detouring = !matches!(rows.values.route.get(row).way, Way::None | Way::Straight);

    // Segment 0 is the walk to the lane's start.
    let mut index = (rows.values.lane_segment.get(row) as usize).min(last);
    if index == 0 {
        let first = lane.segment(1);
        let along = (position - first.start).dot(first.direction).clamp(0.0, first.end_progress);
        let is_beside = along > 0.0 && position.distance(first.start + first.direction * along) <= on_lane;
        if !is_beside && position.distance(first.start) > lane.width / 2.0 + stride.max(radius) {
            return goals.walk_through(at, first.start);
        }
        index = 1;
    }
    let has_passed = |index: usize| {
        let end = lane.points[index].0;
        let is_near = position.distance(end) <= on_lane;
        let is_built_on = walls.is_some_and(|walls| index < last && walls.covers(end));
        is_near
            && (is_built_on || lane.past_end(index, position) >= -stride && sees(end.move_towards(position, radius)))
    };
    while index < last && has_passed(index) {
        index += 1;
    }
    // The crowd may push a unit back round a turn.
    if index > 1 && lane.past_end(index - 1, position) < -(2.0 * radius + stride) && !is_detouring {
        let is_built_on = walls.is_some_and(|walls| walls.covers(lane.points[index - 1].0));
        index -= usize::from(!is_built_on && position.distance(lane.points[index - 1].0) <= 2.0 * on_lane);
    }
    rows.values.lane_segment.set(row, index as u32);

    let segment = lane.segment(index);
    let length = segment.end_progress - segment.start_progress;
    let along = (position - segment.start).dot(segment.direction);
    let arrives = index == last && has_passed(last);
    let progress = if arrives { segment.end_progress } else { segment.start_progress + along.clamp(0.0, length) };
    rows.values.progress.set(row, progress);
    if arrives {
        let rest = (segment.end - position).dot(segment.direction);
        let is_on_line = position.distance(segment.end) <= rest + radius / 4.0;
        goals.walk(at, if is_on_line { segment.end } else { position + segment.direction * rest.max(0.0) });
        goals.in_sight |= 1 << at;
        return;
    }

    let across = ((mix(rows.ids[row].0 as u64) >> 40) as f32 / (1 << 24) as f32 - 0.5) * lane.width;
    let ahead = along.max(0.0) + (LOOK_AHEAD * radius).max(2.0 * stride);
    let aim = segment.start + segment.direction * ahead + segment.direction.perp() * across;
    // A unit that is on its way round a wall keeps to that until it sees the segment's end.
    let keeps_detour = is_detouring && !(goals.due >> at & 1 != 0 && sees(segment.end));
    if !keeps_detour && along <= length && sees(aim) {
        goals.walk_through(at, aim);
        goals.in_sight |= 1 << at;
    } else {
        goals.walk_through(at, segment.end);
    }
}
