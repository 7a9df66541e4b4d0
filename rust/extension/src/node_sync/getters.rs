//! Reads the properties of several canvas items at a time.
//!
//! Reading is mostly waiting for memory. Items are prefetched, and each getter is called on several in a row, so that
//! the waits overlap.

use std::ptr;

use godot::prelude::*;
use godot::sys;
use throng_core::render::scene::{ItemDetails, ItemStyle};
use throng_core::{Inherited, prefetch};

use super::call_guard::is_main_thread;
use super::raw::RawMethod;
use crate::support::convert::ToCore;

/// The most items that are read at a time.
pub(super) const GROUP: usize = 16;

pub(super) type Items<'a> = &'a [sys::GDExtensionObjectPtr];

/// Has the processor fetch what the getters will read of a `Node2D`: its start, its colours and settings, and its
/// transform. The offsets are those of Godot 4.6's 64-bit release builds. Where they are wrong, reading is only slower.
#[inline(always)]
pub(super) fn prefetch_item(item: sys::GDExtensionObjectPtr, with_styles: bool) {
    let fetch = |offset: usize| prefetch(item.cast::<u8>().wrapping_add(offset));
    fetch(0);
    fetch(0x410);
    fetch(0x430);
    if with_styles {
        fetch(0x310);
        fetch(0x350);
        fetch(0x380);
    }
}

/// One getter's result for each item.
type Column<T> = [T; GROUP];

#[derive(Default)]
pub(super) struct Styles {
    modulate: Column<Color>,
    pub self_modulate: Column<Color>,
    z: Column<i64>,
    z_relative: Column<bool>,
    behind_parent: Column<bool>,
    has_material: Column<bool>,
    light_mask: Column<i64>,
    visibility_layer: Column<i64>,
}

impl Styles {
    #[inline(always)]
    pub fn inherited(&self, at: usize) -> Inherited {
        Inherited { color: self.modulate[at].core(), z: self.z[at] as i32, z_relative: self.z_relative[at] }
    }

    #[inline(always)]
    pub fn style(&self, at: usize) -> ItemStyle {
        ItemStyle {
            behind_parent: self.behind_parent[at],
            has_material: self.has_material[at],
            light_mask: self.light_mask[at] as u32,
            visibility_layer: self.visibility_layer[at] as u32,
        }
    }
}

#[derive(Default)]
pub(super) struct Details {
    visible: Column<bool>,
    top_level: Column<bool>,
    y_sort: Column<bool>,
    clip_mode: Column<i64>,
    uses_parent_material: Column<bool>,
    filter: Column<i64>,
}

impl Details {
    /// `index` is read apart, by [`Getters::index`].
    #[inline(always)]
    pub fn get(&self, at: usize, index: i32) -> ItemDetails {
        ItemDetails {
            index,
            visible: self.visible[at],
            top_level: self.top_level[at],
            y_sort: self.y_sort[at],
            clips_children: self.clip_mode[at] != 0,
            uses_parent_material: self.uses_parent_material[at],
            filter: self.filter[at] as u8,
        }
    }
}

/// Every `unsafe fn` here has one contract: each item given must point to a living canvas item, which no other thread
/// changes meanwhile. No getter runs game code, so none can be freed.
pub(super) struct Getters {
    transform: RawMethod<Transform2D>,
    modulate: RawMethod<Color>,
    self_modulate: RawMethod<Color>,
    z: RawMethod<i64>,
    z_relative: RawMethod<bool>,
    behind_parent: RawMethod<bool>,
    material: RawMethod<sys::GDExtensionObjectPtr>,
    light_mask: RawMethod<i64>,
    visibility_layer: RawMethod<i64>,
    index: RawMethod<i64>,
    visible: RawMethod<bool>,
    top_level: RawMethod<bool>,
    y_sort: RawMethod<bool>,
    clip_mode: RawMethod<i64>,
    uses_parent_material: RawMethod<bool>,
    filter: RawMethod<i64>,
    interpolated: RawMethod<bool>,
    in_tree: RawMethod<bool>,
    set_thread_checks: RawMethod<()>,
    set_reference: sys::GDExtensionInterfaceRefSetObject,
}

/// Calls a getter that takes no arguments.
///
/// # Safety
/// Each of `items` must point to a living object of the getter's class.
#[inline(always)]
unsafe fn read<T>(getter: &RawMethod<T>, items: Items, results: &mut Column<T>) {
    for (&item, result) in items.iter().zip(results) {
        // SAFETY: by the contract.
        unsafe { getter.call(item, ptr::null(), result) };
    }
}

impl Getters {
    pub fn new() -> Self {
        const GIVES_BOOL: i64 = 36_873_697;
        const GIVES_INT: i64 = 3_905_245_786;
        const GIVES_COLOR: i64 = 3_444_240_500;
        // SAFETY: each field has its method's result type. A reference is one pointer.
        unsafe {
            Self {
                transform: RawMethod::find("CanvasItem", "get_transform", 3_814_499_831),
                modulate: RawMethod::find("CanvasItem", "get_modulate", GIVES_COLOR),
                self_modulate: RawMethod::find("CanvasItem", "get_self_modulate", GIVES_COLOR),
                z: RawMethod::find("CanvasItem", "get_z_index", GIVES_INT),
                z_relative: RawMethod::find("CanvasItem", "is_z_relative", GIVES_BOOL),
                behind_parent: RawMethod::find("CanvasItem", "is_draw_behind_parent_enabled", GIVES_BOOL),
                material: RawMethod::find("CanvasItem", "get_material", 5_934_680),
                light_mask: RawMethod::find("CanvasItem", "get_light_mask", GIVES_INT),
                visibility_layer: RawMethod::find("CanvasItem", "get_visibility_layer", GIVES_INT),
                index: RawMethod::find("Node", "get_index", 894_402_480),
                visible: RawMethod::find("CanvasItem", "is_visible_in_tree", GIVES_BOOL),
                top_level: RawMethod::find("CanvasItem", "is_set_as_top_level", GIVES_BOOL),
                y_sort: RawMethod::find("CanvasItem", "is_y_sort_enabled", GIVES_BOOL),
                clip_mode: RawMethod::find("CanvasItem", "get_clip_children_mode", 3_581_808_349),
                uses_parent_material: RawMethod::find("CanvasItem", "get_use_parent_material", GIVES_BOOL),
                filter: RawMethod::find("CanvasItem", "get_texture_filter", 121_960_042),
                interpolated: RawMethod::find("Node", "is_physics_interpolated", GIVES_BOOL),
                in_tree: RawMethod::find("Node", "is_inside_tree", GIVES_BOOL),
                set_thread_checks: RawMethod::find("Thread", "set_thread_safety_checks_enabled", 2_586_408_642),
                set_reference: sys::get_interface().ref_set_object,
            }
        }
    }

    /// A debug build of the engine refuses to read a node on any thread but the main one, until it is told this.
    pub fn allow_this_thread(&self) {
        if !is_main_thread() {
            let enabled = false;
            let arguments = [(&raw const enabled).cast()];
            // SAFETY: the method is static, and takes one bool.
            unsafe { self.set_thread_checks.call(ptr::null_mut(), arguments.as_ptr(), &mut ()) };
        }
    }

    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn transform(&self, item: sys::GDExtensionObjectPtr, into: &mut Transform2D) {
        // SAFETY: by the contract.
        unsafe { self.transform.call(item, ptr::null(), into) };
    }

    /// # Safety
    /// See [`Getters`].
    pub unsafe fn is_in_tree(&self, item: sys::GDExtensionObjectPtr) -> bool {
        let mut in_tree = false;
        // SAFETY: by the contract.
        unsafe { self.in_tree.call(item, ptr::null(), &mut in_tree) };
        in_tree
    }

    /// # Safety
    /// See [`Getters`].
    pub unsafe fn interpolated(&self, items: Items, into: &mut Column<bool>) {
        // SAFETY: by the contract.
        unsafe { read(&self.interpolated, items, into) };
    }

    /// Without `with_z_relative`, every z index is taken to be relative.
    ///
    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn styles(&self, items: Items, with_z_relative: bool, into: &mut Styles) {
        // SAFETY: by the contract.
        unsafe {
            read(&self.modulate, items, &mut into.modulate);
            read(&self.self_modulate, items, &mut into.self_modulate);
            read(&self.z, items, &mut into.z);
            if with_z_relative {
                read(&self.z_relative, items, &mut into.z_relative);
            } else {
                into.z_relative.fill(true);
            }
            read(&self.light_mask, items, &mut into.light_mask);
            read(&self.visibility_layer, items, &mut into.visibility_layer);
            self.order_and_material(items, into);
        }
    }

    /// Reads only whether each item is drawn behind its parent, and whether it has a material.
    ///
    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn order_and_material(&self, items: Items, into: &mut Styles) {
        // The engine assigns each material to this reference, which releases the one before.
        let mut material: sys::GDExtensionObjectPtr = ptr::null_mut();
        // SAFETY: by the contract. The items hold their materials too, so releasing one frees nothing.
        unsafe {
            read(&self.behind_parent, items, &mut into.behind_parent);
            for (&item, has_material) in items.iter().zip(&mut into.has_material) {
                self.material.call(item, ptr::null(), &mut material);
                *has_material = !material.is_null();
            }
            if !material.is_null() {
                (self.set_reference)((&raw mut material).cast(), ptr::null_mut());
            }
        }
    }

    /// An item's place among its parent's children, internal ones included.
    ///
    /// # Safety
    /// See [`Getters`]. Only one thread may call it at a time, since the engine may renumber the item's siblings to
    /// answer. No other getter reads those numbers.
    #[inline(always)]
    pub unsafe fn index(&self, item: sys::GDExtensionObjectPtr) -> i32 {
        let with_internal_children = true;
        let arguments = [(&raw const with_internal_children).cast()];
        let mut index = 0;
        // SAFETY: by the contract. `get_index` takes one bool.
        unsafe { self.index.call(item, arguments.as_ptr(), &mut index) };
        index as i32
    }

    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn details(&self, items: Items, into: &mut Details) {
        // SAFETY: by the contract.
        unsafe {
            read(&self.visible, items, &mut into.visible);
            read(&self.top_level, items, &mut into.top_level);
            read(&self.y_sort, items, &mut into.y_sort);
            read(&self.clip_mode, items, &mut into.clip_mode);
            read(&self.uses_parent_material, items, &mut into.uses_parent_material);
            read(&self.filter, items, &mut into.filter);
        }
    }
}
