//! The values that a field may hold. The same range refuses a script's argument and a snapshot's column.

use std::fmt::Display;

use glam::{Vec2, Vec4};

use crate::base::limits::{LimitError, MAGNITUDE};
use crate::base::time::Ticks;

/// A test of values, and the words that an error uses for those that pass it.
#[derive(Debug, Clone, Copy)]
pub struct ValidRange<T> {
    pub(crate) test: fn(&[T]) -> bool,
    /// Completes the sentence "Give ...".
    pub expected: &'static str,
}

impl<T> ValidRange<T> {
    pub(crate) fn check(&self, name: &'static str, value: T) -> Result<(), LimitError>
    where
        T: Copy + Display,
    {
        if self.contains(value) {
            return Ok(());
        }
        Err(LimitError::OutOfRange { name, value: value.to_string(), expected: self.expected })
    }

    #[inline(always)]
    pub fn contains(&self, value: T) -> bool {
        self.contains_all(&[value])
    }

    #[inline(always)]
    pub fn contains_all(&self, values: &[T]) -> bool {
        (self.test)(values)
    }
}

/// Makes a [`ValidRange`] from a test of one value. The loop has no early exit, so that it is vectorised.
macro_rules! valid_range {
    (|$value:ident| $test:expr, $expected:expr) => {
        $crate::base::range::ValidRange {
            test: |values| values.iter().fold(true, |all, &$value| all & $test),
            expected: $expected,
        }
    };
}
pub(crate) use valid_range;

/// The longest span of time that a field holds, about 50 years. The sum of a few cannot overflow.
pub(crate) const MAX_TICKS: Ticks = 1 << 60;

/// Every value of the type.
pub const fn any<T>() -> ValidRange<T> {
    ValidRange { test: |_| true, expected: "any value" }
}

/// Any number, infinities included.
pub const NUMBER: ValidRange<f32> = valid_range!(|value| !value.is_nan(), "a number");

/// A time in seconds, infinities included.
pub const SECONDS: ValidRange<f64> = valid_range!(|value| !value.is_nan(), "a number");

/// A span of seconds from 0 up, infinity included.
pub(crate) const DURATION: ValidRange<f64> = valid_range!(|value| value >= 0.0, "0 or more");

pub const FINITE: ValidRange<f32> = valid_range!(|value| value.abs() <= MAGNITUDE, "a finite number, within 1e15 of 0");

/// From 0 up, infinity included.
pub const NOT_NEGATIVE: ValidRange<f32> = valid_range!(|value| value >= 0.0, "0 or more");

/// Above 0, infinity included.
pub const POSITIVE: ValidRange<f32> = valid_range!(|value| value > 0.0, "more than 0");

/// From 0 up, and finite.
pub const SIZE: ValidRange<f32> =
    valid_range!(|value| (0.0..=MAGNITUDE).contains(&value), "a finite number from 0 to 1e15");

/// The largest factor by which effects change a speed. The longest step at the highest speed then still fits an `f32`.
pub(crate) const MAX_SPEED_FACTOR: f32 = 1000.0;

pub const SPEED_FACTOR: ValidRange<f32> =
    valid_range!(|value| (0.0..=MAX_SPEED_FACTOR).contains(&value), "a factor from 0 to 1000");

pub const VECTOR: ValidRange<Vec2> = valid_range!(
    |value| (value.x.abs() <= MAGNITUDE) & (value.y.abs() <= MAGNITUDE),
    "finite numbers, within 1e15 of 0"
);

/// The difference of two positions, which may be longer than a [`VECTOR`].
pub(crate) const OFFSET: ValidRange<Vec2> = valid_range!(|value| value.is_finite(), "finite numbers");

pub const COLOR: ValidRange<Vec4> =
    valid_range!(|value| value.abs().cmple(Vec4::splat(MAGNITUDE)).all(), "a finite colour");

pub(crate) const OPTIONAL_NUMBER: ValidRange<Option<f32>> =
    valid_range!(|value| !value.is_some_and(f32::is_nan), "a number");

pub const TEAM: ValidRange<u8> = valid_range!(|value| value < 32, "a team from 0 to 31");

pub const SEPARATION_LAYER: ValidRange<u8> = valid_range!(|value| value < 32, "a layer from 0 to 31");

/// A span of time that may be negative.
pub(crate) const SIGNED_TIME: ValidRange<Ticks> =
    valid_range!(|value| (-MAX_TICKS..=MAX_TICKS).contains(&value), "a time within 50 years of 0");

pub(crate) const TIME: ValidRange<Ticks> =
    valid_range!(|value| (0..=MAX_TICKS).contains(&value), "a time from 0 to 50 years");
