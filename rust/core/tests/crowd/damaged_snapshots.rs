//! The reader against damage, and against bytes made to pass its checksum.

use fastrand::Rng;
use throng_core::*;

use crate::play::Game;
use crate::support::*;

fn sample(seed: u64) -> (Game, Vec<u8>) {
    let mut game = Game::new(seed, 6);
    let mut world = game.scene();
    game.populate(&mut world);
    game.play(&mut world, 10);
    (game, save(&world))
}

fn reseal(bytes: &mut [u8]) {
    let (length, checksum) = (bytes.len() as u64, crc32fast::hash(&bytes[24..]));
    bytes[12..20].copy_from_slice(&length.to_le_bytes());
    bytes[20..24].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let (_, mut bytes) = sample(1);
    assert_eq!(Snapshot::read(&[]).err(), Some(SnapshotError::Foreign));
    for at in 0..bytes.len() {
        assert_eq!(Snapshot::read(&bytes[..at.max(1)]).err(), Some(SnapshotError::CutOff(at.max(1))));
        bytes[at] ^= 1 << (at % 8);
        assert!(Snapshot::read(&bytes).is_err(), "byte {at}");
        bytes[at] ^= 1 << (at % 8);
    }
    bytes[8] = 2;
    assert_eq!(Snapshot::read(&bytes).err(), Some(SnapshotError::Newer(2)));
}

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let at = rng.usize(24..bytes.len() - 8);
    let floats = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e-45, 1e29, 1e15, -1e15, -1.0];
    let times = [i64::MAX, i64::MIN, 1 << 60, -(1 << 60), 1 << 57, -(1 << 57), -1, 0];
    match rng.u8(..10) {
        0..3 => bytes[at] ^= 1 << rng.u8(..8),
        3 => bytes[at] = rng.u8(..),
        4 | 5 => bytes[at..at + 4].copy_from_slice(&floats[rng.usize(..floats.len())].to_le_bytes()),
        6 | 7 => bytes[at..at + 8].copy_from_slice(&times[rng.usize(..times.len())].to_le_bytes()),
        8 => bytes.copy_within(at..at + 8, rng.usize(24..=at)),
        _ => drop(bytes.splice(at..at + rng.usize(..2), [0xff, 0xff, 0xff, 0x7f].into_iter().take(rng.usize(..5)))),
    }
}

/// `THRONG_FUZZ` sets the number of cases, for a longer run.
#[test]
fn whatever_the_reader_accepts_can_be_played_and_saved() {
    let cases: u64 = std::env::var("THRONG_FUZZ").map_or(4000, |cases| cases.parse().unwrap());
    let samples: Vec<_> = (0..16).map(sample).collect();
    let mut accepted = 0;
    for seed in 0..cases {
        let mut rng = Rng::with_seed(seed);
        let (mut game, mut bytes) = samples[rng.usize(..samples.len())].clone();
        (0..rng.u8(1..4)).for_each(|_| mutate(&mut rng, &mut bytes));
        reseal(&mut bytes);
        let mut world = game.scene();
        if load(&mut world, &bytes, &game.kinds).is_err() {
            assert!(world.is_empty());
            continue;
        }
        accepted += 1;
        let setup = render::Setup { sort_axis: (seed % 2 == 0).then_some(glam::Vec2::Y), ..render::Setup::default() };
        render::Packer::default().arrange(&world, &setup, &|_| render::Art::default());
        for _ in 0..6 {
            game.begin_turn(&mut world, &mut Report::default());
            world.end_step();
        }
        assert_eq!(world.units().filter(|unit| world.unit(unit.id()).is_some()).count(), world.len(), "seed {seed}");
        assert_eq!(Snapshot::read(&save(&world)).err(), None, "seed {seed}");
    }
    assert!(accepted > cases / 20 && accepted < cases * 9 / 10, "{accepted} of {cases} were accepted");
}
