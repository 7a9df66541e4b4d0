//! How the table's values and columns turn into the file's, and back.

use bytemuck::Pod;
use glam::{Vec2, Vec4};

use crate::base::id::UnitId;
use crate::clip::Heading;
use crate::kind::StateId;
use crate::storage::Column;
use crate::storage::Command;

/// A value that the file holds as a `W`.
pub(super) trait Stored<W: Pod>: Copy + PartialEq {
    fn store(self) -> W;
    fn load(stored: W) -> Self;
}

macro_rules! stored {
    ($($type:ty as $wire:ty: $store:expr, $load:expr;)*) => {$(
        impl Stored<$wire> for $type {
            #[inline(always)]
            fn store(self) -> $wire {
                $store(self)
            }

            #[inline(always)]
            fn load(stored: $wire) -> Self {
                $load(stored)
            }
        }
    )*};
    ($($type:ty),*) => { stored! { $($type as $type: std::convert::identity, std::convert::identity;)* } };
}

stored!(u8, u16, u32, u64, i64, f32);
stored! {
    bool as u8: u8::from, |byte| byte != 0;
    Vec2 as [f32; 2]: Vec2::into, Vec2::from_array;
    Vec4 as [f32; 4]: Vec4::into, Vec4::from_array;
    UnitId as i64: |id: UnitId| id.0, UnitId;
    StateId as u8: |state: StateId| state.0, StateId;
    Heading as u8: |heading: Heading| heading.0, Heading;
    Command as [u32; 3]: store_order, load_order;
}

/// A chase holds its quarry's place in the header's list by now, not its key.
fn store_order(order: Command) -> [u32; 3] {
    match order {
        Command::None => [0; 3],
        Command::MoveTo(goal) => [1, goal.x.to_bits(), goal.y.to_bits()],
        Command::Chase(place) => [2, place as u32, 0],
    }
}

/// What is no order becomes a chase of nothing listed, which the checks refuse.
fn load_order(stored: [u32; 3]) -> Command {
    match stored {
        [0, 0, 0] => Command::None,
        [1, x, y] => Command::MoveTo(Vec2::new(f32::from_bits(x), f32::from_bits(y))),
        [2, place, 0] => Command::Chase(place.into()),
        _ => Command::Chase(u64::MAX),
    }
}

/// Either kind of column.
pub(super) trait Cells {
    type Value: Copy + PartialEq;

    /// The values of the first rows, and the one of all after them.
    fn parts(&self) -> (&[Self::Value], Option<Self::Value>);
    fn share(&mut self, value: Self::Value, rows: usize);
    fn own(&mut self) -> &mut Vec<Self::Value>;
}

impl<T: Copy + PartialEq> Cells for Vec<T> {
    type Value = T;

    fn parts(&self) -> (&[T], Option<T>) {
        (self, None)
    }

    fn share(&mut self, value: T, rows: usize) {
        self.resize(rows, value);
    }

    fn own(&mut self) -> &mut Vec<T> {
        self
    }
}

impl<T: Copy + PartialEq> Cells for Column<T> {
    type Value = T;

    fn parts(&self) -> (&[T], Option<T>) {
        (&self.own, Some(self.shared))
    }

    fn share(&mut self, value: T, _rows: usize) {
        self.shared = value;
    }

    fn own(&mut self) -> &mut Vec<T> {
        &mut self.own
    }
}
