//! One module for each format.

pub mod aseprite;
pub mod aseprite_json;
mod aseprite_sources;
pub mod grid;
pub mod packer;
pub mod sparrow;
