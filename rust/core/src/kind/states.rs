//! A controller's states, ranked so that the highest bit of a mask of wanted states is the winner.

use super::{ControllerSpec, Playback, StateSpec};
use crate::base::limits::{self, LimitError, at_most};
use crate::clip::STATE_WORDS;

/// A state's rank in its kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct StateId(pub(crate) u8);

impl StateId {
    pub(crate) fn bit(self) -> u64 {
        1 << self.0
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The winner among the wanted states, of which there is at least one.
    pub(crate) fn highest(wanted: u64) -> Self {
        Self(wanted.ilog2() as u8)
    }
}

/// The priority of idle, move, attack and death, whether a unit moves in it, and its playback.
const BUILT_IN: [(i64, bool, Playback); 4] =
    [(0, true, Playback::Clip), (10, true, Playback::Clip), (20, false, Playback::Loop), (100, false, Playback::Once)];

#[derive(Debug)]
pub(crate) struct States {
    /// Lowest first. Of equal priorities, the one listed first wins, and any listed one beats a built-in one.
    pub ranked: Vec<StateSpec>,
    pub idle: StateId,
    pub moving: StateId,
    pub attack: StateId,
    pub death: StateId,
    pub random_start: bool,
}

impl States {
    pub fn new(spec: &ControllerSpec) -> Result<Self, LimitError> {
        let built_in: [StateSpec; 4] = std::array::from_fn(|index| {
            let (priority, can_move, playback) = BUILT_IN[index];
            StateSpec { priority, can_move, playback, ..StateSpec::named(STATE_WORDS[index].names[0]) }
        });
        let mut ranked: Vec<StateSpec> = Vec::new();
        for state in spec.states.iter().chain(&built_in).filter(|state| !state.name.is_empty()) {
            if ranked.iter().all(|earlier| earlier.name != state.name) {
                ranked.push(state.clone());
                at_most(ranked.len(), limits::STATES, LimitError::States)?;
            }
        }
        ranked.reverse();
        ranked.sort_by_key(|state| state.priority);
        let [idle, moving, attack, death] = std::array::from_fn(|index| {
            let rank = ranked.iter().position(|state| state.name == built_in[index].name).unwrap_or_default();
            if ranked[rank].animation.is_empty() {
                ranked[rank].animation = spec.animations[index].clone();
            }
            StateId(rank as u8)
        });
        Ok(Self { ranked, idle, moving, attack, death, random_start: spec.random_start })
    }

    #[inline]
    pub fn get(&self, state: StateId) -> &StateSpec {
        &self.ranked[state.index()]
    }

    pub fn find(&self, name: &str) -> Option<StateId> {
        self.ranked.iter().position(|state| &*state.name == name).map(|rank| StateId(rank as u8))
    }
}
