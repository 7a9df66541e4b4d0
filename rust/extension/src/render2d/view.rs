//! Finds the parts of a throng's space that viewports show, for culling.

use glam::{Affine2, Vec2};
use godot::classes::camera_2d::AnchorMode;
use godot::classes::window::ContentScaleMode;
use godot::classes::{CanvasItem, Engine, ParallaxLayer, SubViewport, Viewport, Window};
use godot::prelude::*;
use throng_core::render::Rect;

use super::scene_tracker::SceneTracker;
use crate::support::convert::ToCore;
use crate::support::device::is_headless;

/// Snapping and filtering move an edge by less than this many pixels of the screen.
const SLACK: f32 = 1.0;
/// With no display, Godot shrinks the main window to this.
const HEADLESS_WINDOW: Vector2i = Vector2i::splat(64);

/// The throng's global transform in the last two physics ticks.
#[derive(Clone, Copy)]
struct TickTransforms {
    tick: u64,
    current: Affine2,
    previous: Affine2,
}

enum ViewportKind {
    Texture(Gd<SubViewport>),
    /// The main window, with no display.
    Headless(Gd<Window>),
    Window,
}

impl ViewportKind {
    fn of(viewport: &Gd<Viewport>) -> Self {
        match viewport.clone().try_cast::<SubViewport>().map_err(Gd::try_cast::<Window>) {
            Ok(texture) => Self::Texture(texture),
            Err(Ok(window)) if window.get_parent().is_none() && is_headless() => Self::Headless(window),
            Err(_) => Self::Window,
        }
    }
}

#[derive(Default)]
pub struct ViewCuller {
    /// Whether the throng has a parallax node above it. Its ancestors stay the same while it is in the tree.
    under_parallax: Option<bool>,
    transforms: Option<TickTransforms>,
    tree: Option<Gd<SceneTree>>,
    /// The viewport that was last looked through. Most games have one, and finding out its kind is slow.
    last_viewport: Option<(InstanceId, ViewportKind)>,
}

impl ViewCuller {
    /// Adds a rectangle in the throng's space for each viewport that shows it. `ancestors` starts with the throng.
    pub fn find_views(&mut self, ancestors: &[Gd<CanvasItem>], tracker: &mut SceneTracker, views: &mut Vec<Rect>) {
        let under_parallax = *self.under_parallax.get_or_insert_with(|| ancestors.iter().any(is_parallax));
        if under_parallax && ancestors.iter().any(repeats_children) {
            views.push(Rect::ALL);
            return;
        }
        let host = &ancestors[0];
        let current = host.get_global_transform().core();
        let previous = self.previous_transform(host, current);
        let mut add = |viewport: &Gd<Viewport>, canvas: Transform2D, zoom: Option<f32>| {
            let id = viewport.instance_id();
            self.last_viewport.take_if(|(last, _)| *last != id);
            let (_, kind) = self.last_viewport.get_or_insert_with(|| (id, ViewportKind::of(viewport)));
            let transforms = [Some(current), previous].into_iter().flatten();
            let seen = transforms.filter_map(|global| visible_rect(viewport, kind, canvas.core() * global, zoom));
            views.extend(seen.reduce(Rect::union));
        };
        if let Some(layer) = host.get_canvas_layer_node() {
            let custom = layer.get_custom_viewport().and_then(|node| node.try_cast().ok());
            let Some(viewport) = custom.or_else(|| host.get_viewport()) else { return };
            if layer.is_following_viewport() {
                let canvas = viewport.get_canvas_transform() * layer.get_transform();
                add(&viewport, canvas, Some(layer.get_follow_viewport_scale()));
            } else {
                add(&viewport, layer.get_transform(), None);
            }
        } else {
            let only_one = tracker.viewports.len() == 1;
            for viewport in tracker.viewports.in_tree() {
                if only_one || viewport.find_world_2d() == host.get_world_2d() {
                    add(viewport, viewport.get_canvas_transform(), Some(1.0));
                }
            }
        }
    }

    /// The global transform a physics tick ago, if it differs. Under interpolation the throng is drawn between the two.
    fn previous_transform(&mut self, host: &Gd<CanvasItem>, current: Affine2) -> Option<Affine2> {
        if !self.tree.get_or_insert_with(|| host.get_tree()).is_physics_interpolation_enabled() {
            return None;
        }
        let tick = Engine::singleton().get_physics_frames();
        let previous = match self.transforms {
            Some(last) if last.tick == tick => last.previous,
            Some(last) => last.current,
            None => current,
        };
        self.transforms = Some(TickTransforms { tick, current, previous });
        (previous != current).then_some(previous)
    }
}

pub fn is_parallax(item: &Gd<CanvasItem>) -> bool {
    item.is_class("Parallax2D") || item.is_dynamic_class_of::<ParallaxLayer>()
}

/// Whether the item draws its children more than once.
fn repeats_children(item: &Gd<CanvasItem>) -> bool {
    let period = match item.clone().try_cast::<ParallaxLayer>() {
        Ok(layer) => layer.get_mirroring(),
        // godot-rust has no binding of this class.
        Err(mut item) if item.is_class("Parallax2D") => item.call("get_repeat_size", &[]).try_to().unwrap_or_default(),
        Err(_) => Vector2::ZERO,
    };
    period != Vector2::ZERO
}

/// The box round what a viewport shows, in the space that `to_viewport` maps from. `zoom` is an extra scale about the
/// screen's centre, and is `None` for a canvas that ignores the camera.
fn visible_rect(viewport: &Gd<Viewport>, kind: &ViewportKind, to_viewport: Affine2, zoom: Option<f32>) -> Option<Rect> {
    let stretch = viewport.get_stretch_transform();
    let pixels = match kind {
        ViewportKind::Texture(texture) => Rect::at(Vec2::ZERO, texture.get_size().to_vector2().core()),
        ViewportKind::Headless(window) => {
            let visible = headless_main_window(window, zoom.is_some()).unwrap_or_else(|| window.get_visible_rect());
            visible.core().under(stretch.core())
        }
        ViewportKind::Window => viewport.get_visible_rect().core().under(stretch.core()),
    };
    let zoom = zoom.unwrap_or(1.0);
    let centre = (pixels.min + pixels.max) / 2.0;
    let about_centre = Affine2::from_scale_angle_translation(Vec2::splat(zoom), 0.0, centre * (1.0 - zoom));
    // A window's final transform also has its black bars and its upscaling, which come after the canvas is drawn.
    let to_texture = stretch * viewport.get_global_canvas_transform();
    let to_pixels = about_centre * to_texture.core() * to_viewport;
    // Snapping the camera moves the canvas by up to one of the viewport's own pixels, however large it is stretched.
    let slack = SLACK * to_texture.core().matrix2.abs().to_cols_array().into_iter().fold(1.0, f32::max);
    let invertible = to_pixels.matrix2.determinant().is_normal();
    invertible.then(|| pixels.grown(slack).under(to_pixels.inverse()).intersection(Rect::ALL))
}

/// With no display, what the main window would show at the project's size. `None` if its own size counts.
fn headless_main_window(window: &Gd<Window>, through_camera: bool) -> Option<Rect2> {
    let is_shrunk =
        window.get_size() == HEADLESS_WINDOW && window.get_content_scale_mode() == ContentScaleMode::DISABLED;
    if !is_shrunk {
        return None;
    }
    let actual = window.get_visible_rect();
    let size = window.get_content_scale_size().coord_max(HEADLESS_WINDOW).to_vector2();
    let size = size / window.get_content_scale_factor();
    let camera = window.get_camera_2d().filter(|_| through_camera);
    let centred = camera.is_some_and(|camera| camera.get_anchor_mode() == AnchorMode::DRAG_CENTER);
    Some(Rect2::new(if centred { actual.center() - size / 2.0 } else { actual.position }, size))
}
