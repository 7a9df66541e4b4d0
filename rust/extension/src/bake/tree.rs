//! Walks the nodes of a scene that is in no tree.

use glam::Affine2;
use godot::prelude::*;

use crate::support::convert::ToCore;

/// A node and all below it, in tree order.
pub fn descendants(top: &Gd<Node>) -> Vec<Gd<Node>> {
    let mut all = Vec::new();
    let mut pending = vec![top.clone()];
    while let Some(node) = pending.pop() {
        pending.extend(children(&node).rev());
        all.push(node);
    }
    all
}

fn children(node: &Gd<Node>) -> impl DoubleEndedIterator<Item = Gd<Node>> {
    (0..node.get_child_count()).filter_map(|index| node.get_child(index))
}

fn as_2d(node: &Gd<Node>) -> Option<Gd<Node2D>> {
    node.clone().try_cast().ok()
}

/// A node and all below it, in the order in which the engine draws those of one z index.
pub fn draw_order(top: &Gd<Node>) -> Vec<Gd<Node>> {
    enum Visit {
        Expand(Gd<Node>),
        Draw(Gd<Node>),
    }
    let sorts = |node: &Gd<Node>| as_2d(node).is_some_and(|node| node.is_y_sort_enabled());
    let is_behind = |node: &Gd<Node>| as_2d(node).is_some_and(|node| node.is_draw_behind_parent_enabled());
    let mut all = Vec::new();
    let mut pending = vec![Visit::Expand(top.clone())];
    while let Some(visit) = pending.pop() {
        let in_order: Vec<Visit> = match visit {
            Visit::Draw(node) => {
                all.push(node);
                continue;
            }
            Visit::Expand(node) if sorts(&node) => {
                let visit = |member| if sorts(&member) { Visit::Draw(member) } else { Visit::Expand(member) };
                y_sorted(&node, sorts).into_iter().map(visit).collect()
            }
            Visit::Expand(node) => {
                let (behind, in_front): (Vec<_>, Vec<_>) = children(&node).partition(is_behind);
                let in_front = in_front.into_iter().map(Visit::Expand);
                behind.into_iter().map(Visit::Expand).chain([Visit::Draw(node)]).chain(in_front).collect()
            }
        };
        pending.extend(in_order.into_iter().rev());
    }
    all
}

/// A y-sorted node, its children, and the children of those that are y-sorted too, by their y in its space.
fn y_sorted(top: &Gd<Node>, sorts: impl Fn(&Gd<Node>) -> bool) -> Vec<Gd<Node>> {
    let mut members = Vec::new();
    let mut pending = vec![top.clone()];
    while let Some(node) = pending.pop() {
        if sorts(&node) {
            pending.extend(children(&node).rev());
        }
        members.push((transform(top, &node).translation.y, node));
    }
    members.sort_by(|(a, _), (b, _)| (a + 0.0).total_cmp(&(b + 0.0)));
    members.into_iter().map(|(_, node)| node).collect()
}

/// `node` and its ancestors, up to but without `top`.
pub fn upwards(top: &Gd<Node>, node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(Some(node.clone()), |node| node.get_parent()).take_while(move |node| node != top)
}

/// The 2D nodes from just below `top` down to `node`.
pub fn chain(top: &Gd<Node>, node: &Gd<Node>) -> Vec<Gd<Node2D>> {
    let mut chain: Vec<Gd<Node2D>> = upwards(top, node).filter_map(|node| as_2d(&node)).collect();
    chain.reverse();
    chain
}

/// From the space of `node` to that of its ancestor `top`.
pub fn transform(top: &Gd<Node>, node: &Gd<Node>) -> Affine2 {
    chain(top, node).iter().fold(Affine2::IDENTITY, |above, node| above * node.get_transform().core())
}
