//! `cargo xtask build` and `cargo xtask package`.

pub mod cross;
mod inspect;
mod licences;
mod portable;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::archive;
use crate::cargo::{self, Profile};
use crate::files::{self, ADDON};
use crate::platform::Platform;

#[derive(clap::Args)]
pub struct BuildOptions {
    /// Build libraries to give to others, for these platforms. Default: one for this machine
    #[arg(long, short, value_delimiter = ',')]
    platform: Vec<Platform>,
}

#[derive(clap::Args)]
pub struct Options {
    /// The platforms to build for
    #[arg(long, short, value_delimiter = ',', default_value = "linux,linux-arm64,windows,macos,web")]
    platform: Vec<Platform>,
    /// Build nothing, and pack all the libraries that `build --platform` has left in addons/throng/bin
    #[arg(long, conflicts_with = "platform")]
    prebuilt: bool,
}

pub fn build(options: &BuildOptions) -> Result<()> {
    if options.platform.is_empty() {
        files::copy(&cargo::library(Profile::Release, false)?, &files::repo(Platform::host()?.library_path()))?;
    }
    for (platform, library) in libraries(&options.platform)? {
        files::copy(&library, &files::repo(platform.library_path()))?;
    }
    println!("Copy {} into your project's addons folder.", files::repo(ADDON).display());
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    let libraries = if options.prebuilt {
        let all = Platform::value_variants().iter().map(|&platform| (platform, files::repo(platform.library_path())));
        all.filter(|(_, library)| library.exists()).collect()
    } else {
        libraries(&options.platform)?
    };
    let zip = files::target(format!("package/throng-{}.zip", env!("CARGO_PKG_VERSION")));
    write(&libraries, &zip)?;
    println!("{}", zip.display());
    Ok(())
}

fn libraries(platforms: &[Platform]) -> Result<Vec<(Platform, PathBuf)>> {
    platforms.iter().map(|&platform| Ok((platform, library(platform, false)?))).collect()
}

/// A platform's library: up to date, or with `no_build` the last one built.
pub fn library(platform: Platform, no_build: bool) -> Result<PathBuf> {
    let library = files::target("package").join(platform.library_path());
    if !no_build {
        files::copy(&portable::build(platform).with_context(|| format!("cannot build for {platform:?}"))?, &library)?;
    }
    inspect::check(platform, &library)?;
    Ok(library)
}

/// Writes the zip. All of it lies under `addons/throng`, so it is unpacked at a project's root.
pub fn write(libraries: &[(Platform, PathBuf)], zip: &Path) -> Result<()> {
    ensure!(!libraries.is_empty(), "there is no library to pack; run `cargo xtask build --platform NAME`");
    let platforms: Vec<_> = libraries.iter().map(|&(platform, _)| platform).collect();
    let mut sources = files::addon();
    sources.insert(format!("{ADDON}/LICENSE"), files::repo("LICENSE"));
    for (platform, library) in libraries {
        inspect::check(*platform, library)?;
        sources.insert(platform.library_path(), library.clone());
    }
    let mut contents = BTreeMap::new();
    for (name, path) in sources {
        contents.insert(name, fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?);
    }
    let manifest = format!("{ADDON}/throng.gdextension");
    contents.insert(manifest.clone(), only_for(&platforms, &files::read(&files::repo(&manifest))?).into());
    for (name, text) in licences::collect(&platforms)? {
        contents.insert(format!("{ADDON}/licenses/{name}"), text.into());
    }
    archive::zip(&contents, zip)
}

/// Drops the entries of absent libraries, so that Godot says "no library for this platform" and not "file not found".
fn only_for(platforms: &[Platform], manifest: &str) -> String {
    let is_packed = |line: &str| platforms.iter().any(|platform| line.contains(&platform.library_path()));
    manifest.split_inclusive('\n').filter(|line| !line.contains("/bin/") || is_packed(line)).collect()
}
