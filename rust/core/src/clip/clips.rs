//! The timing of one `SpriteFrames`, validated and laid out flat.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use super::direction_words::Direction;
use super::directional_set::DirectionalSet;
use super::guess::Candidate;
use super::{Name, Naming, grouping};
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

#[derive(Debug, Clone)]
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

/// Read-only clips, sorted by name, with all their frames in one array.
#[derive(Debug)]
pub struct ClipSet {
    clips: Vec<Clip>,
    frames: Vec<Frame>,
    pub(super) directional_sets: Vec<DirectionalSet>,
    /// See [`Naming::prefix`].
    pub(super) prefix: Name,
    /// Made when a name is first looked up by its words.
    pub(super) candidates: OnceLock<Vec<Candidate>>,
    /// Whether the user has been told of a guess among these clips.
    pub(crate) is_guess_reported: AtomicBool,
}

impl Default for ClipSet {
    fn default() -> Self {
        let mut set = Self::ungrouped(Vec::new(), Vec::new(), Name::default());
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
        set.group_by_direction(&[]);
        Ok(set)
    }

    fn ungrouped(clips: Vec<Clip>, frames: Vec<Frame>, prefix: Name) -> Self {
        let directional_sets = Vec::new();
        Self { clips, frames, directional_sets, prefix, candidates: OnceLock::new(), is_guess_reported: false.into() }
    }

    /// The same clips and frames, with their names read as a controller asks. A prefix that no clip has is ignored.
    pub fn with_naming(&self, naming: &Naming) -> Self {
        let clips = self.clips.iter().map(|clip| Clip { set: None, ..clip.clone() }).collect();
        let prefix = if self.has_prefix(&naming.prefix) { naming.prefix.clone() } else { Name::default() };
        let mut set = Self::ungrouped(clips, self.frames.clone(), prefix);
        let numbered: Vec<_> = naming.numbered_directions.iter().map(|text| Direction::parse(text)).collect();
        set.group_by_direction(&numbered);
        set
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

    fn group_by_direction(&mut self, numbered: &[Option<Direction>]) {
        let names: Vec<(u16, &Name)> = self.drawn().map(|(index, clip)| (index, &clip.spec.name)).collect();
        let grouping = grouping::group(&names, numbered);
        for (clip, set) in grouping.members {
            self.clips[usize::from(clip)].set = Some(set);
        }
        self.directional_sets = grouping.sets;
    }

    /// The clips that have frames, with their indices.
    pub(super) fn drawn(&self) -> impl Iterator<Item = (u16, &Clip)> {
        (0..).zip(&self.clips).filter(|(_, clip)| clip.frames() > 0)
    }

    /// Every clip, by name, after [`NO_CLIP`].
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// Every frame of every clip, in the order of [`Self::clips`].
    pub fn all_frames(&self) -> &[Frame] {
        &self.frames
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
}
