//! Finds the faults in what Godot prints.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::process::Watched;

/// What a virtual display or a software driver makes Godot say, whatever the project.
const ABOUT_THE_MACHINE: [&str; 2] = ["Could not set V-Sync mode", "Started the engine as `root`"];

pub fn is_error(line: &str) -> bool {
    let starts = ["ERROR:", "WARNING:", "SCRIPT ERROR:", "SHADER ERROR:", "USER ERROR:", "USER WARNING:"];
    starts.iter().any(|start| line.starts_with(start))
}

pub fn is_panic(line: &str) -> bool {
    line.contains("[panic") || line.contains("panicked at")
}

/// Whether a line is an error, a warning, a leak or a panic.
pub fn is_fault(line: &str) -> bool {
    is_panic(line) || (is_error(line) && !ABOUT_THE_MACHINE.iter().any(|noise| line.contains(noise)))
}

/// The lines that a script printed on purpose: all but errors and their indented stack traces.
pub fn prints(lines: &[String]) -> impl Iterator<Item = &String> {
    let mut in_error = false;
    lines.iter().filter(move |line| {
        in_error = is_error(line) || (in_error && line.starts_with([' ', '\t']));
        !in_error && !line.is_empty()
    })
}

/// The faults among `lines`, each with the line after it if that says where it arose.
pub fn faults(lines: &[String]) -> Vec<String> {
    let place = |index: usize| lines.get(index + 1).map(|next| next.trim()).filter(|next| next.starts_with("at:"));
    let found = lines.iter().enumerate().filter(|(_, line)| is_fault(line));
    found.map(|(index, line)| place(index).map_or(line.clone(), |place| format!("{line} ({place})"))).collect()
}

/// Runs Godot to its end and gives all that it printed. A crash or a time-out is an error.
pub fn collect(command: Command) -> Result<Vec<String>> {
    let mut godot = Watched::start(command, Duration::from_secs(600))?;
    let mut lines = Vec::new();
    let mut read = || {
        while let Some(line) = godot.next_line()? {
            lines.push(line);
        }
        let status = godot.status()?;
        ensure!(status.success(), "stopped with {status}");
        Ok(())
    };
    if let Err(error) = read() {
        bail!("Godot {error}:\n{}", lines[lines.len().saturating_sub(60)..].join("\n"));
    }
    Ok(lines)
}

/// Like [`collect`], but any fault is an error too.
pub fn collect_clean(command: Command) -> Result<Vec<String>> {
    let lines = collect(command)?;
    let faults = faults(&lines);
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(lines)
}
