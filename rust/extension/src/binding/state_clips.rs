//! Which clips a controller's states got, for scripts, the inspector and warnings.

use std::rc::Rc;

use godot::prelude::*;
use throng_core::{Kind, KindSpec, LimitError, Name, Naming};

use super::{NodeUnit, in_editor};
use crate::context;
use crate::support::checks::{self, Checked};

impl NodeUnit {
    /// The kind that its nodes make now, whether or not it has a row.
    pub fn current_kind(&self) -> Result<Kind, LimitError> {
        let mut registry = context::get().new_frames_registry();
        let layers = self.layers();
        for layer in &layers {
            layer.poll_frames();
        }
        Kind::new(KindSpec {
            layers: layers.iter().map(|layer| layer.spec("", &mut registry)).collect(),
            controller: self.control().map(|control| control.borrow().spec()),
            ..KindSpec::default()
        })
    }

    /// Changes how clips' names are read. The layers that follow the state start the clip that it now has.
    pub fn change_naming(self: &Rc<Self>, change: impl FnOnce(&mut Naming)) {
        let Some(control) = self.control() else { return };
        let before = control.borrow().naming.clone();
        change(&mut control.borrow_mut().naming);
        if control.borrow().naming != before {
            self.reattach_with(|layer, record| record.started &= !layer.rules.borrow().follows_state);
            self.node.change(|node| node.update_configuration_warnings());
        }
    }

    /// Empty for a state that keeps the frame.
    pub fn state_animation(self: &Rc<Self>, state: &str) -> Checked<Name> {
        let kind = self.current_kind()?;
        kind.state(state).ok_or_else(|| checks::unknown("state", state, kind.state_names()))?;
        Ok(kind.state_animation(state).map(|animation| animation.name).unwrap_or_default())
    }

    /// A line for each state, and under it one for each direction.
    pub fn clip_summary(&self) -> String {
        let Ok(kind) = self.current_kind() else { return String::new() };
        let mut lines = Vec::new();
        for state in kind.state_names() {
            let Some(animation) = kind.state_animation(state) else {
                lines.push(format!("{state}: keeps its frame"));
                continue;
            };
            lines.push(format!("{state}: {}", animation.name));
            for (direction, clip, is_mirrored) in animation.directions {
                lines.push(format!("    {direction}: {clip}{}", if is_mirrored { ", mirrored" } else { "" }));
            }
        }
        lines.join("\n")
    }

    /// Logs a guess among several clips, once for each `SpriteFrames`. The editor shows it on the node instead.
    pub(super) fn warn_of_guessed_clips(&self) {
        if self.is_controller()
            && let Some(warning) = self.row(|unit| unit.kind().unreported_clip_warning()).flatten()
            && let Some(node) = self.node.in_tree().filter(|_| !in_editor())
        {
            godot_warn!("AnimatorController {}: {warning}", node.get_path());
        }
    }
}
