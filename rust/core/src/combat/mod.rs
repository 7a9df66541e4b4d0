//! Fighting: choosing an enemy, attacking it, contact, effects and damage.
//!
//! Stages over one chunk only note what they find, as events. [`Hits`] then settles all that a step found, in the order
//! in which units are listed, so that no result depends on the number of threads.

pub(crate) mod attack;
pub(crate) mod contact;
pub(crate) mod damage;
pub(crate) mod effects;
mod far_search;
mod hits;
pub(crate) mod homing;
mod nearest_victim;
pub(crate) mod projectiles;
pub(crate) mod recent_hits;
mod sight;
pub(crate) mod swing;
pub(crate) mod targeting;
mod touches;
mod victims;
pub(crate) mod walls;

pub(crate) use contact::Contacts;
pub(crate) use far_search::FarSearch;
pub(crate) use hits::Hits;
pub(crate) use projectiles::Projectiles;
