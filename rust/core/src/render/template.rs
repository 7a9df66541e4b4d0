//! Templates: everything about how a sprite looks, but for its unit's position.
//!
//! Most sprites of a layer differ only in frame, flip and flash. They *share* the layer's templates, and each is
//! described by a four-byte [`SpriteCode`]. A sprite that is tinted, turned, scaled or fading gets its *own* template.

use glam::{Affine2, BVec2, Mat2, Vec2, Vec4};

use super::{BatchKey, DrawSettings, LayerStyle, Pages, snapped};
use crate::storage::flags::{track, unit};
use crate::storage::{Chunk, Pose, upright};

/// The shared templates of one layer: plain, flipped, flashing, and both.
pub(super) const VARIANTS: usize = 4;
/// Each shared layer's sprite numbers start at a multiple of this, so that a small table leads from a number to it.
pub(super) const NUMBERS_PER_BLOCK: u32 = 16;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Template {
    /// From the frame's pixels to the throng's axes.
    pub basis: Mat2,
    pub color: Vec4,
    /// From the unit's position to the frame's anchor.
    pub offset: Vec2,
    pub custom: f32,
    /// An index in the shader's frame table: the sprite's frame, or in a shared template the layer's first.
    pub frame: u32,
    /// In a shared template, the page is that of the layer's first frame.
    pub key: BatchKey,
    pub flip_h: bool,
    pub flip_v: bool,
    pub centered: bool,
    pub flashing: bool,
    /// With pixel snapping, `offset` is rounded down. This tells on which axes half a pixel or more was dropped.
    pub dropped_half: BVec2,
}

/// Names a sprite's template and frame.
///
/// ```text
/// shared:  layer (6 bits) | 0 | flashing | flipped | sprite number (23 bits)
/// own:     layer (6 bits) | 1 | index of its template (25 bits)
/// ```
///
/// The layer comes first, so that one unit's sprites sort back to front. See [`SharedTemplates`] for sprite numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct SpriteCode(u32);

impl SpriteCode {
    const NUMBER_BITS: u32 = 23;
    const OWN: u32 = 1 << 25;
    const LAYER_SHIFT: u32 = 26;

    #[inline(always)]
    pub fn shared(layer: usize, number: u32, variant: u32) -> Self {
        Self((layer as u32) << Self::LAYER_SHIFT | variant << Self::NUMBER_BITS | number)
    }

    #[inline(always)]
    pub fn own(layer: usize, index: usize) -> Self {
        Self((layer as u32) << Self::LAYER_SHIFT | Self::OWN | index as u32)
    }

    /// The index of the sprite's own template, if it has one.
    #[inline(always)]
    pub fn own_index(self) -> Option<usize> {
        (self.0 & Self::OWN != 0).then_some((self.0 % Self::OWN) as usize)
    }

    #[inline(always)]
    pub fn number(self) -> u32 {
        self.0 % (1 << Self::NUMBER_BITS)
    }

    #[inline(always)]
    pub fn variant(self) -> u32 {
        (self.0 >> Self::NUMBER_BITS) % VARIANTS as u32
    }
}

/// Which of a layer's [`VARIANTS`] a row shows: 1 if it is flipped, plus 2 if it is flashing.
#[inline(always)]
pub(super) fn variant(unit_flags: u16, track_flags: u16) -> u32 {
    u32::from(track_flags & track::FLIP != 0) | u32::from(unit_flags & unit::FLASHING != 0) << 1
}

/// The templates that the plain rows of one layer share.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct SharedLayer {
    pub variants: [Template; VARIANTS],
    /// The sprite number of its first frame.
    pub first_number: u32,
    pub pages: Pages,
}

/// The shared templates of a draw list. Every frame of every shared layer has a *sprite number*, counted from 0.
#[derive(Debug, Default)]
pub(super) struct SharedTemplates {
    pub layers: Vec<SharedLayer>,
    /// For each [`NUMBERS_PER_BLOCK`] sprite numbers, the index of their layer.
    pub blocks: Vec<u32>,
}

impl SharedTemplates {
    pub fn clear(&mut self) {
        self.layers.clear();
        self.blocks.clear();
    }

    /// Adds a layer, unless it equals one of the last `recent`. Gives the sprite number of its first frame, or `None`
    /// if the numbers have run out.
    pub fn add(&mut self, variants: [Template; VARIANTS], pages: &Pages, frames: usize, recent: usize) -> Option<u32> {
        if let Some(equal) = self.layers.iter().rev().take(recent).find(|layer| layer.variants == variants) {
            return Some(equal.first_number);
        }
        let first_number = self.blocks.len() as u32 * NUMBERS_PER_BLOCK;
        if first_number as usize + frames > 1 << SpriteCode::NUMBER_BITS {
            return None;
        }
        let blocks = frames.div_ceil(NUMBERS_PER_BLOCK as usize);
        self.blocks.extend(std::iter::repeat_n(self.layers.len() as u32, blocks));
        self.layers.push(SharedLayer { variants, first_number, pages: pages.clone() });
        Some(first_number)
    }

    /// The index in [`Self::layers`] of a shared sprite's layer.
    #[inline(always)]
    pub fn layer_of(&self, code: SpriteCode) -> usize {
        self.blocks[(code.number() / NUMBERS_PER_BLOCK) as usize] as usize
    }

    /// The batch key of a shared sprite.
    #[inline]
    pub fn key_of(&self, code: SpriteCode) -> BatchKey {
        let layer = &self.layers[self.layer_of(code)];
        BatchKey { page: layer.pages.of(code.number() - layer.first_number), ..layer.variants[0].key }
    }
}

/// The transform from a layer's space to its unit's. A controller mirrors its layers about its own origin.
#[inline]
pub(super) fn layer_to_unit(chunk: &Chunk, pose: &Pose, mirrored: bool, snap: bool) -> Affine2 {
    let mut controller = chunk.kind.spec().mount;
    let mut layer = pose.at;
    if mirrored {
        layer = Affine2::from_mat2(Mat2::from_diagonal(Vec2::new(-1.0, 1.0))) * layer;
    }
    if snap {
        controller.translation = snapped(controller.translation);
        layer.translation = snapped(layer.translation);
    }
    controller * layer
}

#[inline]
pub(super) fn srgb_to_linear(color: Vec4) -> Vec4 {
    let channel = |c: f32| if c < 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    color.truncate().map(channel).extend(color.w)
}

/// Makes the templates of one layer of one chunk.
pub(super) struct TemplateBuilder<'a> {
    chunk: &'a Chunk,
    layer: usize,
    style: &'a LayerStyle,
    settings: &'a DrawSettings,
    inherits_effects: bool,
    /// The variants of the layer's shared pose, before a unit's rotation, scale and tint.
    posed: [Template; VARIANTS],
}

impl<'a> TemplateBuilder<'a> {
    pub fn new(chunk: &'a Chunk, layer: usize, style: &'a LayerStyle, settings: &'a DrawSettings) -> Self {
        let inherits_effects = chunk.kind.spec().layers[layer].inherit_effects;
        let mut builder = Self { chunk, layer, style, settings, inherits_effects, posed: Default::default() };
        let pose = &chunk.rows.tracks[layer].pose.shared();
        builder.posed = std::array::from_fn(|variant| builder.in_unit_space(pose, variant as u32));
        builder
    }

    /// The templates of the rows that hold each column's shared value.
    pub fn shared(&self) -> [Template; VARIANTS] {
        let values = &self.chunk.rows.values;
        let (basis, tint) = if self.inherits_effects {
            (values.basis.shared(), values.tint.shared() * values.effect_tint.shared())
        } else {
            (upright(values.basis.shared(), values.scale.shared(), values.rotation.shared()), Vec4::ONE)
        };
        self.posed.map(|posed| self.in_throng_space(&posed, basis, tint, values.custom.shared()))
    }

    /// One row's own template. `frame` is counted over the layer's clips.
    #[inline(always)]
    pub fn own(&self, row: usize, frame: u32) -> Template {
        let rows = &self.chunk.rows;
        let track = &rows.tracks[self.layer];
        let variant = variant(rows.flags[row], track.flags[row]);
        let posed = match track.pose.own().get(row) {
            Some(pose) => &self.in_unit_space(pose, variant),
            None => &self.posed[variant as usize],
        };
        let unit = self.chunk.unit(row);
        let (basis, tint) =
            if self.inherits_effects { (unit.basis(), unit.drawn_tint()) } else { (unit.upright_basis(), Vec4::ONE) };
        let template =
            self.in_throng_space(posed, basis, tint * Vec4::new(1.0, 1.0, 1.0, unit.opacity()), unit.custom());
        let key = BatchKey { page: self.style.sheet.pages.of(frame), ..template.key };
        Template { frame: template.frame + frame, key, ..template }
    }

    #[inline]
    fn in_unit_space(&self, pose: &Pose, variant: u32) -> Template {
        let flipped = variant & 1 != 0;
        let has_controller = self.chunk.kind.states.is_some();
        let offset = if self.settings.snap { pose.offset.floor() } else { pose.offset };
        let transform = layer_to_unit(self.chunk, pose, flipped && has_controller, self.settings.snap);
        Template {
            basis: transform.matrix2,
            color: pose.color,
            offset: transform.transform_point2(offset),
            custom: 0.0,
            frame: self.style.sheet.first_frame,
            key: BatchKey { material: self.style.material, page: self.style.sheet.pages.of(0) },
            flip_h: flipped && !has_controller,
            flip_v: pose.flip_v,
            centered: pose.centered,
            flashing: variant & 2 != 0 && self.inherits_effects,
            dropped_half: (pose.offset - offset).cmpge(Vec2::splat(0.5)),
        }
    }

    #[inline(always)]
    fn in_throng_space(&self, posed: &Template, basis: Mat2, tint: Vec4, custom: f32) -> Template {
        let color = tint * posed.color;
        Template {
            basis: basis * posed.basis,
            color: if self.settings.linear { srgb_to_linear(color) } else { color },
            offset: basis * posed.offset,
            custom,
            ..*posed
        }
    }
}
