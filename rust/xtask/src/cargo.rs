//! Builds the extension for this machine.

use std::env;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{files, process};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// With every safeguard of the `godot` crate.
    Dev,
    Release,
}

pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(args).current_dir(files::repo(""));
    // `cargo run` describes xtask in these. A build script that watches one would be run again, with all above it.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// The extension's library: up to date, or with `no_build` the last one built.
pub fn library(profile: Profile, no_build: bool) -> Result<PathBuf> {
    match profile {
        Profile::Dev => built(&[], "debug", "throng", no_build),
        Profile::Release => built(&["--release"], "release", "throng", no_build),
    }
}

/// The extension that only panics, for the runner's own tests.
pub fn panic_probe(no_build: bool) -> Result<PathBuf> {
    built(&["--example", "panic_probe"], "debug/examples", "panic_probe", no_build)
}

fn built(flags: &[&str], folder: &str, name: &str, no_build: bool) -> Result<PathBuf> {
    if !no_build {
        process::run(command(&["build", "--package", "throng"]).args(flags))?;
    }
    let path = files::target(folder).join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
    ensure!(path.exists(), "{} has not been built; run this once without --no-build", path.display());
    Ok(path)
}
