//! Runs the Rust crates' own tests.

use std::time::Duration;

use anyhow::Result;

use crate::cargo;
use crate::process::Watched;
use crate::tally::{Outcome, Tally};

/// One crate at a time, so that each is tested with just its own features.
const RUNS: [&str; 4] = ["throng-core", "throng-core --no-default-features", "throng-sheets", "xtask"];

pub fn run(filters: &[String], tally: &mut Tally) -> Result<()> {
    for run in RUNS {
        let mut command = cargo::command(&["test", "--no-fail-fast", "--package"]);
        command.args(run.split(' ')).arg("--").args(filters);
        let mut cargo = Watched::start(command, Duration::from_secs(1800))?;
        let mut lines = Vec::new();
        while let Some(line) = cargo.next_line()? {
            match line.strip_prefix("test ").and_then(|line| line.strip_suffix(" ... ok")) {
                Some(name) => tally.record(run, &Outcome::new(name)),
                None => lines.push(line),
            }
        }
        if !cargo.status()?.success() {
            println!("{}", lines.join("\n"));
            let failures = vec!["see the output above".to_owned()];
            tally.record(run, &Outcome { failures, ..Outcome::new("cargo test") });
        }
    }
    Ok(())
}
