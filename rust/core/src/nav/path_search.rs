//! One unit's path: jump point search over the nodes of its size, and then string pulling.
//!
//! Jump point search is A* that follows each straight or diagonal line until a wall's corner makes a turn worth
//! trying, and queues only those nodes. Lines are scanned 64 nodes at a time. No move cuts a corner.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::f32::consts::SQRT_2;
use std::hash::{BuildHasherDefault, Hasher};

use glam::{IVec2, Vec2, Vec2Swizzles};

use super::Obstacles;
use super::bit_grid::BitGrid;
use super::clearance::{Approach, Clearance};
use crate::base::hash::mix;

/// How much A* overrates the distance left. It then takes far fewer nodes, for a path that is at most about this much
/// longer than the shortest along the grid. String pulling usually wins back more than that.
const GREED: f32 = 1.06;

/// How near to a wall's corner a turn is moved, in cells.
const TURN_PRECISION: f32 = 1.0 / 8.0;

/// What queueing a node and casting a circle each add to [`PathSearch::work`]. A scan of one line adds 1.
const NODE_WORK: usize = 4;
const CAST_WORK: usize = 8;

#[derive(Default)]
struct NodeHasher(u64);

impl Hasher for NodeHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = mix(self.0 ^ value).rotate_left(32);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Debug, Clone, Copy)]
struct Visit {
    cost: f32,
    parent: IVec2,
    expanded: bool,
}

/// The memory that searches reuse.
#[derive(Debug, Default)]
pub(crate) struct PathSearch {
    visits: HashMap<u64, Visit, BuildHasherDefault<NodeHasher>>,
    /// The bits of each node's estimate, which sort as it does, and the node.
    queue: BinaryHeap<Reverse<(u32, u64)>>,
    /// A count of the work done, which is the same on every machine.
    pub work: usize,
}

fn key(node: IVec2) -> u64 {
    bytemuck::cast(node)
}

/// The length of the shortest way by straight and diagonal moves, with no walls.
fn octile(from: IVec2, to: IVec2) -> f32 {
    let way = (to - from).abs();
    way.max_element() as f32 + (SQRT_2 - 1.0) * way.min_element() as f32
}

impl PathSearch {
    /// The points to walk through after `from`, up to the end of an approach in its region. It gives the first `most`,
    /// and says whether those are all.
    pub fn find(
        &mut self,
        walls: &Obstacles,
        clearance: &Clearance,
        radius: f32,
        from: Vec2,
        &Approach { end, node: goal, .. }: &Approach,
        most: usize,
    ) -> (Vec<Vec2>, bool) {
        let start = clearance.node_at(from);
        // A greedy search may reach a node from the wrong side first and so miss a turn. An exact one never does.
        let found = self.search(clearance, start, goal, GREED) || self.search(clearance, start, goal, 1.0);
        let parent = |&node: &IVec2| (node != start).then(|| self.visits[&key(node)].parent);
        let mut points = vec![end];
        points.extend(std::iter::successors(found.then_some(goal), parent).map(|node| clearance.position(node)));
        points.push(from);
        points.reverse();

        let mut is_clear = |from: Vec2, to: Vec2| {
            self.work += CAST_WORK;
            walls.is_clear(from, to, radius)
        };
        // Tightening makes some more points needless.
        let has_end = drop_needless(&mut points, most.saturating_add(most / 4), &mut is_clear);
        tighten(&mut points, walls.layout().cell_width() * TURN_PRECISION, &mut is_clear);
        drop_needless(&mut points, usize::MAX, &mut is_clear);
        points.remove(0);
        let is_whole = has_end && points.len() <= most;
        points.truncate(most);
        (points, is_whole)
    }

    fn search(&mut self, clearance: &Clearance, start: IVec2, goal: IVec2, greed: f32) -> bool {
        // Clearing costs as much as the largest search did, so do not keep a very large table.
        self.visits.clear();
        self.visits.shrink_to(1 << 13);
        self.queue.clear();
        self.visits.insert(key(start), Visit { cost: 0.0, parent: start, expanded: false });
        self.queue.push(Reverse((0, key(start))));
        while let Some(Reverse((_, popped))) = self.queue.pop() {
            let node: IVec2 = bytemuck::cast(popped);
            if node == goal {
                return true;
            }
            let Some(visit) = self.visits.get_mut(&popped).filter(|visit| !visit.expanded) else { continue };
            visit.expanded = true;
            let Visit { cost, parent, .. } = *visit;
            for direction in directions(&clearance.open, node, (node - parent).signum()) {
                let Some(next) = self.jump(clearance, node, direction, goal) else { continue };
                let cost = cost + octile(node, next);
                let known = self.visits.entry(key(next)).or_insert(Visit { cost: f32::MAX, parent, expanded: false });
                if cost < known.cost && !known.expanded {
                    *known = Visit { cost, parent: node, expanded: false };
                    self.queue.push(Reverse(((cost + greed * octile(next, goal)).to_bits(), key(next))));
                    self.work += NODE_WORK;
                }
            }
        }
        false
    }

    /// The next node along a line at which a path might turn.
    fn jump(&mut self, clearance: &Clearance, mut node: IVec2, direction: IVec2, goal: IVec2) -> Option<IVec2> {
        let open = &clearance.open;
        let along_x = |node: IVec2| scan(open, node, direction.x, goal);
        let along_y = |node: IVec2| Some(scan(&clearance.open_transposed, node.yx(), direction.y, goal.yx())?.yx());
        self.work += 1;
        if direction.x == 0 || direction.y == 0 {
            return if direction.y == 0 { along_x(node) } else { along_y(node) };
        }
        while [direction.with_y(0), direction.with_x(0), direction].into_iter().all(|step| open.get(node + step)) {
            node += direction;
            self.work += 2;
            if node == goal || along_x(node).is_some() || along_y(node).is_some() {
                return Some(node);
            }
        }
        None
    }
}

/// The directions worth trying from a node that was entered along `arrival`, which is zero at the start.
fn directions(open: &BitGrid, node: IVec2, arrival: IVec2) -> impl Iterator<Item = IVec2> {
    let mut found = [IVec2::ZERO; 8];
    if arrival == IVec2::ZERO {
        found = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)].map(IVec2::from);
    } else if arrival.x != 0 && arrival.y != 0 {
        found[..3].copy_from_slice(&[arrival, arrival.with_y(0), arrival.with_x(0)]);
    } else {
        found[0] = arrival;
        for (index, side) in [(1, arrival.perp()), (3, -arrival.perp())] {
            if open.get(node + side) && !open.get(node + side - arrival) {
                found[index..][..2].copy_from_slice(&[side, side + arrival]);
            }
        }
    }
    found.into_iter().filter(|&direction| direction != IVec2::ZERO)
}

/// Follows a row from a node, by a `step` of 1 or -1, to the goal or to the first node just past a wall's corner.
#[inline]
fn scan(open: &BitGrid, from: IVec2, step: i32, goal: IVec2) -> Option<IVec2> {
    // Bit n stands for the node n steps on from `x`.
    let word = |x: i32, y: i32| match step > 0 {
        true => open.word_at(IVec2::new(x, y)),
        false => open.word_at(IVec2::new(x - 63, y)).reverse_bits(),
    };
    let mut x = from.x;
    loop {
        let [own, above, below] = [0, -1, 1].map(|side| word(x, from.y + side));
        let to_goal = if goal.y == from.y { 1u64.unbounded_shl(((goal.x - x) * step) as u32) } else { 0 };
        let stops = (!own | above & !(above << 1) | below & !(below << 1) | to_goal) & !1;
        if stops != 0 {
            let steps = stops.trailing_zeros();
            return (own >> steps & 1 != 0).then(|| IVec2::new(x + steps as i32 * step, from.y));
        }
        x += 63 * step;
    }
}

/// Drops each point whose neighbors on the path can see each other, and keeps at most `most` after the first. Says
/// whether the last is among those.
fn drop_needless(points: &mut Vec<Vec2>, most: usize, is_clear: &mut impl FnMut(Vec2, Vec2) -> bool) -> bool {
    let (mut kept, mut index) = (1, 1);
    while index < points.len() && kept <= most {
        if index + 1 == points.len() || !is_clear(points[kept - 1], points[index + 1]) {
            points[kept] = points[index];
            kept += 1;
        }
        index += 1;
    }
    let is_whole = index == points.len();
    points.truncate(kept);
    is_whole
}

/// Slides each turn along its two legs, as far as the other leg stays clear, so that it ends up at a wall's corner.
fn tighten(points: &mut [Vec2], precision: f32, is_clear: &mut impl FnMut(Vec2, Vec2) -> bool) {
    for index in 1..points.len() - 1 {
        for (fixed, towards) in [(points[index - 1], points[index + 1]), (points[index + 1], points[index - 1])] {
            let mut blocked = towards;
            while points[index].distance(blocked) > precision.max(blocked.abs().max_element() * 1e-5) {
                let middle = points[index].midpoint(blocked);
                *if is_clear(fixed, middle) { &mut points[index] } else { &mut blocked } = middle;
            }
        }
    }
}
