//! Runs the core's tests as WebAssembly under Node, and the demo in headless Chromium.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::{Options, find_godot, rust};
use crate::cargo::{self, Profile};
use crate::package::cross::{self, Cross};
use crate::platform::Platform;
use crate::stage::{self, Stage};
use crate::tally::Tally;
use crate::{files, output, package, process};

const TEST_PROGRAM: [&str; 5] = [
    "-Zpanic-abort-tests",
    "-Clink-arg=-sALLOW_MEMORY_GROWTH",
    "-Clink-arg=-sMAXIMUM_MEMORY=4GB",
    "-Clink-arg=-sSTACK_SIZE=5MB",
    "-Clink-arg=-sNODERAWFS",
];

pub fn core_under_node(filters: &[String], tally: &mut Tally) -> Result<()> {
    let cross = Cross::web()?.with_flags(&TEST_PROGRAM);
    let mut cargo = cross.cargo(&rust::CORE);
    // Its own folder, as other flags would have the library built again.
    cargo.env("CARGO_TARGET_DIR", files::target("web-tests")).env(cross.setting("RUNNER"), "node");
    // A test would otherwise start a process of its own. The flag against that needs `RUSTC_BOOTSTRAP` at run time.
    cargo.env("EMCC_CFLAGS", format!("--pre-js '{}'", files::repo("tests/export/node_environment.js").display()));
    cargo.args(["--no-default-features", "--lib", "--tests", "--", "-Zunstable-options", "--force-run-in-process"]);
    cargo.arg("--color=never").args(filters);
    rust::record("web, throng-core", cargo, tally)
}

pub fn demo_in_chromium(options: &Options) -> Result<()> {
    let godot = find_godot()?;
    let no_build = options.staging.no_build;
    let mut sources = stage::sources("godot_project", &cargo::library(Profile::Release, no_build)?, &[])?;
    sources.insert(Platform::Web.library_path(), package::library(Platform::Web, no_build)?);
    let stage = Stage::new(&godot, &options.staging, "web", sources)?;
    let faults = stage.export_for(Platform::Web, &template()?)?;
    ensure!(faults.is_empty(), "{}", faults.join("\n"));

    let driver = files::target("browser");
    files::copy(&files::repo("tests/export/browse.mjs"), &driver.join("browse.mjs"))?;
    process::run(Command::new("npm").args(["install", "--silent", "playwright-core@1", "--prefix"]).arg(&driver))?;
    std::fs::create_dir_all(files::target("pictures"))?;
    let mut node = Command::new("node");
    node.arg(driver.join("browse.mjs")).arg(stage.path("game")).arg(files::target("pictures"));
    node.arg(which::which(cross::install("chromium", &["chromium"])?)?);
    let lines = output::collect_clean(node)?;
    ensure!(lines.iter().any(|line| line == "Played towers."), "the demo did not play:\n{}", lines.join("\n"));
    Ok(())
}

/// `$GODOT_WEB_TEMPLATE`, else one built from source.
fn template() -> Result<PathBuf> {
    match env::var_os("GODOT_WEB_TEMPLATE") {
        Some(chosen) => Ok(std::path::absolute(Path::new(&chosen))?),
        None => Ok(process::read(&mut Command::new(files::repo("tools/get-web-template")))?.into()),
    }
}
