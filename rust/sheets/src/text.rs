//! Text and numbers as people's tools save them.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::Error;

/// A file's text. A byte-order mark decides the encoding. The match names the one for files without a mark, which
/// version 0.1 opens and so must still open.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let unmarked = match bytes {
        [0, 1..=127, ..] => UTF_16BE,
        [1..=127, 0, ..] => UTF_16LE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    unmarked.decode(bytes).0
}

/// Drops the padding that some tools leave at either end. Leading blank lines stay, so that line numbers are right.
pub fn without_padding(text: &str) -> &str {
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
