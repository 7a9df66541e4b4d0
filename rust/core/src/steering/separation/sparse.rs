//! Solves a crowd in which few units touch. Only the pairs that do get the arithmetic of a contact.
//!
//! A pair adds to the sums of both its bodies, so this runs on one thread. It gives the forces of `solver`, but for the
//! order in which they are added up. Which of the two is used depends on the crowd alone, and never on the threads.

use fearless_simd::Simd;

use super::contacts::{Contacts, SeparationForce, Sums, Tuning};
use super::pair_search::PairSearch;
use super::vectors::{GROUP, Movers};
use crate::spatial::body_lanes::LANES;
use crate::spatial::hash_grid::HashGrid;

/// The most bodies. For more, `solver` has a second thread.
const MAX_BODIES: usize = 13_000;

/// Keeps its memory from one step to the next.
#[derive(Debug, Default)]
pub(super) struct SparseSolver {
    search: PairSearch,
    /// The indexes of the bodies that are in a pair, and the sums of each.
    paired: Vec<u32>,
    sums: Vec<Sums>,
    /// For each body, one more than its place among those, or 0.
    places: Vec<u16>,
}

impl SparseSolver {
    /// Gives `forces` one entry for each body that is in a level, or gives false if the crowd does not suit it.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        grid: &HashGrid,
        tuning: Tuning,
        forces: &mut Vec<SeparationForce>,
    ) -> bool {
        let count = match grid.levels[..] {
            [level] if level.count <= MAX_BODIES => level.count,
            _ => return false,
        };
        let Some(pairs) = self.search.run(simd, &grid.bodies[..count], &grid.ring(0)) else { return false };

        self.places.clear();
        self.places.resize(count, 0);
        self.paired.clear();
        self.paired.reserve(count);
        for &index in pairs.as_flattened() {
            if self.places[index as usize] == 0 {
                self.paired.push(index);
                self.places[index as usize] = self.paired.len() as u16;
            }
        }
        self.sums.clear();
        self.sums.reserve(count + LANES);
        self.sums.resize(self.paired.len().next_multiple_of(LANES), Sums::default());
        for pairs in pairs.chunks(GROUP) {
            // The low lanes see each pair from its first body, and the high lanes from its second.
            let indexes = std::array::from_fn(|lane| pairs.get(lane % GROUP).map_or(0, |pair| pair[lane / GROUP]));
            let own = Movers::gather(simd, grid, indexes);
            let mut contacts = Contacts::none(simd);
            contacts.add(&own, &own.bodies.with_halves_swapped());
            let found = contacts.to_sums();
            for (lane, pair) in pairs.iter().enumerate() {
                self.sums[usize::from(self.places[pair[0] as usize]) - 1].add(&found[lane]);
                self.sums[usize::from(self.places[pair[1] as usize]) - 1].add(&found[lane + GROUP]);
            }
        }

        forces.clear();
        forces.resize(count, SeparationForce::default());
        for (first, (paired, sums)) in (0..).step_by(LANES).zip(self.paired.chunks(LANES).zip(self.sums.as_chunks().0))
        {
            let own = Movers::gather(simd, grid, std::array::from_fn(|lane| paired.get(lane).copied().unwrap_or(0)));
            let mut contacts = Contacts::from_sums(simd, sums);
            contacts.add(&own, &own.bodies);
            let mut found = [SeparationForce::default(); LANES];
            contacts.write_forces(&own, first, tuning, &mut found);
            paired.iter().zip(found).for_each(|(&index, force)| forces[index as usize] = force);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level as Instructions, dispatch};
    use glam::Vec2;

    use super::super::solver;
    use super::*;
    use crate::spatial::hash_grid::Circles;

    fn grid_of(rng: &mut fastrand::Rng, centres: &[Vec2]) -> HashGrid {
        let radii: Vec<f32> = centres.iter().map(|_| [8.0, 8.0, 7.0, 5.0, 0.0][rng.usize(..5)]).collect();
        let inverse_masses: Vec<f32> = centres.iter().map(|_| [1.0, 1.0, 0.1, 7.0, 0.0][rng.usize(..5)]).collect();
        let velocities: Vec<Vec2> =
            centres.iter().map(|_| Vec2::from_angle(rng.f32() * 7.0) * f32::from(rng.u8(..3)) * 50.0).collect();
        let mut grid = HashGrid::default();
        grid.fill(
            [Circles { centres, velocities: &velocities, radii: &radii, inverse_masses: &inverse_masses }].into_iter(),
        );
        grid
    }

    fn solve(solver: &mut SparseSolver, instructions: Instructions, grid: &HashGrid) -> Option<Vec<SeparationForce>> {
        let mut forces = Vec::new();
        dispatch!(instructions, simd => solver.solve(simd, grid, Tuning::new(0.7, 0.02), &mut forces)).then_some(forces)
    }

    #[test]
    fn it_gives_the_forces_of_the_general_solver_on_every_instruction_set() {
        let (mut sparse, mut pushed) = (SparseSolver::default(), 0);
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let count = rng.usize(8..40).pow(2) / 8;
            // Squares, bands and columns, with a few small clumps.
            let aspect = [1.0, 30.0, 0.03][seed as usize % 3];
            let area = Vec2::new(aspect, 1.0 / aspect).map(f32::sqrt) * 40.0 * (count as f32).sqrt();
            let mut centres: Vec<Vec2> = (0..count).map(|_| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * area).collect();
            let clump = centres[0];
            centres.extend((0..rng.usize(..11)).map(|_| clump + Vec2::new(rng.f32(), rng.f32()) * 25.0));
            let grid = grid_of(&mut rng, &centres);

            let mut expected = Vec::new();
            solver::solve(&grid, Instructions::new(), Tuning::new(0.7, 0.02), 1, &mut expected);
            let [plain, best] = [Instructions::baseline(), Instructions::new()]
                .map(|instructions| solve(&mut sparse, instructions, &grid).expect("the crowd is sparse"));
            assert_eq!([plain.len(), best.len()], [expected.len(); 2]);
            for ((plain, best), expected) in plain.iter().zip(best).zip(expected) {
                assert_eq!((plain.push, plain.blocked), (best.push, best.blocked), "seed {seed}");
                let is_alike =
                    best.push.distance(expected.push) < 1e-3 && (best.blocked - expected.blocked).abs() < 1e-3;
                assert!(is_alike, "seed {seed}: {best:?} is not {expected:?}");
                pushed += usize::from(best.push != Vec2::ZERO);
            }
        }
        assert!(pushed > 3000, "{pushed}");
    }

    #[test]
    fn units_on_one_spot_go_different_ways_and_a_packed_crowd_is_refused() {
        let fill = |centres: &[Vec2]| {
            let (mut grid, ones) = (HashGrid::default(), vec![1.0; centres.len()]);
            let velocities = &vec![Vec2::ZERO; centres.len()];
            grid.fill([Circles { centres, velocities, radii: &ones, inverse_masses: &ones }].into_iter());
            grid
        };
        let triples: Vec<Vec2> = (0..90).map(|at| Vec2::new((at / 3 * 50) as f32, 0.0)).collect();
        let forces = solve(&mut SparseSolver::default(), Instructions::new(), &fill(&triples)).unwrap();
        assert!(forces.chunks(3).all(|own| own[0].push != own[1].push && own[1].push != own[2].push));
        for spacing in [0.0, 1.5] {
            let packed: Vec<Vec2> =
                (0..900).map(|at| Vec2::new((at % 30) as f32, (at / 30) as f32) * spacing).collect();
            assert!(solve(&mut SparseSolver::default(), Instructions::new(), &fill(&packed)).is_none());
        }
    }
}
