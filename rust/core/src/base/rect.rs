//! Axis-aligned rectangles.

use glam::{Affine2, Vec2};

/// A closed rectangle. One whose `min` passes its `max` is empty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Default for Rect {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Rect {
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
    /// Every place that a unit can be drawn in, with room to spare for sums.
    pub const ALL: Self = Self { min: Vec2::splat(-1e30), max: Vec2::splat(1e30) };

    pub fn at(corner: Vec2, size: Vec2) -> Self {
        Self { min: corner, max: corner + size }
    }

    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::EMPTY, |rect, point| rect.union(Self { min: point, max: point }))
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// [`Self::EMPTY`] if they do not touch.
    pub fn intersection(self, other: Self) -> Self {
        let common = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if common.is_empty() { Self::EMPTY } else { common }
    }

    pub fn touches(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// What `reach` covers when its origin is anywhere in this rectangle.
    pub fn swept(self, reach: Self) -> Self {
        Self { min: self.min + reach.min, max: self.max + reach.max }
    }

    /// Where the origin of `reach` must be for it to touch this rectangle.
    pub fn touched_by(self, reach: Self) -> Self {
        Self { min: self.min - reach.max, max: self.max - reach.min }
    }

    /// The box round this rectangle under a transform.
    #[inline]
    pub fn under(self, transform: Affine2) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let centre = transform.transform_point2((self.min + self.max) * 0.5);
        let half = transform.matrix2.abs() * (self.size() * 0.5);
        Self { min: centre - half, max: centre + half }
    }
}
