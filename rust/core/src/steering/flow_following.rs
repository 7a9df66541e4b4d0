//! The usual step of a horde, which follows a flow field from afar, done for a block of rows at once.
//!
//! A unit reads its field when it comes to another node, and goes on as that said until the next. `routing` takes the
//! rows that this leaves, one by one.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::goals::bytes_of_mask;
use super::{Goals, desired_velocity};
use crate::base::simd::{BLOCK, bits_below, mask, ones, passing};
use crate::nav::{Clearance, Demand, Guidance, Obstacles, Pathfinder, Sample, SharedField};
use crate::storage::{Column, Jam, Reading, Route, Rows, Way};

/// A goal that moves more than this many cells at once is a new goal.
pub(super) const GOAL_JUMP: f32 = 2.0;

/// Within this many nodes of its goal, a unit reads its flow field in every step.
pub(super) const MIN_KEPT_DISTANCE: f32 = 4.0;

/// How many rows of a block read their field together.
const READ_AT_ONCE: usize = 16;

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
        let (kept, own) = followers.keep_readings(rows, goals, candidates, may_keep);
        done |= kept | followers.read_field(rows, goals, own & !kept);
        left &= !own;
    }
    done
}

#[inline(always)]
fn bits(point: Vec2) -> u64 {
    bytemuck::cast(point)
}

impl Followers<'_> {
    /// Has those of the candidates that follow its field, may keep their readings and are still on their nodes go on.
    /// Gives those, and all that follow it.
    #[inline(always)]
    fn keep_readings(&self, rows: &mut Rows, goals: &mut Goals, candidates: u64, may_keep: u64) -> (u64, u64) {
        let routes = &mut rows.values.route.own_mut()[goals.rows.start..];
        let count = routes.len().min(BLOCK);
        let [mut is_read, mut is_on_node, mut in_sight, mut is_current] = [[0; BLOCK]; 4];
        for at in 0..count {
            let Route { goal, reading, .. } = routes[at];
            is_read[at] = u8::from((reading.field() == self.index) & (bits(goal) == bits(self.field.goal)));
            is_on_node[at] = u8::from(bytemuck::cast::<_, u32>(reading.node) == bytemuck::cast(self.nodes[at]));
            in_sight[at] = reading.is_in_sight().into();
            is_current[at] = reading.is_current().into();
        }
        let mut own = candidates & mask(&is_read);
        let kept = own & may_keep & mask(&is_on_node);
        for at in ones(candidates & !own) {
            let follows = routes[at].way == Way::Field(self.index) && bits(routes[at].goal) == bits(self.field.goal);
            own |= u64::from(follows) << at;
        }
        ones(own & !kept).for_each(|at| self.field.prefetch(self.nodes[at]));
        if kept != 0 {
            self.report(kept & !mask(&is_current) != 0);
        }
        for at in ones(kept) {
            routes[at].goal = self.goal;
        }
        let passing = kept & !mask(&in_sight);
        let passes = bytes_of_mask(passing);
        let count = goals.rows.len().min(BLOCK);
        let positions = &rows.position[goals.rows.start..][..count];
        let velocities = &rows.velocity[goals.rows.start..][..count];
        for at in 0..count {
            let ahead = bits(positions[at] + velocities[at]);
            goals.point[at] = bytemuck::cast(select_unpredictable(passes[at] != 0, ahead, bits(goals.point[at])));
        }
        goals.passing |= passing;
        (kept, own)
    }

    #[inline(always)]
    fn report(&self, is_outdated: bool) {
        self.pathfinder.report_goal(self.index, self.goal);
        self.pathfinder.report_demand(self.index, if is_outdated { Demand::Outdated } else { Demand::Served });
    }

    /// Those of the wanted rows that are of the field's size, and take short steps.
    #[inline(always)]
    fn suited_rows(&self, rows: &Rows, goals: &Goals, wanted: u64) -> u64 {
        let Some(leader) = ones(wanted).next().map(|at| goals.row(at)) else { return 0 };
        let is_suited = |row: usize| {
            let radius = self.walls.body_radius(rows.values.radius.get(row));
            Clearance::size_for(self.walls.layout(), radius) == self.field.size
                && desired_velocity::speed_of(rows, row) * self.seconds <= self.walls.layout().cell_width() / 2.0
        };
        let like_leader = |column: &Column<f32>| column.holding(goals.rows.start, column.get(leader));
        let values = &rows.values;
        let alike = like_leader(&values.radius) & like_leader(&values.move_speed) & like_leader(&values.speed_factor);
        let suited = if is_suited(leader) { wanted & alike } else { 0 };
        ones(wanted & !alike).fold(suited, |suited, at| suited | u64::from(is_suited(goals.row(at))) << at)
    }

    /// Reads the field for the wanted rows that suit it, are far from the goal and are on an open node. Gives those.
    #[inline(always)]
    fn read_field(&self, rows: &mut Rows, goals: &mut Goals, wanted: u64) -> u64 {
        let mut left = if self.field.reaches { self.suited_rows(rows, goals, wanted) } else { 0 };
        let (mut read, mut is_outdated) = (0, false);
        let mut batch = ReadBatch::default();
        while left != 0 {
            let mut count = 0;
            while left != 0 && count < READ_AT_ONCE {
                let at = left.trailing_zeros() as usize % BLOCK;
                left &= left - 1;
                let position = rows.position[goals.row(at)];
                let Some((sample, offset)) = self.field.sample(self.clearance, self.nodes[at], position) else {
                    continue;
                };
                (batch.ats[count], batch.samples[count], batch.offsets[count]) = (at as u8, sample, offset);
                (batch.positions[count], batch.velocities[count]) = (position, rows.velocity[goals.row(at)]);
                count += 1;
            }
            let Headings { points, is_far, is_straight, is_current } = batch.headings(self);
            let mut in_sight = 0;
            for lane in ones(is_far & is_straight & bits_below(count)) {
                let (row, position) = (goals.row(batch.ats[lane].into()), batch.positions[lane]);
                let stride = desired_velocity::speed_of(rows, row) * self.seconds;
                let radius = self.walls.body_radius(rows.values.radius.get(row));
                in_sight |=
                    u64::from(!has_wall_ahead(self.walls, position, self.goal - position, stride, radius)) << lane;
            }
            let routes = &mut rows.values.route.own_mut()[goals.rows.start..];
            for lane in ones(is_far & bits_below(count)) {
                let at = usize::from(batch.ats[lane % READ_AT_ONCE]) % BLOCK;
                let [is_in_sight, is_current] = [in_sight, is_current].map(|mask| mask >> lane & 1 != 0);
                // A row that is due checks that it is in the field's region, which a search among today's walls has shown.
                if (goals.due >> at & 1 != 0) & !(is_current & !self.field.is_stale()) {
                    continue;
                }
                let reading = Reading::new(self.index, self.nodes[at], is_in_sight, is_current);
                routes[at] = Route { way: Way::Field(self.index), goal: self.goal, reading, ..Route::NONE };
                let point = select_unpredictable(is_in_sight, bits(self.goal), bits(points[lane % READ_AT_ONCE]));
                goals.point[at] = bytemuck::cast(point);
                goals.passing |= u64::from(!is_in_sight) << at;
                read |= 1 << at;
                is_outdated |= !is_current;
            }
        }
        if read != 0 {
            self.report(is_outdated);
        }
        read
    }
}

/// Some rows that read their field, side by side, as only about one in five does so in a step.
#[derive(Default)]
struct ReadBatch {
    /// Each one's place in the block.
    ats: [u8; READ_AT_ONCE],
    samples: [Sample; READ_AT_ONCE],
    /// From its node.
    offsets: [Vec2; READ_AT_ONCE],
    positions: [Vec2; READ_AT_ONCE],
    velocities: [Vec2; READ_AT_ONCE],
}

/// An entry, or a bit, for each row of a [`ReadBatch`].
struct Headings {
    /// Where the flow leads.
    points: [Vec2; READ_AT_ONCE],
    /// Whether it is far enough from the goal to keep the reading.
    is_far: u64,
    /// As [`flows_straight`] says.
    is_straight: u64,
    is_current: u64,
}

impl ReadBatch {
    #[inline(always)]
    fn headings(&self, followers: &Followers) -> Headings {
        let cell = followers.walls.layout().cell_width();
        let mut points = [Vec2::ZERO; READ_AT_ONCE];
        let [mut is_far, mut is_straight, mut is_current] = [0u32; 3];
        for (lane, point) in points.iter_mut().enumerate() {
            let guidance = Guidance::from_sample(self.samples[lane], self.offsets[lane], followers.clearance);
            let way = followers.goal - self.positions[lane];
            *point = self.positions[lane] + smoothed(self.velocities[lane], guidance.direction) * 2.0;
            is_far |= u32::from(guidance.distance > MIN_KEPT_DISTANCE) << lane as u32;
            is_straight |= u32::from(flows_straight(way, guidance.direction, guidance.distance, cell)) << lane as u32;
            is_current |= u32::from(guidance.is_current) << lane as u32;
        }
        Headings { points, is_far: is_far.into(), is_straight: is_straight.into(), is_current: is_current.into() }
    }
}
