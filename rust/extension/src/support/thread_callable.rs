//! A callable that the engine may call on any thread. godot-rust's own panic on all but the main one.

use std::ffi::c_void;

use godot::prelude::*;
use godot::sys::{self, GodotFfi};

/// The callable ignores its arguments, gives nil, and is equal only to its own copies. `handler` must not use the engine.
pub fn thread_callable<F: Fn() + Send + Sync + 'static>(handler: F) -> Callable {
    /// # Safety
    /// `handler` must be the box that the callable was made with, and `error` must be writable.
    unsafe extern "C" fn call<F: Fn()>(
        handler: *mut c_void,
        _arguments: *const sys::GDExtensionConstVariantPtr,
        _count: sys::GDExtensionInt,
        _result: sys::GDExtensionVariantPtr,
        error: *mut sys::GDExtensionCallError,
    ) {
        // SAFETY: by the contract.
        unsafe {
            (*handler.cast::<F>())();
            (*error).error = sys::GDEXTENSION_CALL_OK;
        }
    }

    /// # Safety
    /// `handler` must be the box that the callable was made with, and must not be used again.
    unsafe extern "C" fn free<F>(handler: *mut c_void) {
        // SAFETY: by the contract.
        drop(unsafe { Box::from_raw(handler.cast::<F>()) });
    }

    // SAFETY: the engine copies the description, and calls the two functions as their contracts ask.
    unsafe {
        let mut description = sys::GDExtensionCallableCustomInfo2 {
            callable_userdata: Box::into_raw(Box::new(handler)).cast(),
            token: sys::get_library().cast(),
            object_id: 0,
            call_func: Some(call::<F>),
            is_valid_func: None,
            free_func: Some(free::<F>),
            hash_func: None,
            equal_func: None,
            less_than_func: None,
            to_string_func: None,
            get_argument_count_func: None,
        };
        Callable::new_with_uninit(|callable| {
            (sys::get_interface().callable_custom_create2)(callable, &raw mut description);
        })
    }
}
