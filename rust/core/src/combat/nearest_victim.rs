//! Looks in the victims' grids for the nearest that each homing unit could hit.

use std::hint::select_unpredictable;

use fearless_simd::Simd;
use glam::Vec2;

use super::recent_hits::{RecentHits, may_hit};
use super::touches::{Pair, SourceMove, TouchSearch, teams_of};
use super::victims::{Moves, ROUNDING, Team, Victims};
use crate::base::id::UnitId;
use crate::base::simd::ones;
use crate::spatial::grid_search::{self, ByDistance, Packet};
use crate::spatial::hash_grid::Body;
use crate::storage::Unit;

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

/// The nearest victim that one source has found so far.
#[derive(Debug, Clone, Copy)]
struct NearestVictim {
    /// The bits of its squared distance, and below them its id. So of two that are as near, the lower id wins.
    rank: u128,
    /// The bits of where it ends the step.
    centre: u64,
    /// No victim that is nearer than this has been missed.
    searched: f32,
}

impl NearestVictim {
    const NONE: Self = Self { rank: (f32::INFINITY.to_bits() as u128) << 64, centre: 0, searched: f32::INFINITY };

    #[inline(always)]
    fn distance_squared(&self) -> f32 {
        f32::from_bits((self.rank >> 64) as u32)
    }

    /// Takes a victim if it is nearer to the source.
    #[inline(always)]
    fn offer(&mut self, source: &SourceMove, id: UnitId, centre: Vec2) {
        let rank = u128::from(centre.distance_squared(source.circle.end).to_bits()) << 64 | u128::from(id.0 as u64);
        self.centre = select_unpredictable(rank < self.rank, bytemuck::cast(centre), self.centre);
        self.rank = select_unpredictable(rank < self.rank, rank, self.rank);
    }

    /// Offers a body's victim, and gives true, if the source could hit it.
    #[inline(always)]
    fn offer_body(&mut self, recent: &RecentHits, source: &SourceMove, moves: Moves, body: &Body) -> bool {
        let is_allowed = |victim: &Unit| may_hit(source.circle.id, recent.of(source.row), victim.id());
        let Some(victim) = moves.victim(body).map(|(_, victim)| victim).filter(is_allowed) else { return false };
        self.offer(source, victim.id(), victim.position());
        true
    }

    #[inline(always)]
    fn result(&self) -> Search {
        match UnitId(self.rank as i64) {
            _ if self.distance_squared() > self.searched * self.searched => Search::TooFar,
            UnitId::NONE => Search::NoVictims,
            id => Search::Found(id, bytemuck::cast(self.centre)),
        }
    }
}

/// Keeps its memory from one [`Self::run`] to the next.
#[derive(Debug, Default)]
pub(super) struct NearestSearch {
    by_source: Vec<NearestVictim>,
    /// A bit for each source that must look farther in the team in hand.
    unfinished: u64,
    packets: Vec<Packet>,
    by_distance: ByDistance,
}

impl NearestSearch {
    /// Gives the row of each source that homes, with the nearest victim that it could hit. Most find it
    /// among the pairs of `touches`, which has just been run for them.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        recent: &RecentHits,
        sources: &[SourceMove],
        touches: &TouchSearch,
        victims: &Victims,
        moves: Moves,
    ) -> impl Iterator<Item = (usize, Search)> {
        self.by_source.clear();
        self.by_source.resize(sources.len(), NearestVictim::NONE);
        let by_source = &mut self.by_source[..sources.len()];
        touches
            .visit_targets(|&Pair { source, victim }| by_source[source].offer(&sources[source], victim.id, victim.end));
        for (bit, team) in victims.of(teams_of(sources)) {
            self.unfinished = sources.iter().zip(&self.by_source).rev().fold(0, |mask, (source, nearest)| {
                let is_beyond_pairs = nearest.distance_squared().sqrt() > source.paired_distance(team);
                mask << 1 | u64::from(source.homes & (source.teams & bit != 0) & is_beyond_pairs)
            });
            let mut distance = f32::INFINITY;
            for cells in SEARCH_CELLS {
                if team.len() > FEW_VICTIMS {
                    distance = cells * team.cell_size - team.drift;
                }
                self.search_within(simd, recent, sources, team, moves, distance);
            }
            for at in ones(self.unfinished) {
                self.by_source[at].searched = self.by_source[at].searched.min(distance);
            }
        }
        let homing = self.by_source.iter().zip(sources).filter(|(_, source)| source.homes);
        homing.map(|(nearest, source)| (source.row, nearest.result()))
    }

    /// Has the unfinished sources look at a team's victims within `distance`, but for those of their pairs. Those that
    /// have a victim so near finish.
    #[inline(always)]
    fn search_within<S: Simd>(
        &mut self,
        simd: S,
        recent: &RecentHits,
        sources: &[SourceMove],
        team: &Team,
        moves: Moves,
        distance: f32,
    ) {
        let Team { ref grid, drift, .. } = *team;
        self.packets.clear();
        grid_search::prefetch_buckets(grid, ones(self.unfinished).map(|at| sources[at].circle.end), [-2, 2]);
        for at in ones(self.unfinished) {
            grid_search::list_within(grid, sources[at].circle.end, distance + drift, at, &mut self.packets);
        }
        let limit = distance * distance;
        // Each of the grid's centres is within the drift of its victim.
        let farthest =
            |nearest: &NearestVictim| (nearest.distance_squared().min(limit).sqrt() * ROUNDING + drift).powi(2);
        for packets in self.packets.chunk_by(|a, b| a.search() == b.search()) {
            let at = packets[0].search();
            let (source, nearest) = (&sources[at], &mut self.by_source[at]);
            self.by_distance.fill(simd, grid, packets, source.search_circle(team));
            while let Some((_, index)) = self.by_distance.take_nearest(simd, farthest(nearest)) {
                if nearest.offer_body(recent, source, moves, &grid.bodies[index]) {
                    for index in self.by_distance.within(simd, farthest(nearest)) {
                        nearest.offer_body(recent, source, moves, &grid.bodies[index]);
                    }
                    break;
                }
            }
        }
        for at in ones(self.unfinished) {
            self.unfinished ^= u64::from(self.by_source[at].distance_squared() <= limit) << at;
        }
    }
}
