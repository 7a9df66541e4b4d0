//! The depths at which a y-sorted `TileMapLayer` may draw. They come from its tile set, never from its
//! cells, so a large layer costs no more than a small one.

use godot::classes::{TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;

use crate::support::watcher::Watcher;

/// Past this many rows in view, some are skipped: they are then thinner than a pixel.
const MAX_ROWS: f64 = 4096.0;
/// The engine walks every cell to find a layer's bounds after an edit. A layer whose bounds have held more cells than
/// this is not asked again, and is taken to have tiles in every row.
const MAX_BOUNDED_CELLS: i64 = 4096;

#[derive(Default)]
pub struct TileRows {
    tile_set: Option<InstanceId>,
    watcher: Watcher,
    /// Each pair of y-sort origin and z index that some tile has.
    sort_offsets: Vec<(i32, i32)>,
    is_large: bool,
}

fn sort_offsets_of(tile_set: &Gd<TileSet>) -> Vec<(i32, i32)> {
    let mut sort_offsets = Vec::new();
    let sources = (0..tile_set.get_source_count()).filter_map(|at| tile_set.get_source(tile_set.get_source_id(at)));
    for source in sources.filter_map(|source| source.try_cast::<TileSetAtlasSource>().ok()) {
        for tile in (0..source.get_tiles_count()).map(|at| source.get_tile_id(at)) {
            let alternatives =
                (0..source.get_alternative_tiles_count(tile)).map(|at| source.get_alternative_tile_id(tile, at));
            let data = alternatives.filter_map(|alternative| source.get_tile_data(tile, alternative));
            sort_offsets.extend(data.map(|data| (data.get_y_sort_origin(), data.get_z_index())));
        }
    }
    sort_offsets.sort_unstable();
    sort_offsets.dedup();
    sort_offsets
}

impl TileRows {
    /// The z indices that its tiles have.
    pub fn z_indices(&self) -> impl Iterator<Item = i32> {
        self.sort_offsets.iter().map(|&(_, z)| z)
    }

    /// Reads the tile set again if it has changed.
    pub fn refresh(&mut self, layer: &Gd<TileMapLayer>) {
        let tile_set = layer.get_tile_set();
        let id = tile_set.as_ref().map(Gd::instance_id);
        if !self.watcher.take_changed().is_empty() || self.tile_set != id {
            if let Some(tile_set) = &tile_set {
                self.watcher.watch(tile_set);
            }
            self.tile_set = id;
            self.sort_offsets = tile_set.as_ref().map(sort_offsets_of).unwrap_or_default();
        }
    }

    /// Gives `each` the y in the layer, and the z index, of every row from about `low` to `high`.
    pub fn rows(&mut self, layer: &Gd<TileMapLayer>, (low, high): (f32, f32), mut each: impl FnMut(f32, i32)) {
        let used = (!self.is_large).then(|| layer.get_used_rect());
        self.is_large = used.is_none_or(|used| i64::from(used.size.x) * i64::from(used.size.y) > MAX_BOUNDED_CELLS);
        if self.sort_offsets.is_empty() || used.is_some_and(|used| !used.has_area()) {
            return;
        }
        let y_of = |x: i32, y: i32| f64::from(layer.map_to_local(Vector2i::new(x, y)).y);
        // In every shape and layout, cells lie whole steps from the first, and one of its neighbors lies one step off.
        let first = y_of(0, 0);
        let gaps = [y_of(1, 0), y_of(0, 1)].map(|y| (y - first).abs());
        let Some(step) = gaps.into_iter().filter(|&gap| gap > 1e-3).reduce(f64::min) else { return };
        let (top, bottom) = used.map_or((f64::MIN, f64::MAX), |used| {
            let start = used.position;
            let end = used.end() - Vector2i::ONE;
            let corners = [y_of(start.x, start.y), y_of(end.x, start.y), y_of(start.x, end.y), y_of(end.x, end.y)];
            corners.iter().fold((f64::MAX, f64::MIN), |(top, bottom), &y| (top.min(y), bottom.max(y)))
        });
        for &(origin, z) in &self.sort_offsets {
            let shift = f64::from(origin) + f64::from(layer.get_y_sort_origin());
            let row_at = |y: f64| ((y - first) / step).round().clamp(i32::MIN.into(), i32::MAX.into()) as i64;
            let rows = row_at(top.max(f64::from(low) - shift)) - 1..=row_at(bottom.min(f64::from(high) - shift)) + 1;
            let stride = ((*rows.end() as f64 - *rows.start() as f64) / MAX_ROWS) as usize + 1;
            rows.step_by(stride).for_each(|row| each((first + row as f64 * step + shift) as f32, z));
        }
    }
}
