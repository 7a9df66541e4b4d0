//! `cargo xtask bench`.

mod chart;
mod table;
mod vectors;

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

pub use self::table::Row;
use crate::cargo::{self, Profile};
use crate::cases::{self, Case};
use crate::display::Renderer;
use crate::engine::Godot;
use crate::runner::{Program, Runner};
use crate::stage::{self, Stage};
use crate::tally::Tally;
use crate::{files, process};

const TIME_LIMIT: Duration = Duration::from_secs(900);

#[derive(clap::Args)]
pub struct Options {
    /// Run the benchmarks whose "cases/file.gd::method" contains any of these. "vectors" names the one outside Godot
    filters: Vec<String>,
    /// Run the rendered benchmarks on this renderer only
    #[arg(long, short)]
    renderer: Option<Renderer>,
    /// Use the editor binary and the checked dev build: they report script errors, and their figures mean nothing
    #[arg(long)]
    checked: bool,
    /// Export the benchmarks and stop, so that a later run with the same --stage starts at once
    #[arg(long, requires = "stage")]
    prepare: bool,
    #[command(flatten)]
    staging: stage::Options,
}

pub fn run(options: &Options) -> Result<()> {
    let mut tally = Tally::default();
    let (mut rows, engine) = in_godot(options, &mut tally)?;
    if options.prepare {
        return Ok(());
    }
    let everything = options.filters.is_empty() && !options.checked && !options.staging.no_build;
    if everything || options.filters.iter().any(|filter| filter == vectors::NAME) {
        rows.push(vectors::measure()?);
    }
    let report = format!("{}\n{engine}{}\n", table::markdown(&rows), processor());
    print!("\n{report}");
    if tally.has_failures() || rows.is_empty() {
        tally.finish();
    }
    if everything {
        files::write(&files::target("bench.md"), report)?;
        if let Some(svg) = chart::draw(&rows, &processor()) {
            files::write(&files::repo("docs/images/speed.svg"), svg)?;
        }
    }
    Ok(())
}

/// The rows of the benchmarks that run in the engine, and which engine that was.
fn in_godot(options: &Options, tally: &mut Tally) -> Result<(Vec<Row>, String)> {
    let cases = cases::find(&files::repo("bench"), "cases", "bench_", &options.filters)?;
    if cases.is_empty() {
        return Ok(Default::default());
    }
    let godot = Godot::find()?;
    let profile = if options.checked { Profile::Dev } else { Profile::Release };
    let sources = stage::sources("bench", &cargo::library(profile, options.staging.no_build)?, &cases)?;
    let stage = Stage::new(&godot, &options.staging, "bench", sources)?;
    let (program, binary, faults) = if options.checked {
        (Program::Game, "editor binary, checked dev build", stage.import()?)
    } else if let Err(error) = godot.release_template() {
        eprintln!("{error:#}");
        (Program::Game, "editor binary, which slows GDScript", stage.import()?)
    } else {
        (Program::Exported, "release template", stage.export()?)
    };
    tally.staging_faults("bench", faults, !options.filters.is_empty());
    if options.prepare {
        return Ok(Default::default());
    }

    let mut rows = Vec::new();
    for file in cases.chunk_by(|a, b| a.file == b.file) {
        for renderer in renderers(&file[0], options)? {
            let group = renderer.map_or("no window".to_owned(), |renderer| renderer.to_string());
            let runner = Runner { stage: &stage, program, renderer, time_limit: TIME_LIMIT };
            // Until its shader cache is filled, Mesa's software OpenGL can take milliseconds over each draw call.
            if matches!(renderer, Some(Renderer::GlCompatibility)) {
                runner.run(&file[..1], &mut drop)?;
            }
            runner.run(file, &mut |mut outcome| {
                if outcome.rows.is_empty() && outcome.failures.is_empty() {
                    outcome.failures.push("it reports nothing".to_owned());
                }
                tally.record(&group, &outcome);
                if outcome.failures.is_empty() {
                    rows.extend(outcome.rows.into_iter().map(|row| row.on(renderer)));
                }
            })?;
        }
    }
    Ok((rows, format!("Godot {} ({binary}), ", godot.version)))
}

fn renderers(case: &Case, options: &Options) -> Result<Vec<Option<Renderer>>> {
    let source = files::read(&files::repo("bench").join(&case.file))?;
    let rendered = source.lines().any(|line| line.starts_with("const RENDERED") && line.ends_with("true"));
    Ok(if rendered { Renderer::each(options.renderer).into_iter().map(Some).collect() } else { vec![None] })
}

fn processor() -> String {
    let name = match std::env::consts::OS {
        "windows" => std::env::var("PROCESSOR_IDENTIFIER").ok(),
        "macos" => process::read(Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"])).ok(),
        _ => std::fs::read_to_string("/proc/cpuinfo").ok().and_then(|info| {
            Some(info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.trim().to_owned())
        }),
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {threads} threads", name.as_deref().unwrap_or(std::env::consts::ARCH))
}
