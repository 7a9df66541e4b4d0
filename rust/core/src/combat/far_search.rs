//! Has the query index find, in batches, the nearest enemies of the engaged units that are far from any.
//!
//! It changes no result: a unit that is left out searches by itself.

use crate::spatial::{QueryIndex, Seeker};
use crate::storage::flags::unit;
use crate::storage::{Rows, Storage};

/// An enemy is far from a unit beyond this many of its own radii. Nearer than that, a unit's own search is quick.
const FAR_RADII: f32 = 32.0;

/// Fewer units than this that look for the same teams are not worth a batch.
const MIN_BATCH: usize = 256;

/// The most masks of teams that get a batch.
const MAX_BATCHES: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct FarSearch {
    /// Each mask of teams, and the units that look for it.
    groups: Vec<(u32, Vec<Seeker>)>,
}

impl FarSearch {
    /// It comes after the index is built, and before units choose their enemies.
    pub fn run(&mut self, storage: &Storage, index: &mut QueryIndex) {
        self.groups.retain(|(_, seekers)| !seekers.is_empty());
        self.groups.iter_mut().for_each(|(_, seekers)| seekers.clear());
        for rows in storage.ordered_chunks().map(|chunk| &chunk.rows).filter(|rows| rows.steered) {
            for row in 0..rows.len() {
                let teams = rows.values.engage_teams.get(row);
                if teams != 0 && is_far(rows, row, teams, index) {
                    self.add(teams, Seeker { point: rows.position[row], slot: rows.ids[row].index() as u32 });
                }
            }
        }
        let large = self.groups.iter_mut().filter(|(_, seekers)| seekers.len() >= MIN_BATCH);
        index.search_in_batches(large.map(|(teams, seekers)| (*teams, &mut seekers[..])));
    }

    #[inline]
    fn add(&mut self, teams: u32, seeker: Seeker) {
        if let Some((_, seekers)) = self.groups.iter_mut().find(|(other, _)| *other == teams) {
            seekers.push(seeker);
        } else if self.groups.len() < MAX_BATCHES {
            self.groups.push((teams, vec![seeker]));
        }
    }
}

/// A unit that engages its own team is left out, as the nearest would be itself.
#[inline]
fn is_far(rows: &Rows, row: usize, teams: u32, index: &QueryIndex) -> bool {
    let values = &rows.values;
    let far = FAR_RADII * values.radius.get(row);
    let searches =
        !rows.has(row, unit::DESPAWNED | unit::DEAD | unit::ATTACKS) && teams >> values.team.get(row) & 1 == 0;
    searches
        && values.engage_distance.get(row) > far
        && index
            .get(values.target.get(row))
            .is_none_or(|last| last.centre.distance_squared(rows.position[row]) > far * far)
}
