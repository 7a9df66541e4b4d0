//! Reads sprite sheets into one plain description, [`Sheet`].
//!
//! [`open`] tells the format by the file's content. Each format gives a draft of frames and tags; the draft's images
//! are then found and checked, and its tags written out as clips. Files are reached only through [`Files`], and images
//! stay encoded, for the caller to decode.

mod atlas;
mod bleed;
mod clips;
mod draft;
mod error;
mod files;
mod formats;
mod json;
pub mod limits;
mod names;
mod open;
mod options;
mod polygon;
mod sheet;
mod text;
mod upright;

pub use bleed::bleed_edges;
pub use error::{Error, Result};
pub use files::Files;
pub use formats::grid::Grid;
pub use formats::strip;
pub use open::{Confidence, detect, open, open_folder, open_images};
pub use options::{Options, Pivot};
pub use sheet::{Bitmap, Clip, Encoding, Event, Frame, ImageFile, Page, Rect, Sheet, Step};
