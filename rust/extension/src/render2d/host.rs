//! What the renderer follows of the throng's own node, and what it gives back to it.

use glam::Mat2;
use godot::classes::{CanvasItem, Engine, MultiMesh, MultiMeshInstance2D, RenderingServer};
use godot::prelude::*;

use crate::support::convert::ToCore;

/// Follows the basis from a throng's space to its canvas.
#[derive(Default)]
pub struct BasisTracker {
    basis: Option<Mat2>,
    /// The physics tick in which it last changed.
    changed_in: Option<u64>,
}

impl BasisTracker {
    /// The basis, and whether the engine draws with just that. Under physics interpolation it draws with a blend for up
    /// to a tick after each change.
    pub fn update(&mut self, host: &Gd<CanvasItem>) -> (Mat2, bool) {
        let basis = host.get_global_transform().core().matrix2;
        let tick = || Engine::singleton().get_physics_frames();
        if self.basis.replace(basis).is_some_and(|last| last != basis) {
            self.changed_in = Some(tick());
        }
        self.changed_in.take_if(|changed_in| tick() > *changed_in + 1);
        (basis, self.changed_in.is_none() || !host.get_tree().is_physics_interpolation_enabled())
    }
}

/// Keeps the node's `multimesh` property set to the MultiMesh of its first batch.
///
/// The batch is still drawn by a canvas item of the renderer's. The node's own item cannot take the renderer's
/// material, which children with `use_parent_material` would inherit.
#[derive(Default)]
pub struct OwnMultiMesh(Option<Gd<MultiMesh>>);

impl OwnMultiMesh {
    /// A MultiMesh that the game has set is left alone.
    pub fn set(&mut self, host: &mut Gd<MultiMeshInstance2D>, first: Option<&Gd<MultiMesh>>) {
        if self.0.as_ref() != first && host.get_multimesh() == self.0 {
            host.set_multimesh(first);
            self.0 = first.cloned();
        }
        self.stop_interpolation();
    }

    /// The node turns on physics interpolation for its MultiMesh, which would blend frame indices too.
    pub fn stop_interpolation(&self) {
        if let Some(multimesh) = &self.0 {
            RenderingServer::singleton().multimesh_set_physics_interpolated(multimesh.get_rid(), false);
        }
    }

    /// Takes back the draw command that the node has just recorded for the MultiMesh.
    pub fn undo_native_draw(&self, host: &MultiMeshInstance2D) {
        if self.0.is_some() && host.get_multimesh() == self.0 {
            RenderingServer::singleton().canvas_item_clear(host.get_canvas_item());
        }
    }
}
