//! Effects, the game's own data, and the queries that rank or count units.

use glam::UVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use throng_core::{RankBy, Ranking, UnitId};

use super::crowds::mask;
use super::field_access::Location;
use super::values::Values;
use super::{Throng2D, attempt};
use crate::binding::profiles::effect_argument;
use crate::support::checks::{self, Checked};
use crate::support::convert::{ToCore, unit_ids};

/// The longest side of a density image, in pixels.
const MAX_DENSITY_SIDE: i32 = 16_384;

/// What `query_best` understands by a name. Any other name is a data key.
const RANKS: [(&str, RankBy); 3] =
    [("health", RankBy::Health), ("progress", RankBy::Progress), ("distance", RankBy::Distance)];

impl Throng2D {
    fn set_data(&self, ids: &[UnitId], key: &StringName, values: Checked<Values<f32>>) -> Checked {
        let key = key.core();
        let values = values?;
        let mut state = self.runtime.state();
        for (&id, value) in ids.iter().zip(values.iter()) {
            if let Some(mut unit) = state.world.unit_mut(id) {
                unit.set_data(&key, value);
            }
        }
        Ok(())
    }
}

#[godot_api(secondary)]
impl Throng2D {
    /// Puts living units under `effect`, a [ThrongEffect], which is read now. One that has an effect of that name has it
    /// renewed, with the new values.
    #[func]
    fn apply_effect_many(&self, ids: PackedInt64Array, effect: Option<Gd<Resource>>) {
        attempt("apply_effect_many", || {
            let effect = effect_argument(effect)?;
            self.runtime.state().world.apply_effect(unit_ids(&ids), &effect);
            Ok(())
        });
    }

    /// Ends the effect of this name on each unit that has it.
    #[func]
    fn remove_effect_many(&self, ids: PackedInt64Array, effect: StringName) {
        self.runtime.state().world.remove_effect(unit_ids(&ids), &effect.to_string());
    }

    /// For each id, 1 if the unit is under the effect of this name, and else 0.
    #[func]
    fn has_effect_many(&self, ids: PackedInt64Array, effect: StringName) -> PackedByteArray {
        let name = effect.to_string();
        Location::Row.get_many("has_effect_many", &self.runtime, &ids, |unit| unit.has_effect(&name).into())
    }

    /// The product of the speed factors of a unit's effects. A script that moves a node multiplies its speed by this.
    #[func]
    fn get_unit_speed_factor(&self, id: i64) -> f32 {
        self.read("get_unit_speed_factor", id, |unit| unit.speed_factor())
    }

    /// Sets one of the game's own numbers on a unit. Snapshots hold them, and `query_best` can rank by them.
    #[func]
    fn set_unit_data(&self, id: i64, key: StringName, value: f32) {
        attempt("set_unit_data", || {
            self.set_data(&[UnitId(id)], &key, checks::number("value", value).map(Values::All))
        });
    }

    /// One of the game's own numbers on a unit. It is 0 until it is set.
    #[func]
    fn get_unit_data(&self, id: i64, key: StringName) -> f32 {
        self.read("get_unit_data", id, |unit| unit.data(&key.to_string()))
    }

    /// `set_unit_data` for each id. `values` is an array with one value per id, or one bare value for all.
    #[func]
    fn set_unit_data_many(&self, ids: PackedInt64Array, key: StringName, values: Variant) {
        let values = Values::read("values", &values, ids.len(), checks::number);
        attempt("set_unit_data_many", || self.set_data(unit_ids(&ids), &key, values));
    }

    /// `get_unit_data` for each id.
    #[func]
    fn get_unit_data_many(&self, ids: PackedInt64Array, key: StringName) -> PackedFloat32Array {
        let key = key.to_string();
        Location::Row.get_many("get_unit_data_many", &self.runtime, &ids, |unit| unit.data(&key))
    }

    /// The `count` best of the living units that touch a circle, best first: those with the highest value, or with
    /// `lowest` the lowest. Of two as good, the lower id is first. See `query_circle`.
    ///
    /// `by` is `health`, `progress`, `distance` (from `center` to the unit's centre), or a key of `set_unit_data`.
    #[func]
    fn query_best(
        &self,
        center: Vector2,
        radius: f32,
        by: StringName,
        #[opt(default = -1)] teams: i64,
        #[opt(default = 1)] count: i64,
        #[opt(default = false)] lowest: bool,
    ) -> PackedInt64Array {
        self.query("query_best", |world, found| {
            let center = checks::vector("center", center)?.core();
            let radius = checks::not_negative("radius", radius)?;
            let count = checks::require(count >= 0, "count", count, "0 or more")?.try_into().unwrap_or(usize::MAX);
            let (last, name) = &mut *self.rank_name.borrow_mut();
            if *last != by {
                (*name, *last) = (by.to_string(), by);
            }
            let by = RANKS.iter().find(|(known, _)| known == name).map_or(RankBy::Data(name), |&(_, by)| by);
            world.query_best(center, radius, mask(teams), Ranking { by, count, lowest }, found);
            Ok(())
        })
    }

    /// The living units that `query_circle` would not give, lowest id first: those to recycle, for example.
    #[func]
    fn query_outside(&self, center: Vector2, radius: f32, #[opt(default = -1)] teams: i64) -> PackedInt64Array {
        self.query("query_outside", |world, found| {
            let center = checks::vector("center", center)?.core();
            world.query_outside(center, checks::not_negative("radius", radius)?, mask(teams), found);
            Ok(())
        })
    }

    /// An image of `size` pixels that covers `rect`, for a minimap or fog. Its format is `FORMAT_L8`, and each byte is
    /// the number of living units whose centre is in that pixel, up to 255. See `query_circle`.
    #[func]
    fn get_density(&self, rect: Rect2, size: Vector2i, #[opt(default = -1)] teams: i64) -> Option<Gd<Image>> {
        attempt("get_density", || {
            let corner = checks::vector("rect.position", rect.position)?.core();
            let opposite = corner + checks::vector("rect.size", rect.size)?.core();
            let fits = [size.x, size.y].iter().all(|side| (1..=MAX_DENSITY_SIDE).contains(side));
            checks::require(fits, "size", (size.x, size.y), "sides from 1 to 16384")?;
            let cells = UVec2::new(size.x as u32, size.y as u32);
            let mut counts = PackedByteArray::new();
            counts.resize(cells.element_product() as usize);
            checks::require(!counts.is_empty(), "size", (size.x, size.y), "a size that there is memory for")?;
            self.world_for_query().count_density(corner, opposite, cells, mask(teams), counts.as_mut_slice());
            Ok(Image::create_from_data(size.x, size.y, false, Format::L8, &counts))
        })
    }
}
