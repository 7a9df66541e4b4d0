//! Emits what a step reported. A handler may free any receiver, so each is checked just before its turn.

use std::cell::LazyCell;
use std::rc::Rc;

use godot::prelude::*;
use throng_core::{Listening, NodeEvent, NodeSignal, Report, Signal, SignalBatch};

use super::NodeRegistry;
use crate::binding::Layer;
use crate::node_sync::lookahead::Lookahead;
use crate::support::convert::{ToEngine, packed_ids};

/// An event's node is fetched this many events before its turn.
const AHEAD: usize = 6;

/// A throng, as the emitter of the batched signals.
pub struct SignalEmitter {
    throng: Gd<Node2D>,
    /// In the order of [`Signal::ALL`].
    names: [StringName; 6],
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
        });
        Self { throng, names: names.map(StringName::from) }
    }

    pub fn throng(&self) -> Option<&Gd<Node2D>> {
        self.throng.is_instance_valid().then_some(&self.throng)
    }

    pub fn listening(&self) -> Listening {
        let Some(throng) = self.throng() else { return Listening::default() };
        Signal::ALL.into_iter().filter(|&signal| throng.has_connections(&self.names[signal as usize])).collect()
    }

    pub fn emit(&self, SignalBatch { signal, name, ids }: &SignalBatch) {
        let arguments = [packed_ids(ids).to_variant(), name.engine().to_variant()];
        let count = if *signal == Signal::DestinationReached { 1 } else { 2 };
        emit(&self.throng, &self.names[*signal as usize], &arguments[..count]);
    }
}

fn emit(node: &Gd<Node2D>, signal: &StringName, arguments: &[Variant]) {
    if node.is_instance_valid() && node.has_connections(signal) {
        node.clone().emit_signal(signal, arguments);
    }
}

fn name(name: &'static str) -> LazyCell<StringName, impl FnOnce() -> StringName> {
    LazyCell::new(move || StringName::from(name))
}

/// Finds each event's node now, so that a handler that pools or reparents a node does not lose that node's events.
pub fn address(nodes: &NodeRegistry, report: &Report) -> Vec<(Gd<Node2D>, NodeSignal)> {
    let (frame_changed, looped) = (name("frame_changed"), name("animation_looped"));
    let node = |event: &NodeEvent| {
        let seat = nodes.get(event.unit)?;
        if let NodeSignal::StateChanged { .. } = event.signal { Some(&seat.root) } else { seat.layer_node(event.layer) }
    };
    let mut addressed = Vec::new();
    for (at, event) in report.nodes.iter().enumerate() {
        report.nodes.get(at + 2 * AHEAD).inspect(|later| nodes.fetch(later.unit));
        report.nodes.get(at + AHEAD).and_then(node).inspect(|later| Lookahead::fetch_signals(later));
        let heard = node(event).filter(|node| match event.signal {
            // These two are many, and few are heard.
            NodeSignal::FrameChanged => node.has_connections(&*frame_changed),
            NodeSignal::Looped => node.has_connections(&*looped),
            _ => true,
        });
        addressed.extend(heard.map(|node| (node.clone(), event.signal.clone())));
    }
    addressed
}

pub fn emit_for_nodes(events: Vec<(Gd<Node2D>, NodeSignal)>) {
    let (state_changed, animation_changed) = (name("state_changed"), name("animation_changed"));
    let (frame_changed, frame_event) = (name("frame_changed"), name("frame_event"));
    let (looped, finished) = (name("animation_looped"), name("animation_finished"));
    for (node, signal) in events {
        match signal {
            NodeSignal::StateChanged { from, to } => emit(&node, &state_changed, vslice![from.engine(), to.engine()]),
            NodeSignal::AnimationChanged => emit(&node, &animation_changed, &[]),
            NodeSignal::FrameChanged => emit(&node, &frame_changed, &[]),
            NodeSignal::FrameEvent(event) => emit(&node, &frame_event, vslice![event.engine()]),
            NodeSignal::Looped => emit(&node, &looped, &[]),
            NodeSignal::Finished => emit(&node, &finished, &[]),
        }
    }
}

/// Makes a change, then has each layer emit `frame_changed` and `animation_changed` if they apply.
pub fn emit_changes(layers: &[Rc<Layer>], change: impl FnOnce()) {
    let before: Vec<_> = layers.iter().map(|layer| layer.playhead()).collect();
    change();
    let mut events = Vec::new();
    for (layer, before) in layers.iter().zip(before) {
        let now = layer.playhead();
        events.extend((now.frame != before.frame).then(|| (layer.node.clone(), NodeSignal::FrameChanged)));
        events.extend((now.clip != before.clip).then(|| (layer.node.clone(), NodeSignal::AnimationChanged)));
    }
    emit_for_nodes(events);
}
