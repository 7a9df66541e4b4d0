//! The units that a contact could hit in this step, in a hash grid for each team.

use std::ops::Range;

use glam::Vec2;

use crate::base::id::UnitId;
use crate::base::simd::ones;
use crate::spatial::hash_grid::{Body, Circles, HashGrid, PADDING};
use crate::storage::Rows;
use crate::storage::flags::unit;

/// A circle that moves in a straight line during the step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MovingCircle {
    pub id: UnitId,
    pub start: Vec2,
    pub end: Vec2,
    pub radius: f32,
}

impl MovingCircle {
    /// The fraction of the step at which two circles first touch, if they do.
    #[inline]
    pub fn first_touch(&self, other: &Self) -> Option<f64> {
        let offset = other.start.as_dvec2() - self.start.as_dvec2();
        let motion = other.end.as_dvec2() - self.end.as_dvec2() - offset;
        let reach = f64::from(self.radius) + f64::from(other.radius);
        if offset.length_squared() <= reach * reach {
            return Some(0.0);
        }
        let approach = -offset.dot(motion);
        let discriminant = motion.length_squared() * reach * reach - offset.perp_dot(motion).powi(2);
        if approach <= 0.0 || discriminant < 0.0 {
            return None;
        }
        let fraction = (approach - discriminant.sqrt()) / motion.length_squared();
        (fraction <= 1.0).then_some(fraction.max(0.0))
    }

    pub fn at(&self, fraction: f64) -> Vec2 {
        self.start.as_dvec2().lerp(self.end.as_dvec2(), fraction).as_vec2()
    }
}

/// Widens a bounding radius by more than `f32` rounding can take from it.
const ROUNDING: f32 = 1.001;

/// One team's victims. The grid holds, for each, a circle round its end that covers its whole move.
#[derive(Debug, Default)]
pub(super) struct Team {
    victims: Vec<MovingCircle>,
    centres: Vec<Vec2>,
    radii: Vec<f32>,
    /// The corners of a box that holds all those circles.
    bounds: (Vec2, Vec2),
    grid: HashGrid,
    /// For each of the grid's bodies, its index in `victims`.
    victim_of_body: Vec<u32>,
}

impl Team {
    fn build_grid(&mut self) {
        self.centres.clear();
        self.radii.clear();
        self.centres.extend(self.victims.iter().map(|victim| victim.end));
        let cover =
            |victim: &MovingCircle| (victim.radius + (victim.end - victim.start).abs().element_sum()) * ROUNDING;
        self.radii.extend(self.victims.iter().map(cover));
        let (centres, radii) = (&self.centres[..], &self.radii[..]);
        // Nothing here reads the grid's velocities and masses, so any slices of the right length serve.
        self.grid.fill(std::iter::once(Circles { centres, radii, velocities: centres, inverse_masses: radii }));
        self.victim_of_body.resize(self.victims.len(), 0);
        for (victim, &body) in (0..).zip(&self.grid.indexes) {
            self.victim_of_body[body as usize] = victim;
        }
        let grow = |(min, max): (Vec2, Vec2), &centre: &Vec2| (min.min(centre), max.max(centre));
        let (min, max) = centres.iter().fold((Vec2::MAX, Vec2::MIN), grow);
        let largest = self.grid.levels.first().map_or(0.0, |level| level.radius);
        self.bounds = (min - largest, max + largest);
    }

    /// Visits each victim whose path comes near that of a circle.
    #[inline(always)]
    pub fn visit_near(&self, circle: &MovingCircle, mut visit: impl FnMut(&MovingCircle)) {
        let middle = circle.start.midpoint(circle.end);
        let radius = (circle.radius + middle.distance(circle.start).max(middle.distance(circle.end))) * ROUNDING;
        if (middle + radius).cmplt(self.bounds.0).any() || (middle - radius).cmpgt(self.bounds.1).any() {
            return;
        }
        for level in 0..self.grid.levels.len() {
            let ring = self.grid.ring(level);
            ring.visit_runs(middle, ring.level.reach(radius), |run, _| {
                let is_near = |body: &Body| middle.distance_squared(body.centre) <= (radius + body.radius).powi(2);
                self.visit_passing(run, is_near, |index| visit(&self.victims[self.victim_of_body[index] as usize]));
            });
        }
    }

    /// Visits the end and the id of each victim that ends within `distance` of a point. It may pass over those whose
    /// squared distance is above what `visit` last returned.
    #[inline(always)]
    pub fn visit_ends(&self, point: Vec2, distance: f32, mut visit: impl FnMut(Vec2, UnitId) -> f32) {
        let mut limit = distance * distance;
        for level in 0..self.grid.levels.len() {
            let ring = self.grid.ring(level);
            let reach = ring.level.reach((distance - ring.level.radius).max(0.0));
            ring.visit_runs(point, reach, |run, _| {
                let within = limit;
                let is_near = |body: &Body| point.distance_squared(body.centre) <= within;
                self.visit_passing(run, is_near, |index| {
                    let id = self.victims[self.victim_of_body[index] as usize].id;
                    limit = limit.min(visit(self.grid.bodies[index].centre, id));
                });
            });
        }
    }

    /// Visits the index of each body of a run that passes a test. Runs are short and of any length, so a fixed number
    /// of bodies is tested at once, which spares the mispredicted branches of a loop over each.
    #[inline(always)]
    fn visit_passing(&self, run: Range<usize>, test: impl Fn(&Body) -> bool, mut visit: impl FnMut(usize)) {
        for first in run.clone().step_by(PADDING) {
            let Some(bodies) = self.grid.bodies[first..].first_chunk::<PADDING>() else { return };
            let passing = (0..PADDING).fold(0, |bits, lane| bits | u64::from(test(&bodies[lane])) << lane);
            for lane in ones(passing & !(u64::MAX << PADDING.min(run.end - first))) {
                visit(first + lane);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.victims.len()
    }

    /// The width of the cells that hold most of its victims.
    pub fn cell_size(&self) -> f32 {
        self.grid.levels.iter().max_by_key(|level| level.count).map_or(0.0, |level| 2.0 * level.radius)
    }
}

#[derive(Debug, Default)]
pub(super) struct Victims {
    /// By team, up to the highest that has been hit.
    teams: Vec<Team>,
    /// A bit for each team that has victims in this step.
    present: u32,
}

impl Victims {
    /// Starts a step in which these teams may be hit.
    pub fn clear(&mut self, teams: u32) {
        let count = (u32::BITS - teams.leading_zeros()) as usize;
        self.teams.resize_with(count.max(self.teams.len()), Team::default);
        self.teams.iter_mut().for_each(|team| team.victims.clear());
    }

    /// Adds the rows that can be hit and are on these teams. `starts` has where each row began the step.
    pub fn add(&mut self, rows: &Rows, starts: &[Vec2], teams: u32) {
        let values = &rows.values;
        if values.team.uniform().is_some_and(|team| teams >> team & 1 == 0) {
            return;
        }
        for (row, ((&id, &flags), (&start, &end))) in
            rows.ids.iter().zip(&rows.flags).zip(starts.iter().zip(&rows.position)).enumerate()
        {
            let team = values.team.get(row);
            let radius = values.radius.get(row);
            let alive = flags & (unit::DESPAWNED | unit::DEAD) == 0;
            if alive && teams >> team & 1 != 0 && radius > 0.0 && !values.is_projectile.get(row) {
                self.teams[usize::from(team)].victims.push(MovingCircle { id, start, end, radius });
            }
        }
    }

    pub fn build_grids(&mut self) {
        self.present = 0;
        for (index, team) in self.teams.iter_mut().enumerate().filter(|(_, team)| team.len() > 0) {
            team.build_grid();
            self.present |= 1 << index;
        }
    }

    /// Those of these teams that have victims.
    #[inline(always)]
    pub fn of(&self, teams: u32) -> impl Iterator<Item = &Team> {
        ones((teams & self.present).into()).map(|team| &self.teams[team])
    }
}
