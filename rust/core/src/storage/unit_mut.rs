//! Writing one row. Values are finite and in range: the caller has checked them.

use glam::{Mat2, Vec2, Vec4};

use super::flags::{self, track, unit};
use super::{Pose, Rows, Source, Unit};
use crate::base::time::{Ticks, ticks};
use crate::kind::{Kind, StateId};

/// A view of one unit that can change it.
pub struct UnitMut<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) source: Source,
    pub(crate) rows: &'a mut Rows,
    pub(crate) row: usize,
}

macro_rules! setters {
    ($($setter:ident $name:ident: $type:ty),*) => {$(
        #[inline]
        pub fn $setter(&mut self, value: $type) {
            self.rows.values.$name.set(self.row, value);
        }
    )*};
}

/// A countdown in which any negative time means never.
fn countdown(seconds: f64) -> Ticks {
    if seconds < 0.0 { ticks(seconds).min(-1) } else { ticks(seconds) }
}

impl UnitMut<'_> {
    setters!(set_tint tint: Vec4, set_custom custom: f32, set_tag tag: i64, set_move_speed move_speed: f32);
    setters!(set_radius radius: f32, set_mass mass: f32, set_attack_range attack_range: f32, set_team team: u8);
    setters!(set_blocked_by_obstacles blocked_by_obstacles: bool, set_basis basis: Mat2);

    #[inline]
    pub fn read(&self) -> Unit<'_> {
        Unit { kind: self.kind, source: self.source, rows: self.rows, row: self.row }
    }

    #[inline(always)]
    pub(crate) fn has(&self, bits: u16) -> bool {
        self.rows.has(self.row, bits)
    }

    #[inline(always)]
    pub(crate) fn mark(&mut self, bits: u16, on: bool) {
        flags::set(&mut self.rows.flags[self.row], bits, on);
    }

    /// Brings one layer's derived flags up to date.
    #[inline]
    pub(crate) fn derive(&mut self, layer: usize) {
        self.rows.tracks[layer].derive(self.row, &self.kind.layers[layer], self.rows.flags[self.row]);
    }

    pub(crate) fn derive_all(&mut self) {
        (0..self.kind.layers.len()).for_each(|layer| self.derive(layer));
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
        self.rows.touch(self.row);
    }

    pub fn set_facing(&mut self, facing: Vec2) {
        self.rows.values.facing.set(self.row, facing);
        self.rows.touch(self.row);
    }

    #[inline]
    pub fn set_health(&mut self, health: f32) {
        self.rows.values.health.set(self.row, health);
        self.mark(unit::DEAD, health <= 0.0);
        self.rows.touch(self.row);
    }

    pub fn set_scale(&mut self, scale: Vec2) {
        self.rows.values.scale.set(self.row, scale);
        self.set_basis(Mat2::from_scale_angle(scale, self.read().rotation()));
    }

    pub fn set_rotation(&mut self, rotation: f32) {
        self.rows.values.rotation.set(self.row, rotation);
        self.set_basis(Mat2::from_scale_angle(self.read().scale(), rotation));
    }

    pub fn set_visible(&mut self, visible: bool) {
        self.mark(unit::HIDDEN, !visible);
    }

    pub fn set_lifetime(&mut self, seconds: f64) {
        self.rows.values.lifetime.set(self.row, countdown(seconds));
    }

    pub fn set_corpse_time(&mut self, seconds: f64) {
        self.rows.values.corpse_time.set(self.row, countdown(seconds));
    }

    /// Steps leave a paused row as it is.
    pub fn set_paused(&mut self, paused: bool) {
        self.mark(unit::PAUSED, paused);
        self.rows.touch(self.row);
        self.derive_all();
    }

    pub fn flash(&mut self, seconds: f64) {
        let time = ticks(seconds).max(0);
        self.rows.values.flash.set(self.row, time);
        self.mark(unit::FLASHING, time > 0);
    }

    /// Wants a state for a time, which may be infinite. No time releases it.
    pub fn hold(&mut self, state: StateId, seconds: f64) {
        let held = self.rows.values.held.get(self.row) & !state.bit();
        self.rows.values.held.set(self.row, held | if seconds > 0.0 { state.bit() } else { 0 });
        let timed = seconds > 0.0 && seconds.is_finite();
        self.rows.hold_timers[state.index()].set(self.row, if timed { ticks(seconds).max(1) } else { 0 });
        self.rows.touch(self.row);
    }

    /// Wants a state for one pass of its clip.
    pub fn trigger(&mut self, state: StateId) {
        let triggered = &mut self.rows.values.triggered;
        triggered.set(self.row, triggered.get(self.row) | state.bit());
        self.rows.touch(self.row);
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
        self.mark(unit::HAND_FLIP, true);
        self.rows.touch(self.row);
    }

    pub fn set_layer_visible(&mut self, layer: usize, visible: bool) {
        flags::set(&mut self.rows.tracks[layer].flags[self.row], track::HIDDEN, !visible);
    }

    #[inline]
    pub fn set_pose(&mut self, layer: usize, pose: &Pose) {
        self.rows.tracks[layer].pose.set(self.row, *pose);
    }
}
