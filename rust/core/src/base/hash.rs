//! Repeatable pseudo-random values, from ids and positions.

use glam::Vec2;

/// Scrambles its input. The high bits of the result are the best mixed.
#[inline]
pub(crate) fn mix(bits: u64) -> u64 {
    let mixed = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

/// A unit vector that depends only on `bits`: a way to part two things that lie on one spot.
pub(crate) fn any_direction(bits: u64) -> Vec2 {
    let mixed = mix(bits ^ bits >> 29);
    Vec2::new(f32::from((mixed >> 48) as i16) + 0.5, f32::from((mixed >> 32) as i16) + 0.5).normalize()
}
