//! What all the throngs in the tree share. It exists for as long as one of them does.
//!
//! One atlas lets a game's material serve any number of throngs, and keeps each sheet in video memory once.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::draw_list;
use super::material::BuiltIn;
use super::scene_tracker::SceneTracker;
use crate::atlas::FrameAtlas;

pub struct SharedRenderResources {
    pub built_in: BuiltIn,
    pub gallery: FrameAtlas,
    pub scene_tracker: SceneTracker,
    pub easels: Vec<draw_list::Shared>,
}

thread_local! {
    static SHARED: RefCell<Weak<RefCell<SharedRenderResources>>> = const { RefCell::new(Weak::new()) };
}

impl SharedRenderResources {
    pub fn existing() -> Option<Rc<RefCell<Self>>> {
        SHARED.with_borrow(Weak::upgrade)
    }

    pub fn of(tree: Gd<SceneTree>) -> Rc<RefCell<Self>> {
        Self::existing().unwrap_or_else(|| {
            let (built_in, gallery, scene_tracker) =
                (BuiltIn::default(), FrameAtlas::default(), SceneTracker::new(tree));
            let studio = Rc::new(RefCell::new(Self { built_in, gallery, scene_tracker, easels: Vec::new() }));
            SHARED.set(Rc::downgrade(&studio));
            studio
        })
    }
}
