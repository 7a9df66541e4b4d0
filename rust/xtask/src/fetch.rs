//! Downloads Godot and its export templates into the user's cache.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::files::{self, Scratch};
use crate::{archive, process};

const VERSION: &str = "4.6.3";

fn cache() -> PathBuf {
    let chosen = env::var_os("XDG_CACHE_HOME").or(env::var_os("LOCALAPPDATA"));
    chosen.map_or_else(|| files::home().join(".cache"), PathBuf::from)
}

/// The editor: the official release, or Debian's where that cannot be reached. Either is fetched only once.
pub fn editor() -> Result<PathBuf> {
    let debian = || process::read(Command::new("bash").arg(files::repo("tools/get-godot"))).map(PathBuf::from);
    if cache().join("godot-debian/ready").exists() {
        return debian();
    }
    official_editor().or_else(|error| {
        if !Path::new("/etc/debian_version").exists() {
            return Err(error.context("cannot fetch Godot; install it and set GODOT to its path"));
        }
        eprintln!("The official release cannot be reached, so Debian's packages are used.");
        debian().context("cannot fetch Godot; install it and set GODOT to its path")
    })
}

fn official_editor() -> Result<PathBuf> {
    let (build, program) = match (OS, ARCH) {
        ("windows", _) => ("win64.exe", format!("Godot_v{VERSION}-stable_win64.exe")),
        ("macos", _) => ("macos.universal", "Godot.app/Contents/MacOS/Godot".to_owned()),
        (_, "aarch64") => ("linux.arm64", format!("Godot_v{VERSION}-stable_linux.arm64")),
        _ => ("linux.x86_64", format!("Godot_v{VERSION}-stable_linux.x86_64")),
    };
    Ok(download(VERSION, &format!("{build}.zip"))?.join(program))
}

/// The folder of official export templates for a version such as `4.6.3`.
pub fn templates(version: &str) -> Result<PathBuf> {
    Ok(download(version, "export_templates.tpz")?.join("templates"))
}

fn download(version: &str, asset: &str) -> Result<PathBuf> {
    let name = format!("Godot_v{version}-stable_{asset}");
    let folder = cache().join("godot-official").join(&name);
    if !folder.exists() {
        eprintln!("Fetching {name}");
        let scratch = Scratch::new(&cache().join("godot-official"), "partial")?;
        let (zip, unpacked) = (scratch.0.join("download.zip"), scratch.0.join("unpacked"));
        let url = format!("https://github.com/godotengine/godot/releases/download/{version}-stable/{name}");
        let flags = ["--fail", "--location", "--progress-bar", "--connect-timeout", "15", "--output"];
        process::run(Command::new("curl").args(flags).arg(&zip).arg(url))?;
        archive::unzip(&zip, &unpacked)?;
        fs::rename(unpacked, &folder)?;
    }
    Ok(folder)
}
