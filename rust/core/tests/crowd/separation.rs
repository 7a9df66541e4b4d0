//! Crowds separate, come to rest, and arrive.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::support::*;

fn crowd(spots: &[Vec2], strength: f32) -> (World, Vec<UnitId>) {
    let mut world = World::default();
    world.set_separation(strength);
    let ids = spawn(&mut world, &kinds()[0], spots);
    (world, ids)
}

/// The deepest overlap, as a part of the two radii.
fn deepest(world: &World) -> f32 {
    let units: Vec<_> = world.units().map(|unit| (unit.position(), unit.radius())).collect();
    let pairs = units.iter().enumerate().flat_map(|(at, a)| units[..at].iter().map(move |b| (a, b)));
    pairs.map(|(a, b)| 1.0 - a.0.distance(b.0) / (a.1 + b.1)).fold(0.0, f32::max)
}

/// How far each unit walks in half a second, back and forth included, least first.
fn unrest(world: &mut World) -> Vec<f32> {
    let mut walked = vec![0.0; world.len()];
    for _ in 0..30 {
        let before = positions(world);
        run(world, 1);
        walked.iter_mut().zip(before).zip(positions(world)).for_each(|((sum, from), to)| *sum += from.distance(to));
    }
    walked.sort_by(f32::total_cmp);
    walked
}

fn arrivals(batches: &[SignalBatch]) -> Vec<UnitId> {
    let reached = batches.iter().filter(|batch| batch.signal == Signal::DestinationReached);
    let mut ids: Vec<_> = reached.flat_map(|batch| &batch.ids).copied().collect();
    ids.sort();
    ids
}

#[test]
fn a_heap_on_one_spot_separates_and_comes_fully_to_rest() {
    for (count, spot) in [(2, Vec2::ZERO), (3, Vec2::splat(-1e4)), (40, Vec2::new(8.0, 24.0)), (300, Vec2::ZERO)] {
        let (mut world, _) = crowd(&vec![spot; count], 1.0);
        run(&mut world, 1200);
        assert!(deepest(&world) < 0.03, "{count}: {}", deepest(&world));
        assert_eq!(unrest(&mut world).pop(), Some(0.0), "{count}");
        assert!(positions(&world).iter().all(|at| at.distance(spot) < 16.0 * (count as f32).sqrt()), "{count}");
    }
}

#[test]
fn units_of_every_size_separate() {
    let (mut world, ids) = crowd(&scatter(&mut Rng::with_seed(2), 400, 500.0), 1.0);
    for (at, &id) in ids.iter().enumerate() {
        let radius = if at < 3 { 150.0 } else { [0.5, 2.0, 4.0, 7.0, 8.0, 11.0, 25.0][at % 7] };
        world.unit_mut(id).unwrap().set_radius(radius);
    }
    run(&mut world, 900);
    assert!(deepest(&world) < 0.03, "{}", deepest(&world));
}

#[test]
fn a_swarm_of_small_units_separates_beside_many_large_ones() {
    let mut rng = Rng::with_seed(5);
    let large = scatter(&mut rng, 100, 900.0).into_iter().map(|at| at + 2000.0);
    let (mut world, ids) = crowd(&large.chain(scatter(&mut rng, 900, 70.0)).collect::<Vec<_>>(), 1.0);
    for (at, &id) in ids.iter().enumerate() {
        world.unit_mut(id).unwrap().set_radius(if at < 100 { 32.0 } else { 2.0 });
    }
    run(&mut world, 600);
    assert!(deepest(&world) < 0.03, "{}", deepest(&world));
}

#[test]
fn a_pair_separates_wherever_it_lies_and_whatever_its_sizes() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let (at, radii) = (spot(&mut rng, 5000.0), [(); 2].map(|()| 2f32.powf(rng.f32() * 8.0)));
        let apart = Vec2::from_angle(rng.f32() * 7.0) * (radii[0] + radii[1]) * 0.98;
        let (mut world, ids) = crowd(&[at, at + apart, Vec2::splat(limits::MAGNITUDE)], 1.0);
        ids.iter().zip(radii).for_each(|(&id, radius)| world.unit_mut(id).unwrap().set_radius(radius));
        run(&mut world, 1);
        assert!(deepest(&world) < 0.002, "{radii:?} at {at}");
    }
}

#[test]
fn chasers_keep_their_room_and_do_not_jitter() {
    for strength in [0.3, 1.0] {
        let (mut world, ids) = crowd(&scatter(&mut Rng::with_seed(4), 1000, 500.0), strength);
        chase(&mut world, &ids, Vec2::ZERO);
        run(&mut world, 900);
        let mut reach: Vec<_> = positions(&world).into_iter().map(Vec2::length).collect();
        reach.sort_by(f32::total_cmp);
        // Packed edge to edge, half of them would lie within 188 px.
        assert!((120.0..200.0).contains(&reach[500]), "{strength}: {}", reach[500]);
        let walked = unrest(&mut world);
        // Unhindered, each would walk 50 px.
        assert!(walked[500] < 1.0 && walked[990] < 8.0, "{strength}: {} and {}", walked[500], walked[990]);
    }
}

#[test]
fn a_group_sent_to_one_point_gathers_round_it_and_reports_once() {
    for (count, strength, speed) in
        [(2, 1.0, 100.0), (7, 0.5, 30.0), (60, 1.0, 900.0), (60, 0.1, 100.0), (1000, 1.0, 100.0)]
    {
        let size = 10.0 * (count as f32).sqrt();
        let (mut world, ids) = crowd(&scatter(&mut Rng::with_seed(5), count, size), strength);
        let goal = Vec2::new(2.0 * size + 50.0, 30.0);
        for &id in &ids {
            world.unit_mut(id).unwrap().set_move_speed(speed);
            world.move_to(id, goal);
        }
        let batches = run(&mut world, 1200);
        assert_eq!(arrivals(&batches).len(), count, "{count} at {strength}");
        assert_eq!(arrivals(&batches), ids);
        let farthest = positions(&world).iter().map(|at| at.distance(goal)).fold(0.0, f32::max);
        assert!(farthest < 1.4 * size + 8.0, "{count} at {strength}: {farthest}");
    }
}

#[test]
fn units_that_meet_head_on_pass_each_other() {
    let spots = [Vec2::new(-50.0, 0.0), Vec2::new(50.0, 0.0)];
    let (mut world, ids) = crowd(&spots, 1.0);
    ids.iter().zip(spots).for_each(|(&id, spot)| world.move_to(id, -spot));
    assert_eq!(arrivals(&run(&mut world, 120)), ids);
    assert_eq!(positions(&world), spots.map(|spot| -spot));
}

#[test]
fn an_immovable_unit_is_walked_round_unless_it_stands_on_the_goal() {
    for (goal, nearest) in [(Vec2::new(100.0, 0.0), 0.0..=0.0), (Vec2::ZERO, 30.0..=38.0)] {
        let (mut world, ids) = crowd(&[Vec2::new(-100.0, 0.0), Vec2::ZERO], 1.0);
        world.unit_mut(ids[1]).unwrap().set_mass(f32::INFINITY);
        world.unit_mut(ids[1]).unwrap().set_radius(30.0);
        world.move_to(ids[0], goal);
        assert_eq!(arrivals(&run(&mut world, 300)), ids[..1]);
        assert!(nearest.contains(&positions(&world)[0].distance(goal)), "{:?}", positions(&world));
    }
}

#[test]
fn a_jam_at_a_wall_is_no_arrival() {
    let (mut world, ids) = crowd(&scatter(&mut Rng::with_seed(6), 100, 90.0), 1.0);
    world.set_obstacles(Obstacles::new(&[1], 1, Vec2::new(10.0, 1e4), Vec2::new(100.0, -5e3)).ok());
    ids.iter().for_each(|&id| world.move_to(id, Vec2::new(112.0, 0.0)));
    assert_eq!(arrivals(&run(&mut world, 300)), []);
}
