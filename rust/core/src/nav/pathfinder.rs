//! Holds the flow fields and paths of one world, and keeps them true to its walls.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::clearance::Clearance;
use super::path_search::PathSearch;
use super::shared_field::SharedField;
use super::{Obstacles, ObstaclesError};
use crate::base::id::UnitId;

/// The most flow fields of one world, and the most memory that they hold. Units that get none have a path each.
const MAX_FIELDS: usize = 64;
const MAX_FIELD_BYTES: usize = 128 << 20;

/// The most points kept of a path. Near the last of them the unit asks again.
const MAX_PATH_POINTS: usize = 255;

/// How many nodes of flow fields one step works out for units that wait for their first direction.
const URGENT_NODES_PER_STEP: usize = 100_000;

/// How many it works out for units that have a direction, but an old one.
const ROUTINE_NODES_PER_STEP: usize = 10_000;

/// One unit's own way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Path {
    pub points: Vec<Vec2>,
    /// What it was found for.
    pub goal: Vec2,
    pub walls_hash: u64,
    /// Whether its last point is the end of the way.
    pub is_whole: bool,
    /// Whether the way ends at the goal.
    pub reaches: bool,
}

impl Path {
    /// Whether a unit on this leg is near the last point, and the way goes on after that.
    pub fn is_running_out(&self, leg: usize) -> bool {
        !self.is_whole && leg + 1 + self.points.len() / 16 >= self.points.len()
    }

    /// Whether it has no point to go to after this leg's, although the way goes on.
    pub fn has_run_out(&self, leg: usize) -> bool {
        !self.is_whole && leg + 1 >= self.points.len()
    }

    fn is_valid(&self) -> bool {
        let is_in_range = |point: &Vec2| point.abs().max_element() < 1e16 && point.is_finite();
        (1..=MAX_PATH_POINTS).contains(&self.points.len()) && self.points.iter().chain([&self.goal]).all(is_in_range)
    }
}

/// All of pathfinding that a snapshot holds. The rest follows from this and the walls.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Routes {
    /// The walls that the last step had.
    walls_hash: u64,
    layout_hash: u64,
    /// A unit knows its field by its index here.
    fields: Vec<Option<SharedField>>,
    /// By the id of their units.
    paths: BTreeMap<i64, Path>,
}

impl Routes {
    pub fn is_valid(&self) -> bool {
        self.fields.len() <= MAX_FIELDS
            && self.fields.iter().flatten().all(SharedField::is_valid)
            && self.paths.values().all(Path::is_valid)
    }
}

/// How much the units of a field need its search to go on. Each level includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Demand {
    Unused,
    Served,
    /// Some unit follows an earlier search.
    Outdated,
    /// Some unit has no direction at all.
    Missing,
}

/// What a field's units tell it during a step, from any thread. The result does not depend on their order.
#[derive(Debug)]
struct Usage {
    demand: AtomicU8,
    /// The bits of where its goal is now. If its units disagree the least wins, and the others ask again.
    goal: AtomicU64,
}

const NO_GOAL: u64 = u64::MAX;

#[derive(Debug, Default)]
pub(crate) struct Pathfinder {
    routes: Routes,
    /// One for each entry of the fields.
    usage: Vec<Usage>,
    /// For each size that is in use.
    clearances: Vec<Clearance>,
    /// The hash of the walls, or `None` if they may have changed since it was worked out.
    checked_hash: Option<u64>,
    /// The hash of the walls that `clearances` were made from.
    last_hash: u64,
    search: PathSearch,
}

impl Pathfinder {
    /// Cells of an extreme size can put a route's points out of the range that a snapshot may hold. Such a route is left
    /// out, and its units ask again after a load.
    pub fn save(&self) -> Routes {
        let mut routes = self.routes.clone();
        for entry in &mut routes.fields {
            entry.take_if(|field| !field.is_valid());
        }
        routes.paths.retain(|_, path| path.is_valid());
        routes
    }

    pub fn load(&mut self, routes: Routes) {
        self.routes = routes;
    }

    pub fn walls_changed(&mut self) {
        self.checked_hash = None;
    }

    pub fn walls_hash(&self) -> u64 {
        self.last_hash
    }

    /// Makes sure of the nodes for a [`Obstacles::body_radius`].
    pub fn prepare_radius(&mut self, walls: &Obstacles, radius: f32) {
        self.prepare_size(walls, Clearance::size_for(walls.layout(), radius));
    }

    fn prepare_size(&mut self, walls: &Obstacles, size: IVec2) {
        self.check_walls(walls);
        if find(&self.clearances, size).is_none() {
            self.clearances.push(Clearance::new(walls, size));
        }
    }

    fn check_walls(&mut self, walls: &Obstacles) {
        let hash = *self.checked_hash.get_or_insert_with(|| walls.hash());
        if std::mem::replace(&mut self.last_hash, hash) != hash {
            self.clearances.clear();
        }
    }

    /// The nodes for a radius that has been prepared.
    #[inline]
    pub fn clearance(&self, walls: &Obstacles, radius: f32) -> Option<&Clearance> {
        find(&self.clearances, Clearance::size_for(walls.layout(), radius))
    }

    pub fn clearance_of(&self, field: &SharedField) -> Option<&Clearance> {
        find(&self.clearances, field.size)
    }

    /// Brings the fields up to date with the walls, and with a snapshot that may have been loaded.
    pub fn begin_step(&mut self, walls: &Obstacles) {
        self.check_walls(walls);
        let hash = self.last_hash;
        let changed = std::mem::replace(&mut self.routes.walls_hash, hash) != hash;
        if changed && std::mem::replace(&mut self.routes.layout_hash, walls.layout_hash()) != walls.layout_hash() {
            self.routes.fields.clear();
        }
        for index in 0..self.routes.fields.len() {
            let Some(size) = self.routes.fields[index].as_ref().map(|field| field.size) else { continue };
            self.prepare_size(walls, size);
            let entry = &mut self.routes.fields[index];
            match (entry.as_mut(), find(&self.clearances, size)) {
                (Some(field), Some(clearance)) if field.fits(clearance) && changed => {
                    field.walls_changed();
                    field.aim(walls, hash, clearance, field.goal);
                }
                (Some(field), Some(clearance)) if field.fits(clearance) => field.update_near(hash, clearance),
                _ => *entry = None,
            }
        }
        self.usage.clear();
        self.usage.resize_with(self.routes.fields.len(), Usage::default);
    }

    #[inline]
    pub fn field(&self, index: u8) -> Option<&SharedField> {
        self.routes.fields.get(usize::from(index))?.as_ref()
    }

    pub fn fields(&self) -> impl Iterator<Item = (u8, &SharedField)> {
        (0..).zip(&self.routes.fields).filter_map(|(index, field)| Some((index, field.as_ref()?)))
    }

    /// Keeps a field for another step.
    #[inline]
    pub fn report_demand(&self, index: u8, demand: Demand) {
        let known = &self.usage[usize::from(index)].demand;
        // Reading first leaves the cache line shared between the threads.
        if known.load(Relaxed) < demand as u8 {
            known.fetch_max(demand as u8, Relaxed);
        }
    }

    /// Has a field follow its goal.
    #[inline]
    pub fn report_goal(&self, index: u8, goal: Vec2) {
        let known = &self.usage[usize::from(index)].goal;
        if known.load(Relaxed) > bytemuck::cast(goal) {
            known.fetch_min(bytemuck::cast(goal), Relaxed);
        }
    }

    /// Moves each field to the goal that its units reported. Of two that are then alike, the second is dropped.
    pub fn follow_goals(&mut self, walls: &Obstacles) {
        for index in 0..self.usage.len() {
            let (earlier, [entry, ..]) = self.routes.fields.split_at_mut(index) else { continue };
            let Some(field) = entry else { continue };
            let Some(clearance) = find(&self.clearances, field.size) else { continue };
            let goal = *self.usage[index].goal.get_mut();
            if goal != NO_GOAL && field.goal != bytemuck::cast(goal) {
                field.aim(walls, self.last_hash, clearance, bytemuck::cast(goal));
            }
            let is_alike =
                |other: &SharedField| (other.goal, other.end, other.size) == (field.goal, field.end, field.size);
            if earlier.iter().flatten().any(is_alike) {
                *entry = None;
            }
        }
    }

    /// Makes a field for units of this radius that start round `start`, unless the fields hold all that they may.
    pub fn add_field(&mut self, walls: &Obstacles, radius: f32, goal: Vec2, start: Vec2) -> Option<u8> {
        let clearance = find(&self.clearances, Clearance::size_for(walls.layout(), radius))?;
        let fields = &mut self.routes.fields;
        let index = fields.iter().position(Option::is_none).unwrap_or(fields.len());
        if index >= MAX_FIELDS
            || (fields.iter().flatten().count() + 1) * SharedField::bytes_for(clearance) > MAX_FIELD_BYTES
        {
            return None;
        }
        if index == fields.len() {
            fields.push(None);
            self.usage.push(Usage::default());
        }
        fields[index] = Some(SharedField::new(walls, self.last_hash, clearance, goal, start));
        Some(index as u8)
    }

    /// Drops the fields that no unit used, and shares the step's work between the others.
    pub fn update_fields(&mut self) {
        let demands = || self.usage.iter().map(|usage| usage.demand.load(Relaxed));
        let share = |nodes: usize, demand: Demand| nodes / demands().filter(|&own| own == demand as u8).count().max(1);
        let urgent = share(URGENT_NODES_PER_STEP, Demand::Missing);
        let routine = share(ROUTINE_NODES_PER_STEP, Demand::Outdated);
        for (entry, demand) in self.routes.fields.iter_mut().zip(demands()) {
            entry.take_if(|_| demand == Demand::Unused as u8);
            let Some(field) = entry else { continue };
            let Some(clearance) = find(&self.clearances, field.size) else { continue };
            let budget = if demand == Demand::Missing as u8 { urgent } else { routine };
            field.update_far(clearance, demand > Demand::Served as u8, budget);
        }
        while self.routes.fields.last().is_some_and(Option::is_none) {
            self.routes.fields.pop();
        }
    }

    #[inline]
    pub fn path(&self, id: UnitId) -> Option<&Path> {
        self.routes.paths.get(&id.0)
    }

    /// Drops the paths of the units that no longer follow one.
    pub fn retain_paths(&mut self, is_followed: impl Fn(UnitId) -> bool) {
        self.routes.paths.retain(|&id, _| is_followed(UnitId(id)));
    }

    /// Finds and keeps a unit's path.
    pub fn add_path(&mut self, walls: &Obstacles, id: UnitId, radius: f32, from: Vec2, goal: Vec2) {
        let mut path = self.find_path(walls, radius, from, goal, MAX_PATH_POINTS);
        path.points.shrink_to_fit();
        self.routes.paths.insert(id.0, path);
    }

    /// Gives a unit the path of another, if it can walk straight to that path's first point. Says whether it can.
    pub fn copy_path(&mut self, walls: &Obstacles, leader: UnitId, id: UnitId, radius: f32, from: Vec2) -> bool {
        self.search.work += 16;
        let Some(path) = self.path(leader).filter(|path| walls.is_clear(from, path.points[0], radius)) else {
            return false;
        };
        self.routes.paths.insert(id.0, path.clone());
        true
    }

    /// The way to a goal, or to the nearest place that can be reached. It has from one to `most` points after `from`.
    fn find_path(&mut self, walls: &Obstacles, radius: f32, from: Vec2, goal: Vec2, most: usize) -> Path {
        self.prepare_radius(walls, radius);
        let walls_hash = self.last_hash;
        let Some(clearance) = find(&self.clearances, Clearance::size_for(walls.layout(), radius)) else {
            return Path { points: vec![from], goal, walls_hash, is_whole: true, reaches: false };
        };
        let approach = clearance.approach(walls, goal, radius, clearance.region_at(from));
        self.search.work += 32;
        let (points, is_whole) = self.search.find(walls, clearance, radius, from, &approach, most);
        Path { points, goal, walls_hash, is_whole, reaches: approach.reaches }
    }

    /// The points of a way for a circle, from `from` to `to`. It is empty if there is none.
    pub fn find_route(
        &mut self,
        walls: &Obstacles,
        from: Vec2,
        to: Vec2,
        radius: f32,
    ) -> Result<Vec<Vec2>, ObstaclesError> {
        walls.check_size_for_pathfinding()?;
        let radius = walls.body_radius(radius);
        if walls.covers(from) || walls.covers(to) {
            return Ok(Vec::new());
        }
        if walls.is_clear(from, to, radius) {
            return Ok(vec![from, to]);
        }
        let Path { mut points, reaches, .. } = self.find_path(walls, radius, from, to, usize::MAX);
        points.insert(0, from);
        points.push(to);
        points.dedup();
        Ok(if reaches { points } else { Vec::new() })
    }

    /// The position and direction of each field's nodes between two corners, thinned out to about `most`.
    pub fn flow_arrows(&self, min: Vec2, max: Vec2, most: usize) -> Vec<(Vec2, Vec2)> {
        let mut arrows = Vec::new();
        let most = most.div_ceil(self.fields().count().max(1)).max(1);
        for (_, field) in self.fields() {
            let Some(clearance) = find(&self.clearances, field.size).filter(|&clearance| field.fits(clearance)) else {
                continue;
            };
            let corners = [min, min.with_x(max.x), max, max.with_x(min.x)]
                .map(|corner| clearance.round(clearance.to_nodes(corner)));
            let first = corners.into_iter().fold(IVec2::MAX, IVec2::min);
            let last = corners.into_iter().fold(IVec2::MIN, IVec2::max);
            let step = ((last - first + 1).as_usizevec2().element_product() / most).isqrt() + 1;
            let row = |y| (first.x..=last.x).step_by(step).map(move |x| IVec2::new(x, y));
            let nodes = (first.y..=last.y).step_by(step).flat_map(row).filter(|&node| clearance.open.get(node));
            let positions = nodes.map(|node| clearance.position(node));
            arrows
                .extend(positions.filter_map(|position| Some((position, field.guide(clearance, position)?.direction))));
        }
        arrows
    }

    /// The work that searches for paths have done since the last call.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.search.work)
    }
}

impl Default for Usage {
    fn default() -> Self {
        Self { demand: AtomicU8::new(Demand::Unused as u8), goal: AtomicU64::new(NO_GOAL) }
    }
}

#[inline]
fn find(clearances: &[Clearance], size: IVec2) -> Option<&Clearance> {
    clearances.iter().find(|clearance| clearance.size == size)
}
