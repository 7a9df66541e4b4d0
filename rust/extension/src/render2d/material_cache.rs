//! Finds, for each of the game's materials, the material that draws a batch with the same look.
//!
//! | the game's | what draws the batch |
//! |---|---|
//! | none, or a `CanvasItemMaterial` | a built-in material with the same blend and light mode |
//! | a shader with the include | the material itself, once the renderer's copy of its code is prepared |
//! | another shader, with no `vertex()` | a copy with the include added, whose parameters follow the original's |

use godot::classes::canvas_item_material::{BlendMode, LightMode};
use godot::classes::shader::Mode;
use godot::classes::{CanvasItemMaterial, Material, RenderingServer, Shader, ShaderInclude, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::render::ShaderSource;

use crate::atlas::Placement;
use crate::support::watcher::Watcher;

const INCLUDE: &str = include_str!("../../../../addons/throng/throng.gdshaderinc");

/// What the include needs of the atlas and the template table.
#[derive(Clone, Copy)]
pub struct ShaderInputs {
    pub frames: Rid,
    pub templates: Rid,
    /// Whether any frame has a normal map. Without them a cheaper shader will do.
    pub has_normals: bool,
}

impl ShaderInputs {
    /// Sets the uniforms through the server, so that the resource does not change and they are never saved with it.
    fn bind(self, material: Rid) {
        let mut server = RenderingServer::singleton();
        server.material_set_param(material, "throng_frames", &self.frames.to_variant());
        server.material_set_param(material, "throng_templates", &self.templates.to_variant());
    }
}

/// A material that can draw a batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BatchMaterial {
    pub rid: Rid,
    /// Pixels that it may draw beyond each edge of a frame.
    pub margin: f32,
    pub placement: Placement,
}

/// Why a material cannot draw a batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unusable {
    /// Its shader has a `vertex()` and not the include.
    OwnVertex,
    /// Its shader does not compile, or it is not for canvas items.
    Broken,
}

/// What has been found out about a shader's current code.
enum ShaderUse {
    HasInclude { default_margin: f32 },
    Adapted { copy: Gd<Shader>, uniforms: Vec<StringName>, placement: Placement },
    Unusable(Unusable),
}

/// A `ShaderMaterial` that has been made ready to draw.
struct Prepared {
    /// The [`MaterialCache::shaders_read`] of the shader that it was prepared for.
    shader_number: u64,
    /// For an adapted shader: the material that stands in, and the value last copied to each of its uniforms.
    copy: Option<(Gd<ShaderMaterial>, Vec<Variant>)>,
}

/// It keeps none of the game's resources alive, and what it has made for one lasts as long as that does.
#[derive(Default)]
pub struct MaterialCache {
    /// By render modes, and whether it lights normal maps.
    built_in: FxHashMap<(&'static str, &'static str, bool), Gd<ShaderMaterial>>,
    shaders: FxHashMap<InstanceId, (u64, ShaderUse)>,
    /// Numbers the entries of `shaders`.
    shaders_read: u64,
    materials: FxHashMap<InstanceId, Prepared>,
    watcher: Watcher,
}

impl MaterialCache {
    /// Call it once a frame. Drops what was made for resources that have been freed.
    pub fn evict_freed(&mut self) {
        self.shaders.retain(|id, _| id.lookup_validity());
        self.materials.retain(|id, _| id.lookup_validity());
    }

    /// For sprites with no material.
    pub fn plain(&mut self, inputs: ShaderInputs) -> BatchMaterial {
        self.built_in(BlendMode::MIX, LightMode::NORMAL, inputs)
    }

    /// Call it in each frame that draws with the material, as it also copies parameters.
    pub fn resolve(&mut self, material: &Gd<Material>, inputs: ShaderInputs) -> Result<BatchMaterial, Unusable> {
        if let Ok(fixed) = material.clone().try_cast::<CanvasItemMaterial>() {
            return Ok(self.built_in(fixed.get_blend_mode(), fixed.get_light_mode(), inputs));
        }
        let material = material.clone().try_cast::<ShaderMaterial>().map_err(|_| Unusable::Broken)?;
        match material.get_shader() {
            Some(shader) => self.resolve_shader(&material, &shader, inputs),
            None => Ok(self.plain(inputs)),
        }
    }

    /// As [`Self::resolve`], but only for a material whose shader has the include.
    pub fn resolve_with_include(&mut self, material: &Gd<Material>, inputs: ShaderInputs) -> Option<BatchMaterial> {
        let resolved = self.resolve(material, inputs).ok()?;
        (resolved.rid == material.get_rid()).then_some(resolved)
    }

    fn built_in(&mut self, blend: BlendMode, light: LightMode, inputs: ShaderInputs) -> BatchMaterial {
        let blend = match blend {
            BlendMode::ADD => "blend_add",
            BlendMode::SUB => "blend_sub",
            BlendMode::MUL => "blend_mul",
            BlendMode::PREMULT_ALPHA => "blend_premul_alpha",
            _ => "blend_mix",
        };
        let light = match light {
            LightMode::UNSHADED => ", unshaded",
            LightMode::LIGHT_ONLY => ", light_only",
            _ => "",
        };
        let material = self.built_in.entry((blend, light, inputs.has_normals)).or_insert_with(|| {
            let options = if inputs.has_normals { "" } else { "#define THRONG_OWN_LIGHT" };
            let code = format!(
                "shader_type canvas_item;\nrender_mode {blend}{light};\n{options}\n{INCLUDE}\n\
                 void fragment() {{ COLOR = THRONG_COLOR; }}"
            );
            material_with(&shader_with(&ShaderSource::of(code).for_batches()), inputs)
        });
        BatchMaterial { rid: material.get_rid(), margin: 0.0, placement: Placement::Packed }
    }

    fn resolve_shader(
        &mut self,
        material: &Gd<ShaderMaterial>,
        shader: &Gd<Shader>,
        inputs: ShaderInputs,
    ) -> Result<BatchMaterial, Unusable> {
        for edited in self.watcher.take_changed() {
            self.shaders.remove(&edited);
        }
        let (number, shader_use) = self.shaders.entry(shader.instance_id()).or_insert_with(|| {
            self.watcher.watch(shader);
            self.shaders_read += 1;
            (self.shaders_read, read_shader(shader))
        });
        let prepared =
            self.materials.entry(material.instance_id()).or_insert(Prepared { shader_number: 0, copy: None });
        let is_new = std::mem::replace(&mut prepared.shader_number, *number) != *number;
        prepared.copy.take_if(|_| is_new);
        match shader_use {
            ShaderUse::Unusable(reason) => Err(*reason),
            ShaderUse::HasInclude { default_margin } => {
                if is_new {
                    inputs.bind(material.get_rid());
                }
                let margin = material.get_shader_parameter("throng_margin").try_to_relaxed().unwrap_or(*default_margin);
                Ok(BatchMaterial { rid: material.get_rid(), margin: margin.max(0.0), placement: Placement::Packed })
            }
            ShaderUse::Adapted { copy: shader, uniforms, placement } => {
                let new_copy = || (material_with(shader, inputs), vec![Variant::nil(); uniforms.len()]);
                let (copy, values) = prepared.copy.get_or_insert_with(new_copy);
                for (name, last) in uniforms.iter().zip(values) {
                    let value = material.get_shader_parameter(name);
                    // An array is shared with its last value, so an edit in place would compare as equal.
                    if value != *last || value.get_type().ord() >= VariantType::ARRAY.ord() {
                        copy.set_shader_parameter(name, &value);
                        *last = value;
                    }
                }
                Ok(BatchMaterial { rid: copy.get_rid(), margin: 0.0, placement: *placement })
            }
        }
    }
}

fn shader_with(code: &str) -> Gd<Shader> {
    let mut shader = Shader::new_gd();
    shader.set_code(code);
    shader
}

fn material_with(shader: &Gd<Shader>, inputs: ShaderInputs) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(shader);
    inputs.bind(material.get_rid());
    material
}

/// A shader that does not compile has none.
fn uniform_names(shader: &Gd<Shader>) -> Vec<StringName> {
    let name_of =
        |uniform: Variant| Some(StringName::from(&uniform.try_to::<VarDictionary>().ok()?.get("name")?.stringify()));
    shader.clone().get_shader_uniform_list().iter_shared().filter_map(name_of).collect()
}

/// Whether it is a canvas item shader that has the include, and compiles.
pub fn has_include(shader: &Gd<Shader>) -> bool {
    shader.get_mode() == Mode::CANVAS_ITEM && uniform_names(shader).contains(&"throng_frames".into())
}

/// The path and code of a file that the shader or include at `from` includes.
fn load_include(from: &str, path: &str) -> Option<(String, String)> {
    let path = GString::from(path);
    let path = if path.is_relative_path() { GString::from(from).get_base_dir().path_join(&path) } else { path };
    let include = try_load::<ShaderInclude>(&path.simplify_path()).ok()?;
    Some((include.get_path().to_string(), include.get_code().to_string()))
}

/// Changes only the renderer's copy of the code, so the resource is saved as it was written. An edit of the resource
/// replaces that copy, and has it read again.
fn prepare_for_batches(shader: Rid) {
    let mut server = RenderingServer::singleton();
    let code = server.shader_get_code(shader).to_string();
    let prepared = ShaderSource::of(code.clone()).for_batches();
    if prepared != code {
        server.shader_set_code(shader, &prepared);
    }
}

fn read_shader(shader: &Gd<Shader>) -> ShaderUse {
    if shader.get_mode() != Mode::CANVAS_ITEM {
        return ShaderUse::Unusable(Unusable::Broken);
    }
    if has_include(shader) {
        let margin = RenderingServer::singleton().shader_get_parameter_default(shader.get_rid(), "throng_margin");
        prepare_for_batches(shader.get_rid());
        return ShaderUse::HasInclude { default_margin: margin.try_to().unwrap_or(0.0) };
    }
    let source = ShaderSource::new(&shader.get_code().to_string(), &shader.get_path().to_string(), &load_include);
    if source.defines("vertex") {
        return ShaderUse::Unusable(if source.mentions("throng_frames") {
            Unusable::Broken
        } else {
            Unusable::OwnVertex
        });
    }
    let mut copy = shader_with(&source.adapted(INCLUDE));
    if !has_include(&copy) {
        return ShaderUse::Unusable(Unusable::Broken);
    }
    let uniforms = uniform_names(shader);
    for name in &uniforms {
        if let Some(texture) = shader.get_default_texture_parameter(name) {
            copy.set_default_texture_parameter(name, &texture);
        }
    }
    let placement = if source.needs_own_texture() { Placement::Source } else { Placement::Packed };
    ShaderUse::Adapted { copy, uniforms, placement }
}
