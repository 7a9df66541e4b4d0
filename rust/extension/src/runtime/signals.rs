//! Emits what a step reported. A handler may free any emitter, so each is checked just before its turn.

use std::cell::LazyCell;

use godot::prelude::*;
use throng_core::{HitReport, Listening, NodeSignal, Signal, SignalBatch};

use crate::support::convert::{ToEngine, packed_ids};
use crate::support::node_handle::NodeHandle;

/// Emits a throng's signals, each for a batch of units.
pub struct SignalEmitter {
    throng: NodeHandle,
    /// In the order of [`Signal::ALL`].
    names: [StringName; Signal::ALL.len()],
}

impl SignalEmitter {
    pub fn new(throng: Gd<Node2D>) -> Self {
        let names = Signal::ALL.map(|signal| match signal {
            Signal::StateExited => "states_exited",
            Signal::StateEntered => "states_entered",
            Signal::FrameEvent => "frame_events_reached",
            Signal::Looped => "animations_looped",
            Signal::Finished => "animations_finished",
            Signal::DestinationReached => "destinations_reached",
            Signal::DestinationUnreachable => "destinations_unreachable",
            Signal::Expired => "units_expired",
        });
        Self { throng: NodeHandle::new(throng), names: names.map(StringName::from) }
    }

    pub fn throng(&self) -> Option<&Gd<Node2D>> {
        self.throng.get()
    }

    /// The signals that are connected.
    pub fn listening(&self) -> Listening {
        let Some(throng) = self.throng() else { return Listening::default() };
        Signal::ALL.into_iter().filter(|&signal| throng.has_connections(&self.names[signal as usize])).collect()
    }

    pub fn emit_hits(&self, HitReport { sources, targets, amounts }: &HitReport) {
        if !sources.is_empty() && self.throng().is_some_and(|throng| throng.has_connections("units_hit")) {
            let amounts = PackedFloat32Array::from(&amounts[..]);
            self.throng.emit(&"units_hit".into(), vslice![packed_ids(sources), packed_ids(targets), amounts]);
        }
    }

    pub fn emit(&self, SignalBatch { signal, name, ids }: &SignalBatch) {
        let arguments = [packed_ids(ids).to_variant(), name.engine().to_variant()];
        let count = if matches!(signal, Signal::DestinationReached | Signal::DestinationUnreachable | Signal::Expired) {
            1
        } else {
            2
        };
        self.throng.emit(&self.names[*signal as usize], &arguments[..count]);
    }
}

/// Signals for nodes to emit. The nodes are found before any handler runs, so that one which a handler pools or
/// reparents does not lose its signals.
#[derive(Default)]
pub struct NodeEvents(Vec<(NodeHandle, NodeSignal)>);

impl NodeEvents {
    pub fn push(&mut self, node: &NodeHandle, signal: NodeSignal) {
        if let Some(node) = node.get() {
            self.0.push((NodeHandle::new(node.clone()), signal));
        }
    }

    pub fn emit(self) {
        let name = |name: &'static str| LazyCell::new(move || StringName::from(name));
        let state_changed = name("state_changed");
        let animation_changed = name("animation_changed");
        let frame_changed = name("frame_changed");
        let frame_event = name("frame_event");
        let looped = name("animation_looped");
        let finished = name("animation_finished");
        for (node, signal) in self.0 {
            match signal {
                NodeSignal::StateChanged { from, to } => node.emit(&state_changed, vslice![from.engine(), to.engine()]),
                NodeSignal::AnimationChanged => node.emit(&animation_changed, &[]),
                NodeSignal::FrameChanged => node.emit(&frame_changed, &[]),
                NodeSignal::FrameEvent(event) => node.emit(&frame_event, vslice![event.engine()]),
                NodeSignal::Looped => node.emit(&looped, &[]),
                NodeSignal::Finished => node.emit(&finished, &[]),
            }
        }
    }
}
