//! A unit's whole state, with clips and states by name. A row is filled from it, and a node keeps one while it has no row.

use glam::Vec2;

use super::fields::Lists;
use super::flags::{self, track, unit};
use super::unit_mut::countdown;
use super::{Playhead, Pose, Rows, Track, Unit, UnitMut, Values};
use crate::base::id::UnitId;
use crate::base::time::seconds;
use crate::base::trig;
use crate::clip::{Heading, Name};
use crate::kind::{Kind, StateId};

/// A state that a script holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Hold {
    pub state: Name,
    /// Infinite until released.
    pub seconds: f64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct UnitRecord {
    pub velocity: Vec2,
    pub hidden: bool,
    pub values: Values,
    /// An empty name, or one that the kind lacks, stands for idle.
    pub state: Name,
    pub holds: Vec<Hold>,
    pub triggers: Vec<Name>,
    lists: Lists,
    heading: Heading,
    /// The unit's [`PASS`] flags.
    pass: u16,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct LayerRecord {
    pub playhead: Playhead,
    pub flip: bool,
    /// Whether a script set the flip, which then stays until the unit next points left or right.
    pub hand_flip: bool,
    pub hidden: bool,
    pub paused: bool,
    pub pose: Pose,
    /// Whether a controller leaves the playhead as it is. If not, the layer starts the state's clip.
    pub started: bool,
}

/// The flags that say how far the state's clip has played.
const PASS: u16 = unit::IN_PASS | unit::AWAITING_STATE | unit::CORPSE;

impl UnitRecord {
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    pub fn set_velocity(&mut self, velocity: Vec2) {
        self.velocity = velocity;
    }

    pub fn lifetime(&self) -> f64 {
        seconds(self.values.lifetime)
    }

    pub fn set_lifetime(&mut self, seconds: f64) {
        self.values.lifetime = countdown(seconds);
    }

    pub fn corpse_time(&self) -> f64 {
        seconds(self.values.corpse_time)
    }

    pub fn set_corpse_time(&mut self, seconds: f64) {
        self.values.corpse_time = countdown(seconds);
    }

    /// The values for a new row. Held and triggered states are left out, because their bits depend on the kind.
    pub(crate) fn row_values(&self) -> Values {
        let basis = trig::basis(self.values.scale, self.values.rotation);
        let Values { health, starting_health, .. } = self.values;
        let starting_health = if starting_health > 0.0 { starting_health } else { health };
        Values { basis, starting_health, held: 0, triggered: 0, ..self.values }
    }

    pub fn holds(&self, state: &str) -> bool {
        self.holds.iter().any(|hold| &*hold.state == state)
    }

    /// As [`UnitMut::trigger`].
    pub fn trigger(&mut self, state: &str) {
        self.triggers.retain(|earlier| &**earlier != state);
        self.triggers.push(state.into());
    }

    /// As [`UnitMut::hold`].
    pub fn hold(&mut self, state: &str, seconds: f64) {
        self.holds.retain(|hold| &*hold.state != state);
        if seconds > 0.0 {
            self.holds.push(Hold { state: state.into(), seconds });
        }
    }
}

impl Unit<'_> {
    pub fn record(self) -> UnitRecord {
        let values = self.rows.values.get(self.row);
        let among = |mask: u64| self.kind.state_names().enumerate().filter(move |(rank, _)| mask >> rank & 1 != 0);
        let hold = |(rank, state): (usize, &Name)| match self.rows.hold_timers[rank].get(self.row) {
            0 => Hold { state: state.clone(), seconds: f64::INFINITY },
            left => Hold { state: state.clone(), seconds: seconds(left) },
        };
        UnitRecord {
            velocity: self.velocity(),
            hidden: !self.visible(),
            values,
            state: self.state().cloned().unwrap_or_default(),
            holds: among(values.held).map(hold).collect(),
            triggers: among(values.triggered).map(|(_, state)| state.clone()).collect(),
            lists: self.rows.lists.get(self.row),
            heading: self.rows.heading[self.row],
            pass: self.rows.flags[self.row] & PASS,
        }
    }

    pub fn layer_record(self, layer: usize) -> Option<LayerRecord> {
        let (own, _) = self.layer(layer)?;
        Some(LayerRecord {
            playhead: self.playhead(layer)?,
            flip: own.has(self.row, track::FLIP),
            hand_flip: own.has(self.row, track::HAND_FLIP),
            hidden: own.has(self.row, track::HIDDEN),
            paused: own.has(self.row, track::PAUSED),
            pose: own.pose.get(self.row),
            started: self.kind.states.is_some(),
        })
    }
}

impl Rows {
    /// An empty chunk's rows, whose columns share this unit's values.
    pub(crate) fn sharing_values_of(kind: &Kind, record: &UnitRecord, layers: &[LayerRecord], seed: u64) -> Self {
        let tracks = layers.iter().map(|layer| Track::new(layer.playhead.speed_scale, layer.pose)).collect();
        Self::new(kind, &record.row_values(), tracks, seed)
    }

    /// Adds a row that [`UnitMut::restore`] has yet to fill.
    pub(crate) fn push_blank(&mut self, id: UnitId, spawn_index: u32, position: Vec2) {
        self.ids.push(id);
        self.spawn_index.push(spawn_index);
        self.position.push(position);
        self.flags.push(unit::MOVES);
        self.velocity.push(Vec2::ZERO);
        self.state.push(StateId::default());
        self.heading.push(Heading::default());
        self.tracks.iter_mut().for_each(|track| track.grow(self.ids.len()));
    }
}

impl UnitMut<'_> {
    /// Fills the chunk's last row, which is blank. `layers` has one record per layer.
    pub(crate) fn restore(&mut self, record: &UnitRecord, layers: &[LayerRecord]) {
        let kind = self.kind;
        let row = self.row;
        self.rows.values.fill(row, 1, &record.row_values());
        self.update_styled_flag();
        self.rows.lists.set(row, &record.lists);
        self.rows.heading[row] = record.heading;
        self.set_velocity(record.velocity);
        self.set_health(record.values.health);
        self.set_visible(!record.hidden);
        self.set_flag(unit::FLASHING, record.values.flash > 0);
        if let Some(states) = &kind.states {
            let known = states.find(&record.state);
            let state = known.unwrap_or(states.idle);
            self.rows.state[row] = state;
            self.set_flag(unit::MOVES, states.get(state).can_move);
            self.set_flag(record.pass, known.is_some());
            for (state, time) in record.holds.iter().filter_map(|hold| Some((states.find(&hold.state)?, hold.seconds)))
            {
                self.hold(state, time);
            }
            record.triggers.iter().filter_map(|name| states.find(name)).for_each(|state| self.trigger(state));
        }
        for (index, layer) in layers.iter().enumerate() {
            self.restore_layer(index, layer, record.state.is_empty() || !layer.started);
        }
        let following = |started: bool| {
            (0..layers.len()).filter(move |&index| kind.layers[index].follows_state && layers[index].started == started)
        };
        if let Some(model) = following(true).find(|&index| self.plays_state_clip(index)) {
            following(false).for_each(|index| self.fall_in_step(index, model));
        }
        self.end_pass_unless_running();
    }

    /// A layer is `new` if no controller has chosen its flip yet.
    fn restore_layer(&mut self, index: usize, record: &LayerRecord, new: bool) {
        let layer = &self.kind.layers[index];
        self.set_pose(index, &record.pose);
        self.set_layer_visible(index, !record.hidden);
        self.set_layer_paused(index, record.paused);
        self.restore_playhead(index, &record.playhead);
        flags::set(&mut self.rows.tracks[index].flags[self.row], track::FLIP, record.flip);
        if self.kind.states.is_none() {
            return;
        }
        // Until it first turns, a unit looks as it was authored.
        let unturned = self.rows.heading[self.row] == Heading::default();
        if record.hand_flip || new && unturned && record.flip != layer.faces_left {
            self.flip_by_hand(index, record.flip);
        }
        if layer.follows_state && !record.started {
            self.start_layer(index);
        }
        self.face_layer(index, false);
    }
}
