//! Aseprite's own `.aseprite` and `.ase` files.
//!
//! The published readers allocate whatever a file's lengths claim and inflate without a limit, which a game that opens
//! mods cannot allow. So the chunks are read here, and every size is checked before any pixel is decoded.

mod blend;
mod bytes;
mod document;
mod parse;
mod plan;
mod render;

use std::collections::HashMap;

use self::document::Document;
use self::plan::Plan;
use self::render::Renderer;
use crate::draft::{Draft, DraftPage};
use crate::limits::{self, Budget};
use crate::options::Patterns;
use crate::{Bitmap, Error, Frame, Page, Rect, Result, atlas};

pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.get(4..6) == Some(&[0xE0, 0xA5])
}

pub fn read(bytes: &[u8], draft: &mut Draft) -> Result<()> {
    let document = parse::document(bytes)?;
    let skipped = skipped_layers(&document, &mut draft.skip_layers);
    let plans = plan::all_frames(&document, &skipped)?;
    add_frames(&document, &plans, draft)?;

    let timeline: Vec<usize> = (0..document.frames.len()).collect();
    draft.add_tag_ranges("", &document.tags, &timeline)?;
    draft.add_pivots(&document.slices, &timeline);
    // Hidden layers count here, as artists keep their markers on one.
    let mut events = Budget::new(limits::STEPS, "events");
    for (index, frame) in document.frames.iter().enumerate() {
        for cel in frame.cels.iter().filter(|cel| !cel.text.is_empty() && !skipped[cel.layer]) {
            events.spend(1)?;
            draft.add_event(index, &String::from_utf8_lossy(cel.text));
        }
    }
    Ok(())
}

/// For each layer, whether the options leave it or a group around it out.
fn skipped_layers(document: &Document, patterns: &mut Patterns) -> Vec<bool> {
    let mut skipped = vec![false; document.layers.len()];
    if patterns.is_empty() {
        return skipped;
    }
    for (index, layer) in document.layers.iter().enumerate() {
        let mut path: Vec<&str> = document.ancestors(index).map(|layer| document.layers[layer].name.as_str()).collect();
        path.reverse();
        let named = patterns.best_match(&layer.name).or(patterns.best_match(&path.join("/"))).is_some();
        skipped[index] = named || layer.parent.is_some_and(|parent| skipped[parent]);
    }
    skipped
}

/// Flattens and trims each frame, and packs the different ones.
fn add_frames(document: &Document, plans: &[Plan], draft: &mut Draft) -> Result<()> {
    let mut renderer = Renderer::new(document);
    let mut known: HashMap<Bitmap, usize> = HashMap::new();
    let mut shown = Vec::with_capacity(plans.len());
    for (index, (frame, plan)) in document.frames.iter().zip(plans).enumerate() {
        let flat = renderer.frame(frame, plan).map_err(|error| in_frame(error, index))?;
        let (bitmap, offset) = match content(&flat) {
            Some(rect) => (flat.crop(rect), [0, 1].map(|axis| plan.bounds.at[axis] + rect.at[axis])),
            None => (Bitmap::blank([1, 1]), [0, 0]),
        };
        let next = known.len();
        shown.push((*known.entry(bitmap).or_insert(next), offset));
    }
    let mut bitmaps = vec![Bitmap::default(); known.len()];
    for (bitmap, index) in known {
        bitmaps[index] = bitmap;
    }
    let (pages, places) = atlas::pack(&bitmaps);
    draft.pages.extend(pages.into_iter().map(Page::Pixels).map(DraftPage::Ready));
    for (index, (frame, (bitmap, offset))) in document.frames.iter().zip(shown).enumerate() {
        let (page, region) = places[bitmap];
        let millis = (frame.millis > 0).then(|| frame.millis.into());
        let (name, size) = (index.to_string(), document.size);
        draft.add_frame(Frame { name, page, region, offset, size, millis, ..Frame::default() })?;
    }
    Ok(())
}

/// Aseprite's timeline counts from 1.
fn in_frame(error: Error, index: usize) -> Error {
    error.at(format_args!("frame {}", index + 1))
}

/// The pixels that show, with a clear one around them for linear filtering to fade into.
fn content(bitmap: &Bitmap) -> Option<Rect> {
    let (mut low, mut high) = ([u32::MAX; 2], [0; 2]);
    for y in 0..bitmap.size[1] {
        let row = bitmap.row([0, y], bitmap.size[0]);
        let shows = |pixel: &[u8; 4]| pixel[3] > 0;
        if let (Some(left), Some(right)) = (row.iter().position(shows), row.iter().rposition(shows)) {
            low = [low[0].min(left as u32), low[1].min(y)];
            high = [high[0].max(right as u32), y];
        }
    }
    let at = low.map(|start| start.saturating_sub(1));
    (low[0] != u32::MAX)
        .then(|| Rect { at, size: [0, 1].map(|axis| (high[axis] + 2).min(bitmap.size[axis]) - at[axis]) })
}
