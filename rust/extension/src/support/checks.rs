//! Checks on arguments. A refusal names the value and the fix; [`attempt`] adds the call and logs it once.

use std::fmt::Debug;

use godot::prelude::*;
use throng_core::range::{self, ValidRange};

use super::field_value::FieldValue;

/// Why a call did nothing.
#[derive(Debug)]
pub struct ApiError(pub String);

pub type Checked<T = ()> = Result<T, ApiError>;

impl<E: std::error::Error> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self(format!("{error}."))
    }
}

/// Runs a call's body. If it refuses, logs why and gives the type's zero.
#[inline]
pub fn attempt<T: Default>(class: &str, call: &str, body: impl FnOnce() -> Checked<T>) -> T {
    body().unwrap_or_else(|ApiError(reason)| {
        godot_error!("{class}.{call}: {reason}");
        T::default()
    })
}

#[inline]
pub fn require<T: Debug>(holds: bool, name: &str, value: T, wanted: &str) -> Checked<T> {
    if holds { Ok(value) } else { Err(out_of_range(name, &value, wanted)) }
}

#[cold]
fn out_of_range(name: &str, value: &dyn Debug, wanted: &str) -> ApiError {
    ApiError(format!("{name} is {value:?}. Give {wanted}."))
}

/// Refuses a value that lies outside a range of the core's.
#[inline(always)]
pub fn within<T: FieldValue<Core>, Core>(range: ValidRange<Core>, name: &str, value: T) -> Checked<T> {
    if range.contains(value.to_field()) { Ok(value) } else { Err(out_of_range(name, &value.shown(), range.expected)) }
}

/// The check of a value that cannot be wrong.
pub fn any<T>(_name: &str, value: T) -> Checked<T> {
    Ok(value)
}

/// Any number, infinities included.
#[inline]
pub fn number<T: FieldValue<f32>>(name: &str, value: T) -> Checked<T> {
    within(range::NUMBER, name, value)
}

#[inline]
pub fn finite<T: FieldValue<f32>>(name: &str, value: T) -> Checked<T> {
    within(range::FINITE, name, value)
}

/// From 0 up, infinity included.
#[inline]
pub fn not_negative<T: FieldValue<f32>>(name: &str, value: T) -> Checked<T> {
    within(range::NOT_NEGATIVE, name, value)
}

/// From 0 up, and finite.
#[inline]
pub fn size<T: FieldValue<f32>>(name: &str, value: T) -> Checked<T> {
    within(range::SIZE, name, value)
}

#[inline]
pub fn vector(name: &str, value: Vector2) -> Checked<Vector2> {
    within(range::VECTOR, name, value)
}

#[inline]
pub fn color(name: &str, value: Color) -> Checked<Color> {
    within(range::COLOR, name, value)
}

/// The arguments of `hold`, as a time: none releases the state.
pub fn hold_time(on: bool, seconds: f64) -> Checked<f64> {
    not_negative("seconds", seconds).map(|seconds| if on { seconds } else { 0.0 })
}

/// The refusal of a clip, state or layer that does not exist.
pub fn unknown(what: &str, name: &str, known: impl Iterator<Item = impl AsRef<str>>) -> ApiError {
    const LISTED: usize = 20;
    let mut names: Vec<String> = known.map(|name| name.as_ref().to_owned()).filter(|name| !name.is_empty()).collect();
    names.sort();
    names.dedup();
    let more = if names.len() > LISTED { ", ..." } else { "" };
    let fix = match (names.is_empty(), what) {
        (true, "state") => "States need an AnimatorController above the ActiveAnimation".to_owned(),
        (true, "animation") => "Set sprite_frames to a SpriteFrames that has it".to_owned(),
        (true, _) => "Add an ActiveAnimation of that name".to_owned(),
        (false, _) => format!("Use one of: {}{more}", names[..names.len().min(LISTED)].join(", ")),
    };
    ApiError(format!("there is no {what} with name '{name}'. {fix}."))
}
