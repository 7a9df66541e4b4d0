//! The JSON that Aseprite exports: TexturePacker's frames, with durations, tags, slices and cels.

use super::{aseprite_layers, aseprite_sources, packer};
use crate::draft::{Draft, Playback, Slice, TagRange};
use crate::json::Json;
use crate::{Result, limits};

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
    // Ignore Empty ends a tag at -1 if it leaves out all its frames. It has then renumbered the other tags too.
    let is_emptied = |tag: &&Json| tag.int("to").is_ok_and(|to| to < 0);
    let are_renumbered = tags.iter().any(|tag| is_emptied(&tag));
    let ranges = tags.iter().filter(|tag| !is_emptied(tag)).map(range).collect::<Result<Vec<_>>>()?;
    let slices = meta.get("slices").items().iter().map(slice).collect::<Result<Vec<_>>>()?;

    let layer_names: Vec<&str> =
        meta.get("layers").items().iter().filter_map(|layer| layer.get("name").text()).collect();
    let split = aseprite_layers::split(&layer_names, &draft.frames, &ranges);
    let last_number = (split.len() > 1).then(|| aseprite_sources::last_number(&draft.frames)).flatten();
    let mut layers: Vec<_> = split.into_iter().map(|(name, frames)| (Some(name), frames)).collect();
    if layers.is_empty() {
        layers.push((None, (0..draft.frames.len()).collect()));
    }
    layers.retain(|(name, _)| name.is_none_or(|name| draft.skip_layers.best_match(name).is_none()));
    let several = layers.len() > 1;
    for (layer, frames) in layers {
        let mut ranges = ranges.clone();
        let restored = match are_renumbered {
            true => None,
            false => aseprite_sources::restore_empty_frames(&ranges, &frames, last_number, draft)?,
        };
        let frames = restored.unwrap_or_else(|| {
            let names: Vec<&str> = frames.iter().map(|&frame| draft.frames[frame].name.as_str()).collect();
            aseprite_sources::locate(&mut ranges, &names);
            frames
        });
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
