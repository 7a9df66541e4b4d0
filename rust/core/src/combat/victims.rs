//! The units that a contact could hit in this step, in a hash grid for each team.

use glam::Vec2;

use crate::base::id::UnitId;
use crate::base::simd::{BLOCK, matching, ones, passing, vectorised};
use crate::spatial::hash_grid::{Body, Circles, HashGrid, Ring};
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

/// How many victims in a row may be given one radius.
const RUN: usize = 4 * BLOCK;

/// How many bodies are tested at a time, and how many that have passed are collected before they are visited.
const TESTED: usize = 4;
const MOST_PASSED: usize = 8;

/// The victim whose centre is nearest so far. Of two as near, the lower id wins.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub distance_squared: f32,
    pub id: UnitId,
    pub centre: Vec2,
}

/// One team's victims. The grid holds, for each, a circle round its end that covers its whole move.
#[derive(Debug, Default)]
pub(super) struct Team {
    victims: Vec<MovingCircle>,
    centres: Vec<Vec2>,
    radii: Vec<f32>,
    /// 0, 1, 2 and so on, as the bits of floats. The grid takes them for masses, so each body names its victim.
    indexes: Vec<f32>,
    /// The corners of a box that holds all those circles.
    bounds: (Vec2, Vec2),
    grid: HashGrid,
}

vectorised! {
    /// Gives each victim's end, and the radius that covers its move. Returns the corners of a box round the ends.
    fn cover_moves(victims: &[MovingCircle], centres: &mut Vec<Vec2>, radii: &mut Vec<f32>) -> (Vec2, Vec2) {
        centres.resize(victims.len(), Vec2::ZERO);
        radii.resize(victims.len(), 0.0);
        for ((centre, radius), victim) in centres.iter_mut().zip(&mut *radii).zip(victims) {
            *centre = victim.end;
            *radius = (victim.radius + (victim.end - victim.start).abs().element_sum()) * ROUNDING;
        }
        // A grid is filled quickest with runs of equal radii, so those that are alike all take the largest.
        for run in radii.chunks_mut(RUN) {
            let (mut least, mut most) = (u32::MAX, 0);
            for radius in &*run {
                (least, most) = (least.min(radius.to_bits()), most.max(radius.to_bits()));
            }
            if f32::from_bits(most) <= 2.0 * f32::from_bits(least) {
                run.fill(f32::from_bits(most));
            }
        }
        let (fours, rest) = centres.as_chunks::<4>();
        let (mut min, mut max) = ([Vec2::MAX; 4], [Vec2::MIN; 4]);
        for four in fours {
            (0..4).for_each(|at| (min[at], max[at]) = (min[at].min(four[at]), max[at].max(four[at])));
        }
        (min.iter().chain(rest).copied().fold(Vec2::MAX, Vec2::min), max.iter().chain(rest).copied().fold(Vec2::MIN, Vec2::max))
    }
}

impl Team {
    fn build_grid(&mut self) {
        let (min, max) = cover_moves(&self.victims, &mut self.centres, &mut self.radii);
        self.indexes.extend((self.indexes.len()..self.len()).map(|index| f32::from_bits(index as u32)));
        let inverse_masses = &self.indexes[..self.victims.len()];
        self.grid.fill(std::iter::once(Circles {
            centres: &self.centres,
            radii: &self.radii,
            velocities: &[],
            inverse_masses,
        }));
        let largest = self.grid.levels.first().map_or(0.0, |level| level.radius);
        self.bounds = (min - largest, max + largest);
    }

    #[inline(always)]
    fn victim(&self, body: &Body) -> &MovingCircle {
        &self.victims[body.inverse_mass.to_bits() as usize]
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
            let is_near = |body: &Body| middle.distance_squared(body.centre) <= (radius + body.radius).powi(2);
            self.visit_passing(
                &ring,
                middle,
                ring.level.reach(radius),
                is_near,
                #[inline(always)]
                |bodies| {
                    bodies.iter().for_each(|body| visit(self.victim(body)));
                },
            );
        }
    }

    /// Of the victims that end within `distance` of a point and are accepted, the nearest, if it beats `best`.
    #[inline(always)]
    pub fn find_nearest(&self, point: Vec2, distance: f32, accepts: &impl Fn(UnitId) -> bool, best: &mut Nearest) {
        let limit = best.distance_squared.min(distance * distance);
        for level in 0..self.grid.levels.len() {
            let ring = self.grid.ring(level);
            let reach = ring.level.reach((distance - ring.level.radius).max(0.0));
            self.visit_passing(
                &ring,
                point,
                reach,
                |body| point.distance_squared(body.centre) <= limit,
                #[inline(always)]
                |bodies| {
                    for body in bodies {
                        let distance_squared = point.distance_squared(body.centre);
                        if distance_squared <= best.distance_squared {
                            let id = self.victim(body).id;
                            if (distance_squared < best.distance_squared || id < best.id) && accepts(id) {
                                *best = Nearest { distance_squared, id, centre: body.centre };
                            }
                        }
                    }
                },
            );
        }
    }

    /// Visits the bodies round a point that pass a test, some at a time. Runs are short and of any length, so a fixed
    /// number of bodies is tested and copied, which spares the mispredicted branches of a loop over each.
    #[inline(always)]
    fn visit_passing(
        &self,
        ring: &Ring,
        point: Vec2,
        reach: u32,
        test: impl Fn(&Body) -> bool,
        mut visit: impl FnMut(&[Body]),
    ) {
        let mut passed = [Body::default(); 2 * MOST_PASSED];
        let mut count = 0;
        for mut run in ring.runs_round(point, reach) {
            loop {
                let Some(bodies) = self.grid.bodies[run.start..].first_chunk::<TESTED>() else { return };
                for (lane, body) in bodies.iter().enumerate() {
                    passed[count % passed.len()] = *body;
                    count += usize::from(test(body) & (lane < run.len()));
                }
                run.start += TESTED;
                if count >= MOST_PASSED {
                    visit(&passed[..std::mem::take(&mut count)]);
                }
                if run.start >= run.end {
                    break;
                }
            }
        }
        visit(&passed[..count]);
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
        let spare = &mut [0.0; BLOCK];
        for first in (0..rows.len()).step_by(BLOCK) {
            let radii = values.radius.block(first, spare);
            let alive =
                matching(&rows.flags[first..], unit::DESPAWNED | unit::DEAD, 0) & passing(radii, |radius| radius > 0.0);
            let mut left = alive & values.is_projectile.holding(first, false);
            let (ids, starts, ends) = (&rows.ids[first..], &starts[first..], &rows.position[first..]);
            let circle = |at: usize| MovingCircle { id: ids[at], start: starts[at], end: ends[at], radius: radii[at] };
            while let Some(team) = ones(left).next().map(|at| values.team.get(first + at)) {
                let own = left & values.team.holding(first, team);
                left &= !own;
                let Some(Team { victims, .. }) =
                    self.teams.get_mut(usize::from(team)).filter(|_| teams >> team & 1 != 0)
                else {
                    continue;
                };
                if own == u64::MAX {
                    victims.extend((0..BLOCK).map(circle));
                } else {
                    victims.extend(ones(own).map(circle));
                }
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
