//! What a world keeps beside its rows once it uses queries, commands, separation, walls or combat.

use crate::combat::{Contacts, Hits, Projectiles};
use crate::nav::Obstacles;
use crate::spatial::QueryIndex;
use crate::steering::ChaseTargets;
use crate::steering::separation::Separation;

#[derive(Debug, Default)]
pub(super) struct Crowd {
    pub index: QueryIndex,
    pub chase_targets: ChaseTargets,
    /// How hard overlapping units separate, from 0 to 1.
    pub separation_strength: f32,
    pub separation: Separation,
    pub contacts: Contacts,
    pub hits: Hits,
    pub projectiles: Projectiles,
    pub obstacles: Option<Obstacles>,
}

impl Crowd {
    /// Gives back the memory that grows with the units.
    pub fn shrink(&mut self) {
        self.index = QueryIndex::default();
        self.separation = Separation::default();
        self.contacts = Contacts::default();
        self.hits = Hits::default();
        self.projectiles = Projectiles::default();
    }
}
