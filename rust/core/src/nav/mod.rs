//! Walls, and the ways round them. Nothing here knows a unit's row: it takes points and radii.

mod bit_grid;
mod clearance;
mod collision;
mod flow_field;
mod obstacles;
mod path_search;
mod pathfinder;
mod shared_field;
mod short_moves;
mod terrain;

pub(crate) use clearance::{Clearance, Region};
pub use collision::WallHit;
pub(crate) use flow_field::Sample;
pub use obstacles::{GridLayout, Obstacles, ObstaclesError};
pub(crate) use pathfinder::{Demand, Pathfinder, Routes};
pub(crate) use shared_field::{Guidance, SharedField};
pub(crate) use terrain::Terrain;
