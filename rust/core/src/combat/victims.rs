//! The units that a contact could hit in this step, in a hash grid for each team.

use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec2;

use crate::base::id::UnitId;
use crate::base::rect::{Rect, bounds_of};
use crate::base::simd::{BLOCK, matching, ones, passing, prefetch, vectorised};
use crate::spatial::hash_grid::{Body, Circles, HashGrid};
use crate::storage::flags::unit;
use crate::storage::{CHUNK_ROWS, Rows, Storage, Unit};

/// A circle that moves in a straight line during the step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MovingCircle {
    pub id: UnitId,
    pub start: Vec2,
    pub end: Vec2,
    pub radius: f32,
}

impl MovingCircle {
    /// Whether two circles touch during the step, and if so at what fraction of it they first do. That is hard to
    /// predict, so it has no branch.
    #[inline(always)]
    pub fn first_touch(&self, other: &Self) -> (bool, f64) {
        let offset = other.start.as_dvec2() - self.start.as_dvec2();
        let motion = other.end.as_dvec2() - self.end.as_dvec2() - offset;
        let reach = f64::from(self.radius) + f64::from(other.radius);
        let touches_at_start = offset.length_squared() <= reach * reach;
        let approach = -offset.dot(motion);
        // It is NaN if their lines never come near enough.
        let root = (motion.length_squared() * reach * reach - offset.perp_dot(motion).powi(2)).sqrt();
        let fraction = (approach - root) / motion.length_squared();
        let touches = touches_at_start | (approach > 0.0) & (fraction <= 1.0);
        (touches, f64::from_bits(fraction.max(0.0).to_bits() * u64::from(!touches_at_start)))
    }

    /// A centre, and the radius of a circle round that which covers its whole move.
    #[inline(always)]
    pub fn cover(&self, centre: Vec2) -> (Vec2, f32) {
        let farthest = centre.distance_squared(self.start).max(centre.distance_squared(self.end)).sqrt();
        (centre, (self.radius + farthest) * ROUNDING)
    }

    pub fn at(&self, fraction: f64) -> Vec2 {
        self.start.as_dvec2().lerp(self.end.as_dvec2(), fraction).as_vec2()
    }
}

/// Widens a bounding radius by more than `f32` rounding can take from it.
pub(super) const ROUNDING: f32 = 1.001;

/// A grid that is built early allows for moves this many times as long as the last step's longest.
const MARGIN: f32 = 1.25;

/// How many victims in a row may be given one radius.
const RUN: usize = 4 * BLOCK;

/// Every unit's move in this step.
#[derive(Clone, Copy)]
pub(super) struct Moves<'a> {
    pub storage: &'a Storage,
    /// By chunk index: where each row began the step.
    pub starts: &'a [Vec<Vec2>],
}

impl<'a> Moves<'a> {
    /// The chunk's index and the unit that a body of a team's grid stands for, unless it has died in this step.
    #[inline(always)]
    pub fn victim(self, body: &Body) -> Option<(usize, Unit<'a>)> {
        let (chunk, unit) = self.unit_of(body);
        (!unit.rows.has(unit.row, unit::DESPAWNED | unit::DEAD)).then_some((chunk, unit))
    }

    #[inline(always)]
    fn unit_of(self, body: &Body) -> (usize, Unit<'a>) {
        let place = body.inverse_mass.to_bits() as usize;
        (place / CHUNK_ROWS, self.storage.chunk(place / CHUNK_ROWS).unit(place % CHUNK_ROWS))
    }

    /// The move of a body's victim. The body's own centre is one end of that, which spares a load from afar.
    #[inline(always)]
    pub fn circle(self, team: &Team, body: &Body) -> Option<MovingCircle> {
        let (chunk, unit) = self.victim(body)?;
        let (start, end) =
            if team.is_early { (body.centre, unit.position()) } else { (self.starts[chunk][unit.row], body.centre) };
        Some(MovingCircle { id: unit.id(), start, end, radius: unit.radius() })
    }

    /// Has the processor fetch most of what [`Self::circle`] will read.
    #[inline(always)]
    pub fn prefetch(self, body: &Body) {
        let (_, Unit { rows, row, .. }) = self.unit_of(body);
        prefetch(rows.flags.as_ptr().wrapping_add(row));
        prefetch(rows.ids.as_ptr().wrapping_add(row));
        prefetch(rows.position.as_ptr().wrapping_add(row));
    }
}

/// One team's victims. The grid holds, for each, a circle that covers its whole move.
#[derive(Debug, Default)]
pub(super) struct Team {
    centres: Vec<Vec2>,
    radii: Vec<f32>,
    /// Each one's chunk and row, as the bits of a float. The grid takes them for masses, so each body names its victim.
    places: Vec<f32>,
    /// Whether the circles lie round the starts of the moves. If not, they lie round the ends.
    is_early: bool,
    /// How far a victim may be, at the step's end, from its circle's centre.
    pub drift: f32,
    /// The least radius among the circles.
    pub smallest_radius: f32,
    /// The width of the cells that hold most of the circles.
    pub cell_size: f32,
    /// A box that holds all those circles.
    pub bounds: Rect,
    pub grid: HashGrid,
}

vectorised! {
    fn smallest(radii: &[f32]) -> f32 {
        f32::from_bits(radii.iter().fold(f32::INFINITY.to_bits(), |least, radius| least.min(radius.to_bits())))
    }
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
        if self.len() == 0 {
            return;
        }
        even_out(&mut self.radii);
        let circles =
            Circles { centres: &self.centres, radii: &self.radii, velocities: &[], inverse_masses: &self.places };
        self.grid.fill(std::iter::once(circles));
        self.smallest_radius = smallest(&self.radii);
        self.cell_size =
            self.grid.levels.iter().max_by_key(|level| level.count).map_or(0.0, |level| 2.0 * level.radius);
        self.bounds = bounds_of(&self.centres).grown(self.grid.levels.first().map_or(0.0, |level| level.radius));
    }

    pub fn len(&self) -> usize {
        self.centres.len()
    }
}

#[derive(Debug, Default)]
pub(super) struct Victims {
    /// By team, up to the highest that has been hit.
    teams: Vec<Team>,
    /// A bit for each team that has victims in this step.
    present: u32,
    /// A bit for each team whose grid [`Self::fill_early`] has built in this step. `None` if it was not called.
    early: Option<u32>,
    /// How far the victims of those grids may move.
    margin: f32,
    /// The bits of the longest move of any victim in this step so far.
    longest_move: AtomicU32,
}

impl Victims {
    pub fn begin_step(&mut self) {
        self.early = None;
        self.margin = MARGIN * f32::from_bits(std::mem::take(self.longest_move.get_mut()));
    }

    /// Builds grids before any unit has moved, by assuming that none will move much farther than in the last step. It
    /// leaves out a team whose circles would grow much for that. No result depends on whether it is called.
    pub fn fill_early(&mut self, moves: Moves, teams: u32) {
        self.list(moves, teams, |chunk| &moves.starts[chunk]);
        let early = self.early.insert(0);
        for at in ones(teams.into()) {
            let team = &mut self.teams[at];
            if smallest(&team.radii) >= self.margin {
                team.radii.iter_mut().for_each(|radius| *radius += self.margin);
                team.build_grid();
                *early |= 1 << at;
            }
        }
    }

    /// Takes note of how far the units of the chunk with this index have moved. Only [`Self::fill_early`] needs that.
    pub fn note_moves(&self, chunk: usize, rows: &Rows, starts: &[Vec<Vec2>], teams: u32) {
        if self.early.is_some() && may_have_victims(rows, teams) {
            let longest = longest_move(&starts[chunk], &rows.position) * ROUNDING;
            self.longest_move.fetch_max(longest.to_bits(), Ordering::Relaxed);
        }
    }

    /// Finds the units that can be hit and are on these teams. It comes after every chunk's moves have been noted.
    pub fn fill(&mut self, moves: Moves, teams: u32) {
        let longest_move = f32::from_bits(*self.longest_move.get_mut());
        let late = if longest_move <= self.margin { teams & !self.early.unwrap_or(0) } else { teams };
        self.list(moves, late, |chunk| &moves.storage.chunk(chunk).rows.position);
        self.present = 0;
        for at in ones(teams.into()) {
            let team = &mut self.teams[at];
            team.is_early = late >> at & 1 == 0;
            team.drift = if team.is_early { longest_move } else { 0.0 };
            if !team.is_early {
                team.build_grid();
            }
            self.present |= u32::from(team.len() > 0) << at;
        }
    }

    /// Lists the victims of some teams, each round the point that `centres` gives for its chunk's index and its row.
    fn list<'a>(&mut self, moves: Moves, teams: u32, centres: impl Fn(usize) -> &'a [Vec2]) {
        let count = (u32::BITS - teams.leading_zeros()) as usize;
        self.teams.resize_with(count.max(self.teams.len()), Team::default);
        for at in ones(teams.into()) {
            let team = &mut self.teams[at];
            team.centres.clear();
            team.radii.clear();
            team.places.clear();
        }
        for index in moves.storage.chunk_indexes() {
            let rows = &moves.storage.chunk(index).rows;
            if may_have_victims(rows, teams) {
                add_rows(&mut self.teams, teams, index, rows, &moves.starts[index], centres(index));
            }
        }
    }

    /// Those of these teams that have victims, each with its bit.
    #[inline(always)]
    pub fn of(&self, teams: u32) -> impl Iterator<Item = (u32, &Team)> {
        ones((teams & self.present).into()).map(|team| (1 << team, &self.teams[team]))
    }
}

fn may_have_victims(rows: &Rows, teams: u32) -> bool {
    let is_wanted = |team: u8| teams >> team & 1 != 0;
    teams != 0 && rows.values.team.uniform().is_none_or(is_wanted) && rows.values.is_projectile.uniform() != Some(true)
}

vectorised! {
    fn longest_move(starts: &[Vec2], ends: &[Vec2]) -> f32 {
        // Squares sort as their bits do, and a loop over those is vectorised.
        let squares = starts.iter().zip(ends).map(|(start, &end)| start.distance_squared(end).to_bits());
        f32::from_bits(squares.fold(0, u32::max)).sqrt()
    }
}

vectorised! {
    /// Adds the rows of one chunk that can be hit and are on the `wanted` teams.
    fn add_rows(teams: &mut [Team], wanted: u32, chunk: usize, rows: &Rows, starts: &[Vec2], ends: &[Vec2]) {
        let values = &rows.values;
        let [spare, covers] = &mut [[0.0; BLOCK]; 2];
        for first in (0..rows.len()).step_by(BLOCK) {
            let radii = values.radius.block(first, spare);
            let alive =
                matching(&rows.flags[first..], unit::DESPAWNED | unit::DEAD, 0) & passing(radii, |radius| radius > 0.0);
            let mut left = alive & values.is_projectile.holding(first, false);
            let ends = &ends[first..];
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
