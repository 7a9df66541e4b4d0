//! The units that a contact could hit in this step, in a hash grid for each team.

use glam::Vec2;

use crate::base::id::UnitId;
use crate::base::rect::{Rect, bounds_of};
use crate::base::simd::{BLOCK, matching, ones, passing, vectorised};
use crate::spatial::hash_grid::{Body, Circles, HashGrid};
use crate::storage::flags::unit;
use crate::storage::{CHUNK_ROWS, Rows, Storage};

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

    /// The centre and radius of a circle that covers its whole move.
    #[inline(always)]
    pub fn cover(&self) -> (Vec2, f32) {
        let middle = self.start.midpoint(self.end);
        let half_move = middle.distance_squared(self.start).max(middle.distance_squared(self.end)).sqrt();
        (middle, (self.radius + half_move) * ROUNDING)
    }

    pub fn at(&self, fraction: f64) -> Vec2 {
        self.start.as_dvec2().lerp(self.end.as_dvec2(), fraction).as_vec2()
    }
}

/// Widens a bounding radius by more than `f32` rounding can take from it.
const ROUNDING: f32 = 1.001;

/// How many victims in a row may be given one radius.
const RUN: usize = 4 * BLOCK;

/// Every unit's move in this step.
#[derive(Clone, Copy)]
pub(super) struct Moves<'a> {
    pub storage: &'a Storage,
    /// By chunk index: where each row began the step.
    pub starts: &'a [Vec<Vec2>],
}

impl Moves<'_> {
    /// The chunk and row of a body in a team's grid.
    #[inline(always)]
    fn place(body: &Body) -> (usize, usize) {
        let place = body.inverse_mass.to_bits() as usize;
        (place / CHUNK_ROWS, place % CHUNK_ROWS)
    }

    #[inline(always)]
    pub fn id(self, body: &Body) -> UnitId {
        let (chunk, row) = Self::place(body);
        self.storage.chunk(chunk).rows.ids[row]
    }

    #[inline(always)]
    pub fn circle(self, body: &Body) -> MovingCircle {
        let (chunk, row) = Self::place(body);
        let unit = self.storage.chunk(chunk).unit(row);
        MovingCircle { id: unit.id(), start: self.starts[chunk][row], end: body.centre, radius: unit.radius() }
    }
}

/// One team's victims. The grid holds, for each, a circle round its end that covers its whole move.
#[derive(Debug, Default)]
pub(super) struct Team {
    centres: Vec<Vec2>,
    radii: Vec<f32>,
    /// Each one's chunk and row, as the bits of a float. The grid takes them for masses, so each body names its victim.
    places: Vec<f32>,
    /// A box that holds all those circles.
    pub bounds: Rect,
    pub grid: HashGrid,
}

vectorised! {
    /// A grid is filled quickest with runs of equal radii, so those that are alike all take the largest.
    fn even_out(radii: &mut [f32]) {
        for run in radii.chunks_mut(RUN) {
            let (mut least, mut most) = (u32::MAX, 0);
            for radius in &*run {
                (least, most) = (least.min(radius.to_bits()), most.max(radius.to_bits()));
            }
            if f32::from_bits(most) <= 2.0 * f32::from_bits(least) {
                run.fill(f32::from_bits(most));
            }
        }
    }
}

impl Team {
    /// Adds the `chosen` of a block's rows. `covers` are the radii that cover their moves.
    #[inline(always)]
    fn add(&mut self, first_place: usize, ends: &[Vec2], covers: &[f32; BLOCK], chosen: u64) {
        let place = |at: usize| f32::from_bits((first_place + at) as u32);
        if chosen == u64::MAX {
            self.centres.extend_from_slice(&ends[..BLOCK]);
            self.radii.extend_from_slice(covers);
            self.places.extend((0..BLOCK).map(place));
            return;
        }
        for at in ones(chosen) {
            self.centres.push(ends[at]);
            self.radii.push(covers[at]);
            self.places.push(place(at));
        }
    }

    fn build_grid(&mut self) {
        even_out(&mut self.radii);
        let circles =
            Circles { centres: &self.centres, radii: &self.radii, velocities: &[], inverse_masses: &self.places };
        self.grid.fill(std::iter::once(circles));
        self.bounds = bounds_of(&self.centres).grown(self.grid.levels.first().map_or(0.0, |level| level.radius));
    }

    pub fn len(&self) -> usize {
        self.centres.len()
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
    /// Lists the units that can be hit and are on these teams.
    pub fn fill(&mut self, moves: Moves, teams: u32) {
        let count = (u32::BITS - teams.leading_zeros()) as usize;
        self.teams.resize_with(count.max(self.teams.len()), Team::default);
        for team in &mut self.teams {
            team.centres.clear();
            team.radii.clear();
            team.places.clear();
        }
        for index in moves.storage.chunk_indexes() {
            add_rows(&mut self.teams, teams, index, &moves.storage.chunk(index).rows, &moves.starts[index]);
        }
        self.present = 0;
        for (index, team) in self.teams.iter_mut().enumerate().filter(|(_, team)| team.len() > 0) {
            team.build_grid();
            self.present |= 1 << index;
        }
    }

    /// Those of these teams that have victims, each with its bit.
    #[inline(always)]
    pub fn of(&self, teams: u32) -> impl Iterator<Item = (u32, &Team)> {
        ones((teams & self.present).into()).map(|team| (1 << team, &self.teams[team]))
    }
}

vectorised! {
    /// Adds the rows of one chunk that can be hit and are on the `wanted` teams.
    fn add_rows(teams: &mut [Team], wanted: u32, chunk: usize, rows: &Rows, starts: &[Vec2]) {
        let values = &rows.values;
        if values.team.uniform().is_some_and(|team| wanted >> team & 1 == 0) {
            return;
        }
        let [spare, covers] = &mut [[0.0; BLOCK]; 2];
        for first in (0..rows.len()).step_by(BLOCK) {
            let radii = values.radius.block(first, spare);
            let alive =
                matching(&rows.flags[first..], unit::DESPAWNED | unit::DEAD, 0) & passing(radii, |radius| radius > 0.0);
            let mut left = alive & values.is_projectile.holding(first, false);
            let ends = &rows.position[first..];
            let paths = starts[first..].iter().zip(ends);
            for ((cover, radius), (&start, &end)) in covers.iter_mut().zip(radii).zip(paths) {
                *cover = (radius + (end - start).abs().element_sum()) * ROUNDING;
            }
            while let Some(number) = ones(left).next().map(|at| values.team.get(first + at)) {
                let own = left & values.team.holding(first, number);
                left &= !own;
                if let Some(team) = teams.get_mut(usize::from(number)).filter(|_| wanted >> number & 1 != 0) {
                    team.add(chunk * CHUNK_ROWS + first, ends, covers, own);
                }
            }
        }
    }
}
