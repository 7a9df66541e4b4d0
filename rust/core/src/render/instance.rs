//! One instance of a MultiMesh, as `throng.gdshaderinc` reads it.
//!
//! ```text
//! xx  yx  1  x     the third column hands the shader the canvas item's own x axis, for normal maps
//! xy  yy  0  y
//! r   g   b  a     only while something is tinted
//! frame % 1024, frame / 1024, flags, custom      each exact in half precision, but for `custom`
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x4, u32x8, u64x2, u64x4};
use glam::{Affine2, Mat2, Vec2, Vec4};

use super::{Art, Setup};
use crate::storage::flags::{track, unit};
use crate::storage::{Chunk, Pose};

/// The floats in an instance without a colour.
pub const PLAIN: usize = 12;
/// The floats in an instance with one.
pub const TINTED: usize = 16;

/// The bits of the flags lane.
pub mod flag {
    pub const FLIP_H: u32 = 1;
    pub const FLIP_V: u32 = 2;
    pub const CENTERED: u32 = 4;
    pub const FLASH: u32 = 8;
    /// The instance's transform mirrors.
    pub const MIRRORED: u32 = 16;
    /// The frame's corner goes on a whole pixel, after half of one is added for each of the next two.
    pub const SNAP: u32 = 32;
    pub const HALF_X: u32 = 64;
    pub const HALF_Y: u32 = 128;
}

/// A set's cels, blank ones included, fit in this many bits.
pub(super) const CEL_BITS: u32 = 17;
/// The looks of a layer whose rows differ only in flip and flash.
pub(super) const VARIANTS: usize = 4;

/// Which of a layer's [`VARIANTS`] a row shows.
#[inline(always)]
pub(super) fn variant(unit_flags: u16, track_flags: u16) -> u32 {
    u32::from(track_flags & track::FLIP != 0) | u32::from(unit_flags & unit::FLASHING != 0) << 1
}

/// An instance without its unit's position and its cel.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct InstanceTemplate {
    x: Vec4,
    y: Vec4,
    color: Vec4,
    data: Vec4,
}

/// Rounds as the engine does when it snaps transforms to pixels.
#[inline(always)]
pub fn snapped(point: Vec2) -> Vec2 {
    (point + 0.5).floor()
}

/// From a layer's space to its unit's.
#[inline]
pub(super) fn mounted(chunk: &Chunk, pose: &Pose, mirrored: bool, snap: bool) -> Affine2 {
    let (mut mount, mut at) = (chunk.kind.spec().mount, pose.at);
    if mirrored {
        at = Affine2::from_mat2(Mat2::from_diagonal(Vec2::new(-1.0, 1.0))) * at;
    }
    if snap {
        (mount.translation, at.translation) = (snapped(mount.translation), snapped(at.translation));
    }
    mount * at
}

fn linear(color: Vec4) -> Vec4 {
    let channel = |c: f32| if c < 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    color.truncate().map(channel).extend(color.w)
}

/// What the rows of one layer share when they have one pose, flip and flash.
#[derive(Debug, Clone, Copy)]
pub(super) struct Posed {
    /// From the picture's anchor to the unit's space.
    transform: Affine2,
    color: Vec4,
    flags: u32,
    first_frame: u32,
}

impl Posed {
    #[inline]
    pub fn new(chunk: &Chunk, pose: &Pose, art: &Art, variant: u32, setup: &Setup) -> Self {
        let (flip, controlled) = (variant & 1 != 0, chunk.kind.states.is_some());
        let offset = if setup.snap { pose.offset.floor() } else { pose.offset };
        let half = (pose.offset - offset).cmpge(Vec2::splat(0.5));
        let flags = [
            (flip && !controlled, flag::FLIP_H),
            (pose.flip_v, flag::FLIP_V),
            (pose.centered, flag::CENTERED),
            (variant & 2 != 0, flag::FLASH),
            (setup.snap, flag::SNAP),
            (half.x, flag::HALF_X),
            (half.y, flag::HALF_Y),
        ];
        let mut transform = mounted(chunk, pose, flip && controlled, setup.snap);
        transform.translation = transform.transform_point2(offset);
        let flags = flags.iter().fold(0, |all, &(on, bit)| all | (u32::from(on) * bit));
        Self { transform, color: pose.color, flags, first_frame: art.first_frame }
    }

    /// The look of one row.
    #[inline(always)]
    pub fn look(&self, chunk: &Chunk, row: usize, setup: &Setup) -> InstanceTemplate {
        let values = &chunk.rows.values;
        let unit_basis = values.basis.get(row);
        let (basis, origin) = (unit_basis * self.transform.matrix2, unit_basis * self.transform.translation);
        let color = values.tint.get(row) * self.color * Vec4::new(1.0, 1.0, 1.0, chunk.unit(row).opacity());
        let flags = self.flags | (u32::from(basis.determinant() < 0.0) * flag::MIRRORED);
        InstanceTemplate {
            x: Vec4::new(basis.x_axis.x, basis.y_axis.x, 1.0, origin.x),
            y: Vec4::new(basis.x_axis.y, basis.y_axis.y, 0.0, origin.y),
            color: if setup.linear { linear(color) } else { color },
            data: split(self.first_frame).extend(flags as f32).extend(values.custom.get(row)),
        }
    }
}

/// A frame number over two lanes. The sum of two such is still exact in half precision.
#[inline(always)]
pub(super) fn split(frame: u32) -> Vec2 {
    Vec2::new((frame % 1024) as i32 as f32, (frame / 1024) as i32 as f32)
}

impl InstanceTemplate {
    /// The same, moved on to a cel.
    #[inline(always)]
    pub fn showing(self, cel: u32) -> Self {
        Self { data: self.data + split(cel).extend(0.0).extend(0.0), ..self }
    }
}

/// Writes instances.
#[derive(Clone, Copy)]
pub(super) struct InstanceWriter<S: Simd> {
    simd: S,
    /// What positions are counted from, in every pair of lanes.
    origin: f32x8<S>,
    /// Picks x for the first row of a transform, and y for the second.
    axes: u32x8<S>,
}

impl<S: Simd> InstanceWriter<S> {
    #[inline(always)]
    pub fn new(simd: S, origin: Vec2) -> Self {
        let (x, y) = (0x0302_0100, 0x0706_0504);
        // Hidden from the compiler, which would turn one quick shuffle into two slow ones.
        let axes = std::hint::black_box(u32x8::load_array(simd, [x, x, x, x, y, y, y, y]));
        Self { simd, origin: u64x4::splat(simd, bytemuck::cast(origin)).bitcast(), axes }
    }

    /// Writes a look that is on its cel already. `N` is [`PLAIN`] or [`TINTED`].
    #[inline(always)]
    pub fn write<const N: usize>(self, look: &InstanceTemplate, position: &Vec2, out: &mut [f32; N]) {
        self.write_moved_on(look, position, f32x4::splat(self.simd, -0.0), out);
    }

    /// Writes a look, moved on to a cel.
    #[inline(always)]
    pub fn write_cel<const N: usize>(self, look: &InstanceTemplate, position: &Vec2, cel: u32, out: &mut [f32; N]) {
        let lanes = i32x4::splat(self.simd, cel as i32) & i32x4::load_array(self.simd, [1023, 0x7fff_fc00, 0, 0]);
        let scales = f32x4::load_array(self.simd, [1.0, 1.0 / 1024.0, 0.0, 0.0]);
        self.write_moved_on(look, position, lanes.to_float::<f32x4<S>>() * scales, out);
    }

    /// As [`Self::write_cel`], for a cel that was [`split`] beforehand.
    #[inline(always)]
    pub fn write_split<const N: usize>(self, look: &InstanceTemplate, position: &Vec2, cel: &Vec2, out: &mut [f32; N]) {
        self.write_moved_on(look, position, u64x2::load_array(self.simd, [bytemuck::cast(*cel), 0]).bitcast(), out);
    }

    #[inline(always)]
    fn write_moved_on<const N: usize>(
        self,
        look: &InstanceTemplate,
        position: &Vec2,
        cel: f32x4<S>,
        out: &mut [f32; N],
    ) {
        let (simd, [rows, rest]) = (self.simd, bytemuck::cast_ref::<_, [[f32; 8]; 2]>(look));
        let place = u64x4::splat(simd, bytemuck::cast(*position)).bitcast::<f32x8<S>>() - self.origin;
        let place = place.bitcast::<u32x8<S>>().swizzle_dyn_within_blocks(self.axes.to_bytes());
        let last_column = place & u32x8::load_array(simd, [0, 0, 0, !0, 0, 0, 0, !0]);
        (f32x8::load_array_ref(simd, rows) + last_column.bitcast::<f32x8<S>>()).store_slice(&mut out[..8]);
        if N == TINTED {
            out[8..12].copy_from_slice(&rest[..4]);
        }
        (f32x4::from_slice(simd, &rest[4..]) + cel).store_slice(&mut out[N - 4..]);
    }
}

/// Makes the looks of a layer whose rows differ.
pub(super) struct TemplateBuilder<'a> {
    chunk: &'a Chunk,
    layer: usize,
    art: &'a Art,
    setup: &'a Setup,
    /// For the rows that have the layer's shared pose.
    shared: [Posed; VARIANTS],
}

impl<'a> TemplateBuilder<'a> {
    pub fn new(chunk: &'a Chunk, layer: usize, art: &'a Art, setup: &'a Setup) -> Self {
        let pose = &chunk.rows.tracks[layer].pose.shared();
        let shared = std::array::from_fn(|variant| Posed::new(chunk, pose, art, variant as u32, setup));
        Self { chunk, layer, art, setup, shared }
    }

    /// The looks of a chunk whose rows are all alike.
    pub fn variants(&self) -> [InstanceTemplate; VARIANTS] {
        self.shared.map(|posed| posed.look(self.chunk, 0, self.setup))
    }

    /// A row's look, on its cel.
    #[inline(always)]
    pub fn look(&self, row: usize) -> InstanceTemplate {
        let Self { chunk, art, setup, .. } = *self;
        let track = &chunk.rows.tracks[self.layer];
        let variant = variant(chunk.rows.flags[row], track.flags[row]);
        let look = match track.pose.own().get(row) {
            Some(pose) => Posed::new(chunk, pose, art, variant, setup).look(chunk, row, setup),
            None => self.shared[variant as usize].look(chunk, row, setup),
        };
        look.showing(track.frame_index[row])
    }
}
