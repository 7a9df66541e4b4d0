//! Writing one row. The setters of declared fields come from [`super::fields`].
//!
//! No setter checks its value: the caller has tested it against the field's range.

use glam::Vec2;

use super::flags::{self, track, unit};
use super::{Pose, Rows, Source, Unit};
use crate::base::time::{Ticks, ticks};
use crate::base::trig;
use crate::kind::{Kind, StateId};

/// A view of one unit that can change it.
pub struct UnitMut<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) source: Source,
    pub(crate) rows: &'a mut Rows,
    pub(crate) row: usize,
}

/// A countdown in which any negative time means never.
pub(super) fn countdown(seconds: f64) -> Ticks {
    if seconds < 0.0 { ticks(seconds).min(-1) } else { ticks(seconds) }
}

impl UnitMut<'_> {
    #[inline]
    pub fn read(&self) -> Unit<'_> {
        Unit { kind: self.kind, source: self.source, rows: self.rows, row: self.row }
    }

    #[inline(always)]
    pub(crate) fn has(&self, bits: u16) -> bool {
        self.rows.has(self.row, bits)
    }

    #[inline(always)]
    pub(crate) fn set_flag(&mut self, bits: u16, on: bool) {
        flags::set(&mut self.rows.flags[self.row], bits, on);
    }

    /// Brings one layer's derived flags up to date.
    #[inline]
    pub(crate) fn update_flags(&mut self, layer: usize) {
        self.rows.tracks[layer].update_flags(self.row, &self.kind.layers[layer], self.rows.flags[self.row]);
    }

    pub(crate) fn update_all_flags(&mut self) {
        (0..self.kind.layers.len()).for_each(|layer| self.update_flags(layer));
    }

    /// A jump: interpolation does not slide it there.
    #[inline]
    pub fn set_position(&mut self, position: Vec2) {
        self.slide_to(position);
        if let Some(previous) = self.rows.previous.get_mut(self.row) {
            *previous = position;
        }
    }

    /// A move that interpolation smooths.
    #[inline]
    pub fn slide_to(&mut self, position: Vec2) {
        self.rows.position[self.row] = position;
    }

    #[inline]
    pub fn set_velocity(&mut self, velocity: Vec2) {
        self.rows.velocity[self.row] = velocity;
        self.mark_dirty();
    }

    /// Has the next step choose the unit's facing and state again.
    #[inline]
    pub(crate) fn mark_dirty(&mut self) {
        self.rows.mark_dirty(self.row);
    }

    #[inline]
    pub(super) fn update_dead_flag(&mut self) {
        self.set_flag(unit::DEAD, self.read().health() <= 0.0);
        self.mark_dirty();
    }

    pub(super) fn update_basis(&mut self) {
        self.set_basis(trig::basis(self.read().scale(), self.read().rotation()));
    }

    /// As `set_rotation`, for a caller that has the angle's [`trig::direction`] already.
    #[inline]
    pub(crate) fn set_rotation_along(&mut self, angle: f32, direction: Vec2) {
        self.rows.values.rotation.set(self.row, angle);
        self.set_basis(trig::basis_along(self.read().scale(), direction));
    }

    pub fn set_visible(&mut self, visible: bool) {
        self.set_flag(unit::HIDDEN, !visible);
    }

    pub fn set_lifetime(&mut self, seconds: f64) {
        self.rows.values.lifetime.set(self.row, countdown(seconds));
    }

    pub fn set_corpse_time(&mut self, seconds: f64) {
        self.rows.values.corpse_time.set(self.row, countdown(seconds));
    }

    /// Steps leave a paused row as it is.
    pub fn set_paused(&mut self, paused: bool) {
        self.set_flag(unit::PAUSED, paused);
        self.mark_dirty();
        self.update_all_flags();
    }

    pub fn flash(&mut self, seconds: f64) {
        let time = ticks(seconds).max(0);
        self.rows.values.flash.set(self.row, time);
        self.set_flag(unit::FLASHING, time > 0);
    }

    /// Wants a state for a time, which may be infinite. No time releases it.
    pub fn hold(&mut self, state: StateId, seconds: f64) {
        let held = self.rows.values.held.get(self.row) & !state.bit();
        self.rows.values.held.set(self.row, held | if seconds > 0.0 { state.bit() } else { 0 });
        let timed = seconds > 0.0 && seconds.is_finite();
        self.rows.hold_timers[state.index()].set(self.row, if timed { ticks(seconds).max(1) } else { 0 });
        self.mark_dirty();
    }

    /// Wants a state for one pass of its clip.
    pub fn trigger(&mut self, state: StateId) {
        let triggered = &mut self.rows.values.triggered;
        triggered.set(self.row, triggered.get(self.row) | state.bit());
        self.mark_dirty();
    }

    /// Sets the speed of every layer.
    pub fn set_speed_scale(&mut self, speed: f32) {
        self.rows.tracks.iter_mut().for_each(|track| track.speed_scale.set(self.row, speed));
    }

    /// Flips the lead layer, and turns the layers that may be mirrored the same way.
    pub fn set_flip_h(&mut self, flip: bool) {
        let kind = self.kind;
        for (index, layer) in kind.layers.iter().enumerate() {
            if index == kind.lead || layer.can_flip {
                self.flip_by_hand(index, flip ^ layer.faces_left ^ kind.layers[kind.lead].faces_left);
            }
        }
    }

    /// The flip lasts until the unit next points left or right.
    pub fn flip_by_hand(&mut self, layer: usize, flip: bool) {
        let own = &mut self.rows.tracks[layer].flags[self.row];
        flags::set(own, track::FLIP, flip);
        *own |= track::HAND_FLIP;
        self.set_flag(unit::HAND_FLIP, true);
        self.mark_dirty();
    }

    pub fn set_layer_visible(&mut self, layer: usize, visible: bool) {
        flags::set(&mut self.rows.tracks[layer].flags[self.row], track::HIDDEN, !visible);
    }

    #[inline]
    pub fn set_pose(&mut self, layer: usize, pose: &Pose) {
        self.rows.tracks[layer].pose.set(self.row, *pose);
    }
}
