//! What the editor shows of the nodes: drop-downs, hidden properties and warnings that name the fix.

use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use throng_core::{ClipSet, Name};

use crate::binding::{Layer, NodeUnit, in_editor};
use crate::context;
use crate::support::checks::{ApiError, unknown};

pub const BUILT_IN_STATES: [&str; 4] = ["idle", "move", "attack", "death"];
const BUILT_IN_CLIPS: [&str; 4] = ["idle_animation", "move_animation", "attack_animation", "death_animation"];

fn hint(property: &mut PropertyInfo, hint: PropertyHint, hint_string: &str) {
    property.hint_info = PropertyHintInfo { hint, hint_string: hint_string.into() };
}

fn hide(property: &mut PropertyInfo) {
    property.usage = PropertyUsageFlags::from_ord(property.usage.ord() & !PropertyUsageFlags::EDITOR.ord());
}

/// The names that a state or an event may use: every clip, and what directional clips have in common.
fn clip_names(sets: &[Arc<ClipSet>]) -> Vec<Name> {
    let names =
        sets.iter().flat_map(|set| set.clips().iter().map(|clip| &clip.spec.name).chain(set.directional_names()));
    let mut names: Vec<Name> = names.filter(|name| !name.is_empty()).cloned().collect();
    names.sort();
    names.dedup();
    names
}

/// A warning if none of the sets has the clip that `what` names.
fn missing_clip(what: &str, name: &str, sets: &[Arc<ClipSet>]) -> Option<String> {
    let ApiError(reason) = unknown("animation", name, clip_names(sets).iter());
    (!sets.iter().any(|set| set.answers_to(name))).then(|| format!("{what}: {reason}"))
}

impl Layer {
    fn clips(&self) -> Arc<ClipSet> {
        self.poll_frames();
        self.spec("", &mut context::get().new_frames_registry()).clips
    }

    pub fn clip_names(&self) -> Vec<Name> {
        clip_names(&[self.clips()])
    }

    pub fn describe(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        // As in the engine, the frame of a playing clip is not saved.
        if name == "frame" && self.playhead().playing {
            property.usage = PropertyUsageFlags::EDITOR | PropertyUsageFlags::READ_ONLY;
        }
        if !in_editor() {
            return;
        }
        let own_clips = || {
            let names = self.frames().map(|frames| frames.get_animation_names()).unwrap_or_default();
            names.as_slice().iter().map(GString::to_string).collect::<Vec<_>>().join(",")
        };
        match name.as_str() {
            "animation" => hint(property, PropertyHint::ENUM, &own_clips()),
            "autoplay" => hint(property, PropertyHint::ENUM_SUGGESTION, &own_clips()),
            "frame" => {
                let frames = self.frame_count(&StringName::from(&*self.playhead().clip)).unwrap_or(0);
                hint(property, PropertyHint::RANGE, &format!("0,{},1", frames.saturating_sub(1)));
                property.usage |= PropertyUsageFlags::KEYING_INCREMENTS;
            }
            "follows_state" | "can_flip" | "faces_left" | "unflipped_animations" if self.controller().is_none() => {
                hide(property)
            }
            "unflipped_animations" => {
                let each = format!("{}/{}", VariantType::STRING_NAME.ord(), PropertyHint::ENUM_SUGGESTION.ord());
                hint(property, PropertyHint::TYPE_STRING, &format!("{each}:{}", self.clip_names().join(",")));
            }
            "throng" if self.controller().is_some() => hide(property),
            "frame_progress" => hide(property),
            _ => {}
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        if self.frames().is_none() {
            return vec!["There is nothing to show. Set Sprite Frames, or drag a sprite sheet onto it.".into()];
        }
        let sets = [self.clips()];
        if sets[0].clips().iter().all(|clip| clip.frames() == 0) {
            return vec!["Sprite Frames has no frames. Add some in the SpriteFrames panel.".into()];
        }
        let rules = self.rules.borrow();
        let mut warnings = Vec::new();
        let shown = if self.is_driven() { String::new() } else { self.playhead().clip.to_string() };
        for (what, clip) in [("Animation", shown), ("Autoplay", rules.autoplay.to_string())] {
            if !clip.is_empty() && !sets[0].has(&clip) {
                let names = sets[0].clips().iter().map(|clip| &clip.spec.name);
                warnings.push(format!("{what}: {}", unknown("animation", &clip, names).0));
            }
        }
        let unflipped = rules.unflipped.names().into_iter().filter(|name| !name.is_empty());
        warnings.extend(unflipped.filter_map(|name| missing_clip("Unflipped Animations", &name, &sets)));
        for event in rules.events.events() {
            let what = format!("The frame event '{}'", event.event);
            if event.event.is_empty() {
                warnings.push("A frame event has no name. Set its Event.".into());
            } else if let Some(warning) = missing_clip(&what, &event.animation, &sets) {
                warnings.push(warning);
            } else if let Some(last) = sets[0].last_frame(&event.animation).filter(|&last| event.frame > last) {
                warnings.push(format!(
                    "{what} lies past the end of '{}'. Give it a frame from 0 to {last}.",
                    event.animation
                ));
            }
        }
        warnings
    }
}

impl NodeUnit {
    fn following_clips(&self) -> Vec<Arc<ClipSet>> {
        let follows = |layer: &&Rc<Layer>| layer.rules.borrow().follows_state && layer.frames().is_some();
        let naming = self.control().map(|control| control.borrow().naming.clone()).unwrap_or_default();
        self.layers().iter().filter(follows).map(|layer| Arc::new(layer.clips().with_naming(&naming))).collect()
    }

    pub fn clip_names(&self) -> Vec<Name> {
        clip_names(&self.following_clips())
    }

    pub fn describe(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if in_editor() && BUILT_IN_CLIPS.contains(&name.as_str()) {
            hint(property, PropertyHint::ENUM_SUGGESTION, &self.clip_names().join(","));
        } else if let Some(kind) = (name == "preview_state").then(|| self.bare_kind().ok()).flatten() {
            hint(property, PropertyHint::ENUM_SUGGESTION, &kind.state_names().cloned().collect::<Vec<_>>().join(","));
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let Some(spec) = self.control().map(|control| control.borrow().spec()) else { return Vec::new() };
        let mut warnings = Vec::new();
        if self.layers().is_empty() {
            warnings.push("It has no layer to show. Add an ActiveAnimation as a child.".into());
        }
        warnings.extend(self.bare_kind().err().map(|limit| format!("It cannot run: {limit}.")));
        let sets = self.following_clips();
        let mut check = |what: &str, clip: &str| {
            warnings.extend(missing_clip(what, clip, &sets).filter(|_| !clip.is_empty() && !sets.is_empty()));
        };
        for (property, clip) in BUILT_IN_CLIPS.into_iter().zip(&spec.animations) {
            check(&GString::from(property).capitalize().to_string(), clip);
        }
        for state in spec.states.iter().filter(|state| state.playback != throng_core::Playback::Freeze) {
            let built_in = BUILT_IN_STATES.contains(&&*state.name);
            let clip = if state.animation.is_empty() && !built_in { &state.name } else { &state.animation };
            check(&format!("The state '{}'", state.name), clip);
        }
        for (index, state) in spec.states.iter().enumerate() {
            if state.name.is_empty() {
                warnings.push("One of the States has no name. Set its State.".into());
            } else if spec.states[..index].iter().any(|earlier| earlier.name == state.name) {
                warnings.push(format!("Two states are named '{}', and only the first counts. Rename one.", state.name));
            }
        }
        if let Some(control) = self.control() {
            warnings.extend(control.borrow().profiles.warnings(&spec, &self.starting_record()));
        }
        let guess = self.current_kind().ok().and_then(|kind| kind.clip_warning());
        warnings.extend(guess.map(|warning| format!("Among its clips, {warning}")));
        let left_out = self.node.get().map(|node| crate::bake::left_out(&node.clone().upcast())).unwrap_or_default();
        if !left_out.is_empty() {
            warnings.push(format!(
                "Throng2D.spawn would leave out {}. If you spawn this scene, keep only sprites \
                 under the controller; otherwise move the rest beside it.",
                left_out.join(", ")
            ));
        }
        warnings
    }
}
