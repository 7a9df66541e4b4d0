//! Finds the frames that an exported tag means.
//!
//! Aseprite writes a tag's `from` and `to` as they are in its own sprite, even when the sheet holds several sprites or
//! leaves frames out. Only the frames' names tell what happened.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::draft::{Draft, Span};
use crate::names::{self, FrameName};
use crate::{Frame, Result, limits};

/// Past this many pairs of a tag and a run of frames, names are not searched.
const MOST_PAIRS: usize = 1 << 20;

/// After Ignore Empty, the frames' numbers have gaps and the tags run past the end. Gives the timeline with blank
/// frames in those gaps.
pub fn restore_empty_frames(spans: &[Span], frames: &[usize], draft: &mut Draft) -> Result<Option<Vec<usize>>> {
    let names: Vec<FrameName> = frames.iter().map(|&frame| names::split(&draft.frames[frame].name)).collect();
    let Some(numbers) = names.iter().map(|name| name.number).collect::<Option<Vec<u64>>>() else { return Ok(None) };
    let (Some(end), Some(&last)) = (spans.iter().map(|span| span.to).max(), numbers.last()) else { return Ok(None) };
    let one_sprite = names.windows(2).all(|pair| pair[0].stem == pair[1].stem && pair[0].number < pair[1].number);
    let has_gaps = one_sprite && last - numbers[0] >= numbers.len() as u64;
    if !has_gaps || end < frames.len() || end as u64 > last || last >= limits::FRAMES {
        return Ok(None);
    }
    let mut timeline = Vec::new();
    for (&frame, number) in frames.iter().zip(numbers) {
        while (timeline.len() as u64) < number {
            let Frame { size, millis, page, .. } = draft.frames[frame];
            timeline.push(draft.frames.len());
            draft.add_frame(Frame { size, millis, page, ..Frame::default() })?;
        }
        timeline.push(frame);
    }
    Ok(Some(timeline))
}

/// Neighbouring frames with one stem and rising numbers: a sprite, or a tag if the names hold tags.
struct Run<'a> {
    stem: &'a str,
    first_number: Option<u64>,
    frames: Range<usize>,
}

/// Makes `from` and `to` count from the start of the sheet. Tags that the names say nothing about stay as they are.
pub fn locate(spans: &mut [Span], names: &[&str]) {
    let runs = runs(names);
    if runs.len() * spans.len() > MOST_PAIRS || spans.iter().any(|span| span.from > span.to) {
        return;
    }
    if !by_tag_names(spans, &runs) {
        by_sprites(spans, &runs);
    }
}

fn runs<'a>(names: &[&'a str]) -> Vec<Run<'a>> {
    let mut runs: Vec<Run> = Vec::new();
    let mut last_number = None;
    for (index, name) in names.iter().enumerate() {
        let FrameName { stem, number } = names::split(name);
        match runs.last_mut() {
            Some(run) if run.stem == stem && (number > last_number || number.is_none()) => run.frames.end += 1,
            _ => runs.push(Run { stem, first_number: number, frames: index..index + 1 }),
        }
        last_number = number;
    }
    runs
}

/// Splits tags where a new sprite must start, as one sprite's are sorted by `from`, and then longest first.
fn per_sprite(spans: &mut [Span]) -> impl Iterator<Item = &mut [Span]> {
    spans.chunk_by_mut(|a, b| a.from < b.from || (a.from == b.from && a.to > b.to))
}

fn shift(span: &mut Span, start: usize) {
    (span.from, span.to) = (start, start + span.to - span.from);
}

/// Whether `part` is all of `text`, or its end after a separator.
fn ends_with_word(text: &str, part: &str) -> bool {
    !part.is_empty() && text.strip_suffix(part).is_some_and(|head| !head.ends_with(char::is_alphanumeric))
}

/// Names like `hero #walk 0` give each tag a run of its own length. Tags that only enclose others have none, and move
/// with their neighbours. Gives whether any name held a tag.
fn by_tag_names(spans: &mut [Span], runs: &[Run]) -> bool {
    let mut taken = HashSet::new();
    let mut any = false;
    for group in per_sprite(spans) {
        let mut moves = HashMap::new();
        for (index, span) in group.iter().enumerate() {
            let named = runs.iter().filter(|run| ends_with_word(run.stem, &span.name));
            let overlaps = |run: &Run| run.frames.start <= span.to && span.from < run.frames.end;
            let fits = named.clone().filter(|run| run.frames.len() == span.to - span.from + 1);
            let free = fits.filter(|run| !taken.contains(&run.frames.start));
            let best = free.min_by_key(|run| (run.frames.start != span.from, run.stem != span.name));
            if let Some(run) = best {
                taken.insert(run.frames.start);
                moves.insert(index, run.frames.start as isize - span.from as isize);
            } else if named.clone().any(overlaps) {
                moves.insert(index, 0);
            }
        }
        let Some(mut distance) = moves.keys().min().map(|first| moves[first]) else { continue };
        any = true;
        for (index, span) in group.iter_mut().enumerate() {
            distance = moves.get(&index).copied().unwrap_or(distance);
            shift(span, span.from.checked_add_signed(distance).unwrap_or(span.from));
        }
    }
    any
}

/// Names like `hero 0`, `hero 1`, `bat 0` give each sprite a run. Tags are dealt to the sprites in order.
fn by_sprites(spans: &mut [Span], runs: &[Run]) {
    let stems: HashSet<&str> = runs.iter().map(|run| run.stem).collect();
    if runs.len() < 2 || stems.len() < runs.len() || runs.iter().any(|run| run.first_number > Some(1)) {
        return;
    }
    let titled = |span: &Span| {
        let starts = |run: &&Run| {
            !run.stem.is_empty()
                && span.name.strip_prefix(run.stem).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        runs.iter().filter(starts).max_by_key(|run| run.stem.len()).filter(|run| span.to < run.frames.len())
    };
    if let Some(sprites) = spans.iter().map(titled).collect::<Option<Vec<&Run>>>() {
        spans.iter_mut().zip(sprites).for_each(|(span, sprite)| shift(span, sprite.frames.start + span.from));
        return;
    }

    let lengths: Vec<usize> = runs.iter().map(|run| run.frames.len()).collect();
    for (sprite, tags) in runs.iter().zip(deal(spans, &lengths).unwrap_or_default()) {
        spans[tags].iter_mut().for_each(|span| shift(span, sprite.frames.start + span.from));
    }
}

/// Cuts the tags into one stretch for each sprite, perhaps an empty one, so that as many frames as can be have a tag.
/// Gives nothing if they do not fit, as when they count from the start of the sheet.
fn deal(spans: &[Span], lengths: &[usize]) -> Option<Vec<Range<usize>>> {
    const MOST_TAGS_ON_A_SPRITE: usize = 256;
    // For each sprite and each tag: the best score from there on, and where that sprite's stretch then ends.
    let mut best = vec![vec![None; spans.len() + 1]; lengths.len() + 1];
    best[lengths.len()][spans.len()] = Some((0, spans.len()));
    for (sprite, &length) in lengths.iter().enumerate().rev() {
        for first in 0..=spans.len() {
            let mut choice = best[sprite + 1][first].map(|(score, _)| (score, first));
            let (mut covered, mut reach) = (0, 0);
            for (index, span) in spans.iter().enumerate().skip(first).take(MOST_TAGS_ON_A_SPRITE) {
                if span.to >= length || (index > first && span.from < spans[index - 1].from) {
                    break;
                }
                covered += (span.to + 1).saturating_sub(span.from.max(reach));
                reach = reach.max(span.to + 1);
                // A sprite is usually tagged throughout, and a still picture not at all.
                let score = covered + usize::from(covered == length && length > 1);
                choice = choice.max(best[sprite + 1][index + 1].map(|(rest, _)| (score + rest, index + 1)));
            }
            best[sprite][first] = choice;
        }
    }
    let mut first = 0;
    let stretch = |row: &Vec<Option<(usize, usize)>>| {
        let (_, end) = row[first]?;
        Some(std::mem::replace(&mut first, end)..end)
    };
    best[..lengths.len()].iter().map(stretch).collect()
}
