//! A kind with every name resolved, as the systems read it.

use std::sync::Arc;

use super::state_clips::{Doubt, StateClips};
use super::{AttackSpec, ContactSpec, KindSpec, LayerSpec, StateId, States};
use crate::base::limits::{self, LimitError, at_most};
use crate::clip::{ClipSet, Motion, Name, Naming};

#[derive(Debug)]
pub(crate) struct Layer {
    /// The spec's clips or, if the controller has a [`Naming`], a copy that reads their names by it.
    pub clips: Arc<ClipSet>,
    pub can_flip: bool,
    pub faces_left: bool,
    pub follows_state: bool,
    /// What each state plays. `None` keeps the frame.
    pub motions: Vec<Option<Motion>>,
    pub(super) doubt: Option<Doubt>,
    /// The clips during which the flip stays.
    unflipped: Vec<u16>,
    /// `(frame, event)`, sorted by frame.
    events: Vec<(u32, u16)>,
    /// Per frame, whether it has events. Empty when none has.
    pub has_events: Vec<bool>,
}

impl Layer {
    fn new(spec: &LayerSpec, states: Option<&States>, naming: Option<&Naming>, event_names: &mut Vec<Name>) -> Self {
        let clips = &naming.map_or_else(|| spec.clips.clone(), |naming| Arc::new(spec.clips.with_naming(naming)));
        let StateClips { motions, doubt } = states.map(|states| StateClips::find(states, clips)).unwrap_or_default();
        let mut events = Vec::new();
        for event in spec.events.iter().filter(|event| !event.event.is_empty()) {
            let index = event_names.iter().position(|name| *name == event.event).unwrap_or(event_names.len());
            if index == event_names.len() {
                event_names.push(event.event.clone());
            }
            let covered = clips.covered_by(&event.animation).filter(|(_, clip)| event.frame < clip.frames());
            events.extend(covered.map(|(_, clip)| (clip.first + event.frame, index as u16)));
        }
        events.sort_by_key(|&(frame, _)| frame);
        let mut has_events = vec![false; if events.is_empty() { 0 } else { clips.all_frames().len() }];
        for &(frame, _) in &events {
            has_events[frame as usize] = true;
        }
        let unflipped = spec.unflipped.iter().flat_map(|name| clips.covered_by(name));
        Self {
            clips: clips.clone(),
            can_flip: spec.can_flip,
            faces_left: spec.faces_left,
            follows_state: spec.follows_state,
            motions,
            doubt,
            unflipped: unflipped.map(|(clip, _)| clip as u16).collect(),
            events,
            has_events,
        }
    }

    pub fn keeps_any_flip(&self) -> bool {
        !self.unflipped.is_empty()
    }

    pub fn keeps_flip(&self, clip: u16) -> bool {
        self.unflipped.contains(&clip)
    }

    pub fn events_at(&self, frame: u32) -> impl Iterator<Item = u16> {
        let from = self.events.partition_point(|&(at, _)| at < frame);
        self.events[from..].iter().take_while(move |&&(at, _)| at == frame).map(|&(_, event)| event)
    }
}

/// A validated, read-only kind.
#[derive(Debug)]
pub struct Kind {
    spec: KindSpec,
    pub(crate) layers: Vec<Layer>,
    pub(crate) states: Option<States>,
    pub(crate) event_names: Vec<Name>,
    /// The layer whose clip and frame are reported as the unit's: the first that follows the state, or else the first.
    /// A kind may have no layers at all.
    pub(crate) lead: usize,
}

impl Kind {
    pub fn new(spec: KindSpec) -> Result<Self, LimitError> {
        at_most(spec.layers.len(), limits::LAYERS, LimitError::Layers)?;
        at_most(spec.layers.iter().map(|layer| layer.events.len()).sum(), limits::EVENTS, LimitError::Events)?;
        let states = spec.controller.as_ref().map(States::new).transpose()?;
        let mut event_names = Vec::new();
        let naming = spec.controller.as_ref().map(|it| &it.naming).filter(|&naming| *naming != Naming::default());
        let layers =
            spec.layers.iter().map(|layer| Layer::new(layer, states.as_ref(), naming, &mut event_names)).collect();
        let lead = spec.layers.iter().position(|layer| layer.follows_state).unwrap_or(0);
        let mut kind = Self { spec, layers, states, event_names, lead };
        kind.attack().map(AttackSpec::check).transpose()?;
        kind.contact().map(ContactSpec::check).transpose()?;
        // Its rotation already points it left, and a mirror would point it back.
        if kind.contact().is_some_and(|contact| contact.rotate_to_velocity) {
            kind.layers.iter_mut().for_each(|layer| layer.can_flip = false);
        }
        Ok(kind)
    }

    pub fn spec(&self) -> &KindSpec {
        &self.spec
    }

    pub fn state(&self, name: &str) -> Option<StateId> {
        self.states.as_ref()?.find(name)
    }

    /// The states' names, lowest priority first.
    pub fn state_names(&self) -> impl Iterator<Item = &Name> {
        self.states.iter().flat_map(|states| &states.ranked).map(|state| &state.name)
    }

    /// Whether a unit moves in the state of this name. An unknown one is idle.
    pub fn moves_in(&self, name: &str) -> bool {
        self.states.as_ref().is_none_or(|states| states.get(states.find(name).unwrap_or(states.idle)).can_move)
    }

    pub fn layer(&self, name: &str) -> Option<usize> {
        self.spec.layers.iter().position(|layer| &*layer.name == name)
    }

    /// The layers that `play` and a unit's frame reach: those that follow the state, or else the first.
    pub fn driven_layers(&self) -> impl Iterator<Item = usize> {
        (0..self.layers.len()).filter(|&layer| layer == self.lead || self.layers[layer].follows_state)
    }

    pub(crate) fn motion_for_play(&self, layer: usize, name: &str) -> Option<Motion> {
        let clips = &self.layers[layer].clips;
        if self.states.is_some() { clips.for_play(name) } else { clips.exact(name) }
    }

    /// Whether `play` knows this name.
    pub fn can_play(&self, name: &str) -> bool {
        self.driven_layers().any(|layer| self.motion_for_play(layer, name).is_some())
    }

    pub fn uses(&self, clips: &Arc<ClipSet>) -> bool {
        self.spec.layers.iter().any(|layer| Arc::ptr_eq(&layer.clips, clips))
    }
}
