//! Clip time, in integer ticks so that it adds up the same however it is cut into steps.

/// A span of time. See [`ticks`] and [`seconds`].
pub type Ticks = i64;

/// Every common frame rate divides this evenly, so their frames have exact lengths.
const PER_SECOND: f64 = 705_600_000.0;

/// About 50 years. Any sum of a few spans, and a clip's length, stays far inside `i64`.
const LONGEST: f64 = (1u64 << 60) as f64;

/// The nearest span to a time in seconds. NaN gives 0.
pub fn ticks(seconds: f64) -> Ticks {
    scaled(1, seconds * PER_SECOND)
}

/// A span in seconds.
pub fn seconds(ticks: Ticks) -> f64 {
    ticks as f64 / PER_SECOND
}

/// A span times a factor, to the nearest tick.
#[inline(always)]
pub(crate) fn scaled(ticks: Ticks, factor: f64) -> Ticks {
    let exact = (ticks as f64 * factor).clamp(-LONGEST, LONGEST);
    (exact + 0.5f64.copysign(exact)) as Ticks
}
