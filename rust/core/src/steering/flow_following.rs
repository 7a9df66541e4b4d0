//! The usual step of a horde, which follows a flow field from afar, done for a block of rows at once.
//!
//! A unit reads its field when it comes to another node, and goes on as that said until the next. `routing` takes the
//! rows that this leaves, one by one.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::goals::bytes_of_mask;
use super::{Goals, desired_velocity};
use crate::base::simd::{BLOCK, bits_below, mask, ones, passing};
use crate::nav::{Clearance, Demand, Obstacles, Pathfinder, SharedField};
use crate::storage::{Jam, Reading, Route, Rows, Way};

/// A goal that moves more than this many cells at once is a new goal.
pub(super) const GOAL_JUMP: f32 = 2.0;

/// Within this many nodes of its goal, a unit reads its flow field in every step.
pub(super) const MIN_KEPT_DISTANCE: f32 = 4.0;

/// The tangent of the largest turn that a unit takes gradually, and the part of it that each reading leaves for later.
const SLIGHT_TURN: f32 = 0.15;
const TURN_PUT_OFF: f32 = 0.5;

/// A field's direction varies by a degree or two from one node to the next, so a unit takes slight turns gradually.
#[inline(always)]
pub(super) fn smoothed(velocity: Vec2, direction: Vec2) -> Vec2 {
    let along = velocity.dot(direction);
    let across = velocity.perp_dot(direction);
    let put_off = select_unpredictable(across.abs() < SLIGHT_TURN * along, across / along * TURN_PUT_OFF, 0.0);
    direction - direction.perp() * put_off
}

/// Whether a flow of `nodes` points along `way`, and is no longer. With no wall just ahead, the way's end then counts as
/// in sight. That is far cheaper than a line of sight, and where it is wrong the flow takes over again beside the wall.
#[inline(always)]
pub(super) fn flows_straight(way: Vec2, direction: Vec2, nodes: f32, cell: f32) -> bool {
    let flow_cell = direction.length();
    let distance = way.length();
    (direction.perp_dot(way).abs() <= (1.5 * cell + 0.06 * distance) * flow_cell)
        & (direction.dot(way) > 0.0)
        & (nodes * flow_cell <= 1.1 * distance + 1.5 * flow_cell)
}

#[inline(always)]
pub(super) fn has_wall_ahead(walls: &Obstacles, position: Vec2, way: Vec2, stride: f32, radius: f32) -> bool {
    walls.is_near_wall(position, position + way * ((walls.layout().cell_width() + stride) / way.length()), radius)
}

/// The rows of a block that have one field, one last goal and one goal.
struct Followers<'a> {
    walls: &'a Obstacles,
    pathfinder: &'a Pathfinder,
    index: u8,
    field: &'a SharedField,
    clearance: &'a Clearance,
    goal: Vec2,
    seconds: f32,
    /// Of every row of the block, as [`Clearance::node_key`] gives it.
    nodes: [[u16; 2]; BLOCK],
}

/// Gives a bit for each of the `routed` rows that it has dealt with.
#[inline(always)]
pub(super) fn follow(
    rows: &mut Rows,
    (walls, pathfinder): (&Obstacles, &Pathfinder),
    seconds: f32,
    goals: &mut Goals,
    routed: u64,
) -> u64 {
    let first = goals.rows.start;
    let may_keep = !goals.due & rows.values.jam.holding(first, Jam::None);
    let with_own_route = rows.values.route.own().len().saturating_sub(first).min(BLOCK);
    let mut left = routed & bits_below(with_own_route);
    let mut done = 0;
    while let Some(leader) = ones(left).next() {
        left &= left - 1;
        let Route { way: Way::Field(index), goal: last_goal, .. } = rows.values.route.get(first + leader) else {
            continue;
        };
        let goal = goals.point[leader];
        let is_followed = |field: &&SharedField| {
            field.goal == last_goal && last_goal.distance(goal) <= GOAL_JUMP * walls.layout().cell_width()
        };
        let Some(field) = pathfinder.field(index).filter(is_followed) else { continue };
        let Some(clearance) = pathfinder.clearance_of(field) else { continue };
        let mut nodes = [[0; 2]; BLOCK];
        for (node, &position) in nodes.iter_mut().zip(&rows.position[goals.rows.clone()]) {
            *node = clearance.node_key(position);
        }
        let followers = Followers { walls, pathfinder, index, field, clearance, goal, seconds, nodes };
        let candidates = (left | 1 << leader) & passing(&goals.point, |point| bits(point) == bits(goal));
        let kept = followers.keep_readings(rows, goals, candidates & may_keep);
        let unread = followers.own_rows(rows, goals, candidates & !kept);
        done |= kept | followers.read_field(rows, goals, unread);
        left &= !(kept | unread);
    }
    done
}

#[inline(always)]
fn bits(point: Vec2) -> u64 {
    bytemuck::cast(point)
}

impl Followers<'_> {
    #[inline(always)]
    fn is_own(&self, route: &Route) -> bool {
        matches!(route.way, Way::Field(index) if index == self.index) & (bits(route.goal) == bits(self.field.goal))
    }

    /// Has those of the candidates that are its own, and still on their last node, go on. Gives those.
    #[inline(always)]
    fn keep_readings(&self, rows: &mut Rows, goals: &mut Goals, candidates: u64) -> u64 {
        let routes = &mut rows.values.route.own_mut()[goals.rows.start..];
        let is_candidate = bytes_of_mask(candidates);
        let [mut keeps, mut in_sight, mut is_current] = [[0; BLOCK]; 3];
        for at in 0..routes.len().min(BLOCK) {
            let route = &mut routes[at];
            let Some(reading) = route.reading else { continue };
            keeps[at] = is_candidate[at] & u8::from(self.is_own(route) & (reading.node == self.nodes[at]));
            in_sight[at] = reading.is_in_sight.into();
            is_current[at] = reading.is_current.into();
            route.goal = bytemuck::cast(select_unpredictable(keeps[at] != 0, bits(self.goal), bits(route.goal)));
        }
        let kept = mask(&keeps);
        ones(candidates & !kept).for_each(|at| self.field.prefetch(self.nodes[at]));
        if kept != 0 {
            self.report(kept & !mask(&is_current) != 0);
        }
        let count = goals.rows.len().min(BLOCK);
        let positions = &rows.position[goals.rows.start..][..count];
        let velocities = &rows.velocity[goals.rows.start..][..count];
        for at in 0..count {
            let ahead = bits(positions[at] + velocities[at]);
            let point = select_unpredictable(keeps[at] > in_sight[at], ahead, bits(goals.point[at]));
            goals.point[at] = bytemuck::cast(point);
        }
        goals.passing |= kept & !mask(&in_sight);
        kept
    }

    /// Those of the candidates that follow its field.
    #[inline(always)]
    fn own_rows(&self, rows: &Rows, goals: &Goals, candidates: u64) -> u64 {
        let routes = &rows.values.route.own()[goals.rows.start..];
        ones(candidates).fold(0, |own, at| own | u64::from(self.is_own(&routes[at])) << at)
    }

    #[inline(always)]
    fn report(&self, is_outdated: bool) {
        self.pathfinder.report_goal(self.index, self.goal);
        self.pathfinder.report_demand(self.index, if is_outdated { Demand::Outdated } else { Demand::Served });
    }

    /// Reads the field for the wanted rows that are far from the goal, on an open node, and take short steps. Gives those.
    #[inline(always)]
    fn read_field(&self, rows: &mut Rows, goals: &mut Goals, wanted: u64) -> u64 {
        if wanted == 0 || !self.field.reaches {
            return 0;
        }
        let cell = self.walls.layout().cell_width();
        let mut directions = [Vec2::ZERO; BLOCK];
        let mut distances = [0.0; BLOCK];
        let (mut read, mut is_current) = (0, 0);
        let mut checked_radius = None;
        for at in ones(wanted) {
            let row = goals.row(at);
            let radius = rows.values.radius.get(row);
            if checked_radius != Some(radius) {
                if Clearance::size_for(self.walls.layout(), self.walls.body_radius(radius)) != self.field.size {
                    continue;
                }
                checked_radius = Some(radius);
            }
            let Some(guidance) = self.field.guide_on_node(self.clearance, rows.position[row]) else { continue };
            // A row that is due checks that it is in the field's region, which a search among today's walls has shown.
            let is_checked = (goals.due >> at & 1 == 0) | guidance.is_current & !self.field.is_stale();
            let is_slow = desired_velocity::speed_of(rows, row) * self.seconds <= cell / 2.0;
            (directions[at], distances[at]) = (guidance.direction, guidance.distance);
            read |= u64::from(is_checked & is_slow & (guidance.distance > MIN_KEPT_DISTANCE)) << at;
            is_current |= u64::from(guidance.is_current) << at;
        }
        if read == 0 {
            return 0;
        }
        self.report(read & !is_current != 0);

        let mut points = [Vec2::ZERO; BLOCK];
        let mut straight = [0; BLOCK];
        let count = goals.rows.len().min(BLOCK);
        let positions = &rows.position[goals.rows.start..][..count];
        let velocities = &rows.velocity[goals.rows.start..][..count];
        for at in 0..count {
            straight[at] = u8::from(flows_straight(self.goal - positions[at], directions[at], distances[at], cell));
            points[at] = positions[at] + smoothed(velocities[at], directions[at]) * 2.0;
        }
        let mut in_sight = 0;
        for at in ones(read & mask(&straight)) {
            let row = goals.row(at);
            let stride = desired_velocity::speed_of(rows, row) * self.seconds;
            let radius = self.walls.body_radius(rows.values.radius.get(row));
            let is_barred = has_wall_ahead(self.walls, positions[at], self.goal - positions[at], stride, radius);
            in_sight |= u64::from(!is_barred) << at;
            points[at] = if is_barred { points[at] } else { self.goal };
        }
        let routes = &mut rows.values.route.own_mut()[goals.rows.start..];
        for at in ones(read) {
            let has = |mask: u64| mask >> at & 1 != 0;
            let reading = Reading { node: self.nodes[at], is_in_sight: has(in_sight), is_current: has(is_current) };
            routes[at] = Route { way: Way::Field(self.index), goal: self.goal, reading: Some(reading), ..Route::NONE };
            goals.point[at] = points[at];
        }
        goals.passing |= read & !in_sight;
        read
    }
}
