//! Calls the getters that are polled on every batched node, straight through the extension interface.
//!
//! godot-rust's wrappers cost more than these getters do, and copy each result while it is still being stored.

use std::ptr;

use godot::classes::CanvasItem;
use godot::prelude::*;
use godot::sys;

/// The results, each of the type that the engine writes.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub transform: Transform2D,
    pub modulate: Color,
    pub self_modulate: Color,
    pub z: i64,
    pub z_relative: bool,
    pub top_level: bool,
}

#[derive(Clone, Copy)]
pub struct Getters([sys::GDExtensionMethodBindPtr; 6]);

/// Each with the hash of its signature. godot-rust loads the same as the library starts, and stops if one is missing.
const METHODS: [(&str, i64); 6] = [
    ("get_transform", 3_814_499_831),
    ("is_set_as_top_level", 36_873_697),
    ("get_modulate", 3_444_240_500),
    ("get_self_modulate", 3_444_240_500),
    ("get_z_index", 3_905_245_786),
    ("is_z_relative", 36_873_697),
];

thread_local! {
    static GETTERS: Getters = Getters(METHODS.map(|(name, hash)| {
        let (class, name) = (StringName::from("CanvasItem"), StringName::from(name));
        // SAFETY: both names outlive the call.
        unsafe { sys::interface_fn!(classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash) }
    }));
}

impl Getters {
    pub fn get() -> Self {
        GETTERS.with(|getters| *getters)
    }

    /// Reads the place of an item that is alive, and with `styles` its colours and depth too.
    #[inline(always)]
    pub fn read(&self, item: &Gd<CanvasItem>, styles: bool, into: &mut Reading) {
        debug_assert!(item.is_instance_valid());
        let [transform, top_level, modulate, self_modulate, z, z_relative] = self.0;
        // SAFETY: these methods of a canvas item take no arguments, and each result has its method's type.
        let call = |method, result: sys::GDExtensionTypePtr| unsafe {
            sys::interface_fn!(object_method_bind_ptrcall)(method, item.obj_sys(), ptr::null(), result);
        };
        call(transform, (&raw mut into.transform).cast());
        call(top_level, (&raw mut into.top_level).cast());
        if styles {
            call(modulate, (&raw mut into.modulate).cast());
            call(self_modulate, (&raw mut into.self_modulate).cast());
            call(z, (&raw mut into.z).cast());
            call(z_relative, (&raw mut into.z_relative).cast());
        }
    }
}
