//! Trigonometry that gives the same bits on every platform, as lockstep needs. The standard library's, and so glam's,
//! comes from the system's C library, whose last bit differs from one to another.

use glam::{Mat2, Vec2};

/// The unit vector at an angle.
pub(crate) fn direction(angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    Vec2::new(cos, sin)
}

pub(crate) fn angle_of(vector: Vec2) -> f32 {
    libm::atan2f(vector.y, vector.x)
}

/// Scales, and then rotates.
pub(crate) fn basis(scale: Vec2, angle: f32) -> Mat2 {
    basis_along(scale, direction(angle))
}

/// Scales, and then rotates the x axis onto a unit vector.
#[inline]
pub(crate) fn basis_along(scale: Vec2, axis: Vec2) -> Mat2 {
    Mat2::from_cols(axis * scale.x, axis.perp() * scale.y)
}
