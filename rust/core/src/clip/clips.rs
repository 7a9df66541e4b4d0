//! The timing of one `SpriteFrames`, validated and laid out flat.

use std::collections::BTreeMap;
use std::ops::Range;

use super::direction_words::{self, Direction};
use super::directional_set::DirectionalSet;
use super::{Heading, Mirror, Name};
use crate::base::limits::{self, LimitError, at_most};
use crate::base::time::{Ticks, ticks};

/// The clip of a layer that has none: nameless and without frames. Every set starts with it.
pub(crate) const NO_CLIP: u16 = 0;

/// About 27 hours, so that the longest clip's length fits [`Ticks`].
const LONGEST_FRAME: Ticks = 1 << 46;

/// A clip as authored.
#[derive(Debug, Clone, PartialEq)]
pub struct ClipSpec {
    pub name: Name,
    pub fps: f64,
    pub loops: bool,
    /// Whether, when it loops, it turns round at each end instead of starting again.
    pub ping_pong: bool,
    /// One per frame, relative to `1 / fps`.
    pub durations: Vec<f32>,
}

/// One frame of one clip. A clip without frames has one blank frame, so that a layer always has a current frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    pub(crate) ticks: Ticks,
    /// When it ends, from its clip's start.
    pub(crate) end: Ticks,
    /// The frame after it; the last one's is the first.
    pub(crate) next: u32,
    pub(crate) next_ticks: Ticks,
    pub(crate) clip: u16,
}

#[derive(Debug)]
pub struct Clip {
    pub spec: ClipSpec,
    /// The index of its first frame in the set's array.
    pub first: u32,
    pub(crate) length: Ticks,
    /// Whether it advances: it has frames, and a speed above 0.
    pub(crate) runs: bool,
    /// The directional set that it belongs to.
    pub(crate) set: Option<u16>,
}

impl Clip {
    pub fn frames(&self) -> u32 {
        self.spec.durations.len() as u32
    }

    pub(crate) fn frame_range(&self) -> Range<usize> {
        self.first as usize..(self.first + self.frames().max(1)) as usize
    }
}

/// What a layer plays: one clip or, if it `turns`, whichever clip of that clip's directional set suits the heading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Motion {
    pub clip: u16,
    pub turns: bool,
}

/// Read-only clips, sorted by name, with all their frames in one array.
#[derive(Debug)]
pub struct ClipSet {
    clips: Vec<Clip>,
    frames: Vec<Frame>,
    directional_sets: Vec<DirectionalSet>,
}

impl Default for ClipSet {
    fn default() -> Self {
        let mut set = Self { clips: Vec::new(), frames: Vec::new(), directional_sets: Vec::new() };
        set.push(ClipSpec { name: "".into(), fps: 0.0, loops: false, ping_pong: false, durations: Vec::new() });
        set
    }
}

impl ClipSet {
    /// Of clips with one name, the first is kept.
    pub fn new(mut specs: Vec<ClipSpec>) -> Result<Self, LimitError> {
        at_most(specs.len(), limits::CLIPS, LimitError::Clips)?;
        at_most(specs.iter().map(|spec| spec.durations.len()).sum(), limits::FRAMES, LimitError::Frames)?;
        specs.retain(|spec| !spec.name.is_empty());
        specs.sort_by(|a, b| a.name.cmp(&b.name));
        specs.dedup_by(|a, b| a.name == b.name);
        let mut set = Self::default();
        for spec in specs {
            set.push(spec);
        }
        set.group_by_direction();
        Ok(set)
    }

    fn push(&mut self, spec: ClipSpec) {
        let runs = spec.fps > 0.0 && !spec.durations.is_empty();
        let (first, clip) = (self.frames.len() as u32, self.clips.len() as u16);
        let durations = if spec.durations.is_empty() { &[1.0][..] } else { &spec.durations };
        // Ends are rounded, not lengths, so that rounding does not add up along the clip.
        let (mut elapsed, mut end) = (0.0, 0);
        for (frame, &duration) in (1..).zip(durations) {
            elapsed += f64::from(duration.max(0.0)) / if runs { spec.fps } else { 1.0 };
            let ticks = (ticks(elapsed) - end).clamp(1, LONGEST_FRAME);
            end += ticks;
            if ticks == LONGEST_FRAME {
                elapsed = crate::base::time::seconds(end);
            }
            self.frames.push(Frame { ticks, end, next: first + frame % durations.len() as u32, next_ticks: 0, clip });
        }
        for frame in first as usize..self.frames.len() {
            self.frames[frame].next_ticks = self.frames[self.frames[frame].next as usize].ticks;
        }
        if spec.ping_pong
            && let Some(last) = self.frames.last_mut()
        {
            // No step fits a next frame of no length, so the fast path leaves the turn to the general one.
            last.next_ticks = 0;
        }
        self.clips.push(Clip { spec, first, length: end, runs, set: None });
    }

    fn group_by_direction(&mut self) {
        let drawn = || (0u16..).zip(&self.clips).filter(|(_, clip)| clip.frames() > 0);
        let mut groups: BTreeMap<String, (Name, Vec<(Direction, u16)>)> = BTreeMap::new();
        for (index, clip) in drawn() {
            if let Some((base, direction)) = direction_words::split(&clip.spec.name) {
                let (_, members) = groups.entry(base.to_lowercase()).or_insert_with(|| (base.into(), Vec::new()));
                members.push((direction, index));
            }
        }
        for (index, clip) in drawn().filter(|(_, clip)| direction_words::split(&clip.spec.name).is_none()) {
            if let Some((name, members)) = groups.get_mut(&clip.spec.name.to_lowercase()) {
                *name = clip.spec.name.clone();
                members.push((Direction::default(), index));
            }
        }
        for (name, members) in groups.into_values() {
            for &(_, clip) in &members {
                self.clips[usize::from(clip)].set = Some(self.directional_sets.len() as u16);
            }
            self.directional_sets.push(DirectionalSet::new(name, &members));
        }
    }

    /// Every clip, by name, after [`NO_CLIP`].
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// Every frame of every clip, in the order of [`Self::clips`].
    pub fn all_frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The names that directional clips share, such as `walk` for `walk_left`.
    pub fn directional_names(&self) -> impl Iterator<Item = &Name> {
        self.directional_sets.iter().map(|set| &set.name)
    }

    /// One of the directional clips that share this name.
    pub fn first_directional(&self, name: &str) -> Option<&Name> {
        self.set(|set| set == name).map(|motion| &self.clip(motion.clip).spec.name)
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
        self.for_state(name).is_some()
    }

    #[inline]
    pub(crate) fn clip(&self, clip: u16) -> &Clip {
        &self.clips[usize::from(clip)]
    }

    #[inline]
    pub(crate) fn clip_at(&self, frame: u32) -> &Clip {
        self.clip(self.frames[frame as usize].clip)
    }

    /// The frame that shows at `time` into a clip, and how long it has left. `time` is less than the clip's length.
    pub(crate) fn seek(&self, clip: &Clip, time: Ticks) -> (u32, Ticks) {
        let frames = &self.frames[clip.frame_range()];
        let frame = frames.partition_point(|frame| frame.end <= time).min(frames.len() - 1);
        (clip.first + frame as u32, frames[frame].end - time)
    }

    /// The clip of exactly this name.
    pub(crate) fn exact(&self, name: &str) -> Option<Motion> {
        let clip = self.clips.binary_search_by(|clip| (*clip.spec.name).cmp(name)).ok()? as u16;
        (clip != NO_CLIP).then_some(Motion { clip, turns: false })
    }

    fn set(&self, matches: impl Fn(&str) -> bool) -> Option<Motion> {
        let set = self.directional_sets.iter().find(|set| matches(&set.name))?;
        Some(Motion { clip: set.facing[0].0, turns: true })
    }

    /// What `play` means by a name: that very clip, or else its directional clips.
    pub(crate) fn for_play(&self, name: &str) -> Option<Motion> {
        self.exact(name).or_else(|| self.set(|set| set == name))
    }

    /// What a state means by a name: directional clips first, and any letter case after the exact one.
    pub(crate) fn for_state(&self, name: &str) -> Option<Motion> {
        self.set(|set| set == name).or_else(|| self.exact(name)).or_else(|| {
            let folded = |name: &str| name.chars().flat_map(char::to_lowercase).collect::<Vec<char>>();
            let wanted = folded(name);
            let same = |other: &str| other.chars().flat_map(char::to_lowercase).eq(wanted.iter().copied());
            self.set(same).or_else(|| self.exact(&self.clips.iter().find(|clip| same(&clip.spec.name))?.spec.name))
        })
    }

    /// The first clip by name that has frames, with its set.
    pub(crate) fn first_drawn(&self) -> Option<Motion> {
        let (clip, found) = (0..).zip(&self.clips).find(|(_, clip)| clip.frames() > 0)?;
        Some(Motion { clip, turns: found.set.is_some() })
    }

    /// The clips that a name covers: the one of that name, and its directional ones.
    pub(crate) fn covered_by<'a>(&'a self, name: &str) -> impl Iterator<Item = (usize, &'a Clip)> + use<'a> {
        let motion = self.for_state(name);
        let set = motion.filter(|motion| motion.turns).and_then(|motion| self.clip(motion.clip).set);
        self.clips.iter().enumerate().filter(move |(index, clip)| match set {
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

    /// The name that a motion is reported by.
    pub(crate) fn name(&self, motion: Motion) -> &Name {
        self.set_of(motion).map_or(&self.clip(motion.clip).spec.name, |set| &set.name)
    }
}
