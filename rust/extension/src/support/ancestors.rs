//! Walks up the scene tree, and composes the transforms on the way.

use glam::Affine2;
use godot::classes::{CanvasItem, CanvasLayer, Viewport};
use godot::prelude::*;

use super::convert::ToCore;

/// The nodes above one, nearest first, that are on its canvas.
pub fn on_same_canvas(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    let ancestors = std::iter::successors(node.get_parent(), |node| node.get_parent());
    ancestors.take_while(|node| {
        node.clone().try_cast::<CanvasLayer>().is_err() && node.clone().try_cast::<Viewport>().is_err()
    })
}

/// `None` if the parent is no canvas item.
pub fn parent_item(item: &Gd<CanvasItem>) -> Option<Gd<CanvasItem>> {
    item.get_parent()?.try_cast().ok()
}

/// An item and the unbroken line of canvas items above it, nearest first.
pub fn item_chain(item: Gd<CanvasItem>) -> impl Iterator<Item = Gd<CanvasItem>> {
    std::iter::successors(Some(item), parent_item)
}

/// As [`item_chain`], as far as the item inherits: a top-level item is the last.
pub fn inherited_chain(item: Gd<CanvasItem>) -> impl Iterator<Item = Gd<CanvasItem>> {
    std::iter::successors(Some(item), |item| parent_item(item).filter(|_| !item.is_set_as_top_level()))
}

/// The transform from the first of a chain, nearest first, to the parent of its last. Unlike the engine's global
/// transform, it also works outside the tree.
pub fn compose(chain: impl IntoIterator<Item = Gd<CanvasItem>>) -> Affine2 {
    chain.into_iter().fold(Affine2::IDENTITY, |below, item| item.get_transform().core() * below)
}
