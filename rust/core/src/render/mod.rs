//! From the table to instances: culling, ordering, cutting into batches, and packing.
//!
//! [`Packer::arrange`] decides what is drawn and in which order, [`Packer::cut`] divides that among canvas items, and
//! [`Packer::write`] fills one item's buffer. Bands are small, so that a buffer is still in cache when it is uploaded.

pub mod atlas;
mod batch;
mod cull;
mod instance;
mod sort;
mod sort_item;
mod spans;
mod strips;

use std::sync::Arc;

pub use crate::base::rect::Rect;
pub use batch::{Batch, Cut, Depth, MOST_ALTERNATIONS};
use cull::{Seen, SeenLayer};
use fearless_simd::{Level as Instructions, dispatch};
use glam::Vec2;
use instance::{InstanceTemplate, TemplateBuilder, VARIANTS};
pub use instance::{PLAIN, TINTED, flag, snapped};
use sort_item::{Down, SHARED_LOOKS, SpawnedAfter};
use spans::{Source, Spans};
use strips::{Crowd, Level, Strips};

use crate::base::threads;
use crate::clip::ClipSet;
use crate::sim::World;
use crate::storage::{Chunk, Pose};

/// The most instances in a batch.
pub const BATCH: usize = 4096;
/// The most instances in one picture of one world.
pub const INSTANCES: usize = 1 << 24;
/// The most point lights that the engine applies to one canvas item.
pub const LIGHTS_PER_BATCH: usize = 15;
/// The engine's largest z index.
pub const Z_MAX: i32 = 4096;

/// What drawing knows of a clip set's pictures. The default has none.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Art {
    /// The row of its first cel in the shader's table of frames.
    pub first_frame: u32,
    /// Holds every picture of a centred layer, flipped or not.
    pub centered: Rect,
    /// The same for a layer that is not centred.
    pub cornered: Rect,
}

/// Everything but the world that a picture depends on.
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    /// What is on show, in the crowd's space.
    pub views: Vec<Rect>,
    /// The direction in which units come to the front. `None` draws them in the order of spawning.
    pub sort_axis: Option<Vec2>,
    /// The crowd's own z on the canvas.
    pub z: i32,
    /// Whether transforms are snapped to pixels.
    pub snap: bool,
    /// Whether the canvas blends in linear light.
    pub linear: bool,
    /// Whether there are more lights than one batch can take.
    pub many_lights: bool,
    /// How far baked units and nodes are from their previous positions to their current ones, from 0 to 1.
    pub baked_blend: f32,
    pub node_blend: f32,
    /// 0: chosen from the cores and the load.
    pub max_threads: usize,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            views: vec![Rect::ALL],
            sort_axis: None,
            z: 0,
            snap: false,
            linear: false,
            many_lights: false,
            baked_blend: 1.0,
            node_blend: 1.0,
            max_threads: 0,
        }
    }
}

impl Setup {
    #[inline(always)]
    fn z_of(&self, pose: &Pose) -> i32 {
        pose.z.saturating_add(if pose.z_relative { self.z } else { 0 }).clamp(-Z_MAX, Z_MAX)
    }

    fn copy_from(&mut self, other: &Self) {
        let mut views = std::mem::take(&mut self.views);
        views.clone_from(&other.views);
        *self = Self { views, ..*other };
    }
}

fn chunk_of<'a>(world: &'a World, seen: &Seen) -> &'a Chunk {
    world.storage().chunk(seen.chunk)
}

/// Sets a buffer's length, leaving what it holds, and gives memory back once most of it is unused.
fn fit<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 8 - buffer.len());
    }
    buffer.resize(len, T::default());
    if buffer.capacity() > 2 * len + 1024 {
        buffer.shrink_to(len + len / 8);
    }
}

/// The order of one world's instances, and the memory for finding it.
#[derive(Debug, Default)]
pub struct Packer {
    setup: Setup,
    seen: Vec<Seen>,
    /// The variants of each layer, for the chunks whose rows are alike.
    looks: Vec<InstanceTemplate>,
    levels: Vec<Level>,
    /// The order, if it is in `spans`. Otherwise it is in `strips`.
    direct: bool,
    spans: Spans,
    strips: Strips,
    places: Rect,
    reach: Rect,
    left_out: usize,
    stride: usize,
}

impl Packer {
    /// Decides what is drawn, and in which order.
    pub fn arrange(&mut self, world: &World, setup: &Setup, art_of: &dyn Fn(&Arc<ClipSet>) -> Art) {
        self.setup.copy_from(setup);
        self.list_chunks(world, art_of);
        let threads = threads::choose(setup.max_threads, world.len() / 2);
        threads::for_each_from_both_ends(threads, self.seen.iter_mut(), |seen| {
            seen.survey(chunk_of(world, seen), setup)
        });
        self.sum_up(world);
        strips::find_levels(world, &self.seen, setup, &mut self.levels);

        let in_runs = setup.sort_axis.is_none() && !setup.many_lights && self.levels.len() == 1;
        self.direct = self.levels.is_empty() || in_runs && self.spans.merge(world, &self.seen);
        if self.direct {
            self.strips = Strips::default();
            return;
        }
        let (crowd, keys) = (Crowd { world, seen: &self.seen, setup }, self.keys());
        match setup.sort_axis {
            Some(Vec2::Y) => self.strips.sort(crowd, &mut self.levels, Down, keys),
            Some(axis) => self.strips.sort(crowd, &mut self.levels, axis, keys),
            None => {
                let (first, last) = self.orders(world);
                self.strips.sort(crowd, &mut self.levels, SpawnedAfter(first), (0.0, (last - first) as f32));
            }
        }
    }

    fn list_chunks(&mut self, world: &World, art_of: &dyn Fn(&Arc<ClipSet>) -> Art) {
        self.seen.resize_with(world.storage().tables().iter().map(|table| table.chunks.len()).sum(), Seen::default);
        let mut rest = &mut self.seen[..];
        for table in world.storage().tables() {
            let own = rest.split_off_mut(..table.chunks.len()).unwrap_or_default();
            for (seen, &chunk) in own.iter_mut().zip(&table.chunks) {
                seen.chunk = chunk;
                seen.layers.clear();
            }
            for art in table.kind.layers.iter().map(|layer| art_of(&layer.clips)) {
                own.iter_mut().for_each(|seen| seen.layers.push(SeenLayer::new(art)));
            }
        }
    }

    /// Adds up the chunks, applies the limit, and finds the looks that their rows share.
    fn sum_up(&mut self, world: &World) {
        self.looks.clear();
        (self.places, self.reach, self.left_out, self.stride) = (Rect::EMPTY, Rect::EMPTY, 0, PLAIN);
        let mut count = 0;
        for seen in self.seen.iter_mut().filter(|seen| seen.count > 0) {
            if count + seen.count > INSTANCES {
                self.left_out += std::mem::take(&mut seen.count);
                seen.layers.clear();
                continue;
            }
            count += seen.count;
            (self.places, self.reach) = (self.places.union(seen.places), self.reach.union(seen.reach));
            self.stride = if seen.tinted { TINTED } else { self.stride };

            let (chunk, first, size) = (chunk_of(world, seen), self.looks.len(), seen.layers.len() * VARIANTS);
            seen.looks = (!cull::is_varied(chunk) && first + size <= SHARED_LOOKS).then(|| {
                for (index, layer) in seen.layers.iter().enumerate() {
                    self.looks.extend(TemplateBuilder::new(chunk, index, &layer.art, &self.setup).variants());
                }
                // The chunks of one kind mostly look the same.
                if self.looks[..first].ends_with(&self.looks[first..]) {
                    self.looks.truncate(first);
                }
                self.looks.len() - size
            });
        }
    }

    /// The first and last in the order of spawning, over the chunks that are drawn.
    fn orders(&self, world: &World) -> (u32, u32) {
        let span = |all: (u32, u32), &order: &u32| (all.0.min(order), all.1.max(order));
        let chunks = self.seen.iter().filter(|seen| seen.count > 0).map(|seen| chunk_of(world, seen));
        chunks.fold((u32::MAX, 0), |all, chunk| match &chunk.rows.spawn_index[..] {
            [first, .., last] if !chunk.is_nodes() => span(span(all, first), last),
            orders => orders.iter().fold(all, span),
        })
    }

    /// Whether arranging an unchanged world with `setup` would give the same instances again.
    pub fn holds_for(&self, setup: &Setup) -> bool {
        let own = &self.setup;
        let on_show = |seen: &Seen| setup.views.iter().any(|view| view.touched_by(seen.reach).contains(seen.places));
        let blends = |setup: &Setup| (setup.baked_blend, setup.node_blend);
        let rest = |setup: &Setup| (setup.sort_axis, setup.z, setup.snap, setup.linear, setup.many_lights);
        rest(own) == rest(setup)
            && (blends(own) == blends(setup) || !self.seen.iter().any(|seen| seen.sliding))
            && (own.views == setup.views || self.seen.iter().all(|seen| !seen.culled && on_show(seen)))
    }

    /// How many instances are drawn.
    pub fn len(&self) -> usize {
        self.levels.last().map_or(0, |level| level.instances.end)
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// How many more would be, but for [`INSTANCES`].
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    /// The floats in an instance: [`PLAIN`] or [`TINTED`].
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// How many threads to [`Self::write`] on. Instances that share their looks are written about as quickly as they
    /// would pass from one core's cache to another's, so threads pay only once they outgrow it.
    pub fn writers(&self) -> usize {
        let own_looks = strips::own_looks(&self.seen);
        threads::choose(self.setup.max_threads, own_looks + (self.len() - own_looks) / 5)
    }

    /// Holds every picture that is drawn.
    pub fn bounds(&self) -> Rect {
        self.places.swept(self.reach)
    }

    /// Writes a batch's instances to the start of `out`, placed from the batch's origin. `world` is the one that was
    /// arranged, unchanged; a crowd with a sort axis does not read it.
    pub fn write(&self, world: &World, batch: &Batch, out: &mut [f32]) {
        match self.stride {
            TINTED => self.write_as::<TINTED>(world, batch, out),
            _ => self.write_as::<PLAIN>(world, batch, out),
        }
    }

    fn write_as<const N: usize>(&self, world: &World, batch: &Batch, out: &mut [f32]) {
        let out = &mut out.as_chunks_mut::<N>().0[..batch.instances.len()];
        if self.direct {
            let source = Source { world, seen: &self.seen, looks: &self.looks, setup: &self.setup };
            self.spans.write(&source, batch.instances.start, out);
        } else {
            let records = &self.strips.sorted[batch.instances.clone()];
            let (shared, own) = (&self.looks, &self.strips.looks);
            dispatch!(Instructions::new(), simd => sort_item::write(simd, records, shared, own, batch.origin, out));
        }
    }
}
