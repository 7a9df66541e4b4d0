//! `ThrongSheets.from_strips`: one clip from each texture.

use godot::classes::{SpriteFrames, Texture2D};
use godot::prelude::*;
use throng_sheets::strip::{self, Hint};
use throng_sheets::{Error, Result, limits};

use super::frames;
use super::variants::{shown, text};

const EXAMPLE: &str = "Write it like {\"walk\": preload(\"res://walk.png\")}";

pub fn cut(strips: &AnyDictionary, frame_size: Vector2i, fps: f64) -> Result<Gd<SpriteFrames>> {
    if strips.is_empty() {
        return Err(Error::new("strips is empty", EXAMPLE));
    }
    if !(fps.is_finite() && fps >= 0.0) {
        return Err(Error::new(format!("fps is {fps}"), "Make it a number, 0 or more"));
    }
    let given = match frame_size.to_array() {
        [0, 0] => None,
        [x, y] if x > 0 && y > 0 => Some(Hint::FrameSize([x, y].map(i32::unsigned_abs))),
        [x, y] => return Err(Error::new(format!("frame_size is ({x}, {y})"), "Make both parts 1 or more, or both 0")),
    };
    let mut result = frames::without_clips();
    let mut frame_count = 0;
    for (key, value) in strips.iter_shared() {
        let (name, key_hint) = strip::parse_name(&text(&key).unwrap_or_default());
        if name.is_empty() || result.has_animation(&name) {
            return Err(Error::new(format!("the key {} is not a new name for a clip", shown(&key)), EXAMPLE));
        }
        let in_strip = |error: Error| error.at(format_args!("strip {}", shown(&key)));
        let texture: Gd<Texture2D> =
            value.try_to().map_err(|_| in_strip(Error::new(format!("{} is not a texture", shown(&value)), EXAMPLE)))?;
        let size = [texture.get_width(), texture.get_height()].map(|side| side.max(0).unsigned_abs());
        let hint = given.or(key_hint).or_else(|| hint_in_file_name(&texture, size));
        let regions = strip::cut(size, hint).map_err(in_strip)?;
        if hint.is_none()
            && regions.len() > 1
            && let Some(warning) = frames::check_square_cuts(&texture)
        {
            godot_warn!("ThrongSheets.from_strips: strip {}: {warning}", shown(&key));
        }
        frame_count += regions.len() as u64;
        limits::check(frame_count, limits::FRAMES, "frames")?;
        let clip = frames::add_clip(&mut result, &name, fps, true);
        for region in regions {
            result.add_frame(&clip, &frames::region(Some(&texture), region));
        }
    }
    Ok(result)
}

/// A texture that was made from an image at run time has no path, but may have been given a name.
fn hint_in_file_name(texture: &Gd<Texture2D>, size: [u32; 2]) -> Option<Hint> {
    let names = [texture.get_path().get_file(), texture.get_name()];
    names.iter().find_map(|name| strip::frames_hint(&name.to_string(), size))
}
