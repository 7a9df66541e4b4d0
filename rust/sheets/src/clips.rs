//! Writes tags out as plain clips.

use std::collections::{HashMap, HashSet};

use crate::draft::{Playback, Tag};
use crate::limits::{self, Budget};
use crate::options::Patterns;
use crate::{Clip, Event, Frame, Options, Pivot, Result, Step};

/// `fps` is the speed of frames that have no duration.
pub fn build(
    tags: &[Tag],
    frames: &[Frame],
    fps: f64,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip>> {
    let (mut looping, mut once) = (Patterns::new(&options.looping), Patterns::new(&options.once));
    let (mut step_budget, mut event_budget) = (Budget::steps(), Budget::new(limits::STEPS, "events"));
    let mut clips = Vec::with_capacity(tags.len());
    for (tag, name) in tags.iter().zip(unique_names(tags)) {
        let mut playback = tag.playback;
        let looped = match (looping.best_match(&name), once.best_match(&name)) {
            (None, None) => playback.repeat == 0,
            (looping, once) => looping > once,
        };
        if !looped && playback.repeat == 0 {
            playback.repeat = if playback.ping_pong { 2 } else { 1 };
        }
        let in_tag = |error: crate::Error| error.at(format_args!("tag \"{}\"", tag.name));
        let order = unroll(&tag.frames, playback, &mut step_budget).map_err(in_tag)?;
        event_budget.spend(order.iter().map(|&frame| frames[frame].events.len() as u64).sum()).map_err(in_tag)?;
        let (fps, steps) = timing(&order, frames, fps);
        let pivots = pivots(&order, frames, options.pivot);
        clips.push(Clip { name, fps, looped, steps, pivots, events: events(&order, frames) });
    }
    warnings.extend(looping.warnings("clip").chain(once.warnings("clip")));
    Ok(clips)
}

/// The first tag of a name keeps it. Later ones get `_2`, `_3` and so on, passing over names that are taken.
fn unique_names(tags: &[Tag]) -> Vec<String> {
    let written: HashSet<&str> = tags.iter().map(|tag| tag.name.as_str()).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut names = Vec::with_capacity(tags.len());
    for tag in tags {
        let count = counts.entry(&tag.name).or_default();
        names.push(loop {
            *count += 1;
            if *count == 1 {
                break tag.name.clone();
            }
            let name = format!("{}_{count}", tag.name);
            if !written.contains(name.as_str()) {
                break name;
            }
        });
    }
    names
}

fn unroll(frames: &[usize], playback: Playback, budget: &mut Budget) -> Result<Vec<usize>> {
    let (len, passes) = (frames.len() as u64, u64::from(playback.repeat));
    // A ping-pong shows the frame on which it turns only once.
    let (period, total) = match (playback.ping_pong, passes) {
        (false, _) => (len, len * passes.max(1)),
        (true, _) if len == 1 => (1, 1),
        (true, 0) => (2 * len - 2, 2 * len - 2),
        (true, _) => (2 * len - 2, 1 + passes * (len - 1)),
    };
    budget.spend(total)?;
    let frame_at = |step: u64| {
        let phase = step % period;
        let index = if phase < len { phase } else { period - phase };
        frames[if playback.reverse { len - 1 - index } else { index } as usize]
    };
    Ok((0..total).map(frame_at).collect())
}

/// The shortest frame sets the speed, so that even clips have a duration of 1 throughout.
fn timing(order: &[usize], frames: &[Frame], fps: f64) -> (f64, Vec<Step>) {
    let untimed = 1000.0 / fps;
    let millis = |frame: usize| frames[frame].millis.unwrap_or(untimed);
    let shortest = order.iter().map(|&frame| millis(frame)).fold(f64::INFINITY, f64::min);
    let steps = order.iter().map(|&frame| Step { frame, duration: (millis(frame) / shortest) as f32 }).collect();
    (if shortest == untimed { fps } else { 1000.0 / shortest }, steps)
}

/// A frame with no pivot takes the one before it: Starling sheets give only the first frame one.
fn pivots(order: &[usize], frames: &[Frame], choice: Pivot) -> Vec<[f32; 2]> {
    let shown = order.iter().map(|&frame| &frames[frame]);
    match choice {
        Pivot::None => Vec::new(),
        Pivot::Pixels(pivot) => vec![pivot; order.len()],
        Pivot::Fraction([x, y]) => shown.map(|frame| [x * frame.size[0] as f32, y * frame.size[1] as f32]).collect(),
        Pivot::FromFile => {
            let Some(first) = shown.clone().find_map(|frame| frame.pivot) else { return Vec::new() };
            let carry = |last: &mut [f32; 2], frame: &Frame| {
                *last = frame.pivot.unwrap_or(*last);
                Some(*last)
            };
            shown.scan(first, carry).collect()
        }
    }
}

fn events(order: &[usize], frames: &[Frame]) -> Vec<Event> {
    let of_step = |(step, &frame): (usize, &usize)| {
        frames[frame].events.iter().map(move |name| Event { step, name: name.clone() })
    };
    order.iter().enumerate().flat_map(of_step).collect()
}
