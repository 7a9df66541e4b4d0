//! The material that a throng is drawn with: the game's if its shader has the include, and otherwise a built-in one.

use godot::classes::shader::Mode;
use godot::classes::{CanvasItem, Engine, Material, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;

use crate::support::watcher::Watcher;

const INCLUDE: &str = include_str!("../../../../addons/throng/throng.gdshaderinc");
const FIX: &str = "Give it a ShaderMaterial whose canvas_item shader has the line \
                   #include \"res://addons/throng/throng.gdshaderinc\", or no material.";

/// The built-in materials: one without normal maps, which is cheaper, and one with them.
#[derive(Default)]
pub struct BuiltIn([Option<Gd<ShaderMaterial>>; 2]);

impl BuiltIn {
    pub fn material(&mut self, tables: ShaderTables, normals: bool) -> Rid {
        let material = self.0[usize::from(normals)].get_or_insert_with(|| {
            let options = if normals { "" } else { "#define THRONG_OWN_LIGHT" };
            let code =
                format!("shader_type canvas_item;\n{options}\n{INCLUDE}\nvoid fragment() {{ COLOR = THRONG_COLOR; }}");
            let mut shader = Shader::new_gd();
            shader.set_code(&code);
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(&shader);
            tables.bind(material.get_rid());
            material
        });
        material.get_rid()
    }
}

/// The textures that the include reads.
#[derive(Clone, Copy)]
pub struct ShaderTables {
    pub frames: Rid,
    pub templates: Rid,
}

impl ShaderTables {
    /// Sets the uniforms through the server, so that the resource does not change and they are never saved with it.
    fn bind(self, material: Rid) {
        let mut server = RenderingServer::singleton();
        server.material_set_param(material, "throng_frames", &self.frames.to_variant());
        server.material_set_param(material, "throng_templates", &self.templates.to_variant());
    }
}

/// The material that the first of `ancestors` draws with, following `use_parent_material`.
pub fn inherited_material(ancestors: &[Gd<CanvasItem>]) -> Option<Gd<Material>> {
    ancestors.iter().find(|item| !item.get_use_parent_material()).or(ancestors.last())?.get_material()
}

fn shader_of(material: &Gd<Material>) -> Option<Gd<Shader>> {
    material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader()
}

/// If a material cannot draw a throng, the reason and the fix.
pub fn problem(material: &Gd<Material>) -> Option<String> {
    let Some(shader) = shader_of(material) else {
        if material.is_class("ShaderMaterial") {
            return Some(format!("This throng's ShaderMaterial has no shader, so it is not used. {FIX}"));
        }
        return Some(format!(
            "A {} cannot draw a throng, so it is not used. {FIX} Blend and light modes are that shader's render_mode.",
            material.get_class()
        ));
    };
    let name_of = |uniform: Variant| uniform.try_to::<VarDictionary>().ok()?.get("name");
    let is_frame_table = |name: Variant| name.stringify() == "throng_frames";
    let has_include = shader.get_mode() == Mode::CANVAS_ITEM
        && shader.get_shader_uniform_list().iter_shared().filter_map(name_of).any(is_frame_table);
    (!has_include)
        .then(|| format!("This throng's shader does not compile or cannot find its frames, so it is not used. {FIX}"))
}

/// Checks the game's material, again whenever it or its shader changes.
#[derive(Default)]
pub struct MaterialResolver {
    /// The material and shader that were last checked.
    checked: Option<(InstanceId, Option<InstanceId>)>,
    watcher: Watcher,
    /// The shader's default for `throng_margin`. `None` if the material cannot draw a throng.
    default_margin: Option<f32>,
    warned: bool,
}

impl MaterialResolver {
    /// The game's material and its margin round each frame, if it has one that can draw a throng.
    pub fn resolve(&mut self, ancestors: &[Gd<CanvasItem>], tables: ShaderTables) -> Option<(Rid, f32)> {
        let material = inherited_material(ancestors)?;
        let shader = shader_of(&material);
        let current = Some((material.instance_id(), shader.as_ref().map(Gd::instance_id)));
        self.warned &= self.checked == current;
        if !self.watcher.take_changed().is_empty() || self.checked != current {
            self.checked = current;
            self.check(&ancestors[0], &material, shader, tables);
        }
        let default = self.default_margin?;
        let margin = material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader_parameter("throng_margin");
        Some((material.get_rid(), margin.try_to_relaxed().unwrap_or(default)))
    }

    fn check(
        &mut self,
        host: &Gd<CanvasItem>,
        material: &Gd<Material>,
        shader: Option<Gd<Shader>>,
        tables: ShaderTables,
    ) {
        if let Some(shader) = &shader {
            self.watcher.watch(shader);
        }
        let problem = problem(material);
        self.default_margin = shader.filter(|_| problem.is_none()).map(|shader| {
            tables.bind(material.get_rid());
            let margin = RenderingServer::singleton().shader_get_parameter_default(shader.get_rid(), "throng_margin");
            margin.try_to().unwrap_or(0.0)
        });
        // The editor shows the problem beside the node instead.
        if let Some(problem) = problem.filter(|_| !Engine::singleton().is_editor_hint())
            && !std::mem::replace(&mut self.warned, true)
        {
            godot_warn!("Throng2D \"{}\": {problem}", host.get_name());
        }
    }
}
