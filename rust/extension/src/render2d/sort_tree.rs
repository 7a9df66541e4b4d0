//! Follows the depths of the canvas items under one sort root.
//!
//! Godot does not tell when a node moves, so each item that the engine sorts is read every frame. That is one raw call,
//! and all else waits until an item is found among the units. Only items that may draw are kept, with their ancestors,
//! so bodies, shapes and batched nodes cost nothing.

use glam::Affine2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::render::snapped;

use super::drawable::Drawable;
use super::scene_tracker::{Inbox, SceneTracker, descendants};
use crate::node_sync::{ItemRef, READ_GROUP, TransformReader, TransformReading};
use crate::support::ancestors::item_chain;
use crate::support::convert::ToCore;

/// The root is the first item, and its own parent.
const ROOT: usize = 0;

/// The engine sorts the first item on the way down from the root that does not sort its own children, and draws all
/// that is below that item with it. Such an item, or a y-sorted one above it, is an *anchor*.
pub struct TreeItem {
    pub node: ItemRef,
    /// From its anchor's space to the root's.
    pub anchor: Affine2,
    /// Its depth one physics tick ago.
    pub previous_depth: f32,
    /// It comes before the item.
    parent: u32,
    /// Whether it is an anchor, and y-sorted.
    pub sorts_children: bool,
    pub draws: bool,
    /// Whether it is a tile layer, whose rows have depths of their own.
    pub has_tiles: bool,
    /// Set when its anchor moves, for the reader to clear.
    pub moved: bool,
    has_children: bool,
    removed: bool,
}

impl TreeItem {
    pub fn depth(&self) -> f32 {
        self.anchor.translation.y
    }
}

pub struct SortTree<T> {
    root: InstanceId,
    inbox: Inbox,
    pub items: Vec<TreeItem>,
    /// For each item that draws: what it draws, and what the reader keeps about it.
    pub drawables: Vec<Option<(Drawable, T)>>,
    indices: FxHashMap<InstanceId, usize>,
    removed_count: usize,
    /// The item that was last checked for having been freed.
    checked: usize,
    reader: TransformReader,
    /// The physics tick of the last read.
    tick: u64,
}

impl<T: Default> SortTree<T> {
    pub fn new(root: &Gd<CanvasItem>, tracker: &mut SceneTracker) -> Self {
        let inbox = tracker.subscribe();
        let below = descendants(root.upcast_ref(), "CanvasItem");
        inbox.borrow_mut().extend(below.iter_shared().map(|node| node.instance_id()).chain([root.instance_id()]));
        let mut tree = Self {
            root: root.instance_id(),
            inbox,
            items: Vec::new(),
            drawables: Vec::new(),
            indices: FxHashMap::default(),
            removed_count: 0,
            checked: 0,
            reader: TransformReader::default(),
            tick: 0,
        };
        tree.push(root, ROOT);
        tree.items[ROOT].sorts_children = true;
        tree.items[ROOT].previous_depth = 0.0;
        tree
    }

    /// The items from one up to the root's child.
    pub fn path(&self, index: usize) -> impl Iterator<Item = &TreeItem> {
        let indices = std::iter::successors(Some(index), |&index| Some(self.items[index].parent as usize));
        indices.take_while(|&index| index != ROOT).map(|index| &self.items[index])
    }

    /// Takes in the nodes that have entered the scene tree. An item that has left it stays until it is freed.
    pub fn catch_up(&mut self) {
        self.drop_some_freed();
        for id in self.inbox.take() {
            if let Ok(node) = Gd::<CanvasItem>::try_from_instance_id(id) {
                self.add(node);
            }
        }
        if self.removed_count > self.items.len() / 2 {
            self.compact();
        }
    }

    fn add(&mut self, node: Gd<CanvasItem>) {
        let id = node.instance_id();
        let drawable = Drawable::of(&node);
        if drawable.is_none() && !self.indices.contains_key(&id) {
            return;
        }
        let chain: Vec<Gd<CanvasItem>> = item_chain(node).collect();
        let Some(below_root) = chain.iter().position(|item| item.instance_id() == self.root) else {
            if let Some(&index) = self.indices.get(&id) {
                self.remove(index);
            }
            return;
        };
        let index = chain[..below_root].iter().rfold(ROOT, |parent, item| self.find_or_push(item, parent));
        self.items[index].draws = drawable.is_some();
        self.items[index].has_tiles = matches!(drawable, Some(Drawable::Tiles(_)));
        // A layer's rows are canvas items below it.
        self.items[index].has_children |= self.items[index].has_tiles;
        self.items[index].moved = true;
        self.drawables[index] = drawable.map(|drawable| (drawable, T::default()));
    }

    fn find_or_push(&mut self, node: &Gd<CanvasItem>, parent: usize) -> usize {
        match self.indices.get(&node.instance_id()) {
            Some(&index) if self.items[index].parent as usize == parent => return index,
            // It has moved to another parent. Those below it are in the inbox too.
            Some(&index) => self.remove(index),
            None => {}
        }
        self.items[parent].has_children = true;
        self.push(node, parent)
    }

    fn push(&mut self, node: &Gd<CanvasItem>, parent: usize) -> usize {
        self.indices.insert(node.instance_id(), self.items.len());
        self.drawables.push(None);
        self.items.push(TreeItem {
            node: ItemRef::of(node),
            anchor: Affine2::IDENTITY,
            previous_depth: f32::NAN,
            parent: parent as u32,
            sorts_children: false,
            draws: false,
            has_tiles: false,
            moved: true,
            has_children: false,
            removed: false,
        });
        self.items.len() - 1
    }

    /// The items below it are removed by the next read.
    fn remove(&mut self, index: usize) {
        let item = &mut self.items[index];
        item.removed = true;
        item.draws = false;
        item.sorts_children = false;
        self.drawables[index] = None;
        self.indices.remove(&item.node.id());
        self.removed_count += 1;
    }

    fn compact(&mut self) {
        let mut new_indices = vec![None; self.items.len()];
        let items = std::mem::take(&mut self.items).into_iter().zip(std::mem::take(&mut self.drawables));
        self.indices = FxHashMap::default();
        self.removed_count = 0;
        for (index, (item, drawable)) in items.enumerate().filter(|(_, (item, _))| !item.removed) {
            let Some(parent) = (if index == ROOT { Some(0) } else { new_indices[item.parent as usize] }) else {
                continue;
            };
            new_indices[index] = Some(self.items.len() as u32);
            self.indices.insert(item.node.id(), self.items.len());
            self.items.push(TreeItem { parent, ..item });
            self.drawables.push(drawable);
        }
    }

    /// Reads every anchor, and gives each item the transform of its own. `tick` is the engine's physics frame.
    pub fn read(&mut self, snap: bool, tick: u64) {
        let ticks_passed = tick.abs_diff(std::mem::replace(&mut self.tick, tick));
        let mut group = Vec::with_capacity(READ_GROUP);
        let mut next_group = Vec::with_capacity(READ_GROUP);
        let mut readings = [TransformReading::default(); READ_GROUP];
        let mut index = ROOT + 1;
        let mut end = self.list_anchors(index, &mut group);
        while index < self.items.len() {
            let next_end = self.list_anchors(end, &mut next_group);
            self.reader.read(&group, &next_group, &mut readings);
            let mut readings = readings.iter();
            let mut anchors_changed = false;
            while index < end && !anchors_changed {
                let reading = if self.is_anchor(&self.items[index]) { readings.next() } else { None };
                anchors_changed = self.update(index, reading, snap, ticks_passed);
                index += 1;
            }
            if anchors_changed {
                end = self.list_anchors(index, &mut group);
            } else {
                std::mem::swap(&mut group, &mut next_group);
                end = next_end;
            }
        }
    }

    /// Lists the anchors from `start` on, as many as one read takes. Returns the index after the last item it looked
    /// at.
    #[inline(always)]
    fn list_anchors(&self, start: usize, anchors: &mut Vec<(ItemRef, bool)>) -> usize {
        anchors.clear();
        let mut end = start;
        while end < self.items.len() && anchors.len() < READ_GROUP {
            let item = &self.items[end];
            if self.is_anchor(item) {
                anchors.push((item.node, item.has_children));
            }
            end += 1;
        }
        end
    }

    #[inline(always)]
    fn is_anchor(&self, item: &TreeItem) -> bool {
        !item.removed && self.items[item.parent as usize].sorts_children
    }

    /// `reading` is given for an anchor. Returns whether the item's children have begun or ceased to be anchors.
    #[inline(always)]
    fn update(&mut self, index: usize, reading: Option<&TransformReading>, snap: bool, ticks_passed: u64) -> bool {
        let item = &self.items[index];
        if item.removed {
            return false;
        }
        let sorted_children = item.sorts_children;
        let parent = &self.items[item.parent as usize];
        if parent.removed || reading.is_some_and(|reading| !reading.alive) {
            self.remove(index);
            return sorted_children;
        }
        let mut anchor = parent.anchor;
        if let Some(reading) = reading {
            let mut transform = reading.transform.core();
            if snap {
                transform.translation = snapped(transform.translation);
            }
            anchor *= transform;
        }
        let item = &mut self.items[index];
        let depth = anchor.translation.y;
        if item.previous_depth.is_nan() {
            item.previous_depth = depth;
        } else if ticks_passed == 1 {
            item.previous_depth = item.depth();
        } else if ticks_passed > 1 {
            // The engine does not tell where it has interpolated an item to. If ticks went unseen, it moved evenly.
            item.previous_depth = depth + (item.depth() - depth) / ticks_passed as f32;
        }
        item.moved |= item.anchor != anchor;
        item.anchor = anchor;
        item.sorts_children = reading.is_some_and(|reading| reading.y_sort_enabled);
        item.sorts_children != sorted_children
    }

    /// Drops a few of the items that have been freed. [`Self::read`] notices that only of anchors.
    fn drop_some_freed(&mut self) {
        // Checking twice as many as arrive keeps the freed ones from piling up.
        let checks = 2 * self.inbox.borrow().len() + 4;
        for _ in 0..checks.min(self.items.len()) {
            self.checked = (self.checked + 1) % self.items.len();
            let item = &self.items[self.checked];
            if self.checked != ROOT && !item.removed && !item.node.id().lookup_validity() {
                self.remove(self.checked);
            }
        }
    }
}
