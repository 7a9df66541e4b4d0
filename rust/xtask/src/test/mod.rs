//! `cargo xtask test`.

mod emulated;
mod export;
mod faults;
mod rust;
mod web;
mod windows;

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::cargo::{self, Profile};
use crate::cases::{self, Case};
use crate::display::Renderer;
use crate::engine::Godot;
use crate::runner::{Program, Runner};
use crate::stage::{self, Stage};
use crate::tally::Tally;
use crate::{files, lint};

const TIME_LIMIT: Duration = Duration::from_secs(180);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Suite {
    /// The Rust crates' own tests, and the core's again without threads
    Rust,
    /// tests/behaviour, with no window, on the checked build
    Behaviour,
    /// tests/pixels, on each renderer
    Pixels,
    /// tests/editor, inside the editor
    Editor,
    /// That the test runner notices each kind of fault
    Runner,
    /// tests/behaviour, in a release export with the release library
    Release,
    /// From the package to an exported game, outside the checkout
    Export,
    /// That the Windows library builds, and loads under Wine. It runs only when named
    Windows,
    /// The core's tests and tests/behaviour on Linux for Arm, under qemu. It runs only when named
    Arm,
    /// The recorded battles on an x86-64 without AVX2, under qemu. It runs only when named
    NoAvx2,
    /// The core's tests as WebAssembly, under Node. It runs only when named
    Web,
    /// The demo in headless Chromium. It runs only when named
    Browser,
}

#[derive(clap::Args)]
pub struct Options {
    /// Run the tests whose "folder/file.gd::method" contains any of these
    filters: Vec<String>,
    /// The suites to run. Default: all for this machine, or with a filter those that need no release build
    #[arg(long, short, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// Run the pixel tests on this renderer only
    #[arg(long, short)]
    renderer: Option<Renderer>,
    /// Run the lints too
    #[arg(long)]
    lint: bool,
    #[command(flatten)]
    staging: stage::Options,
}

impl Options {
    fn runs(&self, suite: Suite) -> bool {
        match suite {
            _ if !self.suite.is_empty() => self.suite.contains(&suite),
            Suite::Rust => !self.staging.no_build,
            Suite::Behaviour | Suite::Pixels | Suite::Editor => true,
            Suite::Runner | Suite::Release | Suite::Export => self.filters.is_empty(),
            Suite::Windows | Suite::Arm | Suite::NoAvx2 | Suite::Web | Suite::Browser => false,
        }
    }

    fn cases(&self, suite: Suite, folder: &str) -> Result<Vec<Case>> {
        if self.runs(suite) {
            cases::find(&files::repo("tests"), folder, "test_", &self.filters)
        } else {
            Ok(Vec::new())
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let mut tally = Tally::default();
    if options.runs(Suite::Rust) {
        tally.attempt("rust", |tally| rust::run(&options.filters, tally));
    }
    tally.attempt("checked build", |tally| on_checked_build(options, tally));
    if options.runs(Suite::Runner) {
        tally.attempt("runner", |tally| faults::run(&find_godot()?, &options.staging, tally));
    }
    tally.attempt("release", |tally| in_release_export(options, tally));
    if options.runs(Suite::Export) {
        tally.attempt("export", |tally| export::run(options.staging.no_build, options.renderer, tally));
    }
    if options.runs(Suite::Windows) {
        tally.check("windows", "the library loads under Wine", windows::load_under_wine);
    }
    if options.runs(Suite::Arm) {
        tally.attempt("arm", |tally| emulated::on_arm(options, tally));
    }
    if options.runs(Suite::NoAvx2) {
        tally.attempt("no-avx2", |tally| emulated::without_avx2(options, tally));
    }
    if options.runs(Suite::Web) {
        tally.attempt("web", |tally| web::core_under_node(&options.filters, tally));
    }
    if options.runs(Suite::Browser) {
        tally.check("browser", "each scene of the demo plays", || web::demo_in_chromium(options));
    }
    if options.lint {
        lint::all(&options.staging, &mut tally);
    }
    tally.finish()
}

fn find_godot() -> Result<Godot> {
    let godot = Godot::find()?;
    ensure!(godot.runs_tests(), "this suite needs Godot 4.5 or later, and this is {}", godot.version);
    Ok(godot)
}

fn on_checked_build(options: &Options, tally: &mut Tally) -> Result<()> {
    let behaviour = options.cases(Suite::Behaviour, "behaviour")?;
    let pixels = options.cases(Suite::Pixels, "pixels")?;
    let editor = options.cases(Suite::Editor, "editor")?;
    let all = [&behaviour[..], &pixels, &editor].concat();
    if all.is_empty() {
        return Ok(());
    }
    let godot = find_godot()?;
    let library = cargo::library(Profile::Dev, options.staging.no_build)?;
    let stage = Stage::new(&godot, &options.staging, "tests", stage::sources("tests", &library, &all)?)?;
    tally.staging_faults("checked build", stage.import()?, !options.filters.is_empty());
    let mut run = |group: &str, program, renderer, cases: &[Case]| {
        let runner = Runner { stage: &stage, program, renderer, time_limit: TIME_LIMIT };
        runner.run(cases, &mut |outcome| tally.record(group, &outcome))
    };
    run("no window", Program::Game, None, &behaviour)?;
    for renderer in Renderer::each(options.renderer) {
        run(&renderer.to_string(), Program::Game, Some(renderer), &pixels)?;
    }
    run("editor", Program::Editor, Some(Renderer::GlCompatibility), &editor)
}

fn in_release_export(options: &Options, tally: &mut Tally) -> Result<()> {
    let cases = options.cases(Suite::Release, "behaviour")?;
    if cases.is_empty() {
        return Ok(());
    }
    let godot = find_godot()?;
    let library = cargo::library(Profile::Release, options.staging.no_build)?;
    let stage = Stage::new(&godot, &options.staging, "release", stage::sources("tests", &library, &cases)?)?;
    tally.staging_faults("release", stage.export()?, !options.filters.is_empty());
    let runner = Runner { stage: &stage, program: Program::Exported, renderer: None, time_limit: TIME_LIMIT };
    runner.run(&cases, &mut |outcome| tally.record("release", &outcome))
}
