//! What a kind does in a fight: its attack, its contact, and the effects that either applies.

use glam::{Vec2, Vec4};

use super::Kind;
use crate::base::limits::LimitError;
use crate::base::range::{COLOR, DURATION, FINITE, NOT_NEGATIVE, NUMBER, SPEED_FACTOR, VECTOR};
use crate::clip::Name;

/// A timed change to a unit, such as a slow or a burn.
#[derive(Debug, Clone, PartialEq)]
pub struct EffectSpec {
    /// A unit has one effect of each name.
    pub name: Name,
    /// May be infinite.
    pub seconds: f64,
    pub speed_factor: f32,
    pub damage_per_second: f32,
    pub tint: Vec4,
}

impl EffectSpec {
    /// An effect with the defaults of `ThrongEffect`.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), seconds: 1.0, speed_factor: 1.0, damage_per_second: 0.0, tint: Vec4::ONE }
    }

    pub fn check(&self) -> Result<(), LimitError> {
        DURATION.check("ThrongEffect.seconds", self.seconds)?;
        SPEED_FACTOR.check("ThrongEffect.speed_factor", self.speed_factor)?;
        FINITE.check("ThrongEffect.damage_per_second", self.damage_per_second)?;
        COLOR.check("ThrongEffect.tint", self.tint)
    }
}

/// What a swing does.
#[derive(Debug, Clone, PartialEq)]
pub struct AttackSpec {
    pub damage: f32,
    /// Seconds from the end of one swing to the start of the next.
    pub cooldown: f64,
    /// The key of a prefab that is fired in place of the damage.
    pub projectile: Option<u64>,
    /// Where the projectile starts, in the space of a unit that faces right.
    pub muzzle: Vec2,
    pub effect: Option<EffectSpec>,
}

impl AttackSpec {
    pub(super) fn check(&self) -> Result<(), LimitError> {
        NUMBER.check("ThrongAttack.damage", self.damage)?;
        DURATION.check("ThrongAttack.cooldown", self.cooldown)?;
        VECTOR.check("ThrongAttack.muzzle", self.muzzle)?;
        self.effect.iter().try_for_each(EffectSpec::check)
    }
}

impl Default for AttackSpec {
    fn default() -> Self {
        Self { damage: 1.0, cooldown: 0.0, projectile: None, muzzle: Vec2::ZERO, effect: None }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnWall {
    #[default]
    Slide,
    Die,
    Bounce,
}

/// What touching a unit does.
#[derive(Debug, Clone, PartialEq)]
pub struct ContactSpec {
    /// The teams that it hits, a bit each. A unit may have its own.
    pub teams: u32,
    /// A unit may have its own.
    pub damage: f32,
    /// The speed at which a victim is knocked back.
    pub knockback: f32,
    pub effect: Option<EffectSpec>,
    /// Seconds before it may hit the same unit again. May be infinite.
    pub interval: f64,
    /// It dies after this many hits. 0: never.
    pub max_hits: u32,
    pub on_wall: OnWall,
    /// Radians a second towards the nearest unit that it could hit.
    pub turn_rate: f32,
    pub rotate_to_velocity: bool,
}

impl ContactSpec {
    pub(super) fn check(&self) -> Result<(), LimitError> {
        NUMBER.check("ThrongContact.damage", self.damage)?;
        FINITE.check("ThrongContact.knockback", self.knockback)?;
        DURATION.check("ThrongContact.interval", self.interval)?;
        NOT_NEGATIVE.check("ThrongContact.turn_rate", self.turn_rate)?;
        self.effect.iter().try_for_each(EffectSpec::check)
    }
}

impl Default for ContactSpec {
    fn default() -> Self {
        Self {
            teams: 0,
            damage: 1.0,
            knockback: 0.0,
            effect: None,
            interval: f64::INFINITY,
            max_hits: 0,
            on_wall: OnWall::Slide,
            turn_rate: 0.0,
            rotate_to_velocity: false,
        }
    }
}

impl Kind {
    /// Whether it has an attack or a contact.
    pub fn fights(&self) -> bool {
        self.attack().is_some() || self.contact().is_some()
    }

    #[inline]
    pub fn attack(&self) -> Option<&AttackSpec> {
        self.spec().controller.as_ref()?.attack.as_ref()
    }

    #[inline]
    pub fn contact(&self) -> Option<&ContactSpec> {
        self.spec().controller.as_ref()?.contact.as_ref()
    }
}
