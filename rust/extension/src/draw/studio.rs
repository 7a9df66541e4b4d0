//! What all the throngs in the tree share. It exists for as long as one of them does.
//!
//! One atlas lets a game's material serve any number of throngs, and keeps each sheet in video memory once.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::census::Census;
use super::easel;
use super::gallery::Gallery;
use super::material::BuiltIn;

pub struct Studio {
    pub built_in: BuiltIn,
    pub gallery: Gallery,
    pub census: Census,
    pub easels: Vec<easel::Shared>,
}

thread_local! {
    static SHARED: RefCell<Weak<RefCell<Studio>>> = const { RefCell::new(Weak::new()) };
}

impl Studio {
    pub fn existing() -> Option<Rc<RefCell<Self>>> {
        SHARED.with_borrow(Weak::upgrade)
    }

    pub fn of(tree: Gd<SceneTree>) -> Rc<RefCell<Self>> {
        Self::existing().unwrap_or_else(|| {
            let (built_in, gallery, census) = (BuiltIn::default(), Gallery::default(), Census::new(tree));
            let studio = Rc::new(RefCell::new(Self { built_in, gallery, census, easels: Vec::new() }));
            SHARED.set(Rc::downgrade(&studio));
            studio
        })
    }
}
