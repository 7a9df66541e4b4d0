//! Checks on arguments. A refusal names the value and the fix; [`attempt`] adds the call and logs it once.

use std::fmt::Debug;

use godot::prelude::*;
use throng_core::limits::MAGNITUDE;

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
    #[cold]
    fn refusal(name: &str, value: &dyn Debug, wanted: &str) -> ApiError {
        ApiError(format!("{name} is {value:?}. Give {wanted}."))
    }
    if holds { Ok(value) } else { Err(refusal(name, &value, wanted)) }
}

#[inline]
fn sane(value: f32) -> bool {
    value.abs() <= MAGNITUDE
}

/// The check of a value that cannot be wrong.
pub fn any<T>(_name: &str, value: T) -> Checked<T> {
    Ok(value)
}

/// Any number, infinities included.
#[inline]
pub fn number<T: Into<f64> + Copy + Debug>(name: &str, value: T) -> Checked<T> {
    require(!value.into().is_nan(), name, value, "a number")
}

#[inline]
pub fn finite<T: Into<f64> + Copy + Debug>(name: &str, value: T) -> Checked<T> {
    require(sane(value.into() as f32), name, value, "a finite number, within 1e15 of 0")
}

/// From 0 up, infinity included.
#[inline]
pub fn not_negative<T: Into<f64> + Copy + Debug>(name: &str, value: T) -> Checked<T> {
    require(value.into() >= 0.0, name, value, "0 or more")
}

/// From 0 up, and finite.
#[inline]
pub fn size<T: Into<f64> + Copy + Debug>(name: &str, value: T) -> Checked<T> {
    require(value.into() >= 0.0 && sane(value.into() as f32), name, value, "a finite number from 0 to 1e15")
}

#[inline]
pub fn vector(name: &str, value: Vector2) -> Checked<Vector2> {
    require(sane(value.x) & sane(value.y), name, (value.x, value.y), "finite numbers, within 1e15 of 0").map(|_| value)
}

#[inline]
pub fn color(name: &str, value: Color) -> Checked<Color> {
    let parts = (value.r, value.g, value.b, value.a);
    require([value.r, value.g, value.b, value.a].into_iter().all(sane), name, parts, "a finite colour").map(|_| value)
}

#[inline]
pub fn team<T: Into<i64> + Copy + Debug>(name: &str, value: T) -> Checked<T> {
    require((0..32).contains(&value.into()), name, value, "a team from 0 to 31")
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
