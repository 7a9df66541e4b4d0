//! The world's whole interface. Each call hands the parts that it needs to the folder that does the work.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::crowd::Crowd;
use super::step::{self, Step};
use crate::base::id::UnitId;
use crate::base::limits::LimitError;
use crate::combat::{damage, effects, projectiles, targeting};
use crate::events::Report;
use crate::kind::{EffectSpec, Kind, KindSpec};
use crate::nav::{Obstacles, ObstaclesError, Pathfinder, Routes};
use crate::snapshot::{self, CheckClock, Missing, Namer, Sections, Snapshot};
use crate::spatial::{Ranking, rank};
use crate::steering::separation::Separation;
use crate::steering::{ChaseTarget, commands, formation, impulse, planning, wander};
use crate::storage::{Command, LayerRecord, Prefab, Source, Storage, Unit, UnitMut, UnitRecord};

/// All the units of one throng, and what steps them.
///
/// ```
/// use glam::Vec2;
/// use throng_core::{Kind, KindSpec, Prefab, Report, Step, UnitId, World};
///
/// let mut world = World::default();
/// let prefab = Prefab::new(1, Kind::new(KindSpec::default())?);
/// let mut ids = [UnitId::NONE];
/// world.spawn(&prefab, &[Vec2::ZERO], &mut ids)?;
/// world.move_to(ids[0], Vec2::new(30.0, 40.0));
/// world.step(&Step::of(1.0), &mut Report::default());
/// world.end_step();
/// assert_eq!(world.unit(ids[0]).unwrap().position(), Vec2::new(30.0, 40.0));
/// # Ok::<(), throng_core::LimitError>(())
/// ```
#[derive(Debug)]
pub struct World {
    storage: Storage,
    /// Absent until a query, a command, separation or walls are first used.
    crowd: Option<Box<Crowd>>,
}

impl Default for World {
    fn default() -> Self {
        Self::new(0)
    }
}

impl World {
    /// Worlds with different seeds give their units different phases under `random_start`.
    pub fn new(seed: u64) -> Self {
        Self { storage: Storage::new(seed), crowd: None }
    }

    // Reading.

    /// The rows, as drawing reads them.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// How many units there are, baked and nodes.
    pub fn len(&self) -> usize {
        self.storage.len()
    }

    pub fn is_empty(&self) -> bool {
        self.storage.is_empty()
    }

    /// Rises whenever what is drawn may have changed.
    pub fn revision(&self) -> u64 {
        self.storage.revision()
    }

    /// The kinds that have units.
    pub fn kinds(&self) -> impl Iterator<Item = (Source, &Arc<Kind>)> {
        self.storage.kinds()
    }

    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.storage.units()
    }

    #[inline]
    pub fn unit(&self, id: UnitId) -> Option<Unit<'_>> {
        self.storage.unit(id)
    }

    /// As [`Self::unit`], but a unit that a handler of the current step despawned can still be read.
    #[inline]
    pub fn readable(&self, id: UnitId) -> Option<Unit<'_>> {
        self.storage.readable(id)
    }

    // Adding, changing and removing units.

    #[inline(always)]
    pub fn unit_mut(&mut self, id: UnitId) -> Option<UnitMut<'_>> {
        self.mark_dirty(&[id]);
        self.storage.unit_mut(id)
    }

    /// Sets each id's velocity to the converted value at the same place. It is quickest for ids in listed order.
    pub fn set_velocities<V: Copy>(&mut self, ids: &[UnitId], values: &[V], convert: impl Fn(V) -> Vec2) {
        self.storage.set_velocities(ids, values, convert);
    }

    /// Adds a unit at each position and writes its id to the same place in `ids`, which is as long.
    pub fn spawn(&mut self, prefab: &Prefab, positions: &[Vec2], ids: &mut [UnitId]) -> Result<(), LimitError> {
        self.storage.spawn(prefab, positions, ids)?;
        self.mark_dirty(ids);
        if prefab.kind.fights() {
            self.crowd_mut();
        }
        Ok(())
    }

    /// As [`Self::spawn`], and each unit starts with the next of the velocities.
    pub fn fire(
        &mut self,
        prefab: &Prefab,
        positions: &[Vec2],
        velocities: impl IntoIterator<Item = Vec2>,
        ids: &mut [UnitId],
    ) -> Result<(), LimitError> {
        self.spawn(prefab, positions, ids)?;
        for (&id, velocity) in ids.iter().zip(velocities) {
            if let Some(mut unit) = self.storage.unit_mut(id) {
                projectiles::launch(&mut unit, velocity);
            }
        }
        Ok(())
    }

    /// Removes a baked unit. Any other id is left alone.
    #[inline]
    pub fn despawn(&mut self, id: UnitId) {
        self.mark_dirty(&[id]);
        self.storage.despawn(id);
    }

    /// Removes every baked unit, and gives their memory back.
    pub fn clear(&mut self) {
        self.storage.clear();
        if let Some(crowd) = &mut self.crowd {
            crowd.shrink();
        }
    }

    /// Gives a node's unit a row. With the id of a node that has one, that row is replaced, and its id and its place
    /// in the drawing order are kept. `layers` has one record per layer of `spec`.
    pub fn attach_node(
        &mut self,
        attached: UnitId,
        spec: KindSpec,
        record: &UnitRecord,
        layers: &[LayerRecord],
    ) -> Result<UnitId, LimitError> {
        let id = self.storage.attach(attached, spec, record, layers)?;
        self.mark_dirty(&[id]);
        if self.unit(id).is_some_and(|unit| unit.kind().fights()) {
            self.crowd_mut();
        }
        Ok(id)
    }

    /// Removes a node's unit. Any other id is left alone.
    pub fn detach_node(&mut self, id: UnitId) {
        self.mark_dirty(&[id]);
        self.storage.detach(id);
    }

    /// Frees the rows and kinds of the nodes that have left, as the end of a step does. Baked units are not touched, so
    /// calling it changes no later result.
    pub fn compact_nodes(&mut self) {
        self.storage.compact_nodes();
    }

    /// Moves units to changed versions of their kinds. `change` gives the new version, which has the same layers.
    pub fn change_kinds(&mut self, change: impl FnMut(Source, &Arc<Kind>) -> Option<Arc<Kind>>) {
        self.storage.change_kinds(change);
    }

    // Stepping.

    /// Starts a physics tick: drawing blends from where the chosen units are now.
    pub fn remember_positions(&mut self, baked: bool, nodes: bool) {
        self.storage.remember_positions(baked, nodes);
    }

    /// Runs one step and fills `report`. Call [`Self::fire_projectiles`], emit the report, and call [`Self::end_step`].
    pub fn step(&mut self, step: &Step, report: &mut Report) {
        self.end_step();
        step::run(&mut self.storage, self.crowd.as_deref_mut(), step, report);
    }

    /// Ends a step once its report has been emitted: expired units are despawned, and despawned ids stop being
    /// readable.
    pub fn end_step(&mut self) {
        if let Some(crowd) = &mut self.crowd {
            crowd.index.mark_dirty(self.storage.expired());
        }
        self.storage.end_step();
    }

    /// Whether a step's report is being emitted.
    pub fn is_reporting(&self) -> bool {
        self.storage.is_reporting()
    }

    // Snapshots.

    /// Saves every baked unit into a buffer from `allocate`, which is told its length. While a step's report is being
    /// emitted, that is the world as the step will leave it.
    pub fn save<B: AsMut<[u8]>>(&self, namer: &mut impl Namer, allocate: impl FnOnce(usize) -> B) -> B {
        let mut sections = Sections::default();
        if let Some(crowd) = &self.crowd {
            sections.clock = CheckClock(crowd.clock);
            sections.lanes = crowd.lanes.clone();
            sections.routes = crowd.pathfinder.as_deref().map(Pathfinder::save).unwrap_or_default();
        }
        if !self.storage.has_pending_despawns() {
            return snapshot::write(&self.storage, sections, namer, allocate);
        }
        let mut ended = self.storage.clone();
        ended.end_step();
        snapshot::write(&ended, sections, namer, allocate)
    }

    /// Replaces every baked unit. `prefabs` has what each of [`Snapshot::kinds`] is now, and `chase_targets` the key of
    /// each of [`Snapshot::chase_targets`].
    pub fn restore(&mut self, snapshot: Snapshot, prefabs: &[Option<Prefab>], chase_targets: &[u64]) -> Vec<Missing> {
        let (missing, sections) = snapshot.restore(&mut self.storage, prefabs, chase_targets);
        if self.has_crowd() || self.storage.ordered_chunks().any(|chunk| chunk.rows.steered || chunk.kind.fights()) {
            let crowd = self.crowd.get_or_insert_default();
            crowd.clock = sections.clock.0;
            crowd.lanes = sections.lanes;
            crowd.pathfinder.get_or_insert_default().load(sections.routes);
            crowd.chase_targets.add_loaded_units(&self.storage);
            crowd.index.invalidate();
            chase_targets.iter().for_each(|&key| crowd.chase_targets.add(key));
        }
        missing
    }

    /// Whether a snapshot was loaded since the last step, so that the baked ids in its report mean nothing.
    pub fn is_reloaded(&self) -> bool {
        self.storage.is_reloaded()
    }

    // Queries. They see living units as circles, and `teams` has a bit for each team wanted.

    /// Fills `found` with the units that touch a circle, lowest id first.
    pub fn query_circle(&mut self, centre: Vec2, radius: f32, teams: u32, found: &mut Vec<UnitId>) {
        self.crowd.get_or_insert_default().index.query_circle(&self.storage, centre, radius, teams, found);
    }

    /// Fills `found` with the units that touch the rectangle between two corners, lowest id first.
    pub fn query_rect(&mut self, corner: Vec2, opposite: Vec2, teams: u32, found: &mut Vec<UnitId>) {
        self.crowd.get_or_insert_default().index.query_rect(&self.storage, corner, opposite, teams, found);
    }

    /// Fills `found` with the units that come within `radius` of a segment, the centre nearest to `from` first.
    pub fn query_segment(&mut self, from: Vec2, to: Vec2, radius: f32, teams: u32, found: &mut Vec<UnitId>) {
        self.crowd.get_or_insert_default().index.query_segment(&self.storage, from, to, radius, teams, found);
    }

    /// The unit whose centre is nearest, and no farther than `max_distance`. Of two as near, the lower id.
    pub fn query_nearest(&mut self, point: Vec2, max_distance: f32, teams: u32) -> UnitId {
        self.crowd.get_or_insert_default().index.query_nearest(&self.storage, point, max_distance, teams)
    }

    /// Fills `found` with the best of the units that touch a circle, best first. Of two as good, the lower id is first.
    pub fn query_best(&mut self, centre: Vec2, radius: f32, teams: u32, ranking: Ranking, found: &mut Vec<UnitId>) {
        self.crowd.get_or_insert_default().index.query_best(&self.storage, centre, radius, teams, ranking, found);
    }

    /// Fills `found` with the units that do not touch a circle, lowest id first.
    pub fn query_outside(&self, centre: Vec2, radius: f32, teams: u32, found: &mut Vec<UnitId>) {
        rank::query_outside(&self.storage, centre, radius, teams, found);
    }

    /// Adds, up to 255, the units in each cell of a grid between two corners to its byte in `counts`, row by row.
    pub fn count_density(&self, corner: Vec2, opposite: Vec2, size: UVec2, teams: u32, counts: &mut [u8]) {
        rank::count_density(&self.storage, corner.min(opposite), corner.max(opposite), size, teams, counts);
    }

    // Combat.

    /// Spawns what the last step's attacks fired. Shots past a limit are dropped, with an error the first time.
    pub fn fire_projectiles<'a>(&mut self, prefab_of: impl Fn(u64) -> Option<&'a Prefab>) -> Result<(), LimitError> {
        let Some(crowd) = &mut self.crowd else { return Ok(()) };
        let mut spawned = Vec::new();
        let result = crowd.projectiles.fire(&mut self.storage, prefab_of, &mut spawned);
        crowd.index.mark_dirty(&spawned);
        result
    }

    /// Puts living units under an effect, which replaces any that they have of its name.
    pub fn apply_effect(&mut self, ids: &[UnitId], effect: &EffectSpec) {
        let effect = effect.into();
        for &id in ids {
            if let Some(mut unit) = self.storage.unit_mut(id) {
                effects::apply(&mut unit, &effect);
            }
        }
    }

    pub fn remove_effect(&mut self, ids: &[UnitId], name: &str) {
        for &id in ids {
            if let Some(mut unit) = self.storage.unit_mut(id) {
                effects::remove(&mut unit, name);
            }
        }
    }

    /// Takes health from living units, and adds those that it kills to `killed`. A negative amount heals.
    pub fn damage(&mut self, hits: impl IntoIterator<Item = (UnitId, f32)>, killed: &mut Vec<UnitId>) {
        damage::apply(&mut self.storage, self.crowd.as_mut().map(|crowd| &mut crowd.index), hits, killed);
    }

    /// Moves a baked unit away from a point, as far as walls let it. One of infinite mass stays.
    pub fn push(&mut self, id: UnitId, from: Vec2, distance: f32) {
        self.mark_dirty(&[id]);
        damage::push(&mut self.storage, self.crowd.as_ref().and_then(|crowd| crowd.terrain()), id, from, distance);
    }

    /// Adds to a baked unit's knock-back, which dies away in about a quarter of a second.
    pub fn impulse(&mut self, id: UnitId, velocity: Vec2) {
        if let Some(mut unit) = self.commandable(id) {
            impulse::add(&mut unit, velocity);
        }
    }

    /// Has a baked unit go for the nearest unit of these teams, while there is one this near. No teams ends that.
    pub fn engage(&mut self, id: UnitId, teams: u32, max_distance: f32) {
        self.engage_on_leash(id, teams, max_distance, f32::INFINITY);
    }

    /// As [`Self::engage`], and the unit goes back once it is more than `leash` from where a fight began.
    pub fn engage_on_leash(&mut self, id: UnitId, teams: u32, max_distance: f32, leash: f32) {
        if let Some(mut unit) = self.commandable(id) {
            targeting::engage(&mut unit, teams, max_distance, leash);
        }
    }

    // Commands.

    /// Sends baked units after a target, which [`Self::locate_chase_targets`] asks about from then on.
    pub fn chase(&mut self, ids: impl IntoIterator<Item = UnitId>, key: u64) {
        self.crowd_mut().chase_targets.add(key);
        ids.into_iter().for_each(|id| self.command(id, Command::Chase(key)));
    }

    pub fn move_to(&mut self, id: UnitId, point: Vec2) {
        self.command(id, Command::MoveTo(point));
    }

    /// Sends a baked unit after another unit, until that dies. A unit cannot chase itself.
    pub fn chase_unit(&mut self, id: UnitId, target: UnitId) {
        self.crowd_mut().chase_targets.add_unit(target);
        self.command(id, if id == target { Command::None } else { Command::ChaseUnit(target) });
    }

    /// Sends baked units to a block of slots round a point, one each. A `spacing` of 0 is chosen from their radii.
    pub fn move_group(&mut self, ids: &[UnitId], point: Vec2, spacing: f32) {
        for (id, slot) in formation::assign(&self.storage, self.obstacles(), ids, point, spacing) {
            self.move_to(id, slot);
        }
    }

    /// Sends baked units along a lane through some points. With no points it does nothing.
    pub fn follow_lane(&mut self, ids: &[UnitId], points: &[Vec2], width: f32) {
        if !points.is_empty() && !ids.is_empty() {
            let key = self.crowd_mut().lanes.add(points, width);
            ids.iter().for_each(|&id| self.command(id, Command::FollowLane(key)));
        }
    }

    /// Has a baked unit wander within `radius` of where it stands, with `pause` seconds between walks.
    pub fn wander(&mut self, id: UnitId, radius: f32, pause: f32) {
        if let Some(mut unit) = self.commandable(id) {
            wander::begin(&mut unit, radius, pause);
        }
    }

    /// Ends a baked unit's command and halts it. It still engages.
    pub fn stop(&mut self, id: UnitId) {
        self.command(id, Command::None);
    }

    /// The keys of the targets that units chase.
    pub fn chase_targets(&self) -> impl Iterator<Item = u64> {
        self.crowd.iter().flat_map(|crowd| crowd.chase_targets.keys())
    }

    /// Says where each chase target is. Call it before every step.
    pub fn locate_chase_targets(&mut self, locate: impl FnMut(u64) -> ChaseTarget) {
        if let Some(crowd) = &mut self.crowd {
            crowd.chase_targets.locate(&self.storage, locate);
        }
    }

    // Separation and walls.

    /// Whether a step may depend on where nodes are.
    pub fn has_crowd(&self) -> bool {
        self.crowd.is_some()
    }

    /// How hard overlapping units separate, from 0 to 1.
    pub fn separation(&self) -> f32 {
        self.crowd.as_ref().map_or(0.0, |crowd| crowd.separation_strength)
    }

    pub fn set_separation(&mut self, strength: f32) {
        if strength > 0.0 {
            self.crowd_mut().separation_strength = strength.min(1.0);
        } else if let Some(crowd) = &mut self.crowd {
            crowd.separation_strength = 0.0;
            crowd.separation = Separation::default();
        }
    }

    pub fn obstacles(&self) -> Option<&Obstacles> {
        self.crowd.as_ref()?.obstacles.as_ref()
    }

    /// Replaces the walls. With pathfinding they must pass [`Obstacles::check_size_for_pathfinding`].
    pub fn set_obstacles(&mut self, obstacles: Option<Obstacles>) {
        *self.obstacles_mut() = obstacles;
    }

    /// The walls, to edit. Routes follow the change from the next step on.
    pub fn obstacles_mut(&mut self) -> &mut Option<Obstacles> {
        let crowd = self.crowd_mut();
        crowd.pathfinder.get_or_insert_default().walls_changed();
        &mut crowd.obstacles
    }

    pub fn is_pathfinding_enabled(&self) -> bool {
        self.crowd.as_ref().is_some_and(|crowd| crowd.pathfinding_enabled)
    }

    /// It is refused if the walls' grid is too large.
    pub fn set_pathfinding_enabled(&mut self, enabled: bool) -> Result<(), ObstaclesError> {
        if enabled {
            self.obstacles().map_or(Ok(()), Obstacles::check_size_for_pathfinding)?;
            self.crowd_mut().pathfinding_enabled = true;
        } else if let Some(crowd) = &mut self.crowd {
            crowd.pathfinding_enabled = false;
            crowd.pathfinder.get_or_insert_default().load(Routes::default());
        }
        Ok(())
    }

    /// The points of a way for a circle, from `from` to `to`. It is empty if there is none.
    pub fn find_route(&mut self, from: Vec2, to: Vec2, radius: f32) -> Result<Vec<Vec2>, ObstaclesError> {
        match self.crowd.as_deref_mut() {
            Some(Crowd { obstacles: Some(walls), pathfinder: Some(pathfinder), .. }) => {
                pathfinder.find_route(walls, from, to, radius)
            }
            _ => Ok(vec![from, to]),
        }
    }

    /// For a debug view: the position and direction of each flow field's nodes between two corners, thinned out to
    /// about `most`.
    pub fn flow_arrows(&self, min: Vec2, max: Vec2, most: usize) -> Vec<(Vec2, Vec2)> {
        self.pathfinder().map_or_else(Vec::new, |pathfinder| pathfinder.flow_arrows(min, max, most))
    }

    /// For a debug view: what is left of each unit's own path, from where it stands.
    pub fn paths(&self) -> Vec<Vec<Vec2>> {
        self.pathfinder().map_or_else(Vec::new, |pathfinder| planning::paths(&self.storage, pathfinder))
    }

    fn pathfinder(&self) -> Option<&Pathfinder> {
        self.crowd.as_ref()?.pathfinder.as_deref()
    }

    fn crowd_mut(&mut self) -> &mut Crowd {
        self.crowd.get_or_insert_default()
    }

    /// Tells the query index that these units may come, go, move, or change their radius, team or health.
    #[inline]
    fn mark_dirty(&mut self, ids: &[UnitId]) {
        if let Some(crowd) = &mut self.crowd {
            crowd.index.mark_dirty(ids);
        }
    }

    fn command(&mut self, id: UnitId, command: Command) {
        let Some(mut unit) = self.commandable(id) else { return };
        commands::give(&mut unit, command);
        if command == Command::None && !targeting::is_fighting(&unit) {
            targeting::end_fight(&mut unit);
        }
    }

    /// A baked unit, for a change that neither drawing nor queries see before the next step.
    fn commandable(&mut self, id: UnitId) -> Option<UnitMut<'_>> {
        let unit = self.storage.unit_mut_undrawn(id).filter(|_| !id.is_node())?;
        self.crowd.get_or_insert_default();
        unit.rows.steered = true;
        Some(unit)
    }
}
