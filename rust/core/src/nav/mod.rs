//! Walls.

mod obstacles;

pub use obstacles::{Obstacles, ObstaclesError};
