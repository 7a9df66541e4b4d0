//! One module for each format.

pub mod aseprite;
pub mod aseprite_json;
mod aseprite_layers;
mod aseprite_sources;
pub mod folder;
pub mod grid;
pub mod libgdx;
pub mod packer;
pub mod sparrow;
pub mod strip;
pub mod tpsheet;
