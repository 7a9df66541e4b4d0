//! Snapshots whose kinds have changed since.

use glam::Vec2;
use throng_core::*;

use crate::support::*;

/// A unit of two layers, a quarter of a second into `hurt`, and under orders.
fn hurt_unit() -> (UnitId, Vec<u8>) {
    let (kinds, mut world) = (kinds(), World::default());
    let id = spawn(&mut world, &kinds[1], &[Vec2::ZERO])[0];
    world.unit_mut(id).unwrap().hold(kinds[1].kind.state("hurt").unwrap(), 5.0);
    world.move_to(id, Vec2::new(100.0, 0.0));
    run(&mut world, 15);
    (id, save(&world))
}

#[test]
fn added_clips_layers_and_states_lose_nothing() {
    let ((id, bytes), mut world) = (hurt_unit(), World::default());
    let clips = [&["aim"], &CLIPS[..]].concat();
    let layers = vec![layer("Sword", &clips, 2), layer("Hat", &clips, 4), layer("Body", &clips, 6)];
    assert_eq!(load(&mut world, &bytes, &[prefab(1, layers, Some(&["aim", "hurt", "sleep"]))]), Ok(Vec::new()));
    let unit = world.unit(id).unwrap();
    let head = unit.playhead(2).unwrap();
    assert_eq!((&**unit.state().unwrap(), &*head.clip, head.frame, head.progress), ("hurt", "hurt", 2, 0.5));
    assert_eq!(&*unit.playhead(1).unwrap().clip, "hurt");
    assert_eq!(unit.record().holds, [Hold { state: "hurt".into(), seconds: 4.75 }]);
    run(&mut world, 60);
    assert_eq!(positions(&world), [Vec2::new(100.0, 0.0)]);
}

#[test]
fn what_is_gone_is_named_and_the_unit_goes_on() {
    let ((id, bytes), mut world) = (hurt_unit(), World::default());
    let missing = load(&mut world, &bytes, &[prefab(1, vec![layer("Body", &CLIPS[..6], 1)], Some(&[]))]).unwrap();
    let kind = || "1".to_owned();
    let want = [
        Missing::Layer { kind: kind(), layer: "Sword".into() },
        Missing::Clip { kind: kind(), clip: "hurt".into() },
        Missing::State { kind: kind(), state: "hurt".into() },
    ];
    assert_eq!(missing, want);
    run(&mut world, 1);
    assert_eq!(world.unit(id).unwrap().animation().map(|name| &**name), Some("walk"));
}

#[test]
fn the_units_of_a_missing_kind_are_left_out_and_their_ids_are_not_reused() {
    let (kinds, mut world) = (kinds(), World::default());
    let lost = spawn(&mut world, &kinds[0], &[Vec2::ZERO; 3]);
    spawn(&mut world, &kinds[1], &[Vec2::ONE]);
    let bytes = save(&world);
    assert_eq!(load(&mut world, &bytes, &kinds[1..]), Ok(vec![Missing::Kind { kind: "0".into(), units: 3 }]));
    assert_eq!((world.len(), positions(&world)), (1, vec![Vec2::ONE]));
    spawn(&mut world, &kinds[1], &[Vec2::ZERO; 5]);
    assert!(lost.iter().all(|&id| world.unit(id).is_none()));
}
