//! Keeps a copy of some canvas items, by polling the properties that Godot sends no notification for.
//!
//! No global transform is asked for, since the engine would then have to invalidate it each time that the node moves.

use std::ops::Range;
use std::ptr;

use godot::classes::CanvasItem;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::render::scene::{ItemRole, SceneItem};
use throng_core::{Inherited, threads};

use super::call_guard::freed_count;
use super::getters::Getters;
use super::poll_job::{JOB_ITEMS, Poll, PollJobs, SceneChanges};
use super::raw::{ObjectRef, ObjectTable};
use super::signal_probe::SignalProbe;
use super::slot::{ItemChanges, Slot};
use crate::support::convert::ToCore;

/// The colour and z index that an item hands to its children, if it inherits nothing itself.
pub fn own_inherited(item: &CanvasItem) -> Inherited {
    Inherited { color: item.get_modulate().core(), z: item.get_z_index(), z_relative: item.is_z_relative() }
}

/// An item's place in its [`ItemPoller`].
pub type ItemIndex = u32;

/// A set of canvas items with their parents. An ancestor that many share is read once.
#[derive(Default)]
pub struct ItemPoller {
    slots: Vec<Slot>,
    /// Blank in a free slot.
    items: Vec<SceneItem>,
    free: Vec<ItemIndex>,
    indices: FxHashMap<(InstanceId, Option<ItemIndex>), ItemIndex>,
    has_changes: bool,
    scene_changes: SceneChanges,
    getters: Option<Box<Getters>>,
    /// How many items had a material when all were last read.
    with_material: usize,
    /// Whether the z on the canvas that the topmost items inherit is other than 0.
    pub has_inherited_z: bool,
    /// Whether an item with children had a z index other than 0 when it was last read.
    has_parent_z: bool,
}

impl std::ops::Index<ItemIndex> for ItemPoller {
    type Output = SceneItem;

    #[inline(always)]
    fn index(&self, index: ItemIndex) -> &SceneItem {
        &self.items[index as usize]
    }
}

impl ItemPoller {
    pub fn items(&self) -> &[SceneItem] {
        &self.items
    }

    /// `None` once it has been freed.
    pub fn node(&self, index: ItemIndex) -> Option<Gd<CanvasItem>> {
        Gd::try_from_instance_id(self.slots[index as usize].object?.id()).ok()
    }

    /// Whether each item's signal is connected. False for one that has been freed.
    pub fn are_connected(&mut self, probe: &SignalProbe, items: &[Option<ItemIndex>]) -> Vec<bool> {
        let (objects, freed) = (ObjectTable::new(), freed_count());
        let mut find = |index: ItemIndex| self.slots[index as usize].find(objects, freed);
        // Each look-up takes a lock, which would wait for every fetch under way. So they are all made first.
        let pointers: Vec<_> = items.iter().map(|index| index.map_or(ptr::null_mut(), &mut find)).collect();
        // SAFETY: they have just been found alive.
        unsafe { probe.are_connected(&pointers) }
    }

    pub fn is_in_tree(&mut self, index: ItemIndex) -> bool {
        let getters = self.getters.get_or_insert_with(|| Box::new(Getters::new()));
        let pointer = self.slots[index as usize].object.and_then(|object| ObjectTable::new().find(object));
        // SAFETY: it has just been found alive, and `add` takes only canvas items.
        pointer.is_some_and(|pointer| unsafe { getters.is_in_tree(pointer) })
    }

    /// Finds or adds an item. A new one is passed to `role`. It is polled until it has neither users nor children.
    pub fn add(
        &mut self,
        item: &Gd<impl Inherits<CanvasItem>>,
        parent: Option<ItemIndex>,
        role: impl FnOnce() -> ItemRole,
    ) -> ItemIndex {
        let object = ObjectRef::of(item);
        *self.indices.entry((object.id(), parent)).or_insert_with(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.slots.push(Slot::default());
                self.items.push(SceneItem::blank(None));
                self.items.len() as ItemIndex - 1
            });
            let changes = ItemChanges { moved: true, restyled: true };
            self.slots[index as usize] = Slot { object: Some(object), changes, stale: true, ..Slot::default() };
            self.items[index as usize] = SceneItem { role: role(), ..SceneItem::blank(parent) };
            if let Some(parent) = parent {
                self.slots[parent as usize].children += 1;
            }
            self.has_changes = true;
            self.scene_changes.rearranged = true;
            index
        })
    }

    /// Counts one more user of an item.
    pub fn retain(&mut self, index: ItemIndex) {
        self.slots[index as usize].users += 1;
    }

    /// Undoes one [`Self::retain`], and drops the items that nothing needs any more.
    pub fn release(&mut self, index: ItemIndex) {
        self.slots[index as usize].users -= 1;
        let mut next = Some(index);
        while let Some(index) = next {
            let slot = &mut self.slots[index as usize];
            let Some(object) = slot.object.take_if(|_| slot.users == 0 && slot.children == 0) else { break };
            next = std::mem::replace(&mut self.items[index as usize], SceneItem::blank(None)).parent;
            self.indices.remove(&(object.id(), next));
            self.free.push(index);
            self.scene_changes.rearranged = true;
            if let Some(parent) = next {
                self.slots[parent as usize].children -= 1;
            }
        }
        if self.indices.is_empty() {
            *self = Self { scene_changes: self.scene_changes, getters: self.getters.take(), ..Self::default() };
        }
    }

    pub fn change_role(&mut self, index: ItemIndex, change: impl FnOnce(&mut ItemRole)) {
        let role = &mut self.items[index as usize].role;
        let before = *role;
        change(role);
        self.slots[index as usize].is_sprite = role.sprite;
        self.scene_changes.rearranged |= *role != before;
    }

    /// Has the next [`Poll::Drawing`] read a sprite's details.
    pub fn mark_stale(&mut self, index: ItemIndex) {
        self.slots[index as usize].stale = true;
    }

    /// An item and all those above it, nearest first.
    #[inline]
    pub fn path(&self, index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        std::iter::successors(Some(index), |&index| self[index].parent)
    }

    /// The items that one inherits from, nearest first. A top-level item is the last.
    #[inline(always)]
    pub fn ancestors(&self, mut index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        std::iter::from_fn(move || {
            index = self[index].parent.filter(|_| !self[index].details.top_level)?;
            Some(index)
        })
    }

    #[inline(always)]
    pub fn changes(&self, index: ItemIndex) -> ItemChanges {
        self.slots[index as usize].changes
    }

    pub fn has_changes(&self) -> bool {
        self.has_changes
    }

    pub fn clear_changes(&mut self) {
        self.has_changes = false;
        for slot in &mut self.slots {
            slot.changes = ItemChanges::default();
        }
    }

    pub fn take_scene_changes(&mut self) -> SceneChanges {
        std::mem::take(&mut self.scene_changes)
    }

    /// A `max_threads` of 0 means no limit but the cores.
    pub fn read_all(&mut self, poll: Poll, max_threads: usize) {
        self.read(0..self.items.len(), poll, max_threads);
    }

    /// Reads all of one item, and ends its interpolation.
    pub fn read_one(&mut self, index: ItemIndex) {
        let index = index as usize;
        self.read(index..index + 1, Poll::Everything, 1);
        let item = &mut self.items[index];
        item.previous_origin = item.previous_origin.map(|_| item.transform.translation);
    }

    fn read(&mut self, range: Range<usize>, poll: Poll, max_threads: usize) {
        let getters = &**self.getters.get_or_insert_with(|| Box::new(Getters::new()));
        // Reading a material changes its reference count, so threads would take turns at one that many items share.
        let work = range.len().saturating_sub(2 * self.with_material) * poll.cost();
        let reads_all = range.len() == self.items.len();
        // Under a z of 0, a relative z index and an absolute one are the same.
        let with_z_relative = self.has_inherited_z || self.has_parent_z;
        let parts =
            self.slots[range.clone()].chunks_mut(JOB_ITEMS).zip(self.items[range.clone()].chunks_mut(JOB_ITEMS));
        // SAFETY: `add` takes only canvas items. This is the main thread, and it runs only jobs until all have ended.
        let jobs = unsafe { PollJobs::new(getters, poll, with_z_relative) };
        threads::for_each_from_both_ends(threads::choose(max_threads, work), parts, |(slots, items)| {
            jobs.run(slots, items);
        });
        let found = jobs.finish();
        self.has_changes |= found.in_items;
        self.scene_changes |= found.in_scene;
        if reads_all {
            self.with_material = found.with_material;
        }
        if found.has_parent_z || reads_all && poll >= Poll::Drawing {
            self.has_parent_z = found.has_parent_z;
        }
        if found.has_parent_z && !with_z_relative {
            self.read(range, poll, max_threads);
        }
    }
}
