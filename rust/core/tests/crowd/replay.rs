//! Play is the same at any thread count, and after a load.

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

use crate::play::Game;
use crate::support::*;

#[test]
fn threads_change_nothing() {
    let play = |max_threads| {
        let mut game = Game::new(5, 9000);
        let mut world = game.scene();
        game.max_threads = max_threads;
        game.populate(&mut world);
        game.play(&mut world, 12)
    };
    assert_eq!(play(1), play(4));
}

#[test]
fn play_goes_on_bit_for_bit_in_a_fresh_world_and_after_a_rollback() {
    for (seed, wave) in (0..24).map(|seed| (seed, 30)).chain([(100, 5000)]) {
        let mut game = Game::new(seed, wave);
        let mut world = game.scene();
        game.populate(&mut world);
        game.play(&mut world, 15);
        let (bytes, mut fresh) = (save(&world), game.scene());
        let future = game.clone().play(&mut world, 12);
        for world in [&mut fresh, &mut world] {
            assert_eq!(load(world, &bytes, &game.kinds), Ok(Vec::new()));
            assert!(save(world) == bytes, "seed {seed}");
            assert_eq!(game.clone().play(world, 12), future, "seed {seed}");
        }
    }
}

#[test]
fn handlers_save_the_step_as_it_will_end_and_can_load() {
    for seed in 0..8 {
        let (mut game, mut report) = (Game::new(seed, 30), Report::default());
        let mut world = game.scene();
        game.populate(&mut world);
        let mut earlier = save(&world);
        for turn in 0..60 {
            game.begin_turn(&mut world, &mut report);
            if turn % 7 == 6 {
                load(&mut world, &earlier, &game.kinds).unwrap();
                assert!(world.is_reloaded());
            } else {
                earlier = save(&world);
            }
            world.end_step();
            assert!(save(&world) == earlier, "seed {seed}, turn {turn}");
        }
    }
}

#[test]
fn ids_that_were_despawned_before_a_save_stay_so() {
    let (kinds, mut world, mut fresh) = (kinds(), World::default(), World::default());
    let cleared = spawn(&mut world, &kinds[0], &[Vec2::ZERO; 9]);
    world.clear();
    let ids = spawn(&mut world, &kinds[0], &[Vec2::ZERO; 4]);
    world.despawn(ids[1]);
    load(&mut fresh, &save(&world), &kinds).unwrap();
    let later = spawn(&mut fresh, &kinds[1], &[Vec2::ZERO; 20]);
    assert_eq!(later, spawn(&mut world, &kinds[1], &[Vec2::ZERO; 20]));
    assert!(cleared.iter().chain([&ids[1]]).all(|&id| fresh.unit(id).is_none()));
}

/// A chunk holds such a chase once, in place of once for each row.
#[test]
fn a_chase_that_all_are_on_spreads_to_no_newcomer_and_is_saved_like_any_other() {
    let (mut world, kinds) = (World::default(), kinds());
    let horde = spawn(&mut world, &kinds[0], &scatter(&mut Rng::with_seed(1), 200, 500.0));
    chase(&mut world, &horde, Vec2::splat(5000.0));
    run(&mut world, 2);
    let newcomers = spawn(&mut world, &kinds[0], &[Vec2::ZERO; 3]);
    world.stop(horde[7]);
    run(&mut world, 2);
    let still = world.units().filter(|unit| unit.velocity() == Vec2::ZERO).map(Unit::id);
    assert_eq!(still.collect::<Vec<_>>(), [&horde[7..8], &newcomers].concat());

    let mut loaded = World::default();
    load(&mut loaded, &save(&world), &kinds).unwrap();
    for world in [&mut world, &mut loaded] {
        horde.iter().for_each(|&id| world.stop(id));
        run(world, 1);
        assert_eq!(world.chase_targets().count(), 0);
    }
    assert_eq!(save(&loaded), save(&world));
}
