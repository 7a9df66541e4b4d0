//! Imports sheets in the editor, with nothing to enable.
//!
//! The editor gives an importer every file of an extension, so ours claims only those that are always sheets.
//! JSON and XML sheets are found by their content and given an `.import` file each, which is all that loading,
//! exporting and the Import dock need. This plugin keeps those files up to date.
//!
//! The importer itself is a script, because the editor calls importers from other threads, where no Rust may run.

mod import;
mod watcher;

use godot::classes::{EditorFileSystem, EditorImportPlugin, EditorInterface, EditorPlugin, GDScript, IEditorPlugin};
use godot::global::Error as Code;
use godot::prelude::*;

use self::watcher::{Scope, SheetWatcher};
use super::import_file::ImportFile;

const IMPORTER_SCRIPT: &str = "res://addons/throng/import/sheet_importer.gd";
const SIGNALS: [(&str, &str); 3] = [
    ("filesystem_changed", "_on_filesystem_changed"),
    ("sources_changed", "_on_sources_changed"),
    ("resources_reimported", "_on_resources_reimported"),
];

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct ThrongSheetsPlugin {
    importer: Option<Gd<EditorImportPlugin>>,
    /// Taken out while in use, because reloading a sheet runs signal handlers, which may call back into this plugin.
    watcher: Option<SheetWatcher>,
    /// Sheets whose entry in the editor's file list may be out of date.
    pending_update: Vec<String>,
    base: Base<EditorPlugin>,
}

fn file_system() -> Option<Gd<EditorFileSystem>> {
    EditorInterface::singleton().get_resource_filesystem()
}

#[godot_api]
impl IEditorPlugin for ThrongSheetsPlugin {
    fn enter_tree(&mut self) {
        let script = try_load::<GDScript>(IMPORTER_SCRIPT).ok();
        let import = self.base().callable("_import_sheet").to_variant();
        let importer = script.and_then(|mut script| script.try_instantiate(&[import]).ok()?.try_to().ok());
        let (Some(mut importer), Some(mut files)): (Option<Gd<EditorImportPlugin>>, _) = (importer, file_system())
        else {
            godot_error!("Throng cannot import sprite sheets without {IMPORTER_SCRIPT}. Install the addon again.");
            return;
        };
        self.base_mut().add_import_plugin(&importer);
        for (signal, method) in SIGNALS {
            files.connect(signal, &self.base().callable(method));
        }
        // Now, and not after the first scan: by then the editor has opened scenes, or exported the game.
        let mut watcher = SheetWatcher::open(importer.call("_get_default_options", &[]).try_to().unwrap_or_default());
        // When the editor first meets the extension, its scan is already under way, without our importer.
        let scope = if files.is_processing() { Scope::AllSheets } else { Scope::TextSheets };
        self.pending_update = watcher.scan(scope);
        self.watcher = Some(watcher);
        self.importer = Some(importer);
    }

    fn exit_tree(&mut self) {
        self.watcher = None;
        let (Some(importer), Some(mut files)) = (self.importer.take(), file_system()) else { return };
        self.base_mut().remove_import_plugin(&importer);
        for (signal, method) in SIGNALS {
            files.disconnect(signal, &self.base().callable(method));
        }
    }
}

#[godot_api]
impl ThrongSheetsPlugin {
    #[func(gd_self)]
    fn _on_filesystem_changed(mut this: Gd<Self>) {
        let Some(mut files) = file_system().filter(|files| !files.is_scanning()) else { return };
        let Some(mut watcher) = this.bind_mut().watcher.take() else { return };
        let mut sheets = std::mem::take(&mut this.bind_mut().pending_update);
        sheets.extend(watcher.scan(Scope::TextSheets));
        for sheet in &sheets {
            files.update_file(sheet);
        }
        this.bind_mut().watcher = Some(watcher);
    }

    #[func(gd_self)]
    fn _on_sources_changed(this: Gd<Self>, _any: bool) {
        Self::_on_filesystem_changed(this);
    }

    #[func(gd_self)]
    fn _on_resources_reimported(this: Gd<Self>, paths: PackedStringArray) {
        // An export from the command line starts right after this signal, and needs the sheets in the file list.
        let pending_update = this.bind().pending_update.clone();
        if let Some(mut files) = file_system() {
            for sheet in &pending_update {
                files.update_file(sheet);
            }
        }
        for path in paths.as_slice().iter().map(GString::to_string) {
            if import::is_loaded(&path) && ImportFile::read(&path).is_ours() {
                import::reload(&path);
            }
        }
    }

    /// The editor's own imports: of Aseprite files, and from the Import dock.
    #[func(gd_self)]
    fn _import_sheet(mut this: Gd<Self>, sheet: GString, imported: GString, params: VarDictionary) -> Code {
        let (sheet, imported) = (sheet.to_string(), imported.to_string());
        let watcher = this.bind_mut().watcher.take();
        let (result, _) = import::save(&sheet, &imported, &params);
        let error = result.err().map(|error| import::report(&error, &imported));
        let code = if error.is_none() || import::exists(&imported) { Code::OK } else { Code::ERR_FILE_CORRUPT };
        if let Some(mut watcher) = watcher {
            watcher.note_reported(&sheet, error);
            this.bind_mut().watcher = Some(watcher);
        }
        code
    }
}
