//! Finding circles by where they are: a hash grid for neighbors, and a BVH for queries.
//!
//! Both are built from slices. Only [`QueryIndex`], which keeps a BVH in step with the rows, reads the storage.

mod batch_nearest;
pub(crate) mod body_lanes;
pub(crate) mod bvh;
pub(crate) mod grid_search;
pub(crate) mod hash_grid;
mod hilbert;
mod index;
mod query;
pub(crate) mod rank;
mod ranked_bvh;
pub(crate) mod shape;

pub(crate) use batch_nearest::Seeker;
pub(crate) use bvh::Circle;
pub(crate) use index::QueryIndex;
pub use rank::{RankBy, Ranking};
