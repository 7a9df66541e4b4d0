//! Crowds at passages that have room for only one unit, or none.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::maps::*;
use crate::support::*;

/// Two halls, with a passage between them from x = 576 and y = 320.
fn halls(length: i32, width: i32) -> Map {
    let fence = [[0, 0, 80, 1], [0, 39, 80, 1], [0, 0, 1, 40], [79, 0, 1, 40]];
    Map::of_rects(80, &[&fence[..], &[[36, 0, length, 20], [36, 20 + width, length, 20]]].concat())
}

fn separating(map: &Map, strength: f32) -> World {
    let mut world = map.world();
    world.set_separation(strength);
    world
}

fn spawn_immovable(world: &mut World, spot: Vec2) -> UnitId {
    let id = spawn_sized(world, &[spot], 8.0, 0.0)[0];
    world.unit_mut(id).unwrap().set_mass(f32::INFINITY);
    id
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Order {
    Group,
    Point,
    PointInEachStep,
    Chase,
    Lane,
}

const ORDERS: [Order; 5] = [Order::Group, Order::Point, Order::PointInEachStep, Order::Chase, Order::Lane];

fn give(world: &mut World, order: Order, ids: &[UnitId], goal: Vec2) {
    match order {
        Order::Group => world.move_group(ids, goal, 0.0),
        Order::Point | Order::PointInEachStep => ids.iter().for_each(|&id| world.move_to(id, goal)),
        Order::Chase => {
            let target = spawn_immovable(world, goal);
            ids.iter().for_each(|&id| world.chase_unit(id, target));
        }
        Order::Lane => world.follow_lane(ids, &[goal.with_x(1270.0 - goal.x), goal], 30.0),
    }
}

/// Sends `count` units from each hall to the other. Gives how many are across, once all are or the seconds are up.
fn swap_halls(mut world: World, order: Order, count: usize, radius: f32, seconds: usize) -> usize {
    let crowds = [(200.0, 1050.0), (780.0, 220.0)].map(|(from, to)| {
        let ids = spawn_sized(&mut world, &block(Vec2::new(from, 180.0), 10, count, 30.0), radius, 100.0);
        (ids, Vec2::new(to, 330.0))
    });
    crowds.iter().for_each(|(ids, goal)| give(&mut world, order, ids, *goal));
    let mut across = 0;
    for _ in 0..seconds * 60 {
        for (ids, goal) in crowds.iter().filter(|_| order == Order::PointInEachStep) {
            give(&mut world, order, ids, *goal);
        }
        run(&mut world, 1);
        across = crowds[0].0.iter().filter(|&&id| position(&world, id).x > 720.0).count()
            + crowds[1].0.iter().filter(|&&id| position(&world, id).x < 560.0).count();
        if across == 2 * count {
            break;
        }
    }
    across
}

#[test]
fn two_crowds_that_meet_in_a_door_both_get_through() {
    for order in ORDERS {
        for (length, width, radius) in [(1, 1, 7.0), (8, 1, 8.0), (2, 2, 14.0), (6, 2, 7.0)] {
            let across = swap_halls(separating(&halls(length, width), 1.0), order, 80, radius, 120);
            assert_eq!(across, 160, "{order:?}, radius {radius}, through {length} by {width} cells");
        }
    }
}

#[test]
fn two_crowds_get_through_a_door_without_pathfinding() {
    for order in [Order::Point, Order::PointInEachStep, Order::Chase] {
        let mut world = separating(&halls(8, 1), 1.0);
        world.set_pathfinding_enabled(false).unwrap();
        assert_eq!(swap_halls(world, order, 80, 8.0, 120), 160, "{order:?}");
    }
}

/// The crowds are too small to press one of their units past it.
#[test]
fn none_squeezes_past_a_guard_that_fills_the_door() {
    for order in ORDERS {
        let mut world = separating(&halls(1, 1), 1.0);
        spawn_immovable(&mut world, Vec2::new(584.0, 328.0));
        assert_eq!(swap_halls(world, order, 10, 7.0, 30), 0, "{order:?}");
    }
}

#[test]
fn a_crowd_keeps_its_size_before_a_closed_way() {
    for order in [Order::Group, Order::Point, Order::Chase, Order::Lane] {
        let mut world = separating(&halls(2, 0), 0.8);
        let ids = spawn_sized(&mut world, &block(Vec2::splat(100.0), 20, 400, 20.0), 7.0, 100.0);
        give(&mut world, order, &ids, Vec2::new(1200.0, 330.0));
        let reached = reported(&run(&mut world, 40 * 60), Signal::DestinationReached);
        let spots: Vec<_> = ids.iter().map(|&id| position(&world, id)).collect();
        let is_crushed = |spot: &&Vec2| spots.iter().filter(|other| other.distance(**spot) < 7.0).count() > 1;
        let crushed = spots.iter().filter(is_crushed).count();
        assert!(reached.is_empty() && crushed < 10, "{order:?}: {crushed} are within a radius of another");
        // Packed as tightly as circles go, half of them would be within 147 pixels of the nearest place.
        let near = spots.iter().filter(|spot| spot.distance(Vec2::new(569.0, 330.0)) < 1.25 * 147.0).count();
        assert!(near >= 200, "{order:?}: only {near} went near");

        world.set_obstacles(halls(2, 4).walls());
        run(&mut world, 60 * 60);
        let across = ids.iter().filter(|&&id| position(&world, id).x > 620.0).count();
        let goes_on = matches!(order, Order::Chase | Order::Lane);
        assert_eq!(across, if goes_on { 400 } else { 0 }, "{order:?}, once the way is open");
    }
}

/// Those that have arrived stay, so they stand in the doors and corridors too.
#[test]
fn units_with_a_goal_each_all_arrive_however_their_ways_cross() {
    let cases = [
        ("rooms", 1, 300, 7.0, 100.0),
        // Here a unit that goes back to its place and a queue could drive each other through a door in turns.
        ("rooms", 16, 300, 8.0, 40.0),
        ("scattered", 1, 800, 6.0, 100.0),
        ("maze", 1, 100, 8.0, 100.0),
    ];
    for (name, seed, count, radius, speed) in cases {
        let mut rng = Rng::with_seed(seed);
        let map = match name {
            "rooms" => Map::rooms(5, 14, 1, &mut rng),
            "scattered" => Map::scattered(80, 10, &mut rng),
            _ => Map::winding_maze(16, &mut rng),
        };
        let mut world = separating(&map, 1.0);
        let starts: Vec<_> = (0..count).map(|_| centre(map.open_cell(&mut rng))).collect();
        for id in spawn_sized(&mut world, &starts, radius, speed) {
            world.move_to(id, centre(map.open_cell(&mut rng)));
        }
        let arrived = watch(&mut world, &map, STEP, 200 * 60).iter().filter(|trip| trip.has_arrived).count();
        assert_eq!(arrived, count, "{name}, radius {radius}");
    }
}

#[test]
fn queues_for_a_few_points_of_a_maze_come_to_rest() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let map = Map::winding_maze(8, &mut rng);
        let mut world = separating(&map, 1.0);
        let spots: Vec<_> = (0..68).map(|_| centre(map.open_cell(&mut rng))).collect();
        let (goals, starts) = spots.split_at(8);
        let ids = spawn_sized(&mut world, starts, 8.0, 100.0);
        ids.iter().zip(goals.iter().cycle()).for_each(|(&id, &goal)| world.move_to(id, goal));
        let left = watch(&mut world, &map, STEP, 120 * 60).iter().filter(|trip| !trip.has_arrived).count();
        assert_eq!(left, 0, "seed {seed}");
    }
}

#[test]
fn a_queue_passes_a_unit_that_keeps_going_back_to_its_place_in_the_door() {
    let map = halls(16, 1);
    for (count, speed) in (1..6).flat_map(|count| [20.0, 40.0, 100.0].map(|speed| (count, speed))) {
        let mut world = separating(&map, 1.0);
        let keeper = spawn_sized(&mut world, &[Vec2::new(590.0, 328.0)], 8.0, speed)[0];
        world.move_to(keeper, Vec2::new(600.0, 328.0));
        let ids = spawn_sized(&mut world, &block(Vec2::new(450.0, 328.0), count, count, 17.0), 8.0, speed);
        ids.iter().for_each(|&id| world.move_to(id, Vec2::new(900.0, 328.0)));
        run(&mut world, 90 * 60);
        assert!(ids.iter().all(|&id| position(&world, id).x > 840.0), "{count} at {speed}");
        assert!(position(&world, keeper).distance(Vec2::new(600.0, 328.0)) < 1.0, "{count} at {speed}");
    }
}
