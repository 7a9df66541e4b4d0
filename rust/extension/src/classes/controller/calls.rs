//! The methods and accessors of `AnimatorController`.

use std::rc::Rc;

use godot::prelude::*;
use throng_core::{UnitMut, UnitRecord, seconds, ticks};

use super::*;
use crate::binding::lists::{Items, Of};
use crate::binding::node_unit::Control;
use crate::support::checks::{self, Checked};
use crate::support::convert::{ToCore, ToEngine};

const CLASS: &str = "AnimatorController";

impl AnimatorController {
    /// Runs a call that may reseat the unit, which has Godot notify this node.
    fn call(&mut self, name: &str, call: impl FnOnce(&Rc<NodeUnit>) -> Checked) {
        let body = self.body.clone();
        let _reentrant = self.base_mut();
        checks::attempt(CLASS, name, || call(&body));
    }

    #[inline]
    fn set<T: Copy>(
        &self,
        name: &str,
        value: Checked<T>,
        row: impl FnOnce(&mut UnitMut, T),
        record: impl FnOnce(&mut UnitRecord, T),
    ) {
        checks::attempt(CLASS, name, || value.map(|to| self.body.write(|unit| row(unit, to), |own| record(own, to))));
    }

    fn control<T: Default>(&self, read: impl FnOnce(&mut Control) -> T) -> T {
        self.body.control().map(|control| read(&mut control.borrow_mut())).unwrap_or_default()
    }

    fn change(&mut self, change: impl FnOnce(&mut Control)) {
        let body = self.body.clone();
        let _reentrant = self.base_mut();
        body.change_control(change);
    }
}

#[godot_api]
impl AnimatorController {
    /// A step has chosen another state. A new unit is `idle`, which is not reported.
    #[signal]
    fn state_changed(from: StringName, to: StringName);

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
        let state = self.body.read(|unit| unit.state().cloned().unwrap_or_default(), |record| record.state.clone());
        if state.is_empty() { "idle".into() } else { state.engine() }
    }

    /// Whether the current state lets the unit move. Ask before moving the game's body.
    #[func]
    fn can_move(&self) -> bool {
        let parked =
            |record: &UnitRecord| self.body.with_states(|kind| Ok(kind.moves_in(&record.state))).unwrap_or(true);
        self.body.read(|unit| unit.can_move(), parked)
    }

    /// Its id in its throng, or 0 if it is not batched. Leaving the tree ends the id, and entering gives a new one.
    #[func]
    pub(super) fn get_unit(&self) -> i64 {
        self.body.batched_id().unwrap_or_default().0
    }

    #[func]
    fn _on_rules_changed(&mut self) {
        self.body.suspect(true);
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    pub(super) fn get_attacking(&self) -> bool {
        let held = |unit: throng_core::Unit| unit.kind().state("attack").is_some_and(|attack| unit.holds(attack));
        self.body.read(held, |record| record.holds("attack"))
    }

    #[func]
    pub(super) fn set_attacking(&mut self, attacking: bool) {
        self.call("set_attacking", |body| body.hold("attack", if attacking { f64::INFINITY } else { 0.0 }));
    }

    #[func]
    pub(super) fn get_states(&self) -> List {
        self.body.suspect(false);
        List(
            self.control(|control| Some(control.states.get(Of::States)))
                .unwrap_or_else(|| Items::default().get(Of::States)),
        )
    }

    #[func]
    pub(super) fn set_states(&mut self, states: List) {
        self.call("set_states", |body| {
            Items::new(Of::States, &states.0).map(|states| body.change_control(|control| control.states = states))
        });
    }

    #[func]
    pub(super) fn get_throng(&self) -> Option<Gd<Throng2D>> {
        self.body.chosen_throng()
    }

    #[func]
    pub(super) fn set_throng(&mut self, throng: Option<Gd<Throng2D>>) {
        let body = self.body.clone();
        let _reentrant = self.base_mut();
        body.choose_throng(throng);
    }

    #[func]
    pub(super) fn get_preview_facing(&self) -> i64 {
        self.control(|control| control.preview_facing).into()
    }

    #[func]
    pub(super) fn set_preview_facing(&mut self, preview_facing: i64) {
        self.change(|control| control.preview_facing = preview_facing.clamp(0, 8) as u8);
    }

    #[func]
    pub(super) fn get_velocity(&self) -> Vector2 {
        self.body.read(|unit| unit.velocity(), |record| record.velocity).engine()
    }

    #[func]
    pub(super) fn set_velocity(&mut self, velocity: Vector2) {
        self.set(
            "set_velocity",
            checks::vector("velocity", velocity),
            |unit, to| unit.set_velocity(to.core()),
            |record, to| record.velocity = to.core(),
        );
    }

    #[func]
    pub(super) fn get_facing(&self) -> Vector2 {
        self.body.read(|unit| unit.facing(), |record| record.values.facing).engine()
    }

    #[func]
    pub(super) fn set_facing(&mut self, facing: Vector2) {
        self.set(
            "set_facing",
            checks::vector("facing", facing),
            |unit, to| unit.set_facing(to.core()),
            |record, to| record.values.facing = to.core(),
        );
    }

    #[func]
    pub(super) fn get_health(&self) -> f32 {
        self.body.read(|unit| unit.health(), |record| record.values.health)
    }

    #[func]
    pub(super) fn set_health(&mut self, health: f32) {
        self.set(
            "set_health",
            checks::number("health", health),
            |unit, to| unit.set_health(to),
            |record, to| record.values.health = to,
        );
    }

    #[func]
    pub(super) fn get_move_speed(&self) -> f32 {
        self.body.read(|unit| unit.move_speed(), |record| record.values.move_speed)
    }

    #[func]
    pub(super) fn set_move_speed(&mut self, move_speed: f32) {
        self.set(
            "set_move_speed",
            checks::size("move_speed", move_speed),
            |unit, to| unit.set_move_speed(to),
            |record, to| record.values.move_speed = to,
        );
    }

    #[func]
    pub(super) fn get_radius(&self) -> f32 {
        self.body.read(|unit| unit.radius(), |record| record.values.radius)
    }

    #[func]
    pub(super) fn set_radius(&mut self, radius: f32) {
        self.set(
            "set_radius",
            checks::size("radius", radius),
            |unit, to| unit.set_radius(to),
            |record, to| record.values.radius = to,
        );
    }

    #[func]
    pub(super) fn get_mass(&self) -> f32 {
        self.body.read(|unit| unit.mass(), |record| record.values.mass)
    }

    #[func]
    pub(super) fn set_mass(&mut self, mass: f32) {
        self.set(
            "set_mass",
            checks::not_negative("mass", mass),
            |unit, to| unit.set_mass(to),
            |record, to| record.values.mass = to,
        );
    }

    #[func]
    pub(super) fn get_attack_range(&self) -> f32 {
        self.body.read(|unit| unit.attack_range(), |record| record.values.attack_range)
    }

    #[func]
    pub(super) fn set_attack_range(&mut self, attack_range: f32) {
        self.set(
            "set_attack_range",
            checks::finite("attack_range", attack_range),
            |unit, to| unit.set_attack_range(to),
            |record, to| record.values.attack_range = to,
        );
    }

    #[func]
    pub(super) fn get_team(&self) -> i64 {
        self.body.read(|unit| unit.team(), |record| record.values.team).into()
    }

    #[func]
    pub(super) fn set_team(&mut self, team: i64) {
        self.set(
            "set_team",
            checks::team("team", team),
            |unit, to| unit.set_team(to as u8),
            |record, to| record.values.team = to as u8,
        );
    }

    #[func]
    pub(super) fn get_lifetime(&self) -> f64 {
        self.body.read(|unit| unit.lifetime(), |record| seconds(record.values.lifetime))
    }

    #[func]
    pub(super) fn set_lifetime(&mut self, lifetime: f64) {
        self.set(
            "set_lifetime",
            checks::number("lifetime", lifetime),
            |unit, to| unit.set_lifetime(to),
            |record, to| record.values.lifetime = ticks(to),
        );
    }

    #[func]
    pub(super) fn get_corpse_time(&self) -> f64 {
        self.body.read(|unit| unit.corpse_time(), |record| seconds(record.values.corpse_time))
    }

    #[func]
    pub(super) fn set_corpse_time(&mut self, corpse_time: f64) {
        self.set(
            "set_corpse_time",
            checks::number("corpse_time", corpse_time),
            |unit, to| unit.set_corpse_time(to),
            |record, to| record.values.corpse_time = ticks(to),
        );
    }

    #[func]
    pub(super) fn get_blocked_by_obstacles(&self) -> bool {
        self.body.read(|unit| unit.blocked_by_obstacles(), |record| record.values.blocked_by_obstacles)
    }

    #[func]
    pub(super) fn set_blocked_by_obstacles(&mut self, blocked_by_obstacles: bool) {
        self.set(
            "set_blocked_by_obstacles",
            Ok(blocked_by_obstacles),
            |unit, to| unit.set_blocked_by_obstacles(to),
            |record, to| record.values.blocked_by_obstacles = to,
        );
    }

    #[func]
    pub(super) fn get_idle_animation(&self) -> StringName {
        self.control(|control| control.animations[0].engine())
    }

    #[func]
    pub(super) fn set_idle_animation(&mut self, idle_animation: StringName) {
        self.change(|control| control.animations[0] = idle_animation.core());
    }

    #[func]
    pub(super) fn get_move_animation(&self) -> StringName {
        self.control(|control| control.animations[1].engine())
    }

    #[func]
    pub(super) fn set_move_animation(&mut self, move_animation: StringName) {
        self.change(|control| control.animations[1] = move_animation.core());
    }

    #[func]
    pub(super) fn get_attack_animation(&self) -> StringName {
        self.control(|control| control.animations[2].engine())
    }

    #[func]
    pub(super) fn set_attack_animation(&mut self, attack_animation: StringName) {
        self.change(|control| control.animations[2] = attack_animation.core());
    }

    #[func]
    pub(super) fn get_death_animation(&self) -> StringName {
        self.control(|control| control.animations[3].engine())
    }

    #[func]
    pub(super) fn set_death_animation(&mut self, death_animation: StringName) {
        self.change(|control| control.animations[3] = death_animation.core());
    }

    #[func]
    pub(super) fn get_random_start(&self) -> bool {
        self.control(|control| control.random_start)
    }

    #[func]
    pub(super) fn set_random_start(&mut self, random_start: bool) {
        self.change(|control| control.random_start = random_start);
    }

    #[func]
    pub(super) fn get_preview_state(&self) -> StringName {
        self.control(|control| control.preview_state.engine())
    }

    #[func]
    pub(super) fn set_preview_state(&mut self, preview_state: StringName) {
        self.change(|control| control.preview_state = preview_state.core());
    }
}
