//! Turns the tables into what a renderer draws. A *sprite* is one layer of one unit.
//!
//! 1. [`DrawList::build`] culls the sprites and puts the rest in drawing order.
//! 2. [`DrawList::batch`] divides that order into [`Batch`]es, each of which is one draw call.
//! 3. An [`Encoder`] writes a batch as MultiMesh instances. Nothing else here knows the renderer.

pub mod atlas;
mod batch;
mod bins;
mod capacity;
mod cull;
mod draw_list;
mod instance;
mod interleave;
mod join;
mod node_order;
mod pick;
pub mod scene;
mod settings;
mod shader_source;
mod sink;
mod sort;
mod sort_item;
mod spans;
mod template;
mod template_table;

pub use batch::{Batch, BatchKey, Cut, LIGHTS_PER_BATCH};
pub use capacity::{capacity_for, capacity_suits};
pub use draw_list::{DrawList, MAX_SPRITES};
pub use instance::{Encoder, Layout};
pub use interleave::{Depth, interleave};
pub use join::JoinPart;
pub use pick::{PickSource, pick};
pub use settings::{DrawSettings, LayerStyle, Pages, SheetLayout, Z_MAX, snapped};
pub use shader_source::ShaderSource;
pub use template_table::{TableSlice, TemplateTable};

pub use crate::base::rect::Rect;
