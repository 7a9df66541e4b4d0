//! Draw lists and their instances, compared with a plain model: list every layer of every unit, keep those in view, and sort.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine2, Mat2, Vec2, Vec4};
use throng_core::render::*;
use throng_core::{
    ClipSet, ClipSpec, ControllerSpec, Kind, KindSpec, LayerSpec, Pose, Prefab, Report, Step, Unit, UnitId, World,
};

const FIRST_FRAME: u32 = 5000;
const FRAME: Rect = Rect { min: Vec2::splat(-4.0), max: Vec2::splat(4.0) };

/// Layers stand apart in x, so that each can be told from the others.
fn pose(layer: usize, z: i32) -> Pose {
    Pose { at: Affine2::from_translation(Vec2::new(layer as f32, 0.0)), z, ..Pose::default() }
}

#[derive(Default)]
struct Crowd {
    world: World,
    /// In the order of spawning, each with its layers' z.
    units: Vec<(UnitId, Vec<i32>)>,
}

#[derive(Debug, PartialEq)]
struct Drawn {
    z: i32,
    position: Vec2,
    basis: Mat2,
    color: Vec4,
    frame: u32,
    flash: bool,
    custom: f32,
}

fn prefab(key: u64, zs: &[i32]) -> Prefab {
    let clip = ClipSpec { name: "move".into(), fps: 900.0, loops: true, ping_pong: false, durations: vec![1.0; 3000] };
    let clips = Arc::new(ClipSet::new(vec![clip]).unwrap());
    let layers = zs.iter().map(|_| LayerSpec::new("", clips.clone())).collect();
    let controller = Some(ControllerSpec { random_start: true, ..ControllerSpec::default() });
    let mut prefab = Prefab::new(key, Kind::new(KindSpec { layers, controller, ..KindSpec::default() }).unwrap());
    (0..zs.len()).for_each(|layer| prefab.layers[layer].pose = pose(layer, zs[layer]));
    prefab
}

impl Crowd {
    fn spawn(&mut self, prefab: &Prefab, positions: &[Vec2]) {
        let mut ids = vec![UnitId::NONE; positions.len()];
        self.world.spawn(prefab, positions, &mut ids).unwrap();
        self.units.extend(ids.iter().map(|&id| (id, prefab.layers.iter().map(|layer| layer.pose.z).collect())));
    }

    fn of(positions: impl Iterator<Item = Vec2>) -> Self {
        let mut crowd = Self::default();
        crowd.spawn(&prefab(1, &[0]), &positions.collect::<Vec<_>>());
        crowd
    }

    fn draw_list(&self, settings: &DrawSettings) -> DrawList {
        let mut list = DrawList::default();
        self.build(&mut list, settings);
        list
    }

    fn build(&self, list: &mut DrawList, settings: &DrawSettings) {
        let sheet = SheetLayout { first_frame: FIRST_FRAME, centered: FRAME, cornered: FRAME };
        list.build(self.world.storage(), settings, &mut |_, _, _| LayerStyle {
            sheet: sheet.clone(),
            ..LayerStyle::default()
        });
    }

    fn model(&self, settings: &DrawSettings) -> Vec<Drawn> {
        let mut all = Vec::new();
        for (unit, zs) in self.units.iter().filter_map(|(id, zs)| Some((self.world.unit(*id)?, zs))) {
            let key = settings.sort_axis.map_or(0.0, |axis| axis.dot(unit.position()));
            all.extend(zs.iter().enumerate().filter(|_| unit.visible()).map(|(at, &z)| (key, layer(unit, at, z))));
        }
        all.sort_by(|a, b| (a.1.z, a.0).partial_cmp(&(b.1.z, b.0)).unwrap());
        all.into_iter().map(|(_, drawn)| drawn).collect()
    }

    fn read(&self, list: &DrawList, batches: &[Batch]) -> Vec<Drawn> {
        let encoder = encoder(list);
        let stride = encoder.stride();
        let mut drawn = Vec::new();
        for batch in batches {
            assert_eq!(batch.sprites.start, drawn.len());
            assert!((1..=BATCH_SPRITES).contains(&batch.sprites.len()));
            let mut floats = vec![f32::NAN; batch.sprites.len() * stride];
            encoder.write(list, self.world.storage(), batch, &mut floats);
            for (instance, data) in floats.chunks(stride).map(|instance| instance.split_at(stride - 4)) {
                assert!(data[..3].iter().all(|&lane| lane <= 2048.0 && lane.fract() == 0.0), "exact as half floats");
                let position = batch.origin + Vec2::new(instance[3], instance[7]);
                assert!(batch.bounds.contains(FRAME.swept(Rect::around([position]))));
                drawn.push(Drawn {
                    z: batch.z,
                    position,
                    basis: Mat2::from_cols_array(&[instance[0], instance[4], instance[1], instance[5]]),
                    color: if stride == TINTED { Vec4::from_slice(&instance[8..]) } else { Vec4::ONE },
                    frame: (data[0] + 1024.0 * data[1]) as u32,
                    flash: data[2] as u32 & flag::FLASH != 0,
                    custom: data[3],
                });
            }
        }
        drawn
    }
}

fn layer(unit: Unit, layer: usize, z: i32) -> Drawn {
    let basis = Mat2::from_diagonal(unit.scale() * Vec2::new(if unit.flip_h() { -1.0 } else { 1.0 }, 1.0));
    let (position, frame) =
        (unit.position() + basis.x_axis * layer as f32, FIRST_FRAME + unit.frame_index(layer).unwrap());
    Drawn { z, position, basis, color: unit.tint(), frame, flash: unit.is_flashing(), custom: unit.custom() }
}

fn batches(list: &DrawList, cuts: &[Cut], lights: &[Rect]) -> Vec<Batch> {
    let mut batches = Vec::new();
    list.batch(cuts, lights, &mut batches);
    batches
}

fn encoder(list: &DrawList) -> Encoder {
    let mut encoder = Encoder::default();
    encoder.prepare(list);
    encoder
}

fn sorted() -> DrawSettings {
    DrawSettings { sort_axis: Some(Vec2::Y), ..DrawSettings::default() }
}

/// Positions are on a grid of quarters, so that sums are exact and ties are many.
fn random_crowd(rng: &mut Rng, count: usize) -> Crowd {
    let zs: [&[i32]; 4] = [&[0], &[0], &[0, 0], &[-1, 0, 2]];
    let kinds: Vec<_> = (0..rng.usize(1..=4)).map(|kind| prefab(kind as u64, zs[kind])).collect();
    let (spread, run) = ([1, 40, 4000, 4000][rng.usize(..4)], [2, 300, 30_000][rng.usize(..3)]);
    let mut crowd = Crowd::default();
    while crowd.units.len() < count {
        let size = rng.usize(1..=run).min(count);
        let mut quarter = || rng.i32(-spread..spread) as f32 / 4.0 * if rng.u32(..5000) == 0 { 512.0 } else { 1.0 };
        let positions: Vec<_> = (0..size).map(|_| Vec2::new(quarter(), quarter())).collect();
        crowd.spawn(&kinds[rng.usize(..kinds.len())], &positions);
    }
    crowd.world.step(&Step::of(0.5), &mut Report::default());
    crowd.world.end_step();
    let changes = [4, 4, 8][rng.usize(..3)];
    for _ in 0..count / 3 {
        let (id, zs) = &mut crowd.units[rng.usize(..count * 2 / 3 + 1)];
        let Some(mut unit) = crowd.world.unit_mut(*id) else { continue };
        match rng.u32(..changes) {
            0 => crowd.world.despawn(*id),
            1 => unit.set_visible(false),
            2 => unit.set_flip_h(true),
            3 => unit.flash(1.0),
            4 => unit.set_scale(Vec2::new(2.0, 3.0)),
            5 => unit.set_tint(Vec4::splat(rng.f32())),
            6 => unit.set_custom(rng.f32()),
            _ => {
                zs[0] = rng.i32(-3..3);
                unit.set_pose(0, &pose(0, zs[0]));
            }
        }
    }
    crowd
}

#[test]
fn random_crowds_are_drawn_as_the_model_says() {
    let mut list = DrawList::default();
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let count = if seed % 20 == 0 { 60_000 } else { [1, 70, 900, 9000][rng.usize(..4)] };
        let crowd = random_crowd(rng, count);
        let view = |rng: &mut Rng| Rect::at(Vec2::new(rng.f32(), rng.f32()) * -600.0, Vec2::splat(rng.f32() * 900.0));
        let settings = DrawSettings {
            views: if rng.bool() { vec![Rect::ALL] } else { vec![view(rng), view(rng)] },
            sort_axis: [None, None, Some(Vec2::Y), Some(Vec2::Y), Some(Vec2::new(-1.0, 0.5))][rng.usize(..5)],
            max_threads: rng.usize(1..4),
            ..DrawSettings::default()
        };
        let mut cuts: Vec<_> = (0..8).map(|_| Cut { z: None, key: rng.i32(-40..40) as f32 }).collect();
        cuts.sort_by(|a, b| a.key.total_cmp(&b.key));
        crowd.build(&mut list, &settings);
        let drawn = crowd.read(&list, &batches(&list, &cuts, &[]));
        assert_eq!(drawn.len(), list.len());

        let within = |item: &Drawn, slack: f32| {
            let sprite = FRAME.under(Affine2::from_mat2_translation(item.basis, item.position));
            settings.views.iter().any(|view| view.grown(slack).touches(sprite))
        };
        let mut drawn = drawn.iter().peekable();
        for wanted in crowd.model(&settings) {
            match drawn.next_if_eq(&&wanted) {
                Some(_) => assert!(within(&wanted, 20.0), "seed {seed}: {wanted:?} is far out of view"),
                None => assert!(!within(&wanted, 0.0), "seed {seed}: wanted {wanted:?}, got {:?}", drawn.peek()),
            }
        }
        assert_eq!(drawn.next(), None, "seed {seed}");
    }
}

#[test]
fn colors_are_written_only_while_something_is_tinted() {
    let mut crowd = Crowd::of([Vec2::ZERO; 3].into_iter());
    for (tint, stride) in [(Vec4::ONE, PLAIN), (Vec4::W, TINTED), (Vec4::ONE, PLAIN)] {
        crowd.world.unit_mut(crowd.units[1].0).unwrap().set_tint(tint);
        assert_eq!(encoder(&crowd.draw_list(&DrawSettings::default())).stride(), stride);
    }
}

#[test]
fn a_cut_parts_only_its_own_z_and_a_tie_goes_to_the_later_in_the_tree() {
    let mut crowd = Crowd::default();
    crowd.spawn(&prefab(1, &[-1, 0]), &[10.0, 20.0, 30.0].map(|y| Vec2::new(0.0, y)));
    let (list, depth) = (crowd.draw_list(&sorted()), Depth { scale: 2.0, offset: 60.0 });
    for (wins_ties, behind) in [(true, 2), (false, 1)] {
        let batches = batches(&list, &[Cut { z: Some(0), key: depth.cut(100.0, wins_ties) }], &[]);
        let sizes: Vec<_> = batches.iter().map(|batch| (batch.z, batch.sprites.len())).collect();
        assert_eq!(sizes, [(-1, 3), (0, behind), (0, 3 - behind)]);
    }
}

#[test]
fn crowds_interleave_exactly_until_that_takes_too_many_batches() {
    let cases: [(&[usize], f32); 6] = [
        (&[300, 300], 0.0),
        (&[20, 30_000], 0.0),
        (&[30_000, 30_000], 2.0),
        (&[20; 100], 0.0),
        (&[2000; 8], 2.0),
        (&[9000, 5, 9000], 2.0),
    ];
    for (counts, tolerance) in cases {
        let rng = &mut Rng::with_seed(1);
        let crowd = |&count: &usize| Crowd::of((0..count).map(|_| Vec2::new(0.0, rng.u32(..4000) as f32 / 4.0)));
        let crowds: Vec<Crowd> = counts.iter().map(crowd).collect();
        let lists: Vec<_> = crowds.iter().map(|crowd| crowd.draw_list(&sorted())).collect();
        let throngs: Vec<_> = lists.iter().map(|list| (list, Depth { scale: 1.0, offset: 0.0 })).collect();
        let mut cuts = vec![Vec::new(); counts.len()];
        throng_core::render::interleave(&throngs, &mut cuts);
        let mut items = Vec::new();
        for (own, mut cuts) in cuts.into_iter().enumerate() {
            cuts.sort_by(|a, b| a.key.total_cmp(&b.key));
            let batches = batches(&lists[own], &cuts, &[]);
            assert!(batches.len() <= 520);
            let drawn = crowds[own].read(&lists[own], &batches);
            items.extend(batches.iter().map(|batch| (batch.origin.y, own, drawn[batch.sprites.end - 1].position.y)));
        }
        items.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert!(items.windows(2).all(|pair| pair[0].2 <= pair[1].0 + tolerance), "{counts:?}");
        let ties_follow_the_tree = |pair: &[(f32, usize, f32)]| pair[0].2 < pair[1].0 || pair[0].1 <= pair[1].1;
        assert!(tolerance > 0.0 || items.windows(2).all(ties_follow_the_tree), "{counts:?}");
    }
}

#[test]
fn batches_touch_no_more_lights_than_an_item_takes() {
    let rng = &mut Rng::with_seed(2);
    let crowd = Crowd::of((0..50_000).map(|_| Vec2::new(rng.f32() * 1280.0, rng.f32() * 720.0)));
    let light = |at: u32| Rect::at(Vec2::new((at % 8) as f32 * 160.0, (at / 8) as f32 * 150.0), Vec2::splat(120.0));
    let lights: Vec<_> = (0..40).map(light).collect();
    let batches = batches(&crowd.draw_list(&DrawSettings { many_lights: true, ..sorted() }), &[], &lights);
    assert!(batches.len() < 16);
    for batch in batches {
        assert!(lights.iter().filter(|light| light.touches(batch.bounds)).count() <= LIGHTS_PER_BATCH);
    }
}

#[test]
fn a_draw_list_stays_valid_until_something_that_shows_changes() {
    let mut crowd = Crowd::of([Vec2::ZERO, Vec2::splat(100.0)].into_iter());
    let viewing =
        |size: f32| DrawSettings { views: vec![Rect::at(Vec2::ZERO, Vec2::splat(size))], ..DrawSettings::default() };
    let halfway = DrawSettings { baked_blend: 0.5, ..viewing(200.0) };
    crowd.world.remember_positions(true, true);
    let all = crowd.draw_list(&viewing(200.0));
    assert!(all.is_valid_for(&viewing(300.0)) && all.is_valid_for(&halfway));
    assert!(!all.is_valid_for(&viewing(50.0)) && !all.is_valid_for(&sorted()));
    assert!(!crowd.draw_list(&viewing(50.0)).is_valid_for(&viewing(200.0)));

    crowd.world.unit_mut(crowd.units[0].0).unwrap().slide_to(Vec2::splat(10.0));
    let moving = crowd.draw_list(&halfway);
    assert!(!moving.is_valid_for(&viewing(200.0)));
    assert_eq!(crowd.read(&moving, &batches(&moving, &[], &[]))[0].position, Vec2::splat(5.0));
}
