//! The array properties. They are typed by script classes, and scripts may change them in place.

use godot::classes::Script;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;
use throng_core::{EventSpec, Name, Playback, StateSpec};

use crate::support::checks::{ApiError, Checked};
use crate::support::convert::ToCore;

/// An array of any element type, as a property.
#[derive(Clone, Debug)]
pub struct List(pub AnyArray);

impl GodotConvert for List {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        AnyArray::godot_shape()
    }
}

impl ToGodot for List {
    type Pass = godot::meta::conv::ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

impl FromGodot for List {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Self(array))
    }
}

impl SimpleVar for List {}

/// The type of an array's elements.
#[derive(Clone, Copy)]
pub enum Of {
    Names,
    States,
    Events,
}

impl Of {
    fn class(self) -> &'static str {
        match self {
            Self::Names => "StringName",
            Self::States => "AnimatorState",
            Self::Events => "AnimatorEvent",
        }
    }

    /// An empty array of this type. Only a script can make one that is typed by a script class.
    fn empty(self) -> AnyArray {
        let path = match self {
            Self::Names => return Array::<StringName>::new().upcast_any_array(),
            Self::States => "res://addons/throng/animator_state.gd",
            Self::Events => "res://addons/throng/animator_event.gd",
        };
        let typed = try_load::<Script>(path).ok().filter(|script| script.has_method("_list"));
        let typed = typed.and_then(|mut script| script.call("_list", &[]).try_to().ok());
        typed.unwrap_or_else(|| VarArray::new().upcast_any_array())
    }

    fn admits(self, item: &Variant) -> bool {
        if let Self::Names = self {
            return matches!(item.get_type(), VariantType::STRING | VariantType::STRING_NAME);
        }
        item.is_nil() || item.try_to().is_ok_and(|resource| is_of_script_class(&resource, self.class()))
    }
}

/// A node's own array. It is made when first asked for, as most nodes never have one.
#[derive(Default)]
pub struct Items(Option<AnyArray>);

impl Items {
    pub fn get(&mut self, of: Of) -> AnyArray {
        self.0.get_or_insert_with(|| of.empty()).clone()
    }

    pub fn new(of: Of, items: &AnyArray) -> Checked<Self> {
        if let Some((index, item)) = items.iter_shared().enumerate().find(|(_, item)| !of.admits(item)) {
            return Err(ApiError(format!("element {index} is {item}. Give only {} values.", of.class())));
        }
        let own = of.empty();
        own.to_variant().call("assign", vslice![items.clone()]);
        Ok(Self(Some(own)))
    }

    /// Changes when an element is added, removed or replaced.
    pub fn fingerprint(&self) -> u32 {
        self.0.as_ref().filter(|items| !items.is_empty()).map_or(0, AnyArray::hash_u32)
    }

    pub fn resources(&self) -> impl Iterator<Item = Gd<Resource>> {
        self.0.iter().flat_map(AnyArray::iter_shared).filter_map(|item| item.try_to().ok())
    }

    pub fn names(&self) -> Vec<Name> {
        self.0.iter().flat_map(AnyArray::iter_shared).map(|item| item.to_string().into()).collect()
    }

    pub fn states(&self) -> Vec<StateSpec> {
        let state = |state: Gd<Resource>| StateSpec {
            name: field::<StringName>(&state, "state").core(),
            animation: field::<StringName>(&state, "animation").core(),
            priority: field(&state, "priority"),
            can_move: field(&state, "can_move"),
            play_to_end: field(&state, "play_to_end"),
            playback: match field::<i64>(&state, "playback") {
                1 => Playback::Loop,
                2 => Playback::Once,
                3 => Playback::Freeze,
                _ => Playback::Clip,
            },
        };
        self.resources().map(state).collect()
    }

    pub fn events(&self) -> Vec<EventSpec> {
        let event = |event: Gd<Resource>| EventSpec {
            animation: field::<StringName>(&event, "animation").core(),
            frame: field::<i64>(&event, "frame").try_into().unwrap_or(u32::MAX),
            event: field::<StringName>(&event, "event").core(),
        };
        self.resources().map(event).collect()
    }
}

pub(super) fn is_of_script_class(resource: &Gd<Resource>, class: &str) -> bool {
    let mut scripts = std::iter::successors(resource.get_script(), |script| script.get_base_script());
    scripts.any(|script| script.get_global_name() == class)
}

pub(super) fn field<T: FromGodot + Default>(resource: &Gd<Resource>, name: &str) -> T {
    resource.get(name).try_to_relaxed().unwrap_or_default()
}
