//! Finds the unit that is drawn at a point.

use glam::{BVec2, Vec2};

use super::atlas::FrameGeometry;
use super::cull::{CulledChunk, CulledLayer};
use super::template::{Template, TemplateBuilder};
use super::{DrawSettings, LayerStyle, Rect};
use crate::base::id::UnitId;
use crate::kind::LayerSpec;
use crate::storage::{Storage, Unit};

/// What picking needs to know of the art.
pub trait PickSource {
    /// Only its bounds matter, and they may be too large.
    fn style(&self, layer: &LayerSpec) -> LayerStyle;
    /// `frame` is counted over the layer's clips. `None` if it shows nothing.
    fn geometry(&self, layer: &LayerSpec, frame: u32) -> Option<FrameGeometry>;
}

/// Of the units that `accept` takes, the one with the topmost sprite whose frame covers `point`. Nodes that draw
/// themselves count too.
pub fn pick(
    storage: &Storage,
    settings: &DrawSettings,
    art: &impl PickSource,
    point: Vec2,
    accept: impl Fn(Unit) -> bool,
) -> Option<UnitId> {
    let settings = &DrawSettings { views: vec![Rect::around([point])], with_self_drawn: true, ..*settings };
    let mut drawn = CulledChunk::default();
    let mut topmost = None;
    for chunk in storage.ordered_chunks() {
        let specs = &chunk.kind.spec().layers;
        drawn.layers.clear();
        drawn.layers.extend(specs.iter().map(|spec| CulledLayer::new(art.style(spec))));
        drawn.cull(chunk, settings, storage.next_spawn_index());
        for (index, layer) in drawn.layers.iter().enumerate().filter(|(_, layer)| layer.count > 0) {
            let track = &chunk.rows.tracks[index];
            let builder = TemplateBuilder::new(chunk, index, &layer.style, settings);
            for row in layer.blocks(0..chunk.rows.len()).flat_map(|block| block.rows(block.drawn)) {
                let key = settings.sort_axis.map_or(0.0, |axis| axis.dot(drawn.sort_positions(chunk)[row]));
                let order = (settings.z_of(track.pose.get_ref(row)), key, drawn.ranks(chunk)[row], index);
                if topmost.is_some_and(|(highest, _)| order < highest) || !accept(chunk.unit(row)) {
                    continue;
                }
                let frame = layer.frames(track)[row];
                let from_unit = point - drawn.positions(chunk)[row];
                if art.geometry(&specs[index], frame).is_some_and(|it| covers(&builder.own(row, frame), &it, from_unit))
                {
                    topmost = Some((order, chunk.rows.ids[row]));
                }
            }
        }
    }
    topmost.map(|(_, id)| id)
}

/// Whether a sprite's image covers a point, given relative to its unit.
fn covers(template: &Template, frame: &FrameGeometry, point: Vec2) -> bool {
    let from_anchor = template.basis.inverse() * (point - template.offset);
    let flip_axis = frame.pivot.unwrap_or(frame.size / 2.0);
    let from_axis = if template.centered || frame.pivot.is_some() { from_anchor } else { from_anchor - flip_axis };
    let in_frame = flip_axis + Vec2::select(BVec2::new(template.flip_h, template.flip_v), -from_axis, from_axis);
    in_frame.cmpge(frame.trimmed.min).all() && in_frame.cmple(frame.trimmed.max).all()
}
