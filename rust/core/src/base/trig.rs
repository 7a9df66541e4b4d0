//! Trigonometry that gives the same bits on every platform, as lockstep needs.
//!
//! The standard library's, and so glam's, comes from the system's C library, whose last bit differs from one to another.
//! The portable crates branch on the quadrant, which is mispredicted for every homing shot and keeps a loop from being
//! vectorised. These are Taylor series in `f64`, with no branches, whose error is far below an `f32`'s last bit.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use glam::{Mat2, Vec2};

use super::round::ROUND_F64;

/// `1 / divisors[0] - square / divisors[1] + square² / divisors[2]`, and so on.
#[inline(always)]
fn series<const N: usize>(square: f64, divisors: [f64; N]) -> f64 {
    (0..N - 1).rev().fold(divisors[N - 1].recip(), |sum, term| divisors[term].recip() - square * sum)
}

/// The unit vector at an angle.
#[inline(always)]
pub(crate) fn direction(angle: f32) -> Vec2 {
    let quarters = f64::from(angle) * FRAC_2_PI + ROUND_F64;
    // The clamp is for an angle so large that its last bit is many turns.
    let rest = (f64::from(angle) - (quarters - ROUND_F64) * FRAC_PI_2).clamp(-0.8, 0.8);
    let sin = rest * series(rest * rest, [1.0, 6.0, 120.0, 5040.0, 362_880.0, 39_916_800.0]);
    let cos = series(rest * rest, [1.0, 2.0, 24.0, 720.0, 40_320.0, 3_628_800.0, 479_001_600.0]);

    let quadrant = quarters.to_bits() as u32;
    let (sin, cos) = ((sin as f32).to_bits(), (cos as f32).to_bits());
    let swap = (sin ^ cos) & (quadrant & 1).wrapping_neg();
    let sign = |quadrant: u32| (quadrant & 2) << 30;
    Vec2::new(f32::from_bits(cos ^ swap ^ sign(quadrant.wrapping_add(1))), f32::from_bits(sin ^ swap ^ sign(quadrant)))
}

/// The angle of a finite vector, from -π to π.
#[inline(always)]
pub(crate) fn angle_of(vector: Vec2) -> f32 {
    let (x, y) = (f64::from(vector.x).abs(), f64::from(vector.y).abs());
    let one_if = |condition: bool| f64::from(u8::from(condition));
    let (long, short) = (if x > y { x } else { y }, if x > y { y } else { x });
    // Past 22.5 degrees it is measured from the diagonal, where the series converges sooner.
    let diagonal = one_if(short > long * (SQRT_2 - 1.0));
    let tangent = (short - diagonal * long) / (long + diagonal * short + f64::MIN_POSITIVE);
    let divisors = [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0, 19.0, 21.0];
    let in_octant = diagonal * FRAC_PI_4 + tangent * series(tangent * tangent, divisors);
    let in_quadrant = (one_if(y > x) * FRAC_PI_2 - in_octant).abs();
    ((one_if(vector.x.is_sign_negative()) * PI - in_quadrant) as f32).copysign(vector.y)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn is_within_last_bit(got: f32, exact: f64) -> bool {
        (f64::from(got) - exact).abs() <= exact.abs() * f64::from(f32::EPSILON) * 0.51 + 1e-12
    }

    #[test]
    fn directions_and_angles_are_exact_to_the_last_bit() {
        let mut rng = fastrand::Rng::with_seed(1);
        let right_angles = (-8..=8).map(|eighths| eighths as f32 * std::f32::consts::FRAC_PI_4);
        for angle in (0..20_000).map(|_| (rng.f32() - 0.5).powi(3) * 8000.0).chain(right_angles) {
            let (got, (sin, cos)) = (direction(angle), f64::from(angle).sin_cos());
            assert!(is_within_last_bit(got.x, cos) && is_within_last_bit(got.y, sin), "{angle}: {got}");
            let vector = got * 10f32.powi(angle.to_bits() as i32 % 30);
            assert!(is_within_last_bit(angle_of(vector), f64::from(vector.y).atan2(vector.x.into())), "{vector}");
        }
    }

    #[test]
    fn zeros_axes_and_huge_angles_give_what_the_standard_library_would() {
        let parts = [0.0, -0.0, 1.0, -1.0, f32::MAX, f32::MIN_POSITIVE];
        for vector in parts.into_iter().flat_map(|x| parts.map(|y| Vec2::new(x, y))) {
            assert_eq!(angle_of(vector), f64::from(vector.y).atan2(vector.x.into()) as f32, "{vector}");
        }
        assert_eq!(direction(0.0), Vec2::X);
        assert!([1e9, -1e17, 3e25, f32::MAX, f32::MIN].into_iter().all(|angle| direction(angle).is_normalized()));
    }
}
