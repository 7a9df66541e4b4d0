//! Advances clips: a vector countdown over every row, and a sparse fix-up for those whose frame ran out.

use crate::events::{Listening, Signal, What};
use crate::kind::Layer;
use crate::simd::{BLOCK, mask, ones, vectorised};
use crate::table::flags::{track::*, unit};
use crate::table::{CHUNK_ROWS, Chunk, Source, Track, UnitMut};
use crate::time::{Ticks, scaled};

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
        if !watch.frames {
            step_one_frame(track, &rows.flags, layer, watch, marks);
        }
        for row in marks.iter().enumerate().flat_map(|(block, &bits)| ones(bits).map(move |row| block * BLOCK + row)) {
            let played = steady.unwrap_or_else(|| scaled(time, rows.tracks[index].speed(row)));
            UnitMut { kind, source: *source, rows, row }.catch_up(index, time, played, watch);
        }
    }
}

vectorised! {
    /// Takes the time off every ticking row, and marks those that may have left their frame or have events waiting.
    /// Says whether it marked any.
    fn count_down(track: &mut Track, time: Ticks, marks: &mut [u64]) -> bool {
        let steady = track.shared_speed().map(|speed| scaled(time, speed));
        let mut any = 0;
        for (block, marks) in marks.iter_mut().enumerate() {
            let rows = block * BLOCK..track.left.len().min((block + 1) * BLOCK);
            let mut due = [0; BLOCK];
            let tick = |due: &mut u8, left: &mut Ticks, flags: u16, played: Ticks| {
                let played = if flags & TICKING != 0 { played } else { 0 };
                *left -= played;
                *due = u8::from((*left <= 0) & (played > 0) | (played < 0) | (flags & ANNOUNCES != 0));
            };
            if let Some(played) = steady {
                let columns = track.left[rows.clone()].iter_mut().zip(&track.flags[rows]);
                due.iter_mut().zip(columns).for_each(|(due, (left, &flags))| tick(due, left, flags, played));
            } else {
                for (due, row) in due.iter_mut().zip(rows) {
                    let played = scaled(time, track.speed(row));
                    tick(due, &mut track.left[row], track.flags[row], played);
                }
            }
            *marks = mask(&due);
            any |= *marks;
        }
        any != 0
    }
}

vectorised! {
    /// The usual case, without a branch: forwards into the next frame, with nothing to report. Unmarks those rows.
    fn step_one_frame(track: &mut Track, unit_flags: &[u16], layer: &Layer, watch: Watch, marks: &mut [u64]) {
        let cels = layer.clips.cels();
        let eventful = if watch.events { &layer.eventful[..] } else { &[] };
        let rows = unit_flags.len();
        let (shown, left, flags) = (&mut track.cel[..rows], &mut track.left[..rows], &track.flags[..rows]);
        for (block, marks) in marks.iter_mut().enumerate() {
            for bit in ones(*marks) {
                let row = block * BLOCK + bit;
                let next = cels[shown[row] as usize].next;
                let then_left = left[row] + cels[next as usize].ticks;
                let ends_something = unit_flags[row] & (unit::IN_PASS | unit::SPENT | unit::DEAD) != 0;
                let wraps_quietly = (flags[row] & LOOPS != 0) & !watch.loops & !ends_something;
                let plain = (left[row] <= 0)
                    & (then_left > 0)
                    & (flags[row] & ANNOUNCES == 0)
                    & ((next > shown[row]) | wraps_quietly)
                    & (eventful.get(next as usize) != Some(&true));
                shown[row] = std::hint::select_unpredictable(plain, next, shown[row]);
                left[row] = std::hint::select_unpredictable(plain, then_left, left[row]);
                *marks ^= u64::from(plain) << bit;
            }
        }
    }
}

impl UnitMut<'_> {
    /// The general case: any distance either way, and all that there is to report on the way.
    /// `played` is the step at the layer's speed, and has already been taken off the frame's time.
    fn catch_up(&mut self, index: usize, step: Ticks, played: Ticks, watch: Watch) {
        let (layer, row) = (&self.kind.layers[index], self.row);
        let clips = &*layer.clips;
        let first_event = self.rows.events.len();
        let own = &mut self.rows.tracks[index];
        let (from, motion, time, flags) = (own.cel[row], own.motion(row, clips), own.time(row, clips), own.flags[row]);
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
        let wraps = reaches_end && loops && !(layer.follows_state && self.has(unit::SPENT));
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
        (own.cel[row], own.left[row]) = (to, left);
        if reaches_end && !wraps {
            own.flags[row] &= if loops { u16::MAX } else { !PLAYING };
            self.derive(index);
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
