//! The `AnimatorController` class.

use std::rc::Rc;

use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use throng_core::{UnitMut, UnitRecord, seconds, ticks};

use super::body::{Control, Role};
use super::lists::{Items, List, Of};
use super::{Body, is_whole};
use crate::checks::{self, Checked};
use crate::convert::{ToCore, ToEngine};
use crate::throng::Throng2D;

const CLASS: &str = "AnimatorController";

/// The choices of `preview_facing`: after the first, an eighth of a turn each.
const FACINGS: &str = "As Set,Right,Down Right,Down,Down Left,Left,Up Left,Up,Up Right";

/// Chooses a state from what the game tells it, and drives its [ActiveAnimation] children as one unit.
///
/// The wanted state of highest priority wins: `death` (100) over `attack` (20) over `move` (10) over `idle` (0), with
/// any of your own `states` among them. It picks directional clips by their names, and mirrors its layers about its own
/// origin, so put that at the unit's feet.
///
/// As a node it never moves itself: set `velocity` to what the game's body does. Saved in a scene, it is also a kind
/// that [Throng2D] can spawn with no nodes at all.
#[derive(GodotClass)]
#[class(init, tool, base = Node2D)]
pub struct AnimatorController {
    /// What the game's body is doing. Longer than 0.01 it wants `move`; an x below -0.01 faces left, above 0.01 right.
    #[export]
    #[var(get, set)]
    velocity: PhantomVar<Vector2>,
    /// Where not zero, the unit faces this way whatever its velocity.
    #[export]
    #[var(get, set)]
    facing: PhantomVar<Vector2>,
    /// At or below 0 it wants `death`. Setting it higher revives the unit.
    #[export]
    #[var(get, set)]
    health: PhantomVar<f32>,
    /// The same as `hold(&"attack", value)`.
    #[export]
    #[var(get, set)]
    attacking: PhantomVar<bool>,
    /// More states, as [AnimatorState] resources. One named like a built-in state replaces it.
    #[var(get, set, hint = TYPE_STRING, hint_string = "24/17:AnimatorState", usage_flags = [DEFAULT])]
    states: PhantomVar<List>,
    /// Each unit starts its idle and move clips at a phase of its own, so that a crowd does not march in step.
    #[export]
    #[var(get, set)]
    random_start: PhantomVar<bool>,
    /// The throng that draws its layers. Unset: the nearest one above it on the same canvas.
    #[export]
    #[var(get, set)]
    throng: PhantomVar<Option<Gd<Throng2D>>>,
    /// The clip of `idle`. Empty: `idle` or `stand`, in any letter case.
    #[export_group(name = "Clips")]
    #[export]
    #[var(get, set)]
    idle_animation: PhantomVar<StringName>,
    /// The clip of `move`. Empty: `move`, `walk`, `run` or `fly`, in any letter case.
    #[export]
    #[var(get, set)]
    move_animation: PhantomVar<StringName>,
    /// The clip of `attack`. Empty: `attack`, in any letter case.
    #[export]
    #[var(get, set)]
    attack_animation: PhantomVar<StringName>,
    /// The clip of `death`. Empty: `death`, `die` or `dead`, in any letter case.
    #[export]
    #[var(get, set)]
    death_animation: PhantomVar<StringName>,
    /// How fast a baked unit follows an order, in pixels a second.
    #[export_group(name = "Crowd")]
    #[export(range = (0.0, 1000.0, or_greater, suffix = "px/s"))]
    #[var(get, set)]
    move_speed: PhantomVar<f32>,
    /// The circle that queries and other units see. With 0 it is in no query, and no one's target.
    #[export(range = (0.0, 128.0, or_greater, suffix = "px"))]
    #[var(get, set)]
    radius: PhantomVar<f32>,
    /// How hard it is to displace. With 0 it neither parts others nor is parted; with `INF` it is never displaced.
    #[export]
    #[var(get, set)]
    mass: PhantomVar<f32>,
    /// How near, edge to edge, a baked unit must be to attack its target. Negative: it never attacks by itself.
    #[export(range = (-1.0, 512.0, or_greater, suffix = "px"))]
    #[var(get, set)]
    attack_range: PhantomVar<f32>,
    /// From 0 to 31. Calls that take `teams` want the mask `1 << team`.
    #[export(range = (0.0, 31.0))]
    #[var(get, set)]
    team: PhantomVar<i64>,
    /// Seconds until a baked unit despawns. Negative: never.
    #[export(range = (-1.0, 60.0, or_greater, suffix = "s"))]
    #[var(get, set)]
    lifetime: PhantomVar<f64>,
    /// Seconds that a baked unit fades for, from the end of its death to despawning. Negative: it stays.
    #[export(range = (-1.0, 60.0, or_greater, suffix = "s"))]
    #[var(get, set)]
    corpse_time: PhantomVar<f64>,
    /// Whether the throng's solid cells stop a baked unit.
    #[export]
    #[var(get, set)]
    blocked_by_obstacles: PhantomVar<bool>,
    /// The state that the editor shows. It is not saved, and a game ignores it.
    #[export_group(name = "Preview")]
    #[var(get, set, usage_flags = [EDITOR])]
    preview_state: PhantomVar<StringName>,
    /// The way that the editor shows the unit facing. It is not saved, and a game ignores it.
    #[var(get, set, hint = ENUM, hint_string = FACINGS, usage_flags = [EDITOR])]
    preview_facing: PhantomVar<i64>,

    #[init(val = Body::new(base.to_init_gd(), Role::Controller(Box::default())))]
    pub body: Rc<Body>,
    base: Base<Node2D>,
}

impl AnimatorController {
    /// Runs a call that may reseat the unit, which has Godot notify this node.
    fn call(&mut self, name: &str, call: impl FnOnce(&Rc<Body>) -> Checked) {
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
    fn get_state(&self) -> StringName {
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
    fn get_unit(&self) -> i64 {
        self.body.batched_id().unwrap_or_default().0
    }

    #[func]
    fn _on_rules_changed(&mut self) {
        self.body.suspect(true);
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn get_attacking(&self) -> bool {
        let held = |unit: throng_core::Unit| unit.kind().state("attack").is_some_and(|attack| unit.holds(attack));
        self.body.read(held, |record| record.holds("attack"))
    }

    #[func]
    fn set_attacking(&mut self, attacking: bool) {
        self.call("set_attacking", |body| body.hold("attack", if attacking { f64::INFINITY } else { 0.0 }));
    }

    #[func]
    fn get_states(&self) -> List {
        self.body.suspect(false);
        List(
            self.control(|control| Some(control.states.get(Of::States)))
                .unwrap_or_else(|| Items::default().get(Of::States)),
        )
    }

    #[func]
    fn set_states(&mut self, states: List) {
        self.call("set_states", |body| {
            Items::new(Of::States, &states.0).map(|states| body.change_control(|control| control.states = states))
        });
    }

    #[func]
    fn get_throng(&self) -> Option<Gd<Throng2D>> {
        self.body.chosen_throng()
    }

    #[func]
    fn set_throng(&mut self, throng: Option<Gd<Throng2D>>) {
        let body = self.body.clone();
        let _reentrant = self.base_mut();
        body.choose_throng(throng);
    }

    #[func]
    fn get_preview_facing(&self) -> i64 {
        self.control(|control| control.preview_facing).into()
    }

    #[func]
    fn set_preview_facing(&mut self, preview_facing: i64) {
        self.change(|control| control.preview_facing = preview_facing.clamp(0, 8) as u8);
    }

    #[func]
    fn get_velocity(&self) -> Vector2 {
        self.body.read(|unit| unit.velocity(), |record| record.velocity).engine()
    }

    #[func]
    fn set_velocity(&mut self, velocity: Vector2) {
        self.set(
            "set_velocity",
            checks::vector("velocity", velocity),
            |unit, to| unit.set_velocity(to.core()),
            |record, to| record.velocity = to.core(),
        );
    }

    #[func]
    fn get_facing(&self) -> Vector2 {
        self.body.read(|unit| unit.facing(), |record| record.values.facing).engine()
    }

    #[func]
    fn set_facing(&mut self, facing: Vector2) {
        self.set(
            "set_facing",
            checks::vector("facing", facing),
            |unit, to| unit.set_facing(to.core()),
            |record, to| record.values.facing = to.core(),
        );
    }

    #[func]
    fn get_health(&self) -> f32 {
        self.body.read(|unit| unit.health(), |record| record.values.health)
    }

    #[func]
    fn set_health(&mut self, health: f32) {
        self.set(
            "set_health",
            checks::number("health", health),
            |unit, to| unit.set_health(to),
            |record, to| record.values.health = to,
        );
    }

    #[func]
    fn get_move_speed(&self) -> f32 {
        self.body.read(|unit| unit.move_speed(), |record| record.values.move_speed)
    }

    #[func]
    fn set_move_speed(&mut self, move_speed: f32) {
        self.set(
            "set_move_speed",
            checks::size("move_speed", move_speed),
            |unit, to| unit.set_move_speed(to),
            |record, to| record.values.move_speed = to,
        );
    }

    #[func]
    fn get_radius(&self) -> f32 {
        self.body.read(|unit| unit.radius(), |record| record.values.radius)
    }

    #[func]
    fn set_radius(&mut self, radius: f32) {
        self.set(
            "set_radius",
            checks::size("radius", radius),
            |unit, to| unit.set_radius(to),
            |record, to| record.values.radius = to,
        );
    }

    #[func]
    fn get_mass(&self) -> f32 {
        self.body.read(|unit| unit.mass(), |record| record.values.mass)
    }

    #[func]
    fn set_mass(&mut self, mass: f32) {
        self.set(
            "set_mass",
            checks::not_negative("mass", mass),
            |unit, to| unit.set_mass(to),
            |record, to| record.values.mass = to,
        );
    }

    #[func]
    fn get_attack_range(&self) -> f32 {
        self.body.read(|unit| unit.attack_range(), |record| record.values.attack_range)
    }

    #[func]
    fn set_attack_range(&mut self, attack_range: f32) {
        self.set(
            "set_attack_range",
            checks::finite("attack_range", attack_range),
            |unit, to| unit.set_attack_range(to),
            |record, to| record.values.attack_range = to,
        );
    }

    #[func]
    fn get_team(&self) -> i64 {
        self.body.read(|unit| unit.team(), |record| record.values.team).into()
    }

    #[func]
    fn set_team(&mut self, team: i64) {
        self.set(
            "set_team",
            checks::team("team", team),
            |unit, to| unit.set_team(to as u8),
            |record, to| record.values.team = to as u8,
        );
    }

    #[func]
    fn get_lifetime(&self) -> f64 {
        self.body.read(|unit| unit.lifetime(), |record| seconds(record.values.lifetime))
    }

    #[func]
    fn set_lifetime(&mut self, lifetime: f64) {
        self.set(
            "set_lifetime",
            checks::number("lifetime", lifetime),
            |unit, to| unit.set_lifetime(to),
            |record, to| record.values.lifetime = ticks(to),
        );
    }

    #[func]
    fn get_corpse_time(&self) -> f64 {
        self.body.read(|unit| unit.corpse_time(), |record| seconds(record.values.corpse_time))
    }

    #[func]
    fn set_corpse_time(&mut self, corpse_time: f64) {
        self.set(
            "set_corpse_time",
            checks::number("corpse_time", corpse_time),
            |unit, to| unit.set_corpse_time(to),
            |record, to| record.values.corpse_time = ticks(to),
        );
    }

    #[func]
    fn get_blocked_by_obstacles(&self) -> bool {
        self.body.read(|unit| unit.blocked_by_obstacles(), |record| record.values.blocked_by_obstacles)
    }

    #[func]
    fn set_blocked_by_obstacles(&mut self, blocked_by_obstacles: bool) {
        self.set(
            "set_blocked_by_obstacles",
            Ok(blocked_by_obstacles),
            |unit, to| unit.set_blocked_by_obstacles(to),
            |record, to| record.values.blocked_by_obstacles = to,
        );
    }

    #[func]
    fn get_idle_animation(&self) -> StringName {
        self.control(|control| control.animations[0].engine())
    }

    #[func]
    fn set_idle_animation(&mut self, idle_animation: StringName) {
        self.change(|control| control.animations[0] = idle_animation.core());
    }

    #[func]
    fn get_move_animation(&self) -> StringName {
        self.control(|control| control.animations[1].engine())
    }

    #[func]
    fn set_move_animation(&mut self, move_animation: StringName) {
        self.change(|control| control.animations[1] = move_animation.core());
    }

    #[func]
    fn get_attack_animation(&self) -> StringName {
        self.control(|control| control.animations[2].engine())
    }

    #[func]
    fn set_attack_animation(&mut self, attack_animation: StringName) {
        self.change(|control| control.animations[2] = attack_animation.core());
    }

    #[func]
    fn get_death_animation(&self) -> StringName {
        self.control(|control| control.animations[3].engine())
    }

    #[func]
    fn set_death_animation(&mut self, death_animation: StringName) {
        self.change(|control| control.animations[3] = death_animation.core());
    }

    #[func]
    fn get_random_start(&self) -> bool {
        self.control(|control| control.random_start)
    }

    #[func]
    fn set_random_start(&mut self, random_start: bool) {
        self.change(|control| control.random_start = random_start);
    }

    #[func]
    fn get_preview_state(&self) -> StringName {
        self.control(|control| control.preview_state.engine())
    }

    #[func]
    fn set_preview_state(&mut self, preview_state: StringName) {
        self.change(|control| control.preview_state = preview_state.core());
    }
}

#[godot_api]
impl INode2D for AnimatorController {
    fn on_notification(&mut self, what: Notification) {
        if !is_whole(what) {
            return;
        }
        let body = self.body.clone();
        let node = self.base_mut();
        match what {
            Notification::ENTER_TREE => body.seat(),
            Notification::EXIT_TREE => body.leave(),
            Notification::CHILD_ORDER_CHANGED => {
                body.follow_children();
                body.node.clone().update_configuration_warnings();
            }
            // Deferred, so that the step sees what every script did in this frame.
            Notification::INTERNAL_PROCESS => {
                let (body, seconds) = (Rc::downgrade(&body), node.get_process_delta_time());
                let step = move |_: &[&Variant]| body.upgrade().map_or((), |body| body.step_alone(seconds));
                Callable::from_fn("AnimatorController step", step).call_deferred(&[]);
            }
            _ => body.notice(what),
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        self.body.describe(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.body.warnings().iter().map(GString::from).collect()
    }
}
