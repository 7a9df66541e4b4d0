//! A kind as authored. Equal specs share one table.

use std::sync::Arc;

use glam::Affine2;

use super::{AttackSpec, ContactSpec};
use crate::clip::{ClipSet, Name, Naming};

/// How a state plays its clip.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Playback {
    /// As the clip's loop flag says.
    #[default]
    Clip,
    Loop,
    Once,
    /// No clip starts: the frame stays as it was.
    Freeze,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StateSpec {
    pub name: Name,
    /// Empty: the state's name.
    pub animation: Name,
    pub priority: i64,
    pub can_move: bool,
    pub play_to_end: bool,
    pub playback: Playback,
}

impl StateSpec {
    /// A state with the defaults of `AnimatorState`.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            animation: Name::default(),
            priority: 50,
            can_move: true,
            play_to_end: false,
            playback: Playback::Clip,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ControllerSpec {
    /// The clips of idle, move, attack and death. An empty one is found by name.
    pub animations: [Name; 4],
    pub states: Vec<StateSpec>,
    pub random_start: bool,
    pub attack: Option<AttackSpec>,
    pub contact: Option<ContactSpec>,
    pub naming: Naming,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EventSpec {
    pub animation: Name,
    pub frame: u32,
    pub event: Name,
}

/// The canvas item settings that a baked layer has for itself, as the engine numbers them. `None` takes the throng's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LayerCanvas {
    /// The material's instance id.
    pub material: Option<i64>,
    pub texture_filter: Option<i32>,
    pub texture_repeat: Option<i32>,
    pub light_mask: Option<i32>,
}

#[derive(Debug, Clone)]
pub struct LayerSpec {
    pub name: Name,
    pub clips: Arc<ClipSet>,
    pub can_flip: bool,
    pub faces_left: bool,
    pub follows_state: bool,
    /// Whether the unit's tint, flash and rotation apply to it.
    pub inherit_effects: bool,
    pub hide_on_death: bool,
    /// Whether the unit's health, and not time, picks the frame of its clip.
    pub shows_health: bool,
    pub canvas: Option<Arc<LayerCanvas>>,
    pub unflipped: Vec<Name>,
    pub events: Vec<EventSpec>,
}

impl LayerSpec {
    /// A layer with the defaults of `ActiveAnimation`.
    pub fn new(name: &str, clips: Arc<ClipSet>) -> Self {
        Self {
            name: name.into(),
            clips,
            can_flip: true,
            faces_left: false,
            follows_state: true,
            inherit_effects: true,
            hide_on_death: false,
            shows_health: false,
            canvas: None,
            unflipped: Vec::new(),
            events: Vec::new(),
        }
    }
}

/// Clips are compared by identity: two sets with one timing may still have other textures.
impl PartialEq for LayerSpec {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            name,
            clips,
            can_flip,
            faces_left,
            follows_state,
            inherit_effects,
            hide_on_death,
            shows_health,
            canvas,
            unflipped,
            events,
        } = self;
        Arc::ptr_eq(clips, &other.clips)
            && (can_flip, faces_left, follows_state) == (&other.can_flip, &other.faces_left, &other.follows_state)
            && (inherit_effects, hide_on_death, shows_health)
                == (&other.inherit_effects, &other.hide_on_death, &other.shows_health)
            && (name, canvas, unflipped, events) == (&other.name, &other.canvas, &other.unflipped, &other.events)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct KindSpec {
    /// Back to front.
    pub layers: Vec<LayerSpec>,
    /// Without one a unit has no states and never turns.
    pub controller: Option<ControllerSpec>,
    /// The controller's transform in the unit's space. Layers are mirrored about the controller's origin.
    pub mount: Affine2,
}
