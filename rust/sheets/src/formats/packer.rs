//! TexturePacker's JSON and its relatives: hash, array, `.tpjson`, Phaser's several pages, PixiJS animations and related packs.

use std::collections::{HashMap, HashSet};

use crate::draft::{Draft, NamedImage, Playback};
use crate::files::Sandbox;
use crate::json::Json;
use crate::limits::{self, Budget};
use crate::open::{Confidence, unknown_format};
use crate::polygon::Mesh;
use crate::{Error, Frame, Rect, Result, names, text};

pub fn detect(text: &str) -> Confidence {
    if !text.contains("\"frames\"") || !text.contains("\"frame\"") {
        return Confidence::None;
    }
    let Ok(root) = Json::parse(text) else {
        return if text.contains("\"spriteSourceSize\"") { Confidence::Certain } else { Confidence::None };
    };
    let page = root.get("textures").items().first().unwrap_or(&root);
    let Some((_, first)) = entries(page).next().filter(|(_, first)| first.point("frame").is_ok()) else {
        return Confidence::None;
    };
    let marks = [page.get("image"), root.get("meta").get("image"), first.get("spriteSourceSize")];
    if marks.iter().all(|mark| mark.is_null()) { Confidence::Possible } else { Confidence::Certain }
}

pub fn read(root: &Json, path: &str, sandbox: &mut Sandbox, text_budget: &mut Budget, draft: &mut Draft) -> Result<()> {
    draft.fps = root.get("meta").get("framerate").number().filter(|fps| (1e-3..=1e6).contains(fps));
    let mut packs = Packs { paths: vec![path.to_owned()], ..Packs::default() };
    packs.add(root, path, sandbox, draft)?;
    let mut next = 1;
    while let Some(path) = packs.paths.get(next).cloned() {
        let mut add = || {
            let bytes = sandbox.files.read(&path, limits::TEXT_BYTES)?;
            text_budget.spend(bytes.len() as u64)?;
            packs.add(&Json::parse(&text::decode(&bytes))?, &path, sandbox, draft)
        };
        add().map_err(|error| error.in_file(&path))?;
        next += 1;
    }
    add_clips(packs.animations, draft)
}

/// The files of a sheet that PixiJS's `related_multi_packs` ties together.
#[derive(Default)]
struct Packs {
    paths: Vec<String>,
    /// The `(folder, name)` pairs already looked up. Every pack lists all the others, so most come many times.
    asked: HashSet<(String, String)>,
    animations: Vec<Animation>,
}

impl Packs {
    fn add(&mut self, root: &Json, path: &str, sandbox: &mut Sandbox, draft: &mut Draft) -> Result<()> {
        add_pages(root, path, draft)?;
        let listed = root.get("animations").entries().iter().filter_map(|(name, frames)| animation(name, frames));
        self.animations.extend(listed);
        for written in root.get("meta").get("related_multi_packs").items().iter().filter_map(Json::text) {
            if !self.asked.insert((crate::files::split(path).0.to_owned(), written.to_owned())) {
                continue;
            }
            limits::check(self.asked.len() as u64, limits::PAGES, "related packs")?;
            let related = sandbox.find(path, written).ok_or_else(|| sandbox.missing("related pack", written, ""))?;
            if !self.paths.contains(&related) {
                self.paths.push(related);
            }
        }
        Ok(())
    }
}

/// A clip's name, and the names of its frames.
pub type Animation = (String, Vec<String>);

/// Gives nothing unless `frames` is a list of one or more names.
pub fn animation(name: &str, frames: &Json) -> Option<Animation> {
    let frames: Vec<String> = frames.items().iter().map(Json::name).collect::<Option<_>>()?;
    (!frames.is_empty()).then(|| (name.to_owned(), frames))
}

/// Adds the listed animations or, if there are none, the clips that the frames' names imply. Packs may each list a
/// whole animation, or only the frames of it that they hold.
pub fn add_clips(animations: Vec<Animation>, draft: &mut Draft) -> Result<()> {
    if animations.is_empty() {
        return draft.add_implied_tags();
    }
    let mut by_name: HashMap<&str, usize> = HashMap::new();
    for shorten in [(|name| name) as fn(&str) -> &str, names::without_extension] {
        for (index, frame) in draft.frames.iter().enumerate() {
            by_name.entry(shorten(&frame.name)).or_insert(index);
        }
    }
    let mut clips: Vec<(&str, Vec<usize>)> = Vec::new();
    let mut clip_of = HashMap::new();
    let mut listed = HashSet::new();
    let mut joined = HashSet::new();
    for (name, frames) in &animations {
        let clip = *clip_of.entry(name).or_insert(clips.len());
        let is_first = clip == clips.len();
        if is_first {
            clips.push((name, Vec::new()));
        }
        for frame in frames {
            let found = by_name.get(frame.as_str()).or_else(|| by_name.get(names::without_extension(frame)));
            let &index = found.ok_or_else(|| {
                Error::damaged(format!("animation \"{name:.200}\" lists the frame \"{frame:.200}\", which is missing"))
            })?;
            if listed.insert((clip, index)) || is_first {
                clips[clip].1.push(index);
                joined.extend((!is_first).then_some(clip));
            }
        }
    }
    for clip in joined {
        clips[clip].1.sort_by_cached_key(|&frame| names::split(&draft.frames[frame].name).number);
    }
    clips.into_iter().try_for_each(|(name, frames)| draft.add_tag(name, frames.into_iter(), Playback::default()))
}

/// Adds a file's images and frames. Aseprite's JSON has the same form.
pub fn add_pages(root: &Json, path: &str, draft: &mut Draft) -> Result<()> {
    let textures = root.get("textures").items();
    if textures.is_empty() {
        return add_page(root, root.get("meta"), path, true, draft);
    }
    textures.iter().try_for_each(|page| add_page(page, page, path, textures.len() == 1, draft))
}

fn add_page(holder: &Json, meta: &Json, path: &str, is_only_image: bool, draft: &mut Draft) -> Result<()> {
    if !matches!(holder.get("frames"), Json::List(_) | Json::Object(_)) {
        return Err(unknown_format());
    }
    let written = meta.get("image").text().map(str::to_owned);
    let page =
        draft.add_image(NamedImage { sheet: path.to_owned(), written, size: meta.size("size").ok(), is_only_image })?;
    for (index, (key, entry)) in entries(holder).enumerate() {
        let name = key.map(str::to_owned).or_else(|| entry.get("filename").name()).or_else(|| entry.get("name").name());
        let name = name.unwrap_or_else(|| index.to_string());
        let frame = frame(entry).map_err(|error| error.at(format_args!("frame \"{name:.200}\"")))?;
        draft.add_frame(Frame { name, page, ..frame })?;
    }
    Ok(())
}

/// The frames of a hash, with their keys, or of an array.
pub fn entries<'j>(holder: &'j Json<'j>) -> impl Iterator<Item = (Option<&'j str>, &'j Json<'j>)> {
    let frames = holder.get("frames");
    let keyed = frames.entries().iter().map(|(key, entry)| (Some(&**key), entry));
    keyed.chain(frames.items().iter().map(|entry| (None, entry)))
}

/// `frame.w` and `frame.h` are the size before turning.
fn frame(entry: &Json) -> Result<Frame> {
    let mut at = entry.pair("frame", ["x", "y"], Json::count)?;
    let mut size = entry.size("frame")?;
    // Aseprite's inner padding is part of `frame` but not of `spriteSourceSize`.
    if let Ok(content) = entry.size("spriteSourceSize")
        && let Some(excess) = size[0].checked_sub(content[0]).filter(|excess| excess % 2 == 0)
        && content[1] + excess == size[1]
    {
        (at, size) = (at.map(|start| start + excess / 2), content);
    }

    let trim = |entry: &Json, key: &str| entry.pair(key, ["x", "y"], Json::int);
    let mut offset = entry.optional("spriteSourceSize", trim)?.unwrap_or_default();
    let least = [0, 1].map(|axis| size[axis] + offset[axis].max(0) as u32);
    let mut full = entry.optional("sourceSize", Json::size)?.filter(|full| !full.contains(&0)).unwrap_or(least);
    // A cropped frame is not "trimmed", yet may still tell where it was cut from.
    if entry.flag("trimmed")? == Some(false) && (least[0] > full[0] || least[1] > full[1]) {
        (offset, full) = ([0, 0], size);
    }

    let rotated = entry.flag("rotated")?.unwrap_or(false);
    // Phaser takes `anchor` where there are both.
    let share = entry.optional("anchor", Json::point)?.or(entry.optional("pivot", Json::point)?);
    let millis = entry.optional("duration", Json::float)?;
    if millis.is_some_and(|millis| millis < 0.0) {
        return Err(entry.wrong("duration", "0 or more"));
    }
    let mut frame = Frame {
        region: Rect { at, size: if rotated { [size[1], size[0]] } else { size } },
        quarter_turns: rotated.into(),
        millis: millis.filter(|&millis| millis >= 1e-3),
        pivot: share.map(|share| [0, 1].map(|axis| (share[axis] * f64::from(full[axis])) as f32)),
        ..Frame::default()
    };
    frame.place(offset, full);
    let mesh = Mesh {
        vertices: entry.numbers("vertices")?,
        page_vertices: entry.numbers("verticesUV")?,
        triangles: entry.numbers("triangles")?,
    };
    frame.polygon = mesh.triangles(&frame)?;
    Ok(frame)
}
