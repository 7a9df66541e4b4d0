//! The `AnimatorController` class: its properties and notifications.

use std::rc::Rc;

use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::binding::lists::List;
use crate::binding::{HasUnit, NodeUnit};
use crate::classes::throng::Throng2D;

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
    /// The clip of `idle`. Empty: found by a word such as `idle` or `stand` in its name.
    #[export_group(name = "Clips")]
    #[export]
    #[var(get, set)]
    idle_animation: PhantomVar<StringName>,
    /// The clip of `move`. Empty: found by a word such as `move`, `walk`, `run` or `fly` in its name.
    #[export]
    #[var(get, set)]
    move_animation: PhantomVar<StringName>,
    /// The clip of `attack`. Empty: found by a word such as `attack` or `shoot` in its name.
    #[export]
    #[var(get, set)]
    attack_animation: PhantomVar<StringName>,
    /// The clip of `death`. Empty: found by a word such as `death`, `die` or `dead` in its name.
    #[export]
    #[var(get, set)]
    death_animation: PhantomVar<StringName>,
    /// Picks one character of a sheet that holds several, such as `orc/` or `orc_`: only the clips that begin so count.
    #[export]
    #[var(get, set)]
    clip_prefix: PhantomVar<GString>,
    /// What `walk_0`, `walk_1` and so on face, such as `s`, `sw`, `w`. Empty: such numbers are variants of one clip.
    #[export]
    #[var(get, set)]
    numbered_directions: PhantomVar<PackedStringArray>,
    /// The clip that each state and direction got. It is read-only, and is not saved.
    #[var(get, no_set, hint = MULTILINE_TEXT, usage_flags = [EDITOR, READ_ONLY])]
    found_clips_summary: PhantomVar<GString>,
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
    /// It separates only from units on the same layer, so a flock on a layer of its own passes over those who walk.
    #[export(range = (0.0, 31.0))]
    #[var(get, set)]
    separation_layer: PhantomVar<i64>,
    /// On: a baked unit that walls or other units have held up for half a second is idle until it gets going again.
    #[export]
    #[var(get, set)]
    idle_when_blocked: PhantomVar<bool>,
    /// Healing stops here. For a layer with `shows_health`, `INF` stands for the health that the unit began with.
    #[export_group(name = "Fighting")]
    #[export]
    #[var(get, set)]
    health_cap: PhantomVar<f32>,
    /// A [ThrongAttack]: what a baked unit's swing does to its target. With none, a swing is only an animation.
    #[var(get, set, hint = RESOURCE_TYPE, hint_string = "ThrongAttack", usage_flags = [DEFAULT])]
    attack_profile: PhantomVar<Option<Gd<Resource>>>,
    /// A [ThrongContact]: what touching the unit does, as a bullet, a spiked enemy, an aura or a pick-up.
    #[var(get, set, hint = RESOURCE_TYPE, hint_string = "ThrongContact", usage_flags = [DEFAULT])]
    contact_profile: PhantomVar<Option<Gd<Resource>>>,
    /// The state that the editor shows. It is not saved, and a game ignores it.
    #[export_group(name = "Preview")]
    #[var(get, set, usage_flags = [EDITOR])]
    preview_state: PhantomVar<StringName>,
    /// The way that the editor shows the unit facing. It is not saved, and a game ignores it.
    #[var(get, set, hint = ENUM, hint_string = FACINGS, usage_flags = [EDITOR])]
    preview_facing: PhantomVar<i64>,

    #[init(val = NodeUnit::of_controller(base.to_init_gd()))]
    unit: Rc<NodeUnit>,
    base: Base<Node2D>,
}

#[godot_dyn]
impl HasUnit for AnimatorController {
    fn unit(&self) -> Rc<NodeUnit> {
        self.unit.clone()
    }
}

impl Drop for AnimatorController {
    fn drop(&mut self) {
        self.unit.detach();
    }
}

#[godot_api]
impl INode2D for AnimatorController {
    fn on_notification(&mut self, what: Notification) {
        let follow_children: fn(&Rc<NodeUnit>) = |unit| {
            unit.follow_children();
            unit.node.change(|node| node.update_configuration_warnings());
        };
        let handler =
            if what == Notification::CHILD_ORDER_CHANGED { Some(follow_children) } else { NodeUnit::handler_of(what) };
        if let Some(handle) = handler {
            let unit = self.unit.clone();
            let _reentrant = self.base_mut();
            handle(&unit);
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        self.unit.describe(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.unit.warnings().iter().map(GString::from).collect()
    }
}

// After the class, whose derive defines macros that this module needs.
mod calls;
mod properties;
