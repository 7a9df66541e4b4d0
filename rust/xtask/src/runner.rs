//! Runs cases in Godot, through the harness's `plan.gd`, and judges each by its events and by what was printed.

use std::mem;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::bench::Row;
use crate::cases::Case;
use crate::display::{Display, Renderer};
use crate::process::Watched;
use crate::stage::Stage;
use crate::tally::Outcome;
use crate::{engine, files, output};

const START_OR_EXIT_LIMIT: Duration = Duration::from_secs(300);

/// How much longer a case may take under an emulator.
const EMULATED_SLOWDOWN: u32 = 10;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Begin,
    TimeLimit {
        seconds: f32,
    },
    Skip {
        reason: String,
    },
    Row(Row),
    End {
        #[serde(default)]
        failures: Vec<String>,
        /// The harness has already told the expected errors from the others.
        #[serde(default)]
        judged_errors: bool,
    },
}

/// Which program runs the cases.
#[derive(Clone, Copy)]
pub enum Program<'a> {
    /// The editor binary, running the project as a game.
    Game,
    Editor,
    Exported,
    /// The exported game, started through this command.
    Emulated(&'a [String]),
}

pub struct Runner<'a> {
    pub stage: &'a Stage<'a>,
    pub program: Program<'a>,
    /// `None` runs with no window.
    pub renderer: Option<Renderer>,
    /// For each case.
    pub time_limit: Duration,
}

impl Runner<'_> {
    /// Runs the cases in one process, and in a new one after a crash or a time-out. `report` gets the outcome of each,
    /// and one more for a process that went wrong outside any case.
    pub fn run(&self, cases: &[Case], report: &mut dyn FnMut(Outcome)) -> Result<()> {
        let mut left = cases;
        while !left.is_empty() {
            let (command, _display) = self.command(left)?;
            let mut progress = Progress { left, report, current: None, lines: Vec::new(), outside: Vec::new() };
            let ending = self.follow(Watched::start(command, START_OR_EXIT_LIMIT)?, &mut progress);
            left = progress.finish(ending.err().map(|error| format!("{error:#}")));
        }
        Ok(())
    }

    fn command(&self, cases: &[Case]) -> Result<(Command, Option<Display>)> {
        let mut command = match self.program {
            Program::Exported => self.stage.exported(&[])?,
            Program::Emulated(launcher) => self.stage.exported(launcher)?,
            Program::Game | Program::Editor => self.stage.command(),
        };
        if let Program::Editor = self.program {
            command.args(engine::EDITOR_WINDOW);
        }
        let plan = self.stage.path("plan.json");
        files::write(&plan, serde_json::to_string(cases)?)?;
        command.env("THRONG_PLAN", plan).env("THRONG_REPO", files::repo(""));
        command.env("THRONG_PICTURES", files::target("pictures")).args(["--fixed-fps", "60", "--disable-vsync"]);
        let display = match self.renderer {
            Some(renderer) => {
                command.env("THRONG_RENDERER", renderer.to_string());
                Some(Display::attach(&mut command, Some(renderer))?)
            }
            None => {
                command.arg("--headless");
                None
            }
        };
        Ok((command, display))
    }

    /// The time that this program gets for a case with that limit.
    fn allowed(&self, limit: Duration) -> Duration {
        if let Program::Emulated(_) = self.program { limit * EMULATED_SLOWDOWN } else { limit }
    }

    fn follow(&self, mut godot: Watched, progress: &mut Progress) -> Result<()> {
        while let Some(line) = godot.next_line()? {
            let Some((_, event)) = line.split_once("@throng ") else {
                progress.lines.push(line);
                continue;
            };
            match (serde_json::from_str(event)?, &mut progress.current) {
                (Event::Begin, _) => {
                    godot.allow(self.allowed(self.time_limit));
                    progress.outside.append(&mut progress.lines);
                    progress.current = progress.left.first().map(|case| (Outcome::new(case.name()), Instant::now()));
                }
                (Event::TimeLimit { seconds }, _) => godot.allow(self.allowed(Duration::try_from_secs_f32(seconds)?)),
                (Event::Skip { reason }, Some((outcome, _))) => outcome.skipped = Some(reason),
                (Event::Row(row), Some((outcome, _))) => outcome.rows.push(row),
                (Event::End { failures, judged_errors }, _) => {
                    godot.allow(START_OR_EXIT_LIMIT);
                    progress.end_case(failures, judged_errors);
                }
                (Event::Skip { .. } | Event::Row(_), None) => progress.lines.push(format!("ERROR: stray {event}")),
            }
        }
        let status = godot.status()?;
        ensure!(status.success(), "Godot crashed ({status})");
        ensure!(progress.left.is_empty(), "Godot quit early");
        Ok(())
    }
}

/// How far one process has come.
struct Progress<'cases, 'report> {
    left: &'cases [Case],
    report: &'report mut dyn FnMut(Outcome),
    current: Option<(Outcome, Instant)>,
    /// Printed since the last case began or ended.
    lines: Vec<String>,
    /// Printed while no case ran.
    outside: Vec<String>,
}

impl<'cases> Progress<'cases, '_> {
    fn end_case(&mut self, mut failures: Vec<String>, judged_errors: bool) {
        let Some((outcome, began)) = self.current.take() else { return };
        let lines = mem::take(&mut self.lines);
        if !judged_errors {
            failures.extend(output::faults(&lines));
        } else if failures.is_empty() {
            // A panic on a worker thread goes straight to the terminal, past the engine's log.
            failures.extend(lines.iter().filter(|line| output::is_panic(line)).cloned());
        }
        self.left = &self.left[1..];
        (self.report)(Outcome { failures, lines, took: began.elapsed(), ..outcome });
    }

    /// Accounts for the end of the process, and gives the cases that another one should run.
    fn finish(mut self, mut trouble: Option<String>) -> &'cases [Case] {
        if self.current.is_some() {
            self.end_case(trouble.take().into_iter().collect(), true);
        } else if !self.left.is_empty() {
            trouble = trouble.map(|trouble| format!("{trouble}, with {} case(s) not run", self.left.len()));
            self.left = &[];
        }
        self.outside.append(&mut self.lines);
        let mut failures = output::faults(&self.outside);
        failures.extend(trouble);
        if !failures.is_empty() {
            (self.report)(Outcome { failures, lines: self.outside, ..Outcome::new("Godot's start and exit") });
        }
        self.left
    }
}
