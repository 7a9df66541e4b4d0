//! What the calls of a game cannot see of a corpse: how it fades.

use glam::Vec2;
use throng_core::*;

use crate::support::*;

#[test]
fn a_corpse_fades_from_the_end_of_its_death_and_a_snapshot_carries_that() {
    let (mut kinds, mut world) = (kinds(), World::default());
    kinds[0].unit.values.corpse_time = ticks(1.0);
    let id = spawn(&mut world, &kinds[0], &[Vec2::ZERO])[0];
    world.damage([(id, 1.0)], &mut Vec::new());
    for (steps, opacity) in [(23, Some(1.0)), (16, Some(0.75)), (30, Some(0.25)), (15, None)] {
        run(&mut world, steps);
        let bytes = save(&world);
        load(&mut world, &bytes, &kinds).unwrap();
        assert_eq!(world.unit(id).map(Unit::opacity), opacity);
    }
}
