//! Nothing carries a unit into or through a wall.

use fastrand::Rng;
use glam::{IVec2, Vec2};
use throng_core::*;

use crate::support::*;

const SIDE: i32 = 12;

/// Numbers each cell, and the ring of cells outside the grid, by the open region that it is in. A solid cell gets 0.
fn regions(solid: &[u8]) -> impl Fn(IVec2) -> usize + use<> {
    let index =
        |cell: IVec2| (cell.clamp(IVec2::NEG_ONE, IVec2::splat(SIDE)) + 1).dot(IVec2::new(1, SIDE + 2)) as usize;
    let cells = || (-1..=SIDE).flat_map(|y| (-1..=SIDE).map(move |x| IVec2::new(x, y)));
    let is_solid = |cell: IVec2| {
        cell.min_element() >= 0 && cell.max_element() < SIDE && solid[(cell.y * SIDE + cell.x) as usize] != 0
    };
    let mut region: Vec<usize> = cells().map(|cell| if is_solid(cell) { 0 } else { index(cell) + 1 }).collect();
    for cell in (0..SIDE * SIDE).flat_map(|_| cells()).filter(|&cell| !is_solid(cell)) {
        let around = [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|way| region[index(cell + way)]);
        region[index(cell)] = around.into_iter().fold(region[index(cell)], usize::max);
    }
    move |cell| region[index(cell)]
}

#[test]
fn units_stay_in_the_region_that_they_started_in() {
    let [kind, ..] = kinds();
    for seed in 0..60 {
        let (mut world, mut rng) = (World::default(), Rng::with_seed(seed));
        let solid: Vec<u8> = (0..SIDE * SIDE).map(|_| u8::from(rng.u8(..100) < 45)).collect();
        let size = [Vec2::splat(16.0), Vec2::new(0.7, 33.3)][seed as usize % 2];
        let origin = [Vec2::ZERO, Vec2::splat(-100.1), Vec2::new(3e5, -2e6)][seed as usize % 3];
        world.set_obstacles(Some(Obstacles::new(&solid, SIDE.into(), size, origin).unwrap()));
        world.set_separation(1.0);
        let regions = regions(&solid);
        let region = |at: Vec2| regions(((at.as_dvec2() - origin.as_dvec2()) / size.as_dvec2()).floor().as_ivec2());
        // Half cells, so that many start on borders and aim exactly at corners.
        let point = |rng: &mut Rng| origin + (spot(rng, 14.0).round() / 2.0 + 6.0) * size;
        let spots: Vec<_> = (0..80).map(|_| point(&mut rng)).filter(|&at| region(at) != 0).collect();
        let ids = spawn(&mut world, &kind, &spots);
        for _ in 0..40 {
            for &id in &ids {
                let (at, far) = (point(&mut rng), [3.0, 40.0, 1e4, 1e14][rng.usize(..4)]);
                match rng.u8(..8) {
                    0 => world.push(id, at, far),
                    1 => world.push(id, at, -far),
                    2 => world.move_to(id, at),
                    3 => world.unit_mut(id).unwrap().set_move_speed(far),
                    4 => world.stop(id),
                    5 => world.unit_mut(id).unwrap().set_velocity(spot(&mut rng, 1.0).signum() * size * far.min(1e4)),
                    _ => {}
                }
            }
            run(&mut world, 1);
            assert!(positions(&world).into_iter().map(region).eq(spots.iter().copied().map(region)), "seed {seed}");
        }
        assert_ne!(positions(&world), spots);
    }
}
