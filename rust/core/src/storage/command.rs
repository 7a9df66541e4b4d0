//! What a unit was last told to do.

use glam::Vec2;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Command {
    #[default]
    None,
    MoveTo(Vec2),
    /// Follow the [`ChaseTarget`](crate::ChaseTarget) that has this key.
    Chase(u64),
}
