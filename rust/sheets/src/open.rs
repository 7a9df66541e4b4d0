//! Tells a file's format, reads it, and checks it against its images.

use crate::draft::{Draft, DraftPage};
use crate::files::{self, Tree};
use crate::formats::{aseprite, aseprite_json, packer, sparrow};
use crate::json::Json;
use crate::limits::{self, Budget};
use crate::sheet::area;
use crate::{Error, Files, Frame, Options, Page, Result, Sheet, clips, text};

/// How much a file looks like a sprite sheet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// Some other file.
    None,
    /// It has frames but no other mark of a sheet, so it is one only if it opens.
    Slight,
    /// A sheet, though perhaps a broken one.
    Strong,
}

/// Tells sheets from a project's other files, reading nothing else.
pub fn likeness(bytes: &[u8]) -> Likeness {
    if aseprite::has_magic(bytes) {
        return Likeness::Strong;
    }
    let text = text::decode(bytes);
    match text.trim_start().chars().next() {
        Some('<') if sparrow::is_atlas(&text) => Likeness::Strong,
        Some('{') => packer::likeness(&text),
        _ => Likeness::None,
    }
}

/// Reads the sheet at `path`. It may name files in its own folder tree or, if it lies under the folder `project`
/// (which ends in a slash), anywhere under that.
pub fn open(path: &str, project: Option<&str>, files: &mut dyn Files, options: &Options) -> Result<Sheet> {
    let mut tree = Tree::new(files, path, project);
    read(path, &mut tree, options).and_then(|draft| finish(draft, &mut tree, options)).map_err(|e| e.in_file(path))
}

fn read(path: &str, tree: &mut Tree, options: &Options) -> Result<Draft> {
    let bytes = tree.files.read(path, limits::FILE_BYTES)?;
    let mut draft = Draft::new(options);
    if aseprite::has_magic(&bytes) {
        aseprite::read(&bytes, &mut draft)?;
        return Ok(draft);
    }
    let mut text_budget = Budget::new(limits::TEXT_BYTES, "bytes of text");
    text_budget.spend(bytes.len() as u64)?;
    let text = text::decode(&bytes);
    match text.trim_start().chars().next() {
        Some('<') => sparrow::read(&text, path, &mut draft)?,
        Some('{') => match Json::parse(&text)? {
            root if aseprite_json::is_aseprite(&root) => aseprite_json::read(&root, path, &mut draft)?,
            root => packer::read(&root, path, tree, &mut text_budget, &mut draft)?,
        },
        None => return Err(Error::damaged("the file is empty")),
        _ if files::encoding(&bytes).is_some() => {
            let fix = "Open the JSON or XML file that came with it, or cut it up with ThrongSheets.from_grid";
            return Err(Error::new("it is a plain image, which says nothing of its frames", fix));
        }
        _ => return Err(unknown_format()),
    }
    Ok(draft)
}

pub(crate) fn unknown_format() -> Error {
    Error::new(
        "it is not a sprite sheet in a known format",
        "Use an Aseprite file, Aseprite or TexturePacker JSON, or Sparrow XML",
    )
}

fn finish(draft: Draft, tree: &mut Tree, options: &Options) -> Result<Sheet> {
    let Draft { pages, frames, tags, fps, skip_layers, mut warnings, .. } = draft;
    if tags.is_empty() {
        return Err(Error::new("it has no frames", "Export it again with at least one frame, and leave a layer in"));
    }
    if !(1e-3..=1e6).contains(&options.fps) {
        return Err(Error::new(format!("the option fps is {}", options.fps), "Set it above 0"));
    }
    warnings.extend(skip_layers.warnings("layer"));
    let clips = clips::build(&tags, &frames, fps.unwrap_or(options.fps), options, &mut warnings)?;

    let (mut pixels, mut bytes) = (Budget::pixels(), Budget::new(limits::FILE_BYTES, "bytes of images"));
    let load = |page| match page {
        DraftPage::Pixels(bitmap) => Ok(Page::Pixels(bitmap)),
        DraftPage::Named(image) => {
            let file = tree.image(&image).map_err(|error| error.in_file(&image.sheet))?;
            pixels.spend(area(file.size))?;
            bytes.spend(file.bytes.len() as u64)?;
            Ok(Page::File(file))
        }
    };
    let pages = pages.into_iter().map(load).collect::<Result<Vec<_>>>()?;
    frames.iter().try_for_each(|frame| check_inside(frame, &pages[frame.page]))?;
    Ok(Sheet { pages, frames, clips, warnings })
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
