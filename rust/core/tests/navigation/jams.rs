//! Hordes keep their size, jams drain, and units that cannot move are walked round.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::halls::halls;
use crate::maps::*;
use crate::support::*;

fn separating() -> World {
    let mut world = World::default();
    world.set_separation(0.8);
    world
}

#[test]
fn a_horde_keeps_its_size_however_it_is_steered() {
    let near_goal = |steer: &dyn Fn(&mut World, UnitId)| {
        let mut world = separating();
        let ids = spawn_sized(&mut world, &block(Vec2::new(-320.0, -300.0), 40, 1500, 16.0), 7.0, 70.0);
        for _ in 0..900 {
            ids.iter().for_each(|&id| steer(&mut world, id));
            run(&mut world, 1);
        }
        world.units().filter(|unit| unit.position().length() < 100.0).count()
    };
    let chasing = near_goal(&|world, id| chase(world, &[id], Vec2::ZERO));
    let others = [
        near_goal(&|world, id| world.move_to(id, Vec2::ZERO)),
        near_goal(&|world, id| world.move_to(id, position(world, id).move_towards(Vec2::ZERO, 48.0))),
        near_goal(&|world, id| {
            let velocity = position(world, id).normalize_or_zero() * -70.0;
            world.unit_mut(id).unwrap().set_velocity(velocity);
        }),
    ];
    assert!(chasing < 300 && others.iter().all(|&count| count < chasing * 5 / 4), "{chasing} and {others:?}");
}

#[test]
fn units_whose_paths_cross_are_reported_on_their_own_slots_and_end_there() {
    let mut world = separating();
    let ids = spawn_sized(&mut world, &block(Vec2::ZERO, 20, 400, 20.0), 7.0, 60.0);
    let slots: Vec<_> = block(Vec2::new(800.0, 0.0), 20, 400, 20.0).into_iter().rev().collect();
    ids.iter().zip(&slots).for_each(|(&id, &slot)| world.move_to(id, slot));
    let mut arrived = 0;
    for _ in 0..3600 {
        for id in reported(&run(&mut world, 1), Signal::DestinationReached) {
            assert_eq!(position(&world, id), slots[ids.binary_search(&id).unwrap()]);
            arrived += 1;
        }
    }
    let worst = positions(&world).iter().zip(&slots).map(|(at, &slot)| at.distance(slot)).fold(0.0, f32::max);
    assert!(arrived == 400 && worst < 0.1, "{arrived} arrived, and one is {worst} off");
}

#[test]
fn a_wave_gets_through_a_winding_lane() {
    let map = Map::of_rects(128, &[[0, 48, 128, 1], [0, 64, 100, 2], [28, 80, 100, 2], [0, 96, 128, 1]]);
    let way = [(30.0, 900.0), (1800.0, 900.0), (1800.0, 1170.0), (200.0, 1170.0), (200.0, 1420.0), (2000.0, 1420.0)]
        .map(Vec2::from);
    for (by_lane, finds_way) in [(false, false), (false, true), (true, true)] {
        let mut world = map.world();
        world.set_pathfinding_enabled(finds_way).unwrap();
        world.set_separation(0.8);
        for step in 0..253 * 60 {
            if step > 2280 && world.is_empty() {
                break;
            }
            if step % 10 == 0 && step < 2280 {
                let ids = spawn_sized(&mut world, &block(Vec2::new(30.0, 820.0), 2, 22, 16.0), 7.0, 110.0);
                match by_lane {
                    true => world.follow_lane(&ids, &way, 100.0),
                    false => ids.iter().for_each(|&id| world.move_to(id, way[1])),
                }
            }
            for id in reported(&run(&mut world, 1), Signal::DestinationReached) {
                let next = world.unit(id).unwrap().tag() + 1;
                world.unit_mut(id).unwrap().set_tag(next);
                match way.get(next as usize + 1).filter(|_| !by_lane) {
                    Some(&point) => world.move_to(id, point),
                    None => world.despawn(id),
                }
            }
        }
        assert!(
            world.is_empty(),
            "by lane {by_lane}, pathfinding {finds_way}: {} are left, such as at {}",
            world.len(),
            positions(&world)[0]
        );
    }
}

#[test]
fn a_jam_at_a_door_drains() {
    for (door, radius, strength, chases) in
        [(1, 8.0, 1.0, true), (1, 7.0, 0.5, false), (2, 7.0, 1.0, true), (2, 14.0, 1.0, false), (1, 5.0, 1.0, true)]
    {
        let map = halls(2, door);
        let mut world = map.world();
        world.set_separation(strength);
        let ids = spawn_sized(&mut world, &block(Vec2::new(60.0, 100.0), 12, 150, 30.0), radius, 100.0);
        let goal = Vec2::new(1100.0, 300.0);
        match chases {
            true => chase(&mut world, &ids, goal),
            false => ids.iter().for_each(|&id| world.move_to(id, goal)),
        }
        watch(&mut world, &map, STEP, 110 * 60);
        let behind = world.units().filter(|unit| unit.position().x < 608.0).count();
        assert_eq!(behind, 0, "door {door}, radius {radius}, chasing {chases}");
    }
}

#[test]
fn two_crowds_pass_each_other_in_a_corridor() {
    let map = Map::of_rects(80, &[[30, 0, 12, 39], [30, 41, 12, 39]]);
    let mut world = map.world();
    world.set_separation(1.0);
    for (from, to) in [(250.0, 1000.0), (800.0, 150.0)] {
        let ids = spawn_sized(&mut world, &block(Vec2::new(from, 570.0), 8, 64, 18.0), 7.0, 100.0);
        world.move_group(&ids, Vec2::new(to, 640.0), 0.0);
    }
    assert_eq!(watch(&mut world, &map, STEP, 60 * 60).iter().filter(|trip| trip.has_arrived).count(), 128);
}

#[test]
fn a_walker_goes_round_a_line_of_immovable_units() {
    for (count, radius, offset, chases) in [
        (3, 8.0, 0.0, false),
        (3, 8.0, 8.0, true),
        (3, 30.0, 29.0, false),
        (9, 12.0, -5.0, true),
        (2, 20.0, 20.0, false),
    ] {
        let mut world = separating();
        let line = block(Vec2::new(0.0, -2.0 * radius * (count / 2) as f32), 1, count, 2.0 * radius);
        for id in spawn_sized(&mut world, &line, radius, 0.0) {
            world.unit_mut(id).unwrap().set_mass(f32::INFINITY);
        }
        let id = spawn_sized(&mut world, &[Vec2::new(-100.0, -offset)], 8.0, 100.0)[0];
        let goal = Vec2::new(200.0, -offset);
        if chases {
            chase(&mut world, &[id], goal)
        } else {
            world.move_to(id, goal)
        }
        run(&mut world, 600);
        assert!(position(&world, id).distance(goal) < 0.01, "{count} of {radius}: {}", position(&world, id));
    }
}

#[test]
fn archers_hold_their_range_before_a_melee_horde() {
    let mut rng = Rng::with_seed(1);
    let mut world = separating();
    let spots: Vec<_> =
        (0..2000).map(|_| Vec2::from_angle(rng.f32() * std::f32::consts::TAU) * (300.0 + 400.0 * rng.f32())).collect();
    let archers = spawn_sized(&mut world, &spots[..600], 7.0, 70.0);
    let melee = spawn_sized(&mut world, &spots[600..], 7.0, 50.0);
    for (ids, range) in [(&archers, 140.0), (&melee, 8.0)] {
        ids.iter().for_each(|&id| world.unit_mut(id).unwrap().set_attack_range(range));
        chase(&mut world, ids, Vec2::ZERO);
    }
    run(&mut world, 1800);
    let nearest = archers.iter().map(|&id| position(&world, id).length()).fold(f32::MAX, f32::min);
    assert!(nearest > 120.0, "{nearest}");
}

#[test]
fn a_horde_flows_round_a_unit_that_cannot_move() {
    let mut world = separating();
    let ids = spawn_sized(&mut world, &block(Vec2::ZERO, 10, 200, 16.0), 7.0, 100.0);
    chase(&mut world, &ids, Vec2::new(80.0, 2000.0));
    let mut frozen = world.unit_mut(ids[195]).unwrap();
    frozen.hold(frozen.read().kind().state("attack").unwrap(), 10.0);
    let start = position(&world, ids[195]);
    run(&mut world, 330);
    assert!(position(&world, ids[195]).distance(start) < 7.0, "{}", position(&world, ids[195]).distance(start));
    assert_eq!(world.units().filter(|unit| unit.position().y < start.y + 10.0).count(), 1);
}

#[test]
fn units_separate_only_from_their_own_layer() {
    let mut world = separating();
    let ids = spawn_sized(&mut world, &[Vec2::ZERO, Vec2::X, Vec2::X * 2.0], 8.0, 100.0);
    ids[1..].iter().for_each(|&id| world.unit_mut(id).unwrap().set_separation_layer(31));
    run(&mut world, 60);
    let at = positions(&world);
    assert!(at[0] == Vec2::ZERO && (at[1].distance(at[2]) - 16.0).abs() < 0.1, "{at:?}");
}

#[test]
fn a_blocked_horde_is_idle_without_flicker_and_walks_again() {
    let mut world = separating();
    let ids = spawn_sized(&mut world, &block(Vec2::ZERO, 20, 400, 16.0), 7.0, 70.0);
    ids.iter().for_each(|&id| world.unit_mut(id).unwrap().set_idle_when_blocked(true));
    chase(&mut world, &ids, Vec2::splat(150.0));
    run(&mut world, 900);
    let in_state = |world: &World, state: &str| world.units().filter(|unit| &**unit.state().unwrap() == state).count();
    let changes = reported(&run(&mut world, 120), Signal::StateEntered).len();
    assert!(in_state(&world, "idle") >= 395 && changes <= 8, "{} idle, {changes} changes", in_state(&world, "idle"));
    chase(&mut world, &ids, Vec2::splat(5000.0));
    run(&mut world, 150);
    assert_eq!(in_state(&world, "move"), 400);
}
