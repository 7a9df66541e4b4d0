//! Finds the files that a sheet names, without leaving the place that the sheet may read.

use std::collections::{BTreeSet, HashSet};

use imagesize::ImageType;

use crate::draft::NamedImage;
use crate::limits::Budget;
use crate::{Encoding, Error, ImageFile, Page, Result, limits, names};

const IMAGE_EXTENSIONS: [&str; 6] = ["png", "webp", "jpg", "jpeg", "bmp", "tga"];

/// The file system. Paths have forward slashes.
pub trait Files {
    fn exists(&mut self, path: &str) -> bool;
    /// The names of the files and folders in `folder`, which ends in a slash or is empty.
    fn list(&mut self, folder: &str) -> Vec<String>;
    /// Reads a file, refusing one of more than `limit` bytes before reading it.
    fn read(&mut self, path: &str, limit: u64) -> Result<Vec<u8>>;
    /// False for a link to a folder, as links can form a loop.
    fn is_folder(&mut self, path: &str) -> bool;
    /// The size of an image that the caller already has as a texture, so that it need not be read.
    fn texture_size(&mut self, _path: &str) -> Option<[u32; 2]> {
        None
    }
}

/// The folder tree that a sheet may read.
pub struct Sandbox<'a> {
    pub files: &'a mut dyn Files,
    /// Ends in a slash, or is empty.
    root: &'a str,
}

/// Splits a path after its last slash.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

impl<'a> Sandbox<'a> {
    /// Its root is `project` if the sheet lies in it, and else the sheet's own folder.
    pub fn new(files: &'a mut dyn Files, sheet: &'a str, project: Option<&'a str>) -> Self {
        Self { files, root: project.filter(|project| sheet.starts_with(project)).unwrap_or(split(sheet).0) }
    }

    /// Finds a path as `sheet` writes it. For `a/b/c.png` it tries that, and then `b/c.png` and `c.png` beside the sheet.
    pub fn find(&mut self, sheet: &str, written: &str) -> Option<String> {
        const MOST_FOLDERS: usize = 8;
        if written.len() as u64 > limits::NAME_BYTES {
            return None;
        }
        let written = written.trim().replace('\\', "/");
        let folder = split(sheet).0.strip_prefix(self.root)?;
        let from_root = written.strip_prefix(self.root).filter(|_| !self.root.is_empty());
        let relative = !written.starts_with('/') && !written.contains(':');
        let exact = from_root.map(str::to_owned).or_else(|| relative.then(|| format!("{folder}{written}")));
        let slashes: Vec<usize> = written.rmatch_indices('/').take(MOST_FOLDERS).map(|(slash, _)| slash).collect();
        let ends = slashes.iter().rev().map(|slash| format!("{folder}{}", &written[slash + 1..]));
        exact.into_iter().chain(ends).find_map(|path| self.resolve(&path))
    }

    /// Follows a path from the root, in any letter case, unless it leads out.
    fn resolve(&mut self, path: &str) -> Option<String> {
        let mut parts = Vec::new();
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                // Windows reads these as drives, streams or the folder above.
                _ if part.contains([':', '\0']) || part.trim_matches(['.', ' ']).is_empty() => return None,
                _ => parts.push(part),
            }
        }
        let exact = format!("{}{}", self.root, parts.join("/"));
        if !parts.is_empty() && self.files.exists(&exact) {
            return Some(exact);
        }
        let mut found = self.root.to_owned();
        for part in parts {
            let wanted = fold(part);
            let alike = self.files.list(&found).into_iter().filter(|name| fold(name) == wanted);
            found = format!("{found}{}/", alike.min_by_key(|name| (name != part, name.clone()))?);
        }
        found.strip_suffix('/').filter(|path| self.files.exists(path)).map(str::to_owned)
    }

    /// Reads the image that a sheet names. If that is gone, it takes one beside the sheet with the same name and
    /// another extension, or else with the sheet's own name, provided that its size is the one that the sheet gives.
    pub fn image(&mut self, image: &NamedImage) -> Result<ImageFile> {
        let written = image.written.as_deref().unwrap_or_default();
        if let Some(path) = self.find(&image.sheet, written) {
            return self.read_image(path);
        }
        let file_name = written.rsplit(['/', '\\']).next().unwrap_or_default();
        let sheet_name = split(&image.sheet).1;
        let own = sheet_name.rsplit_once('.').map_or(sheet_name, |(stem, _)| stem);
        let mut stems = vec![names::without_extension(file_name)];
        if image.is_only_image {
            stems.extend([own, names::without_extension(own)]);
        }
        stems.retain(|stem| !stem.is_empty());
        stems.dedup();
        let mut wrong_size = String::new();
        for name in stems.iter().flat_map(|stem| IMAGE_EXTENSIONS.map(|extension| format!("{stem}.{extension}"))) {
            let Some(path) = self.find(&image.sheet, &name) else { continue };
            let file = self.read_image(path)?;
            match image.size {
                Some([w, h]) if file.size != [w, h] => wrong_size = format!(" (\"{name}\" is not {w}x{h})"),
                _ => return Ok(file),
            }
        }
        Err(if file_name.is_empty() {
            Error::new(format!("it names no image{wrong_size}"), format!("Put the image beside it as \"{own}.png\""))
        } else {
            self.missing("image", written, &wrong_size)
        })
    }

    pub fn missing(&self, what: &str, written: &str, remark: &str) -> Error {
        let root = if self.root.is_empty() { "the sheet's folder" } else { self.root };
        Error::new(
            format!("the {what} \"{written:.200}\" is missing from {root}{remark}"),
            "Put it beside the sheet, or correct the name in the sheet",
        )
    }

    /// The images in `top` and the folders below it, relative to `top` and grouped by folder. Hidden files are left
    /// out, and of images that differ only in their extension, all but one.
    pub fn images_below(&mut self, top: &str) -> Result<Vec<String>> {
        let mut entries = Budget::new(limits::ENTRIES, "files in the folder");
        let mut images = Vec::new();
        let mut pending = vec![String::new()];
        while let Some(folder) = pending.pop() {
            limits::check(folder.matches('/').count() as u64, limits::NESTING, "levels of folders")?;
            let names: BTreeSet<String> = self.files.list(&format!("{top}{folder}")).into_iter().collect();
            entries.spend(names.len() as u64)?;
            let mut stems = HashSet::new();
            for name in names.iter().filter(|name| !name.starts_with('.') && *name != "__MACOSX") {
                let path = format!("{top}{folder}{name}");
                match image_stem(name) {
                    Some(stem) if self.files.exists(&path) => {
                        images.extend(stems.insert(stem).then(|| format!("{folder}{name}")));
                    }
                    _ if self.files.is_folder(&path) => pending.push(format!("{folder}{name}/")),
                    _ => {}
                }
            }
        }
        Ok(images)
    }

    pub fn page(&mut self, path: String) -> Result<Page> {
        match self.files.texture_size(&path) {
            Some(size) => Ok(Page::Texture { path, size }),
            None => self.read_image(path).map(Page::File),
        }
    }

    fn read_image(&mut self, path: String) -> Result<ImageFile> {
        let in_image = |error: Error| error.at(format_args!("image \"{path}\""));
        let bytes = self.files.read(&path, limits::FILE_BYTES).map_err(in_image)?;
        let (encoding, size) = header(&bytes).map_err(in_image)?;
        Ok(ImageFile { path, encoding, size, bytes })
    }
}

/// A file's name without its extension, if that is an image's.
fn image_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    IMAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

/// Makes names equal that differ in letter case, or in how accents are stored, as between macOS and the rest.
fn fold(name: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    name.nfc().flat_map(char::to_lowercase).collect()
}

pub fn encoding(bytes: &[u8]) -> Option<Encoding> {
    match imagesize::image_type(bytes).ok()? {
        ImageType::Png => Some(Encoding::Png),
        ImageType::Jpeg => Some(Encoding::Jpeg),
        ImageType::Webp => Some(Encoding::WebP),
        ImageType::Bmp => Some(Encoding::Bmp),
        ImageType::Tga => Some(Encoding::Tga),
        _ => None,
    }
}

fn header(bytes: &[u8]) -> Result<(Encoding, [u32; 2])> {
    let (Some(encoding), Ok(size)) = (encoding(bytes), imagesize::blob_size(bytes)) else {
        return Err(Error::new("it is not a whole PNG, WebP, JPEG, BMP or TGA image", "Export it again as a PNG"));
    };
    let side = |side: usize| match encoding {
        // A BMP that is stored top down has a negative height.
        Encoding::Bmp => (side as i32).unsigned_abs(),
        _ => u32::try_from(side).unwrap_or(u32::MAX),
    };
    let size = [side(size.width), side(size.height)];
    limits::check_size(size)?;
    Ok((encoding, size))
}
