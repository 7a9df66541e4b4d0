//! Draws a throng's world through the rendering server.
//!
//! Each picture reads the node and its surroundings, has the core arrange the crowd if anything has changed, and
//! uploads the batches that differ. The pictures are in a [`crate::atlas`] that all throngs share.

mod buffers;
mod draw_list;
mod heap_trimmer;
mod items;
mod lights;
mod material;
mod scene_tracker;
mod shared_resources;
mod space;
mod tiles;
mod view;
mod y_sort;

use std::cell::RefCell;
use std::rc::Rc;

use draw_list::{DrawList, PendingSubmit};
use godot::classes::canvas_item::TextureFilter;
use godot::classes::rendering_server::CanvasItemTextureFilter;
use godot::classes::{CanvasItem, Engine, MultiMeshInstance2D, RenderingServer};
use godot::obj::EngineEnum;
use godot::prelude::*;
use items::ItemSettings;
use material::MaterialResolver;
pub use shared_resources::RenderContext;
use shared_resources::SharedRenderResources;
use space::{Ancestors, z_under};
use throng_core::World;
use throng_core::render::{Art, INSTANCES, Rect, Setup};
use view::ViewCuller;
use y_sort::{Crowd, Neighbors, SortContext};

/// What one picture is made from.
pub struct Scene<'a> {
    pub context: &'a RenderContext,
    pub world: &'a World,
    pub shelf: &'a crate::frames::FramesRegistry,
    pub cull: bool,
    pub max_threads: usize,
    pub flash_color: Color,
    /// How far baked units and nodes are from their previous positions to their current ones, from 0 to 1.
    pub baked_blend: f32,
    pub node_blend: f32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct DrawStats {
    /// The instances now in the buffers.
    pub drawn: usize,
    pub batches: usize,
    /// The buffers uploaded so far.
    pub uploads: usize,
}

/// Draws one throng.
#[derive(Default)]
pub struct Renderer {
    /// From the first picture until the throng leaves the tree.
    work: Option<Box<Work>>,
    /// From its earlier stays in the tree.
    uploads: usize,
}

impl Renderer {
    pub fn draw(&mut self, host: &Gd<MultiMeshInstance2D>, scene: &Scene) {
        if host.is_inside_tree() {
            self.work.get_or_insert_with(|| Box::new(Work::new(host.clone().upcast(), scene.context))).draw(scene);
        }
    }

    /// Must be called when the throng leaves the tree.
    pub fn release(&mut self) {
        self.uploads = self.stats().uploads;
        self.work = None;
    }

    pub fn stats(&self) -> DrawStats {
        let stats = self.work.as_ref().map(|work| work.draw_list.borrow().stats).unwrap_or_default();
        DrawStats { uploads: self.uploads + stats.uploads, ..stats }
    }
}

/// Why the throng's material cannot draw it, with the fix.
pub fn material_warning(host: &Gd<MultiMeshInstance2D>) -> Option<String> {
    let mut lineage = Ancestors::default();
    lineage.refresh(&host.clone().upcast());
    material::complaint(&material::material_of(lineage.items())?)
}

/// Fields drop in order, and the studio's textures must outlast the items that draw them.
struct Work {
    host: Gd<CanvasItem>,
    lineage: Ancestors,
    lookout: ViewCuller,
    wardrobe: MaterialResolver,
    neighbors: Option<Neighbors>,
    setup: Setup,
    /// The world's revision, the gallery's, and the margin round each frame, as they were last arranged.
    arranged: Option<(u64, u64, f32)>,
    overflow_reported: bool,
    heap_trimmer: heap_trimmer::HeapTrimmer,
    draw_list: draw_list::Shared,
    studio: Rc<RefCell<SharedRenderResources>>,
}

impl Drop for Work {
    fn drop(&mut self) {
        self.studio.borrow_mut().draw_lists.retain(|draw_list| !Rc::ptr_eq(draw_list, &self.draw_list));
    }
}

impl Work {
    fn new(host: Gd<CanvasItem>, context: &RenderContext) -> Self {
        let (draw_list, studio) = (Rc::default(), context.resources(host.get_tree()));
        studio.borrow_mut().draw_lists.push(Rc::clone(&draw_list));
        Self {
            host,
            lineage: Ancestors::default(),
            lookout: ViewCuller::default(),
            wardrobe: MaterialResolver::default(),
            neighbors: None,
            setup: Setup::default(),
            arranged: None,
            overflow_reported: false,
            heap_trimmer: heap_trimmer::HeapTrimmer::default(),
            draw_list,
            studio,
        }
    }

    fn draw(&mut self, scene: &Scene) {
        let (studio, shared) = (self.studio.clone(), self.draw_list.clone());
        let (studio, mut draw_list) = (&mut *studio.borrow_mut(), shared.borrow_mut());
        self.lineage.refresh(&self.host);
        self.stock_gallery(scene, studio);
        let chosen = self.wardrobe.choose(self.lineage.items(), &studio.atlas);
        let (material, margin) = chosen.unwrap_or_else(|| (studio.built_in.material(&studio.atlas), 0.0));

        studio.scene_tracker.catch_up();
        let standing = self.read_setup(scene, studio, &mut draw_list);
        self.arrange(scene.world, studio, margin.max(0.0), &mut draw_list);
        self.find_cuts(standing, studio, &mut draw_list);

        let flash = if self.setup.linear { scene.flash_color.srgb_to_linear() } else { scene.flash_color };
        draw_list.items.quad.set_flash(flash);
        let outfit = self.outfit(material, studio.atlas.texture());
        let (host, frame) = (self.host.instance_id(), Engine::singleton().get_process_frames());
        draw_list.sitting = Some(PendingSubmit { host, frame, standing, outfit });
        drop(draw_list);
        draw_list::present(&shared, scene.world, &studio.draw_lists);
        self.heap_trimmer.follow(scene.world.len());
    }

    fn stock_gallery(&self, scene: &Scene, studio: &mut SharedRenderResources) {
        if self.arranged.is_none_or(|(revision, ..)| revision != scene.world.revision()) {
            let layers = scene.world.kinds().flat_map(|(_, kind)| &kind.spec().layers);
            layers.filter_map(|layer| scene.shelf.sheet(&layer.clips)).for_each(|sheet| studio.atlas.admit(sheet));
        }
        studio.atlas.update();
    }

    fn read_setup(
        &mut self,
        scene: &Scene,
        studio: &mut SharedRenderResources,
        draw_list: &mut DrawList,
    ) -> Option<SortContext> {
        let (lineage, setup) = (self.lineage.items(), &mut self.setup);
        setup.views.clear();
        if !self.host.is_visible_in_tree() {
            // Nothing is on show.
        } else if scene.cull && !Engine::singleton().is_editor_hint() {
            self.lookout.find_views(lineage, &mut studio.scene_tracker, &mut setup.views);
        } else {
            setup.views.push(Rect::ALL);
        }
        lights::find_lights(&self.host, &mut studio.scene_tracker, &setup.views, &mut draw_list.lights);
        let viewport = self.host.get_viewport()?;
        setup.snap = viewport.is_snap_2d_transforms_to_pixel_enabled();
        // The Compatibility renderer has no rendering device, and never blends in linear light.
        setup.linear = viewport.is_using_hdr_2d() && RenderingServer::singleton().get_rendering_device().is_some();
        let standing = SortContext::of(lineage, setup.snap);
        setup.sort_axis = standing.map(|standing| standing.axis);
        setup.z = lineage.iter().rev().fold(0, z_under);
        setup.many_lights = !draw_list.lights.is_empty();
        (setup.baked_blend, setup.node_blend, setup.max_threads) =
            (scene.baked_blend, scene.node_blend, scene.max_threads);
        standing
    }

    fn arrange(&mut self, world: &World, studio: &SharedRenderResources, margin: f32, draw_list: &mut DrawList) {
        let state = Some((world.revision(), studio.atlas.revision(), margin));
        if std::mem::replace(&mut self.arranged, state) == state && draw_list.packer.holds_for(&self.setup) {
            return;
        }
        draw_list.arrangement += 1;
        draw_list.packer.arrange(world, &self.setup, &|clips| {
            let art = studio.atlas.art(clips);
            Art { centered: art.centered.grown(margin), cornered: art.cornered.grown(margin), ..art }
        });
        let left_out = draw_list.packer.left_out();
        if left_out > 0 && !std::mem::replace(&mut self.overflow_reported, true) {
            godot_error!(
                "Throng2D \"{}\" draws {INSTANCES} pictures at most, one for each layer of each unit in view, and leaves \
                 out {left_out}. Show fewer units, or merge their layers.",
                self.host.get_name()
            );
        }
    }

    fn find_cuts(
        &mut self,
        standing: Option<SortContext>,
        studio: &mut SharedRenderResources,
        draw_list: &mut DrawList,
    ) {
        draw_list.cuts.clear();
        self.neighbors.take_if(|neighbors| Some(neighbors.root) != standing.map(|standing| standing.root));
        let Some(standing) = standing else { return };
        let neighbors = self.neighbors.get_or_insert_with(|| Neighbors::new(standing.root, &mut studio.scene_tracker));
        neighbors.catch_up(self.host.instance_id());
        if !draw_list.packer.is_empty() {
            let (low, high) = draw_list.packer.keys();
            let depths = (standing.depth.of(low), standing.depth.of(high));
            neighbors.cut(&Crowd { host: &self.host, context: standing, depths }, &mut draw_list.cuts);
        }
    }

    fn outfit(&self, material: Rid, texture: Rid) -> ItemSettings {
        let mut filters = self.lineage.items().iter().map(|item| item.get_texture_filter());
        let filter = filters.find(|&filter| filter != TextureFilter::PARENT_NODE);
        ItemSettings {
            parent: self.host.get_canvas_item(),
            material,
            texture,
            self_modulate: self.host.get_self_modulate(),
            filter: filter
                .map_or(CanvasItemTextureFilter::DEFAULT, |filter| CanvasItemTextureFilter::from_ord(filter.ord())),
            light_mask: self.host.get_light_mask(),
            visibility_layer: self.host.get_visibility_layer(),
            z: self.setup.z,
        }
    }
}
