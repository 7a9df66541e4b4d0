//! Reads a range of a poller's items, and notes what differs from their copies. It may run on any thread.
//!
//! Each item is looked up by its id before each read, so one that has been freed is skipped. Only a node of our own
//! classes is not, while the engine has freed none of those.

use std::ops::BitOrAssign;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use glam::{Affine2, Vec4};
use throng_core::render::scene::{ItemDetails, ItemStyle, SceneItem, is_whole_basis};
use throng_core::{Inherited, prefetch};

use super::call_guard::freed_count;
use super::getters::{Getters, Item, MaterialRef, prefetch_item};
use super::raw::ObjectTable;
use super::slot::Slot;

/// The most items in one job.
pub(super) const JOB_ITEMS: usize = 256;

/// Reading would mostly wait for memory, so each item is prefetched this many items ahead.
const PREFETCH_DISTANCE: usize = 8;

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

impl Poll {
    /// How many rows of a plain step cost as much as one item.
    pub(super) fn cost(self) -> usize {
        if self >= Self::Drawing { 10 } else { 4 }
    }
}

/// What has changed in any item since [`super::ItemPoller::take_scene_changes`].
#[derive(Clone, Copy, Default)]
pub struct SceneChanges {
    /// A transform or a colour.
    pub moved: bool,
    /// Anything else that decides which sprites can be batched, or their order.
    pub rearranged: bool,
}

impl BitOrAssign for SceneChanges {
    fn bitor_assign(&mut self, other: Self) {
        self.moved |= other.moved;
        self.rearranged |= other.rearranged;
    }
}

/// What some jobs have found.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    /// Whether any slot was given a change.
    pub in_items: bool,
    pub in_scene: SceneChanges,
    /// How many items have a material.
    pub with_material: usize,
    /// Whether an item with children has a z index other than 0.
    pub has_parent_z: bool,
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

/// What the jobs of one read share.
pub(super) struct PollJobs<'a> {
    getters: &'a Getters,
    objects: ObjectTable,
    freed: u64,
    poll: Poll,
    with_z_relative: bool,
    found: Mutex<Found>,
}

// SAFETY: by the contract of `new`, nothing changes the canvas items while the jobs read them.
unsafe impl Sync for PollJobs<'_> {}

impl<'a> PollJobs<'a> {
    /// # Safety
    /// Each slot given to [`Self::run`] must be free or name a canvas item. No game code may run while this lives.
    pub unsafe fn new(getters: &'a Getters, poll: Poll, with_z_relative: bool) -> Self {
        Self {
            getters,
            objects: ObjectTable::new(),
            freed: freed_count(),
            poll,
            with_z_relative,
            found: Mutex::default(),
        }
    }

    /// Reads up to [`JOB_ITEMS`] items into their slots and copies.
    pub fn run(&self, slots: &mut [Slot], items: &mut [SceneItem]) {
        self.getters.allow_this_thread();
        // Each look-up takes a lock, which would wait for every fetch under way. So they are all made first.
        let mut pointers = [ptr::null_mut(); JOB_ITEMS];
        let pointers = &mut pointers[..slots.len()];
        let mut own = Found::default();
        let mut any_stale = false;
        for (pointer, slot) in pointers.iter_mut().zip(&mut *slots) {
            *pointer = slot.find(self.objects, self.freed);
            own.with_material += usize::from(slot.has_material);
            any_stale |= slot.stale;
        }
        let with_styles = self.poll >= Poll::Drawing;
        pointers.iter().take(PREFETCH_DISTANCE).for_each(|&pointer| prefetch_item(pointer, with_styles));
        let mut material = MaterialRef::new(self.getters);
        for (at, ((&pointer, slot), copy)) in pointers.iter().zip(slots).zip(&mut *items).enumerate() {
            if let Some(&later) = pointers.get(at + PREFETCH_DISTANCE) {
                prefetch_item(later, with_styles);
                let later = ptr::from_ref(copy).wrapping_add(PREFETCH_DISTANCE).cast::<u8>();
                prefetch(later);
                prefetch(later.wrapping_add(64));
            }
            if !pointer.is_null() {
                // SAFETY: the item is alive, and only getters run until the read ends.
                unsafe { self.read(pointer, &mut material, Update { slot, copy, found: &mut own }) };
            }
        }

        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        // An item's index changes only with the tree, and then everything is read.
        if self.poll == Poll::Everything || self.poll == Poll::Drawing && any_stale {
            for (&pointer, copy) in pointers.iter().zip(items).filter(|(pointer, _)| !pointer.is_null()) {
                // SAFETY: as above, and the lock keeps the other jobs out.
                own.in_scene.rearranged |= replace(&mut copy.details.index, unsafe { self.getters.index(pointer) });
            }
        }
        found.in_items |= own.in_items;
        found.in_scene |= own.in_scene;
        found.with_material += own.with_material;
        found.has_parent_z |= own.has_parent_z;
    }

    /// Reads as much of one item as the poll asks for, but for its index.
    ///
    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    unsafe fn read(&self, item: Item, material: &mut MaterialRef, mut update: Update) {
        let getters = self.getters;
        // SAFETY: by the contract.
        unsafe {
            update.transform(getters.transform(item));
            if self.poll == Poll::PhysicsTick {
                update.copy.previous_origin =
                    getters.is_interpolated(item).then_some(update.copy.transform.translation);
            }
            if self.poll < Poll::Drawing {
                return;
            }
            let (behind_parent, has_material) = (getters.is_behind_parent(item), material.is_set_on(item));
            let with_details = self.poll == Poll::Everything || update.slot.needs_details();
            let kept = update.copy.style;
            if !with_details && has_material && kept.has_material && behind_parent == kept.behind_parent {
                return;
            }
            let inherited = getters.inherited(item, self.with_z_relative);
            let self_modulate = getters.self_modulate(item);
            let (light_mask, visibility_layer) = getters.masks(item);
            update.style(ItemStyle { behind_parent, has_material, light_mask, visibility_layer });
            update.colors(inherited, self_modulate);
            // Whether a sprite uses its parent's material matters once it has one of its own.
            if with_details || has_material {
                update.details(getters.details(item, update.copy.details.index));
            }
        }
    }

    pub fn finish(self) -> Found {
        self.found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stores what was read of one item, and notes what has changed.
struct Update<'a> {
    slot: &'a mut Slot,
    copy: &'a mut SceneItem,
    found: &'a mut Found,
}

impl Update<'_> {
    #[inline(always)]
    fn transform(&mut self, now: Affine2) {
        let kept = &mut self.copy.transform;
        // As one vector, the four entries take one comparison.
        let turned = Vec4::from(kept.matrix2.to_cols_array()) != Vec4::from(now.matrix2.to_cols_array());
        if turned || kept.translation != now.translation {
            self.found.in_scene.rearranged |= turned && is_whole_basis(kept.matrix2) != is_whole_basis(now.matrix2);
            *kept = now;
            self.slot.changes.moved = true;
            self.found.in_items = true;
            self.found.in_scene.moved = true;
        }
    }

    #[inline(always)]
    fn style(&mut self, now: ItemStyle) {
        if replace(&mut self.copy.style, now) {
            self.found.in_scene.rearranged = true;
            self.slot.has_material = now.has_material;
        }
    }

    #[inline(always)]
    fn colors(&mut self, inherited: Inherited, self_modulate: Vec4) {
        if replace(&mut self.copy.inherited, inherited) | replace(&mut self.copy.self_modulate, self_modulate) {
            self.slot.changes.restyled = true;
            self.found.in_items = true;
            self.found.in_scene.moved = true;
        }
    }

    #[inline(always)]
    fn details(&mut self, now: ItemDetails) {
        self.found.has_parent_z |= self.slot.children > 0 && self.copy.inherited.z != 0;
        self.slot.stale = false;
        self.slot.uses_parent_material = now.uses_parent_material;
        if self.copy.details.top_level != now.top_level {
            self.slot.changes.restyled = true;
            self.found.in_items = true;
        }
        self.found.in_scene.rearranged |= replace(&mut self.copy.details, now);
    }
}
