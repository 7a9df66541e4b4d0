//! Polls the properties of canvas items that Godot sends no notification for.
//!
//! Each item is looked up by its id just before it is read, so one that has been freed is skipped. No global transform
//! is asked for, since the engine would then have to invalidate it each time that the node moves.

use std::collections::HashMap;
use std::ptr;

use glam::Vec4;
use godot::classes::CanvasItem;
use godot::prelude::*;
use godot::sys;
use throng_core::Inherited;

use super::raw::{ObjectRef, ObjectTable, RawMethod};
use crate::support::convert::ToCore;

/// Polling is mostly waiting for memory. Each getter is called on this many items in a row, so that the waits overlap.
const GROUP: usize = 16;

/// The colour and z index that an item hands to its children, if it inherits nothing itself.
pub fn own_inherited(item: &CanvasItem) -> Inherited {
    Inherited { color: item.get_modulate().core(), z: item.get_z_index(), z_relative: item.is_z_relative() }
}

/// The getters' results for one item.
#[derive(Clone, Copy, Default)]
struct Reading {
    transform: Transform2D,
    modulate: Color,
    self_modulate: Color,
    z: i64,
    z_relative: bool,
    top_level: bool,
}

struct Getters {
    objects: ObjectTable,
    transform: RawMethod<Transform2D>,
    top_level: RawMethod<bool>,
    modulate: RawMethod<Color>,
    self_modulate: RawMethod<Color>,
    z: RawMethod<i64>,
    z_relative: RawMethod<bool>,
}

impl Getters {
    fn new() -> Self {
        // SAFETY: each field has its method's result type.
        unsafe {
            Self {
                objects: ObjectTable::new(),
                transform: RawMethod::find("CanvasItem", "get_transform", 3_814_499_831),
                top_level: RawMethod::find("CanvasItem", "is_set_as_top_level", 36_873_697),
                modulate: RawMethod::find("CanvasItem", "get_modulate", 3_444_240_500),
                self_modulate: RawMethod::find("CanvasItem", "get_self_modulate", 3_444_240_500),
                z: RawMethod::find("CanvasItem", "get_z_index", 3_905_245_786),
                z_relative: RawMethod::find("CanvasItem", "is_z_relative", 36_873_697),
            }
        }
    }

    /// Reads transforms, and with `styles` colours and z indices too.
    ///
    /// # Safety
    /// Each pointer must be to a living canvas item.
    #[inline(always)]
    unsafe fn read(&self, items: &[sys::GDExtensionObjectPtr], styles: bool, readings: &mut [Reading]) {
        macro_rules! read {
            ($($field:ident)*) => {$(
                for (&item, reading) in items.iter().zip(&mut *readings) {
                    // SAFETY: by the contract. These getters take no arguments, and run no game code that could free one.
                    unsafe { self.$field.call(item, ptr::null(), &mut reading.$field) };
                }
            )*};
        }
        read!(transform top_level);
        if styles {
            read!(modulate self_modulate z z_relative);
        }
    }
}

/// An item's place in its [`ItemPoller`].
pub type ItemIndex = usize;

/// An item as it was last read.
pub struct PolledItem {
    pub transform: Transform2D,
    pub inherited: Inherited,
    pub self_modulate: Vec4,
    pub top_level: bool,
    /// Whether its transform has changed since [`ItemPoller::clear_changes`].
    pub moved: bool,
    /// Whether anything else has.
    pub restyled: bool,
    pub parent: Option<ItemIndex>,
}

impl PolledItem {
    fn new(parent: Option<ItemIndex>) -> Self {
        Self {
            transform: Transform2D::IDENTITY,
            inherited: Inherited::NOTHING,
            self_modulate: Vec4::ONE,
            top_level: false,
            moved: true,
            restyled: true,
            parent,
        }
    }

    /// Stores a reading, and gives whether the item has changes.
    #[inline(always)]
    fn update(&mut self, now: &Reading, styles: bool) -> bool {
        self.restyled |= replace(&mut self.top_level, now.top_level);
        self.moved |= replace(&mut self.transform, now.transform);
        if styles {
            let inherited = Inherited { color: now.modulate.core(), z: now.z as i32, z_relative: now.z_relative };
            self.restyled |= replace(&mut self.inherited, inherited);
            self.restyled |= replace(&mut self.self_modulate, now.self_modulate.core());
        }
        self.moved | self.restyled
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
    /// `None` at a free index.
    objects: Vec<Option<ObjectRef>>,
    items: Vec<PolledItem>,
    use_counts: Vec<u32>,
    free: Vec<ItemIndex>,
    indices: HashMap<(InstanceId, Option<ItemIndex>), ItemIndex>,
    getters: Option<Box<Getters>>,
}

impl std::ops::Index<ItemIndex> for ItemPoller {
    type Output = PolledItem;

    #[inline(always)]
    fn index(&self, index: ItemIndex) -> &PolledItem {
        &self.items[index]
    }
}

impl ItemPoller {
    /// Starts to poll an item, or counts one more use of it.
    pub fn add(&mut self, item: &Gd<impl Inherits<CanvasItem>>, parent: Option<ItemIndex>) -> ItemIndex {
        let object = ObjectRef::of(item);
        let index = *self.indices.entry((object.id(), parent)).or_insert_with(|| {
            if let Some(index) = self.free.pop() {
                self.items[index] = PolledItem::new(parent);
                return index;
            }
            self.objects.push(None);
            self.items.push(PolledItem::new(parent));
            self.use_counts.push(0);
            self.items.len() - 1
        });
        self.objects[index] = Some(object);
        self.use_counts[index] += 1;
        index
    }

    /// Undoes one [`Self::add`].
    pub fn remove(&mut self, index: ItemIndex) {
        self.use_counts[index] -= 1;
        if let Some(object) = self.objects[index].take_if(|_| self.use_counts[index] == 0) {
            self.indices.remove(&(object.id(), self.items[index].parent));
            self.free.push(index);
        }
    }

    /// An item and all those above it, nearest first.
    #[inline]
    pub fn path(&self, index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        std::iter::successors(Some(index), |&index| self.items[index].parent)
    }

    /// The items that one inherits from, nearest first. A top-level item is the last.
    #[inline(always)]
    pub fn ancestors<'a>(&'a self, mut item: &'a PolledItem) -> impl Iterator<Item = &'a PolledItem> {
        std::iter::from_fn(move || {
            item = &self.items[item.parent.filter(|_| !item.top_level)?];
            Some(item)
        })
    }

    /// Reads every item's transform, and with `styles` its colours and z index too. Gives whether any has changes.
    pub fn read_all(&mut self, styles: bool) -> bool {
        self.read(0..self.items.len(), styles)
    }

    pub fn read_one(&mut self, index: ItemIndex) {
        self.read(index..index + 1, true);
    }

    fn read(&mut self, range: std::ops::Range<ItemIndex>, styles: bool) -> bool {
        let getters = self.getters.get_or_insert_with(|| Box::new(Getters::new()));
        let mut pointers = [ptr::null_mut(); GROUP];
        let mut indices = [0; GROUP];
        let mut readings = [Reading::default(); GROUP];
        let mut changed = false;
        for first in range.clone().step_by(GROUP) {
            let mut count = 0;
            for index in first..range.end.min(first + GROUP) {
                if let Some(pointer) = self.objects[index].and_then(|object| getters.objects.find(object)) {
                    pointers[count] = pointer;
                    indices[count] = index;
                    count += 1;
                }
            }
            for next in self.objects[..range.end].iter().skip(first + GROUP).take(GROUP).flatten() {
                next.prefetch();
            }
            // SAFETY: each has just been found alive, and `add` takes only canvas items.
            unsafe { getters.read(&pointers[..count], styles, &mut readings) };
            for (&index, reading) in indices[..count].iter().zip(&readings) {
                changed |= self.items[index].update(reading, styles);
            }
        }
        changed
    }

    pub fn clear_changes(&mut self) {
        for item in &mut self.items {
            item.moved = false;
            item.restyled = false;
        }
    }
}
