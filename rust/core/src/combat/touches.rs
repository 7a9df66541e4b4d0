//! Finds whom some sources touch during a step: first the victims whose paths come near, then the exact meetings.

use std::hint::select_unpredictable;

use fearless_simd::Simd;
use glam::Vec2;

use super::effects::time_left;
use super::victims::{Moves, MovingCircle, ROUNDING, Team, Victims};
use crate::base::id::UnitId;
use crate::base::rect::Rect;
use crate::base::simd::{BLOCK, ones, passing, prefetch};
use crate::kind::ContactSpec;
use crate::spatial::grid_search::{self, Packet};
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
    fn search_circle(&self, team: &Team) -> (Vec2, f32) {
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
    pub source: u16,
    pub victim: MovingCircle,
    /// Whether the source could hit it in the next step.
    pub is_target: bool,
}

/// The teams that any of the sources hits.
#[inline(always)]
pub(super) fn teams_of(sources: &[SourceMove]) -> u32 {
    sources.iter().fold(0, |teams, source| teams | source.teams)
}

/// False for a contact that may hit the same victim again in the next step, however short that is.
pub(super) fn remembers_hits(spec: &ContactSpec) -> bool {
    time_left(spec.interval) > 0
}

/// Whether a source may hit this unit, if that is on the right team.
#[inline]
pub(super) fn may_hit(source: Unit, victim: UnitId) -> bool {
    let recent = source.rows.lists.recent_hits.get(source.row);
    victim != source.id() && recent.binary_search_by_key(&victim, |hit| hit.victim).is_err()
}

/// Keeps its memory from one [`Self::run`] to the next.
#[derive(Debug, Default)]
pub(super) struct TouchSearch {
    packets: Vec<Packet>,
    pub pairs: Vec<Pair>,
}

impl TouchSearch {
    /// Adds the touches of some of a chunk's sources: by row, and for each row in the order met.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        chunk: &Chunk,
        sources: &[SourceMove],
        victims: &Victims,
        moves: Moves,
        touches: &mut Vec<Touch>,
    ) {
        self.pairs.clear();
        for source in sources {
            prefetch(chunk.rows.lists.recent_hits.get(source.row).as_ptr());
        }
        for (bit, team) in victims.of(teams_of(sources)) {
            self.add_pairs(simd, sources, bit, team, moves);
        }
        let Some(spec) = chunk.kind.contact() else { return };
        let (first, remembers) = (touches.len(), remembers_hits(spec));
        for Pair { source, victim, is_target } in &mut self.pairs {
            let SourceMove { row, circle, .. } = sources[usize::from(*source)];
            let (fraction, may_hit) = (circle.first_touch(victim), may_hit(chunk.unit(row), victim.id));
            // A source turns away from those that it has just touched, unless it may hit them again at once.
            *is_target = may_hit & (fraction.is_none() | !remembers);
            if let Some(fraction) = select_unpredictable(may_hit, fraction, None) {
                let point = circle.at(fraction);
                touches.push(Touch { row, victim: victim.id, fraction, point, offset: victim.at(fraction) - point });
            }
        }
        // Neither float is negative, so their bits sort as they do.
        touches[first..].sort_unstable_by_key(|touch| {
            (touch.row, touch.fraction.to_bits(), touch.offset.length_squared().to_bits(), touch.victim)
        });
        if spec.max_hits > 0 {
            drop_past_limit(touches, first, |row| spec.max_hits.saturating_sub(chunk.rows.values.hit_count.get(row)));
        }
    }

    /// Adds the pairs whose victims are on the team with this bit.
    #[inline(always)]
    fn add_pairs<S: Simd>(&mut self, simd: S, sources: &[SourceMove], bit: u32, team: &Team, moves: Moves) {
        let Team { grid, bounds, .. } = team;
        self.packets.clear();
        for (at, source) in (0..).zip(sources) {
            let (centre, radius) = source.search_circle(team);
            if source.teams & bit != 0 && bounds.touches(Rect { min: centre - radius, max: centre + radius }) {
                grid_search::list_touching(grid, centre, radius, at, &mut self.packets);
            }
        }
        for packet in &mut self.packets {
            let (centre, radius) = sources[usize::from(packet.search)].search_circle(team);
            packet.mark_touching(simd, grid, centre, radius);
        }
        for block in self.packets.chunks(BLOCK) {
            for packet in ones(passing(block, Packet::has_marks)).map(|at| block[at]) {
                for index in packet.marked() {
                    let pair = |victim| Pair { source: packet.search, victim, is_target: false };
                    self.pairs.extend(moves.circle(&grid.bodies[index]).map(pair));
                }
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
