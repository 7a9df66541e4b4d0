//! For every node, the distance to a goal round the walls, and the direction in which that shrinks fastest.
//!
//! It is a fast marching method: a front spreads from the goal in order of distance. A node's distance is interpolated
//! between two neighbors that the front has passed, so directions take any angle and not only the grid's eight.
//! Distances are integers, which makes the interpolation a table and the queue a few buckets.

use std::hint::select_unpredictable;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::bit_grid::BitGrid;
use crate::base::simd::{ones, prefetch};

/// The distance between two adjacent nodes.
pub(super) const STEP: u32 = 256;

/// `STEP` / √2: the most by which two adjacent nodes' distances differ when the front moves at 45 degrees to them.
const DIAGONAL_LEAD: u32 = 181;

/// Nodes whose distances differ by less than this may leave the queue in either order.
const BUCKET_WIDTH: u32 = STEP / 4;

/// The queue is a ring, as a node is never queued more than a `STEP` ahead of the front.
const BUCKETS: usize = 8;

/// If the front reached a node's diagonal neighbor `lead` earlier than its adjacent one, it reaches the node this much
/// after the adjacent one: the other leg of a right triangle whose hypotenuse is `STEP`.
const DELAY: [u32; DIAGONAL_LEAD as usize + 1] = {
    let mut table = [0; _];
    let mut lead = 0;
    while lead <= DIAGONAL_LEAD {
        table[lead as usize] = (4 * (STEP * STEP - lead * lead)).isqrt().div_ceil(2);
        lead += 1;
    }
    table
};

/// Directions that differ by more than about 25 degrees lie on two sides of a corner, and are not blended.
const MIN_BLENDED_COSINE: f32 = 0.9;

/// The four nodes beside the middle one, as bits of a [`BitGrid::neighborhood`].
const ADJACENT: u32 = 0b010_101_010;

/// What a field says at one node.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flow {
    /// To the goal, in nodes.
    pub distance: f32,
    /// Of length about 1, and zero at the goal.
    pub direction: Vec2,
    /// False if it is left from an earlier search.
    pub is_current: bool,
}

/// What is read of a field for one unit, as whole words, so that the arithmetic on many can be vectorised.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sample {
    distance: u32,
    /// The node's direction, and above it a bit for [`Flow::is_current`].
    own: u32,
    /// The directions of the nodes beside it along x, and along y. Zero where no search has been.
    beside: u32,
}

impl Sample {
    #[inline(always)]
    fn direction(bits: u32) -> Vec2 {
        Vec2::new((bits as i8).into(), ((bits >> 8) as i8).into()) * (1.0 / 127.0)
    }

    #[inline(always)]
    pub(super) fn is_current(self) -> bool {
        self.own >> 16 != 0
    }

    #[inline(always)]
    fn own_flow(self) -> Flow {
        let distance = self.distance as f32 * (1.0 / STEP as f32);
        Flow { distance, direction: Self::direction(self.own), is_current: self.is_current() }
    }

    /// The node's flow, blended with those beside it by the offset that it was taken with. Without this, a unit that
    /// walks along the border between two nodes would turn to and fro.
    #[inline(always)]
    pub(super) fn blended_flow(self, offset: Vec2) -> Flow {
        let flow = self.own_flow();
        let part = |bits: u32, along: f32| {
            let other = Self::direction(bits);
            let blends = flow.is_current & (other.dot(flow.direction) > MIN_BLENDED_COSINE);
            (other - flow.direction) * f32::from_bits(along.abs().to_bits() * u32::from(blends))
        };
        Flow { direction: flow.direction + part(self.beside, offset.x) + part(self.beside >> 16, offset.y), ..flow }
    }
}

/// A search can be paused, and a new one overwrites the last as it spreads, so a field is usable throughout.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FlowField {
    /// One more than each node's distance, and 0 where no search has been.
    distances: Vec<u32>,
    /// In 127ths.
    directions: Vec<[i8; 2]>,
    /// The nodes that the current search has reached.
    reached: BitGrid,
    /// The reached nodes whose neighbors have yet to be looked at, each as x and y.
    buckets: [Vec<[u16; 2]>; BUCKETS],
    /// The front's distance, in bucket widths.
    front: u32,
    /// Starting nodes that the front has yet to take up, the farthest first.
    seeds: Vec<[u16; 2]>,
}

impl FlowField {
    pub const BYTES_PER_NODE: usize = 6;

    pub fn new(size: IVec2) -> Self {
        let nodes = size.x as usize * size.y as usize;
        Self {
            distances: vec![0; nodes],
            directions: vec![[0; 2]; nodes],
            reached: BitGrid::new(size),
            ..Self::default()
        }
    }

    pub fn size(&self) -> IVec2 {
        self.reached.size()
    }

    /// Whether a loaded field can be read and searched on without a panic or an endless loop.
    pub fn is_valid(&self) -> bool {
        let size = self.size();
        let nodes = size.x as i64 * size.y as i64;
        let is_inside = |&[x, y]: &[u16; 2]| x > 0 && y > 0 && i32::from(x) < size.x - 1 && i32::from(y) < size.y - 1;
        self.reached.is_valid()
            && [self.distances.len(), self.directions.len()] == [nodes as usize; 2]
            && self.buckets.iter().flatten().chain(&self.seeds).all(is_inside)
            && self.front < u32::MAX / BUCKET_WIDTH
    }

    #[inline(always)]
    fn index(&self, node: IVec2) -> usize {
        node.y as usize * self.size().x as usize + node.x as usize
    }

    /// `None` where no search has been.
    #[inline(always)]
    pub fn flow(&self, node: IVec2) -> Option<Flow> {
        self.sample(node, Vec2::ZERO).map(Sample::own_flow)
    }

    /// A node, and the two beside it that `offset` from it points to. `None` where no search has been.
    #[inline(always)]
    pub fn sample(&self, node: IVec2, offset: Vec2) -> Option<Sample> {
        let index = self.reached.contains(node).then(|| self.index(node))?;
        let distance = self.distances[index].checked_sub(1)?;
        let direction =
            |index: usize| u32::from(self.directions.get(index).map_or(0, |&own| bytemuck::cast::<_, u16>(own)));
        let beside = |stride: usize, along: f32| {
            direction(index.wrapping_add(select_unpredictable(along > 0.0, stride, stride.wrapping_neg())))
        };
        Some(Sample {
            distance,
            own: direction(index) | u32::from(self.reached.get(node)) << 16,
            beside: beside(1, offset.x) | beside(self.size().x as usize, offset.y) << 16,
        })
    }

    /// Has the processor fetch a node, which may be outside the field. Gives the address of its direction.
    #[inline(always)]
    fn prefetch(&self, node: IVec2) -> *const [i8; 2] {
        let index = (node.y as usize).wrapping_mul(self.size().x as usize).wrapping_add(node.x as usize);
        let direction = self.directions.as_ptr().wrapping_add(index);
        prefetch(self.distances.as_ptr().wrapping_add(index));
        prefetch(direction);
        direction
    }

    /// Has the processor fetch what a sample of a node may read.
    #[inline(always)]
    pub fn prefetch_sample(&self, node: IVec2) {
        let direction = self.prefetch(node);
        prefetch(direction.wrapping_add(self.size().x as usize));
        prefetch(direction.wrapping_sub(self.size().x as usize));
    }

    /// Forgets all earlier searches.
    pub fn erase(&mut self) {
        self.distances.fill(0);
        self.directions.fill([0; 2]);
    }

    /// Starts a search from some nodes, each with its offset to the goal. None is on the outermost ring.
    pub fn start(&mut self, seeds: &[(IVec2, Vec2)]) {
        self.reached.clear();
        self.buckets.iter_mut().for_each(Vec::clear);
        self.front = 0;
        let least = seeds.iter().map(|(_, offset)| offset.length()).fold(f32::MAX, f32::min);
        for &(node, offset) in seeds {
            let index = self.index(node);
            self.distances[index] = 1 + ((offset.length() - least).min(1e5) * STEP as f32) as u32;
            self.directions[index] = (offset.normalize_or_zero() * 127.0).to_array().map(|part| part as i8);
            self.reached.set(node, true);
        }
        let mut queued: Vec<IVec2> = seeds.iter().map(|&(node, _)| node).collect();
        queued.sort_by_key(|&node| std::cmp::Reverse(self.distances[self.index(node)]));
        self.seeds = queued.into_iter().map(|node| node.as_u16vec2().to_array()).collect();
    }

    pub fn is_finished(&self) -> bool {
        self.seeds.is_empty() && self.buckets.iter().all(Vec::is_empty)
    }

    /// Spreads the front over at most `budget` nodes, and no farther than `max_distance`.
    pub fn spread(&mut self, open: &BitGrid, budget: usize, max_distance: u32) {
        let mut taken = 0;
        while taken < budget && self.front < max_distance / BUCKET_WIDTH && !self.is_finished() {
            let bucket = self.front as usize % BUCKETS;
            while let Some(&[x, y]) = self.seeds.last() {
                if self.distances[self.index(IVec2::new(x.into(), y.into()))] / BUCKET_WIDTH > self.front {
                    break;
                }
                self.buckets[bucket].extend(self.seeds.pop());
            }
            // Nothing is added to the front's own bucket meanwhile, as each node is farther than the one before.
            let mut nodes = std::mem::take(&mut self.buckets[bucket]);
            let kept = nodes.len().saturating_sub(budget - taken);
            for &[x, y] in &nodes[kept..] {
                self.expand(open, IVec2::new(x.into(), y.into()));
            }
            taken += nodes.len() - kept;
            nodes.truncate(kept);
            self.buckets[bucket] = nodes;
            self.front += u32::from(kept == 0);
        }
    }

    /// Reaches the four neighbors of a node. The first neighbor to reach a node is its nearest, so each is written once.
    #[inline(always)]
    fn expand(&mut self, open: &BitGrid, node: IVec2) {
        let own = self.distances[self.index(node)];
        let is_open = open.neighborhood(node);
        let is_reached = self.reached.neighborhood(node);
        let has = |bits: u32, offset: IVec2| bits >> (3 * offset.y + offset.x + 4) & 1 != 0;
        for bit in ones((is_open & !is_reached & ADJACENT).into()) {
            let way = [IVec2::NEG_Y, IVec2::NEG_X, IVec2::X, IVec2::Y][bit / 2 % 4];
            // The node's neighbors to each side are the new node's diagonal ones. Neither may be round a corner.
            let lead_on = |side: IVec2| {
                let counts = has(is_open & is_reached, side) & has(is_open, way + side);
                let lead = own.wrapping_sub(self.distances[self.index(node + side)]);
                lead * u32::from(counts & (lead <= own))
            };
            let [left, right] = [lead_on(way.perp()), lead_on(-way.perp())];
            let side = way.perp() * (2 * i32::from(left > right) - 1);
            let lead = left.max(right).min(DIAGONAL_LEAD);
            let delay = DELAY[lead as usize];
            let direction = (side * lead as i32 - way * delay as i32) * 127 / STEP as i32;

            let next = node + way;
            let index = self.index(next);
            // Past 45 degrees the way is straight from the diagonal neighbor, and so shorter by the rest of that one's lead.
            let rest_of_lead = left.max(right).min(STEP) - lead;
            let distance = own.saturating_add(delay - rest_of_lead);
            self.distances[index] = distance;
            self.prefetch(next + way);
            self.directions[index] = [direction.x as i8, direction.y as i8];
            self.reached.set(next, true);
            let bucket = (distance / BUCKET_WIDTH).clamp(self.front + 1, self.front + BUCKETS as u32 - 1);
            self.buckets[bucket as usize % BUCKETS].push([next.x as u16, next.y as u16]);
        }
    }
}
