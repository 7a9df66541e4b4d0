//! Maps, and ways to watch units on them.

use fastrand::Rng;
use glam::{IVec2, Vec2};
use throng_core::*;

use crate::support::*;

pub const CELL: f32 = 16.0;

#[derive(Clone)]
pub struct Map {
    pub size: IVec2,
    pub solid: Vec<u8>,
}

pub fn centre(cell: IVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * CELL
}

impl Map {
    pub fn from_fn(width: i32, height: i32, mut is_solid: impl FnMut(i32, i32) -> bool) -> Self {
        let solid = (0..width * height).map(|at| u8::from(is_solid(at % width, at / width))).collect();
        Self { size: IVec2::new(width, height), solid }
    }

    /// Open, but for rectangles of x, y, width and height.
    pub fn of_rects(side: i32, rects: &[[i32; 4]]) -> Self {
        let covers = |&[left, top, width, height]: &[i32; 4], x, y| {
            (left..left + width).contains(&x) && (top..top + height).contains(&y)
        };
        Self::from_fn(side, side, |x, y| rects.iter().any(|rect| covers(rect, x, y)))
    }

    /// Square rooms, with a door at a random place in each inner wall.
    pub fn rooms(count: i32, room: i32, door: i32, rng: &mut Rng) -> Self {
        let mut map = Self::from_fn(count * room + 1, count * room + 1, |x, y| x % room == 0 || y % room == 0);
        for (wall, along) in (1..count).flat_map(|wall| (0..count).map(move |along| (wall * room, along * room))) {
            let [first, second] = [(); 2].map(|()| along + rng.i32(1..=room - door));
            for at in 0..door {
                map.set(IVec2::new(wall, first + at), false);
                map.set(IVec2::new(second + at, wall), false);
            }
        }
        map
    }

    /// Single cells, with a wall all round.
    pub fn scattered(side: i32, percent: u8, rng: &mut Rng) -> Self {
        Self::from_fn(side, side, |x, y| x % (side - 1) == 0 || y % (side - 1) == 0 || rng.u8(..100) < percent)
    }

    /// A maze with no loops, whose corridors are `width` cells wide.
    pub fn maze(count: i32, width: i32, rng: &mut Rng) -> Self {
        let pitch = width + 1;
        let mut map = Self::from_fn(count * pitch + 1, count * pitch + 1, |x, y| x % pitch == 0 || y % pitch == 0);
        for (x, y) in (0..count).flat_map(|y| (0..count).map(move |x| (x, y))).skip(1) {
            let opens_left = y == 0 || x > 0 && rng.bool();
            for at in 1..pitch {
                map.set(IVec2::new(x, y) * pitch + if opens_left { IVec2::Y } else { IVec2::X } * at, false);
            }
        }
        map
    }

    /// A maze with no loops and corridors of one cell, dug depth first, so that its ways are long and full of turns.
    pub fn winding_maze(count: i32, rng: &mut Rng) -> Self {
        let mut map = Self::from_fn(2 * count + 1, 2 * count + 1, |x, y| (x, y) != (1, 1));
        let mut trail = vec![IVec2::ONE];
        while let Some(&cell) = trail.last() {
            let mut steps = vec![IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
            steps.retain(|&step| map.is_solid(cell + 2 * step));
            if let Some(step) = rng.choice(steps) {
                map.set(cell + step, false);
                map.set(cell + 2 * step, false);
                trail.push(cell + 2 * step);
            } else {
                trail.pop();
            }
        }
        map
    }

    pub fn set(&mut self, cell: IVec2, solid: bool) {
        self.solid[(cell.y * self.size.x + cell.x) as usize] = solid.into();
    }

    pub fn is_solid(&self, cell: IVec2) -> bool {
        cell.min_element() >= 0
            && cell.cmplt(self.size).all()
            && self.solid[(cell.y * self.size.x + cell.x) as usize] != 0
    }

    pub fn open_cell(&self, rng: &mut Rng) -> IVec2 {
        let cells = std::iter::repeat_with(|| IVec2::new(rng.i32(0..self.size.x), rng.i32(0..self.size.y)));
        cells.into_iter().find(|&cell| !self.is_solid(cell)).unwrap()
    }

    pub fn walls(&self) -> Option<Obstacles> {
        Some(Obstacles::new(&self.solid, self.size.x.into(), Vec2::splat(CELL), Vec2::ZERO).unwrap())
    }

    pub fn world(&self) -> World {
        let mut world = World::default();
        world.set_obstacles(self.walls());
        world.set_pathfinding_enabled(true).unwrap();
        world
    }

    /// The shortest way in pixels, by eight moves that cut no corner, for a square of `block` cells whose top left cell
    /// goes from one cell to the other.
    pub fn shortest(&self, from: IVec2, to: IVec2, block: i32) -> Option<f32> {
        let fits = |cell: IVec2| {
            let is_near = cell.min_element() >= -block - 1 && cell.cmple(self.size + 1).all();
            is_near && (0..block * block).all(|at| !self.is_solid(cell + IVec2::new(at % block, at / block)))
        };
        let next = |&cell: &IVec2| {
            let steps = (0..9).map(|at| IVec2::new(at % 3 - 1, at / 3 - 1)).filter(|&step| step != IVec2::ZERO);
            let free = steps
                .filter(move |step| [*step, step.with_x(0), step.with_y(0)].into_iter().all(|step| fits(cell + step)));
            free.map(move |step| (cell + step, if step.x * step.y == 0 { 1000 } else { 1414 }))
        };
        let least = |cell: &IVec2| (to - *cell).abs().max_element() * 1000;
        let (_, cost) = pathfinding::prelude::astar(&from, next, least, |&cell| cell == to).filter(|_| fits(from))?;
        Some(cost as f32 / 1000.0 * CELL)
    }

    /// How far a circle reaches into a wall.
    pub fn overlap(&self, at: Vec2, radius: f32) -> f32 {
        let [min, max] = [-radius, radius].map(|reach| ((at + reach) / CELL).floor().as_ivec2());
        let cells = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y)));
        let distance = |cell: IVec2| at.distance(at.clamp(cell.as_vec2() * CELL, (cell + 1).as_vec2() * CELL));
        cells.filter(|&cell| self.is_solid(cell)).map(|cell| radius - distance(cell)).fold(0.0, f32::max)
    }
}

pub fn spawn_sized(world: &mut World, spots: &[Vec2], radius: f32, speed: f32) -> Vec<UnitId> {
    let ids = spawn(world, &kinds()[0], spots);
    for &id in &ids {
        let mut unit = world.unit_mut(id).unwrap();
        unit.set_radius(radius);
        unit.set_move_speed(speed);
    }
    ids
}

pub fn block(corner: Vec2, columns: usize, count: usize, gap: f32) -> Vec<Vec2> {
    (0..count).map(|at| corner + Vec2::new((at % columns) as f32, (at / columns) as f32) * gap).collect()
}

pub fn reported(batches: &[SignalBatch], signal: Signal) -> Vec<UnitId> {
    let mut ids: Vec<_> =
        batches.iter().filter(|batch| batch.signal == signal).flat_map(|batch| batch.ids.clone()).collect();
    ids.sort();
    ids
}

pub fn position(world: &World, id: UnitId) -> Vec2 {
    world.unit(id).unwrap().position()
}

/// What one unit did.
#[derive(Debug, Clone, Default)]
pub struct Trip {
    pub length: f32,
    /// The sum of its changes of direction, in radians.
    pub turning: f32,
    pub steps_before_setting_off: usize,
    pub has_arrived: bool,
    direction: Vec2,
}

/// Steps until every unit has arrived, or for `most` steps, and checks at each that none overlaps a wall.
pub fn watch(world: &mut World, map: &Map, seconds: f64, most: usize) -> Vec<Trip> {
    let mut trips = vec![Trip::default(); world.len()];
    let mut report = Report::default();
    for _ in 0..most {
        let before = positions(world);
        world.step(&Step::of(seconds), &mut report);
        world.end_step();
        let arrived = reported(report.batches(), Signal::DestinationReached);
        for ((trip, from), unit) in
            trips.iter_mut().zip(before).zip(world.units()).filter(|((trip, _), _)| !trip.has_arrived)
        {
            assert!(map.overlap(unit.position(), unit.radius()) < 0.01, "{} overlaps a wall", unit.position());
            trip.length += from.distance(unit.position());
            trip.steps_before_setting_off += usize::from(trip.length == 0.0);
            trip.has_arrived = arrived.binary_search(&unit.id()).is_ok();
            if let Some(direction) = unit.velocity().try_normalize() {
                trip.turning +=
                    if trip.direction == Vec2::ZERO { 0.0 } else { trip.direction.angle_to(direction).abs() };
                trip.direction = direction;
            }
        }
        if trips.iter().all(|trip| trip.has_arrived) {
            break;
        }
    }
    trips
}
