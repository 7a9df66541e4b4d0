//! `ThrongSheets.from_grid`: checks the clips' dictionary, and cuts the cells.

use godot::classes::{SpriteFrames, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_sheets::{Error, Grid, Result, limits};

use super::frames;
use super::variants::{shown, text};

const EXAMPLE: &str =
    "Write each clip like {\"move\": {\"first\": 0, \"count\": 6}} or {\"move\": {\"cells\": [0, 4]}}";

struct GridClip {
    cells: Vec<i64>,
    fps: f64,
    looped: bool,
}

pub fn cut(
    texture: Option<Gd<Texture2D>>,
    frame_size: Vector2i,
    clips: &AnyDictionary,
    margin: Vector2i,
    spacing: Vector2i,
) -> Result<Gd<SpriteFrames>> {
    let texture = texture.ok_or_else(|| Error::new("texture is null", "Pass the sheet's Texture2D"))?;
    let image = [texture.get_width(), texture.get_height()];
    let grid = Grid::new(image, frame_size.to_array(), margin.to_array(), spacing.to_array())?;
    if clips.is_empty() {
        return Err(Error::new("clips is empty", EXAMPLE));
    }
    let mut result = frames::without_clips();
    let mut textures = FxHashMap::default();
    let mut steps = 0;
    for (key, value) in clips.iter_shared() {
        let name = text(&key).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| Error::new(format!("the key {} is not a clip's name", shown(&key)), EXAMPLE))?;
        let in_clip = |error: Error| error.at(format_args!("clip \"{name}\""));
        let clip = read_clip(&value).map_err(in_clip)?;
        steps += clip.cells.len() as u64;
        limits::check(steps, limits::STEPS, "frames in all clips together")?;
        let animation = frames::add_clip(&mut result, &name, clip.fps, clip.looped);
        for cell in clip.cells {
            let rect = grid.cell(cell).map_err(in_clip)?;
            result
                .add_frame(&animation, &*textures.entry(cell).or_insert_with(|| frames::region(Some(&texture), rect)));
        }
    }
    Ok(result)
}

fn read_clip(value: &Variant) -> Result<GridClip> {
    let entries: AnyDictionary =
        value.try_to().map_err(|_| Error::new(format!("{} is not a dictionary", shown(value)), EXAMPLE))?;
    let (mut first, mut count, mut cells, mut fps, mut looped) = (None, None, None, 10.0, true);
    for (key, value) in entries.iter_shared() {
        let wrong = |wanted: &str| Error::new(format!("{key} is {}", shown(&value)), format!("Make it {wanted}"));
        match text(&key).as_deref() {
            Some("first") => first = Some(whole(&value).ok_or_else(|| wrong("a whole number"))?),
            Some("count") => {
                count = Some(whole(&value).filter(|&n| n > 0).ok_or_else(|| wrong("a whole number above 0"))?);
            }
            Some("cells") => cells = Some(list(&value).ok_or_else(|| wrong("a list of one or more whole numbers"))?),
            Some("fps") => fps = number(&value).filter(|&n| n >= 0.0).ok_or_else(|| wrong("a number, 0 or more"))?,
            Some("loop") => looped = value.try_to().map_err(|_| wrong("true or false"))?,
            _ => {
                let problem = format!("the key {} is unknown", shown(&key));
                return Err(Error::new(problem, "Use first, count, cells, fps and loop"));
            }
        }
    }
    let cells = match (first, count, cells) {
        (None, None, Some(cells)) => cells,
        (_, _, Some(_)) => {
            return Err(Error::new("it has cells beside first or count", "Use only one of the two ways"));
        }
        (first, Some(count), None) => {
            limits::check(count as u64, limits::STEPS, "frames")?;
            (0..count).map(|step| first.unwrap_or(0).saturating_add(step)).collect()
        }
        (_, None, None) => return Err(Error::new("it has neither count nor cells", EXAMPLE)),
    };
    Ok(GridClip { cells, fps, looped })
}

fn number(value: &Variant) -> Option<f64> {
    value.try_to::<f64>().or_else(|_| value.try_to::<i64>().map(|n| n as f64)).ok().filter(|n| n.is_finite())
}

/// Numbers that came through JSON are floats.
fn whole(value: &Variant) -> Option<i64> {
    number(value).filter(|n| n.fract() == 0.0).map(|n| n as i64)
}

fn list(value: &Variant) -> Option<Vec<i64>> {
    let items = godot::global::type_convert(value, VariantType::ARRAY.ord().into()).try_to::<AnyArray>().ok()?;
    items.iter_shared().map(|item| whole(&item)).collect::<Option<Vec<_>>>().filter(|cells| !cells.is_empty())
}
