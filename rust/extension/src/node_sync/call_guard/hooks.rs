//! Stands between godot-rust and the engine's interface, and wraps the callbacks that godot-rust registers.
//!
//! Each `extern "C"` function here has the contract of the function of the GDExtension interface that it stands for.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use godot::prelude::*;
use godot::register::info::MethodFlags;
use godot::sys::{self, GDExtensionClassInstancePtr as Instance, GDExtensionConstStringNamePtr as NamePtr};

use super::postponed::{self, Job, Message};
use super::refusal::{FrameCounter, Refusal, write_zero_value, write_zero_variant};
use super::{ACTIVITY, FREED, Obstacle, enter, in_call, is_being_called, note_new_object, obstacle, obstacle_for};

type GetProcAddress = unsafe extern "C" fn(*const c_char) -> sys::GDExtensionInterfaceFunctionPtr;
type AnyFunction = unsafe extern "C" fn();

/// The engine's own versions of the functions that are wrapped.
struct Interface {
    get_proc_address: GetProcAddress,
    register_class: sys::GDExtensionInterfaceClassdbRegisterExtensionClass4,
    register_method: sys::GDExtensionInterfaceClassdbRegisterExtensionClassMethod,
    set_instance: sys::GDExtensionInterfaceObjectSetInstance,
    print_error: sys::GDExtensionInterfacePrintError,
    print_warning: sys::GDExtensionInterfacePrintError,
}

static INTERFACE: OnceLock<Interface> = OnceLock::new();

fn engine() -> &'static Interface {
    INTERFACE.get().expect("the wrappers are handed out only after the interface is stored")
}

/// Gives the function for godot-rust to load the interface through. The calling thread counts as the main one.
///
/// # Safety
/// `get_proc_address` must be the one that the engine passed to the library's entry point.
#[expect(clippy::missing_transmute_annotations, reason = "each field gives its function's type")]
pub unsafe fn wrap_interface(get_proc_address: GetProcAddress) -> Option<GetProcAddress> {
    // SAFETY: the interface gives each of these names the type of its field.
    let interface = unsafe {
        Interface {
            get_proc_address,
            register_class: transmute(get_proc_address(c"classdb_register_extension_class4".as_ptr())?),
            register_method: transmute(get_proc_address(c"classdb_register_extension_class_method".as_ptr())?),
            set_instance: transmute(get_proc_address(c"object_set_instance".as_ptr())?),
            print_error: transmute(get_proc_address(c"print_error".as_ptr())?),
            print_warning: transmute(get_proc_address(c"print_warning".as_ptr())?),
        }
    };
    INTERFACE.get_or_init(|| interface);
    ACTIVITY.with(|activity| activity.is_main.set(true));
    Some(find_function)
}

unsafe extern "C" fn find_function(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    // SAFETY: `name` is a C string. The caller casts the result back to the type that goes with the name.
    unsafe {
        let wrapper = match CStr::from_ptr(name).to_bytes() {
            b"classdb_register_extension_class4" => register_class as *const (),
            b"classdb_register_extension_class_method" => register_method as *const (),
            b"object_set_instance" => set_instance as *const (),
            b"print_error" => print::<true> as *const (),
            b"print_warning" => print::<false> as *const (),
            _ => return (engine().get_proc_address)(name),
        };
        Some(transmute::<*const (), AnyFunction>(wrapper))
    }
}

/// # Safety
/// `name` must point to a living `StringName`.
unsafe fn text_of(name: NamePtr) -> String {
    // SAFETY: godot-rust's `StringName` is a transparent wrapper of the engine's.
    unsafe { &*name.cast::<StringName>() }.to_string()
}

unsafe extern "C" fn print<const ERROR: bool>(
    text: *const c_char,
    function: *const c_char,
    file: *const c_char,
    line: i32,
    notify_editor: sys::GDExtensionBool,
) {
    let print = if ERROR { engine().print_error } else { engine().print_warning };
    // A panic's message cannot wait, as the process may be about to end.
    let waits = (in_call() || obstacle() == Some(Obstacle::Busy)) && !std::thread::panicking();
    // SAFETY: the three are C strings.
    unsafe {
        if waits {
            let [text, function, file] = [text, function, file].map(|string| CStr::from_ptr(string).to_owned());
            postponed::push(Job::Print(Message { print, text, function, file, line }));
        } else {
            print(text, function, file, line, notify_editor);
        }
    }
}

unsafe extern "C" fn set_instance(object: sys::GDExtensionObjectPtr, class: NamePtr, instance: Instance) {
    note_new_object(instance);
    // SAFETY: the arguments are passed on unchanged.
    unsafe { (engine().set_instance)(object, class, instance) };
}

/// A class, with the callbacks that godot-rust gave for it.
pub(super) struct Class {
    name: String,
    callbacks: sys::GDExtensionClassCreationInfo4,
    frames: FrameCounter,
    constructor: Refusal,
}

// SAFETY: it is never changed, and the pointers in it are to functions and to a singleton.
unsafe impl Send for Class {}
// SAFETY: as above.
unsafe impl Sync for Class {}

impl Class {
    /// # Safety
    /// `instance` must be a living object of this class, and this must be the main thread.
    pub unsafe fn notify(&self, instance: Instance, what: i32) {
        if let Some(notify) = self.callbacks.notification_func {
            // SAFETY: by the contract. godot-rust ignores the last argument.
            unsafe { notify(instance, what, sys::conv::SYS_FALSE) };
        }
    }

    /// # Safety
    /// `instance` must be an object of this class that nothing uses any more, and this must be the main thread.
    pub unsafe fn free(&self, instance: Instance) {
        if let Some(free) = self.callbacks.free_instance_func {
            // SAFETY: by the contract.
            unsafe { free(self.callbacks.class_userdata, instance) };
        }
    }
}

/// The engine gives a notification no user data, so each class gets its own copy of the wrappers, by its index here.
static CLASSES: [OnceLock<Class>; WRAPPERS.len()] = [const { OnceLock::new() }; WRAPPERS.len()];

macro_rules! wrappers {
    ($($index:literal)*) => { [$(wrap_callbacks::<$index>),*] };
}

const WRAPPERS: [fn(&mut sys::GDExtensionClassCreationInfo4); 16] = wrappers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

fn class<const INDEX: usize>() -> &'static Class {
    CLASSES[INDEX].get().expect("a class is stored before its wrappers are registered")
}

fn wrap_callbacks<const INDEX: usize>(callbacks: &mut sys::GDExtensionClassCreationInfo4) {
    callbacks.create_instance_func = callbacks.create_instance_func.and(Some(create::<INDEX>));
    callbacks.free_instance_func = callbacks.free_instance_func.and(Some(free::<INDEX>));
    callbacks.notification_func = callbacks.notification_func.and(Some(notify::<INDEX>));
    callbacks.validate_property_func = callbacks.validate_property_func.and(Some(validate_property::<INDEX>));
}

/// The index of the class of this name, or else the first free one.
fn class_index(name: &str) -> usize {
    let index = CLASSES.iter().position(|class| class.get().is_none_or(|class| class.name == name));
    index.expect("there are more classes than WRAPPERS")
}

unsafe extern "C" fn register_class(
    library: sys::GDExtensionClassLibraryPtr,
    name: NamePtr,
    parent: NamePtr,
    callbacks: *const sys::GDExtensionClassCreationInfo4,
) {
    // SAFETY: the pointers are valid for the call, and the engine copies what it keeps.
    unsafe {
        let mut callbacks = *callbacks;
        let text = text_of(name);
        let index = class_index(&text);
        let frames = FrameCounter::new();
        let constructor = Refusal::new(format!("{text}.new"), frames);
        CLASSES[index].get_or_init(|| Class { name: text, callbacks, frames, constructor });
        WRAPPERS[index](&mut callbacks);
        (engine().register_class)(library, name, parent, &raw const callbacks);
    }
}

unsafe extern "C" fn create<const INDEX: usize>(
    user_data: *mut c_void,
    notify: sys::GDExtensionBool,
) -> sys::GDExtensionObjectPtr {
    let class = class::<INDEX>();
    if obstacle() == Some(Obstacle::OtherThread) {
        class.constructor.report(Obstacle::OtherThread);
        return ptr::null_mut();
    }
    // SAFETY: the arguments are passed on unchanged.
    class
        .callbacks
        .create_instance_func
        .map_or(ptr::null_mut(), |create| enter(ptr::null_mut(), || unsafe { create(user_data, notify) }))
}

unsafe extern "C" fn free<const INDEX: usize>(_: *mut c_void, instance: Instance) {
    let class = class::<INDEX>();
    FREED.fetch_add(1, Ordering::Release);
    postponed::cancel_notifications(instance);
    if obstacle().is_some() || is_being_called(instance) {
        postponed::push(Job::Free { class, instance });
    } else {
        // SAFETY: the engine is done with the instance, and no call to it is on the stack.
        enter(instance, || unsafe { class.free(instance) });
    }
}

unsafe extern "C" fn notify<const INDEX: usize>(instance: Instance, what: i32, _reversed: sys::GDExtensionBool) {
    let class = class::<INDEX>();
    if obstacle().is_some() {
        postponed::push(Job::Notify { class, instance, what });
    } else {
        // SAFETY: the engine notifies only living objects.
        enter(instance, || unsafe { class.notify(instance, what) });
    }
}

/// Where it cannot run, the property is listed as it was registered.
unsafe extern "C" fn validate_property<const INDEX: usize>(
    instance: Instance,
    property: *mut sys::GDExtensionPropertyInfo,
) -> sys::GDExtensionBool {
    let validate = class::<INDEX>().callbacks.validate_property_func.filter(|_| obstacle_for(instance).is_none());
    // SAFETY: the arguments are passed on unchanged.
    validate.map_or(sys::conv::SYS_FALSE, |validate| enter(instance, || unsafe { validate(instance, property) }))
}

/// A method, with the callbacks that godot-rust gave for it. It lives as long as the library.
struct Method {
    user_data: *mut c_void,
    call: sys::GDExtensionClassMethodCall,
    ptrcall: sys::GDExtensionClassMethodPtrCall,
    result: sys::GDExtensionVariantType,
    refusal: Refusal,
}

/// godot-rust marks every `&self` method `const`, and the help shows that. Ours change a world through a shared
/// reference, so that signal handlers can call back in, and only a method's name tells whether it changes anything.
fn only_reads(method: &str) -> bool {
    const VERBS: [&str; 9] = ["get", "is", "has", "can", "query", "find", "filter", "raycast", "save"];
    method.split('_').next().is_some_and(|verb| VERBS.contains(&verb))
}

unsafe extern "C" fn register_method(
    library: sys::GDExtensionClassLibraryPtr,
    class_name: NamePtr,
    info: *const sys::GDExtensionClassMethodInfo,
) {
    // SAFETY: the pointers are valid for the call, and the engine copies what it keeps.
    unsafe {
        let mut info = *info;
        if !only_reads(&text_of(info.name)) {
            info.method_flags &= !(MethodFlags::CONST.ord() as u32);
        }
        if let Some(class) = CLASSES[class_index(&text_of(class_name))].get() {
            let result = info.return_value_info.as_ref().filter(|_| info.has_return_value != sys::conv::SYS_FALSE);
            let method = Method {
                user_data: info.method_userdata,
                call: info.call_func,
                ptrcall: info.ptrcall_func,
                result: result.map_or(sys::GDEXTENSION_VARIANT_TYPE_NIL, |result| result.type_),
                refusal: Refusal::new(format!("{}.{}", class.name, text_of(info.name)), class.frames),
            };
            info.method_userdata = Box::into_raw(Box::new(method)).cast();
            info.call_func = info.call_func.and(Some(call));
            info.ptrcall_func = info.ptrcall_func.and(Some(ptrcall));
        }
        (engine().register_method)(library, class_name, &raw const info);
    }
}

unsafe extern "C" fn call(
    method: *mut c_void,
    instance: Instance,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the user data is the `Method` that `register_method` leaked, and the engine passes a nil result.
    unsafe {
        let method = &*method.cast::<Method>();
        if let Some(obstacle) = obstacle_for(instance) {
            method.refusal.report(obstacle);
            write_zero_variant(method.result, result);
        } else if let Some(call) = method.call {
            enter(instance, || call(method.user_data, instance, arguments, count, result, error));
        }
    }
}

unsafe extern "C" fn ptrcall(
    method: *mut c_void,
    instance: Instance,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the user data is the `Method` that `register_method` leaked, and the result is of that method's type.
    unsafe {
        let method = &*method.cast::<Method>();
        if let Some(obstacle) = obstacle_for(instance) {
            method.refusal.report(obstacle);
            write_zero_value(method.result, result);
        } else if let Some(ptrcall) = method.ptrcall {
            enter(instance, || ptrcall(method.user_data, instance, arguments, result));
        }
    }
}
