//! How a draw list hands its sprites to an encoder: in slices, so that both sides can use vector loops.

use std::ops::Range;

use glam::Vec2;

use super::template::{SpriteCode, Template};

/// Takes sprites in drawing order.
pub(super) trait SpriteSink {
    /// Sprites with shared templates: the positions of their units, and as many codes.
    fn shared(&mut self, positions: &[Vec2], codes: &[SpriteCode]);
    /// One sprite with its own template.
    fn own(&mut self, position: Vec2, template: &Template);
}

/// Consecutive sprites among up to 64.
pub(super) enum Stretch {
    Shared(Range<usize>),
    Own(usize),
}

/// The `drawn` sprites in order, with neighbors that share their templates joined. `own` marks the others.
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
