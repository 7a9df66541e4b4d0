//! Turns a sheet's description into a `SpriteFrames`.

use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, ImageTexture, SpriteFrames, Texture2D};
use godot::global::Error as Code;
use godot::prelude::*;
use throng_sheets::{Clip, Encoding, Error, Frame, Options, Page, Rect, Result, Sheet, strip};

use super::files::EngineFiles;
use crate::frames::{EVENTS, PIVOTS};
use crate::support::paths::{PROJECT, is_in_project};

/// How far the colours at a figure's edge are spread into the clear pixels around it, against a dark rim when filtered.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// One pixel, which is quick and enough for a linear filter.
    Play,
    /// As far as Godot's texture import does.
    Import,
}

pub fn load(path: &str, files: &mut EngineFiles, options: &Options, purpose: Purpose) -> Result<Gd<SpriteFrames>> {
    let project = is_in_project(path).then_some(PROJECT);
    of_sheet(throng_sheets::open(path, project, files, options)?, path, purpose)
}

pub fn of_sheet(mut sheet: Sheet, path: &str, purpose: Purpose) -> Result<Gd<SpriteFrames>> {
    let textures = textures(&mut sheet, purpose).map_err(|error| error.in_file(path))?;
    for (page, name) in &sheet.square_strips {
        let warning = textures[*page].as_ref().and_then(check_square_cuts);
        sheet.warnings.extend(warning.map(|warning| format!("\"{name}\": {warning}")));
    }
    for warning in &sheet.warnings {
        godot_warn!("{path}: {warning}");
    }
    Ok(build(&sheet, &textures))
}

/// See [`strip::check_square_cuts`].
pub fn check_square_cuts(texture: &Gd<Texture2D>) -> Option<String> {
    let mut image = texture.get_image().filter(|image| !image.is_empty())?.duplicate_resource();
    image.decompress();
    let size = [image.get_width(), image.get_height()].map(i32::unsigned_abs);
    strip::check_square_cuts(Rgba::of(Some(&mut image)).as_ref(), size)
}

/// Decodes the pages and turns the frames upright. Gives a texture for each page that a frame still uses.
fn textures(sheet: &mut Sheet, purpose: Purpose) -> Result<Vec<Option<Gd<Texture2D>>>> {
    let mut images = sheet.pages.iter().map(image).collect::<Result<Vec<_>>>()?;
    sheet.turn_upright(|page| Rgba::of(images[page].as_mut()))?;
    for page in &sheet.pages[images.len()..] {
        images.push(image(page)?);
    }
    let mut used = vec![false; images.len()];
    for frame in &sheet.frames {
        used[frame.page] = true;
    }
    let texture = |page: &Page, image: Option<Gd<Image>>| match page {
        Page::Texture { path, .. } => try_load(path.as_str()).ok(),
        _ => ImageTexture::create_from_image(&bleed_edges(image?, page.size(), purpose)).map(Gd::upcast),
    };
    let pages = sheet.pages.iter().zip(images).zip(used);
    Ok(pages.map(|((page, image), used)| used.then(|| texture(page, image)).flatten()).collect())
}

fn bleed_edges(mut image: Gd<Image>, [width, height]: [u32; 2], purpose: Purpose) -> Gd<Image> {
    if purpose == Purpose::Import {
        image.convert(Format::RGBA8);
        image.fix_alpha_edges();
    } else if ![Format::RGB8, Format::L8].contains(&image.get_format()) {
        let mut pixels = Rgba::of(Some(&mut image)).0;
        // While the image shares them, a write would copy them all.
        image = Image::new_gd();
        throng_sheets::bleed_edges(pixels.as_mut_slice(), width as usize);
        image.set_data(width as i32, height as i32, false, Format::RGBA8, &pixels);
    }
    image
}

/// A page's pixels, unless it is a texture already.
fn image(page: &Page) -> Result<Option<Gd<Image>>> {
    let [width, height] = page.size().map(|side| side as i32);
    let file = match page {
        Page::File(file) => file,
        Page::Texture { .. } => return Ok(None),
        Page::Pixels(bitmap) => {
            let data = PackedByteArray::from(bitmap.pixels.as_flattened());
            let image = Image::create_from_data(width, height, false, Format::RGBA8, &data);
            let too_large = || Error::new("its frames do not fit in an image", "Make the sheet smaller");
            return image.map(Some).ok_or_else(too_large);
        }
    };
    let mut image = Image::new_gd();
    let bytes = PackedByteArray::from(file.bytes.as_slice());
    let code = match file.encoding {
        Encoding::Png => image.load_png_from_buffer(&bytes),
        Encoding::Jpeg => image.load_jpg_from_buffer(&bytes),
        Encoding::WebP => image.load_webp_from_buffer(&bytes),
        Encoding::Bmp => image.load_bmp_from_buffer(&bytes),
        Encoding::Tga => image.load_tga_from_buffer(&bytes),
    };
    if code != Code::OK || image.get_size() != Vector2i::new(width, height) {
        return Err(Error::new(format!("the image \"{}\" is cut off or damaged", file.path), "Export it again"));
    }
    Ok(Some(image))
}

/// An image's own bytes, not a copy of them.
struct Rgba(PackedByteArray);

impl Rgba {
    fn of(image: Option<&mut Gd<Image>>) -> Self {
        let Some(image) = image else { return Self(PackedByteArray::new()) };
        image.convert(Format::RGBA8);
        Self(image.get_data())
    }
}

impl AsRef<[u8]> for Rgba {
    fn as_ref(&self) -> &[u8] {
        self.0.as_slice()
    }
}

fn build(sheet: &Sheet, pages: &[Option<Gd<Texture2D>>]) -> Gd<SpriteFrames> {
    let mut result = without_clips();
    let mut textures: Vec<Option<Gd<Texture2D>>> = vec![None; sheet.frames.len()];
    for clip in &sheet.clips {
        let name = add_clip(&mut result, &clip.name, clip.fps, clip.looped);
        for step in &clip.steps {
            let frame = &sheet.frames[step.frame];
            let page = pages[frame.page].as_ref();
            let texture = textures[step.frame].get_or_insert_with(|| {
                page.filter(|_| frame.is_whole_image).cloned().unwrap_or_else(|| trimmed(page, frame))
            });
            result.add_frame_ex(&name, &*texture).duration(step.duration).done();
        }
    }
    add_metadata(&mut result, &sheet.clips);
    result
}

fn add_metadata(frames: &mut Gd<SpriteFrames>, clips: &[Clip]) {
    let (mut pivots, mut events) = (VarDictionary::new(), VarArray::new());
    for clip in clips.iter().filter(|clip| !clip.pivots.is_empty() || !clip.events.is_empty()) {
        let name = StringName::from(&clip.name);
        if !clip.pivots.is_empty() {
            let points: PackedVector2Array = clip.pivots.iter().map(|&[x, y]| Vector2::new(x, y)).collect();
            pivots.set(&name, &points);
        }
        for event in &clip.events {
            let (frame, event) = (event.step as i64, StringName::from(&*event.name));
            events.push(&vdict! { "animation" => &name, "frame" => frame, "event" => &event }.to_variant());
        }
    }
    if !pivots.is_empty() {
        frames.set_meta(PIVOTS, &pivots.to_variant());
    }
    if !events.is_empty() {
        frames.set_meta(EVENTS, &events.to_variant());
    }
}

pub fn without_clips() -> Gd<SpriteFrames> {
    let mut frames = SpriteFrames::new_gd();
    frames.remove_animation("default");
    frames
}

pub fn add_clip(frames: &mut Gd<SpriteFrames>, name: &str, fps: f64, looped: bool) -> StringName {
    let name = StringName::from(name);
    frames.add_animation(&name);
    frames.set_animation_speed(&name, fps);
    frames.set_animation_loop(&name, looped);
    name
}

fn vector([x, y]: [u32; 2]) -> Vector2 {
    Vector2::new(x as f32, y as f32)
}

/// A part of `page` that does not bleed into its neighbors when filtered.
pub fn region(page: Option<&Gd<Texture2D>>, region: Rect) -> Gd<AtlasTexture> {
    let mut texture = AtlasTexture::new_gd();
    texture.set_atlas(page);
    texture.set_region(Rect2::new(vector(region.at), vector(region.size)));
    texture.set_filter_clip(true);
    texture
}

fn trimmed(page: Option<&Gd<Texture2D>>, frame: &Frame) -> Gd<Texture2D> {
    let mut texture = region(page, frame.region);
    if frame.size != frame.region.size {
        texture.set_margin(Rect2::new(vector(frame.offset), vector(frame.size) - vector(frame.region.size)));
    }
    texture.upcast()
}
