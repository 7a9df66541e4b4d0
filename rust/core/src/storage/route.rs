//! How a unit is getting to its goal: round the walls, and through the crowd.

use glam::Vec2;

use super::encoding::Encode;
use crate::base::range::{OFFSET, ValidRange, valid_range};

/// Stands for no point in a field that holds one.
pub(crate) const NO_POINT: Vec2 = Vec2::MAX;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Way {
    None,
    /// It has asked for a route, and has none yet.
    Waiting,
    /// Its goal was in sight at its last check.
    Straight,
    /// Its own path, which the pathfinder keeps under its id. It is walking to the point with the index `leg`.
    Path {
        leg: u8,
    },
    /// The flow field with this index, whose goal is the unit's own.
    Field(u8),
    /// A flow field whose goal is `offset` nodes from the unit's own.
    NearbyField {
        index: u8,
        offset: u8,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Route {
    pub way: Way,
    /// Its goal in the last step.
    pub goal: Vec2,
    /// How many seconds it has waited for a route, or for a new one.
    pub waited: f32,
    /// Whether it wants a new route.
    pub asks: bool,
    /// Whether its way ends short of its goal.
    pub unreachable: bool,
    pub reading: Reading,
}

/// What a flow field said at the node that a unit is on. It holds until the unit leaves that node.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Reading {
    pub node: [u16; 2],
    /// The field's index, and two flags above it. They are one number so that a vector loop can test them.
    state: u16,
}

impl Reading {
    /// No field has its index.
    pub const NONE: Self = Self { node: [0; 2], state: 0xff };

    #[inline(always)]
    pub fn new(field: u8, node: [u16; 2], is_in_sight: bool, is_current: bool) -> Self {
        Self { node, state: u16::from(field) | u16::from(is_in_sight) << 8 | u16::from(is_current) << 9 }
    }

    /// The index of the field, which is that of the unit's way.
    #[inline(always)]
    pub fn field(self) -> u8 {
        self.state as u8
    }

    /// Whether it walks straight for its goal. If not, it keeps its velocity.
    #[inline(always)]
    pub fn is_in_sight(self) -> bool {
        self.state >> 8 & 1 != 0
    }

    /// Whether the field's current search had come there.
    #[inline(always)]
    pub fn is_current(self) -> bool {
        self.state >> 9 & 1 != 0
    }
}

impl Route {
    pub const NONE: Self =
        Self { way: Way::None, goal: Vec2::ZERO, waited: 0.0, asks: false, unreachable: false, reading: Reading::NONE };
}

pub(super) const ROUTE: ValidRange<Route> =
    valid_range!(|route| OFFSET.contains(route.goal) & (route.waited >= 0.0), "a known route");

impl Encode for Route {
    /// The goal, the wait, a byte each for the way's variant, its two arguments and the flags, and the reading's node.
    type Encoded = [u32; 5];

    fn encode(self) -> [u32; 5] {
        let [variant, first, second] = match self.way {
            Way::None => [0; 3],
            Way::Waiting => [1, 0, 0],
            Way::Straight => [2, 0, 0],
            Way::Path { leg } => [3, leg, 0],
            Way::Field(index) => [4, index, 0],
            Way::NearbyField { index, offset } => [5, index, offset],
        };
        let reading = self.reading;
        let flags =
            [self.asks, self.unreachable, reading != Reading::NONE, reading.is_in_sight(), reading.is_current()];
        let flags = flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag));
        let packed = u32::from_le_bytes([variant, first, second, flags]);
        [self.goal.x.to_bits(), self.goal.y.to_bits(), self.waited.to_bits(), packed, bytemuck::cast(reading.node)]
    }

    fn decode([x, y, waited, packed, node]: [u32; 5]) -> Self {
        let [variant, first, second, flags] = packed.to_le_bytes();
        let way = match variant {
            0 => Way::None,
            1 => Way::Waiting,
            2 => Way::Straight,
            3 => Way::Path { leg: first },
            4 => Way::Field(first),
            5 => Way::NearbyField { index: first, offset: second },
            _ => return Self { goal: Vec2::NAN, ..Self::NONE },
        };
        let goal = Vec2::new(f32::from_bits(x), f32::from_bits(y));
        let [asks, unreachable, has_reading, is_in_sight, is_current] = [1, 2, 4, 8, 16].map(|bit| flags & bit != 0);
        let reading = match way {
            Way::Field(index) if has_reading => Reading::new(index, bytemuck::cast(node), is_in_sight, is_current),
            _ => Reading::NONE,
        };
        Self { way, goal, waited: f32::from_bits(waited), asks, unreachable, reading }
    }
}

/// How a unit deals with those in its way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Jam {
    /// It waits behind them.
    None,
    Pushing,
    DetourRight,
    DetourLeft,
    /// It walks on, and only those that cannot move push it.
    Squeezing,
    /// It follows a way that a search found past those that cannot move.
    Bypassing,
}

impl Encode for Jam {
    type Encoded = u8;

    fn encode(self) -> u8 {
        self as u8
    }

    fn decode(encoded: u8) -> Self {
        let all = [Self::None, Self::Pushing, Self::DetourRight, Self::DetourLeft, Self::Squeezing, Self::Bypassing];
        all[usize::from(encoded) % all.len()]
    }
}
