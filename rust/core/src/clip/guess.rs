//! Finds a state's clip among names as artists write them: `orc/Running`, `Attack_01`, `BF IDLE instance`.

use super::words::{is_form_of, is_number, words_and_numbers};
use super::{Motion, Name};

/// The words for the built-in states, in rising order of priority.
pub(crate) const STATE_WORDS: [StateWords; 4] = [
    StateWords { names: &["idle", "stand"], synonyms: &["rest", "wait", "breathe", "stance", "still"] },
    StateWords {
        names: &["move", "walk", "run", "fly"],
        synonyms: &["movement", "sprint", "jog", "march", "chase", "crawl", "swim", "hop", "float", "gallop", "trot"],
    },
    StateWords {
        names: &["attack"],
        synonyms: &[
            "atk",
            "attk",
            "shoot",
            "shot",
            "melee",
            "slash",
            "strike",
            "swing",
            "stab",
            "thrust",
            "bite",
            "punch",
            "smash",
            "cleave",
            "kick",
            "throw",
            "cast",
            "spellcast",
            "fire",
        ],
    },
    StateWords {
        names: &["death", "die", "dead"],
        synonyms: &["killed", "defeat", "faint", "ko", "destroy", "explode", "explosion"],
    },
];

/// Words that make a clip a special case of its action, or another action: `jump_attack`, `run_start`, `fire_hurt`.
const QUALIFIERS: [&str; 21] = [
    "jump", "fall", "air", "crouch", "duck", "wall", "climb", "roll", "dash", "carry", "lift", "hurt", "hit", "start",
    "begin", "stop", "end", "to", "turn", "effect", "fx",
];

/// Words that tools add, and that tell nothing.
const FILLERS: [&str; 10] = ["x", "px", "anim", "animation", "instance", "loop", "sheet", "strip", "spr", "sprite"];

pub(crate) struct StateWords {
    /// The state's name comes first. A clip with exactly one of these names is taken before any guess.
    pub names: &'static [&'static str],
    synonyms: &'static [&'static str],
}

impl StateWords {
    /// The place of the first of its words that `word` is a form of.
    fn rank(&self, word: &str) -> Option<usize> {
        self.names.iter().chain(self.synonyms).position(|stem| is_form_of(word, stem))
    }

    /// As [`Self::rank`], for a name run together with another word (`orcidle`). Short ones are in too many words.
    fn rank_within(&self, word: &str) -> Option<usize> {
        let is_at_an_end = |name: &&str| word.ends_with(name) || (name.len() > 3 && word.starts_with(name));
        self.names.iter().position(|name| is_at_an_end(name) && !["fly", "die", "stand"].contains(name))
    }
}

/// A clip, or a directional set, that a state could play.
#[derive(Debug, Clone)]
pub(super) struct Candidate {
    motion: Motion,
    name: Name,
    /// In lower case, without numbers and fillers.
    words: Vec<String>,
    numbers: Vec<u64>,
}

pub(crate) struct Guess {
    pub motion: Motion,
    /// Other names that fit as well, and are more than numbered variants of it.
    pub rivals: Vec<Name>,
}

/// `names` are without the controller's prefix. The words that all of them share are taken for the character's name
/// and dropped, so that `fly_hurt` is not a flight, unless no state's word would be left.
pub(super) fn candidates<'a>(names: impl Iterator<Item = (Motion, &'a Name, &'a str)>) -> Vec<Candidate> {
    let candidate = |(motion, name, text): (Motion, &Name, &str)| {
        let parts = words_and_numbers(text).into_iter().map(|word| text[word].to_lowercase());
        let (numbers, mut words): (Vec<String>, Vec<String>) = parts.partition(|word| is_number(word));
        words.retain(|word| !FILLERS.contains(&word.as_str()));
        let numbers = numbers.iter().map(|number| number.parse().unwrap_or(u64::MAX)).collect();
        Candidate { motion, name: name.clone(), words, numbers }
    };
    let mut all: Vec<Candidate> = names.map(candidate).collect();
    let mut shared = all.first().map(|first| first.words.clone()).unwrap_or_default();
    shared.retain(|word| all.iter().all(|candidate| candidate.words.contains(word)));
    let is_state_word = |word: &String| STATE_WORDS.iter().any(|state| state.rank(word).is_some());
    if all.iter().flat_map(|candidate| &candidate.words).any(|word| is_state_word(word) && !shared.contains(word)) {
        for candidate in &mut all {
            for word in &shared {
                if let Some(first) = candidate.words.iter().position(|own| own == word) {
                    candidate.words.remove(first);
                }
            }
        }
    }
    all
}

/// How well a name fits a state. The least is the best, compared field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    /// It has a qualifier, or the word of another state.
    is_special_case: bool,
    /// 0 for the state's own words, 1 for a synonym, and 2 for a word inside another.
    match_kind: u8,
    other_words: usize,
    word_rank: usize,
}

/// The best candidate for the state of this name. Of numbered variants it is the first.
pub(super) fn best(candidates: &[Candidate], state: &str) -> Option<Guess> {
    let built_in = STATE_WORDS.iter().position(|words| words.names[0] == state);
    let wanted: Vec<String> = words_and_numbers(state).into_iter().map(|word| state[word].to_lowercase()).collect();
    let misfit = |candidate: &Candidate| match built_in {
        Some(index) => misfit_of_built_in(&candidate.words, index),
        None => misfit_of_words(candidate, &wanted),
    };
    let mut fitting: Vec<(Misfit, &Candidate)> = candidates.iter().filter_map(|it| Some((misfit(it)?, it))).collect();
    fitting.sort_by(|(a_misfit, a), (b_misfit, b)| {
        (a_misfit, &a.words, &a.numbers).cmp(&(b_misfit, &b.words, &b.numbers))
    });
    let ((least, chosen), rest) = fitting.split_first()?;
    let rivals = rest.iter().filter(|(misfit, other)| misfit == least && other.words != chosen.words);
    Some(Guess { motion: chosen.motion, rivals: rivals.map(|(_, rival)| rival.name.clone()).collect() })
}

fn misfit_of_built_in(words: &[String], index: usize) -> Option<Misfit> {
    const FIRST_ACTION: usize = 2;
    let state = &STATE_WORDS[index];
    let whole_word = words.iter().filter_map(|word| state.rank(word)).min();
    let (match_kind, word_rank) = match whole_word {
        Some(rank) => (u8::from(rank >= state.names.len()), rank),
        None => (2, words.iter().filter_map(|word| state.rank_within(word)).min()?),
    };
    let has_name_of =
        |other: &StateWords| words.iter().any(|word| other.rank(word).is_some_and(|rank| rank < other.names.len()));
    let others = || STATE_WORDS.iter().enumerate().filter(|&(other, _)| other != index);
    // `run_attack` is an attack and never a run, and `fire_idle` is no attack.
    let is_ruled_out = |(other, words): (usize, &StateWords)| {
        (match_kind > 0 || other >= FIRST_ACTION.max(index)) && has_name_of(words)
    };
    let is_qualified = words.iter().any(|word| is_qualifier(word));
    if others().any(is_ruled_out) || (match_kind > 0 && is_qualified) {
        return None;
    }
    let has_other_state = others().any(|(_, other)| words.iter().any(|word| other.rank(word).is_some()));
    let other_words = words.iter().filter(|word| state.rank(word).is_none()).count();
    Some(Misfit { is_special_case: is_qualified || has_other_state, match_kind, other_words, word_rank })
}

/// For any other name, the candidate must have each of its words and numbers.
fn misfit_of_words(candidate: &Candidate, wanted: &[String]) -> Option<Misfit> {
    let has = |stem: &String| match stem.parse() {
        Ok(number) => candidate.numbers.contains(&number),
        Err(_) => candidate.words.iter().any(|word| is_form_of(word, stem)),
    };
    let others = || candidate.words.iter().filter(|word| !wanted.iter().any(|stem| is_form_of(word, stem)));
    let is_special_case = others().any(|word| is_qualifier(word));
    let misfit = Misfit { is_special_case, match_kind: 0, other_words: others().count(), word_rank: 0 };
    (!wanted.is_empty() && wanted.iter().all(has)).then_some(misfit)
}

fn is_qualifier(word: &str) -> bool {
    QUALIFIERS.iter().any(|stem| is_form_of(word, stem))
}
