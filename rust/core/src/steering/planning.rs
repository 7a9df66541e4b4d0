//! Gives a route to each unit that asked for one in this step, as far as the step's budget of work goes.
//!
//! Many units with one goal share a flow field. So does a large group whose goals lie close together, until it is
//! near them. Every other unit gets a path of its own.

use std::cmp::Reverse;

use glam::Vec2;

use crate::base::id::UnitId;
use crate::nav::{Clearance, Demand, Obstacles, Pathfinder, Region};
use crate::storage::{Route, Storage, Unit, Way};

/// The work that one step spends on paths for units that cannot go on without one, in the units of
/// [`Pathfinder::take_work`]. It is about 2 ms. A search that has begun is finished.
const URGENT_WORK: usize = 200_000;

/// The work that it spends on paths that replace older ones.
const ROUTINE_WORK: usize = 25_000;

/// A field costs about as much as one path for each this many of its nodes.
const NODES_PER_PATH: usize = 8192;

/// The fewest units for which a field is made on a small map, and on a large one.
const MIN_SHARERS: std::ops::RangeInclusive<usize> = 8..=64;

/// The fewest units with different goals for which a field is made.
const MIN_GROUP: usize = 24;

/// Such a group's goals lie in one square of this many cells, and its units in one of twice that.
const GROUP_CELLS: f32 = 32.0;

/// A trip of fewer cells than this is not worth the detour of a group's field.
const MIN_GROUP_TRIP: f32 = 48.0;

/// Why a unit asks, the most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    FirstRoute,
    /// It is on the last leg of a path that ends early.
    RestOfPath,
    /// It can go on meanwhile.
    NewerPath,
}

#[derive(Clone, Copy)]
struct Request {
    need: Need,
    id: UnitId,
    position: Vec2,
    radius: f32,
    route: Route,
    size: [i32; 2],
    region: Region,
    /// How far it is from its goal in a straight line, in nodes.
    trip: f32,
}

impl Request {
    fn goal_key(&self) -> (u64, [i32; 2], Region) {
        (bytemuck::cast(self.route.goal), self.size, self.region)
    }
}

struct Planner<'a> {
    storage: &'a mut Storage,
    walls: &'a Obstacles,
    pathfinder: &'a mut Pathfinder,
}

/// Makes sure that there are nodes for the radius of every baked unit.
pub(crate) fn prepare(storage: &Storage, walls: &Obstacles, pathfinder: &mut Pathfinder) {
    pathfinder.begin_step(walls);
    let size = |radius: f32| Clearance::size_for(walls.layout(), walls.body_radius(radius));
    for chunk in storage.ordered_chunks().filter(|chunk| !chunk.is_nodes()) {
        let radii = &chunk.rows.values.radius;
        // Radii are not negative, so their bits sort as they do, and integer comparisons are vectorised.
        let bits = radii.stored().map(|radius| radius.to_bits());
        let (least, most) = bits.fold((u32::MAX, 0), |(least, most), bits| (least.min(bits), most.max(bits)));
        let differing = if size(f32::from_bits(least)) == size(f32::from_bits(most)) { 1 } else { usize::MAX };
        radii.stored().take(differing).for_each(|&radius| pathfinder.prepare_radius(walls, walls.body_radius(radius)));
    }
}

/// `any_asks` says whether any unit asks for a route.
pub(crate) fn plan(storage: &mut Storage, walls: &Obstacles, pathfinder: &mut Pathfinder, any_asks: bool) {
    pathfinder.follow_goals(walls);
    if any_asks {
        let mut planner = Planner { storage, walls, pathfinder };
        let requests = planner.requests();
        let requests = planner.share_by_goal(requests);
        let requests = planner.share_by_group(requests);
        planner.find_paths(requests);
    }
    pathfinder.update_fields();
}

/// Drops the paths that no unit follows any more.
pub(crate) fn drop_unused_paths(storage: &Storage, pathfinder: &mut Pathfinder) {
    let way = |id| storage.unit(id).map(|unit| unit.rows.values.route.get(unit.row).way);
    pathfinder.retain_paths(|id| matches!(way(id), Some(Way::Path { .. })));
}

/// What is left of each unit's own path, from where it stands.
pub(crate) fn paths(storage: &Storage, pathfinder: &Pathfinder) -> Vec<Vec<Vec2>> {
    let rest = |unit: Unit| {
        let Way::Path { leg } = unit.rows.values.route.get(unit.row).way else { return None };
        Some([&[unit.position()], pathfinder.path(unit.id())?.points.get(leg.into()..)?].concat())
    };
    storage.units().filter_map(rest).collect()
}

impl Planner<'_> {
    /// Every living unit's route that passes a test, in the order in which units are listed.
    fn routes(&self, wanted: fn(&Route) -> bool) -> impl Iterator<Item = (Unit<'_>, Route)> {
        let chunks = self.storage.ordered_chunks().filter(move |chunk| chunk.rows.values.route.stored().any(wanted));
        let units = chunks.flat_map(|chunk| chunk.rows.live_rows().map(|row| chunk.unit(row)));
        units.map(|unit| (unit, unit.rows.values.route.get(unit.row))).filter(move |(_, route)| wanted(route))
    }

    fn requests(&self) -> Vec<Request> {
        let request = |(unit, route): (Unit, Route)| {
            let position = unit.position();
            let radius = self.walls.body_radius(unit.radius());
            let clearance = self.pathfinder.clearance(self.walls, radius)?;
            let trip = clearance.to_nodes(position).distance(clearance.to_nodes(route.goal));
            let region = clearance.region_at(position);
            let has_run_out =
                |leg: u8| self.pathfinder.path(unit.id()).is_some_and(|path| path.has_run_out(leg.into()));
            let need = match route.way {
                Way::Waiting => Need::FirstRoute,
                Way::Path { leg } if has_run_out(leg) => Need::RestOfPath,
                _ => Need::NewerPath,
            };
            Some(Request { need, id: unit.id(), position, radius, route, size: clearance.size.into(), region, trip })
        };
        self.routes(|route| route.asks).filter_map(request).collect()
    }

    fn answer(&mut self, request: &Request, way: Way) {
        // A unit that gets a field may still have to wait for that to reach it.
        let waited = if matches!(way, Way::Path { .. }) { 0.0 } else { request.route.waited };
        if let Some(unit) = self.storage.unit_mut_undrawn(request.id) {
            unit.rows.values.route.set(unit.row, Route { way, waited, asks: false, ..request.route });
        }
    }

    fn min_sharers(&self, request: &Request) -> usize {
        let clearance = self.pathfinder.clearance(self.walls, request.radius);
        let nodes = clearance.map_or(0, |clearance| clearance.open.size().as_usizevec2().element_product());
        (nodes / NODES_PER_PATH).clamp(*MIN_SHARERS.start(), *MIN_SHARERS.end())
    }

    /// Puts a unit on a field that serves it, if there is one.
    fn join(&mut self, request: &Request) -> bool {
        let Some(clearance) = self.pathfinder.clearance(self.walls, request.radius) else { return false };
        let mut best: Option<(Option<f32>, u8, Demand)> = None;
        for (index, field) in self.pathfinder.fields().filter(|(_, field)| field.size == clearance.size) {
            // `None` for the very same goal, which sorts first.
            let mut offset = None;
            if field.goal != request.route.goal {
                let apart = clearance.to_nodes(field.first_start).distance(clearance.to_nodes(request.position));
                let is_in_group = request.trip >= MIN_GROUP_TRIP && apart <= 2.0 * GROUP_CELLS;
                let is_near = |&offset: &f32| (is_in_group || offset <= 2.0) && request.trip > 3.0 * offset + 6.0;
                let Some(own) = field.distance_if_near(clearance, request.route.goal).map(f32::ceil).filter(is_near)
                else {
                    continue;
                };
                offset = Some(own);
            }
            if best.is_none_or(|best| offset < best.0) && field.region(clearance) == request.region {
                let has_direction = field.guide(clearance, request.position).is_some();
                best = Some((offset, index, if has_direction { Demand::Served } else { Demand::Missing }));
            }
        }
        let Some((offset, index, demand)) = best else { return false };
        self.pathfinder.report_demand(index, demand);
        self.answer(
            request,
            offset.map_or(Way::Field(index), |offset| Way::NearbyField { index, offset: offset as u8 }),
        );
        true
    }

    /// Serves those for whose goal there is a field, or enough units to make one. Gives the rest.
    fn share_by_goal(&mut self, mut requests: Vec<Request>) -> Vec<Request> {
        requests.retain(|request| !self.join(request));
        if requests.is_empty() {
            return requests;
        }
        // Units that asked one by one, and so got paths, count too.
        let on_paths = self.routes(|route| matches!(route.way, Way::Path { .. }) && !route.asks);
        let mut path_goals: Vec<u64> = on_paths.map(|(_, route)| bytemuck::cast(route.goal)).collect();
        path_goals.sort_unstable();

        requests.sort_by_key(Request::goal_key);
        let mut rest = Vec::new();
        for alike in requests.chunk_by(|a, b| a.goal_key() == b.goal_key()) {
            let first = &alike[0];
            let (goal, ..) = first.goal_key();
            let on_paths =
                path_goals.partition_point(|&other| other <= goal) - path_goals.partition_point(|&other| other < goal);
            let is_shared = alike.len() + on_paths >= self.min_sharers(first)
                && self.pathfinder.add_field(self.walls, first.radius, first.route.goal, first.position).is_some();
            rest.extend(alike.iter().filter(|request| !is_shared || !self.join(request)));
        }
        rest
    }

    /// Makes a field for each large group that is on a long trip from one area to another. Gives the rest.
    fn share_by_group(&mut self, mut requests: Vec<Request>) -> Vec<Request> {
        let layout = *self.walls.layout();
        let square = |point: Vec2, cells: f32| (layout.to_grid(point) / cells).floor().as_ivec2().to_array();
        let key = |request: &Request| {
            let squares = [square(request.route.goal, GROUP_CELLS), square(request.position, 2.0 * GROUP_CELLS)];
            (request.trip >= MIN_GROUP_TRIP).then_some((squares, request.size, request.region))
        };
        requests.sort_by_cached_key(key);
        let mut groups: Vec<&[Request]> = requests.chunk_by(|a, b| key(a) == key(b)).collect();
        // The smaller parts of a group that lies across a square's border then join the field of the largest.
        groups.sort_by_key(|group| Reverse(group.len()));

        let mut rest = Vec::new();
        let mut has_added = false;
        for group in groups {
            let mut group = group.to_vec();
            group.retain(|request| !has_added || !self.join(request));
            if let Some(middle) = nearest_to_middle(&group).filter(|middle| key(middle).is_some())
                && group.len() >= self.min_sharers(&middle).max(MIN_GROUP)
                && self.pathfinder.add_field(self.walls, middle.radius, middle.route.goal, middle.position).is_some()
            {
                has_added = true;
                group.retain(|request| !self.join(request));
            }
            rest.append(&mut group);
        }
        rest
    }

    /// Serves units by their need. Of those with no route the shortest trips come first, and of others the longest waits.
    fn find_paths(&mut self, mut requests: Vec<Request>) {
        requests.sort_by_key(|request| match request.need {
            Need::FirstRoute => (request.need, Reverse(0), request.trip.to_bits()),
            _ => (request.need, Reverse(request.route.waited.to_bits()), 0),
        });
        self.pathfinder.take_work();
        let mut work = 0;
        let mut searched: Vec<Request> = Vec::new();
        for request in requests {
            if work >= if request.need == Need::NewerPath { ROUTINE_WORK } else { URGENT_WORK } {
                break;
            }
            // A squad with one goal needs one search.
            let squad_width = 6.0 * self.walls.layout().cell_width();
            let is_beside = |other: &&Request| {
                (other.goal_key(), other.radius) == (request.goal_key(), request.radius)
                    && other.position.distance(request.position) <= squad_width.min(request.trip * squad_width / 120.0)
            };
            let leader = searched.iter().rev().take(32).find(is_beside).map(|leader| leader.id);
            let Request { id, radius, position, .. } = request;
            if !leader.is_some_and(|leader| self.pathfinder.copy_path(self.walls, leader, id, radius, position)) {
                self.pathfinder.add_path(self.walls, id, radius, position, request.route.goal);
                searched.push(request);
            }
            work += self.pathfinder.take_work();
            self.answer(&request, Way::Path { leg: 0 });
        }
    }
}

/// The request whose goal is nearest to the mean of them all.
fn nearest_to_middle(group: &[Request]) -> Option<Request> {
    let middle = group.iter().map(|request| request.route.goal).sum::<Vec2>() / group.len() as f32;
    group.iter().min_by_key(|request| request.route.goal.distance_squared(middle).to_bits()).copied()
}
