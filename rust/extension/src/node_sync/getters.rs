//! Reads the properties of canvas items, on any thread.

use std::ptr;

use glam::{Affine2, Vec4};
use godot::prelude::*;
use godot::sys;
use throng_core::render::scene::ItemDetails;
use throng_core::{Inherited, prefetch};

use super::call_guard::is_main_thread;
use super::raw::RawMethod;
use crate::support::convert::ToCore;

pub(super) type Item = sys::GDExtensionObjectPtr;

/// Has the processor fetch what the getters will read of a `Node2D`: its start, its colours and settings, and its
/// transform. The offsets are those of Godot 4.6's 64-bit release builds. Where they are wrong, reading is only slower.
#[inline(always)]
pub(super) fn prefetch_item(item: Item, with_styles: bool) {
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

/// Every `unsafe fn` here has one contract: the item given must point to a living canvas item, which no other thread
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
/// `item` must point to a living object of the getter's class.
#[inline(always)]
unsafe fn read<T: Default>(getter: &RawMethod<T>, item: Item) -> T {
    let mut result = T::default();
    // SAFETY: by the contract.
    unsafe { getter.call(item, ptr::null(), &mut result) };
    result
}

/// The reference that the engine assigns each item's material to, which releases the one before. The items hold their
/// materials too, so releasing one frees nothing.
pub(super) struct MaterialRef<'a> {
    getters: &'a Getters,
    material: sys::GDExtensionObjectPtr,
}

impl<'a> MaterialRef<'a> {
    pub fn new(getters: &'a Getters) -> Self {
        Self { getters, material: ptr::null_mut() }
    }

    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn is_set_on(&mut self, item: Item) -> bool {
        // SAFETY: by the contract.
        unsafe { self.getters.material.call(item, ptr::null(), &mut self.material) };
        !self.material.is_null()
    }
}

impl Drop for MaterialRef<'_> {
    fn drop(&mut self) {
        if !self.material.is_null() {
            // SAFETY: the engine has made it a reference.
            unsafe { (self.getters.set_reference)((&raw mut self.material).cast(), ptr::null_mut()) };
        }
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
    pub unsafe fn transform(&self, item: Item) -> Affine2 {
        // SAFETY: by the contract.
        unsafe { read(&self.transform, item).core() }
    }

    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn is_in_tree(&self, item: Item) -> bool {
        // SAFETY: by the contract.
        unsafe { read(&self.in_tree, item) }
    }

    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn is_interpolated(&self, item: Item) -> bool {
        // SAFETY: by the contract.
        unsafe { read(&self.interpolated, item) }
    }

    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn is_behind_parent(&self, item: Item) -> bool {
        // SAFETY: by the contract.
        unsafe { read(&self.behind_parent, item) }
    }

    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn self_modulate(&self, item: Item) -> Vec4 {
        // SAFETY: by the contract.
        unsafe { read(&self.self_modulate, item).core() }
    }

    /// Without `with_z_relative`, the z index is taken to be relative.
    ///
    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn inherited(&self, item: Item, with_z_relative: bool) -> Inherited {
        // SAFETY: by the contract.
        unsafe {
            Inherited {
                color: read(&self.modulate, item).core(),
                z: read(&self.z, item) as i32,
                z_relative: !with_z_relative || read(&self.z_relative, item),
            }
        }
    }

    /// Its light mask and its visibility layer.
    ///
    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn masks(&self, item: Item) -> (u32, u32) {
        // SAFETY: by the contract.
        unsafe { (read(&self.light_mask, item) as u32, read(&self.visibility_layer, item) as u32) }
    }

    /// An item's place among its parent's children, internal ones included.
    ///
    /// # Safety
    /// See [`Getters`]. Only one thread may call it at a time, since the engine may renumber the item's siblings to
    /// answer. No other getter reads those numbers.
    #[inline(always)]
    pub unsafe fn index(&self, item: Item) -> i32 {
        let with_internal_children = true;
        let arguments = [(&raw const with_internal_children).cast()];
        let mut index = 0;
        // SAFETY: by the contract. `get_index` takes one bool.
        unsafe { self.index.call(item, arguments.as_ptr(), &mut index) };
        index as i32
    }

    /// `index` is read apart, by [`Self::index`].
    ///
    /// # Safety
    /// See [`Getters`].
    #[inline(always)]
    pub unsafe fn details(&self, item: Item, index: i32) -> ItemDetails {
        // SAFETY: by the contract.
        unsafe {
            ItemDetails {
                index,
                visible: read(&self.visible, item),
                top_level: read(&self.top_level, item),
                y_sort: read(&self.y_sort, item),
                clips_children: read(&self.clip_mode, item) != 0,
                uses_parent_material: read(&self.uses_parent_material, item),
                filter: read(&self.filter, item) as u8,
            }
        }
    }
}
