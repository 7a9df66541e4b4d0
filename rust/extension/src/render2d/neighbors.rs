//! Finds the other canvas items that the engine draws between the units of y-sorted throngs.
//!
//! Each one cuts the units into two batches. A cut too many is harmless: it costs one draw call at most.

use glam::Affine2;
use godot::classes::{CanvasItem, Engine, TileMapLayer};
use godot::prelude::*;
use throng_core::render::{Rect, Z_MAX, snapped};

use super::drawable::{Drawable, draws_by_script};
use super::scene_tracker::SceneTracker;
use super::sort_tree::SortTree;
use super::space::z_under;
use super::y_sort::SortContext;
use crate::support::convert::ToCore;

/// Up to this many sprites at the units' depths are all measured every frame.
const ALWAYS_MEASURED: usize = 512;
/// If there are more, one that is half a screen out of view, with a still anchor, is measured once in this many frames.
const FRAMES_PER_MEASURE: usize = 64;
/// Snapping, and the interpolation of a child, put a sprite less than this far from where it was measured.
const SLACK: f32 = 16.0;

/// Something that is drawn at one depth.
pub struct Neighbor {
    pub depth: f32,
    /// `None` if it may draw on any.
    pub z: Option<i32>,
    /// How many of the throngs come before it in the tree. It is in front of their units at an equal depth.
    pub throngs_before: usize,
}

/// The y-sorted throngs under one root that have something to draw.
pub struct Throngs<'a> {
    /// In tree order.
    pub ids: &'a [InstanceId],
    /// Every throng under the root, in ascending order.
    pub all_ids: &'a [InstanceId],
    /// Of any one of them.
    pub sort: SortContext,
    /// The lowest and highest depth of their units.
    pub depths: (f32, f32),
    /// What the viewports show, in the root's space.
    pub views: &'a [Rect],
}

/// Where a sprite was last found to draw.
#[derive(Default)]
struct Measured {
    /// In the root's space.
    bounds: Rect,
    /// The physics tick in which its anchor was last seen to move.
    moved_in_tick: u64,
}

pub struct Neighbors {
    tree: SortTree<Measured>,
    /// The items that draw, at the units' depths.
    candidates: Vec<usize>,
    searches: usize,
}

/// What one search asks of each item.
struct Search<'a> {
    throngs: &'a Throngs<'a>,
    /// The throngs' depths, widened by the engine's tolerance for ties.
    depths: std::ops::RangeInclusive<f32>,
    tick: u64,
    /// Under physics interpolation, how far the frame is from the previous tick to the current one.
    fraction: Option<f32>,
    global_to_root: Affine2,
}

impl Search<'_> {
    fn drawn_depth(&self, previous: f32, current: f32) -> f32 {
        self.fraction.map_or(current, |fraction| previous + (current - previous) * fraction)
    }
}

impl Neighbors {
    pub fn new(root: &Gd<CanvasItem>, tracker: &mut SceneTracker) -> Self {
        Self { tree: SortTree::new(root, tracker), candidates: Vec::new(), searches: 0 }
    }

    /// Must be called every frame, even when there is nothing to find.
    pub fn catch_up(&mut self) {
        self.tree.catch_up();
    }

    /// Lists the neighbors, in no order.
    pub fn find(&mut self, root: &Gd<CanvasItem>, throngs: &Throngs, found: &mut Vec<Neighbor>) {
        let engine = Engine::singleton();
        let (low, high) = throngs.depths;
        let tolerance = 1e-4 * (1.0 + low.abs().max(high.abs()));
        let interpolating = root.get_tree_or_null().is_some_and(|tree| tree.is_physics_interpolation_enabled());
        let search = Search {
            throngs,
            depths: low - tolerance..=high + tolerance,
            tick: engine.get_physics_frames(),
            fraction: interpolating.then(|| engine.get_physics_interpolation_fraction() as f32),
            global_to_root: root.get_global_transform().core().inverse(),
        };
        self.searches += 1;
        let turn = self.searches % FRAMES_PER_MEASURE;
        self.tree.read(throngs.sort.snap, search.tick);
        self.list_candidates(&search);

        let may_skip = self.candidates.len() > ALWAYS_MEASURED;
        let near_views =
            throngs.views.iter().fold(Rect::EMPTY, |all, view| all.union(view.grown(view.size().max_element() / 2.0)));
        for at in 0..self.candidates.len() {
            let index = self.candidates[at];
            let is_far = match &self.tree.drawables[index] {
                Some((Drawable::Sprite(_), measured)) => {
                    !self.tree.items[index].moved && !measured.bounds.touches(near_views)
                }
                _ => false,
            };
            if !(may_skip && is_far && index % FRAMES_PER_MEASURE != turn) && self.may_be_in_view(index, &search) {
                self.add_neighbors(index, &search, found);
            }
        }
    }

    fn list_candidates(&mut self, search: &Search) {
        self.candidates.clear();
        for (index, item) in self.tree.items.iter().enumerate().filter(|(_, item)| item.draws) {
            let drawn = search.drawn_depth(item.previous_depth, item.depth());
            if item.has_tiles || search.depths.contains(&item.depth()) || search.depths.contains(&drawn) {
                self.candidates.push(index);
            }
        }
    }

    /// The engine does not draw a sprite whose rectangle is outside every view.
    fn may_be_in_view(&mut self, index: usize, search: &Search) -> bool {
        let item = &mut self.tree.items[index];
        let Some((Drawable::Sprite(sprite), measured)) = &mut self.tree.drawables[index] else { return true };
        let Some(bounds) = sprite.bounds(search.global_to_root) else {
            // It may show something in the next frame.
            measured.bounds = Rect::ALL;
            return false;
        };
        if std::mem::take(&mut item.moved) {
            measured.moved_in_tick = search.tick;
        }
        measured.bounds = bounds.grown(SLACK);
        let is_sliding = search.fraction.is_some() && measured.moved_in_tick == search.tick;
        is_sliding || search.throngs.views.iter().any(|view| view.touches(measured.bounds))
    }

    fn add_neighbors(&mut self, index: usize, search: &Search, found: &mut Vec<Neighbor>) {
        let Throngs { ids, all_ids, sort, .. } = *search.throngs;
        let item = &self.tree.items[index];
        let Some(node) = item.node.get().filter(|node| node.is_visible_in_tree()) else { return };
        // A sorted throng draws through the canvas items of its batches, and not through its own.
        if all_ids.binary_search(&item.node.id()).is_ok() && !draws_by_script(&node) {
            return;
        }
        let path: Vec<Gd<CanvasItem>> = self.tree.path(index).filter_map(|item| item.node.get()).collect();
        let own_z = path.iter().rfold(sort.root_z, z_under);
        let follows = |&throng: &InstanceId| {
            Gd::<Node>::try_from_instance_id(throng).is_ok_and(|throng| node.is_greater_than(&throng))
        };
        let throngs_before = ids.partition_point(follows);
        let mut add = |depth: f32, z: Option<i32>| {
            if search.depths.contains(&depth) {
                found.push(Neighbor { depth, z: z.map(|z| (own_z + z).clamp(-Z_MAX, Z_MAX)), throngs_before });
            }
        };
        let current = item.depth();
        let drawn = search.drawn_depth(item.previous_depth, current);
        let z = match &mut self.tree.drawables[index] {
            Some((Drawable::Tiles(rows), _)) => {
                let Ok(layer) = node.try_cast::<TileMapLayer>() else { return };
                rows.refresh(&layer);
                let depth_per_y = item.anchor.matrix2.y_axis.y;
                if item.sorts_children && depth_per_y.is_normal() {
                    let [from, to] =
                        [search.depths.start(), search.depths.end()].map(|end| (end - current) / depth_per_y);
                    let as_drawn = |y: f32| if sort.snap { snapped(glam::Vec2::splat(y)).y } else { y };
                    rows.rows(&layer, (from.min(to), from.max(to)), |y, z| {
                        add(drawn + as_drawn(y) * depth_per_y, Some(z))
                    });
                } else {
                    rows.z_indices().for_each(|z| add(drawn, Some(z)));
                }
                return;
            }
            Some((Drawable::MultiMesh, _)) => None,
            _ => Some(0),
        };
        // It is at its current depth if it does not interpolate, or has just been told to jump.
        add(current, z);
        if drawn != current {
            add(drawn, z);
        }
    }
}
