//! Draws one throng, once a frame.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Mat2, Vec2};
use godot::classes::{CanvasItem, Engine, MultiMeshInstance2D};
use godot::prelude::*;
use throng_core::render::{self, DrawSettings, LayerStyle, MAX_SPRITES, Rect, TableSlice};
use throng_core::{Unit, UnitId, World};

use super::heap_trimmer::HeapTrimmer;
use super::host::{BasisTracker, OwnMultiMesh};
use super::items::ItemSettings;
use super::lights;
use super::material::{self, LayerMaterial, MaterialResolver};
use super::material_cache::ShaderInputs;
use super::mesh::MeshData;
use super::pick::FrameSizes;
use super::shared_resources::{RenderContext, SharedRenderResources};
use super::sort_group::{SharedSubmission, SubmitContext};
use super::space::{Ancestors, z_under};
use super::submission::{DrawStats, HostState, Submission};
use super::template_texture::TemplateTexture;
use super::view::ViewCuller;
use super::y_sort::SortContext;
use crate::atlas::FrameAtlas;
use crate::frames::FramesRegistry;
use crate::support::device::rendering_device;

/// What a throng gives the renderer each frame.
pub struct Scene<'a> {
    pub world: &'a World,
    pub frames: &'a FramesRegistry,
    /// The canvas item to draw each [`throng_core::DrawOrder::run`] of nodes under. Each is a child of the throng's.
    pub run_parents: &'a [Rid],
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
    own_multimesh: OwnMultiMesh,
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
            self.own_multimesh.stop_interpolation();
            active.draw(scene);
            let submission = active.submission.borrow();
            let is_shared = active.settings.sort_axis.is_none() && !active.in_editor;
            self.own_multimesh
                .set(&mut active.multimesh_host, submission.items.first_multimesh().filter(|_| is_shared));
        }
    }

    /// Must be called on the host's `NOTIFICATION_DRAW`.
    pub fn on_host_draw(&self, host: &MultiMeshInstance2D) {
        self.own_multimesh.undo_native_draw(host);
    }

    /// Frees everything that it holds on the server. Must be called when the host leaves the tree.
    pub fn release(&mut self, host: &mut Gd<MultiMeshInstance2D>) {
        self.own_multimesh.set(host, None);
        self.earlier_uploads = self.stats().uploads;
        self.active = None;
    }

    /// The throng's material as of the last draw, if its shader has the include.
    pub fn node_material(&self) -> Option<Rid> {
        self.active.as_ref()?.materials.throng_material
    }

    /// Of the units that `accept` takes, the topmost whose frame covers `point`, which is in the host's space.
    pub fn pick(
        &self,
        host: &Gd<CanvasItem>,
        world: &World,
        frames: &FramesRegistry,
        point: Vec2,
        accept: impl Fn(Unit) -> bool,
    ) -> Option<UnitId> {
        let mut ancestors = Ancestors::default();
        ancestors.refresh(host);
        let settings = DrawSettings {
            sort_axis: SortContext::of(ancestors.items(), false).map(|sort| sort.axis),
            z: ancestors.items().iter().rev().fold(0, z_under),
            ..DrawSettings::default()
        };
        let shared = self.active.as_ref().map(|active| active.shared.borrow());
        let sizes = FrameSizes { frames, atlas: shared.as_ref().map(|shared| &shared.atlas) };
        render::pick(world.storage(), &settings, &sizes, point, accept)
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
    materials_revision: u64,
}

struct ActiveRenderer {
    host: Gd<CanvasItem>,
    /// The same node. Casting it in every frame would be slow.
    multimesh_host: Gd<MultiMeshInstance2D>,
    in_editor: bool,
    ancestors: Ancestors,
    view_culler: ViewCuller,
    materials: MaterialResolver,
    settings: DrawSettings,
    built_from: Option<ListInputs>,
    basis_tracker: BasisTracker,
    /// The basis that the encoder was last prepared with.
    encoded_for: Option<Mat2>,
    templates: TableSlice,
    overflow_reported: bool,
    heap_trimmer: HeapTrimmer,
    submission: SharedSubmission,
    /// Fields drop in order, and the shared textures must outlast the items that draw them.
    shared: Rc<RefCell<SharedRenderResources>>,
}

impl Drop for ActiveRenderer {
    fn drop(&mut self) {
        let shared = &mut *self.shared.borrow_mut();
        shared.templates.table.free(&mut self.templates);
        shared.sort_groups.remove(&self.submission, &mut shared.templates.table);
    }
}

impl ActiveRenderer {
    fn new(host: Gd<CanvasItem>, shared: Rc<RefCell<SharedRenderResources>>) -> Self {
        let submission = SharedSubmission::default();
        shared.borrow_mut().sort_groups.add(host.instance_id(), submission.clone());
        Self {
            multimesh_host: host.clone().cast(),
            in_editor: Engine::singleton().is_editor_hint(),
            host,
            ancestors: Ancestors::default(),
            view_culler: ViewCuller::default(),
            materials: MaterialResolver::default(),
            settings: DrawSettings::default(),
            built_from: None,
            basis_tracker: BasisTracker::default(),
            encoded_for: None,
            templates: TableSlice::default(),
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
        let context = SubmitContext {
            storage: scene.world.storage(),
            atlas: &shared.atlas,
            templates: &mut shared.templates,
            tracker: &mut shared.scene_tracker,
        };
        shared.sort_groups.submit_when_ready(&submission, &self.settings.views, context);
        self.heap_trimmer.update(scene.world.len());
    }

    /// Brings `submission` up to date with the world and the scene tree.
    fn prepare(&mut self, scene: &Scene, shared: &mut SharedRenderResources, submission: &mut Submission) {
        self.ancestors.refresh(&self.host);
        shared.scene_tracker.catch_up();
        self.update_materials_and_atlas(scene, shared);
        self.find_views(scene.cull, shared);
        lights::find_lights(&self.host, &mut shared.scene_tracker, &self.settings.views, &mut submission.lights);
        self.settings.many_lights = !submission.lights.is_empty();
        let sort = self.read_settings(scene);
        if submission.host.is_some_and(|last| last.sort.is_some() != sort.is_some()) {
            submission.items.free_items();
        }
        let rebuilt = self.build_list(scene.world, &shared.atlas, submission);
        self.prepare_encoder(scene, rebuilt, &mut shared.templates, submission);

        submission.materials.clone_from(&self.materials.settings);
        submission.run_parents.clear();
        submission.run_parents.extend(scene.run_parents);
        submission.host = Some(HostState { sort, item_settings: self.item_settings() });
    }

    fn update_materials_and_atlas(&mut self, scene: &Scene, shared: &mut SharedRenderResources) {
        let SharedRenderResources { atlas, materials: cache, templates, .. } = shared;
        let world_changed = self.built_from.is_none_or(|inputs| inputs.world_revision != scene.world.revision());
        if world_changed {
            self.materials.list_layers(scene.world);
        }
        let inputs =
            ShaderInputs { frames: atlas.table(), templates: templates.rid(), has_normals: atlas.has_normals() };
        self.materials.update(self.ancestors.items(), cache, inputs);
        if world_changed || self.built_from.is_some_and(|inputs| inputs.materials_revision != self.materials.revision) {
            for layer in scene.world.kinds().flat_map(|(_, kind)| &kind.spec().layers) {
                if let Some(sheet) = scene.frames.sheet(&layer.clips) {
                    atlas.admit(sheet, self.materials.of(layer).material.placement);
                }
            }
        }
        atlas.update();
        // The materials decide where sheets go, but the built-in ones also depend on whether a sheet has normal maps.
        if atlas.has_normals() != inputs.has_normals {
            self.materials.update(
                self.ancestors.items(),
                cache,
                ShaderInputs { has_normals: !inputs.has_normals, ..inputs },
            );
        }
    }

    fn find_views(&mut self, cull: bool, shared: &mut SharedRenderResources) {
        let views = &mut self.settings.views;
        views.clear();
        if !self.host.is_visible_in_tree() {
            return;
        }
        if cull && !self.in_editor {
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
        settings.linear = viewport.is_using_hdr_2d() && rendering_device().is_some();
        let sort = SortContext::of(self.ancestors.items(), settings.snap);
        settings.sort_axis = sort.map(|sort| sort.axis);
        settings.z = self.ancestors.items().iter().rev().fold(0, z_under);
        settings.baked_blend = scene.baked_blend;
        settings.node_blend = scene.node_blend;
        settings.max_threads = scene.max_threads;
        sort
    }

    /// Builds the draw list again, unless it would come out the same. Gives whether it did.
    fn build_list(&mut self, world: &World, atlas: &FrameAtlas, submission: &mut Submission) -> bool {
        let inputs = ListInputs {
            world_revision: world.revision(),
            atlas_revision: atlas.revision(),
            materials_revision: self.materials.revision,
        };
        if self.built_from.replace(inputs) == Some(inputs) && submission.list.is_valid_for(&self.settings) {
            return false;
        }
        submission.list.build(world.storage(), &self.settings, &mut |_, kind, layer| {
            let layer = &kind.spec().layers[layer];
            let LayerMaterial { key, material } = self.materials.of(layer);
            LayerStyle { sheet: atlas.layout(&layer.clips, material.placement), material: key, margin: material.margin }
        });
        let left_out = submission.list.left_out();
        if left_out > 0 && !std::mem::replace(&mut self.overflow_reported, true) {
            godot_error!(
                "Throng2D \"{}\" draws {MAX_SPRITES} sprites at most, one for each layer of each unit in view, and leaves \
                 out {left_out}. Show fewer units, or merge their layers.",
                self.host.get_name()
            );
        }
        true
    }

    /// Chooses the layout of the instances, and gives the shader what it needs to read them.
    fn prepare_encoder(
        &mut self,
        scene: &Scene,
        rebuilt: bool,
        templates: &mut TemplateTexture,
        submission: &mut Submission,
    ) {
        let Submission { list, encoder, revision, items, .. } = submission;
        let (item_basis, is_exact) = self.basis_tracker.update(&self.host);
        let exact_basis = is_exact.then_some(item_basis);
        if rebuilt || self.encoded_for != exact_basis {
            self.encoded_for = exact_basis;
            let last_layout = encoder.layout();
            encoder.prepare(list, scene.world.storage(), exact_basis);
            if !templates.table.store(&mut self.templates, encoder.table_words()) {
                encoder.prepare(list, scene.world.storage(), None);
            }
            templates.upload();
            *revision += u64::from(rebuilt || encoder.layout() != last_layout);
        }
        items.mesh.update(MeshData {
            layout: encoder.layout(),
            snap: self.settings.snap,
            first_block: self.templates.first_block(),
            flash_color: if self.settings.linear { scene.flash_color.srgb_to_linear() } else { scene.flash_color },
            item_basis,
        });
    }

    fn item_settings(&self) -> ItemSettings {
        ItemSettings {
            parent: self.host.get_canvas_item(),
            self_modulate: self.host.get_self_modulate(),
            visibility_layer: self.host.get_visibility_layer(),
            z: self.settings.z,
        }
    }
}
