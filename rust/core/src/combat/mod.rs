//! Damage.

mod damage;
