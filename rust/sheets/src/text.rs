//! Text and numbers as people's tools save them.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Error, limits};

/// Gives a file's text, ready for a strict parser and with its lines where they were.
///
/// It may be UTF-8 or UTF-16, with or without a byte-order mark, and else is taken for Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let mut text = match encoding.decode_without_bom_handling(&bytes[mark..]).0 {
        Cow::Borrowed(text) => Cow::Borrowed(trim(text)),
        Cow::Owned(text) => Cow::Owned(trim(&text).to_owned()),
    };
    if text.trim_start().starts_with(['{', '/']) {
        let extras = json_extras(&text);
        if !extras.is_empty() {
            let mut bytes = text.into_owned().into_bytes();
            for extra in extras {
                bytes[extra].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            }
            text = Cow::Owned(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    text
}

/// The comments and trailing commas that editing by hand leaves in JSON.
fn json_extras(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut extras = Vec::new();
    let (mut at, mut comma) = (0, None);
    while at < bytes.len() && (extras.len() as u64) < limits::PARTS {
        let start = at;
        at += 1;
        match bytes[start..] {
            [b' ' | b'\t' | b'\r' | b'\n', ..] => {}
            [b'/', kind @ (b'/' | b'*'), ..] => {
                let end = if kind == b'/' { "\n" } else { "*/" };
                at = text[start + 2..].find(end).map_or(bytes.len(), |length| start + 2 + length + end.len());
                extras.push(start..at);
            }
            [b'"', ..] => {
                while at < bytes.len() && bytes[at] != b'"' {
                    at += 1 + usize::from(bytes[at] == b'\\');
                }
                (at, comma) = (at + 1, None);
            }
            [b',', ..] => comma = Some(start..at),
            [b'}' | b']', ..] => extras.extend(comma.take()),
            _ => comma = None,
        }
    }
    extras
}

/// JSON and XML start with an ASCII character, so a zero beside it gives UTF-16 away.
fn guess(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    match bytes {
        [0, 1..=127, ..] => encoding_rs::UTF_16BE,
        [1..=127, 0, ..] => encoding_rs::UTF_16LE,
        _ if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    }
}

/// Drops the padding that some tools leave at either end. Leading lines stay, so that line numbers hold.
fn trim(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a'))
}

pub fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// The nearest whole number, if a sheet could hold it.
pub fn whole(number: f64) -> Option<i32> {
    (number.abs() < 1e9).then(|| number.round() as i32)
}

pub fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" | "" => Some(false),
        _ => None,
    }
}

pub fn wrong_value(key: &str, found: &str, wanted: &str) -> Error {
    Error::new(format!("\"{key}\" is {found}, and must be {wanted}"), "Correct it, or export the sheet again")
}
