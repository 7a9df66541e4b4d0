//! Routes, lanes and jams, on maps that the tests make, against the `pathfinding` crate and against brute force.

mod halls;
mod immovable;
mod jams;
mod maps;
mod orders;
mod quality;
mod replay;
mod routes;
#[allow(dead_code)]
#[path = "../crowd/support.rs"]
mod support;
mod traffic;
