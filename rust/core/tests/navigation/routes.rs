//! Clearance, goals that cannot be reached, and walls and targets that change.

use fastrand::Rng;
use glam::{IVec2, Mat2, Vec2};
use throng_core::*;

use crate::maps::*;
use crate::support::*;

/// A closed yard, split by a wall at x = 320 that has a door of one cell near the top and one of three near the bottom.
fn yard() -> Map {
    let fence = [[0, 0, 40, 1], [0, 39, 40, 1], [0, 0, 1, 40], [39, 0, 1, 40]];
    Map::of_rects(40, &[&fence[..], &[[20, 0, 1, 5], [20, 6, 1, 26], [20, 35, 1, 5]]].concat())
}

const WEST: Vec2 = Vec2::new(200.0, 88.0);
const EAST: Vec2 = Vec2::new(450.0, 88.0);

/// One unit has a path of its own, and twenty share a flow field.
const COUNTS: [usize; 2] = [1, 20];

#[test]
fn a_unit_takes_the_nearest_gap_that_is_wide_enough() {
    for (count, (radius, least, most)) in COUNTS
        .into_iter()
        .flat_map(|count| [(8.0, 250.0, 251.0), (9.0, 850.0, 950.0), (24.0, 900.0, 1000.0)].map(|case| (count, case)))
    {
        let mut world = yard().world();
        spawn_sized(&mut world, &vec![WEST; count], radius, 200.0).into_iter().for_each(|id| world.move_to(id, EAST));
        for trip in watch(&mut world, &yard(), STEP, 400) {
            assert!(trip.has_arrived && (least - 0.1..most).contains(&trip.length), "{radius}: {trip:?}");
        }
    }
}

#[test]
fn units_go_as_near_as_they_can_to_a_goal_out_of_reach_and_are_reported_once() {
    for count in COUNTS {
        let cases = [(25.0, EAST, Vec2::new(295.0, 88.0)), (6.0, Vec2::new(324.0, 200.0), Vec2::new(314.0, 200.0))];
        for (radius, goal, end) in cases {
            let mut world = yard().world();
            let ids = spawn_sized(&mut world, &vec![WEST; count], radius, 200.0);
            ids.iter().for_each(|&id| world.move_to(id, goal));
            let batches = run(&mut world, 200);
            assert_eq!(reported(&batches, Signal::DestinationUnreachable), ids);
            assert_eq!(reported(&batches, Signal::DestinationReached), []);
            let is_there = |unit: Unit| unit.position().distance(end) < 9.0 && unit.velocity() == Vec2::ZERO;
            assert!(world.units().all(is_there), "{count} {radius}: {}", position(&world, ids[0]));
        }
    }
}

#[test]
fn a_goal_beside_a_wall_is_reached() {
    for count in COUNTS {
        let mut world = yard().world();
        let ids = spawn_sized(&mut world, &vec![WEST; count], 7.0, 200.0);
        ids.iter().for_each(|&id| world.move_to(id, Vec2::new(338.0, 300.0)));
        assert!(watch(&mut world, &yard(), STEP, 200).iter().all(|trip| trip.has_arrived));
        assert!(position(&world, ids[0]).distance(Vec2::new(343.0, 300.0)) < 0.01);
    }
}

#[test]
fn chasers_wait_at_a_closed_door_and_come_through_when_it_opens() {
    for count in COUNTS {
        let mut map = yard();
        [5, 32, 33, 34].into_iter().for_each(|y| map.set(IVec2::new(20, y), true));
        let mut world = map.world();
        let ids = spawn_sized(&mut world, &vec![WEST; count], 6.0, 200.0);
        chase(&mut world, &ids, EAST);
        assert_eq!(reported(&run(&mut world, 120), Signal::DestinationUnreachable), ids);
        assert!(world.units().all(|unit| unit.position().distance(Vec2::new(314.0, 88.0)) < 3.0));
        map.set(IVec2::new(20, 33), false);
        world.set_obstacles(map.walls());
        assert_eq!(reported(&run(&mut world, 400), Signal::DestinationUnreachable), []);
        assert!(world.units().all(|unit| unit.position().distance(EAST) < 0.01), "{}", position(&world, ids[0]));
    }
}

#[test]
fn a_marching_crowd_follows_walls_that_change() {
    for count in COUNTS {
        let mut map = yard();
        let mut world = map.world();
        let ids = spawn_sized(&mut world, &vec![Vec2::new(60.0, 200.0); count], 6.0, 200.0);
        ids.iter().for_each(|&id| world.move_to(id, EAST));
        run(&mut world, 40);
        map.set(IVec2::new(20, 5), true);
        world.set_obstacles(map.walls());
        run(&mut world, 30);
        assert!(world.units().all(|unit| unit.velocity().y > 100.0), "they turn for the other door");
        map.set(IVec2::new(20, 14), false);
        world.set_obstacles(map.walls());
        assert!(watch(&mut world, &map, STEP, 200).iter().all(|trip| trip.has_arrived && trip.length < 450.0));
    }
}

#[test]
fn a_horde_reaches_a_target_that_moves_through_rooms() {
    let mut rng = Rng::with_seed(2);
    let map = Map::rooms(6, 16, 3, &mut rng);
    let mut world = map.world();
    world.set_separation(0.8);
    let spots: Vec<_> = (0..300).map(|_| centre(map.open_cell(&mut rng))).collect();
    let ids = [spawn_sized(&mut world, &spots[..280], 5.0, 150.0), spawn_sized(&mut world, &spots[280..], 12.0, 150.0)]
        .concat();
    let runner = spawn_sized(&mut world, &[centre(IVec2::splat(8))], 0.0, 120.0)[0];
    world.move_to(runner, centre(IVec2::new(88, 72)));
    ids.iter().for_each(|&id| world.chase_unit(id, runner));
    watch(&mut world, &map, STEP, 2400);
    let goal = position(&world, runner);
    assert_eq!(goal, centre(IVec2::new(88, 72)));
    let farthest = world.units().map(|unit| unit.position().distance(goal)).fold(0.0, f32::max);
    assert!(farthest < 300.0, "{farthest}");
}

#[test]
fn the_ground_outside_the_grid_is_open() {
    let map = Map::from_fn(2, 40, |_, _| true);
    for count in COUNTS {
        for (start, goal) in
            [(-600.0, 700.0), (-20.0, 900.0), (-900.0, 50.0)].map(|(a, b)| (Vec2::new(a, 250.0), Vec2::new(b, 280.0)))
        {
            let mut world = map.world();
            spawn_sized(&mut world, &vec![start; count], 6.0, 300.0).into_iter().for_each(|id| world.move_to(id, goal));
            let shortest = start.length() + 32.0 + goal.distance(Vec2::new(32.0, 0.0));
            for trip in watch(&mut world, &map, STEP, 600) {
                assert!(
                    trip.has_arrived && trip.length < 1.1 * shortest,
                    "{count} from {start}: {trip:?}, not {shortest}"
                );
            }
        }
    }
}

#[test]
fn a_new_wall_puts_units_out_on_its_nearest_side() {
    let map = Map::of_rects(32, &[[10, 10, 6, 6]]);
    let mut world = Map::of_rects(32, &[]).world();
    let spots = [Vec2::new(170.0, 200.0), Vec2::new(210.0, 250.0), Vec2::new(258.0, 190.0), Vec2::new(100.0, 100.0)];
    spawn_sized(&mut world, &spots, 7.0, 100.0);
    run(&mut world, 1);
    world.set_obstacles(map.walls());
    run(&mut world, 1);
    let wanted = [Vec2::new(153.0, 200.0), Vec2::new(210.0, 263.0), Vec2::new(263.0, 190.0), spots[3]];
    assert!(
        positions(&world).iter().zip(wanted).all(|(at, wanted)| at.distance(wanted) < 0.1),
        "{:?}",
        positions(&world)
    );
}

#[test]
fn no_move_or_push_leaves_a_circle_in_a_wall_or_beyond_one() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let map = Map::scattered(24, 20, &mut rng);
        let mut world = map.world();
        world.set_separation(1.0);
        let spots: Vec<_> = (0..60).map(|_| centre(map.open_cell(&mut rng))).collect();
        let ids = spawn_sized(&mut world, &spots, [0.0, 3.0, 7.9, 8.0][seed as usize % 4], 100.0);
        for _ in 0..60 {
            for &id in &ids {
                let point = centre(map.open_cell(&mut rng)) + (spot(&mut rng, 2.0)).round() * 8.0;
                let far = [3.0, 40.0, 1e4, 1e14][rng.usize(..4)];
                match rng.u8(..10) {
                    0 => world.push(id, point, far),
                    1 => world.impulse(id, spot(&mut rng, far)),
                    2 => world.move_to(id, point),
                    3 => world.unit_mut(id).unwrap().set_move_speed(far),
                    4 => world.wander(id, far, 0.0),
                    5 => world.follow_lane(&[id], &[point, point + far], far),
                    _ => {}
                }
            }
            watch(&mut world, &map, STEP, 1);
            let inside = |at: &Vec2| at.min_element() > CELL && at.max_element() < 23.0 * CELL;
            assert!(positions(&world).iter().all(inside), "seed {seed}");
        }
    }
}

#[test]
fn a_ray_stops_where_small_steps_first_meet_a_wall() {
    let mut rng = Rng::with_seed(3);
    let map = Map::scattered(30, 8, &mut rng);
    let walls = map.walls().unwrap();
    for _ in 0..2000 {
        let [from, to] = [(); 2].map(|()| spot(&mut rng, 300.0) + 240.0);
        let radius = [0.0, 5.0, 20.0][rng.usize(..3)];
        if map.overlap(from, radius + 0.1) > 0.0 {
            continue;
        }
        let end = walls.cast_circle(from, to, radius).map(|hit| hit.point(from, to));
        assert!(end.is_none_or(|end| map.overlap(end, radius + 0.02) > 0.0), "{from} {to} {radius}");
        let mut steps = (0..=400).map(|step| from.lerp(end.unwrap_or(to), step as f32 / 401.0));
        assert!(
            steps.all(|at| map.overlap(at, radius) < 0.02 && (!walls.covers(at) || Some(from) == end)),
            "{from} {to} {radius}"
        );
    }
}

#[test]
fn find_route_agrees_with_a_star_on_whether_there_is_a_way() {
    let mut rng = Rng::with_seed(4);
    let map = Map::scattered(40, 38, &mut rng);
    let mut world = map.world();
    for _ in 0..300 {
        let [from, to] = [(); 2].map(|()| map.open_cell(&mut rng));
        let route = world.find_route(centre(from), centre(to), 7.0).unwrap();
        let Some(shortest) = map.shortest(from, to, 1) else {
            assert_eq!(route, []);
            continue;
        };
        assert_eq!([route[0], route[route.len() - 1]], [centre(from), centre(to)]);
        assert!(route.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f32>() <= 1.07 * shortest);
        let is_clear =
            |leg: &[Vec2]| (0..=50).all(|step| map.overlap(leg[0].lerp(leg[1], step as f32 / 50.0), 7.0) < 0.1);
        assert!(route.windows(2).all(is_clear));
    }
}

#[test]
fn units_find_their_way_on_an_isometric_grid() {
    let mut rng = Rng::with_seed(5);
    let map = Map::rooms(4, 8, 1, &mut rng);
    let layout =
        GridLayout::new(Vec2::new(40.0, -7.0), Mat2::from_cols(Vec2::new(32.0, 16.0), Vec2::new(-32.0, 16.0))).unwrap();
    let mut walls = Obstacles::empty(layout);
    let cells = (0..33 * 33).map(|at| IVec2::new(at % 33, at / 33)).filter(|&cell| map.is_solid(cell));
    cells.for_each(|cell| walls.set_shape(layout.corners(cell), true, true).unwrap());
    for shares_goal in [false, true] {
        let mut world = World::default();
        world.set_obstacles(Some(walls.clone()));
        world.set_pathfinding_enabled(true).unwrap();
        let spots: Vec<_> = (0..41).map(|_| layout.to_world(map.open_cell(&mut rng).as_vec2() + 0.5)).collect();
        let ids = spawn_sized(&mut world, &spots[1..], 12.0, 200.0);
        ids.iter().enumerate().for_each(|(at, &id)| world.move_to(id, spots[if shares_goal { 0 } else { at }]));
        let mut batches = Vec::new();
        for _ in 0..900 {
            batches.extend(run(&mut world, 1));
            let mut rims = world
                .units()
                .flat_map(|unit| (0..12).map(move |at| unit.position() + Vec2::from_angle(at as f32 * 0.52) * 11.9));
            assert!(!rims.any(|at| walls.covers(at)));
        }
        assert_eq!(reported(&batches, Signal::DestinationReached), ids);
    }
}

#[test]
fn a_group_crosses_a_map_to_a_slot_each() {
    let map = Map::rooms(8, 24, 4, &mut Rng::with_seed(6));
    let mut world = map.world();
    world.set_separation(0.8);
    let ids = spawn_sized(&mut world, &block(Vec2::splat(40.0), 18, 300, 17.0), 7.0, 200.0);
    world.move_group(&ids, centre(IVec2::new(170, 160)), 0.0);
    let trips = watch(&mut world, &map, STEP, 4000);
    assert!(
        trips.iter().all(|trip| trip.has_arrived && trip.steps_before_setting_off <= 15),
        "{}",
        trips.iter().filter(|trip| !trip.has_arrived).count()
    );
}

#[test]
fn a_map_that_is_too_large_is_refused() {
    let mut world = World::default();
    world.set_obstacles(Map::from_fn(2049, 2048, |_, _| false).walls());
    assert_eq!(world.set_pathfinding_enabled(true), Err(ObstaclesError::TooLargeForPathfinding(2049, 2048)));
    assert!(!world.is_pathfinding_enabled() && world.find_route(Vec2::ZERO, Vec2::ONE, 0.0).is_err());
}

/// At 6 bytes a cell, five fields of the largest map fit in 128 MB.
#[test]
fn past_the_memory_for_flow_fields_units_get_a_path_each() {
    let map = Map::of_rects(2048, &[[0, 0, 1, 1], [2047, 2047, 1, 1], [30, 4, 2, 56]]);
    let mut world = map.world();
    for goal in block(Vec2::new(620.0, 300.0), 1, 7, 80.0) {
        for id in spawn_sized(&mut world, &[Vec2::new(400.0, 500.0); 64], 6.0, 200.0) {
            world.move_to(id, goal);
        }
    }
    run(&mut world, 10);
    assert_eq!(world.paths().len(), (7 - 5) * 64);
    assert!(watch(&mut world, &map, STEP, 900).iter().all(|trip| trip.has_arrived));
}

#[test]
fn past_the_limit_of_flow_fields_units_get_a_path_each() {
    let map = Map::of_rects(64, &[[0, 0, 1, 1], [63, 63, 1, 1], [30, 4, 2, 56]]);
    let mut world = map.world();
    for goal in block(Vec2::new(620.0, 300.0), 7, 70, 50.0) {
        for id in spawn_sized(&mut world, &[Vec2::new(400.0, 500.0); 8], 6.0, 200.0) {
            world.move_to(id, goal);
        }
    }
    run(&mut world, 5);
    assert_eq!(world.paths().len(), (70 - 64) * 8);
    assert!(watch(&mut world, &map, STEP, 900).iter().all(|trip| trip.has_arrived));
}
