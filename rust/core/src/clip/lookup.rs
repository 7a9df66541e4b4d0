//! What a name means in a [`ClipSet`]: one clip, or a directional set.

use super::direction_words::Direction;
use super::directional_set::DirectionalSet;
use super::guess::{self, Candidate, Guess};
use super::words::{same_but_for_case, strip_prefix};
use super::{Clip, ClipSet, Heading, Mirror, NO_CLIP, Name};

/// What a layer plays: one clip or, if it `turns`, whichever clip of that clip's directional set suits the heading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Motion {
    pub clip: u16,
    pub turns: bool,
}

/// How a controller reads the names of clips.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Naming {
    /// Only the clips whose names begin with this, in any letter case, are found for states.
    pub prefix: Name,
    /// The direction that each number in a name stands for, such as `sw`.
    pub numbered_directions: Vec<Name>,
}

impl Naming {
    /// The entries of `numbered_directions` that are neither blank nor a direction.
    pub fn unknown_directions(&self) -> impl Iterator<Item = &Name> {
        self.numbered_directions.iter().filter(|text| !text.trim().is_empty() && Direction::parse(text).is_none())
    }
}

impl ClipSet {
    /// The names that directional clips share, such as `walk` for `walk_left`.
    pub fn directional_names(&self) -> impl Iterator<Item = &Name> {
        self.directional_sets.iter().map(|set| &set.name).filter(|name| !name.is_empty())
    }

    /// One of the directional clips that share this name.
    pub fn first_directional(&self, name: &str) -> Option<&Name> {
        self.directional(|own| own == name).map(|motion| &self.clip(motion.clip).spec.name)
    }

    /// The highest frame among the clips that a state's or an event's name covers.
    pub fn last_frame(&self, name: &str) -> Option<u32> {
        self.covered_by(name).map(|(_, clip)| clip.frames()).max()?.checked_sub(1)
    }

    /// Whether there is a clip of exactly this name.
    pub fn has(&self, name: &str) -> bool {
        self.exact(name).is_some()
    }

    /// Whether a state or an event that names this finds a clip.
    pub fn answers_to(&self, name: &str) -> bool {
        self.covered_by(name).next().is_some()
    }

    /// Whether the name of some clip with frames begins with `prefix`, in any letter case.
    pub(crate) fn has_prefix(&self, prefix: &str) -> bool {
        self.drawn().any(|(_, clip)| strip_prefix(&clip.spec.name, prefix).is_some())
    }

    /// The clip of exactly this name.
    pub(crate) fn exact(&self, name: &str) -> Option<Motion> {
        let clip = self.clips().binary_search_by(|clip| (*clip.spec.name).cmp(name)).ok()? as u16;
        (clip != NO_CLIP).then_some(Motion { clip, turns: false })
    }

    fn directional(&self, matches: impl Fn(&str) -> bool) -> Option<Motion> {
        let mut named = self.directional_sets.iter().filter(|set| !set.name.is_empty());
        let set = named.find(|set| matches(&set.name))?;
        Some(set.motion())
    }

    /// The set that a name from [`DirectionalSet::aliases`] stands for.
    fn aliased(&self, matches: impl Fn(&str) -> bool) -> Option<Motion> {
        self.directional_sets
            .iter()
            .find(|set| set.aliases.iter().any(|alias| matches(alias)))
            .map(DirectionalSet::motion)
    }

    /// What `play` means by a name: that very clip, or else its directional clips, or else the same after the prefix.
    pub(crate) fn for_play(&self, name: &str) -> Option<Motion> {
        let is_named = |own: &str| own == name;
        let as_written = self.exact(name).or_else(|| self.directional(is_named)).or_else(|| self.aliased(is_named));
        as_written.or_else(|| self.after_prefix(name).filter(|_| !self.prefix.is_empty()))
    }

    /// What a state or an event means by a clip's name, which it may give with or without the prefix.
    pub(crate) fn for_state(&self, name: &str) -> Option<Motion> {
        self.after_prefix(name).or_else(|| self.as_written(name).filter(|_| !self.prefix.is_empty()))
    }

    /// The clip or set whose name is the prefix and then `name`.
    pub(crate) fn after_prefix(&self, name: &str) -> Option<Motion> {
        match (self.prefix.is_empty(), name.is_empty()) {
            (_, true) => None,
            (true, _) => self.as_written(name),
            (false, _) => self.as_written(&format!("{}{name}", self.prefix)),
        }
    }

    /// Directional clips first, and any letter case after the exact one.
    fn as_written(&self, name: &str) -> Option<Motion> {
        let is_alike = |own: &str| same_but_for_case(own, name);
        (self.directional(|own| own == name).or_else(|| self.exact(name)))
            .or_else(|| self.directional(is_alike))
            .or_else(|| self.exact(&self.clips().iter().find(|clip| is_alike(&clip.spec.name))?.spec.name))
            .or_else(|| self.aliased(is_alike))
    }

    /// The clip whose words best fit a state's name, where no clip has that very name.
    pub(crate) fn guess(&self, state: &str) -> Option<Guess> {
        guess::best(self.candidates.get_or_init(|| self.find_candidates()), state)
    }

    fn find_candidates(&self) -> Vec<Candidate> {
        let with_text = |motion: Motion| {
            let name = self.name(motion);
            (motion, name, strip_prefix(name, &self.prefix).unwrap_or(name))
        };
        guess::candidates(self.choices().map(with_text))
    }

    /// Each directional set and each other clip with frames that has the prefix, in the order of the clips' names.
    pub(crate) fn choices(&self) -> impl Iterator<Item = Motion> {
        let mut is_listed = vec![false; self.directional_sets.len()];
        let prefixed = self.drawn().filter(|(_, clip)| strip_prefix(&clip.spec.name, &self.prefix).is_some());
        prefixed
            .filter(move |(_, clip)| {
                clip.set.is_none_or(|set| !std::mem::replace(&mut is_listed[usize::from(set)], true))
            })
            .map(|(index, clip)| Motion { clip: index, turns: clip.set.is_some() })
    }

    /// The clips named only `up`, `left` and so on, with or without the prefix.
    pub(crate) fn bare_directions(&self) -> Option<Motion> {
        let character = self.prefix.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        self.directional_sets.iter().find(|set| same_but_for_case(&set.name, character)).map(DirectionalSet::motion)
    }

    /// The clips that a name covers: the one that it means, and that one's directional clips.
    pub(crate) fn covered_by<'a>(&'a self, name: &str) -> impl Iterator<Item = (usize, &'a Clip)> + use<'a> {
        let motion = self.for_state(name).or_else(|| Some(self.guess(name)?.motion));
        let set = motion.filter(|motion| motion.turns).and_then(|motion| self.clip(motion.clip).set);
        self.clips().iter().enumerate().filter(move |(index, clip)| match set {
            Some(_) => clip.set == set,
            None => motion.is_some_and(|motion| usize::from(motion.clip) == *index),
        })
    }

    fn set_of(&self, motion: Motion) -> Option<&DirectionalSet> {
        self.clip(motion.clip).set.filter(|_| motion.turns).map(|set| &self.directional_sets[usize::from(set)])
    }

    /// The clip and flip that show a motion at a heading.
    #[inline]
    pub(crate) fn facing(&self, motion: Motion, heading: Heading) -> (u16, Mirror) {
        let by_heading = |set: &DirectionalSet| set.facing[usize::from(heading.0) % Heading::COUNT];
        self.set_of(motion).map_or((motion.clip, Mirror::BySide), by_heading)
    }

    /// The name that a motion is reported by. Clips named only by their directions go by the one that faces down.
    pub(crate) fn name(&self, motion: Motion) -> &Name {
        match self.set_of(motion) {
            Some(set) if set.name.is_empty() => &self.clip(set.motion().clip).spec.name,
            Some(set) => &set.name,
            None => &self.clip(motion.clip).spec.name,
        }
    }
}
