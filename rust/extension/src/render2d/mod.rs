//! Draws a world through Godot's rendering server. It knows the engine's classes, and none of Throng's.
//!
//! Each frame, [`renderer`] reads the throng's node and its surroundings, and has the core build a draw list if
//! anything changed. [`submission`] divides the list into batches, and [`items`] uploads those that differ. The frames
//! come from the [`crate::atlas`] that all throngs share.

mod buffers;
mod drawable;
mod heap_trimmer;
mod host;
mod items;
mod joint;
mod layer_canvas;
mod lights;
mod material;
mod material_cache;
mod mesh;
mod navigation_view;
mod neighbors;
mod node_host;
mod pick;
mod pool;
mod renderer;
mod scene_tracker;
mod shared_resources;
mod sort_group;
mod sort_tree;
mod space;
mod submission;
mod template_texture;
mod tiles;
mod view;
mod y_sort;

pub use drawable::draws_by_script;
pub use navigation_view::NavigationView;
pub use node_host::NodeHost;
pub use renderer::{Renderer, Scene, material_warning};
pub use shared_resources::RenderContext;
