//! The state that all throngs and nodes share. With the core's thread pool, it is the only mutable global.
//!
//! The folders that this file imports never reach for it: their callers hand them the part that they need.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;

use crate::frames::{FramesCache, FramesRegistry};
use crate::render2d::RenderContext;
use crate::runtime::LoneNodes;

#[derive(Default)]
pub struct Context {
    pub frames: Rc<FramesCache>,
    pub render: RenderContext,
    pub lone_nodes: Rc<LoneNodes>,
    /// The throngs that the debugger's monitors add up. `None` until the monitors are registered.
    pub monitored_throngs: RefCell<Option<Vec<InstanceId>>>,
    /// What `ThrongSheets.get_last_error` returns.
    pub last_sheet_error: RefCell<String>,
}

impl Context {
    /// An empty registry that reads its `SpriteFrames` through the shared cache.
    pub fn new_frames_registry(&self) -> FramesRegistry {
        FramesRegistry::new(self.frames.clone())
    }
}

thread_local! {
    static CONTEXT: RefCell<Option<Rc<Context>>> = const { RefCell::new(None) };
}

pub fn get() -> Rc<Context> {
    CONTEXT.with_borrow_mut(|context| context.get_or_insert_default().clone())
}

/// Releases the engine's objects that the context holds, while the engine can still take them back.
pub fn shut_down() {
    drop(CONTEXT.take());
}
