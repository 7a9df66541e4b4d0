//! Moves each baked unit by its velocity, if the state that the last step chose lets it.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use glam::Vec2;

use crate::base::simd::vectorised;
use crate::base::time::{Ticks, seconds};
use crate::storage::{Chunk, flags::unit};

/// Rows that are masked at once.
const RUN: usize = 512;

/// Says whether anything moved.
pub(crate) fn run(chunk: &mut Chunk, time: Ticks) -> bool {
    let (moves, rows) = (time != 0 && !chunk.is_nodes(), &mut chunk.rows);
    moves && travel(&mut rows.position, &rows.velocity, &rows.flags, seconds(time) as f32)
}

vectorised! {
    /// Says whether anything moved. Velocities are masked as words and added as lanes, which needs no shuffles.
    fn travel(positions: &mut [Vec2], velocities: &[Vec2], flags: &[u16], seconds: f32) -> bool {
        let mut any = 0;
        let mut allowed = [Vec2::ZERO; RUN];
        for ((positions, velocities), flags) in positions.chunks_mut(RUN).zip(velocities.chunks(RUN)).zip(flags.chunks(RUN)) {
            let all_move = flags.iter().fold(unit::MOVES, |all, flags| all & flags) != 0;
            if !all_move {
                for ((allowed, &velocity), flags) in allowed.iter_mut().zip(velocities).zip(flags) {
                    *allowed = cast(cast::<Vec2, u64>(velocity) & if flags & unit::MOVES != 0 { u64::MAX } else { 0 });
                }
            }
            let speeds = cast_slice::<Vec2, f32>(if all_move { velocities } else { &allowed });
            for (lane, speed) in cast_slice_mut::<Vec2, f32>(positions).iter_mut().zip(speeds) {
                *lane += speed * seconds;
                any |= speed.to_bits();
            }
        }
        any << 1 != 0
    }
}
