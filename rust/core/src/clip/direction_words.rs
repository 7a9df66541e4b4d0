//! Finds the direction in a clip's name.
//!
//! There are two readings. The strict one is sure enough for a clip by itself. The loose one takes more words, in any
//! place, and so counts only where several clips differ in nothing but them.

use std::ops::Range;

use super::words::{is_number, words, words_and_numbers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    /// The word `side`: whichever way the art looks.
    Either,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Direction {
    pub side: Option<Side>,
    pub up: Option<bool>,
}

impl Direction {
    /// A side and an up or down make a diagonal; any other pair is no direction.
    fn and(self, other: Self) -> Option<Self> {
        let clash = self.side.is_some() && other.side.is_some() || self.up.is_some() && other.up.is_some();
        (!clash).then_some(Self { side: self.side.or(other.side), up: self.up.or(other.up) })
    }

    /// The nearest of the eight directions to an angle clockwise from right, and how many degrees off that is.
    pub fn of_degrees(degrees: u32) -> (Self, u32) {
        let eighth = (degrees + 22) / 45;
        let side = match eighth % 8 {
            7 | 0 | 1 => Some(Side::Right),
            3..=5 => Some(Side::Left),
            _ => None,
        };
        let up = (!eighth.is_multiple_of(4)).then_some(eighth % 8 > 4);
        (Self { side, up }, degrees.abs_diff(eighth * 45))
    }

    /// A direction by itself: `sw`, `down left` or `135`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().parse::<u16>() {
            Ok(degrees) => Some(Self::of_degrees(degrees.into()).0),
            Err(_) => {
                Some(words(text)).filter(|words| !words.is_empty()).and_then(|words| read(text, &words, loose_word))
            }
        }
    }
}

type Vocabulary = fn(&str) -> Option<Direction>;

fn strict_word(word: &str) -> Option<Direction> {
    let (side, up) = match word {
        "up" | "back" | "north" | "n" => (None, Some(true)),
        "down" | "front" | "south" | "s" => (None, Some(false)),
        "left" | "west" | "w" => (Some(Side::Left), None),
        "right" | "east" | "e" => (Some(Side::Right), None),
        "side" => (Some(Side::Either), None),
        _ => return None,
    };
    Some(Direction { side, up })
}

fn loose_word(word: &str) -> Option<Direction> {
    strict_word(match word {
        "u" | "top" | "rear" | "upward" | "upwards" => "up",
        "d" | "bottom" | "bot" | "downward" | "downwards" => "down",
        "l" => "left",
        "r" => "right",
        "sideways" | "horizontal" | "diagonal" | "diag" => "side",
        _ => word,
    })
}

/// One word, or two run together (`ne`, `upleft`, `southwest`).
fn direction(word: &str, vocabulary: Vocabulary) -> Option<Direction> {
    let word = word.to_lowercase();
    let pair = |at: usize| {
        let (first, second) = word.split_at_checked(at)?;
        // Letters pair with letters and words with words, or `sides`, `down` + `s` and the like would count.
        ((first.len() == 1) == (second.len() == 1)).then_some(())?;
        let first = vocabulary(first).filter(|first| word.len() > 2 || first.up.is_some())?;
        first.and(vocabulary(second)?)
    };
    vocabulary(&word).or_else(|| (1..word.len().min(7)).find_map(pair))
}

fn read(name: &str, words: &[Range<usize>], vocabulary: Vocabulary) -> Option<Direction> {
    words.iter().try_fold(Direction::default(), |sum, word| sum.and(direction(&name[word.clone()], vocabulary)?))
}

/// Splits `walk_up_left` into `walk` and its direction. Words after the name are tried before words in front of it.
pub(super) fn split_strictly(name: &str) -> Option<(&str, Direction)> {
    let words = words(name);
    let read = |words: &[Range<usize>]| read(name, words, strict_word);
    let count = words.len();
    let sizes = [2, 1].into_iter().filter(|&size| size < count);
    let after = |size: usize| Some((&name[..words[count - size - 1].end], read(&words[count - size..])?));
    let before = |size: usize| Some((&name[words[size].start..], read(&words[..size])?));
    sizes.clone().find_map(after).or_else(|| sizes.clone().find_map(before))
}

/// Splits `hero-left-walk` into `hero-walk` and its direction. Words at the end are tried first, then those at the
/// start, and then the rest from the end. Where they come twice, as in `run-up/run-up`, both go.
pub(super) fn split_loosely(name: &str) -> Option<(String, Direction)> {
    let words: Vec<Range<usize>> = words_and_numbers(name).into_iter().flat_map(|word| detach(name, word)).collect();
    let count = words.len();
    let sizes = || [2, 1].into_iter().filter(move |&size| size <= count);
    let at_ends = sizes().map(|size| count - size..count).chain(sizes().map(|size| 0..size));
    let inside = (1..count).rev().flat_map(|end| sizes().filter_map(move |size| Some(end.checked_sub(size)?..end)));
    let (found, direction) =
        at_ends.chain(inside).find_map(|run| Some((run.clone(), read(name, &words[run], loose_word)?)))?;
    let is_found = |word: &Range<usize>| words[found.clone()].iter().any(|own| name[own.clone()] == name[word.clone()]);
    Some((without(name, &words, is_found), direction))
}

/// Splits a direction from the end of a word that runs on into it, as in `walkleft`.
fn detach(name: &str, word: Range<usize>) -> Vec<Range<usize>> {
    const SHORTEST_HEAD: usize = 3;
    const LONGEST_DIRECTION: usize = "bottomright".len();
    let is_direction = |from: usize| name.get(from..word.end).is_some_and(|end| direction(end, loose_word).is_some());
    let first_cut = (word.start + SHORTEST_HEAD).max(word.end.saturating_sub(LONGEST_DIRECTION));
    let is_spelled_out =
        |from: usize| word.end - from > 2 || name.get(from..word.end).is_some_and(|end| end.eq_ignore_ascii_case("up"));
    match (first_cut..word.end).find(|&from| is_spelled_out(from) && is_direction(from)) {
        Some(cut) if !is_direction(word.start) => vec![word.start..cut, cut..word.end],
        _ => vec![word],
    }
}

/// Splits `walk_45` into `walk` and 45, at its last number that is no part of a size such as `32x32`.
pub(super) fn split_number(name: &str) -> Option<(String, u32)> {
    let words = words_and_numbers(name);
    let is_times = |index: usize| {
        let is_number_at = |index: usize| words.get(index).is_some_and(|word| is_number(&name[word.clone()]));
        words.get(index).is_some_and(|word| name[word.clone()].eq_ignore_ascii_case("x"))
            && is_number_at(index.wrapping_sub(1))
            && is_number_at(index + 1)
    };
    let number = |index: usize| {
        let is_size = is_times(index.wrapping_sub(1)) || is_times(index + 1);
        Some((index, name[words[index].clone()].parse::<u16>().ok().filter(|_| !is_size)?))
    };
    let (index, number) = (0..words.len()).rev().find_map(number)?;
    Some((without(name, &words, |word| *word == words[index]), number.into()))
}

/// `name` without some of its `words`, each with the separator before it.
fn without(name: &str, words: &[Range<usize>], is_dropped: impl Fn(&Range<usize>) -> bool) -> String {
    let mut rest = String::new();
    for (index, word) in words.iter().enumerate().filter(|(_, word)| !is_dropped(word)) {
        let start = match index {
            0 => 0,
            _ if rest.is_empty() => word.start,
            _ => words[index - 1].end,
        };
        let end = if index + 1 == words.len() { name.len() } else { word.end };
        rest.push_str(&name[start..end]);
    }
    rest
}
