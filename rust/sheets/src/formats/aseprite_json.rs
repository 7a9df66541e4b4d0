//! The JSON that Aseprite exports: TexturePacker's frames, with durations, tags, slices and cels.

use std::collections::HashMap;

use super::{aseprite_sources, packer};
use crate::draft::{Draft, Playback, Slice, TagRange};
use crate::json::Json;
use crate::{Frame, Result, limits};

pub fn is_aseprite(root: &Json) -> bool {
    let meta = root.get("meta");
    if !meta.get("frameTags").items().is_empty() {
        return true;
    }
    let made_by_it = match meta.get("app").text().map(str::to_lowercase) {
        Some(app) => app.contains("aseprite") || app.contains("libresprite"),
        None => packer::entries(root).next().is_some_and(|(_, frame)| !frame.get("duration").is_null()),
    };
    made_by_it && root.get("animations").entries().is_empty()
}

pub fn read(root: &Json, path: &str, draft: &mut Draft) -> Result<()> {
    packer::add_pages(root, path, draft)?;
    let meta = root.get("meta");
    let tags = meta.get("frameTags").items();
    limits::check(tags.len() as u64, limits::FRAMES, "clips")?;
    let ranges = tags.iter().map(range).collect::<Result<Vec<_>>>()?;
    let slices = meta.get("slices").items().iter().map(slice).collect::<Result<Vec<_>>>()?;

    let mut layers = split_layers(meta, &draft.frames);
    if layers.is_empty() {
        layers.push((None, (0..draft.frames.len()).collect()));
    }
    layers.retain(|(name, _)| name.is_none_or(|name| draft.skip_layers.best_match(name).is_none()));
    let several = layers.len() > 1;
    for (layer, frames) in layers {
        let mut ranges = ranges.clone();
        let frames = match aseprite_sources::restore_empty_frames(&ranges, &frames, draft)? {
            Some(timeline) => timeline,
            None => {
                let names: Vec<&str> = frames.iter().map(|&frame| draft.frames[frame].name.as_str()).collect();
                aseprite_sources::locate(&mut ranges, &names);
                frames
            }
        };
        let prefix = layer.filter(|_| several).map(|layer| format!("{layer}/")).unwrap_or_default();
        draft.add_tag_ranges(&prefix, &ranges, &frames)?;
        draft.add_pivots(&slices, &frames);
        add_events(meta, layer, &frames, draft);
    }
    Ok(())
}

fn range(tag: &Json) -> Result<TagRange> {
    let name = tag.get("name").name().unwrap_or_default();
    let read = || {
        let direction = tag.get("direction").text().unwrap_or_default().to_lowercase().replace(['_', '-', ' '], "");
        let (ping_pong, reverse) = match direction.as_str() {
            "" | "forward" => (false, false),
            "reverse" => (false, true),
            "pingpong" => (true, false),
            "pingpongreverse" => (true, true),
            _ => return Err(tag.wrong("direction", "forward, reverse, pingpong or pingpong_reverse")),
        };
        let repeat = if tag.get("repeat").text() == Some("") { None } else { tag.optional("repeat", Json::count)? };
        let playback = Playback { reverse, ping_pong, repeat: repeat.unwrap_or(0) };
        Ok(TagRange { name: name.clone(), from: tag.count("from")? as usize, to: tag.count("to")? as usize, playback })
    };
    read().map_err(|error| error.at(format_args!("tag \"{name:.200}\"")))
}

fn slice(slice: &Json) -> Result<Slice> {
    let name = slice.get("name").name().unwrap_or_default();
    let key = |key: &Json| {
        let (corner, pivot) = (key.point("bounds")?, key.point("pivot")?);
        Ok((key.count("frame")? as usize, [0, 1].map(|axis| (corner[axis] + pivot[axis]) as f32)))
    };
    let shown = |key: &&Json| !key.get("pivot").is_null() && !key.size("bounds").is_ok_and(|size| size.contains(&0));
    let keys: Result<_> = slice.get("keys").items().iter().filter(shown).map(key).collect();
    Ok(Slice { keys: keys.map_err(|error| error.at(format_args!("slice \"{name:.200}\"")))?, name })
}

/// With Split Layers, each layer has its own run of frames, named `hero (layer) 0`, and the tags hold for each run.
fn split_layers<'j>(meta: &'j Json, frames: &[Frame]) -> Vec<(Option<&'j str>, Vec<usize>)> {
    let layers = meta.get("layers").items();
    if layers.len() as u64 > limits::PAGES {
        return Vec::new();
    }
    let names: Vec<&str> = layers.iter().filter_map(|layer| layer.get("name").text()).collect();
    let marks: Vec<String> = names.iter().map(|name| format!("({name})")).collect();
    let mut runs = Vec::new();
    let mut run_of = HashMap::new();
    for (index, frame) in frames.iter().enumerate() {
        let marked = (0..names.len()).filter(|&layer| frame.name.contains(&marks[layer]));
        let Some(layer) = marked.max_by_key(|&layer| names[layer].len()) else { return Vec::new() };
        let run = *run_of.entry(layer).or_insert(runs.len());
        if run == runs.len() {
            runs.push((Some(names[layer]), Vec::new()));
        }
        runs[run].1.push(index);
    }
    runs
}

fn add_events(meta: &Json, only_layer: Option<&str>, frames: &[usize], draft: &mut Draft) {
    for layer in meta.get("layers").items() {
        let (name, cels) = (layer.get("name").text().unwrap_or_default(), layer.get("cels").items());
        if cels.is_empty()
            || only_layer.is_some_and(|only| only != name)
            || draft.skip_layers.best_match(name).is_some()
        {
            continue;
        }
        for cel in cels {
            let frame = cel.count("frame").ok().and_then(|index| frames.get(index as usize));
            if let (Some(&frame), Some(text)) = (frame, cel.get("data").text()) {
                draft.add_event(frame, text);
            }
        }
    }
}
