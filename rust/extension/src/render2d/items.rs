//! The canvas items that draw a throng's batches. They exist on the server only, so no scene saves or copies them.

use godot::classes::RenderingServer;
use godot::classes::rendering_server::{CanvasItemTextureFilter, CanvasItemTextureRepeat};
use godot::prelude::*;
use throng_core::render::{BATCH, Batch, Packer, Rect, Z_MAX};
use throng_core::{World, threads};

use super::buffers::{Buffer, Pool, Quad};
use crate::support::convert::ToEngine;

/// The most buffers that are filled at once.
const WAVE: usize = 32;
/// Unused items that are kept, as the number of batches wavers.
const SPARE: usize = 8;

/// What an item does not inherit from the throng.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ItemSettings {
    pub parent: Rid,
    pub material: Rid,
    pub texture: Rid,
    pub self_modulate: Color,
    pub filter: CanvasItemTextureFilter,
    pub light_mask: i32,
    pub visibility_layer: u32,
    /// The throng's z on the canvas.
    pub z: i32,
}

struct Item {
    rid: Rid,
    outfit: Option<ItemSettings>,
    buffer: Option<Buffer>,
    /// What the buffer holds, and from which arrangement.
    shown: Option<(Batch, u64)>,
    /// Its z under the throng.
    z: i32,
}

impl Item {
    fn new(index: usize, parent: Rid, server: &mut Gd<RenderingServer>) -> Self {
        let rid = server.canvas_item_create();
        server.canvas_item_set_parent(rid, parent);
        // In order, and before the throng's children.
        server.canvas_item_set_draw_index(rid, i32::MIN / 2 + index as i32);
        server.canvas_item_set_interpolated(rid, false);
        server.canvas_item_set_default_texture_repeat(rid, CanvasItemTextureRepeat::DISABLED);
        Self { rid, outfit: None, buffer: None, shown: None, z: 0 }
    }

    fn wear(&mut self, outfit: &ItemSettings, server: &mut Gd<RenderingServer>) {
        if self.outfit.replace(*outfit) != Some(*outfit) {
            server.canvas_item_set_material(self.rid, outfit.material);
            server.canvas_item_set_self_modulate(self.rid, outfit.self_modulate);
            server.canvas_item_set_default_texture_filter(self.rid, outfit.filter);
            server.canvas_item_set_light_mask(self.rid, outfit.light_mask);
            server.canvas_item_set_visibility_layer(self.rid, outfit.visibility_layer);
        }
    }

    fn place(&mut self, batch: &Batch, outfit: &ItemSettings, server: &mut Gd<RenderingServer>) {
        let last = self.shown.as_ref().map(|(last, _)| last);
        if last.is_none_or(|last| last.origin != batch.origin) {
            server.canvas_item_set_transform(self.rid, Transform2D::IDENTITY.translated(batch.origin.engine()));
        }
        if last.is_none_or(|last| (last.origin, last.bounds) != (batch.origin, batch.bounds)) {
            let Rect { min, max } = batch.bounds;
            let rect = Rect2::new((min - batch.origin).engine(), (max - min).engine());
            server.canvas_item_set_custom_rect_ex(self.rid, true).rect(rect).done();
        }
        if std::mem::replace(&mut self.z, batch.z - outfit.z) != self.z {
            // A difference between two z indices can be more than an index may be.
            let relative = self.z.abs() <= Z_MAX;
            server.canvas_item_set_z_as_relative_to_parent(self.rid, relative);
            server.canvas_item_set_z_index(self.rid, if relative { self.z } else { batch.z });
        }
    }
}

impl Drop for Item {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

/// What to show.
pub struct Showing<'a> {
    pub world: &'a World,
    pub packer: &'a Packer,
    /// Differs from one arrangement to the next.
    pub arrangement: u64,
    pub batches: &'a [Batch],
    pub outfit: &'a ItemSettings,
}

/// Fields drop in order, and the mesh must outlast the buffers that use it.
#[derive(Default)]
pub struct Items {
    items: Vec<Item>,
    buffers: Pool<Buffer>,
    arrays: Pool<PackedFloat32Array>,
    /// The items whose buffers are to be filled.
    stale: Vec<usize>,
    /// Two waves of them, each with its array: one being filled, and one being uploaded.
    filling: Vec<(usize, PackedFloat32Array)>,
    filled: Vec<(usize, PackedFloat32Array)>,
    pub quad: Quad,
}

impl Items {
    /// Gives the number of buffers uploaded.
    pub fn show(&mut self, showing: &Showing) -> usize {
        let mut server = RenderingServer::singleton();
        self.assign(showing, &mut server);
        let threads = showing.packer.writers();
        let mut done = 0;
        while done < self.stale.len() {
            done += self.fill(done, threads, showing, &mut server);
            if threads == 1 || done == self.stale.len() {
                self.upload(showing.batches, &mut server);
            }
        }
        if showing.batches.is_empty() {
            (self.buffers, self.arrays) = Default::default();
        }
        self.buffers.age();
        self.arrays.age();
        done
    }

    /// Gives each batch an item with a buffer of about its size, and lists those that hold something else.
    fn assign(&mut self, showing: &Showing, server: &mut Gd<RenderingServer>) {
        let Showing { batches, outfit, arrangement, .. } = *showing;
        let stride = showing.packer.stride();
        for (index, item) in self.items.iter_mut().enumerate() {
            let suits =
                |buffer: &Buffer| batches.get(index).is_some_and(|batch| buffer.suits(batch.instances.len(), stride));
            if let Some(buffer) = item.buffer.take_if(|buffer| !suits(buffer)) {
                server.canvas_item_clear(item.rid);
                self.buffers.put(buffer);
                item.shown = None;
            }
        }
        self.items.truncate(batches.len() + SPARE);
        self.items.extend((self.items.len()..batches.len()).map(|index| Item::new(index, outfit.parent, server)));
        self.stale.clear();
        for (index, (item, batch)) in self.items.iter_mut().zip(batches).enumerate() {
            item.wear(outfit, server);
            item.place(batch, outfit, server);
            item.buffer.get_or_insert_with(|| {
                let buffer = self.buffers.buffer(batch.instances.len(), stride, &self.quad);
                server.canvas_item_add_multimesh_ex(item.rid, buffer.rid).texture(outfit.texture).done();
                buffer
            });
            let last = item.shown.replace((batch.clone(), arrangement));
            if last.is_none_or(|(last, from)| from != arrangement || last.instances != batch.instances) {
                self.stale.push(index);
            }
        }
    }

    /// Fills as many of the stale items, from `first` on, as the threads have cache for. This thread uploads the wave
    /// before them meanwhile, as no other may.
    fn fill(&mut self, first: usize, threads: usize, showing: &Showing, server: &mut Gd<RenderingServer>) -> usize {
        let Showing { world, packer, batches, .. } = *showing;
        let mut wave = std::mem::take(&mut self.filling);
        let mut instances = 0;
        for &index in self.stale[first..].iter().take(WAVE) {
            wave.push((index, self.arrays.array(self.items[index].buffer.as_ref().map_or(0, Buffer::floats))));
            instances += batches[index].instances.len();
            if threads == 1 || instances >= threads * BATCH {
                break;
            }
        }
        let count = wave.len();
        let mut slices = wave.iter_mut().map(|(index, array)| (&batches[*index], array.as_mut_slice()));
        let slices: [_; WAVE] = std::array::from_fn(|_| slices.next());
        let upload = || self.upload(batches, server);
        threads::for_each_beside(threads, upload, slices.into_iter().flatten(), |(batch, out)| {
            packer.write(world, batch, out);
        });
        self.filling = std::mem::replace(&mut self.filled, wave);
        count
    }

    fn upload(&mut self, batches: &[Batch], server: &mut Gd<RenderingServer>) {
        for (index, array) in self.filled.drain(..) {
            if let Some(buffer) = &mut self.items[index].buffer {
                buffer.upload(server, &array, batches[index].instances.len());
            }
            self.arrays.put(array);
        }
    }
}
