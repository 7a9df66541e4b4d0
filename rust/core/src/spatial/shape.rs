//! The areas that can be queried. Boxes rule units out quickly in `f32`, and the exact test is in `f64`.

use glam::{DVec2, Vec2};

/// A box that holds all of a shape, whatever the rounding.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    min: Vec2,
    max: Vec2,
}

impl Bounds {
    #[inline]
    fn around(min: DVec2, max: DVec2) -> Self {
        Self { min: min.as_vec2().map(f32::next_down), max: max.as_vec2().map(f32::next_up) }
    }

    /// Whether it meets the box from `min` to `max`, grown by `radius`. NaN meets nothing.
    #[inline(always)]
    pub fn meets(self, min: Vec2, max: Vec2, radius: f32) -> bool {
        (max.x + radius >= self.min.x)
            & (min.x - radius <= self.max.x)
            & (max.y + radius >= self.min.y)
            & (min.y - radius <= self.max.y)
    }
}

pub(crate) trait Shape {
    fn bounds(&self) -> Bounds;

    /// Whether a circle touches the shape. One whose centre is NaN does not.
    fn touches(&self, centre: DVec2, radius: f64) -> bool;

    /// False only if no circle of this radius touches it from anywhere in the box.
    #[inline]
    fn may_touch(&self, _min: Vec2, _max: Vec2, _radius: f32) -> bool {
        true
    }
}

/// A box grown by a radius: a rectangle where that is 0, and a circle where the box is a point.
pub(crate) struct Rounded {
    pub min: DVec2,
    pub max: DVec2,
    pub radius: f64,
}

impl Rounded {
    pub fn circle(centre: Vec2, radius: f32) -> Self {
        Self { min: centre.as_dvec2(), max: centre.as_dvec2(), radius: radius.into() }
    }
}

impl Shape for Rounded {
    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds::around(self.min - self.radius, self.max + self.radius)
    }

    #[inline(always)]
    fn touches(&self, centre: DVec2, radius: f64) -> bool {
        let reach = self.radius + radius;
        centre.distance_squared(centre.max(self.min).min(self.max)) <= reach * reach
    }
}

/// A segment grown by a radius.
pub(crate) struct Capsule {
    pub from: DVec2,
    pub to: DVec2,
    pub radius: f64,
}

impl Shape for Capsule {
    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds::around(self.from.min(self.to) - self.radius, self.from.max(self.to) + self.radius)
    }

    #[inline]
    fn touches(&self, centre: DVec2, radius: f64) -> bool {
        let (way, reach) = (self.to - self.from, self.radius + radius);
        let (past_start, past_end) = (centre - self.from, centre - self.to);
        if past_start.dot(way) <= 0.0 {
            past_start.length_squared() <= reach * reach
        } else if past_end.dot(way) >= 0.0 {
            past_end.length_squared() <= reach * reach
        } else {
            let aside = way.perp_dot(past_start);
            aside * aside <= reach * reach * way.length_squared()
        }
    }

    #[inline]
    fn may_touch(&self, min: Vec2, max: Vec2, radius: f32) -> bool {
        let (min, max, normal) = (min.as_dvec2() - self.from, max.as_dvec2() - self.from, (self.to - self.from).perp());
        let (low, high) = ((min * normal).min(max * normal), (min * normal).max(max * normal));
        // |x| + |y| stands for the normal's length: it is never less, and needs no square root.
        let reach = (self.radius + f64::from(radius)) * (normal.abs().element_sum() * 1.001 + f64::MIN_POSITIVE);
        low.element_sum() <= reach && high.element_sum() >= -reach
    }
}
