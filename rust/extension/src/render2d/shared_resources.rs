//! What all throngs draw with in common.
//!
//! One atlas lets a game's material serve any number of throngs, and keeps each sheet in video memory once.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use godot::prelude::*;

use super::layer_canvas::LayerCanvases;
use super::material_cache::MaterialCache;
use super::scene_tracker::SceneTracker;
use super::sort_group::SortGroups;
use super::template_texture::TemplateTexture;
use crate::atlas::FrameAtlas;
use crate::node_sync::call_guard::Busy;
use crate::support::connection::Connection;

/// It is made for the first throng, and outlives it, so that the next level finds its art and shaders ready.
#[derive(Default)]
pub struct SharedRenderResources {
    pub materials: MaterialCache,
    pub atlas: FrameAtlas,
    pub templates: TemplateTexture,
    pub scene_tracker: SceneTracker,
    pub sort_groups: SortGroups,
}

impl SharedRenderResources {
    /// Runs at the start of every frame, whether or not there is a throng.
    fn maintain(&mut self) {
        self.atlas.maintain();
        self.materials.evict_freed();
        if self.sort_groups.is_empty() {
            self.scene_tracker.stop();
        }
    }
}

/// The renderer's part of the extension's context.
#[derive(Default)]
pub struct RenderContext {
    resources: OnceCell<(Rc<RefCell<SharedRenderResources>>, Connection)>,
    pub layer_canvases: Rc<LayerCanvases>,
}

impl RenderContext {
    /// For a throng that has entered `tree`.
    pub(super) fn resources(&self, tree: &Gd<SceneTree>) -> Rc<RefCell<SharedRenderResources>> {
        let (resources, _) = self.resources.get_or_init(|| {
            let resources = Rc::<RefCell<SharedRenderResources>>::default();
            let weak = Rc::downgrade(&resources);
            let layer_canvases = self.layer_canvases.clone();
            let maintain = Callable::from_fn("Throng: maintain the atlas", move |_| {
                let _busy = Busy::new();
                layer_canvases.release_unused();
                if let Some(resources) = weak.upgrade() {
                    resources.borrow_mut().maintain();
                }
            });
            (resources, Connection::new(tree, "process_frame", maintain))
        });
        resources.borrow_mut().scene_tracker.start(tree);
        resources.clone()
    }

    /// Has y-sorted throngs look again at a node that has begun or ceased to draw itself.
    pub fn recheck_node(&self, node: InstanceId) {
        if let Some((resources, _)) = self.resources.get()
            && let Ok(resources) = resources.try_borrow()
        {
            resources.scene_tracker.recheck(node);
        }
    }
}
