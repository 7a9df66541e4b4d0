//! The accessors of the properties of `AnimatorController`, and its signal.

use godot::prelude::*;
use throng_core::{Naming, RANGES, range};

use super::calls::CLASS;
use super::*;
use crate::binding::lists::{Items, Of};
use crate::binding::node_unit::Control;
use crate::binding::profiles;
use crate::support::checks;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::field_value::FieldValue;

impl AnimatorController {
    fn control<T: Default>(&self, read: impl FnOnce(&mut Control) -> T) -> T {
        self.unit.control().map(|control| read(&mut control.borrow_mut())).unwrap_or_default()
    }

    fn change_naming(&mut self, change: impl FnOnce(&mut Naming)) {
        let unit = self.unit.clone();
        let _reentrant = self.base_mut();
        unit.change_naming(change);
    }

    fn change(&mut self, change: impl FnOnce(&mut Control)) {
        let body = self.unit.clone();
        let _reentrant = self.base_mut();
        body.change_control(change);
    }
}

/// Makes the class's primary `#[godot_api]` block, which is the only one that may hold accessors and signals.
///
/// - A field is in the unit's row while the node has one, and else in its record. On both, the core has a getter named
///   as the field is, and a setter named as the property's is.
/// - A setting is part of the unit's kind, so changing one moves the unit to another table.
/// - The items after those are copied as they are.
macro_rules! accessors {
    (
        fields { $($field:ident: $field_type:ident in $range:expr => $get_field:ident $set_field:ident;)* }
        settings { $($name:ident: $type:ident at $setting:ident $([$index:literal])? => $get:ident $set:ident;)* }
        $($items:tt)*
    ) => {
        #[godot_api]
        impl AnimatorController {
            $(
                #[func]
                pub(super) fn $get_field(&self) -> $field_type {
                    FieldValue::from_field(self.unit.read(|unit| unit.$field(), |record| record.$field()))
                }

                #[func]
                pub(super) fn $set_field(&mut self, $field: $field_type) {
                    checks::attempt(CLASS, stringify!($set_field), || {
                        let value = checks::within($range, stringify!($field), $field)?.to_field();
                        self.unit.write(|unit| unit.$set_field(value), |record| record.$set_field(value));
                        Ok(())
                    });
                }
            )*

            $(
                #[func]
                pub(super) fn $get(&self) -> $type {
                    self.control(|control| control.$setting$([$index])?.engine())
                }

                #[func]
                pub(super) fn $set(&mut self, $name: $type) {
                    self.change(|control| control.$setting$([$index])? = $name.core());
                }
            )*

            $($items)*
        }
    };
}

accessors! {
    fields {
        velocity: Vector2 in range::VECTOR => get_velocity set_velocity;
        facing: Vector2 in RANGES.facing => get_facing set_facing;
        health: f32 in RANGES.health => get_health set_health;
        health_cap: f32 in RANGES.health_cap => get_health_cap set_health_cap;
        move_speed: f32 in RANGES.move_speed => get_move_speed set_move_speed;
        radius: f32 in RANGES.radius => get_radius set_radius;
        mass: f32 in RANGES.mass => get_mass set_mass;
        attack_range: f32 in RANGES.attack_range => get_attack_range set_attack_range;
        team: i64 in RANGES.team => get_team set_team;
        lifetime: f64 in range::SECONDS => get_lifetime set_lifetime;
        corpse_time: f64 in range::SECONDS => get_corpse_time set_corpse_time;
        blocked_by_obstacles: bool in RANGES.blocked_by_obstacles => get_blocked_by_obstacles set_blocked_by_obstacles;
        separation_layer: i64 in RANGES.separation_layer => get_separation_layer set_separation_layer;
        idle_when_blocked: bool in RANGES.idle_when_blocked => get_idle_when_blocked set_idle_when_blocked;
    }

    settings {
        idle_animation: StringName at animations[0] => get_idle_animation set_idle_animation;
        move_animation: StringName at animations[1] => get_move_animation set_move_animation;
        attack_animation: StringName at animations[2] => get_attack_animation set_attack_animation;
        death_animation: StringName at animations[3] => get_death_animation set_death_animation;
        random_start: bool at random_start => get_random_start set_random_start;
        preview_state: StringName at preview_state => get_preview_state set_preview_state;
    }

    /// A step has chosen another state. A new unit is `idle`, which is not reported.
    #[signal]
    fn state_changed(from: StringName, to: StringName);

    #[func]
    pub(super) fn get_attacking(&self) -> bool {
        let held = |unit: throng_core::Unit| unit.kind().state("attack").is_some_and(|attack| unit.holds(attack));
        self.unit.read(held, |record| record.holds("attack"))
    }

    #[func]
    pub(super) fn set_attacking(&mut self, attacking: bool) {
        self.call("set_attacking", |body| body.hold("attack", if attacking { f64::INFINITY } else { 0.0 }));
    }

    #[func]
    pub(super) fn get_states(&self) -> List {
        self.unit.mark_dirty();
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
    pub(super) fn get_attack_profile(&self) -> Option<Gd<Resource>> {
        self.control(|control| control.profiles.attack.clone())
    }

    #[func]
    pub(super) fn set_attack_profile(&mut self, attack_profile: Option<Gd<Resource>>) {
        self.call("set_attack_profile", |unit| {
            let profile = profiles::of_class("ThrongAttack", "attack_profile", attack_profile)?;
            unit.change_control(|control| control.profiles.attack = profile);
            Ok(())
        });
    }

    #[func]
    pub(super) fn get_contact_profile(&self) -> Option<Gd<Resource>> {
        self.control(|control| control.profiles.contact.clone())
    }

    #[func]
    pub(super) fn set_contact_profile(&mut self, contact_profile: Option<Gd<Resource>>) {
        self.call("set_contact_profile", |unit| {
            let profile = profiles::of_class("ThrongContact", "contact_profile", contact_profile)?;
            unit.change_control(|control| control.profiles.contact = profile);
            Ok(())
        });
    }

    #[func]
    pub(super) fn get_clip_prefix(&self) -> GString {
        self.control(|control| GString::from(&*control.naming.prefix))
    }

    #[func]
    pub(super) fn set_clip_prefix(&mut self, clip_prefix: GString) {
        self.change_naming(|naming| naming.prefix = clip_prefix.to_string().into());
    }

    #[func]
    pub(super) fn get_numbered_directions(&self) -> PackedStringArray {
        self.control(|control| control.naming.numbered_directions.iter().map(|text| GString::from(&**text)).collect())
    }

    #[func]
    pub(super) fn set_numbered_directions(&mut self, numbered_directions: PackedStringArray) {
        let directions = numbered_directions.as_slice().iter().map(|text| text.to_string().into()).collect();
        self.change_naming(|naming| naming.numbered_directions = directions);
    }

    #[func]
    pub(super) fn get_found_clips_summary(&self) -> GString {
        GString::from(&self.unit.clip_summary())
    }

    #[func]
    pub(super) fn get_throng(&self) -> Option<Gd<Throng2D>> {
        self.unit.chosen_throng()
    }

    #[func]
    pub(super) fn set_throng(&mut self, throng: Option<Gd<Throng2D>>) {
        let body = self.unit.clone();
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
}
