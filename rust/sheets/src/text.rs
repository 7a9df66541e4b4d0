//! Text and numbers as people's tools save them.

use std::borrow::Cow;

use crate::Error;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and else Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    encoding.decode_without_bom_handling(&bytes[mark..]).0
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
pub fn trim(text: &str) -> &str {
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
