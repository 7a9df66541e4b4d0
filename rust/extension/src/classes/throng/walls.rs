//! Walls, and questions about the way round them.

use godot::classes::TileMapLayer;
use godot::prelude::*;
use throng_core::Obstacles;

use super::{Throng2D, attempt};
use crate::binding::in_editor;
use crate::render2d::NavigationView;
use crate::runtime::RuntimeState;
use crate::support::checks;
use crate::support::convert::{ToCore, ToEngine};

impl Throng2D {
    /// Brings the world's walls up to date with `obstacle_layers`, which a script may have edited in place.
    pub(super) fn follow_obstacle_layers(&self, is_step: bool) {
        let RuntimeState { world, walls, .. } = &mut *self.runtime.state();
        let Some(throng) = self.runtime.throng().filter(|_| walls.is_some() || !self.obstacle_layers.is_empty()) else {
            return;
        };
        // Entries are read by their ids, as a layer may have been freed.
        let entries = self.obstacle_layers.to_variant().to::<AnyArray>();
        let living = |entry: Variant| Gd::<TileMapLayer>::try_from_instance_id(entry.object_id_unchecked()?).ok();
        let layers: Vec<_> = entries.iter_shared().filter_map(living).collect();
        walls.get_or_insert_default().follow_layers(world, &layers, throng, is_step);
    }

    /// Shows the walls and the routes in the editor, and in a game that is run with Visible Navigation.
    pub(super) fn draw_navigation(&self) {
        let is_wanted =
            || in_editor() || self.base().get_tree_or_null().is_some_and(|tree| tree.is_debugging_navigation_hint());
        let has_walls = self.runtime.state().walls.is_some() || !self.obstacle_layers.is_empty();
        let Some(throng) = self.runtime.throng().filter(|_| has_walls && is_wanted()) else {
            self.navigation_view.take();
            return;
        };
        self.follow_obstacle_layers(false);
        let state = self.runtime.state();
        let revision = state.walls.as_ref().map_or(0, |walls| walls.revision);
        self.navigation_view.borrow_mut().get_or_insert_with(|| NavigationView::new(throng)).draw(
            throng,
            &state.world,
            revision,
        );
    }
}

#[godot_api(secondary)]
impl Throng2D {
    /// Sets the walls: a grid `width` cells wide with its top left corner at `origin`. `solid` has a byte per cell, row
    /// by row, and any but 0 is solid; an empty one removes the walls. It replaces those of `set_obstacle_rect`, and
    /// leaves those of `obstacle_layers`. All outside the grid is open.
    ///
    /// A baked unit's origin never enters a solid cell, however it is moved or pushed. It slides along them, and finds a
    /// way round only with `pathfinding_enabled`.
    #[func]
    fn set_obstacles(
        &self,
        solid: PackedByteArray,
        width: i64,
        cell_size: Vector2,
        #[opt(default = Vector2::ZERO)] origin: Vector2,
    ) {
        attempt("set_obstacles", || {
            let origin = checks::vector("origin", origin)?.core();
            let grid = (!solid.is_empty()).then(|| Obstacles::new(solid.as_slice(), width, cell_size.core(), origin));
            let RuntimeState { world, walls, .. } = &mut *self.runtime.state();
            walls.get_or_insert_default().set_grid(world, grid.transpose()?)
        });
    }

    /// Makes every cell that `rect` overlaps solid, or open again: a building that is placed or destroyed. The grid grows
    /// if it must. If there is none yet, its cells are 16 pixels square. The walls of `obstacle_layers` are not opened.
    #[func]
    fn set_obstacle_rect(&self, rect: Rect2, #[opt(default = true)] solid: bool) {
        attempt("set_obstacle_rect", || {
            checks::vector("rect.position", rect.position)?;
            checks::vector("rect.size", rect.size)?;
            self.follow_obstacle_layers(false);
            let RuntimeState { world, walls, .. } = &mut *self.runtime.state();
            walls.get_or_insert_default().set_rect(world, rect, solid)
        });
    }

    /// The first point on a wall on the line from `from` to `to`, or `to` if there is none. From inside a wall it is
    /// `from`.
    #[func]
    fn raycast_walls(&self, from: Vector2, to: Vector2) -> Vector2 {
        attempt("raycast_walls", || {
            let from = checks::vector("from", from)?.core();
            let to = checks::vector("to", to)?.core();
            self.follow_obstacle_layers(false);
            let hit = self.runtime.state().world.obstacles().and_then(|walls| walls.raycast(from, to));
            Ok(hit.map_or(to, |hit| hit.point(from, to)).engine())
        })
    }

    /// The points of a short way round the walls for a circle of this `radius`, starting with `from` and ending with
    /// `to`. It is empty if there is no way. It is worked out at once, with or without `pathfinding_enabled`.
    #[func]
    fn find_route(&self, from: Vector2, to: Vector2, #[opt(default = 0.0)] radius: f32) -> PackedVector2Array {
        attempt("find_route", || {
            let from = checks::vector("from", from)?.core();
            let to = checks::vector("to", to)?.core();
            let radius = checks::size("radius", radius)?;
            self.follow_obstacle_layers(false);
            let route = self.runtime.state().world.find_route(from, to, radius)?;
            Ok(route.iter().map(ToEngine::engine).collect())
        })
    }
}
