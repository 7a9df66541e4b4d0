//! Draw lists and their instances, compared with a plain model: list every layer of every unit, keep those in view, and sort.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine2, Mat2, Vec2, Vec4};
use throng_core::render::*;
use throng_core::*;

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
    /// Whether to rule out the grouped layout.
    wide: bool,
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
    let clip = ClipSpec { name: "move".into(), fps: 900.0, loops: true, ping_pong: false, durations: vec![1.0; 1500] };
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
        let sheet = SheetLayout { first_frame: FIRST_FRAME, pages: Pages::One(0), centered: FRAME, cornered: FRAME };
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

    /// Encodes the batches, and reads them back as the shader does.
    fn read(&self, list: &DrawList, batches: &[Batch]) -> Vec<Drawn> {
        let encoder = self.encoder(list);
        let layout = encoder.layout();
        let mut drawn = Vec::new();
        for batch in batches {
            assert_eq!(batch.sprites.start, drawn.len());
            let mut floats = vec![f32::NAN; layout.max_instances(batch) * layout.stride()];
            let instances = encoder.write(list, self.world.storage(), batch, &mut floats);
            for instance in floats.chunks(layout.stride()).take(instances) {
                drawn.extend(decode(instance, &encoder, batch));
            }
            assert_eq!(batch.sprites.end, drawn.len());
            for sprite in &drawn[batch.sprites.clone()] {
                assert!(batch.bounds.contains(FRAME.swept(Rect::around([sprite.position]))));
            }
        }
        drawn
    }

    fn encoder(&self, list: &DrawList) -> Encoder {
        let mut encoder = Encoder::default();
        encoder.prepare(list, self.world.storage(), (!self.wide).then_some(Mat2::IDENTITY));
        encoder
    }

    /// The bytes that an unsorted frame uploads.
    fn bytes(&self) -> usize {
        let list = self.draw_list(&DrawSettings::default());
        let layout = self.encoder(&list).layout();
        batches(&list, &[], &[]).iter().map(|batch| 4 * layout.stride() * layout.max_instances(batch)).sum()
    }
}

/// The whole number in a lane, which must be a normal half float.
fn lane_number(lane: f32) -> u32 {
    assert!(lane.to_bits().is_multiple_of(1 << 13) && (2f32.powi(-14)..=65504.0).contains(&lane.abs()), "{lane}");
    (lane.abs().to_bits() >> 13) - (113 << 10)
}

fn decode(instance: &[f32], encoder: &Encoder, batch: &Batch) -> Vec<Drawn> {
    let column = |index: usize| Vec2::new(instance[index], instance[index + 4]);
    let lanes = &instance[instance.len() - 4..];
    let position = batch.origin + column(3);
    if let Some(head) = lane_number(lanes[0]).checked_sub(29 << 10) {
        let (y_axis, color) = match encoder.layout() {
            Layout::Grouped => {
                (column(0).perp() * instance[1], Vec4::new(instance[5], instance[2], instance[6], lanes[2]))
            }
            Layout::Wide => (column(1), Vec4::ONE),
            Layout::WideTinted => (column(1), Vec4::from_slice(&instance[8..])),
        };
        let basis = Mat2::from_cols(column(0), y_axis);
        let frame = (head % 64) << 14 | lane_number(lanes[1]);
        return vec![Drawn { z: batch.z, position, basis, color, frame, flash: lanes[1] < 0.0, custom: lanes[3] }];
    }
    let sprite = |slot: usize| {
        let code = lane_number(lanes[slot]);
        let record = &encoder.table_words()[code as usize / 32 * 24 + if lanes[slot] < 0.0 { 12 } else { 0 }..];
        let floats: Vec<f32> = record[1..12].iter().copied().map(f32::from_bits).collect();
        Drawn {
            z: batch.z,
            position: position + if slot < 3 { column(slot) } else { Vec2::ZERO } + Vec2::from_slice(&floats),
            basis: Mat2::from_cols_slice(&floats[2..]),
            color: Vec4::from_slice(&floats[6..]),
            frame: record[0] % (1 << 20) + code / 2 % 16,
            flash: code % 2 == 1 && record[0] >> 20 & 32 != 0,
            custom: floats[10],
        }
    };
    (0..4).filter(|&slot| lanes[slot] != 0.0).map(sprite).collect()
}

fn layer(unit: Unit, layer: usize, z: i32) -> Drawn {
    let basis = Mat2::from_diagonal(unit.scale() * Vec2::new(if unit.flip_h() { -1.0 } else { 1.0 }, 1.0));
    let (position, frame) =
        (unit.position() + basis.x_axis * layer as f32, FIRST_FRAME + unit.frame_index(layer).unwrap());
    Drawn { z, position, basis, color: unit.tint(), frame, flash: unit.is_flashing(), custom: unit.custom() }
}

fn batches(list: &DrawList, cuts: &[Cut], lights: &[Rect]) -> Vec<Batch> {
    let mut batches = Vec::new();
    list.batch(cuts, lights, Layout::Grouped.batch_sprites(), &mut batches);
    batches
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
    crowd.wide = rng.u32(..5) == 0;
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
fn a_tint_or_rotation_costs_only_for_the_unit_that_has_it_and_only_while_it_does() {
    let mut crowd = Crowd::of([Vec2::ZERO; 10_000].into_iter());
    assert_eq!(crowd.bytes(), 12 * 10_000);
    for &(id, _) in crowd.units.iter().step_by(200) {
        crowd.world.unit_mut(id).unwrap().set_tint(Vec4::W);
    }
    for &(id, _) in crowd.units.iter().skip(7).step_by(200) {
        crowd.world.unit_mut(id).unwrap().set_rotation(1.0);
    }
    assert!(crowd.bytes() <= 12 * 9_900 + 2 * 48 * 100);
    for &(id, _) in &crowd.units {
        let mut unit = crowd.world.unit_mut(id).unwrap();
        unit.set_tint(Vec4::ONE);
        unit.set_rotation(0.0);
    }
    assert_eq!(crowd.bytes(), 12 * 10_000);
}

#[test]
fn sprites_that_groups_cannot_hold_exactly_get_an_instance_each() {
    let layout = |crowd: &Crowd| crowd.encoder(&crowd.draw_list(&DrawSettings::default())).layout();
    let mut crowd = Crowd::of([Vec2::ZERO; 100].into_iter());
    let first = crowd.units[0].0;
    crowd.world.unit_mut(first).unwrap().set_basis(Mat2::from_cols(Vec2::X, Vec2::ONE));
    assert_eq!(layout(&crowd), Layout::Wide, "skewed");
    crowd.world.unit_mut(first).unwrap().set_tint(Vec4::W);
    assert_eq!(layout(&crowd), Layout::WideTinted);
    crowd.world.unit_mut(first).unwrap().set_basis(Mat2::from_scale_angle(Vec2::new(-3.0, 0.7), 2.0));
    assert_eq!(layout(&crowd), Layout::Grouped);
    assert_eq!(layout(&Crowd::of([Vec2::ZERO, Vec2::splat(1e7)].into_iter())), Layout::Wide, "far apart");
}

#[test]
fn neighbors_share_a_batch_while_they_share_a_material_and_a_page() {
    let mut crowd = Crowd::default();
    for (y, kind) in [1, 1, 2, 3, 3, 1].into_iter().enumerate() {
        crowd.spawn(&prefab(kind, &[0]), &[Vec2::new(0.0, y as f32); 100]);
    }
    crowd.world.unit_mut(crowd.units[450].0).unwrap().set_tint(Vec4::W);
    let keys = |settings: &DrawSettings, pages: Pages| {
        let mut list = DrawList::default();
        let sheet = SheetLayout { pages, centered: FRAME, ..SheetLayout::default() };
        list.build(crowd.world.storage(), settings, &mut |source, _, _| LayerStyle {
            sheet: sheet.clone(),
            material: u32::from(source != Source::Baked(1)),
            margin: 0.0,
        });
        batches(&list, &[], &[]).iter().map(|it| (it.key.material, it.key.page, it.sprites.len())).collect::<Vec<_>>()
    };
    for settings in [DrawSettings::default(), sorted()] {
        assert_eq!(keys(&settings, Pages::One(7)), [(0, 7, 200), (1, 7, 300), (0, 7, 100)]);
        let pages: Arc<[u16]> = (0..2000).map(|frame| frame % 3).collect();
        let drawn = keys(&settings, Pages::PerFrame(pages)).into_iter();
        let drawn: Vec<_> = drawn.flat_map(|(_, page, count)| vec![u32::from(page); count]).collect();
        let wanted: Vec<_> = crowd.model(&settings).iter().map(|sprite| (sprite.frame - FIRST_FRAME) % 3).collect();
        assert_eq!(drawn, wanted);
    }
}

#[test]
fn a_draw_order_overrides_position_and_spawn_order_and_parts_runs() {
    let mut crowd = Crowd::default();
    crowd.spawn(&prefab(1, &[0]), &[Vec2::new(9.0, 5.0)]);
    crowd.spawn(&prefab(2, &[0, 0]), &[10.0, 20.0, 30.0].map(|x| Vec2::new(x, -x)));
    for (&(id, _), (y, rank, run)) in crowd.units[1..].iter().zip([(5.0, 2, 1), (5.0, 0, 0), (4.0, 1, 0)]) {
        crowd.world.unit_mut(id).unwrap().set_draw_order(DrawOrder {
            sort_position: Vec2::new(0.0, y),
            rank,
            run,
            self_drawn: false,
        });
    }
    let drawn = |settings: &DrawSettings| {
        let list = crowd.draw_list(settings);
        let batches = batches(&list, &[], &[]);
        let xs: Vec<_> = crowd.read(&list, &batches).iter().map(|sprite| sprite.position.x as i32).collect();
        (xs, batches.iter().map(|batch| (batch.run, batch.origin.y)).collect::<Vec<_>>())
    };
    assert_eq!(drawn(&sorted()), (vec![30, 31, 9, 20, 21, 10, 11], vec![(None, 4.0)]));
    let runs = vec![(None, 0.0), (Some(0), 0.0), (Some(1), 0.0)];
    assert_eq!(drawn(&DrawSettings::default()), (vec![9, 20, 21, 30, 31, 10, 11], runs));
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
