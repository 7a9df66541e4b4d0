//! Checks every call that the engine makes into our classes, before godot-rust sees it.
//!
//! godot-rust panics if it is entered on another thread, and aborts if an object is freed while one of its methods runs.
//! Both happen before or after our own code, so no method can guard itself. Instead [`hooks`] wraps the callbacks as
//! they are registered, which covers each present and future method:
//!
//! | the engine asks for | on another thread, or while [`Busy`] | inside a call to the same object |
//! |---|---|---|
//! | a method or a new object | refused, with one error | runs |
//! | a notification | postponed | runs |
//! | dropping an object's Rust part | postponed | postponed |
//!
//! Our own errors and warnings are postponed to the end of the call too, so that a script `Logger` can call back in.

mod hooks;
mod postponed;
mod refusal;

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::sys;

pub use self::hooks::wrap_interface;
pub use self::postponed::{shut_down, start};

/// A call into our classes. Those on the stack form a list.
struct Call {
    /// Null if it is for no object.
    instance: sys::GDExtensionClassInstancePtr,
    outer: *const Call,
}

/// What the main thread is in the middle of. On any other thread it keeps its initial value.
struct Activity {
    is_main: Cell<bool>,
    /// The latest of the calls into our classes that are on the stack, or null.
    call: Cell<*const Call>,
    /// The living [`Busy`] values.
    busy: Cell<u32>,
}

thread_local! {
    static ACTIVITY: Activity = const { Activity { is_main: Cell::new(false), call: Cell::new(ptr::null()), busy: Cell::new(0) } };
    /// The objects made while busy, such as the copy of a scene that is being baked. They may be called meanwhile.
    static MADE_WHILE_BUSY: RefCell<Vec<sys::GDExtensionClassInstancePtr>> = const { RefCell::new(Vec::new()) };
}

/// How many objects of our classes the engine has freed, on any thread. Each is counted before its memory is released.
static FREED: AtomicU64 = AtomicU64::new(0);

/// While this stays the same, every object of our classes that was alive still is.
#[inline]
pub(super) fn freed_count() -> u64 {
    FREED.load(Ordering::Acquire)
}

pub(super) fn is_main_thread() -> bool {
    ACTIVITY.with(|activity| activity.is_main.get())
}

/// While one exists, game code cannot enter our classes. Hold it with any borrow that those classes would take.
///
/// Game code runs where it is not expected: reading a script's `Texture2D` or `Resource`, or freeing one, runs it.
pub struct Busy(PhantomData<*const ()>);

impl Busy {
    #[inline]
    pub fn new() -> Self {
        ACTIVITY.with(|activity| activity.busy.set(activity.busy.get() + 1));
        Self(PhantomData)
    }
}

impl Drop for Busy {
    #[inline]
    fn drop(&mut self) {
        ACTIVITY.with(|activity| activity.busy.set(activity.busy.get() - 1));
    }
}

/// Why the engine cannot enter our classes now.
#[derive(Clone, Copy, PartialEq)]
enum Obstacle {
    OtherThread,
    Busy,
}

#[inline]
fn obstacle() -> Option<Obstacle> {
    ACTIVITY.with(|activity| match (activity.is_main.get(), activity.busy.get()) {
        (true, 0) => None,
        (true, _) => Some(Obstacle::Busy),
        (false, _) => Some(Obstacle::OtherThread),
    })
}

/// As [`obstacle`], for a method of one object.
#[inline]
fn obstacle_for(instance: sys::GDExtensionClassInstancePtr) -> Option<Obstacle> {
    let is_new = || MADE_WHILE_BUSY.with_borrow(|made| made.contains(&instance));
    obstacle().filter(|&obstacle| obstacle == Obstacle::OtherThread || !is_new())
}

fn note_new_object(instance: sys::GDExtensionClassInstancePtr) {
    if obstacle() == Some(Obstacle::Busy) {
        MADE_WHILE_BUSY.with_borrow_mut(|made| made.push(instance));
        postponed::push(postponed::Job::ForgetNewObjects);
    }
}

/// Whether a call into our classes is on this thread's stack.
#[inline]
fn in_call() -> bool {
    ACTIVITY.with(|activity| !activity.call.get().is_null())
}

/// Whether a call to this object is on this thread's stack.
fn is_being_called(instance: sys::GDExtensionClassInstancePtr) -> bool {
    // SAFETY: `on_stack` lists a call only for as long as it lives.
    let read = |call: *const Call| unsafe { call.as_ref() };
    let latest = ACTIVITY.with(|activity| activity.call.get());
    std::iter::successors(read(latest), |call| read(call.outer)).any(|call| call.instance == instance)
}

/// Runs a callback of godot-rust's, listed as a call to `instance`. Being `extern "C"`, those never unwind.
#[inline]
fn on_stack<T>(instance: sys::GDExtensionClassInstancePtr, callback: impl FnOnce() -> T) -> T {
    ACTIVITY.with(|activity| {
        let call = Call { instance, outer: activity.call.get() };
        activity.call.set(&raw const call);
        let result = callback();
        activity.call.set(call.outer);
        result
    })
}

/// As [`on_stack`], and then does what the callback had to postpone.
#[inline]
fn enter<T>(instance: sys::GDExtensionClassInstancePtr, callback: impl FnOnce() -> T) -> T {
    let first_job = postponed::next_number();
    let result = on_stack(instance, callback);
    if postponed::is_waiting() && obstacle().is_none() {
        postponed::run(if in_call() { first_job } else { 0 });
    }
    result
}
