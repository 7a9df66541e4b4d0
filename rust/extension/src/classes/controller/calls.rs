//! The methods of `AnimatorController`.

use std::rc::Rc;

use godot::prelude::*;
use throng_core::UnitRecord;

use super::*;
use crate::support::checks::{self, Checked};
use crate::support::convert::ToEngine;

pub(super) const CLASS: &str = "AnimatorController";

impl AnimatorController {
    /// Runs a call that may attach the unit anew, during which Godot notifies this node.
    pub(super) fn call(&mut self, name: &str, call: impl FnOnce(&Rc<NodeUnit>) -> Checked) {
        let body = self.unit.clone();
        let _reentrant = self.base_mut();
        checks::attempt(CLASS, name, || call(&body));
    }
}

#[godot_api(secondary)]
impl AnimatorController {
    /// Wants `state` until it is released with `on` false, or until `seconds` have passed. It takes effect in the next
    /// step, if no higher state is wanted.
    #[func]
    fn hold(
        &mut self,
        state: StringName,
        #[opt(default = true)] on: bool,
        #[opt(default = f64::INFINITY)] seconds: f64,
    ) {
        self.call("hold", |body| body.hold(&state.to_string(), checks::hold_time(on, seconds)?));
    }

    /// Wants `state` for one pass of its clip. It is dropped if a higher state wins, or if that pass is under way.
    #[func]
    fn trigger(&mut self, state: StringName) {
        self.call("trigger", |body| body.trigger(&state.to_string()));
    }

    /// The state that the last step chose.
    #[func]
    pub(super) fn get_state(&self) -> StringName {
        let state = self.unit.read(|unit| unit.state().cloned().unwrap_or_default(), |record| record.state.clone());
        if state.is_empty() { "idle".into() } else { state.engine() }
    }

    /// The clip that `state` plays, or the name that its directional clips share. Empty if it keeps the frame.
    #[func]
    fn get_state_animation(&self, state: StringName) -> StringName {
        checks::attempt(CLASS, "get_state_animation", || Ok(self.unit.state_animation(&state.to_string())?.engine()))
    }

    /// Whether the current state lets the unit move. Ask before moving the game's body.
    #[func]
    fn can_move(&self) -> bool {
        let parked =
            |record: &UnitRecord| self.unit.with_states(|kind| Ok(kind.moves_in(&record.state))).unwrap_or(true);
        self.unit.read(|unit| unit.can_move(), parked)
    }

    /// Its id in its throng, or 0 if it has no throng. Leaving the tree ends the id, and entering gives a new one.
    #[func]
    pub(super) fn get_unit(&self) -> i64 {
        self.unit.id_in_throng().unwrap_or_default().0
    }
}
