//! Draws a layer on its own node, as any sprite is drawn.

use godot::prelude::*;

use super::Layer;
use crate::frames::FrameTexture;
use crate::support::convert::ToEngine;

impl Layer {
    /// The frame's index in its sheet, and the flip, that the row shows.
    fn shown(&self) -> Option<(u32, bool)> {
        self.row(|unit, index| Some((unit.frame_index(index)?, unit.layer_flip(index))))
    }

    fn frame_texture(&self) -> Option<FrameTexture> {
        let (frame, clips) =
            self.row(|unit, index| Some((unit.frame_index(index)?, unit.kind().spec().layers[index].clips.clone())))?;
        self.unit()?.runtime()?.state().frames.sheet(&clips)?.textures.get(frame as usize).cloned()
    }

    fn draws_itself(&self) -> bool {
        self.unit().is_some_and(|unit| unit.batched_id().is_none())
    }

    pub fn redraw_if_changed(&self) {
        if self.draws_itself() && self.shown() != self.drawn.get() {
            self.node.change(|node| node.queue_redraw());
        }
    }

    /// The frame's rectangle, and the transform from there to the node's own space.
    fn placement(&self, frame: &FrameTexture, snapped: bool) -> Option<(Rect2, Transform2D)> {
        let pose = self.pose();
        let size = frame.texture.as_ref()?.get_size();
        let pivot = frame.pivot.unwrap_or(if pose.centered { size / 2.0 } else { Vector2::ZERO });
        let mut corner = pose.offset.engine() - pivot;
        if snapped {
            corner = (corner + Vector2::splat(0.5)).floor();
        }
        let (_, flipped) = self.shown()?;
        let mirrored = flipped && self.unit()?.is_controller();
        let own = self.node.get()?.get_transform();
        let about_controller = mirrored && own.determinant() != 0.0;
        let transform =
            if about_controller { own.affine_inverse() * Transform2D::FLIP_X * own } else { Transform2D::IDENTITY };

        // A negative size flips the texture within its rectangle. A pivot has to stay put, so the rectangle moves.
        let mut rect = Rect2::new(corner, size);
        for (axis, flip) in [(Vector2Axis::X, flipped && !mirrored), (Vector2Axis::Y, pose.flip_v)] {
            if flip {
                rect.position[axis] += frame.pivot.map_or(0.0, |pivot| 2.0 * pivot[axis] - size[axis]);
                rect.size[axis] *= -1.0;
            }
        }
        Some((rect, transform))
    }

    /// The bounds of the current frame in the node's own space.
    pub fn bounds(&self) -> Rect2 {
        let placed = self.frame_texture().and_then(|frame| self.placement(&frame, false));
        placed.map_or_else(Rect2::default, |(rect, transform)| transform * Rect2::new(rect.position, rect.size.abs()))
    }

    pub fn draw(&self) {
        self.drawn.set(self.shown());
        let Some(frame) = self.frame_texture().filter(|_| self.draws_itself()) else { return };
        let viewport = self.node.get().and_then(|node| node.get_viewport());
        let snapped = viewport.is_some_and(|viewport| viewport.is_snap_2d_transforms_to_pixel_enabled());
        let Some(((rect, transform), texture)) = self.placement(&frame, snapped).zip(frame.texture) else { return };
        let whole = Rect2::new(Vector2::ZERO, texture.get_size());
        if transform != Transform2D::IDENTITY {
            self.node.change(|node| node.draw_set_transform_matrix(transform));
        }
        self.node.change(|node| node.draw_texture_rect_region_ex(&texture, rect, whole).clip_uv(false).done());
        if transform != Transform2D::IDENTITY {
            self.node.change(|node| node.draw_set_transform_matrix(Transform2D::IDENTITY));
        }
    }
}
