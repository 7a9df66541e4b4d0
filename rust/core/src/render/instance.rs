//! Encodes sprites as MultiMesh instances. Only this file and `throng.gdshaderinc` know their layout.
//!
//! An instance has a transform of two rows, and four *lanes* of custom data. In the [`Layout::Grouped`] layout it
//! holds either a *group* of up to four sprites with shared templates, 12 bytes each:
//!
//! ```text
//! x0-x3  x1-x3  x2-x3  x3     the positions, three of them relative to the last
//! y0-y3  y1-y3  y2-y3  y3
//! lane0  lane1  lane2  lane3  each 2 * sprite number + flashing, negative if flipped; 0 for no sprite
//! ```
//!
//! or a *single* sprite with its own template, whose y axis is `k` times its x axis turned by a quarter:
//!
//! ```text
//! xx  k  g  x
//! xy  r  b  y
//! head  tail  alpha  custom
//! ```
//!
//! The wide layouts have one sprite to an instance, with any transform:
//!
//! ```text
//! xx  yx  0  x
//! xy  yy  0  y
//! r   g   b  a                only in [`Layout::WideTinted`]
//! head  tail  1  custom
//! ```
//!
//! `head` holds the flags and the frame's high bits, and is negative if the sprite is flipped. `tail` holds the frame's
//! low bits, and is negative if it is flashing.
//!
//! The Compatibility renderer stores lanes as half floats, so a whole number is stored as the half float that has that
//! number as its bits: see [`lane`].
//!
//! The shader finds a sprite number's frame and template in the [`super::TemplateTable`]: see [`table_record`].

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use glam::{BVec4A, Mat2, Vec2, Vec4, Vec4Swizzles};

use super::sink::{Mixed, SpriteSink};
use super::template::{NUMBERS_PER_BLOCK, SharedTemplates, SpriteCode, Template};
use super::{Batch, DrawList};
use crate::base::simd::{bits_below, ones, vectorised};
use crate::base::threads;
use crate::storage::Storage;

/// The sprites in a group.
const GROUP: usize = 4;
/// The most instances in a batch. Its buffer is then still in cache when it is uploaded.
const BATCH_INSTANCES: usize = 4096;
/// A first lane of at least this marks a single sprite. It is the half floats' highest exponent.
const HEAD: u32 = 29 << 10;
/// The bits of a frame that go in `tail`.
const TAIL_BITS: u32 = 14;
/// The sprite numbers that a group's lane can hold.
const GROUP_NUMBERS: usize = HEAD as usize / 2;
/// Units further apart than this many pixels are not grouped, as the differences of their positions would be coarse.
const MAX_GROUP_SPREAD: f32 = 65_536.0;
/// The words of one template in the table.
const RECORD_WORDS: usize = 12;
/// The words of one block of sprite numbers in the table: its template unflipped, then flipped.
pub(super) const BLOCK_WORDS: usize = 2 * RECORD_WORDS;

/// The flags of a template. A `head` holds those below `FLIP_H`.
mod flag {
    pub const FLIP_V: u32 = 1;
    pub const CENTERED: u32 = 2;
    /// Half a pixel is added on this axis before the frame's corner is snapped.
    pub const HALF_X: u32 = 4;
    pub const HALF_Y: u32 = 8;
    pub const FLIP_H: u32 = 16;
    /// In the table: the template flashes when its lane says so.
    pub const FLASH: u32 = 32;
    /// In the table: the color is not white, or the custom value not 0. Otherwise the shader need not read them.
    pub const COLORED: u32 = 64;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Grouped,
    Wide,
    WideTinted,
}

impl Layout {
    /// Whether the MultiMesh has instance colors.
    pub fn has_colors(self) -> bool {
        self == Self::WideTinted
    }

    /// The floats in an instance.
    pub fn stride(self) -> usize {
        if self.has_colors() { 16 } else { 12 }
    }

    /// The most sprites in a batch.
    pub fn batch_sprites(self) -> usize {
        BATCH_INSTANCES * if self == Self::Grouped { GROUP } else { 1 }
    }

    /// The most instances that a batch can take.
    pub fn max_instances(self, batch: &Batch) -> usize {
        let shared = batch.sprites.len() - batch.own_count;
        match self {
            // Each single may leave the group before it with one sprite.
            Self::Grouped => batch.own_count + shared.min((shared + (GROUP - 1) * batch.own_count).div_ceil(GROUP)),
            Self::Wide | Self::WideTinted => batch.sprites.len(),
        }
    }

    /// The UVs of the mesh, four for each quad. Beside its corner, each tells the shader which sprite of the instance
    /// the quad draws, whether transforms are snapped, and where the throng's templates begin in the table.
    ///
    /// The mesh also has the flash color in `CUSTOM0`, and the basis of the canvas item in `CUSTOM1`. None of this is
    /// in uniforms, so that one material can serve many throngs.
    pub fn mesh_uvs(self, snap: bool, first_block: usize) -> Vec<Vec2> {
        let slots = if self == Self::Grouped { 0..GROUP } else { GROUP..GROUP + 1 };
        let quad = |slot: usize| {
            let data = Vec2::new((slot + 8 * usize::from(snap)) as f32, first_block as f32);
            [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|corner| corner + 2.0 * data)
        };
        slots.flat_map(quad).collect()
    }
}

/// The float that equals the `number`th normal half float. There are 30 * 1024 of them.
#[inline(always)]
fn lane(number: u32, negative: bool) -> f32 {
    const SMALLEST_HALF: u32 = 113 << 23;
    f32::from_bits((SMALLEST_HALF + (number << 13)) | u32::from(negative) << 31)
}

/// The lane of a shared sprite in a group.
#[inline(always)]
fn group_lane(code: SpriteCode) -> f32 {
    lane(code.number() << 1 | code.variant() >> 1, code.variant() & 1 != 0)
}

/// The flags that a `head` holds.
#[inline(always)]
fn head_flags(template: &Template) -> u32 {
    (u32::from(template.flip_v) * flag::FLIP_V)
        | (u32::from(template.centered) * flag::CENTERED)
        | (u32::from(template.dropped_half.x) * flag::HALF_X)
        | (u32::from(template.dropped_half.y) * flag::HALF_Y)
}

#[inline(always)]
fn head_and_tail(template: &Template, frame: u32) -> [f32; 2] {
    let head = HEAD | head_flags(template) << 6 | frame >> TAIL_BITS;
    [lane(head, template.flip_h), lane(frame % (1 << TAIL_BITS), template.flashing)]
}

/// A shared template as the table holds it, for the block of sprite numbers that begins at `frame`:
///
/// ```text
/// flags << 20 | frame,  offset (2 floats),  basis (4),  color (4),  custom
/// ```
fn table_record(template: &Template, frame: u32) -> [u32; RECORD_WORDS] {
    let Template { offset, basis, color, custom, .. } = *template;
    let flags = head_flags(template)
        | (u32::from(template.flip_h) * flag::FLIP_H)
        | (u32::from(template.flashing) * flag::FLASH)
        | (u32::from(color != Vec4::ONE || custom != 0.0) * flag::COLORED);
    let [xx, xy, yx, yy] = basis.to_cols_array();
    let floats = [0.0, offset.x, offset.y, xx, xy, yx, yy, color.x, color.y, color.z, color.w, custom];
    let mut record = floats.map(f32::to_bits);
    record[0] = flags << 20 | frame;
    record
}

/// Whether a single can hold this basis: its axes are at right angles.
fn fits_single(basis: Mat2) -> bool {
    basis.x_axis.dot(basis.y_axis).abs() <= 1e-6 * basis.determinant().abs()
}

/// Writes the batches of a draw list.
#[derive(Debug, Default)]
pub struct Encoder {
    layout: Layout,
    table_words: Vec<u32>,
    threads: usize,
}

impl Encoder {
    /// Chooses the layout. It must follow each build of the list, with the same `storage`.
    ///
    /// `item_basis` is from the throng's space to its canvas. The grouped layout needs it exactly, so `None` rules that
    /// layout out.
    pub fn prepare(&mut self, list: &DrawList, storage: &Storage, item_basis: Option<Mat2>) {
        let shared = &list.shared;
        let is_tinted = || shared.layers.iter().any(|layer| layer.variants[0].color != Vec4::ONE) || list.own_tinted;
        self.table_words.clear();
        self.layout = if item_basis.is_some_and(|basis| can_group(list, storage, basis)) {
            write_table_words(shared, &mut self.table_words);
            Layout::Grouped
        } else if is_tinted() {
            Layout::WideTinted
        } else {
            Layout::Wide
        };
        // A shared sprite is written about as quickly as it would pass between two cores' caches, so it counts for less.
        let work = list.own_count + (list.len() - list.own_count) / 5;
        self.threads = threads::choose(list.settings.max_threads, work);
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// What the [`super::TemplateTable`] must hold for the batches to be drawn.
    pub fn table_words(&self) -> &[u32] {
        &self.table_words
    }

    /// How many threads are worth putting on [`Self::write`].
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Writes a batch to the start of `out`, relative to the batch's origin, and gives the number of instances.
    /// `storage` is what the list was built from, unchanged. A list with a sort axis does not read it.
    pub fn write(&self, list: &DrawList, storage: &Storage, batch: &Batch, out: &mut [f32]) -> usize {
        match self.layout {
            Layout::Grouped => write_grouped(list, storage, batch, out.as_chunks_mut().0),
            Layout::Wide => write_wide::<12>(list, storage, batch, out.as_chunks_mut().0),
            Layout::WideTinted => write_wide::<16>(list, storage, batch, out.as_chunks_mut().0),
        }
    }
}

fn can_group(list: &DrawList, storage: &Storage, item_basis: Mat2) -> bool {
    let spread = (item_basis.abs() * list.position_bounds.size()).max_element();
    // With more singles than this, groups save few bytes, and each single still costs the GPU four quads.
    list.own_count <= list.len() / 4
        && list.shared.blocks.len() * NUMBERS_PER_BLOCK as usize <= GROUP_NUMBERS
        && item_basis.determinant().is_normal()
        && (list.is_empty() || spread <= MAX_GROUP_SPREAD)
        && !list.any_own_basis(storage, |basis| !fits_single(basis))
}

fn write_table_words(shared: &SharedTemplates, words: &mut Vec<u32>) {
    for (first_number, &layer) in (0..).step_by(NUMBERS_PER_BLOCK as usize).zip(&shared.blocks) {
        let layer = &shared.layers[layer as usize];
        // These are the flashing variants, which tell whether the layer flashes at all.
        for template in &layer.variants[2..] {
            words.extend(table_record(template, template.frame + first_number - layer.first_number));
        }
    }
}

vectorised! {
    fn write_grouped(list: &DrawList, storage: &Storage, batch: &Batch, out: &mut [[f32; 12]]) -> usize {
        let mut writer = GroupWriter { open: OpenGroup::default(), origin: batch.origin, out, written: 0 };
        list.visit(storage, batch.sprites.clone(), &mut writer);
        writer.close_group();
        writer.written
    }
}

/// The instance for the first `len` of four sprites. Its other slots are empty.
#[inline(always)]
fn group(positions: &[Vec2; GROUP], codes: &[SpriteCode; GROUP], len: u32, origin: Vec2, out: &mut [f32; 12]) {
    #[inline(always)]
    fn rows<S: Simd>(simd: S, positions: &[Vec2; GROUP]) -> [Vec4; 2] {
        let [first, second] = bytemuck::cast_ref::<_, [[f32; 4]; 2]>(positions);
        let first = f32x4::load_array_ref(simd, first);
        let second = f32x4::load_array_ref(simd, second);
        [Vec4::from_array(first.unzip_low(second).to_array()), Vec4::from_array(first.unzip_high(second).to_array())]
    }
    let is_last = BVec4A::new(false, false, false, true);
    let [x, y] = dispatch!(Level::baseline(), simd => rows(simd, positions));
    (x - Vec4::select(is_last, Vec4::splat(origin.x), x.wwww())).write_to_slice(&mut out[..4]);
    (y - Vec4::select(is_last, Vec4::splat(origin.y), y.wwww())).write_to_slice(&mut out[4..8]);
    let is_used = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat(len as f32));
    let lanes = Vec4::from_array(std::array::from_fn(|slot| group_lane(codes[slot])));
    Vec4::select(is_used, lanes, Vec4::ZERO).write_to_slice(&mut out[8..]);
}

/// The instance for a sprite with its own template.
#[inline(always)]
fn single(position: Vec2, template: &Template, origin: Vec2) -> [f32; 12] {
    let Template { basis, color, custom, .. } = *template;
    let x_axis = basis.x_axis;
    let k = basis.determinant() / x_axis.length_squared().max(f32::MIN_POSITIVE);
    let at = position - origin + template.offset;
    let [head, tail] = head_and_tail(template, template.frame);
    [x_axis.x, k, color.y, at.x, x_axis.y, color.x, color.z, at.y, head, tail, color.w, custom]
}

/// Writes a group for each four sprites. It is kept out of line, so that its loop has the registers to itself.
#[inline(never)]
fn write_groups(positions: &[[Vec2; GROUP]], codes: &[[SpriteCode; GROUP]], origin: Vec2, out: &mut [[f32; 12]]) {
    for ((positions, codes), out) in positions.iter().zip(codes).zip(out) {
        group(positions, codes, GROUP as u32, origin, out);
    }
}

/// A bit for the first sprite of each group, when each stretch of the `shared` sprites is cut into groups.
#[inline(always)]
fn group_starts(shared: u64) -> u64 {
    let mut starts = shared & !(shared << 1);
    // Those whose stretch goes back at least `distance` sprites.
    let mut continued = shared & shared << 1 & shared << 2 & shared << 3 & shared << 4;
    for distance in [4, 8, 16, 32] {
        starts |= starts << distance & continued;
        continued &= continued << distance;
    }
    starts
}

/// Fewer sprites than fill a group, which wait for more.
#[derive(Default)]
struct OpenGroup {
    positions: [Vec2; GROUP],
    codes: [SpriteCode; GROUP],
    len: usize,
}

impl OpenGroup {
    /// Takes as many of the sprites as it has room for, and gives their number.
    #[inline(always)]
    fn take(&mut self, positions: &[Vec2], codes: &[SpriteCode]) -> usize {
        let taken = positions.len().min(GROUP - self.len);
        for at in (0..GROUP - 1).filter(|&at| at < taken) {
            self.positions[(self.len + at) % GROUP] = positions[at];
            self.codes[(self.len + at) % GROUP] = codes[at];
        }
        self.len += taken;
        taken
    }
}

struct GroupWriter<'a> {
    open: OpenGroup,
    origin: Vec2,
    out: &'a mut [[f32; 12]],
    written: usize,
}

impl GroupWriter<'_> {
    /// Writes the open group, if it has any sprite, with its other slots empty.
    #[inline(always)]
    fn close_group(&mut self) {
        let OpenGroup { mut positions, codes, len } = std::mem::take(&mut self.open);
        if len == 0 {
            return;
        }
        for slot in 1..GROUP {
            positions[slot] = if slot < len { positions[slot] } else { positions[0] };
        }
        group(&positions, &codes, len as u32, self.origin, &mut self.out[self.written]);
        self.written += 1;
    }
}

impl SpriteSink for GroupWriter<'_> {
    #[inline(always)]
    fn shared(&mut self, positions: &[Vec2], codes: &[SpriteCode]) {
        let taken = if self.open.len > 0 { self.open.take(positions, codes) } else { 0 };
        if self.open.len == GROUP {
            self.close_group();
        }
        let (positions, last_positions) = positions[taken..].as_chunks();
        let (codes, last_codes) = codes[taken..].as_chunks();
        write_groups(positions, codes, self.origin, &mut self.out[self.written..][..positions.len()]);
        self.written += positions.len();
        self.open.take(last_positions, last_codes);
    }

    #[inline(always)]
    fn own(&mut self, position: Vec2, template: &Template) {
        self.close_group();
        self.out[self.written] = single(position, template, self.origin);
        self.written += 1;
    }

    /// From the first single to the last, it writes all the singles and then all the groups, since a branch on which
    /// comes next would often be mispredicted.
    #[inline(always)]
    fn mixed(&mut self, sprites: Mixed) {
        let Mixed { positions, codes, own, .. } = sprites;
        // Four sprites are read for every group, so none may start near the end.
        let singles = own & bits_below(codes.len().saturating_sub(GROUP - 2));
        let (first, end) = (singles.trailing_zeros() as usize % 64, 64 - singles.leading_zeros() as usize);
        self.shared(&positions[..first], &codes[..first]);
        if singles != 0 {
            self.close_group();
        }
        let shared = bits_below(end) & !bits_below(first) & !singles;
        let starts = group_starts(shared);
        let out = &mut self.out[self.written..];
        let instance = |at: usize| ((starts | singles) & bits_below(at)).count_ones() as usize;
        for at in ones(singles) {
            out[instance(at)] = single(positions[at], sprites.template(at), self.origin);
        }
        for at in ones(starts) {
            if let (Some(positions), Some(codes)) = (positions[at..].first_chunk(), codes[at..].first_chunk()) {
                group(positions, codes, (shared >> at).trailing_ones(), self.origin, &mut out[instance(at)]);
            }
        }
        self.written += instance(end);
        sprites.visit(end..codes.len(), self);
    }
}

vectorised! {
    fn write_wide<const STRIDE: usize>(
        list: &DrawList,
        storage: &Storage,
        batch: &Batch,
        out: &mut [[f32; STRIDE]],
    ) -> usize {
        let mut writer = WideWriter { shared: &list.shared, origin: batch.origin, out: out.iter_mut() };
        list.visit(storage, batch.sprites.clone(), &mut writer);
        batch.sprites.len()
    }
}

struct WideWriter<'a, const STRIDE: usize> {
    shared: &'a SharedTemplates,
    origin: Vec2,
    out: std::slice::IterMut<'a, [f32; STRIDE]>,
}

impl<const STRIDE: usize> WideWriter<'_, STRIDE> {
    #[inline(always)]
    fn write(&mut self, position: Vec2, template: &Template, frame: u32) {
        let Some(out) = self.out.next() else { return };
        let [xx, xy, yx, yy] = template.basis.to_cols_array();
        let at = position - self.origin + template.offset;
        let [head, tail] = head_and_tail(template, frame);
        out[..8].copy_from_slice(&[xx, yx, 0.0, at.x, xy, yy, 0.0, at.y]);
        if STRIDE == Layout::WideTinted.stride() {
            template.color.write_to_slice(&mut out[8..12]);
        }
        out[STRIDE - 4..].copy_from_slice(&[head, tail, 1.0, template.custom]);
    }
}

impl<const STRIDE: usize> SpriteSink for WideWriter<'_, STRIDE> {
    #[inline(always)]
    fn shared(&mut self, positions: &[Vec2], codes: &[SpriteCode]) {
        for (&position, &code) in positions.iter().zip(codes) {
            let layer = &self.shared.layers[self.shared.layer_of(code)];
            let template = &layer.variants[code.variant() as usize];
            self.write(position, template, template.frame + code.number() - layer.first_number);
        }
    }

    #[inline(always)]
    fn own(&mut self, position: Vec2, template: &Template) {
        self.write(position, template, template.frame);
    }
}
