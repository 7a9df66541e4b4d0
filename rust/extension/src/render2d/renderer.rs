//! Draws one throng, once a frame.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::canvas_item::TextureFilter;
use godot::classes::rendering_server::CanvasItemTextureFilter;
use godot::classes::{CanvasItem, Engine, MultiMeshInstance2D, RenderingServer};
use godot::obj::EngineEnum;
use godot::prelude::*;
use throng_core::World;
use throng_core::render::{DrawSettings, LayerStyle, MAX_SPRITES, Rect};

use super::heap_trimmer::HeapTrimmer;
use super::items::ItemSettings;
use super::lights;
use super::material::{self, MaterialResolver};
use super::shared_resources::{RenderContext, SharedRenderResources};
use super::sort_group::SharedSubmission;
use super::space::{Ancestors, z_under};
use super::submission::{DrawStats, HostState, Submission};
use super::view::ViewCuller;
use super::y_sort::SortContext;
use crate::atlas::FrameAtlas;
use crate::frames::FramesRegistry;

/// What a throng gives the renderer each frame.
pub struct Scene<'a> {
    pub world: &'a World,
    pub frames: &'a FramesRegistry,
    pub cull: bool,
    pub max_threads: usize,
    pub flash_color: Color,
    /// Physics interpolation: how far baked units are from their previous positions to their current ones, 0 to 1.
    pub baked_blend: f32,
    /// The same for the units of nodes.
    pub node_blend: f32,
}

/// Draws one throng. The throng's node is called its *host*.
#[derive(Default)]
pub struct Renderer {
    /// Present while the host is in the tree.
    active: Option<Box<ActiveRenderer>>,
    /// The uploads from before the host last left the tree.
    earlier_uploads: usize,
}

impl Renderer {
    /// Must be called when the host enters the tree.
    pub fn enter(&mut self, host: Gd<CanvasItem>, context: &RenderContext) {
        if let Some(tree) = host.get_tree_or_null() {
            self.active = Some(Box::new(ActiveRenderer::new(host, context.resources(&tree))));
        }
    }

    pub fn draw(&mut self, scene: &Scene) {
        if let Some(active) = self.active.as_mut().filter(|active| active.host.is_inside_tree()) {
            active.draw(scene);
        }
    }

    /// Frees everything that it holds on the server. Must be called when the host leaves the tree.
    pub fn release(&mut self) {
        self.earlier_uploads = self.stats().uploads;
        self.active = None;
    }

    pub fn stats(&self) -> DrawStats {
        let stats = self.active.as_ref().map(|active| active.submission.borrow().stats).unwrap_or_default();
        DrawStats { uploads: self.earlier_uploads + stats.uploads, ..stats }
    }
}

/// If the throng's material cannot draw it, the reason and the fix.
pub fn material_warning(host: &Gd<MultiMeshInstance2D>) -> Option<String> {
    let mut ancestors = Ancestors::default();
    ancestors.refresh(&host.clone().upcast());
    material::problem(&material::inherited_material(ancestors.items())?)
}

/// What the draw list depends on, besides its settings. While these stay equal it need not be built again.
#[derive(Clone, Copy, PartialEq)]
struct ListInputs {
    world_revision: u64,
    atlas_revision: u64,
    margin: f32,
}

struct ActiveRenderer {
    host: Gd<CanvasItem>,
    ancestors: Ancestors,
    view_culler: ViewCuller,
    materials: MaterialResolver,
    settings: DrawSettings,
    built_from: Option<ListInputs>,
    overflow_reported: bool,
    heap_trimmer: HeapTrimmer,
    submission: SharedSubmission,
    /// Fields drop in order, and the shared textures must outlast the items that draw them.
    shared: Rc<RefCell<SharedRenderResources>>,
}

impl Drop for ActiveRenderer {
    fn drop(&mut self) {
        self.shared.borrow_mut().sort_groups.remove(&self.submission);
    }
}

impl ActiveRenderer {
    fn new(host: Gd<CanvasItem>, shared: Rc<RefCell<SharedRenderResources>>) -> Self {
        let submission = SharedSubmission::default();
        shared.borrow_mut().sort_groups.add(host.instance_id(), submission.clone());
        Self {
            host,
            ancestors: Ancestors::default(),
            view_culler: ViewCuller::default(),
            materials: MaterialResolver::default(),
            settings: DrawSettings::default(),
            built_from: None,
            overflow_reported: false,
            heap_trimmer: HeapTrimmer::default(),
            submission,
            shared,
        }
    }

    fn draw(&mut self, scene: &Scene) {
        let shared = self.shared.clone();
        let shared = &mut *shared.borrow_mut();
        let submission = self.submission.clone();
        self.prepare(scene, shared, &mut submission.borrow_mut());
        shared.sort_groups.submit_when_ready(
            &submission,
            &self.settings.views,
            scene.world.storage(),
            &mut shared.scene_tracker,
        );
        self.heap_trimmer.update(scene.world.len());
    }

    /// Brings `submission` up to date with the world and the scene tree.
    fn prepare(&mut self, scene: &Scene, shared: &mut SharedRenderResources, submission: &mut Submission) {
        self.ancestors.refresh(&self.host);
        shared.scene_tracker.catch_up();
        self.update_atlas(scene, &mut shared.atlas);
        let custom = self.materials.resolve(self.ancestors.items(), &shared.atlas);
        let (material, margin) = custom.unwrap_or_else(|| (shared.built_in.material(&shared.atlas), 0.0));

        self.find_views(scene.cull, shared);
        lights::find_lights(&self.host, &mut shared.scene_tracker, &self.settings.views, &mut submission.lights);
        self.settings.many_lights = !submission.lights.is_empty();
        let sort = self.read_settings(scene);
        self.build_list(scene.world, &shared.atlas, margin.max(0.0), submission);

        let flash = if self.settings.linear { scene.flash_color.srgb_to_linear() } else { scene.flash_color };
        submission.items.quad.set_flash(flash);
        submission.host = Some(HostState { sort, item_settings: self.item_settings(material, shared.atlas.texture()) });
    }

    fn update_atlas(&self, scene: &Scene, atlas: &mut FrameAtlas) {
        if self.built_from.is_none_or(|inputs| inputs.world_revision != scene.world.revision()) {
            let layers = scene.world.kinds().flat_map(|(_, kind)| &kind.spec().layers);
            for sheet in layers.filter_map(|layer| scene.frames.sheet(&layer.clips)) {
                atlas.admit(sheet);
            }
        }
        atlas.update();
    }

    fn find_views(&mut self, cull: bool, shared: &mut SharedRenderResources) {
        let views = &mut self.settings.views;
        views.clear();
        if !self.host.is_visible_in_tree() {
            return;
        }
        if cull && !Engine::singleton().is_editor_hint() {
            self.view_culler.find_views(self.ancestors.items(), &mut shared.scene_tracker, views);
        } else {
            views.push(Rect::ALL);
        }
    }

    /// Fills in the settings other than views and lights. Gives the throng's place in the y-sort, if it is sorted.
    fn read_settings(&mut self, scene: &Scene) -> Option<SortContext> {
        let settings = &mut self.settings;
        let viewport = self.host.get_viewport()?;
        settings.snap = viewport.is_snap_2d_transforms_to_pixel_enabled();
        // The Compatibility renderer has no rendering device, and never blends in linear light.
        settings.linear = viewport.is_using_hdr_2d() && RenderingServer::singleton().get_rendering_device().is_some();
        let sort = SortContext::of(self.ancestors.items(), settings.snap);
        settings.sort_axis = sort.map(|sort| sort.axis);
        settings.z = self.ancestors.items().iter().rev().fold(0, z_under);
        settings.baked_blend = scene.baked_blend;
        settings.node_blend = scene.node_blend;
        settings.max_threads = scene.max_threads;
        sort
    }

    /// Builds the draw list again, unless it would come out the same.
    fn build_list(&mut self, world: &World, atlas: &FrameAtlas, margin: f32, submission: &mut Submission) {
        let inputs = ListInputs { world_revision: world.revision(), atlas_revision: atlas.revision(), margin };
        if self.built_from.replace(inputs) == Some(inputs) && submission.list.is_valid_for(&self.settings) {
            return;
        }
        submission.builds += 1;
        submission.list.build(world.storage(), &self.settings, &mut |_, kind, layer| LayerStyle {
            sheet: atlas.layout(&kind.spec().layers[layer].clips),
            material: 0,
            margin,
        });
        submission.encoder.prepare(&submission.list);
        let left_out = submission.list.left_out();
        if left_out > 0 && !std::mem::replace(&mut self.overflow_reported, true) {
            godot_error!(
                "Throng2D \"{}\" draws {MAX_SPRITES} sprites at most, one for each layer of each unit in view, and leaves \
                 out {left_out}. Show fewer units, or merge their layers.",
                self.host.get_name()
            );
        }
    }

    fn item_settings(&self, material: Rid, texture: Rid) -> ItemSettings {
        let mut filters = self.ancestors.items().iter().map(|item| item.get_texture_filter());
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
            z: self.settings.z,
        }
    }
}
