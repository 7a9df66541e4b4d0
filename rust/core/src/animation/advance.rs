//! Advances clips: a vector countdown over every row, and a sparse fix-up for those whose frame ran out.

use crate::base::simd::{BLOCK, matching, ones, passing, vectorised};
use crate::base::time::{Ticks, scaled};
use crate::clip::Frame;
use crate::events::{Listening, Signal, What};
use crate::kind::Layer;
use crate::storage::flags::{track::*, unit};
use crate::storage::{CHUNK_ROWS, Chunk, Source, Track, UnitMut};

/// One bit per row of a chunk.
type Marks = [u64; CHUNK_ROWS / BLOCK];

/// What is wanted of a layer besides its frames.
#[derive(Clone, Copy)]
struct Watch {
    frames: bool,
    loops: bool,
    finishes: bool,
    events: bool,
}

pub(super) fn run(chunk: &mut Chunk, time: Ticks, listening: Listening) {
    let Chunk { kind, source, rows } = chunk;
    let (nodes, layers) = (*source == Source::Nodes, kind.layers.len());
    // The lead goes first: the others stop with it when the last pass ends.
    for index in (kind.lead..layers).chain(0..kind.lead) {
        let (layer, heard) = (&kind.layers[index], nodes || index == kind.lead);
        let watch = Watch {
            frames: nodes,
            loops: heard && listening.to(Signal::Looped),
            finishes: heard && listening.to(Signal::Finished),
            events: listening.to(Signal::FrameEvent) && !layer.eventful.is_empty(),
        };
        let mut marks: Marks = [0; _];
        let marks = &mut marks[..rows.len().div_ceil(BLOCK)];
        let track = &mut rows.tracks[index];
        if !count_down(track, time, marks) {
            continue;
        }
        rows.changed = true;
        let steady = track.shared_speed().map(|speed| scaled(time, speed));
        let mut noted: Marks = [0; _];
        step_one_frame(track, &rows.flags, layer, watch, marks, &mut noted);
        for (first, (&behind, noted)) in (0..).step_by(BLOCK).zip(marks.iter().zip(noted)) {
            for at in ones(behind | noted) {
                let mut unit = UnitMut { kind, source: *source, rows, row: first + at };
                if behind >> at & 1 == 0 {
                    unit.report_frame(index, watch);
                } else {
                    let played = steady.unwrap_or_else(|| scaled(time, unit.rows.tracks[index].speed(unit.row)));
                    unit.catch_up(index, time, played, watch);
                }
            }
        }
    }
}

/// Takes one time off the ticking rows of a block, and gives a bit for each row that then has none left.
#[inline(always)]
fn take_off(left: &mut [Ticks], flags: &[u16], played: Ticks) -> u64 {
    let mut spent = 0;
    for (at, (left, &flags)) in left.iter_mut().zip(flags).enumerate() {
        *left -= played & -i64::from(flags & TICKING != 0);
        spent |= u64::from(*left <= 0) << at;
    }
    spent
}

vectorised! {
    /// Takes the time off every ticking row, and marks those that may have left their frame or have events waiting.
    /// Says whether it marked any.
    fn count_down(track: &mut Track, time: Ticks, marks: &mut [u64]) -> bool {
        let steady = track.shared_speed().map(|speed| scaled(time, speed)).filter(|&played| played > 0);
        let mut any = 0;
        for (block, marks) in marks.iter_mut().enumerate() {
            let first = block * BLOCK;
            let full = track.time_left[first..].first_chunk_mut::<BLOCK>().zip(track.flags[first..].first_chunk::<BLOCK>());
            *marks = match (steady, full) {
                (Some(played), Some((left, flags))) => {
                    let unusual = flags.iter().fold(0, |all, flags| all | flags ^ TICKING) & (TICKING | ANNOUNCES);
                    if unusual == 0 {
                        take_off(left, &[TICKING; BLOCK], played)
                    } else {
                        take_off(left, flags, played) & passing(flags, |flags| flags & TICKING != 0)
                            | passing(flags, |flags| flags & ANNOUNCES != 0)
                    }
                }
                _ => (first..track.time_left.len().min(first + BLOCK)).fold(0, |marks, row| {
                    let played = if track.has(row, TICKING) { scaled(time, track.speed(row)) } else { 0 };
                    track.time_left[row] -= played;
                    let due = (track.time_left[row] <= 0) & (played > 0) | (played < 0) | track.has(row, ANNOUNCES);
                    marks | u64::from(due) << (row - first)
                }),
            };
            any |= *marks;
        }
        any != 0
    }
}

vectorised! {
    /// The usual case: forwards into the next frame, with no end of a pass to report. Unmarks those rows, and marks in
    /// `noted` the ones whose new frame is watched for.
    fn step_one_frame(
        track: &mut Track,
        unit_flags: &[u16],
        layer: &Layer,
        watch: Watch,
        marks: &mut [u64],
        noted: &mut Marks,
    ) {
        let cels = layer.clips.cels();
        let blocks = track.frame_index.chunks_mut(BLOCK).zip(track.time_left.chunks_mut(BLOCK));
        let flags = track.flags.chunks(BLOCK).zip(unit_flags.chunks(BLOCK));
        for (((shown, left), (flags, unit_flags)), (marks, noted)) in blocks.zip(flags).zip(marks.iter_mut().zip(noted)) {
            let wraps_quietly = if watch.loops {
                0
            } else {
                matching(flags, ANNOUNCES | LOOPS, LOOPS) & matching(unit_flags, unit::IN_PASS | unit::AWAITING_STATE | unit::DEAD, 0)
            };
            let (left, mut unmarked) = (&mut left[..shown.len()], *marks & wraps_quietly);
            if unmarked != *marks {
                for row in ones(*marks & !wraps_quietly & matching(flags, ANNOUNCES, 0)) {
                    unmarked |= u64::from(cels[shown[row] as usize].next > shown[row]) << row;
                }
            }
            for row in ones(unmarked) {
                let Frame { next, next_ticks, .. } = cels[shown[row] as usize];
                // One test for both: the frame has run out, and the next has not.
                if (left[row].wrapping_neg() as u64) < next_ticks as u64 {
                    (shown[row], left[row]) = (next, left[row] + next_ticks);
                } else {
                    std::hint::cold_path();
                    unmarked ^= 1 << row;
                }
            }
            *marks ^= unmarked;
            if watch.frames {
                *noted = unmarked;
            } else if watch.events {
                *noted = ones(unmarked).fold(0, |bits, row| bits | u64::from(layer.eventful[shown[row] as usize]) << row);
            }
        }
    }
}

impl UnitMut<'_> {
    /// Reports the frame that [`step_one_frame`] has brought a layer to.
    #[inline(always)]
    fn report_frame(&mut self, index: usize, watch: Watch) {
        if watch.events {
            self.announce(index, self.rows.tracks[index].frame_index[self.row], self.rows.events.len());
        }
        if watch.frames {
            self.rows.report(self.row, index, What::FrameChanged);
        }
    }

    /// The general case: any distance either way, and all that there is to report on the way.
    /// `played` is the step at the layer's speed, and has already been taken off the frame's time.
    fn catch_up(&mut self, index: usize, step: Ticks, played: Ticks, watch: Watch) {
        let (layer, row) = (&self.kind.layers[index], self.row);
        let clips = &*layer.clips;
        let first_event = self.rows.events.len();
        let own = &mut self.rows.tracks[index];
        let (from, motion, time, flags) =
            (own.frame_index[row], own.motion(row, clips), own.time(row, clips), own.flags[row]);
        if flags & ANNOUNCES != 0 {
            own.flags[row] &= !(ENTERING | ANNOUNCES);
            if watch.events {
                self.announce(index, from, first_event);
            }
        }
        let (cel, clip, forwards) = (clips.cels()[from as usize], clips.clip(motion.clip), played > 0);
        let stays = if forwards { time < cel.end } else { time > cel.end - cel.ticks };
        if stays || played == 0 || flags & TICKING == 0 {
            return;
        }

        let (reaches_end, loops) = (if forwards { time >= clip.length } else { time <= 0 }, flags & LOOPS != 0);
        if reaches_end && index == self.kind.lead {
            let beyond = if forwards { time - clip.length } else { time };
            self.end_pass(loops, scaled(step.abs(), (1.0 - beyond as f64 / played as f64).max(0.0)));
        }
        let wraps = reaches_end && loops && !(layer.follows_state && self.has(unit::AWAITING_STATE));
        let cels = clip.cels();
        let (to, left) = match (reaches_end && !wraps, forwards) {
            (true, true) => (cels.end as u32 - 1, 0),
            (true, false) => (clip.first, clips.cels()[cels.start].ticks),
            (false, true) => clips.seek(clip, time.rem_euclid(clip.length)),
            // Going backwards, a border belongs to the frame before it.
            (false, false) => {
                let (to, left) = clips.seek(clip, (time - 1).rem_euclid(clip.length));
                (to, left - 1)
            }
        };
        let own = &mut self.rows.tracks[index];
        (own.frame_index[row], own.time_left[row]) = (to, left);
        if reaches_end && !wraps {
            own.flags[row] &= if loops { u16::MAX } else { !PLAYING };
            self.update_flags(index);
        }

        if watch.events {
            let frames = i64::from(clip.frames());
            let laps = if wraps { (time - i64::from(!forwards)).div_euclid(clip.length).clamp(-2, 2) } else { 0 };
            let distance = i64::from(to) - i64::from(from) + laps * frames;
            for entered in 1..=distance.abs().min(frames) {
                let frame = (i64::from(from - clip.first) + entered * distance.signum()).rem_euclid(frames);
                self.announce(index, clip.first + frame as u32, first_event);
            }
        }
        if reaches_end && loops && watch.loops {
            self.rows.report(row, index, What::Looped(motion));
        }
        if watch.frames && (wraps || to != from) {
            self.rows.report(row, index, What::FrameChanged);
        }
        if reaches_end && !loops && watch.finishes {
            self.rows.report(row, index, What::Finished(Some(motion)));
        }
    }

    /// Reports a cel's events, but for those that this layer has reported since `first_event`.
    #[inline(always)]
    fn announce(&mut self, index: usize, cel: u32, first_event: usize) {
        let layer = &self.kind.layers[index];
        if layer.eventful[cel as usize] {
            for what in layer.events_at(cel).map(What::FrameEvent) {
                if self.rows.events[first_event..].iter().all(|earlier| earlier.what != what) {
                    self.rows.report(self.row, index, what);
                }
            }
        }
    }
}
