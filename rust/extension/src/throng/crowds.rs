//! Queries, damage, orders, separation and obstacles.

use super::Throng2D;

impl Throng2D {
    /// Hands a new `separation` to the world.
    pub(super) fn separation_changed(&mut self) {}
}
