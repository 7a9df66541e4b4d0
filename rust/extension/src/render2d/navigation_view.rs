//! The debug view of a throng's walls, flow fields and paths.

use glam::{Affine2, IVec2, Vec2};
use godot::classes::RenderingServer;
use godot::prelude::*;
use throng_core::{Obstacles, World};

use crate::support::convert::{ToCore, ToEngine};

const WALL_COLOR: Color = Color::from_rgba(1.0, 0.25, 0.2, 0.35);
const FLOW_COLOR: Color = Color::from_rgba(0.3, 0.9, 1.0, 0.8);
const PATH_COLOR: Color = Color::from_rgba(1.0, 0.9, 0.2, 0.8);

/// The most arrows that it draws. A view that shows more nodes gets only some.
const MAX_ARROWS: usize = 6000;

/// Two canvas items above everything else, as the walls are redrawn only when they change.
pub struct NavigationView {
    walls: Rid,
    flow: Rid,
    walls_revision: Option<u64>,
}

impl NavigationView {
    pub fn new(throng: &Gd<Node2D>) -> Self {
        let mut server = RenderingServer::singleton();
        let [walls, flow] = [(); 2].map(|()| {
            let item = server.canvas_item_create();
            server.canvas_item_set_parent(item, throng.get_canvas_item());
            server.canvas_item_set_z_as_relative_to_parent(item, false);
            server.canvas_item_set_z_index(item, RenderingServer::CANVAS_ITEM_Z_MAX);
            item
        });
        Self { walls, flow, walls_revision: None }
    }

    pub fn draw(&mut self, throng: &Gd<Node2D>, world: &World, walls_revision: u64) {
        let mut server = RenderingServer::singleton();
        if self.walls_revision.replace(walls_revision) != Some(walls_revision) {
            server.canvas_item_clear(self.walls);
            let corners = world.obstacles().map(wall_triangles).unwrap_or_default();
            if !corners.is_empty() {
                let colors = PackedColorArray::from([WALL_COLOR]);
                server.canvas_item_add_triangle_array(self.walls, &PackedInt32Array::new(), &corners, &colors);
            }
        }

        server.canvas_item_clear(self.flow);
        let (min, max) = visible_bounds(throng);
        let arrows = world.flow_arrows(min, max, MAX_ARROWS).into_iter().flat_map(|(at, direction)| {
            let tip = at + direction * 0.35;
            let back = tip - direction * 0.25;
            [at - direction * 0.35, tip, tip, back + direction.perp() * 0.15, tip, back - direction.perp() * 0.15]
        });
        let paths = world.paths();
        let legs = paths.iter().flat_map(|path| path.windows(2).flatten().copied());
        for (ends, color) in [(engine_points(arrows), FLOW_COLOR), (engine_points(legs), PATH_COLOR)] {
            if !ends.is_empty() {
                server.canvas_item_add_multiline(self.flow, &ends, &PackedColorArray::from([color]));
            }
        }
    }
}

impl Drop for NavigationView {
    fn drop(&mut self) {
        let mut server = RenderingServer::singleton();
        server.free_rid(self.walls);
        server.free_rid(self.flow);
    }
}

fn engine_points(points: impl Iterator<Item = Vec2>) -> PackedVector2Array {
    points.map(|point| point.engine()).collect()
}

fn wall_triangles(walls: &Obstacles) -> PackedVector2Array {
    engine_points(walls.solid_runs().flat_map(|(first, length)| {
        let corners = [(0, 0), (length, 0), (length, 1), (0, 0), (length, 1), (0, 1)];
        corners.map(|corner| walls.layout().to_world((first + IVec2::from(corner)).as_vec2()))
    }))
}

/// The box, in the throng's space, round what its viewport shows.
fn visible_bounds(throng: &Gd<Node2D>) -> (Vec2, Vec2) {
    let canvas =
        throng.get_viewport().map_or(Affine2::IDENTITY, |viewport| viewport.get_global_canvas_transform().core());
    let to_throng = (canvas * throng.get_global_transform_with_canvas().core()).inverse();
    let size = throng.get_viewport_rect().size.core();
    let corners =
        [Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)].map(|corner| to_throng.transform_point2(corner));
    (corners.into_iter().fold(Vec2::MAX, Vec2::min), corners.into_iter().fold(Vec2::MIN, Vec2::max))
}
