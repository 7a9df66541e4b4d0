//! Each format, from files made in memory.

mod ase_writer;
mod aseprite;
mod aseprite_json;
mod aseprite_layers;
mod fuzz;
mod grid;
mod images;
mod limits;
mod packer;
mod saved_forms;
mod sparrow;
mod support;
