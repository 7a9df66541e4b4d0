//! The colour and z index that a canvas item hands down to its children.

use glam::{Affine2, Vec4};

use super::Pose;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Inherited {
    pub color: Vec4,
    pub z: i32,
    /// Whether `z` is added to that of the items above, or counts from the canvas's 0.
    pub z_relative: bool,
}

impl Inherited {
    /// What changes nothing below it.
    pub const NOTHING: Self = Self { color: Vec4::ONE, z: 0, z_relative: true };

    /// This, combined with what an item below adds.
    #[inline]
    pub fn through(self, below: Self) -> Self {
        let z = below.z + if below.z_relative { self.z } else { 0 };
        Self { color: self.color * below.color, z, z_relative: self.z_relative && below.z_relative }
    }

    pub fn colorless(self) -> Self {
        Self { color: Vec4::ONE, ..self }
    }

    /// The pose of a sprite whose own `modulate` and z index are already in `self`. The rest is taken from `base`.
    #[inline]
    pub fn pose(self, self_modulate: Vec4, at: Affine2, base: Pose) -> Pose {
        Pose { at, color: self.color * self_modulate, z: self.z, z_relative: self.z_relative, ..base }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(grey: f32, z: i32, z_relative: bool) -> Inherited {
        Inherited { color: Vec4::splat(grey), z, z_relative }
    }

    #[test]
    fn colours_multiply_and_relative_z_indices_add() {
        assert_eq!(item(0.5, 3, true).through(item(0.5, -1, true)), item(0.25, 2, true));
        assert_eq!(Inherited::NOTHING.through(item(0.5, 4, true)), item(0.5, 4, true));
    }

    #[test]
    fn an_absolute_z_index_ignores_those_above_but_not_their_colour() {
        let chain = item(0.5, 7, true).through(item(1.0, 2, false)).through(item(1.0, 1, true));
        assert_eq!(chain, item(0.5, 3, false));
    }

    #[test]
    fn a_chain_gives_the_same_from_either_end() {
        for flags in 0..8 {
            let [top, middle, bottom] = [0, 1, 2].map(|at| item(0.5, 1 << at, flags >> at & 1 == 1));
            assert_eq!(top.through(middle).through(bottom), top.through(middle.through(bottom)));
        }
    }

    #[test]
    fn a_pose_takes_self_modulate_and_keeps_its_offset() {
        let base = Pose { offset: glam::Vec2::X, ..Pose::default() };
        let pose = item(0.5, 2, false).pose(Vec4::splat(0.5), Affine2::IDENTITY, base);
        assert_eq!(pose, Pose { color: Vec4::splat(0.25), z: 2, z_relative: false, ..base });
    }
}
