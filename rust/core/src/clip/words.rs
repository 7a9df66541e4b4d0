//! Splits a clip's name into words.

use std::ops::Range;

/// Words end at anything but a letter or digit, and where a capital starts a new one (`WalkUp`, `NEWalk`).
pub(super) fn words(name: &str) -> Vec<Range<usize>> {
    let letters: Vec<(usize, char)> = name.char_indices().collect();
    let mut words: Vec<Range<usize>> = Vec::new();
    for (index, &(at, letter)) in letters.iter().enumerate().filter(|(_, (_, letter))| letter.is_alphanumeric()) {
        let after_capital = index > 0 && letters[index - 1].1.is_uppercase();
        let before_small = letters.get(index + 1).is_some_and(|(_, next)| next.is_lowercase());
        let starts_word = letter.is_uppercase() && (!after_capital || before_small);
        match words.last_mut() {
            Some(word) if word.end == at && !starts_word => word.end += letter.len_utf8(),
            _ => words.push(at..at + letter.len_utf8()),
        }
    }
    words
}

/// As [`words`], but a number is a word of its own (`Attack1`).
pub(super) fn words_and_numbers(name: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    for word in words(name) {
        let mut start = word.start;
        for run in name.as_bytes()[word].chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            parts.push(start..start + run.len());
            start += run.len();
        }
    }
    parts
}

pub(super) fn is_number(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_digit())
}

/// Whether `word` is `stem`, or its plural, past or -ing form. Both are in lower case.
pub(super) fn is_form_of(word: &str, stem: &str) -> bool {
    let has_ending = |start: Option<&str>, endings: &[&str]| {
        start.and_then(|start| word.strip_prefix(start)).is_some_and(|ending| endings.contains(&ending))
    };
    let after_doubled_letter = word.strip_prefix(stem).zip(stem.chars().last());
    has_ending(Some(stem), &["", "s", "es", "ed", "ing"])
        || has_ending(stem.strip_suffix('e'), &["ed", "ing"])
        || has_ending(stem.strip_suffix("ie"), &["ying"])
        || has_ending(stem.strip_suffix('y'), &["ies", "ied"])
        || matches!(after_doubled_letter.and_then(|(ending, last)| ending.strip_prefix(last)), Some("ed" | "ing"))
}

/// The rest of `name`, if it begins with `prefix` in any letter case.
pub(super) fn strip_prefix<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = name.split_at_checked(prefix.len())?;
    same_but_for_case(start, prefix).then_some(rest)
}

pub(super) fn same_but_for_case(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
