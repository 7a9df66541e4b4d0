//! SIMD helpers: compiling a loop for each instruction set, and turning a test over a column into a bit mask.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x16, u32x4, u32x8};

/// How many rows are tested at once: one for each bit of a `u64`.
pub(crate) const BLOCK: usize = 64;

/// Compiles a function for the target's baseline and, on x86-64, again for AVX2, which runs where the CPU has it.
///
/// It is for loops that the compiler vectorises. Unlike a closure given to `dispatch!`, a function tells the compiler
/// that its `&mut` arguments do not overlap, which those loops depend on. Arguments are plain `name: Type` pairs.
macro_rules! vectorised {
    ($(#[$meta:meta])* $vis:vis fn $name:ident $($rest:tt)*) => {
        vectorised!(@generics [$(#[$meta])* $vis fn $name] [] $($rest)*);
    };
    (@generics [$($head:tt)*] [$($generics:tt)*] ($($arg:ident: $type:ty),* $(,)?) $(-> $out:ty)? $body:block) => {
        #[inline]
        $($head)* $($generics)* ($($arg: $type),*) $(-> $out)? {
            #[cfg(target_arch = "x86_64")]
            if fearless_simd::Level::new().as_avx2().is_some() {
                #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
                fn avx2 $($generics)* ($($arg: $type),*) $(-> $out)? $body
                // SAFETY: the `Avx2` level includes each of these features.
                return unsafe { avx2($($arg),*) };
            }
            #[inline(never)]
            fn baseline $($generics)* ($($arg: $type),*) $(-> $out)? $body
            baseline($($arg),*)
        }
    };
    (@generics $head:tt [$($generics:tt)*] $next:tt $($rest:tt)*) => {
        vectorised!(@generics $head [$($generics)* $next] $($rest)*);
    };
}
pub(crate) use vectorised;

/// Packs bytes that are each 0 or 1 into one bit each, the first byte in the lowest bit.
#[inline(always)]
pub(crate) fn mask(hits: &[u8; BLOCK]) -> u64 {
    #[inline(always)]
    fn pack<S: Simd>(simd: S, runs: &[[i8; 16]; 4]) -> u64 {
        let mut bits = 0;
        for (at, run) in runs.iter().enumerate() {
            bits |= i8x16::load_array_ref(simd, run).simd_gt(0).to_bitmask() << (16 * at);
        }
        bits
    }
    dispatch!(Level::baseline(), simd => pack(simd, bytemuck::cast_ref(hits)))
}

/// A bit for each of the first [`BLOCK`] values that passes the test. Only a full block is vectorised.
#[inline(always)]
pub(crate) fn passing<T: Copy>(block: &[T], test: impl Fn(T) -> bool) -> u64 {
    match block.first_chunk::<BLOCK>() {
        Some(full) => {
            let mut hits = [0; BLOCK];
            (0..BLOCK).for_each(|at| hits[at] = u8::from(test(full[at])));
            mask(&hits)
        }
        None => block.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(test(value))),
    }
}

/// A bit for each of the first [`BLOCK`] values for which `value & bits == wanted`. It is quickest when all match.
#[inline(always)]
pub(crate) fn matching(block: &[u16], bits: u16, wanted: u16) -> u64 {
    match block.first_chunk::<BLOCK>() {
        Some(full) if full.iter().fold(0, |odd, flags| odd | flags ^ wanted) & bits == 0 => u64::MAX,
        _ => passing(block, |flags| flags & bits == wanted),
    }
}

/// As [`matching`], but quickest when none matches.
#[inline(always)]
pub(crate) fn matching_few(block: &[u16], bits: u16, wanted: u16) -> u64 {
    match block.first_chunk::<BLOCK>() {
        Some(full) if full.iter().fold(0, |any, flags| any | u16::from(flags & bits == wanted)) == 0 => 0,
        _ => passing(block, |flags| flags & bits == wanted),
    }
}

/// A mask of the lowest `count` bits, up to 64.
#[inline(always)]
pub(crate) fn bits_below(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

/// The positions of a mask's set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        at
    })
}

/// An exclusive prefix sum: replaces each count by the sum of those before it. The length is a multiple of eight.
#[inline]
pub(crate) fn add_up(counts: &mut [u32]) {
    #[inline(always)]
    fn sum<S: Simd>(simd: S, counts: &mut [u32]) {
        let zero = u32x8::splat(simd, 0);
        let mut total = zero;
        for eight in counts.as_chunks_mut::<8>().0 {
            let own = u32x8::load_array_ref(simd, eight);
            let pairs = own + zero.slide_within_blocks::<3>(own);
            let fours = pairs + zero.slide_within_blocks::<2>(pairs);
            let (low, high) = (u32x4::splat(simd, fours[3]), u32x4::splat(simd, fours[7]));
            *eight = (total + fours - own + zero.split().0.combine(low)).to_array();
            total += (low + high).combine(low + high);
        }
    }
    dispatch!(Level::new(), simd => sum(simd, counts));
}

/// Asks the CPU to start loading the cache line at an address, which is about to be used.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    // SAFETY: every x86-64 has the instruction, and it takes any address without reading it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_and_prefix_sums_equal_plain_loops() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..=BLOCK {
            let values: Vec<u32> = (0..length).map(|_| rng.u32(..4)).collect();
            let zeros: Vec<usize> = (0..length).filter(|&at| values[at] == 0).collect();
            assert_eq!(ones(passing(&values, |value| value == 0)).collect::<Vec<_>>(), zeros);
            let mut sums = values[..length / 8 * 8].to_vec();
            add_up(&mut sums);
            assert!(sums.iter().enumerate().all(|(at, &sum)| sum == values[..at].iter().sum()));
        }
    }
}
