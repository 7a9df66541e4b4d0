//! What only the editor needs.

mod crowd_preview;

pub use crowd_preview::CrowdPreview;
