//! One layer's columns: which frame each row shows, and for how much longer.

use super::column::keep;
use super::flags::{self, track::*, unit};
use super::{Column, Pose};
use crate::base::time::{Ticks, scaled};
use crate::clip::{ClipSet, Motion};
use crate::kind::Layer;

#[derive(Debug, Clone)]
pub(crate) struct Track {
    pub cel: Vec<u32>,
    /// Time from now to the cel's forward end.
    pub left: Vec<Ticks>,
    pub flags: Vec<u16>,
    pub speed_scale: Column<f32>,
    /// The speed given to `play`.
    pub custom_speed: Column<f32>,
    pub pose: Column<Pose>,
}

impl Track {
    pub fn new(speed_scale: f32, pose: Pose) -> Self {
        Self {
            cel: Vec::new(),
            left: Vec::new(),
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
        Motion { clip: clips.cels()[self.cel[row] as usize].clip, turns: self.has(row, TURNS) }
    }

    /// The frame within the clip.
    pub fn frame(&self, row: usize, clips: &ClipSet) -> u32 {
        self.cel[row] - clips.clip_at(self.cel[row]).first
    }

    /// How far through its frame the row is, from 0 to 1.
    pub fn progress(&self, row: usize, clips: &ClipSet) -> f64 {
        1.0 - self.left[row] as f64 / clips.cels()[self.cel[row] as usize].ticks as f64
    }

    /// The time from the clip's start.
    pub fn time(&self, row: usize, clips: &ClipSet) -> Ticks {
        clips.cels()[self.cel[row] as usize].end - self.left[row]
    }

    /// Stands on a frame of a clip, or on its last if it has too few.
    pub fn place(&mut self, row: usize, clips: &ClipSet, clip: u16, frame: u32, progress: f64) {
        let cels = clips.clip(clip).cels();
        let cel = (cels.start.saturating_add(frame as usize)).min(cels.end - 1);
        self.cel[row] = cel as u32;
        self.left[row] = scaled(clips.cels()[cel].ticks, 1.0 - progress.clamp(-1000.0, 1000.0));
    }

    /// Brings the derived flags up to date. Every change of clip, of playing or of the row's flags ends with it.
    #[inline]
    pub fn derive(&mut self, row: usize, layer: &Layer, unit_flags: u16) {
        let clip = layer.clips.clip_at(self.cel[row]);
        let own = &mut self.flags[row];
        let live = *own & (PLAYING | PAUSED) == PLAYING && unit_flags & unit::DESPAWNED == 0;
        let waits = unit_flags & unit::AWAITING_STATE != 0 && layer.follows_state && self.left[row] == 0;
        flags::set(own, TICKING, live && clip.runs && !waits);
        flags::set(own, ANNOUNCES, live && *own & ENTERING != 0);
        flags::set(own, LOOPS, *own & FORCE_LOOP != 0 || clip.spec.loops && *own & FORCE_ONCE == 0);
        flags::set(own, BLANK, clip.frames() == 0);
    }

    /// Grows to `rows` rows, the new ones on no clip.
    pub fn grow(&mut self, rows: usize) {
        self.cel.resize(rows, 0);
        self.left.resize(rows, 0);
        self.flags.resize(rows, BLANK);
    }

    /// Adds `count` copies of the last row.
    pub fn repeat_last(&mut self, count: usize) {
        let (last, rows) = (self.cel.len() - 1, self.cel.len() + count);
        self.cel.resize(rows, self.cel[last]);
        self.left.resize(rows, self.left[last]);
        self.flags.resize(rows, self.flags[last]);
        self.speed_scale.fill(last + 1, count, self.speed_scale.get(last));
        self.custom_speed.fill(last + 1, count, self.custom_speed.get(last));
        self.pose.fill(last + 1, count, self.pose.get(last));
    }

    pub fn keep(&mut self, rows: &[u16]) {
        keep(&mut self.cel, rows);
        keep(&mut self.left, rows);
        keep(&mut self.flags, rows);
        self.speed_scale.keep(rows);
        self.custom_speed.keep(rows);
        self.pose.keep(rows);
    }

    pub fn append(&mut self, other: &Self) {
        let (first, count) = (self.cel.len(), other.cel.len());
        self.cel.extend(&other.cel);
        self.left.extend(&other.left);
        self.flags.extend(&other.flags);
        self.speed_scale.append(first, &other.speed_scale, count);
        self.custom_speed.append(first, &other.custom_speed, count);
        self.pose.append(first, &other.pose, count);
    }
}
