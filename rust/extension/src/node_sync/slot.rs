//! What the poller knows of an item, besides its properties.

use std::ptr;

use godot::sys;

use super::raw::{ObjectRef, ObjectTable};

/// What has changed in an item since [`super::ItemPoller::clear_changes`].
#[derive(Clone, Copy, Default)]
pub struct ItemChanges {
    pub moved: bool,
    /// Its colours, its z index, or whether it is top-level.
    pub restyled: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    /// `None` while the slot is free.
    pub object: Option<ObjectRef>,
    pub users: u32,
    pub children: u32,
    pub changes: ItemChanges,
    /// A copy of its role's, which saves fetching the item.
    pub is_sprite: bool,
    /// Whether its details are to be read even though it is a childless sprite.
    pub stale: bool,
    /// Copies of its style's and its details'.
    pub has_material: bool,
    pub uses_parent_material: bool,
    /// For a sprite, the [`super::call_guard::freed_count`] at which it was last found alive.
    pub found_at: Option<u64>,
}

// SAFETY: its address is only followed by a poll job, under that job's contract.
unsafe impl Send for Slot {}

impl Slot {
    /// Null if it has been freed.
    #[inline(always)]
    pub fn find(&mut self, objects: ObjectTable, freed: u64) -> sys::GDExtensionObjectPtr {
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
    pub fn needs_details(&self) -> bool {
        self.stale || self.children > 0 || !self.is_sprite || self.has_material && self.uses_parent_material
    }
}
