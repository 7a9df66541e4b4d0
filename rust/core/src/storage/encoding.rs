//! How a column's values are laid out as bytes, and how a column is described to the code that saves and loads it.

use std::borrow::Cow;
use std::convert::identity;

use bytemuck::Pod;
use glam::{Vec2, Vec4};

use super::list::{Entry, ListColumn};
use super::{Column, Rows};
use crate::base::id::UnitId;
use crate::base::range::ValidRange;
use crate::clip::Heading;
use crate::kind::StateId;

/// A value with a fixed-size form in a snapshot. Saved games hold that form, so it never changes.
pub(crate) trait Encode: Copy + PartialEq + 'static {
    type Encoded: Pod;

    fn encode(self) -> Self::Encoded;

    /// Bytes that stand for no value must give one that the field's range refuses.
    fn decode(encoded: Self::Encoded) -> Self;

    /// Replaces the key of a chase target, if the value holds one. Keys mean nothing in another run of the game, so a
    /// snapshot holds indexes into a list of names instead.
    #[inline(always)]
    fn map_chase_key(self, _map: impl FnOnce(u64) -> u64) -> Self {
        self
    }
}

macro_rules! encode {
    ($($type:ty as $encoded:ty: $encode:expr, $decode:expr;)*) => {$(
        impl Encode for $type {
            type Encoded = $encoded;

            #[inline(always)]
            fn encode(self) -> $encoded {
                $encode(self)
            }

            #[inline(always)]
            fn decode(encoded: $encoded) -> Self {
                $decode(encoded)
            }
        }
    )*};
    ($($type:ty),*) => { encode! { $($type as $type: identity, identity;)* } };
}

encode!(u8, u16, u32, u64, i32, i64, f32);
encode! {
    bool as u8: u8::from, |byte| byte != 0;
    Vec2 as [f32; 2]: Vec2::into, Vec2::from_array;
    Vec4 as [f32; 4]: Vec4::into, Vec4::from_array;
    UnitId as i64: |id: UnitId| id.0, UnitId;
    StateId as u8: |state: StateId| state.0, StateId;
    Option<u32> as [u32; 2]: encode_optional, decode_optional;
    Option<f32> as [u32; 2]: |value: Option<f32>| encode_optional(value.map(f32::to_bits)),
        |encoded| decode_optional(encoded).map(f32::from_bits);
    Heading as u8: |heading: Heading| heading.0, Heading;
}

fn encode_optional(value: Option<u32>) -> [u32; 2] {
    [value.is_some().into(), value.unwrap_or(0)]
}

fn decode_optional([present, value]: [u32; 2]) -> Option<u32> {
    (present != 0).then_some(value)
}

/// A dense column (a `Vec`) or a sparse one (a [`Column`]).
pub(crate) trait AnyColumn: 'static {
    type Value: Encode;

    /// The values of the first rows, and the value of every row after those.
    fn parts(&self) -> (&[Self::Value], Option<Self::Value>);

    /// Gives all `rows` rows of an empty column one value.
    fn load_uniform(&mut self, value: Self::Value, rows: usize);

    /// Gives each row of an empty column its value.
    fn load_each(&mut self, values: impl Iterator<Item = Self::Value>);

    /// Whether every value passes a test. The loop has no early exit, so that it is vectorised.
    #[inline(always)]
    fn all(&self, test: impl Fn(Self::Value) -> bool) -> bool {
        let (own, shared) = self.parts();
        own.iter().fold(shared.is_none_or(&test), |all, &value| all & test(value))
    }
}

impl<T: Encode> AnyColumn for Vec<T> {
    type Value = T;

    fn parts(&self) -> (&[T], Option<T>) {
        (self, None)
    }

    fn load_uniform(&mut self, value: T, rows: usize) {
        self.resize(rows, value);
    }

    fn load_each(&mut self, values: impl Iterator<Item = T>) {
        self.extend(values);
    }
}

impl<T: Encode> AnyColumn for Column<T> {
    type Value = T;

    fn parts(&self) -> (&[T], Option<T>) {
        (self.own(), Some(self.shared()))
    }

    fn load_uniform(&mut self, value: T, _rows: usize) {
        *self = Self::new(value);
    }

    fn load_each(&mut self, values: impl Iterator<Item = T>) {
        *self = Self::from_parts(values.collect(), self.shared());
    }
}

/// When a snapshot holds a column.
#[derive(Clone, Copy)]
pub(crate) enum Presence<T> {
    /// Only if some unit differs from this value, which a new column has.
    UnlessAll(T),
    Always,
    /// Always, and with a value for each unit even if all are equal. That ties a load's memory to the file's length.
    PerUnit,
}

/// All that saving and loading need to know of one column.
pub(crate) struct SavedColumn<C: AnyColumn> {
    pub tag: Cow<'static, str>,
    pub presence: Presence<C::Value>,
    pub range: ValidRange<C::Value>,
    /// The state or layer that the column belongs to, if any. It is the second argument of `get` and `get_mut`.
    pub index: usize,
    pub get: fn(&Rows, usize) -> &C,
    pub get_mut: fn(&mut Rows, usize) -> &mut C,
}

/// As [`SavedColumn`], for a column of lists. A snapshot holds it only if some unit's list has entries.
pub(crate) struct SavedList<T> {
    pub tag: &'static str,
    pub get: fn(&Rows) -> &ListColumn<T>,
    pub get_mut: fn(&mut Rows) -> &mut ListColumn<T>,
}

/// Is shown each saved column of a table in turn.
pub(crate) trait ColumnVisitor {
    /// `to_saved` gives what is saved of a value.
    fn visit<C: AnyColumn>(&mut self, column: SavedColumn<C>, to_saved: impl Fn(C::Value) -> C::Value + Copy + 'static);

    fn visit_list<T: Entry>(&mut self, list: SavedList<T>);
}
