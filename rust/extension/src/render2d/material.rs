//! Decides the material, texture filter and light mask of each layer that a throng draws.

use godot::classes::canvas_item::TextureFilter;
use godot::classes::rendering_server::{CanvasItemTextureFilter, CanvasItemTextureRepeat};
use godot::classes::{CanvasItem, Engine, Material, ShaderMaterial};
use godot::obj::EngineEnum;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use throng_core::{LayerCanvas, LayerSpec, Name, World};

use super::items::MaterialSettings;
use super::material_cache::{BatchMaterial, MaterialCache, ShaderInputs, Unusable, has_include};
use crate::atlas::Placement;

const INCLUDE_LINE: &str = "#include \"res://addons/throng/throng.gdshaderinc\"";

/// The material that the first of `ancestors` draws with, following `use_parent_material`.
pub fn inherited_material(ancestors: &[Gd<CanvasItem>]) -> Option<Gd<Material>> {
    ancestors.iter().find(|item| !item.get_use_parent_material()).or(ancestors.last())?.get_material()
}

/// The texture filter that the first of `ancestors` inherits. `None` if none of them sets one.
pub fn inherited_filter(ancestors: &[Gd<CanvasItem>]) -> Option<TextureFilter> {
    ancestors.iter().map(|item| item.get_texture_filter()).find(|&filter| filter != TextureFilter::PARENT_NODE)
}

/// If a material cannot be a throng's own, the reason and the fix.
pub fn problem(material: &Gd<Material>) -> Option<String> {
    let reason = match material.clone().try_cast::<ShaderMaterial>().map(|material| material.get_shader()) {
        Ok(Some(shader)) if has_include(&shader) => return None,
        Ok(Some(_)) => "This throng's shader does not compile or cannot find its frames".into(),
        Ok(None) => "This throng's ShaderMaterial has no shader".into(),
        Err(other) => format!("A {} cannot draw a whole throng", other.get_class()),
    };
    Some(format!(
        "{reason}, so it is not used. Give the throng a ShaderMaterial whose canvas_item shader has the line \
         {INCLUDE_LINE}, or move the material to the sprites of its units."
    ))
}

/// How the layers with one [`LayerCanvas`] are drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LayerMaterial {
    /// An index in [`MaterialResolver::settings`]. Layers that are drawn alike have the same.
    pub key: u32,
    pub material: BatchMaterial,
}

#[derive(Default)]
pub struct MaterialResolver {
    /// The canvases that the throng's layers have, each with the name of one such layer.
    canvases: Vec<(LayerCanvas, Name)>,
    /// For each of them, its index in `canvases`.
    indices: FxHashMap<LayerCanvas, usize>,
    /// First for the layers with no canvas of their own, then for each of `canvases`.
    resolved: Vec<LayerMaterial>,
    /// The distinct settings among those.
    pub settings: Vec<MaterialSettings>,
    /// The throng's own material, if its shader has the include.
    pub throng_material: Option<Rid>,
    /// Rises when the result of [`Self::of`] may have changed.
    pub revision: u64,
    /// The materials that have been reported as unusable, each with the shader that it had.
    reported: FxHashSet<(InstanceId, Option<InstanceId>)>,
}

impl MaterialResolver {
    /// Call it when the world's kinds may have changed, before [`Self::update`].
    pub fn list_layers(&mut self, world: &World) {
        self.canvases.clear();
        self.indices.clear();
        for layer in world.kinds().flat_map(|(_, kind)| &kind.spec().layers) {
            if let Some(canvas) = layer.canvas.as_deref() {
                self.indices.entry(*canvas).or_insert_with(|| {
                    self.canvases.push((*canvas, layer.name.clone()));
                    self.canvases.len() - 1
                });
            }
        }
    }

    pub fn of(&self, layer: &LayerSpec) -> LayerMaterial {
        let index = layer.canvas.as_deref().and_then(|canvas| self.indices.get(canvas));
        self.resolved[index.map_or(0, |index| index + 1)]
    }

    /// Reads the materials as they are now. `ancestors` begin with the throng.
    pub fn update(&mut self, ancestors: &[Gd<CanvasItem>], cache: &mut MaterialCache, inputs: ShaderInputs) {
        let host = &ancestors[0];
        let own = inherited_material(ancestors).and_then(|material| self.resolve_own(host, &material, cache, inputs));
        self.throng_material = own.map(|material| material.rid);
        let fallback = own.unwrap_or_else(|| cache.plain(inputs));
        let throng_filter = inherited_filter(ancestors).map_or(0, EngineEnum::ord);
        let throng_light_mask = host.get_light_mask();

        self.settings.clear();
        let mut changed = self.resolved.len() != self.canvases.len() + 1;
        self.resolved.truncate(self.canvases.len() + 1);
        for index in 0..=self.canvases.len() {
            let canvas = index.checked_sub(1).map(|index| self.canvases[index].clone());
            let (canvas, name) = canvas.unwrap_or_default();
            let material = self.resolve_layer(host, &canvas, &name, cache, inputs).unwrap_or(fallback);
            // Only a frame's own texture can repeat, not the atlas.
            let repeat = canvas.texture_repeat.filter(|_| material.placement == Placement::Source);
            let key = self.key_of(MaterialSettings {
                material: material.rid,
                filter: CanvasItemTextureFilter::from_ord(canvas.texture_filter.unwrap_or(throng_filter)),
                repeat: repeat.map_or(CanvasItemTextureRepeat::DISABLED, CanvasItemTextureRepeat::from_ord),
                light_mask: canvas.light_mask.unwrap_or(throng_light_mask),
            });
            let resolved = LayerMaterial { key, material };
            match self.resolved.get_mut(index) {
                Some(last) => changed |= std::mem::replace(last, resolved) != resolved,
                None => self.resolved.push(resolved),
            }
        }
        self.revision += u64::from(changed);
    }

    fn key_of(&mut self, settings: MaterialSettings) -> u32 {
        let known = self.settings.iter().position(|other| *other == settings);
        known.unwrap_or_else(|| {
            self.settings.push(settings);
            self.settings.len() - 1
        }) as u32
    }

    fn resolve_own(
        &mut self,
        host: &Gd<CanvasItem>,
        material: &Gd<Material>,
        cache: &mut MaterialCache,
        inputs: ShaderInputs,
    ) -> Option<BatchMaterial> {
        let resolved = cache.resolve_with_include(material, inputs);
        // The editor shows the problem beside the node instead.
        if resolved.is_none()
            && !Engine::singleton().is_editor_hint()
            && self.is_first_report(material)
            && let Some(problem) = problem(material)
        {
            godot_warn!("Throng2D \"{}\": {problem}", host.get_name());
        }
        resolved
    }

    fn resolve_layer(
        &mut self,
        host: &Gd<CanvasItem>,
        canvas: &LayerCanvas,
        layer: &str,
        cache: &mut MaterialCache,
        inputs: ShaderInputs,
    ) -> Option<BatchMaterial> {
        let material = Gd::<Material>::try_from_instance_id(InstanceId::try_from_i64(canvas.material?)?).ok()?;
        let resolved = cache.resolve(&material, inputs);
        if let Err(unusable) = resolved
            && self.is_first_report(&material)
        {
            let reason = match unusable {
                Unusable::OwnVertex => {
                    format!("its shader has a vertex(). Move those statements to THRONG_VERTEX, before {INCLUDE_LINE}")
                }
                Unusable::Broken => "it is not a canvas_item shader that compiles. Mend it, or remove it".into(),
            };
            godot_warn!("Throng2D \"{}\" draws the layer \"{layer}\" without its material: {reason}.", host.get_name());
        }
        resolved.ok()
    }

    fn is_first_report(&mut self, material: &Gd<Material>) -> bool {
        let shader = material.clone().try_cast::<ShaderMaterial>().ok().and_then(|material| material.get_shader());
        self.reported.insert((material.instance_id(), shader.map(|shader| shader.instance_id())))
    }
}
