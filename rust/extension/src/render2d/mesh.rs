//! The mesh that a throng's instances draw. [`Layout::mesh_uvs`] tells what it carries to the shader.

use glam::Mat2;
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh};
use godot::obj::{EngineBitfield, EngineEnum, IndexEnum};
use godot::prelude::*;
use throng_core::render::Layout;

use crate::support::convert::ToEngine;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MeshData {
    pub layout: Layout,
    pub snap: bool,
    /// Where the throng's templates begin in the template table.
    pub first_block: usize,
    pub flash_color: Color,
    /// From the throng's space to its canvas.
    pub item_basis: Mat2,
}

pub struct QuadMesh {
    mesh: Gd<ArrayMesh>,
    data: Option<MeshData>,
}

impl Default for QuadMesh {
    fn default() -> Self {
        Self { mesh: ArrayMesh::new_gd(), data: None }
    }
}

impl QuadMesh {
    pub fn resource(&self) -> Gd<Mesh> {
        self.mesh.clone().upcast()
    }

    /// What it was last built from.
    pub fn data(&self) -> Option<MeshData> {
        self.data
    }

    /// Builds the mesh again if `data` has changed.
    pub fn update(&mut self, data: MeshData) {
        if self.data.replace(data) == Some(data) {
            return;
        }
        let uvs: PackedVector2Array =
            data.layout.mesh_uvs(data.snap, data.first_block).iter().map(|uv| uv.engine()).collect();
        // The shader ignores these. As they are 3D, baking a navigation region does not take the mesh for an obstacle.
        let vertices: PackedVector3Array = uvs.as_slice().iter().map(|uv| Vector3::new(uv.x, uv.y, 0.0)).collect();
        let quads = (0..uvs.len() as i32).step_by(4);
        let indices: PackedInt32Array =
            quads.flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner)).collect();
        let for_each_vertex = |values: [f32; 4]| PackedFloat32Array::from(values.repeat(uvs.len())).to_variant();
        let Color { r, g, b, a } = data.flash_color;

        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
        arrays.set(ArrayType::VERTEX.to_index(), &vertices.to_variant());
        arrays.set(ArrayType::TEX_UV.to_index(), &uvs.to_variant());
        arrays.set(ArrayType::CUSTOM0.to_index(), &for_each_vertex([r, g, b, a]));
        arrays.set(ArrayType::CUSTOM1.to_index(), &for_each_vertex(data.item_basis.to_cols_array()));
        arrays.set(ArrayType::INDEX.to_index(), &indices.to_variant());
        let floats = ArrayCustomFormat::RGBA_FLOAT.ord() as u64;
        let format = floats << ArrayFormat::CUSTOM0_SHIFT.ord() | floats << ArrayFormat::CUSTOM1_SHIFT.ord();
        self.mesh.clear_surfaces();
        self.mesh
            .add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
            .flags(ArrayFormat::from_ord(format))
            .done();
    }
}
