//! Two halls with a door between them, and the orders that send crowds through it.

use glam::Vec2;
use throng_core::*;

use crate::maps::*;
use crate::support::*;

/// Two halls, with a passage between them from x = 576 and y = 320.
pub fn halls(length: i32, width: i32) -> Map {
    let fence = [[0, 0, 80, 1], [0, 39, 80, 1], [0, 0, 1, 40], [79, 0, 1, 40]];
    Map::of_rects(80, &[&fence[..], &[[36, 0, length, 20], [36, 20 + width, length, 20]]].concat())
}

pub fn separating(map: &Map, strength: f32) -> World {
    let mut world = map.world();
    world.set_separation(strength);
    world
}

pub fn spawn_immovable(world: &mut World, spot: Vec2) -> UnitId {
    let id = spawn_sized(world, &[spot], 8.0, 0.0)[0];
    world.unit_mut(id).unwrap().set_mass(f32::INFINITY);
    id
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    Group,
    Point,
    PointInEachStep,
    Chase,
    Lane,
}

pub const ORDERS: [Order; 5] = [Order::Group, Order::Point, Order::PointInEachStep, Order::Chase, Order::Lane];

pub fn give(world: &mut World, order: Order, ids: &[UnitId], goal: Vec2) {
    match order {
        Order::Group => world.move_group(ids, goal, 0.0),
        Order::Point | Order::PointInEachStep => ids.iter().for_each(|&id| world.move_to(id, goal)),
        Order::Chase => {
            let target = spawn_immovable(world, goal);
            ids.iter().for_each(|&id| world.chase_unit(id, target));
        }
        Order::Lane => world.follow_lane(ids, &[goal.with_x(1270.0 - goal.x), goal], 30.0),
    }
}

/// Sends `count` units from each hall to the other. Gives how many are across, once all are or the seconds are up.
pub fn swap_halls(mut world: World, order: Order, count: usize, radius: f32, seconds: usize) -> usize {
    let crowds = [(200.0, 1050.0), (780.0, 220.0)].map(|(from, to)| {
        let ids = spawn_sized(&mut world, &block(Vec2::new(from, 180.0), 10, count, 30.0), radius, 100.0);
        (ids, Vec2::new(to, 330.0))
    });
    crowds.iter().for_each(|(ids, goal)| give(&mut world, order, ids, *goal));
    let mut across = 0;
    for _ in 0..seconds * 60 {
        for (ids, goal) in crowds.iter().filter(|_| order == Order::PointInEachStep) {
            give(&mut world, order, ids, *goal);
        }
        run(&mut world, 1);
        across = crowds[0].0.iter().filter(|&&id| position(&world, id).x > 720.0).count()
            + crowds[1].0.iter().filter(|&&id| position(&world, id).x < 560.0).count();
        if across == 2 * count {
            break;
        }
    }
    across
}
