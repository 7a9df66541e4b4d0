//! Damage and knock-back.

pub(crate) mod damage;
