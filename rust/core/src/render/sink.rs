//! How a draw list hands its sprites to an encoder: in blocks of columns, so that both sides can use vector loops.

use std::ops::Range;

use glam::Vec2;

use super::template::{SpriteCode, Template};
use crate::base::simd::BLOCK;

/// A reader of a [`SpriteBlock`] may copy in steps of this many, and so read past the last sprite.
pub(super) const COPY_STEP: usize = 16;

/// Up to [`BLOCK`] sprites: the positions of their units, and their codes.
pub(super) struct SpriteBlock {
    pub x: [f32; BLOCK + COPY_STEP],
    pub y: [f32; BLOCK + COPY_STEP],
    pub codes: [SpriteCode; BLOCK + COPY_STEP],
}

/// Takes sprites in drawing order.
pub(super) trait SpriteSink {
    /// Some sprites of a block, all with shared templates.
    fn shared(&mut self, block: &SpriteBlock, sprites: Range<usize>);
    /// One sprite with its own template.
    fn own(&mut self, position: Vec2, template: &Template);
}

impl SpriteBlock {
    #[inline(always)]
    pub fn new() -> Self {
        Self { x: [0.0; _], y: [0.0; _], codes: [SpriteCode::default(); _] }
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, position: Vec2, code: SpriteCode) {
        self.x[at] = position.x;
        self.y[at] = position.y;
        self.codes[at] = code;
    }

    #[inline(always)]
    pub fn position(&self, at: usize) -> Vec2 {
        Vec2::new(self.x[at], self.y[at])
    }
}

/// Consecutive sprites of a block.
pub(super) enum Stretch {
    Shared(Range<usize>),
    Own(usize),
}

/// The `drawn` sprites of a block in order, with neighbors that share their templates joined. `own` marks the others.
#[inline(always)]
pub(super) fn stretches(mut drawn: u64, own: u64) -> impl Iterator<Item = Stretch> {
    std::iter::from_fn(move || {
        let start = (drawn != 0).then(|| drawn.trailing_zeros())?;
        let shared = ((drawn & !own) >> start).trailing_ones();
        drawn &= u64::MAX.unbounded_shl(start + shared.max(1));
        let start = start as usize;
        Some(if shared == 0 { Stretch::Own(start) } else { Stretch::Shared(start..start + shared as usize) })
    })
}
