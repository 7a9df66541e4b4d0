//! The material that a throng is drawn with: the game's if that can draw it, and otherwise the built-in one.

use godot::classes::shader::Mode;
use godot::classes::{CanvasItem, Material, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;

use crate::atlas::FrameAtlas;
use crate::support::watcher::Watcher;

const INCLUDE: &str = include_str!("../../../../addons/throng/throng.gdshaderinc");
const FIX: &str = "Give it a ShaderMaterial whose canvas_item shader has the line \
                   #include \"res://addons/throng/throng.gdshaderinc\", or no material.";

/// The built-in materials: without normal maps, which is cheaper, and with them.
#[derive(Default)]
pub struct BuiltIn([Option<Gd<ShaderMaterial>>; 2]);

impl BuiltIn {
    pub fn material(&mut self, gallery: &FrameAtlas) -> Rid {
        let normals = gallery.has_normals();
        let material = self.0[usize::from(normals)].get_or_insert_with(|| {
            let options = if normals { "" } else { "#define THRONG_OWN_LIGHT" };
            let code =
                format!("shader_type canvas_item;\n{options}\n{INCLUDE}\nvoid fragment() {{ COLOR = THRONG_COLOR; }}");
            let (mut shader, mut material) = (Shader::new_gd(), ShaderMaterial::new_gd());
            shader.set_code(&code);
            material.set_shader(&shader);
            give_table(material.get_rid(), gallery);
            material
        });
        material.get_rid()
    }
}

/// Through the server, so that the resource does not change and nothing of the table is saved with it.
fn give_table(material: Rid, gallery: &FrameAtlas) {
    RenderingServer::singleton().material_set_param(material, "throng_frames", &gallery.table().to_variant());
}

/// The material of the first of `lineage` that does not use its parent's.
pub fn material_of(lineage: &[Gd<CanvasItem>]) -> Option<Gd<Material>> {
    lineage.iter().find(|item| !item.get_use_parent_material()).or(lineage.last())?.get_material()
}

fn shader_of(material: &Gd<Material>) -> Option<Gd<Shader>> {
    material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader()
}

/// Why a material cannot draw a throng, with the fix.
pub fn complaint(material: &Gd<Material>) -> Option<String> {
    let Some(shader) = shader_of(material) else {
        let class = material.get_class();
        return Some(match material.is_class("ShaderMaterial") {
            true => format!("This throng's ShaderMaterial has no shader, so it is not used. {FIX}"),
            false => format!(
                "A {class} cannot draw a throng, so it is not used. {FIX} Blend and light modes are that shader's \
                 render_mode."
            ),
        });
    };
    let named = |uniform: Variant| uniform.try_to::<VarDictionary>().ok()?.get("name");
    let has_table = |name: Variant| name.stringify() == "throng_frames";
    let fits = shader.get_mode() == Mode::CANVAS_ITEM
        && shader.get_shader_uniform_list().iter_shared().filter_map(named).any(has_table);
    (!fits)
        .then(|| format!("This throng's shader does not compile or cannot find its frames, so it is not used. {FIX}"))
}

/// Follows the game's material.
#[derive(Default)]
pub struct MaterialResolver {
    /// The material and shader that were last judged.
    judged: Option<(InstanceId, Option<InstanceId>)>,
    watcher: Watcher,
    /// The shader's own `throng_margin`, if it can draw a throng.
    default_margin: Option<f32>,
    warned: bool,
}

impl MaterialResolver {
    /// The game's material and the room that it wants round each frame, if it can draw a throng.
    pub fn choose(&mut self, lineage: &[Gd<CanvasItem>], gallery: &FrameAtlas) -> Option<(Rid, f32)> {
        let material = material_of(lineage)?;
        let shader = shader_of(&material);
        let pair = Some((material.instance_id(), shader.as_ref().map(Gd::instance_id)));
        self.warned &= self.judged == pair;
        if !self.watcher.take_changed().is_empty() || self.judged != pair {
            self.judged = pair;
            self.judge(&lineage[0], &material, shader, gallery);
        }
        let default = self.default_margin?;
        let margin = material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader_parameter("throng_margin");
        Some((material.get_rid(), margin.try_to_relaxed().unwrap_or(default)))
    }

    fn judge(
        &mut self,
        host: &Gd<CanvasItem>,
        material: &Gd<Material>,
        shader: Option<Gd<Shader>>,
        gallery: &FrameAtlas,
    ) {
        shader.iter().for_each(|shader| self.watcher.watch(shader));
        let complaint = complaint(material);
        self.default_margin = shader.filter(|_| complaint.is_none()).map(|shader| {
            give_table(material.get_rid(), gallery);
            let margin = RenderingServer::singleton().shader_get_parameter_default(shader.get_rid(), "throng_margin");
            margin.try_to().unwrap_or(0.0)
        });
        // The editor shows it beside the node.
        if let Some(complaint) = complaint.filter(|_| !godot::classes::Engine::singleton().is_editor_hint())
            && !std::mem::replace(&mut self.warned, true)
        {
            godot_warn!("Throng2D \"{}\": {complaint}", host.get_name());
        }
    }
}
