//! Decides which sprite nodes a throng can batch without changing the rendered image, and in what order.
//!
//! It works on a copy of the canvas items below the throng: the sprites, the other items that draw, and their
//! ancestors. A batch is one canvas item, so it can stand for several sprites only if they are drawn with its settings
//! ([`eligibility`]), and only where the engine can be made to draw it in their turn ([`plan`], [`ties`]).

mod eligibility;
mod plan;
#[cfg(test)]
mod tests;
mod ties;

use glam::{Affine2, Mat2, Vec2, Vec4};

pub use self::plan::{Placement, Run, ScenePlan};
use super::snapped;
use crate::storage::Inherited;

/// Why a sprite draws itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unbatched {
    OutOfTree,
    NoThrong,
    /// Its throng has not drawn since it joined.
    NotDrawnYet,
    Disabled,
    DrawnByScript,
    /// One of its frames is a texture that an atlas cannot stand for.
    LiveTexture,
    /// Its canvas item is not below the throng's.
    Elsewhere,
    TopLevel,
    Material,
    TextureFilter,
    LightMask,
    VisibilityLayer,
    ThrongSelfModulate,
    /// An item above it groups, masks, clips or repeats its children.
    Grouped,
    Snapping,
    /// Its controller's layers are not drawn one after another.
    LayerOrder,
    /// Another layer of its controller draws itself.
    OtherLayer,
    /// The engine draws it in one piece with an item that is not batched.
    Neighbor,
    /// It has the same y as an item that is not batched, and tree order decides between them.
    Tie,
    /// It is one of a few sprites among very many items that are not batched.
    ShortRun,
}

/// The properties of a canvas item that decide where and how its sprites are drawn, apart from transform and colour.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct ItemStyle {
    pub behind_parent: bool,
    pub has_material: bool,
    pub light_mask: u32,
    pub visibility_layer: u32,
}

/// More of those properties. They can be read less often from a sprite that has no children.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct ItemDetails {
    /// Its place among its parent's children.
    pub index: i32,
    /// Whether it and all its ancestors are.
    pub visible: bool,
    pub top_level: bool,
    pub y_sort: bool,
    pub clips_children: bool,
    pub uses_parent_material: bool,
    /// 0 is its parent's.
    pub filter: u8,
}

/// What an item is to the throng.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct ItemRole {
    /// It is a sprite that the throng steps.
    pub sprite: bool,
    /// What keeps that sprite out of a batch wherever it is.
    pub excluded: Option<Unbatched>,
    /// It is a controller, and the sprites among its children are its layers.
    pub controller: bool,
    /// It may draw something of its own. This is ignored for a sprite.
    pub draws: bool,
    /// Its class groups, clips or repeats its children.
    pub groups: bool,
    /// It has no parent here, and the throng is not its parent either.
    pub outside: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SceneItem {
    pub transform: Affine2,
    pub inherited: Inherited,
    pub self_modulate: Vec4,
    pub style: ItemStyle,
    pub details: ItemDetails,
    pub role: ItemRole,
    /// An index into the same list.
    pub parent: Option<u32>,
    /// Where it was at the last physics tick, if it is interpolated.
    pub previous_origin: Option<Vec2>,
}

impl SceneItem {
    /// An item that draws nothing and changes nothing. One that has no children has no effect on a plan.
    pub fn blank(parent: Option<u32>) -> Self {
        Self {
            transform: Affine2::IDENTITY,
            inherited: Inherited::NOTHING,
            self_modulate: Vec4::ONE,
            style: ItemStyle::default(),
            details: ItemDetails::default(),
            role: ItemRole::default(),
            parent,
            previous_origin: None,
        }
    }

    /// Its transform as the engine renders it: interpolated, then snapped.
    #[inline]
    pub fn drawn_transform(&self, host: &SceneHost) -> Affine2 {
        let now = self.transform.translation;
        let origin = match self.previous_origin {
            Some(previous) if host.blend < 1.0 => previous + (now - previous) * host.blend,
            _ => now,
        };
        Affine2 { matrix2: self.transform.matrix2, translation: if host.snap { snapped(origin) } else { origin } }
    }
}

/// Whether a basis takes whole pixels to whole pixels.
pub fn is_whole_basis(basis: Mat2) -> bool {
    basis.x_axis == basis.x_axis.round() && basis.y_axis == basis.y_axis.round()
}

/// The throng, and the settings that its batches are drawn with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SceneHost {
    /// From its space to that of the topmost item that it is y-sorted with. `None` unless it is y-sorted.
    pub to_sort_root: Option<Affine2>,
    /// Whether any of the items that it is y-sorted with come after its own children in the tree.
    pub has_later_siblings: bool,
    /// Whether a child that uses its parent's material would get one that batches are not drawn with.
    pub has_other_material: bool,
    pub has_self_modulate: bool,
    /// Never 0.
    pub filter: u8,
    pub light_mask: u32,
    pub visibility_layer: u32,
    /// Whether transforms are snapped to pixels.
    pub snap: bool,
    /// Whether its whole pixels are whole pixels on the screen.
    pub is_pixel_aligned: bool,
    /// How far interpolated items are from their previous origins to their current ones, from 0 to 1.
    pub blend: f32,
}

/// Each item's children, in tree order.
#[derive(Default)]
struct Children {
    /// Where each item's children start in `all`. The throng's come last.
    starts: Vec<u32>,
    all: Vec<u32>,
}

impl Children {
    fn rebuild(&mut self, items: &[SceneItem]) {
        let list_of = |item: &SceneItem| item.parent.map_or(items.len(), |parent| parent as usize);
        // A counting sort. Each list's start is kept one place ahead, and moves to its end as the list is filled.
        self.starts.clear();
        self.starts.resize(items.len() + 3, 0);
        for item in items {
            self.starts[list_of(item) + 2] += 1;
        }
        for list in 2..self.starts.len() {
            self.starts[list] += self.starts[list - 1];
        }
        self.all.resize(items.len(), 0);
        for (index, item) in (0..).zip(items) {
            let next = &mut self.starts[list_of(item) + 1];
            self.all[*next as usize] = index;
            *next += 1;
        }
        for bounds in self.starts.windows(2).filter(|bounds| bounds[1] > bounds[0] + 1) {
            self.all[bounds[0] as usize..bounds[1] as usize].sort_by_key(|&child| items[child as usize].details.index);
        }
    }

    /// The children of an item, or with `None` of the throng.
    fn of(&self, parent: Option<u32>) -> &[u32] {
        let list = parent.map_or(self.all.len(), |parent| parent as usize);
        &self.all[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}
