//! Reads the solid cells of one `TileMapLayer`, and notices when they change.
//!
//! A layer emits `changed` for a new tile set but not for an edited cell, so its cells have to be polled.

use glam::{Affine2, IVec2, Mat2, Vec2};
use godot::classes::tile_set::TileShape;
use godot::classes::{TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::{GridLayout, Obstacles};

use crate::support::checks::{ApiError, Checked};
use crate::support::convert::ToCore;
use crate::support::watcher::Watcher;

/// How many tiles a poll reads, on average. A layer with more is read whole, but not at every poll.
const TILES_PER_POLL: usize = 8192;

/// Reading more tiles than this at once would be a hitch. Such a layer has this many cells compared at each poll.
const MAX_TILES_READ_WHOLE: usize = 16 * TILES_PER_POLL;
const CELLS_COMPARED_PER_POLL: i64 = 1024;

/// The layer's `tile_map_data` is a version, and then for each tile six 16-bit numbers: x, y, its source, its
/// atlas x and y, and its alternative.
const VERSION_BYTES: usize = 2;
const TILE_BYTES: usize = 12;

/// The bits of an alternative that are its id. The others flip and turn the tile.
const ALTERNATIVE_ID: i32 = 0xfff;

pub struct TileLayer {
    pub id: InstanceId,
    watcher: Watcher,
    /// From the layer's space to the throng's, when it was last read. `None` if it was giving no walls.
    transform: Option<Affine2>,
    data: PackedByteArray,
    polls: usize,
    /// The cells that a large layer had when it was last read.
    bounds: Rect2i,
    pub walls: Option<Obstacles>,
}

impl TileLayer {
    pub fn new(layer: &Gd<TileMapLayer>) -> Self {
        let mut watcher = Watcher::default();
        watcher.watch_object(&layer.clone().upcast());
        let id = layer.instance_id();
        Self {
            id,
            watcher,
            transform: None,
            data: PackedByteArray::new(),
            polls: 0,
            bounds: Rect2i::default(),
            walls: None,
        }
    }

    /// Reads the layer again if it has changed, and says whether it has. Without `polls`, its cells are read only if it
    /// has announced a change. An error leaves it with no walls.
    pub fn refresh(&mut self, layer: &Gd<TileMapLayer>, throng: &Gd<Node2D>, polls: bool) -> Checked<bool> {
        let tile_set =
            layer.get_tile_set().filter(|_| layer.is_enabled() && layer.is_inside_tree() == throng.is_inside_tree());
        let Some(tile_set) = tile_set else {
            self.transform = None;
            return Ok(self.walls.take().is_some());
        };
        let transform = throng.get_global_transform().core().inverse() * layer.get_global_transform().core();
        // A parent that moves both changes the product by rounding alone.
        let is_in_place = |last: Affine2| {
            last.matrix2.abs_diff_eq(transform.matrix2, 1e-5)
                && last.translation.abs_diff_eq(transform.translation, 0.05)
        };
        let has_moved =
            !self.transform.is_some_and(|last| is_in_place(last) || !last.is_finite() && !transform.is_finite());
        let has_announced = !self.watcher.take_changed().is_empty();
        if !(has_moved || has_announced || polls && self.is_due(layer, &tile_set)) {
            return Ok(false);
        }
        let data = layer.get_tile_map_data_as_array();
        if !has_moved && !has_announced && data.as_slice() == self.data.as_slice() {
            return Ok(false);
        }
        self.data = data;
        if has_moved {
            self.transform = Some(transform);
        }
        self.walls = None;
        self.walls = self.read(layer, &tile_set)?;
        Ok(true)
    }

    /// Whether this poll should read all the cells.
    fn is_due(&mut self, layer: &Gd<TileMapLayer>, tile_set: &Gd<TileSet>) -> bool {
        self.polls += 1;
        let tiles = self.data.len() / TILE_BYTES;
        if tiles <= MAX_TILES_READ_WHOLE {
            return self.polls.is_multiple_of(tiles.div_ceil(TILES_PER_POLL).max(1));
        }
        let width = i64::from(self.bounds.size.x).max(1);
        let area = width * i64::from(self.bounds.size.y).max(1);
        let first = self.polls as i64 * CELLS_COMPARED_PER_POLL;
        let mut cells = (first..first + CELLS_COMPARED_PER_POLL).map(|index| index % area);
        let transform = self.transform.unwrap_or_default();
        cells.any(|index| {
            let cell = self.bounds.position + Vector2i::new((index % width) as i32, (index / width) as i32);
            let source = layer.get_cell_source_id(cell);
            let is_solid = source >= 0
                && has_collision(
                    tile_set,
                    source,
                    layer.get_cell_atlas_coords(cell),
                    layer.get_cell_alternative_tile(cell),
                );
            let centre = transform.transform_point2(layer.map_to_local(cell).core());
            is_solid != self.walls.as_ref().is_some_and(|walls| walls.covers(centre))
        })
    }

    fn read(&mut self, layer: &Gd<TileMapLayer>, tile_set: &Gd<TileSet>) -> Checked<Option<Obstacles>> {
        let size = tile_set.get_tile_size().to_vector2().core();
        let edges = match tile_set.get_tile_shape() {
            TileShape::SQUARE => Mat2::from_diagonal(size),
            TileShape::ISOMETRIC => Mat2::from_cols(size / 2.0, Vec2::new(-size.x, size.y) / 2.0),
            _ => {
                return Err(ApiError(
                    "its tiles are neither square nor isometric. Give its walls by set_obstacles.".into(),
                ));
            }
        };
        if tile_set.get_physics_layers_count() == 0 {
            return Err(ApiError(
                "its TileSet has no physics layer, so no tile is solid. Add one, and give the walls' tiles a polygon."
                    .into(),
            ));
        }
        let corner = layer.map_to_local(Vector2i::ZERO).core() - edges * Vec2::splat(0.5);
        let transform = self.transform.unwrap_or_default();
        let mut walls =
            Obstacles::empty(GridLayout::new(transform.transform_point2(corner), transform.matrix2 * edges)?);

        // Isometric layers number their cells in one of several ways, so those are found by where they lie.
        let is_square = tile_set.get_tile_shape() == TileShape::SQUARE;
        let to_cells = edges.inverse();
        let grid_cell = |cell: IVec2| match is_square {
            true => cell,
            false => {
                (to_cells * (layer.map_to_local(Vector2i::new(cell.x, cell.y)).core() - corner)).floor().as_ivec2()
            }
        };
        let mut is_solid_tile = FxHashMap::default();
        let mut last_tile = None;
        let mut cells = Vec::new();
        for tile in self.data.as_slice().get(VERSION_BYTES..).unwrap_or_default().as_chunks::<TILE_BYTES>().0 {
            let [x, y, source, atlas_x, atlas_y, alternative] =
                bytemuck::cast::<_, [[u8; 2]; 6]>(*tile).map(i16::from_le_bytes).map(i32::from);
            let key = (source, Vector2i::new(atlas_x, atlas_y), alternative);
            // Neighboring cells mostly have the same tile.
            let known = last_tile.filter(|&(last, _)| last == key).map(|(_, is_solid)| is_solid);
            let is_solid = known.unwrap_or_else(|| {
                *is_solid_tile.entry(key).or_insert_with(|| has_collision(tile_set, key.0, key.1, key.2))
            });
            last_tile = Some((key, is_solid));
            if is_solid {
                cells.push(grid_cell(IVec2::new(x, y)));
            }
        }
        if self.data.len() / TILE_BYTES > MAX_TILES_READ_WHOLE {
            self.bounds = layer.get_used_rect();
        }
        if let Some((min, max)) = cells.iter().copied().reduce(IVec2::min).zip(cells.iter().copied().reduce(IVec2::max))
        {
            // Whole blocks, so that a wall added near the edge seldom changes the grid's size, which drops its routes.
            walls.grow(min & !7, max | 7, false)?;
        }
        cells.into_iter().for_each(|cell| walls.set_cell(cell, true));
        Ok(Some(walls))
    }
}

/// Whether a tile has a collision polygon on any physics layer.
fn has_collision(tile_set: &Gd<TileSet>, source: i32, atlas: Vector2i, alternative: i32) -> bool {
    let alternative = alternative & ALTERNATIVE_ID;
    let source = tile_set.has_source(source).then(|| tile_set.get_source(source)).flatten();
    let source = source.and_then(|source| source.try_cast::<TileSetAtlasSource>().ok());
    let source = source.filter(|source| source.has_tile(atlas) && source.has_alternative_tile(atlas, alternative));
    let Some(tile) = source.and_then(|source| source.get_tile_data(atlas, alternative)) else { return false };
    (0..tile_set.get_physics_layers_count()).any(|layer| tile.get_collision_polygons_count(layer) > 0)
}
