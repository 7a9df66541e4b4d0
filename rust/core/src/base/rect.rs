//! Axis-aligned rectangles.

use glam::{Affine2, Vec2};

use super::simd::vectorised;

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

vectorised! {
    /// As [`Rect::around`], but quicker for many.
    pub(crate) fn bounds_of(positions: &[Vec2]) -> Rect {
        const LANES: usize = 32;
        let (runs, rest) = bytemuck::cast_slice::<Vec2, f32>(positions).as_chunks::<LANES>();
        let mut low = [f32::INFINITY; LANES];
        let mut high = [f32::NEG_INFINITY; LANES];
        for run in runs {
            for lane in 0..LANES {
                low[lane] = if low[lane] < run[lane] { low[lane] } else { run[lane] };
                high[lane] = if high[lane] > run[lane] { high[lane] } else { run[lane] };
            }
        }
        let corners = bytemuck::cast_slice::<f32, Vec2>(&low).iter().zip(bytemuck::cast_slice(&high));
        let rest = Rect::around(bytemuck::cast_slice(rest).iter().copied());
        corners.fold(rest, |all, (&min, &max)| all.union(Rect { min, max }))
    }
}
