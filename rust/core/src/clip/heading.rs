//! Which way a unit faces, in four bits that serve clips of 2, 4 and 8 directions alike.

use glam::Vec2;

/// A velocity or a sideways part no longer than this counts as none.
pub(crate) const STILL: f32 = 0.01;

/// The default faces down, and was last turned right.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Heading(pub u8);

const LEFT: u8 = 1;
const UP: u8 = 2;
const SIDEWAYS: u8 = 4;
const DIAGONAL: u8 = 8;

impl Heading {
    pub const COUNT: usize = 16;

    /// The side that it last pointed to.
    pub fn left(self) -> bool {
        self.0 & LEFT != 0
    }

    /// Whether it last pointed up rather than down.
    pub fn up(self) -> bool {
        self.0 & UP != 0
    }

    /// Of four directions, whether it is left or right.
    pub fn sideways(self) -> bool {
        self.0 & SIDEWAYS != 0
    }

    /// Of eight directions, whether it is a diagonal.
    pub fn diagonal(self) -> bool {
        self.0 & DIAGONAL != 0
    }

    /// The heading after pointing along `way`. A border must be passed by 4 degrees, so that a unit on it does not flicker.
    #[inline]
    pub fn turned(self, way: Vec2) -> Self {
        let Vec2 { x, y } = way.abs();
        let left = if x > STILL { way.x < 0.0 } else { self.left() };
        // The factors are the tangents of 4, of 45 -/+ 4 and of 22.5 -/+ 4 degrees.
        let up = if y > 0.07 * x { way.y < 0.0 } else { self.up() };
        let sideways = x > y * if self.sideways() { 0.869 } else { 1.15 };
        let diagonal = x.min(y) > x.max(y) * if self.diagonal() { 0.335 } else { 0.499 };
        let bit = |on: bool, bit: u8| u8::from(on) * bit;
        Self(bit(left, LEFT) | bit(up, UP) | bit(sideways, SIDEWAYS) | bit(diagonal, DIAGONAL))
    }
}
