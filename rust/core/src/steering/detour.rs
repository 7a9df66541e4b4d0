//! A detour: a unit that is held by units that cannot move turns aside, as little as leads clear of them.

use glam::Vec2;

use super::separation::Neighborhood;
use super::{Goals, Surroundings, bypass};
use crate::spatial::hash_grid::Body;
use crate::storage::{Jam, Rows};

/// After this many checks on a detour, a unit stops turning aside, so that a horde comes to rest before a closed ring.
const MAX_CHECKS: u8 = 80;

/// At which check of a detour a unit first searches for a bypass, and how many pass between two searches.
const FIRST_SEARCH: u8 = 3;
const SEARCH_PERIOD: u8 = 16;

/// The same for one at the front of a horde. Those are many, and their searches seldom find a way.
const FIRST_HORDE_SEARCH: u8 = FIRST_SEARCH + 3 * SEARCH_PERIOD;
const HORDE_SEARCH_PERIOD: u8 = 4 * SEARCH_PERIOD;

/// How far ahead a turn must be clear, in radii.
pub(super) const REACH: f32 = 1.8;

/// The turns that a detour tries, as cosine and sine: 0 to 120 degrees.
const TURNS: [Vec2; 5] =
    [Vec2::X, Vec2::new(0.866, 0.5), Vec2::new(0.5, 0.866), Vec2::new(0.0, 1.0), Vec2::new(-0.5, 0.866)];

/// How a row gets round the units in its way that cannot move. `None` if there are none, or it has given up.
/// `may_squeeze` says whether it has a better way on while nothing of that kind is straight ahead.
pub(super) fn choose(
    rows: &mut Rows,
    row: usize,
    around: &Surroundings,
    near: &Neighborhood,
    direction: Vec2,
    may_squeeze: bool,
) -> Option<Jam> {
    let jam = rows.values.jam.get(row);
    let anchored = near.anchored_in(near.position, REACH * near.radius);
    let [right, left] = [1.0, -1.0].map(|side| first_free_turn(near, &anchored, direction, side));
    // A detour keeps its side while there is anything left to go round, or the unit would turn back at each dent.
    let goes_on = || {
        matches!(jam, Jam::DetourRight | Jam::DetourLeft)
            && !may_squeeze
            && near.has_anchored(near.position + direction * near.radius, 3.0 * near.radius)
    };
    if right == 0 && !goes_on() {
        return None;
    }
    let checks = rows.values.detour_checks.get(row);
    rows.values.detour_checks.set(row, checks.checked_add(1).unwrap_or(MAX_CHECKS));
    if is_search_due(near, direction, checks) && bypass::start(rows, row, around, near, direction) {
        return Some(Jam::Bypassing);
    }
    let is_wedged = rows.values.stuck_checks.get(row) % 4 == 3;
    (checks < MAX_CHECKS).then_some(match jam {
        Jam::DetourRight if is_wedged => Jam::DetourLeft,
        Jam::DetourLeft if is_wedged => Jam::DetourRight,
        Jam::DetourRight | Jam::DetourLeft => jam,
        _ if left < right => Jam::DetourLeft,
        _ => Jam::DetourRight,
    })
}

fn is_search_due(near: &Neighborhood, direction: Vec2, checks: u8) -> bool {
    let leads_horde = || near.has_mover(near.position - direction * 6.0 * near.radius, 2.0 * near.radius);
    checks % HORDE_SEARCH_PERIOD == FIRST_HORDE_SEARCH || checks % SEARCH_PERIOD == FIRST_SEARCH && !leads_horde()
}

/// Turns a row's goal to its right if `side` is 1, and to its left if it is -1.
pub(super) fn turn_aside(near: &Neighborhood, anchored: &[Body], goals: &mut Goals, at: usize, side: f32) {
    let way = goals.point[at] - near.position;
    match first_free_turn(near, anchored, way.normalize_or_zero(), side) {
        0 => {}
        turn => goals.pass_through(at, near.position + turned(way, turn.min(TURNS.len() - 1), side)),
    }
}

fn turned(way: Vec2, turn: usize, side: f32) -> Vec2 {
    way.rotate(TURNS[turn] * Vec2::new(1.0, side))
}

/// The index of the least of [`TURNS`] to one side that leads clear of units that cannot move.
fn first_free_turn(near: &Neighborhood, anchored: &[Body], direction: Vec2, side: f32) -> usize {
    let is_free = |&turn: &usize| {
        let spot = near.position + turned(direction, turn, side) * near.radius;
        !anchored.iter().any(|body| body.overlaps(spot, (REACH - 1.0) * near.radius))
    };
    (0..TURNS.len()).find(is_free).unwrap_or(TURNS.len())
}
