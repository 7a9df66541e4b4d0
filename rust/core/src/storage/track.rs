//! One layer's columns: which frame each row shows, and for how much longer.

use super::column::keep;
use super::flags::{self, track::*, unit};
use super::{Column, Pose};
use crate::base::time::{Ticks, scaled};
use crate::clip::{ClipSet, Motion};
use crate::kind::Layer;

#[derive(Debug, Clone)]
pub(crate) struct Track {
    /// The frame shown, as an index into all the frames of the layer's [`ClipSet`].
    pub frame_index: Vec<u32>,
    /// Time from now to the end of that frame, playing forwards.
    pub time_left: Vec<Ticks>,
    pub flags: Vec<u16>,
    pub speed_scale: Column<f32>,
    /// The speed given to `play`.
    pub custom_speed: Column<f32>,
    pub pose: Column<Pose>,
}

impl Track {
    pub fn new(speed_scale: f32, pose: Pose) -> Self {
        Self {
            frame_index: Vec::new(),
            time_left: Vec::new(),
            flags: Vec::new(),
            speed_scale: Column::new(speed_scale),
            custom_speed: Column::new(1.0),
            pose: Column::new(pose),
        }
    }

    #[inline(always)]
    pub fn has(&self, row: usize, bits: u16) -> bool {
        self.flags[row] & bits != 0
    }

    #[inline(always)]
    pub fn speed(&self, row: usize) -> f64 {
        f64::from(self.speed_scale.get(row)) * f64::from(self.custom_speed.get(row))
    }

    /// The speed of every row, if it is known to be one.
    pub fn shared_speed(&self) -> Option<f64> {
        self.speed_scale.uniform().and(self.custom_speed.uniform()).map(|_| self.speed(0))
    }

    #[inline]
    pub fn motion(&self, row: usize, clips: &ClipSet) -> Motion {
        Motion { clip: clips.all_frames()[self.frame_index[row] as usize].clip, turns: self.has(row, TURNS) }
    }

    /// The frame within the clip.
    pub fn frame(&self, row: usize, clips: &ClipSet) -> u32 {
        self.frame_index[row] - clips.clip_at(self.frame_index[row]).first
    }

    /// How far through its frame the row is, from 0 to 1.
    pub fn progress(&self, row: usize, clips: &ClipSet) -> f64 {
        1.0 - self.time_left[row] as f64 / clips.all_frames()[self.frame_index[row] as usize].ticks as f64
    }

    /// The time from the clip's start.
    pub fn time(&self, row: usize, clips: &ClipSet) -> Ticks {
        clips.all_frames()[self.frame_index[row] as usize].end - self.time_left[row]
    }

    /// Goes to a frame of a clip, or to its last if it has too few.
    pub fn seek_frame(&mut self, row: usize, clips: &ClipSet, clip: u16, frame: u32, progress: f64) {
        let range = clips.clip(clip).frame_range();
        let index = (range.start.saturating_add(frame as usize)).min(range.end - 1);
        self.frame_index[row] = index as u32;
        self.time_left[row] = scaled(clips.all_frames()[index].ticks, 1.0 - progress.clamp(-1000.0, 1000.0));
    }

    /// Brings the derived flags up to date. Every change of clip, of playing or of the row's flags ends with it.
    #[inline]
    pub fn update_flags(&mut self, row: usize, layer: &Layer, unit_flags: u16) {
        let clip = layer.clips.clip_at(self.frame_index[row]);
        let own = &mut self.flags[row];
        let live = *own & (PLAYING | PAUSED) == PLAYING && unit_flags & unit::DESPAWNED == 0;
        let waits = unit_flags & unit::AWAITING_STATE != 0 && layer.follows_state && self.time_left[row] == 0;
        flags::set(own, TICKING, live && clip.runs && !waits);
        flags::set(own, ANNOUNCES, live && *own & ENTERING != 0);
        flags::set(own, LOOPS, *own & FORCE_LOOP != 0 || clip.spec.loops && *own & FORCE_ONCE == 0);
        flags::set(own, BLANK, clip.frames() == 0);
    }

    /// Grows to `rows` rows, the new ones on no clip.
    pub(super) fn grow(&mut self, rows: usize) {
        self.frame_index.resize(rows, 0);
        self.time_left.resize(rows, 0);
        self.flags.resize(rows, BLANK);
    }

    /// Adds `count` copies of the last row.
    pub(super) fn repeat_last(&mut self, count: usize) {
        let last = self.frame_index.len() - 1;
        let rows = self.frame_index.len() + count;
        self.frame_index.resize(rows, self.frame_index[last]);
        self.time_left.resize(rows, self.time_left[last]);
        self.flags.resize(rows, self.flags[last]);
        self.speed_scale.fill(last + 1, count, self.speed_scale.get(last));
        self.custom_speed.fill(last + 1, count, self.custom_speed.get(last));
        self.pose.fill(last + 1, count, self.pose.get(last));
    }

    pub(super) fn keep(&mut self, rows: &[u16]) {
        keep(&mut self.frame_index, rows);
        keep(&mut self.time_left, rows);
        keep(&mut self.flags, rows);
        self.speed_scale.keep(rows);
        self.custom_speed.keep(rows);
        self.pose.keep(rows);
    }

    pub(super) fn append(&mut self, other: &Self) {
        let first = self.frame_index.len();
        let count = other.frame_index.len();
        self.frame_index.extend(&other.frame_index);
        self.time_left.extend(&other.time_left);
        self.flags.extend(&other.flags);
        self.speed_scale.append(first, &other.speed_scale, count);
        self.custom_speed.append(first, &other.custom_speed, count);
        self.pose.append(first, &other.pose, count);
    }
}
