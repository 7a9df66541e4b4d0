//! Reads the tracks of a scene's `AnimationPlayer` nodes.

use std::collections::BTreeSet;

use godot::classes::animation::{LoopMode, TrackType};
use godot::classes::{Animation, AnimationPlayer};
use godot::prelude::*;

use super::tree;

pub struct Player {
    pub node: Gd<AnimationPlayer>,
    /// All but `RESET`, which only the editor plays.
    pub animations: Vec<PlayerAnimation>,
}

pub struct PlayerAnimation {
    pub name: StringName,
    pub resource: Gd<Animation>,
    /// The enabled tracks that have keys, but for the method tracks.
    pub tracks: Vec<Track>,
    /// The time and the method of each method key.
    pub calls: Vec<(f64, StringName)>,
}

pub struct Track {
    pub index: i32,
    /// `None` if the path leads to no node.
    pub target: Option<Gd<Node>>,
    /// The property of a value track, such as `frame` or `position:y`. Empty for other tracks.
    pub property: String,
    /// As the editor shows it: `Sprite2D:frame`.
    pub path: String,
}

impl Player {
    pub fn read(node: Gd<AnimationPlayer>, scene_root: &Gd<Node>) -> Self {
        let base = find(&node.clone().upcast(), &node.get_root_node(), scene_root);
        let animation = |name: &GString| {
            let name = StringName::from(name);
            let resource = node.get_animation(&name)?;
            Some(PlayerAnimation::read(name, resource, base.as_ref()?, scene_root))
        };
        let names = node.get_animation_list();
        let played = names.as_slice().iter().filter(|name| name.get_file() != "RESET");
        let animations = played.filter_map(animation).collect();
        Self { node, animations }
    }

    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.animations.iter().flat_map(|animation| &animation.tracks)
    }

    /// The paths of the tracks for which `is_baked` is false.
    pub fn lost_tracks(&self, is_baked: impl Fn(&Track) -> bool) -> BTreeSet<&str> {
        self.tracks().filter(|track| !is_baked(track)).map(|track| track.path.as_str()).collect()
    }
}

impl PlayerAnimation {
    fn read(name: StringName, resource: Gd<Animation>, base: &Gd<Node>, scene_root: &Gd<Node>) -> Self {
        let mut tracks = Vec::new();
        let mut calls = Vec::new();
        let has_keys = |&index: &i32| resource.track_is_enabled(index) && resource.track_get_key_count(index) > 0;
        for index in (0..resource.get_track_count()).filter(has_keys) {
            let kind = resource.track_get_type(index);
            if kind == TrackType::METHOD {
                let call = |key| (resource.track_get_key_time(index, key), resource.method_track_get_name(index, key));
                calls.extend((0..resource.track_get_key_count(index)).map(call));
                continue;
            }
            let path = resource.track_get_path(index);
            let has_property = kind == TrackType::VALUE && path.get_subname_count() > 0;
            let property = if has_property { path.get_concatenated_subnames().to_string() } else { String::new() };
            tracks.push(Track { index, target: find(base, &path, scene_root), property, path: path.to_string() });
        }
        Self { name, resource, tracks, calls }
    }

    pub fn loops(&self) -> bool {
        self.resource.get_loop_mode() != LoopMode::NONE
    }

    pub fn is_ping_pong(&self) -> bool {
        self.resource.get_loop_mode() == LoopMode::PINGPONG
    }
}

/// Follows a path from `from`. The copy of a scene has no owners, so a `%Unique` name is searched for.
fn find(from: &Gd<Node>, path: &NodePath, scene_root: &Gd<Node>) -> Option<Gd<Node>> {
    let text = path.to_string();
    let names = text.split(':').next().unwrap_or_default().split('/').filter(|name| !name.is_empty());
    names.into_iter().try_fold(from.clone(), |node, name| match name.strip_prefix('%') {
        Some(unique) => tree::descendants(scene_root).into_iter().find(|node| node.get_name() == unique),
        None => node.get_node_or_null(name),
    })
}
