//! The `values` of a `_many` call: an array with one value per id, or one bare value for all.

use std::convert::identity;
use std::fmt::Debug;

use godot::meta::PackedElement;
use godot::prelude::*;
use throng_core::range::ValidRange;

use crate::support::checks::{self, ApiError, Checked};
use crate::support::field_value::FieldValue;

/// An element of a packed array, and how GDScript passes a single one.
pub trait Item: PackedElement + Copy + Default + Debug
where
    PackedArray<Self>: FromGodot,
{
    type One: Copy;
    /// Completes the sentence "Give ...".
    const WANTED: &str;

    fn pack(one: Self::One) -> Self;
    fn unpack(self) -> Self::One;
    fn parse(value: &Variant) -> Option<Self>;
}

fn number(value: &Variant) -> Option<f64> {
    value.try_to::<f64>().ok().or_else(|| value.try_to::<i64>().ok().map(|whole| whole as f64))
}

/// A float counts if it is whole, as ids and frames come back from JSON that way.
fn whole(value: &Variant) -> Option<i64> {
    value
        .try_to::<i64>()
        .ok()
        .or_else(|| number(value).filter(|number| number.fract() == 0.0).map(|number| number as i64))
}

macro_rules! items {
    ($($item:ty, $one:ty, $wanted:literal, $pack:expr, $unpack:expr, $parse:expr;)*) => {$(
        impl Item for $item {
            type One = $one;
            const WANTED: &str = $wanted;

            #[inline]
            fn pack(one: $one) -> Self {
                $pack(one)
            }

            #[inline]
            fn unpack(self) -> $one {
                $unpack(self)
            }

            fn parse(value: &Variant) -> Option<Self> {
                $parse(value).map(Self::pack)
            }
        }
    )*};
}

items! {
    Vector2, Vector2, "a Vector2 or a PackedVector2Array", identity, identity,
        |value: &Variant| value.try_to().ok().or_else(|| value.try_to().ok().map(Vector2i::to_vector2));
    Color, Color, "a Color or a PackedColorArray", identity, identity, |value: &Variant| value.try_to().ok();
    f32, f64, "a float or a PackedFloat32Array", |one| one as f32, f64::from, number;
    i32, i64, "an int or a PackedInt32Array", |one: i64| one.clamp(i32::MIN.into(), i32::MAX.into()) as i32, i64::from, whole;
    i64, i64, "an int or a PackedInt64Array", identity, identity, whole;
    u8, bool, "a bool or a PackedByteArray", u8::from, |byte| byte != 0,
        |value: &Variant| value.try_to().ok().or_else(|| whole(value).map(|whole| whole != 0));
}

/// One bare value for all ids, or one for each.
pub enum Values<T: Item>
where
    PackedArray<T>: FromGodot,
{
    All(T),
    Each(PackedArray<T>),
}

impl<T: Item> Values<T>
where
    PackedArray<T>: FromGodot,
{
    /// Reads the argument `name` for `count` ids. Every value must pass `check`.
    pub fn read(name: &str, values: &Variant, count: usize, check: impl Fn(&str, T) -> Checked<T>) -> Checked<Self> {
        Self::read_for("id", name, values, count, check)
    }

    /// As [`Self::read`], for a field's range. An array is tested in blocks, which is several times quicker.
    pub fn read_within<Core: Default + Copy>(
        name: &str,
        values: &Variant,
        count: usize,
        range: ValidRange<Core>,
    ) -> Checked<Self>
    where
        T: FieldValue<Core>,
    {
        let mut converted = [Core::default(); 256];
        let is_valid = |block: &[T]| {
            for (converted, value) in converted.iter_mut().zip(block) {
                *converted = value.to_field();
            }
            range.contains_all(&converted[..block.len()])
        };
        let values = Self::parse("id", name, values, count)?;
        if let Self::Each(each) = &values
            && each.as_slice().chunks(256).all(is_valid)
        {
            return Ok(values);
        }
        values.check(name, |name, value| checks::within(range, name, value))
    }

    /// As [`Self::read`], where each value belongs to an `owner` that is not an id.
    pub fn read_for(
        owner: &str,
        name: &str,
        values: &Variant,
        count: usize,
        check: impl Fn(&str, T) -> Checked<T>,
    ) -> Checked<Self> {
        Self::parse(owner, name, values, count)?.check(name, check)
    }

    fn parse(owner: &str, name: &str, values: &Variant, count: usize) -> Checked<Self> {
        if let Some(value) = T::parse(values) {
            return Ok(Self::All(value));
        }
        let wrong = |what: String| ApiError(format!("{what}. Give {}.", T::WANTED));
        // The types are compared here: godot-rust turns any value at all into a packed array, if only an empty one.
        let each: PackedArray<T> = match values.get_type() {
            given if given == PackedArray::<T>::godot_shape().variant_type() => values.to(),
            given if given.ord() >= VariantType::ARRAY.ord() => {
                let loose = godot::global::type_convert(values, VariantType::ARRAY.ord().into()).to::<AnyArray>();
                let parse = |(at, value): (usize, Variant)| {
                    T::parse(&value).ok_or_else(|| wrong(format!("{name}[{at}] is {}", described(&value))))
                };
                loose.iter_shared().enumerate().map(parse).collect::<Checked<_>>()?
            }
            _ => return Err(wrong(format!("{name} is {}", described(values)))),
        };
        if each.len() != count {
            return Err(ApiError(format!(
                "there are {count} {owner}s but {} {name}. Give one per {owner}, or one bare value for all.",
                each.len()
            )));
        }
        Ok(Self::Each(each))
    }

    fn check(self, name: &str, check: impl Fn(&str, T) -> Checked<T>) -> Checked<Self> {
        let each = match self {
            Self::All(value) => return check(name, value).map(Self::All),
            Self::Each(each) => each,
        };
        match each.as_slice().iter().position(|&value| check(name, value).is_err()) {
            Some(at) => check(&format!("{name}[{at}]"), each.as_slice()[at]).map(Self::All),
            None => Ok(Self::Each(each)),
        }
    }

    /// One value for each id, in order. A bare value repeats without end.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = T> {
        let (each, all) = match self {
            Self::All(value) => (&[][..], Some(*value)),
            Self::Each(each) => (each.as_slice(), None),
        };
        each.iter().copied().chain(std::iter::from_fn(move || all))
    }
}

fn described(value: &Variant) -> String {
    match value.get_type() {
        VariantType::NIL => "null".into(),
        kind => format!("of type {}", godot::global::type_string(kind.ord().into())),
    }
}
