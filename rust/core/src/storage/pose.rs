//! Where and how a layer is drawn within its unit.

use glam::{Affine2, Vec2, Vec4};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// The layer's transform under its controller. A layer with no controller is the unit, and has the identity.
    pub at: Affine2,
    /// As `AnimatedSprite2D.offset`.
    pub offset: Vec2,
    /// Multiplies the unit's tint.
    pub color: Vec4,
    pub z: i32,
    /// Whether `z` counts from the throng's, or from the canvas's 0.
    pub z_relative: bool,
    pub centered: bool,
    pub flip_v: bool,
}

impl Default for Pose {
    fn default() -> Self {
        Self {
            at: Affine2::IDENTITY,
            offset: Vec2::ZERO,
            color: Vec4::ONE,
            z: 0,
            z_relative: true,
            centered: true,
            flip_v: false,
        }
    }
}
