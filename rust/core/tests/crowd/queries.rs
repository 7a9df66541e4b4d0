//! Queries and engaging against brute force.

use fastrand::Rng;
use glam::{DVec2, Vec2};
use throng_core::*;

use crate::support::*;

/// Whole numbers, so that touching and ties come up, and are exact.
fn place(rng: &mut Rng, layout: u64) -> Vec2 {
    let near = spot(rng, 300.0).round();
    match layout % 6 {
        0 => near,
        1 => Vec2::new(-7.0, 3.0),
        2 => near + [Vec2::ZERO, Vec2::splat(-1e6), Vec2::new(4e6, 0.0)][rng.usize(..3)],
        3 if rng.u8(..20) == 0 => spot(rng, limits::MAGNITUDE),
        4 => Vec2::new(near.x * 20.0, 5.0),
        5 => (near / 100.0).round() * 100.0,
        _ => near,
    }
}

fn change(world: &mut World, rng: &mut Rng, ids: &mut Vec<UnitId>, kind: &Prefab, layout: u64) {
    let (id, at) = (ids[rng.usize(..ids.len())], place(rng, layout));
    match (rng.u8(..9), world.unit_mut(id)) {
        (0, Some(mut unit)) => unit.set_position(at),
        (1, Some(mut unit)) => unit.set_radius([0.0, 1.0, 5.0, 20.0, 20.0, 900.0][rng.usize(..6)]),
        (2, Some(mut unit)) => unit.set_team([1, 2, 31][rng.usize(..3)]),
        (3, Some(mut unit)) => unit.set_health(f32::from(rng.u8(..2))),
        (4, Some(mut unit)) => unit.set_velocity(spot(rng, 9.0).round() * 60.0),
        (5, _) if id.is_node() => world.detach_node(id),
        (5, _) => world.despawn(id),
        (6, _) => world.damage([(id, 1.0)], &mut Vec::new()),
        (7, _) => ids.push(world.attach_node(id, kind.kind.spec().clone(), &kind.unit, &kind.layers).unwrap()),
        _ => ids.extend(spawn(world, kind, &[at])),
    }
}

fn visible(world: &World, teams: u32) -> impl Iterator<Item = Unit<'_>> {
    world.units().filter(move |unit| unit.health() > 0.0 && unit.radius() > 0.0 && teams >> unit.team() & 1 != 0)
}

/// `gap` is the distance from a centre to the shape. Within rounding of touching, either answer is right.
fn assert_finds(world: &World, teams: u32, found: &[UnitId], gap: impl Fn(DVec2) -> f64, rounding: f64) {
    let within = |slack: f64| {
        let touching =
            visible(world, teams).filter(|unit| gap(unit.position().as_dvec2()) <= f64::from(unit.radius()) + slack);
        touching.map(Unit::id).collect::<std::collections::BTreeSet<_>>()
    };
    let set: std::collections::BTreeSet<_> = found.iter().copied().collect();
    assert!(set.len() == found.len() && set.is_superset(&within(-rounding)) && set.is_subset(&within(rounding)));
}

fn nearest(world: &World, point: Vec2, reach: f32, teams: u32, except: UnitId) -> UnitId {
    let ranked = visible(world, teams).map(|unit| (unit.position().distance_squared(point), unit.id()));
    let near = ranked.filter(|&(distance, id)| distance <= reach * reach && id != except);
    near.min_by_key(|&(distance, id)| (distance.to_bits(), id)).map_or(UnitId::NONE, |(_, id)| id)
}

fn ask(world: &mut World, rng: &mut Rng, layout: u64) {
    let (from, to, radius) = (place(rng, layout), place(rng, layout), [0.0, 5.0, 50.0, 1e7][rng.usize(..4)]);
    let (teams, mut found) = ([u32::MAX, 1, 6, 1 << 31][rng.usize(..4)], Vec::new());
    let (a, b) = (from.as_dvec2(), to.as_dvec2());
    match rng.u8(..4) {
        0 => {
            world.query_circle(from, radius, teams, &mut found);
            assert_finds(world, teams, &found, |centre| centre.distance(a) - f64::from(radius), 0.0);
            assert!(found.is_sorted());
        }
        1 => {
            world.query_rect(from, to, teams, &mut found);
            assert_finds(world, teams, &found, |centre| centre.distance(centre.clamp(a.min(b), a.max(b))), 0.0);
            assert!(found.is_sorted());
        }
        2 => {
            world.query_segment(from, to, radius, teams, &mut found);
            let along = |centre: DVec2| ((centre - a).dot(b - a) / a.distance_squared(b).max(1e-9)).clamp(0.0, 1.0);
            let gap = |centre: DVec2| centre.distance(a.lerp(b, along(centre))) - f64::from(radius);
            assert_finds(world, teams, &found, gap, 1e-14 * (1e3 + a.length() + b.length()));
            assert!(
                found.is_sorted_by_key(|&id| (world.unit(id).unwrap().position().as_dvec2().distance_squared(a), id))
            );
        }
        _ => {
            let (point, reach) = (from + spot(rng, 9.0).round(), if rng.bool() { radius } else { f32::INFINITY });
            assert_eq!(world.query_nearest(point, reach, teams), nearest(world, point, reach, teams, UnitId::NONE));
        }
    }
}

fn crowd(seed: u64, kind: &Prefab) -> (World, Rng, Vec<UnitId>) {
    let (mut world, mut rng) = (World::default(), Rng::with_seed(seed));
    let spots: Vec<_> = (0..[1, 20, 200, 700, 2500][seed as usize % 5]).map(|_| place(&mut rng, seed)).collect();
    let mut ids = spawn(&mut world, kind, &spots);
    (0..spots.len() / 2).for_each(|_| change(&mut world, &mut rng, &mut ids, kind, seed));
    (world, rng, ids)
}

#[test]
fn queries_match_brute_force_whatever_comes_between_them() {
    let [kind, ..] = kinds();
    for seed in 0..30 {
        let (mut world, mut rng, mut ids) = crowd(seed, &kind);
        for _ in 0..300 {
            match rng.u8(..100) {
                0 => drop(run(&mut world, 1)),
                1 if seed % 4 == 0 => world.clear(),
                count => (0..count % 6).for_each(|_| change(&mut world, &mut rng, &mut ids, &kind, seed)),
            }
            ask(&mut world, &mut rng, seed);
        }
    }
}

/// Many queries in a row share a ranking, which any change must end.
#[test]
fn runs_of_query_best_match_brute_force() {
    let [kind, ..] = kinds();
    for seed in 0..30 {
        let (mut world, mut rng, mut ids) = crowd(seed, &kind);
        for _ in 0..8 {
            for _ in 0..[1, ids.len()][rng.usize(..2)] {
                let (id, amount) =
                    (ids[rng.usize(..ids.len())], [-2.0, -0.0, 0.25, 0.5, f32::INFINITY][rng.usize(..5)]);
                match (rng.u8(..4), world.unit_mut(id)) {
                    (0, Some(mut unit)) => unit.set_data(&"gold".into(), amount),
                    (1, Some(mut unit)) => unit.set_health(1.0 + amount.abs()),
                    _ => {}
                }
            }
            change(&mut world, &mut rng, &mut ids, &kind, seed);
            world.damage(ids.iter().step_by(7).map(|&id| (id, -0.125)), &mut Vec::new());
            let by = [RankBy::Health, RankBy::Data("gold")][rng.usize(..2)];
            let lowest = rng.bool();
            for _ in 0..80 {
                let (centre, radius) = (place(&mut rng, seed), [0.0, 50.0, 200.0, 1e7][rng.usize(..4)]);
                let (teams, count) = ([u32::MAX, 1, 6][rng.usize(..3)], [1, 1, 3, 40][rng.usize(..4)]);
                let (mut want, mut found) = (Vec::new(), Vec::new());
                world.query_circle(centre, radius, teams, &mut want);
                let value = |&id: &UnitId| {
                    let unit = world.unit(id).unwrap();
                    let value = if by == RankBy::Health { unit.health() } else { unit.data("gold") };
                    if lowest { value } else { -value }
                };
                want.sort_by(|a, b| value(a).partial_cmp(&value(b)).unwrap());
                want.truncate(count);
                world.query_best(centre, radius, teams, Ranking { by, count, lowest }, &mut found);
                assert_eq!(found, want, "seed {seed}");
            }
        }
    }
}

#[test]
fn engaged_units_choose_the_nearest_enemy() {
    let [kind, ..] = kinds();
    for seed in 0..30 {
        let (mut world, mut rng, mut ids) = crowd(seed, &kind);
        let order = |id: UnitId| ([1, 6, u32::MAX][id.0 as usize % 3], [f32::INFINITY, 30.0][id.0 as usize % 2]);
        for _ in 0..3 {
            (0..20).for_each(|_| change(&mut world, &mut rng, &mut ids, &kind, seed));
            ids.iter().for_each(|&id| world.engage(id, order(id).0, order(id).1));
            let enemy = |unit: Unit| match unit.health() > 0.0 && !unit.id().is_node() {
                true => nearest(&world, unit.position(), order(unit.id()).1, order(unit.id()).0, unit.id()),
                false => UnitId::NONE,
            };
            let want: Vec<_> = world.units().map(enemy).collect();
            run(&mut world, 1);
            assert!(world.units().map(Unit::target).eq(want), "seed {seed}");
        }
    }
}
