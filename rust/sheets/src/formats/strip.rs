//! Strips: one image with the equal frames of one clip, in a row, a column or a grid.

use std::ops::Range;

use crate::{Error, Rect, Result, limits, names};

/// What a name says of a strip's frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    /// `Run (36x30)`
    FrameSize([u32; 2]),
    /// GameMaker's `run_strip8`
    FrameCount(u32),
}

/// Splits a file's name into the clip's name and its hint: `Hit 2 (36x30).png` is the clip `Hit 2`.
pub fn parse_name(name: &str) -> (String, Option<Hint>) {
    let name = names::without_extension(name.trim());
    let Some((place, hint)) = find_count(name).or_else(|| find_size(name)) else { return (name.to_owned(), None) };
    let before = name[..place.start].trim_end_matches([' ', '_', '-', '(', '[']);
    let after = name[place.end..].trim_start_matches([')', ']']);
    let after = if before.is_empty() { after.trim_start_matches([' ', '_', '-']) } else { after };
    (format!("{before}{after}"), Some(hint))
}

/// The hint in the name of an image of `size`, unless it only repeats that size, as in `coin_16x16_03.png`. One in
/// brackets at the end always counts.
pub fn frames_hint(name: &str, size: [u32; 2]) -> Option<Hint> {
    parse_name(name).1.filter(|&hint| hint != Hint::FrameSize(size) || names::without_extension(name).ends_with(')'))
}

fn find_count(name: &str) -> Option<(Range<usize>, Hint)> {
    let head = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let count = name[head.len()..].parse().ok().filter(|&count| count > 0)?;
    let start = head.to_ascii_lowercase().strip_suffix("_strip")?.len();
    Some((start..name.len(), Hint::FrameCount(count)))
}

/// The last `36x30`, `36 x 30` or `36×30px`.
fn find_size(name: &str) -> Option<(Range<usize>, Hint)> {
    let is_digit = |c: char| c.is_ascii_digit();
    name.rmatch_indices(['x', 'X', '×']).find_map(|(at, times)| {
        let left = name[..at].trim_end();
        let right = name[at + times.len()..].trim_start();
        let before = left.trim_end_matches(is_digit);
        let after = right.trim_start_matches(is_digit);
        let size = [left[before.len()..].parse().ok()?, right[..right.len() - after.len()].parse().ok()?];
        let end = name.len() - after.strip_prefix("px").unwrap_or(after).len();
        (!size.contains(&0)).then_some((before.len()..end, Hint::FrameSize(size)))
    })
}

/// The frames of an image of `size`, row by row. With no hint they are square, but an image that is less than twice as
/// long as it is wide is one frame.
pub fn cut(size: [u32; 2], hint: Option<Hint>) -> Result<Vec<Rect>> {
    let [width, height] = size;
    let (short, long) = (width.min(height), width.max(height));
    let (frame, frames) = match hint {
        Some(Hint::FrameSize([w, h])) => ([w, h], format!("frames of {w}x{h}")),
        Some(Hint::FrameCount(count)) if width % count == 0 => ([width / count, height], String::new()),
        Some(Hint::FrameCount(count)) => ([0, 0], format!("{count} frames")),
        None if long / 2 < short => (size, String::new()),
        None => ([short, short], "square frames".to_owned()),
    };
    if size.contains(&0) || frame.contains(&0) || width % frame[0] != 0 || height % frame[1] != 0 {
        return Err(Error::new(
            format!("it is {width}x{height}, which does not divide into {frames}"),
            "Put the size of a frame in its name, as in \"Run (36x30).png\", or give it to ThrongSheets.from_strips",
        ));
    }
    let (columns, rows) = (width / frame[0], height / frame[1]);
    limits::check(u64::from(columns) * u64::from(rows), limits::FRAMES, "frames")?;
    let cell = |index: u32| Rect { at: [index % columns * frame[0], index / columns * frame[1]], size: frame };
    Ok((0..columns * rows).map(cell).collect())
}

/// Checks a strip that was cut into squares for want of a hint. Gives a warning if those cuts go through its figures,
/// and frames of another width would not. `rgba` is the image, of `size`.
pub fn check_square_cuts(rgba: &[u8], size: [u32; 2]) -> Option<String> {
    let [width, height] = size.map(|side| side as usize);
    if height == 0 || width < 2 * height || rgba.len() < 4 * width * height {
        return None;
    }
    let mut is_drawn = vec![false; width];
    for row in rgba.as_chunks::<4>().0.chunks_exact(width).take(height) {
        for (column, pixel) in is_drawn.iter_mut().zip(row) {
            *column |= pixel[3] > 0;
        }
    }
    let bad_cuts = |frame: usize| (frame..width).step_by(frame).filter(|&x| is_drawn[x - 1] && is_drawn[x]).count();
    let has_blank_frame = |frame: usize| is_drawn.chunks(frame).any(|columns| !columns.contains(&true));
    let bad_square_cuts = bad_cuts(height);
    // Figures that fill their squares touch now and then, so only many such cuts count.
    let fits_better = |&frame: &usize| {
        width.is_multiple_of(frame)
            && 3 * bad_square_cuts >= width / frame
            && bad_cuts(frame) == 0
            && !has_blank_frame(frame)
    };
    let better = (height.div_ceil(3)..=width / 2).find(fits_better).filter(|_| bad_square_cuts >= 2)?;
    Some(format!(
        "it is cut into squares, which go through its figures. If its frames are {better}x{height}, put \"({better}x{height})\" in its name."
    ))
}
