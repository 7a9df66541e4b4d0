//! Gives units their commands, and turns each one's command into its goal for the current step.

use glam::Vec2;

use super::{ChaseTarget, Goals, Surroundings, Target, desired_velocity, jams, lanes, places, wander};
use crate::base::simd::{matching, ones, vectorised};
use crate::storage::flags::unit;
use crate::storage::{Command, Jam, NO_POINT, Route, Rows, UnitMut};

/// A point that is within this many of a unit's radii of its last one is the same goal, moved.
const SAME_GOAL: f32 = 4.0;

/// For how many checks a point counts as newly given: a little over a second.
const NEW_POINT_CHECKS: u8 = 5;

/// Replaces a unit's command. A game may give the same one, or nearly, in every step, so that keeps its route.
pub(crate) fn give(unit: &mut UnitMut, command: Command) {
    let row = unit.row;
    let near = SAME_GOAL * unit.read().radius();
    let is_same = match (unit.rows.values.command.get(row), command) {
        (Command::MoveTo(last), Command::MoveTo(point)) => last.distance_squared(point) <= near * near,
        (last, _) => last == command,
    };
    let has_arrived = unit.rows.values.command.get(row) == Command::None;
    unit.rows.values.command.set(row, command);
    note_point(unit, command);
    unit.rows.values.resume_velocity.set(row, Vec2::ZERO);
    places::release(unit.rows, row);
    if is_same {
        return;
    }
    forget_route(unit.rows, row);
    let values = &mut unit.rows.values;
    let continues = has_arrived && matches!(command, Command::MoveTo(_));
    values.last_destination.set(row, if continues { values.destination.get(row) } else { NO_POINT });
    values.is_backtracking.set(row, false);
    values.destination.set(row, NO_POINT);
    values.lane_segment.set(row, 0);
    values.leash_anchor.set(row, NO_POINT);
    values.is_called_back.set(row, false);
    if let Command::FollowLane(_) = command {
        values.progress.set(row, 0.0);
    }
}

/// A unit that is given a point again and again is being led by a script, and waits behind others as a chaser does.
fn note_point(unit: &mut UnitMut, command: Command) {
    let row = unit.row;
    let values = &mut unit.rows.values;
    let point = if let Command::MoveTo(point) = command { Some(point) } else { None };
    let is_led = point.is_some() && values.new_point_checks.get(row) > 0;
    values.waits_its_turn.set(row, is_led);
    values.new_point_checks.set(row, if point.is_some() { NEW_POINT_CHECKS } else { 0 });
    // One that has just arrived has no velocity, so separation could not tell who is in its way.
    if let Some(point) = point.filter(|&point| is_led && point == values.destination.get(row))
        && unit.read().velocity() == Vec2::ZERO
    {
        let direction = (point - unit.read().position()).normalize_or_zero();
        desired_velocity::set_one(unit.rows, row, direction * desired_velocity::speed_of(unit.rows, row));
    }
}

/// Forgets how a row was getting to its last goal.
pub(super) fn forget_route(rows: &mut Rows, row: usize) {
    rows.values.route.set(row, Route::NONE);
    rows.values.jam.set(row, Jam::None);
    rows.values.detour_checks.set(row, 0);
    jams::set_stuck_checks(rows, row, 0);
}

/// Keeps a chase that all of a chunk's rows are on as one value, so that [`read`] need not compare them in each step.
pub(crate) fn share(rows: &mut Rows) {
    if matches!(rows.values.command.get(0), Command::Chase(_) | Command::ChaseUnit(_)) {
        rows.values.command.share_if_equal(rows.ids.len());
    }
}

vectorised! {
    /// The dead keep their commands, and stand still.
    pub(crate) fn read(rows: &mut Rows, around: &Surroundings, goals: &mut Goals) {
        let first = goals.rows.start;
        let flags = &rows.flags[goals.rows.clone()];
        let alive = matching(flags, unit::DESPAWNED | unit::DEAD, 0);
        let commands = &rows.values.command;
        // Most blocks have one command throughout, and their column is then read once.
        let usual = commands.get(first);
        let with_usual = commands.holding(first, usual);
        let holding = |command: Command| match command == usual {
            true => with_usual,
            false if with_usual == u64::MAX => 0,
            false => commands.holding(first, command),
        };
        let commanded = matching(flags, unit::DESPAWNED, 0) & !holding(Command::None);
        rows.steered |= commanded != 0;

        // A horde chases one target, which is looked up once for the block.
        let mut unread = commanded;
        if let Some(command) = ones(unread).next().map(|at| rows.values.command.get(first + at))
            && let Some((ChaseTarget::At { position, unit: id }, radius)) = around.chase_targets.look_up(command)
        {
            let chasers = alive & holding(command);
            goals.chase_all(chasers, Target { centre: position, radius, id });
            unread &= !chasers;
        }
        for at in ones(unread) {
            read_one(rows, around, goals, at, alive >> at & 1 != 0);
        }
        goals.commanded = commanded;
    }
}

#[inline(always)]
fn read_one(rows: &mut Rows, around: &Surroundings, goals: &mut Goals, at: usize, is_alive: bool) {
    let row = goals.row(at);
    let command = rows.values.command.get(row);
    let target = around.chase_targets.look_up(command);
    let has_ended = match command {
        Command::FollowLane(key) => !around.lanes.keep(key),
        _ => matches!(target, Some((ChaseTarget::Gone, _))),
    };
    if has_ended {
        rows.values.command.set(row, Command::None);
    }
    match (command, target) {
        _ if has_ended || !is_alive => goals.halt(at),
        (_, Some((ChaseTarget::At { position, unit: id }, radius))) => {
            goals.chase(at, Target { centre: position, radius, id })
        }
        (Command::MoveTo(point) | Command::Return(point), _) => {
            rows.values.destination.set(row, point);
            goals.walk(at, point);
        }
        (Command::FollowLane(key), _) => lanes::follow(rows, around, key, goals, at),
        (Command::Wander(home), _) => wander::follow(rows, around, home, goals, at),
        (Command::None | Command::Chase(_) | Command::ChaseUnit(_), _) => goals.halt(at),
    }
}
