//! Draws a sprite that is not batched on its own canvas item, as `AnimatedSprite2D` would.
//!
//! It is drawn straight through the rendering server, which costs a fraction of a redraw of the node. Only a node that a
//! script draws on too is redrawn, since that has to run the script.

use glam::{Affine2, Mat2, Vec2, Vec4};
use godot::classes::{RenderingServer, Texture2D};
use godot::prelude::*;
use throng_core::render::scene::{Placement, Unbatched};
use throng_core::{Unit, UnitId};

use super::node_entry::{NodeEntry, PolledNode, Sprite};
use super::{RuntimeState, SpriteStatus};
use crate::frames::FramesRegistry;
use crate::node_sync::Painter;
use crate::support::convert::{ToCore, ToEngine};

/// A tint is divided out of a layer that does not inherit it, so no channel of it may be less than this.
const LEAST_TINT: f32 = 1.0 / 4096.0;

/// The materials that a throng lends to its sprites that draw themselves.
#[derive(Clone, Copy, Default)]
pub struct LentMaterials {
    /// For a sprite that has none of its own or from a parent.
    pub usual: Option<Rid>,
    pub flash: Option<Rid>,
}

/// All that decides what a sprite draws, apart from its pose and its sheet.
#[derive(Clone, Copy, PartialEq)]
struct Appearance {
    /// Its index in the sheet. `None` for a layer that is not shown.
    frame: Option<u32>,
    /// Within its rectangle.
    flip_h: bool,
    /// From the frame to the node's own space.
    transform: Affine2,
    color: Vec4,
}

pub(super) struct SelfDrawing {
    canvas_item: Rid,
    /// Whether the sprite draws itself.
    active: bool,
    /// Why, as its status was last told.
    reason: Option<Option<Unbatched>>,
    has_material: bool,
    /// `None` if it has to be drawn again.
    drawn: Option<Appearance>,
    lent_material: Option<Rid>,
    /// Copies of its [`SpriteStatus`], which would be slow to fetch.
    drawn_by_script: bool,
    snapped: bool,
    has_drawing: bool,
}

/// What sprites are drawn with.
#[derive(Clone, Copy)]
struct Canvas<'a> {
    frames: &'a FramesRegistry,
    painter: &'a Painter,
}

impl SelfDrawing {
    pub fn new(canvas_item: Rid, active: bool, status: &SpriteStatus) -> Self {
        Self {
            canvas_item,
            active,
            reason: None,
            has_material: false,
            drawn: None,
            lent_material: None,
            drawn_by_script: status.drawn_by_script.get(),
            snapped: status.snapped.get(),
            has_drawing: status.has_drawing.get(),
        }
    }
}

impl Appearance {
    #[inline(always)]
    fn of(unit: Unit, layer: usize, sprite: &PolledNode, controller: Option<&PolledNode>) -> Self {
        let spec = &unit.kind().spec().layers[layer];
        let frame = (!spec.hide_on_death || unit.health() > 0.0).then(|| unit.shown_frame(layer));
        let color = if spec.inherit_effects { unit.effect_tint() } else { Vec4::ONE };
        let plain = Self { frame, flip_h: unit.layer_flip(layer), transform: Affine2::IDENTITY, color };
        let inherits_effects = spec.inherit_effects;
        match controller {
            Some(controller) if plain.flip_h || !inherits_effects => {
                plain.under_controller(sprite, controller, inherits_effects).unwrap_or(plain)
            }
            _ => plain,
        }
    }

    /// Mirrors a layer about its controller's origin, and undoes the effects that it does not inherit.
    fn under_controller(self, sprite: &PolledNode, controller: &PolledNode, inherits_effects: bool) -> Option<Self> {
        let mut in_controller = Mat2::from_diagonal(Vec2::new(if self.flip_h { -1.0 } else { 1.0 }, 1.0));
        let mut color = self.color;
        if !inherits_effects {
            let controller = controller.handle.get()?;
            let scale = controller.get_scale().core();
            let unrotate =
                Mat2::from_scale_angle(scale, controller.get_rotation()).inverse() * Mat2::from_diagonal(scale);
            if unrotate.is_finite() {
                in_controller = unrotate * in_controller;
            }
            let tint = controller.get_modulate().core();
            let divisible = Vec4::select(tint.abs().cmplt(Vec4::splat(LEAST_TINT)), Vec4::splat(LEAST_TINT), tint);
            if divisible != tint {
                let mut server = RenderingServer::singleton();
                server.canvas_item_set_modulate(controller.get_canvas_item(), divisible.engine());
            }
            color = divisible.recip();
        }
        let own = sprite.handle.get()?.get_transform().core();
        let transform = own.inverse() * Affine2::from_mat2(in_controller) * own;
        Some(if transform.is_finite() {
            Self { flip_h: false, transform, color, ..self }
        } else {
            Self { color, ..self }
        })
    }

    /// The frame's texture and its rectangle, whose size is negative along a flipped axis.
    fn layout<'a>(
        &self,
        unit: Unit,
        layer: usize,
        Canvas { frames, painter }: Canvas<'a>,
        snapped: bool,
    ) -> Option<(&'a Gd<Texture2D>, Rect2)> {
        let frame = frames.sheet(&unit.kind().spec().layers[layer].clips)?.textures.get(self.frame? as usize)?;
        let texture = frame.texture.as_ref()?;
        let pose = unit.pose(layer)?;
        let size = painter.size_of(texture);
        let pivot = frame.pivot.unwrap_or(if pose.centered { size / 2.0 } else { Vector2::ZERO });
        let mut rect = Rect2::new(pose.offset.engine() - pivot, size);
        if snapped {
            rect.position = (rect.position + Vector2::splat(0.5)).floor();
        }
        // A flip is within the rectangle. A pivot has to stay put, so the rectangle moves.
        for (axis, flip) in [(Vector2Axis::X, self.flip_h), (Vector2Axis::Y, pose.flip_v)] {
            if flip {
                rect.position[axis] += frame.pivot.map_or(0.0, |pivot| 2.0 * pivot[axis] - size[axis]);
                rect.size[axis] *= -1.0;
            }
        }
        Some((texture, rect))
    }
}

impl Sprite {
    /// Takes note of whether it is batched, and gives whether that has changed.
    #[inline]
    pub(super) fn follow_plan(&mut self, placement: &Placement) -> bool {
        self.drawing.has_material = placement.has_material;
        if self.drawing.reason.replace(placement.reason) == Some(placement.reason) {
            return false;
        }
        self.drawing.active = placement.reason.is_some();
        if !self.drawing.active {
            self.clear(&mut RenderingServer::singleton());
            self.restore_material();
            self.drawing.drawn = None;
        }
        self.status.unbatched.replace(placement.reason).is_some() != placement.reason.is_some()
    }

    /// Gives whether its canvas item had a frame on it before.
    #[inline]
    fn set_has_drawing(&mut self, has_drawing: bool) -> bool {
        let had = std::mem::replace(&mut self.drawing.has_drawing, has_drawing);
        if had != has_drawing {
            self.status.has_drawing.set(has_drawing);
        }
        had
    }

    fn clear(&mut self, server: &mut Gd<RenderingServer>) {
        if self.set_has_drawing(false) && self.node.handle.get().is_some() {
            server.canvas_item_clear(self.drawing.canvas_item);
        }
    }

    /// Takes back the material that was lent to it.
    pub(super) fn restore_material(&mut self) {
        self.lend_material(None);
    }

    /// Sets a material on the server only, so that the node's property stays the game's.
    #[inline]
    fn lend_material(&mut self, material: Option<Rid>) {
        if std::mem::replace(&mut self.drawing.lent_material, material) != material
            && let Some(node) = self.node.handle.get()
        {
            let own = || node.get_material().map_or(Rid::Invalid, |own| own.get_rid());
            RenderingServer::singleton()
                .canvas_item_set_material(self.drawing.canvas_item, material.unwrap_or_else(own));
        }
    }

    fn draw(&mut self, appearance: Appearance, unit: Unit, layer: usize, canvas: Canvas) {
        self.drawing.drawn = Some(appearance);
        let layout = appearance.layout(unit, layer, canvas, self.drawing.snapped);
        // Asked after the texture's size, since a texture's script may free the node.
        if !canvas.painter.is_alive(self.node.object) {
            return;
        }
        let item = self.drawing.canvas_item;
        if self.set_has_drawing(layout.is_some()) {
            canvas.painter.clear(item);
        }
        let Some((texture, rect)) = layout else { return };
        let is_transformed = appearance.transform != Affine2::IDENTITY;
        if is_transformed {
            RenderingServer::singleton().canvas_item_add_set_transform(item, appearance.transform.engine());
        }
        canvas.painter.draw(texture, item, rect, appearance.color.engine());
        if is_transformed {
            RenderingServer::singleton().canvas_item_add_set_transform(item, Transform2D::IDENTITY);
        }
    }
}

impl NodeEntry {
    #[inline]
    fn update_drawings(&mut self, unit: Unit, canvas: Canvas, materials: LentMaterials) {
        let (controller, sprites) = self.split_mut();
        for (layer, sprite) in sprites.iter_mut().enumerate().filter(|(_, sprite)| sprite.drawing.active) {
            let flashes = unit.is_flashing() && unit.kind().spec().layers[layer].inherit_effects;
            let usual = materials.usual.filter(|_| !sprite.drawing.has_material);
            sprite.lend_material(materials.flash.filter(|_| flashes).or(usual));
            let appearance = Appearance::of(unit, layer, &sprite.node, controller);
            if sprite.drawing.drawn == Some(appearance) {
                continue;
            }
            if sprite.drawing.drawn_by_script {
                sprite.node.handle.change(|node| node.queue_redraw());
            } else {
                sprite.draw(appearance, unit, layer, canvas);
            }
        }
    }
}

impl RuntimeState {
    /// Whether a sprite has to be redrawn through the engine, which takes until its deferred calls have run.
    pub fn has_script_drawing(&self) -> bool {
        self.nodes.has_script_drawing
    }

    /// Brings the sprites that draw themselves up to date with their rows.
    pub fn update_self_drawn(&mut self, materials: LentMaterials) {
        let canvas = Canvas { frames: &self.frames, painter: &self.painter };
        let update = |entry: Option<&mut NodeEntry>| {
            if let Some(entry) = entry
                && let Some(unit) = self.world.unit(entry.id)
            {
                entry.update_drawings(unit, canvas, materials);
            }
        };
        let entries = &mut self.nodes.entries;
        match &self.nodes.batching {
            Some(batching) => {
                for &slot in &batching.self_drawn {
                    update(entries.get_mut(slot as usize).and_then(Option::as_mut));
                }
            }
            None => {
                for entry in entries {
                    update(entry.as_mut());
                }
            }
        }
    }

    /// Has a sprite drawn again, since its pose has changed.
    pub fn invalidate_drawing(&mut self, id: UnitId, layer: usize) {
        if let Some(sprite) = self.nodes.get_mut(id).and_then(|entry| entry.split_mut().1.get_mut(layer)) {
            sprite.drawing.drawn = None;
        }
    }

    /// Has all sprites drawn again, since a sheet has changed.
    pub(super) fn invalidate_drawings(&mut self) {
        for sprite in self.nodes.entries.iter_mut().flatten().flat_map(|entry| entry.split_mut().1) {
            sprite.drawing.drawn = None;
        }
    }

    /// Answers the engine's request to draw a sprite, which may have cleared its canvas item.
    pub fn redraw(&mut self, id: UnitId, layer: usize) {
        self.nodes.recheck_sprite(id, layer);
        let Some((entry, unit)) = self.nodes.get_mut(id).zip(self.world.unit(id)) else { return };
        let (controller, sprites) = entry.split_mut();
        let Some(sprite) = sprites.get_mut(layer) else { return };
        sprite.drawing.drawn_by_script = sprite.status.drawn_by_script.get();
        sprite.drawing.snapped = sprite.status.snapped.get();
        if sprite.drawing.active || sprite.drawing.drawn_by_script {
            let canvas = Canvas { frames: &self.frames, painter: &self.painter };
            sprite.draw(Appearance::of(unit, layer, &sprite.node, controller), unit, layer, canvas);
        } else {
            // This is the last chance to clear it without losing what a script is about to draw.
            sprite.clear(&mut RenderingServer::singleton());
        }
    }

    /// The bounds of a sprite's frame in its node's own space.
    pub fn sprite_bounds(&mut self, id: UnitId, layer: usize) -> Option<Rect2> {
        let unit = self.world.unit(id)?;
        let (controller, sprites) = self.nodes.get_mut(id)?.split_mut();
        let appearance = Appearance::of(unit, layer, &sprites.get(layer)?.node, controller);
        let (_, rect) =
            appearance.layout(unit, layer, Canvas { frames: &self.frames, painter: &self.painter }, false)?;
        Some(appearance.transform.engine() * Rect2::new(rect.position, rect.size.abs()))
    }
}
