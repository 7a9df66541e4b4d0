//! What crowds allocate: nothing until they are used, and nothing in a steady step.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::support::*;

thread_local! {
    static ALLOCATED: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size() as u64);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocated_by_steps(world: &mut World, steps: usize) -> u64 {
    let (before, mut report) = (ALLOCATED.get(), Report::default());
    for _ in 0..steps {
        world.step(&Step { listening: Listening::default(), max_threads: 1, ..Step::of(STEP) }, &mut report);
        world.end_step();
    }
    ALLOCATED.get() - before
}

#[test]
fn only_what_is_used_takes_memory() {
    let mut world = World::default();
    let ids = spawn(&mut world, &kinds()[0], &scatter(&mut Rng::with_seed(1), 5000, 2000.0));
    ids.iter().for_each(|&id| world.unit_mut(id).unwrap().set_velocity(Vec2::X));
    assert_eq!(allocated_by_steps(&mut world, 5), 0);

    let before = ALLOCATED.get();
    world.query_nearest(Vec2::ZERO, 100.0, u32::MAX);
    assert!(ALLOCATED.get() - before < 1000, "one query builds no index");
    assert_eq!(allocated_by_steps(&mut world, 5), 0);

    world.set_separation(1.0);
    chase(&mut world, &ids, Vec2::ZERO);
    assert!(allocated_by_steps(&mut world, 2) > 0);
    assert_eq!(allocated_by_steps(&mut world, 20), 0);
}
