//! Rounding to the nearest whole number by an addition, which is quicker than a cast and can be vectorised anywhere.

/// Adding this, 1.5 × 2^23, to a float below 2^22 in size leaves the nearest whole number in its low bits.
pub(crate) const ROUND: f32 = 12_582_912.0;

/// The same for an `f64` below 2^51: 1.5 × 2^52.
pub(crate) const ROUND_F64: f64 = 6_755_399_441_055_744.0;

/// The nearest whole number to a float below 2^22 in size. A negative one wraps.
#[inline(always)]
pub(crate) fn whole(number: f32) -> u32 {
    (number + ROUND).to_bits().wrapping_sub(ROUND.to_bits())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_rounds_as_the_standard_library_does() {
        for number in [0.0, 0.49, 0.5, 1.5, 2.5, -0.5, -0.51, -7.0, 4_194_303.5, -4_194_303.5f32] {
            assert_eq!(whole(number) as i32, number.round_ties_even() as i32);
            assert_eq!((f64::from(number) + ROUND_F64).to_bits() as u32, whole(number));
        }
    }
}
