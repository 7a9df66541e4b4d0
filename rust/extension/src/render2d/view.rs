//! What the viewports show of a throng, and which lights fall on that.

use glam::{Affine2, Vec2};
use godot::classes::camera_2d::AnchorMode;
use godot::classes::window::ContentScaleMode;
use godot::classes::{CanvasItem, DisplayServer, Engine, SubViewport, Viewport, Window};
use godot::prelude::*;
use throng_core::render::{LIGHTS_PER_BATCH, Rect};

use super::scene_tracker::SceneTracker;
use super::space::rect;
use crate::support::convert::ToCore;

/// Snapping and filtering move an edge by less than this many pixels of the screen.
const SLACK: f32 = 1.0;

#[derive(Default)]
pub struct ViewCuller {
    /// Whether an ancestor may draw the throng more than once.
    parallax: Option<bool>,
    /// The physics tick, and the throng's global transform in it and in the one before.
    moved: Option<(u64, Affine2, Affine2)>,
}

/// With no display, Godot shrinks the main window to this.
const LEAST_WINDOW: Vector2i = Vector2i::splat(64);

/// What the main window would show if there were a display. `None` for a window whose size means something.
fn as_with_a_display(viewport: &Gd<Viewport>, through_camera: bool) -> Option<Rect2> {
    let window = viewport.clone().try_cast::<Window>().ok().filter(|window| window.get_size() == LEAST_WINDOW)?;
    let unstretched = window.get_content_scale_mode() == ContentScaleMode::DISABLED;
    (unstretched && window.get_parent().is_none() && DisplayServer::singleton().get_name() == "headless").then(|| {
        let (own, size) = (window.get_visible_rect(), window.get_content_scale_size().to_vector2());
        let size = size.coord_max(LEAST_WINDOW.to_vector2()) / window.get_content_scale_factor();
        let camera = window.get_camera_2d().filter(|_| through_camera);
        let centred = camera.is_some_and(|camera| camera.get_anchor_mode() == AnchorMode::DRAG_CENTER);
        Rect2::new(if centred { own.center() - size / 2.0 } else { own.position }, size)
    })
}

/// The part of a canvas that a viewport shows, under a transform from that canvas. `zoom` is about the screen's centre,
/// and is `None` for a canvas that ignores the camera.
fn shown(viewport: &Gd<Viewport>, to_viewport: Affine2, zoom: Option<f32>) -> Option<Rect> {
    let pixels = match viewport.clone().try_cast::<SubViewport>() {
        Ok(texture) => Rect::at(Vec2::ZERO, texture.get_size().to_vector2().core()),
        Err(window) => {
            let visible = as_with_a_display(&window, zoom.is_some()).unwrap_or_else(|| window.get_visible_rect());
            rect(visible).under(window.get_stretch_transform().core())
        }
    };
    let (zoom, centre) = (zoom.unwrap_or(1.0), (pixels.min + pixels.max) / 2.0);
    let about_centre = Affine2::from_scale_angle_translation(Vec2::splat(zoom), 0.0, centre * (1.0 - zoom));
    let to_pixels = about_centre * viewport.get_final_transform().core() * to_viewport;
    let invertible = to_pixels.matrix2.determinant().is_normal();
    invertible.then(|| pixels.grown(SLACK).under(to_pixels.inverse()).intersection(Rect::ALL))
}

fn is_parallax(item: &Gd<CanvasItem>) -> bool {
    item.is_class("Parallax2D") || item.is_class("ParallaxLayer")
}

fn repeats(item: &Gd<CanvasItem>) -> bool {
    let size = |property| item.get(property).try_to::<Vector2>().unwrap_or_default();
    is_parallax(item) && (size("repeat_size"), size("motion_mirroring")) != Default::default()
}

impl ViewCuller {
    /// Lists what is on show, in the space of the first of `lineage`.
    pub fn look(&mut self, lineage: &[Gd<CanvasItem>], scene_tracker: &mut SceneTracker, views: &mut Vec<Rect>) {
        let host = &lineage[0];
        if *self.parallax.get_or_insert_with(|| lineage.iter().any(is_parallax)) && lineage.iter().any(repeats) {
            views.push(Rect::ALL);
            return;
        }
        let now = host.get_global_transform().core();
        let before = self.a_tick_ago(host, now);
        let mut add = |viewport: &Gd<Viewport>, canvas: Transform2D, zoom: Option<f32>| {
            let ends = [Some(now), before].into_iter().flatten();
            views.extend(ends.filter_map(|own| shown(viewport, canvas.core() * own, zoom)).reduce(Rect::union));
        };
        if let Some(layer) = host.get_canvas_layer_node() {
            let custom = layer.get_custom_viewport().and_then(|node| node.try_cast().ok());
            match custom.or_else(|| host.get_viewport()) {
                Some(viewport) if layer.is_following_viewport() => {
                    let canvas = viewport.get_canvas_transform() * layer.get_transform();
                    add(&viewport, canvas, Some(layer.get_follow_viewport_scale()));
                }
                viewport => viewport.iter().for_each(|viewport| add(viewport, layer.get_transform(), None)),
            }
        } else {
            let (alone, world) = (scene_tracker.viewports.len() == 1, || host.get_world_2d());
            for viewport in
                scene_tracker.viewports.present().filter(|viewport| alone || viewport.find_world_2d() == world())
            {
                add(viewport, viewport.get_canvas_transform(), Some(1.0));
            }
        }
    }

    /// Under physics interpolation the throng is drawn somewhere between there and where it is.
    fn a_tick_ago(&mut self, host: &Gd<CanvasItem>, now: Affine2) -> Option<Affine2> {
        if !host.get_tree().is_physics_interpolation_enabled() {
            return None;
        }
        let tick = Engine::singleton().get_physics_frames();
        let before = self.moved.map_or(now, |(last, then, earlier)| if last == tick { earlier } else { then });
        self.moved = Some((tick, now, before));
        (before != now).then_some(before)
    }
}

/// Lists the point lights that fall on the views, in the host's space, if they are more than one batch can take.
pub fn find_lights(host: &Gd<CanvasItem>, scene_tracker: &mut SceneTracker, views: &[Rect], lights: &mut Vec<Rect>) {
    lights.clear();
    if scene_tracker.lights.len() <= LIGHTS_PER_BATCH || views.is_empty() {
        return;
    }
    let (to_host, canvas, mask) =
        (host.get_global_transform().core().inverse(), host.get_canvas(), host.get_light_mask());
    for light in scene_tracker.lights.present() {
        let shines = light.is_enabled() && light.get_item_cull_mask() & mask != 0 && light.is_visible_in_tree();
        let Some(texture) = light.get_texture().filter(|_| shines && light.get_canvas() == canvas) else { continue };
        let size = texture.get_size().core() * light.get_texture_scale();
        let lit = Rect::at(light.get_texture_offset().core() - size / 2.0, size);
        let lit = lit.under(to_host * light.get_global_transform().core());
        lights.extend(views.iter().any(|view| view.touches(lit)).then_some(lit));
    }
    if lights.len() <= LIGHTS_PER_BATCH {
        lights.clear();
    }
}
