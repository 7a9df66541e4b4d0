//! Prints the median time, in milliseconds, in which one thread steps and encodes 100,000 walking units.
//!
//! `cargo xtask bench` runs it from a build with the compiler's vectorisers and from one without.

use std::sync::Arc;
use std::time::Instant;

use glam::{Mat2, Vec2};
use throng_core::render::{DrawList, DrawSettings, Encoder, LayerStyle, Rect, SheetLayout};
use throng_core::*;

fn walkers(count: usize) -> Result<World, LimitError> {
    let clip = ClipSpec { name: "move".into(), fps: 10.0, loops: true, ping_pong: false, durations: vec![1.0; 6] };
    let layers = vec![LayerSpec::new("Body", Arc::new(ClipSet::new(vec![clip])?))];
    let controller = Some(ControllerSpec { random_start: true, ..ControllerSpec::default() });
    let prefab = Prefab::new(1, Kind::new(KindSpec { layers, controller, ..KindSpec::default() })?);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut point = || Vec2::new(rng.f32(), rng.f32()) - 0.5;
    let (mut world, mut ids) = (World::default(), vec![UnitId::NONE; count]);
    world.spawn(&prefab, &ids.iter().map(|_| point() * 1000.0).collect::<Vec<_>>(), &mut ids)?;
    ids.iter().for_each(|&id| world.unit_mut(id).map_or((), |mut unit| unit.set_velocity(point() * 8.0)));
    Ok(world)
}

fn main() -> Result<(), LimitError> {
    let mut world = walkers(100_000)?;
    let step = Step { listening: Listening::default(), max_threads: 1, ..Step::of(1.0 / 60.0) };
    let settings = DrawSettings { max_threads: 1, ..DrawSettings::default() };
    let bounds = Rect::at(Vec2::ZERO, Vec2::splat(4.0));
    let sheet = SheetLayout { centered: bounds, cornered: bounds, ..SheetLayout::default() };
    let style = LayerStyle { sheet, ..LayerStyle::default() };
    let mut report = Report::default();
    let mut list = DrawList::default();
    let mut encoder = Encoder::default();
    let mut batches = Vec::new();
    let mut floats = vec![0.0; 1 << 16];
    let frame = |_| {
        let start = Instant::now();
        world.step(&step, &mut report);
        world.end_step();
        list.build(world.storage(), &settings, &mut |_, _, _| style.clone());
        encoder.prepare(&list, world.storage(), Some(Mat2::IDENTITY));
        list.batch(&[], &[], encoder.layout().batch_sprites(), &mut batches);
        for batch in &batches {
            encoder.write(&list, world.storage(), batch, std::hint::black_box(&mut floats));
        }
        start.elapsed()
    };
    let mut times: Vec<_> = (0..1000).map(frame).collect();
    times.sort();
    println!("{}", times[times.len() / 2].as_secs_f64() * 1000.0);
    Ok(())
}
