//! Crowds at passages that have room for only one unit, or none.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::halls::*;
use crate::maps::*;
use crate::support::*;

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

#[test]
fn a_crowd_whose_point_is_just_past_a_door_all_goes_in() {
    for (width, radius, speed, is_met) in
        [(1, 7.0, 50.0, false), (2, 7.0, 50.0, true), (2, 10.0, 100.0, true), (1, 8.0, 200.0, true)]
    {
        let mut world = separating(&halls(2, width), 1.0);
        // Packed round its point, a crowd is 14 radii in radius.
        let crowds = [(200.0, 608.0 + 19.0 * radius), (830.0, 576.0 - 19.0 * radius)];
        let crowds = crowds[..1 + usize::from(is_met)].iter().map(|&(from, to)| {
            let ids = spawn_sized(&mut world, &block(Vec2::new(from, 120.0), 10, 150, 30.0), radius, speed);
            give(&mut world, Order::Point, &ids, Vec2::new(to, 330.0));
            ids
        });
        let crowds: Vec<_> = crowds.collect();
        assert!(watch(&mut world, &halls(2, width), STEP, 120 * 60).iter().all(|trip| trip.has_arrived));
        let outside = |(ids, side): (&Vec<UnitId>, f32)| {
            ids.iter().filter(|&&id| (position(&world, id).x - 592.0) * side < 0.0).count()
        };
        assert_eq!(
            crowds.iter().zip([1.0, -1.0]).map(outside).sum::<usize>(),
            0,
            "radius {radius}, through {width} cells"
        );
    }
}

/// Sends each unit to a point in the other hall. Says whether all are well past the door within 100 seconds.
fn all_cross(world: &mut World, order: Order, trips: &[(UnitId, Vec2)], hertz: u32) -> bool {
    let mut left = trips.to_vec();
    let mut report = Report::default();
    for step in 0..100 * hertz {
        if step == 0 || order == Order::PointInEachStep {
            trips.iter().for_each(|&(id, goal)| give(world, order, &[id], goal));
        }
        world.step(&Step::of(f64::from(hertz).recip()), &mut report);
        world.end_step();
        left.retain(|&(id, goal)| (position(world, id).x - 616.0) * (goal.x - 616.0).signum() < 100.0);
        if left.is_empty() {
            return true;
        }
    }
    false
}

/// In each, the two push each other off their paths, which graze a corner of the door.
#[test]
fn two_that_come_to_a_door_from_either_side_of_it_do_not_hold_each_other_off() {
    for (order, width, radius, speed, strength, hertz, spots) in [
        (Order::Chase, 3, 20.0, 20.0, 1.0, 144, [(523.0, 284.0), (537.0, 351.0)]),
        (Order::Chase, 3, 20.0, 20.0, 0.5, 60, [(506.0, 312.0), (516.0, 398.0)]),
        (Order::Chase, 2, 14.0, 50.0, 0.5, 60, [(538.0, 285.0), (513.0, 374.0)]),
        (Order::PointInEachStep, 3, 20.0, 20.0, 0.5, 60, [(508.0, 252.0), (511.0, 412.0)]),
        (Order::PointInEachStep, 3, 20.0, 50.0, 1.0, 240, [(550.0, 287.0), (523.0, 372.0)]),
        (Order::PointInEachStep, 2, 14.0, 20.0, 0.5, 60, [(531.0, 262.0), (542.0, 414.0)]),
    ] {
        let mut world = separating(&halls(2, width), strength);
        let ids = spawn_sized(&mut world, &spots.map(Vec2::from), radius, speed);
        let trips: Vec<_> = ids.into_iter().map(|id| (id, Vec2::new(1100.0, 330.0))).collect();
        assert!(all_cross(&mut world, order, &trips, hertz), "from {spots:?}");
    }
}

#[test]
fn a_few_units_get_through_a_door_at_any_size_speed_and_step() {
    for seed in 0..4000 {
        let mut rng = Rng::with_seed(seed);
        let (length, width) = (rng.i32(1..=5), rng.i32(1..=3));
        let radius = CELL / 2.0 * width as f32 * (0.5 + 0.7 * rng.f32()).min(1.0);
        let mut world = separating(&halls(length, width), 0.3 + 0.7 * rng.f32());
        let speed = rng.choice([20.0, 50.0, 100.0, 250.0]).unwrap();
        let mut trips = Vec::new();
        for (wall, side, count) in [(576.0, -1.0, rng.usize(1..5)), (576.0 + CELL * length as f32, 1.0, rng.usize(..3))]
        {
            let goal = Vec2::new(600.0 - side * 400.0, 100.0 + 400.0 * rng.f32());
            let spots: Vec<_> = (0..count)
                .map(|_| Vec2::new(wall + side * (radius + 25.0), 335.0) + spot(&mut rng, 25.0) * Vec2::new(1.0, 3.0))
                .collect();
            trips.extend(spawn_sized(&mut world, &spots, radius, speed).into_iter().map(|id| (id, goal)));
        }
        let order = rng.choice([Order::Point, Order::PointInEachStep, Order::Chase]).unwrap();
        assert!(all_cross(&mut world, order, &trips, rng.choice([4, 5, 12, 20, 60]).unwrap()), "seed {seed}");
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
