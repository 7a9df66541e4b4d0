//! Finds the layer of each frame in a sheet that Aseprite exported with Split Layers.
//!
//! Each layer then has its own run of frames, and the tags hold for every run. Only the frames' names tell the layers
//! apart.

use std::collections::HashMap;
use std::ops::Range;

use crate::draft::TagRange;
use crate::{Frame, limits, names};

/// A layer's name, and the indices of its frames.
pub type LayerFrames<'a> = (&'a str, Vec<usize>);

/// Gives nothing if the sheet is not split. `layers` are the names in `meta.layers`.
pub fn split<'a>(layers: &[&'a str], frames: &[Frame], tags: &[TagRange]) -> Vec<LayerFrames<'a>> {
    if layers.len() as u64 > limits::PAGES {
        return Vec::new();
    }
    let layer_of_frames = in_brackets(layers, frames).or_else(|| as_words(layers, frames, tags));
    let mut runs: Vec<LayerFrames> = Vec::new();
    let mut run_of_layer = HashMap::new();
    for (frame, layer) in layer_of_frames.into_iter().flatten().enumerate() {
        let run = *run_of_layer.entry(layer).or_insert(runs.len());
        if run == runs.len() {
            runs.push((layer, Vec::new()));
        }
        runs[run].1.push(frame);
    }
    runs
}

/// Aseprite's default names, such as `hero (Body) 0`.
fn in_brackets<'a>(layers: &[&'a str], frames: &[Frame]) -> Option<Vec<&'a str>> {
    let marks: Vec<String> = layers.iter().map(|layer| format!("({layer})")).collect();
    let layer_of = |frame: &Frame| {
        let marked = layers.iter().zip(&marks).filter(|(_, mark)| frame.name.contains(*mark));
        marked.map(|(&layer, _)| layer).max_by_key(|layer| layer.len())
    };
    frames.iter().map(layer_of).collect()
}

/// Names such as `hero_Body_0` and `Body/0`. A layer's name can also be in an unsplit sheet's names by chance, as the
/// title or a tag, so two frames must be named alike but for their layers, and those must not all be tags.
fn as_words<'a>(layers: &[&'a str], frames: &[Frame], tags: &[TagRange]) -> Option<Vec<&'a str>> {
    let mut layer_of_frames = Vec::with_capacity(frames.len());
    let mut layer_of_rest = HashMap::new();
    let mut is_split = false;
    for frame in frames {
        let name = frame.name.trim();
        let (layer, place) = last_layer(layers, names::split(name).stem).or_else(|| last_layer(layers, name))?;
        let rest = (&name[..place.start], &name[place.end..]);
        is_split |= *layer_of_rest.entry(rest).or_insert(layer) != layer;
        layer_of_frames.push(layer);
    }
    let is_tag = |layer: &&str| tags.iter().any(|tag| tag.name == *layer);
    let mut used = layers.iter().filter(|layer| layer_of_frames.contains(layer));
    (is_split && !used.all(is_tag)).then_some(layer_of_frames)
}

/// The layer that is named last in `text`, since the title comes first, and of two that end together the longer.
fn last_layer<'a>(layers: &[&'a str], text: &str) -> Option<(&'a str, Range<usize>)> {
    let is_whole_word = |place: &Range<usize>| {
        !text[..place.start].ends_with(char::is_alphanumeric) && !text[place.end..].starts_with(char::is_alphanumeric)
    };
    let find = |layer: &&'a str| {
        let place = text.rmatch_indices(*layer).map(|(start, _)| start..start + layer.len()).find(is_whole_word)?;
        Some((*layer, place))
    };
    layers
        .iter()
        .filter(|layer| !layer.is_empty())
        .filter_map(find)
        .max_by_key(|(layer, place)| (place.end, layer.len()))
}
