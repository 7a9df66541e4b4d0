//! A bypass: a short way past units that cannot move, found by a search.
//!
//! Routes know only walls, and a detour only turns aside. Neither leads out of a corner between such units, or between
//! one of them and a wall. The search tries short moves as the unit would make them, sliding along both, so it finds
//! gaps that the unit only just fits.

use std::hash::{Hash, Hasher};
use std::iter::successors;

use glam::{IVec2, Vec2};
use pathfinding::directed::astar::astar;

use super::separation::Neighborhood;
use super::{Surroundings, ring, within_limits};
use crate::nav::Terrain;
use crate::spatial::hash_grid::Body;
use crate::storage::Rows;

/// The length of one move, in radii.
const STRIDE: f32 = 0.75;

/// Moves that end in one square of this side, in radii, count as ending at one place.
const RESOLUTION: f32 = 0.5;

/// The part of its radius that a unit needs free.
const FIT: f32 = 0.95;

/// For how many moves it looks ahead for the far side of what is in its way.
const LOOK_AHEAD: usize = 20;

/// How far it searches round the far side, in radii.
const RANGE: f32 = 12.0;

/// The most places that one search goes on from.
const MAX_PLACES: usize = 400;

/// How many moves the unit walks before it searches again.
const WALKED_MOVES: usize = 2;

/// Looks for a way to the far side of what stops a row in a direction, and starts on it. Says whether there is one.
#[inline(never)]
pub(super) fn start(rows: &mut Rows, row: usize, around: &Surroundings, near: &Neighborhood, direction: Vec2) -> bool {
    let stride = direction * STRIDE * near.radius;
    let walker = Walker::new(rows, row, around, near, near.position + 4.0 * stride);
    let line = successors(Some(near.position), |&spot| Some(walker.slide(spot, spot + stride))).take(LOOK_AHEAD);
    let exits: Vec<_> = line.skip(1).skip_while(|&spot| walker.fits(spot)).filter(|&spot| walker.fits(spot)).collect();
    let Some([point, exit]) = walker.search(&exits) else { return false };
    rows.values.bypass_point.set(row, point);
    rows.values.bypass_exit.set(row, exit);
    true
}

/// The point that a row on a bypass heads for. `None` once it is past, or has no way any more.
#[inline(never)]
pub(super) fn follow(
    rows: &mut Rows,
    row: usize,
    around: &Surroundings,
    near: &Neighborhood,
    is_due: bool,
) -> Option<Vec2> {
    if is_due || near.position.distance(rows.values.bypass_point.get(row)) < RESOLUTION * near.radius {
        let exit = rows.values.bypass_exit.get(row);
        let [point, _] = Walker::new(rows, row, around, near, exit).search(&[exit])?;
        rows.values.bypass_point.set(row, point);
    }
    Some(rows.values.bypass_point.get(row))
}

/// Where a move ends. Two are equal if they are in one square.
#[derive(Clone)]
struct Place {
    spot: Vec2,
    square: IVec2,
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.square == other.square
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.square.hash(state);
    }
}

/// The unit that searches.
struct Walker<'a> {
    near: &'a Neighborhood<'a>,
    /// `None` if no walls stop it.
    terrain: Option<Terrain<'a>>,
    /// The middle of the circle that it searches, and the units in that which cannot move.
    centre: Vec2,
    anchored: Vec<Body>,
}

impl<'a> Walker<'a> {
    fn new(rows: &Rows, row: usize, around: &Surroundings<'a>, near: &'a Neighborhood, centre: Vec2) -> Self {
        let terrain = around.terrain.filter(|_| rows.values.blocked_by_obstacles.get(row));
        Self { near, terrain, centre, anchored: near.anchored_in(centre, (RANGE + 1.0) * near.radius) }
    }

    fn slide(&self, from: Vec2, to: Vec2) -> Vec2 {
        self.terrain.map_or(to, |terrain| terrain.slide(from, to, self.near.radius))
    }

    fn fits(&self, spot: Vec2) -> bool {
        let radius = self.near.radius;
        spot.distance(self.centre) < RANGE * radius
            && !self.anchored.iter().any(|body| body.overlaps(spot, FIT * radius))
    }

    /// `None` if the unit does not fit there.
    fn end_of_move(&self, from: Vec2, aim: Vec2) -> Option<Vec2> {
        let end = self.slide(from, aim + self.near.push_off(&self.anchored, aim));
        self.fits(end).then_some(end)
    }

    /// Finds a way to beside any of the exits, preferring the first. Gives the point to walk to now, and the way's end.
    /// `None` if there is no way, or the unit is there.
    fn search(&self, exits: &[Vec2]) -> Option<[Vec2; 2]> {
        let (near, first_exit) = (self.near, *exits.first()?);
        let stride = STRIDE * near.radius;
        let place = |spot: Vec2| Place {
            spot,
            square: ((spot - near.position) / (RESOLUTION * near.radius)).round().as_ivec2(),
        };
        let cost = |from: Vec2, to: Vec2| 1 + u32::from((16.0 * from.distance(to) / stride) as u16);
        let mut searched = 0;
        let moves = |&Place { spot: from, .. }: &Place| {
            searched += 1;
            let aims = ring(from, Vec2::X * stride).take(if searched <= MAX_PLACES { 8 } else { 0 });
            aims.filter_map(move |aim| self.end_of_move(from, aim)).map(move |end| (place(end), cost(from, end)))
        };
        let is_exit = |place: &Place| exits.iter().any(|exit| exit.distance(place.spot) < stride);
        // The estimate counts double, which gives a slightly longer way from far fewer places.
        let (path, _) = astar(&place(near.position), moves, |place| 2 * cost(place.spot, first_exit), is_exit)?;
        let last = path.len() - 1;
        (last > 0).then(|| [WALKED_MOVES.min(last), last].map(|index| within_limits(path[index].spot)))
    }
}
