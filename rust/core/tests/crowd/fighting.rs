//! Hits, their order and deaths, against a model that tries every pair.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{DVec2, Vec2};
use throng_core::*;

use crate::support::*;

pub fn fighter(key: u64, attack: Option<AttackSpec>, contact: Option<ContactSpec>) -> Prefab {
    let controller = Some(ControllerSpec { attack, contact, ..ControllerSpec::default() });
    let spec = KindSpec { layers: vec![layer("Body", &CLIPS, 4)], controller, ..KindSpec::default() };
    Prefab::new(key, Kind::new(spec).unwrap())
}

/// A unit as a step finds it.
struct Body {
    id: UnitId,
    start: DVec2,
    velocity: Vec2,
    radius: f64,
    team: u8,
    health: f32,
    contact: Option<ContactSpec>,
}

#[derive(Default)]
struct Model {
    now: Ticks,
    last_hit: BTreeMap<(UnitId, UnitId), Ticks>,
    hits_made: BTreeMap<UnitId, u32>,
}

type Hit = (UnitId, UnitId, f32);

/// When two bodies first touch, found by bisection up to their closest approach, and how far apart they then are.
fn meeting(a: &Body, b: &Body, seconds: f64) -> Option<(f64, f64)> {
    let end = |body: &Body| (body.start.as_vec2() + body.velocity * seconds as f32).as_dvec2();
    let from = b.start - a.start;
    let motion = end(b) - end(a) - from;
    let distance = |time: f64| (from + motion * time).length();
    let closest =
        if motion == DVec2::ZERO { 0.0 } else { (-from.dot(motion) / motion.length_squared()).clamp(0.0, 1.0) };
    let reach = a.radius + b.radius;
    if distance(0.0) <= reach {
        return Some((0.0, distance(0.0)));
    }
    let mut span = (distance(closest) <= reach).then_some([0.0, closest])?;
    for _ in 0..60 {
        let middle = (span[0] + span[1]) / 2.0;
        span[usize::from(distance(middle) <= reach)] = middle;
    }
    Some((span[1], reach))
}

impl Model {
    /// The hits of the next step, and the units that die in it.
    fn predict(&mut self, world: &World, seconds: f64) -> (Vec<Hit>, Vec<UnitId>) {
        let body = |unit: Unit| Body {
            id: unit.id(),
            start: unit.position().as_dvec2(),
            velocity: unit.velocity(),
            radius: unit.radius().into(),
            team: unit.team(),
            health: unit.health(),
            contact: unit.kind().contact().cloned(),
        };
        let bodies: Vec<Body> = world.units().map(body).filter(|body| body.health > 0.0).collect();
        self.now += ticks(seconds);
        let mut hits = Vec::new();
        for source in &bodies {
            let Some(contact) = &source.contact else { continue };
            let may_hit = |victim: &&Body| {
                let last = self.last_hit.get(&(source.id, victim.id));
                let is_due = last.is_none_or(|&last| throng_core::seconds(self.now - last) >= contact.interval);
                is_due && victim.id != source.id && victim.radius > 0.0 && contact.teams >> victim.team & 1 != 0
            };
            let meet = |victim: &Body| Some((meeting(source, victim, seconds)?, victim.id));
            let mut met: Vec<_> = bodies.iter().filter(may_hit).filter_map(meet).collect();
            met.sort_by(|a, b| a.partial_cmp(b).unwrap());
            for (_, victim) in met {
                let made = self.hits_made.entry(source.id).or_default();
                if contact.max_hits == 0 || *made < contact.max_hits {
                    *made += 1;
                    self.last_hit.insert((source.id, victim), self.now);
                    hits.push((source.id, victim, contact.damage));
                }
            }
        }
        let dies = |body: &&Body| {
            let taken: f32 = hits.iter().filter(|hit| hit.1 == body.id).map(|hit| hit.2).sum();
            let limit = body.contact.as_ref().map(|contact| contact.max_hits).filter(|&limit| limit > 0);
            taken >= body.health || limit.is_some() && self.hits_made.get(&body.id).copied() == limit
        };
        let deaths = bodies.iter().filter(dies).map(|body| body.id).collect();
        (hits, deaths)
    }
}

#[test]
fn hits_their_order_and_deaths_equal_a_model_that_tries_every_pair() {
    let mut totals = (0, 0);
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let mut contact = || ContactSpec {
            teams: rng.u32(1..16),
            damage: [0.0, 1.0, 2.0, -1.0][rng.usize(..4)],
            interval: [0.0, 0.125, f64::INFINITY][rng.usize(..3)],
            max_hits: [0, 1, 3][rng.usize(..3)],
            ..ContactSpec::default()
        };
        let kinds: Vec<Prefab> = (0..5).map(|key| fighter(key, None, (key > 0).then(&mut contact))).collect();
        let mut world = World::default();
        let mut model = Model::default();
        let mut report = Report::default();
        // The last seeds have enough sources for a second thread.
        let (wave, steps, reach) = if seed < 22 { (8, 30, 150.0) } else { (300, 3, 1500.0) };
        for step in 0..steps {
            for kind in kinds.iter().filter(|_| step % 3 == 0) {
                for id in spawn(&mut world, kind, &scatter(&mut rng, wave, reach)) {
                    let mut unit = world.unit_mut(id).unwrap();
                    unit.set_velocity(spot(&mut rng, 1.0) * [0.0, 60.0, 600.0, 30_000.0][rng.usize(..4)]);
                    unit.set_radius([0.0, 1.0, 8.0, 8.0, 45.0][rng.usize(..5)]);
                    unit.set_team(rng.u8(..4));
                    unit.set_health(rng.u8(1..5).into());
                    unit.set_corpse_time(0.0);
                }
            }
            let seconds = [1.0 / 64.0, 1.0 / 16.0][rng.usize(..2)];
            let (hits, deaths) = model.predict(&world, seconds);
            world.step(&Step { max_threads: 1 + step % 4, ..Step::of(seconds) }, &mut report);
            world.end_step();
            let HitReport { sources, targets, amounts } = &report.hits;
            let reported: Vec<Hit> = (0..sources.len()).map(|at| (sources[at], targets[at], amounts[at])).collect();
            assert_eq!(reported, hits, "seed {seed}, step {step}");
            let is_death = |batch: &&SignalBatch| batch.signal == Signal::StateEntered && &*batch.name == "death";
            let died = report.batches().iter().find(is_death).map_or(&[][..], |batch| &batch.ids);
            assert_eq!(died, deaths, "seed {seed}, step {step}");
            totals = (totals.0 + hits.len(), totals.1 + deaths.len());
        }
    }
    assert!(totals.0 > 5000 && totals.1 > 1000, "{totals:?}");
}

fn nearest(world: &World, point: Vec2, among: &[UnitId]) -> UnitId {
    let rank = |&id: &UnitId| (point.distance_squared(world.unit(id).unwrap().position()).to_bits(), id);
    among.iter().map(rank).min().unwrap().1
}

#[test]
fn a_homing_unit_turns_to_the_nearest_victim_however_far() {
    let contact = ContactSpec { teams: 0b110, damage: 0.0, interval: 0.0, turn_rate: 1e3, ..ContactSpec::default() };
    for (seed, count) in [3, 40, 2000].into_iter().enumerate() {
        let mut rng = Rng::with_seed(seed as u64);
        let mut world = World::default();
        let victims = spawn(&mut world, &kinds()[0], &scatter(&mut rng, count, 600.0));
        for &id in &victims {
            let mut unit = world.unit_mut(id).unwrap();
            unit.set_team(rng.u8(1..3));
            unit.set_radius([2.0, 8.0, 8.0, 30.0][rng.usize(..4)]);
        }
        let mut shots = vec![UnitId::NONE; 500];
        let missile = fighter(9, None, Some(contact.clone()));
        world.fire(&missile, &scatter(&mut rng, 500, 1200.0), std::iter::repeat(Vec2::X), &mut shots).unwrap();
        run(&mut world, 1);
        for shot in shots.iter().map(|&id| world.unit(id).unwrap()) {
            let target = world.unit(nearest(&world, shot.position(), &victims)).unwrap();
            assert!(shot.velocity().abs_diff_eq((target.position() - shot.position()).normalize(), 1e-4));
        }
    }
}

#[test]
fn a_piercing_shot_turns_to_the_nearest_moving_victim_that_it_has_yet_to_hit() {
    let contact = ContactSpec { teams: 0b110, damage: 0.0, turn_rate: 1e3, ..ContactSpec::default() };
    for (count, reach, radii) in
        [(20, 60.0, [8.0; 3]), (900, 400.0, [2.0, 8.0, 30.0]), (13_500, 1500.0, [7.0, 8.0, 9.0])]
    {
        let mut rng = Rng::with_seed(count as u64);
        let mut world = World::default();
        world.set_separation(0.05);
        let victims = spawn(&mut world, &kinds()[0], &scatter(&mut rng, count, reach));
        for &id in &victims {
            let mut unit = world.unit_mut(id).unwrap();
            unit.set_team(rng.u8(1..3));
            unit.set_radius(radii[rng.usize(..3)]);
            unit.set_velocity(spot(&mut rng, 180.0));
        }
        let mut missile = fighter(9, None, Some(contact.clone()));
        (missile.unit.values.mass, missile.unit.values.radius) = (0.0, 1.0);
        let mut shots = [UnitId::NONE; 60];
        world.fire(&missile, &scatter(&mut rng, 60, reach), scatter(&mut rng, 60, 400.0), &mut shots).unwrap();
        let (mut report, mut hit) = (Report::default(), BTreeMap::<UnitId, Vec<UnitId>>::new());
        for step in 0..8 {
            world.step(&Step { max_threads: 2, ..Step::of(STEP) }, &mut report);
            world.end_step();
            for (&source, &target) in report.hits.sources.iter().zip(&report.hits.targets) {
                hit.entry(source).or_default().push(target);
            }
            for shot in shots.map(|id| world.unit(id).unwrap()) {
                let hit = hit.entry(shot.id()).or_default();
                let left: Vec<UnitId> = victims.iter().copied().filter(|id| !hit.contains(id)).collect();
                let way = world.unit(nearest(&world, shot.position(), &left)).unwrap().position() - shot.position();
                assert!(shot.velocity().normalize().abs_diff_eq(way.normalize(), 1e-4), "{count}, step {step}");
            }
        }
        assert!(hit.values().map(Vec::len).sum::<usize>() > 60);
    }
}

#[test]
fn an_army_far_from_its_enemies_engages_exactly_the_nearest() {
    type Shape = fn(&mut Rng) -> Vec2;
    let shapes: [Shape; 5] = [
        |rng| Vec2::from_angle(rng.f32() * std::f32::consts::TAU) * (3000.0 + rng.f32() * 30.0),
        |rng| Vec2::new(5000.0, 300.0) + spot(rng, 400.0),
        |rng| Vec2::new(1e7, 0.0) + spot(rng, 50.0).round(),
        |rng| (spot(rng, 4.0).round() * 700.0).max(Vec2::splat(-1400.0)),
        |_| Vec2::splat(900.0),
    ];
    for (seed, shape) in shapes.into_iter().enumerate() {
        let mut rng = Rng::with_seed(seed as u64);
        let mut world = World::default();
        let spots: Vec<Vec2> = scatter(&mut rng, 1200, 500.0).into_iter().map(Vec2::round).collect();
        let army = spawn(&mut world, &kinds()[0], &spots);
        let enemies = spawn(&mut world, &kinds()[1], &(0..1500).map(|_| shape(&mut rng)).collect::<Vec<_>>());
        enemies.iter().for_each(|&id| world.unit_mut(id).unwrap().set_team(1));
        army.iter().for_each(|&id| world.engage(id, 0b10, f32::INFINITY));
        for _ in 0..2 {
            let position = |id| world.unit(id).unwrap().position();
            let want: Vec<UnitId> = army.iter().map(|&id| nearest(&world, position(id), &enemies)).collect();
            run(&mut world, 1);
            assert!(army.iter().map(|&id| world.unit(id).unwrap().target()).eq(want), "shape {seed}");
        }
    }
}

/// With a second thread and separation, the victims' grids are built before anyone has moved.
#[test]
fn threads_change_no_hit_or_turn_in_a_horde_that_burns_and_changes_speed() {
    let play = |max_threads| {
        let mut rng = Rng::with_seed(3);
        let mut world = World::default();
        let horde = spawn(&mut world, &kinds()[0], &scatter(&mut rng, 18_000, 2500.0));
        for &id in &horde {
            let mut unit = world.unit_mut(id).unwrap();
            unit.set_team(rng.u8(1..3));
            unit.set_health(1.0 + rng.f32() * 9.0);
            unit.set_velocity(spot(&mut rng, 200.0));
            unit.set_lifetime(if rng.u8(..4) == 0 { rng.f64() * 0.2 } else { f64::INFINITY });
        }
        world.set_separation(0.05);
        let effect = Some(EffectSpec { damage_per_second: 100.0, ..EffectSpec::named("burn") });
        let contact =
            ContactSpec { teams: 0b110, turn_rate: 9.0, rotate_to_velocity: true, effect, ..ContactSpec::default() };
        let mut missile = fighter(9, None, Some(contact));
        missile.unit.values.mass = 0.0;
        let spots = scatter(&mut rng, 600, 2600.0);
        world.fire(&missile, &spots, scatter(&mut rng, 600, 500.0), &mut [UnitId::NONE; 600]).unwrap();
        let mut report = Report::default();
        let mut hits = Vec::new();
        for step in 0..12 {
            for &id in horde.iter().step_by(20).filter(|_| step == 8) {
                if let Some(mut unit) = world.unit_mut(id) {
                    unit.set_velocity(Vec2::splat(9000.0));
                }
            }
            world.step(&Step { max_threads, ..Step::of(STEP) }, &mut report);
            world.end_step();
            hits.push(report.hits.clone());
        }
        (hits, save(&world))
    };
    let alone = play(1);
    assert!(alone.0.iter().all(|hits| hits.sources.len() > 10));
    assert!(alone == play(2));
}
