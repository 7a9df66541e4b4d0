//! Fighting: choosing an enemy, attacking it, and damage.

pub(crate) mod attack;
pub(crate) mod damage;
pub(crate) mod targeting;
