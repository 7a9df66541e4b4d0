//! What only the editor needs. Its viewport tools and its conversion are scripts, in `addons/throng/editor`.

mod crowd_preview;
mod name_lists;
mod plugin;

pub use crowd_preview::CrowdPreview;
