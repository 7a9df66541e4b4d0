//! Between Godot's types and the core's, and from Godot's signals to Rust.

use glam::{Affine2, Vec2, Vec4};
use godot::prelude::*;
use throng_core::render::Rect;
use throng_core::{Name, UnitId};

pub trait ToCore {
    type Core;
    fn core(&self) -> Self::Core;
}

pub trait ToEngine {
    type Engine;
    fn engine(&self) -> Self::Engine;
}

macro_rules! both_ways {
    ($($engine:ty, $core:ty, |$from:ident| $to_core:expr, $to_engine:expr;)*) => {$(
        impl ToCore for $engine {
            type Core = $core;
            #[inline]
            fn core(&self) -> $core {
                let $from = self;
                $to_core
            }
        }

        impl ToEngine for $core {
            type Engine = $engine;
            #[inline]
            fn engine(&self) -> $engine {
                let $from = self;
                $to_engine
            }
        }
    )*};
}

both_ways! {
    Vector2, Vec2, |v| Vec2::new(v.x, v.y), Vector2::new(v.x, v.y);
    Color, Vec4, |c| Vec4::new(c.r, c.g, c.b, c.a), Color::from_rgba(c.x, c.y, c.z, c.w);
    Transform2D, Affine2, |t| Affine2::from_cols(t.a.core(), t.b.core(), t.origin.core()),
        Transform2D::from_cols(t.x_axis.engine(), t.y_axis.engine(), t.translation.engine());
    Rect2, Rect, |r| Rect::at(r.position.core(), r.size.core()), Rect2::new(r.min.engine(), r.size().engine());
    bool, bool, |value| *value, *value;
    StringName, Name, |name| name.to_string().into(), StringName::from(&**name);
}

pub fn unit_ids(ids: &PackedInt64Array) -> &[UnitId] {
    bytemuck::cast_slice(ids.as_slice())
}

pub fn packed_ids(ids: &[UnitId]) -> PackedInt64Array {
    bytemuck::cast_slice::<UnitId, i64>(ids).into()
}

/// Connects a Rust callable through the engine. godot-rust's own `connect` lists each one for hot reloading, and warns
/// of them when the editor quits.
pub fn connect(source: Gd<impl Inherits<Object>>, signal: &str, callable: &Callable) {
    source.upcast::<Object>().call("connect", vslice![signal, *callable]);
}
