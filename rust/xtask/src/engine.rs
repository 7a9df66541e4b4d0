//! Finds Godot and its release template, and starts them.

use std::env;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::platform::Platform;
use crate::{fetch, files, output, process};

/// Opens the editor in one window that fills the virtual display, so that a screenshot has its dialogs too.
pub const EDITOR_WINDOW: [&str; 6] = ["--editor", "--single-window", "--resolution", "1600x900", "--position", "0,0"];

pub struct Godot {
    editor: PathBuf,
    /// As `--version` prints it: `4.6.3.stable.official.abcdef`.
    pub version: String,
}

impl Godot {
    /// `$GODOT`, else a recent enough one on the PATH, else a fetched one.
    pub fn find() -> Result<Self> {
        if let Some(chosen) = env::var_os("GODOT").filter(|chosen| !chosen.is_empty()) {
            let editor = which::which(&chosen).with_context(|| format!("GODOT is {chosen:?}, which is no program"))?;
            return Self::at(editor);
        }
        let mut installed = ["godot", "godot4"].into_iter().filter_map(|name| Self::at(which::which(name).ok()?).ok());
        installed.find(Self::runs_tests).map_or_else(|| Self::at(fetch::editor()?), Ok)
    }

    fn at(editor: PathBuf) -> Result<Self> {
        let printed = process::read(Command::new(&editor).arg("--version"))?;
        let godot = Self { editor, version: printed.lines().last().unwrap_or_default().to_owned() };
        ensure!(godot.numbers() >= vec![4, 4], "Throng needs Godot 4.4 or later, and this is {}", godot.version);
        Ok(godot)
    }

    fn numbers(&self) -> Vec<u32> {
        self.version.split('.').map_while(|part| part.parse().ok()).collect()
    }

    /// The test harness listens for errors through `Logger`, which came with Godot 4.5.
    pub fn runs_tests(&self) -> bool {
        self.numbers() >= vec![4, 5]
    }

    /// The editor binary on a project. With no further flag it runs the project as a game.
    pub fn on(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.editor);
        command.arg("--path").arg(project);
        command
    }

    /// An exported game, after the words of `launcher`.
    pub fn game(&self, launcher: &[String], program: &Path) -> Command {
        let words: Vec<&Path> = launcher.iter().map(Path::new).chain([program]).collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command.current_dir(program.parent().unwrap_or(program));
        // What tools/get-godot's own launchers do for the editor.
        let drivers = files::list(&self.beside("../root/usr/share/vulkan/icd.d"));
        if let Some((_, driver)) = drivers.iter().find(|(name, _)| name.starts_with("lvp_icd")) {
            command.env("VK_DRIVER_FILES", driver);
        }
        command
    }

    fn beside(&self, relative: &str) -> PathBuf {
        self.editor.with_file_name(relative)
    }

    /// `$GODOT_TEMPLATE`, else Debian's beside the editor, else the official one: installed, or fetched.
    pub fn release_template(&self) -> Result<PathBuf> {
        if let Some(chosen) = env::var_os("GODOT_TEMPLATE") {
            return Ok(std::path::absolute(chosen)?);
        }
        let (data, file) = match Platform::host()? {
            Platform::Windows => ("AppData/Roaming/Godot", "windows_release_x86_64.exe"),
            Platform::Macos => ("Library/Application Support/Godot", "macos.zip"),
            Platform::LinuxArm64 => (".local/share/godot", "linux_release.arm64"),
            _ => (".local/share/godot", "linux_release.x86_64"),
        };
        let number = self.numbers().iter().map(u32::to_string).collect::<Vec<_>>().join(".");
        let known = [
            self.beside("../root/usr/bin/godot-template-release"),
            self.beside("godot-template-release"),
            files::home().join(format!("{data}/export_templates/{number}.stable/{file}")),
        ];
        known
            .into_iter()
            .find(|path| path.exists())
            .map_or_else(|| Ok(fetch::templates(&number)?.join(file)), Ok)
            .map_err(|error: anyhow::Error| {
                error.context("no release template; install Godot's, or set GODOT_TEMPLATE to one")
            })
    }
}

/// Exports a project with a release template. `editor` comes from [`Godot::on`]. Gives the faults it printed.
pub fn export(
    mut editor: Command,
    project: &Path,
    platform: Platform,
    template: &Path,
    into: &Path,
) -> Result<Vec<String>> {
    let (platform, architecture, file) = match platform {
        Platform::Windows => ("Windows Desktop", "x86_64", "game.exe"),
        Platform::Macos => ("macOS", "universal", "game.app"),
        Platform::Web => ("Web", "wasm32", "game.html"),
        Platform::LinuxArm64 => ("Linux", "arm64", "game"),
        Platform::Linux => ("Linux", "x86_64", "game"),
        Platform::Android | Platform::AndroidX86_64 => bail!("these commands do not export for Android"),
    };
    let template = template.to_string_lossy().replace('\\', "/");
    // A platform ignores the options of the others.
    let preset = format!(
        "[preset.0]\nname=\"Game\"\nplatform=\"{platform}\"\nrunnable=true\nexport_filter=\"all_resources\"\n\
         include_filter=\"*fixtures/*\"\nexclude_filter=\"\"\n\n[preset.0.options]\n\
         custom_template/release=\"{template}\"\nbinary_format/architecture=\"{architecture}\"\n\
         application/modify_resources=false\napplication/bundle_identifier=\"org.example.throng\"\n\
         codesign/entitlements/disable_library_validation=true\n\
         variant/extensions_support=true\nvariant/thread_support=false\n"
    );
    files::write(&project.join("export_presets.cfg"), preset)?;
    std::fs::create_dir_all(into)?;
    editor.args(["--headless", "--export-release", "Game"]).arg(into.join(file));
    Ok(output::faults(&output::collect(editor)?))
}

/// The program that [`export`] left in a folder.
pub fn exported_program(folder: &Path) -> Result<PathBuf> {
    let in_bundle = files::list(&folder.join("game.app/Contents/MacOS")).into_values().next();
    match in_bundle.unwrap_or_else(|| folder.join(format!("game{EXE_SUFFIX}"))) {
        program if program.exists() => Ok(program),
        program => bail!("the export left no {}", program.display()),
    }
}

/// Has Godot load the addon as it starts, rather than when its first scan of the project finds it. An editor with no
/// window that finds any extension that way crashes as it quits: https://github.com/godotengine/godot/issues/111048
pub fn register_extensions(project: &Path) -> Result<()> {
    let manifests = files::list(project).into_keys().filter(|name| name.ends_with(".gdextension"));
    let list: String = manifests.map(|name| format!("res://{name}\n")).collect();
    files::write(&project.join(".godot/extension_list.cfg"), list)
}

/// Keeps a run's `user://` and editor settings in `folder`, away from the person's own and from other runs.
pub fn isolate(mut command: Command, folder: &Path) -> Command {
    command.envs(["XDG_DATA_HOME", "XDG_CONFIG_HOME", "APPDATA"].map(|name| (name, folder)));
    // On macOS, Godot reads none of those.
    command.envs(cfg!(target_os = "macos").then_some(("HOME", folder)));
    command.env("GODOT_SILENCE_ROOT_WARNING", "1");
    command
}
