//! Importing one sheet, and showing the result in open scenes.

use godot::classes::resource_loader::CacheMode;
use godot::classes::resource_saver::SaverFlags;
use godot::classes::{FileAccess, ResourceLoader, ResourceSaver, SpriteFrames};
use godot::global::Error as Code;
use godot::prelude::*;
use throng_sheets::{Error, Result};

use crate::frames::{EVENTS, PIVOTS};
use crate::import::files::{self, EngineFiles};
use crate::import::frames::{self, Purpose};
use crate::import::import_file;

/// Imports `sheet` to the file `imported`, which a failure leaves as it was. Also gives the paths that were read.
pub fn save(sheet: &str, imported: &str, params: &VarDictionary) -> (Result<()>, EngineFiles) {
    let mut files = EngineFiles::around(sheet);
    let result = frames::load(sheet, &mut files, &import_file::options(params), Purpose::Import).and_then(|frames| {
        // If the folder cannot be made, saving says so.
        let _ = files::on_disk(imported).parent().map(std::fs::create_dir_all);
        written(ResourceSaver::singleton().save_ex(&frames).path(imported).flags(SaverFlags::COMPRESS).done(), imported)
    });
    (result.map_err(|error| error.in_file(sheet)), files)
}

pub fn written(code: Code, path: &str) -> Result<()> {
    if code == Code::OK {
        return Ok(());
    }
    Err(Error::new(format!("{path} cannot be written"), "Check the folder's permissions and the space on the disk"))
}

pub fn exists(imported: &str) -> bool {
    FileAccess::file_exists(imported)
}

/// Logs the error, and gives its text.
pub fn report(error: &Error, imported: &str) -> String {
    godot_error!("{error}{}", if exists(imported) { " The last good import stays in use." } else { "" });
    error.to_string()
}

pub fn is_loaded(sheet: &str) -> bool {
    ResourceLoader::singleton().has_cached(sheet)
}

/// Brings a loaded sheet up to date. The editor's own reload would keep old metadata and tell no sprite.
pub fn reload(sheet: &str) {
    let mut loader = ResourceLoader::singleton();
    let mut loaded = match loader.get_cached_ref(sheet).map(Gd::try_cast::<SpriteFrames>) {
        None => return,
        Some(Ok(frames)) => frames,
        // It was loaded as JSON before it was known to be a sheet.
        Some(Err(mut other)) => return other.set_path(""),
    };
    let Some(fresh) = loader.load_ex(sheet).cache_mode(CacheMode::IGNORE).done() else { return };
    loaded.set("animations", &fresh.get("animations"));
    for key in [PIVOTS, EVENTS] {
        loaded.set_meta(key, &if fresh.has_meta(key) { fresh.get_meta(key) } else { Variant::nil() });
    }
    loaded.emit_changed();
}
