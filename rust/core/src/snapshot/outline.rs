//! The part of a kind that gives its saved columns their meaning: which frame and which state each number stands for.
//!
//! Every format version holds it in postcard's encoding, which goes by position. Change none of these types.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::limits::{self, LimitError};
use crate::clip::{ClipSet, ClipSpec};
use crate::kind::{ControllerSpec, Kind, KindSpec, LayerSpec, Playback, StateSpec};

/// The layers, clips and states of a kind.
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
    /// Sorted by name. Frames are numbered through them from 1, and a clip without frames takes one number.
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
            ping_pong: false,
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
            ..ControllerSpec::default()
        });
        limits::at_most(self.layers.len(), limits::LAYERS, LimitError::Layers)?;
        let layers = self.layers.iter().map(layer).collect::<Result<_, LimitError>>()?;
        Kind::new(KindSpec { layers, controller, ..KindSpec::default() })
    }
}
