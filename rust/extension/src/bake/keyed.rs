//! Turns the animations that an `AnimationPlayer` keys on one sprite into a `SpriteFrames`.
//!
//! Each animation is cut at every key, and each piece becomes a frame with what the sprite shows then. Keyed offsets
//! and positions become the frames' pivots, and keyed flips become mirrored copies of their textures.

use std::collections::BTreeSet;

use godot::classes::animation::{InterpolationType, UpdateMode};
use godot::classes::{AnimatedSprite2D, Sprite2D, SpriteFrames, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::{EventSpec, limits};

use super::cells::{self, CellGrid};
use super::players::{Player, PlayerAnimation, Track};
use crate::frames::PIVOTS;
use crate::support::convert::ToCore;

/// The properties that choose a sprite's texture.
const FRAME_PROPERTIES: [&str; 8] =
    ["frame", "frame_coords", "texture", "hframes", "vframes", "region_rect", "region_enabled", "animation"];
const POSE_PROPERTIES: [&str; 5] = ["visible", "offset", "position", "flip_h", "flip_v"];

/// Times are in whole microseconds, so that keys at the same time on different tracks make one cut.
const MICROS: f64 = 1e6;
/// How often a track that blends between its keys is sampled.
const SAMPLES_A_SECOND: f64 = 60.0;
/// A method key at the very end gets a last frame of this many microseconds, since an event is at a frame's start.
const LAST_CALL: i64 = 100;

pub fn is_baked(track: &Track) -> bool {
    FRAME_PROPERTIES.contains(&track.property.as_str()) || POSE_PROPERTIES.contains(&track.property.as_str())
}

/// Whether the player chooses the sprite's frames. An `AnimatedSprite2D` whose `animation` alone is keyed still plays
/// its own.
pub fn keys_frames(player: &Player, sprite: &Gd<Node>) -> bool {
    let is_frame = |track: &Track| FRAME_PROPERTIES.contains(&track.property.as_str()) && track.property != "animation";
    player.tracks().any(|track| track.target.as_ref() == Some(sprite) && is_frame(track))
}

pub fn keys_pose(player: &Player, sprite: &Gd<Node>) -> bool {
    player.tracks().any(|track| track.target.as_ref() == Some(sprite) && is_baked(track))
}

/// What a `Sprite2D` or an `AnimatedSprite2D` shows.
#[derive(Clone, PartialEq)]
struct Appearance {
    grid: CellGrid,
    /// Of an `AnimatedSprite2D`.
    animation: StringName,
    frame: i32,
    visible: bool,
    offset: Vector2,
    position: Vector2,
    flip_h: bool,
    flip_v: bool,
}

impl Appearance {
    fn of(sprite: &Gd<Node2D>) -> Self {
        let no_grid =
            CellGrid { texture: None, counts: Vector2i::ONE, region_enabled: false, region: Rect2::default() };
        let mut authored = Self {
            grid: sprite.clone().try_cast::<Sprite2D>().map_or(no_grid, |sprite| CellGrid::of(&sprite)),
            animation: StringName::default(),
            frame: 0,
            visible: true,
            offset: Vector2::ZERO,
            position: Vector2::ZERO,
            flip_h: false,
            flip_v: false,
        };
        for property in POSE_PROPERTIES.into_iter().chain(["frame", "animation"]) {
            authored.set(property, &sprite.get(property));
        }
        authored
    }

    /// A value of the wrong type changes nothing.
    fn set(&mut self, property: &str, value: &Variant) {
        fn assign<T: FromGodot>(field: &mut T, value: &Variant) {
            if let Ok(value) = value.try_to_relaxed() {
                *field = value;
            }
        }
        match property {
            "texture" => assign(&mut self.grid.texture, value),
            "hframes" => assign(&mut self.grid.counts.x, value),
            "vframes" => assign(&mut self.grid.counts.y, value),
            "region_enabled" => assign(&mut self.grid.region_enabled, value),
            "region_rect" => assign(&mut self.grid.region, value),
            "animation" => assign(&mut self.animation, value),
            "frame" => assign(&mut self.frame, value),
            "frame_coords" => {
                if let Ok(Vector2i { x, y }) = value.try_to_relaxed() {
                    self.frame = y.saturating_mul(self.grid.counts.x).saturating_add(x);
                }
            }
            "visible" => assign(&mut self.visible, value),
            "offset" => assign(&mut self.offset, value),
            "position" => assign(&mut self.position, value),
            "flip_h" => assign(&mut self.flip_h, value),
            "flip_v" => assign(&mut self.flip_v, value),
            _ => {}
        }
        self.grid.counts = self.grid.counts.coord_max(Vector2i::ONE);
    }
}

/// A part of an animation during which the sprite does not change.
#[derive(Clone)]
struct Piece {
    micros: i64,
    appearance: Appearance,
    /// The methods that are called at its start.
    calls: Vec<StringName>,
}

pub struct Keyed {
    /// They show the sprite with its authored `offset`, `flip_h` and `flip_v`.
    pub frames: Gd<SpriteFrames>,
    pub calls: Vec<EventSpec>,
    /// Whether the frames hide the sprite themselves, so that its layer must be visible.
    pub keys_visibility: bool,
}

pub fn bake(player: &Player, sprite: &Gd<Node2D>) -> Keyed {
    let node: Gd<Node> = sprite.clone().upcast();
    let mut builder = FrameBuilder { sprite, authored: Appearance::of(sprite), textures: FxHashMap::default() };
    let keys_visibility = player.tracks().any(|it| it.target.as_ref() == Some(&node) && it.property == "visible");
    let authored = Appearance { visible: builder.authored.visible || !keys_visibility, ..builder.authored.clone() };
    let mut keyed = Keyed { frames: SpriteFrames::new_gd(), calls: Vec::new(), keys_visibility };
    keyed.frames.remove_animation("default");
    let mut pivots = VarDictionary::new();
    let mut frames_left = limits::FRAMES + 1;
    for animation in &player.animations {
        let mut tracks: Vec<&Track> =
            animation.tracks.iter().filter(|track| track.target.as_ref() == Some(&node) && is_baked(track)).collect();
        // It is a place in the grid, which other tracks may change.
        tracks.sort_by_key(|track| track.property == "frame_coords");
        let pieces = pieces(animation, &tracks, &authored);
        let name = &animation.name;
        keyed.frames.add_animation(name);
        keyed.frames.set_animation_speed(name, MICROS * f64::from(player.node.get_speed_scale().abs()));
        keyed.frames.set_animation_loop(name, animation.loops());
        let is_shifted = pieces.iter().any(|piece| builder.shift(&piece.appearance) != Vector2::ZERO);
        let mut clip_pivots = PackedVector2Array::new();
        for (index, piece) in (0..).zip(pieces.iter().take(frames_left)) {
            let texture = builder.texture(&piece.appearance);
            keyed.frames.add_frame_ex(name, texture.as_ref()).duration(piece.micros as f32).done();
            clip_pivots.push(builder.pivot(&piece.appearance, texture.as_ref()));
            let event = |method: &StringName| EventSpec { animation: name.core(), frame: index, event: method.core() };
            keyed.calls.extend(piece.calls.iter().map(event));
        }
        frames_left = frames_left.saturating_sub(pieces.len());
        if is_shifted {
            pivots.set(name, &clip_pivots);
        }
    }
    keyed.frames.set_meta(PIVOTS, &pivots.to_variant());
    keyed
}

fn pieces(animation: &PlayerAnimation, tracks: &[&Track], authored: &Appearance) -> Vec<Piece> {
    let resource = &animation.resource;
    let micros = |seconds: f64| (seconds * MICROS).round() as i64;
    let length = micros(resource.get_length().into()).max(2 * LAST_CALL);
    let calls: Vec<(i64, &StringName)> = (animation.calls.iter())
        .filter(|(time, _)| (0..=length + 1).contains(&micros(*time)))
        .map(|(time, method)| (micros(*time).min(length - LAST_CALL), method))
        .collect();
    let mut cuts: BTreeSet<i64> = calls.iter().map(|&(time, _)| time).chain([0]).collect();
    for track in tracks {
        let keys = 0..resource.track_get_key_count(track.index);
        let blends = keys.len() > 1
            && resource.value_track_get_update_mode(track.index) != UpdateMode::DISCRETE
            && resource.track_get_interpolation_type(track.index) != InterpolationType::NEAREST;
        cuts.extend(keys.map(|key| micros(resource.track_get_key_time(track.index, key))));
        let samples = (1..=limits::FRAMES).map(|sample| micros(sample as f64 / SAMPLES_A_SECOND));
        cuts.extend(samples.take_while(|&time| blends && time < length));
    }
    let starts: Vec<i64> = cuts.range(0..length).copied().collect();

    let mut pieces: Vec<Piece> = Vec::new();
    for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&length])) {
        let mut appearance = authored.clone();
        for track in tracks {
            // Just after the cut, which may have been rounded to just before its key.
            let value = resource.value_track_interpolate(track.index, (start + 1) as f64 / MICROS);
            appearance.set(&track.property, &value);
        }
        let calls: Vec<_> = calls.iter().filter(|&&(time, _)| time == start).map(|&(_, name)| name.clone()).collect();
        match pieces.last_mut() {
            Some(last) if last.appearance == appearance && calls.is_empty() => last.micros += end - start,
            _ => pieces.push(Piece { micros: end - start, appearance, calls }),
        }
    }
    if animation.is_ping_pong() {
        let way_back: Vec<Piece> =
            pieces.iter().rev().map(|piece| Piece { calls: Vec::new(), ..piece.clone() }).collect();
        pieces.extend(way_back);
    }
    pieces
}

/// A texture, the bits of its region, the grid's columns and rows with the cell, and the two flips.
type TextureKey = (InstanceId, [u32; 4], [i32; 3], [bool; 2]);

struct FrameBuilder<'a> {
    sprite: &'a Gd<Node2D>,
    authored: Appearance,
    textures: FxHashMap<TextureKey, Option<Gd<Texture2D>>>,
}

impl FrameBuilder<'_> {
    fn texture(&mut self, appearance: &Appearance) -> Option<Gd<Texture2D>> {
        let mut grid = appearance.grid.clone();
        if let Ok(animated) = self.sprite.clone().try_cast::<AnimatedSprite2D>() {
            let frames = animated.get_sprite_frames().filter(|frames| frames.has_animation(&appearance.animation))?;
            let last = frames.get_frame_count(&appearance.animation) - 1;
            grid.texture = frames.get_frame_texture(&appearance.animation, appearance.frame.min(last).max(0));
        }
        let source = grid.texture.as_ref().filter(|_| appearance.visible)?;
        let cell = appearance.frame.clamp(0, grid.len() - 1);
        let Rect2 { position, size } = if grid.region_enabled { grid.region } else { Rect2::default() };
        let region = [position.x, position.y, size.x, size.y].map(f32::to_bits);
        let flips = [appearance.flip_h != self.authored.flip_h, appearance.flip_v != self.authored.flip_v];
        let cut = || match flips {
            [false, false] => grid.cell(cell),
            [flip_h, flip_v] => cells::flipped(&grid.cell(cell)?, flip_h, flip_v),
        };
        let key = (source.instance_id(), region, [grid.counts.x, grid.counts.y, cell], flips);
        self.textures.entry(key).or_insert_with(cut).clone()
    }

    /// How far the keyed offset and position move the frame from where it was authored, in the sprite's own space.
    fn shift(&self, appearance: &Appearance) -> Vector2 {
        let basis = self.sprite.get_transform().core().matrix2;
        let moved = basis.inverse() * (appearance.position - self.authored.position).core();
        let moved = if moved.is_finite() { Vector2::new(moved.x, moved.y) } else { Vector2::ZERO };
        appearance.offset - self.authored.offset + moved
    }

    /// The authored flips mirror a frame about its pivot, so the pivot is mirrored to undo that.
    fn pivot(&self, appearance: &Appearance, texture: Option<&Gd<Texture2D>>) -> Vector2 {
        let size = texture.map(|texture| texture.get_size()).unwrap_or_default();
        let is_centered = self.sprite.get("centered").booleanize();
        let pivot = if is_centered { size / 2.0 } else { Vector2::ZERO } - self.shift(appearance);
        Vector2::new(
            if self.authored.flip_h { size.x - pivot.x } else { pivot.x },
            if self.authored.flip_v { size.y - pivot.y } else { pivot.y },
        )
    }
}
