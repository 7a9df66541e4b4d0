//! The arithmetic of the frame atlas: where each image goes on a page, and the table that tells the shader so.
//!
//! Reading and uploading textures is the extension's part.

mod crop;
mod frame_table;
mod page;

pub use crop::{Crop, MIPMAP_STEP, Pixel};
pub use frame_table::{FrameGeometry, FrameRecord, FrameTable, TABLE_FRAMES};
pub use page::{FilledPage, PageLayout, Slot};

/// Names a page: a texture that frames are drawn from. Sprites share a batch only if their frames are on one page.
pub type PageId = u16;
