//! Finds the direction words in a clip's name.

use std::ops::Range;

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
}

fn plain(word: &str) -> Option<Direction> {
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

/// One word, or two run together (`ne`, `upleft`, `southwest`).
fn direction(word: &str) -> Option<Direction> {
    let word = word.to_lowercase();
    let pair = |at: usize| {
        let (first, second) = word.split_at_checked(at)?;
        // Letters pair with letters and words with words, or `sides`, `down` + `s` and the like would count.
        ((first.len() == 1) == (second.len() == 1)).then_some(())?;
        let first = plain(first).filter(|first| word.len() > 2 || first.up.is_some())?;
        first.and(plain(second)?)
    };
    plain(&word).or_else(|| (1..word.len().min(6)).find_map(pair))
}

/// Words end at anything but a letter or digit, and where a capital starts a new one (`WalkUp`, `NEWalk`).
fn words(name: &str) -> Vec<Range<usize>> {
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

/// Splits `walk_up_left` into `walk` and its direction. Words after the name are tried before words in front of it.
pub(super) fn split(name: &str) -> Option<(&str, Direction)> {
    let words = words(name);
    let read = |words: &[Range<usize>]| {
        words.iter().try_fold(Direction::default(), |sum, word| sum.and(direction(&name[word.clone()])?))
    };
    let count = words.len();
    let sizes = [2, 1].into_iter().filter(|&size| size < count);
    let after = |size: usize| Some((&name[..words[count - size - 1].end], read(&words[count - size..])?));
    let before = |size: usize| Some((&name[words[size].start..], read(&words[..size])?));
    sizes.clone().find_map(after).or_else(|| sizes.clone().find_map(before))
}
