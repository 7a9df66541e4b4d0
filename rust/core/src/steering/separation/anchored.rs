//! Where the units are that others can hardly push. Most of a packed crowd is far from any, and need not look for them.

use glam::Vec2;

use crate::base::rect::Rect;
use crate::base::simd::{BLOCK, ones, passing, vectorised};

/// How many times its mass a unit weighs while its state does not let it move. It gives a little, so that two such
/// units still come apart.
pub(super) const ANCHORED_WEIGHT: f32 = 256.0;

/// The highest inverse mass that a unit with this one can hardly push.
#[inline(always)]
pub(super) fn anchored_limit(inverse_mass: f32) -> f32 {
    inverse_mass * 8.0 / ANCHORED_WEIGHT
}

/// Covers every unit that is anchored for any other.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct AnchoredBounds {
    centres: Rect,
    largest_radius: f32,
}

impl AnchoredBounds {
    /// False only if no anchored unit overlaps a circle.
    #[inline]
    pub fn may_overlap(&self, centre: Vec2, radius: f32) -> bool {
        let apart = radius + self.largest_radius;
        let nearest = centre.max(self.centres.min).min(self.centres.max);
        self.largest_radius > 0.0 && nearest.distance_squared(centre) < apart * apart
    }
}

vectorised! {
    /// Adds the units that take part, and whose inverse mass is at most `limit`. `centres` decides how many are read.
    pub(super) fn add_anchored(
        bounds: &mut AnchoredBounds,
        centres: &[Vec2],
        radii: &[f32],
        inverse_masses: &[f32],
        limit: f32,
    ) {
        for (first, block) in (0..).step_by(BLOCK).zip(inverse_masses[..centres.len()].chunks(BLOCK)) {
            for row in ones(passing(block, |inverse_mass| inverse_mass <= limit)).map(|at| first + at) {
                if radii[row] > 0.0 {
                    bounds.centres = bounds.centres.union(Rect { min: centres[row], max: centres[row] });
                    bounds.largest_radius = bounds.largest_radius.max(radii[row]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_are_those_of_the_anchored_units() {
        let mut bounds = AnchoredBounds::default();
        assert!(!bounds.may_overlap(Vec2::ZERO, 1e6));
        let centres = [0.0, 100.0, 200.0, 300.0].map(Vec2::splat);
        add_anchored(&mut bounds, &centres, &[8.0, 8.0, 20.0, 0.0], &[1.0, 0.0, 0.01, 0.0], anchored_limit(1.0));
        assert_eq!(centres.map(|centre| bounds.may_overlap(centre, 8.0)), [false, true, true, false]);
        assert!(bounds.may_overlap(Vec2::new(227.0, 200.0), 8.0));
    }
}
