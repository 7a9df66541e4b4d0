//! Draws a layer that has no throng, as any sprite is drawn.

use godot::prelude::*;

use super::Layer;
use crate::frames::FrameTexture;
use crate::support::convert::ToEngine;

const MIRROR: Transform2D = Transform2D::FLIP_X;

impl Layer {
    /// The cel and flip that the row shows.
    fn shown(&self) -> Option<(u32, bool)> {
        self.row(|unit, index| Some((unit.cel(index)?, unit.layer_flip(index))))
    }

    fn picture(&self) -> Option<FrameTexture> {
        let (cel, clips) =
            self.row(|unit, index| Some((unit.cel(index)?, unit.kind().spec().layers[index].clips.clone())))?;
        self.body()?.runtime()?.state().frames.sheet(&clips)?.textures.get(cel as usize).cloned()
    }

    fn draws_itself(&self) -> bool {
        self.body().is_some_and(|body| body.batched_id().is_none())
    }

    pub fn redraw_if_changed(&self) {
        if self.draws_itself() && self.shown() != self.drawn.get() {
            self.node.clone().queue_redraw();
        }
    }

    /// The picture's rectangle, and the transform from there to the node's own space.
    fn placement(&self, picture: &FrameTexture, snapped: bool) -> Option<(Rect2, Transform2D)> {
        let (pose, size) = (self.pose(), picture.texture.as_ref()?.get_size());
        let offset = pose.offset.engine();
        let mut corner = offset - picture.pivot.unwrap_or(if pose.centered { size / 2.0 } else { Vector2::ZERO });
        if snapped {
            corner = (corner + Vector2::splat(0.5)).floor();
        }
        let flipped = self.shown()?.1;
        let mirrored = flipped && self.body()?.is_controller();
        let own = self.node.get_transform();
        let about_controller = mirrored && own.determinant() != 0.0;
        let transform = if about_controller { own.affine_inverse() * MIRROR * own } else { Transform2D::IDENTITY };

        // A negative size flips the picture within its rectangle. A pivot has to stay put, so the rectangle moves.
        let mut rect = Rect2::new(corner, size);
        for (axis, flip) in [(Vector2Axis::X, flipped && !mirrored), (Vector2Axis::Y, pose.flip_v)] {
            if flip {
                rect.position[axis] += picture.pivot.map_or(0.0, |pivot| 2.0 * pivot[axis] - size[axis]);
                rect.size[axis] *= -1.0;
            }
        }
        Some((rect, transform))
    }

    /// The bounds of the picture in the node's own space.
    pub fn bounds(&self) -> Rect2 {
        let placed = self.picture().and_then(|picture| self.placement(&picture, false));
        placed.map_or_else(Rect2::default, |(rect, transform)| transform * Rect2::new(rect.position, rect.size.abs()))
    }

    pub fn draw(&self) {
        self.drawn.set(self.shown());
        let Some(picture) = self.picture().filter(|_| self.draws_itself()) else { return };
        let mut node = self.node.clone();
        let snapped = node.get_viewport().is_some_and(|viewport| viewport.is_snap_2d_transforms_to_pixel_enabled());
        let Some(((rect, transform), texture)) = self.placement(&picture, snapped).zip(picture.texture) else { return };
        if transform != Transform2D::IDENTITY {
            node.draw_set_transform_matrix(transform);
        }
        let whole = Rect2::new(Vector2::ZERO, texture.get_size());
        node.draw_texture_rect_region_ex(&texture, rect, whole).clip_uv(false).done();
        if transform != Transform2D::IDENTITY {
            node.draw_set_transform_matrix(Transform2D::IDENTITY);
        }
    }
}
