//! Routes are the same at any thread count, and after a snapshot taken at any step.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::maps::*;
use crate::support::*;

/// A seeded game that gives every kind of order, and changes the walls.
#[derive(Clone)]
struct Game {
    rng: Rng,
    map: Map,
    target: Vec2,
    max_threads: usize,
}

impl Game {
    /// A flow field over this map takes several steps.
    fn new(seed: u64, count: usize) -> (Self, World) {
        let mut rng = Rng::with_seed(seed);
        let map = Map::rooms(14, 30, 3, &mut rng);
        let spots: Vec<_> = (0..count).map(|_| centre(map.open_cell(&mut rng))).collect();
        let game = Self { rng, map, target: Vec2::splat(200.0), max_threads: 1 };
        let mut world = game.scene();
        let ids = [
            spawn_sized(&mut world, &spots[count / 8..], 6.0, 120.0),
            spawn_sized(&mut world, &spots[..count / 8], 14.0, 900.0),
        ]
        .concat();
        for &id in &ids {
            let mut unit = world.unit_mut(id).unwrap();
            unit.set_team(id.0 as u8 % 2);
            unit.set_separation_layer(id.0 as u8 % 3 / 2);
            unit.set_idle_when_blocked(true);
        }
        world.chase(ids, 1);
        (game, world)
    }

    fn scene(&self) -> World {
        let mut world = self.map.world();
        world.set_separation(0.8);
        world
    }

    fn play(&mut self, world: &mut World, steps: usize) -> Vec<(Vec<SignalBatch>, Vec<Vec2>)> {
        let mut report = Report::default();
        let step = |_| {
            let rng = &mut self.rng;
            let all: Vec<_> = world.units().map(Unit::id).collect();
            let ids = &all[rng.usize(..all.len() - 80)..][..[1, 5, 80][rng.usize(..3)]];
            let point = spot(rng, 3800.0) + 3400.0;
            match rng.u8(..12) {
                0 => ids.iter().for_each(|&id| world.move_to(id, point)),
                1 => world.move_group(ids, point, 0.0),
                2 => world.follow_lane(ids, &[position(world, ids[0]), point], 30.0),
                3 => ids.iter().for_each(|&id| world.wander(id, 80.0, 0.1)),
                4 => ids.iter().for_each(|&id| world.chase_unit(id, all[0])),
                5 => ids.iter().for_each(|&id| world.engage_on_leash(id, 1, 300.0, 20.0)),
                6 => ids.iter().for_each(|&id| world.impulse(id, point / 10.0)),
                7 => {
                    self.map.set(self.map.open_cell(rng), true);
                    world.set_obstacles(self.map.walls());
                }
                _ => self.target += Vec2::new(25.0, 9.0),
            }
            world.locate_chase_targets(|_| ChaseTarget::At { position: self.target, unit: UnitId::NONE });
            world.step(&Step { max_threads: self.max_threads, ..Step::of(STEP) }, &mut report);
            world.end_step();
            (report.batches().to_vec(), positions(world))
        };
        (0..steps).map(step).collect()
    }
}

#[test]
fn threads_change_nothing() {
    let play = |max_threads| {
        let (mut game, mut world) = Game::new(1, 16_000);
        game.max_threads = max_threads;
        (game.play(&mut world, 40), save(&world))
    };
    assert!(play(1) == play(4));
}

#[test]
fn play_goes_on_bit_for_bit_from_a_snapshot_taken_while_routes_are_worked_out() {
    let (mut game, mut world) = Game::new(2, 600);
    for steps in [1, 1, 2, 5, 30, 60] {
        game.play(&mut world, steps);
        let bytes = save(&world);
        let mut fresh = game.scene();
        let future = game.clone().play(&mut world, 40);
        for world in [&mut fresh, &mut world] {
            assert_eq!(load(world, &bytes, &kinds()), Ok(Vec::new()));
            world.set_obstacles(game.map.walls());
            assert!(save(world) == bytes);
            assert!(game.clone().play(world, 40) == future, "after {steps} more steps");
        }
        load(&mut world, &bytes, &kinds()).unwrap();
        world.set_obstacles(game.map.walls());
    }
}

#[test]
fn a_snapshot_loads_among_other_walls() {
    let (mut game, mut world) = Game::new(3, 300);
    game.play(&mut world, 20);
    let map = Map::of_rects(20, &[[5, 5, 4, 4]]);
    let mut other = map.world();
    load(&mut other, &save(&world), &kinds()).unwrap();
    let ids: Vec<_> = other.units().map(Unit::id).collect();
    other.locate_chase_targets(|_| ChaseTarget::At { position: Vec2::ZERO, unit: UnitId::NONE });
    let trips = watch(&mut other, &map, STEP, 30);
    assert!(trips.iter().filter(|trip| trip.length > 20.0).count() > ids.len() / 2);
}

#[test]
fn a_snapshot_loads_whatever_the_size_of_a_cell() {
    let sizes = [1e-40, 1e-30, 1.0, 1e15, 1e30];
    for cell in sizes.into_iter().flat_map(|x| sizes.map(|y| Vec2::new(x, y))) {
        let mut world = World::default();
        world.set_obstacles(Some(Obstacles::new(&[0, 1, 1, 0, 0, 1], 3, cell, Vec2::splat(-0.5)).unwrap()));
        world.set_pathfinding_enabled(true).unwrap();
        let mut rng = Rng::with_seed(1);
        let ids = spawn_sized(&mut world, &scatter(&mut rng, 60, 40.0), 6.0, 120.0);
        ids[..20].iter().for_each(|&id| world.move_to(id, spot(&mut rng, 1e15)));
        ids[20..].iter().for_each(|&id| world.move_to(id, Vec2::new(1e15, 1e9)));
        for _ in 0..3 {
            run(&mut world, 2);
            let bytes = save(&world);
            assert!(load(&mut world, &bytes, &kinds()).is_ok(), "with cells of {cell}");
        }
    }
}
