//! The plugin, which Godot starts by itself. It has the calls that only a registered plugin gets.

use godot::classes::{Control, EditorPlugin, GDScript, IEditorPlugin, InputEvent};
use godot::prelude::*;

use super::name_lists::ThrongNameLists;
use crate::classes::spawner::ThrongSpawner2D;

const TOOLS_SCRIPT: &str = "res://addons/throng/editor/tools.gd";

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct ThrongEditorPlugin {
    /// A child, so it lives as long as the plugin is in the tree.
    tools: Option<Gd<Node>>,
    name_lists: Option<Gd<ThrongNameLists>>,
    base: Base<EditorPlugin>,
}

impl ThrongEditorPlugin {
    fn pass_on(&mut self, method: &str, argument: Variant) -> Option<Variant> {
        let mut tools = self.tools.clone().filter(Gd::is_instance_valid)?;
        let _reentrant = self.base_mut();
        Some(tools.call(method, &[argument]))
    }
}

#[godot_api]
impl IEditorPlugin for ThrongEditorPlugin {
    fn enter_tree(&mut self) {
        let name_lists = self.name_lists.insert(ThrongNameLists::new_gd()).clone();
        let mut plugin = self.base_mut();
        plugin.add_inspector_plugin(&name_lists);
        let script = try_load::<GDScript>(TOOLS_SCRIPT).ok();
        let tools = script.and_then(|mut script| script.try_instantiate(&[plugin.to_variant()]).ok()?.try_to().ok());
        let Some(tools): Option<Gd<Node>> = tools else {
            godot_error!("Throng's editor tools cannot start without {TOOLS_SCRIPT}. Install the addon again.");
            return;
        };
        plugin.add_child(&tools);
        drop(plugin);
        self.tools = Some(tools);
    }

    fn exit_tree(&mut self) {
        self.tools = None;
        if let Some(name_lists) = self.name_lists.take() {
            self.base_mut().remove_inspector_plugin(&name_lists);
        }
    }

    fn get_plugin_name(&self) -> GString {
        "Throng".into()
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_dynamic_class_of::<ThrongSpawner2D>()
    }

    fn forward_canvas_gui_input(&mut self, event: Option<Gd<InputEvent>>) -> bool {
        self.pass_on("take_input", event.to_variant()).is_some_and(|taken| taken.booleanize())
    }

    fn forward_canvas_force_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        self.pass_on("draw_over", overlay.to_variant());
    }
}
