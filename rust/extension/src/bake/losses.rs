//! Lists what baking leaves out of a scene.

use godot::prelude::*;

use super::players::Player;
use super::scene::class_of;
use super::sprites::{Sprite, is_sprite};
use super::{keyed, tree};

/// Classes that show and do nothing, so that nothing is lost with them.
const INERT: [&str; 3] = ["Node", "Node2D", "Marker2D"];

/// What is lost of a node that is only a transform on the way to the layers below it.
fn of_other(node: &Gd<Node>) -> Option<String> {
    let class = class_of(node);
    (!INERT.contains(&class.as_str())).then(|| format!("{} ({class})", node.get_name()))
}

/// Drawing that a layer cannot reproduce.
fn of_drawing(node: &Gd<Node>) -> Option<String> {
    let item = node.clone().try_cast::<Node2D>().ok()?;
    let clips = item.get_clip_children_mode() != godot::classes::canvas_item::ClipChildrenMode::DISABLED;
    let is_top_level = item.is_set_as_top_level() && node.get_parent().is_some();
    let property = [(clips, "clip_children"), (is_top_level, "top_level")].into_iter().find(|&(is_set, _)| is_set)?.1;
    Some(format!("the {property} of {}", node.get_name()))
}

/// What baking would lose below a controller.
pub fn left_out(controller: &Gd<Node>) -> Vec<String> {
    let loss = |node: &Gd<Node>| if is_sprite(node) { None } else { of_other(node) };
    let may_be_baked = |node: &&Gd<Node>| class_of(node) != "AnimationPlayer";
    tree::descendants(controller).iter().skip(1).filter(may_be_baked).filter_map(loss).collect()
}

/// `used` are the nodes other than sprites and players that the unit is made from. Their ancestors count as used too.
pub fn of_scene(root: &Gd<Node>, used: &[Gd<Node>], sprites: &[Sprite], players: &[Player]) -> Vec<String> {
    let is_player_used = |index: usize| sprites.iter().any(|sprite| sprite.player == Some(index));
    let mut lost = Vec::new();
    for node in tree::descendants(root) {
        let player = players.iter().position(|player| player.node.instance_id() == node.instance_id());
        let is_layer = sprites.iter().any(|sprite| sprite.node.instance_id() == node.instance_id());
        if let Some(index) = player.filter(|&index| is_player_used(index)) {
            lost.extend(of_player(index, &players[index], sprites));
        } else if !is_layer && !used.iter().any(|used| *used == node || node.is_ancestor_of(used)) {
            lost.extend(of_other(&node));
        }
        lost.extend(of_drawing(&node));
    }
    lost
}

fn of_player(index: usize, player: &Player, sprites: &[Sprite]) -> Option<String> {
    let is_its_sprite = |node: &Gd<Node>| {
        sprites.iter().any(|sprite| sprite.player == Some(index) && sprite.node.instance_id() == node.instance_id())
    };
    let tracks = player.lost_tracks(|track| keyed::is_baked(track) && track.target.as_ref().is_some_and(is_its_sprite));
    let paths: Vec<String> = tracks.iter().map(|path| format!("'{path}'")).collect();
    (!paths.is_empty()).then(|| format!("the tracks {} of {}", paths.join(" and "), player.node.get_name()))
}
