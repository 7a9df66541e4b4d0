//! Finds the point lights that a crowd has to be cut for, since the engine applies only so many to one canvas item.

use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::render::{LIGHTS_PER_BATCH, Rect};

use super::scene_tracker::SceneTracker;
use crate::support::convert::ToCore;

/// Lists the bounds, in the host's space, of the lights that shine on it within the views. The list is left empty if
/// one batch can take them all.
pub fn find_lights(host: &Gd<CanvasItem>, tracker: &mut SceneTracker, views: &[Rect], lights: &mut Vec<Rect>) {
    lights.clear();
    if tracker.lights.len() <= LIGHTS_PER_BATCH || views.is_empty() {
        return;
    }
    let to_host = host.get_global_transform().core().inverse();
    let canvas = host.get_canvas();
    let mask = host.get_light_mask();
    // The size of a scripted texture comes from its script, which may free lights.
    for light in tracker.lights.in_tree().cloned().collect::<Vec<_>>() {
        let shines = light.is_instance_valid()
            && light.is_enabled()
            && light.get_item_cull_mask() & mask != 0
            && light.is_visible_in_tree()
            && light.get_canvas() == canvas;
        let Some(texture) = shines.then(|| light.get_texture()).flatten() else { continue };
        let transform = to_host * light.get_global_transform().core();
        let offset = light.get_texture_offset().core();
        let size = light.get_texture_scale() * texture.get_size().core();
        let bounds = Rect::at(offset - size / 2.0, size).under(transform);
        if views.iter().any(|view| view.touches(bounds)) {
            lights.push(bounds);
        }
    }
    if lights.len() <= LIGHTS_PER_BATCH {
        lights.clear();
    }
}
