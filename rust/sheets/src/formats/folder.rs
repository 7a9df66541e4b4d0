//! A folder of images, each either a strip or one frame.

use std::collections::{HashMap, HashSet};

use super::strip::{self, Hint};
use crate::draft::{Draft, DraftPage, Playback};
use crate::files::{self, Sandbox};
use crate::limits::{self, Budget};
use crate::sheet::area;
use crate::{Error, Frame, Rect, Result, names};

struct Image {
    /// From the top folder, with the extension.
    path: String,
    /// Its file's name, without the extension and the hint.
    name: String,
    hint: Option<Hint>,
    size: [u32; 2],
    page: usize,
}

/// Reads the images at `paths`, which are relative to the folder `top` and grouped by their folders.
pub fn read(top: &str, paths: &[String], sandbox: &mut Sandbox, draft: &mut Draft) -> Result<()> {
    if paths.is_empty() {
        let problem = "there is no such file, only a folder that holds no PNG, WebP, JPEG, BMP or TGA image";
        return Err(Error::new(problem, "Choose a sheet, or a folder of images"));
    }
    limits::check(paths.len() as u64, limits::FRAMES, "images in a folder")?;
    let mut pixels = Budget::pixels();
    let mut bytes = Budget::image_bytes();
    for in_one_folder in paths.chunk_by(|a, b| files::split(a).0 == files::split(b).0) {
        let mut images = Vec::with_capacity(in_one_folder.len());
        for path in in_one_folder {
            let page = sandbox.page(format!("{top}{path}"))?;
            pixels.spend(area(page.size()))?;
            bytes.spend(page.encoded_bytes())?;
            if area(page.size()) == 0 {
                return Err(Error::damaged(format!("the image \"{path}\" has no pixels")));
            }
            let file_name = files::split(path).1;
            let name = strip::parse_name(file_name).0;
            let hint = strip::frames_hint(file_name, page.size());
            images.push(Image { path: path.clone(), name, hint, size: page.size(), page: draft.pages.len() });
            draft.pages.push(DraftPage::Ready(page));
        }
        add_folder(top, &images, draft)?;
    }
    Ok(())
}

/// Adds the clips of one folder's own images. In a subfolder, their names begin with its path.
fn add_folder(top: &str, images: &[Image], draft: &mut Draft) -> Result<()> {
    let folder = files::split(&images[0].path).0;
    let folder_hint = format!("{top}{folder}").rsplit('/').take(3).find_map(|name| strip::parse_name(name).1);
    let (frames, strips) = frames_and_strips(images, folder_hint);

    let mut clips: Vec<(String, Vec<(&Image, Rect)>)> = Vec::new();
    let mut cut_frames = Budget::new(limits::FRAMES, "frames");
    for image in strips {
        let hint = image.hint.or(folder_hint.filter(|&hint| image.is_one_row_of(hint)));
        let regions = strip::cut(image.size, hint).map_err(|error| error.at(format_args!("\"{}\"", image.path)))?;
        if hint.is_none() && regions.len() > 1 {
            draft.square_strips.push((image.page, image.path.clone()));
        }
        cut_frames.spend(regions.len() as u64)?;
        clips.push((image.name.clone(), regions.into_iter().map(|region| (image, region)).collect()));
    }
    for (name, members) in names::implied_clips(frames.iter().map(|image| image.name.as_str())) {
        let whole = |index: usize| (frames[index], Rect { at: [0, 0], size: frames[index].size });
        clips.push((name, members.into_iter().map(whole).collect()));
    }

    let is_only_clip = clips.len() == 1;
    for (name, regions) in clips {
        let first = draft.frames.len();
        for (image, region) in regions {
            let name = image.path.clone();
            let is_whole_image = region.size == image.size;
            draft.add_frame(Frame {
                name,
                page: image.page,
                region,
                size: region.size,
                is_whole_image,
                ..Frame::default()
            })?;
        }
        let name = match folder.strip_suffix('/') {
            Some(path) if is_only_clip || name.is_empty() => path.to_owned(),
            _ => format!("{folder}{name}"),
        };
        draft.add_tag(&name, first..draft.frames.len(), Playback::default())?;
    }
    Ok(())
}

/// Numbered images are frames, and so is any other of the same size as those. But packs also number their strips
/// (`Attack1.png`, `Attack2.png`), and those are told by their shape.
fn frames_and_strips(images: &[Image], folder_hint: Option<Hint>) -> (Vec<&Image>, Vec<&Image>) {
    /// Hardly any single frame is this many times as wide as it is high.
    const SURELY_A_STRIP: u32 = 4;
    let mut first_row_width: HashMap<u32, u32> = HashMap::new();
    let mut row_widths_differ: HashMap<u32, bool> = HashMap::new();
    for image in images.iter().filter(|image| image.is_row_of_squares()) {
        let [width, height] = image.size;
        *row_widths_differ.entry(height).or_default() |= *first_row_width.entry(height).or_insert(width) != width;
    }
    let is_shaped_like_strip = |image: &Image| {
        let [width, height] = image.size;
        let by_folder =
            folder_hint.is_some_and(|hint| image.is_one_row_of(hint) && hint != Hint::FrameSize(image.size));
        by_folder || (image.is_row_of_squares() && (width / height >= SURELY_A_STRIP || row_widths_differ[&height]))
    };

    let numbered = || images.iter().filter(|image| image.hint.is_none() && image.is_numbered());
    let mut holds_frames: HashMap<&str, bool> = HashMap::new();
    for image in numbered() {
        *holds_frames.entry(names::split(&image.name).stem).or_default() |= !is_shaped_like_strip(image);
    }
    let is_numbered_frame = |image: &Image| image.is_numbered() && holds_frames[names::split(&image.name).stem];
    let frame_sizes: HashSet<[u32; 2]> =
        numbered().filter(|image| is_numbered_frame(image)).map(|image| image.size).collect();
    images
        .iter()
        .partition(|image| image.hint.is_none() && (is_numbered_frame(image) || frame_sizes.contains(&image.size)))
}

impl Image {
    fn is_numbered(&self) -> bool {
        names::split(&self.name).number.is_some()
    }

    fn is_row_of_squares(&self) -> bool {
        let [width, height] = self.size;
        height > 0 && width > height && width % height == 0
    }

    fn is_one_row_of(&self, hint: Hint) -> bool {
        matches!(hint, Hint::FrameSize([width, height]) if self.size[1] == height && self.size[0].is_multiple_of(width))
    }
}
