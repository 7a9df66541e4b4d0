//! `cargo xtask lint`.

mod imports;
mod interface;
mod versions;

use std::process::Command;

use anyhow::{Context, Result};

use crate::cargo::{self, Profile};
use crate::engine::Godot;
use crate::stage::{self, Stage};
use crate::tally::Tally;
use crate::{files, output, process};

/// Addons are exempt from warnings by default: through the second setting up to Godot 4.5, and the third since.
const STRICT_TYPES: &str = "[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={}
";

#[derive(clap::Args)]
pub struct Options {
    /// Check only the GDScript
    #[arg(long)]
    gdscript: bool,
    /// Check only that the Rust folders import one way
    #[arg(long, conflicts_with = "gdscript")]
    imports: bool,
    /// Check only that Godot 4.4 to 4.7 have all that the addon asks for by name
    #[arg(long, conflicts_with_all = ["gdscript", "imports"])]
    versions: bool,
    #[command(flatten)]
    staging: stage::Options,
}

pub fn run(options: &Options) -> Result<()> {
    let mut tally = Tally::default();
    if options.gdscript {
        gdscript(&options.staging, &mut tally);
    } else if options.imports {
        tally.check("lint", "imports", imports::check);
    } else if options.versions {
        tally.check("lint", "Godot 4.4 to 4.7", versions::check);
    } else {
        all(&options.staging, &mut tally);
    }
    tally.finish()
}

pub fn all(staging: &stage::Options, tally: &mut Tally) {
    tally.check("lint", "rustfmt", || process::run(&mut cargo::command(&["fmt", "--all", "--check"])));
    tally.check("lint", "clippy", || {
        process::run(&mut cargo::command(&["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))
    });
    tally.check("lint", "imports", imports::check);
    tally.check("lint", "Godot 4.4 to 4.7", versions::check);
    gdscript(staging, tally);
}

fn gdscript(staging: &stage::Options, tally: &mut Tally) {
    tally.check("lint", "gdlint", || {
        let gdlint = which::which("gdlint").context("gdlint is missing; run `pip install gdtoolkit`")?;
        process::run(
            Command::new(gdlint).args(["addons", "bench", "godot_project", "tests"]).current_dir(files::repo("")),
        )
    });
    tally.check("lint", "GDScript types", || check_types(staging));
}

/// Compiles the scripts of the addon and the demo, with untyped declarations as errors.
fn check_types(staging: &stage::Options) -> Result<()> {
    let godot = Godot::find()?;
    let mut sources = stage::sources("godot_project", &cargo::library(Profile::Dev, staging.no_build)?, &[])?;
    sources.insert("type_check.gd".into(), files::repo("tests/harness/type_check.gd"));
    let stage = Stage::new(&godot, staging, "types", sources)?;
    stage.import()?;
    files::write(&stage.project().join("override.cfg"), STRICT_TYPES)?;
    let mut command = stage.command();
    command.args(["--headless", "--script", "res://type_check.gd"]);
    output::collect_clean(command).map(drop)
}
