//! libGDX's `.atlas`, which Spine writes too, in both its layouts.
//!
//! The file is a list of entries: a line with a name, and then `key: values` lines. An entry with a position is a
//! region of the page before it, and any other is a page.

use crate::draft::{Draft, NamedImage};
use crate::{Error, Frame, Rect, Result, limits, names, text};

const KEYS: [&str; 15] = [
    "size", "format", "filter", "repeat", "pma", "scale", "rotate", "xy", "bounds", "orig", "offset", "offsets",
    "index", "split", "pad",
];

struct Entry<'a> {
    line: usize,
    name: &'a str,
    fields: Vec<(&'a str, &'a str)>,
}

/// Splits `key: values`. A name may hold a colon too, so the key must be known or the values all numbers.
fn field(line: &str) -> Option<(&str, &str)> {
    let (key, values) = line.split_once(':')?;
    let is_known = KEYS.iter().any(|known| known.eq_ignore_ascii_case(key.trim()));
    (is_known || values.split(',').all(|value| text::number(value).is_some())).then(|| (key.trim(), values.trim()))
}

/// The lines that are not blank, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text::without_padding(text).lines().flat_map(|line| line.split('\r'));
    (1..).zip(all.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub fn is_atlas(text: &str) -> bool {
    const LINES_TO_FIRST_REGION: usize = 32;
    let is_position = |key: &str| key.eq_ignore_ascii_case("xy") || key.eq_ignore_ascii_case("bounds");
    lines(text).take(LINES_TO_FIRST_REGION).filter_map(|(_, line)| field(line)).any(|(key, _)| is_position(key))
}

pub fn read(text: &str, path: &str, draft: &mut Draft) -> Result<()> {
    let entries = entries(text)?;
    let is_only_image = entries.iter().filter(|entry| !entry.is_region()).count() == 1;
    let mut page = None;
    for entry in &entries {
        let mut add = || match (entry.is_region(), page) {
            (true, Some(page)) => draft.add_frame(Frame { page, ..entry.frame()? }),
            (true, None) => Err(Error::damaged("it comes before the name of any image")),
            (false, _) => {
                page = Some(draft.add_image(entry.image(path, is_only_image)?)?);
                Ok(())
            }
        };
        add().map_err(|error| error.at(format_args!("line {}: \"{:.200}\"", entry.line, entry.name)))?;
    }
    if entries.iter().any(|entry| entry.get("pma").and_then(text::flag) == Some(true)) {
        let warning = "its alpha is premultiplied, so soft edges will look dark. Export it again with that off.";
        draft.warnings.push(warning.to_owned());
    }
    draft.add_implied_tags()
}

fn entries(text: &str) -> Result<Vec<Entry<'_>>> {
    const MOST_FIELDS: u64 = 64;
    let mut entries: Vec<Entry> = Vec::new();
    for (number, line) in lines(text) {
        match (field(line), entries.last_mut()) {
            // Settings of the whole file, none of which matters here.
            (Some(_), None) => {}
            (Some((key, values)), Some(entry)) => {
                let in_line = |error: Error| error.at(format_args!("line {number}"));
                limits::check(entry.fields.len() as u64 + 1, MOST_FIELDS, "keys in an entry").map_err(in_line)?;
                if entry.get(key).is_some_and(|earlier| earlier != values) {
                    let problem = format!("\"{:.200}\" has a second \"{key:.60}\"", entry.name);
                    return Err(in_line(Error::new(problem, "Put back the name that is missing above this line")));
                }
                entry.fields.push((key, values));
            }
            (None, _) => {
                limits::check(entries.len() as u64 + 1, limits::FRAMES + limits::PAGES, "frames and images")?;
                entries.push(Entry { line: number, name: line, fields: Vec::new() });
            }
        }
    }
    Ok(entries)
}

impl Entry<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|&(_, values)| values)
    }

    fn is_region(&self) -> bool {
        ["bounds", "xy", "rotate", "index", "offsets", "orig"].iter().any(|key| self.get(key).is_some())
    }

    fn wrong(&self, key: &str, wanted: &str) -> Error {
        text::wrong_value(key, &self.get(key).map_or("missing".to_owned(), |value| format!("\"{value:.60}\"")), wanted)
    }

    fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[i32; N]>> {
        let Some(values) = self.get(key) else { return Ok(None) };
        let numbers: Option<Vec<i32>> =
            values.splitn(N, ',').map(|value| text::number(value).and_then(text::whole)).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        let wanted = || if N == 1 { "a number".to_owned() } else { format!("{N} numbers with commas between them") };
        numbers.map(Some).ok_or_else(|| self.wrong(key, &wanted()))
    }

    fn counts<const N: usize>(&self, key: &str) -> Result<[u32; N]> {
        let numbers = self.numbers::<N>(key)?.filter(|numbers| numbers.iter().all(|&number| number >= 0));
        let numbers = numbers.ok_or_else(|| self.wrong(key, &format!("{N} numbers, each 0 or more")))?;
        Ok(numbers.map(i32::unsigned_abs))
    }

    fn image(&self, sheet: &str, is_only_image: bool) -> Result<NamedImage> {
        if self.fields.is_empty() && names::without_extension(self.name) == self.name {
            return Err(self.wrong("bounds", "given for each region"));
        }
        let size = self.counts("size").ok().filter(|size| !size.contains(&0));
        Ok(NamedImage { sheet: sheet.to_owned(), written: Some(self.name.to_owned()), size, is_only_image })
    }

    /// Sizes are those of the upright frame, rotation is anticlockwise, and the offset is from the bottom left.
    fn frame(&self) -> Result<Frame> {
        let (at, size) = if self.get("xy").is_some() {
            (self.counts("xy")?, self.counts("size")?)
        } else {
            let [x, y, width, height] = self.counts("bounds")?;
            ([x, y], [width, height])
        };
        let (offset, full) = match self.numbers("offsets")? {
            Some([x, y, width, height]) => ([x, y], [width, height]),
            None => (self.numbers("offset")?.unwrap_or_default(), self.numbers("orig")?.unwrap_or_default()),
        };
        let full = if full.iter().all(|&side| side > 0) { full.map(i32::unsigned_abs) } else { size };
        let quarter_turns = match self.get("rotate").map(str::to_ascii_lowercase).as_deref() {
            None | Some("false" | "0") => 0,
            Some("true" | "90") => 3,
            Some("180") => 2,
            Some("270") => 1,
            Some(_) => return Err(self.wrong("rotate", "true, false, 90, 180 or 270")),
        };
        let name = match self.numbers("index")? {
            Some([index]) if index >= 0 => format!("{}_{index}", names::without_extension(self.name)),
            _ => self.name.to_owned(),
        };
        let region = Rect { at, size: if quarter_turns % 2 == 1 { [size[1], size[0]] } else { size } };
        let mut frame = Frame { name, region, quarter_turns, ..Frame::default() };
        frame.place([offset[0], full[1] as i32 - size[1] as i32 - offset[1]], full);
        Ok(frame)
    }
}
