//! Turns a test over a column into a sparse walk, in a form that the compiler vectorises.

use wide::u32x4;

/// Rows tested at once: one bit each in a `u64`.
pub(crate) const BLOCK: usize = 64;

/// Compiles a function once per instruction set; the best that the CPU has is picked at run time.
macro_rules! vectorised {
    ($(#[$meta:meta])* $vis:vis fn $($rest:tt)*) => {
        $(#[$meta])*
        #[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
        $vis fn $($rest)*
    };
}
pub(crate) use vectorised;

/// One bit per byte. Every byte is 0 or 1.
#[inline(always)]
pub(crate) fn mask(hits: &[u8; BLOCK]) -> u64 {
    let runs: [wide::i8x16; 4] = bytemuck::cast(*hits);
    runs.iter().enumerate().fold(0, |bits, (at, &run)| bits | u64::from((-run).to_bitmask()) << (16 * at))
}

/// A bit for each of up to [`BLOCK`] values that passes. A full block takes the vectorised path.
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

/// A bit for each of up to [`BLOCK`] flags whose `bits` are as `wanted`. It is quickest when all are.
#[inline(always)]
pub(crate) fn matching(block: &[u16], bits: u16, wanted: u16) -> u64 {
    match block.first_chunk::<BLOCK>() {
        Some(full) if full.iter().fold(0, |odd, flags| odd | flags ^ wanted) & bits == 0 => u64::MAX,
        _ => passing(block, |flags| flags & bits == wanted),
    }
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

/// Replaces each count by the sum of those before it, four at a time. Their number is a multiple of four.
#[inline(always)]
pub(crate) fn add_up(counts: &mut [u32]) {
    let mut total = u32x4::ZERO;
    for four in counts.as_chunks_mut::<4>().0 {
        let [a, b, c, _] = *four;
        let pairs = u32x4::from_array(*four) + u32x4::from_array([0, a, b, c]);
        let [a, b, ..] = pairs.to_array();
        let sums = pairs + u32x4::from_array([0, 0, a, b]);
        *four = (total + sums - u32x4::from_array(*four)).to_array();
        total += u32x4::splat(sums.to_array()[3]);
    }
}

/// Has the cache line at an address fetched, for a use soon after.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    // SAFETY: every x86-64 has the instruction, and it takes any address without reading it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
