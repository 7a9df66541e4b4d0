//! What a unit was last told to do.

use glam::Vec2;

use super::encoding::Encode;
use crate::base::range::{VECTOR, ValidRange, valid_range};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Command {
    #[default]
    None,
    MoveTo(Vec2),
    /// Follow the [`ChaseTarget`](crate::ChaseTarget) that has this key.
    Chase(u64),
}

pub(super) const COMMAND: ValidRange<Command> =
    valid_range!(|command| command.is_valid(), "a known command, with any point within 1e15 of 0");

impl Command {
    fn is_valid(self) -> bool {
        match self {
            Self::MoveTo(goal) => VECTOR.contains(goal),
            Self::None | Self::Chase(_) => true,
        }
    }
}

impl Encode for Command {
    /// The variant's number, and then its arguments.
    type Encoded = [u32; 3];

    #[inline]
    fn encode(self) -> [u32; 3] {
        match self {
            Self::None => [0; 3],
            Self::MoveTo(goal) => [1, goal.x.to_bits(), goal.y.to_bits()],
            Self::Chase(index) => [2, index as u32, 0],
        }
    }

    #[inline]
    fn decode(encoded: [u32; 3]) -> Self {
        match encoded {
            [0, 0, 0] => Self::None,
            [1, x, y] => Self::MoveTo(Vec2::new(f32::from_bits(x), f32::from_bits(y))),
            [2, index, 0] => Self::Chase(index.into()),
            _ => Self::MoveTo(Vec2::NAN),
        }
    }

    #[inline]
    fn map_chase_key(self, map: impl FnOnce(u64) -> u64) -> Self {
        if let Self::Chase(key) = self { Self::Chase(map(key)) } else { self }
    }
}
