//! Turns each unit's command into its goal for this step.

use super::{ChaseTarget, ChaseTargets, Goals, Target};
use crate::base::simd::{matching, ones, vectorised};
use crate::storage::flags::unit;
use crate::storage::{Command, Rows};

vectorised! {
    /// The dead keep their commands, and stand still.
    pub(crate) fn read(rows: &mut Rows, chase_targets: &ChaseTargets, goals: &mut Goals) {
        let first = goals.rows.start;
        let flags = &rows.flags[goals.rows.clone()];
        let alive = matching(flags, unit::DESPAWNED | unit::DEAD, 0);
        let mut unread = matching(flags, unit::DESPAWNED, 0) & !rows.values.command.holding(first, Command::None);
        rows.steered |= unread != 0;

        // A horde chases one target, which is looked up once for the block.
        if let Some(Command::Chase(key)) = ones(unread).next().map(|at| rows.values.command.get(first + at))
            && let (ChaseTarget::At { position, unit: id }, radius) = chase_targets.look_up(key)
        {
            let chasers = alive & rows.values.command.holding(first, Command::Chase(key));
            goals.chase_all(chasers, Target { centre: position, radius, id });
            unread &= !chasers;
        }
        for at in ones(unread) {
            read_one(rows, chase_targets, goals, at);
        }
        for at in ones(unread & !alive) {
            goals.halt(at);
        }
    }
}

#[inline(always)]
fn read_one(rows: &mut Rows, chase_targets: &ChaseTargets, goals: &mut Goals, at: usize) {
    let row = goals.row(at);
    match rows.values.command.get(row) {
        Command::None => {}
        Command::MoveTo(point) => goals.walk(at, point),
        Command::Chase(key) => match chase_targets.look_up(key) {
            (ChaseTarget::At { position, unit: id }, radius) => {
                goals.chase(at, Target { centre: position, radius, id })
            }
            (ChaseTarget::Away, _) => goals.halt(at),
            (ChaseTarget::Gone, _) => {
                rows.values.command.set(row, Command::None);
                goals.halt(at);
            }
        },
    }
}
