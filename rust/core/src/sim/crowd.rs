//! What a world keeps beside its rows once it uses queries, commands, separation, walls or combat.

use crate::base::time::Ticks;
use crate::combat::{Contacts, FarSearch, Hits, Projectiles};
use crate::nav::{Obstacles, Pathfinder, Terrain};
use crate::spatial::QueryIndex;
use crate::steering::separation::Separation;
use crate::steering::{ChaseTargets, Lanes};

#[derive(Debug, Default)]
pub(super) struct Crowd {
    pub index: QueryIndex,
    pub chase_targets: ChaseTargets,
    /// How hard overlapping units separate, from 0 to 1.
    pub separation_strength: f32,
    pub separation: Separation,
    pub far_search: FarSearch,
    pub contacts: Contacts,
    pub hits: Hits,
    pub projectiles: Projectiles,
    pub obstacles: Option<Obstacles>,
    pub pathfinding_enabled: bool,
    /// Absent until there are walls, or a snapshot is loaded.
    pub pathfinder: Option<Box<Pathfinder>>,
    pub lanes: Lanes,
    /// How far steps have got through the period in which every unit is checked once.
    pub clock: Ticks,
}

impl Crowd {
    pub fn terrain(&self) -> Option<Terrain<'_>> {
        Some(Terrain {
            walls: self.obstacles.as_ref()?,
            pathfinder: self.pathfinder.as_deref().filter(|_| self.pathfinding_enabled),
        })
    }

    /// The walls and the pathfinder, if units find their way round walls.
    pub fn pathfinding(&mut self) -> Option<(&Obstacles, &mut Pathfinder)> {
        Some((self.obstacles.as_ref().filter(|_| self.pathfinding_enabled)?, self.pathfinder.as_mut()?))
    }

    /// Gives back the memory that grows with the units.
    pub fn shrink(&mut self) {
        self.index = QueryIndex::default();
        self.separation = Separation::default();
        self.far_search = FarSearch::default();
        self.contacts = Contacts::default();
        self.hits = Hits::default();
        self.projectiles = Projectiles::default();
    }
}
