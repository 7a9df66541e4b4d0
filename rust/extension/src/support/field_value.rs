//! Converts a field's value between the type that scripts pass and the type that the core stores.

use std::fmt::Debug;

use glam::{Vec2, Vec4};
use godot::prelude::*;

use super::convert::{ToCore, ToEngine};

/// An engine type that stands for a field of type `Core`.
pub trait FieldValue<Core>: Copy {
    /// A team that `Core` cannot hold becomes one that its range refuses, and a mask of teams keeps its low bits.
    fn to_field(self) -> Core;

    fn from_field(value: Core) -> Self;

    /// The value as an error shows it.
    fn shown(self) -> impl Debug;
}

macro_rules! field_values {
    ($($engine:ty, $core:ty: |$value:ident| $to_field:expr, $from_field:expr, $shown:expr;)*) => {$(
        impl FieldValue<$core> for $engine {
            #[inline(always)]
            fn to_field(self) -> $core {
                let $value = self;
                $to_field
            }

            #[inline(always)]
            fn from_field($value: $core) -> Self {
                $from_field
            }

            fn shown(self) -> impl Debug {
                let $value = self;
                $shown
            }
        }
    )*};
    ($($type:ty),*) => { field_values! { $($type, $type: |value| value, value, value;)* } };
}

field_values!(f32, f64, i64, bool);
field_values! {
    f32, f64: |value| value.into(), value as f32, value;
    f64, f32: |value| value as f32, value.into(), value;
    Vector2, Vec2: |value| value.core(), value.engine(), (value.x, value.y);
    Color, Vec4: |value| value.core(), value.engine(), (value.r, value.g, value.b, value.a);
    i32, u8: |value| value.try_into().unwrap_or(u8::MAX), value.into(), value;
    i64, u8: |value| value.try_into().unwrap_or(u8::MAX), value.into(), value;
    i32, i64: |value| value.into(), value as i32, value;
    i32, u32: |value| value as u32, value as i32, value;
    i64, u32: |value| value as u32, if value == u32::MAX { -1 } else { value.into() }, value;
    u8, bool: |value| value != 0, value.into(), value;
}
