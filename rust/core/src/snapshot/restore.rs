//! Puts a snapshot's units in place of the baked ones. Their rows are carried over to their kinds as those are now.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::outline::Outline;
use super::{Sections, Snapshot};
use crate::clip::Name;
use crate::kind::Kind;
use crate::storage::encoding::Encode;
use crate::storage::{Chunk, Column, Prefab, Rows, Source, Storage};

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

impl Snapshot {
    /// Replaces every baked unit. `prefabs` has what each of [`Self::kinds`] is now, and `chase_keys` the key of each of
    /// [`Self::chase_targets`]. Gives what could not be carried over, and the sections for their modules to load.
    pub(crate) fn restore(
        self,
        storage: &mut Storage,
        prefabs: &[Option<Prefab>],
        chase_keys: &[u64],
    ) -> (Vec<Missing>, Sections) {
        let Self { counters, tables, mut slots, sections } = self;
        let mut missing = BTreeSet::new();
        let mut loaded = Vec::new();
        for (index, table) in tables.into_iter().enumerate() {
            if let Some(Some(prefab)) = prefabs.get(index) {
                loaded.push((prefab, table.into_chunks(prefab, chase_keys, &mut missing)));
            } else {
                table.chunks.iter().flat_map(|rows| &rows.ids).for_each(|&id| slots.release(id));
                missing.insert(Missing::Kind { units: table.len() as u32, kind: table.name });
            }
        }
        storage.begin_load(slots, counters.seed, counters.next_spawn_index);
        for (prefab, chunks) in loaded {
            storage.load_table(Source::Baked(prefab.key), prefab.kind.clone(), chunks);
        }
        (missing.into_iter().collect(), sections)
    }
}

/// The rows of one kind, as they were saved.
#[derive(Debug)]
pub(super) struct LoadedTable {
    /// What the kind is found by.
    pub name: String,
    /// The kind as it was then, which the rows' frames and states refer to.
    pub kind: Arc<Kind>,
    pub chunks: Vec<Rows>,
}

impl LoadedTable {
    pub fn len(&self) -> usize {
        self.chunks.iter().map(Rows::len).sum()
    }

    /// Makes the rows into chunks of the prefab's kind. `chase_keys` has the key of each saved chase target.
    fn into_chunks(self, prefab: &Prefab, chase_keys: &[u64], missing: &mut BTreeSet<Missing>) -> Vec<Chunk> {
        let changed = Outline::of(&self.kind) != Outline::of(&prefab.kind);
        let origins = match_layers(&self.kind, &prefab.kind);
        let key_of = |index: u64| chase_keys.get(index as usize).copied().unwrap_or_default();
        let convert = |rows| {
            let kind = if changed { &self.kind } else { &prefab.kind };
            let mut chunk = Chunk { kind: kind.clone(), source: Source::Baked(prefab.key), rows };
            if changed {
                find_missing(&chunk, &prefab.kind, &origins, &self.name, missing);
                chunk.migrate(prefab.kind.clone(), &origins, &prefab.layers);
            }
            for (track, layer) in chunk.rows.tracks.iter_mut().zip(&prefab.layers) {
                track.pose = Column::new(layer.pose);
            }
            // Format 1 does not hold it.
            let starting_health = prefab.unit.values.health;
            chunk.rows.values.starting_health.update_all(|saved| if saved == 0.0 { starting_health } else { saved });
            chunk.rows.values.command.update_all(|command| command.map_chase_key(key_of));
            chunk
        };
        self.chunks.into_iter().map(convert).collect()
    }
}

/// For each layer of the new kind, the old one that it carries on from: by name, or the only one there is.
fn match_layers(old: &Kind, new: &Kind) -> Vec<Option<usize>> {
    if old.layers.len() == 1 && new.layers.len() == 1 {
        return vec![Some(0)];
    }
    let mut unmatched: Vec<_> = old.spec().layers.iter().map(|layer| Some(&layer.name)).collect();
    let origin = |name: &Name| unmatched.iter_mut().position(|old| old.take_if(|old| *old == name).is_some());
    new.spec().layers.iter().map(|layer| &layer.name).map(origin).collect()
}

/// Adds the layers, clips and states that the chunk's units use and `new` lacks.
fn find_missing(chunk: &Chunk, new: &Kind, origins: &[Option<usize>], name: &str, missing: &mut BTreeSet<Missing>) {
    let old = &*chunk.kind;
    let rows = &chunk.rows;
    for (origin, (track, spec)) in rows.tracks.iter().zip(&old.spec().layers).enumerate() {
        let Some(index) = origins.iter().position(|&other| other == Some(origin)) else {
            missing.insert(Missing::Layer { kind: name.into(), layer: spec.name.clone() });
            continue;
        };
        let played: BTreeSet<u16> =
            track.frame_index.iter().map(|&frame| spec.clips.all_frames()[frame as usize].clip).collect();
        let played = played.into_iter().map(|clip| &spec.clips.clip(clip).spec.name);
        let lost = played.filter(|clip| !clip.is_empty() && new.layers[index].clips.exact(clip).is_none());
        missing.extend(lost.map(|clip| Missing::Clip { kind: name.into(), clip: clip.clone() }));
    }
    let in_use = |row: usize| rows.state[row].bit() | rows.values.held.get(row) | rows.values.triggered.get(row);
    let used = (0..rows.len()).map(in_use).fold(0, |all, own| all | own);
    for (rank, state) in old.state_names().enumerate() {
        if used >> rank & 1 != 0 && new.state(state).is_none() {
            missing.insert(Missing::State { kind: name.into(), state: state.clone() });
        }
    }
}
