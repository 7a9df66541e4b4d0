//! Reads canvas items.

pub mod getters;
pub mod lookahead;
pub mod watch;
