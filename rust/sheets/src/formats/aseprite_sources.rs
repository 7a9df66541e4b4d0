//! Finds the frames that an exported tag means.
//!
//! Aseprite writes a tag's `from` and `to` as they are in its own sprite, even when the sheet holds several sprites or
//! leaves frames out. Only the frames' names tell what happened.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::draft::{Draft, TagRange};
use crate::names::{self, FrameName};
use crate::{Frame, Result, limits};

/// Past this many pairs of a tag and a run of frames, names are not searched.
const MOST_PAIRS: usize = 1 << 20;

pub fn last_number(frames: &[Frame]) -> Option<u64> {
    frames.iter().filter_map(|frame| names::split(&frame.name).number).max()
}

/// Ignore Empty leaves frames out, but the tags and the names' numbers still count them. Gives the timeline with blank
/// frames in their places, or nothing if none was left out. With Split Layers, `sheet_last` is the highest number of
/// any layer.
pub fn restore_empty_frames(
    ranges: &[TagRange],
    frames: &[usize],
    sheet_last: Option<u64>,
    draft: &mut Draft,
) -> Result<Option<Vec<usize>>> {
    let names: Vec<FrameName> = frames.iter().map(|&frame| names::split(&draft.frames[frame].name)).collect();
    let Some(numbers) = names.iter().map(|name| name.number).collect::<Option<Vec<u64>>>() else { return Ok(None) };
    let Some(last_tagged) = ranges.iter().map(|range| range.to as u64).max() else { return Ok(None) };
    let Some(&own_last) = numbers.last() else { return Ok(None) };
    let last = sheet_last.unwrap_or(own_last);
    let is_one_sprite = names.windows(2).all(|pair| pair[0].stem == pair[1].stem && pair[0].number < pair[1].number);
    if !is_one_sprite || last_tagged > last || last >= limits::FRAMES {
        return Ok(None);
    }
    let count = numbers.len() as u64;
    let has_gaps = own_last - numbers[0] >= count || own_last < last;
    // Numbers that are mostly gaps, such as 0, 10, 20, were given by hand.
    let is_plausible = sheet_last.is_some() || last < 2 * count;
    if last_tagged < count && !(has_gaps && is_plausible) {
        return Ok(None);
    }
    let Frame { size, millis, page, .. } = draft.frames[frames[0]];
    let mut blank = Frame { size, millis, page, ..Frame::default() };
    let mut present = numbers.into_iter().zip(frames).peekable();
    let mut timeline = Vec::new();
    for number in 0..=last {
        if let Some(&(_, &next)) = present.peek() {
            blank.millis = draft.frames[next].millis;
        }
        if let Some((_, &frame)) = present.next_if(|&(own, _)| own == number) {
            timeline.push(frame);
        } else {
            timeline.push(draft.frames.len());
            draft.add_frame(blank.clone())?;
        }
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
pub fn locate(ranges: &mut [TagRange], names: &[&str]) {
    let runs = runs(names);
    if runs.len() * ranges.len() > MOST_PAIRS || ranges.iter().any(|range| range.from > range.to) {
        return;
    }
    if !by_tag_names(ranges, &runs) {
        by_sprites(ranges, &runs);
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
fn per_sprite(ranges: &mut [TagRange]) -> impl Iterator<Item = &mut [TagRange]> {
    ranges.chunk_by_mut(|a, b| a.from < b.from || (a.from == b.from && a.to > b.to))
}

fn shift(range: &mut TagRange, start: usize) {
    (range.from, range.to) = (start, start + range.to - range.from);
}

/// Whether `part` is all of `text`, or its end after a separator.
fn ends_with_word(text: &str, part: &str) -> bool {
    !part.is_empty() && text.strip_suffix(part).is_some_and(|head| !head.ends_with(char::is_alphanumeric))
}

/// Names like `hero #walk 0` give each tag a run of its own length. Tags that only enclose others have none, and move
/// with their neighbours. Gives whether any name held a tag.
fn by_tag_names(ranges: &mut [TagRange], runs: &[Run]) -> bool {
    let mut taken = HashSet::new();
    let mut any = false;
    for group in per_sprite(ranges) {
        let mut moves = HashMap::new();
        for (index, range) in group.iter().enumerate() {
            let named = runs.iter().filter(|run| ends_with_word(run.stem, &range.name));
            let overlaps = |run: &Run| run.frames.start <= range.to && range.from < run.frames.end;
            let fits = named.clone().filter(|run| run.frames.len() == range.to - range.from + 1);
            let free = fits.filter(|run| !taken.contains(&run.frames.start));
            let best = free.min_by_key(|run| (run.frames.start != range.from, run.stem != range.name));
            if let Some(run) = best {
                taken.insert(run.frames.start);
                moves.insert(index, run.frames.start as isize - range.from as isize);
            } else if named.clone().any(overlaps) {
                moves.insert(index, 0);
            }
        }
        let Some(mut distance) = moves.keys().min().map(|first| moves[first]) else { continue };
        any = true;
        for (index, range) in group.iter_mut().enumerate() {
            distance = moves.get(&index).copied().unwrap_or(distance);
            shift(range, range.from.checked_add_signed(distance).unwrap_or(range.from));
        }
    }
    any
}

/// Names like `hero 0`, `hero 1`, `bat 0` give each sprite a run. Tags are assigned to the sprites in order.
fn by_sprites(ranges: &mut [TagRange], runs: &[Run]) {
    let stems: HashSet<&str> = runs.iter().map(|run| run.stem).collect();
    if runs.len() < 2 || stems.len() < runs.len() || runs.iter().any(|run| run.first_number > Some(1)) {
        return;
    }
    let titled = |range: &TagRange| {
        let starts = |run: &&Run| {
            !run.stem.is_empty()
                && range.name.strip_prefix(run.stem).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        runs.iter().filter(starts).max_by_key(|run| run.stem.len()).filter(|run| range.to < run.frames.len())
    };
    if let Some(sprites) = ranges.iter().map(titled).collect::<Option<Vec<&Run>>>() {
        ranges.iter_mut().zip(sprites).for_each(|(range, sprite)| shift(range, sprite.frames.start + range.from));
        return;
    }

    let lengths: Vec<usize> = runs.iter().map(|run| run.frames.len()).collect();
    for (sprite, tags) in runs.iter().zip(assign_tags(ranges, &lengths).unwrap_or_default()) {
        ranges[tags].iter_mut().for_each(|range| shift(range, sprite.frames.start + range.from));
    }
}

/// Cuts the tags into one group for each sprite, perhaps an empty one, so that as many frames as can be have a tag.
/// Gives nothing if they do not fit, as when they count from the start of the sheet.
fn assign_tags(ranges: &[TagRange], lengths: &[usize]) -> Option<Vec<Range<usize>>> {
    const MOST_TAGS_ON_A_SPRITE: usize = 256;
    // For each sprite and each tag: the best score from there on, and where that sprite's group then ends.
    let mut best = vec![vec![None; ranges.len() + 1]; lengths.len() + 1];
    best[lengths.len()][ranges.len()] = Some((0, ranges.len()));
    for (sprite, &length) in lengths.iter().enumerate().rev() {
        for first in 0..=ranges.len() {
            let mut choice = best[sprite + 1][first].map(|(score, _)| (score, first));
            let (mut covered, mut reach) = (0, 0);
            for (index, range) in ranges.iter().enumerate().skip(first).take(MOST_TAGS_ON_A_SPRITE) {
                if range.to >= length || (index > first && range.from < ranges[index - 1].from) {
                    break;
                }
                covered += (range.to + 1).saturating_sub(range.from.max(reach));
                reach = reach.max(range.to + 1);
                // A sprite is usually tagged throughout, and a still image not at all.
                let score = covered + usize::from(covered == length && length > 1);
                choice = choice.max(best[sprite + 1][index + 1].map(|(rest, _)| (score + rest, index + 1)));
            }
            best[sprite][first] = choice;
        }
    }
    let mut first = 0;
    let group = |row: &Vec<Option<(usize, usize)>>| {
        let (_, end) = row[first]?;
        Some(std::mem::replace(&mut first, end)..end)
    };
    best[..lengths.len()].iter().map(group).collect()
}
