//! A y-sorted throng's place in the engine's y-sort.
//!
//! The engine sorts the children of a y-sorted item together with those of every y-sorted item above it, by their y in
//! the space of the topmost. That item is the *sort root*, and a y in its space is a *depth*.

use glam::{Affine2, Vec2};
use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::render::Depth;

use super::space::{snapped_transform, z_under};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SortContext {
    /// It may be the throng itself.
    pub root: InstanceId,
    /// From the throng's space to the root's.
    pub to_root: Affine2,
    /// The direction, in the throng's space, in which depth rises.
    pub axis: Vec2,
    pub depth: Depth,
    /// The root's z on the canvas.
    pub root_z: i32,
    /// Whether transforms are snapped to pixels.
    pub snap: bool,
}

impl SortContext {
    /// `ancestors` starts with the throng. `None` unless that is y-sorted.
    pub fn of(ancestors: &[Gd<CanvasItem>], snap: bool) -> Option<Self> {
        let sorted = ancestors.iter().take_while(|item| item.is_y_sort_enabled()).count();
        let (below_root, from_root) = ancestors.split_at(sorted.checked_sub(1)?);
        let to_root = below_root.iter().rfold(Affine2::IDENTITY, |above, item| above * snapped_transform(item, snap));
        let down = to_root.matrix2.row(1);
        let scale = down.abs().max_element();
        let (axis, scale) = if scale.is_normal() { (down / scale, scale) } else { (Vec2::Y, 1.0) };
        Some(Self {
            root: from_root[0].instance_id(),
            to_root,
            axis,
            depth: Depth { scale, offset: to_root.translation.y },
            root_z: from_root.iter().rfold(0, z_under),
            snap,
        })
    }
}
