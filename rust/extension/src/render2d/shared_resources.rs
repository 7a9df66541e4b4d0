//! What all throngs draw with in common.
//!
//! One atlas lets a game's material serve any number of throngs, and keeps each sheet in video memory once.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::material::BuiltIn;
use super::scene_tracker::SceneTracker;
use super::sort_group::SharedSubmission;
use crate::atlas::FrameAtlas;

/// It exists for as long as some throng is in the tree.
pub struct SharedRenderResources {
    pub built_in: BuiltIn,
    pub atlas: FrameAtlas,
    pub scene_tracker: SceneTracker,
    pub submissions: Vec<SharedSubmission>,
}

/// The renderer's part of the extension's context.
#[derive(Default)]
pub struct RenderContext {
    resources: RefCell<Weak<RefCell<SharedRenderResources>>>,
}

impl RenderContext {
    pub(super) fn resources(&self, tree: Gd<SceneTree>) -> Rc<RefCell<SharedRenderResources>> {
        if let Some(existing) = self.resources.borrow().upgrade() {
            return existing;
        }
        let created = Rc::new(RefCell::new(SharedRenderResources {
            built_in: BuiltIn::default(),
            atlas: FrameAtlas::default(),
            scene_tracker: SceneTracker::new(tree),
            submissions: Vec::new(),
        }));
        self.resources.replace(Rc::downgrade(&created));
        created
    }

    /// Has y-sorted throngs look again at a node that has begun or ceased to draw itself.
    pub fn recheck_node(&self, node: InstanceId) {
        if let Some(resources) = self.resources.borrow().upgrade()
            && let Ok(resources) = resources.try_borrow()
        {
            resources.scene_tracker.added.borrow_mut().push(node);
        }
    }
}
