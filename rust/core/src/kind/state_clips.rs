//! Which clip each state plays on a layer, and what to tell the user where that was a guess.

use std::sync::atomic::Ordering;

use super::{ControllerSpec, Kind, LayerSpec, Playback, StateSpec, States};
use crate::base::trig;
use crate::clip::{ClipSet, Heading, Mirror, Motion, Name, STATE_WORDS};

/// How many names a message lists.
const LISTED: usize = 12;

/// A state's clip, and the clips that fitted as well.
type Found = (Motion, Vec<Name>);

#[derive(Default)]
pub(super) struct StateClips {
    /// What each state plays. `None` keeps the frame.
    pub motions: Vec<Option<Motion>>,
    pub doubt: Option<Doubt>,
}

#[derive(Debug)]
pub(super) enum Doubt {
    /// Each state whose clip was one of several, with the chosen clip's name first.
    Ties(Vec<(Name, Vec<Name>)>),
    /// No name tells an idle or a move clip, so the first of several is played, and one that no state uses may be meant.
    NoneFound,
}

impl StateClips {
    pub fn find(states: &States, clips: &ClipSet) -> Self {
        let mut own: Vec<Option<Found>> = states.ranked.iter().map(|state| own_clip(state, clips)).collect();
        let moving = &mut own[states.moving.index()];
        *moving = moving.take().or_else(|| Some((clips.bare_directions()?, Vec::new())));
        let motion_of = |rank: usize| own[rank].as_ref().map(|&(motion, _)| motion);
        let known = motion_of(states.moving.index())
            .or_else(|| motion_of(states.idle.index()))
            .or_else(|| drawn(clips, "default"));
        let fallback = known.or_else(|| clips.choices().next());
        let motion = |(rank, state): (usize, &StateSpec)| match state.playback {
            Playback::Freeze => None,
            _ if rank == states.death.index() => motion_of(rank),
            _ => motion_of(rank).or(fallback),
        };
        let tie = |(state, found): (&StateSpec, &Option<Found>)| {
            let (motion, rivals) = found.as_ref().filter(|(_, rivals)| !rivals.is_empty())?;
            let names = [clips.name(*motion)].into_iter().chain(rivals).cloned().collect();
            (state.playback != Playback::Freeze).then(|| (state.name.clone(), names))
        };
        let ties: Vec<_> = states.ranked.iter().zip(&own).filter_map(tie).collect();
        let is_unused =
            |choice: Motion| own.iter().flatten().all(|&(motion, _)| clips.name(motion) != clips.name(choice));
        let doubt = match known {
            None if clips.choices().nth(1).is_some() && clips.choices().any(is_unused) => Some(Doubt::NoneFound),
            _ => (!ties.is_empty()).then_some(Doubt::Ties(ties)),
        };
        Self { motions: states.ranked.iter().enumerate().map(motion).collect(), doubt }
    }
}

/// A clip without frames is passed over, as a new `SpriteFrames` has an empty `default`.
fn drawn(clips: &ClipSet, name: &str) -> Option<Motion> {
    clips.after_prefix(name).filter(|motion| clips.clip(motion.clip).frames() > 0)
}

/// Exact names come first: the clip that the state asks for, and then its own names. Only then are words searched.
fn own_clip(state: &StateSpec, clips: &ClipSet) -> Option<Found> {
    let built_in = STATE_WORDS.iter().map(|words| words.names).find(|names| names[0] == &*state.name);
    let by_name = || built_in.unwrap_or(&[&state.name]).iter().find_map(|name| drawn(clips, name));
    let exact = clips.for_state(&state.animation).or_else(by_name).or_else(|| clips.after_prefix(&state.name));
    exact.map(|motion| (motion, Vec::new())).or_else(|| {
        let guess = clips.guess(&state.animation).or_else(|| clips.guess(&state.name))?;
        Some((guess.motion, guess.rivals))
    })
}

impl ControllerSpec {
    /// Whether the names of a layer's clips give any state a clip of its own.
    pub fn finds_a_clip(&self, layer: &LayerSpec) -> bool {
        let clips = layer.clips.with_naming(&self.naming);
        let has_own = |states: States| states.ranked.iter().any(|state| own_clip(state, &clips).is_some());
        clips.bare_directions().is_some() || States::new(self).is_ok_and(has_own)
    }
}

/// What a state shows on a unit's first layer that follows it.
pub struct StateAnimation {
    /// A clip, or the name that its directional clips share.
    pub name: Name,
    /// For directional clips: each of eight directions, its clip, and whether that is mirrored.
    pub directions: Vec<(&'static str, Name, bool)>,
}

impl Kind {
    /// `None` for an unknown state, and for one that keeps the frame.
    pub fn state_animation(&self, state: &str) -> Option<StateAnimation> {
        const DIRECTIONS: [&str; 8] = ["right", "down right", "down", "down left", "left", "up left", "up", "up right"];
        let layer = self.layers.get(self.lead).filter(|lead| lead.follows_state)?;
        let motion = layer.motions[self.state(state)?.index()]?;
        let direction = |(eighth, direction): (u8, &'static str)| {
            let heading = Heading::default().turned(trig::direction(f32::from(eighth) * std::f32::consts::FRAC_PI_4));
            let (clip, mirror) = layer.clips.facing(motion, heading);
            let is_mirrored = match mirror {
                Mirror::BySide => heading.left() != layer.faces_left,
                Mirror::Fixed(flip) => flip,
            };
            (direction, layer.clips.clip(clip).spec.name.clone(), is_mirrored && layer.can_flip)
        };
        let directions = (0..).zip(DIRECTIONS).filter(|_| motion.turns).map(direction).collect();
        Some(StateAnimation { name: layer.clips.name(motion).clone(), directions })
    }

    /// One message for all that is unsure about the states' clips, with the clips that there are and the fix.
    pub fn clip_warning(&self) -> Option<String> {
        let naming = &self.spec().controller.as_ref()?.naming;
        let following = || self.layers.iter().filter(|layer| layer.follows_state && layer.clips.clips().len() > 1);
        let first = following().next()?;
        let all_clips = || list(first.clips.choices().map(|motion| first.clips.name(motion)));
        if let Some(unknown) = naming.unknown_directions().next() {
            return Some(format!(
                "'{unknown}' in numbered_directions is no direction. Use words like 's', 'sw' or 'up'."
            ));
        }
        if !naming.prefix.is_empty() && !following().any(|layer| layer.clips.has_prefix(&naming.prefix)) {
            return Some(format!(
                "no clip begins with '{}'. The clips are {}. Correct clip_prefix.",
                naming.prefix,
                all_clips()
            ));
        }
        if following().all(|layer| matches!(layer.doubt, Some(Doubt::NoneFound))) {
            let played = self.state_animation("idle")?.name;
            return Some(format!(
                "no clip's name tells that it is for idle or move, so both play '{played}'. The clips are {}. Set \
                 idle_animation and move_animation on an AnimatorController, or rename the clips.",
                all_clips()
            ));
        }
        following().find_map(|layer| match &layer.doubt {
            Some(Doubt::Ties(ties)) => Some(describe_ties(ties)),
            _ => None,
        })
    }

    /// As [`Self::clip_warning`], but only once for the same clips, however many kinds are made of them.
    pub fn unreported_clip_warning(&self) -> Option<String> {
        let is_reported = &self.spec().layers.get(self.lead)?.clips.is_guess_reported;
        let warning = (!is_reported.load(Ordering::Relaxed)).then(|| self.clip_warning())??;
        is_reported.store(true, Ordering::Relaxed);
        Some(warning)
    }
}

fn describe_ties(ties: &[(Name, Vec<Name>)]) -> String {
    let guesses = ties.iter().map(|(state, names)| format!("{state} plays '{}' of {}", names[0], list(names.iter())));
    let property = |(state, _): &(Name, Vec<Name>)| match STATE_WORDS.iter().any(|words| words.names[0] == &**state) {
        true => format!("{state}_animation"),
        false => format!("the animation of the state '{state}'"),
    };
    format!(
        "several clips fit a state: {}. To choose, set {} on an AnimatorController, or its clip_prefix for one \
         character of several.",
        guesses.collect::<Vec<_>>().join("; "),
        ties.iter().map(property).collect::<Vec<_>>().join(", ")
    )
}

fn list<'a>(mut names: impl Iterator<Item = &'a Name>) -> String {
    let listed: Vec<String> = names.by_ref().take(LISTED).map(|name| format!("'{name}'")).collect();
    match names.count() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}
