//! The canvas items above a node, and how the renderer places one item under another.

use glam::Affine2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::render::{Z_MAX, snapped};

use crate::support::ancestors::item_chain;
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
pub struct Ancestors {
    /// The node and every canvas item above it. Finding them is slow, and they stay the same while it is in the tree.
    chain: Vec<Gd<CanvasItem>>,
    /// How many of them it inherits from: a top-level item is the last.
    inherited: usize,
}

impl Ancestors {
    /// `item` is the same in every call, and has not left the tree since the first.
    pub fn refresh(&mut self, item: &Gd<CanvasItem>) {
        if self.chain.is_empty() || !self.chain.iter().all(Gd::is_instance_valid) {
            self.chain = item_chain(item.clone()).collect();
        }
        let below_topmost = &self.chain[..self.chain.len() - 1];
        self.inherited = 1 + below_topmost.iter().take_while(|item| !item.is_set_as_top_level()).count();
    }

    pub fn items(&self) -> &[Gd<CanvasItem>] {
        &self.chain[..self.inherited]
    }
}
