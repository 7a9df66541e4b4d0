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

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "_-.:/\\#([".contains(c)
}

pub fn split(name: &str) -> FrameName<'_> {
    let name = without_extension(name.trim());
    let inner = name.strip_suffix([')', ']']).unwrap_or(name);
    let head = inner.trim_end_matches(|c: char| c.is_ascii_digit());
    if head.len() == inner.len() {
        return FrameName { stem: name, number: None };
    }
    FrameName {
        stem: head.trim_end_matches(is_separator),
        number: Some(inner[head.len()..].parse().unwrap_or(u64::MAX)),
    }
}

/// The clips that names imply, in the order first seen, each with its frames in numeric order.
pub fn implied_clips<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(String, Vec<usize>)> {
    let written: Vec<&str> = names.collect();
    let names: Vec<FrameName> = written.iter().map(|name| split(name)).collect();
    let by_stem = group((0..names.len()).map(|frame| (names[frame].stem, frame)));
    let split_further = |(stem, frames): (&'a str, Vec<usize>)| {
        animate_symbols(&written, &frames).unwrap_or_else(|| vec![(stem, frames)])
    };
    let sorted = |(name, mut frames): (&str, Vec<usize>)| {
        frames.sort_by_key(|&frame| names[frame].number);
        (name.to_owned(), frames)
    };
    by_stem.into_iter().flat_map(split_further).map(sorted).collect()
}

/// Groups frames by name, in the order first seen.
fn group<'a>(frames: impl Iterator<Item = (&'a str, usize)>) -> Vec<(&'a str, Vec<usize>)> {
    let mut groups: Vec<(&str, Vec<usize>)> = Vec::new();
    let mut by_name = HashMap::new();
    for (name, frame) in frames {
        let index = *by_name.entry(name).or_insert(groups.len());
        if index == groups.len() {
            groups.push((name, Vec::new()));
        }
        groups[index].1.push(frame);
    }
    groups
}

/// Adobe Animate appends four digits to a symbol's name, which may end in digits itself: `crab10000` and `crab20000`
/// are the first frames of `crab1` and `crab2`. Gives those clips if `frames` are of several such symbols.
fn animate_symbols<'a>(names: &[&'a str], frames: &[usize]) -> Option<Vec<(&'a str, Vec<usize>)>> {
    let symbol_and_number = |frame: usize| {
        let name = without_extension(names[frame].trim());
        let (symbol, digits) = name.split_at_checked(name.len().checked_sub(4)?)?;
        let number: u16 = digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        Some((symbol.trim_end_matches(is_separator), number))
    };
    let symbols: Vec<_> =
        frames.iter().map(|&frame| Some((symbol_and_number(frame)?.0, frame))).collect::<Option<_>>()?;
    let clips = group(symbols.into_iter());
    // One long clip that counts past 9999 is not several.
    let counts_from_start = |(_, frames): &(&str, Vec<usize>)| {
        let mut numbers = frames.iter().filter_map(|&frame| symbol_and_number(frame)).map(|(_, number)| number);
        numbers.clone().any(|number| number <= 1) && numbers.all(|number| number < 9999)
    };
    (clips.len() > 1 && clips.iter().all(counts_from_start)).then_some(clips)
}
