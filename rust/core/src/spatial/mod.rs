//! Finding circles by where they are: a hash grid for neighbors, and a BVH for queries.

pub(crate) mod bvh;
pub(crate) mod hash_grid;
pub(crate) mod hilbert;
pub(crate) mod index;
mod query;
pub(crate) mod shape;
