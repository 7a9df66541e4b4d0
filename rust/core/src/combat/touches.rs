//! Finds whom some sources touch during a step: first the victims whose paths come near, then the exact meetings.

use fearless_simd::Simd;
use glam::Vec2;

use super::victims::{Moves, MovingCircle, Team, Victims};
use crate::base::id::UnitId;
use crate::base::rect::Rect;
use crate::base::simd::{BLOCK, ones, passing, prefetch};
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
    /// The centre and radius of a circle that covers its move.
    cover: (Vec2, f32),
}

impl SourceMove {
    /// `starts` has where each row of the unit's chunk began the step.
    #[inline(always)]
    pub fn new(unit: Unit, starts: &[Vec2]) -> Self {
        let circle =
            MovingCircle { id: unit.id(), start: starts[unit.row], end: unit.position(), radius: unit.radius() };
        Self { row: unit.row, teams: unit.hit_teams(), circle, cover: circle.cover() }
    }
}

/// The teams that any of the sources hits.
#[inline(always)]
pub(super) fn teams_of(sources: &[SourceMove]) -> u32 {
    sources.iter().fold(0, |teams, source| teams | source.teams)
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
    /// The index of a source, and a victim whose path comes near its own.
    pairs: Vec<(u16, MovingCircle)>,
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
        self.pairs.sort_by_key(|&(at, _)| at);
        let max_hits = chunk.kind.contact().map_or(0, |spec| spec.max_hits);
        for pairs in self.pairs.chunk_by(|a, b| a.0 == b.0) {
            let SourceMove { row, circle, .. } = sources[usize::from(pairs[0].0)];
            let first = touches.len();
            for (_, victim) in pairs {
                if let Some(fraction) = circle.first_touch(victim).filter(|_| may_hit(chunk.unit(row), victim.id)) {
                    let point = circle.at(fraction);
                    let offset = victim.at(fraction) - point;
                    touches.push(Touch { row, victim: victim.id, fraction, point, offset });
                }
            }
            // Neither number is negative, so their bits sort as they do.
            touches[first..].sort_unstable_by_key(|touch| {
                (touch.fraction.to_bits(), touch.offset.length_squared().to_bits(), touch.victim)
            });
            if max_hits > 0 {
                let hits_left = max_hits.saturating_sub(chunk.rows.values.hit_count.get(row)).max(1);
                touches.truncate(first + hits_left as usize);
            }
        }
    }

    /// Adds the pairs whose victims are on the team with this bit.
    #[inline(always)]
    fn add_pairs<S: Simd>(&mut self, simd: S, sources: &[SourceMove], bit: u32, team: &Team, moves: Moves) {
        let Team { grid, bounds, .. } = team;
        self.packets.clear();
        for (at, &SourceMove { teams, cover: (centre, radius), .. }) in (0..).zip(sources) {
            if teams & bit != 0 && bounds.touches(Rect { min: centre - radius, max: centre + radius }) {
                grid_search::list_touching(grid, centre, radius, at, &mut self.packets);
            }
        }
        for packet in &mut self.packets {
            let (centre, radius) = sources[usize::from(packet.search)].cover;
            packet.mark_touching(simd, grid, centre, radius);
        }
        for block in self.packets.chunks(BLOCK) {
            for packet in ones(passing(block, Packet::has_marks)).map(|at| block[at]) {
                for index in packet.marked() {
                    self.pairs.extend(moves.circle(&grid.bodies[index]).map(|victim| (packet.search, victim)));
                }
            }
        }
    }
}
