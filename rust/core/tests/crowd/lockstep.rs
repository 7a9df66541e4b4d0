//! A recorded battle ends in the same snapshot on every platform. The suites `arm`, `no-avx2` and `web` run it there.
//!
//! A change of the simulation's rules changes these checksums. Record them again, and run those suites.

use crate::play::Game;

#[test]
fn recorded_battles_end_as_they_did_on_x86_64() {
    let checksum = |(seed, wave, turns, pathfinding)| {
        let mut game = Game::new(seed, wave);
        let mut world = game.scene();
        world.set_pathfinding_enabled(pathfinding).unwrap();
        game.populate(&mut world);
        let snapshots = game.play(&mut world, turns).into_iter().flat_map(|(_, snapshot)| snapshot.to_le_bytes());
        crc32fast::hash(&snapshots.collect::<Vec<_>>())
    };
    let battles = [(1, 40, 300, false), (2, 40, 300, true), (3, 400, 100, true), (4, 3000, 30, false)];
    assert_eq!(battles.map(checksum), [3_166_881_913, 1_150_657_535, 1_065_227_024, 1_684_199_954]);
}
