//! Crowds and their snapshots, against brute force and against themselves.

mod changed_art;
mod corpses;
mod damaged_snapshots;
mod fighting;
mod lockstep;
mod memory;
mod play;
mod queries;
mod replay;
mod separation;
mod support;
mod velocities;
mod walls;
