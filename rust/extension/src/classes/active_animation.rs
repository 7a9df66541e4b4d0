//! The `ActiveAnimation` class.

use std::rc::Rc;

use godot::classes::SpriteFrames;
use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::binding::lists::{Items, List, Of};
use crate::binding::{HasUnit, Layer, NodeUnit, in_editor};
use crate::classes::throng::Throng2D;
use crate::runtime::BatchedSprite;
use crate::support::checks::{self, Checked};
use crate::support::convert::{ToCore, ToEngine};

/// One animated sprite: a drop-in for [AnimatedSprite2D] that a [Throng2D] can batch.
///
/// It works alone, or as a layer under an [AnimatorController], which then picks its clips and mirrors it. Below a
/// [Throng2D] it is stepped by the throng, and drawn in the throng's batches wherever that looks the same. Otherwise it
/// draws itself; `get_unbatched_reason` tells why.
#[derive(GodotClass)]
#[class(init, tool, base = Node2D)]
pub struct ActiveAnimation {
    /// The clips. Editing them takes effect at once.
    #[export]
    #[var(get, set)]
    sprite_frames: PhantomVar<Option<Gd<SpriteFrames>>>,
    /// The current clip's full name. Setting it starts that clip from its first frame, playing or not as before.
    #[export]
    #[var(get, set)]
    animation: PhantomVar<StringName>,
    /// The clip to play when the node is ready. Under a controller it lasts until the state changes.
    #[export]
    #[var(get, set)]
    autoplay: PhantomVar<GString>,
    /// The frame within the clip. Setting it also resets `frame_progress`.
    #[export]
    #[var(get, set)]
    frame: PhantomVar<i64>,
    /// How much of the frame has been played, from 0 to 1. It falls while playing backwards.
    #[export(storage)]
    #[var(get, set)]
    frame_progress: PhantomVar<f32>,
    /// Scales the clip's speed. Negative plays backwards, and 0 holds.
    #[export]
    #[var(get, set)]
    speed_scale: PhantomVar<f32>,

    /// Whether the sprite is centred on the origin. A pivot in the art takes its place.
    #[export_group(name = "Offset")]
    #[export]
    #[var(get = is_centered, set)]
    centered: PhantomVar<bool>,
    /// Moves the sprite, in pixels.
    #[export]
    #[var(get, set)]
    offset: PhantomVar<Vector2>,
    /// Flips the sprite sideways. Under a controller it mirrors the layer about the controller's origin, and lasts
    /// until the unit next points left or right.
    #[export]
    #[var(get = is_flipped_h, set)]
    flip_h: PhantomVar<bool>,
    /// Flips the sprite upside down.
    #[export]
    #[var(get = is_flipped_v, set)]
    flip_v: PhantomVar<bool>,

    /// Off for a layer that plays by itself whatever the controller's state, such as a health bar.
    #[export_group(name = "Layer")]
    #[export]
    #[var(get, set)]
    follows_state: PhantomVar<bool>,
    /// Whether the controller may mirror this layer.
    #[export]
    #[var(get, set)]
    can_flip: PhantomVar<bool>,
    /// The art looks left, so the controller mirrors it to face right.
    #[export]
    #[var(get, set)]
    faces_left: PhantomVar<bool>,
    /// Off for a layer that its controller's tint, flash and rotation pass by, such as a shadow or a health bar.
    #[export]
    #[var(get, set)]
    inherit_effects: PhantomVar<bool>,
    /// Hides the layer while its unit's health is 0 or less.
    #[export]
    #[var(get, set)]
    hide_on_death: PhantomVar<bool>,
    /// The layer shows the frame of its clip that stands for its unit's health: the last when that is full, and the
    /// first only at 0.
    #[export]
    #[var(get, set)]
    shows_health: PhantomVar<bool>,
    /// The clips during which the flip stays as it was.
    #[var(get, set, hint = TYPE_STRING, hint_string = "21:", usage_flags = [DEFAULT])]
    unflipped_animations: PhantomVar<List>,

    /// Named moments in clips, as [AnimatorEvent] resources. See the `frame_event` signal.
    #[export_group(name = "")]
    #[var(get, set, hint = TYPE_STRING, hint_string = "24/17:AnimatorEvent", usage_flags = [DEFAULT])]
    frame_events: PhantomVar<List>,
    /// The throng that steps it. Unset: the nearest one above it on the same canvas. A layer uses its controller's.
    #[export]
    #[var(get, set)]
    throng: PhantomVar<Option<Gd<Throng2D>>>,
    /// Off: it is still a unit, stepped by its throng, but it always draws itself.
    #[export]
    #[var(get = is_batching_enabled, set)]
    batching_enabled: PhantomVar<bool>,
    /// What `get_unbatched_reason` gives, for the inspector.
    #[var(get, no_set, hint = MULTILINE_TEXT, usage_flags = [EDITOR, READ_ONLY])]
    unbatched_reason: PhantomVar<GString>,

    /// With no controller the sprite is a unit by itself, which has that one layer.
    #[init(val = NodeUnit::of_sprite(base.to_init_gd()))]
    unit: Rc<NodeUnit>,
    base: Base<Node2D>,
}

impl ActiveAnimation {
    fn layer(&self) -> &Rc<Layer> {
        self.unit.own_layer().expect("a sprite's unit is made with its layer")
    }

    /// Runs a call that may emit signals or cause notifications, whose handlers may call this node again or free it.
    fn change(&mut self, change: impl FnOnce(&Rc<Layer>)) {
        let layer = self.layer().clone();
        let _reentrant = self.base_mut();
        change(&layer);
    }

    /// As [`Self::change`], for a call that may be refused.
    fn call(&mut self, name: &str, call: impl FnOnce(&Rc<Layer>) -> Checked) {
        self.change(|layer| checks::attempt("ActiveAnimation", name, || call(layer)));
    }

    /// Gives out an array, which the script may go on to change in place.
    fn share(&self, array: AnyArray) -> List {
        if let Some(unit) = self.layer().unit() {
            unit.mark_dirty();
        }
        List(array)
    }
}

fn refresh_inspector(layer: &Layer) {
    if in_editor() {
        layer.node.change(|node| node.notify_property_list_changed());
    }
}

fn emit_rect_changed(layer: &Layer) {
    layer.node.change(|node| _ = node.emit_signal("item_rect_changed", &[]));
}

#[godot_dyn]
impl HasUnit for ActiveAnimation {
    fn unit(&self) -> Rc<NodeUnit> {
        self.unit.clone()
    }
}

#[godot_dyn]
impl BatchedSprite for ActiveAnimation {
    fn is_batched(&self) -> bool {
        self.layer().is_batched()
    }
}

impl Drop for ActiveAnimation {
    fn drop(&mut self) {
        self.unit.detach();
    }
}

#[godot_api]
impl ActiveAnimation {
    /// `animation` has changed.
    #[signal]
    fn animation_changed();

    /// A clip that does not loop has given its last frame its full time, and has paused.
    #[signal]
    fn animation_finished();

    /// A looping clip has wrapped round. A long step that covers several passes emits it once.
    #[signal]
    fn animation_looped();

    /// `frame` has changed. A long step that skips frames emits it once.
    #[signal]
    fn frame_changed();

    /// `sprite_frames` has been replaced.
    #[signal]
    fn sprite_frames_changed();

    /// A step reached or passed the frame of one of `frame_events`, or of an event that the art carries.
    #[signal]
    fn frame_event(event: StringName);

    /// Plays the clip `name`, or the current one. Another clip starts from its first frame, or its last with
    /// `from_end`; a paused one goes on, and a finished one plays again. `custom_speed` multiplies `speed_scale`.
    ///
    /// Under a controller, `walk` also stands for directional clips such as `walk_left`, and the clip lasts until the
    /// state changes.
    #[func]
    fn play(
        &mut self,
        #[opt(default = "")] name: StringName,
        #[opt(default = 1.0)] custom_speed: f32,
        #[opt(default = false)] from_end: bool,
    ) {
        self.call("play", |layer| layer.play(&name, custom_speed, from_end));
    }

    /// The same as `play(name, -1.0, true)`.
    #[func]
    fn play_backwards(&mut self, #[opt(default = "")] name: StringName) {
        self.call("play_backwards", |layer| layer.play(&name, -1.0, true));
    }

    /// Stops where it is. `play` goes on from there.
    #[func]
    fn pause(&mut self) {
        self.change(|layer| layer.pause());
    }

    /// Stops, and goes back to the first frame.
    #[func]
    fn stop(&mut self) {
        self.change(|layer| layer.stop());
    }

    /// Whether a clip is playing, even at a speed of 0.
    #[func]
    fn is_playing(&self) -> bool {
        self.layer().playhead().playing
    }

    /// `speed_scale` times the speed given to `play`, or 0 while not playing.
    #[func]
    fn get_playing_speed(&self) -> f32 {
        self.layer().playhead().playing_speed()
    }

    /// Sets `frame` and `frame_progress` together, which carries a phase over to another clip.
    #[func]
    fn set_frame_and_progress(&mut self, frame: i64, progress: f32) {
        self.call("set_frame_and_progress", |layer| {
            checks::finite("progress", progress).map(|progress| layer.set_frame(frame, Some(progress.into())))
        });
    }

    /// The id of its unit in its throng, which is its controller's if it has one. 0 if it has no throng.
    #[func]
    fn get_unit(&self) -> i64 {
        self.layer().unit().and_then(|unit| unit.id_in_throng()).unwrap_or_default().0
    }

    /// Whether its throng drew it in a batch in the last rendered frame. If not, it drew itself, and looks the same.
    #[func]
    fn is_drawn_in_batch(&self) -> bool {
        self.layer().is_batched()
    }

    /// Why it was not drawn in a batch in the last rendered frame, in a sentence. Empty if it was.
    #[func]
    fn get_unbatched_reason(&self) -> GString {
        self.layer().unbatched_reason().into()
    }

    /// The bounds of the sprite that it shows now, in its own space. Empty outside the tree.
    #[func]
    fn _get_picture_rect(&self) -> Rect2 {
        self.layer().bounds()
    }

    #[func]
    fn _preview_clip(&mut self, on: bool) {
        self.change(|layer| layer.preview_clip(on));
    }

    #[func]
    fn get_sprite_frames(&self) -> Option<Gd<SpriteFrames>> {
        let frames = self.layer().frames()?;
        crate::context::get().frames.expect_edit(&frames);
        Some(frames)
    }

    #[func]
    fn set_sprite_frames(&mut self, sprite_frames: Option<Gd<SpriteFrames>>) {
        self.change(|layer| {
            layer.set_sprite_frames(sprite_frames);
            refresh_inspector(layer);
            layer.node.change(|node| node.update_configuration_warnings());
        });
    }

    #[func]
    fn get_animation(&self) -> StringName {
        self.layer().playhead().clip.engine()
    }

    #[func]
    fn set_animation(&mut self, name: StringName) {
        if name != self.get_animation() {
            self.call("set_animation", |layer| layer.set_animation(&name).map(|()| refresh_inspector(layer)));
        }
    }

    #[func]
    fn get_autoplay(&self) -> GString {
        self.layer().rules.borrow().autoplay.clone()
    }

    #[func]
    fn set_autoplay(&mut self, name: GString) {
        if self.base().is_node_ready() && self.base().is_inside_tree() && !in_editor() {
            godot_warn!("ActiveAnimation.set_autoplay: the node is ready, so this has no effect. Call play instead.");
        }
        self.change(|layer| layer.change_rules(|rules| rules.autoplay = name));
    }

    #[func]
    fn get_frame(&self) -> i64 {
        self.layer().playhead().frame.into()
    }

    #[func]
    fn set_frame(&mut self, frame: i64) {
        self.change(|layer| layer.set_frame(frame, None));
    }

    #[func]
    fn get_frame_progress(&self) -> f32 {
        self.layer().playhead().progress as f32
    }

    #[func]
    fn set_frame_progress(&mut self, progress: f32) {
        self.call("set_frame_progress", |layer| {
            checks::finite("progress", progress).map(|to| layer.set_progress(to.into()))
        });
    }

    #[func]
    fn get_speed_scale(&self) -> f32 {
        self.layer().playhead().speed_scale
    }

    #[func]
    fn set_speed_scale(&mut self, speed_scale: f32) {
        self.call("set_speed_scale", |layer| {
            checks::finite("speed_scale", speed_scale).map(|to| layer.set_speed_scale(to))
        });
    }

    #[func]
    fn is_centered(&self) -> bool {
        self.layer().pose().centered
    }

    #[func]
    fn set_centered(&mut self, centered: bool) {
        if centered != self.is_centered() {
            self.change(|layer| {
                layer.change_pose(|pose| pose.centered = centered);
                emit_rect_changed(layer);
            });
        }
    }

    #[func]
    fn get_offset(&self) -> Vector2 {
        self.layer().pose().offset.engine()
    }

    #[func]
    fn set_offset(&mut self, offset: Vector2) {
        if offset != self.get_offset() {
            self.call("set_offset", |layer| {
                let offset = checks::vector("offset", offset)?.core();
                layer.change_pose(|pose| pose.offset = offset);
                emit_rect_changed(layer);
                Ok(())
            });
        }
    }

    #[func]
    fn is_flipped_h(&self) -> bool {
        self.layer().flip_h()
    }

    #[func]
    fn set_flip_h(&mut self, flip_h: bool) {
        self.layer().set_flip_h(flip_h);
    }

    #[func]
    fn is_flipped_v(&self) -> bool {
        self.layer().pose().flip_v
    }

    #[func]
    fn set_flip_v(&mut self, flip_v: bool) {
        self.layer().change_pose(|pose| pose.flip_v = flip_v);
    }

    #[func]
    fn get_follows_state(&self) -> bool {
        self.layer().rules.borrow().follows_state
    }

    #[func]
    fn set_follows_state(&mut self, follows_state: bool) {
        self.change(|layer| layer.change_rules(|rules| rules.follows_state = follows_state));
    }

    #[func]
    fn get_can_flip(&self) -> bool {
        self.layer().rules.borrow().can_flip
    }

    #[func]
    fn set_can_flip(&mut self, can_flip: bool) {
        self.change(|layer| layer.change_rules(|rules| rules.can_flip = can_flip));
    }

    #[func]
    fn get_faces_left(&self) -> bool {
        self.layer().rules.borrow().faces_left
    }

    #[func]
    fn set_faces_left(&mut self, faces_left: bool) {
        self.change(|layer| layer.change_rules(|rules| rules.faces_left = faces_left));
    }

    #[func]
    fn get_inherit_effects(&self) -> bool {
        self.layer().rules.borrow().inherit_effects
    }

    #[func]
    fn set_inherit_effects(&mut self, inherit_effects: bool) {
        self.change(|layer| layer.change_rules(|rules| rules.inherit_effects = inherit_effects));
    }

    #[func]
    fn get_hide_on_death(&self) -> bool {
        self.layer().rules.borrow().hide_on_death
    }

    #[func]
    fn set_hide_on_death(&mut self, hide_on_death: bool) {
        self.change(|layer| layer.change_rules(|rules| rules.hide_on_death = hide_on_death));
    }

    #[func]
    fn get_shows_health(&self) -> bool {
        self.layer().rules.borrow().shows_health
    }

    #[func]
    fn set_shows_health(&mut self, shows_health: bool) {
        self.change(|layer| layer.change_rules(|rules| rules.shows_health = shows_health));
    }

    #[func]
    fn is_batching_enabled(&self) -> bool {
        self.layer().status.batching_enabled.get()
    }

    #[func]
    fn set_batching_enabled(&mut self, enabled: bool) {
        self.layer().set_batching_enabled(enabled);
    }

    #[func]
    fn get_unflipped_animations(&self) -> List {
        let names = self.layer().rules.borrow_mut().unflipped.get(Of::Names);
        self.share(names)
    }

    #[func]
    fn set_unflipped_animations(&mut self, names: List) {
        self.call("set_unflipped_animations", |layer| {
            Items::new(Of::Names, &names.0).map(|names| layer.change_rules(|rules| rules.unflipped = names))
        });
    }

    #[func]
    fn get_frame_events(&self) -> List {
        let events = self.layer().rules.borrow_mut().events.get(Of::Events);
        self.share(events)
    }

    #[func]
    fn set_frame_events(&mut self, events: List) {
        self.call("set_frame_events", |layer| {
            Items::new(Of::Events, &events.0).map(|events| layer.change_rules(|rules| rules.events = events))
        });
    }

    #[func]
    fn get_throng(&self) -> Option<Gd<Throng2D>> {
        self.unit.chosen_throng()
    }

    #[func]
    fn set_throng(&mut self, throng: Option<Gd<Throng2D>>) {
        let unit = self.unit.clone();
        self.change(|_| unit.choose_throng(throng));
    }
}

#[godot_api]
impl INode2D for ActiveAnimation {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::READY if !in_editor() => {
                if let Some((clip, _)) = self.layer().autoplay() {
                    self.call("autoplay", |layer| layer.play(&clip.engine(), 1.0, false));
                }
            }
            Notification::DRAW => self.change(|layer| layer.draw()),
            _ => {
                if let Some(handle) = NodeUnit::handler_of(what) {
                    let unit = self.unit.clone();
                    self.change(|_| handle(&unit));
                }
            }
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        self.layer().describe(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.layer().warnings().iter().map(GString::from).collect()
    }
}
