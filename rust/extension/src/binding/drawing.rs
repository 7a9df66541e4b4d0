//! A sprite's part in drawing itself, and what it tells of that.

use godot::prelude::*;
use throng_core::render::scene::Unbatched;

use super::Layer;
use crate::render2d::draws_by_script;

impl Layer {
    /// Answers the engine's request to draw the node.
    pub fn draw(&self) {
        let Some(node) = self.node.get() else { return };
        // A script's `_notification` may draw too.
        self.status.drawn_by_script.set(draws_by_script(&node.clone().upcast()) || node.has_method("_notification"));
        let viewport = node.get_viewport();
        self.status.snapped.set(viewport.is_some_and(|viewport| viewport.is_snap_2d_transforms_to_pixel_enabled()));
        self.with_state(|state, id, index| state.redraw(id, index));
    }

    /// The bounds of the current frame in the node's own space.
    pub fn bounds(&self) -> Rect2 {
        self.with_state(|state, id, index| state.sprite_bounds(id, index)).flatten().unwrap_or_default()
    }

    pub fn set_batching_enabled(&self, enabled: bool) {
        self.status.batching_enabled.set(enabled);
        self.with_state(|state, id, index| state.nodes.recheck_sprite(id, index));
    }

    pub fn is_batched(&self) -> bool {
        self.status.unbatched.get().is_none()
    }

    /// Why it is not drawn in a batch, and what would change that. Empty while it is.
    pub fn unbatched_reason(&self) -> &'static str {
        self.status.unbatched.get().map_or("", explain)
    }
}

fn explain(reason: Unbatched) -> &'static str {
    match reason {
        Unbatched::OutOfTree => "It is not in the tree.",
        Unbatched::NoThrong => "It has no throng. Put a Throng2D above it, on the same canvas.",
        Unbatched::NotDrawnYet => "Its throng has not drawn a frame since it joined.",
        Unbatched::Disabled => "Its batching_enabled is off.",
        Unbatched::DrawnByScript => {
            "A script may draw on it, in _draw, _notification or a handler of the draw signal. Move that to another node."
        }
        Unbatched::LiveTexture => {
            "One of its frames is a texture that changes by itself or has settings of its own, which an atlas cannot hold."
        }
        Unbatched::Elsewhere => {
            "It is drawn outside its throng, since it is not below it or a parent between them is not a CanvasItem."
        }
        Unbatched::TopLevel => "It or a node above it has top_level on, so it is drawn outside its throng.",
        Unbatched::Material => "It has a material, of its own or from a parent, that is not its throng's.",
        Unbatched::TextureFilter => "Its texture_filter is not its throng's. Set the filter on the throng instead.",
        Unbatched::LightMask => "Its light_mask is not its throng's. Give both the same.",
        Unbatched::VisibilityLayer => {
            "Its visibility_layer, or that of a node above it, lacks one of its throng's layers. Give both the same."
        }
        Unbatched::ThrongSelfModulate => "Its throng has a self_modulate, which tints batches but not child nodes.",
        Unbatched::Grouped => {
            "It is part of a CanvasGroup, a Control, a parallax layer or a clip_children mask. Put a throng inside that."
        }
        Unbatched::Snapping => {
            "Transforms are snapped to pixels, and it is below a node that is rotated, or scaled by a fraction on screen."
        }
        Unbatched::LayerOrder => {
            "Its controller's layers are not drawn one after another: something lies between them, or y-sorting or \
             show_behind_parent reorders them."
        }
        Unbatched::OtherLayer => "Another layer of its controller is not batched, and a unit is batched as a whole.",
        Unbatched::Neighbor => {
            "It is drawn in one piece with a node that is not batched, such as a Sprite2D in the same body. Make that an \
             ActiveAnimation, or turn on y_sort_enabled on the throng and on the containers between."
        }
        Unbatched::Tie => {
            "It is y-sorted at the same y as a node that is not batched, and has to follow that in tree order."
        }
        Unbatched::ShortRun => {
            "It lies among many nodes that are not batched, in an unsorted throng. Gather the sprites under one parent."
        }
    }
}
