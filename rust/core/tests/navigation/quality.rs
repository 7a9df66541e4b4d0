//! Every unit arrives, by a way that is about the shortest.

use fastrand::Rng;
use glam::{IVec2, Vec2};

use crate::maps::*;
use crate::support::*;

/// Walks each trip of start, goal and shortest length along the grid, all at once.
fn check_trips(name: &str, map: &Map, trips: &[(Vec2, Vec2, f32)], radius: f32, speed: f32) {
    let mut world = map.world();
    let ids = spawn_sized(&mut world, &trips.iter().map(|trip| trip.0).collect::<Vec<_>>(), radius, speed);
    ids.iter().zip(trips).for_each(|(&id, trip)| world.move_to(id, trip.1));
    let longest = trips.iter().map(|trip| trip.2).fold(0.0, f32::max);
    let walked = watch(&mut world, map, STEP, (longest * 1.3 / speed * 60.0) as usize + 300);
    let mut worst = 0.0f32;
    for ((trip, walked), &id) in trips.iter().zip(&walked).zip(&ids) {
        assert!(
            walked.has_arrived && position(&world, id) == trip.1,
            "{name}: {trip:?} ends at {}",
            position(&world, id)
        );
        assert!(walked.length <= 1.1 * trip.2 + 0.01, "{name}: {trip:?} took {}", walked.length);
        assert!(walked.steps_before_setting_off <= 15, "{name}: {trip:?} waited {}", walked.steps_before_setting_off);
        worst = worst.max(walked.length / trip.2);
    }
    let mean = walked.iter().zip(trips).map(|(walked, trip)| walked.length / trip.2).sum::<f32>() / trips.len() as f32;
    println!("{name}: {} trips, mean {mean:.3} and worst {worst:.3} of the shortest along the grid", trips.len());
    assert!(mean < 1.0, "{name}: {mean}");
}

/// Trips for a unit `block` cells wide: each with a goal of its own, or all with one.
fn random_trips(map: &Map, block: i32, shares_goal: bool, rng: &mut Rng) -> Vec<(Vec2, Vec2, f32)> {
    let place = |cell: IVec2| (cell.as_vec2() + block as f32 / 2.0) * CELL;
    let mut trips: Vec<(Vec2, Vec2, f32)> = Vec::new();
    let mut goal = map.open_cell(rng);
    while trips.len() < 60 {
        let start = map.open_cell(rng);
        if !shares_goal || trips.is_empty() {
            goal = map.open_cell(rng);
        }
        let length = map.shortest(start, goal, block).filter(|&length| length > 4.0 * CELL);
        trips.extend(length.map(|length| (place(start), place(goal), length)));
    }
    trips
}

#[test]
fn paths_and_flow_fields_are_about_as_short_as_a_star_finds() {
    let mut rng = Rng::with_seed(1);
    let maps = [
        ("rooms", Map::rooms(5, 14, 1, &mut rng), 1, 8.0),
        ("rooms", Map::rooms(5, 14, 2, &mut rng), 2, 15.0),
        ("rooms", Map::rooms(4, 20, 3, &mut rng), 3, 17.0),
        ("scattered", Map::scattered(80, 10, &mut rng), 1, 6.0),
        ("scattered", Map::scattered(60, 30, &mut rng), 1, 0.0),
        ("scattered", Map::scattered(60, 4, &mut rng), 2, 10.0),
        ("maze", Map::maze(20, 1, &mut rng), 1, 7.0),
        ("maze", Map::maze(10, 4, &mut rng), 1, 4.0),
    ];
    for (name, map, block, radius) in maps {
        for (shares_goal, speed) in [(false, 150.0), (true, 150.0), (false, 1500.0), (true, 1500.0)] {
            let name = format!("{name}, radius {radius}, speed {speed}, one goal {shares_goal}");
            check_trips(&name, &map, &random_trips(&map, block, shares_goal, &mut rng), radius, speed);
        }
    }
}

#[test]
fn ways_with_more_turns_than_a_path_keeps_are_as_short() {
    let mut rng = Rng::with_seed(2);
    let map = Map::winding_maze(64, &mut rng);
    let trips = random_trips(&map, 1, false, &mut rng);
    let turns = |trip: &(Vec2, Vec2, f32)| map.world().find_route(trip.0, trip.1, 8.0).unwrap().len();
    assert!(trips.iter().filter(|trip| turns(trip) > 2 * 255).count() >= 10);
    for (radius, speed) in [(4.0, 400.0), (7.5, 400.0), (8.0, 400.0), (6.0, 900.0)] {
        check_trips(&format!("radius {radius}, speed {speed}"), &map, &trips, radius, speed);
    }
}

/// Far from the origin, rounding can put a leg that grazes a corner on either side of it.
#[test]
fn no_unit_stalls_at_a_turn_of_a_large_map() {
    let mut rng = Rng::with_seed(3);
    let map = Map::rooms(64, 8, 1, &mut rng);
    let mut world = map.world();
    let starts: Vec<_> = (0..400).map(|_| centre(map.open_cell(&mut rng))).collect();
    for id in spawn_sized(&mut world, &starts, 4.0, 160.0) {
        world.move_to(id, centre(map.open_cell(&mut rng)));
    }
    let trips = watch(&mut world, &map, STEP, 6000);
    assert_eq!(trips.iter().filter(|trip| !trip.has_arrived).count(), 0);
}

#[test]
fn a_way_round_one_wall_has_no_zigzag() {
    let map = Map::of_rects(128, &[[0, 0, 1, 1], [127, 127, 1, 1], [60, 30, 2, 60]]);
    for count in [1, 40] {
        let mut world = map.world();
        let ids = spawn_sized(&mut world, &block(Vec2::new(150.0, 900.0), 5, count, 23.0), 6.0, 200.0);
        ids.iter().for_each(|&id| world.move_to(id, Vec2::new(1800.0, 830.0)));
        for trip in watch(&mut world, &map, STEP, 900) {
            // The straight legs differ by about one radian. A zigzag along the grid would add up to dozens.
            assert!(trip.has_arrived && trip.turning < 2.5, "{count}: {trip:?}");
        }
    }
}

/// The Moving AI benchmarks in ../shared/maps, whose outside is solid.
#[test]
fn the_moving_ai_scenarios_are_walked_in_about_their_listed_lengths() {
    let Ok(files) = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/maps")) else {
        return println!("skipped: ../shared/maps is absent");
    };
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "map"));
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let rows: Vec<&[u8]> = text.lines().skip(4).map(str::as_bytes).collect();
        let is_open = |x: i32, y: i32| {
            rows.get(y as usize).and_then(|row| row.get(x as usize)).is_some_and(|cell| b".GS".contains(cell))
        };
        let map = Map::from_fn(rows[0].len() as i32 + 2, rows.len() as i32 + 2, |x, y| !is_open(x - 1, y - 1));
        let trip = |line: &str| {
            let numbers: Vec<f32> = line.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
            let place = |at: usize| (Vec2::from_slice(&numbers[at..]) + 1.5) * CELL;
            (numbers.len() == 5 && numbers[4] > 0.0).then(|| (place(0), place(2), numbers[4] * CELL))
        };
        let scenario = std::fs::read_to_string(path.with_extension("map.scen")).unwrap();
        let trips: Vec<_> = scenario.lines().filter_map(trip).collect();
        let some: Vec<_> = trips.iter().copied().step_by(trips.len().div_ceil(400)).collect();
        let name = path.file_name().unwrap().to_string_lossy();
        check_trips(&name, &map, &some, 6.0, 400.0);
        // Many units on one trip share a flow field.
        let copies: Vec<_> = trips.iter().step_by(trips.len() / 4).skip(1).flat_map(|&trip| [trip; 40]).collect();
        check_trips(&format!("{name} by flow fields"), &map, &copies, 6.0, 400.0);
    }
}
