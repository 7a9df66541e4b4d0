//! Sparrow and Starling XML: a `TextureAtlas` of `SubTexture` elements.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::draft::{Draft, NamedImage};
use crate::open::unknown_format;
use crate::polygon::Mesh;
use crate::{Error, Frame, Rect, Result, limits, text};

const ATLAS: &str = "TextureAtlas";
const FRAME: &str = "SubTexture";

fn is_named(element: &BytesStart, name: &str) -> bool {
    element.local_name().into_inner().eq_ignore_ascii_case(name)
}

/// Other formats have a root of the same name, so the frames' element must be there too.
pub fn is_atlas(text: &str) -> bool {
    let mut reader = Reader::from_str(text);
    let mut in_atlas = false;
    loop {
        match reader.read_event() {
            Ok(Event::Start(element) | Event::Empty(element)) if in_atlas && is_named(&element, FRAME) => return true,
            Ok(Event::Start(element)) if !in_atlas && is_named(&element, ATLAS) => in_atlas = true,
            Ok(Event::Start(_) | Event::Empty(_)) if !in_atlas => return false,
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

pub fn read(text: &str, path: &str, draft: &mut Draft) -> Result<()> {
    let mut reader = Reader::from_str(text);
    read_elements(&mut reader, path, draft).map_err(|error| {
        let read = text.bytes().take(reader.buffer_position() as usize);
        error.at(format_args!("line {}", 1 + read.filter(|&byte| byte == b'\n').count()))
    })?;
    draft.add_implied_tags()
}

fn read_elements(reader: &mut Reader<&[u8]>, path: &str, draft: &mut Draft) -> Result<()> {
    let mut depth = 0;
    loop {
        let (element, opens) = match reader.read_event().map_err(malformed)? {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::End(_) if depth <= 1 => return Ok(()),
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            Event::Eof => return Err(Error::damaged("the file is cut off")),
            _ => continue,
        };
        if depth == 0 {
            if !is_named(&element, ATLAS) {
                return Err(unknown_format());
            }
            draft.add_image(image(&Attributes::of(&element)?, path))?;
            if !opens {
                return Ok(());
            }
        } else if is_named(&element, FRAME) {
            let attributes = Attributes::of(&element)?;
            let name = attributes.get("name").unwrap_or_default();
            let in_frame = |error: Error| error.at(format_args!("frame \"{name:.200}\""));
            let mut frame = frame(&attributes, name).map_err(in_frame)?;
            if opens {
                frame.polygon = read_mesh(reader).and_then(|mesh| mesh.triangles(&frame)).map_err(in_frame)?;
            }
            draft.add_frame(frame)?;
            continue;
        }
        depth += u64::from(opens);
        limits::check(depth, limits::NESTING, "levels of nesting")?;
    }
}

/// Reads to the end of a frame's element. TexturePacker puts a polygon there, as lists of numbers.
fn read_mesh(reader: &mut Reader<&[u8]>) -> Result<Mesh> {
    let mut mesh = Mesh::default();
    loop {
        match reader.read_event().map_err(malformed)? {
            Event::Start(element) => {
                let content = reader.read_text(element.name()).map_err(malformed)?;
                let list = match element.local_name().into_inner() {
                    "vertices" => &mut mesh.vertices,
                    "verticesUV" => &mut mesh.page_vertices,
                    "triangles" => &mut mesh.triangles,
                    _ => continue,
                };
                let numbers: Option<Vec<f64>> = content.split_whitespace().map(text::number).collect();
                *list = numbers.ok_or_else(|| Error::damaged("its polygon is not made of numbers"))?;
            }
            Event::End(_) => return Ok(mesh),
            Event::Eof => return Err(Error::damaged("the file is cut off")),
            _ => {}
        }
    }
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::new(format!("the XML is cut off or malformed: {error}"), "Correct that place, or export the sheet again")
}

fn image(attributes: &Attributes, path: &str) -> NamedImage {
    let size = attributes.count("width").ok().zip(attributes.count("height").ok()).map(<[u32; 2]>::from);
    NamedImage {
        sheet: path.to_owned(),
        written: attributes.get("imagePath").map(str::to_owned),
        size,
        is_only_image: true,
    }
}

/// `width` and `height` are as the pixels lie in the image, and `frameX` and `frameY` are minus the trim.
fn frame(attributes: &Attributes, name: &str) -> Result<Frame> {
    let rotated = attributes.get("rotated").unwrap_or_default();
    let pivot = [attributes.number("pivotX")?, attributes.number("pivotY")?];
    // Adobe Animate's "Sparrow v1" has the short names.
    let side = |key, short| {
        attributes.count(if attributes.get(key).is_none() && attributes.get(short).is_some() { short } else { key })
    };
    let mut frame = Frame {
        name: name.to_owned(),
        region: Rect {
            at: [attributes.count("x")?, attributes.count("y")?],
            size: [side("width", "w")?, side("height", "h")?],
        },
        quarter_turns: text::flag(rotated).ok_or_else(|| attributes.wrong("rotated", "true or false"))?.into(),
        pivot: (pivot != [None, None]).then(|| pivot.map(|part| part.unwrap_or(0.0) as f32)),
        ..Frame::default()
    };
    let whole = |key| Ok::<_, Error>(attributes.number(key)?.and_then(text::whole).unwrap_or(0));
    match [whole("frameWidth")?, whole("frameHeight")?] {
        [w, h] if w > 0 && h > 0 => frame.place([-whole("frameX")?, -whole("frameY")?], [w as u32, h as u32]),
        _ => frame.place([0, 0], frame.trimmed_size()),
    }
    Ok(frame)
}

struct Attributes<'a>(Vec<(&'a str, std::borrow::Cow<'a, str>)>);

impl<'a> Attributes<'a> {
    fn of(element: &'a BytesStart) -> Result<Self> {
        const MOST: u64 = 1024;
        let mut all = Vec::with_capacity(12);
        for attribute in element.attributes().with_checks(false) {
            limits::check(all.len() as u64 + 1, MOST, "attributes")?;
            let attribute = attribute.map_err(malformed)?;
            // Packers leave `&` in names unescaped.
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value);
            all.push((attribute.key.0, value));
        }
        Ok(Self(all))
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| &**value)
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        let Some(value) = self.get(key).filter(|value| !value.trim().is_empty()) else { return Ok(None) };
        let number = text::number(value).filter(|&number| text::whole(number).is_some());
        number.map(Some).ok_or_else(|| self.wrong(key, "a number"))
    }

    fn count(&self, key: &str) -> Result<u32> {
        let whole = self.number(key)?.and_then(text::whole);
        whole.and_then(|whole| u32::try_from(whole).ok()).ok_or_else(|| self.wrong(key, "a number, 0 or more"))
    }

    fn wrong(&self, key: &str, wanted: &str) -> Error {
        text::wrong_value(key, &self.get(key).map_or("missing".to_owned(), |value| format!("\"{value:.60}\"")), wanted)
    }
}
