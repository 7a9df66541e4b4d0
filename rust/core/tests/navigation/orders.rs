//! Formations, lanes, wandering, leashes and knock-back.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::maps::*;
use crate::support::*;

#[test]
fn a_group_takes_a_block_of_slots_by_paths_that_seldom_cross() {
    for point in [Vec2::new(900.0, 0.0), Vec2::new(-500.0, 700.0), Vec2::new(100.0, -900.0)] {
        let starts = scatter(&mut Rng::with_seed(1), 100, 120.0);
        let mut world = World::default();
        let ids = spawn_sized(&mut world, &starts, 8.0, 1e4);
        world.move_group(&ids, point, 24.0);
        run(&mut world, 30);
        let ends = positions(&world);
        let mut slots = block(point - 108.0, 10, 100, 24.0);
        slots.retain(|slot| !ends.contains(slot));
        assert_eq!(slots, []);
        let side = |path: usize, point: Vec2| (ends[path] - starts[path]).perp_dot(point - starts[path]) > 0.0;
        let straddles = |a: usize, b: usize| side(a, starts[b]) != side(a, ends[b]);
        let crossings =
            (0..100).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| straddles(a, b) && straddles(b, a));
        // Of the 4,950 pairs, about 2,000 cross if slots are taken in any order.
        assert!(crossings.clone().count() < 400, "{}", crossings.count());
    }
}

#[test]
fn slots_are_clear_of_walls_and_on_the_points_side_of_them() {
    let map = Map::of_rects(60, &[[30, 0, 1, 60]]);
    let mut world = map.world();
    let ids = spawn_sized(&mut world, &block(Vec2::splat(100.0), 10, 100, 20.0), 8.0, 400.0);
    world.move_group(&ids, Vec2::new(460.0, 500.0), 0.0);
    assert!(watch(&mut world, &map, STEP, 200).iter().all(|trip| trip.has_arrived));
    let ends = positions(&world);
    assert!(
        ends.iter()
            .enumerate()
            .all(|(at, end)| end.x < 480.0 && ends[..at].iter().all(|other| other.distance(*end) > 19.9))
    );
}

const LANE: [Vec2; 4] = [Vec2::ZERO, Vec2::new(300.0, 0.0), Vec2::new(300.0, 200.0), Vec2::new(100.0, 200.0)];

#[test]
fn progress_is_the_distance_along_the_lane_and_its_end_is_reported() {
    let mut world = World::default();
    let id = spawn_sized(&mut world, &[Vec2::ZERO], 8.0, 100.0)[0];
    world.follow_lane(&[id], &LANE, 0.0);
    for (seconds, place) in
        [(2.0, Vec2::new(200.0, 0.0)), (4.0, Vec2::new(300.0, 100.0)), (6.0, Vec2::new(200.0, 200.0))]
    {
        assert_eq!(reported(&run(&mut world, 120), Signal::DestinationReached), []);
        assert!(
            (world.unit(id).unwrap().progress() - 100.0 * seconds).abs() < 5.0,
            "{}",
            world.unit(id).unwrap().progress()
        );
        assert!(position(&world, id).distance(place) < 5.0, "{}", position(&world, id));
    }
    assert_eq!(reported(&run(&mut world, 120), Signal::DestinationReached), [id]);
    assert_eq!((position(&world, id), world.unit(id).unwrap().progress()), (LANE[3], 700.0));
}

#[test]
fn units_spread_over_a_lanes_width_and_stay_within_it() {
    let mut world = World::default();
    let ids = spawn_sized(&mut world, &[Vec2::ZERO; 50], 4.0, 100.0);
    world.follow_lane(&ids, &LANE, 60.0);
    run(&mut world, 120);
    let across: Vec<f32> = positions(&world).iter().map(|at| at.y).collect();
    assert!(
        across.iter().all(|y| y.abs() <= 30.0) && across.iter().any(|&y| y > 20.0) && across.iter().any(|&y| y < -20.0)
    );
    assert_eq!(reported(&run(&mut world, 400), Signal::DestinationReached), ids);
}

#[test]
fn a_lane_that_is_built_on_is_left_and_joined_again() {
    for (count, wall) in [(1, [8, 2, 2, 12]), (30, [8, 2, 2, 12]), (1, [23, 5, 3, 3])] {
        let map = Map::of_rects(40, &[wall]);
        let mut world = map.world();
        let ids = spawn_sized(&mut world, &vec![Vec2::splat(100.0); count], 6.0, 100.0);
        world.follow_lane(&ids, &LANE.map(|point| point + 100.0), 20.0);
        assert!(
            watch(&mut world, &map, STEP, 700).iter().all(|trip| trip.has_arrived),
            "{wall:?}: {:?}",
            positions(&world)
        );
    }
}

#[test]
fn wanderers_walk_and_pause_near_home_and_are_never_reported() {
    let map = Map::scattered(30, 15, &mut Rng::with_seed(2));
    let mut world = map.world();
    let mut rng = Rng::with_seed(3);
    let homes: Vec<_> = (0..40).map(|_| centre(map.open_cell(&mut rng))).collect();
    spawn_sized(&mut world, &homes, 5.0, 60.0).into_iter().for_each(|id| world.wander(id, 50.0, 0.5));
    let mut walked = 0.0;
    for _ in 0..20 {
        let trips = watch(&mut world, &map, STEP, 30);
        walked += trips.iter().map(|trip| trip.length).sum::<f32>() / 40.0;
        assert!(!trips.iter().any(|trip| trip.has_arrived));
        assert!(positions(&world).iter().zip(&homes).all(|(at, &home)| at.distance(home) <= 50.01));
    }
    assert!((150.0..450.0).contains(&walked), "with no pause it would be 600, and it is {walked}");
}

fn guard_and_enemy(world: &mut World, guard: Vec2, enemy: Vec2) -> [UnitId; 2] {
    let ids = spawn_sized(world, &[guard, enemy], 8.0, 60.0);
    world.unit_mut(ids[0]).unwrap().set_attack_range(4.0);
    world.unit_mut(ids[1]).unwrap().set_team(1);
    [ids[0], ids[1]]
}

#[test]
fn a_leash_brings_a_guard_back_to_its_post() {
    for kills in [false, true] {
        let mut world = World::default();
        let [guard, enemy] = guard_and_enemy(&mut world, Vec2::ZERO, Vec2::new(60.0, 0.0));
        world.unit_mut(enemy).unwrap().set_velocity(Vec2::new(55.0, 0.0));
        world.engage_on_leash(guard, 2, 100.0, 150.0);
        let mut farthest = 0.0f32;
        for step in 0..600 {
            run(&mut world, 1);
            farthest = farthest.max(position(&world, guard).x);
            if kills && step == 99 {
                world.despawn(enemy);
            }
        }
        assert!((farthest - if kills { 100.0 } else { 150.0 }).abs() < 2.0, "{farthest}");
        assert!(position(&world, guard).length() <= 0.5 && world.unit(guard).unwrap().velocity() == Vec2::ZERO);
    }
}

#[test]
fn no_one_engages_or_attacks_through_a_wall() {
    let map = Map::of_rects(128, &[[20, 0, 1, 128]]);
    let mut world = map.world();
    let [guard, enemy] = guard_and_enemy(&mut world, Vec2::new(310.0, 900.0), Vec2::new(346.0, 900.0));
    world.unit_mut(guard).unwrap().set_attack_range(100.0);
    world.engage(guard, 2, 200.0);
    world.move_to(guard, Vec2::new(310.0, 1000.0));
    assert_eq!(reported(&run(&mut world, 120), Signal::DestinationReached), [guard]);
    world.chase_unit(guard, enemy);
    assert_eq!(reported(&run(&mut world, 120), Signal::FrameEvent), []);
    assert!(!reported(&run(&mut world, 2400), Signal::FrameEvent).is_empty(), "it attacks once it has gone round");
    world.damage([(enemy, 1.0)], &mut Vec::new());
    run(&mut world, 30);
    assert_eq!(
        (world.unit(guard).unwrap().target(), world.unit(guard).unwrap().velocity()),
        (UnitId::NONE, Vec2::ZERO)
    );
}

#[test]
fn knock_back_dies_away_and_goes_as_far_at_any_frame_rate() {
    for rate in [20, 60, 240] {
        let mut world = World::default();
        let id = spawn_sized(&mut world, &[Vec2::ZERO], 8.0, 100.0)[0];
        world.impulse(id, Vec2::new(500.0, 0.0));
        watch(&mut world, &Map::of_rects(1, &[]), 1.0 / rate as f64, rate / 4);
        assert!((37.0..39.5).contains(&position(&world, id).x), "{}", position(&world, id));
        run(&mut world, 30);
        assert!((position(&world, id).x - 40.0).abs() < 0.01);
    }
}
