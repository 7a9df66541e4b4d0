//! Works out how far each unit's neighbors push it, and how far they bar its way.
//!
//! Every unit reads the others where the step found them, so no result depends on the order of the work. Pushes alone
//! cannot hold a deep crowd apart, as the pressure of those who walk in adds up towards its middle. So a walking unit
//! also slows as it presses into those ahead, and the crowd comes to rest at about its proper size.

mod anchored;
mod contacts;
mod neighborhood;
mod neighbors;
mod pair_search;
mod solver;
mod sparse;
mod vectors;

use std::ops::Range;

use fearless_simd::{Level as Instructions, dispatch};
use glam::Vec2;

use crate::base::limits::MAGNITUDE;
use crate::base::simd::{BLOCK, vectorised};
use crate::spatial::hash_grid::{Circles, HashGrid};
use crate::storage::flags::unit;
use crate::storage::{Chunk, NO_POINT, Rows, Storage};
use anchored::{ANCHORED_WEIGHT, AnchoredBounds, add_anchored, anchored_limit};
use contacts::{SeparationForce, Tuning};
pub(crate) use neighborhood::Neighborhood;
use sparse::SparseSolver;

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

/// The units of one separation layer.
#[derive(Debug, Default)]
struct Layer {
    grid: HashGrid,
    /// For each body of the grid.
    forces: Vec<SeparationForce>,
    /// For each body of the grid. Empty while no unit has a destination.
    destinations: Vec<Vec2>,
    sparse: SparseSolver,
}

/// The forces of the current step, and the memory for finding them.
#[derive(Debug, Default)]
pub(crate) struct Separation {
    /// For each row of the chunks that have mass, in order. 0 for a row that takes no part.
    radii: Vec<f32>,
    inverse_masses: Vec<f32>,
    /// `radii`, with 0 for the rows that are not on the layer in hand.
    layer_radii: Vec<f32>,
    /// By a chunk's index, where its rows start in those.
    first_rows: Vec<usize>,
    /// By their numbers. One that has no units is empty.
    layers: Vec<Layer>,
    anchored: AnchoredBounds,
}

/// False for a chunk of which no row takes part, as is usual with shots.
#[inline(always)]
fn has_mass(rows: &Rows) -> bool {
    rows.values.mass.uniform() != Some(0.0)
}

/// The chunks that have mass, in order, each with its index.
fn chunks_with_mass(storage: &Storage) -> impl Iterator<Item = (usize, &Chunk)> + Clone {
    storage.chunk_indexes().map(|index| (index, storage.chunk(index))).filter(|(_, chunk)| has_mass(&chunk.rows))
}

impl Separation {
    pub fn solve(&mut self, storage: &Storage, strength: f32, seconds: f32, threads: usize) {
        self.read_rows(storage);
        let numbers = storage.ordered_chunks().flat_map(|chunk| chunk.rows.values.separation_layer.stored());
        let in_use = numbers.fold(0u32, |in_use, number| in_use | 1 << (number % 32));
        self.layers.resize_with(32 - in_use.leading_zeros() as usize, Layer::default);
        for number in 0..self.layers.len() {
            if in_use >> number & 1 == 0 {
                self.layers[number] = Layer::default();
                continue;
            }
            self.fill_layer(storage, number as u8, in_use.is_power_of_two());
            let Layer { grid, forces, sparse, .. } = &mut self.layers[number];
            let tuning = Tuning::new(strength, seconds);
            if !dispatch!(Instructions::new(), simd => sparse.solve(simd, grid, tuning, forces)) {
                solver::solve(grid, Instructions::new(), tuning, threads, forces);
            }
        }
    }

    fn fill_layer(&mut self, storage: &Storage, number: u8, is_only_layer: bool) {
        if !is_only_layer {
            self.layer_radii.clear();
            for (_, Chunk { rows, .. }) in chunks_with_mass(storage) {
                let radii = self.radii[self.layer_radii.len()..][..rows.len()].iter().enumerate();
                let is_on_layer = |row: usize| rows.values.separation_layer.get(row) == number;
                self.layer_radii.extend(radii.map(|(row, &radius)| if is_on_layer(row) { radius } else { 0.0 }));
            }
        }
        let radii = if is_only_layer { &self.radii } else { &self.layer_radii };
        let layer = &mut self.layers[usize::from(number)];
        layer.grid.fill(chunks_with_mass(storage).map(|(index, Chunk { rows, .. })| {
            let own = self.first_rows[index]..self.first_rows[index] + rows.len();
            Circles {
                centres: &rows.position,
                velocities: &rows.velocity,
                radii: &radii[own.clone()],
                inverse_masses: &self.inverse_masses[own],
            }
        }));

        layer.destinations.clear();
        for (index, Chunk { rows, .. }) in chunks_with_mass(storage) {
            if rows.values.destination.uniform() != Some(NO_POINT) {
                layer.destinations.resize(layer.grid.indexes.len(), NO_POINT);
                for (row, &body) in layer.grid.indexes[self.first_rows[index]..][..rows.len()].iter().enumerate() {
                    layer.destinations[body as usize] = rows.values.destination.get(row);
                }
            }
        }
    }

    fn read_rows(&mut self, storage: &Storage) {
        let count = chunks_with_mass(storage).map(|(_, chunk)| chunk.rows.len()).sum();
        self.radii.resize(count, 0.0);
        self.inverse_masses.resize(count, 0.0);
        self.first_rows.resize(storage.chunk_indexes().max().map_or(0, |last| last + 1), 0);
        let mut first = 0;
        let mut lightest = 0.0f32;
        for (index, chunk) in chunks_with_mass(storage) {
            self.first_rows[index] = first;
            lightest = lightest.max(read_chunk(chunk, &mut self.radii[first..], &mut self.inverse_masses[first..]));
            first += chunk.rows.len();
        }
        self.anchored = AnchoredBounds::default();
        for (index, chunk) in chunks_with_mass(storage) {
            let first = self.first_rows[index];
            let (radii, inverse_masses) = (&self.radii[first..], &self.inverse_masses[first..]);
            let centres = &chunk.rows.position;
            add_anchored(&mut self.anchored, centres, radii, inverse_masses, anchored_limit(lightest));
        }
    }

    /// Looks up the forces on a block of the rows of the chunk with this index.
    #[inline(always)]
    pub fn gather(&self, chunk: usize, rows: &Rows, block: Range<usize>, forces: &mut Forces) {
        if !has_mass(rows) {
            *forces = Forces { push: [Vec2::ZERO; BLOCK], ..Forces::NONE };
            return;
        }
        let first = self.first_rows[chunk] + block.start;
        let mut put = |at: usize, found: &[SeparationForce], body: u32| match found.get(body as usize) {
            Some(force) => (forces.push[at], forces.blocked[at]) = (force.push, force.blocked),
            None => {
                std::hint::cold_path();
                (forces.push[at], forces.blocked[at]) = (Vec2::ZERO, 0.0);
            }
        };
        if let Some(number) = rows.values.separation_layer.uniform() {
            let layer = &self.layers[usize::from(number % 32)];
            let (found, bodies) = (&layer.forces[..], &layer.grid.indexes[first..][..block.len()]);
            (0..BLOCK).zip(bodies).for_each(|(at, &body)| put(at, found, body));
        } else {
            for (at, row) in block.enumerate() {
                let layer = &self.layers[usize::from(rows.values.separation_layer.get(row) % 32)];
                put(at, &layer.forces, layer.grid.indexes[first + at]);
            }
        }
    }

    /// The units round a row, if it takes part.
    pub fn neighborhood(&self, rows: &Rows, row: usize) -> Option<Neighborhood<'_>> {
        let radius = rows.values.radius.get(row);
        let mass = rows.values.mass.get(row);
        let layer = self.layers.get(usize::from(rows.values.separation_layer.get(row)))?;
        let position = rows.position[row];
        (radius > 0.0 && mass > 0.0).then_some(Neighborhood {
            layer,
            anchored: &self.anchored,
            position,
            radius,
            inverse_mass: mass.recip(),
        })
    }
}

vectorised! {
    /// Writes each row's radius and inverse mass, as separation sees them, to the start of the two slices. Gives the
    /// highest inverse mass that a [`Neighborhood`] of its rows can have.
    fn read_chunk(chunk: &Chunk, radii: &mut [f32], inverse_masses: &mut [f32]) -> f32 {
        let rows = &chunk.rows;
        let mut least_mass = f32::INFINITY.to_bits();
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
                let weight = mass.clamp(1e-9, 1e9) * if flags & unit::MOVES != 0 { 1.0 } else { ANCHORED_WEIGHT };
                *inverse_mass = if is_nodes | mass.is_infinite() { 0.0 } else { weight.recip() };
                // Positive floats sort as their bits do, and a loop over those is vectorised.
                least_mass = least_mass.min(if (mass > 0.0) & (own_radius > 0.0) { mass.to_bits() } else { u32::MAX });
            }
        }
        f32::from_bits(least_mass).recip()
    }
}
