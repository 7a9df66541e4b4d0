//! Advances clips: a vectorised countdown over every row, then a sparse pass over the rows whose frame ran out.

use crate::base::simd::{BLOCK, matching, ones, passing, vectorised};
use crate::base::time::{Ticks, scaled};
use crate::clip::Frame;
use crate::events::{Listening, Signal, What};
use crate::kind::Layer;
use crate::storage::flags::{track::*, unit};
use crate::storage::{CHUNK_ROWS, Chunk, Source, Track, UnitMut};

/// One bit per row of a chunk.
type RowMask = [u64; CHUNK_ROWS / BLOCK];

/// Which of a layer's events have a listener.
#[derive(Clone, Copy)]
struct Reports {
    frames: bool,
    loops: bool,
    finishes: bool,
    events: bool,
}

pub(crate) fn run(chunk: &mut Chunk, time: Ticks, listening: Listening) {
    let Chunk { kind, source, rows } = chunk;
    let nodes = *source == Source::Nodes;
    // The lead layer goes first, because the end of its clip can stop the other layers.
    for index in (kind.lead..kind.layers.len()).chain(0..kind.lead) {
        let layer = &kind.layers[index];
        let reports_ends = nodes || index == kind.lead;
        let reports = Reports {
            frames: nodes,
            loops: reports_ends && listening.to(Signal::Looped),
            finishes: reports_ends && listening.to(Signal::Finished),
            events: listening.to(Signal::FrameEvent) && !layer.has_events.is_empty(),
        };
        let mut due: RowMask = [0; _];
        let due = &mut due[..rows.len().div_ceil(BLOCK)];
        let track = &mut rows.tracks[index];
        if !count_down(track, time, due) {
            continue;
        }
        rows.changed = true;
        let shared_played = track.shared_speed().map(|speed| scaled(time, speed));
        let mut reported: RowMask = [0; _];
        step_one_frame(track, &rows.flags, layer, reports, due, &mut reported);
        for (first, (&behind, reported)) in (0..).step_by(BLOCK).zip(due.iter().zip(reported)) {
            for at in ones(behind | reported) {
                let mut unit = UnitMut { kind, source: *source, rows, row: first + at };
                if behind >> at & 1 == 0 {
                    unit.report_frame(index, reports);
                } else {
                    let played = shared_played.unwrap_or_else(|| scaled(time, unit.rows.tracks[index].speed(unit.row)));
                    unit.catch_up(index, time, played, reports);
                }
            }
        }
    }
}

/// Whether every row is ticking, and none has frame events waiting.
#[inline(always)]
fn all_only_tick(flags: &[u16]) -> bool {
    flags.iter().fold(0, |all, flags| all | flags ^ TICKING) & (TICKING | ANNOUNCES) == 0
}

/// Subtracts `played` from each ticking row of a block, and gives a bit for each row with no time left.
#[inline(always)]
fn subtract_time(left: &mut [Ticks], flags: &[u16], played: Ticks) -> u64 {
    let mut ran_out = 0;
    for (at, (left, &flags)) in left.iter_mut().zip(flags).enumerate() {
        *left -= played & -i64::from(flags & TICKING != 0);
        ran_out |= u64::from(*left <= 0) << at;
    }
    ran_out
}

vectorised! {
    /// Subtracts the time from every ticking row. Sets in `due` the rows that may have left their frame or have frame
    /// events waiting, and says whether there are any.
    fn count_down(track: &mut Track, time: Ticks, due: &mut [u64]) -> bool {
        let shared_played = track.shared_speed().map(|speed| scaled(time, speed)).filter(|&played| played > 0);
        let mut any = 0;
        for (block, due) in due.iter_mut().enumerate() {
            let first = block * BLOCK;
            let full = track.time_left[first..].first_chunk_mut::<BLOCK>().zip(track.flags[first..].first_chunk::<BLOCK>());
            *due = match (shared_played, full) {
                (Some(played), Some((left, flags))) => {
                    if all_only_tick(flags) {
                        subtract_time(left, &[TICKING; BLOCK], played)
                    } else {
                        subtract_time(left, flags, played) & passing(flags, |flags| flags & TICKING != 0)
                            | passing(flags, |flags| flags & ANNOUNCES != 0)
                    }
                }
                (Some(played), None) if all_only_tick(&track.flags[first..]) => {
                    subtract_time(&mut track.time_left[first..], &[TICKING; BLOCK], played)
                }
                _ => (first..track.time_left.len().min(first + BLOCK)).fold(0, |bits, row| {
                    let own_played = || shared_played.unwrap_or_else(|| scaled(time, track.speed(row)));
                    let played = if track.has(row, TICKING) { own_played() } else { 0 };
                    track.time_left[row] -= played;
                    let due = (track.time_left[row] <= 0) & (played > 0) | (played < 0) | track.has(row, ANNOUNCES);
                    bits | u64::from(due) << (row - first)
                }),
            };
            any |= *due;
        }
        any != 0
    }
}

vectorised! {
    /// The fast path: moves rows forwards into their next frame, where no end of a pass has to be handled. Clears those
    /// rows in `due`, and sets in `reported` the ones whose new frame has a listener.
    fn step_one_frame(
        track: &mut Track,
        unit_flags: &[u16],
        layer: &Layer,
        reports: Reports,
        due: &mut [u64],
        reported: &mut RowMask,
    ) {
        let frames = layer.clips.all_frames();
        let blocks = track.frame_index.chunks_mut(BLOCK).zip(track.time_left.chunks_mut(BLOCK));
        let flags = track.flags.chunks(BLOCK).zip(unit_flags.chunks(BLOCK));
        for (((shown, left), (flags, unit_flags)), (due, reported)) in blocks.zip(flags).zip(due.iter_mut().zip(reported)) {
            let wraps_quietly = if reports.loops {
                0
            } else {
                matching(flags, ANNOUNCES | LOOPS, LOOPS) & matching(unit_flags, unit::IN_PASS | unit::AWAITING_STATE | unit::DEAD, 0)
            };
            let left = &mut left[..shown.len()];
            let mut stepped = *due & wraps_quietly;
            if stepped != *due {
                for row in ones(*due & !wraps_quietly & matching(flags, ANNOUNCES, 0)) {
                    stepped |= u64::from(frames[shown[row] as usize].next > shown[row]) << row;
                }
            }
            for row in ones(stepped) {
                let Frame { next, next_ticks, .. } = frames[shown[row] as usize];
                // One unsigned comparison tests that this frame has run out and that the next has not.
                if (left[row].wrapping_neg() as u64) < next_ticks as u64 {
                    (shown[row], left[row]) = (next, left[row] + next_ticks);
                } else {
                    std::hint::cold_path();
                    stepped ^= 1 << row;
                }
            }
            *due ^= stepped;
            if reports.frames {
                *reported = stepped;
            } else if reports.events {
                *reported = ones(stepped).fold(0, |bits, row| bits | u64::from(layer.has_events[shown[row] as usize]) << row);
            }
        }
    }
}

impl UnitMut<'_> {
    /// Reports the frame that [`step_one_frame`] has brought a layer to.
    #[inline(always)]
    fn report_frame(&mut self, index: usize, reports: Reports) {
        if reports.events {
            self.announce(index, self.rows.tracks[index].frame_index[self.row], self.rows.events.len());
        }
        if reports.frames {
            self.rows.report(self.row, index, What::FrameChanged);
        }
    }

    /// The general path: moves a layer any distance either way, and reports all that it passes.
    /// `played` is the step at the layer's speed, and has already been subtracted from the frame's time.
    fn catch_up(&mut self, index: usize, step: Ticks, played: Ticks, reports: Reports) {
        let layer = &self.kind.layers[index];
        let row = self.row;
        let clips = &*layer.clips;
        let first_event = self.rows.events.len();
        let track = &mut self.rows.tracks[index];
        let (from, motion, time, flags) =
            (track.frame_index[row], track.motion(row, clips), track.time(row, clips), track.flags[row]);
        if flags & ANNOUNCES != 0 {
            track.flags[row] &= !(ENTERING | ANNOUNCES);
            if reports.events {
                self.announce(index, from, first_event);
            }
        }
        let frame = clips.all_frames()[from as usize];
        let clip = clips.clip(motion.clip);
        let forwards = played > 0;
        let stays = if forwards { time < frame.end } else { time > frame.end - frame.ticks };
        if stays || played == 0 || flags & TICKING == 0 {
            return;
        }

        let reaches_end = if forwards { time >= clip.length } else { time <= 0 };
        let loops = flags & LOOPS != 0;
        if reaches_end && index == self.kind.lead {
            let beyond = if forwards { time - clip.length } else { time };
            self.end_pass(loops, scaled(step.abs(), (1.0 - beyond as f64 / played as f64).max(0.0)));
        }
        let goes_on = reaches_end && loops && !(layer.follows_state && self.has(unit::AWAITING_STATE));
        let turns_round = goes_on && clip.spec.ping_pong && clip.frames() > 1;
        let wraps = goes_on && !turns_round;
        let range = clip.frame_range();
        let (to, left) = match (reaches_end && !wraps, forwards) {
            (true, true) => (range.end as u32 - 1, 0),
            (true, false) => (clip.first, clips.all_frames()[range.start].ticks),
            (false, true) => clips.seek(clip, time.rem_euclid(clip.length)),
            // Going backwards, the instant between two frames belongs to the earlier.
            (false, false) => {
                let (to, left) = clips.seek(clip, (time - 1).rem_euclid(clip.length));
                (to, left - 1)
            }
        };
        let track = &mut self.rows.tracks[index];
        (track.frame_index[row], track.time_left[row]) = (to, left);
        if reaches_end && !wraps {
            track.flags[row] &= if loops { u16::MAX } else { !PLAYING };
            self.update_flags(index);
        }

        if reports.events {
            let frames = i64::from(clip.frames());
            let laps = if wraps { (time - i64::from(!forwards)).div_euclid(clip.length).clamp(-2, 2) } else { 0 };
            let distance = i64::from(to) - i64::from(from) + laps * frames;
            for entered in 1..=distance.abs().min(frames) {
                let frame = (i64::from(from - clip.first) + entered * distance.signum()).rem_euclid(frames);
                self.announce(index, clip.first + frame as u32, first_event);
            }
        }
        if reaches_end && loops && reports.loops {
            self.rows.report(row, index, What::Looped(motion));
        }
        if reports.frames && (wraps || to != from) {
            self.rows.report(row, index, What::FrameChanged);
        }
        if reaches_end && !loops && reports.finishes {
            self.rows.report(row, index, What::Finished(Some(motion)));
        }
        if turns_round {
            self.turn_round(index, if forwards { time - clip.length } else { -time }, forwards);
            self.catch_up(index, step, -played, reports);
        }
    }

    /// Reverses a layer that is at an end of a ping-pong clip, as `AnimatedSprite2D` does, by the sign of its custom
    /// speed. The frame at that end is not shown twice: the layer is left `overshoot` beyond that frame's other edge.
    fn turn_round(&mut self, index: usize, overshoot: Ticks, was_forwards: bool) {
        let row = self.row;
        let clips = &self.kind.layers[index].clips;
        let track = &mut self.rows.tracks[index];
        let clip = clips.clip_at(track.frame_index[row]);
        let frames = &clips.all_frames()[clip.frame_range()];
        let last = frames[frames.len() - 1].ticks;
        let period = (clip.length - frames[0].ticks).saturating_add(clip.length - last);
        // One whole period is kept of a very long step, so that each frame's events are still reported.
        let overshoot = if overshoot / period > 1 { period + overshoot % period } else { overshoot };
        track.time_left[row] = if was_forwards { last + overshoot } else { -overshoot };
        track.custom_speed.set(row, -track.custom_speed.get(row));
    }

    /// Reports a frame's events, except those that this layer has reported since `first_event`.
    #[inline(always)]
    fn announce(&mut self, index: usize, frame: u32, first_event: usize) {
        let layer = &self.kind.layers[index];
        if layer.has_events[frame as usize] {
            for what in layer.events_at(frame).map(What::FrameEvent) {
                if self.rows.events[first_event..].iter().all(|earlier| earlier.what != what) {
                    self.rows.report(self.row, index, what);
                }
            }
        }
    }
}
