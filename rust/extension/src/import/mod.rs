//! Sprite sheets as `SpriteFrames`: the `ThrongSheets` class, and the import in the editor.

mod editor;
mod files;
mod frames;
mod grid;
mod import_file;
mod strips;
mod variants;

use godot::classes::resource_loader::CacheMode;
use godot::classes::{DirAccess, FileAccess, ResourceLoader, ResourceUid, SpriteFrames, Texture2D};
use godot::prelude::*;
use throng_sheets::{Error, Options, Result};

use self::files::EngineFiles;
use self::frames::Purpose;
use self::import_file::ImportFile;
use crate::context;
use crate::support::paths::is_in_project;

/// Makes [SpriteFrames] from sprite sheets while the game runs.
///
/// Sheets that lie in the project need no code: the editor imports them, and you drag them onto a `sprite_frames`
/// property. Use this class for mods and other files from outside, and for strips and grids. Call it on the main thread.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct ThrongSheets;

#[godot_api]
impl ThrongSheets {
    /// Reads an Aseprite file, Aseprite or TexturePacker JSON, a `.tpsheet`, Sparrow XML, a libGDX `.atlas` or a folder
    /// of images, from a `res://`, `user://` or absolute path. The format is told by the content, and every call gives
    /// a new resource.
    ///
    /// In a folder, `Idle.png` and `Hit (36x30).png` are strips, and numbered images are frames. A folder in the
    /// project gives frames of the project's own textures.
    ///
    /// A sheet can name images only in its own folder and those below, or anywhere in the project if it lies there. A
    /// sheet that the editor has imported is read with its import options.
    ///
    /// On failure it reports an error and returns `null`; see `get_last_error`.
    #[func]
    fn load_file(path: GString) -> Option<Gd<SpriteFrames>> {
        if path.is_empty() {
            return report("load_file", Err(Error::new("path is empty", "Give the path of a sheet or a folder")));
        }
        report("load_file", load(&full_path(&path)))
    }

    /// Cuts `texture` into cells of `frame_size`. They count from 0, row by row; the first is at `margin`, and
    /// `spacing` lies between them.
    ///
    /// `clips` maps each clip's name to a dictionary with `first` and `count`, or with `cells`, a list of cells in any
    /// order. It may also have `fps` (10 unless given) and `loop` (true unless given):
    ///
    /// ```gdscript
    /// var frames := ThrongSheets.from_grid(texture, Vector2i(16, 16), {
    ///     "move": {"first": 0, "count": 6},
    ///     "death": {"cells": [8, 12, 16], "fps": 5.0, "loop": false},
    /// })
    /// ```
    ///
    /// On failure it reports an error and returns `null`; see `get_last_error`.
    #[func]
    fn from_grid(
        texture: Option<Gd<Texture2D>>,
        frame_size: Vector2i,
        clips: AnyDictionary,
        #[opt(default = Vector2i::ZERO)] margin: Vector2i,
        #[opt(default = Vector2i::ZERO)] spacing: Vector2i,
    ) -> Option<Gd<SpriteFrames>> {
        report("from_grid", grid::cut(texture, frame_size, &clips, margin, spacing))
    }

    /// Makes a looping clip of each texture in `strips`, whose keys are the clips' names. A strip's frames lie in a
    /// row, a column or a grid, and fill it.
    ///
    /// With no `frame_size`, it is read from a key or a file name like `Run (36x30).png`, or else frames are square.
    ///
    /// ```gdscript
    /// var frames := ThrongSheets.from_strips({
    ///     "idle": preload("res://orc/idle.png"),
    ///     "walk": preload("res://orc/walk.png"),
    /// })
    /// ```
    ///
    /// On failure it reports an error and returns `null`; see `get_last_error`.
    #[func]
    fn from_strips(
        strips: AnyDictionary,
        #[opt(default = Vector2i::ZERO)] frame_size: Vector2i,
        #[opt(default = 10.0)] fps: f64,
    ) -> Option<Gd<SpriteFrames>> {
        report("from_strips", strips::cut(&strips, frame_size, fps))
    }

    // For the editor's menu: as `load_file`, as if `folder` held only `images`.
    #[func]
    fn _load_images(folder: GString, images: PackedStringArray) -> Option<Gd<SpriteFrames>> {
        let folder = with_slash(&full_path(&folder));
        let relative = |image: &GString| Some(full_path(image).strip_prefix(&folder)?.to_owned());
        let images: Vec<String> = images.as_slice().iter().filter_map(relative).collect();
        let mut files = EngineFiles::around(&folder);
        let sheet = throng_sheets::open_images(&folder, &images, &mut files, &Options::default());
        report("load_file", sheet.and_then(|sheet| frames::of_sheet(sheet, &folder, Purpose::Play)))
    }

    /// Why the last `load_file`, `from_strips` or `from_grid` failed, with the place and the fix. Empty if it succeeded.
    #[func]
    fn get_last_error() -> GString {
        context::get().last_sheet_error.borrow().as_str().into()
    }
}

fn report(method: &str, result: Result<Gd<SpriteFrames>>) -> Option<Gd<SpriteFrames>> {
    context::get().last_sheet_error.replace(result.as_ref().err().map(Error::to_string).unwrap_or_default());
    result.inspect_err(|error| godot_error!("ThrongSheets.{method}: {error}")).ok()
}

fn full_path(path: &GString) -> String {
    let ids = ResourceUid::singleton();
    let id = ids.text_to_id(path);
    let path = if ids.has_id(id) { ids.get_id_path(id) } else { path.replace("\\", "/").simplify_path() };
    if path.is_relative_path() { format!("res://{path}") } else { path.to_string() }
}

fn with_slash(folder: &str) -> String {
    if folder.ends_with('/') { folder.to_owned() } else { format!("{folder}/") }
}

fn load(path: &str) -> Result<Gd<SpriteFrames>> {
    if DirAccess::dir_exists_absolute(path) {
        let folder = with_slash(path);
        let mut files = EngineFiles::around(&folder);
        let sheet = throng_sheets::open_folder(&folder, &mut files, &Options::default())?;
        return frames::of_sheet(sheet, &folder, Purpose::Play);
    }
    let import_file = is_in_project(path).then(|| ImportFile::read(path)).filter(ImportFile::is_ours);
    let is_resource = [".tres", ".res"].iter().any(|extension| path.to_lowercase().ends_with(extension));
    // An exported game holds the import in place of the sheet.
    if is_resource || (import_file.is_some() && !FileAccess::file_exists(path)) {
        return load_resource(path).map_err(|error| error.in_file(path));
    }
    let options = import_file::options(&import_file.map(|import_file| import_file.params()).unwrap_or_default());
    frames::load(path, &mut EngineFiles::around(path), &options, Purpose::Play)
}

fn load_resource(path: &str) -> Result<Gd<SpriteFrames>> {
    if !is_in_project(path) {
        let problem = "it is a Godot resource from outside the project, and those can run scripts";
        return Err(Error::new(problem, "Use a sprite sheet, or call load() if you trust the file"));
    }
    let mut loader = ResourceLoader::singleton();
    let loaded = loader.exists(path).then(|| loader.load_ex(path).cache_mode(CacheMode::IGNORE).done()).flatten();
    let frames = loaded.and_then(|resource| resource.try_cast().ok());
    frames.ok_or_else(|| Error::new("there is no SpriteFrames at this path", "Check the path"))
}
