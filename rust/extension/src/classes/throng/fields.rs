//! The per-unit fields. One macro makes each field's four calls.

use godot::prelude::*;
use throng_core::{Unit, UnitId, UnitMut};

use super::units::report_stale;
use super::values::{Item, Values};
use super::{Throng2D, attempt};
use crate::runtime::{Runtime, RuntimeState};
use crate::support::checks::{self, Checked, any};
use crate::support::convert::{ToCore, ToEngine, unit_ids};

/// Where a field lives when the unit is a node.
#[derive(Clone, Copy)]
pub(super) enum Home<T> {
    Row,
    /// In the row, and the node's layers emit their signals when it changes.
    Playhead,
    /// In a property of the node, which the row only copies. Both calls take the node and then the throng.
    Node(fn(&Gd<Node2D>, &Gd<Node2D>) -> T, fn(&mut Gd<Node2D>, &Gd<Node2D>, T)),
}

impl<T: Item> Home<T>
where
    PackedArray<T>: FromGodot,
{
    #[inline]
    fn get(self, runtime: &Runtime, stage: &RuntimeState, id: UnitId, get: impl Fn(Unit) -> T) -> Option<T> {
        if let (Self::Node(get, _), Some(seat)) = (self, stage.nodes.get(id))
            && let Some(throng) = runtime.throng().filter(|throng| throng.is_inside_tree())
        {
            return Some(get(&seat.root, throng));
        }
        stage.world.readable(id).map(get)
    }

    /// Reads every id into its own place, and logs the stale ones together.
    #[inline]
    pub(super) fn get_all(
        self,
        call: &str,
        runtime: &Runtime,
        ids: &[UnitId],
        into: &mut [T],
        get: impl Fn(Unit) -> T + Copy,
    ) {
        let (stage, mut stale) = (runtime.state(), None);
        for (&id, into) in ids.iter().zip(into) {
            *into = self.get(runtime, &stage, id, get).unwrap_or_else(|| {
                if id != UnitId::NONE {
                    stale.get_or_insert((id, 0)).1 += 1;
                }
                T::default()
            });
        }
        drop(stage);
        stale.inspect(|&(first, count)| report_stale(call, first, count));
    }

    /// Writes the rows, and gives the ids that have to go through their nodes, which may run scripts.
    #[inline]
    fn set_rows(
        self,
        runtime: &Runtime,
        ids: &[UnitId],
        values: &Values<T>,
        set: impl Fn(&mut UnitMut, T),
    ) -> Vec<(UnitId, T)> {
        let (mut stage, mut nodes) = (runtime.state(), Vec::new());
        for (&id, value) in ids.iter().zip(values.iter()) {
            if id.is_node() && !matches!(self, Self::Row) {
                nodes.push((id, value));
            } else if let Some(mut unit) = stage.world.unit_mut(id) {
                set(&mut unit, value);
            }
        }
        nodes
    }

    fn set_node(self, runtime: &Runtime, id: UnitId, value: T, set: impl Fn(&mut UnitMut, T)) {
        let Self::Node(_, set_property) = self else { return runtime.change_unit(id, |unit| set(unit, value)) };
        let node = runtime.state().nodes.get(id).map(|seat| seat.root.clone());
        if let Some((mut node, throng)) = node.zip(runtime.throng().filter(|throng| throng.is_inside_tree())) {
            set_property(&mut node, throng, value);
        }
    }
}

impl Throng2D {
    #[inline]
    fn set_field<T: Item>(
        &mut self,
        call: &str,
        ids: &[UnitId],
        values: Checked<Values<T>>,
        home: Home<T>,
        set: impl Fn(&mut UnitMut, T) + Copy,
    ) where
        PackedArray<T>: FromGodot,
    {
        let nodes = attempt(call, || Ok(home.set_rows(&self.runtime, ids, &values?, set)));
        if !nodes.is_empty() {
            self.command(call, |runtime| {
                nodes.into_iter().for_each(|(id, value)| home.set_node(runtime, id, value, set));
                Ok(())
            });
        }
    }
}

macro_rules! fields {
    ($($name:ident: $item:ident, $one:ident, $check:path {
        $doc:tt $get:ident $set:ident $get_many:ident $set_many:ident $read:expr, $write:expr, $home:expr
    })*) => {
        #[godot_api(secondary)]
        impl Throng2D {$(
            #[doc = $doc]
            #[func]
            fn $get(&self, id: i64) -> $one {
                let mut value = [<$item>::default()];
                Home::get_all($home, stringify!($get), &self.runtime, &[UnitId(id)], &mut value, $read);
                value[0].unpack()
            }

            #[doc = $doc]
            #[func]
            fn $set(&mut self, id: i64, value: $one) {
                let value = $check(stringify!($name), <$item>::pack(value)).map(Values::All);
                self.set_field(stringify!($set), &[UnitId(id)], value, $home, $write);
            }

            #[doc = "Gives one value per id."]
            #[doc = $doc]
            #[func]
            fn $get_many(&self, ids: PackedInt64Array) -> PackedArray<$item> {
                let mut values = PackedArray::<$item>::new();
                values.resize(ids.len());
                Home::get_all($home, stringify!($get_many), &self.runtime, unit_ids(&ids), values.as_mut_slice(), $read);
                values
            }

            #[doc = "`values` is an array with one value per id, or one bare value for all."]
            #[doc = $doc]
            #[func]
            fn $set_many(&mut self, ids: PackedInt64Array, values: Variant) {
                let values = Values::<$item>::read("values", &values, ids.len(), $check);
                self.set_field(stringify!($set_many), unit_ids(&ids), values, $home, $write);
            }
        )*}
    };
}

fields! {
    position: Vector2, Vector2, checks::vector {
        "Where the unit is, in the throng's space. Setting it is a jump, which interpolation does not smooth."
        get_unit_position set_unit_position get_unit_position_many set_unit_position_many
        |unit| unit.position().engine(), |unit, to| unit.set_position(to.core()),
        Home::Node(
            |node, throng| throng.to_local(node.get_global_position()),
            |node, throng, to| node.set_global_position(throng.to_global(to)),
        )
    }

    velocity: Vector2, Vector2, checks::vector {
        "Pixels a second. A baked unit moves by it while its state can move."
        get_unit_velocity set_unit_velocity get_unit_velocity_many set_unit_velocity_many
        |unit| unit.velocity().engine(), |unit, to| unit.set_velocity(to.core()),
        Home::Row
    }

    facing: Vector2, Vector2, checks::vector {
        "Where not zero, the way that the unit faces whatever its velocity."
        get_unit_facing set_unit_facing get_unit_facing_many set_unit_facing_many
        |unit| unit.facing().engine(), |unit, to| unit.set_facing(to.core()),
        Home::Row
    }

    scale: Vector2, Vector2, checks::vector {
        "The scale of the unit's picture. It does not change its radius."
        get_unit_scale set_unit_scale get_unit_scale_many set_unit_scale_many
        |unit| unit.scale().engine(), |unit, to| unit.set_scale(to.core()),
        Home::Node(|node, _| node.get_scale(), |node, _, to| node.set_scale(to))
    }

    rotation: f32, f64, checks::finite {
        "The rotation of the unit's picture, in radians."
        get_unit_rotation set_unit_rotation get_unit_rotation_many set_unit_rotation_many
        |unit| unit.rotation(), |unit, to| unit.set_rotation(to),
        Home::Node(|node, _| node.get_rotation(), |node, _, to| node.set_rotation(to))
    }

    health: f32, f64, checks::number {
        "At or below 0 the unit dies. Setting it higher revives it."
        get_unit_health set_unit_health get_unit_health_many set_unit_health_many
        |unit| unit.health(), |unit, to| unit.set_health(to),
        Home::Row
    }

    speed_scale: f32, f64, checks::finite {
        "The speed of the unit's clips, on all its layers. Negative plays backwards."
        get_unit_speed_scale set_unit_speed_scale get_unit_speed_scale_many set_unit_speed_scale_many
        |unit| unit.speed_scale(), |unit, to| unit.set_speed_scale(to),
        Home::Row
    }

    custom: f32, f64, checks::finite {
        "A number for the game's own shader."
        get_unit_custom set_unit_custom get_unit_custom_many set_unit_custom_many
        |unit| unit.custom(), |unit, to| unit.set_custom(to),
        Home::Row
    }

    move_speed: f32, f64, checks::size {
        "Pixels a second under an order."
        get_unit_move_speed set_unit_move_speed get_unit_move_speed_many set_unit_move_speed_many
        |unit| unit.move_speed(), |unit, to| unit.set_move_speed(to),
        Home::Row
    }

    radius: f32, f64, checks::size {
        "The unit's circle. With 0 it is in no query, and no one's target."
        get_unit_radius set_unit_radius get_unit_radius_many set_unit_radius_many
        |unit| unit.radius(), |unit, to| unit.set_radius(to),
        Home::Row
    }

    mass: f32, f64, checks::not_negative {
        "With 0 the unit neither parts others nor is parted; with `INF` it is never displaced."
        get_unit_mass set_unit_mass get_unit_mass_many set_unit_mass_many
        |unit| unit.mass(), |unit, to| unit.set_mass(to),
        Home::Row
    }

    attack_range: f32, f64, checks::finite {
        "How near its target the unit attacks, edge to edge. Negative: never by itself."
        get_unit_attack_range set_unit_attack_range get_unit_attack_range_many set_unit_attack_range_many
        |unit| unit.attack_range(), |unit, to| unit.set_attack_range(to),
        Home::Row
    }

    lifetime: f32, f64, checks::number {
        "Seconds until a baked unit despawns. Negative: never."
        get_unit_lifetime set_unit_lifetime get_unit_lifetime_many set_unit_lifetime_many
        |unit| unit.lifetime() as f32, |unit, to| unit.set_lifetime(to.into()),
        Home::Row
    }

    tint: Color, Color, checks::color {
        "Multiplies the unit's colours. For a node it is `modulate`."
        get_unit_tint set_unit_tint get_unit_tint_many set_unit_tint_many
        |unit| unit.tint().engine(), |unit, to| unit.set_tint(to.core()),
        Home::Node(|node, _| node.get_modulate(), |node, _, to| node.set_modulate(to))
    }

    frame: i32, i64, any {
        "The frame within the clip. One past either end becomes the nearest there is."
        get_unit_frame set_unit_frame get_unit_frame_many set_unit_frame_many
        |unit| unit.frame() as i32, |unit, to| unit.set_frame(to.into()),
        Home::Playhead
    }

    team: i32, i64, checks::team {
        "From 0 to 31."
        get_unit_team set_unit_team get_unit_team_many set_unit_team_many
        |unit| unit.team().into(), |unit, to| unit.set_team(to as u8),
        Home::Row
    }

    tag: i64, i64, any {
        "A number for the game's own use."
        get_unit_tag set_unit_tag get_unit_tag_many set_unit_tag_many
        |unit| unit.tag(), |unit, to| unit.set_tag(to),
        Home::Row
    }

    flip_h: u8, bool, any {
        "Whether the unit is mirrored. A flip set here lasts until it next points left or right."
        get_unit_flip_h set_unit_flip_h get_unit_flip_h_many set_unit_flip_h_many
        |unit| unit.flip_h().into(), |unit, to| unit.set_flip_h(to != 0),
        Home::Row
    }

    visible: u8, bool, any {
        "Whether the unit is drawn. A hidden one is still stepped and found."
        get_unit_visible set_unit_visible get_unit_visible_many set_unit_visible_many
        |unit| unit.visible().into(), |unit, to| unit.set_visible(to != 0),
        Home::Node(|node, _| node.is_visible().into(), |node, _, to| node.set_visible(to != 0))
    }
}
