//! Saving and loading every baked unit.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use godot::classes::ResourceLoader;
use godot::global::Error;
use godot::prelude::*;
use throng_core::{Namer, Snapshot, SnapshotError};

use super::Throng2D;
use super::orders::chase_key;
use crate::bake::bake;
use crate::runtime::{PrefabCache, chased_node};
use crate::support::paths::is_in_project;

/// An object that has no path is saved under this prefix and its instance id. The prefix differs in each run of the
/// game, since the id means something only in this one.
static THIS_RUN: LazyLock<String> = LazyLock::new(|| format!(":{:016x}:", RandomState::new().hash_one(0)));

fn name_by_key(key: u64) -> String {
    format!("{}{key}", *THIS_RUN)
}

fn key_by_name(name: &str) -> Option<u64> {
    name.strip_prefix(&*THIS_RUN)?.parse().ok()
}

fn has_no_path(name: &str) -> bool {
    name.starts_with(':')
}

/// The scene or `SpriteFrames` at a path in the project. One that is built into another file is found through that.
fn load_kind(path: &str) -> Option<Gd<Resource>> {
    let mut loader = ResourceLoader::singleton();
    loader.get_cached_ref(path).or_else(|| {
        let (file, built_in) = path.split_once("::").map_or((path, false), |(file, _)| (file, true));
        let exists =
            ["PackedScene", "SpriteFrames"].iter().any(|&class| loader.exists_ex(file).type_hint(class).done());
        let loaded = exists.then(|| loader.load(file))??;
        if built_in { loader.get_cached_ref(path) } else { Some(loaded) }
    })
}

struct Names<'a> {
    throng: &'a Node,
    prefabs: &'a mut PrefabCache,
}

impl Namer for Names<'_> {
    fn kind(&mut self, key: u64) -> String {
        let path = self.prefabs.resource(key).map(|resource| resource.get_path().to_string());
        path.filter(|path| is_in_project(path)).unwrap_or_else(|| {
            self.prefabs.pin(key);
            name_by_key(key)
        })
    }

    fn chase_target(&mut self, key: u64) -> String {
        let node = chased_node(key).filter(|node| node.is_inside_tree() && self.throng.is_inside_tree());
        node.map_or_else(|| name_by_key(key), |node| self.throng.get_path_to(&node).to_string())
    }
}

/// Why a load did nothing: the code that it returns, and the error that it logs.
struct Failure(Error, String);

impl From<SnapshotError> for Failure {
    fn from(error: SnapshotError) -> Self {
        let code = match error {
            SnapshotError::Foreign | SnapshotError::Newer(_) | SnapshotError::UnknownTag(_) => {
                Error::ERR_FILE_UNRECOGNIZED
            }
            SnapshotError::CutOff(_) | SnapshotError::Damaged(_) | SnapshotError::OutOfRange { .. } => {
                Error::ERR_FILE_CORRUPT
            }
            SnapshotError::Memory(_) => Error::ERR_OUT_OF_MEMORY,
        };
        Self(code, format!("{error}."))
    }
}

impl Throng2D {
    /// The resource that a kind was saved under. `None` if its path no longer exists.
    fn find_kind(&self, name: &str) -> Result<Option<Gd<Resource>>, Failure> {
        if is_in_project(name) {
            return Ok(load_kind(name));
        }
        if !has_no_path(name) {
            let reason = format!("the snapshot names the kind {name:?}, which is outside res://. Use another copy.");
            return Err(Failure(Error::ERR_FILE_BAD_PATH, reason));
        }
        let baked = key_by_name(name).and_then(|key| self.runtime.state().prefabs.resource(key).cloned());
        let reason = "the snapshot holds a kind that has no path in the project, and this throng did not bake it. \
            Save the scene or SpriteFrames under res:// and spawn from that, or load into the throng that saved.";
        baked.map(Some).ok_or_else(|| Failure(Error::ERR_CANT_RESOLVE, reason.into()))
    }

    /// The key of a chased node, or one that names nothing.
    fn find_chase_target(&self, name: &str) -> u64 {
        if has_no_path(name) {
            return key_by_name(name).unwrap_or_default();
        }
        let node = self.base().get_node_or_null(name).and_then(|node| node.try_cast::<Node2D>().ok());
        node.as_ref().map(chase_key).unwrap_or_else(|| {
            godot_warn!("Throng2D.load_state: the node {name:?} no longer exists, so the units that chased it stop.");
            0
        })
    }

    fn load(&self, bytes: &[u8]) -> Result<(), Failure> {
        let snapshot = Snapshot::read(bytes)?;
        let kinds = snapshot.kinds().map(|name| self.find_kind(name)).collect::<Result<Vec<_>, _>>()?;
        let chase_targets: Vec<u64> = snapshot.chase_targets().map(|name| self.find_chase_target(name)).collect();
        let keys: Vec<Option<u64>> =
            kinds.iter().map(|kind| bake(&mut self.runtime.state(), kind.as_ref()).ok()).collect();
        // Borrowed anew, since baking may have found that art in use was edited.
        let mut state = self.runtime.state();
        let prefabs: Vec<_> = keys.into_iter().map(|key| state.prefabs.prefab(key?).cloned()).collect();
        let missing = state.world.restore(snapshot, &prefabs, &chase_targets);
        state.evict_prefabs();
        drop(state);
        missing.iter().for_each(|missing| godot_warn!("Throng2D.load_state: {missing}."));
        Ok(())
    }
}

#[godot_api(secondary)]
impl Throng2D {
    /// A snapshot of every baked unit, with its id, clips, holds, timers and orders, for a save game or for rollback.
    ///
    /// Nodes, obstacles and the throng's own properties are the scene's, and are left out. Kinds are saved by their
    /// path in the project; one that has none loads only into the throng that baked it. In a signal handler, it saves
    /// the units as that step will leave them.
    #[func]
    fn save_state(&self) -> PackedByteArray {
        struct Buffer(PackedByteArray);
        impl AsMut<[u8]> for Buffer {
            fn as_mut(&mut self) -> &mut [u8] {
                self.0.as_mut_slice()
            }
        }
        let state = &mut *self.runtime.state();
        let Buffer(bytes) =
            state.world.save(&mut Names { throng: &self.base(), prefabs: &mut state.prefabs }, |length| {
                let mut bytes = PackedByteArray::new();
                bytes.resize(length);
                Buffer(bytes)
            });
        if bytes.is_empty() {
            godot_error!("Throng2D.save_state: there is no memory for the snapshot. Free some first.");
        }
        bytes
    }

    /// Replaces every baked unit with those of a snapshot from `save_state`. Play then goes on exactly as it did, with
    /// the same ids. It emits nothing, and leaves nodes alone.
    ///
    /// A kind, layer, clip, state or chased node that no longer exists gets a warning. A snapshot that is cut off,
    /// damaged or from a newer Throng gets an error, and changes nothing.
    #[func]
    fn load_state(&self, bytes: PackedByteArray) -> Error {
        match self.load(bytes.as_slice()) {
            Ok(()) => Error::OK,
            Err(Failure(code, reason)) => {
                godot_error!("Throng2D.load_state: {reason}");
                code
            }
        }
    }
}
