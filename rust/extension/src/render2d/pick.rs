//! Gives the core's picking the sizes of the frames.

use glam::Vec2;
use throng_core::LayerSpec;
use throng_core::render::atlas::FrameGeometry;
use throng_core::render::{LayerStyle, PickSource, Rect, SheetLayout};

use crate::atlas::{FrameAtlas, FrameRegion, Placement};
use crate::frames::FramesRegistry;
use crate::support::convert::ToCore;

/// Larger than any frame. It stands in for the bounds of a sheet that has not been drawn yet.
const ANY_FRAME: Rect = Rect { min: Vec2::splat(-65_536.0), max: Vec2::splat(65_536.0) };

pub struct FrameSizes<'a> {
    pub frames: &'a FramesRegistry,
    pub atlas: Option<&'a FrameAtlas>,
}

impl PickSource for FrameSizes<'_> {
    fn style(&self, layer: &LayerSpec) -> LayerStyle {
        let known = self.atlas.map(|atlas| atlas.layout(&layer.clips, Placement::Packed));
        let unknown = || SheetLayout { centered: ANY_FRAME, cornered: ANY_FRAME, ..SheetLayout::default() };
        let sheet = known.filter(|sheet| !sheet.centered.is_empty()).unwrap_or_else(unknown);
        LayerStyle { sheet, ..LayerStyle::default() }
    }

    fn geometry(&self, layer: &LayerSpec, frame: u32) -> Option<FrameGeometry> {
        let frame = self.frames.sheet(&layer.clips)?.textures.get(frame as usize)?;
        Some(FrameRegion::of(frame.texture.clone()?, frame.pivot.map(|pivot| pivot.core()), |_| {})?.geometry)
    }
}
