//! Doors with units beside them, or in them, that cannot move.

use fastrand::Rng;
use glam::{IVec2, Vec2};
use throng_core::*;

use crate::halls::*;
use crate::maps::*;
use crate::support::*;

/// Each is x, y and a radius. It may stand on a wall.
fn add_towers(world: &mut World, towers: &[[f32; 3]]) {
    for &[x, y, radius] in towers {
        let id = spawn_immovable(world, Vec2::new(x, y));
        let mut tower = world.unit_mut(id).unwrap();
        tower.set_radius(radius);
        tower.set_blocked_by_obstacles(false);
    }
}

#[test]
fn two_crowds_get_through_a_door_with_towers_beside_it() {
    let cases: [(i32, f32, &[[f32; 3]]); 5] = [
        (1, 7.0, &[[584.0, 312.0, 8.0]]),
        (1, 8.0, &[[584.0, 312.0, 8.0], [584.0, 344.0, 8.0]]),
        (2, 14.0, &[[584.0, 312.0, 8.0]]),
        (2, 14.0, &[[568.0, 300.0, 8.0]]),
        (2, 7.0, &[[556.0, 319.0, 14.0], [550.0, 365.0, 15.0], [570.0, 361.0, 13.0]]),
    ];
    for order in ORDERS {
        for (width, radius, towers) in cases {
            let mut world = separating(&halls(1, width), 1.0);
            add_towers(&mut world, towers);
            assert_eq!(swap_halls(world, order, 80, radius, 120), 160, "{order:?}, radius {radius}, past {towers:?}");
        }
    }
}

#[test]
fn queues_come_to_rest_in_a_maze_with_towers_on_its_walls() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let map = Map::winding_maze(8, &mut rng);
        let mut world = separating(&map, 1.0);
        let cells = (0..40).map(|_| IVec2::new(rng.i32(0..17), rng.i32(0..17))).filter(|&cell| map.is_solid(cell));
        add_towers(&mut world, &cells.map(|cell| centre(cell).extend(8.0).into()).collect::<Vec<_>>());
        let spots: Vec<_> = (0..68).map(|_| centre(map.open_cell(&mut rng))).collect();
        let (goals, starts) = spots.split_at(8);
        let ids = spawn_sized(&mut world, starts, 8.0, 100.0);
        ids.iter().zip(goals.iter().cycle()).for_each(|(&id, &goal)| world.move_to(id, goal));
        assert_eq!(reported(&run(&mut world, 120 * 60), Signal::DestinationReached), ids, "seed {seed}");
    }
}

#[test]
fn none_squeezes_past_a_guard_that_fills_the_door() {
    for order in ORDERS {
        let mut world = separating(&halls(1, 1), 1.0);
        spawn_immovable(&mut world, Vec2::new(584.0, 328.0));
        assert_eq!(swap_halls(world, order, 10, 7.0, 30), 0, "{order:?}");
    }
}

#[test]
fn a_guard_holds_a_door_against_a_hundred() {
    for order in ORDERS {
        let mut world = separating(&halls(1, 1), 1.0);
        spawn_immovable(&mut world, Vec2::new(584.0, 328.0));
        let ids = spawn_sized(&mut world, &block(Vec2::new(200.0, 180.0), 10, 100, 30.0), 7.0, 100.0);
        give(&mut world, order, &ids, Vec2::new(1050.0, 330.0));
        run(&mut world, 30 * 60);
        assert!(ids.iter().all(|&id| position(&world, id).x < 584.0), "{order:?}");
    }
}

/// A walker with a row of towers in its way that curves towards it, and ends at the wall below the door.
fn cornered(order: Order) -> (World, UnitId) {
    let mut world = separating(&halls(1, 1), 1.0);
    add_towers(&mut world, &[[566.0, 362.0, 8.0], [548.0, 366.0, 10.0], [536.0, 384.0, 10.0], [536.0, 404.0, 10.0]]);
    let id = spawn_sized(&mut world, &[Vec2::new(566.0, 500.0)], 7.0, 100.0)[0];
    give(&mut world, order, &[id], Vec2::new(800.0, 330.0));
    (world, id)
}

#[test]
fn a_walker_gets_out_of_a_corner_between_towers_and_a_wall() {
    for order in [Order::Point, Order::Chase] {
        let (mut world, id) = cornered(order);
        run(&mut world, 15 * 60);
        assert!(position(&world, id).x > 750.0, "{order:?}: {}", position(&world, id));
    }
}

#[test]
fn a_walker_gets_out_of_a_cup_of_towers_in_the_open() {
    for depth in 1..4 {
        let mut world = World::default();
        world.set_separation(0.8);
        let back = block(Vec2::new(0.0, -24.0), 1, 4, 16.0);
        let sides = [-24.0, 24.0].map(|y| block(Vec2::new(-16.0 * depth as f32, y), depth, depth, 16.0));
        add_towers(
            &mut world,
            &[back, sides.concat()].concat().iter().map(|spot| spot.extend(8.0).into()).collect::<Vec<_>>(),
        );
        let id = spawn_sized(&mut world, &[Vec2::new(-150.0, 2.0)], 8.0, 100.0)[0];
        world.move_to(id, Vec2::new(300.0, 0.0));
        assert_eq!(reported(&run(&mut world, 15 * 60), Signal::DestinationReached), [id], "{depth} deep");
    }
}

#[test]
fn a_walker_goes_on_bit_for_bit_from_any_snapshot_of_its_way_round() {
    let (mut world, id) = cornered(Order::Point);
    for _ in 0..60 {
        let mut loaded = separating(&halls(1, 1), 1.0);
        assert_eq!(load(&mut loaded, &save(&world), &kinds()), Ok(Vec::new()));
        let before = position(&world, id);
        run(&mut world, 7);
        run(&mut loaded, 7);
        assert!(save(&world) == save(&loaded), "from {before}");
    }
    assert!(position(&world, id).x > 600.0);
}

#[test]
fn units_that_are_sent_to_a_building_in_a_door_arrive_before_it() {
    let mut world = separating(&halls(1, 2), 1.0);
    add_towers(&mut world, &[[592.0, 336.0, 20.0]]);
    let ids = spawn_sized(&mut world, &block(Vec2::new(300.0, 300.0), 5, 10, 20.0), 7.0, 100.0);
    give(&mut world, Order::Point, &ids, Vec2::new(600.0, 336.0));
    assert_eq!(reported(&run(&mut world, 30 * 60), Signal::DestinationReached), ids);
    assert!(ids.iter().all(|&id| (500.0..576.0).contains(&position(&world, id).x)));
}
