//! Each format, from files made in memory.

mod ase_writer;
mod aseprite;
mod aseprite_json;
mod aseprite_layers;
mod bleed;
mod folder;
mod fuzz;
mod grid;
mod images;
mod libgdx;
mod limits;
mod packer;
mod polygons;
mod saved_forms;
mod sparrow;
mod support;
mod tpsheet;
