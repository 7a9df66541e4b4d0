//! Finds the project's sheets, and imports those that changed or whose images did.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use godot::classes::file_access::ModeFlags;
use godot::classes::{EditorInterface, FileAccess, ProjectSettings};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use throng_sheets::{Confidence, Files, limits};

use super::import;
use crate::import::files::{self, EngineFiles};
use crate::import::import_file::{self, ImportFile};
use crate::support::paths::PROJECT;

/// Its name holds the version, so that a new version of the addon imports everything again.
const CACHE_FILE: &str = concat!("editor/throng_sheets_", env!("CARGO_PKG_VERSION"));

/// The paths that were read to import or reject a file, each with its `stamp`. A change in any makes the file stale.
type Stamps = Vec<(String, String)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Sheets that name images, and Aseprite files whose import by the editor failed.
    TextSheets,
    /// Also the files that the editor would import, for when the editor scanned the project without our importer.
    AllSheets,
}

pub struct SheetWatcher {
    /// Usually `res://.godot`.
    data_folder: String,
    defaults: VarDictionary,
    /// Files that are imported, that failed to be, or that are no sheets.
    seen: FxHashMap<String, Stamps>,
    /// The error last shown for each sheet that fails. These are tried again when the editor next starts.
    errors: FxHashMap<String, String>,
}

impl SheetWatcher {
    /// `defaults` are the importer's options.
    pub fn open(defaults: VarDictionary) -> Self {
        let settings = EditorInterface::singleton().get_editor_paths().map(|paths| paths.get_project_settings_dir());
        let data_folder = settings.map_or("res://.godot".to_owned(), |folder| folder.get_base_dir().to_string());
        let mut watcher = Self { data_folder, defaults, seen: FxHashMap::default(), errors: FxHashMap::default() };
        let cache = std::fs::read_to_string(watcher.cache_path()).unwrap_or_default();
        for line in cache.lines() {
            let fields: Vec<&str> = line.split('\t').collect();
            if let [file, path, stamp] = fields[..] {
                watcher.seen.entry(file.to_owned()).or_default().push((path.to_owned(), stamp.to_owned()));
            }
        }
        watcher
    }

    fn cache_path(&self) -> PathBuf {
        files::on_disk(&format!("{}/{CACHE_FILE}", self.data_folder))
    }

    /// Losing this file only costs the time of importing again.
    fn save_cache(&self) {
        let succeeded = self.seen.iter().filter(|(file, _)| !self.errors.contains_key(*file));
        let lines = succeeded
            .flat_map(|(file, stamps)| stamps.iter().map(move |(path, stamp)| format!("{file}\t{path}\t{stamp}\n")));
        if let Some(mut cache) = FileAccess::open(&*self.cache_path().to_string_lossy(), ModeFlags::WRITE) {
            cache.store_string(&lines.collect::<String>());
        }
    }

    /// Keeps an error that the editor's own import has shown from being shown again.
    pub fn note_reported(&mut self, sheet: &str, error: Option<String>) {
        match error {
            Some(error) => self.errors.insert(sheet.to_owned(), error),
            None => self.errors.remove(sheet),
        };
    }

    /// Gives the sheets that it imported.
    pub fn scan(&mut self, scope: Scope) -> Vec<String> {
        if scope == Scope::AllSheets {
            self.seen.retain(|file, _| !is_aseprite(file) && !is_claimed_text(file));
        }
        let candidates = candidates();
        self.seen.retain(|file, _| candidates.contains(file));
        self.errors.retain(|file, _| candidates.contains(file));
        let is_fresh = |stamps: &Stamps| stamps.iter().all(|(path, known)| stamp(path) == *known);
        let mut stale: Vec<String> =
            candidates.into_iter().filter(|f| !self.seen.get(f).is_some_and(is_fresh)).collect();
        if !stale.is_empty() {
            stale.retain(|file| self.import_if_sheet(file, scope));
            self.save_cache();
        }
        stale
    }

    /// Imports `file` if it is ours to import, and gives whether that worked.
    fn import_if_sheet(&mut self, file: &str, scope: Scope) -> bool {
        let mut stamps = vec![(file.to_owned(), stamp(file))];
        let mut consulted = BTreeSet::from([import_file::path_for(file)]);
        let import_file = ImportFile::read(file);
        let confidence = needs_import(file, &import_file, scope);
        let mut is_imported = false;
        if confidence != Confidence::None {
            let imported = self.imported_path(file);
            let params = self.params(&import_file);
            let (result, files) = import::save(file, &imported, &params);
            let result = result
                .and_then(|()| import::written(import_file.write(&imported, &params), &import_file::path_for(file)));
            is_imported = result.is_ok();
            match result {
                Ok(()) => {
                    self.errors.remove(file);
                    import::reload(file);
                }
                Err(error) => {
                    if confidence == Confidence::Certain && self.errors.get(file) != Some(&error.to_string()) {
                        self.errors.insert(file.to_owned(), import::report(&error, &imported));
                    }
                    consulted.extend(files.listed);
                }
            }
            consulted.extend(files.asked.into_iter().chain([imported]));
        }
        stamps.extend(consulted.into_iter().map(|path| (path.clone(), stamp(&path))));
        self.seen.insert(file.to_owned(), stamps);
        is_imported
    }

    /// The path that the editor's own import would write.
    fn imported_path(&self, sheet: &str) -> String {
        let sheet = GString::from(sheet);
        format!("{}/imported/{}-{}.res", self.data_folder, sheet.get_file(), sheet.md5_text())
    }

    fn params(&self, import_file: &ImportFile) -> VarDictionary {
        let chosen = if import_file.exists {
            import_file.params()
        } else {
            let setting = format!("importer_defaults/{}", import_file::IMPORTER);
            ProjectSettings::singleton().get_setting(&setting).try_to().unwrap_or_default()
        };
        let mut params = VarDictionary::new();
        for (key, default) in self.defaults.iter_shared() {
            params.set(&key, &chosen.get(&key).unwrap_or(default));
        }
        params
    }
}

fn has_extension(file: &str, extensions: &[&str]) -> bool {
    file.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

fn is_aseprite(file: &str) -> bool {
    has_extension(file, &["aseprite", "ase"])
}

/// The editor imports these when they change, but does not know that they depend on images.
fn is_claimed_text(file: &str) -> bool {
    has_extension(file, &["tpsheet", "tpjson", "atlas"])
}

/// How sure it is that `file` is a sheet that the watcher, and not the editor, must import.
fn needs_import(file: &str, import_file: &ImportFile, scope: Scope) -> Confidence {
    let sure = |ours| if ours { Confidence::Certain } else { Confidence::None };
    if is_aseprite(file) && scope == Scope::TextSheets {
        // The editor imports these, but never tries again by itself once a first import has failed.
        sure(import_file.is_ours() && import_file.has_failed())
    } else if import_file.exists {
        sure(import_file.is_ours())
    } else if is_claimed_text(file) {
        // Left to the editor, which knows whether another addon has an importer for it.
        sure(scope == Scope::AllSheets)
    } else {
        let bytes = EngineFiles::around(file).read(file, limits::TEXT_BYTES);
        bytes.map_or(Confidence::None, |bytes| throng_sheets::detect(&bytes))
    }
}

/// Changes when the file does. The engine's own times are whole seconds, which would miss a quick second save.
fn stamp(path: &str) -> String {
    let Ok(metadata) = files::on_disk(path).metadata() else { return "missing".to_owned() };
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    format!("{} {}", modified.as_nanos(), metadata.len())
}

/// The project's files that could be sheets, in the folders that the editor looks at.
fn candidates() -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut followed = FxHashSet::default();
    let mut folders = vec![(PROJECT.to_owned(), files::on_disk(PROJECT))];
    followed.extend(folders[0].1.canonicalize());
    while let Some((folder, on_disk)) = folders.pop() {
        for entry in on_disk.read_dir().into_iter().flatten().flatten() {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
            if name.starts_with('.') {
                continue;
            }
            if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
                let path = entry.path();
                let ignored = [".gdignore", "project.godot"].iter().any(|mark| path.join(mark).exists());
                if !ignored && (kind.is_dir() || path.canonicalize().is_ok_and(|real| followed.insert(real))) {
                    folders.push((format!("{folder}{name}/"), path));
                }
            } else if is_aseprite(&name) || is_claimed_text(&name) || has_extension(&name, &["json", "xml"]) {
                found.insert(format!("{folder}{name}"));
            }
        }
    }
    found
}
