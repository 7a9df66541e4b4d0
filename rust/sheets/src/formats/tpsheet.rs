//! TexturePacker's `.tpsheet` for Godot: JSON whose sprites have the `region` and `margin` of an `AtlasTexture`.

use super::packer;
use crate::draft::{Draft, NamedImage};
use crate::json::Json;
use crate::{Frame, Rect, Result};

pub fn is_tpsheet(root: &Json) -> bool {
    let first_page = root.get("textures").items().first();
    first_page.is_some_and(|page| matches!(page.get("sprites"), Json::List(_)) && page.get("frames").is_null())
}

pub fn read(root: &Json, path: &str, draft: &mut Draft) -> Result<()> {
    let pages = root.get("textures").items();
    for page in pages {
        let Json::List(sprites) = page.get("sprites") else { return Err(page.wrong("sprites", "a list")) };
        let page_index = draft.add_image(NamedImage {
            sheet: path.to_owned(),
            written: page.get("image").text().map(str::to_owned),
            size: page.size("size").ok(),
            is_only_image: pages.len() == 1,
        })?;
        for sprite in sprites {
            let name = sprite.get("filename").name().ok_or_else(|| sprite.wrong("filename", "a name"))?;
            let frame = frame(sprite).map_err(|error| error.at(format_args!("sprite \"{name:.200}\"")))?;
            draft.add_frame(Frame { name, page: page_index, ..frame })?;
        }
    }
    if pages.iter().any(|page| page.get("normalMap").text().is_some_and(|image| !image.is_empty())) {
        draft.warnings.push("its normal map is not read. For lighting, make frames of a CanvasTexture.".to_owned());
    }
    let animations = root
        .get("animations")
        .items()
        .iter()
        .filter_map(|animation| packer::animation(&animation.get("name").name()?, animation.get("frames")));
    packer::add_clips(animations.collect(), draft)
}

/// The margin's `w` and `h` are all that was trimmed, on both sides together.
fn frame(sprite: &Json) -> Result<Frame> {
    let region = Rect { at: sprite.pair("region", ["x", "y"], Json::count)?, size: sprite.size("region")? };
    let margin = |parts| sprite.optional("margin", |sprite, key| sprite.pair(key, parts, Json::int));
    let offset = margin(["x", "y"])?.unwrap_or_default();
    let trimmed_away = margin(["w", "h"])?.unwrap_or_default();
    let mut frame = Frame { region, ..Frame::default() };
    frame.place(offset, [0, 1].map(|axis| region.size[axis].saturating_add_signed(trimmed_away[axis])));
    Ok(frame)
}
