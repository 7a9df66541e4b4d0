//! What every other folder builds on: ids, time, limits, rectangles, rounding, angles, SIMD and the thread pool.

pub(crate) mod hash;
pub(crate) mod id;
pub mod limits;
pub mod range;
pub(crate) mod rect;
pub(crate) mod round;
pub(crate) mod simd;
pub mod threads;
pub(crate) mod time;
pub(crate) mod trig;
