//! How a draw list hands its sprites to an encoder: in slices, so that both sides can use vector loops.

use std::ops::Range;

use glam::Vec2;

use super::template::{SpriteCode, Template};
use crate::base::simd::bits_below;

/// Takes sprites in drawing order.
pub(super) trait SpriteSink {
    /// Sprites with shared templates: the positions of their units, and as many codes.
    fn shared(&mut self, positions: &[Vec2], codes: &[SpriteCode]);
    /// One sprite with its own template.
    fn own(&mut self, position: Vec2, template: &Template);

    #[inline(always)]
    fn mixed(&mut self, sprites: Mixed) {
        sprites.visit(0..sprites.codes.len(), self);
    }
}

/// Up to 64 consecutive sprites, of which some have their own template.
#[derive(Clone, Copy)]
pub(super) struct Mixed<'a> {
    pub positions: &'a [Vec2],
    pub codes: &'a [SpriteCode],
    /// A bit for each of those.
    pub own: u64,
    /// By [`SpriteCode::own_index`].
    pub templates: &'a [Template],
}

impl Mixed<'_> {
    /// The template of a sprite that has its own.
    #[inline(always)]
    pub fn template(&self, at: usize) -> &Template {
        &self.templates[self.codes[at].own_index().unwrap_or_default()]
    }

    /// Hands some of them to `sink`, a stretch at a time.
    #[inline(always)]
    pub fn visit(self, sprites: Range<usize>, sink: &mut (impl SpriteSink + ?Sized)) {
        for stretch in stretches(bits_below(sprites.end) & !bits_below(sprites.start), self.own) {
            match stretch {
                Stretch::Shared(shared) => sink.shared(&self.positions[shared.clone()], &self.codes[shared]),
                Stretch::Own(at) => sink.own(self.positions[at], self.template(at)),
            }
        }
    }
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
