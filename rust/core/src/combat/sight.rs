//! Keeps the search for an enemy to those that no wall hides, with a bound on how many rays it casts.

use std::cell::Cell;

use crate::nav::Terrain;
use crate::spatial::Circle;
use crate::storage::Unit;

/// How many enemies a unit looks at before it takes the rest to be hidden. It looks at more in the steps in which it
/// is due for a check.
const MAX_RAYS: u32 = 3;
const MAX_RAYS_WHEN_DUE: u32 = 64;

pub(super) struct Sight<'a> {
    terrain: Terrain<'a>,
    rays_left: Cell<u32>,
    nearest: Cell<Option<Circle>>,
}

impl<'a> Sight<'a> {
    pub fn new(terrain: Terrain<'a>, is_due: bool) -> Self {
        let rays_left = Cell::new(if is_due { MAX_RAYS_WHEN_DUE } else { MAX_RAYS });
        Self { terrain, rays_left, nearest: Cell::new(None) }
    }

    /// The filter of a search for the nearest. With no rays left it accepts all, so that the search soon ends.
    ///
    /// An enemy must be in sight, and either in range or within walking reach. A unit does follow the enemy that it
    /// already has round a corner.
    pub fn accepts(&self, unit: Unit, enemy: Circle) -> bool {
        let Some(rays_left) = self.rays_left.get().checked_sub(1) else { return true };
        self.rays_left.set(rays_left);
        let position = unit.position();
        let connects = || self.terrain.connects(position, enemy.centre, unit.radius());
        let reach = unit.attack_range() + 1.5 * unit.radius() + enemy.radius;
        let is_in_range = unit.attack_range() >= 0.0 && position.distance(enemy.centre) <= reach;
        let accepted = enemy.id == unit.target() && connects()
            || self.terrain.sees(position, enemy.centre, enemy.radius) && (is_in_range || connects());
        if accepted {
            self.nearest.set(Some(enemy));
        }
        accepted
    }

    /// The nearest enemy that passed.
    pub fn nearest(&self) -> Option<Circle> {
        self.nearest.get()
    }
}
