//! Imports sheets in the editor, with nothing to enable.
//!
//! The editor gives an importer every file of an extension, so ours claims only `.aseprite` and `.ase`. JSON and XML
//! sheets are found by their content and given an `.import` file each, which is all that loading, exporting and the
//! Import dock need. Keeping those up to date falls to this plugin.
//!
//! The importer itself is a script, because the editor calls importers from other threads, where no Rust may run.

mod import;
mod watch;

use godot::classes::{EditorFileSystem, EditorImportPlugin, EditorInterface, EditorPlugin, GDScript, IEditorPlugin};
use godot::global::Error as Code;
use godot::prelude::*;

use self::watch::{Scope, Watch};
use super::sidecar::Sidecar;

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
    /// Taken out while in use, as reloading a sheet runs other people's code.
    watch: Option<Watch>,
    /// Sheets whose entry in the editor's file list may be out of date.
    unlisted: Vec<String>,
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
        let mut watch = Watch::open(importer.call("_get_default_options", &[]).try_to().unwrap_or_default());
        // When the editor first meets the extension, its scan is already under way, without our importer.
        let scope = if files.is_processing() { Scope::AsepriteToo } else { Scope::Usual };
        self.unlisted = watch.sweep(scope);
        (self.watch, self.importer) = (Some(watch), Some(importer));
    }

    fn exit_tree(&mut self) {
        self.watch = None;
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
        let Some(mut watch) = this.bind_mut().watch.take() else { return };
        let mut sheets = std::mem::take(&mut this.bind_mut().unlisted);
        sheets.extend(watch.sweep(Scope::Usual));
        for sheet in &sheets {
            files.update_file(sheet);
        }
        this.bind_mut().watch = Some(watch);
    }

    #[func(gd_self)]
    fn _on_sources_changed(this: Gd<Self>, _any: bool) {
        Self::_on_filesystem_changed(this);
    }

    #[func(gd_self)]
    fn _on_resources_reimported(this: Gd<Self>, paths: PackedStringArray) {
        // The last chance to list them before an export from the command line starts.
        let unlisted = this.bind().unlisted.clone();
        if let Some(mut files) = file_system() {
            unlisted.iter().for_each(|sheet| files.update_file(sheet));
        }
        for path in paths.as_slice().iter().map(GString::to_string) {
            if import::is_loaded(&path) && Sidecar::read(&path).is_ours() {
                import::reload(&path);
            }
        }
    }

    /// The editor's own imports: of Aseprite files, and from the Import dock.
    #[func(gd_self)]
    fn _import_sheet(mut this: Gd<Self>, sheet: GString, imported: GString, params: VarDictionary) -> Code {
        let (sheet, imported) = (sheet.to_string(), imported.to_string());
        let watch = this.bind_mut().watch.take();
        let (result, _) = import::save(&sheet, &imported, &params);
        let error = result.err().map(|error| import::report(&error, &imported));
        let code = if error.is_none() || import::exists(&imported) { Code::OK } else { Code::ERR_FILE_CORRUPT };
        if let Some(mut watch) = watch {
            watch.note_reported(&sheet, error);
            this.bind_mut().watch = Some(watch);
        }
        code
    }
}
