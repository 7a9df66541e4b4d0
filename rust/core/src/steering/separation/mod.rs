//! Works out how far each unit's neighbors push it, and how far they bar its way.
//!
//! Every unit reads the others where the step found them, so no result depends on the order of the work. Pushes alone
//! cannot hold a deep crowd apart, as the pressure of those who walk in adds up towards its middle. So a walking unit
//! also slows as it presses into those ahead, and the crowd comes to rest at about its proper size.

mod contacts;
mod neighbors;
mod solver;
mod vectors;

use std::ops::Range;

use fearless_simd::Level as Instructions;
use glam::Vec2;

use crate::base::limits::MAGNITUDE;
use crate::base::simd::{BLOCK, vectorised};
use crate::spatial::hash_grid::{Circles, HashGrid};
use crate::storage::flags::unit;
use crate::storage::{Chunk, Storage};
use contacts::{SeparationForce, Tuning};

/// The forces on a block of rows.
pub(crate) struct Forces {
    pub push: [Vec2; BLOCK],
    /// How far those ahead bar each one's way, from 0 to 1.
    pub blocked: [f32; BLOCK],
}

impl Forces {
    /// The push is -0, as adding that leaves the bits of every number as they were, and adding 0 does not.
    pub const NONE: Self = Self { push: [Vec2::splat(-0.0); BLOCK], blocked: [0.0; BLOCK] };
}

/// The forces of the current step, and the memory for finding them.
#[derive(Debug, Default)]
pub(crate) struct Separation {
    /// For each row of the world, in order. 0 for a row that takes no part.
    radii: Vec<f32>,
    inverse_masses: Vec<f32>,
    /// By a chunk's index, where its rows start in those.
    first_rows: Vec<usize>,
    grid: HashGrid,
    /// For each body of the grid.
    forces: Vec<SeparationForce>,
}

impl Separation {
    pub fn solve(&mut self, storage: &Storage, strength: f32, seconds: f32, threads: usize) {
        self.read_rows(storage);
        self.grid.fill(storage.chunk_indexes().map(|index| {
            let rows = &storage.chunk(index).rows;
            let own = self.first_rows[index]..self.first_rows[index] + rows.len();
            Circles {
                centres: &rows.position,
                velocities: &rows.velocity,
                radii: &self.radii[own.clone()],
                inverse_masses: &self.inverse_masses[own],
            }
        }));
        solver::solve(&self.grid, Instructions::new(), Tuning::new(strength, seconds), threads, &mut self.forces);
    }

    fn read_rows(&mut self, storage: &Storage) {
        let count = storage.ordered_chunks().map(|chunk| chunk.rows.len()).sum();
        self.radii.resize(count, 0.0);
        self.inverse_masses.resize(count, 0.0);
        self.first_rows.resize(storage.chunk_indexes().max().map_or(0, |last| last + 1), 0);
        let mut first = 0;
        for index in storage.chunk_indexes() {
            let chunk = storage.chunk(index);
            self.first_rows[index] = first;
            read_chunk(chunk, &mut self.radii[first..], &mut self.inverse_masses[first..]);
            first += chunk.rows.len();
        }
    }

    /// Looks up the forces on a block of the rows of the chunk with this index.
    #[inline(always)]
    pub fn gather(&self, chunk: usize, rows: Range<usize>, forces: &mut Forces) {
        let indexes = &self.grid.indexes[self.first_rows[chunk]..][rows];
        for (at, &index) in (0..BLOCK).zip(indexes) {
            let force = self.forces.get(index as usize).copied().unwrap_or_default();
            forces.push[at] = force.push;
            forces.blocked[at] = force.blocked;
        }
    }

    /// Whether a circle on this spot would overlap a unit other than the one at `own`.
    pub fn is_taken(&self, spot: Vec2, radius: f32, own: Vec2) -> bool {
        let mut taken = false;
        for (index, level) in self.grid.levels.iter().enumerate() {
            let reach = level.reach(radius * 0.999).min(8);
            self.grid.ring(index).visit_runs(spot, reach, |run, rows| {
                let mut bodies = self.grid.bodies[run].iter().take(2 * solver::PER_RUN * reach as usize * rows);
                taken = taken
                    || bodies.any(|body| {
                        let apart = radius + body.radius;
                        body.centre != own && body.centre.distance_squared(spot) < apart * apart
                    });
            });
        }
        taken
    }
}

vectorised! {
    /// Writes each row's radius and inverse mass, as separation sees them, to the start of the two slices.
    fn read_chunk(chunk: &Chunk, radii: &mut [f32], inverse_masses: &mut [f32]) {
        let rows = &chunk.rows;
        let is_nodes = chunk.is_nodes();
        let [spare_radii, spare_masses] = &mut [[0.0; BLOCK]; 2];
        for (first, flags) in (0..).step_by(BLOCK).zip(rows.flags.chunks(BLOCK)) {
            let own_radii = rows.values.radius.block(first, spare_radii);
            let own_masses = rows.values.mass.block(first, spare_masses);
            let outputs = radii[first..].iter_mut().zip(&mut inverse_masses[first..]);
            let inputs = flags.iter().zip(own_radii.iter().zip(own_masses));
            for ((radius, inverse_mass), (flags, (&own_radius, &mass))) in outputs.zip(inputs) {
                let takes_part = (flags & (unit::DESPAWNED | unit::DEAD) == 0) & (mass > 0.0) & (own_radius > 0.0);
                *radius = if takes_part { own_radius.min(MAGNITUDE) } else { 0.0 };
                *inverse_mass = if is_nodes | mass.is_infinite() { 0.0 } else { mass.clamp(1e-9, 1e9).recip() };
            }
        }
    }
}
