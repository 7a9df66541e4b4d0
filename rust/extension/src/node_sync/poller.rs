//! Keeps a copy of some canvas items, by polling the properties that Godot sends no notification for.
//!
//! Each item is looked up by its id before each read, so one that has been freed is skipped. Only a node of our own
//! classes is not, while the engine has freed none of those. No global transform is asked for, since the engine would
//! then have to invalidate it each time that the node moves.

use std::collections::HashMap;
use std::ops::Range;
use std::ptr;

use godot::classes::CanvasItem;
use godot::prelude::*;
use godot::sys;
use throng_core::render::scene::{ItemRole, SceneItem, is_whole_basis};
use throng_core::{Inherited, prefetch};

use super::call_guard::freed_count;
use super::getters::{Details, GROUP, Getters, Styles, prefetch_item};
use super::raw::{ObjectRef, ObjectTable};
use crate::support::convert::ToCore;

/// The colour and z index that an item hands to its children, if it inherits nothing itself.
pub fn own_inherited(item: &CanvasItem) -> Inherited {
    Inherited { color: item.get_modulate().core(), z: item.get_z_index(), z_relative: item.is_z_relative() }
}

/// An item's place in its [`ItemPoller`].
pub type ItemIndex = u32;

/// How much to read.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Poll {
    Transforms,
    /// Also whether each item is interpolated, and then takes its origin as that of the last physics tick.
    PhysicsTick,
    /// All but the details of childless sprites, whose changes are announced or do not matter. Of one that has a
    /// material, and so draws itself, only what decides that and its place among the batches.
    Drawing,
    Everything,
}

/// What has changed in an item since [`ItemPoller::clear_changes`].
#[derive(Clone, Copy, Default)]
pub struct ItemChanges {
    pub moved: bool,
    /// Its colours, its z index, or whether it is top-level.
    pub restyled: bool,
}

/// What has changed in any item since [`ItemPoller::take_scene_changes`].
#[derive(Clone, Copy, Default)]
pub struct SceneChanges {
    /// A transform or a colour.
    pub moved: bool,
    /// Anything else that decides which sprites can be batched, or their order.
    pub rearranged: bool,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// `None` while the slot is free.
    object: Option<ObjectRef>,
    users: u32,
    children: u32,
    changes: ItemChanges,
    /// A copy of its role's, which saves fetching the item.
    is_sprite: bool,
    /// Whether its details are to be read even though it is a childless sprite.
    stale: bool,
    /// Copies of its style's and its details'.
    has_material: bool,
    uses_parent_material: bool,
    /// For a sprite, the [`freed_count`] at which it was last found alive.
    found_at: Option<u64>,
}

impl Slot {
    /// Null if it has been freed.
    #[inline(always)]
    fn find(&mut self, objects: ObjectTable, freed: u64) -> sys::GDExtensionObjectPtr {
        let Some(object) = self.object else { return ptr::null_mut() };
        if self.found_at == Some(freed) {
            return object.address();
        }
        let pointer = objects.find(object);
        self.found_at = pointer.filter(|_| self.is_sprite).map(|_| freed);
        pointer.unwrap_or(ptr::null_mut())
    }

    /// Whether a change of its details could go unannounced, and matter.
    #[inline(always)]
    fn needs_details(&self) -> bool {
        self.stale || self.children > 0 || !self.is_sprite || self.has_material && self.uses_parent_material
    }
}

/// The living items among some slots.
struct Group {
    pointers: [sys::GDExtensionObjectPtr; GROUP],
    indices: [usize; GROUP],
    len: usize,
}

impl Group {
    const EMPTY: Self = Self { pointers: [ptr::null_mut(); GROUP], indices: [0; GROUP], len: 0 };

    #[inline(always)]
    fn push(&mut self, pointer: sys::GDExtensionObjectPtr, index: usize) {
        self.pointers[self.len] = pointer;
        self.indices[self.len] = index;
        self.len += 1;
    }

    #[inline(always)]
    fn pointers(&self) -> &[sys::GDExtensionObjectPtr] {
        &self.pointers[..self.len]
    }

    /// Each item's place in the group, and its index.
    #[inline(always)]
    fn indices(&self) -> impl Iterator<Item = (usize, usize)> {
        self.indices[..self.len].iter().copied().enumerate()
    }
}

/// Stores a value, and gives whether it differs from the last.
#[inline(always)]
fn replace<T: PartialEq>(kept: &mut T, now: T) -> bool {
    let differs = *kept != now;
    if differs {
        *kept = now;
    }
    differs
}

/// A set of canvas items with their parents. An ancestor that many share is read once.
#[derive(Default)]
pub struct ItemPoller {
    slots: Vec<Slot>,
    /// Blank in a free slot.
    items: Vec<SceneItem>,
    free: Vec<ItemIndex>,
    indices: HashMap<(InstanceId, Option<ItemIndex>), ItemIndex>,
    has_changes: bool,
    scene_changes: SceneChanges,
    getters: Option<Box<Getters>>,
    /// Where each item is, during one read. Null for one that has been freed.
    pointers: Vec<sys::GDExtensionObjectPtr>,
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

    pub fn read_all(&mut self, poll: Poll) {
        self.read(0..self.items.len(), poll);
    }

    /// Reads all of one item, and ends its interpolation.
    pub fn read_one(&mut self, index: ItemIndex) {
        let index = index as usize;
        self.read(index..index + 1, Poll::Everything);
        let item = &mut self.items[index];
        item.previous_origin = item.previous_origin.map(|_| item.transform.translation);
    }

    fn read(&mut self, range: Range<usize>, poll: Poll) {
        let getters = self.getters.take().unwrap_or_else(|| Box::new(Getters::new()));
        // Each look-up takes a lock, which would wait for every fetch under way. So they are all made first.
        let objects = ObjectTable::new();
        let freed = freed_count();
        let mut pointers = std::mem::take(&mut self.pointers);
        pointers.clear();
        pointers.extend(self.slots[range.clone()].iter_mut().map(|slot| slot.find(objects, freed)));

        let mut transforms = [Transform2D::IDENTITY; GROUP];
        let mut styles = Styles::default();
        let mut details = Details::default();
        let [mut all, mut styled, mut detailed, mut with_material] = [Group::EMPTY; 4];
        for first in range.clone().step_by(GROUP) {
            all.len = 0;
            styled.len = 0;
            detailed.len = 0;
            with_material.len = 0;
            for index in first..range.end.min(first + GROUP) {
                if let Some(&later) = pointers.get(index - range.start + GROUP) {
                    prefetch_item(later, poll >= Poll::Drawing);
                    let copy = ptr::from_ref(&self.items[index + GROUP]).cast::<u8>();
                    prefetch(copy);
                    prefetch(copy.wrapping_add(64));
                }
                let pointer = pointers[index - range.start];
                if pointer.is_null() {
                    continue;
                }
                // SAFETY: it has been found alive, no game code has run since, and `add` takes only canvas items.
                unsafe { getters.transform(pointer, &mut transforms[all.len]) };
                all.push(pointer, index);
                let slot = &self.slots[index];
                if poll == Poll::Everything || poll == Poll::Drawing && slot.needs_details() {
                    styled.push(pointer, index);
                    detailed.push(pointer, index);
                } else if poll == Poll::Drawing {
                    if slot.has_material { &mut with_material } else { &mut styled }.push(pointer, index);
                }
            }
            if with_material.len > 0 {
                // SAFETY: as above.
                unsafe { getters.order_and_material(with_material.pointers(), &mut styles) };
                for (at, index) in with_material.indices() {
                    let (now, kept) = (styles.style(at), self.items[index].style);
                    if !now.has_material || now.behind_parent != kept.behind_parent {
                        styled.push(with_material.pointers[at], index);
                    }
                }
            }
            // SAFETY: as above.
            unsafe { getters.styles(styled.pointers(), &mut styles) };
            // Whether a sprite uses its parent's material matters once it has one of its own.
            for (at, index) in
                styled.indices().filter(|&(at, _)| poll == Poll::Drawing && styles.style(at).has_material)
            {
                if !self.slots[index].needs_details() {
                    detailed.push(styled.pointers[at], index);
                }
            }
            // SAFETY: as above.
            unsafe { getters.details(detailed.pointers(), &mut details) };
            self.store_transforms(&all, &transforms);
            self.store_styles(&styled, &styles);
            self.store_details(&detailed, &details);
            if poll == Poll::PhysicsTick {
                let mut interpolated = [false; GROUP];
                // SAFETY: as above.
                unsafe { getters.interpolated(all.pointers(), &mut interpolated) };
                for (at, index) in all.indices() {
                    let item = &mut self.items[index];
                    item.previous_origin = interpolated[at].then_some(item.transform.translation);
                }
            }
        }
        self.getters = Some(getters);
        self.pointers = pointers;
    }

    #[inline(always)]
    fn store_transforms(&mut self, group: &Group, transforms: &[Transform2D; GROUP]) {
        for (at, index) in group.indices() {
            let kept = &mut self.items[index].transform;
            let now = transforms[at].core();
            if *kept != now {
                if kept.matrix2 != now.matrix2 {
                    self.scene_changes.rearranged |= is_whole_basis(kept.matrix2) != is_whole_basis(now.matrix2);
                }
                *kept = now;
                self.slots[index].changes.moved = true;
                self.has_changes = true;
                self.scene_changes.moved = true;
            }
        }
    }

    #[inline(always)]
    fn store_styles(&mut self, group: &Group, styles: &Styles) {
        for (at, index) in group.indices() {
            let item = &mut self.items[index];
            if replace(&mut item.style, styles.style(at)) {
                self.scene_changes.rearranged = true;
                self.slots[index].has_material = item.style.has_material;
            }
            if replace(&mut item.inherited, styles.inherited(at))
                | replace(&mut item.self_modulate, styles.self_modulate[at].core())
            {
                self.slots[index].changes.restyled = true;
                self.has_changes = true;
                self.scene_changes.moved = true;
            }
        }
    }

    #[inline(always)]
    fn store_details(&mut self, group: &Group, details: &Details) {
        for (at, index) in group.indices() {
            let kept = &mut self.items[index].details;
            let now = details.get(at);
            self.slots[index].stale = false;
            self.slots[index].uses_parent_material = now.uses_parent_material;
            if kept.top_level != now.top_level {
                self.slots[index].changes.restyled = true;
                self.has_changes = true;
            }
            self.scene_changes.rearranged |= replace(kept, now);
        }
    }
}
