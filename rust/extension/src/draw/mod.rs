//! Draws a throng's world through the rendering server.

use godot::classes::MultiMeshInstance2D;
use godot::prelude::*;

/// What one picture is made from.
pub struct Scene<'a> {
    pub world: &'a throng_core::World,
    pub shelf: &'a crate::art::Shelf,
    pub cull: bool,
    pub max_threads: usize,
    pub flash_color: Color,
    pub baked_blend: f32,
    pub node_blend: f32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct DrawStats {
    pub drawn: usize,
    pub batches: usize,
    pub uploads: usize,
}

#[derive(Default)]
pub struct Painter;

impl Painter {
    pub fn draw(&mut self, _host: &Gd<MultiMeshInstance2D>, _scene: &Scene) {}

    pub fn release(&mut self) {}

    pub fn stats(&self) -> DrawStats {
        DrawStats::default()
    }
}

pub fn material_warning(_host: &Gd<MultiMeshInstance2D>) -> Option<String> {
    None
}
