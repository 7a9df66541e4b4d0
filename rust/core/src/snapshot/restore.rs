//! Puts a snapshot's units in place of a world's baked ones.

use std::collections::BTreeSet;

use super::Snapshot;
use super::format_v1::Outline;
use crate::clip::Name;
use crate::kind::Kind;
use crate::storage::Command;
use crate::storage::{Chunk, Column, Source};
use crate::storage::{Prefab, Storage};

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

impl Storage {
    /// Replaces every baked unit. `prefabs` has what each of [`Snapshot::kinds`] is now, and `chase_targets` the key of
    /// each of [`Snapshot::chase_targets`].
    pub(crate) fn restore(
        &mut self,
        snapshot: Snapshot,
        prefabs: &[Option<Prefab>],
        chase_targets: &[u64],
    ) -> Vec<Missing> {
        let Snapshot { header, tables, mut slots } = snapshot;
        let mut missing = BTreeSet::new();
        let mut loaded = Vec::new();
        for (at, (saved, (old, chunks))) in header.tables.iter().zip(tables).enumerate() {
            let Some(Some(prefab)) = prefabs.get(at) else {
                chunks.iter().flat_map(|rows| &rows.ids).for_each(|&id| slots.release(id));
                missing.insert(Missing::Kind { kind: saved.name.clone(), units: saved.units });
                continue;
            };
            let (source, kind) = (Source::Baked(prefab.key), &prefab.kind);
            let origins = (Outline::of(&old) != Outline::of(kind)).then(|| match_layers(&old, kind));
            let mut table = Vec::new();
            for rows in chunks {
                let mut chunk = Chunk { kind: if origins.is_some() { &old } else { kind }.clone(), source, rows };
                if let Some(origins) = &origins {
                    find_missing(&chunk, kind, origins, &saved.name, &mut missing);
                    chunk.migrate(kind.clone(), origins, &prefab.layers);
                }
                link(&mut chunk, prefab, chase_targets);
                table.push(chunk);
            }
            loaded.push((source, kind.clone(), table));
        }
        self.begin_load(slots, header.seed, header.next_order);
        for (source, kind, chunks) in loaded {
            self.load_table(source, kind, chunks);
        }
        missing.into_iter().collect()
    }
}

/// Gives a loaded chunk what a snapshot does not hold: its layers' poses, and the keys of its chase targets.
fn link(chunk: &mut Chunk, prefab: &Prefab, chase_targets: &[u64]) {
    let rows = &mut chunk.rows;
    rows.tracks.iter_mut().zip(&prefab.layers).for_each(|(track, layer)| track.pose = Column::new(layer.pose));
    for command in rows.values.command.own.iter_mut().chain([&mut rows.values.command.shared]) {
        if let Command::Chase(place) = *command {
            *command = chase_targets.get(place as usize).map_or(Command::None, |&key| Command::Chase(key));
        }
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
