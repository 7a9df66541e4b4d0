//! Writing the velocities of much of a crowd at once, as a game that steers by script does each frame.

use std::cell::Cell;

use glam::Vec2;

use super::Storage;
use crate::base::id::{Slots, UnitId};

/// Rows are marked dirty one by one when fewer than one in this many is written. Otherwise it is cheaper for the step
/// to test every row.
const SPARSE: usize = 16;

impl Storage {
    /// Has the effect of `set_velocity` on each id in turn. Stale ids are ignored. The lists are of one length.
    pub(crate) fn set_velocities<V: Copy>(&mut self, ids: &[UnitId], values: &[V], convert: impl Fn(V) -> Vec2) {
        // A despawned unit keeps its slot until the step's end, so until then only its row shows that it is stale.
        let in_bulk = ids.len() * SPARSE >= self.len() && self.pending_free.is_empty();
        if in_bulk {
            self.revision += 1;
            let columns = self.chunks.iter_mut().map(|chunk| match chunk {
                Some(chunk) if !chunk.is_nodes() => {
                    chunk.rows.velocities_written = true;
                    Cell::from_mut(&mut chunk.rows.velocity[..]).as_slice_of_cells()
                }
                _ => &[],
            });
            scatter(&self.baked_slots, &columns.collect::<Vec<_>>(), ids, values, &convert);
            if self.node_count == 0 {
                return;
            }
        }
        for (&id, &value) in ids.iter().zip(values).filter(|(id, _)| !in_bulk || id.is_node()) {
            if let Some(mut unit) = self.unit_mut(id) {
                unit.set_velocity(convert(value));
            }
        }
    }
}

/// Writes each baked id's velocity to its row. It is not inlined, so that the compiler knows that the slots stay put.
#[inline(never)]
fn scatter<V: Copy>(
    slots: &Slots,
    chunks: &[&[Cell<Vec2>]],
    ids: &[UnitId],
    values: &[V],
    convert: impl Fn(V) -> Vec2,
) {
    let discarded = Cell::new(Vec2::ZERO);
    let find = |id: UnitId| match slots.place(id) {
        Some(place) => &chunks[place.chunk as usize][place.row as usize],
        None => {
            std::hint::cold_path();
            &discarded
        }
    };
    // Four rows are found before any is written. Where the CPU may not read ahead of a write whose address is still
    // unknown, as in many virtual machines, the look-ups would otherwise wait for each other.
    let (id_groups, last_ids) = ids.as_chunks();
    for (&[a, b, c, d], &values) in id_groups.iter().zip(values.as_chunks::<4>().0) {
        for (cell, value) in [find(a), find(b), find(c), find(d)].into_iter().zip(values) {
            cell.set(convert(value));
        }
    }
    for (&id, &value) in last_ids.iter().zip(&values[ids.len() - last_ids.len()..]) {
        find(id).set(convert(value));
    }
}
