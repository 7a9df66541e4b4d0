//! Reads `ThrongAttack`, `ThrongContact` and `ThrongEffect`, which are script classes, into the core's specs.
//!
//! The core checks the values when it makes a kind of them.

use godot::classes::SceneState;
use godot::prelude::*;
use throng_core::{AttackSpec, ContactSpec, ControllerSpec, EffectSpec, OnWall, UnitRecord};

use super::lists::{field, is_of_script_class};
use crate::runtime::key_of;
use crate::support::checks::{ApiError, Checked};
use crate::support::convert::ToCore;

/// A controller's `attack_profile` and `contact_profile`.
#[derive(Default)]
pub struct Profiles {
    pub attack: Option<Gd<Resource>>,
    pub contact: Option<Gd<Resource>>,
}

impl Profiles {
    pub fn attack_spec(&self) -> Option<AttackSpec> {
        let attack = self.attack.as_ref()?;
        Some(AttackSpec {
            damage: field::<f64>(attack, "damage") as f32,
            cooldown: field(attack, "cooldown"),
            projectile: resource(attack, "projectile").as_ref().map(key_of),
            muzzle: field::<Vector2>(attack, "muzzle").core(),
            effect: resource(attack, "effect").as_ref().map(effect_spec),
        })
    }

    pub fn contact_spec(&self) -> Option<ContactSpec> {
        let contact = self.contact.as_ref()?;
        Some(ContactSpec {
            teams: field::<i64>(contact, "teams") as u32,
            damage: field::<f64>(contact, "damage") as f32,
            knockback: field::<f64>(contact, "knockback") as f32,
            effect: resource(contact, "effect").as_ref().map(effect_spec),
            interval: field(contact, "interval"),
            max_hits: field::<i64>(contact, "max_hits").clamp(0, u32::MAX.into()) as u32,
            on_wall: match field::<i64>(contact, "on_wall") {
                1 => OnWall::Die,
                2 => OnWall::Bounce,
                _ => OnWall::Slide,
            },
            turn_rate: field::<f64>(contact, "turn_rate") as f32,
            rotate_to_velocity: field(contact, "rotate_to_velocity"),
        })
    }

    /// The profiles and their effects.
    pub fn resources(&self) -> impl Iterator<Item = Gd<Resource>> {
        let profiles = || self.attack.iter().chain(&self.contact);
        profiles().cloned().chain(profiles().filter_map(|profile| resource(profile, "effect")))
    }

    /// What the editor tells of profiles that would do nothing, or not what they seem to.
    pub fn warnings(&self, spec: &ControllerSpec, record: &UnitRecord) -> Vec<String> {
        let projectile = self.attack.as_ref().and_then(|attack| resource(attack, "projectile"));
        let projectile = projectile.and_then(|scene| scene.try_cast::<PackedScene>().ok()?.get_state());
        let warnings = [
            (
                spec.attack.is_some() && record.attack_range() < 0.0,
                "Its Attack Range is negative, so it never uses its Attack Profile. Set Attack Range to 0 or more.",
            ),
            (
                projectile.is_some_and(|scene| !has_contact(&scene)),
                "The Projectile of its Attack Profile has no contact, so it hits no one. Give the AnimatorController of \
                 that scene a Contact Profile.",
            ),
            (
                spec.contact.as_ref().is_some_and(|contact| contact.teams == 0),
                "Its Contact Profile can hit no one, unless an attack fires this scene or a script sets hit_teams. Choose \
                 its Teams.",
            ),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.into()).collect()
    }
}

/// Whether a node of a scene, or of one that it instances or inherits, has a contact profile.
fn has_contact(scene: &Gd<SceneState>) -> bool {
    (0..scene.get_node_count()).any(|node| {
        let is_contact = |property| {
            scene.get_node_property_name(node, property) == "contact_profile"
                && scene.get_node_property_value(node, property).booleanize()
        };
        let instanced = scene.get_node_instance(node).and_then(|scene| scene.get_state());
        (0..scene.get_node_property_count(node)).any(is_contact) || instanced.is_some_and(|scene| has_contact(&scene))
    })
}

fn resource(owner: &Gd<Resource>, name: &str) -> Option<Gd<Resource>> {
    owner.get(name).try_to().ok()
}

fn effect_spec(effect: &Gd<Resource>) -> EffectSpec {
    EffectSpec {
        name: field::<StringName>(effect, "effect").core(),
        seconds: field(effect, "seconds"),
        speed_factor: field::<f64>(effect, "speed_factor") as f32,
        damage_per_second: field::<f64>(effect, "damage_per_second") as f32,
        tint: field::<Color>(effect, "tint").core(),
    }
}

/// Refuses a resource that is not of a script class. Null passes.
pub fn of_class(class: &str, name: &str, resource: Option<Gd<Resource>>) -> Checked<Option<Gd<Resource>>> {
    match resource {
        Some(other) if !is_of_script_class(&other, class) => {
            Err(ApiError(format!("{name} is {other}. Give a {class}.")))
        }
        resource => Ok(resource),
    }
}

/// Reads and checks the `effect` argument of a call.
pub fn effect_argument(effect: Option<Gd<Resource>>) -> Checked<EffectSpec> {
    let effect = of_class("ThrongEffect", "effect", effect)?;
    let spec = effect_spec(&effect.ok_or_else(|| ApiError("effect is null. Give a ThrongEffect.".into()))?);
    spec.check()?;
    Ok(spec)
}
