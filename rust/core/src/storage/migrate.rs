//! Carries rows over to a kind whose art or states have changed. Everything is matched by name.

use std::sync::Arc;

use super::flags::unit;
use super::{Chunk, LayerRecord, Rows};
use crate::kind::Kind;

impl Chunk {
    /// Moves every row to `kind`. Each of its layers carries on from the old layer that `origins` names, or else
    /// starts from its record in `fresh`. Despawned rows keep their places.
    pub(crate) fn migrate(&mut self, kind: Arc<Kind>, origins: &[Option<usize>], fresh: &[LayerRecord]) {
        let records = |row: usize| {
            let unit = self.unit(row);
            let layer = |(index, origin): (usize, &Option<usize>)| {
                let carried = origin.and_then(|origin| {
                    let record = unit.layer_record(origin)?;
                    Some(LayerRecord { started: self.keeps_clip(row, origin, &kind, index), ..record })
                });
                carried.or_else(|| fresh.get(index).cloned()).unwrap_or_default()
            };
            (unit.record(), origins.iter().enumerate().map(layer).collect::<Vec<_>>())
        };
        if self.rows.len() == 0 {
            return;
        }
        let (record, layers) = records(0);
        let rows = Rows::sharing_values_of(&kind, &record, &layers, self.rows.seed);
        let mut moved = Chunk { kind: kind.clone(), source: self.source, rows };
        for row in 0..self.rows.len() {
            let (record, layers) = records(row);
            moved.rows.push_blank(self.rows.ids[row], self.rows.spawn_index[row], self.rows.position[row]);
            moved.rows.flags[row] |= self.rows.flags[row] & (unit::DESPAWNED | unit::PAUSED | unit::ATTACKS);
            let mut unit = moved.unit_mut(row);
            unit.restore(&record, &layers);
            unit.set_basis(record.values.basis);
            unit.rows.values.draw_order.set(row, record.values.draw_order);
            if unit.has(unit::DESPAWNED) {
                unit.set_flag(unit::MOVES, false);
            }
        }
        moved.rows.previous = std::mem::take(&mut self.rows.previous);
        moved.rows.despawned = self.rows.despawned;
        moved.rows.steered = self.rows.steered;
        *self = moved;
    }

    /// Whether a layer keeps its clip: the clip still exists, and the state has not gained a clip of its own in its place.
    fn keeps_clip(&self, row: usize, origin: usize, kind: &Kind, index: usize) -> bool {
        let old = &self.kind.layers[origin];
        let new = &kind.layers[index];
        let playing = self.rows.tracks[origin].motion(row, &old.clips);
        if new.clips.exact(&old.clips.clip(playing.clip).spec.name).is_none() {
            return false;
        }
        let Some(state) = self.unit(row).state() else { return true };
        let clip_in = |kind: &Kind, layer: usize| {
            let layer = &kind.layers[layer];
            Some(layer.clips.name(layer.motions[kind.state(state)?.index()]?).clone())
        };
        let before = clip_in(&self.kind, origin);
        let after = clip_in(kind, index);
        kind.state(state).is_some() && (before == after || before.as_ref() != Some(old.clips.name(playing)))
    }
}
