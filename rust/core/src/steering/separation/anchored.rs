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
#[derive(Debug, Clone, Copy)]
pub(super) struct AnchoredBounds {
    centres: Rect,
    largest_radius: f32,
}

impl Default for AnchoredBounds {
    fn default() -> Self {
        Self { centres: Rect::EMPTY, largest_radius: 0.0 }
    }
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
