//! Drop-downs inside `AnimatorState` and `AnimatorEvent`. A resource knows no node, so they list the selected one's clips.

use godot::classes::{EditorInspector, EditorInspectorPlugin, EditorInterface, IEditorInspectorPlugin};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use throng_core::Name;

use crate::binding::unit_of;
use crate::classes::BUILT_IN_STATES;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
pub struct ThrongNameLists {
    base: Base<EditorInspectorPlugin>,
}

fn is_a(object: &Gd<Object>, class: &str) -> bool {
    std::iter::successors(object.get_script(), |script| script.get_base_script())
        .any(|script| script.get_global_name() == class)
}

fn selected_clips() -> Vec<Name> {
    let selection = EditorInterface::singleton().get_selection().map(|selection| selection.get_selected_nodes());
    let Some(unit) = selection.and_then(|nodes| unit_of(&nodes.front()?)) else { return Vec::new() };
    unit.own_layer().map_or_else(|| unit.clip_names(), |layer| layer.clip_names())
}

fn choices(property: &GString) -> Vec<Name> {
    match property.to_string().as_str() {
        "animation" => selected_clips(),
        // A state plays the clip of its own name, and one with a built-in name replaces that state.
        "state" => {
            let mut names = selected_clips();
            names.extend(BUILT_IN_STATES.map(Name::from));
            names.sort();
            names.dedup();
            names
        }
        _ => Vec::new(),
    }
}

#[godot_api]
impl IEditorInspectorPlugin for ThrongNameLists {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| is_a(&object, "AnimatorState") || is_a(&object, "AnimatorEvent"))
    }

    fn parse_property(
        &mut self,
        object: Option<Gd<Object>>,
        kind: VariantType,
        name: GString,
        hint: PropertyHint,
        _hint_string: GString,
        usage: PropertyUsageFlags,
        _wide: bool,
    ) -> bool {
        // Making the editor asks every plugin again, this time with the hint.
        let names = if hint == PropertyHint::NONE { choices(&name) } else { Vec::new() };
        let Some(object) = object.filter(|_| !names.is_empty()) else { return false };
        let mut plugin = self.base_mut();
        let hint = PropertyHint::ENUM_SUGGESTION;
        let usage = usage.ord() as u32;
        let editor = EditorInspector::instantiate_property_editor(&object, kind, &name, hint, &names.join(","), usage);
        if let Some(editor) = &editor {
            plugin.add_property_editor(&name, editor);
        }
        editor.is_some()
    }
}
