//! An Aseprite file's structure. Its pixels are still compressed, and borrowed from the file.

use std::collections::HashMap;

use super::blend::Mode;
use crate::draft::{Slice, TagRange};

#[derive(Default)]
pub struct Document<'a> {
    pub size: [u32; 2],
    pub color_mode: ColorMode,
    /// Whether groups are flattened first, and then blended with an opacity and a mode of their own.
    pub composes_groups: bool,
    /// Bottom first, each group before its layers.
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame<'a>>,
    pub tilesets: HashMap<u32, Tileset<'a>>,
    pub tags: Vec<TagRange>,
    pub slices: Vec<Slice>,
}

#[derive(Clone, Copy, Default)]
pub enum ColorMode {
    #[default]
    Rgba,
    Grey,
    Indexed {
        transparent: u8,
    },
}

pub struct Layer {
    pub name: String,
    pub parent: Option<usize>,
    pub depth: usize,
    /// Its place among the layers of its own group.
    pub rank: usize,
    /// False for hidden and reference layers, and for all in a hidden group.
    pub shown: bool,
    pub is_background: bool,
    pub mode: Mode,
    pub opacity: u8,
    pub tileset: Option<u32>,
}

#[derive(Default)]
pub struct Frame<'a> {
    pub millis: u16,
    /// In the order of their layers.
    pub cels: Vec<Cel<'a>>,
    /// The palette's entries that change with this frame.
    pub palette: Vec<(u8, [u8; 4])>,
}

#[derive(Clone, Copy)]
pub struct Cel<'a> {
    pub layer: usize,
    pub at: [i32; 2],
    pub opacity: u8,
    pub z_index: i32,
    /// In pixels or, with `tiles`, in tiles.
    pub size: [u32; 2],
    pub data: &'a [u8],
    pub compressed: bool,
    pub tiles: Option<TileBits>,
    pub is_link: bool,
    /// Its user data.
    pub text: &'a [u8],
}

/// How a tilemap stores each tile: the bytes, and the masks over them.
#[derive(Clone, Copy)]
pub struct TileBits {
    pub bytes: usize,
    pub id: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub struct Tileset<'a> {
    pub tile_size: [u32; 2],
    pub count: u32,
    pub zero_is_empty: bool,
    /// The tiles in one column, compressed. None if they are kept in another file.
    pub data: Option<&'a [u8]>,
}

impl ColorMode {
    pub fn bytes(self) -> usize {
        match self {
            ColorMode::Rgba => 4,
            ColorMode::Grey => 2,
            ColorMode::Indexed { .. } => 1,
        }
    }
}

impl Document<'_> {
    /// A layer, and then the groups around it from the inside out.
    pub fn ancestors(&self, layer: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(layer), |&layer| self.layers[layer].parent)
    }
}
