//! The server's MultiMeshes, and the arrays that they are filled from. Both are kept for a while once unused, because
//! allocating costs far more than uploading.

use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::obj::{EngineBitfield, EngineEnum, IndexEnum};
use godot::prelude::*;
use throng_core::render::{TINTED, capacity_for, capacity_suits};

/// How many frames an unused buffer or array is kept for.
const MAX_IDLE_FRAMES: u32 = 30;

/// A MultiMesh on the rendering server.
pub struct Buffer {
    pub rid: Rid,
    capacity: usize,
    stride: usize,
    visible: usize,
}

impl Buffer {
    fn new(capacity: usize, stride: usize, quad: Rid) -> Self {
        let mut server = RenderingServer::singleton();
        let rid = server.multimesh_create();
        let allocation =
            server.multimesh_allocate_data_ex(rid, capacity as i32, MultimeshTransformFormat::TRANSFORM_2D);
        allocation.color_format(stride == TINTED).custom_data_format(true).done();
        server.multimesh_set_mesh(rid, quad);
        // Without a custom AABB the server scans every instance for one. Culling uses the canvas item's rectangle.
        server.multimesh_set_custom_aabb(rid, Aabb::new(Vector3::splat(-1e9), Vector3::splat(2e9)));
        Self { rid, capacity, stride, visible: capacity }
    }

    pub fn suits(&self, count: usize, stride: usize) -> bool {
        self.stride == stride && capacity_suits(self.capacity, count)
    }

    /// The length of the array that [`Self::upload`] takes.
    pub fn floats(&self) -> usize {
        self.capacity * self.stride
    }

    pub fn upload(&mut self, server: &mut Gd<RenderingServer>, floats: &PackedFloat32Array, count: usize) {
        server.multimesh_set_buffer(self.rid, floats);
        if std::mem::replace(&mut self.visible, count) != count {
            server.multimesh_set_visible_instances(self.rid, count as i32);
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

/// Unused things, each with the number of frames since its last use.
pub struct Pool<T>(Vec<(T, u32)>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pool<T> {
    /// Takes the most recently used that suits, as it is the likeliest to be in cache.
    fn take(&mut self, suits: impl Fn(&T) -> bool) -> Option<T> {
        Some(self.0.remove(self.0.iter().rposition(|(thing, _)| suits(thing))?).0)
    }

    pub fn put(&mut self, thing: T) {
        self.0.push((thing, 0));
    }

    /// Call it once a frame. Drops what has been unused for too long.
    pub fn age(&mut self) {
        self.0.retain_mut(|(_, idle)| {
            *idle += 1;
            *idle <= MAX_IDLE_FRAMES
        });
    }
}

impl Pool<Buffer> {
    pub fn buffer(&mut self, count: usize, stride: usize, quad: &Quad) -> Buffer {
        self.take(|buffer| buffer.suits(count, stride))
            .unwrap_or_else(|| Buffer::new(capacity_for(count), stride, quad.mesh.get_rid()))
    }
}

impl Pool<PackedFloat32Array> {
    pub fn array(&mut self, len: usize) -> PackedFloat32Array {
        self.take(|array| array.len() == len).unwrap_or_else(|| {
            let mut array = PackedFloat32Array::new();
            array.resize(len);
            array
        })
    }
}

/// The mesh of every instance. The throng's flash color is a vertex attribute of it and not a uniform, so that one
/// material can serve many throngs.
pub struct Quad {
    mesh: Gd<ArrayMesh>,
    flash: Option<Color>,
}

impl Default for Quad {
    fn default() -> Self {
        Self { mesh: ArrayMesh::new_gd(), flash: None }
    }
}

impl Quad {
    pub fn set_flash(&mut self, flash: Color) {
        if self.flash.replace(flash) == Some(flash) {
            return;
        }
        let corners = PackedVector2Array::from([Vector2::ZERO, Vector2::DOWN, Vector2::ONE, Vector2::RIGHT]);
        let flashes: PackedFloat32Array = [flash.r, flash.g, flash.b, flash.a].repeat(4).into();
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
        arrays.set(ArrayType::VERTEX.to_index(), &corners.to_variant());
        arrays.set(ArrayType::TEX_UV.to_index(), &corners.to_variant());
        arrays.set(ArrayType::CUSTOM0.to_index(), &flashes.to_variant());
        arrays.set(ArrayType::INDEX.to_index(), &PackedInt32Array::from([0, 1, 2, 0, 2, 3]).to_variant());
        let format = (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
        self.mesh.clear_surfaces();
        self.mesh
            .add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
            .flags(ArrayFormat::from_ord(format))
            .done();
    }
}
