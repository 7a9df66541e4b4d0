//! The accessors of the fighting fields that are more than a column's value, and of the game's own data.

use super::list::Datum;
use super::{Unit, UnitMut, UnitRecord};
use crate::clip::Name;

impl Unit<'_> {
    /// Its health over its cap, from 0 to 1. Without a cap, it is over the health that the unit began with.
    #[inline]
    pub fn health_fraction(self) -> f32 {
        let cap = self.health_cap();
        let full = if cap.is_finite() { cap } else { self.rows.values.starting_health.get(self.row) };
        match self.health() {
            ..=0.0 => 0.0,
            health if health >= full => 1.0,
            health => (health / full).max(f32::MIN_POSITIVE),
        }
    }

    /// The teams that its contact hits, a bit each.
    #[inline]
    pub fn hit_teams(self) -> u32 {
        self.rows.values.hit_teams.get(self.row).or(self.kind.contact().map(|contact| contact.teams)).unwrap_or(0)
    }

    #[inline]
    pub fn contact_damage(self) -> f32 {
        let own = self.rows.values.contact_damage.get(self.row);
        own.or(self.kind.contact().map(|contact| contact.damage)).unwrap_or(0.0)
    }

    pub fn has_effect(self, name: &str) -> bool {
        self.rows.lists.effects.get(self.row).iter().any(|effect| &*effect.name == name)
    }

    /// One of the game's own numbers. It is 0 until it is set.
    #[inline]
    pub fn data(self, key: &str) -> f32 {
        let data = self.rows.lists.data.get(self.row);
        data.iter().find(|datum| &*datum.key == key).map_or(0.0, |datum| datum.value)
    }
}

impl UnitMut<'_> {
    pub fn set_hit_teams(&mut self, teams: u32) {
        self.rows.values.hit_teams.set(self.row, Some(teams));
    }

    pub fn set_contact_damage(&mut self, damage: f32) {
        self.rows.values.contact_damage.set(self.row, Some(damage));
    }

    pub fn set_data(&mut self, key: &Name, value: f32) {
        let lists = &mut self.rows.lists.data;
        match lists.get(self.row).binary_search_by(|datum| datum.key.cmp(key)) {
            Ok(at) if value == 0.0 => drop(lists.get_mut(self.row).remove(at)),
            Ok(at) => lists.get_mut(self.row)[at].value = value,
            Err(_) if value == 0.0 => {}
            Err(at) => {
                let data = lists.get_mut(self.row);
                data.reserve_exact(1);
                data.insert(at, Datum { key: key.clone(), value });
            }
        }
    }
}

impl UnitRecord {
    pub fn set_hit_teams(&mut self, teams: u32) {
        self.values.hit_teams = Some(teams);
    }
}
