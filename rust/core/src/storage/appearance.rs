//! What drawing reads from a row, beyond its plain columns.

use glam::{Mat2, Vec2, Vec4};

use super::flags::{self, track, unit};
use super::{Rows, Unit, UnitMut};
use crate::base::trig;

/// Where the unit of a batched node comes in the drawing order, as the scene tree decides it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct DrawOrder {
    /// The point that it is y-sorted by, in the throng's space, already interpolated and snapped.
    pub sort_position: Vec2,
    /// Rises in tree order. It orders the nodes of an unsorted throng, and breaks ties in a sorted one.
    pub rank: u32,
    /// In an unsorted throng, nodes share a batch only if this is equal. Each run's ranks are consecutive.
    pub run: u32,
    /// The node draws itself, so the draw list leaves it out.
    pub self_drawn: bool,
}

impl Rows {
    /// Whether a row should be [`unit::STYLED`].
    #[inline]
    pub fn differs_in_style(&self, row: usize) -> bool {
        let values = &self.values;
        values.basis.differs(row)
            || values.tint.differs(row)
            || values.custom.differs(row)
            || values.effect_tint.differs(row)
    }

    /// Sets [`unit::STYLED`] afresh, for the rows from `first` on.
    pub fn update_styled_flags(&mut self, first: usize) {
        let values = &self.values;
        let stored = values.basis.own().len().max(values.tint.own().len()).max(values.custom.own().len());
        let stored = stored.max(values.effect_tint.own().len());
        for flags in &mut self.flags[first..] {
            *flags &= !unit::STYLED;
        }
        for row in first..stored.min(self.len()) {
            let styled = self.differs_in_style(row);
            flags::set(&mut self.flags[row], unit::STYLED, styled);
        }
    }
}

impl UnitMut<'_> {
    #[inline]
    pub(super) fn update_styled_flag(&mut self) {
        self.set_flag(unit::STYLED, self.rows.differs_in_style(self.row));
    }

    pub fn set_draw_order(&mut self, order: DrawOrder) {
        self.rows.values.draw_order.set(self.row, Some(order));
    }
}

impl Unit<'_> {
    /// The color that multiplies the layers that inherit effects, before a corpse's fade.
    #[inline(always)]
    pub(crate) fn drawn_tint(self) -> Vec4 {
        self.tint() * self.effect_tint()
    }

    /// The unit's basis with its own rotation taken out, for the layers that do not inherit effects.
    #[inline]
    pub(crate) fn upright_basis(self) -> Mat2 {
        upright(self.basis(), self.scale(), self.rotation())
    }

    /// Whether a layer is drawn, given that its unit is.
    pub fn is_layer_shown(self, layer: usize) -> bool {
        let hidden_by_death = self.kind.spec().layers[layer].hide_on_death && self.rows.has(self.row, unit::DEAD);
        !hidden_by_death && !self.rows.tracks[layer].has(self.row, track::HIDDEN)
    }

    /// The frame that a layer shows, counted over all its clips. With `shows_health` it is the frame of the current
    /// clip that stands for the unit's health: the last at full health, and the first only at none.
    #[inline]
    pub fn shown_frame(self, layer: usize) -> u32 {
        let playing = self.rows.tracks[layer].frame_index[self.row];
        if !self.kind.spec().layers[layer].shows_health {
            return playing;
        }
        let clip = self.kind.layers[layer].clips.clip_at(playing);
        let last = clip.frames().saturating_sub(1);
        let fraction = self.health_fraction();
        let frame = if fraction >= 1.0 { last } else { (fraction * last as f32).round() as u32 };
        // Rounding must not make a wounded unit look whole, nor a living one dead.
        let lowest = u32::from(fraction > 0.0).min(last);
        let highest = if fraction < 1.0 { last.saturating_sub(1).max(lowest) } else { last };
        clip.first + frame.clamp(lowest, highest)
    }
}

/// Takes `rotation` out of a basis that ends with that rotation and `scale`.
#[inline]
pub(crate) fn upright(basis: Mat2, scale: Vec2, rotation: f32) -> Mat2 {
    if rotation == 0.0 {
        return basis;
    }
    let own = trig::basis(scale, rotation);
    let above = if basis == own || !own.determinant().is_normal() { Mat2::IDENTITY } else { basis * own.inverse() };
    above * Mat2::from_diagonal(scale)
}
