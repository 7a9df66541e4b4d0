//! What frame names say: `run/left_07.png` is frame 7 of `run/left`.

use std::collections::HashMap;

const EXTENSIONS: [&str; 16] = [
    "png", "jpg", "jpeg", "webp", "bmp", "tga", "gif", "psd", "svg", "tif", "tiff", "swf", "ase", "aseprite", "pxo",
    "piskel",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrameName<'a> {
    pub stem: &'a str,
    pub number: Option<u64>,
}

pub fn without_extension(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) => stem,
        _ => name,
    }
}

pub fn split(name: &str) -> FrameName<'_> {
    let name = without_extension(name.trim());
    let inner = name.strip_suffix([')', ']']).unwrap_or(name);
    let head = inner.trim_end_matches(|c: char| c.is_ascii_digit());
    if head.len() == inner.len() {
        return FrameName { stem: name, number: None };
    }
    let separator = |c: char| c.is_whitespace() || "_-.:/\\#([".contains(c);
    FrameName { stem: head.trim_end_matches(separator), number: Some(inner[head.len()..].parse().unwrap_or(u64::MAX)) }
}

/// The clips that names imply, in the order first seen, each with its frames in numeric order.
pub fn implied_clips<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(String, Vec<usize>)> {
    let names: Vec<FrameName> = names.map(split).collect();
    let mut clips: Vec<(String, Vec<usize>)> = Vec::new();
    let mut by_stem = HashMap::new();
    for (frame, name) in names.iter().enumerate() {
        let clip = *by_stem.entry(name.stem).or_insert_with(|| {
            clips.push((name.stem.to_owned(), Vec::new()));
            clips.len() - 1
        });
        clips[clip].1.push(frame);
    }
    for (_, frames) in &mut clips {
        frames.sort_by_key(|&frame| names[frame].number);
    }
    clips
}
