//! Facing, state, playback and timers, as functions over one chunk.

mod advance;
mod clip;
mod facing;
mod state;
mod timers;

use crate::base::time::Ticks;
use crate::events::Listening;
use crate::storage::Chunk;

/// Everything after moving. It reads and writes one chunk only, while that is in cache.
pub(crate) fn animate(chunk: &mut Chunk, time: Ticks, listening: Listening) {
    state::choose(chunk, listening);
    timers::release(chunk, time.abs());
    advance::run(chunk, time, listening);
    timers::expire(chunk, time.abs());
    chunk.rows.sort_events();
}
