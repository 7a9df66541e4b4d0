//! A grid of solid cells, and moves that slide along them.

use glam::{DVec2, IVec2, Vec2};

/// The most cells along a side. It bounds the walk of one move.
const SIDE: usize = 1 << 15;

/// How far short of a wall a unit stops, in cells, so that a game's own rounding also finds it outside.
const SKIN: f64 = 1.0 / 1024.0;

/// Why a grid of obstacles was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ObstaclesError {
    #[error("{cells} cells do not make whole rows of width {width}. Pass width × height bytes, row by row")]
    Ragged { cells: usize, width: i64 },
    #[error("the grid is {0} by {1} cells, and a side has {SIDE} at most. Use larger cells")]
    TooLarge(usize, usize),
    #[error("cell_size is {0}. Pass a size above zero both ways")]
    CellSize(Vec2),
}

/// Solid cells, which a unit's origin cannot enter. All outside the grid is open.
#[derive(Debug, Clone)]
pub struct Obstacles {
    solid: Vec<u8>,
    size: IVec2,
    cell: DVec2,
    origin: DVec2,
}

impl Obstacles {
    /// `solid` has a byte per cell, row by row, and any but 0 is solid. `origin` is finite.
    pub fn new(solid: &[u8], width: i64, cell_size: Vec2, origin: Vec2) -> Result<Self, ObstaclesError> {
        let cells = solid.len();
        let columns = usize::try_from(width).ok().filter(|&width| width > 0 && cells.is_multiple_of(width));
        let columns = columns.ok_or(ObstaclesError::Ragged { cells, width })?;
        let rows = cells / columns;
        if columns.max(rows) > SIDE {
            return Err(ObstaclesError::TooLarge(columns, rows));
        }
        if !cell_size.is_finite() || cell_size.min_element() <= 0.0 {
            return Err(ObstaclesError::CellSize(cell_size));
        }
        let size = IVec2::new(columns as i32, rows as i32);
        Ok(Self { solid: solid.to_vec(), size, cell: cell_size.as_dvec2(), origin: origin.as_dvec2() })
    }

    /// Beyond each side of the grid lies one more cell, which has no end.
    #[inline]
    fn cell_at(&self, point: Vec2) -> IVec2 {
        ((point.as_dvec2() - self.origin) / self.cell).floor().as_ivec2().clamp(IVec2::NEG_ONE, self.size)
    }

    fn is_solid(&self, cell: IVec2) -> bool {
        cell.as_uvec2().cmplt(self.size.as_uvec2()).all() && self.solid[(cell.y * self.size.x + cell.x) as usize] != 0
    }

    /// Where a move ends. A wall stops it along one axis, and it goes on along the other. A unit that was placed in
    /// a wall may walk out.
    #[inline]
    pub(crate) fn slide(&self, from: Vec2, to: Vec2) -> Vec2 {
        let (first, last) = (self.cell_at(from), self.cell_at(to));
        if first == last { to } else { self.walk(from, to, first, last) }
    }

    /// Crosses one border at a time, so it cannot slip between two cells that meet at a corner.
    fn walk(&self, from: Vec2, to: Vec2, mut cell: IVec2, mut last: IVec2) -> Vec2 {
        let (start, way, step) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2(), (last - cell).signum());
        let mut end = to;
        while cell != last {
            let borders = self.origin + (cell + step.max(IVec2::ZERO)).as_dvec2() * self.cell;
            let when = (borders - start) / way;
            let axis = usize::from(cell.x == last.x || cell.y != last.y && when.y < when.x);
            let mut next = cell;
            next[axis] += step[axis];
            if !self.is_solid(next) || self.is_solid(cell) {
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
