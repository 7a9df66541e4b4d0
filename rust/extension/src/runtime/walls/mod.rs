//! A throng's walls: those that a script has set, and those of its tile layers, as one grid in the world.

mod tile_layer;

use glam::Vec2;
use godot::classes::{Engine, TileMapLayer};
use godot::prelude::*;
use throng_core::{GridLayout, Obstacles, ObstaclesError, World};

use crate::support::checks::{ApiError, Checked};
use tile_layer::TileLayer;

/// The cell size of the grid that a first rectangle makes, if there is no other.
const DEFAULT_CELL: f32 = 16.0;

#[derive(Default)]
pub struct Walls {
    /// From `set_obstacles` and `set_obstacle_rect`.
    scripted: Option<Obstacles>,
    layers: Vec<TileLayer>,
    /// The last frame in which a call polled the layers.
    polled_frame: Option<u64>,
    /// Rises with every change.
    pub revision: u64,
}

impl Walls {
    /// Replaces the walls that scripts have set.
    pub fn set_grid(&mut self, world: &mut World, grid: Option<Obstacles>) -> Checked {
        let before = std::mem::replace(&mut self.scripted, grid);
        let result = self.merge(world);
        if result.is_err() {
            self.scripted = before;
        }
        Ok(result?)
    }

    /// Adds or removes a script's walls in a rectangle. The tile layers' walls stay.
    pub fn set_rect(&mut self, world: &mut World, rect: Rect2, solid: bool) -> Checked {
        let min = Vec2::new(rect.position.x, rect.position.y);
        let max = Vec2::new(rect.end().x, rect.end().y);
        let corners = [min, min.with_x(max.x), max, max.with_x(min.x)];
        let finds_way = world.is_pathfinding_enabled();
        let layout = match world.obstacles() {
            Some(walls) => *walls.layout(),
            None => GridLayout::upright(Vec2::ZERO, Vec2::splat(DEFAULT_CELL))?,
        };
        if solid {
            // The merged grid is the larger, so if it takes the rectangle the other does too.
            world
                .obstacles_mut()
                .get_or_insert_with(|| Obstacles::empty(layout))
                .set_shape(corners, true, finds_way)?;
            self.revision += 1;
        }
        self.scripted.get_or_insert_with(|| Obstacles::empty(layout)).set_shape(corners, solid, false)?;
        if !solid {
            self.merge(world)?;
        }
        Ok(())
    }

    /// Follows edits to the list of layers and to each of them. A step always polls their cells, and any other call
    /// does so once a frame.
    pub fn follow_layers(
        &mut self,
        world: &mut World,
        layers: &[Gd<TileMapLayer>],
        throng: &Gd<Node2D>,
        is_step: bool,
    ) {
        if layers.is_empty() && self.layers.is_empty() {
            return;
        }
        let frame = Engine::singleton().get_process_frames();
        let polls = is_step || self.polled_frame.replace(frame) != Some(frame);
        let mut changed = !self.layers.iter().map(|known| known.id).eq(layers.iter().map(Gd::instance_id));
        if changed {
            self.layers = layers.iter().map(TileLayer::new).collect();
        }
        for (known, layer) in self.layers.iter_mut().zip(layers) {
            changed |= known.refresh(layer, throng, polls).unwrap_or_else(|ApiError(reason)| {
                godot_error!("Throng2D.obstacle_layers: the layer {} gives no walls, as {reason}", layer.get_name());
                true
            });
        }
        if changed && let Err(error) = self.merge(world) {
            godot_error!("Throng2D.obstacle_layers: {error}. The walls are left as they were.");
        }
    }

    /// Gives the world all the walls, on the finest of their grids.
    fn merge(&mut self, world: &mut World) -> Result<(), ObstaclesError> {
        let mut grids: Vec<&Obstacles> =
            self.layers.iter().filter_map(|layer| layer.walls.as_ref()).chain(&self.scripted).collect();
        grids.sort_by(|a, b| a.layout().cell_area().total_cmp(&b.layout().cell_area()));
        let mut merged = grids.first().map(|&finest| finest.clone());
        if let Some(merged) = &mut merged {
            let finds_way = world.is_pathfinding_enabled();
            if finds_way {
                merged.check_size_for_pathfinding()?;
            }
            grids[1..].iter().try_for_each(|grid| merged.add(grid, finds_way))?;
        }
        world.set_obstacles(merged);
        self.revision += 1;
        Ok(())
    }
}
