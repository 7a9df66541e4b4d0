//! The description that every format gives.

use std::rc::Rc;

use crate::polygon::Triangle;

/// Images, the frames cut from them, and the clips that play those frames.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    pub pages: Vec<Page>,
    pub frames: Vec<Frame>,
    /// Each has a name of its own and at least one step.
    pub clips: Vec<Clip>,
    /// What was left out and must be reported to the user.
    pub warnings: Vec<String>,
    /// The page and the path of each strip whose frames were taken to be square: see [`crate::strip::check_square_cuts`].
    pub square_strips: Vec<(usize, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Page {
    File(ImageFile),
    Pixels(Bitmap),
    /// An image that the caller already has as a texture: see [`crate::Files::texture_size`].
    Texture {
        path: String,
        size: [u32; 2],
    },
}

/// An image that is still encoded. Its size comes from its header and is within the limits.
#[derive(Debug, Clone, PartialEq)]
pub struct ImageFile {
    pub path: String,
    pub encoding: Encoding,
    pub size: [u32; 2],
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Png,
    Jpeg,
    WebP,
    Bmp,
    Tga,
}

/// RGBA pixels with straight alpha, row by row.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Bitmap {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub at: [u32; 2],
    pub size: [u32; 2],
}

/// One frame. `region`, once upright and put at `offset`, lies within `size`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Frame {
    pub name: String,
    pub page: usize,
    /// Where its pixels lie in the page. It may be empty until [`Sheet::turn_upright`].
    pub region: Rect,
    /// How far clockwise they are stored, from 0 to 3. Always 0 after [`Sheet::turn_upright`].
    pub quarter_turns: u8,
    /// What was trimmed from the left and the top.
    pub offset: [u32; 2],
    /// The size before trimming.
    pub size: [u32; 2],
    /// Whether it is all of one image in a folder, whose texture then serves as it is.
    pub is_whole_image: bool,
    /// The part of `region` that is its own. Empty for all of it.
    pub(crate) polygon: Vec<Triangle>,
    pub(crate) millis: Option<f64>,
    pub(crate) pivot: Option<[f32; 2]>,
    pub(crate) events: Vec<Rc<str>>,
}

/// Frames in playing order, with direction and repeats written out.
#[derive(Debug, Clone, PartialEq)]
pub struct Clip {
    pub name: String,
    pub fps: f64,
    pub looped: bool,
    pub steps: Vec<Step>,
    /// One for each step, in pixels from the untrimmed frame's top left, or none at all.
    pub pivots: Vec<[f32; 2]>,
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub frame: usize,
    /// In frames of the clip's `fps`.
    pub duration: f32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub step: usize,
    pub name: Rc<str>,
}

impl Page {
    pub fn size(&self) -> [u32; 2] {
        match self {
            Page::File(file) => file.size,
            Page::Pixels(bitmap) => bitmap.size,
            Page::Texture { size, .. } => *size,
        }
    }

    pub(crate) fn encoded_bytes(&self) -> u64 {
        if let Page::File(file) = self { file.bytes.len() as u64 } else { 0 }
    }
}

pub(crate) fn area(size: [u32; 2]) -> u64 {
    u64::from(size[0]) * u64::from(size[1])
}

impl Frame {
    /// The size of its pixels when upright.
    pub(crate) fn trimmed_size(&self) -> [u32; 2] {
        let [width, height] = self.region.size;
        if self.quarter_turns % 2 == 1 { [height, width] } else { [width, height] }
    }

    /// Puts the pixels at `offset` in a frame of `size`. Some exporters let them stick out; the frame then grows on
    /// both sides, so that nothing is cut off and its centre and pivot stay put.
    pub(crate) fn place(&mut self, offset: [i32; 2], size: [u32; 2]) {
        let trimmed = self.trimmed_size();
        for axis in 0..2 {
            let (start, full) = (i64::from(offset[axis]), i64::from(size[axis]));
            let growth = (-start).max(start + i64::from(trimmed[axis]) - full).max(0);
            self.offset[axis] = u32::try_from(start + growth).unwrap_or(u32::MAX);
            self.size[axis] = u32::try_from((full + 2 * growth).max(1)).unwrap_or(u32::MAX);
            if let Some(pivot) = &mut self.pivot {
                pivot[axis] += growth as f32;
            }
        }
    }
}
