//! The canvas items above a node, and how the renderer places one item under another.

use glam::Affine2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::render::{Z_MAX, snapped};

use crate::support::ancestors::inherited_chain;
use crate::support::convert::ToCore;

/// An item's transform under its parent, as the renderer takes it.
pub fn snapped_transform(item: &Gd<CanvasItem>, snap: bool) -> Affine2 {
    let mut transform = item.get_transform().core();
    if snap {
        transform.translation = snapped(transform.translation);
    }
    transform
}

/// An item's z on the canvas, given its parent's.
pub fn z_under(parent_z: i32, item: &Gd<CanvasItem>) -> i32 {
    (item.get_z_index() + if item.is_z_relative() { parent_z } else { 0 }).clamp(-Z_MAX, Z_MAX)
}

/// A node in the tree and the canvas items that it inherits from, nearest first.
#[derive(Default)]
pub struct Ancestors(Vec<Gd<CanvasItem>>);

impl Ancestors {
    pub fn refresh(&mut self, item: &Gd<CanvasItem>) {
        self.0.clear();
        self.0.extend(inherited_chain(item.clone()));
    }

    pub fn items(&self) -> &[Gd<CanvasItem>] {
        &self.0
    }
}
