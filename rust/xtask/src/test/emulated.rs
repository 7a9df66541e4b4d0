//! Runs tests under qemu: on Arm, and on an x86-64 without AVX2.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::{Options, TIME_LIMIT, find_godot, rust};
use crate::cargo::{self, Profile};
use crate::package::cross::Cross;
use crate::platform::Platform;
use crate::runner::{Program, Runner};
use crate::stage::{self, Stage};
use crate::tally::Tally;
use crate::{cases, files, package, process};

fn emulator(file: &str) -> Result<String> {
    Ok(format!("{}/{file}", process::read(&mut Command::new(files::repo("tools/get-emulator")))?))
}

/// The core's tests and the behaviour suite.
pub fn on_arm(options: &Options, tally: &mut Tally) -> Result<()> {
    let launcher = [emulator("qemu-aarch64")?, "-L".into(), emulator("arm64")?];
    if !options.staging.no_build {
        let cross = Cross::linux_arm64()?;
        let mut cargo = cross.cargo(&rust::CORE);
        cargo.env(cross.setting("RUNNER"), launcher.join(" ")).arg("--").args(&options.filters);
        rust::record("arm, throng-core", cargo, tally)?;
    }
    let template = PathBuf::from(emulator("arm64/usr/bin/godot-template-release")?);
    behaviour("arm", (Platform::LinuxArm64, template), &launcher, &options.filters, options, tally)
}

/// The recorded battles, on the oldest processor that Godot supports.
pub fn without_avx2(options: &Options, tally: &mut Tally) -> Result<()> {
    let launcher = [emulator("qemu-x86_64")?, "-cpu".into(), "Nehalem".into()];
    let filters = if options.filters.is_empty() { &["lockstep".to_owned()][..] } else { &options.filters };
    if !options.staging.no_build {
        let mut cargo = cargo::command(&rust::CORE);
        cargo.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER", launcher.join(" ")).arg("--").args(filters);
        rust::record("no-avx2, throng-core", cargo, tally)?;
    }
    behaviour("no-avx2", (Platform::Linux, find_godot()?.release_template()?), &launcher, filters, options, tally)
}

/// Runs behaviour tests in a release export, made with a platform's template.
fn behaviour(
    group: &str,
    (platform, template): (Platform, PathBuf),
    launcher: &[String],
    filters: &[String],
    options: &Options,
    tally: &mut Tally,
) -> Result<()> {
    let cases = cases::find(&files::repo("tests"), "behaviour", "test_", filters)?;
    if cases.is_empty() {
        return Ok(());
    }
    let godot = find_godot()?;
    let mut sources = stage::sources("tests", &cargo::library(Profile::Release, options.staging.no_build)?, &cases)?;
    sources.insert(platform.library_path(), package::library(platform, options.staging.no_build)?);
    let stage = Stage::new(&godot, &options.staging, group, sources)?;
    tally.staging_faults(group, stage.export_for(platform, &template)?, !filters.is_empty());
    let program = Program::Emulated(launcher);
    let runner = Runner { stage: &stage, program, renderer: None, time_limit: TIME_LIMIT };
    runner.run(&cases, &mut |outcome| tally.record(group, &outcome))
}
