//! The work that could not be done when it was asked for. It is done on the main thread, in order: when the call under
//! way returns, or else with the engine's deferred calls.

use std::collections::VecDeque;
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use godot::sys;

use super::hooks::Class;
use super::{MADE_WHILE_BUSY, in_call, is_being_called, obstacle, on_stack};

/// An error or a warning, with the engine's function that prints it.
pub(super) struct Message {
    pub print: sys::GDExtensionInterfacePrintError,
    pub text: CString,
    pub function: CString,
    pub file: CString,
    pub line: i32,
}

pub(super) enum Job {
    Notify { class: &'static Class, instance: sys::GDExtensionClassInstancePtr, what: i32 },
    Free { class: &'static Class, instance: sys::GDExtensionClassInstancePtr },
    Print(Message),
    ForgetNewObjects,
}

/// A callable that runs the jobs, and the name of its `call_deferred`. Other threads cannot make either.
struct Waker {
    callable: Variant,
    call_deferred: StringName,
}

struct Queue {
    /// Each job with its number.
    jobs: VecDeque<(u64, Job)>,
    waker: Option<Waker>,
    /// Whether the waker has been deferred and has not run yet.
    waking: bool,
}

// SAFETY: an instance pointer is only used on the main thread. The waker is made and dropped there, and other threads
// only pass it to `Callable.call_deferred`, which the engine allows on any thread.
unsafe impl Send for Queue {}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: VecDeque::new(), waker: None, waking: false });
/// These two are written under the queue's lock, and let each call look at the queue without taking it.
static IS_WAITING: AtomicBool = AtomicBool::new(false);
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub(super) fn is_waiting() -> bool {
    IS_WAITING.load(Ordering::Relaxed)
}

/// The number that the next job will get.
#[inline]
pub(super) fn next_number() -> u64 {
    NEXT_NUMBER.load(Ordering::Relaxed)
}

/// Call it once the engine's classes are available.
pub fn start() {
    let callable = Callable::from_fn("Throng postponed work", |_| {
        queue().waking = false;
        if obstacle().is_none() && !in_call() {
            run(0);
        }
    });
    let waker = Waker { callable: callable.to_variant(), call_deferred: "call_deferred".into() };
    queue().waker = Some(waker);
}

/// Call it before the engine's classes go.
pub fn shut_down() {
    run(0);
    let waker = queue().waker.take();
    drop(waker);
}

pub(super) fn push(job: Job) {
    let mut queue = queue();
    queue.jobs.push_back((NEXT_NUMBER.fetch_add(1, Ordering::Relaxed), job));
    IS_WAITING.store(true, Ordering::Relaxed);
    if !in_call() && !queue.waking {
        queue.waking = queue.waker.as_ref().map(Waker::defer).is_some();
    }
}

/// Drops the notifications for an object that has been freed.
pub(super) fn cancel_notifications(freed: sys::GDExtensionClassInstancePtr) {
    if is_waiting() {
        queue().jobs.retain(|(_, job)| !matches!(job, Job::Notify { instance, .. } if *instance == freed));
    }
}

/// Runs the jobs whose numbers are `since` or more. Earlier ones wait for the end of the outer call that added them.
pub(super) fn run(since: u64) {
    while let Some(job) = take(since) {
        match job {
            // SAFETY: the object is alive, as freeing it cancels its notifications.
            Job::Notify { class, instance, what } => on_stack(instance, || unsafe { class.notify(instance, what) }),
            // SAFETY: the engine has asked for this once, and no call that could use the instance is on the stack.
            Job::Free { class, instance } => on_stack(instance, || unsafe { class.free(instance) }),
            Job::Print(Message { print, text, function, file, line }) => {
                // SAFETY: the strings outlive the call.
                unsafe { print(text.as_ptr(), function.as_ptr(), file.as_ptr(), line, sys::conv::SYS_FALSE) };
            }
            Job::ForgetNewObjects => MADE_WHILE_BUSY.with_borrow_mut(Vec::clear),
        }
    }
}

fn take(since: u64) -> Option<Job> {
    let mut queue = queue();
    let first = queue.jobs.partition_point(|&(number, _)| number < since);
    let can_run = |job: &Job| !matches!(job, Job::Free { instance, .. } if is_being_called(*instance));
    let at = first + queue.jobs.range(first..).position(|(_, job)| can_run(job))?;
    let job = queue.jobs.remove(at);
    IS_WAITING.store(!queue.jobs.is_empty(), Ordering::Relaxed);
    job.map(|(_, job)| job)
}

impl Waker {
    fn defer(&self) {
        let mut result = MaybeUninit::<Variant>::uninit();
        let mut error = sys::default_call_error();
        // SAFETY: both values are alive, the method takes no arguments, and its result is nil, which needs no drop.
        unsafe {
            (sys::thread_safe().variant_call)(
                self.callable.var_sys().cast_mut(),
                self.call_deferred.string_sys(),
                ptr::null(),
                0,
                result.as_mut_ptr().cast(),
                &raw mut error,
            );
        }
    }
}
