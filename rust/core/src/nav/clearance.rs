//! Where units of one size can stand, and which of those places are connected.
//!
//! A unit's size is the smallest block of cells that holds its circle. Each way of placing that block on the grid is a
//! node, at the block's centre, and the node is open if the block has no solid cell. So a unit two cells wide has its
//! nodes on the corners of cells, and passes through a gap of two.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::bit_grid::BitGrid;
use super::obstacles::product;
use super::{GridLayout, Obstacles};
use crate::base::round::whole;

/// A set of open nodes that are connected to each other.
pub(crate) type Region = u32;

/// The region of the open ground outside the grid.
pub(super) const OUTSIDE: Region = 0;

/// The nodes for one size. They reach two past the walls on every side, and the outermost ring after those is closed,
/// so that no search needs to check its bounds.
#[derive(Debug)]
pub(crate) struct Clearance {
    /// In cells.
    pub size: IVec2,
    layout: GridLayout,
    /// The grid coordinates of node (0, 0).
    corner: Vec2,
    pub open: BitGrid,
    /// `open` with x and y exchanged, for scanning columns.
    pub open_transposed: BitGrid,
    /// The runs of open nodes, row by row.
    runs: Vec<(Range<i32>, Region)>,
    /// Where each row's runs start, and where the last row's end.
    rows: Vec<usize>,
}

impl Clearance {
    /// The size of a unit whose [`Obstacles::body_radius`] is this. Sizes above 8 are rounded up to a multiple of 4,
    /// which bounds their number.
    #[inline]
    pub fn size_for(layout: &GridLayout, radius: f32) -> IVec2 {
        let cells = |height: f32| match (2.0 * radius / height - 1e-4).ceil().clamp(1.0, 64.0) as u32 {
            cells @ ..=8 => cells as i32,
            cells => cells.next_multiple_of(4) as i32,
        };
        IVec2::new(cells(layout.heights().x), cells(layout.heights().y))
    }

    pub fn new(walls: &Obstacles, size: IVec2) -> Self {
        let first_cell = walls.first() - size - 2;
        let nodes = walls.end() + 3 - first_cell;
        let blocked_across = BitGrid::from_words(nodes + IVec2::Y * size.y, |node| {
            (0..size.x).fold(0, |any, x| any | walls.word_at(first_cell + node + IVec2::X * x))
        });
        let mut open = BitGrid::from_words(nodes, |node| {
            !(0..size.y).fold(0, |any, y| any | blocked_across.word_at(node + IVec2::Y * y))
        });
        open.close_border();
        let corner = first_cell.as_vec2() + size.as_vec2() / 2.0;
        let open_transposed = open.transposed();
        let mut clearance =
            Self { size, layout: *walls.layout(), corner, open, open_transposed, runs: Vec::new(), rows: vec![0] };
        clearance.find_regions();
        clearance
    }

    /// Joins the runs that touch from one row to the next, by union-find. A region is named for its first run.
    fn find_regions(&mut self) {
        fn root(runs: &mut [(Range<i32>, Region)], mut run: usize) -> usize {
            while runs[run].1 as usize != run {
                runs[run].1 = runs[runs[run].1 as usize].1;
                run = runs[run].1 as usize;
            }
            run
        }
        let mut above = 0..0;
        for y in 0..self.open.size().y {
            let first = self.runs.len();
            for span in self.open.runs(y) {
                let run = self.runs.len();
                self.runs.push((span.clone(), run as Region));
                while !above.is_empty() && self.runs[above.start].0.end <= span.start {
                    above.start += 1;
                }
                for other in above.clone() {
                    if self.runs[other].0.start >= span.end {
                        break;
                    }
                    let [own, other] = [run, other].map(|run| root(&mut self.runs, run));
                    self.runs[own.max(other)].1 = own.min(other) as Region;
                }
            }
            above = first..self.runs.len();
            self.rows.push(self.runs.len());
        }
        // A run's parent always comes before it, and so is already resolved.
        for run in 0..self.runs.len() {
            self.runs[run].1 = self.runs[self.runs[run].1 as usize].1;
        }
    }

    /// The largest radius of this size.
    pub fn radius(&self) -> f32 {
        (self.size.as_vec2() * self.layout.heights()).min_element() / 2.0
    }

    /// A point in coordinates in which the nodes are at whole numbers.
    #[inline(always)]
    pub fn to_nodes(&self, point: Vec2) -> Vec2 {
        self.layout.to_grid(point) - self.corner
    }

    #[inline(always)]
    pub fn position(&self, node: IVec2) -> Vec2 {
        self.layout.to_world(node.as_vec2() + self.corner)
    }

    /// A direction among the nodes, as one in the world.
    #[inline(always)]
    pub fn to_world_direction(&self, direction: Vec2) -> Vec2 {
        product(self.layout.edges(), direction)
    }

    /// The first and last nodes inside the closed ring.
    #[inline(always)]
    pub fn bounds(&self) -> (IVec2, IVec2) {
        (IVec2::ONE, self.open.size() - 2)
    }

    /// The node nearest to a place in node coordinates, open or not.
    #[inline(always)]
    pub fn round(&self, at: Vec2) -> IVec2 {
        let (first, last) = self.bounds();
        (at + 0.5).as_ivec2().max(first).min(last)
    }

    /// Tells apart the nodes near a point, inside the grid or not.
    #[inline(always)]
    pub fn node_key(&self, point: Vec2) -> [u16; 2] {
        let at = self.to_nodes(point);
        [whole(at.x) as u16, whole(at.y) as u16]
    }

    /// Whether a place in node coordinates lies beyond the nodes.
    #[inline(always)]
    pub fn is_outside(&self, at: Vec2) -> bool {
        let (first, last) = self.bounds();
        (at.cmplt(first.as_vec2() - 0.5) | at.cmpgt(last.as_vec2() + 0.5)).any()
    }

    /// The open node at which a unit at this point stands.
    #[inline]
    pub fn node_at(&self, point: Vec2) -> IVec2 {
        let node = self.round(self.to_nodes(point));
        if self.open.get(node) { node } else { self.nearest_open(point, None) }
    }

    /// The region of an open node.
    #[inline]
    pub fn region(&self, node: IVec2) -> Region {
        let runs = self.runs_in_row(node.y);
        runs.get(runs.partition_point(|(span, _)| span.end <= node.x)).map_or(OUTSIDE, |&(_, region)| region)
    }

    #[inline]
    pub fn region_at(&self, point: Vec2) -> Region {
        self.region(self.node_at(point))
    }

    #[inline]
    fn runs_in_row(&self, y: i32) -> &[(Range<i32>, Region)] {
        &self.runs[self.rows[y as usize]..self.rows[y as usize + 1]]
    }

    /// The open node that is nearest to a point, in one region or in any.
    pub fn nearest_open(&self, point: Vec2, region: Option<Region>) -> IVec2 {
        let (first, last) = self.bounds();
        let at = self.to_nodes(point).clamp(Vec2::splat(-1e5), Vec2::splat(1e5));
        let middle = self.round(at).y;
        let edges = self.layout.edges();
        let slant = edges.x_axis.dot(edges.y_axis) / edges.x_axis.length_squared();
        let mut best = (f32::INFINITY, first);
        for rows_away in 0..last.y {
            let least = (rows_away as f32 - 0.5).max(0.0) * self.layout.heights().y;
            if least * least > best.0 {
                break;
            }
            for y in [middle - rows_away, middle + rows_away].into_iter().filter(|y| (first.y..=last.y).contains(y)) {
                let nearest_x = (at.x - (y as f32 - at.y) * slant).round() as i32;
                let runs = self.runs_in_row(y);
                let (before, after) = runs.split_at(runs.partition_point(|(span, _)| span.end <= nearest_x));
                let wanted = |run: &&(Range<i32>, Region)| region.is_none_or(|region| region == run.1);
                for (span, _) in [before.iter().rfind(wanted), after.iter().find(wanted)].into_iter().flatten() {
                    let node = IVec2::new(nearest_x.clamp(span.start, span.end - 1), y);
                    let distance = (edges * (node.as_vec2() - at)).length_squared();
                    if distance < best.0 {
                        best = (distance, node);
                    }
                }
            }
        }
        best.1
    }

    /// How near to a goal a unit in a region can get.
    pub fn approach(&self, walls: &Obstacles, goal: Vec2, radius: f32, region: Region) -> Approach {
        if let Some(end) = walls.push_out(goal, radius) {
            let node = self.node_at(end);
            if self.region(node) == region {
                return Approach { end, node, reaches: true };
            }
        }
        let node = self.nearest_open(goal, Some(region));
        let stand = self.position(node);
        let end = walls.slide_circle(stand, stand.move_towards(goal, self.layout.cell_width()), radius);
        Approach { end, node, reaches: end.distance(goal) <= radius && walls.raycast(end, goal).is_none() }
    }

    /// Where a circle that overlaps a wall is put: just outside the wall's nearest side that has room for it.
    pub fn evict(&self, walls: &Obstacles, centre: Vec2, radius: f32) -> Vec2 {
        let stand = self.position(self.nearest_open(centre, None));
        walls.slide_circle(stand, stand.move_towards(centre, 2.0 * self.layout.cell_width()), radius)
    }
}

/// The end of the way to a goal.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Approach {
    /// Where the unit will stand. A goal beside a wall is reached from as near as the unit's radius allows.
    pub end: Vec2,
    pub node: IVec2,
    pub reaches: bool,
}
