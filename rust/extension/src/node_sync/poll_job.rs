//! Reads a range of a poller's items, and notes what differs from their copies. It may run on any thread.
//!
//! Each item is looked up by its id before each read, so one that has been freed is skipped. Only a node of our own
//! classes is not, while the engine has freed none of those.

use std::ops::BitOrAssign;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use glam::Vec4;
use godot::prelude::*;
use godot::sys;
use throng_core::prefetch;
use throng_core::render::scene::{SceneItem, is_whole_basis};

use super::call_guard::freed_count;
use super::getters::{Details, GROUP, Getters, Items, Styles, prefetch_item};
use super::raw::ObjectTable;
use super::slot::Slot;
use crate::support::convert::ToCore;

/// The most items in one job.
pub(super) const JOB_ITEMS: usize = 256;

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
        let mut job = Job { getters: self.getters, pointers, slots, items, found: own };
        job.read_properties(self.poll, self.with_z_relative);

        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        // An item's index changes only with the tree, and then everything is read.
        if self.poll == Poll::Everything || self.poll == Poll::Drawing && any_stale {
            // SAFETY: the lock keeps the other jobs out.
            unsafe { job.read_indexes() };
        }
        found.in_items |= job.found.in_items;
        found.in_scene |= job.found.in_scene;
        found.with_material += job.found.with_material;
        found.has_parent_z |= job.found.has_parent_z;
    }

    pub fn finish(self) -> Found {
        self.found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The three slices are of the same items. A pointer is null, or to a living canvas item.
struct Job<'a> {
    getters: &'a Getters,
    pointers: Items<'a>,
    slots: &'a mut [Slot],
    items: &'a mut [SceneItem],
    found: Found,
}

impl Job<'_> {
    /// Reads each item's index among its siblings.
    ///
    /// # Safety
    /// No other thread may do so meanwhile.
    unsafe fn read_indexes(&mut self) {
        for (&pointer, item) in self.pointers.iter().zip(&mut *self.items).filter(|(pointer, _)| !pointer.is_null()) {
            // SAFETY: by the contract, and the item is alive.
            let index = unsafe { self.getters.index(pointer) };
            self.found.in_scene.rearranged |= replace(&mut item.details.index, index);
        }
    }

    fn read_properties(&mut self, poll: Poll, with_z_relative: bool) {
        let Self { getters, pointers, .. } = *self;
        pointers.iter().take(GROUP).for_each(|&pointer| prefetch_item(pointer, poll >= Poll::Drawing));
        let mut transforms = [Transform2D::IDENTITY; GROUP];
        let mut styles = Styles::default();
        let mut details = Details::default();
        let [mut all, mut styled, mut detailed, mut with_material] = [Group::EMPTY; 4];
        for first in (0..pointers.len()).step_by(GROUP) {
            all.len = 0;
            styled.len = 0;
            detailed.len = 0;
            with_material.len = 0;
            for index in first..pointers.len().min(first + GROUP) {
                if let Some(&later) = pointers.get(index + GROUP) {
                    prefetch_item(later, poll >= Poll::Drawing);
                    let copy = ptr::from_ref(&self.items[index + GROUP]).cast::<u8>();
                    prefetch(copy);
                    prefetch(copy.wrapping_add(64));
                }
                let pointer = pointers[index];
                if pointer.is_null() {
                    continue;
                }
                // SAFETY: the item is alive, and only getters run until the read ends.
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
            unsafe { getters.styles(styled.pointers(), with_z_relative, &mut styles) };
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
    }

    #[inline(always)]
    fn store_transforms(&mut self, group: &Group, transforms: &[Transform2D; GROUP]) {
        for (at, index) in group.indices() {
            let kept = &mut self.items[index].transform;
            let now = transforms[at].core();
            // As one vector, the four entries take one comparison.
            let turned = Vec4::from(kept.matrix2.to_cols_array()) != Vec4::from(now.matrix2.to_cols_array());
            if turned || kept.translation != now.translation {
                if turned {
                    self.found.in_scene.rearranged |= is_whole_basis(kept.matrix2) != is_whole_basis(now.matrix2);
                }
                *kept = now;
                self.slots[index].changes.moved = true;
                self.found.in_items = true;
                self.found.in_scene.moved = true;
            }
        }
    }

    #[inline(always)]
    fn store_styles(&mut self, group: &Group, styles: &Styles) {
        for (at, index) in group.indices() {
            let item = &mut self.items[index];
            if replace(&mut item.style, styles.style(at)) {
                self.found.in_scene.rearranged = true;
                self.slots[index].has_material = item.style.has_material;
            }
            if replace(&mut item.inherited, styles.inherited(at))
                | replace(&mut item.self_modulate, styles.self_modulate[at].core())
            {
                self.slots[index].changes.restyled = true;
                self.found.in_items = true;
                self.found.in_scene.moved = true;
            }
        }
    }

    #[inline(always)]
    fn store_details(&mut self, group: &Group, details: &Details) {
        for (at, index) in group.indices() {
            self.found.has_parent_z |= self.slots[index].children > 0 && self.items[index].inherited.z != 0;
            let kept = &mut self.items[index].details;
            let now = details.get(at, kept.index);
            self.slots[index].stale = false;
            self.slots[index].uses_parent_material = now.uses_parent_material;
            if kept.top_level != now.top_level {
                self.slots[index].changes.restyled = true;
                self.found.in_items = true;
            }
            self.found.in_scene.rearranged |= replace(kept, now);
        }
    }
}
