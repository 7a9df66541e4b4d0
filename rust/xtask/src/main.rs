//! `cargo xtask`: builds, tests, benchmarks and packages Throng.

mod archive;
mod bench;
mod cargo;
mod cases;
mod demo;
mod display;
mod engine;
mod fetch;
mod files;
mod lint;
mod output;
mod package;
mod platform;
mod process;
mod runner;
mod stage;
mod tally;
mod test;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, tests, benchmarks and packages Throng")]
enum Task {
    /// Opens the demo. With no display, saves a screenshot of it and prints its figures
    Demo(demo::Options),
    /// Runs the Rust tests and the tests inside Godot
    Test(test::Options),
    /// Runs rustfmt, clippy, gdlint and the GDScript type check
    Lint(lint::Options),
    /// Leaves a release build in addons/throng, ready to copy
    Build(package::BuildOptions),
    /// Makes the zip that users install
    Package(package::Options),
    /// Runs the benchmarks and prints their table
    Bench(bench::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo(options) => demo::run(&options),
        Task::Test(options) => test::run(&options),
        Task::Lint(options) => lint::run(&options),
        Task::Build(options) => package::build(&options),
        Task::Package(options) => package::run(&options),
        Task::Bench(options) => bench::run(&options),
    }
}
