//! Turns a test over a column into a sparse walk, in a form that the compiler vectorises.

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
    let (words, _) = hits.as_chunks::<8>();
    let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    words.iter().enumerate().fold(0, |bits, (at, word)| bits | gather(word) << (8 * at))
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
