//! The canvas items that draw a throng's batches. They exist on the server only, so no scene saves or copies them.

use godot::classes::rendering_server::{CanvasItemTextureFilter, CanvasItemTextureRepeat};
use godot::classes::{MultiMesh, RenderingServer};
use godot::prelude::*;
use throng_core::render::{Batch, DrawList, Encoder, Rect, Z_MAX};
use throng_core::{Storage, threads};

use super::buffers::{Buffer, InstanceArray};
use super::mesh::QuadMesh;
use super::pool::Pool;
use crate::atlas::FrameAtlas;
use crate::support::convert::ToEngine;

/// The most buffers that are filled in parallel.
const MAX_PARALLEL_BUFFERS: usize = 32;
/// How many unused items are kept, since the number of batches varies from frame to frame.
const SPARE_ITEMS: usize = 8;

/// What has to be set on each item, because the engine does not pass it down from the throng.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ItemSettings {
    /// The throng's own canvas item.
    pub parent: Rid,
    pub self_modulate: Color,
    pub visibility_layer: u32,
    /// The throng's z on the canvas.
    pub z: i32,
}

/// The settings of an item that a baked layer may have for itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MaterialSettings {
    pub material: Rid,
    pub filter: CanvasItemTextureFilter,
    pub repeat: CanvasItemTextureRepeat,
    pub light_mask: i32,
}

/// The batches to draw, and what their instances are written from.
pub struct BatchSource<'a> {
    pub storage: &'a Storage,
    pub list: &'a DrawList,
    pub encoder: &'a Encoder,
    /// Differs whenever the same batch may give other instances.
    pub revision: u64,
    pub batches: &'a [Batch],
    pub atlas: &'a FrameAtlas,
    pub materials: &'a [MaterialSettings],
    pub run_parents: &'a [Rid],
}

/// One canvas item, and what was last sent to the server for it.
struct Item {
    rid: Rid,
    settings: Option<ItemSettings>,
    material: Option<MaterialSettings>,
    buffer: Option<Buffer>,
    /// The texture of its draw command. `None` while it has no command.
    texture: Option<Rid>,
    /// The batch in the buffer, and the [`BatchSource::revision`] that it came from.
    contents: Option<(Batch, u64)>,
    /// Its z relative to the throng's.
    z: i32,
}

impl Item {
    fn new(index: usize, server: &mut Gd<RenderingServer>) -> Self {
        let rid = server.canvas_item_create();
        // A negative index puts it before the throng's child nodes.
        server.canvas_item_set_draw_index(rid, i32::MIN / 2 + index as i32);
        server.canvas_item_set_interpolated(rid, false);
        Self { rid, settings: None, material: None, buffer: None, texture: None, contents: None, z: 0 }
    }

    fn apply(&mut self, settings: ItemSettings, material: MaterialSettings, server: &mut Gd<RenderingServer>) {
        if self.settings.is_none_or(|last| last.parent != settings.parent) {
            server.canvas_item_set_parent(self.rid, settings.parent);
        }
        if self.settings.replace(settings) != Some(settings) {
            server.canvas_item_set_self_modulate(self.rid, settings.self_modulate);
            server.canvas_item_set_visibility_layer(self.rid, settings.visibility_layer);
        }
        if self.material.replace(material) != Some(material) {
            server.canvas_item_set_material(self.rid, material.material);
            server.canvas_item_set_default_texture_filter(self.rid, material.filter);
            server.canvas_item_set_default_texture_repeat(self.rid, material.repeat);
            server.canvas_item_set_light_mask(self.rid, material.light_mask);
        }
    }

    /// Makes it draw its buffer with a texture, or nothing.
    fn draw_with(&mut self, texture: Option<Rid>, server: &mut Gd<RenderingServer>) {
        if std::mem::replace(&mut self.texture, texture) == texture {
            return;
        }
        server.canvas_item_clear(self.rid);
        if let Some((buffer, texture)) = self.buffer.as_ref().zip(texture) {
            server.canvas_item_add_multimesh_ex(self.rid, buffer.rid).texture(texture).done();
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

/// An array that is being filled for an item's buffer.
struct Upload {
    item: usize,
    array: InstanceArray,
    instances: usize,
}

/// One item for each batch, by index.
#[derive(Default)]
pub struct BatchItems {
    items: Vec<Item>,
    buffers: Pool<Buffer>,
    arrays: Pool<InstanceArray>,
    /// The indices of the items whose buffers are out of date.
    dirty: Vec<usize>,
    filling: Vec<Upload>,
    /// Those that are filled and wait to be uploaded.
    filled: Vec<Upload>,
    pub mesh: QuadMesh,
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
                self.upload(&mut server);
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

    /// The MultiMesh of the first batch.
    pub fn first_multimesh(&self) -> Option<&Gd<MultiMesh>> {
        Some(&self.items.first()?.buffer.as_ref()?.multimesh)
    }

    /// Frees the items, so that the next update parents new ones in order. The engine breaks ties in y by that order.
    pub fn free_items(&mut self) {
        self.items.clear();
    }

    /// Gives each batch an item with a buffer of about its size, and lists the dirty ones.
    fn assign(&mut self, source: &BatchSource, settings: &ItemSettings, server: &mut Gd<RenderingServer>) {
        let BatchSource { batches, revision, .. } = *source;
        let layout = source.encoder.layout();
        for (index, item) in self.items.iter_mut().enumerate() {
            let instances = batches.get(index).map(|batch| layout.max_instances(batch));
            let suits = |buffer: &Buffer| instances.is_some_and(|instances| buffer.suits(instances, layout));
            if let Some(buffer) = item.buffer.take_if(|buffer| !suits(buffer)) {
                item.draw_with(None, server);
                item.contents = None;
                self.buffers.put(buffer);
            }
        }
        self.items.truncate(batches.len() + SPARE_ITEMS);
        self.items.extend((self.items.len()..batches.len()).map(|index| Item::new(index, server)));
        self.dirty.clear();
        for (index, (item, batch)) in self.items.iter_mut().zip(batches).enumerate() {
            let run_parent = batch.run.and_then(|run| source.run_parents.get(run as usize));
            let parent = *run_parent.unwrap_or(&settings.parent);
            item.apply(ItemSettings { parent, ..*settings }, source.materials[batch.key.material as usize], server);
            item.place(batch, settings.z, server);
            if item.buffer.is_none() {
                let instances = layout.max_instances(batch);
                let unused = self.buffers.take(|buffer| buffer.suits(instances, layout));
                item.buffer = Some(unused.unwrap_or_else(|| Buffer::new(instances, layout, &self.mesh.resource())));
            }
            item.draw_with(Some(source.atlas.texture(batch.key.page)), server);
            let last = item.contents.replace((batch.clone(), revision));
            if last.is_none_or(|(last, last_revision)| last_revision != revision || last.sprites != batch.sprites) {
                self.dirty.push(index);
            }
        }
    }

    /// Fills arrays for the dirty items from `first` on, as many as fit the threads' caches, and gives their number.
    /// Meanwhile the calling thread uploads those of the previous call, which no other thread may do.
    fn fill(&mut self, first: usize, threads: usize, source: &BatchSource, server: &mut Gd<RenderingServer>) -> usize {
        let BatchSource { storage, list, encoder, batches, .. } = *source;
        let mut uploads = std::mem::take(&mut self.filling);
        let mut sprites = 0;
        for &item in self.dirty[first..].iter().take(MAX_PARALLEL_BUFFERS) {
            let buffer = self.items[item].buffer.as_ref().expect("a dirty item has been given a buffer");
            let array = self.arrays.take(|array| buffer.takes(array)).unwrap_or_else(|| buffer.new_array());
            uploads.push(Upload { item, array, instances: 0 });
            sprites += batches[item].sprites.len();
            if threads == 1 || sprites >= threads * encoder.layout().batch_sprites() {
                break;
            }
        }
        let count = uploads.len();
        // Godot's arrays may not cross threads, so their slices are taken here.
        let mut jobs = uploads.iter_mut().map(|it| (&batches[it.item], it.array.as_mut_slice(), &mut it.instances));
        let jobs: [_; MAX_PARALLEL_BUFFERS] = std::array::from_fn(|_| jobs.next());
        threads::for_each_beside(
            threads,
            || self.upload(server),
            jobs.into_iter().flatten(),
            |(batch, out, instances)| {
                *instances = encoder.write(list, storage, batch, out);
            },
        );
        self.filling = std::mem::replace(&mut self.filled, uploads);
        count
    }

    fn upload(&mut self, server: &mut Gd<RenderingServer>) {
        for Upload { item, array, instances } in self.filled.drain(..) {
            if let Some(buffer) = &mut self.items[item].buffer {
                buffer.upload(server, &array, instances);
            }
            self.arrays.put(array);
        }
    }
}
