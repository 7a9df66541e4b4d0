//! A seeded game that uses everything, and writes down all that it can see.

use std::fmt::Write;

use fastrand::Rng;
use glam::{Vec2, Vec4};
use throng_core::*;

use crate::fighting::fighter;
use crate::support::*;

fn burn(seconds: f32) -> EffectSpec {
    let tint = Vec4::splat(0.5);
    EffectSpec { seconds: seconds.into(), speed_factor: 0.5, damage_per_second: 1.0, tint, ..EffectSpec::named("burn") }
}

#[derive(Clone)]
pub struct Game {
    rng: Rng,
    pub kinds: [Prefab; 5],
    /// The most units spawned at once.
    wave: usize,
    pub max_threads: usize,
}

impl Game {
    pub fn new(seed: u64, wave: usize) -> Self {
        let [plain, layered, coin] = kinds();
        let attack =
            AttackSpec { cooldown: 0.1, projectile: Some(4), effect: Some(burn(0.3)), ..AttackSpec::default() };
        let spikes = ContactSpec { teams: 0b10, damage: 0.1, interval: 0.2, ..ContactSpec::default() };
        let missile = ContactSpec {
            teams: 0b101,
            knockback: 50.0,
            max_hits: 3,
            on_wall: [OnWall::Bounce, OnWall::Die][seed as usize % 2],
            turn_rate: 3.0,
            rotate_to_velocity: true,
            ..spikes.clone()
        };
        let mut archer = fighter(3, Some(attack), Some(spikes));
        archer.unit.set_attack_range(40.0);
        let kinds = [plain, layered, coin, archer, fighter(4, None, Some(missile))];
        Self { rng: Rng::with_seed(seed), kinds, wave, max_threads: 1 }
    }

    fn reach(&self) -> f32 {
        (self.wave as f32).sqrt() * 15.0
    }

    /// A world with the scene's own settings and no units.
    pub fn scene(&self) -> World {
        let mut world = World::default();
        let solid: Vec<u8> = (0..400).map(|cell| u8::from(cell % 7 == 0)).collect();
        world.set_obstacles(
            Obstacles::new(&solid, 20, Vec2::splat(self.reach() / 10.0), Vec2::splat(-self.reach())).ok(),
        );
        world.set_separation(0.8);
        world
    }

    pub fn populate(&mut self, world: &mut World) {
        for kind in 0..4 {
            let spots = scatter(&mut self.rng.clone(), self.wave, self.reach());
            spawn(world, &self.kinds[kind], &spots);
            (0..8).for_each(|_| self.act(world));
        }
    }

    fn act(&mut self, world: &mut World) {
        let reach = self.reach();
        let rng = &mut self.rng;
        let (at, mut ids, amount) = (spot(rng, reach), Vec::new(), rng.f32());
        world.query_circle(spot(rng, reach), reach * rng.f32(), u32::MAX, &mut ids);
        let mut each =
            |write: &dyn Fn(&mut UnitMut)| ids.iter().for_each(|&id| write(&mut world.unit_mut(id).unwrap()));
        let hurt = |unit: &UnitMut| unit.read().kind().state("hurt");
        match rng.u8(..21) {
            0 => each(&|unit| unit.set_velocity(at)),
            1 => each(&|unit| unit.set_team((unit.read().id().0 % 3) as u8)),
            2 => each(&|unit| unit.set_radius([0.0, 3.0, 8.0, 8.0, 10.0, 30.0][(unit.read().id().0 % 6) as usize])),
            3 => each(&|unit| unit.set_mass([0.0, 1.0, 5.0, f32::INFINITY][(amount * 3.5) as usize])),
            4 => each(&|unit| unit.set_attack_range(amount * 30.0)),
            5 => each(&|unit| unit.set_lifetime(f64::from(amount))),
            6 => each(&|unit| unit.set_corpse_time(f64::from(amount) / 4.0)),
            7 => each(&|unit| hurt(unit).map_or((), |state| unit.hold(state, f64::from(amount)))),
            8 => each(&|unit| hurt(unit).map_or((), |state| unit.trigger(state))),
            9 => each(&|unit| {
                unit.flash(0.1);
                unit.set_tint(Vec4::splat(amount));
                unit.set_rotation(amount);
                unit.set_scale(at);
                unit.set_tag(i64::MIN);
                unit.set_data(&"xp".into(), amount);
                unit.set_contact_damage(amount);
                unit.set_visible(amount > 0.5);
            }),
            10 if amount < 0.3 => world.apply_effect(&ids, &burn(amount)),
            10 => each(&|unit| unit.set_speed_scale(amount * 4.0 - 1.0)),
            11 => each(&|unit| if amount > 0.5 { unit.set_flip_h(true) } else { unit.play("hurt") }),
            12 => world.damage(ids.iter().map(|&id| (id, amount)), &mut Vec::new()),
            13 => ids.iter().for_each(|&id| world.push(id, at, 40.0)),
            14 => world.chase(ids, rng.u64(1..4)),
            15 => ids.iter().for_each(|&id| world.move_to(id, at)),
            16 => ids.iter().for_each(|&id| world.stop(id)),
            17 | 18 => ids
                .iter()
                .for_each(|&id| world.engage(id, 1 << (id.0 % 2), [50.0, f32::INFINITY][(id.0 % 3 % 2) as usize])),
            19 => ids.iter().filter(|_| rng.f32() < amount).for_each(|&id| world.despawn(id)),
            _ => drop(spawn(world, &self.kinds[rng.u64(..5) as usize], &scatter(rng, self.wave / 3, reach))),
        }
    }

    /// Acts, and steps up to the point at which handlers run.
    pub fn begin_turn(&mut self, world: &mut World, report: &mut Report) {
        (0..2).for_each(|_| self.act(world));
        let (position, seconds) =
            (spot(&mut self.rng, 50.0), [STEP, STEP, 0.1, 0.0, -STEP, 0.31][self.rng.u64(..6) as usize]);
        world.locate_chase_targets(|key| {
            if key == 3 { ChaseTarget::Gone } else { ChaseTarget::At { position, unit: UnitId::NONE } }
        });
        world.step(&Step { max_threads: self.max_threads, ..Step::of(seconds) }, report);
        world.fire_projectiles(|key| self.kinds.get(key as usize)).unwrap();
        self.act(world);
    }

    /// Plays on, and gives a digest of each turn's signals and units.
    pub fn play(&mut self, world: &mut World, turns: usize) -> Vec<(u32, u32)> {
        let mut report = Report::default();
        let turn = |_| {
            self.begin_turn(world, &mut report);
            world.end_step();
            let mut seen = format!("{:?}", (report.batches(), &report.hits));
            // Read apart from the snapshot, which would not show what it fails to carry.
            for unit in world.units().step_by(1 + self.wave / 100) {
                let heads = (unit.layer_record(0), unit.layer_record(1));
                let record = unit.record();
                write!(seen, "{:?}", (unit.id(), unit.position(), unit.can_move(), unit.is_flashing(), record, heads))
                    .unwrap();
            }
            (crc32fast::hash(seen.as_bytes()), crc32fast::hash(&save(world)[24..]))
        };
        (0..turns).map(turn).collect()
    }
}
