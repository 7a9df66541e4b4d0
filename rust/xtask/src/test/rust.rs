//! Runs the Rust crates' own tests.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::cargo;
use crate::process::Watched;
use crate::tally::{Outcome, Tally};

/// One crate at a time, so that each is tested with just its own features.
const RUNS: [&str; 4] = ["throng-core", "throng-core --no-default-features", "throng-sheets", "xtask"];

/// Cargo's arguments for the core's tests.
pub const CORE: [&str; 4] = ["test", "--no-fail-fast", "--package", "throng-core"];

pub fn run(filters: &[String], tally: &mut Tally) -> Result<()> {
    for run in RUNS {
        let mut command = cargo::command(&["test", "--no-fail-fast", "--package"]);
        command.args(run.split(' ')).arg("--").args(filters);
        record(run, command, tally)?;
    }
    Ok(())
}

/// Runs a `cargo test`, and counts its results.
pub fn record(group: &str, command: Command, tally: &mut Tally) -> Result<()> {
    let mut cargo = Watched::start(command, Duration::from_secs(3600))?;
    let mut lines = Vec::new();
    while let Some(line) = cargo.next_line()? {
        match line.strip_prefix("test ").and_then(|line| line.strip_suffix(" ... ok")) {
            Some(name) => tally.record(group, &Outcome::new(name)),
            None => lines.push(line),
        }
    }
    if !cargo.status()?.success() {
        println!("{}", lines.join("\n"));
        let failures = vec!["see the output above".to_owned()];
        tally.record(group, &Outcome { failures, ..Outcome::new("cargo test") });
    }
    Ok(())
}
