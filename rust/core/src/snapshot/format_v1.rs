//! Version 1 of the format. Games keep these bytes for ever: change nothing here, and add a version instead.
//!
//! The body is a [`Header`] in postcard's encoding, and then raw little-endian columns: the next id of each free slot,
//! and for each table its ids, its [`unit_columns`], a hold timer per state, and for each layer its cels and its
//! [`layer_columns`]. Each but the ids and cels starts with a byte: 0 for one value that all rows share, 1 for one
//! value per row.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::limits::LimitError;
use crate::clip::{ClipSet, ClipSpec};
use crate::kind::{ControllerSpec, Kind, KindSpec, LayerSpec, Playback, StateSpec};
use crate::storage::flags::{track, unit};

pub(super) const VERSION: u32 = 1;

/// An id is its slot's index, and above that a version from 1 to [`LAST_VERSION`].
pub(super) const INDEX_BITS: u32 = 24;
pub(super) const LAST_VERSION: u32 = (1 << 28) - 1;

/// The flags that are saved, as the table has them. The rest are worked out on loading.
pub(super) const UNIT_FLAGS: u16 =
    fixed(&[(unit::DIRTY, 1), (unit::IN_PASS, 3), (unit::AWAITING_STATE, 4), (unit::HIDDEN, 6)])
        | fixed(&[(unit::CORPSE, 9), (unit::ATTACKS, 10), (unit::HAND_FLIP, 11)]);
pub(super) const LAYER_FLAGS: u16 =
    fixed(&[(track::FLIP, 0), (track::PLAYING, 1), (track::HAND_FLIP, 3), (track::FORCE_LOOP, 4)])
        | fixed(&[(track::FORCE_ONCE, 5), (track::ENTERING, 7), (track::TURNS, 9), (track::HIDDEN, 10)]);

const fn fixed(flags: &[(u16, u32)]) -> u16 {
    let [(flag, bit), rest @ ..] = flags else { return 0 };
    assert!(*flag == 1 << *bit, "a saved flag has moved: translate it when saving and loading");
    *flag | fixed(rest)
}

const _: () = assert!(cfg!(target_endian = "little"), "columns are copied as they lie in memory");

/// Calls a macro with each column of a table, in order: its type in the file, and its place in the rows.
macro_rules! unit_columns {
    ($column:ident) => {
        $column!(u32, order);
        $column!(u16, flags, $crate::snapshot::format_v1::UNIT_FLAGS);
        $column!([f32; 2], position);
        $column!([f32; 2], velocity);
        $column!(u8, state);
        $column!(u8, heading);
        $column!([f32; 2], values.facing);
        $column!(f32, values.health);
        $column!([f32; 2], values.scale);
        $column!(f32, values.rotation);
        $column!([f32; 4], values.tint);
        $column!(f32, values.custom);
        $column!(i64, values.tag);
        $column!(f32, values.move_speed);
        $column!(f32, values.radius);
        $column!(f32, values.mass);
        $column!(f32, values.attack_range);
        $column!(u8, values.team);
        $column!(i64, values.lifetime);
        $column!(i64, values.corpse_time);
        $column!(u8, values.blocked_by_obstacles);
        $column!(i64, values.decay);
        $column!(i64, values.flash);
        $column!(u64, values.held);
        $column!(u64, values.triggered);
        $column!([f32; 2], values.aim);
        $column!([u32; 3], values.command);
        $column!(u32, values.enemies);
        $column!(f32, values.sight);
        $column!(i64, values.target);
        $column!(i64, values.swing);
    };
}

/// As [`unit_columns`], for a layer.
macro_rules! layer_columns {
    ($column:ident) => {
        $column!(i64, left);
        $column!(u16, flags, $crate::snapshot::format_v1::LAYER_FLAGS);
        $column!(f32, speed_scale);
        $column!(f32, custom_speed);
    };
}
pub(super) use {layer_columns, unit_columns};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub seed: u64,
    pub next_order: u32,
    pub first_version: u32,
    pub free_slots: u32,
    /// The slots that have used up their versions.
    pub retired_slots: Vec<u32>,
    /// The names of what units chase. An order holds a place in this list.
    pub chase_targets: Vec<String>,
    pub tables: Vec<Table>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Table {
    /// What the kind is found by.
    pub name: String,
    pub units: u32,
    pub outline: Outline,
}

/// All of a kind that gives its columns their meaning.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Outline {
    layers: Vec<Layer>,
    controller: Option<Controller>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    name: String,
    can_flip: bool,
    faces_left: bool,
    follows_state: bool,
    /// By name. Cels are numbered through them from 1, and a clip without frames has one.
    clips: Vec<Clip>,
}

/// Numbers are held as their bits, so that a clip always equals itself.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Clip {
    name: String,
    fps: u64,
    loops: bool,
    durations: Vec<u32>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Controller {
    animations: [String; 4],
    states: Vec<State>,
    random_start: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct State {
    name: String,
    animation: String,
    priority: i64,
    can_move: bool,
    play_to_end: bool,
    playback: StatePlayback,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum StatePlayback {
    Clip,
    Loop,
    Once,
    Freeze,
}

impl Outline {
    pub fn of(kind: &Kind) -> Self {
        let clip = |spec: &ClipSpec| Clip {
            name: spec.name.to_string(),
            fps: spec.fps.to_bits(),
            loops: spec.loops,
            durations: spec.durations.iter().map(|duration| duration.to_bits()).collect(),
        };
        let layer = |spec: &LayerSpec| Layer {
            name: spec.name.to_string(),
            can_flip: spec.can_flip,
            faces_left: spec.faces_left,
            follows_state: spec.follows_state,
            clips: spec.clips.clips().iter().skip(1).map(|own| clip(&own.spec)).collect(),
        };
        let state = |spec: &StateSpec| State {
            name: spec.name.to_string(),
            animation: spec.animation.to_string(),
            priority: spec.priority,
            can_move: spec.can_move,
            play_to_end: spec.play_to_end,
            playback: match spec.playback {
                Playback::Clip => StatePlayback::Clip,
                Playback::Loop => StatePlayback::Loop,
                Playback::Once => StatePlayback::Once,
                Playback::Freeze => StatePlayback::Freeze,
            },
        };
        let controller = |spec: &ControllerSpec| Controller {
            animations: spec.animations.each_ref().map(|name| name.to_string()),
            states: spec.states.iter().map(state).collect(),
            random_start: spec.random_start,
        };
        let spec = kind.spec();
        Self { layers: spec.layers.iter().map(layer).collect(), controller: spec.controller.as_ref().map(controller) }
    }

    /// A kind with this timing and these states, and no events.
    pub fn to_kind(&self) -> Result<Kind, LimitError> {
        let clip = |clip: &Clip| ClipSpec {
            name: clip.name.as_str().into(),
            fps: f64::from_bits(clip.fps),
            loops: clip.loops,
            durations: clip.durations.iter().map(|&bits| f32::from_bits(bits)).collect(),
        };
        let layer = |&Layer { ref name, can_flip, faces_left, follows_state, ref clips }: &Layer| {
            let clips = Arc::new(ClipSet::new(clips.iter().map(clip).collect())?);
            Ok(LayerSpec { can_flip, faces_left, follows_state, ..LayerSpec::new(name, clips) })
        };
        let state = |state: &State| StateSpec {
            name: state.name.as_str().into(),
            animation: state.animation.as_str().into(),
            priority: state.priority,
            can_move: state.can_move,
            play_to_end: state.play_to_end,
            playback: match state.playback {
                StatePlayback::Clip => Playback::Clip,
                StatePlayback::Loop => Playback::Loop,
                StatePlayback::Once => Playback::Once,
                StatePlayback::Freeze => Playback::Freeze,
            },
        };
        let controller = self.controller.as_ref().map(|controller| ControllerSpec {
            animations: controller.animations.each_ref().map(|name| name.as_str().into()),
            states: controller.states.iter().map(state).collect(),
            random_start: controller.random_start,
        });
        crate::base::limits::at_most(self.layers.len(), crate::base::limits::LAYERS, LimitError::Layers)?;
        let layers = self.layers.iter().map(layer).collect::<Result<_, LimitError>>()?;
        Kind::new(KindSpec { layers, controller, ..KindSpec::default() })
    }
}
