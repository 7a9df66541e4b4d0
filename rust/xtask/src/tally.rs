//! Prints and counts results.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bench::Row;
use crate::output;

const MOST_LINES: usize = 60;

/// How one test, benchmark or check went.
#[derive(Default)]
pub struct Outcome {
    pub name: String,
    pub failures: Vec<String>,
    /// Why it could not do all its work.
    pub skipped: Option<String>,
    /// What it printed.
    pub lines: Vec<String>,
    pub rows: Vec<Row>,
    pub took: Duration,
}

impl Outcome {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    skipped: usize,
    failed: Vec<String>,
}

impl Tally {
    pub fn record(&mut self, group: &str, outcome: &Outcome) {
        let title = format!("[{group}] {}", outcome.name);
        let seconds = outcome.took.as_secs_f32();
        let title_and_time = if seconds < 1.0 { title.clone() } else { format!("{title} ({seconds:.0} s)") };
        if !outcome.failures.is_empty() {
            println!("FAIL {title_and_time}");
            outcome.failures.iter().take(MOST_LINES).for_each(|failure| println!("     {failure}"));
            let last = &outcome.lines[outcome.lines.len().saturating_sub(MOST_LINES)..];
            last.iter().for_each(|line| println!("     | {line}"));
            self.failed.push(title);
            return;
        }
        if let Some(reason) = &outcome.skipped {
            println!("skip {title}: {reason}");
            self.skipped += 1;
        } else {
            println!("ok   {title_and_time}");
            self.passed += 1;
        }
        output::prints(&outcome.lines).take(10 * MOST_LINES).for_each(|line| println!("     | {line}"));
    }

    /// Runs one check and records it. Gives what it made, if it passed.
    pub fn check<T>(&mut self, group: &str, name: &str, check: impl FnOnce() -> Result<T>) -> Option<T> {
        let began = Instant::now();
        let result = check();
        let text = result.as_ref().err().map(|error| format!("{error:#}")).unwrap_or_default();
        let failures = text.lines().map(String::from).collect();
        self.record(group, &Outcome { failures, took: began.elapsed(), ..Outcome::new(name) });
        result.ok()
    }

    /// Records a failure if `step` could not be carried out, and nothing otherwise.
    pub fn attempt(&mut self, group: &str, step: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = step(self) {
            self.check(group, "setting up", || Err::<(), _>(error));
        }
    }

    /// Faults from importing or exporting fail a full run. A filtered one shows them, as they may lie in other files.
    pub fn staging_faults(&mut self, group: &str, failures: Vec<String>, filtered: bool) {
        if filtered {
            failures.iter().take(8).for_each(|fault| println!("note [{group}] staging: {fault}"));
        } else if !failures.is_empty() {
            self.record(group, &Outcome { failures, ..Outcome::new("staging") });
        }
    }

    pub fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    pub fn is_green(&self) -> bool {
        self.failed.is_empty() && self.passed + self.skipped > 0
    }

    /// Prints the count as the last line, and exits with an error unless something ran and nothing failed.
    pub fn finish(self) -> ! {
        println!();
        self.failed.iter().for_each(|title| println!("failed: {title}"));
        if self.failed.is_empty() && !self.is_green() {
            println!("Nothing matches.");
        }
        if self.skipped > 0 {
            println!("{} skipped", self.skipped);
        }
        println!("{} passed, {} failed", self.passed, self.failed.len());
        std::process::exit(i32::from(!self.is_green()))
    }
}
