//! Reads the [`LayerCanvas`] of a sprite that is being baked, and keeps its material alive.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use godot::classes::canvas_item::TextureRepeat;
use godot::classes::{CanvasItem, Material};
use godot::obj::EngineEnum;
use godot::prelude::*;
use throng_core::LayerCanvas;

use super::material::{inherited_filter, inherited_material};
use crate::support::ancestors::inherited_chain;

/// A canvas item's default light mask. A layer that has it takes the throng's.
const DEFAULT_LIGHT_MASK: i32 = 1;

/// The core can hold a material only by its id, so this holds the material for as long as a kind holds the canvas.
#[derive(Default)]
pub struct LayerCanvases(RefCell<Vec<(Weak<LayerCanvas>, Gd<Material>)>>);

impl LayerCanvases {
    /// `sprite` is in a scene that is outside the tree. Gives `None` if it takes everything from the throng.
    pub fn read(&self, sprite: Gd<CanvasItem>) -> Option<Arc<LayerCanvas>> {
        let chain = &inherited_chain(sprite).collect::<Vec<_>>();
        let material = inherited_material(chain);
        let repeat = chain.iter().map(|item| item.get_texture_repeat()).find(|&it| it != TextureRepeat::PARENT_NODE);
        let canvas = LayerCanvas {
            material: material.as_ref().map(|material| material.instance_id().to_i64()),
            texture_filter: inherited_filter(chain).map(EngineEnum::ord),
            texture_repeat: repeat.map(EngineEnum::ord),
            light_mask: Some(chain.first()?.get_light_mask()).filter(|&mask| mask != DEFAULT_LIGHT_MASK),
        };
        let canvas = (canvas != LayerCanvas::default()).then(|| Arc::new(canvas))?;
        self.release_unused();
        self.0.borrow_mut().extend(material.map(|material| (Arc::downgrade(&canvas), material)));
        Some(canvas)
    }

    /// Lets go of the materials of the kinds that no longer exist.
    pub(super) fn release_unused(&self) {
        // They are dropped after the borrow has ended, since freeing a resource may run its script.
        let unused: Vec<_> = self.0.borrow_mut().extract_if(.., |(canvas, _)| canvas.strong_count() == 0).collect();
        drop(unused);
    }
}
