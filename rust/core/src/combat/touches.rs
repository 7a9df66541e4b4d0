//! Finds whom some sources touch during a step: first the victims whose paths come near, then the exact meetings.

use fearless_simd::Simd;
use glam::Vec2;

use super::recent_hits::{RecentHits, may_hit, remembers_hits};
use super::victims::{Moves, MovingCircle, ROUNDING, Team, Victims};
use crate::base::id::UnitId;
use crate::base::rect::Rect;
use crate::base::simd::{BLOCK, ones};
use crate::spatial::grid_search::{self, Packet, SEARCHES, Touching};
use crate::storage::{Chunk, Unit};

#[derive(Debug, Clone, Copy)]
pub(super) struct Touch {
    /// The source's row.
    pub row: usize,
    pub victim: UnitId,
    /// How far through the step they met.
    fraction: f64,
    /// Where the source's centre was then, and the offset from there to the victim's.
    pub point: Vec2,
    pub offset: Vec2,
}

/// The move of a unit whose contact is active.
#[derive(Debug, Clone, Copy)]
pub(super) struct SourceMove {
    pub row: usize,
    /// The teams that it hits, a bit each.
    pub teams: u32,
    pub circle: MovingCircle,
    /// Whether it turns to its nearest victim.
    pub homes: bool,
    /// The centre and radius of a circle that covers its move. If it homes, that lies round its end.
    cover: (Vec2, f32),
}

impl SourceMove {
    /// `starts` has where each row of the unit's chunk began the step.
    #[inline(always)]
    pub fn new(unit: Unit, starts: &[Vec2], kind_homes: bool) -> Self {
        let circle =
            MovingCircle { id: unit.id(), start: starts[unit.row], end: unit.position(), radius: unit.radius() };
        let homes = kind_homes && unit.velocity() != Vec2::ZERO;
        let cover = circle.cover(if homes { circle.end } else { circle.start.midpoint(circle.end) });
        Self { row: unit.row, teams: unit.hit_teams(), circle, homes, cover }
    }

    /// The circle whose victims it is paired with. If it homes, that is the largest that lies within 3 × 3 cells.
    #[inline(always)]
    pub fn search_circle(&self, team: &Team) -> (Vec2, f32) {
        let (centre, radius) = self.cover;
        (centre, if self.homes { radius.max(0.499 * team.cell_size) } else { radius })
    }

    /// If it homes, every victim of a team that ends the step this near to it is among its pairs.
    #[inline(always)]
    pub fn paired_distance(&self, team: &Team) -> f32 {
        (self.search_circle(team).1 + team.smallest_radius) / ROUNDING - team.drift
    }
}

/// A source, and a victim whose path comes near its own.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    /// An index among the sources.
    pub source: usize,
    pub victim: MovingCircle,
}

/// The teams that any of the sources hits.
#[inline(always)]
pub(super) fn teams_of(sources: &[SourceMove]) -> u32 {
    sources.iter().fold(0, |teams, source| teams | source.teams)
}

/// Keeps its memory from one [`Self::run`] to the next.
#[derive(Debug, Default)]
pub(super) struct TouchSearch {
    packets: Vec<Packet>,
    touching: Touching,
    pairs: Vec<Pair>,
    /// A bit for each pair whose source could hit its victim in the next step.
    targets: Vec<u64>,
}

impl TouchSearch {
    /// Adds the touches of some of a chunk's sources: by row, and for each row in the order met.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        (chunk, recent): (&Chunk, &RecentHits),
        sources: &[SourceMove],
        victims: &Victims,
        moves: Moves,
        touches: &mut Vec<Touch>,
    ) {
        self.pairs.clear();
        for (bit, team) in victims.of(teams_of(sources)) {
            self.add_pairs(simd, sources, bit, team, moves);
        }
        let Some(spec) = chunk.kind.contact() else { return };
        let (first, remembers) = (touches.len(), remembers_hits(spec));
        self.targets.clear();
        let mut fractions = [0.0; BLOCK];
        // Each test has a loop of its own, so that a mispredicted branch does not hold up the arithmetic.
        for pairs in self.pairs.chunks(BLOCK) {
            let mut allowed = 0;
            for Pair { source, victim } in pairs.iter().rev() {
                let SourceMove { row, circle, .. } = &sources[*source];
                allowed = allowed << 1 | u64::from(may_hit(circle.id, recent.of(*row), victim.id));
            }
            let mut hits = 0;
            for at in ones(allowed) {
                let (touches, fraction) = sources[pairs[at].source].circle.first_touch(&pairs[at].victim);
                fractions[at] = fraction;
                hits |= u64::from(touches) << at;
            }
            for (Pair { source, victim }, fraction) in ones(hits).map(|at| (pairs[at], fractions[at])) {
                let SourceMove { row, circle, .. } = sources[source];
                let point = circle.at(fraction);
                touches.push(Touch { row, victim: victim.id, fraction, point, offset: victim.at(fraction) - point });
            }
            // A source turns away from those that it has just touched, unless it may hit them again at once.
            self.targets.push(if remembers { allowed & !hits } else { allowed });
        }
        // Neither float is negative, so their bits sort as they do.
        touches[first..].sort_unstable_by_key(|touch| {
            (touch.row, touch.fraction.to_bits(), touch.offset.length_squared().to_bits(), touch.victim)
        });
        if spec.max_hits > 0 {
            drop_past_limit(touches, first, |row| spec.max_hits.saturating_sub(chunk.rows.values.hit_count.get(row)));
        }
    }

    /// Visits the last run's pairs whose source could hit its victim in the next step.
    #[inline(always)]
    pub fn visit_targets(&self, mut visit: impl FnMut(&Pair)) {
        for (pairs, &targets) in self.pairs.chunks(BLOCK).zip(&self.targets) {
            for at in ones(targets) {
                visit(&pairs[at]);
            }
        }
    }

    /// Adds the pairs whose victims are on the team with this bit.
    #[inline(always)]
    fn add_pairs<S: Simd>(&mut self, simd: S, sources: &[SourceMove], bit: u32, team: &Team, moves: Moves) {
        let Team { grid, bounds, .. } = team;
        self.packets.clear();
        let mut circles = [(Vec2::ZERO, 0.0); SEARCHES];
        for (source, circle) in sources.iter().zip(&mut circles) {
            *circle = source.search_circle(team);
        }
        grid_search::prefetch_buckets(grid, circles[..sources.len()].iter().map(|&(centre, _)| centre), [-1, 0, 1]);
        for (at, (source, &(centre, radius))) in sources.iter().zip(&circles).enumerate() {
            if source.teams & bit != 0 && bounds.touches(Rect { min: centre - radius, max: centre + radius }) {
                grid_search::list_touching(grid, centre, radius, at, &mut self.packets);
            }
        }
        let found = self.touching.find(simd, grid, &self.packets, &circles);
        found.clone().for_each(|(_, index)| moves.prefetch(&grid.bodies[index]));
        for (source, index) in found {
            if let Some(victim) = moves.circle(team, &grid.bodies[index]) {
                self.pairs.push(Pair { source, victim });
            }
        }
    }
}

/// Of the touches from `first` on, which are sorted by row, keeps as many as each row has hits left, and at least one.
fn drop_past_limit(touches: &mut Vec<Touch>, first: usize, hits_left: impl Fn(usize) -> u32) {
    let (mut kept, mut last_row, mut count) = (first, None, 0);
    for at in first..touches.len() {
        let touch = touches[at];
        count = if last_row.replace(touch.row) == Some(touch.row) { count + 1 } else { 1 };
        touches[kept] = touch;
        kept += usize::from(count <= hits_left(touch.row).max(1));
    }
    touches.truncate(kept);
}
