//! The table and the step, held against a plain model: a list of structs, each with a clock.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec2;
use throng_core::*;

const STATES: [&str; 4] = ["idle", "move", "attack", "death"];
const IDLE: usize = 0;
const MOVE: usize = 1;
const ATTACK: usize = 2;
const DEATH: usize = 3;

/// One clip for each of [`STATES`].
fn random_clips(rng: &mut Rng) -> Vec<ClipSpec> {
    let clip = |name: &&str| ClipSpec {
        name: (*name).into(),
        fps: 4.0 + rng.f64() * 20.0,
        loops: rng.u8(..4) > 0,
        ping_pong: false,
        durations: (0..rng.usize(1..7)).map(|_| [1.0, 1.0, 0.3, 2.5][rng.usize(..4)]).collect(),
    };
    STATES.iter().map(clip).collect()
}

fn prefab(key: usize, clips: &[ClipSpec]) -> Prefab {
    let layers = vec![LayerSpec::new("Body", Arc::new(ClipSet::new(clips.to_vec()).unwrap()))];
    let spec = KindSpec { layers, controller: Some(ControllerSpec::default()), ..KindSpec::default() };
    Prefab::new(key as u64, Kind::new(spec).unwrap())
}

/// When each frame ends.
fn ends(clip: &ClipSpec) -> Vec<Ticks> {
    let elapsed = clip.durations.iter().scan(0.0, |elapsed, &duration| {
        *elapsed += f64::from(duration) / clip.fps;
        Some(ticks(*elapsed))
    });
    elapsed.collect()
}

type Heard = BTreeSet<(Signal, &'static str, UnitId)>;

#[derive(Default)]
struct Plain {
    id: UnitId,
    kind: usize,
    position: Vec2,
    velocity: Vec2,
    dead: bool,
    attack_left: Ticks,
    speed: f32,
    tag: i64,
    state: usize,
    time: Ticks,
    finished: bool,
    flip: bool,
}

impl Plain {
    fn step(&mut self, time: Ticks, clips: &[ClipSpec], ends: &[Vec<Ticks>], heard: &mut Heard) {
        if self.state <= MOVE {
            self.position += self.velocity * seconds(time) as f32;
        }
        if !self.dead && self.velocity.x.abs() > 0.01 {
            self.flip = self.velocity.x < 0.0;
        }
        let wanted = [true, self.velocity.length() > 0.01, self.attack_left > 0, self.dead];
        let state = wanted.iter().rposition(|&wanted| wanted).unwrap_or(IDLE);
        let length = ends[state][ends[state].len() - 1];
        if state != self.state {
            heard.insert((Signal::StateExited, STATES[self.state], self.id));
            heard.insert((Signal::StateEntered, STATES[state], self.id));
            (self.state, self.finished, self.time) = (state, false, if self.speed < 0.0 { length } else { 0 });
        }
        self.attack_left = (self.attack_left - time).max(0);

        let played = if self.finished { 0 } else { (time as f64 * f64::from(self.speed)).round() as Ticks };
        self.time += played;
        if played > 0 && self.time >= length || played < 0 && self.time <= 0 {
            self.finished = !(state == ATTACK || state != DEATH && clips[state].loops);
            self.time = if self.finished { self.time.clamp(0, length) } else { self.time.rem_euclid(length) };
            heard.insert((if self.finished { Signal::Finished } else { Signal::Looped }, STATES[state], self.id));
        }
    }
}

struct Pair {
    rng: Rng,
    world: World,
    /// In the order of spawning.
    plain: Vec<Plain>,
    stale: Vec<UnitId>,
    clips: Vec<Vec<ClipSpec>>,
    ends: Vec<Vec<Vec<Ticks>>>,
    prefabs: Vec<Prefab>,
    /// Every batch reported, in order.
    story: Vec<SignalBatch>,
}

impl Pair {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let clips: Vec<_> = (0..3).map(|_| random_clips(&mut rng)).collect();
        Self {
            ends: clips.iter().map(|clips| clips.iter().map(ends).collect()).collect(),
            prefabs: clips.iter().enumerate().map(|(key, clips)| prefab(key, clips)).collect(),
            rng,
            world: World::default(),
            plain: Vec::new(),
            stale: Vec::new(),
            clips,
            story: Vec::new(),
        }
    }

    fn spawn(&mut self, count: usize) {
        let kind = self.rng.usize(..self.prefabs.len());
        let spots: Vec<_> = (0..count).map(|_| Vec2::new(self.rng.f32(), self.rng.f32()) * 1000.0).collect();
        let mut ids = vec![UnitId::NONE; count];
        self.world.spawn(&self.prefabs[kind], &spots, &mut ids).unwrap();
        let plain = |(id, position)| Plain { id, kind, position, speed: 1.0, ..Plain::default() };
        self.plain.extend(ids.into_iter().zip(spots).map(plain));
    }

    fn despawn(&mut self, share: f32) {
        for gone in self.plain.extract_if(.., |_| self.rng.f32() < share) {
            self.world.despawn(gone.id);
            self.stale.push(gone.id);
        }
    }

    fn write(&mut self) {
        let rng = &mut self.rng;
        for plain in &mut self.plain {
            let mut unit = self.world.unit_mut(plain.id).unwrap();
            match rng.u8(..30) {
                0..3 => {
                    plain.velocity = Vec2::new(rng.i8(-1..=1).into(), rng.i8(-1..=1).into()) * 40.0;
                    unit.set_velocity(plain.velocity);
                }
                3 => {
                    plain.dead = rng.u8(..3) == 0;
                    unit.set_health(if plain.dead { 0.0 } else { 5.0 });
                }
                4 => {
                    let time = [0.0, rng.f64()][rng.usize(..2)];
                    plain.attack_left = ticks(time);
                    unit.hold(unit.read().kind().state("attack").unwrap(), time);
                }
                5 => {
                    plain.speed = [1.0, 0.0, 2.5, -1.0][rng.usize(..4)];
                    unit.set_speed_scale(plain.speed);
                }
                6 => {
                    plain.tag = rng.i64(..);
                    unit.set_tag(plain.tag);
                }
                _ => {}
            }
        }
    }

    fn step(&mut self, max_threads: usize) {
        let time = self.rng.f64() * [0.02, 0.02, 0.3, 5.0][self.rng.usize(..4)];
        let (mut report, mut expected) = (Report::default(), Heard::new());
        self.world.step(&Step { max_threads, ..Step::of(time) }, &mut report);
        self.world.end_step();
        for plain in &mut self.plain {
            plain.step(ticks(time), &self.clips[plain.kind], &self.ends[plain.kind], &mut expected);
        }
        for SignalBatch { signal, name, ids } in report.batches() {
            let name = *STATES.iter().find(|state| **state == &**name).unwrap();
            ids.iter().for_each(|&id| assert!(expected.remove(&(*signal, name, id)), "{signal:?} {name} of {id:?}"));
        }
        assert_eq!(expected.first(), None, "was not reported");
        self.story.extend_from_slice(report.batches());
    }

    fn compare(&mut self) {
        assert_eq!((self.world.len(), self.world.units().count()), (self.plain.len(), self.plain.len()));
        assert!(self.stale.iter().all(|&id| self.world.unit(id).is_none()));
        for plain in &self.plain {
            let (unit, ends) = (self.world.unit(plain.id).unwrap(), &self.ends[plain.kind][plain.state]);
            let frame = ends.partition_point(|&end| end <= plain.time).min(ends.len() - 1) as u32;
            assert_eq!(
                (unit.id(), unit.position(), &**unit.state().unwrap(), unit.frame(), unit.flip_h(), unit.tag()),
                (plain.id, plain.position, STATES[plain.state], frame, plain.flip, plain.tag)
            );
        }
    }

    fn play(mut self, size: usize, rounds: usize, max_threads: usize) -> Vec<SignalBatch> {
        for _ in 0..rounds {
            while self.plain.len() < size {
                let count = self.rng.usize(..size);
                self.spawn(count);
            }
            let share = [0.0, 0.02, 0.02, 0.4, 0.95][self.rng.usize(..5)];
            self.write();
            self.step(max_threads);
            self.compare();
            self.despawn(share);
        }
        self.story
    }
}

#[test]
fn small_worlds_follow_the_model() {
    for seed in 0..40 {
        assert!(!Pair::new(seed).play(60, 100, 1).is_empty());
    }
}

#[test]
fn large_worlds_follow_it_and_report_alike_at_any_number_of_threads() {
    const SIZE: usize = 80_000;
    assert_eq!(threads::choose(4, SIZE), 4, "the world is large enough to be shared out");
    assert!(Pair::new(1).play(SIZE, 8, 1) == Pair::new(1).play(SIZE, 8, 4));
}

#[test]
fn a_million_uneven_steps_do_not_drift() {
    let mut clips = random_clips(&mut Rng::with_seed(1));
    clips[IDLE] =
        ClipSpec { name: "idle".into(), fps: 7.3, loops: true, ping_pong: false, durations: vec![1.0, 0.3, 2.5, 1.0] };
    let (mut world, mut id) = (World::default(), [UnitId::NONE]);
    world.spawn(&prefab(0, &clips), &[Vec2::ZERO], &mut id).unwrap();
    let (mut rng, mut report, mut played) = (Rng::with_seed(2), Report::default(), 0.0);
    for _ in 0..1_000_000 {
        let time = rng.f64() * 0.04;
        played += time;
        world.step(&Step::of(time), &mut report);
        assert!(world.unit(id[0]).unwrap().frame() < 4);
    }
    let head = world.unit(id[0]).unwrap().playhead(0).unwrap();
    let (frame, durations) = (head.frame as usize, &clips[IDLE].durations);
    let phase = f64::from(durations[..frame].iter().sum::<f32>()) + head.progress * f64::from(durations[frame]);
    let expected = (played * 7.3) % durations.iter().copied().map(f64::from).sum::<f64>();
    assert!((phase - expected).abs() < 0.001, "{phase} frames into the clip, not {expected}");
}
