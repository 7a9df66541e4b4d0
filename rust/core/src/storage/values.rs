//! The fields that most units of a kind never change. Each is listed once, here.

use glam::{Mat2, Vec2, Vec4};

use super::Column;
use crate::base::id::UnitId;
use crate::base::time::Ticks;
use crate::storage::Command;

macro_rules! values {
    ($($(#[$doc:meta])* $vis:vis $name:ident: $type:ty = $default:expr,)*) => {
        /// One row's share of the rarely written columns.
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub struct Values {
            $($(#[$doc])* $vis $name: $type,)*
        }

        impl Default for Values {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        #[derive(Debug, Clone)]
        pub(crate) struct Columns {
            $(pub $name: Column<$type>,)*
        }

        impl Columns {
            pub fn new(shared: &Values) -> Self {
                Self { $($name: Column::new(shared.$name),)* }
            }

            pub fn get(&self, row: usize) -> Values {
                Values { $($name: self.$name.get(row),)* }
            }

            pub fn fill(&mut self, first: usize, count: usize, values: &Values) {
                $(self.$name.fill(first, count, values.$name);)*
            }

            pub fn keep(&mut self, rows: &[u16]) {
                $(self.$name.keep(rows);)*
            }

            pub fn append(&mut self, first: usize, other: &Self, count: usize) {
                $(self.$name.append(first, &other.$name, count);)*
            }
        }
    };
}

values! {
    /// Where not zero, the unit faces this way whatever its velocity.
    pub facing: Vec2 = Vec2::ZERO,
    pub health: f32 = 1.0,
    pub scale: Vec2 = Vec2::ONE,
    pub rotation: f32 = 0.0,
    /// Scale and rotation as drawing reads them. A node's comes from its transform instead.
    pub(crate) basis: Mat2 = Mat2::IDENTITY,
    pub tint: Vec4 = Vec4::ONE,
    pub custom: f32 = 0.0,
    pub tag: i64 = 0,
    pub move_speed: f32 = 100.0,
    pub radius: f32 = 8.0,
    pub mass: f32 = 1.0,
    pub attack_range: f32 = -1.0,
    pub team: u8 = 0,
    /// Time until a baked unit despawns. Negative: never.
    pub lifetime: Ticks = crate::base::time::ticks(-1.0),
    /// Time from the end of death to despawning. Negative: it stays.
    pub corpse_time: Ticks = crate::base::time::ticks(-1.0),
    pub blocked_by_obstacles: bool = true,
    /// How long it has been a corpse.
    pub(crate) decay: Ticks = 0,
    /// How long its flash has left.
    pub(crate) flash: Ticks = 0,
    /// The states that are held, a bit each.
    pub(crate) held: u64 = 0,
    /// The states triggered since the last step, a bit each.
    pub(crate) triggered: u64 = 0,
    /// Where not zero, the way to its target, which it faces unless `facing` says otherwise.
    pub(crate) aim: Vec2 = Vec2::ZERO,
    pub(crate) command: Command = Command::None,
    /// The teams that it engages, a bit each.
    pub(crate) enemies: u32 = 0,
    /// How near an enemy must be for that.
    pub(crate) sight: f32 = f32::INFINITY,
    /// The unit that it went for in the last step.
    pub(crate) target: UnitId = UnitId::NONE,
    /// How far the pass of its attack had got in the last step.
    pub(crate) swing: Ticks = 0,
}
