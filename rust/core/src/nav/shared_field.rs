//! The flow that units of one size share on their way to one goal.
//!
//! It is two flow fields. The near one is small, and is redone at once whenever the goal or the walls change. The far
//! one covers the map and is redone a little each step. It may lead to where the goal was, but that lies in the near one.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Obstacles;
use super::clearance::{Clearance, OUTSIDE, Region};
use super::flow_field::{Flow, FlowField, STEP, Sample};

/// How far the near field reaches from the goal, in nodes.
const NEAR_REACH: i32 = 32;

/// Its side, which has two spare nodes at each end.
const NEAR_SIDE: u32 = 2 * NEAR_REACH as u32 + 5;

/// How far the goal may get from the far field's before that is redone, in nodes.
const MAX_DRIFT: f32 = 8.0;

#[derive(Debug, Clone, Default)]
struct NearField {
    /// The goal's node, and the hash of the walls, that it was made for.
    made_for: Option<(IVec2, u64)>,
    /// The node that is its own (0, 0).
    corner: IVec2,
    field: FlowField,
}

/// It follows from the rest of a field, so it is neither saved nor compared.
impl PartialEq for NearField {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SharedField {
    /// The [`Clearance::size`] of its units.
    pub size: IVec2,
    pub goal: Vec2,
    /// The open node nearest to the goal in the region of its units.
    node: IVec2,
    /// Where the way ends, for the largest radius of this size.
    pub end: Vec2,
    /// Whether the way ends at the goal.
    pub reaches: bool,
    /// Where the first of its units was when it was made.
    pub first_start: Vec2,
    far: FlowField,
    /// Where the far field's current search started, in node coordinates.
    far_goal: Vec2,
    /// Whether the walls have changed since then.
    far_is_stale: bool,
    #[serde(skip)]
    near: NearField,
}

/// Which way a unit should go.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Guidance {
    /// In the world, and of about one cell's length. Zero at the end of the way.
    pub direction: Vec2,
    /// Along the way, in nodes.
    pub distance: f32,
    /// False if the far field's current search has yet to come here.
    pub is_current: bool,
}

impl Guidance {
    /// For the unit that a sample was taken for, which is at `offset` from its node.
    #[inline(always)]
    pub fn from_sample(sample: Sample, offset: Vec2, clearance: &Clearance) -> Self {
        Self::of(sample.blended_flow(offset), clearance)
    }

    #[inline(always)]
    fn of(Flow { direction, distance, is_current }: Flow, clearance: &Clearance) -> Self {
        Self { direction: clearance.to_world_direction(direction), distance, is_current }
    }
}

impl SharedField {
    pub fn new(walls: &Obstacles, walls_hash: u64, clearance: &Clearance, goal: Vec2, start: Vec2) -> Self {
        let mut field = Self {
            size: clearance.size,
            goal,
            node: clearance.node_at(start),
            end: goal,
            reaches: true,
            first_start: start,
            far: FlowField::new(clearance.open.size()),
            far_goal: Vec2::ZERO,
            far_is_stale: false,
            near: NearField::default(),
        };
        field.aim(walls, walls_hash, clearance, goal);
        field.restart_far(clearance);
        field
    }

    pub fn is_valid(&self) -> bool {
        let points = [self.goal, self.end, self.first_start, self.far_goal];
        let is_size = self.size.min_element() >= 1 && self.size.max_element() <= 64;
        let has_node =
            self.node.min_element() >= 1 && self.node.cmplt(self.far.size().saturating_sub(IVec2::ONE)).all();
        self.far.is_valid() && is_size && has_node && points.iter().all(|point| point.is_finite())
    }

    /// Whether it was made for these nodes.
    pub fn fits(&self, clearance: &Clearance) -> bool {
        self.far.size() == clearance.open.size()
    }

    pub fn bytes_for(clearance: &Clearance) -> usize {
        let near = NEAR_SIDE.pow(2) as usize;
        (clearance.open.size().as_usizevec2().element_product() + near) * FlowField::BYTES_PER_NODE
    }

    /// The region that its units are in.
    pub fn region(&self, clearance: &Clearance) -> Region {
        clearance.region_at(clearance.position(self.node))
    }

    pub fn walls_changed(&mut self) {
        self.far_is_stale = true;
    }

    /// Whether the walls have changed since the far field's current search began.
    pub fn is_stale(&self) -> bool {
        self.far_is_stale
    }

    /// Moves the goal, or follows a change of the walls.
    pub fn aim(&mut self, walls: &Obstacles, walls_hash: u64, clearance: &Clearance, goal: Vec2) {
        let approach = clearance.approach(walls, goal, clearance.radius(), self.region(clearance));
        self.goal = goal;
        self.node = approach.node;
        self.end = approach.end;
        self.reaches = approach.reaches;
        self.update_near(walls_hash, clearance);
    }

    pub fn update_near(&mut self, walls_hash: u64, clearance: &Clearance) {
        let made_for = (!self.is_beyond_nodes(clearance)).then_some((self.node, walls_hash));
        let near = &mut self.near;
        if std::mem::replace(&mut near.made_for, made_for) == made_for {
            return;
        }
        let size = IVec2::splat(NEAR_SIDE as i32);
        let middle = size / 2;
        if near.field.size() != size {
            near.field = FlowField::new(size);
        }
        near.field.erase();
        if made_for.is_some() {
            near.corner = self.node - middle;
            let mut open = clearance.open.crop(near.corner, size);
            open.close_border();
            near.field.start(&[(middle, Vec2::ZERO)]);
            near.field.spread(&open, usize::MAX, NEAR_REACH as u32 * STEP);
        }
    }

    /// Whether the way ends on the open ground that has no nodes.
    fn is_beyond_nodes(&self, clearance: &Clearance) -> bool {
        self.reaches && clearance.is_outside(clearance.to_nodes(self.end))
    }

    fn restart_far(&mut self, clearance: &Clearance) {
        self.far_is_stale = false;
        if !self.is_beyond_nodes(clearance) {
            self.far_goal = self.node.as_vec2();
            return self.far.start(&[(self.node, Vec2::ZERO)]);
        }
        // The search starts from every node on the sides that face the goal.
        self.far_goal = clearance.to_nodes(self.end);
        let (first, last) = clearance.bounds();
        let mut seeds = Vec::new();
        if self.far_goal.x < first.x as f32 || self.far_goal.x > last.x as f32 {
            seeds.extend((first.y..=last.y).map(|y| self.node.with_y(y)));
        }
        if self.far_goal.y < first.y as f32 || self.far_goal.y > last.y as f32 {
            seeds.extend((first.x..=last.x).map(|x| self.node.with_x(x)));
        }
        let seeds: Vec<_> = seeds.into_iter().map(|node| (node, self.far_goal - node.as_vec2())).collect();
        self.far.start(&seeds);
    }

    /// Works on the far field, for at most `budget` nodes. `is_awaited` says whether the current search has yet to
    /// come to some unit. It goes no farther than that, so a crowd near its goal costs little on a large map.
    pub fn update_far(&mut self, clearance: &Clearance, is_awaited: bool, budget: usize) {
        if is_awaited && !self.far.is_finished() {
            return self.far.spread(&clearance.open, budget, u32::MAX);
        }
        let drift = match self.is_beyond_nodes(clearance) {
            true => self.far_goal.distance(clearance.to_nodes(self.end)),
            false => self.near_flow(self.far_goal.as_ivec2()).map_or(f32::MAX, |flow| flow.distance),
        };
        if self.far_is_stale || drift > MAX_DRIFT {
            self.restart_far(clearance);
        }
    }

    #[inline(always)]
    fn near_flow(&self, node: IVec2) -> Option<Flow> {
        self.near.made_for?;
        self.near.field.flow(node.wrapping_sub(self.near.corner))
    }

    #[inline(always)]
    fn flow(&self, node: IVec2) -> Option<Flow> {
        let near = self.near_flow(node);
        if near.is_some() { near } else { self.far.flow(node) }
    }

    /// How far it is from a point to the goal, in nodes, if that is within the near field.
    pub fn distance_if_near(&self, clearance: &Clearance, point: Vec2) -> Option<f32> {
        if point == self.goal {
            return Some(0.0);
        }
        let at = clearance.to_nodes(point);
        if self.is_beyond_nodes(clearance) || clearance.is_outside(at) {
            let distance = at.distance(clearance.to_nodes(self.end));
            return (distance <= NEAR_REACH as f32 && clearance.region_at(point) == OUTSIDE).then_some(distance);
        }
        Some(self.near_flow(clearance.node_at(point))?.distance)
    }

    /// `None` where no search has been yet.
    #[inline(always)]
    pub fn guide(&self, clearance: &Clearance, position: Vec2) -> Option<Guidance> {
        let searched = || self.flow_by_search(clearance, position, clearance.to_nodes(position));
        match self.sample(clearance, clearance.node_key(position), position) {
            Some((sample, offset)) => Some(Guidance::from_sample(sample, offset, clearance)),
            None => Some(Guidance::of(searched()?, clearance)),
        }
    }

    /// Has the processor fetch what [`Self::guide`] will read of the far field at a [`Clearance::node_key`].
    #[inline(always)]
    pub fn prefetch(&self, [x, y]: [u16; 2]) {
        self.far.prefetch_sample(IVec2::new(x.into(), y.into()));
    }

    /// Reads the field at a point, whose [`Clearance::node_key`] is given, and gives the point's offset from that node.
    /// `None` unless a search has been to the node.
    #[inline(always)]
    pub fn sample(&self, clearance: &Clearance, [x, y]: [u16; 2], position: Vec2) -> Option<(Sample, Vec2)> {
        let node = IVec2::new(x.into(), y.into());
        let offset = clearance.to_nodes(position) - node.as_vec2();
        // One test of both axes is predicted far better than one of each.
        let in_near = node.wrapping_sub(self.near.corner);
        let near =
            if in_near.as_uvec2().max_element() < NEAR_SIDE { self.near.field.sample(in_near, offset) } else { None };
        let sample = if let Some(near) = near { near } else { self.far.sample(node, offset)? };
        // A point far outside may have the key of a node, and a wall may have been built since an earlier search.
        let is_on_node = offset.length_squared() < 1.0 && (sample.is_current() || clearance.open.get(node));
        is_on_node.then_some((sample, offset))
    }

    /// The flow for a unit that may be off the open nodes: by a wall's corner, or outside the grid.
    #[inline(never)]
    fn flow_by_search(&self, clearance: &Clearance, position: Vec2, at: Vec2) -> Option<Flow> {
        if clearance.is_outside(at) {
            return self.flow_from_outside(clearance, at);
        }
        let node = clearance.round(at);
        if clearance.open.get(node) {
            return self.flow(node);
        }
        let node = clearance.nearest_open(position, None);
        let flow = self.flow(node)?;
        Some(Flow { direction: (node.as_vec2() + flow.direction / 2.0 - at).normalize_or_zero(), ..flow })
    }

    /// Heads for the node, of some along the sides that face the unit, through which the way is shortest.
    fn flow_from_outside(&self, clearance: &Clearance, at: Vec2) -> Option<Flow> {
        const SAMPLES: i32 = 8;
        let (first, last) = clearance.bounds();
        let nearest = clearance.round(at);
        let goal = clearance.to_nodes(self.end);
        let straight =
            Flow { distance: at.distance(goal), direction: (goal - at).normalize_or_zero(), is_current: true };
        let mut best: Option<Flow> = None;
        let mut is_current = true;
        for axis in 0..2 {
            let beyond = at[axis] - nearest[axis] as f32;
            if beyond.abs() <= 0.5 {
                continue;
            }
            let goal_beyond = (goal[axis] - nearest[axis] as f32) / beyond;
            if goal_beyond >= 0.0 {
                return Some(straight);
            }
            let along = 1 - axis;
            let crossing = at[along] + (goal[along] - at[along]) / (1.0 - goal_beyond);
            let spaced = (0..=SAMPLES).map(|sample| first[along] + (last[along] - first[along]) * sample / SAMPLES);
            for place in spaced.chain([nearest[along], (crossing.round() as i32).clamp(first[along], last[along])]) {
                let mut node = nearest;
                node[along] = place;
                let flow = self.flow(node);
                is_current &= flow.is_some_and(|flow| flow.is_current);
                let Some(flow) = flow else { continue };
                let way = node.as_vec2() + flow.direction / 4.0 - at;
                let distance = flow.distance + at.distance(node.as_vec2());
                if best.is_none_or(|best| distance < best.distance) {
                    best = Some(Flow { distance, direction: way.normalize_or_zero(), is_current: true });
                }
            }
        }
        Some(Flow { is_current, ..best? })
    }
}
