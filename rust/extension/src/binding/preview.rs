//! Previews in the editor. A row plays there for show only, and the nodes' properties stay as they were authored.

use std::f32::consts::FRAC_PI_4;

use glam::Vec2;
use godot::prelude::*;
use throng_core::{LayerRecord, Playhead, UnitRecord};

use super::{Layer, NodeUnit, in_editor};

impl Layer {
    /// The playhead of a preview. One that is held on a picked frame is neither playing nor at an end.
    fn previewed(&self) -> Option<Playhead> {
        self.previewing.get().then(|| self.row(|unit, index| unit.playhead(index))).flatten()
    }

    /// Plays the current clip as a preview, or goes back to what the properties say.
    pub fn preview_clip(&self, on: bool) {
        let Some(unit) = self.unit().filter(|_| in_editor()) else { return };
        let head = self.playhead();
        if !on {
            unit.reattach();
        } else if !head.playing {
            self.previewing.set(true);
            self.write_row(|unit, index| unit.set_playhead(index, &Playhead { playing: true, ..head }));
        }
    }

    fn replay_if_ended(&self) {
        let Some(mut head) = self.previewed().filter(|head| !head.playing) else { return };
        let Some(frames) = self.frame_count(&StringName::from(&*head.clip)).filter(|&frames| frames > 1) else {
            return;
        };
        let first = (0, 0.0);
        let last = (frames - 1, 1.0);
        let (start, end) = if head.speed_scale < 0.0 { (last, first) } else { (first, last) };
        if (head.frame, head.progress) == end {
            (head.frame, head.progress) = start;
            head.playing = true;
            self.write_row(|unit, index| unit.set_playhead(index, &head));
        }
    }

    /// Whether a controller picks its clips.
    pub fn is_driven(&self) -> bool {
        self.controller().is_some() && self.rules.borrow().follows_state
    }
}

impl NodeUnit {
    /// The values that a layer's row starts from. In the editor, this also decides whether the layer previews.
    pub(super) fn record_for(&self, layer: &Layer) -> LayerRecord {
        let authored = layer.record.borrow().clone();
        let driven = self.is_controller() && layer.rules.borrow().follows_state;
        layer.previewing.set(in_editor() && !authored.playhead.playing && (driven || layer.autoplay().is_some()));
        match (layer.previewing.get(), driven) {
            (false, _) => authored,
            (true, true) => LayerRecord { started: false, ..authored },
            (true, false) => layer.starting_record(),
        }
    }

    /// In the editor, the values that show the state and facing picked for a controller's preview.
    pub(super) fn preview_record(&self) -> Option<UnitRecord> {
        let control = self.control().filter(|_| self.previews)?.borrow();
        let mut record = self.starting_record();
        record.set_hit_teams(0);
        if !control.preview_state.is_empty() {
            record.velocity = Vec2::ZERO;
            record.values.health = 1.0;
            record.holds.clear();
            record.hold(&control.preview_state, f64::INFINITY);
        }
        if let Some(eighths) = control.preview_facing.checked_sub(1) {
            record.values.facing = Vec2::from_angle(f32::from(eighths) * FRAC_PI_4);
        }
        Some(record)
    }

    /// Plays a previewed clip again once it has ended. The layers that follow the state wait for each other.
    pub(super) fn replay_preview(&self) {
        if !self.previews && !self.own_layer().is_some_and(|layer| layer.previewing.get()) {
            return;
        }
        let layers = self.attached_layers();
        let waiting =
            layers.iter().any(|layer| layer.is_driven() && layer.previewed().is_some_and(|head| head.playing));
        for layer in layers.iter().filter(|layer| !(waiting && layer.is_driven())) {
            layer.replay_if_ended();
        }
    }
}
