//! Kinds, and short ways to drive a world.

use std::sync::Arc;

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

pub const STEP: f64 = 1.0 / 60.0;
pub const CLIPS: [&str; 7] = ["idle", "walk_side", "walk_up", "walk_down", "attack", "death", "hurt"];

pub fn layer(name: &str, clips: &[&str], frames: usize) -> LayerSpec {
    let clip = |name: &&str| ClipSpec {
        name: (*name).into(),
        fps: 10.0,
        loops: true,
        ping_pong: false,
        durations: vec![1.0; frames],
    };
    let hit = EventSpec { animation: "attack".into(), frame: 1, event: "hit".into() };
    let clips = Arc::new(ClipSet::new(clips.iter().map(clip).collect()).unwrap());
    LayerSpec { events: vec![hit], ..LayerSpec::new(name, clips) }
}

pub fn prefab(key: u64, layers: Vec<LayerSpec>, states: Option<&[&str]>) -> Prefab {
    let controller = states.map(|states| ControllerSpec {
        states: states.iter().map(|name| StateSpec::named(name)).collect(),
        random_start: true,
        ..ControllerSpec::default()
    });
    Prefab::new(key, Kind::new(KindSpec { layers, controller, ..KindSpec::default() }).unwrap())
}

/// Each one's key is its place: one layer, two layers, and no controller.
pub fn kinds() -> [Prefab; 3] {
    [
        prefab(0, vec![layer("Body", &CLIPS, 4)], Some(&["hurt"])),
        prefab(1, vec![layer("Body", &CLIPS, 3), layer("Sword", &CLIPS[3..], 2)], Some(&["hurt"])),
        prefab(2, vec![layer("Coin", &["default"], 5)], None),
    ]
}

pub fn spawn(world: &mut World, kind: &Prefab, spots: &[Vec2]) -> Vec<UnitId> {
    let mut ids = vec![UnitId::NONE; spots.len()];
    world.spawn(kind, spots, &mut ids).unwrap();
    ids
}

pub fn spot(rng: &mut Rng, reach: f32) -> Vec2 {
    Vec2::new(rng.f32() * 2.0 - 1.0, rng.f32() * 2.0 - 1.0) * reach
}

pub fn scatter(rng: &mut Rng, count: usize, reach: f32) -> Vec<Vec2> {
    (0..count).map(|_| spot(rng, reach)).collect()
}

/// Runs steps, and gives all that they reported.
pub fn run(world: &mut World, steps: usize) -> Vec<SignalBatch> {
    let (mut report, mut batches) = (Report::default(), Vec::new());
    for _ in 0..steps {
        world.step(&Step::of(STEP), &mut report);
        world.end_step();
        batches.extend_from_slice(report.batches());
    }
    batches
}

pub fn positions(world: &World) -> Vec<Vec2> {
    world.units().map(Unit::position).collect()
}

pub fn chase(world: &mut World, ids: &[UnitId], position: Vec2) {
    world.chase(ids.iter().copied(), 1);
    world.locate_chase_targets(|_| ChaseTarget::At { position, unit: UnitId::NONE });
}

struct Numbers;

impl Namer for Numbers {
    fn kind(&mut self, key: u64) -> String {
        key.to_string()
    }

    fn chase_target(&mut self, key: u64) -> String {
        key.to_string()
    }
}

pub fn save(world: &World) -> Vec<u8> {
    world.save(&mut Numbers, |length| vec![0; length])
}

pub fn load(world: &mut World, bytes: &[u8], kinds: &[Prefab]) -> Result<Vec<Missing>, SnapshotError> {
    let snapshot = Snapshot::read(bytes)?;
    let find = |name: &str| kinds.iter().find(|kind| kind.key.to_string() == name).cloned();
    let prefabs: Vec<_> = snapshot.kinds().map(find).collect();
    let chase_targets: Vec<_> = snapshot.chase_targets().map(|name| name.parse().unwrap_or(0)).collect();
    Ok(world.restore(snapshot, &prefabs, &chase_targets))
}
