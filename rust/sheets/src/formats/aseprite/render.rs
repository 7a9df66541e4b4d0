//! Decodes cels and flattens a frame's layers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::blend::{self, Mode};
use super::document::{Cel, ColorMode, Document, Frame, TileBits};
use super::plan::{Item, Plan};
use crate::sheet::area;
use crate::{Bitmap, Error, Rect, Result};

pub struct Renderer<'d> {
    document: &'d Document<'d>,
    palette: [[u8; 4]; 256],
    /// The tilesets inflated so far, in the sprite's color mode.
    tilesets: HashMap<u32, Vec<u8>>,
}

/// Pixels being blended into, which cover `bounds` of the canvas.
struct Target {
    bounds: Rect,
    bitmap: Bitmap,
}

impl Target {
    /// Blends over `cover`; `source` gives the pixel at a place on the canvas.
    fn draw(&mut self, cover: Rect, mode: Mode, opacity: u8, source: impl Fn(u32, u32) -> [u8; 4]) {
        for y in cover.at[1]..cover.at[1] + cover.size[1] {
            let row = self.bitmap.row_mut([cover.at[0] - self.bounds.at[0], y - self.bounds.at[1]], cover.size[0]);
            for (x, pixel) in (cover.at[0]..).zip(row) {
                *pixel = blend::over(*pixel, source(x, y), mode, opacity);
            }
        }
    }
}

impl<'d> Renderer<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self { document, palette: [[0, 0, 0, 255]; 256], tilesets: HashMap::new() }
    }

    /// Gives the pixels within the plan's bounds. Frames must come in order, as each may change the palette.
    pub fn frame(&mut self, frame: &Frame, plan: &Plan) -> Result<Bitmap> {
        for &(index, color) in &frame.palette {
            self.palette[usize::from(index)] = color;
        }
        self.flatten(plan)
    }

    fn flatten(&mut self, plan: &Plan) -> Result<Bitmap> {
        let layers = &self.document.layers;
        let mut target = Target { bounds: plan.bounds, bitmap: Bitmap::blank(plan.bounds.size) };
        for item in &plan.items {
            match item {
                Item::Cel(cel, cover) => self
                    .cel(cel, *cover, &mut target)
                    .map_err(|error| error.at(format_args!("layer \"{}\"", layers[cel.layer].name)))?,
                Item::Group(layer, group) => {
                    let (flat, [left, top]) = (self.flatten(group)?, group.bounds.at);
                    let source = |x, y| flat.row([x - left, y - top], 1)[0];
                    target.draw(group.bounds, layers[*layer].mode, layers[*layer].opacity, source);
                }
            }
        }
        Ok(target.bitmap)
    }

    fn cel(&mut self, cel: &Cel, cover: Rect, target: &mut Target) -> Result<()> {
        let (layer, color_mode) = (&self.document.layers[cel.layer], self.document.color_mode);
        let opacity = blend::scale(cel.opacity.into(), layer.opacity.into()) as u8;
        let mode = if matches!(color_mode, ColorMode::Grey) { layer.mode.in_grey() } else { layer.mode };
        let mut palette = self.palette;
        if let (ColorMode::Indexed { transparent }, false) = (color_mode, layer.is_background) {
            palette[usize::from(transparent)] = [0; 4];
        }
        let color = |data: &[u8], index: usize| match color_mode {
            ColorMode::Rgba => data.as_chunks::<4>().0[index],
            ColorMode::Grey => [data[2 * index], data[2 * index], data[2 * index], data[2 * index + 1]],
            ColorMode::Indexed { .. } => palette[usize::from(data[index])],
        };
        let within = |x: u32, y: u32| [(x as i32 - cel.at[0]) as usize, (y as i32 - cel.at[1]) as usize];
        let width = cel.size[0] as usize;
        let length = area(cel.size) as usize * cel.tiles.map_or(color_mode.bytes(), |bits| bits.bytes);
        let data = if cel.compressed {
            Cow::Owned(inflate(cel.data, length)?)
        } else {
            Cow::Borrowed(cel.data.get(..length).ok_or_else(damaged_pixels)?)
        };

        let (Some(bits), Some(id)) = (cel.tiles, layer.tileset) else {
            target.draw(cover, mode, opacity, |x, y| {
                let [x, y] = within(x, y);
                color(&data, y * width + x)
            });
            return Ok(());
        };
        let tileset = &self.document.tilesets[&id];
        let [tile_width, tile_height] = tileset.tile_size.map(|side| side as usize);
        let tiles = match self.tilesets.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let length = tile_width * tile_height * tileset.count as usize * color_mode.bytes();
                entry.insert(inflate(tileset.data.unwrap_or_default(), length)?)
            }
        };
        target.draw(cover, mode, opacity, |x, y| {
            let [x, y] = within(x, y);
            let stored = &data[(y / tile_height * width + x / tile_width) * bits.bytes..][..bits.bytes];
            let tile = stored.iter().rev().fold(0, |tile, &byte| (tile << 8) | u32::from(byte));
            let index = (tile & bits.id).checked_shr(bits.id.trailing_zeros()).unwrap_or(0);
            let [x, y] = unflip(tile, bits, [x % tile_width, y % tile_height], [tile_width, tile_height]);
            let is_empty = index >= tileset.count || (index == 0 && tileset.zero_is_empty);
            if is_empty || x >= tile_width || y >= tile_height {
                return [0; 4];
            }
            color(tiles, (index as usize * tile_height + y) * tile_width + x)
        });
        Ok(())
    }
}

/// The tile's own pixel that shows at `[x, y]` once it is flipped.
fn unflip(tile: u32, bits: TileBits, [x, y]: [usize; 2], size: [usize; 2]) -> [usize; 2] {
    let x = if tile & bits.flip_x != 0 { size[0] - 1 - x } else { x };
    let y = if tile & bits.flip_y != 0 { size[1] - 1 - y } else { y };
    if tile & bits.flip_diagonal != 0 { [y, x] } else { [x, y] }
}

fn inflate(data: &[u8], length: usize) -> Result<Vec<u8>> {
    match decompress_to_vec_zlib_with_limit(data, length) {
        Ok(pixels) if pixels.len() == length => Ok(pixels),
        Err(error) if error.status == TINFLStatus::HasMoreOutput && error.output.len() == length => Ok(error.output),
        _ => Err(damaged_pixels()),
    }
}

fn damaged_pixels() -> Error {
    Error::damaged("its pixels are cut off or damaged")
}
