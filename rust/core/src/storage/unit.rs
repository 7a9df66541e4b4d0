//! Reading one row. The getters of declared fields come from [`super::fields`].

use glam::Vec2;

use super::flags::{track, unit};
use super::{Pose, Rows, Source, Track};
use crate::base::id::UnitId;
use crate::base::time::seconds;
use crate::clip::{ClipSet, Name};
use crate::kind::{Kind, StateId};

/// A view of one unit.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) source: Source,
    pub(crate) rows: &'a Rows,
    pub(crate) row: usize,
}

impl<'a> Unit<'a> {
    pub fn id(self) -> UnitId {
        self.rows.ids[self.row]
    }

    pub fn kind(self) -> &'a Kind {
        self.kind
    }

    pub fn source(self) -> Source {
        self.source
    }

    #[inline]
    pub fn position(self) -> Vec2 {
        self.rows.position[self.row]
    }

    #[inline]
    pub fn velocity(self) -> Vec2 {
        self.rows.velocity[self.row]
    }

    pub fn visible(self) -> bool {
        !self.rows.has(self.row, unit::HIDDEN)
    }

    /// Seconds until it despawns. Negative: never.
    pub fn lifetime(self) -> f64 {
        seconds(self.rows.values.lifetime.get(self.row))
    }

    pub fn corpse_time(self) -> f64 {
        seconds(self.rows.values.corpse_time.get(self.row))
    }

    /// 1, but for a fading corpse.
    #[inline]
    pub fn opacity(self) -> f32 {
        match self.rows.values.corpse_age.get(self.row) {
            0 => 1.0,
            decay => (1.0 - decay as f32 / self.rows.values.corpse_time.get(self.row) as f32).clamp(0.0, 1.0),
        }
    }

    pub fn is_flashing(self) -> bool {
        self.rows.has(self.row, unit::FLASHING)
    }

    /// `None` without a controller.
    pub fn state(self) -> Option<&'a Name> {
        Some(&self.kind.states.as_ref()?.get(self.rows.state[self.row]).name)
    }

    pub fn can_move(self) -> bool {
        self.rows.has(self.row, unit::MOVES)
    }

    pub fn holds(self, state: StateId) -> bool {
        self.rows.values.held.get(self.row) & state.bit() != 0
    }

    pub(crate) fn layer(self, layer: usize) -> Option<(&'a Track, &'a ClipSet)> {
        Some((self.rows.tracks.get(layer)?, &self.kind.layers[layer].clips))
    }

    fn lead(self) -> Option<(&'a Track, &'a ClipSet)> {
        self.layer(self.kind.lead)
    }

    /// The lead layer's clip, without its direction.
    pub fn animation(self) -> Option<&'a Name> {
        self.lead().map(|(track, clips)| clips.name(track.motion(self.row, clips)))
    }

    pub fn frame(self) -> u32 {
        self.lead().map_or(0, |(track, clips)| track.frame(self.row, clips))
    }

    pub fn flip_h(self) -> bool {
        self.lead().is_some_and(|(track, _)| track.has(self.row, track::FLIP))
    }

    pub fn speed_scale(self) -> f32 {
        self.lead().map_or(1.0, |(track, _)| track.speed_scale.get(self.row))
    }

    pub fn pose(self, layer: usize) -> Option<Pose> {
        self.layer(layer).map(|(track, _)| track.pose.get(self.row))
    }

    /// The frame that a layer shows: an index into its [`ClipSet::all_frames`].
    pub fn frame_index(self, layer: usize) -> Option<u32> {
        self.layer(layer).map(|(track, _)| track.frame_index[self.row])
    }

    /// The full name of the clip that `play` would start on a layer now, and whether it would follow the heading.
    pub fn resolve(self, layer: usize, name: &str) -> Option<(&'a Name, bool)> {
        let (_, clips) = self.layer(layer)?;
        let motion = self.kind.motion_for_play(layer, name)?;
        Some((&clips.clip(clips.facing(motion, self.rows.heading[self.row]).0).spec.name, motion.turns))
    }
}
