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
    bytes[8] = 3;
    assert_eq!(Snapshot::read(&bytes).err(), Some(SnapshotError::Newer(3)));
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
        let settings = render::DrawSettings {
            sort_axis: (seed % 2 == 0).then_some(glam::Vec2::Y),
            ..render::DrawSettings::default()
        };
        render::DrawList::default().build(world.storage(), &settings, &mut |_, _, _| render::LayerStyle::default());
        for _ in 0..6 {
            game.begin_turn(&mut world, &mut Report::default());
            world.end_step();
        }
        assert_eq!(world.units().filter(|unit| world.unit(unit.id()).is_some()).count(), world.len(), "seed {seed}");
        assert_eq!(Snapshot::read(&save(&world)).err(), None, "seed {seed}");
    }
    assert!(accepted > cases / 20 && accepted < cases * 9 / 10, "{accepted} of {cases} were accepted");
}

/// A snapshot of one unit, in which the bytes `from` are replaced by `to` and the checksum is made to match.
fn edited(write: impl Fn(&mut UnitMut), from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut world = World::default();
    let id = spawn(&mut world, &kinds()[0], &[glam::Vec2::ZERO])[0];
    write(&mut world.unit_mut(id).unwrap());
    let mut bytes = save(&world);
    let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes[at..at + to.len()].copy_from_slice(to);
    reseal(&mut bytes);
    bytes
}

#[test]
fn a_value_that_no_script_could_set_is_refused_by_its_limit() {
    const MARKER: f32 = 123.456;
    const VECTOR: glam::Vec2 = glam::Vec2::new(MARKER, 0.0);
    type Write = fn(&mut UnitMut);
    let fields: [(&str, Write); 11] = [
        ("position", |unit| unit.set_position(VECTOR)),
        ("velocity", |unit| unit.set_velocity(VECTOR)),
        ("facing", |unit| unit.set_facing(VECTOR)),
        ("scale", |unit| unit.set_scale(VECTOR)),
        ("rotation", |unit| unit.set_rotation(MARKER)),
        ("tint", |unit| unit.set_tint(VECTOR.extend(0.0).extend(0.0))),
        ("custom", |unit| unit.set_custom(MARKER)),
        ("move_speed", |unit| unit.set_move_speed(MARKER)),
        ("radius", |unit| unit.set_radius(MARKER)),
        ("attack_range", |unit| unit.set_attack_range(MARKER)),
        ("layer/0/speed_scale", |unit| unit.set_speed_scale(MARKER)),
    ];
    for (name, write) in fields {
        let error_for = |value: f32| Snapshot::read(&edited(write, &MARKER.to_le_bytes(), &value.to_le_bytes())).err();
        assert_eq!(error_for(1e15), None, "{name}");
        for value in [1.1e15, 1e27, -1e27, f32::INFINITY, f32::NAN] {
            let error = error_for(value);
            assert!(matches!(&error, Some(SnapshotError::OutOfRange { tag, .. }) if tag == name), "{name}: {error:?}");
        }
    }
}

#[test]
fn a_unit_that_steps_past_the_limit_is_saved_at_it() {
    let mut world = World::default();
    let id = spawn(&mut world, &kinds()[0], &[glam::Vec2::splat(1e15)])[0];
    world.unit_mut(id).unwrap().set_velocity(glam::Vec2::splat(1e15));
    run(&mut world, 3);
    let bytes = save(&world);
    load(&mut world, &bytes, &kinds()).unwrap();
    assert_eq!(positions(&world), [glam::Vec2::splat(1e15)]);
}

#[test]
fn a_column_or_section_from_a_newer_version_is_refused_by_its_tag() {
    let bytes = edited(|unit| unit.set_mass(2.0), b"mass", b"mana");
    assert_eq!(Snapshot::read(&bytes).err(), Some(SnapshotError::UnknownTag("mana".into())));

    let mut world = World::default();
    let ids = spawn(&mut world, &kinds()[0], &[glam::Vec2::ZERO]);
    chase(&mut world, &ids, glam::Vec2::X);
    let mut bytes = save(&world);
    let at = bytes.windows(13).position(|window| window == b"chase_targets").unwrap();
    bytes[at] = b'p';
    reseal(&mut bytes);
    assert_eq!(Snapshot::read(&bytes).err(), Some(SnapshotError::UnknownTag("phase_targets".into())));
}
