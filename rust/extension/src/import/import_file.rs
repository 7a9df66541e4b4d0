//! A sheet's `.import` file, and the import options in it.

use godot::classes::{ConfigFile, FileAccess, ResourceUid};
use godot::global::Error as Code;
use godot::prelude::*;
use throng_sheets::{Options, Pivot};

/// The importer's name. It and the options' names and values are those of `import/sheet_importer.gd` in the addon.
pub const IMPORTER: &str = "throng.sheet";

pub struct ImportFile {
    sheet: String,
    config: Gd<ConfigFile>,
    pub exists: bool,
}

pub fn path_for(sheet: &str) -> String {
    format!("{sheet}.import")
}

impl ImportFile {
    pub fn read(sheet: &str) -> Self {
        let (path, mut config) = (path_for(sheet), ConfigFile::new_gd());
        let exists = FileAccess::file_exists(&path);
        if exists && config.load(&path) != Code::OK {
            config.clear();
        }
        Self { sheet: sheet.to_owned(), config, exists }
    }

    fn remap(&self, key: &str) -> String {
        self.config.get_value_ex("remap", key).default(&"".to_variant()).done().to_string()
    }

    pub fn is_ours(&self) -> bool {
        self.remap("importer") == IMPORTER
    }

    pub fn has_failed(&self) -> bool {
        self.remap("valid") == "false"
    }

    pub fn params(&self) -> VarDictionary {
        let mut params = VarDictionary::new();
        if self.config.has_section("params") {
            for key in self.config.get_section_keys("params").as_slice() {
                params.set(key, &self.config.get_value("params", key));
            }
        }
        params
    }

    /// Points the sheet at its import, in the form that the editor writes. The sheet keeps its unique id.
    pub fn write(&self, imported: &str, params: &VarDictionary) -> Code {
        let mut ids = ResourceUid::singleton();
        let id = Some(ids.text_to_id(&self.remap("uid"))).filter(|&id| id >= 0).unwrap_or_else(|| ids.create_id());
        if ids.has_id(id) {
            ids.set_id(id, &self.sheet);
        } else {
            ids.add_id(id, &self.sheet);
        }
        let mut config = ConfigFile::new_gd();
        let uid = ids.id_to_text(id).to_string();
        for (key, value) in [("importer", IMPORTER), ("type", "SpriteFrames"), ("uid", &uid), ("path", imported)] {
            config.set_value("remap", key, &value.to_variant());
        }
        config.set_value("deps", "source_file", &self.sheet.to_variant());
        config.set_value("deps", "dest_files", &varray![imported].to_variant());
        for (key, value) in params.iter_shared() {
            config.set_value("params", &key.stringify(), &value);
        }
        if config.encode_to_text() == self.config.encode_to_text() {
            return Code::OK;
        }
        config.save(&path_for(&self.sheet))
    }
}

/// An option that is missing, or of the wrong type, has its default.
pub fn options(params: &VarDictionary) -> Options {
    fn read<T: FromGodot>(params: &VarDictionary, key: &str) -> Option<T> {
        params.get(key)?.try_to_relaxed().ok()
    }
    let names = |key| {
        let names: PackedStringArray = read(params, key).unwrap_or_default();
        names.as_slice().iter().map(GString::to_string).collect()
    };
    let point = read(params, "pivot/point").filter(|point: &Vector2| point.is_finite()).unwrap_or_default().to_array();
    let pivot = match read::<i64>(params, "pivot/mode") {
        Some(1) => Pivot::None,
        Some(2) => Pivot::Fraction([0.5, 0.5]),
        Some(3) => Pivot::Fraction([0.5, 1.0]),
        Some(4) => Pivot::Pixels(point),
        Some(5) => Pivot::Fraction(point),
        _ => Pivot::FromFile,
    };
    Options {
        skip_layers: names("layers/skip"),
        pivot,
        looping: names("clips/loop"),
        once: names("clips/play_once"),
        fps: read(params, "clips/fps").unwrap_or(Options::default().fps),
    }
}
