//! Moves each baked unit by its velocity, if the state that the last step chose lets it.

use glam::Vec2;

use crate::simd::vectorised;
use crate::table::{Chunk, flags::unit};
use crate::time::{Ticks, seconds};

/// Says whether anything moved.
pub(crate) fn run(chunk: &mut Chunk, time: Ticks) -> bool {
    let (moves, rows) = (time != 0 && !chunk.is_nodes(), &mut chunk.rows);
    moves && travel(&mut rows.position, &rows.velocity, &rows.flags, seconds(time) as f32)
}

vectorised! {
    /// Says whether anything moved. A velocity is masked as one 64-bit word, which keeps the loop free of shuffles.
    fn travel(positions: &mut [Vec2], velocities: &[Vec2], flags: &[u16], seconds: f32) -> bool {
        let mut any = 0;
        for ((position, &velocity), flags) in positions.iter_mut().zip(velocities).zip(flags) {
            let allowed = if flags & unit::MOVES != 0 { u64::MAX } else { 0 };
            let velocity = bytemuck::cast::<Vec2, u64>(velocity) & allowed;
            *position += bytemuck::cast::<u64, Vec2>(velocity) * seconds;
            any |= velocity;
        }
        bytemuck::cast::<u64, Vec2>(any & 0x7fff_ffff_7fff_ffff) != Vec2::ZERO
    }
}
