//! Velocities that are written in bulk do what they do when written one by one.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::play::Game;
use crate::support::*;

/// Kinds that turn in each way there is: by flipping, by their clips' directions, and not at all.
fn turning_kinds() -> [Prefab; 3] {
    let plain = ["idle", "walk", "attack", "death", "hurt"];
    let mirrored = LayerSpec { faces_left: true, ..layer("Mirrored", &plain, 3) };
    let fixed = LayerSpec { can_flip: false, ..layer("Fixed", &plain, 2) };
    [
        prefab(0, vec![layer("Body", &plain, 4), mirrored, fixed], Some(&["hurt"])),
        prefab(1, vec![layer("Body", &CLIPS, 3), layer("Sword", &plain, 2)], Some(&["hurt"])),
        prefab(2, vec![layer("Coin", &["default"], 5)], None),
    ]
}

/// Every unit or few, in listed or random order, with ids that are stale, repeated or nobody's.
fn choose_ids(rng: &mut Rng, world: &World, earlier: &[UnitId]) -> Vec<UnitId> {
    let share = [1.0, 1.0, 0.5, 0.02][rng.usize(..4)];
    let odd = [UnitId::NONE, UnitId(-1), UnitId(i64::MAX), UnitId(1 << 52 | 1 << 24)];
    let all = world.units().map(Unit::id).chain(earlier.iter().copied().step_by(7)).chain(odd);
    let mut ids: Vec<UnitId> = all.filter(|_| rng.f32() < share).collect();
    if rng.bool() {
        rng.shuffle(&mut ids);
    }
    ids
}

fn play(seed: u64, wave: usize, in_bulk: bool) -> Vec<(Vec<SignalBatch>, Vec<u8>)> {
    let mut rng = Rng::with_seed(seed);
    let mut game = Game::new(seed, wave);
    game.kinds[..3].clone_from_slice(&turning_kinds());
    let mut world = World::default();
    game.populate(&mut world);
    let mut report = Report::default();
    let mut ids = Vec::new();
    let turn = |turn| {
        // Every third write comes from a handler, while despawned units can still be read.
        game.begin_turn(&mut world, &mut report);
        if turn % 3 != 0 {
            world.end_step();
        }
        ids = choose_ids(&mut rng, &world, &ids);
        let velocities: Vec<Vec2> =
            ids.iter().map(|_| spot(&mut rng, 1.0) * [0.0, 0.02, 40.0, 40.0][rng.usize(..4)]).collect();
        if in_bulk {
            world.set_velocities(&ids, &velocities, |velocity| velocity);
        } else {
            for (&id, &velocity) in ids.iter().zip(&velocities) {
                if let Some(mut unit) = world.unit_mut(id) {
                    unit.set_velocity(velocity);
                }
            }
        }
        world.end_step();
        if turn % 4 == 0 {
            let bytes = save(&world);
            load(&mut world, &bytes, &game.kinds).unwrap();
        }
        (run(&mut world, 1), save(&world))
    };
    (0..20).map(turn).collect()
}

#[test]
fn bulk_writes_equal_single_writes() {
    for (seed, wave) in (0..40).map(|seed| (seed, 90)).chain([(100, 4200)]) {
        assert!(play(seed, wave, true) == play(seed, wave, false), "seed {seed}");
    }
}
