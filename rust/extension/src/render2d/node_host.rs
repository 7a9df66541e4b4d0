//! What a throng does for its sprite nodes before and after it draws: it describes itself to the batching plan, puts
//! each run's batches in their place among the canvas items, and lends materials to the sprites that draw themselves.

use glam::Affine2;
use godot::classes::canvas_item::TextureFilter;
use godot::classes::viewport::DefaultCanvasItemTextureFilter as DefaultFilter;
use godot::classes::{CanvasItem, RenderingServer, Shader, ShaderMaterial, TileMapLayer, Viewport};
use godot::obj::EngineEnum;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::render::scene::{SceneHost, is_whole_basis};
use throng_core::render::snapped;

use super::drawable::may_draw;
use super::space::z_under;
use super::tiles::TileRows;
use super::y_sort::SortContext;
use super::{RenderContext, material};
use crate::runtime::{RuntimeState, Surroundings};
use crate::support::ancestors::inherited_chain;
use crate::support::convert::ToCore;

const FLASH_SHADER: &str = "shader_type canvas_item;
uniform vec4 flash : source_color;
void fragment() { COLOR.rgb = mix(COLOR.rgb, flash.rgb, flash.a); }";

/// Where a run's canvas item is.
#[derive(Clone, Copy, PartialEq)]
struct RunPlace {
    parent: Rid,
    draw_index: i32,
    behind_parent: bool,
    /// The throng's z on the canvas.
    z: i32,
    visibility_layer: u32,
}

/// An empty canvas item that holds one run's batches.
struct RunItem {
    rid: Rid,
    place: Option<RunPlace>,
}

impl RunItem {
    fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let rid = server.canvas_item_create();
        server.canvas_item_set_z_as_relative_to_parent(rid, false);
        Self { rid, place: None }
    }

    fn put(&mut self, place: RunPlace) {
        if self.place.replace(place) != Some(place) {
            let mut server = RenderingServer::singleton();
            server.canvas_item_set_parent(self.rid, place.parent);
            // The child that has this index too is batched, and draws nothing, so their order does not matter.
            server.canvas_item_set_draw_index(self.rid, place.draw_index);
            server.canvas_item_set_draw_behind_parent(self.rid, place.behind_parent);
            server.canvas_item_set_z_index(self.rid, place.z);
            server.canvas_item_set_visibility_layer(self.rid, place.visibility_layer);
        }
    }
}

impl Drop for RunItem {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

#[derive(Default)]
pub struct NodeHost {
    /// Never fewer than there have been runs, since an unused batch item may still be the child of one.
    run_items: Vec<RunItem>,
    /// By run. Invalid for one that is not batched.
    run_parents: Vec<Rid>,
    tiles: FxHashMap<InstanceId, TileRows>,
    flash: Option<(Gd<ShaderMaterial>, Color)>,
}

impl NodeHost {
    /// Decides which nodes are batched. `batch_material` is the throng's own, if its nodes are drawn with that.
    pub fn plan(
        &mut self,
        throng: &Gd<Node2D>,
        state: &mut RuntimeState,
        context: &RenderContext,
        batch_material: Option<Rid>,
        blend: f32,
    ) {
        let Some(viewport) = throng.get_viewport() else { return };
        let ancestors: Vec<_> = inherited_chain(throng.clone().upcast()).collect();
        let host = describe(&ancestors, &viewport, batch_material, blend);
        self.tiles.retain(|id, _| id.lookup_validity());
        let z = ancestors.iter().rfold(0, z_under);
        state.plan_batches(throng, &host, z, &mut Others { context, tiles: &mut self.tiles, snap: host.snap });

        let mut used = 0;
        self.run_parents.clear();
        for run in state.nodes.runs() {
            let Some((run, parent)) = run else {
                self.run_parents.push(Rid::Invalid);
                continue;
            };
            if used == self.run_items.len() {
                self.run_items.push(RunItem::new());
            }
            let item = &mut self.run_items[used];
            item.put(RunPlace {
                parent: parent.as_ref().unwrap_or(&ancestors[0]).get_canvas_item(),
                draw_index: run.draw_index,
                behind_parent: run.behind_parent,
                z,
                visibility_layer: host.visibility_layer,
            });
            self.run_parents.push(item.rid);
            used += 1;
        }
    }

    /// The canvas item that each run's batches are to be children of.
    pub fn run_parents(&self) -> &[Rid] {
        &self.run_parents
    }

    /// The material that flashes a sprite which draws itself.
    pub fn flash_material(&mut self, color: Color) -> Rid {
        let (material, given) = self.flash.get_or_insert_with(|| {
            let mut shader = Shader::new_gd();
            shader.set_code(FLASH_SHADER);
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(&shader);
            material.set_shader_parameter("flash", &color.to_variant());
            (material, color)
        });
        if std::mem::replace(given, color) != color {
            material.set_shader_parameter("flash", &color.to_variant());
        }
        material.get_rid()
    }
}

/// `ancestors` starts with the throng.
fn describe(
    ancestors: &[Gd<CanvasItem>],
    viewport: &Gd<Viewport>,
    batch_material: Option<Rid>,
    blend: f32,
) -> SceneHost {
    let throng = &ancestors[0];
    let snap = viewport.is_snap_2d_transforms_to_pixel_enabled();
    let sort = SortContext::of(ancestors, snap);
    let below_root = || ancestors.iter().take_while(|item| sort.is_some_and(|sort| sort.root != item.instance_id()));
    let is_last =
        |item: &Gd<CanvasItem>| item.get_parent().is_none_or(|parent| parent.get_child_count() == item.get_index() + 1);
    let to_screen = || {
        viewport.get_stretch_transform()
            * viewport.get_global_canvas_transform()
            * throng.get_global_transform_with_canvas()
    };
    let inherited_filter =
        ancestors.iter().map(|item| item.get_texture_filter()).find(|&filter| filter != TextureFilter::PARENT_NODE);
    SceneHost {
        to_sort_root: sort.map(|sort| sort.to_root),
        has_later_siblings: !below_root().all(is_last),
        has_other_material: material::inherited_material(ancestors)
            .is_some_and(|own| Some(own.get_rid()) != batch_material),
        has_self_modulate: throng.get_self_modulate() != Color::WHITE,
        filter: inherited_filter.unwrap_or_else(|| default_filter(viewport)).ord() as u8,
        light_mask: throng.get_light_mask() as u32,
        visibility_layer: throng.get_visibility_layer(),
        snap,
        is_pixel_aligned: !snap || is_whole_basis(to_screen().core().matrix2),
        blend,
    }
}

fn default_filter(viewport: &Gd<Viewport>) -> TextureFilter {
    match viewport.get_default_canvas_item_texture_filter() {
        DefaultFilter::NEAREST => TextureFilter::NEAREST,
        DefaultFilter::NEAREST_WITH_MIPMAPS => TextureFilter::NEAREST_WITH_MIPMAPS,
        DefaultFilter::LINEAR_WITH_MIPMAPS => TextureFilter::LINEAR_WITH_MIPMAPS,
        _ => TextureFilter::LINEAR,
    }
}

struct Others<'a> {
    context: &'a RenderContext,
    tiles: &'a mut FxHashMap<InstanceId, TileRows>,
    snap: bool,
}

impl Surroundings for Others<'_> {
    fn may_draw(&self, item: &Gd<CanvasItem>) -> bool {
        may_draw(item)
    }

    fn rows(&mut self, item: Gd<CanvasItem>, to_root: Affine2, (low, high): (f32, f32), add: &mut dyn FnMut(f32)) {
        let per_y = to_root.matrix2.y_axis.y;
        let Some(layer) = item.try_cast::<TileMapLayer>().ok().filter(|_| per_y.is_normal()) else { return };
        let rows = self.tiles.entry(layer.instance_id()).or_default();
        rows.refresh(&layer);
        let [a, b] = [low, high].map(|depth| (depth - to_root.translation.y) / per_y);
        rows.rows(&layer, (a.min(b), a.max(b)), |y, _| {
            let y = if self.snap { snapped(glam::Vec2::splat(y)).y } else { y };
            add(to_root.translation.y + y * per_y);
        });
    }

    fn recheck(&self, sprite: InstanceId) {
        self.context.recheck_node(sprite);
    }
}
