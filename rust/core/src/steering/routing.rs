//! Turns each goal that a wall hides into the next point on the way to it.
//!
//! A unit walks straight while its goal is in sight. Otherwise it asks for a route, which `planning` gives it after the
//! step: a flow field to share, or a path of its own. Four times a second it checks that its route still holds.

use glam::Vec2;

use super::flow_following::{self, GOAL_JUMP, MIN_KEPT_DISTANCE, flows_straight, has_wall_ahead, smoothed};
use super::{Goals, Surroundings, desired_velocity};
use crate::base::id::UnitId;
use crate::base::simd::{ones, vectorised};
use crate::nav::{Clearance, Demand, Guidance, Obstacles, Pathfinder, SharedField};
use crate::storage::{Command, NO_POINT, Reading, Route, Rows, Way, What};

/// After this many seconds with no route, a unit sets off straight for its goal.
const MAX_WAIT: f32 = 0.2;

/// How far before and after a right-angled turn a circle that touches both walls can cut across, in radii.
const TURN_CUT: f32 = 2.0 - std::f32::consts::SQRT_2;

/// The most half cells of a flow field that one long step follows.
const MAX_TRACE: usize = 64;

/// Where a unit heads in this step.
enum Heading {
    /// For the goal itself.
    Goal,
    /// For the place where its way ends, which is short of the goal.
    End(Vec2),
    /// For a point on the way.
    Via(Vec2),
}

/// One unit's use of its route.
struct Traveler<'a> {
    walls: &'a Obstacles,
    pathfinder: &'a Pathfinder,
    clearance: &'a Clearance,
    id: UnitId,
    position: Vec2,
    velocity: Vec2,
    radius: f32,
    goal: Vec2,
    /// How far it can walk in this step.
    stride: f32,
    seconds: f32,
    /// Whether it checks its route in this step.
    is_due: bool,
}

vectorised! {
    /// Says whether any row asks for a route.
    pub(crate) fn follow(rows: &mut Rows, around: &Surroundings, goals: &mut Goals) -> bool {
        let Some((walls, pathfinder)) = around.pathfinding() else {
            backtrack(rows, around, goals);
            return false;
        };
        let first = goals.rows.start;
        let routed =
            (goals.chasing | goals.walking) & !goals.in_sight & rows.values.blocked_by_obstacles.holding(first, true);
        if rows.values.route.uniform() != Some(Route::NONE) {
            for at in ones(goals.all() & !routed) {
                let unreachable = rows.values.route.get(first + at).unreachable;
                rows.values.route.set(first + at, Route { unreachable, ..Route::NONE });
            }
        }

        let mut asks = false;
        let mut last_size: Option<(f32, &Clearance)> = None;
        let followed = flow_following::follow(rows, (walls, pathfinder), around.seconds.abs(), goals, routed);
        for at in ones(routed & !followed) {
            let row = first + at;
            let radius = walls.body_radius(rows.values.radius.get(row));
            if last_size.is_none_or(|(last, _)| last != radius) {
                last_size = pathfinder.clearance(walls, radius).map(|clearance| (radius, clearance));
            }
            let Some((_, clearance)) = last_size else { continue };
            let traveler = Traveler {
                walls,
                pathfinder,
                clearance,
                id: rows.ids[row],
                position: rows.position[row],
                velocity: rows.velocity[row],
                radius,
                goal: goals.point[at],
                stride: desired_velocity::speed_of(rows, row) * around.seconds.abs(),
                seconds: around.seconds.abs(),
                is_due: goals.due >> at & 1 != 0,
            };
            let mut route = rows.values.route.get(row);
            let was_unreachable = route.unreachable;
            match traveler.follow(&mut route) {
                Heading::Goal if goals.walking >> at & 1 != 0 => goals.point[at] = traveler.landing_point(),
                Heading::Goal => {}
                Heading::End(point) => {
                    goals.point[at] = point;
                    goals.ending |= 1 << at;
                }
                Heading::Via(point) => goals.pass_through(at, point),
            }
            if route.unreachable && !was_unreachable && goals.commanded >> at & 1 != 0 && is_reported(rows, row) {
                rows.report(row, 0, What::DestinationUnreachable);
            }
            asks |= route.asks;
            rows.values.route.set(row, route);
        }
        asks
    }
}

/// Without pathfinding, a game leads units round walls from one point to the next, but the crowd may push one back
/// round a corner. It then heads for its last point until it sees the next, if that can be seen from there.
#[inline]
fn backtrack(rows: &mut Rows, around: &Surroundings, goals: &mut Goals) {
    let Some(terrain) = around.terrain.filter(|_| goals.walking != 0 && around.separation.is_some()) else { return };
    let values = &mut rows.values;
    for at in ones(goals.walking & goals.commanded & !values.last_destination.holding(goals.rows.start, NO_POINT)) {
        let row = goals.row(at);
        let last = values.last_destination.get(row);
        if goals.due >> at & 1 != 0 && values.blocked_by_obstacles.get(row) {
            let sees_goal = |from: Vec2| terrain.walls.raycast(from, goals.point[at]).is_none();
            values.is_backtracking.set(row, !sees_goal(rows.position[row]) && sees_goal(last));
        }
        if values.is_backtracking.get(row) {
            goals.pass_through(at, last);
        }
    }
}

/// Whether a row's command is one whose goal the game chose.
fn is_reported(rows: &Rows, row: usize) -> bool {
    !matches!(rows.values.command.get(row), Command::Wander(_) | Command::Return(_))
}

impl Traveler<'_> {
    #[inline(always)]
    fn follow(&self, route: &mut Route) -> Heading {
        let last_goal = std::mem::replace(&mut route.goal, self.goal);
        route.reading = Reading::NONE;
        let jump = (GOAL_JUMP * self.cell()).max(8.0 * self.stride);
        let heading = match route.way {
            _ if last_goal.distance_squared(self.goal) > jump * jump => None,
            Way::Field(index) => self.follow_field(route, index, last_goal),
            Way::NearbyField { index, offset } => self.follow_nearby_field(route, index, offset.into()),
            Way::Path { leg } => self.follow_path(route, leg.into()),
            Way::Straight if !self.is_due => Some(Heading::Goal),
            Way::Waiting if !self.is_due => Some(self.wait(route)),
            Way::Straight | Way::Waiting | Way::None => None,
        };
        heading.unwrap_or_else(|| self.start_over(route))
    }

    #[inline(always)]
    fn cell(&self) -> f32 {
        self.walls.layout().cell_width()
    }

    #[inline(never)]
    fn start_over(&self, route: &mut Route) -> Heading {
        if self.sees_goal() {
            *route = Route { way: Way::Straight, goal: self.goal, ..Route::NONE };
            return Heading::Goal;
        }
        route.way = Way::Waiting;
        route.asks = true;
        self.wait(route)
    }

    fn sees_goal(&self) -> bool {
        self.walls.push_out(self.goal, self.radius).is_some_and(|stand| self.can_walk_to(stand))
    }

    fn can_walk_to(&self, point: Vec2) -> bool {
        self.walls.is_clear(self.position, point, self.radius)
    }

    /// The goal, or if that is too near a wall to stand on, the place beside it.
    #[inline(always)]
    fn landing_point(&self) -> Vec2 {
        let near = 2.0 * self.radius + self.stride;
        let is_near = self.position.distance_squared(self.goal) <= near * near;
        is_near.then(|| self.walls.push_out(self.goal, self.radius)).flatten().unwrap_or(self.goal)
    }

    /// With no direction yet, a unit goes on as it was, or stands.
    fn wait(&self, route: &mut Route) -> Heading {
        route.waited += self.seconds;
        if route.waited > MAX_WAIT { Heading::Goal } else { self.along(self.velocity) }
    }

    #[inline(always)]
    fn along(&self, direction: Vec2) -> Heading {
        Heading::Via(self.position + direction.normalize_or_zero() * (self.stride + self.cell()))
    }

    /// The field, if it is still one for this unit.
    #[inline(always)]
    fn field(&self, index: u8) -> Option<&SharedField> {
        let field = self.pathfinder.field(index).filter(|field| field.size == self.clearance.size)?;
        (!self.is_due || field.region(self.clearance) == self.clearance.region_at(self.position)).then_some(field)
    }

    /// Follows a field that leads to its very goal. `None` if it no longer does.
    #[inline(always)]
    fn follow_field(&self, route: &mut Route, index: u8, last_goal: Vec2) -> Option<Heading> {
        let field = self.field(index).filter(|field| field.goal == last_goal)?;
        self.pathfinder.report_goal(index, self.goal);
        route.unreachable = !field.reaches;
        let Some(Guidance { direction, distance, is_current }) = self.read_field(route, field, index) else {
            return Some(self.wait(route));
        };
        let end = if field.reaches { self.goal } else { field.end };
        let is_in_sight = match distance <= 2.0 {
            true => direction == Vec2::ZERO || self.can_walk_to(field.end),
            false => {
                flows_straight(end - self.position, direction, distance, self.cell())
                    && !has_wall_ahead(self.walls, self.position, end - self.position, self.stride, self.radius)
            }
        };
        if distance > MIN_KEPT_DISTANCE && self.stride <= self.cell() / 2.0 && (field.reaches || !is_in_sight) {
            route.reading = Reading::new(index, self.clearance.node_key(self.position), is_in_sight, is_current);
        }
        Some(match is_in_sight {
            true if field.reaches => Heading::Goal,
            // The field's end is where the largest unit of its size would stand.
            true if distance <= 2.0 => {
                Heading::End(self.walls.slide_circle(end, end.move_towards(self.goal, self.cell()), self.radius))
            }
            true => Heading::End(end),
            false => self.flow(field, direction),
        })
    }

    /// Follows a field that ends `offset` nodes from its goal, until it is near enough to need a way of its own.
    fn follow_nearby_field(&self, route: &mut Route, index: u8, offset: f32) -> Option<Heading> {
        let field = self.field(index)?;
        if self.is_due && (field.distance_if_near(self.clearance, self.goal)? > offset + 1.0 || self.sees_goal()) {
            return None;
        }
        let Some(Guidance { direction, distance, .. }) = self.read_field(route, field, index) else {
            return Some(self.wait(route));
        };
        (distance > 2.0 * offset + 4.0).then(|| self.flow(field, direction))
    }

    /// `None` if the field has no direction here yet.
    #[inline(always)]
    fn read_field(&self, route: &mut Route, field: &SharedField, index: u8) -> Option<Guidance> {
        let guidance = field.guide(self.clearance, self.position);
        let demand = match guidance {
            Some(guidance) if guidance.is_current => Demand::Served,
            Some(_) => Demand::Outdated,
            None => Demand::Missing,
        };
        self.pathfinder.report_demand(index, demand);
        let guidance = guidance?;
        route.waited = 0.0;
        Some(guidance)
    }

    #[inline(always)]
    fn flow(&self, field: &SharedField, direction: Vec2) -> Heading {
        if self.stride <= self.cell() / 2.0 {
            Heading::Via(self.position + smoothed(self.velocity, direction) * 2.0)
        } else {
            self.trace(field)
        }
    }

    /// A long step would overshoot the flow's turns. So it goes to the farthest point along the flow that is in sight.
    #[inline(never)]
    fn trace(&self, field: &SharedField) -> Heading {
        let half_cell = self.cell() / 2.0;
        let mut point = self.position;
        for count in 0..((self.stride / half_cell) as usize).saturating_add(2).min(MAX_TRACE) {
            let Some(guidance) = field.guide(self.clearance, point) else { break };
            let node = self.clearance.position(self.clearance.node_at(point));
            let is_open = !self.walls.is_near_wall(point, point + guidance.direction, self.radius);
            let aim = if is_open { point } else { node } + guidance.direction;
            let next = self.walls.slide_circle(point, point.move_towards(aim, half_cell), self.radius);
            if count > 0 && !self.can_walk_to(next) {
                break;
            }
            point = next;
        }
        Heading::Via(point)
    }

    /// Follows its own path. `None` if it has none, is at its end, or no longer needs it.
    fn follow_path(&self, route: &mut Route, mut leg: usize) -> Option<Heading> {
        let path = self.pathfinder.path(self.id)?;
        let near = self.stride + self.radius + self.cell();
        let mut point = *path.points.get(leg)?;
        while let Some(&next) = path.points.get(leg + 1) {
            if !((self.is_due || self.position.distance(point) <= near) && self.can_walk_to(next)) {
                let along = (self.position - point).dot((next - point).normalize_or_zero()).max(0.0);
                let off_leg = self.position.distance(point.move_towards(next, along));
                // A leg may graze a corner, so a unit that stands on it goes on even if rounding hides its end.
                if off_leg > self.cell() / 64.0 {
                    if off_leg <= self.radius {
                        point = self.cut_turn(point, next, along);
                    }
                    break;
                }
            }
            (leg, point) = (leg + 1, next);
        }
        route.way = Way::Path { leg: leg as u8 };
        route.unreachable = !path.reaches;
        if self.is_due {
            if self.sees_goal() {
                return None;
            }
            let has_drifted = path.goal.distance(self.goal) > self.cell().max(self.position.distance(self.goal) / 5.0);
            route.asks |= has_drifted || path.walls_hash != self.pathfinder.walls_hash() || !self.can_walk_to(point);
        }
        route.asks |= path.is_running_out(leg);
        if route.asks {
            route.waited += self.seconds;
        }
        // Where a path ends early the unit waits for the rest, as heading straight for its goal could lead back.
        if leg + 1 < path.points.len() || !path.is_whole {
            return Some(Heading::Via(point));
        }
        if path.goal == self.goal {
            return Some(Heading::End(point));
        }
        let is_there = self.position.distance(point) <= self.radius;
        (!is_there || !path.reaches && !self.is_due).then_some(Heading::Via(point))
    }

    /// Where a unit that is near the leg after a turn heads: a little way up that leg, or else for the turn. A unit that
    /// fills a corridor sees nothing farther until it has turned. One that is already some way `along` the leg slides on
    /// round the corner, as going back would lead it into those behind.
    fn cut_turn(&self, turn: Vec2, next: Vec2, along: f32) -> Vec2 {
        let past = turn.move_towards(next, along + TURN_CUT * self.radius);
        if along > 0.0 || self.can_walk_to(past) { past } else { turn }
    }
}
