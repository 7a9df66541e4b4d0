//! What a draw list is built from, besides the tables.

use std::sync::Arc;

use glam::Vec2;

use super::{BatchKey, Rect};
use crate::storage::Pose;

/// The engine's largest z index.
pub const Z_MAX: i32 = 4096;

/// Rounds as the engine does when it snaps transforms to pixels.
#[inline(always)]
pub fn snapped(point: Vec2) -> Vec2 {
    (point + 0.5).floor()
}

/// Which of the atlas's textures hold a clip set's frames.
#[derive(Debug, Clone, PartialEq)]
pub enum Pages {
    One(u16),
    /// One for each frame of the set.
    PerFrame(Arc<[u16]>),
}

impl Default for Pages {
    fn default() -> Self {
        Self::One(0)
    }
}

impl Pages {
    #[inline(always)]
    pub fn of(&self, frame: u32) -> u16 {
        match self {
            Self::One(page) => *page,
            Self::PerFrame(pages) => pages[frame as usize],
        }
    }
}

/// Where the atlas has put a clip set's frames, and how large they are. The default draws nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SheetLayout {
    /// The index of the set's first frame in the shader's frame table.
    pub first_frame: u32,
    pub pages: Pages,
    /// The bounds of all its frames, flipped or not, about the origin of a centered layer.
    pub centered: Rect,
    /// The same for a layer that is not centered.
    pub cornered: Rect,
}

/// How one layer of a kind is drawn.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LayerStyle {
    pub sheet: SheetLayout,
    /// Sprites share a batch only if this is equal. Its meaning is up to the caller.
    pub material: u32,
    /// Pixels that the material may draw beyond each edge of a frame.
    pub margin: f32,
}

impl LayerStyle {
    /// The batch key of all its sprites, unless they are on several pages.
    pub(super) fn sole_key(&self) -> Option<BatchKey> {
        let Pages::One(page) = self.sheet.pages else { return None };
        Some(BatchKey { material: self.material, page })
    }
}

/// The state of the throng and its canvas that affects what is drawn, and in which order.
#[derive(Debug, Clone, PartialEq)]
pub struct DrawSettings {
    /// What the viewports show, in the throng's space. Sprites outside all of them are culled.
    pub views: Vec<Rect>,
    /// Units further along this direction are drawn in front. `None` draws them in the order of spawning.
    pub sort_axis: Option<Vec2>,
    /// The throng's own z on the canvas.
    pub z: i32,
    /// Whether transforms are snapped to pixels.
    pub snap: bool,
    /// Whether the canvas blends in linear light.
    pub linear: bool,
    /// Whether more lights are in view than one batch can take.
    pub many_lights: bool,
    /// Whether the nodes that draw themselves are listed too.
    pub with_self_drawn: bool,
    /// Physics interpolation: how far baked units are from their previous positions to their current ones, 0 to 1.
    pub baked_blend: f32,
    /// The same for the units of nodes.
    pub node_blend: f32,
    /// 0 leaves the choice to the number of cores and the load.
    pub max_threads: usize,
}

impl Default for DrawSettings {
    fn default() -> Self {
        Self {
            views: vec![Rect::ALL],
            sort_axis: None,
            z: 0,
            snap: false,
            linear: false,
            many_lights: false,
            with_self_drawn: false,
            baked_blend: 1.0,
            node_blend: 1.0,
            max_threads: 0,
        }
    }
}

impl DrawSettings {
    /// A layer's z on the canvas.
    #[inline(always)]
    pub(super) fn z_of(&self, pose: &Pose) -> i32 {
        pose.z.saturating_add(if pose.z_relative { self.z } else { 0 }).clamp(-Z_MAX, Z_MAX)
    }

    /// Copies `other` without allocating a new list of views.
    pub(super) fn copy_from(&mut self, other: &Self) {
        let mut views = std::mem::take(&mut self.views);
        views.clone_from(&other.views);
        *self = Self { views, ..*other };
    }
}
