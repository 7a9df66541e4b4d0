//! Shows that the runner fails on each kind of fault, with the tests in `tests/harness/faults.gd`.

use anyhow::{Result, ensure};

use super::TIME_LIMIT;
use crate::cargo::{self, Profile};
use crate::cases::Case;
use crate::engine::{self, Godot};
use crate::files;
use crate::platform::Platform;
use crate::runner::{Program, Runner};
use crate::stage::{self, Stage};
use crate::tally::Tally;

/// Each faulty test, and words that its failure must have.
const FAULTS: [(&str, &str); 15] = [
    ("false_check", "check failed"),
    ("unequal", "got [1, 2], want [1, 3]"),
    ("not_near", "got Vector2(nan, 0)"),
    ("other_pixels", "1 pixel(s) differ, by up to 2"),
    ("no_assertion", "asserts nothing"),
    ("engine_error", "unexpected error"),
    ("warning", "unexpected warning: careful"),
    ("missing_error", "got 0"),
    ("repeated_error", "got 2"),
    ("script_error", "explode"),
    ("panic", "on purpose"),
    ("crash", "crashed"),
    ("hang", "timed out"),
    ("leaked_node", "leaked 1 node"),
    ("leak_at_exit", "leaked at exit"),
];

pub fn run(godot: &Godot, options: &stage::Options, tally: &mut Tally) -> Result<()> {
    let mut sources = stage::sources("tests", &cargo::library(Profile::Dev, options.no_build)?, &[])?;
    sources.retain(|name, _| ["project.godot", "harness/", "addons/"].iter().any(|kept| name.starts_with(kept)));
    let stage = Stage::new(godot, options, "runner", sources)?;
    tally.staging_faults("runner", stage.import()?, false);
    add_panic_probe(&stage, options.no_build)?;

    let runner = Runner { stage: &stage, program: Program::Game, renderer: None, time_limit: TIME_LIMIT };
    // For each outcome of a run, all its failures.
    let run = |cases: &[(&str, &str)]| -> Result<Vec<String>> {
        let cases: Vec<_> =
            cases.iter().map(|&(file, method)| Case { file: file.into(), method: method.into() }).collect();
        let mut outcomes = Vec::new();
        runner.run(&cases, &mut |outcome| outcomes.push(outcome.failures.join("; ")))?;
        Ok(outcomes)
    };
    let fails_with = |case, words: &str| {
        let outcomes = run(&[case])?;
        ensure!(outcomes.concat().contains(words), "wanted a failure with {words:?}, got {outcomes:?}");
        Ok(())
    };
    let case = |method| ("harness/faults.gd", method);

    for (method, words) in FAULTS {
        tally.check("runner", &format!("notices {method}"), || fails_with(case(method), words));
    }
    tally.check("runner", "passes sound tests around a crash and a file that does not parse", || {
        files::write(&stage.project().join("broken.gd"), "extends ThrongTest\nfunc test_it(:\n")?;
        let outcomes = run(&[case("crash"), case("sound"), ("broken.gd", "test_it"), case("sound")])?;
        ensure!(outcomes.iter().map(String::is_empty).eq([false, true, false, true]), "got {outcomes:?}");
        Ok(())
    });
    tally.check("runner", "notices an extension that did not load", || {
        std::fs::remove_file(stage.project().join(Platform::host()?.library_path()))?;
        fails_with(case("sound"), "The extension did not load")
    });
    Ok(())
}

fn add_panic_probe(stage: &Stage, no_build: bool) -> Result<()> {
    let library = format!("probe{}", std::env::consts::DLL_SUFFIX);
    files::copy(&cargo::panic_probe(no_build)?, &stage.project().join(&library))?;
    let manifest = format!(
        "[configuration]\nentry_symbol=\"gdext_rust_init\"\ncompatibility_minimum=\"4.4\"\n\
         [libraries]\ndebug=\"res://{library}\"\n"
    );
    files::write(&stage.project().join("probe.gdextension"), manifest)?;
    engine::register_extensions(&stage.project())
}
