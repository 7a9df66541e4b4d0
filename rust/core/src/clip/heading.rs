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
        Self(self.0 ^ self.flipped_by(way) as u8)
    }

    /// The bits that [`Self::turned`] changes. It works in whole words, as a vector loop over floats does.
    #[inline(always)]
    pub fn flipped_by(self, way: Vec2) -> u32 {
        let (own, Vec2 { x, y }) = (u32::from(self.0), way.abs());
        let bit = |on: bool, bit: u8| u32::from(on) * u32::from(bit);
        let (long, short) = (if x > y { x } else { y }, if x > y { y } else { x });
        // The factors are the tangents of 4, of 45 -/+ 4 and of 22.5 -/+ 4 degrees.
        let signs = (way.x.to_bits() >> 31) * u32::from(LEFT) + (way.y.to_bits() >> 31) * u32::from(UP);
        let decided = bit(x > STILL, LEFT) | bit(y > 0.07 * x, UP);
        let gained = bit(x > y * 1.15, SIDEWAYS) | bit(short > long * 0.499, DIAGONAL);
        let kept = bit(x > y * 0.869, SIDEWAYS) | bit(short > long * 0.335, DIAGONAL);
        (own ^ signs) & decided | !own & gained | own & !kept & u32::from(SIDEWAYS | DIAGONAL)
    }
}
