//! A file system in memory, and short ways to say what a sheet holds.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use throng_sheets::{Clip, Error, Files, Options, Page, Result, Sheet, limits};

pub type Pixel = [u8; 4];
pub const CLEAR: Pixel = [0; 4];
pub const RED: Pixel = [255, 0, 0, 255];
pub const GREEN: Pixel = [0, 255, 0, 255];
pub const BLUE: Pixel = [0, 0, 255, 255];

#[derive(Default)]
pub struct Disk {
    pub files: BTreeMap<String, Vec<u8>>,
    pub touched: Vec<String>,
}

impl Disk {
    /// Holds `art/hero.png`, of 64 by 64.
    pub fn new() -> Self {
        Self::default().with("art/hero.png", png(64, 64))
    }

    pub fn with(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.to_owned(), bytes.into());
        self
    }

    pub fn open(&mut self, path: &str) -> Result<Sheet> {
        throng_sheets::open(path, None, self, &Options::default())
    }
}

impl Files for Disk {
    fn exists(&mut self, path: &str) -> bool {
        self.touched.push(path.to_owned());
        self.files.contains_key(path)
    }

    fn list(&mut self, folder: &str) -> Vec<String> {
        self.touched.push(folder.to_owned());
        self.files.keys().filter_map(|path| Some(path.strip_prefix(folder)?.split('/').next()?.to_owned())).collect()
    }

    fn is_folder(&mut self, path: &str) -> bool {
        self.files.keys().any(|file| file.strip_prefix(path).is_some_and(|rest| rest.starts_with('/')))
    }

    fn read(&mut self, path: &str, limit: u64) -> Result<Vec<u8>> {
        self.touched.push(path.to_owned());
        let bytes = self.files.get(path).ok_or_else(|| Error::new("there is no such file", "Check the path"))?;
        limits::check(bytes.len() as u64, limit, "bytes in the file")?;
        Ok(bytes.clone())
    }
}

/// A PNG as far as its size, which is all that this crate reads.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR"[..], &width.to_be_bytes(), &height.to_be_bytes(), &[8, 6, 0, 0, 0]].concat()
}

/// Opens `bytes` as `art/sheet`: with no extension, as the content must tell the format.
pub fn try_with(bytes: impl Into<Vec<u8>>, options: &Options) -> Result<Sheet> {
    throng_sheets::open("art/sheet", None, &mut Disk::new().with("art/sheet", bytes), options)
}

#[track_caller]
pub fn open(bytes: impl Into<Vec<u8>>) -> Sheet {
    try_with(bytes, &Options::default()).unwrap()
}

#[track_caller]
pub fn refused(bytes: impl Into<Vec<u8>>, words: &[&str]) {
    let error = try_with(bytes, &Options::default()).map(drop).unwrap_err().to_string();
    assert!(error.starts_with("art/sheet: ") && words.iter().all(|word| error.contains(word)), "{error}");
}

pub fn clip<'s>(sheet: &'s Sheet, name: &str) -> &'s Clip {
    sheet.clips.iter().find(|clip| clip.name == name).unwrap_or_else(|| panic!("no {name} in {}", timeline(sheet)))
}

/// Like `walk: 0 1 2, die: 3 4 once`.
pub fn timeline(sheet: &Sheet) -> String {
    let line = |clip: &Clip| {
        let frames: Vec<String> = clip.steps.iter().map(|step| step.frame.to_string()).collect();
        format!("{}: {}{}", clip.name, frames.join(" "), if clip.looped { "" } else { " once" })
    };
    sheet.clips.iter().map(line).collect::<Vec<_>>().join(", ")
}

pub fn events(clip: &Clip) -> Vec<(usize, &str)> {
    clip.events.iter().map(|event| (event.step, &*event.name)).collect()
}

/// A frame's untrimmed pixels, row by row.
pub fn picture(sheet: &Sheet, frame: usize) -> Vec<Pixel> {
    let frame = &sheet.frames[frame];
    let Page::Pixels(page) = &sheet.pages[frame.page] else { panic!("the page is still encoded") };
    let mut pixels = vec![CLEAR; (frame.size[0] * frame.size[1]) as usize];
    for y in 0..frame.region.size[1] {
        for x in 0..frame.region.size[0] {
            let from = (frame.region.at[1] + y) * page.size[0] + frame.region.at[0] + x;
            pixels[((frame.offset[1] + y) * frame.size[0] + frame.offset[0] + x) as usize] = page.pixels[from as usize];
        }
    }
    pixels
}

/// An image whose every pixel holds its own x and y.
pub fn coordinates(size: [u8; 2]) -> Vec<u8> {
    (0..size[1]).flat_map(|y| (0..size[0]).flat_map(move |x| [x, y, 0, 255])).collect()
}

/// An array of 2 by 2 frames in `hero.png`.
pub fn packed(names: &[&str]) -> Value {
    let frame = |(index, name)| json!({"filename": name, "frame": {"x": index % 32 * 2, "y": 0, "w": 2, "h": 2}});
    json!({"frames": names.iter().enumerate().map(frame).collect::<Vec<_>>(), "meta": {"image": "hero.png"}})
}

/// The same as Aseprite exports it.
pub fn tagged(names: &[&str], tags: &[(&str, usize, usize)]) -> Value {
    let mut sheet = packed(names);
    sheet["meta"]["app"] = json!("https://www.aseprite.org/");
    sheet["meta"]["frameTags"] =
        tags.iter().map(|(name, from, to)| json!({"name": name, "from": from, "to": to})).collect();
    sheet
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}
