//! Calls engine methods straight through the extension interface.
//!
//! godot-rust checks the thread and the object on every call, which costs several times what a getter does. Here the
//! caller looks an object up once, and then makes as many calls as it needs.

use std::marker::PhantomData;

use godot::prelude::*;
use godot::sys;

/// An engine method whose result has the type `R`.
pub(super) struct RawMethod<R> {
    bind: sys::GDExtensionMethodBindPtr,
    ptrcall: sys::GDExtensionInterfaceObjectMethodBindPtrcall,
    result: PhantomData<R>,
}

impl<R> Clone for RawMethod<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for RawMethod<R> {}

impl<R> RawMethod<R> {
    /// `hash` is that of the method's signature, from the engine's `extension_api.json`.
    ///
    /// # Safety
    /// `R` must be the type that the engine writes for the method's result: `i64` for any integer or enum.
    pub unsafe fn find(class: &str, method: &str, hash: i64) -> Self {
        let class = StringName::from(class);
        let name = StringName::from(method);
        // SAFETY: the interface is loaded, since a `StringName` could be made, and both names outlive the call.
        let (bind, ptrcall) = unsafe {
            let interface = sys::get_interface();
            let bind = (interface.classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash);
            (bind, interface.object_method_bind_ptrcall)
        };
        assert!(!bind.is_null(), "this Godot has no {class}.{method}");
        Self { bind, ptrcall, result: PhantomData }
    }

    /// # Safety
    /// `object` must be alive and of the method's class, and `arguments` must match the method's.
    #[inline(always)]
    pub unsafe fn call(
        &self,
        object: sys::GDExtensionObjectPtr,
        arguments: *const sys::GDExtensionConstTypePtr,
        result: &mut R,
    ) {
        // SAFETY: by the contracts of this function and of `find`.
        unsafe { (self.ptrcall)(self.bind, object, arguments, std::ptr::from_mut(result).cast()) };
    }
}

/// Names an object that may since have been freed. Unlike a `Gd`, it can then still be copied.
#[derive(Clone, Copy, PartialEq)]
pub struct ObjectRef {
    id: InstanceId,
    /// Where the object was. It is read only while the object is known to be alive.
    address: *const u8,
}

impl ObjectRef {
    pub fn of<T: GodotClass>(object: &Gd<T>) -> Self {
        Self { id: object.instance_id_unchecked(), address: object.obj_sys().cast_const().cast() }
    }

    pub fn id(self) -> InstanceId {
        self.id
    }

    /// Where the object was.
    #[inline(always)]
    pub(super) fn address(self) -> sys::GDExtensionObjectPtr {
        self.address.cast_mut().cast()
    }
}

/// Finds living objects in the engine's table of all objects.
#[derive(Clone, Copy)]
pub(super) struct ObjectTable(sys::GDExtensionInterfaceObjectGetInstanceFromId);

impl ObjectTable {
    pub fn new() -> Self {
        // SAFETY: no code of ours runs before the interface is loaded.
        Self(unsafe { sys::get_interface() }.object_get_instance_from_id)
    }

    /// `None` once the object has been freed. The pointer is good until game code next runs.
    #[inline(always)]
    pub fn find(self, object: ObjectRef) -> Option<sys::GDExtensionObjectPtr> {
        // SAFETY: the engine takes any id.
        Some(unsafe { self.0(object.id.to_i64() as u64) }).filter(|pointer| !pointer.is_null())
    }
}
