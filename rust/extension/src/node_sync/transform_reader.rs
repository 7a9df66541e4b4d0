//! Reads what the engine's y-sort depends on, from many canvas items at once.

use std::ptr;

use godot::classes::CanvasItem;
use godot::prelude::*;

use super::getters::prefetch_item;
use super::raw::{ObjectRef, ObjectTable, RawMethod};

/// The most items in one read. Reading is mostly waiting for memory, and the waits of one read overlap.
pub const READ_GROUP: usize = 32;

/// A canvas item that may since have been freed.
#[derive(Clone, Copy, PartialEq)]
pub struct ItemRef(ObjectRef);

impl ItemRef {
    pub fn of(item: &Gd<CanvasItem>) -> Self {
        Self(ObjectRef::of(item))
    }

    pub fn id(self) -> InstanceId {
        self.0.id()
    }

    pub fn get(self) -> Option<Gd<CanvasItem>> {
        Gd::try_from_instance_id(self.id()).ok()
    }
}

#[derive(Clone, Copy, Default)]
pub struct TransformReading {
    /// False for an item that has been freed. Nothing else is read of it.
    pub alive: bool,
    pub transform: Transform2D,
    pub y_sort_enabled: bool,
}

pub struct TransformReader {
    objects: ObjectTable,
    transform: RawMethod<Transform2D>,
    y_sort_enabled: RawMethod<bool>,
}

impl Default for TransformReader {
    fn default() -> Self {
        // SAFETY: each field has its method's result type.
        unsafe {
            Self {
                objects: ObjectTable::new(),
                transform: RawMethod::find("CanvasItem", "get_transform", 3_814_499_831),
                y_sort_enabled: RawMethod::find("CanvasItem", "is_y_sort_enabled", 36_873_697),
            }
        }
    }
}

impl TransformReader {
    /// Reads up to [`READ_GROUP`] items. Each comes with whether its `y_sort_enabled` is wanted; if not, that is false.
    /// Meanwhile the processor fetches the `next` items, for the read after this one.
    #[inline]
    pub fn read(
        &self,
        items: &[(ItemRef, bool)],
        next: &[(ItemRef, bool)],
        readings: &mut [TransformReading; READ_GROUP],
    ) {
        let mut pointers = [None; READ_GROUP];
        for (pointer, (item, _)) in pointers.iter_mut().zip(items) {
            *pointer = self.objects.find(item.0);
        }
        let mut next = next.iter();
        for ((pointer, &(_, wants_y_sort)), reading) in pointers.into_iter().zip(items).zip(readings) {
            if let Some((item, _)) = next.next() {
                prefetch_item(item.0.address(), false);
            }
            reading.alive = pointer.is_some();
            reading.y_sort_enabled = false;
            let Some(pointer) = pointer else { continue };
            // SAFETY: the canvas item has just been found alive. These getters take no arguments, and run no game code
            // that could free another.
            unsafe {
                self.transform.call(pointer, ptr::null(), &mut reading.transform);
                if wants_y_sort {
                    self.y_sort_enabled.call(pointer, ptr::null(), &mut reading.y_sort_enabled);
                }
            }
        }
    }
}
