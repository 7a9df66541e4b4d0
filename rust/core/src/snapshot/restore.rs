//! Puts a snapshot's units in place of a world's baked ones.

use std::collections::BTreeSet;

use super::Snapshot;
use super::format_v1::Outline;
use crate::clip::Name;
use crate::kind::Kind;
use crate::sim::{Prefab, Table, World};
use crate::steering::Order;
use crate::storage::{Chunk, Column, Source};

/// Something that a snapshot's units use and their kind no longer has.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Missing {
    #[error("the kind {kind} no longer exists, so its {units} units are left out")]
    Kind { kind: String, units: u32 },
    #[error("{kind} no longer has the layer \"{layer}\", so its units go on without it")]
    Layer { kind: String, layer: Name },
    #[error("{kind} no longer has the clip \"{clip}\", so the units that played it start their usual one")]
    Clip { kind: String, clip: Name },
    #[error("{kind} no longer has the state \"{state}\", so the units that were in it or wanted it choose another")]
    State { kind: String, state: Name },
}

impl World {
    /// Replaces every baked unit. `prefabs` has what each of [`Snapshot::kinds`] is now, and `chase_targets` the key of
    /// each of [`Snapshot::chase_targets`].
    pub fn restore(&mut self, snapshot: Snapshot, prefabs: &[Option<Prefab>], chase_targets: &[u64]) -> Vec<Missing> {
        let Snapshot { header, tables, slots } = snapshot;
        self.drop_baked();
        let last_node = self.ordered_chunks().flat_map(|chunk| &chunk.rows.order).max();
        self.next_order = last_node.map_or(0, |order| order + 1).max(header.next_order);
        (self.baked_slots, self.seed) = (slots, header.seed);

        let (mut missing, mut count) = (BTreeSet::new(), 0);
        for (at, (saved, (old, chunks))) in header.tables.iter().zip(tables).enumerate() {
            let Some(Some(prefab)) = prefabs.get(at) else {
                chunks.iter().flat_map(|rows| &rows.ids).for_each(|&id| self.baked_slots.release(id));
                missing.insert(Missing::Kind { kind: saved.name.clone(), units: saved.units });
                continue;
            };
            let (source, kind) = (Source::Baked(prefab.key), &prefab.kind);
            let origins = (Outline::of(&old) != Outline::of(kind)).then(|| match_layers(&old, kind));
            self.tables.insert(count, Table { source, kind: kind.clone(), chunks: Vec::new() });
            for rows in chunks {
                let mut chunk = Chunk { kind: if origins.is_some() { &old } else { kind }.clone(), source, rows };
                if let Some(origins) = &origins {
                    find_missing(&chunk, kind, origins, &saved.name, &mut missing);
                    chunk.migrate(kind.clone(), origins, &prefab.layers);
                }
                self.settle(count, chunk, prefab, chase_targets);
            }
            count += 1;
        }
        chase_targets.iter().for_each(|&key| self.crowd_mut().chase_targets.add(key));
        missing.into_iter().collect()
    }

    /// Unlike [`Self::clear`], it leaves nothing for the step's end to do, as the ids will name the loaded units.
    fn drop_baked(&mut self) {
        self.tables.retain(|table| table.source == Source::Nodes);
        for chunk in &mut self.chunks {
            chunk.take_if(|chunk| !chunk.is_nodes());
        }
        self.expired.clear();
        self.pending_free.retain(|id| id.is_node());
        self.crowd.iter_mut().for_each(|crowd| crowd.outdate());
        self.baked_count = 0;
        self.revision += 1;
        self.reloaded = true;
    }

    fn settle(&mut self, table: usize, mut chunk: Chunk, prefab: &Prefab, chase_targets: &[u64]) {
        let rows = &mut chunk.rows;
        rows.tracks.iter_mut().zip(&prefab.layers).for_each(|(track, layer)| track.pose = Column::new(layer.pose));
        if rows.steered {
            self.crowd_mut();
            for order in rows.values.order.own.iter_mut().chain([&mut rows.values.order.shared]) {
                if let Order::Chase(place) = *order {
                    *order = chase_targets.get(place as usize).map_or(Order::None, |&key| Order::Chase(key));
                }
            }
        }
        self.baked_count += rows.len();
        let index = self.add_chunk(table, chunk);
        self.relocate(index, 0);
    }

    /// Whether a snapshot was loaded since the last step, so that the baked ids in its report mean nothing.
    pub fn is_reloaded(&self) -> bool {
        self.reloaded
    }
}

/// For each layer of the new kind, the old one that it carries on from: by name, or the only one there is.
fn match_layers(old: &Kind, new: &Kind) -> Vec<Option<usize>> {
    if (old.layers.len(), new.layers.len()) == (1, 1) {
        return vec![Some(0)];
    }
    let mut unmatched: Vec<_> = old.spec().layers.iter().map(|layer| Some(&layer.name)).collect();
    let origin = |name: &Name| unmatched.iter_mut().position(|old| old.take_if(|old| *old == name).is_some());
    new.spec().layers.iter().map(|layer| &layer.name).map(origin).collect()
}

fn find_missing(chunk: &Chunk, new: &Kind, origins: &[Option<usize>], name: &str, missing: &mut BTreeSet<Missing>) {
    let (old, rows, kind) = (&*chunk.kind, &chunk.rows, || name.to_owned());
    for (origin, (track, spec)) in rows.tracks.iter().zip(&old.spec().layers).enumerate() {
        let Some(index) = origins.iter().position(|&other| other == Some(origin)) else {
            missing.insert(Missing::Layer { kind: kind(), layer: spec.name.clone() });
            continue;
        };
        let played: BTreeSet<u16> = track.cel.iter().map(|&cel| spec.clips.cels()[cel as usize].clip).collect();
        let played = played.into_iter().map(|clip| &spec.clips.clip(clip).spec.name);
        let lost = played.filter(|clip| !clip.is_empty() && new.layers[index].clips.exact(clip).is_none());
        missing.extend(lost.map(|clip| Missing::Clip { kind: kind(), clip: clip.clone() }));
    }
    let in_use = |row: usize| rows.state[row].bit() | rows.values.held.get(row) | rows.values.triggered.get(row);
    let used = (0..rows.len()).map(in_use).fold(0, |all, own| all | own);
    let lost =
        old.state_names().enumerate().filter(|(rank, state)| used >> rank & 1 != 0 && new.state(state).is_none());
    missing.extend(lost.map(|(_, state)| Missing::State { kind: kind(), state: state.clone() }));
}
