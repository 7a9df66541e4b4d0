//! Tells a file's format, reads it, and checks it against its images.

use crate::draft::{Draft, DraftPage};
use crate::files::{self, Sandbox};
use crate::formats::{aseprite, aseprite_json, folder, libgdx, packer, sparrow, tpsheet};
use crate::json::Json;
use crate::limits::{self, Budget};
use crate::sheet::area;
use crate::{Error, Files, Frame, Options, Page, Result, Sheet, clips, text};

/// How sure it is that a file is a sprite sheet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confidence {
    /// Some other file.
    None,
    /// It has frames but no other mark of a sheet, so it is one only if it opens.
    Possible,
    /// A sheet, though perhaps a broken one.
    Certain,
}

/// Tells sheets from a project's other JSON and XML files, reading nothing else.
pub fn detect(bytes: &[u8]) -> Confidence {
    if aseprite::has_magic(bytes) {
        return Confidence::Certain;
    }
    let text = text::decode(bytes);
    match first_character(&text) {
        Some('<') if sparrow::is_atlas(&text) => Confidence::Certain,
        Some('{' | '/') => packer::detect(&text),
        _ => Confidence::None,
    }
}

/// Reads the sheet at `path`. It may name files in its own folder sandbox or, if it lies under the folder `project`
/// (which ends in a slash), anywhere under that.
pub fn open(path: &str, project: Option<&str>, files: &mut dyn Files, options: &Options) -> Result<Sheet> {
    let mut sandbox = Sandbox::new(files, path, project);
    read(path, &mut sandbox, options)
        .and_then(|draft| finish(draft, &mut sandbox, options))
        .map_err(|e| e.in_file(path))
}

/// Reads the images in the folder `path`, which ends in a slash, and in the folders below it.
pub fn open_folder(path: &str, files: &mut dyn Files, options: &Options) -> Result<Sheet> {
    let images = Sandbox::new(files, path, None).images_below(path).map_err(|error| error.in_folder(path))?;
    open_images(path, &images, files, options)
}

/// As [`open_folder`], as if the folder held only these images, whose paths are relative to it.
pub fn open_images(path: &str, images: &[String], files: &mut dyn Files, options: &Options) -> Result<Sheet> {
    let mut images = images.to_vec();
    images.sort_by(|a, b| files::split(a).cmp(&files::split(b)));
    let mut sandbox = Sandbox::new(files, path, None);
    let mut draft = Draft::new(options);
    let sheet =
        folder::read(path, &images, &mut sandbox, &mut draft).and_then(|()| finish(draft, &mut sandbox, options));
    sheet.map_err(|error| error.in_folder(path))
}

fn read(path: &str, sandbox: &mut Sandbox, options: &Options) -> Result<Draft> {
    let bytes = sandbox.files.read(path, limits::FILE_BYTES)?;
    let mut draft = Draft::new(options);
    if aseprite::has_magic(&bytes) {
        aseprite::read(&bytes, &mut draft)?;
        return Ok(draft);
    }
    let mut text_budget = Budget::new(limits::TEXT_BYTES, "bytes of text");
    text_budget.spend(bytes.len() as u64)?;
    let text = text::decode(&bytes);
    match first_character(&text) {
        Some('<') => sparrow::read(&text, path, &mut draft)?,
        Some(first) if first != '{' && libgdx::is_atlas(&text) => libgdx::read(&text, path, &mut draft)?,
        Some('{' | '/') => match Json::parse(&text)? {
            root if aseprite_json::is_aseprite(&root) => aseprite_json::read(&root, path, &mut draft)?,
            root if tpsheet::is_tpsheet(&root) => tpsheet::read(&root, path, &mut draft)?,
            root => packer::read(&root, path, sandbox, &mut text_budget, &mut draft)?,
        },
        None => return Err(Error::damaged("the file is empty")),
        _ if files::encoding(&bytes).is_some() => {
            let fix = "Open its folder or the sheet that came with it, or cut it up with ThrongSheets.from_strips or from_grid";
            return Err(Error::new("it is a plain image, which says nothing of its frames", fix));
        }
        _ => return Err(unknown_format()),
    }
    Ok(draft)
}

fn first_character(text: &str) -> Option<char> {
    text::without_padding(text).trim_start().chars().next()
}

pub(crate) fn unknown_format() -> Error {
    Error::new(
        "it is not a sprite sheet in a known format",
        "Use an Aseprite file, Aseprite or TexturePacker JSON, a .tpsheet, Sparrow XML, a libGDX .atlas or a folder of images",
    )
}

fn finish(draft: Draft, sandbox: &mut Sandbox, options: &Options) -> Result<Sheet> {
    let Draft { pages, frames, tags, fps, skip_layers, mut warnings, square_strips, .. } = draft;
    if tags.is_empty() {
        return Err(Error::new("it has no frames", "Export it again with at least one frame, and leave a layer in"));
    }
    if !(1e-3..=1e6).contains(&options.fps) {
        return Err(Error::new(format!("the option fps is {}", options.fps), "Set it above 0"));
    }
    warnings.extend(skip_layers.warnings("layer"));
    let clips = clips::build(&tags, &frames, fps.unwrap_or(options.fps), options, &mut warnings)?;

    let mut pixels = Budget::pixels();
    let mut bytes = Budget::image_bytes();
    let load = |page| match page {
        DraftPage::Ready(page) => Ok(page),
        DraftPage::Named(image) => {
            let file = sandbox.image(&image).map_err(|error| error.in_file(&image.sheet))?;
            pixels.spend(area(file.size))?;
            bytes.spend(file.bytes.len() as u64)?;
            Ok(Page::File(file))
        }
    };
    let pages = pages.into_iter().map(load).collect::<Result<Vec<_>>>()?;
    frames.iter().try_for_each(|frame| check_inside(frame, &pages[frame.page]))?;
    Ok(Sheet { pages, frames, clips, warnings, square_strips })
}

fn check_inside(frame: &Frame, page: &Page) -> Result<()> {
    let Page::File(image) = page else { return Ok(()) };
    let ([x, y], [w, h], [width, height]) = (frame.region.at, frame.region.size, image.size);
    if area([w, h]) == 0 || (x.saturating_add(w) <= width && y.saturating_add(h) <= height) {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "frame \"{}\" ({w}x{h} at {x}, {y}) lies outside its image \"{}\", which is {width}x{height}",
            frame.name, image.path
        ),
        "Export the sheet and its image again together",
    ))
}
