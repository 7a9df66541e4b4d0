//! MultiMeshes, and the way that instances are uploaded to them.
//!
//! On Forward+ and Mobile, instances are written through the rendering device. Once any viewport wants motion vectors
//! (TAA, FSR2), `multimesh_set_buffer` there alternates between two halves of the buffer, of which 2D reads only the
//! first.

use crate::support::device::rendering_device;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{Mesh, MultiMesh, RenderingDevice, RenderingServer};
use godot::prelude::*;
use throng_core::render::{Layout, capacity_for, capacity_suits};

/// An array of instances, of the type that the upload takes.
pub enum InstanceArray {
    Floats(PackedFloat32Array),
    Bytes(PackedByteArray),
}

impl InstanceArray {
    /// How many floats it holds.
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(floats) => floats.len(),
            Self::Bytes(bytes) => bytes.len() / size_of::<f32>(),
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [f32] {
        match self {
            Self::Floats(floats) => floats.as_mut_slice(),
            Self::Bytes(bytes) => bytemuck::cast_slice_mut(bytes.as_mut_slice()),
        }
    }
}

pub struct Buffer {
    pub multimesh: Gd<MultiMesh>,
    pub rid: Rid,
    /// The rendering device and the MultiMesh's buffer on it, on the renderers that have one.
    device_buffer: Option<(Gd<RenderingDevice>, Rid)>,
    capacity: usize,
    has_colors: bool,
    floats: usize,
}

impl Buffer {
    /// A buffer for about `instances` instances.
    pub fn new(instances: usize, layout: Layout, mesh: &Gd<Mesh>) -> Self {
        let capacity = capacity_for(instances);
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_2D);
        multimesh.set_use_colors(layout.has_colors());
        multimesh.set_use_custom_data(true);
        multimesh.set_instance_count(capacity as i32);
        multimesh.set_mesh(mesh);
        // Without a custom AABB the server scans every instance for one. Culling uses the canvas item's rectangle.
        multimesh.set_custom_aabb(Aabb::new(Vector3::splat(-1e9), Vector3::splat(2e9)));
        let server = RenderingServer::singleton();
        let rid = multimesh.get_rid();
        let device_buffer = rendering_device().map(|device| (device, server.multimesh_get_buffer_rd_rid(rid)));
        let has_colors = layout.has_colors();
        Self { multimesh, rid, device_buffer, capacity, has_colors, floats: capacity * layout.stride() }
    }

    pub fn suits(&self, instances: usize, layout: Layout) -> bool {
        self.has_colors == layout.has_colors() && capacity_suits(self.capacity, instances)
    }

    /// Whether [`Self::upload`] takes this array.
    pub fn takes(&self, array: &InstanceArray) -> bool {
        array.len() == self.floats
    }

    pub fn new_array(&self) -> InstanceArray {
        if self.device_buffer.is_some() {
            let mut bytes = PackedByteArray::new();
            bytes.resize(self.floats * size_of::<f32>());
            InstanceArray::Bytes(bytes)
        } else {
            let mut floats = PackedFloat32Array::new();
            floats.resize(self.floats);
            InstanceArray::Floats(floats)
        }
    }

    /// Makes it draw the first `instances` of the array.
    pub fn upload(&mut self, server: &mut Gd<RenderingServer>, array: &InstanceArray, instances: usize) {
        // This comes first, because the Compatibility renderer uploads again if the count rises afterwards. It is
        // called even with an unchanged count, since it also asks the editor to redraw, as the device does not.
        self.multimesh.set_visible_instance_count(instances as i32);
        match (array, &mut self.device_buffer) {
            (InstanceArray::Bytes(bytes), Some((device, buffer))) => {
                let size = (bytes.len() / self.capacity * instances) as u32;
                if server.is_on_render_thread() {
                    device.buffer_update(*buffer, 0, size, bytes);
                } else {
                    server.call_on_render_thread(
                        &device.callable("buffer_update").bind(vslice![*buffer, 0, size, *bytes]),
                    );
                }
            }
            (InstanceArray::Floats(floats), _) => server.multimesh_set_buffer(self.rid, floats),
            (InstanceArray::Bytes(_), None) => unreachable!("all buffers of one renderer take the same type of array"),
        }
    }
}
