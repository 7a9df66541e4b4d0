//! Looks in the victims' grids for the nearest that each homing unit could hit.

use std::hint::select_unpredictable;

use fearless_simd::Simd;
use glam::Vec2;

use super::touches::{Pair, SourceMove, teams_of};
use super::victims::{Moves, ROUNDING, Team, Victims};
use crate::base::id::UnitId;
use crate::base::simd::ones;
use crate::spatial::grid_search::{self, ByDistance, Packet};
use crate::spatial::hash_grid::Body;

/// The distances, in grid cells, within which victims are looked for in turn. Beyond them the query index is quicker.
const SEARCH_CELLS: [f32; 3] = [1.99, 3.99, 9.99];

/// A team with no more victims than this is searched whole.
const FEW_VICTIMS: usize = 32;

/// What the grids tell of the nearest victim.
#[derive(Debug, Clone, Copy)]
pub(super) enum Search {
    /// Its id, and where it is.
    Found(UnitId, Vec2),
    NoVictims,
    /// There is none nearby, but there may be one farther off.
    TooFar,
}

/// The nearest victim that one source has found so far. Of two victims whose centres are as near, the lower id wins.
#[derive(Debug, Clone, Copy)]
struct NearestVictim {
    row: usize,
    point: Vec2,
    /// The victim, and where it ends the step.
    id: UnitId,
    centre: Vec2,
    distance_squared: f32,
    /// No victim that is nearer than this has been missed.
    searched: f32,
}

impl NearestVictim {
    fn new(source: &SourceMove) -> Self {
        Self {
            row: source.row,
            point: source.circle.end,
            id: UnitId::NONE,
            centre: Vec2::ZERO,
            distance_squared: f32::INFINITY,
            searched: f32::INFINITY,
        }
    }

    /// Takes a body's victim if it is nearer. Gives false if the source could not hit it.
    #[inline(always)]
    fn offer(&mut self, moves: Moves, body: &Body, accepts: impl Fn(usize, UnitId) -> bool) -> bool {
        let Some((_, victim)) = moves.victim(body).filter(|(_, victim)| accepts(self.row, victim.id())) else {
            return false;
        };
        self.take_if(true, victim.id(), victim.position());
        true
    }

    /// Takes a victim if it is nearer, and the condition holds.
    #[inline(always)]
    fn take_if(&mut self, condition: bool, id: UnitId, centre: Vec2) {
        let distance_squared = centre.distance_squared(self.point);
        let is_nearer =
            (distance_squared < self.distance_squared) | (distance_squared == self.distance_squared) & (id < self.id);
        let takes = condition & is_nearer;
        self.id = select_unpredictable(takes, id, self.id);
        self.centre =
            bytemuck::cast(select_unpredictable::<u64>(takes, bytemuck::cast(centre), bytemuck::cast(self.centre)));
        self.distance_squared =
            f32::from_bits(select_unpredictable(takes, distance_squared.to_bits(), self.distance_squared.to_bits()));
    }

    fn result(&self) -> Search {
        match self.id {
            _ if self.distance_squared > self.searched * self.searched => Search::TooFar,
            UnitId::NONE => Search::NoVictims,
            id => Search::Found(id, self.centre),
        }
    }
}

/// Keeps its memory from one [`Self::run`] to the next.
#[derive(Debug, Default)]
pub(super) struct NearestSearch {
    by_source: Vec<NearestVictim>,
    /// The indexes of the sources that must look farther in the team in hand.
    unfinished: Vec<u16>,
    packets: Vec<Packet>,
    by_distance: ByDistance,
}

impl NearestSearch {
    /// Gives each homing source's row, with the nearest victim that `accepts` takes for that row. Most find it among
    /// their `pairs`.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        sources: &[SourceMove],
        pairs: &[Pair],
        victims: &Victims,
        moves: Moves,
        accepts: impl Fn(usize, UnitId) -> bool,
    ) -> impl Iterator<Item = (usize, Search)> {
        self.by_source.clear();
        self.by_source.extend(sources.iter().map(NearestVictim::new));
        for pair in pairs {
            self.by_source[usize::from(pair.source)].take_if(pair.is_target, pair.victim.id, pair.victim.end);
        }
        for (bit, team) in victims.of(teams_of(sources)) {
            let looks_farther = sources.iter().zip(&self.by_source).map(|(source, nearest)| {
                source.homes
                    & (source.teams & bit != 0)
                    & (nearest.distance_squared.sqrt() > source.paired_distance(team))
            });
            let mask = (0..).zip(looks_farther).fold(0, |mask, (at, looks)| mask | u64::from(looks) << at);
            self.unfinished.clear();
            self.unfinished.extend(ones(mask).map(|at| at as u16));
            let mut distance = f32::INFINITY;
            for cells in SEARCH_CELLS {
                if team.len() > FEW_VICTIMS {
                    distance = cells * team.cell_size - team.drift;
                }
                self.search_within(simd, team, moves, distance, &accepts);
            }
            for &at in &self.unfinished {
                let nearest = &mut self.by_source[usize::from(at)];
                nearest.searched = nearest.searched.min(distance);
            }
        }
        let homing = self.by_source.iter().zip(sources).filter(|(_, source)| source.homes);
        homing.map(|(nearest, _)| (nearest.row, nearest.result()))
    }

    /// Has the unfinished sources look at a team's victims within `distance`. Those that have a victim so near finish.
    #[inline(always)]
    fn search_within<S: Simd>(
        &mut self,
        simd: S,
        &Team { ref grid, drift, .. }: &Team,
        moves: Moves,
        distance: f32,
        accepts: &impl Fn(usize, UnitId) -> bool,
    ) {
        self.packets.clear();
        for at in self.unfinished.drain(..) {
            let point = self.by_source[usize::from(at)].point;
            grid_search::list_within(grid, point, distance + drift, at, &mut self.packets);
        }
        let limit = distance * distance;
        for packets in self.packets.chunk_by(|a, b| a.search == b.search) {
            let at = packets[0].search;
            let nearest = &mut self.by_source[usize::from(at)];
            self.by_distance.fill(simd, grid, packets, nearest.point);
            // Each of the grid's centres is within the drift of its victim.
            let farthest =
                |nearest: &NearestVictim| (nearest.distance_squared.min(limit).sqrt() * ROUNDING + drift).powi(2);
            while let Some((_, index)) = self.by_distance.take_nearest(simd, farthest(nearest)) {
                if nearest.offer(moves, &grid.bodies[index], accepts) {
                    for index in self.by_distance.within(simd, farthest(nearest)) {
                        nearest.offer(moves, &grid.bodies[index], accepts);
                    }
                    break;
                }
            }
            if nearest.distance_squared > limit {
                self.unfinished.push(at);
            }
        }
    }
}
