//! Encodes sprites as MultiMesh instances. Only this file and `throng.gdshaderinc` know their layout:
//!
//! ```text
//! xx  yx  1  x     the transform. Its third column hands the shader the canvas item's x axis, for normal maps
//! xy  yy  0  y
//! r   g   b  a     only while something is tinted
//! frame % 1024, frame / 1024, flags, custom      the custom data. All but `custom` are exact as half floats
//! ```

use glam::{Vec2, Vec4};

use super::draw_list::SpriteSink;
use super::template::{SharedTemplates, SpriteCode, Template, VARIANTS};
use super::{Batch, DrawList};
use crate::base::simd::vectorised;
use crate::base::threads;
use crate::storage::Storage;

/// The floats in an instance without a color.
pub const PLAIN: usize = 12;
/// The floats in an instance with one.
pub const TINTED: usize = 16;

/// The bits of the flags in the custom data.
pub mod flag {
    pub const FLIP_H: u32 = 1;
    pub const FLIP_V: u32 = 2;
    pub const CENTERED: u32 = 4;
    pub const FLASH: u32 = 8;
    /// The instance's transform mirrors.
    pub const MIRRORED: u32 = 16;
    /// The frame's corner is snapped to a pixel.
    pub const SNAP: u32 = 32;
    /// Half a pixel is added on this axis before snapping.
    pub const HALF_X: u32 = 64;
    pub const HALF_Y: u32 = 128;
}

/// An instance whose unit is at the origin.
#[derive(Debug, Clone, Copy)]
struct Instance {
    x: Vec4,
    y: Vec4,
    color: Vec4,
    data: Vec4,
}

impl Instance {
    #[inline(always)]
    fn new(template: &Template, snap: bool) -> Self {
        let Template { basis, offset, .. } = *template;
        let flags = [
            (template.flip_h, flag::FLIP_H),
            (template.flip_v, flag::FLIP_V),
            (template.centered, flag::CENTERED),
            (template.flashing, flag::FLASH),
            (basis.determinant() < 0.0, flag::MIRRORED),
            (snap, flag::SNAP),
            (template.dropped_half.x, flag::HALF_X),
            (template.dropped_half.y, flag::HALF_Y),
        ];
        let flags: u32 = flags.iter().map(|&(on, bit)| u32::from(on) * bit).sum();
        Self {
            x: Vec4::new(basis.x_axis.x, basis.y_axis.x, 1.0, offset.x),
            y: Vec4::new(basis.x_axis.y, basis.y_axis.y, 0.0, offset.y),
            color: template.color,
            data: split_frame(template.frame) + Vec4::new(0.0, 0.0, flags as f32, template.custom),
        }
    }

    /// `N` is [`PLAIN`] or [`TINTED`]. `frames_on` is added to the frame.
    #[inline(always)]
    fn write<const N: usize>(&self, position: Vec2, frames_on: u32, out: &mut [f32; N]) {
        (self.x + Vec4::new(0.0, 0.0, 0.0, position.x)).write_to_slice(&mut out[..4]);
        (self.y + Vec4::new(0.0, 0.0, 0.0, position.y)).write_to_slice(&mut out[4..8]);
        if N == TINTED {
            self.color.write_to_slice(&mut out[8..12]);
        }
        (self.data + split_frame(frames_on)).write_to_slice(&mut out[N - 4..]);
    }
}

/// Spreads a frame index over two floats. The sum of two such pairs is still exact as half floats.
#[inline(always)]
fn split_frame(frame: u32) -> Vec4 {
    Vec4::new((frame % 1024) as i32 as f32, (frame / 1024) as i32 as f32, 0.0, 0.0)
}

/// Writes the batches of a draw list.
#[derive(Debug, Default)]
pub struct Encoder {
    /// For each shared layer, the instances of its variants.
    shared: Vec<[Instance; VARIANTS]>,
    stride: usize,
    threads: usize,
}

impl Encoder {
    /// Must follow each build of the list.
    pub fn prepare(&mut self, list: &DrawList) {
        let layers = &list.shared.layers;
        self.shared.clear();
        self.shared.extend(layers.iter().map(|layer| layer.variants.map(|it| Instance::new(&it, list.settings.snap))));
        let tinted = layers.iter().any(|layer| layer.variants[0].color != Vec4::ONE)
            || list.chunks.iter().any(|drawn| drawn.tinted);
        self.stride = if tinted { TINTED } else { PLAIN };
        // A shared sprite is written about as quickly as it would pass between two cores' caches, so it counts for less.
        let work = list.own_count + (list.len() - list.own_count) / 5;
        self.threads = threads::choose(list.settings.max_threads, work);
    }

    /// The floats in an instance: [`PLAIN`] or [`TINTED`].
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// How many threads are worth putting on [`Self::write`].
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Writes a batch to the start of `out`, relative to the batch's origin. `storage` is what the list was built
    /// from, unchanged. A list with a sort axis does not read it.
    pub fn write(&self, list: &DrawList, storage: &Storage, batch: &Batch, out: &mut [f32]) {
        match self.stride {
            TINTED => write::<TINTED>(self, list, storage, batch, out.as_chunks_mut().0),
            _ => write::<PLAIN>(self, list, storage, batch, out.as_chunks_mut().0),
        }
    }
}

vectorised! {
    fn write<const N: usize>(encoder: &Encoder, list: &DrawList, storage: &Storage, batch: &Batch, out: &mut [[f32; N]]) {
        let mut writer = InstanceWriter::<N> {
            templates: &list.shared,
            shared: &encoder.shared,
            origin: batch.origin,
            snap: list.settings.snap,
            out: out.iter_mut(),
        };
        list.visit(storage, batch.sprites.clone(), &mut writer);
    }
}

struct InstanceWriter<'a, const N: usize> {
    templates: &'a SharedTemplates,
    shared: &'a [[Instance; VARIANTS]],
    origin: Vec2,
    snap: bool,
    out: std::slice::IterMut<'a, [f32; N]>,
}

impl<const N: usize> SpriteSink for InstanceWriter<'_, N> {
    #[inline(always)]
    fn shared(&mut self, sprites: impl Iterator<Item = (Vec2, SpriteCode)>) {
        for ((position, code), out) in sprites.zip(&mut self.out) {
            let layer = self.templates.layer_of(code);
            let frame = code.number() - self.templates.layers[layer].first_number;
            self.shared[layer][code.variant() as usize].write(position - self.origin, frame, out);
        }
    }

    #[inline(always)]
    fn own(&mut self, position: Vec2, template: &Template) {
        if let Some(out) = self.out.next() {
            Instance::new(template, self.snap).write(position - self.origin, 0, out);
        }
    }
}
