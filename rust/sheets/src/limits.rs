//! What one sheet may cost. Each limit is checked before the memory or time is spent.

use crate::{Error, Result};

/// Bytes in an `.aseprite` file, or in all the images of a sheet together.
pub const FILE_BYTES: u64 = 256 << 20;
/// Bytes of text, related packs included.
pub const TEXT_BYTES: u64 = 64 << 20;
/// Keys and values in a JSON file, or chunks in an `.aseprite` file.
pub const PARTS: u64 = 1 << 22;
/// Layers and groups.
pub const LAYERS: u64 = 4096;
/// Depth of JSON values, XML elements, layer groups and folders.
pub const NESTING: u64 = 64;
/// Frames in a sheet, and also clips, and images in a folder.
pub const FRAMES: u64 = 1 << 16;
/// Frames in all clips together, with repeats written out, and also events.
pub const STEPS: u64 = 1 << 18;
/// Files and folders below a folder of images.
pub const ENTRIES: u64 = 1 << 18;
/// Images in a sheet.
pub const PAGES: u64 = 256;
/// Width or height of an image or a frame.
pub const SIDE: u64 = 1 << 14;
/// Decoded pixels.
pub const PIXELS: u64 = 1 << 28;
/// Pixels drawn while flattening the layers of an `.aseprite` file.
pub const BLENDED_PIXELS: u64 = 1 << 30;
/// Bytes in the name of a clip, an event or a file.
pub const NAME_BYTES: u64 = 1024;

/// Refuses `amount` of `what` if it is past `limit`.
pub fn check(amount: u64, limit: u64, what: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    Err(Error::new(
        format!("too many {what}: {amount}, where the limit is {limit}"),
        "Make the sheet smaller, or split it into several",
    ))
}

pub(crate) fn check_size(size: [u32; 2]) -> Result<()> {
    check(size[0].max(size[1]).into(), SIDE, "pixels on one side")
}

/// A running total held under a limit.
pub(crate) struct Budget {
    spent: u64,
    limit: u64,
    what: &'static str,
}

impl Budget {
    pub fn new(limit: u64, what: &'static str) -> Self {
        Self { spent: 0, limit, what }
    }

    pub fn pixels() -> Self {
        Self::new(PIXELS, "decoded pixels")
    }

    pub fn image_bytes() -> Self {
        Self::new(FILE_BYTES, "bytes of images")
    }

    pub fn steps() -> Self {
        Self::new(STEPS, "frames in all clips together")
    }

    pub fn spend(&mut self, amount: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(amount);
        check(self.spent, self.limit, self.what)
    }
}
