//! The per-unit fields that scripts see. One macro makes each field's four calls.

use godot::prelude::*;
use throng_core::{RANGES, UnitId, range};

use super::Throng2D;
use super::field_access::Location;
use super::values::{Item, Values};
use crate::support::checks;
use crate::support::convert::unit_ids;
use crate::support::field_value::FieldValue;

/// Each entry gives the core's getter and setter, the element type of the field's arrays, the type of a single value,
/// and the valid range. Its help, the names of its calls and its [`Location`] follow.
macro_rules! fields {
    ($($getter:ident $setter:ident: $item:ident, $one:ident in $range:expr => {
        $doc:tt $get:ident $set:ident $get_many:ident $set_many:ident $location:expr
    })*) => {
        #[godot_api(secondary)]
        impl Throng2D {$(
            #[doc = $doc]
            #[func]
            fn $get(&self, id: i64) -> $one {
                let mut value = [<$item>::default()];
                Location::get_all($location, stringify!($get), &self.runtime, &[UnitId(id)], &mut value, |unit| {
                    FieldValue::from_field(unit.$getter())
                });
                value[0].unpack()
            }

            #[doc = $doc]
            #[func]
            fn $set(&mut self, id: i64, value: $one) {
                let value = checks::within($range, stringify!($getter), <$item>::pack(value)).map(Values::All);
                self.set_field(stringify!($set), &[UnitId(id)], value, $location, |unit, to| {
                    unit.$setter(to.to_field())
                });
            }

            #[doc = "Gives one value per id."]
            #[doc = $doc]
            #[func]
            fn $get_many(&self, ids: PackedInt64Array) -> PackedArray<$item> {
                Location::get_many($location, stringify!($get_many), &self.runtime, &ids, |unit| {
                    FieldValue::from_field(unit.$getter())
                })
            }

            #[doc = "`values` is an array with one value per id, or one bare value for all."]
            #[doc = $doc]
            #[func]
            fn $set_many(&mut self, ids: PackedInt64Array, values: Variant) {
                let values = Values::<$item>::read_within("values", &values, ids.len(), $range);
                self.set_field(stringify!($set_many), unit_ids(&ids), values, $location, |unit, to| {
                    unit.$setter(to.to_field())
                });
            }
        )*}
    };
}

fields! {
    position set_position: Vector2, Vector2 in range::VECTOR => {
        "Where the unit is, in the throng's space. Setting it is a jump, which interpolation does not smooth."
        get_unit_position set_unit_position get_unit_position_many set_unit_position_many
        Location::Property(
            |node, throng| throng.to_local(node.get_global_position()),
            |node, throng, to| node.set_global_position(throng.to_global(to)),
        )
    }

    velocity set_velocity: Vector2, Vector2 in range::VECTOR => {
        "Pixels a second. A baked unit moves by it while its state can move."
        get_unit_velocity set_unit_velocity get_unit_velocity_many set_unit_velocity_many
        Location::RowInBulk(|world, ids, velocities| world.set_velocities(ids, velocities, Vector2::to_field))
    }

    facing set_facing: Vector2, Vector2 in RANGES.facing => {
        "Where not zero, the way that the unit faces whatever its velocity."
        get_unit_facing set_unit_facing get_unit_facing_many set_unit_facing_many
        Location::Row
    }

    scale set_scale: Vector2, Vector2 in RANGES.scale => {
        "The scale of the unit's sprites. It does not change its radius."
        get_unit_scale set_unit_scale get_unit_scale_many set_unit_scale_many
        Location::Property(|node, _| node.get_scale(), |node, _, to| node.set_scale(to))
    }

    rotation set_rotation: f32, f64 in RANGES.rotation => {
        "The rotation of the unit's sprites, in radians."
        get_unit_rotation set_unit_rotation get_unit_rotation_many set_unit_rotation_many
        Location::Property(|node, _| node.get_rotation(), |node, _, to| node.set_rotation(to))
    }

    health set_health: f32, f64 in RANGES.health => {
        "At or below 0 the unit dies. Setting it higher revives it."
        get_unit_health set_unit_health get_unit_health_many set_unit_health_many
        Location::Row
    }

    health_cap set_health_cap: f32, f64 in RANGES.health_cap => {
        "Healing stops here. It does not lower the unit's health."
        get_unit_health_cap set_unit_health_cap get_unit_health_cap_many set_unit_health_cap_many
        Location::Row
    }

    hit_teams set_hit_teams: i64, i64 in range::any::<u32>() => {
        "The mask of the teams that the unit's [ThrongContact] hits, or -1 for all. A unit with no contact hits no one."
        get_unit_hit_teams set_unit_hit_teams get_unit_hit_teams_many set_unit_hit_teams_many
        Location::Row
    }

    contact_damage set_contact_damage: f32, f64 in range::NUMBER => {
        "The damage of each hit of the unit's [ThrongContact]. A negative amount heals."
        get_unit_contact_damage set_unit_contact_damage get_unit_contact_damage_many set_unit_contact_damage_many
        Location::Row
    }

    speed_scale set_speed_scale: f32, f64 in range::FINITE => {
        "The speed of the unit's clips, on all its layers. Negative plays backwards."
        get_unit_speed_scale set_unit_speed_scale get_unit_speed_scale_many set_unit_speed_scale_many
        Location::Row
    }

    custom set_custom: f32, f64 in RANGES.custom => {
        "A number for the game's own shader."
        get_unit_custom set_unit_custom get_unit_custom_many set_unit_custom_many
        Location::Row
    }

    move_speed set_move_speed: f32, f64 in RANGES.move_speed => {
        "Pixels a second under an order."
        get_unit_move_speed set_unit_move_speed get_unit_move_speed_many set_unit_move_speed_many
        Location::Row
    }

    radius set_radius: f32, f64 in RANGES.radius => {
        "The unit's circle. With 0 it is in no query, and no one's target."
        get_unit_radius set_unit_radius get_unit_radius_many set_unit_radius_many
        Location::Row
    }

    mass set_mass: f32, f64 in RANGES.mass => {
        "With 0 the unit neither pushes others apart nor is pushed; with `INF` it is never displaced."
        get_unit_mass set_unit_mass get_unit_mass_many set_unit_mass_many
        Location::Row
    }

    attack_range set_attack_range: f32, f64 in RANGES.attack_range => {
        "How near its target the unit attacks, edge to edge. Negative: never by itself."
        get_unit_attack_range set_unit_attack_range get_unit_attack_range_many set_unit_attack_range_many
        Location::Row
    }

    lifetime set_lifetime: f32, f64 in range::SECONDS => {
        "Seconds until a baked unit despawns. Negative: never."
        get_unit_lifetime set_unit_lifetime get_unit_lifetime_many set_unit_lifetime_many
        Location::Row
    }

    tint set_tint: Color, Color in RANGES.tint => {
        "Multiplies the unit's colours. For a node it is `modulate`."
        get_unit_tint set_unit_tint get_unit_tint_many set_unit_tint_many
        Location::Property(|node, _| node.get_modulate(), |node, _, to| node.set_modulate(to))
    }

    frame set_frame: i32, i64 in range::any::<i64>() => {
        "The frame within the clip. One past either end becomes the nearest there is."
        get_unit_frame set_unit_frame get_unit_frame_many set_unit_frame_many
        Location::Playhead
    }

    team set_team: i32, i64 in RANGES.team => {
        "From 0 to 31."
        get_unit_team set_unit_team get_unit_team_many set_unit_team_many
        Location::Row
    }

    separation_layer set_separation_layer: i32, i64 in RANGES.separation_layer => {
        "From 0 to 31. A unit separates only from those on its own layer."
        get_unit_separation_layer set_unit_separation_layer get_unit_separation_layer_many set_unit_separation_layer_many
        Location::Row
    }

    tag set_tag: i64, i64 in RANGES.tag => {
        "A number for the game's own use."
        get_unit_tag set_unit_tag get_unit_tag_many set_unit_tag_many
        Location::Row
    }

    flip_h set_flip_h: u8, bool in range::any::<bool>() => {
        "Whether the unit is mirrored. A flip set here lasts until it next points left or right."
        get_unit_flip_h set_unit_flip_h get_unit_flip_h_many set_unit_flip_h_many
        Location::Row
    }

    visible set_visible: u8, bool in range::any::<bool>() => {
        "Whether the unit is drawn. A hidden one is still stepped and found."
        get_unit_visible set_unit_visible get_unit_visible_many set_unit_visible_many
        Location::Property(|node, _| node.is_visible().into(), |node, _, to| node.set_visible(to != 0))
    }
}
