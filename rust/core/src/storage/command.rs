//! What a unit was last told to do.

use glam::Vec2;

use super::encoding::Encode;
use crate::base::id::UnitId;
use crate::base::range::{VECTOR, ValidRange, valid_range};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Command {
    #[default]
    None,
    MoveTo(Vec2),
    /// Follow the [`ChaseTarget`](crate::ChaseTarget) that has this key.
    Chase(u64),
    ChaseUnit(UnitId),
    /// Follow the lane that has this key.
    FollowLane(u32),
    /// Wander round this point.
    Wander(Vec2),
    /// Walk back to the place from which it was pushed. Its arrival is not reported.
    Return(Vec2),
}

pub(super) const COMMAND: ValidRange<Command> =
    valid_range!(|command| command.is_valid(), "a known command, with any point within 1e15 of 0");

impl Command {
    fn is_valid(self) -> bool {
        match self {
            Self::MoveTo(goal) | Self::Wander(goal) | Self::Return(goal) => VECTOR.contains(goal),
            Self::None | Self::Chase(_) | Self::ChaseUnit(_) | Self::FollowLane(_) => true,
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
            Self::ChaseUnit(id) => [3, id.0 as u32, (id.0 >> 32) as u32],
            Self::FollowLane(key) => [4, key, 0],
            Self::Wander(home) => [5, home.x.to_bits(), home.y.to_bits()],
            Self::Return(place) => [6, place.x.to_bits(), place.y.to_bits()],
        }
    }

    #[inline]
    fn decode(encoded: [u32; 3]) -> Self {
        let point = |x, y| Vec2::new(f32::from_bits(x), f32::from_bits(y));
        match encoded {
            [0, 0, 0] => Self::None,
            [1, x, y] => Self::MoveTo(point(x, y)),
            [2, index, 0] => Self::Chase(index.into()),
            [3, low, high] => Self::ChaseUnit(UnitId(i64::from(high) << 32 | i64::from(low))),
            [4, key, 0] => Self::FollowLane(key),
            [5, x, y] => Self::Wander(point(x, y)),
            [6, x, y] => Self::Return(point(x, y)),
            _ => Self::MoveTo(Vec2::NAN),
        }
    }

    #[inline]
    fn map_chase_key(self, map: impl FnOnce(u64) -> u64) -> Self {
        if let Self::Chase(key) = self { Self::Chase(map(key)) } else { self }
    }
}
