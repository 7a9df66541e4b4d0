//! A JSON tree that keeps the order of keys and repeated keys, as a hash of frames needs both.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::{Error, Result, limits, text};

#[derive(Debug, PartialEq)]
pub enum Json<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    /// Comments and trailing commas are allowed, and so are the raw tabs and line ends that Aseprite leaves in strings.
    pub fn parse(text: &'a str) -> Result<Self> {
        let bytes = text::without_padding(text).as_bytes();
        let mut parser =
            serde_json_lenient::Deserializer::from_slice_with_options(bytes, false, true, true, false, false);
        let values = Cell::new(0);
        let tree = Seed { depth: 0, values: &values }.deserialize(&mut parser);
        tree.and_then(|tree| parser.end().map(|()| tree)).map_err(|error| {
            if error.is_eof() {
                Error::damaged(format!("the file is cut off at line {}, column {}", error.line(), error.column()))
            } else {
                Error::new(format!("cannot read the JSON: {error}"), "Correct that place, or export the sheet again")
            }
        })
    }

    /// The value under `key`, or `Null`.
    pub fn get(&self, key: &str) -> &Json<'a> {
        self.entries().iter().find(|(name, _)| name == key).map_or(&Json::Null, |(_, value)| value)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Json::Null)
    }

    pub fn entries(&self) -> &[(Cow<'a, str>, Json<'a>)] {
        if let Json::Object(entries) = self { entries } else { &[] }
    }

    pub fn items(&self) -> &[Json<'a>] {
        if let Json::List(items) = self { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Json::Text(text) = self { Some(text) } else { None }
    }

    /// Text, or a number that stands for a name.
    pub fn name(&self) -> Option<String> {
        match self {
            Json::Number(number) => Some(number.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    /// A number, also when it is written in quotes.
    pub fn number(&self) -> Option<f64> {
        match self {
            Json::Number(number) => Some(*number),
            _ => self.text().and_then(text::number),
        }
    }

    /// The numbers of the list under `key`, with those of any lists in it.
    pub fn numbers(&self, key: &str) -> Result<Vec<f64>> {
        let parts = self.get(key).items().iter().flat_map(|item| match item {
            Json::List(parts) => parts.as_slice(),
            part => std::slice::from_ref(part),
        });
        parts.map(Json::number).collect::<Option<_>>().ok_or_else(|| self.wrong(key, "made of numbers"))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        match self.get(key) {
            Json::Null => Ok(None),
            Json::Bool(flag) => Ok(Some(*flag)),
            other => {
                other.name().as_deref().and_then(text::flag).map(Some).ok_or_else(|| self.wrong(key, "true or false"))
            }
        }
    }

    pub fn float(&self, key: &str) -> Result<f64> {
        self.get(key)
            .number()
            .filter(|&number| text::whole(number).is_some())
            .ok_or_else(|| self.wrong(key, "a number"))
    }

    pub fn int(&self, key: &str) -> Result<i32> {
        self.float(key).map(|number| number.round() as i32)
    }

    pub fn count(&self, key: &str) -> Result<u32> {
        u32::try_from(self.int(key)?).map_err(|_| self.wrong(key, "0 or more"))
    }

    /// Reads `key` with `read`, if it is there.
    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Self, &str) -> Result<T>) -> Result<Option<T>> {
        if self.get(key).is_null() { Ok(None) } else { read(self, key).map(Some) }
    }

    /// The `x` and `y` of the object under `key`.
    pub fn point(&self, key: &str) -> Result<[f64; 2]> {
        self.pair(key, ["x", "y"], Self::float)
    }

    /// The `w` and `h` of the object under `key`.
    pub fn size(&self, key: &str) -> Result<[u32; 2]> {
        let spelled_out = self.get(key).get("w").is_null() && !self.get(key).get("width").is_null();
        self.pair(key, if spelled_out { ["width", "height"] } else { ["w", "h"] }, Self::count)
    }

    pub fn pair<T>(&self, key: &str, parts: [&str; 2], read: fn(&Self, &str) -> Result<T>) -> Result<[T; 2]> {
        let object @ Json::Object(_) = self.get(key) else { return Err(self.wrong(key, "an object")) };
        let part = |name| read(object, name).map_err(|error| error.at(format_args!("in \"{key}\"")));
        Ok([part(parts[0])?, part(parts[1])?])
    }

    pub fn wrong(&self, key: &str, wanted: &str) -> Error {
        let found = match self.get(key) {
            Json::Null => "missing".to_owned(),
            Json::Bool(flag) => flag.to_string(),
            Json::Number(number) => format!("{number:?}").trim_end_matches(".0").to_owned(),
            Json::Text(text) => format!("\"{text:.60}\""),
            Json::List(_) => "a list".to_owned(),
            Json::Object(_) => "an object".to_owned(),
        };
        text::wrong_value(key, &found, wanted)
    }
}

#[derive(Clone, Copy)]
struct Seed<'c> {
    depth: u64,
    values: &'c Cell<u64>,
}

impl Seed<'_> {
    fn deeper<E: de::Error>(self) -> std::result::Result<Self, E> {
        if self.depth == limits::NESTING {
            return Err(E::custom(format_args!("it is nested past the limit of {} levels", limits::NESTING)));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

type Parsed<'a, E> = std::result::Result<Json<'a>, E>;

impl<'a> DeserializeSeed<'a> for Seed<'_> {
    type Value = Json<'a>;

    fn deserialize<D: de::Deserializer<'a>>(self, parser: D) -> Parsed<'a, D::Error> {
        self.values.set(self.values.get() + 1);
        if self.values.get() > limits::PARTS {
            return Err(de::Error::custom(format_args!("it passes the limit of {} values", limits::PARTS)));
        }
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Seed<'_> {
    type Value = Json<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Parsed<'a, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Parsed<'a, E> {
        Ok(Json::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Parsed<'a, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Parsed<'a, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Parsed<'a, E> {
        Ok(Json::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Parsed<'a, E> {
        Ok(Json::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Parsed<'a, E> {
        Ok(Json::Text(Cow::Owned(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Parsed<'a, A::Error> {
        let inner = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Parsed<'a, A::Error> {
        let inner = self.deeper()?;
        let mut entries = Vec::new();
        while let Some(Json::Text(key)) = object.next_key_seed(inner)? {
            entries.push((key, object.next_value_seed(inner)?));
        }
        Ok(Json::Object(entries))
    }
}
