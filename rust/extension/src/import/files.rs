//! The engine's file system, as a sheet may see it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, Os, ProjectSettings, ResourceLoader, Texture2D};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use throng_sheets::{Error, Files, Result, limits};

use crate::support::paths::{PROJECT, is_in_project};

pub fn on_disk(path: &str) -> PathBuf {
    ProjectSettings::singleton().globalize_path(path).to_string().into()
}

pub struct EngineFiles {
    /// The folders, with links resolved, that a symbolic link may point into.
    real_roots: Vec<PathBuf>,
    /// The files that were looked for, found or not, and the folders that were listed. An import depends on them.
    pub asked: BTreeSet<String>,
    pub listed: BTreeSet<String>,
    /// By each folder that was listed on the disk, without its last slash: its files that are no links.
    plain_files: FxHashMap<String, FxHashSet<String>>,
    /// Loaded for their sizes, and kept so that loading them again finds them in the engine's cache.
    textures: Vec<Gd<Texture2D>>,
}

impl EngineFiles {
    pub fn around(sheet: &str) -> Self {
        let folder = sheet.rfind('/').map(|slash| &sheet[..=slash]);
        let roots = folder.into_iter().chain(is_in_project(sheet).then_some(PROJECT));
        let real_roots = roots.filter_map(|root| on_disk(root).canonicalize().ok()).collect();
        Self {
            real_roots,
            asked: BTreeSet::new(),
            listed: BTreeSet::new(),
            plain_files: FxHashMap::default(),
            textures: Vec::new(),
        }
    }

    /// A quick answer for the thousands of files in a folder of images: resolving links costs more than reading one.
    fn is_plain_file_in_listed_folder(&self, path: &str) -> bool {
        let Some((folder, name)) = path.rsplit_once('/') else { return false };
        self.plain_files.get(folder).is_some_and(|names| names.contains(name))
    }

    fn escapes_roots(&self, path: &str) -> bool {
        !is_in_export(path)
            && on_disk(path).canonicalize().is_ok_and(|real| !self.real_roots.iter().any(|root| real.starts_with(root)))
    }
}

fn is_in_export(path: &str) -> bool {
    is_in_project(path) && !Os::singleton().has_feature("editor")
}

/// An exported game holds an imported texture in place of each image.
fn is_exported_texture(path: &str) -> bool {
    is_in_export(path) && is_texture(path)
}

fn is_texture(path: &str) -> bool {
    ResourceLoader::singleton().exists_ex(path).type_hint("Texture2D").done()
}

fn exported_texture_as_png(path: &str) -> Option<Vec<u8>> {
    let texture = is_exported_texture(path).then(|| try_load::<Texture2D>(path).ok())??;
    Some(texture.get_image()?.save_png_to_buffer().to_vec())
}

impl Files for EngineFiles {
    fn exists(&mut self, path: &str) -> bool {
        self.asked.insert(path.to_owned());
        self.is_plain_file_in_listed_folder(path)
            || (!self.escapes_roots(path) && (FileAccess::file_exists(path) || is_exported_texture(path)))
    }

    fn list(&mut self, folder: &str) -> Vec<String> {
        self.listed.insert(folder.to_owned());
        if self.escapes_roots(folder) {
            return Vec::new();
        }
        if !is_in_project(folder) {
            let entries = on_disk(folder).read_dir().into_iter().flatten().flatten();
            let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
            let names = files.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            self.plain_files.insert(folder.strip_suffix('/').unwrap_or(folder).to_owned(), names);
        }
        let Some(folder) = DirAccess::open(folder) else { return Vec::new() };
        let names = [folder.get_files(), folder.get_directories()];
        let name = |name: &GString| name.trim_suffix(".import").to_string();
        names.iter().flat_map(|names| names.as_slice().iter().map(name)).collect()
    }

    fn is_folder(&mut self, path: &str) -> bool {
        if is_in_export(path) {
            return DirAccess::dir_exists_absolute(path);
        }
        on_disk(path).symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
    }

    fn texture_size(&mut self, path: &str) -> Option<[u32; 2]> {
        let texture = (is_in_project(path) && is_texture(path)).then(|| try_load::<Texture2D>(path).ok())??;
        let size = [texture.get_width(), texture.get_height()].map(i32::unsigned_abs);
        self.textures.push(texture);
        Some(size)
    }

    fn read(&mut self, path: &str, limit: u64) -> Result<Vec<u8>> {
        if !self.is_plain_file_in_listed_folder(path) && !FileAccess::file_exists(path) {
            return exported_texture_as_png(path).ok_or_else(|| Error::new("there is no such file", "Check the path"));
        }
        let Some(mut file) = FileAccess::open(path, ModeFlags::READ) else {
            return Err(Error::new("it cannot be opened", "Check its permissions, and close what has it locked"));
        };
        let length = file.get_length();
        limits::check(length, limit, "bytes in the file")?;
        Ok(file.get_buffer(length as i64).to_vec())
    }
}
