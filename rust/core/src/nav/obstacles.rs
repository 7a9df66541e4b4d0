//! A grid of solid cells: where it lies, edits to it, and how a point slides along it.

use std::ops::Range;

use glam::{DMat2, DVec2, IVec2, Mat2, Vec2};

use super::bit_grid::BitGrid;
use crate::base::hash::mix;

/// The most cells along a side. It bounds the walk of one move.
const SIDE: i64 = 1 << 15;

/// The most cells of a grid in which units find their way. It bounds the memory of a flow field.
pub const MAX_PATHFINDING_CELLS: i64 = 1 << 22;

/// How far short of a wall a point stops, in cells, so that a game's own rounding also finds it outside.
const SKIN: f64 = 1.0 / 1024.0;

/// Why a grid of obstacles, or a change to one, was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ObstaclesError {
    #[error("{cells} cells do not make whole rows of width {width}. Pass width × height bytes, row by row")]
    Ragged { cells: usize, width: i64 },
    #[error("the grid is {0} by {1} cells, and a side has {SIDE} at most. Use larger cells")]
    TooLarge(i64, i64),
    #[error(
        "the grid of walls is {0} by {1} cells, and pathfinding takes {MAX_PATHFINDING_CELLS} at most (2048 by 2048). \
         Use larger cells"
    )]
    TooLargeForPathfinding(i64, i64),
    #[error("cell_size is {0}. Pass a size above zero both ways")]
    CellSize(Vec2),
    #[error("its cells have no area in the throng's space. Give it, and the throng, a scale other than zero")]
    Flat,
}

/// Where a grid lies. A cell is a parallelogram, so the grid may be turned or isometric.
///
/// Grid coordinates count cells: cell (0, 0) reaches from (0, 0) to (1, 1).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GridLayout {
    origin: Vec2,
    /// A cell's two edges.
    edges: Mat2,
    inverse: Mat2,
    /// The distance between a cell's opposite edges, across x and across y.
    heights: Vec2,
}

/// `matrix * vector`, to the bit. glam's own uses SIMD within the one product, which keeps a loop from being vectorised.
#[inline(always)]
pub(super) fn product(matrix: Mat2, vector: Vec2) -> Vec2 {
    matrix.x_axis * vector.x + matrix.y_axis * vector.y
}

impl GridLayout {
    /// `origin` is a corner of cell (0, 0), and `edges` are the steps to the next cell along each axis.
    pub fn new(origin: Vec2, edges: Mat2) -> Result<Self, ObstaclesError> {
        let inverse = edges.as_dmat2().inverse();
        let heights = DVec2::new(inverse.row(0).length(), inverse.row(1).length()).recip().as_vec2();
        let layout = Self { origin, edges, inverse: inverse.as_mat2(), heights };
        (origin.is_finite() && edges.is_finite() && inverse.is_finite()).then_some(layout).ok_or(ObstaclesError::Flat)
    }

    pub fn upright(origin: Vec2, cell_size: Vec2) -> Result<Self, ObstaclesError> {
        if !cell_size.is_finite() || cell_size.min_element() <= 0.0 {
            return Err(ObstaclesError::CellSize(cell_size));
        }
        Self::new(origin, Mat2::from_diagonal(cell_size))
    }

    #[inline(always)]
    pub fn to_grid(&self, point: Vec2) -> Vec2 {
        product(self.inverse, point - self.origin)
    }

    #[inline(always)]
    pub fn to_world(&self, coordinates: Vec2) -> Vec2 {
        self.origin + product(self.edges, coordinates)
    }

    #[inline(always)]
    pub(crate) fn edges(&self) -> Mat2 {
        self.edges
    }

    #[inline(always)]
    pub(crate) fn heights(&self) -> Vec2 {
        self.heights
    }

    pub fn cell_area(&self) -> f32 {
        self.edges.determinant().abs()
    }

    /// The width of a cell at its narrowest.
    #[inline(always)]
    pub(crate) fn cell_width(&self) -> f32 {
        self.heights.x.min(self.heights.y)
    }

    #[inline(always)]
    pub(crate) fn is_upright(&self) -> bool {
        self.edges.x_axis.y == 0.0
            && self.edges.y_axis.x == 0.0
            && self.edges.x_axis.x > 0.0
            && self.edges.y_axis.y > 0.0
    }

    /// A cell's corners, in order round it.
    #[inline]
    pub fn corners(&self, cell: IVec2) -> [Vec2; 4] {
        [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|corner| self.to_world((cell + corner).as_vec2()))
    }
}

/// Solid cells. All outside the grid is open.
#[derive(Debug, Clone)]
pub struct Obstacles {
    layout: GridLayout,
    /// The cell that is bit (0, 0) of `solid`. Growing the grid leaves every cell's number as it is.
    first: IVec2,
    solid: BitGrid,
}

impl Obstacles {
    /// `solid` has a byte per cell, row by row, and any but 0 is solid. `origin` is finite.
    pub fn new(solid: &[u8], width: i64, cell_size: Vec2, origin: Vec2) -> Result<Self, ObstaclesError> {
        let cells = solid.len();
        let columns = usize::try_from(width).ok().filter(|&width| width > 0 && cells.is_multiple_of(width));
        let columns = columns.ok_or(ObstaclesError::Ragged { cells, width })?;
        let size = checked_size(width, (cells / columns) as i64)?;
        let word = |cell: IVec2| {
            let row = &solid[cell.y as usize * columns..][..columns];
            crate::base::simd::passing(&row[cell.x as usize..], |byte| byte != 0)
        };
        let layout = GridLayout::upright(origin, cell_size)?;
        Ok(Self { layout, first: IVec2::ZERO, solid: BitGrid::from_words(size, word) })
    }

    /// A grid with no cells yet.
    pub fn empty(layout: GridLayout) -> Self {
        Self { layout, first: IVec2::ZERO, solid: BitGrid::default() }
    }

    #[inline(always)]
    pub fn layout(&self) -> &GridLayout {
        &self.layout
    }

    /// The grid's first cell.
    #[inline(always)]
    pub(crate) fn first(&self) -> IVec2 {
        self.first
    }

    /// One past its last cell, both ways.
    #[inline(always)]
    pub(crate) fn end(&self) -> IVec2 {
        self.first + self.solid.size()
    }

    #[inline(always)]
    pub fn is_solid(&self, cell: IVec2) -> bool {
        self.solid.get(cell.wrapping_sub(self.first))
    }

    /// Whether a point lies in a solid cell.
    #[inline]
    pub fn covers(&self, point: Vec2) -> bool {
        self.is_solid(self.layout.to_grid(point).floor().as_ivec2())
    }

    /// Its bit (0, 0) is the cell [`Self::first`].
    #[inline(always)]
    pub(super) fn solid(&self) -> &BitGrid {
        &self.solid
    }

    /// The 64 cells from this one rightwards.
    #[inline(always)]
    pub(super) fn word_at(&self, cell: IVec2) -> u64 {
        self.solid.word_at(cell - self.first)
    }

    /// The solid cells in a span of one row.
    #[inline(always)]
    pub(super) fn solid_in(&self, y: i32, span: Range<i32>) -> impl Iterator<Item = IVec2> {
        let span = span.start - self.first.x..span.end - self.first.x;
        self.solid.ones(y - self.first.y, span).map(move |x| IVec2::new(x + self.first.x, y))
    }

    /// Each run of solid cells along a row, as its first cell and its length.
    pub fn solid_runs(&self) -> impl Iterator<Item = (IVec2, i32)> {
        let row = move |y| self.solid.runs(y).map(move |run| (self.first + IVec2::new(run.start, y), run.len() as i32));
        (0..self.solid.size().y).flat_map(row)
    }

    pub fn check_size_for_pathfinding(&self) -> Result<(), ObstaclesError> {
        check_area(self.solid.size())
    }

    /// Depends only on where the grid lies and how large it is.
    pub(crate) fn layout_hash(&self) -> u64 {
        let GridLayout { origin, edges, .. } = self.layout;
        let places: [u64; 3] = bytemuck::cast([origin, edges.x_axis, edges.y_axis]);
        let cells: [u64; 2] = bytemuck::cast([self.first, self.solid.size()]);
        hash_words(0, &[&places[..], &cells[..]].concat())
    }

    /// Depends only on the layout and on which cells are solid.
    pub(crate) fn hash(&self) -> u64 {
        hash_words(self.layout_hash(), self.solid.words())
    }

    /// Makes the grid hold the cells from `min` to `max`, both included. `for_pathfinding` applies that limit too.
    pub fn grow(&mut self, min: IVec2, max: IVec2, for_pathfinding: bool) -> Result<(), ObstaclesError> {
        let is_empty = self.solid.words().is_empty();
        let first = if is_empty { min } else { min.min(self.first) };
        let last = if is_empty { max } else { max.max(self.end() - 1) };
        let size = last.as_i64vec2() - first.as_i64vec2() + 1;
        // Cell numbers stay small enough for an `f32` to hold them exactly.
        let farthest = first.as_i64vec2().abs().max(last.as_i64vec2().abs());
        if farthest.max_element() > SIDE * 32 {
            return Err(ObstaclesError::TooLarge(farthest.x, farthest.y));
        }
        let size = checked_size(size.x, size.y)?;
        if for_pathfinding {
            check_area(size)?;
        }
        if size != self.solid.size() {
            self.solid = self.solid.crop(first - self.first, size);
            self.first = first;
        }
        Ok(())
    }

    /// A cell outside the grid is left open: call [`Self::grow`] first.
    pub fn set_cell(&mut self, cell: IVec2, solid: bool) {
        let bit = cell.wrapping_sub(self.first);
        if self.solid.contains(bit) {
            self.solid.set(bit, solid);
        }
    }

    /// Sets every cell that a convex shape overlaps by more than a hundredth of a cell. The grid grows to hold new
    /// walls.
    pub fn set_shape(&mut self, corners: [Vec2; 4], solid: bool, for_pathfinding: bool) -> Result<(), ObstaclesError> {
        const MARGIN: f32 = 0.01;
        let corners = corners.map(|corner| self.layout.to_grid(corner));
        let cells = |low: f32, high: f32| (low + MARGIN).floor() as i32..(high - MARGIN).ceil() as i32;
        let min = corners.into_iter().fold(Vec2::MAX, Vec2::min);
        let max = corners.into_iter().fold(Vec2::MIN, Vec2::max);
        let columns = cells(min.x, max.x);
        let rows = cells(min.y, max.y);
        if columns.is_empty() || rows.is_empty() {
            return Ok(());
        }
        if solid {
            self.grow(
                IVec2::new(columns.start, rows.start),
                IVec2::new(columns.end - 1, rows.end - 1),
                for_pathfinding,
            )?;
        }
        for y in rows.start.max(self.first.y)..rows.end.min(self.end().y) {
            let (left, right) = extent_in_band(corners, y as f32 + MARGIN, y as f32 + 1.0 - MARGIN);
            let span = cells(left, right);
            let span = span.start.max(self.first.x)..span.end.min(self.end().x);
            if !span.is_empty() {
                self.solid.set_span(y - self.first.y, span.start - self.first.x..span.end - self.first.x, solid);
            }
        }
        Ok(())
    }

    /// Adds the walls of a grid that may lie otherwise.
    pub fn add(&mut self, other: &Self, for_pathfinding: bool) -> Result<(), ObstaclesError> {
        other.solid_runs().try_for_each(|(first, length)| {
            let [top_left, _, _, bottom_left] = other.layout.corners(first);
            let [_, top_right, bottom_right, _] = other.layout.corners(first + IVec2::new(length - 1, 0));
            self.set_shape([top_left, top_right, bottom_right, bottom_left], true, for_pathfinding)
        })
    }

    /// Where a point's move ends. A wall stops it along one axis, and it goes on along the other. A point that was
    /// placed in a wall may walk out.
    #[inline]
    pub(crate) fn slide(&self, from: Vec2, to: Vec2) -> Vec2 {
        if self.layout.is_upright() {
            let cell = DVec2::new(self.layout.edges.x_axis.x.into(), self.layout.edges.y_axis.y.into());
            return UprightGrid { walls: self, origin: self.layout.origin.as_dvec2(), cell }.slide(from, to);
        }
        let inverse = DMat2::inverse(&self.layout.edges.as_dmat2());
        let to_grid = |point: Vec2| (inverse * (point.as_dvec2() - self.layout.origin.as_dvec2())).as_vec2();
        let wanted = to_grid(to);
        let reached = UprightGrid { walls: self, origin: DVec2::ZERO, cell: DVec2::ONE }.slide(to_grid(from), wanted);
        let end = if reached == wanted { to } else { self.layout.to_world(reached) };
        if to_grid(end).floor() == reached.floor() { end } else { from }
    }
}

fn checked_size(width: i64, height: i64) -> Result<IVec2, ObstaclesError> {
    let fits = width.max(height) <= SIDE;
    fits.then(|| IVec2::new(width as i32, height as i32)).ok_or(ObstaclesError::TooLarge(width, height))
}

fn check_area(size: IVec2) -> Result<(), ObstaclesError> {
    let size = size.as_i64vec2();
    (size.x * size.y <= MAX_PATHFINDING_CELLS)
        .then_some(())
        .ok_or(ObstaclesError::TooLargeForPathfinding(size.x, size.y))
}

fn hash_words(seed: u64, words: &[u64]) -> u64 {
    words.iter().fold(seed, |hash, &word| mix(hash.rotate_left(29) ^ word).wrapping_add(1))
}

/// The least and greatest x of the part of a convex shape that lies between two values of y.
fn extent_in_band(corners: [Vec2; 4], top: f32, bottom: f32) -> (f32, f32) {
    let mut extent = (f32::MAX, f32::MIN);
    for (index, from) in corners.into_iter().enumerate() {
        let to = corners[(index + 1) % 4];
        if from.y.max(to.y) < top || from.y.min(to.y) > bottom {
            continue;
        }
        for end in [from, to] {
            let outside = end.y.clamp(top, bottom) - end.y;
            let x = if outside == 0.0 { end.x } else { end.x + outside * (to.x - from.x) / (to.y - from.y) };
            extent = (extent.0.min(x), extent.1.max(x));
        }
    }
    extent
}

/// The walls, in coordinates in which their cells are upright rectangles.
struct UprightGrid<'a> {
    walls: &'a Obstacles,
    origin: DVec2,
    cell: DVec2,
}

impl UprightGrid<'_> {
    /// Beyond each side of the grid lies one more cell, which has no end.
    #[inline]
    fn cell_at(&self, point: Vec2) -> IVec2 {
        ((point.as_dvec2() - self.origin) / self.cell).floor().as_ivec2().clamp(self.walls.first - 1, self.walls.end())
    }

    #[inline]
    fn slide(&self, from: Vec2, to: Vec2) -> Vec2 {
        let first = self.cell_at(from);
        let last = self.cell_at(to);
        if first == last { to } else { self.walk(from, to, first, last) }
    }

    /// Crosses one border at a time, so it cannot slip between two cells that meet at a corner.
    fn walk(&self, from: Vec2, to: Vec2, mut cell: IVec2, mut last: IVec2) -> Vec2 {
        let start = from.as_dvec2();
        let way = to.as_dvec2() - start;
        let step = (last - cell).signum();
        let mut end = to;
        while cell != last {
            let borders = self.origin + (cell + step.max(IVec2::ZERO)).as_dvec2() * self.cell;
            let when = (borders - start) / way;
            let axis = usize::from(cell.x == last.x || cell.y != last.y && when.y < when.x);
            let mut next = cell;
            next[axis] += step[axis];
            if !self.walls.is_solid(next) || self.walls.is_solid(cell) {
                cell = next;
                continue;
            }
            last[axis] = cell[axis];
            let short = (borders[axis] - f64::from(step[axis]) * SKIN * self.cell[axis]) as f32;
            end[axis] = match step[axis] > 0 {
                true => short.next_down().max(from[axis]),
                false => short.next_up().min(from[axis]),
            };
        }
        // Far from the origin, a cell may be too small to hold any position.
        if self.cell_at(end) == cell { end } else { from }
    }
}
