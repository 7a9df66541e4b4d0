//! The canvas items that draw a throng's batches. They exist on the server only, so no scene saves or copies them.

use godot::classes::RenderingServer;
use godot::classes::rendering_server::{CanvasItemTextureFilter, CanvasItemTextureRepeat};
use godot::prelude::*;
use throng_core::render::{BATCH_SPRITES, Batch, DrawList, Encoder, Rect, Z_MAX};
use throng_core::{Storage, threads};

use super::buffers::{Buffer, Pool, Quad};
use crate::support::convert::ToEngine;

/// The most buffers that are filled in parallel.
const MAX_PARALLEL_BUFFERS: usize = 32;
/// How many unused items are kept, since the number of batches varies from frame to frame.
const SPARE_ITEMS: usize = 8;

/// What has to be set on each item, because the engine does not pass it down from the throng.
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

/// The batches to draw, and what their instances are written from.
pub struct BatchSource<'a> {
    pub storage: &'a Storage,
    pub list: &'a DrawList,
    pub encoder: &'a Encoder,
    /// Differs after each build of `list`.
    pub build: u64,
    pub batches: &'a [Batch],
}

/// One canvas item, and what was last sent to the server for it.
struct Item {
    rid: Rid,
    settings: Option<ItemSettings>,
    buffer: Option<Buffer>,
    /// The batch in the buffer, and the build of the draw list that it came from.
    contents: Option<(Batch, u64)>,
    /// Its z relative to the throng's.
    z: i32,
}

impl Item {
    fn new(index: usize, parent: Rid, server: &mut Gd<RenderingServer>) -> Self {
        let rid = server.canvas_item_create();
        server.canvas_item_set_parent(rid, parent);
        // A negative index puts it before the throng's child nodes.
        server.canvas_item_set_draw_index(rid, i32::MIN / 2 + index as i32);
        server.canvas_item_set_interpolated(rid, false);
        server.canvas_item_set_default_texture_repeat(rid, CanvasItemTextureRepeat::DISABLED);
        Self { rid, settings: None, buffer: None, contents: None, z: 0 }
    }

    fn apply(&mut self, settings: &ItemSettings, server: &mut Gd<RenderingServer>) {
        if self.settings.replace(*settings) != Some(*settings) {
            server.canvas_item_set_material(self.rid, settings.material);
            server.canvas_item_set_self_modulate(self.rid, settings.self_modulate);
            server.canvas_item_set_default_texture_filter(self.rid, settings.filter);
            server.canvas_item_set_light_mask(self.rid, settings.light_mask);
            server.canvas_item_set_visibility_layer(self.rid, settings.visibility_layer);
        }
    }

    /// Sets the item's position, bounds and z, where they differ from those of its last batch.
    fn place(&mut self, batch: &Batch, throng_z: i32, server: &mut Gd<RenderingServer>) {
        let last = self.contents.as_ref().map(|(last, _)| last);
        if last.is_none_or(|last| last.origin != batch.origin) {
            server.canvas_item_set_transform(self.rid, Transform2D::IDENTITY.translated(batch.origin.engine()));
        }
        if last.is_none_or(|last| (last.origin, last.bounds) != (batch.origin, batch.bounds)) {
            let Rect { min, max } = batch.bounds;
            let rect = Rect2::new((min - batch.origin).engine(), (max - min).engine());
            server.canvas_item_set_custom_rect_ex(self.rid, true).rect(rect).done();
        }
        if self.z != batch.z - throng_z {
            self.z = batch.z - throng_z;
            // The difference between two z indices can be too large for an index.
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

/// One item for each batch, by index.
#[derive(Default)]
pub struct BatchItems {
    items: Vec<Item>,
    buffers: Pool<Buffer>,
    arrays: Pool<PackedFloat32Array>,
    /// The indices of the items whose buffers are out of date.
    dirty: Vec<usize>,
    /// The arrays that are being filled, each with its item's index.
    filling: Vec<(usize, PackedFloat32Array)>,
    /// Those that are filled and wait to be uploaded.
    filled: Vec<(usize, PackedFloat32Array)>,
    /// Fields drop in order, and the mesh must outlast the buffers that use it.
    pub quad: Quad,
}

impl BatchItems {
    /// Makes the items draw the batches. Gives the number of buffers uploaded.
    pub fn update(&mut self, source: &BatchSource, settings: &ItemSettings) -> usize {
        let mut server = RenderingServer::singleton();
        self.assign(source, settings, &mut server);
        let threads = source.encoder.threads();
        let mut done = 0;
        while done < self.dirty.len() {
            done += self.fill(done, threads, source, &mut server);
            if threads == 1 || done == self.dirty.len() {
                self.upload(source.batches, &mut server);
            }
        }
        if source.batches.is_empty() {
            self.buffers = Pool::default();
            self.arrays = Pool::default();
        }
        self.buffers.age();
        self.arrays.age();
        done
    }

    /// Gives each batch an item with a buffer of about its size, and lists the dirty ones.
    fn assign(&mut self, source: &BatchSource, settings: &ItemSettings, server: &mut Gd<RenderingServer>) {
        let BatchSource { batches, build, .. } = *source;
        let stride = source.encoder.stride();
        for (index, item) in self.items.iter_mut().enumerate() {
            let suits =
                |buffer: &Buffer| batches.get(index).is_some_and(|batch| buffer.suits(batch.sprites.len(), stride));
            if let Some(buffer) = item.buffer.take_if(|buffer| !suits(buffer)) {
                server.canvas_item_clear(item.rid);
                self.buffers.put(buffer);
                item.contents = None;
            }
        }
        self.items.truncate(batches.len() + SPARE_ITEMS);
        self.items.extend((self.items.len()..batches.len()).map(|index| Item::new(index, settings.parent, server)));
        self.dirty.clear();
        for (index, (item, batch)) in self.items.iter_mut().zip(batches).enumerate() {
            item.apply(settings, server);
            item.place(batch, settings.z, server);
            if item.buffer.is_none() {
                let buffer = self.buffers.buffer(batch.sprites.len(), stride, &self.quad);
                server.canvas_item_add_multimesh_ex(item.rid, buffer.rid).texture(settings.texture).done();
                item.buffer = Some(buffer);
            }
            let last = item.contents.replace((batch.clone(), build));
            if last.is_none_or(|(last, last_build)| last_build != build || last.sprites != batch.sprites) {
                self.dirty.push(index);
            }
        }
    }

    /// Fills arrays for the dirty items from `first` on, as many as fit the threads' caches, and gives their number.
    /// Meanwhile the calling thread uploads those of the previous call, which no other thread may do.
    fn fill(&mut self, first: usize, threads: usize, source: &BatchSource, server: &mut Gd<RenderingServer>) -> usize {
        let BatchSource { storage, list, encoder, batches, .. } = *source;
        let mut arrays = std::mem::take(&mut self.filling);
        let mut sprites = 0;
        for &index in self.dirty[first..].iter().take(MAX_PARALLEL_BUFFERS) {
            arrays.push((index, self.arrays.array(self.items[index].buffer.as_ref().map_or(0, Buffer::floats))));
            sprites += batches[index].sprites.len();
            if threads == 1 || sprites >= threads * BATCH_SPRITES {
                break;
            }
        }
        let count = arrays.len();
        // Godot's arrays may not cross threads, so their slices are taken here.
        let mut jobs = arrays.iter_mut().map(|(index, array)| (&batches[*index], array.as_mut_slice()));
        let jobs: [_; MAX_PARALLEL_BUFFERS] = std::array::from_fn(|_| jobs.next());
        let upload = || self.upload(batches, server);
        threads::for_each_beside(threads, upload, jobs.into_iter().flatten(), |(batch, out)| {
            encoder.write(list, storage, batch, out);
        });
        self.filling = std::mem::replace(&mut self.filled, arrays);
        count
    }

    fn upload(&mut self, batches: &[Batch], server: &mut Gd<RenderingServer>) {
        for (index, array) in self.filled.drain(..) {
            if let Some(buffer) = &mut self.items[index].buffer {
                buffer.upload(server, &array, batches[index].sprites.len());
            }
            self.arrays.put(array);
        }
    }
}
